/* The vector types for VECTOR_BYTES and REAL_BITS. An instruction set's header sets the first,
 * includes this, and then defines what GCC's vector extensions lack:
 *
 *   v_fma(a, b, c)    a b + c
 *   v_min, v_max      which pass on a NaN in their second operand
 *   v_rsqrt(a)        1 / sqrt(a), to 11 bits in float32 and nearly all in float64
 *   v_dot(sum, a, b)  adds to each 32-bit lane the products of its DOT_DEPTH small integers.
 *                     Those of `a` are stored plus DOT_BIAS, where they must be unsigned.
 *   TILE_*, GRAM_*    the rows and vectors of sums that the two kinds of product keep in registers
 *
 * It may also define these, for which there are otherwise loops:
 *
 *   v_equal(a, b)     a bit for each lane in which they are equal
 *   v_load_floats(source, n), v_load_doubles, v_store_floats(target, v, n), v_store_doubles
 *                     the first n lanes of a vector of doubles, touching no other memory
 */
#pragma once

#include <stdint.h>
#include <tgmath.h>
#undef I

#define INLINE static inline __attribute__((always_inline))
#define APART static __attribute__((noinline)) /* keeps its registers and its frame to itself */
#define UNROLL_TWICE _Pragma("GCC unroll 2")
#ifdef __clang__ /* given a count, it would unroll before it inlines */
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

#if REAL_BITS == 32
#define BY_PRECISION(for_float, for_double) for_float
#else
#define BY_PRECISION(for_float, for_double) for_double
#endif

typedef BY_PRECISION(float, double) real;
typedef BY_PRECISION(int32_t, int64_t) integer;
typedef real vreal __attribute__((vector_size(VECTOR_BYTES)));
typedef integer vint __attribute__((vector_size(VECTOR_BYTES)));
typedef BY_PRECISION(uint32_t, uint64_t) vbits __attribute__((vector_size(VECTOR_BYTES)));

enum { LANES = VECTOR_BYTES / sizeof(real) };

/* `mask` is the result of a comparison. */
INLINE vreal v_select(vint mask, vreal if_true, vreal if_false)
{
    return (vreal)((mask & (vint)if_true) | (~mask & (vint)if_false));
}
