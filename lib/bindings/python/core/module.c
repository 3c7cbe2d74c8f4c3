/* shallownn._core: the C API, function for function, as the class Model. */
#include "methods.h"

#define METHOD(name, flags)                                                                        \
    {                                                                                              \
#name, (PyCFunction)model_##name, flags, NULL                                              \
    }
#define CONSTANT(name)                                                                             \
    {                                                                                              \
#name, NN_##name                                                                           \
    }

static PyMethodDef methods[] = {
    METHOD(load, METH_VARARGS | METH_CLASS),
    METHOD(from_bytes, METH_VARARGS | METH_CLASS),
    METHOD(clone, METH_VARARGS),
    METHOD(save, METH_VARARGS),
    METHOD(to_bytes, METH_NOARGS),
    METHOD(export_c, METH_VARARGS),
    METHOD(set, METH_VARARGS),
    METHOD(get_int, METH_VARARGS),
    METHOD(get_real, METH_VARARGS),
    METHOD(get_text, METH_VARARGS),
    METHOD(get_array, METH_VARARGS),
    METHOD(set_names, METH_VARARGS),
    METHOD(get_names, METH_VARARGS),
    METHOD(set_categories, METH_VARARGS),
    METHOD(get_categories, METH_NOARGS),
    METHOD(fit, METH_VARARGS),
    METHOD(partial_fit, METH_VARARGS),
    METHOD(merge, METH_VARARGS),
    METHOD(solve, METH_NOARGS),
    METHOD(predict, METH_VARARGS),
    METHOD(predict_scores, METH_VARARGS),
    METHOD(predict_proba, METH_VARARGS),
    METHOD(predict_interval, METH_VARARGS),
    METHOD(transform, METH_VARARGS),
    METHOD(get_layer_shape, METH_VARARGS),
    METHOD(get_layer, METH_VARARGS),
    METHOD(set_layer, METH_VARARGS),
    METHOD(set_labels, METH_VARARGS),
    {0},
};

static const struct {
    const char *name;
    long value;
} constants[] = {
    CONSTANT(PERCEPTRON),   CONSTANT(MLP),           CONSTANT(ELM),
    CONSTANT(CLONE_ALL),    CONSTANT(CLONE_SERVING), CONSTANT(CLONE_EMPTY),
    CONSTANT(ERROR_MEMORY), CONSTANT(ERROR_NUMERIC), CONSTANT(ERROR_DIVERGED),
    CONSTANT(ERROR_IO),
};

static int fill_module(PyObject *module)
{
    static PyType_Slot slots[] = {
        {Py_tp_new, model_new}, {Py_tp_dealloc, model_dealloc}, {Py_tp_methods, methods}, {0}};
    static PyType_Spec spec = {"shallownn._core.Model", sizeof(model), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE, slots};
    PyObject *type = PyType_FromSpec(&spec);
    bool is_ok = watch_forks() && PyModule_AddObjectRef(module, "Model", type) == 0 &&
                 PyModule_AddStringConstant(module, "VERSION", nn_library_version()) == 0 &&
                 PyModule_AddStringConstant(module, "BUILD_INFO", nn_build_info()) == 0;
    Py_XDECREF(type);
    for (size_t i = 0; is_ok && i < sizeof constants / sizeof *constants; i++)
        is_ok = PyModule_AddIntConstant(module, constants[i].name, constants[i].value) == 0;
    return is_ok ? 0 : -1;
}

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, fill_module}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "shallownn._core", .m_slots = slots};
    return PyModuleDef_Init(&module);
}
