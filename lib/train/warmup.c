#include "train/warmup.h"

#include "base/limits.h"

#include <string.h>

/* A copy of the rows, in arrays of the given sizes. */
static nn_status copy_with_room(const nn__warmup *warmup, int64_t n_targets, int64_t n_rows,
                                int64_t n_values, nn__warmup *copy)
{
    *copy = (nn__warmup){.n_rows = warmup->n_rows,
                         .n_rows_at_refit = warmup->n_rows_at_refit,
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
        nn__warmup_clear(copy);
    } else if (warmup->n_rows > 0) {
        memcpy(copy->row_starts, warmup->row_starts, (warmup->n_rows + 1) * sizeof(int64_t));
        memcpy(copy->columns, warmup->columns, nn__warmup_values(warmup) * sizeof(int64_t));
        memcpy(copy->values, warmup->values, nn__warmup_values(warmup) * sizeof(double));
        memcpy(copy->weights, warmup->weights, warmup->n_rows * sizeof(double));
        memcpy(copy->targets, warmup->targets, warmup->n_rows * n_targets * sizeof(double));
    }
    return status;
}

nn_status nn__warmup_reserve(nn__warmup *warmup, int64_t n_targets, int64_t n_rows,
                             int64_t n_values)
{
    if (n_rows <= warmup->row_capacity && n_values <= warmup->value_capacity &&
        n_targets == warmup->n_targets)
        return NN_OK;
    nn__warmup larger;
    NN__TRY(copy_with_room(warmup, n_targets, 2 * n_rows, 2 * n_values, &larger));
    nn__warmup_clear(warmup);
    *warmup = larger;
    return NN_OK;
}

nn_status nn__warmup_copy(const nn__warmup *warmup, nn__warmup *copy)
{
    if (warmup->n_rows == 0)
        return NN_OK;
    return copy_with_room(warmup, warmup->n_targets, warmup->n_rows, nn__warmup_values(warmup),
                          copy);
}

static void append_targets(nn__warmup *warmup, const nn__dataset *data, int64_t row)
{
    const nn_matrix *y = &data->y;
    if (data->task == NN__CLASSIFY)
        nn__load_integer(y->values, y->type, nn__offset(y, row, 0),
                         (int64_t *)warmup->targets + warmup->n_rows);
    for (int64_t j = 0; data->task != NN__CLASSIFY && j < y->cols; j++)
        ((double *)warmup->targets)[warmup->n_rows * y->cols + j] = nn__value(y, row, j);
}

nn_status nn__warmup_append(nn__warmup *warmup, nn__arena *scratch, const nn__dataset *data)
{
    nn__reader reader =
        nn__reader_create(scratch, &data->x, nn__kernels_for(NN_F64), NULL, 1, NN__SPARSE_TILES);
    NN__TRY(scratch->status);
    const nn__sparse *row = &reader.tile.sparse;

    for (int64_t i = 0; i < data->x.rows; i++) {
        if (nn__row_weight(data, i) == 0)
            continue;
        nn__read(&reader, (nn__rows){NULL, i, 1});
        const int64_t start = nn__warmup_values(warmup);
        NN__TRY(
            nn__warmup_reserve(warmup, data->y.cols, warmup->n_rows + 1, start + row->starts[1]));
        for (int64_t e = 0; e < row->starts[1]; e++) {
            warmup->columns[start + e] = row->entries[e].index;
            warmup->values[start + e] = row->entries[e].value;
        }
        append_targets(warmup, data, i);
        warmup->weights[warmup->n_rows] = nn__row_weight(data, i);
        warmup->row_starts[++warmup->n_rows] = start + row->starts[1];
    }
    return NN_OK;
}

nn_status nn__warmup_open(const nn__warmup *warmup, nn__arena *scratch, int64_t n_features,
                          int64_t task, nn__labels known, nn__dataset *data)
{
    const nn_matrix x =
        nn_matrix_csr(NN_CSR64, NN_F64, warmup->values, warmup->n_rows, n_features,
                      warmup->row_starts, warmup->columns, nn__warmup_values(warmup));
    const nn_matrix y = nn_matrix_strided(task == NN__CLASSIFY ? NN_I64 : NN_F64, warmup->targets,
                                          warmup->n_rows, warmup->n_targets, warmup->n_targets, 1);
    const nn__weighting weighting = {.rows = nn_matrix_f64(warmup->weights, warmup->n_rows, 1)};
    return nn__dataset_open(scratch, &x, &y, task, known, &weighting, data);
}

void nn__warmup_clear(nn__warmup *warmup)
{
    nn__arena_free(&warmup->arena);
    *warmup = (nn__warmup){0};
}

/* The rows must be ones that nn_partial_fit would have taken. */
static void check_rows(nn__archive *archive, const nn__predictor *predictor,
                       const nn__warmup *warmup)
{
    NN__SCRATCH arena = {0};
    nn__dataset data;
    nn_status status = nn__warmup_open(warmup, &arena, predictor->encoder.n_features,
                                       predictor->output.task, predictor->output.labels, &data);
    if (status == NN_OK)
        status = nn__check_cells(&predictor->encoder, "x", &data.x, NN__MAX_MAGNITUDE);
    if (nn__archive_allocated(archive, &arena))
        nn__archive_expect(archive,
                           status == NN_OK && data.labels.count == predictor->output.labels.count &&
                               data.n_weighted_rows == warmup->n_rows,
                           "warm-up rows");
}

void nn__warmup_archive(nn__archive *archive, const nn__predictor *predictor, nn__warmup *warmup)
{
    const int64_t n_targets = predictor->output.task == NN__CLASSIFY ? 1 : nn__n_outputs(predictor);
    int64_t n_rows = warmup->n_rows;
    int64_t n_values = nn__warmup_values(warmup);
    nn__archive_integer(archive, &n_rows, 1, 1 << 20, "number of warm-up rows");
    nn__archive_integer(archive, &n_values, 0, NN__MAX_COUNT, "number of warm-up values");
    if (archive->is_reading && nn__archive_has(archive, n_rows, n_targets + 2, 8, "warm-up rows") &&
        nn__archive_has(archive, n_values, 2, 8, "warm-up rows"))
        archive->status = nn__warmup_reserve(warmup, n_targets, n_rows, n_values);

    nn__archive_integer(archive, &warmup->n_rows_at_refit, 1, n_rows, "number of warm-up rows");
    if (!nn__archive_ok(archive))
        return;
    nn__archive_bytes(archive, warmup->row_starts, 8 * (n_rows + 1));
    nn__archive_bytes(archive, warmup->columns, 8 * n_values);
    nn__archive_bytes(archive, warmup->values, 8 * n_values);
    nn__archive_bytes(archive, warmup->targets, 8 * n_rows * n_targets);
    nn__archive_bytes(archive, warmup->weights, 8 * n_rows);
    if (archive->is_reading &&
        nn__archive_expect(archive,
                           warmup->row_starts[0] == 0 && warmup->row_starts[n_rows] == n_values,
                           "warm-up rows")) {
        warmup->n_rows = n_rows;
        check_rows(archive, predictor, warmup);
    }
    nn__archive_close(archive);
}
