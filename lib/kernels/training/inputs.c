/* The inputs that a member of an average learns: curves on numbers, rows for levels, and gains. */
#include "kernels/training/declare.h"

/* A table's values are moved as one short vector. What lies past its width is overwritten by the
 * next table's on the way in, and lands in padding on the way back. */
typedef real pair __attribute__((vector_size(2 * sizeof(real)), aligned(sizeof(real)), may_alias));
typedef real octet __attribute__((vector_size(8 * sizeof(real)), aligned(sizeof(real)), may_alias));

void KERNEL(gather_inputs)(const nn__learnt_inputs *inputs, nn__rows rows, const nn__tile *tile)
{
    const nn__learnt_inputs in = *inputs;
    const int64_t stride = tile->stride;
    const int64_t position_stride = nn__round_up(in.n_tables, PANEL);
    real *values = in.before_gains;
    for (int64_t i = 0; i < rows.count; i++)
        for (int64_t j = 0; j < in.cell_stride + PANEL - 1; j += PANEL)
            __builtin_prefetch((const real *)in.cells + nn__row(rows, i) * in.cell_stride + j);
    for (int64_t i = 0; i < rows.count; i++) {
        const real *cells = (const real *)in.cells + nn__row(rows, i) * in.cell_stride;
        for (int64_t j = 0; j < in.n_shared; j += LANES)
            v_store(values + i * stride + j, v_load(cells + j));
        for (int64_t j = 0; j < in.n_tables; j += LANES)
            v_store((real *)in.positions + i * position_stride + j,
                    v_load(cells + in.n_shared + j));
    }

    real *own = values + in.n_shared;
    for (int64_t k = 0; k < in.n_tables; own += in.tables[k++].width) {
        const real *table = in.tables[k].rows;
        const real *position = (const real *)in.positions + k;
        if (in.tables[k].is_curve) {
            for (int64_t i = 0; i < rows.count; i++, position += position_stride) {
                const int32_t row = (int32_t)*position;
                const pair low = *(const pair *)(table + row * PANEL);
                const pair high = *(const pair *)(table + (row + 1) * PANEL);
                *(pair *)(own + i * stride) = low + (*position - (real)row) * (high - low);
            }
        } else {
            for (int64_t i = 0; i < rows.count; i++, position += position_stride)
                *(octet *)(own + i * stride) = *(const octet *)(table + (int64_t)*position * PANEL);
        }
    }
    for (int64_t j = 0; j < in.n_inputs; j += LANES) {
        const vreal gains = v_load((const real *)in.gains + j);
        for (int64_t i = 0; i < rows.count; i++)
            v_store((real *)tile->values + i * stride + j, v_load(values + i * stride + j) * gains);
    }
}

void KERNEL(scatter_inputs)(const nn__learnt_inputs *inputs, const nn__tile *deltas)
{
    const nn__learnt_inputs in = *inputs;
    const int64_t stride = deltas->stride;
    const int64_t n_rows = deltas->rows;
    const int64_t position_stride = nn__round_up(in.n_tables, PANEL);
    real *values = deltas->values;
    for (int64_t j = 0; j < in.n_inputs; j += LANES) {
        const vreal gains = v_load((const real *)in.gains + j);
        vreal sum = v_load((real *)in.gain_gradient + j);
        for (int64_t i = 0; i < n_rows; i++) {
            const vreal delta = v_load(values + i * stride + j);
            sum = v_fma(delta, v_load((const real *)in.before_gains + i * stride + j), sum);
            v_store(values + i * stride + j, delta * gains);
        }
        v_store((real *)in.gain_gradient + j, sum);
    }

    /* Row by row, since neighbouring rows often add to the same place, and would wait. */
    for (int64_t i = 0; i < n_rows; i++) {
        const real *own = values + i * stride + in.n_shared;
        const real *positions = (const real *)in.positions + i * position_stride;
        for (int64_t k = 0; k < in.n_tables; own += in.tables[k++].width) {
            const int32_t row = (int32_t)positions[k];
            real *gradient = (real *)in.tables[k].gradient + (int64_t)row * PANEL;
            if (in.tables[k].is_curve) {
                const pair high = (positions[k] - (real)row) * *(const pair *)own;
                *(pair *)gradient += *(const pair *)own - high;
                *(pair *)(gradient + PANEL) += high;
            } else {
                *(octet *)gradient += *(const octet *)own;
            }
        }
    }
}

void KERNEL(sum_steps)(const nn__curves *curves, const void *steps, void *values)
{
    const int64_t end = curves->n_knots * PANEL;
    for (int64_t v = 0; v < curves->n_panels * PANEL_VECTORS; v++) {
        const real *step = vector_at((real *)steps, end + PANEL, (int)v);
        const real *share = vector_at((real *)curves->shares, end + PANEL, (int)v);
        real *value = vector_at(values, end + 2 * PANEL, (int)v);
        vreal sum = v_set(0);
        for (int64_t k = 0; k < end; k += PANEL)
            sum = v_fma(-v_load(step + k), v_load(share + k), sum);
        for (int64_t k = 0; k < end; k += PANEL) {
            sum += v_load(step + k);
            v_store(value + k, sum * v_load(share + end));
        }
        v_store(value + end, v_load(step + end));
    }
}

void KERNEL(step_gradient)(const nn__curves *curves, void *of_values, void *of_steps)
{
    const int64_t end = curves->n_knots * PANEL;
    for (int64_t v = 0; v < curves->n_panels * PANEL_VECTORS; v++) {
        real *step = vector_at(of_steps, end + PANEL, (int)v);
        const real *share = vector_at((real *)curves->shares, end + PANEL, (int)v);
        real *value = vector_at(of_values, end + 2 * PANEL, (int)v);
        vreal sum = v_set(0);
        for (int64_t k = end - PANEL; k >= 0; k -= PANEL) {
            sum += v_load(value + k);
            v_store(step + k, sum);
            v_store(value + k, v_set(0));
        }
        for (int64_t k = 0; k < end; k += PANEL)
            v_store(step + k,
                    v_fma(-sum, v_load(share + k), v_load(step + k)) * v_load(share + end));
        v_store(step + end, v_load(value + end));
        v_store(value + end, v_set(0));
    }
}
