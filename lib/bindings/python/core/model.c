/* Making, copying and saving models. */
#include "methods.h"

/* Takes over `handle`. */
static PyObject *wrap(PyTypeObject *type, nn_model *handle)
{
    model *self = (model *)PyType_GenericAlloc(type, 0);
    if (!self) {
        nn_model_destroy(handle);
        return NULL;
    }
    self->handle = handle;
    create_lock(self);
    return &self->base;
}

PyObject *model_new(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    (void)keywords;
    call c = {0};
    int kind = 0;
    nn_model *handle = NULL;
    if (!PyArg_ParseTuple(args, "i", &kind) || !begin(&c, NULL, READS))
        return NULL;
    return succeeds(&c, nn_model_create(kind, &handle)) ? wrap(type, handle) : NULL;
}

void model_dealloc(model *self)
{
    PyTypeObject *type = Py_TYPE(&self->base);
    nn_model_destroy(self->handle);
    PyObject_Free(self);
    Py_DECREF(type);
}

PyObject *model_clone(model *self, PyObject *args)
{
    call c = {0};
    int parts = 0;
    nn_model *copy = NULL;
    if (!PyArg_ParseTuple(args, "i", &parts) || !begin(&c, self, READS) ||
        !succeeds(&c, nn_model_clone(self->handle, parts, &copy)))
        return NULL;
    return wrap(Py_TYPE(&self->base), copy);
}

/* ---- Files ---------------------------------------------------------------------------------- */

PyObject *model_save(model *self, PyObject *args)
{
    call c = {.path = PyTuple_GetItem(args, 0)};
    const char *path = NULL;
    if (!c.path || !PyArg_ParseTuple(args, "y", &path) || !begin(&c, self, READS))
        return NULL;
    return finish(&c, nn_model_save(self->handle, path));
}

PyObject *model_load(PyTypeObject *type, PyObject *args)
{
    call c = {.path = PyTuple_GetItem(args, 0)};
    const char *path = NULL;
    nn_model *handle = NULL;
    if (!c.path || !PyArg_ParseTuple(args, "y", &path) || !begin(&c, NULL, READS))
        return NULL;
    return succeeds(&c, nn_model_load(path, &handle)) ? wrap(type, handle) : NULL;
}

PyObject *model_export_c(model *self, PyObject *args)
{
    call c = {.path = PyTuple_GetItem(args, 0)};
    const char *path = NULL;
    const char *prefix = NULL;
    if (!c.path || !PyArg_ParseTuple(args, "ys", &path, &prefix) || !begin(&c, self, READS))
        return NULL;
    return finish(&c, nn_export_c(self->handle, prefix, path));
}

PyObject *model_to_bytes(model *self, PyObject *args)
{
    (void)args;
    call c = {0};
    int64_t size = 0;
    if (!begin(&c, self, READS) || !resume(&c, nn_model_save_memory(self->handle, NULL, 0, &size)))
        return abandon(&c);

    /* The lock is still held, so the size still holds. */
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, size);
    char *room = bytes ? PyBytes_AsString(bytes) : NULL;
    if (!room || !begin(&c, NULL, READS))
        return abandon(&c);
    if (!succeeds(&c, nn_model_save_memory(self->handle, room, size, &size)))
        Py_CLEAR(bytes);
    return bytes;
}

PyObject *model_from_bytes(PyTypeObject *type, PyObject *args)
{
    call c = {0};
    const char *bytes = NULL;
    Py_ssize_t size = 0;
    nn_model *handle = NULL;
    if (!PyArg_ParseTuple(args, "y#", &bytes, &size) || !begin(&c, NULL, READS))
        return NULL;
    return succeeds(&c, nn_model_load_memory(bytes, size, &handle)) ? wrap(type, handle) : NULL;
}
