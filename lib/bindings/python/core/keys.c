/* Options, results, lists of names and levels. */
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

/* Sets the names of `list` or, if that is NULL, the levels of `column`. */
static PyObject *set_strings(model *self, const char *list, int64_t column, PyObject *tuple)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    char **names = PyMem_Calloc(count, sizeof *names);
    if (!names)
        return PyErr_NoMemory();

    bool is_ok = true;
    for (Py_ssize_t i = 0; is_ok && i < count; i++)
        is_ok = PyBytes_AsStringAndSize(PyTuple_GetItem(tuple, i), &names[i], NULL) == 0;
    call c = {0};
    PyObject *result = NULL;
    const char *const *strings = (const char *const *)names;
    if (is_ok && begin(&c, self, WRITES))
        result = finish(&c, list ? nn_set_names(self->handle, list, strings, count)
                                 : nn_set_categories(self->handle, column, strings, count));
    PyMem_Free(names);
    return result;
}

/* The strings are the model's, so this runs under its lock. */
static PyObject *copy_strings(const char *const *strings, int64_t count)
{
    PyObject *copies = PyList_New(count);
    for (int64_t i = 0; copies && i < count; i++) {
        PyObject *copy = PyBytes_FromString(strings[i]);
        if (!copy || PyList_SetItem(copies, i, copy) < 0)
            Py_CLEAR(copies);
    }
    return copies;
}

PyObject *model_set_names(model *self, PyObject *args)
{
    const char *list = NULL;
    PyObject *tuple = NULL;
    return PyArg_ParseTuple(args, "sO!", &list, &PyTuple_Type, &tuple)
               ? set_strings(self, list, 0, tuple)
               : NULL;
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
    PyObject *copies = copy_strings(names, count);
    abandon(&c);
    return copies;
}

PyObject *model_set_categories(model *self, PyObject *args)
{
    long long column = 0;
    PyObject *tuple = NULL;
    return PyArg_ParseTuple(args, "LO!", &column, &PyTuple_Type, &tuple)
               ? set_strings(self, NULL, column, tuple)
               : NULL;
}

PyObject *model_get_categories(model *self, PyObject *args)
{
    (void)args;
    call c = {0};
    int64_t n_features = 0;
    if (!begin(&c, self, READS) || !resume(&c, nn_get_int(self->handle, "n_features", &n_features)))
        return abandon(&c);

    PyObject *pairs = PyList_New(0);
    for (int64_t j = 0; pairs && j < n_features; j++) {
        const char *const *levels = NULL;
        int64_t count = 0;
        if (nn_get_categories(self->handle, j, &levels, &count) != NN_OK || !levels)
            continue;
        PyObject *pair = Py_BuildValue("LN", (long long)j, copy_strings(levels, count));
        if (!pair || PyList_Append(pairs, pair) < 0)
            Py_CLEAR(pairs);
        Py_XDECREF(pair);
    }
    abandon(&c);
    return pairs;
}
