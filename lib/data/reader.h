/* Reads any view a tile of rows at a time, scaled and in the model's precision, so that nothing
 * above this knows about types, strides or formats. */
#pragma once

#include "data/scaler.h"

/* For one thread. */
typedef struct nn__reader {
    nn_matrix x;
    const nn__kernels *kernels;
    const nn__scaler *scaler; /* NULL reads the values as they are */
    bool transposes;          /* if set, each dense tile that can be is read transposed */
    nn__tile tile;
    double *spread_rows;    /* CSR rows on their way to a dense tile */
    nn__entry *row_entries; /* one row on its way to a sparse tile */
} nn__reader;

/* Either kind of tile can be read from either format. Dense rows are padded with zeros, unless
 * the reader transposes. */
nn__reader nn__reader_create(nn__arena *arena, const nn_matrix *x, const nn__kernels *kernels,
                             const nn__scaler *scaler, int64_t most_rows, bool sparse);

/* Fills reader->tile. Returns false if a value was not finite. */
bool nn__read(nn__reader *reader, nn__rows rows);

/* By index. */
void nn__sort_entries(nn__entry *entries, int64_t count);

/* Whether rows with this many entries, of `cols`, are faster in sparse tiles. */
static inline bool nn__is_thin(double entries, int64_t cols)
{
    return cols >= 64 && entries * 10 < (double)cols;
}

/* Whether a view's format and size say so. `scaler` may be NULL. */
bool nn__is_thin_csr(const nn_matrix *x, const nn__scaler *scaler);
