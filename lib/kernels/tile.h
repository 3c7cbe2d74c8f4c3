/* A tile of a product's sums, held in registers, and the order in which they are summed. */
#pragma once

#include "kernels/vector.h"

/* A single row has registers to spare, and needs more sums in flight to hide their latency. */
enum { ROW_VECTORS = 8 };

/* So does a layer of one or two vectors. Its depth is cut into this many parts, which a single row
 * sums side by side and a batch in turn, to the same bits. */
enum { NARROW_PARTS = 4, NARROW_DEPTH = 32 };

INLINE bool is_narrow(int64_t n_inputs, int64_t n_units)
{
    return n_units <= 2 * LANES && n_inputs >= NARROW_DEPTH;
}

/* Inlining makes a tile's `rows` and `vectors` constants. */
typedef vreal tile[TILE_ROWS][ROW_VECTORS];

INLINE void clear_tile(tile sums, int rows, int vectors)
{
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[i][v] = v_set(0);
    }
}

/* Sets each row of sums to the vectors at `source`. */
INLINE void load_tile(tile sums, int rows, int vectors, real *source, int64_t row_stride,
                      int64_t panel_stride)
{
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[i][v] = v_load(vector_at(source + i * row_stride, panel_stride, v));
    }
}

INLINE void store_tile(tile sums, int rows, int vectors, nn__panels c, int64_t row, int64_t col)
{
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            v_store(vector_at(element(c, row + i, col), c.panel_stride, v), sums[i][v]);
    }
}

INLINE void add_tile(tile sums, int rows, int vectors, tile other)
{
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[i][v] += other[i][v];
    }
}

/* Adds step k of the depth. */
INLINE void add_step(tile sums, int rows, int vectors, const nn__product *p, int64_t row,
                     int64_t col, int64_t k)
{
    const real *a = (const real *)p->a + row * p->a_row_stride + k * p->a_depth_stride;
    real *b = element(p->b, k, col);
    UNROLL
    for (int i = 0; i < rows; i++) {
        const vreal factor = v_set(a[i * p->a_row_stride]);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[i][v] = v_fma(factor, v_load(vector_at(b, p->b.panel_stride, v)), sums[i][v]);
    }
}

/* Adds the whole depth of a narrow layer. */
INLINE void add_in_parts(tile total, int rows, int vectors, const nn__product *p, int64_t row,
                         int64_t col)
{
    const int at_once = rows == 1 ? NARROW_PARTS : 1;
    const int64_t length = p->depth / NARROW_PARTS;
    for (int64_t k = length * NARROW_PARTS; k < p->depth; k++)
        add_step(total, rows, vectors, p, row, col, k);

    for (int first = 0; first < NARROW_PARTS; first += at_once) {
        tile parts[NARROW_PARTS];
        UNROLL
        for (int w = 0; w < at_once; w++)
            clear_tile(parts[w], rows, vectors);
        UNROLL_TWICE
        for (int64_t k = first * length; k < (first + 1) * length; k++) {
            UNROLL
            for (int w = 0; w < at_once; w++)
                add_step(parts[w], rows, vectors, p, row, col, k + w * length);
        }
        UNROLL
        for (int w = 0; w < at_once; w++)
            add_tile(total, rows, vectors, parts[w]);
    }
}
