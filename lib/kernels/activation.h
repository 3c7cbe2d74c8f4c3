/* Any activation that a product applies, on one vector. */
#pragma once

#include "kernels/elementary.h"

INLINE vreal activated(int activation, vreal z)
{
    const vreal zero = v_set(0);
    switch (activation) {
    case NN__SIGN: return v_select(z > 0, v_set(1), zero) - v_select(z < 0, v_set(1), zero);
    case NN__TANH: return v_tanh(z);
    case NN__SIGMOID: return v_sigmoid(z);
    case NN__RELU: return v_max(zero, z);
    default: return z;
    }
}
