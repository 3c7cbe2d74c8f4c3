/* AVX-512 F, DQ, BW and VL, and VNNI where the compiler is told of it. */
#pragma once

#define VECTOR_BYTES 64
#include "kernels/isa/types.h"

#include <immintrin.h>

enum { TILE_ROWS = 6, TILE_VECTORS = 4, GRAM_ROWS = 8, GRAM_VECTORS = 2 };

#define v_fma BY_PRECISION(_mm512_fmadd_ps, _mm512_fmadd_pd)
#define v_min BY_PRECISION(_mm512_min_ps, _mm512_min_pd)
#define v_max BY_PRECISION(_mm512_max_ps, _mm512_max_pd)
#define v_bits(mask) BY_PRECISION(_mm512_movepi32_mask, _mm512_movepi64_mask)((__m512i)(mask))

INLINE vreal v_rsqrt(vreal a)
{
    vreal y = BY_PRECISION(_mm512_rsqrt14_ps, _mm512_rsqrt14_pd)(a);
    for (int newton_steps = BY_PRECISION(0, 2); newton_steps > 0; newton_steps--)
        y *= (real)1.5 - (a * (real)0.5 * y) * y;
    return y;
}

#ifdef __AVX512VNNI__
enum { DOT_DEPTH = 4, DOT_BIAS = 128 };
#define v_dot(sum, a, b) ((vint)_mm512_dpbusd_epi32((__m512i)(sum), (__m512i)(a), (__m512i)(b)))
#else
enum { DOT_DEPTH = 2, DOT_BIAS = 0 };
#define v_dot(sum, a, b) ((sum) + (vint)_mm512_madd_epi16((__m512i)(a), (__m512i)(b)))
#endif
