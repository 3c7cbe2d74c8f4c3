/* The activations and their slopes. */
#include "kernels/activation.h"

INLINE void activate_as(int activation, const real *z, real *values, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES)
        v_store(values + i, activated(activation, v_load(z + i)));
}

void KERNEL(activate)(int activation, const void *z, void *values, int64_t count)
{
    switch (activation) {
    case NN__SIGN: activate_as(NN__SIGN, z, values, count); break;
    case NN__TANH: activate_as(NN__TANH, z, values, count); break;
    case NN__SIGMOID: activate_as(NN__SIGMOID, z, values, count); break;
    case NN__RELU: activate_as(NN__RELU, z, values, count); break;
    default: activate_as(NN__IDENTITY, z, values, count); break;
    }
}

void KERNEL(apply_slope)(int activation, const real *outputs, real *values, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES) {
        const vreal f = v_load(outputs + i);
        vreal v = v_load(values + i);
        if (activation == NN__RELU)
            v = v_select(f > 0, v, v_set(0));
        else if (activation == NN__TANH)
            v *= v_fma(-f, f, v_set(1));
        else if (activation == NN__SIGMOID)
            v *= v_fma(-f, f, f);
        v_store(values + i, v);
    }
}
