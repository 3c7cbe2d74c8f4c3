/* exp, tanh, the logistic function and log on vectors, each good to a few units in the last place.
 *
 * With x = n ln 2 + r, e^x = 2^n (E + O) / (E - O), where E and O are the even and odd parts of a
 * Pade approximant in r. Keeping that quotient open lets each function end in a single division. */
#pragma once

#include "kernels/vector.h"

enum { MANTISSA_BITS = BY_PRECISION(23, 52), EXPONENT_BIAS = BY_PRECISION(127, 1023) };

/* Adding this rounds a small real to an integer, which then sits in the low bits. */
static const real rounder = BY_PRECISION(0x1.8p23, 0x1.8p52);

/* e^x is a normal number within this range. */
static const real exp_range = BY_PRECISION(87, 708);

typedef struct exp_parts {
    vreal power, even, odd;
} exp_parts;

INLINE exp_parts v_exp_parts(vreal x)
{
    const real ln2_high = (real)0x1.62e4p-1; /* short, so that its product with n is exact */
    const real ln2_low = (real)1.428606820309417232e-6;
    const vreal shifted = v_fma(x, v_set((real)M_LOG2E), v_set(rounder + EXPONENT_BIAS));
    const vreal n = shifted - (rounder + EXPONENT_BIAS);
    const vreal r = v_fma(n, v_set(-ln2_low), v_fma(n, v_set(-ln2_high), x));
    const vreal r2 = r * r;

    exp_parts parts = {.power = (vreal)((vbits)shifted << MANTISSA_BITS)};
#if REAL_BITS == 32
    parts.even = v_fma(r2, v_set(12), v_set(120));
    parts.odd = r * (r2 + 60);
#else
    parts.even = v_fma(v_fma(r2 + 840, r2, v_set(75600)), r2, v_set(665280));
    parts.odd = r * v_fma(v_fma(r2, v_set(42), v_set(10080)), r2, v_set(332640));
#endif
    return parts;
}

/* For x in [-exp_range, 0]. */
INLINE vreal v_exp(vreal x)
{
    const exp_parts e = v_exp_parts(x);
    return (e.even + e.odd) / (e.even - e.odd) * e.power;
}

/* (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels near 0. */
INLINE vreal v_tanh(vreal x)
{
    const real saturated = BY_PRECISION(20, 40);
    const exp_parts e = v_exp_parts(v_clamp(x + x, -saturated, saturated));
    const vreal below = e.power - 1;
    const vreal above = e.power + 1;
    return v_fma(below, e.even, above * e.odd) / v_fma(above, e.even, below * e.odd);
}

INLINE vreal v_sigmoid(vreal x)
{
    const exp_parts e = v_exp_parts(v_clamp(x, -exp_range, 40));
    const vreal numerator = (e.even + e.odd) * e.power;
    return numerator / (numerator + (e.even - e.odd));
}

/* For a positive, normal x = 2^n m with m near 1: n ln 2 + 2 atanh((m - 1) / (m + 1)). */
INLINE vreal v_log(vreal x)
{
    const vbits exponent = (vbits)(x * (real)M_SQRT2) >> MANTISSA_BITS;
    const vreal n = (vreal)(exponent + (vbits)v_set(rounder)) - (rounder + EXPONENT_BIAS);
    const vreal m = (vreal)((vbits)x - ((exponent - EXPONENT_BIAS) << MANTISSA_BITS));
    const vreal s = (m - 1) / (m + 1);

    vreal series = v_set(0);
    UNROLL
    for (int k = BY_PRECISION(9, 19); k >= 1; k -= 2)
        series = v_fma(series, s * s, v_set((real)2 / (real)k));
    return v_fma(n, v_set((real)M_LN2), s * series);
}
