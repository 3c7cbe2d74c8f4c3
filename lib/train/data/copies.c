#include "train/data/copies.h"

#include "runtime/reader.h"
#include "runtime/view.h"

#include <math.h>
#include <string.h>

/* Beyond these, a search would cost more than the copies do. */
enum { MOST_ROWS = 1 << 17, MOST_VALUES = 1 << 24 };

/* Pairs of rows estimate how often values agree, and a few columns screen out tables with no
 * copies. More of either is surer and slower. */
enum { TILE_ROWS = 32, MOST_PAIRS = 512, SCREENING_COLS = 4 };

/* Fewer copies than this hardly sway a validation, and weights would cost the quick solvers. */
static const double least_share = 0.02;

typedef struct slot {
    uint64_t hash;
    int64_t row; /* plus 1, so that 0 is an empty slot */
} slot;

/* A row's hash is the sum of these, so the zeros that a sparse tile leaves out add nothing. */
static uint64_t hash_value(int64_t col, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    nn__random mixer = {bits ^ (uint64_t)col * 0xd6e8feb86659fd93U};
    return value == 0 ? 0 : nn__random_bits(&mixer);
}

static uint64_t hash_row(const nn__dataset *data, const nn__tile *tile, int64_t i, int64_t row)
{
    uint64_t hash = 0;
    if (tile->values) {
        for (int64_t j = 0; j < data->x.cols; j++)
            hash += hash_value(j, ((const double *)tile->values)[i * tile->stride + j]);
    } else {
        for (int64_t e = tile->sparse.starts[i]; e < tile->sparse.starts[i + 1]; e++)
            hash += hash_value(tile->sparse.entries[e].index, tile->sparse.entries[e].value);
    }
    for (int64_t t = 0; t < data->y.cols; t++)
        hash += hash_value(data->x.cols + t, nn__value(&data->y, row, t));
    return hash;
}

/* Sets the merged weights, and the share of rows that gave theirs away. Among so few rows, equal
 * hashes of 64 bits are equal rows. */
static nn_status find_copies(nn__arena *arena, const nn__dataset *data, double *weights,
                             double *share)
{
    const int64_t n_slots = INT64_C(1) << (65 - __builtin_clzll(data->x.rows));
    const int64_t tile_rows = nn__min(TILE_ROWS, data->x.rows);
    slot *slots = NN__NEW(arena, slot, n_slots);
    nn__reader reader =
        nn__reader_create(arena, &data->x, nn__kernels_for(NN_F64), NULL, tile_rows, data->tiles);
    NN__TRY(arena->status);

    int64_t n_copies = 0;
    for (int64_t row = 0; row < data->x.rows; row++) {
        if (row % TILE_ROWS == 0)
            nn__read(&reader, (nn__rows){NULL, row, nn__min(tile_rows, data->x.rows - row)});
        if (nn__row_weight(data, row) == 0)
            continue;
        const uint64_t hash = hash_row(data, &reader.tile, row % TILE_ROWS, row);
        int64_t k = (int64_t)(hash >> 1) & (n_slots - 1);
        while (slots[k].row != 0 && slots[k].hash != hash)
            k = (k + 1) & (n_slots - 1);
        if (slots[k].row == 0)
            slots[k] = (slot){hash, row + 1};
        else
            n_copies++;
        weights[slots[k].row - 1] +=
            data->row_weights.format ? nn__value(&data->row_weights, row, 0) : 1;
    }
    *share = (double)n_copies / (double)data->n_weighted_rows;
    return NN_OK;
}

/* The chance that two rows would be equal if the columns were independent. */
static nn_status find_chance(nn__arena *arena, const nn__dataset *data, double *chance)
{
    const int64_t cols = data->x.cols;
    const int64_t n_pairs = nn__clamp(MOST_VALUES / 4 / cols, 16, MOST_PAIRS);
    int64_t *n_different = NN__NEW(arena, int64_t, cols + data->y.cols);
    nn__reader reader =
        nn__reader_create(arena, &data->x, nn__kernels_for(NN_F64), NULL, 2, NN__DENSE_TILES);
    NN__TRY(arena->status);

    nn__random random = {0};
    for (int64_t k = 0; k < n_pairs; k++) {
        int64_t pair[2];
        for (int i = 0; i < 2; i++)
            pair[i] = nn__random_below(&random, data->x.rows);
        nn__read(&reader, (nn__rows){pair, 0, 2});
        const double *x = reader.tile.values;
        for (int64_t j = 0; j < cols; j++)
            n_different[j] += x[j] != x[reader.tile.stride + j];
        for (int64_t t = 0; t < data->y.cols; t++)
            n_different[cols + t] +=
                nn__value(&data->y, pair[0], t) != nn__value(&data->y, pair[1], t);
    }
    *chance = 1;
    for (int64_t j = 0; j < cols + data->y.cols; j++)
        *chance *= 1 - (double)n_different[j] / (double)n_pairs;
    return NN_OK;
}

nn_status nn__merge_copies(nn__arena *arena, nn__dataset *data)
{
    if (data->x.rows > MOST_ROWS || nn__stored_values(&data->x) > MOST_VALUES)
        return NN_OK;
    double *weights = NN__NEW(arena, double, data->x.rows);
    const nn__block *mark = arena->newest;
    double share = 1;

    /* A few columns usually show that the rows differ. */
    if (data->x.format == NN_DENSE && data->x.cols >= 4 * SCREENING_COLS) {
        nn__dataset few = *data;
        few.x.cols = SCREENING_COLS;
        few.x.col_stride *= data->x.cols / SCREENING_COLS;
        NN__TRY(find_copies(arena, &few, NN__NEW(arena, double, data->x.rows), &share));
    }
    if (share >= least_share)
        NN__TRY(find_copies(arena, data, weights, &share));
    double chance = 1;
    if (share >= least_share)
        NN__TRY(find_chance(arena, data, &chance));
    nn__arena_rewind(arena, mark);

    const double n_rows = (double)data->n_weighted_rows;
    if (4 * n_rows * chance < share) {
        data->row_weights = nn_matrix_f64(weights, data->x.rows, 1);
        data->n_weighted_rows -= llround(share * n_rows);
    }
    return NN_OK;
}
