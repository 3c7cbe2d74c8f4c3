#include "model/held.h"

#include "data/reader.h"
#include "data/view.h"

#include <string.h>

/* A copy of the rows, in arrays of the given sizes. */
static nn_status copy_with_room(const nn__held *held, int64_t n_targets, int64_t n_rows,
                                int64_t n_values, nn__held *copy)
{
    *copy = (nn__held){.n_rows = held->n_rows,
                       .n_rows_at_refit = held->n_rows_at_refit,
                       .row_capacity = n_rows,
                       .value_capacity = n_values,
                       .n_targets = n_targets};
    copy->row_starts = NN__NEW(&copy->arena, int64_t, n_rows + 1);
    copy->columns = NN__NEW(&copy->arena, int64_t, n_values);
    copy->values = NN__NEW(&copy->arena, double, n_values);
    copy->weights = NN__NEW(&copy->arena, double, n_rows);
    copy->targets = nn__allocate(&copy->arena, n_rows, n_targets, sizeof(double));
    const nn_status status = copy->arena.status;
    if (status != NN_OK) {
        nn__held_clear(copy);
    } else if (held->n_rows > 0) {
        memcpy(copy->row_starts, held->row_starts, (held->n_rows + 1) * sizeof(int64_t));
        memcpy(copy->columns, held->columns, nn__held_values(held) * sizeof(int64_t));
        memcpy(copy->values, held->values, nn__held_values(held) * sizeof(double));
        memcpy(copy->weights, held->weights, held->n_rows * sizeof(double));
        memcpy(copy->targets, held->targets, held->n_rows * n_targets * sizeof(double));
    }
    return status;
}

nn_status nn__held_reserve(nn__held *held, int64_t n_targets, int64_t n_rows, int64_t n_values)
{
    if (n_rows <= held->row_capacity && n_values <= held->value_capacity &&
        n_targets == held->n_targets)
        return NN_OK;
    nn__held larger;
    NN__TRY(copy_with_room(held, n_targets, 2 * n_rows, 2 * n_values, &larger));
    nn__held_clear(held);
    *held = larger;
    return NN_OK;
}

nn_status nn__held_copy(const nn__held *held, nn__held *copy)
{
    if (held->n_rows == 0)
        return NN_OK;
    return copy_with_room(held, held->n_targets, held->n_rows, nn__held_values(held), copy);
}

static void append_targets(nn__held *held, const nn__dataset *data, int64_t row)
{
    const nn_matrix *y = &data->y;
    if (data->task == NN__CLASSIFY)
        nn__load_integer(y->values, y->type, nn__offset(y, row, 0),
                         (int64_t *)held->targets + held->n_rows);
    for (int64_t j = 0; data->task != NN__CLASSIFY && j < y->cols; j++)
        ((double *)held->targets)[held->n_rows * y->cols + j] = nn__value(y, row, j);
}

nn_status nn__held_append(nn__held *held, nn__arena *scratch, const nn__dataset *data)
{
    nn__reader reader =
        nn__reader_create(scratch, &data->x, nn__kernels_for(NN_F64), NULL, 1, true);
    NN__TRY(scratch->status);
    const nn__sparse *row = &reader.tile.sparse;

    for (int64_t i = 0; i < data->x.rows; i++) {
        if (nn__row_weight(data, i) == 0)
            continue;
        nn__read(&reader, (nn__rows){NULL, i, 1});
        const int64_t start = nn__held_values(held);
        NN__TRY(nn__held_reserve(held, data->y.cols, held->n_rows + 1, start + row->starts[1]));
        for (int64_t e = 0; e < row->starts[1]; e++) {
            held->columns[start + e] = row->entries[e].index;
            held->values[start + e] = row->entries[e].value;
        }
        append_targets(held, data, i);
        held->weights[held->n_rows] = nn__row_weight(data, i);
        held->row_starts[++held->n_rows] = start + row->starts[1];
    }
    return NN_OK;
}

nn_status nn__held_open(const nn__held *held, nn__arena *scratch, int64_t n_features, int64_t task,
                        nn__labels known, nn__dataset *data)
{
    const nn_matrix x = nn_matrix_csr(NN_CSR64, NN_F64, held->values, held->n_rows, n_features,
                                      held->row_starts, held->columns, nn__held_values(held));
    const nn_matrix y = nn_matrix_strided(task == NN__CLASSIFY ? NN_I64 : NN_F64, held->targets,
                                          held->n_rows, held->n_targets, held->n_targets, 1);
    const nn__weighting weighting = {.rows = nn_matrix_f64(held->weights, held->n_rows, 1)};
    return nn__dataset_open(scratch, &x, &y, task, known, &weighting, data);
}

void nn__held_clear(nn__held *held)
{
    nn__arena_free(&held->arena);
    *held = (nn__held){0};
}
