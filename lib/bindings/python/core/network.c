/* Running a network, and its weights in and out. */
#include "methods.h"

static PyObject *run(model *self, PyObject *args,
                     nn_status (*function)(const nn_model *, const nn_matrix *, const nn_output *))
{
    call c = {0};
    PyObject *objects[2];
    nn_matrix x;
    nn_output output;
    if (!PyArg_ParseTuple(args, "OO", &objects[0], &objects[1]) ||
        !view_matrix(&c, objects[0], &x) || !view_output(&c, objects[1], &output) ||
        !begin(&c, self, READS))
        return abandon(&c);
    return finish(&c, function(self->handle, &x, &output));
}

PyObject *model_predict(model *self, PyObject *args)
{
    return run(self, args, nn_predict);
}

PyObject *model_predict_scores(model *self, PyObject *args)
{
    return run(self, args, nn_predict_scores);
}

PyObject *model_predict_proba(model *self, PyObject *args)
{
    return run(self, args, nn_predict_proba);
}

PyObject *model_transform(model *self, PyObject *args)
{
    return run(self, args, nn_transform);
}

PyObject *model_predict_interval(model *self, PyObject *args)
{
    call c = {0};
    PyObject *objects[3];
    double level = 0;
    nn_matrix x;
    nn_output lower, upper;
    if (!PyArg_ParseTuple(args, "OdOO", &objects[0], &level, &objects[1], &objects[2]) ||
        !view_matrix(&c, objects[0], &x) || !view_output(&c, objects[1], &lower) ||
        !view_output(&c, objects[2], &upper) || !begin(&c, self, READS))
        return abandon(&c);
    return finish(&c, nn_predict_interval(self->handle, &x, level, &lower, &upper));
}

/* ---- Weights -------------------------------------------------------------------------------- */

PyObject *model_get_layer_shape(model *self, PyObject *args)
{
    call c = {0};
    int layer = 0;
    int64_t n_inputs = 0;
    int64_t n_units = 0;
    if (!PyArg_ParseTuple(args, "i", &layer) || !begin(&c, self, READS) ||
        !succeeds(&c, nn_get_layer_shape(self->handle, layer, &n_inputs, &n_units)))
        return NULL;
    return Py_BuildValue("LL", (long long)n_inputs, (long long)n_units);
}

PyObject *model_get_layer(model *self, PyObject *args)
{
    call c = {0};
    int layer = 0;
    PyObject *objects[2];
    nn_output weights, biases;
    if (!PyArg_ParseTuple(args, "iOO", &layer, &objects[0], &objects[1]) ||
        !view_output(&c, objects[0], &weights) || !view_output(&c, objects[1], &biases) ||
        !begin(&c, self, READS))
        return abandon(&c);
    return finish(&c, nn_get_layer(self->handle, layer, &weights, &biases));
}

PyObject *model_set_layer(model *self, PyObject *args)
{
    call c = {0};
    int layer = 0;
    PyObject *objects[2];
    nn_matrix weights, biases;
    if (!PyArg_ParseTuple(args, "iOO", &layer, &objects[0], &objects[1]) ||
        !view_matrix(&c, objects[0], &weights) || !view_matrix(&c, objects[1], &biases) ||
        !begin(&c, self, WRITES))
        return abandon(&c);
    return finish(&c, nn_set_layer(self->handle, layer, &weights, &biases));
}

PyObject *model_set_labels(model *self, PyObject *args)
{
    call c = {0};
    PyObject *object = NULL;
    nn_matrix labels;
    if (!PyArg_ParseTuple(args, "O", &object) || !view_matrix(&c, object, &labels) ||
        !begin(&c, self, WRITES))
        return abandon(&c);
    return finish(&c, nn_set_labels(self->handle, &labels));
}
