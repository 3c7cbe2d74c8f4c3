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
    nn__entry *row_entries; /* one row on its way to a sparse tile, and then its flags */
    nn__entry *row_flags;
} nn__reader;

/* Any kind of tile that the encoder gives can be read from either format. NN__DENSE_TILES with no
 * learnt values are padded with zeros. */
nn__reader nn__reader_create(nn__arena *arena, const nn_matrix *x, const nn__kernels *kernels,
                             const nn__encoder *encoder, int64_t most_rows, nn__tile_kind kind);

/* Fills reader->tile. Returns false if a cell was refused. */
bool nn__read(nn__reader *reader, nn__rows rows);

/* By index. */
void nn__sort_entries(nn__entry *entries, int64_t count);

/* Whether rows with this many entries, of `cols`, are faster in sparse tiles. */
static inline bool nn__is_thin(double entries, int64_t cols)
{
    return cols >= 64 && entries * 10 < (double)cols;
}

/* NN__SPARSE_TILES or NN__DENSE_TILES, by a view's format and size. `encoder` may be NULL. */
nn__tile_kind nn__tiles_for(const nn_matrix *x, const nn__encoder *encoder);

/* The failure for an `x` in which a cell was refused. */
nn_status nn__fail_reading(const nn__encoder *encoder, const char *name, const nn_matrix *x);
