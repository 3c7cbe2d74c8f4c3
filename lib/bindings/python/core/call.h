/* One call from Python into the library: its borrowed arrays, its lock and its status.
 *
 *     call c = {0};
 *     if (!view_matrix(&c, object, &x) || !begin(&c, self, READS))
 *         return abandon(&c);
 *     return finish(&c, nn_something(self->handle, &x));
 *
 * Whatever returns false or NULL here has set an exception. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <pthread.h>
#include <shallownn/nn.h>
#include <stdbool.h>

/* Python threads share models freely, so a lock keeps the library's rule: many readers, or one
 * writer. Nobody waits for it while holding the GIL. */
typedef struct model {
    PyObject base;
    nn_model *handle;
    pthread_rwlock_t lock;
    unsigned n_forks; /* those that `lock` has been renewed for */
    bool is_written;
} model;

typedef enum { READS, WRITES } intent;

typedef struct call {
    Py_buffer buffers[24]; /* the eight matrices of a fit, at three for CSR */
    int n_buffers;
    model *locked;
    PyThreadState *thread; /* set while the GIL is released */
    PyObject *path;        /* what an OSError names */
} call;

/* The first is called once, and the second for each model. */
bool watch_forks(void);
void create_lock(model *self);

/* `object` is an array of one or two dimensions, or CSR as (data, indices, indptr, columns). */
bool view_matrix(call *c, PyObject *object, nn_matrix *view);

/* `object` is a writable, C-ordered array of one or two dimensions. */
bool view_output(call *c, PyObject *object, nn_output *view);

/* Releases the GIL, and locks `self` unless it is NULL. */
bool begin(call *c, model *self, intent what);

/* Takes the GIL back, but keeps the lock. Raises a failure, unless a callback already has. */
bool resume(call *c, nn_status status);

/* Releases all that the call holds, and returns NULL. */
PyObject *abandon(call *c);

/* Both of those. `finish` returns None after a success. */
bool succeeds(call *c, nn_status status);
PyObject *finish(call *c, nn_status status);
