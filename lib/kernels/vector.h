/* The vocabulary in which kernels are written. The build sets ISA, ISA_HEADER and REAL_BITS. */
#pragma once

#include "kernels/kernels.h"

#include ISA_HEADER

/* KERNEL(multiply) is nn__multiply_avx2_f32, and so on. */
#define KERNEL(name) KERNEL_FOR(name, ISA, REAL_BITS)
#define KERNEL_FOR(name, isa, bits) KERNEL_JOIN(name, isa, bits)
#define KERNEL_JOIN(name, isa, bits) nn__##name##_##isa##_f##bits

/* Declares a kernel with the type that its table gives it. */
#define DECLARE(table, name) DECLARE_FOR(table, name, REAL_BITS)
#define DECLARE_FOR(table, name, bits) __typeof__(*((table *)0)->name) KERNEL_FOR(name, ISA, bits)

DECLARE(nn__kernels, convert);
DECLARE(nn__kernels, look_up);
DECLARE(nn__kernels, transpose);
DECLARE(nn__kernels, multiply);
DECLARE(nn__kernels, activate);
DECLARE(nn__kernels, best_columns);
DECLARE(nn__kernels, probabilities);
DECLARE(nn__kernels, sparse_rows);
DECLARE(nn__kernels, sparse_units);
DECLARE(nn__kernels, sparse_both);
DECLARE(nn__kernels, convert_transposed);
DECLARE(nn__kernels, dense_transposed);
DECLARE(nn__kernels, sparse_transposed);
DECLARE(nn__kernels, best_transposed);
DECLARE(nn__kernels, probabilities_transposed);
DECLARE(nn__kernels, are_finite);
DECLARE(nn__kernels, solve);
DECLARE(nn__kernels, whiten);

/* values *= f'(z), where `outputs` holds f(z). */
void KERNEL(apply_slope)(int activation, const real *outputs, real *values, int64_t count);

enum { PANEL = NN__PANEL_BYTES / sizeof(real), PANEL_VECTORS = PANEL / LANES };
enum { TRANSPOSED_ROWS = NN__TRANSPOSED_PANELS * PANEL };

INLINE vreal v_load(const real *source)
{
    vreal v;
    memcpy(&v, source, sizeof v);
    return v;
}

INLINE void v_store(real *target, vreal v)
{
    memcpy(target, &v, sizeof v);
}

#ifndef v_equal
INLINE unsigned v_equal(vreal a, vreal b)
{
    unsigned bits = 0;
    for (int i = 0; i < LANES; i++)
        bits |= (unsigned)(a[i] == b[i]) << i;
    return bits;
}
#endif

INLINE vreal v_set(real value)
{
    return value - (vreal){0}; /* unlike adding 0, this is exact for -0 and so costs nothing */
}

/* 0, 1, 2... */
INLINE vint v_lanes(void)
{
    vint v = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = i;
    return v;
}

/* The first `count` lanes of v, and `otherwise` in the rest. */
INLINE vreal v_first(vreal v, int64_t count, real otherwise)
{
    return v_select(v_lanes() < (integer)count, v, v_set(otherwise));
}

/* Whether `checks`, the bits of some values times 0, show them all to be finite. */
INLINE bool were_finite(vint checks)
{
    return v_equal((vreal)checks, v_set(0)) == (1 << LANES) - 1;
}

INLINE vreal v_abs(vreal v)
{
    return (vreal)((vint)v & ~(vint)v_set(-0.0F));
}

INLINE vreal v_clamp(vreal v, real low, real high)
{
    return v_max(v_set(low), v_min(v_set(high), v));
}

/* Lane i is lane pick[i] of a and b laid end to end. `pick` must fold to a constant. */
INLINE vreal v_shuffle(vreal a, vreal b, vint pick)
{
#ifdef __clang__
    vreal v = a;
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = pick[i] < LANES ? a[pick[i]] : b[pick[i] - LANES];
    return v;
#else
    return __builtin_shuffle(a, b, pick);
#endif
}

enum { LANE_BITS = (LANES >= 2) + (LANES >= 4) + (LANES >= 8) + (LANES >= 16) };

/* The sum of the lanes, in every lane. */
INLINE vreal v_sum_lanes(vreal v)
{
    UNROLL
    for (int bit = 0; bit < LANE_BITS; bit++)
        v += v_shuffle(v, v, v_lanes() ^ 1 << bit);
    return v;
}

/* The largest lane, in every lane. */
INLINE vreal v_max_lanes(vreal v)
{
    UNROLL
    for (int bit = 0; bit < LANE_BITS; bit++)
        v = v_max(v, v_shuffle(v, v, v_lanes() ^ 1 << bit));
    return v;
}

/* Picks the even blocks of `size` lanes from two vectors in turn. Add `size` for the odd ones. */
INLINE vint v_blocks(int size)
{
    return v_lanes() + (((v_lanes() & size) != 0) & (LANES - size));
}

/* Transposes a square by swapping the off-diagonal blocks of size 1, 2, 4... */
INLINE void v_transpose(vreal rows[LANES])
{
    UNROLL
    for (int bit = 0; bit < LANE_BITS; bit++) {
        const int size = 1 << bit;
        UNROLL
        for (int i = 0; i < LANES; i++) {
            if (i & size)
                continue;
            const vreal upper = rows[i];
            rows[i] = v_shuffle(upper, rows[i + size], v_blocks(size));
            rows[i + size] = v_shuffle(upper, rows[i + size], v_blocks(size) + size);
        }
    }
}

/* Lane i is the sum of the lanes of rows[i], or the largest: that transposition, with the two
 * halves combined at each step. It overwrites the rows. */
INLINE vreal v_reduce_each(vreal rows[LANES], bool takes_largest)
{
    UNROLL
    for (int bit = 0; bit < LANE_BITS; bit++) {
        const int size = 1 << bit;
        UNROLL
        for (int i = 0; i < LANES; i += 2 * size) {
            const vreal even = v_shuffle(rows[i], rows[i + size], v_blocks(size));
            const vreal odd = v_shuffle(rows[i], rows[i + size], v_blocks(size) + size);
            rows[i] = takes_largest ? (vreal)v_max(even, odd) : even + odd;
        }
    }
    return rows[0];
}

INLINE real *element(nn__panels matrix, int64_t row, uint64_t col)
{
    return (real *)matrix.values + row * matrix.row_stride +
           (int64_t)(col / PANEL) * matrix.panel_stride + col % PANEL;
}

/* Vector v of a row that starts at a whole panel. */
INLINE real *vector_at(real *row, int64_t panel_stride, int v)
{
    return row + v / PANEL_VECTORS * panel_stride + v % PANEL_VECTORS * LANES;
}
