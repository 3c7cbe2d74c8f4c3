/* Reads any view a tile of rows at a time, encoded and in the model's precision, so that nothing
 * above this knows about types, strides or formats. */
#pragma once

#include "runtime/encoder.h"

/* A reader of NN__TRANSPOSED_TILES gives plain dense ones where it has too few rows for those. */
typedef enum { NN__DENSE_TILES, NN__SPARSE_TILES, NN__TRANSPOSED_TILES } nn__tile_kind;

/* For one thread. */
typedef struct nn__reader {
    nn_matrix x;
    const nn__kernels *kernels;
    const nn__encoder *encoder; /* NULL reads the values as they are */
    nn__tile_kind kind;
    nn__tile tile;
    double *spread_rows;    /* CSR rows on their way to a dense tile */
    nn__entry *row_entries; /* one row on its way to a sparse tile */
} nn__reader;

/* Any kind of tile can be read from either format. NN__DENSE_TILES are padded with zeros. */
nn__reader nn__reader_create(nn__arena *arena, const nn_matrix *x, const nn__kernels *kernels,
                             const nn__encoder *encoder, int64_t most_rows, nn__tile_kind kind);

/* Fills reader->tile. Returns false if a value was not finite. */
bool nn__read(nn__reader *reader, nn__rows rows);

/* By index. */
void nn__sort_entries(nn__entry *entries, int64_t count);

/* Whether rows with this many entries, of `cols`, are faster in sparse tiles. */
static inline bool nn__is_thin(double entries, int64_t cols)
{
    return cols >= 64 && entries * 10 < (double)cols;
}

/* Whether a view's format and size say so. `encoder` may be NULL. */
bool nn__is_thin_csr(const nn_matrix *x, const nn__encoder *encoder);
