/* AArch64's NEON, and its dot-product instructions where the compiler is told of them. */
#pragma once

#define VECTOR_BYTES 16
#include "kernels/isa/types.h"

#include <arm_neon.h>

enum { TILE_ROWS = 5, TILE_VECTORS = 4, GRAM_ROWS = 4, GRAM_VECTORS = 4 };

#define v_fma(a, b, c) BY_PRECISION(vfmaq_f32, vfmaq_f64)(c, a, b)
#define v_min BY_PRECISION(vminq_f32, vminq_f64)
#define v_max BY_PRECISION(vmaxq_f32, vmaxq_f64)
#define v_rsqrt(a) (1 / BY_PRECISION(vsqrtq_f32, vsqrtq_f64)(a))

#ifdef __ARM_FEATURE_DOTPROD
enum { DOT_DEPTH = 4, DOT_BIAS = 0 };
#define v_dot(sum, a, b) vdotq_s32(sum, (int8x16_t)(a), (int8x16_t)(b))
#else
enum { DOT_DEPTH = 1, DOT_BIAS = 0 };
#define v_dot vmlaq_s32
#endif
