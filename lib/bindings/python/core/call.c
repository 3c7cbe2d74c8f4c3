#include "call.h"

#include <errno.h>
#include <string.h>

/* ---- Arrays --------------------------------------------------------------------------------- */

static int32_t element_type(const Py_buffer *buffer)
{
    /* NumPy puts a byte order before the code only if the array is swapped or not aligned. */
    if (strlen(buffer->format) != 1)
        return 0;
    switch (buffer->format[0]) {
    case 'f': return NN_F32;
    case 'd': return NN_F64;
    case 'i':
    case 'l':
    case 'q': return buffer->itemsize == 4 ? NN_I32 : NN_I64;
    case 'B':
    case '?': return NN_U8;
    default: return 0;
    }
}

static bool view_dense(call *c, PyObject *object, int flags, nn_matrix *view)
{
    Py_buffer *buffer = &c->buffers[c->n_buffers];
    if (PyObject_GetBuffer(object, buffer, flags | PyBUF_FORMAT) < 0)
        return false;
    c->n_buffers++;

    const int32_t type = element_type(buffer);
    if (!type || buffer->ndim < 1 || buffer->ndim > 2) {
        PyErr_Format(PyExc_ValueError,
                     "expected a vector or a matrix of numbers, not %d "
                     "dimensions of the format '%s'",
                     buffer->ndim, buffer->format);
        return false;
    }
    const bool is_matrix = buffer->ndim == 2;
    *view = nn_matrix_strided(type, buffer->buf, buffer->shape[0], is_matrix ? buffer->shape[1] : 1,
                              buffer->strides[0] / buffer->itemsize,
                              is_matrix ? buffer->strides[1] / buffer->itemsize : 1);
    return true;
}

static bool view_csr(call *c, PyObject *parts, nn_matrix *view)
{
    PyObject *arrays[3];
    long long cols = 0;
    nn_matrix values, indices, starts;
    if (!PyArg_ParseTuple(parts, "OOOL", &arrays[0], &arrays[1], &arrays[2], &cols) ||
        !view_dense(c, arrays[0], PyBUF_C_CONTIGUOUS, &values) ||
        !view_dense(c, arrays[1], PyBUF_C_CONTIGUOUS, &indices) ||
        !view_dense(c, arrays[2], PyBUF_C_CONTIGUOUS, &starts))
        return false;
    if ((indices.type != NN_I32 && indices.type != NN_I64) || starts.type != indices.type ||
        indices.rows != values.rows || values.cols != 1 || indices.cols != 1 || starts.cols != 1) {
        PyErr_SetString(PyExc_ValueError, "the arrays of the CSR matrix differ in size or type");
        return false;
    }
    *view = nn_matrix_csr(indices.type == NN_I32 ? NN_CSR32 : NN_CSR64, values.type, values.values,
                          starts.rows - 1, cols, starts.values, indices.values, values.rows);
    return true;
}

bool view_matrix(call *c, PyObject *object, nn_matrix *view)
{
    return PyTuple_CheckExact(object) ? view_csr(c, object, view)
                                      : view_dense(c, object, PyBUF_STRIDES, view);
}

bool view_output(call *c, PyObject *object, nn_output *view)
{
    nn_matrix dense;
    if (!view_dense(c, object, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE, &dense))
        return false;
    *view = (nn_output){dense.type, dense.rows, dense.cols, (void *)dense.values};
    return true;
}

/* ---- Locks ---------------------------------------------------------------------------------- */

/* A forked child inherits locks, but not the threads that would release them. */
static unsigned n_forks;

static void count_fork(void)
{
    n_forks++;
}

bool watch_forks(void)
{
    return pthread_atfork(NULL, NULL, count_fork) == 0 || PyErr_NoMemory();
}

void create_lock(model *self)
{
#ifdef PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP
    /* By default, glibc lets a stream of predictions starve a writer. */
    self->lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
#else
    self->lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
#endif
    self->n_forks = n_forks;
}

static bool refuse(const char *reason)
{
    PyErr_SetString(PyExc_RuntimeError, reason);
    return false;
}

bool begin(call *c, model *self, intent what)
{
    if (self && self->n_forks != n_forks) {
        if (self->is_written)
            return refuse("the process was forked while this model was being trained");
        create_lock(self);
    }
    c->thread = PyEval_SaveThread();
    if (!self)
        return true;
    if ((what == WRITES ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&self->lock) != 0) {
        resume(c, NN_OK);
        return refuse("a signal handler cannot use the model that is being trained");
    }
    c->locked = self;
    if (what == WRITES)
        self->is_written = true;
    return true;
}

static void unlock(call *c)
{
    if (!c->locked)
        return;
    if (c->locked->is_written)
        c->locked->is_written = false;
    pthread_rwlock_unlock(&c->locked->lock);
    c->locked = NULL;
}

/* ---- Endings -------------------------------------------------------------------------------- */

static void raise_status(nn_status status, int error_number, PyObject *path)
{
    PyObject *message = PyBytes_FromString(nn_last_error());
    PyObject *errors = message ? PyImport_ImportModule("shallownn._errors") : NULL;
    if (errors)
        Py_XDECREF(PyObject_CallMethod(errors, "raise_status", "iOiO", status, message,
                                       error_number, path ? path : Py_None));
    Py_XDECREF(errors);
    Py_XDECREF(message);
}

bool resume(call *c, nn_status status)
{
    const int error_number = errno;
    PyEval_RestoreThread(c->thread);
    c->thread = NULL;
    if (status != NN_OK && !PyErr_Occurred())
        raise_status(status, error_number, c->path);
    return status == NN_OK;
}

PyObject *abandon(call *c)
{
    unlock(c);
    while (c->n_buffers > 0)
        PyBuffer_Release(&c->buffers[--c->n_buffers]);
    return NULL;
}

bool succeeds(call *c, nn_status status)
{
    unlock(c);
    const bool is_ok = resume(c, status);
    abandon(c);
    return is_ok;
}

PyObject *finish(call *c, nn_status status)
{
    return succeeds(c, status) ? Py_NewRef(Py_None) : NULL;
}
