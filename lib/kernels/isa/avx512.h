/* AVX-512 F, DQ, BW and VL, and VNNI where the compiler is told of it. */
#pragma once

#define VECTOR_BYTES 64
#include "kernels/isa/types.h"

#include <immintrin.h>

enum { TILE_ROWS = 6, TILE_VECTORS = 4, GRAM_ROWS = 8, GRAM_VECTORS = 2 };

#define v_fma BY_PRECISION(_mm512_fmadd_ps, _mm512_fmadd_pd)
#define v_min BY_PRECISION(_mm512_min_ps, _mm512_min_pd)
#define v_max BY_PRECISION(_mm512_max_ps, _mm512_max_pd)
#define v_equal(a, b) BY_PRECISION(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)(a, b, _CMP_EQ_OQ)

#define FIRST(n) ((1U << (n)) - 1)
#define v_load_floats(source, n) _mm512_cvtps_pd(_mm256_maskz_loadu_ps(FIRST(n), source))
#define v_load_doubles(source, n) _mm512_maskz_loadu_pd(FIRST(n), source)
#define v_store_floats(target, v, n) _mm256_mask_storeu_ps(target, FIRST(n), _mm512_cvtpd_ps(v))
#define v_store_doubles(target, v, n) _mm512_mask_storeu_pd(target, FIRST(n), v)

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
