/* Training, with Python's signals and callbacks. */
#include "methods.h"

#include <time.h>

typedef nn_status trainer(nn_model *, const nn_matrix *, const nn_matrix *, const nn_fit_context *);

/* The matrices of a fit, in the order of its arguments. All after Y may be None. */
enum { X, Y, WEIGHTS, CLASS_LABELS, CLASS_WEIGHTS, VALIDATION_X, VALIDATION_Y, GROUPS, N_MATRICES };

typedef struct watcher {
    call *fit;
    PyObject *callback; /* or None */
    double next_look;
} watcher;

/* Getting the GIL from a busy thread takes 5 ms, which is too much to pay for every epoch. */
static bool is_time_to_look(watcher *w)
{
    const double interval = 0.05;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const double now = (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
    if (now < w->next_look)
        return false;
    w->next_look = now + interval;
    return true;
}

/* An exception cancels the fit, and stays set until the fit has returned. */
static int32_t ask_python(PyObject *callback, double fraction, int64_t epochs, double loss)
{
    if (PyErr_Occurred() || PyErr_CheckSignals() < 0)
        return NN_CANCEL;
    if (callback == Py_None)
        return NN_CONTINUE;
    PyObject *answer = PyObject_CallFunction(callback, "dLd", fraction, (long long)epochs, loss);
    const int stops = answer ? PyObject_IsTrue(answer) : -1;
    Py_XDECREF(answer);
    return stops < 0 ? NN_CANCEL : stops ? NN_STOP : NN_CONTINUE;
}

static int32_t on_progress(void *user, double fraction, int64_t epochs, double loss)
{
    watcher *w = user;
    if (w->callback == Py_None && !is_time_to_look(w))
        return NN_CONTINUE;
    PyEval_RestoreThread(w->fit->thread);
    const int32_t answer = ask_python(w->callback, fraction, epochs, loss);
    w->fit->thread = PyEval_SaveThread();
    return answer;
}

static nn_status train_in_context(trainer *train, nn_model *handle, const nn_matrix *const *given,
                                  watcher *w)
{
    nn_fit_context *context = NULL;
    nn_status status = nn_fit_context_create(&context);
    if (status == NN_OK)
        status = nn_fit_context_set_weights(context, given[WEIGHTS]);
    if (status == NN_OK)
        status =
            nn_fit_context_set_class_weights(context, given[CLASS_LABELS], given[CLASS_WEIGHTS]);
    if (status == NN_OK)
        status = nn_fit_context_set_validation(context, given[VALIDATION_X], given[VALIDATION_Y]);
    if (status == NN_OK)
        status = nn_fit_context_set_groups(context, given[GROUPS]);
    if (status == NN_OK && w)
        status = nn_fit_context_set_progress(context, on_progress, w);
    if (status == NN_OK)
        status = train(handle, given[X], given[Y], context);
    nn_fit_context_destroy(context);
    return status;
}

static PyObject *train_model(trainer *train, model *self, PyObject *args)
{
    call c = {0};
    watcher w = {.fit = &c};
    PyObject *objects[N_MATRICES];
    int is_watched = 0;
    if (!PyArg_ParseTuple(args, "OOOOOOOOpO", &objects[X], &objects[Y], &objects[WEIGHTS],
                          &objects[CLASS_LABELS], &objects[CLASS_WEIGHTS], &objects[VALIDATION_X],
                          &objects[VALIDATION_Y], &objects[GROUPS], &is_watched, &w.callback))
        return NULL;

    nn_matrix views[N_MATRICES];
    const nn_matrix *given[N_MATRICES];
    for (int i = 0; i < N_MATRICES; i++) {
        given[i] = objects[i] == Py_None ? NULL : &views[i];
        if (given[i] && !view_matrix(&c, objects[i], &views[i]))
            return abandon(&c);
    }
    if (!begin(&c, self, WRITES))
        return abandon(&c);
    return finish(&c, train_in_context(train, self->handle, given, is_watched ? &w : NULL));
}

PyObject *model_fit(model *self, PyObject *args)
{
    return train_model(nn_fit, self, args);
}

PyObject *model_partial_fit(model *self, PyObject *args)
{
    return train_model(nn_partial_fit, self, args);
}

PyObject *model_merge(model *self, PyObject *args)
{
    call c = {0};
    model *other = NULL;
    nn_model *copy = NULL;

    /* Merging a copy takes one lock at a time, so two opposite merges cannot deadlock. */
    if (!PyArg_ParseTuple(args, "O!", Py_TYPE(&self->base), &other) || !begin(&c, other, READS) ||
        !succeeds(&c, nn_model_clone(other->handle, NN_CLONE_ALL, &copy)))
        return NULL;
    PyObject *result = begin(&c, self, WRITES) ? finish(&c, nn_merge(self->handle, copy)) : NULL;
    nn_model_destroy(copy);
    return result;
}

PyObject *model_solve(model *self, PyObject *args)
{
    (void)args;
    call c = {0};
    return begin(&c, self, WRITES) ? finish(&c, nn_solve(self->handle)) : NULL;
}
