/* Whatever 16-byte vectors the compiler has, with no intrinsics. */
#pragma once

#define VECTOR_BYTES 16
#include "kernels/isa/types.h"

enum { TILE_ROWS = 3, TILE_VECTORS = 4, GRAM_ROWS = 4, GRAM_VECTORS = 2 };

INLINE vreal v_fma(vreal a, vreal b, vreal c)
{
    return a * b + c;
}

INLINE vreal v_min(vreal a, vreal b)
{
    return v_select(a < b, a, b);
}

INLINE vreal v_max(vreal a, vreal b)
{
    return v_select(a > b, a, b);
}

INLINE vreal v_rsqrt(vreal a)
{
    for (int i = 0; i < LANES; i++)
        a[i] = sqrt(a[i]);
    return 1 / a;
}

#if REAL_BITS == 32
enum { DOT_DEPTH = 1, DOT_BIAS = 0 };

INLINE vint v_dot(vint sum, vint a, vint b)
{
    return sum + a * b;
}
#endif
