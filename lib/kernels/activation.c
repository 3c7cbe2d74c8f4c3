/* The activations and their slopes. */
#include "kernels/activation.h"

/* Far from the centre it is 0, and never so small that its square would be denormal and slow. */
INLINE vreal radial(vreal z)
{
    const real farthest = BY_PRECISION(-40, -300);
    return v_select(z < farthest, v_set(0), v_exp(v_clamp(z, farthest, 0)));
}

INLINE void activate_as(int activation, const real *z, real *values, int64_t count)
{
    for (int64_t i = 0; i < count; i += LANES) {
        const vreal v = v_load(z + i);
        v_store(values + i, activation == NN__SINE  ? v_sin(v)
                            : activation == NN__RBF ? radial(v)
                                                    : activated(activation, v));
    }
}

void KERNEL(activate)(int activation, const void *z, void *values, int64_t count)
{
    switch (activation) {
    case NN__SIGN: activate_as(NN__SIGN, z, values, count); break;
    case NN__TANH: activate_as(NN__TANH, z, values, count); break;
    case NN__SIGMOID: activate_as(NN__SIGMOID, z, values, count); break;
    case NN__RELU: activate_as(NN__RELU, z, values, count); break;
    case NN__SINE: activate_as(NN__SINE, z, values, count); break;
    case NN__RBF: activate_as(NN__RBF, z, values, count); break;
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
