/* AVX2 with FMA, and AVX-VNNI where the compiler is told of it. */
#pragma once

#define VECTOR_BYTES 32
#include "kernels/isa/types.h"

#include <immintrin.h>

/* Twelve of the 16 registers accumulate. A 16-bit product needs one more for itself. */
enum { TILE_ROWS = 6, TILE_VECTORS = 2, GRAM_ROWS = 4 };
#if defined(GRAM8) && !defined(__AVXVNNI__)
enum { GRAM_VECTORS = 2 };
#else
enum { GRAM_VECTORS = 3 };
#endif

#define v_fma BY_PRECISION(_mm256_fmadd_ps, _mm256_fmadd_pd)
#define v_min BY_PRECISION(_mm256_min_ps, _mm256_min_pd)
#define v_max BY_PRECISION(_mm256_max_ps, _mm256_max_pd)
#define v_equal(a, b) BY_PRECISION(_mm256_movemask_ps, _mm256_movemask_pd)((vreal)((a) == (b)))
#define v_rsqrt(a) BY_PRECISION(_mm256_rsqrt_ps(a), (1 / _mm256_sqrt_pd(a)))

#ifdef __AVXVNNI__
enum { DOT_DEPTH = 4, DOT_BIAS = 128 };
#define v_dot(sum, a, b) ((vint)_mm256_dpbusd_avx_epi32((__m256i)(sum), (__m256i)(a), (__m256i)(b)))
#else
enum { DOT_DEPTH = 2, DOT_BIAS = 0 };
#define v_dot(sum, a, b) ((sum) + (vint)_mm256_madd_epi16((__m256i)(a), (__m256i)(b)))
#endif
