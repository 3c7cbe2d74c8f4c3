/* The methods of shallownn._core.Model. ../shallownn/_core.pyi gives their signatures. */
#pragma once

#include "call.h"

typedef PyObject *method(model *self, PyObject *args);
typedef PyObject *class_method(PyTypeObject *type, PyObject *args);

/* model.c */
PyObject *model_new(PyTypeObject *type, PyObject *args, PyObject *keywords);
void model_dealloc(model *self);
class_method model_load, model_from_bytes;
method model_clone, model_save, model_to_bytes, model_export_c;

/* keys.c */
method model_set, model_get_int, model_get_real, model_get_text, model_get_array;
method model_set_names, model_get_names, model_set_categories, model_get_categories;

/* train.c */
method model_fit, model_partial_fit, model_merge, model_solve;

/* network.c */
method model_predict, model_predict_scores, model_predict_proba, model_predict_interval;
method model_transform, model_get_layer_shape, model_get_layer, model_set_layer, model_set_labels;
