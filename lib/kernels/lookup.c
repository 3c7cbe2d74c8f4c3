/* Tables, on dense rows. */
#include "kernels/vector.h"

/* Learnt values are written in whole vectors, and those of the next table overwrite the excess. */
INLINE bool look_up_as(const nn__tables *tables, const nn_matrix *x, int32_t type, nn__rows rows,
                       real *target, int64_t stride)
{
    bool are_valid = true;
    for (int64_t i = 0; i < rows.count; i++)
        for (int64_t j = x->cols; j < tables->n_shared; j += LANES)
            v_store(target + i * stride + j, v_set(0));

    int64_t first = tables->n_shared;
    NN__FOR_EACH_TABLE (each, tables) {
        const nn__table table = *each; /* or each store would force its fields to be reloaded */
        const int64_t width = table.width * tables->n_members;
        for (int64_t i = 0; i < rows.count; i++) {
            const int64_t offset = nn__row(rows, i) * x->row_stride + table.column * x->col_stride;
            double position = nn__locate(&table, nn__load(x->values, type, offset));
            are_valid &= position >= 0;
            position = position > 0 ? position : 0;
            const int64_t row = (int64_t)position;

            real *values = target + i * stride;
            if (table.kind != NN__GAP_TABLE)
                values[table.column] = (real)nn__table_value(&table, position);
            if (table.flags[row] >= 0)
                values[table.flags[row]] = 1;
            const real *learnt = (const real *)table.learnt + row * width;
            const vreal share = v_set((real)(position - (double)row));
            for (int64_t j = 0; j < width; j += LANES) {
                const vreal low = v_load(learnt + j);
                v_store(values + first + j, v_fma(share, v_load(learnt + width + j) - low, low));
            }
        }
        first += width;
    }
    return are_valid;
}

bool KERNEL(look_up)(const nn__tables *tables, const nn_matrix *x, nn__rows rows, void *target,
                     int64_t stride)
{
    return x->type == NN_F64 ? look_up_as(tables, x, NN_F64, rows, target, stride)
                             : look_up_as(tables, x, x->type, rows, target, stride);
}
