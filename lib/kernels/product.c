/* The matrix product under every dense layer, forward and backward, fused with its activation. */
#include "kernels/tile.h"

/* The part of B that stays in the L2 cache while strips of A pass over it. */
enum { BLOCK_DEPTH = 1024, BLOCK_BYTES = 256 * 1024 };

INLINE void multiply_tile(const nn__product *p, int64_t row, int64_t col, int rows, int vectors)
{
    tile sums;
    if (p->accumulate)
        load_tile(sums, rows, vectors, element(p->c, row, col), p->c.row_stride, p->c.panel_stride);
    else if (p->has_bias)
        load_tile(sums, rows, vectors, element(p->b, p->depth + p->rows_before_bias, col), 0,
                  p->b.panel_stride);
    else
        clear_tile(sums, rows, vectors);
    for (int64_t k = 0; k < p->depth; k++)
        add_step(sums, rows, vectors, p, row, col, k);
    store_tile(sums, rows, vectors, p->c, row, col);
}

INLINE void multiply_narrow_tile(const nn__product *p, int64_t row, int rows, int vectors)
{
    tile total;
    load_tile(total, rows, vectors, element(p->b, p->depth + p->rows_before_bias, 0), 0,
              p->b.panel_stride);
    add_in_parts(total, rows, vectors, p, row, 0);
    store_tile(total, rows, vectors, p->c, row, 0);
}

/* Columns [col, end) of a strip of rows, in the widest tiles that fit. */
INLINE void multiply_strip(const nn__product *p, int64_t row, int rows, int64_t col, int64_t end)
{
    const int widest = rows == 1 ? ROW_VECTORS : TILE_VECTORS;
    for (; end - col > (widest - 1) * LANES; col += widest * LANES)
        multiply_tile(p, row, col, rows, widest);

    /* Three vectors are done as four where the fourth is only a panel's padding. */
    if (widest > 4 && end - col > 4 * LANES) {
        multiply_tile(p, row, col, rows, 4);
        col += 4 * LANES;
    }
    if (widest > 2 && end - col > 2 * LANES && (PANEL_VECTORS > 1 || end - col > 3 * LANES))
        multiply_tile(p, row, col, rows, 4);
    else if (widest > 2 && end - col > 2 * LANES)
        multiply_tile(p, row, col, rows, 3);
    else if (end - col > LANES)
        multiply_tile(p, row, col, rows, 2);
    else if (end - col > 0)
        multiply_tile(p, row, col, rows, 1);
}

/* Applies the activation or its slope while the strip is still in the L1 cache. */
INLINE void finish_strip(const nn__product *p, int64_t row, int64_t rows, int64_t col, int64_t end)
{
    /* Whole rows with no gap between them are one run. */
    const bool is_one_run = col == 0 && p->c.row_stride - end < LANES;
    const int64_t count = is_one_run ? (rows - 1) * p->c.row_stride + end : end - col;
    for (int64_t i = 0; i < (is_one_run ? 1 : rows); i++) {
        const int64_t offset = (row + i) * p->c.row_stride + col;
        real *values = (real *)p->c.values + offset;
        if (p->outputs)
            KERNEL(apply_slope)(p->activation, (const real *)p->outputs + offset, values, count);
        else
            KERNEL(activate)(p->activation, values, values, count);
    }
}

INLINE int multiply_rows(const nn__product *p, int64_t row, int rows, int64_t col, int64_t end)
{
    multiply_strip(p, row, rows, col, end);
    if (p->activation != NN__IDENTITY)
        finish_strip(p, row, rows, col, end);
    return rows;
}

APART void multiply_block(const nn__product *p, int64_t col, int64_t end)
{
    for (int64_t row = 0, left = p->rows; left > 0; left = p->rows - row) {
        /* Eight rows go faster as 4 + 4 than as 6 + 2. */
        if (left >= TILE_ROWS && (TILE_ROWS < 4 || left != 8))
            row += multiply_rows(p, row, TILE_ROWS, col, end);
        else if (TILE_ROWS > 4 && left >= 4)
            row += multiply_rows(p, row, 4, col, end);
        else if (left >= 2)
            row += multiply_rows(p, row, 2, col, end);
        else
            row += multiply_rows(p, row, 1, col, end);
    }
}

APART void multiply_in_blocks(const nn__product *whole)
{
    const int64_t depth = nn__clamp(whole->depth, 1, BLOCK_DEPTH);
    const int64_t width = BLOCK_BYTES / (depth * NN__PANEL_BYTES) / 4 * 4 * PANEL;

    for (int64_t col = 0; col < whole->cols; col += width) {
        const int64_t end = nn__min(col + width, whole->cols);
        nn__product part = *whole;
        if (whole->depth > BLOCK_DEPTH && whole->has_bias) {
            /* A product of no depth sets C to the bias. */
            part.depth = 0;
            part.b.values = element(whole->b, whole->depth, 0);
            part.activation = NN__IDENTITY;
            multiply_block(&part, col, end);
            part.has_bias = false;
            part.accumulate = true;
        }
        for (int64_t k = 0; k < whole->depth; k += BLOCK_DEPTH) {
            part.depth = nn__min(BLOCK_DEPTH, whole->depth - k);
            part.a = (const real *)whole->a + k * whole->a_depth_stride;
            part.b.values = element(whole->b, k, 0);
            part.activation = k + part.depth == whole->depth ? whole->activation : NN__IDENTITY;
            multiply_block(&part, col, end);
            part.accumulate = true;
        }
    }
}

INLINE void multiply_narrow(const nn__product *p, int vectors)
{
    int64_t row = 0;
    for (; row + TILE_ROWS <= p->rows; row += TILE_ROWS)
        multiply_narrow_tile(p, row, TILE_ROWS, vectors);
    for (; row < p->rows; row++)
        multiply_narrow_tile(p, row, 1, vectors);
    if (p->activation != NN__IDENTITY)
        finish_strip(p, 0, p->rows, 0, p->cols);
}

APART void multiply_one_vector(const nn__product *p)
{
    multiply_narrow(p, 1);
}

APART void multiply_two_vectors(const nn__product *p)
{
    multiply_narrow(p, 2);
}

APART void multiply_one_row(const nn__product *p)
{
    multiply_rows(p, 0, 1, 0, p->cols);
}

/* Skips the inputs that are 0, which changes no sum. */
INLINE void multiply_nonzeros(const nn__product *p, int64_t row, int64_t col, int vectors)
{
    const real *a = (const real *)p->a + row * p->a_row_stride;
    tile sums;
    load_tile(sums, 1, vectors, element(p->b, p->depth, col), 0, p->b.panel_stride);
    for (int64_t first = 0; first < p->depth; first += 64) {
        const int64_t count = nn__min(p->depth - first, 64);
        uint64_t zeros = count < 64 ? UINT64_MAX << count : 0;
        for (int64_t k = 0; k < count; k += LANES)
            zeros |= (uint64_t)v_equal(v_load(a + first + k), v_set(0)) << k;
        for (uint64_t left = ~zeros; left; left &= left - 1)
            add_step(sums, 1, vectors, p, row, col, first + __builtin_ctzll(left));
    }
    store_tile(sums, 1, vectors, p->c, row, col);
}

APART void multiply_sparse_rows(const nn__product *product)
{
    enum { WIDE = PANEL_VECTORS < 3 ? 3 * PANEL_VECTORS : PANEL_VECTORS };
    const nn__product p = *product; /* or each store would force its fields to be reloaded */
    for (int64_t row = 0; row < p.rows; row++) {
        int64_t col = 0;
        for (; col + WIDE * LANES <= p.cols; col += WIDE * LANES)
            multiply_nonzeros(&p, row, col, WIDE);
        for (; col < p.cols; col += PANEL)
            multiply_nonzeros(&p, row, col, PANEL_VECTORS);
        if (p.activation != NN__IDENTITY)
            finish_strip(&p, row, 1, 0, p.cols);
    }
}

void KERNEL(multiply)(const nn__product *product)
{
    if (product->has_bias && is_narrow(product->depth, product->cols))
        (product->cols <= LANES ? multiply_one_vector : multiply_two_vectors)(product);
    else if (product->has_zeros)
        multiply_sparse_rows(product);
    else if (product->rows == 1)
        multiply_one_row(product);
    else if (product->depth * product->cols <= BLOCK_BYTES / (int64_t)sizeof(real))
        multiply_block(product, 0, product->cols);
    else
        multiply_in_blocks(product);
}
