/* exp, tanh, the logistic function, log and sine on vectors, each good to a few units in the last
 * place.
 *
 * With 2x = n ln 2 + 2r, e^2x = 2^n (E + O) / (E - O), where O / E approximates tanh r. Keeping
 * that quotient open lets each function end in a single division. */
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

/* The parts of e^2x. Unless `is_careful`, their relative error grows with n. */
INLINE exp_parts v_exp_parts(vreal x, bool is_careful)
{
    const real ln2_high = (real)0x1.62e4p-1; /* short, so that its product with n is exact */
    const real ln2_low = (real)1.428606820309417232e-6;
    const vreal shifted = v_fma(x, v_set(2 * (real)M_LOG2E), v_set(rounder + EXPONENT_BIAS));
    const vreal n = shifted - (rounder + EXPONENT_BIAS);
    const vreal r = is_careful ? v_fma(n, v_set(-ln2_low / 2), v_fma(n, v_set(-ln2_high / 2), x))
                               : v_fma(n, v_set((real)-M_LN2 / 2), x);
    const vreal r2 = r * r;

    exp_parts parts = {.power = (vreal)((vbits)shifted << MANTISSA_BITS)};
#if REAL_BITS == 32 /* the polynomial of least relative error */
    parts.even = v_set(1);
    parts.odd = v_fma(r * r2, v_fma(r2, v_set(0.131106294F), v_set(-0.333312722F)), r);
#else /* a Pade approximant */
    parts.even = v_fma(v_fma(r2 + 210, r2, v_set(4725)), r2, v_set(10395));
    parts.odd = r * v_fma(v_fma(r2, v_set(21), v_set(1260)), r2, v_set(10395));
#endif
    return parts;
}

/* a E + b O, without rounding the larger term. In float32, E is 1. */
INLINE vreal v_mix(exp_parts e, vreal a, vreal b)
{
    return BY_PRECISION(v_fma(b, e.odd, a), v_fma(a, e.even, b * e.odd));
}

/* For x in [-exp_range, 0]. */
INLINE vreal v_exp(vreal x)
{
    const exp_parts e = v_exp_parts(x / 2, true);
    return (e.even + e.odd) / (e.even - e.odd) * e.power;
}

/* (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels near 0. It needs no careful parts,
 * since it levels out faster than their error grows. */
INLINE vreal v_tanh(vreal x)
{
    const real saturated = BY_PRECISION(10, 20);
    const exp_parts e = v_exp_parts(v_clamp(x, -saturated, saturated), false);
    const vreal below = e.power - 1;
    const vreal above = e.power + 1;
    return v_mix(e, below, above) / v_mix(e, above, below);
}

INLINE vreal v_sigmoid(vreal x)
{
    const exp_parts e = v_exp_parts(v_clamp(x, -exp_range, 40) / 2, true);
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

/* With x = n pi + r, that is (-1)^n sin r. Past about 10^4 in float32 it loses digits, but it stays
 * within -1 and 1. */
INLINE vreal v_sin(vreal x)
{
    /* The first two are short, so that their products with n are exact. */
    const real pi_parts[] = {(real)0x1.92p1, (real)0x1.fb4p-11, (real)1.5099579909783764e-7};
    const vreal shifted = v_fma(x, v_set((real)M_1_PI), v_set(rounder));
    for (int k = 0; k < 3; k++)
        x = v_fma(shifted - rounder, v_set(-pi_parts[k]), x);
    const vreal r = v_clamp(x, -2, 2);

    vreal series = v_set(1);
    UNROLL
    for (int k = BY_PRECISION(12, 20); k >= 2; k -= 2)
        series = v_fma(series, r * r * ((real)-1 / (real)(k * (k + 1))), v_set(1));
    return v_clamp((vreal)((vbits)(r * series) ^ (vbits)shifted << (REAL_BITS - 1)), -1, 1);
}
