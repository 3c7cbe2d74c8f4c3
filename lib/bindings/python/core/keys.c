/* Options, results and lists of names. */
#include "methods.h"

PyObject *model_set(model *self, PyObject *args)
{
    call c = {0};
    const char *key = NULL;
    const char *value = NULL;
    if (!PyArg_ParseTuple(args, "ss", &key, &value) || !begin(&c, self, WRITES))
        return NULL;
    return finish(&c, nn_set_text(self->handle, key, value));
}

static bool begin_reading(call *c, model *self, PyObject *args, const char **key)
{
    return PyArg_ParseTuple(args, "s", key) && begin(c, self, READS);
}

PyObject *model_get_int(model *self, PyObject *args)
{
    call c = {0};
    const char *key = NULL;
    int64_t value = 0;
    if (!begin_reading(&c, self, args, &key) ||
        !succeeds(&c, nn_get_int(self->handle, key, &value)))
        return NULL;
    return PyLong_FromLongLong(value);
}

PyObject *model_get_real(model *self, PyObject *args)
{
    call c = {0};
    const char *key = NULL;
    double value = 0;
    if (!begin_reading(&c, self, args, &key) ||
        !succeeds(&c, nn_get_real(self->handle, key, &value)))
        return NULL;
    return PyFloat_FromDouble(value);
}

PyObject *model_get_text(model *self, PyObject *args)
{
    call c = {0};
    const char *key = NULL;
    char text[1024];
    if (!begin_reading(&c, self, args, &key) ||
        !succeeds(&c, nn_get_text(self->handle, key, text, sizeof text)))
        return NULL;
    return PyUnicode_FromString(text);
}

PyObject *model_get_array(model *self, PyObject *args)
{
    call c = {0};
    const char *key = NULL;
    PyObject *array = NULL;
    nn_output values;
    int64_t length = 0;
    if (!PyArg_ParseTuple(args, "s|O", &key, &array) ||
        (array && !view_output(&c, array, &values)) || !begin(&c, self, READS) ||
        !succeeds(&c, nn_get_array(self->handle, key, array ? &values : NULL, &length)))
        return abandon(&c);
    return PyLong_FromLongLong(length);
}

PyObject *model_set_names(model *self, PyObject *args)
{
    const char *list = NULL;
    PyObject *tuple = NULL;
    if (!PyArg_ParseTuple(args, "sO!", &list, &PyTuple_Type, &tuple))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(tuple);
    char **names = PyMem_Calloc(count, sizeof *names);
    if (!names)
        return PyErr_NoMemory();

    bool is_ok = true;
    for (Py_ssize_t i = 0; is_ok && i < count; i++)
        is_ok = PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), &names[i], NULL) == 0;
    call c = {0};
    PyObject *result = NULL;
    if (is_ok && begin(&c, self, WRITES))
        result = finish(&c, nn_set_names(self->handle, list, (const char *const *)names, count));
    PyMem_Free(names);
    return result;
}

PyObject *model_get_names(model *self, PyObject *args)
{
    call c = {0};
    const char *list = NULL;
    const char *const *names = NULL;
    int64_t count = 0;
    if (!begin_reading(&c, self, args, &list) ||
        !resume(&c, nn_get_names(self->handle, list, &names, &count)))
        return abandon(&c);

    /* The strings are the model's, so they are copied under its lock. */
    PyObject *copies = PyList_New(count);
    for (int64_t i = 0; copies && i < count; i++) {
        PyObject *name = PyBytes_FromString(names[i]);
        if (!name || PyList_SetItem(copies, i, name) < 0)
            Py_CLEAR(copies);
    }
    abandon(&c);
    return copies;
}
