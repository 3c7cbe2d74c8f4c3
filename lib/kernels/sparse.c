/* Layers whose inputs or whose weights are sparse. */
#include "kernels/vector.h"

/* `vectors` vectors of units from `unit`, which starts a panel, for the entries up to `end`. */
INLINE void sum_entries(const nn__entry *e, const nn__entry *end, nn__panels weights,
                        int64_t n_inputs, int64_t unit, int vectors, real *z)
{
    vreal sums[8];
    UNROLL
    for (int v = 0; v < vectors; v++)
        sums[v] = v_load(vector_at(element(weights, n_inputs, unit), weights.panel_stride, v));
    for (; e < end; e++) {
        real *row = element(weights, e->index, unit);
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[v] = v_fma(v_set((real)e->value), v_load(vector_at(row, weights.panel_stride, v)),
                            sums[v]);
    }
    UNROLL
    for (int v = 0; v < vectors; v++)
        v_store(z + unit + v * LANES, sums[v]);
}

void KERNEL(sparse_rows)(const nn__tile *x, nn__panels weights, int64_t n_inputs, int64_t n_units,
                         void *z, int64_t stride)
{
    enum { WIDE = PANEL_VECTORS > 1 ? 8 : 4 };
    for (int64_t i = 0; i < x->rows; i++) {
        const nn__entry *first = x->sparse.entries + x->sparse.starts[i];
        const nn__entry *end = x->sparse.entries + x->sparse.starts[i + 1];
        real *row = (real *)z + i * stride;
        int64_t j = 0;
        for (; j + WIDE * LANES - PANEL < n_units; j += WIDE * LANES)
            sum_entries(first, end, weights, n_inputs, j, WIDE, row);
        for (; j < n_units; j += PANEL)
            sum_entries(first, end, weights, n_inputs, j, PANEL_VECTORS, row);
    }
}

/* The vectors of rows that a sparse unit sums side by side. */
enum { UNIT_VECTORS = 4 };

/* One unit on `vectors` vectors of rows. The lanes hold rows, so its inputs need no gather. */
INLINE void sum_unit(const real *columns, int64_t stride, int vectors, const nn__entry *e,
                     const nn__entry *end, real bias, vreal sums[UNIT_VECTORS])
{
    UNROLL
    for (int v = 0; v < vectors; v++)
        sums[v] = v_set(bias);
    for (; e < end; e++) {
        const real *column = columns + e->index * stride;
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[v] = v_fma(v_load(column + v * LANES), v_set((real)e->value), sums[v]);
    }
}

void KERNEL(sparse_transposed)(const void *x, nn__sparse by_unit, const void *biases,
                               int64_t n_units, void *z)
{
    for (int64_t unit = 0; unit < n_units; unit++) {
        for (int64_t first = 0; first < TRANSPOSED_ROWS; first += UNIT_VECTORS * LANES) {
            vreal sums[UNIT_VECTORS];
            sum_unit((const real *)x + first, TRANSPOSED_ROWS, UNIT_VECTORS,
                     by_unit.entries + by_unit.starts[unit],
                     by_unit.entries + by_unit.starts[unit + 1], ((const real *)biases)[unit],
                     sums);
            UNROLL
            for (int v = 0; v < UNIT_VECTORS; v++)
                v_store((real *)z + unit * TRANSPOSED_ROWS + first + v * LANES, sums[v]);
        }
    }
}

/* Up to LANES units from `unit`, whose squares of results are transposed on their way out. */
INLINE void evaluate_units(const real *columns, int vectors, int64_t rows, nn__sparse by_unit,
                           const real *biases, int64_t unit, int64_t n_units, real *z,
                           int64_t stride)
{
    vreal squares[UNIT_VECTORS][LANES];
    for (int u = 0; u < LANES; u++) {
        const bool exists = unit + u < n_units;
        const nn__entry *e = by_unit.entries + (exists ? by_unit.starts[unit + u] : 0);
        const nn__entry *end = by_unit.entries + (exists ? by_unit.starts[unit + u + 1] : 0);
        vreal sums[UNIT_VECTORS];
        sum_unit(columns, vectors * LANES, vectors, e, end, biases[unit + u], sums);
        UNROLL
        for (int v = 0; v < vectors; v++)
            squares[v][u] = sums[v];
    }
    for (int v = 0; v < vectors; v++) {
        v_transpose(squares[v]);
        for (int64_t i = 0; i < nn__min(LANES, rows - v * LANES); i++)
            v_store(z + (v * LANES + i) * stride + unit, squares[v][i]);
    }
}

void KERNEL(sparse_units)(const nn__tile *x, int64_t n_inputs, nn__sparse by_unit,
                          const void *biases, int64_t n_units, void *scratch, void *z,
                          int64_t stride)
{
    _Static_assert(UNIT_VECTORS * LANES <= NN__SPARSE_ROWS, "the scratch holds them");
    for (int64_t first = 0; first < x->rows; first += UNIT_VECTORS * LANES) {
        const int64_t rows = nn__min(UNIT_VECTORS * LANES, x->rows - first);
        const nn__panels source = {(real *)x->values + first * x->stride, x->stride, PANEL};
        const nn__panels columns = {scratch, rows > LANES ? UNIT_VECTORS * LANES : LANES, PANEL};
        real *target = (real *)z + first * stride;

        KERNEL(transpose)(source, rows, n_inputs, columns);
        for (int64_t unit = 0; unit < n_units; unit += LANES) {
            if (rows > LANES)
                evaluate_units(scratch, UNIT_VECTORS, rows, by_unit, biases, unit, n_units, target,
                               stride);
            else
                evaluate_units(scratch, 1, rows, by_unit, biases, unit, n_units, target, stride);
        }
    }
}

void KERNEL(sparse_both)(const nn__tile *x, nn__sparse by_input, const void *biases,
                         int64_t n_units, void *z, int64_t stride)
{
    for (int64_t i = 0; i < x->rows; i++) {
        real *row = memcpy((real *)z + i * stride, biases, n_units * sizeof(real));
        for (int64_t e = x->sparse.starts[i]; e < x->sparse.starts[i + 1]; e++) {
            const nn__entry input = x->sparse.entries[e];
            for (int64_t w = by_input.starts[input.index]; w < by_input.starts[input.index + 1];
                 w++)
                row[by_input.entries[w].index] += (real)(input.value * by_input.entries[w].value);
        }
    }
}
