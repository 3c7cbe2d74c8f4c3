/* The first stage of a predictor, which turns raw columns into the values that layer 0 reads.
 *
 * Each column gives one value, by its scaling or by its table. Tables may add flags, which are 0 or
 * 1, and values that each member of an average has learnt for itself. */
#pragma once

#include "kernels/kernels.h"
#include "runtime/tables.h"
#include "runtime/view.h"

#include <math.h>

typedef struct nn__encoder {
    int64_t n_features;
    nn__scaling scaling;
    nn__tables tables;

    /* A compact encoder has no value for a column that never varied, and gives only sparse tiles.
     */
    bool is_compact;
    int32_t *slots; /* if so: which value each column gives, or -1 */

    int64_t n_filled;
    int64_t *filled; /* the columns whose zeros do not stay zero, and then n_features */
} nn__encoder;

/* The encoder that changes nothing but values that would overflow reals of `precision`. */
nn__encoder nn__encoder_create(nn__arena *arena, int64_t n_features, int32_t precision);

nn__encoder nn__encoder_copy(nn__arena *arena, const nn__encoder *encoder, int32_t precision);

/* One that gives only the shared values. It borrows the arrays, and serves either precision. */
nn__encoder nn__shared_encoder(nn__arena *arena, const nn__encoder *encoder);

bool nn__encoder_equal(const nn__encoder *a, const nn__encoder *b, int32_t precision);

/* The scaling, and in a section of their own the slots and tables of an encoder that has any. */
void nn__encoder_archive(nn__archive *archive, nn__arena *arena, nn__encoder *encoder);
void nn__encoder_archive_tables(nn__archive *archive, nn__arena *arena, nn__encoder *encoder,
                                int32_t precision);

/* Call after changing a center or adding a table. */
void nn__encoder_list_filled(nn__encoder *encoder);

/* For an encoder with no tables: turn a unit's weights and then its bias from those for encoded
 * values into those for raw columns, and back. */
void nn__fold_encoder_in(const nn__encoder *encoder, const double *encoded, double *raw);
void nn__take_encoder_out(const nn__encoder *encoder, double *unit);

/* Fails at the first cell that the encoder refuses, or whose magnitude is above `limit`. */
nn_status nn__check_cells(const nn__encoder *encoder, const char *name, const nn_matrix *x,
                          double limit);

static inline int64_t nn__n_values(const nn__encoder *encoder)
{
    return encoder->tables.n_shared + encoder->tables.n_members * encoder->tables.n_learnt;
}

/* Which value a column gives, or -1. */
static inline int64_t nn__slot_of(const nn__encoder *encoder, int64_t col)
{
    return encoder->is_compact ? encoder->slots[col] : col;
}

/* The reals that a dense row of values takes, with the room that tables need past its end. */
static inline int64_t nn__encoded_stride(const nn__encoder *encoder, const nn__kernels *kernels)
{
    return nn__stride(kernels,
                      nn__n_values(encoder) + (encoder->tables.count > 0 ? kernels->panel : 0));
}

/* Encodes rows of a dense view, unless the encoder is compact. False if a cell is refused. */
bool nn__encode_rows(const nn__encoder *encoder, const nn__kernels *kernels, const nn_matrix *x,
                     nn__rows rows, void *target, int64_t stride);

/* A column that was constant in training reads as 0. */
static inline bool nn__column_varies(const nn__encoder *encoder, int64_t col)
{
    return encoder->scaling.gain[col] != 0;
}

/* For an encoder that is not compact. A value that is no column's own always does. */
static inline bool nn__value_varies(const nn__encoder *encoder, int64_t value)
{
    return value >= encoder->n_features || nn__column_varies(encoder, value);
}

/* What the conversion kernel does to a dense tile, for one cell. NaN if the cell is refused. */
static inline double nn__encode_cell(const nn__encoder *encoder, int64_t col, double value)
{
    const nn__scaling *s = &encoder->scaling;
    value = s->fills && isnan(value) ? s->mean[col] : value;
    const double scaled = isfinite(value) ? (value - s->center[col]) * s->gain[col] : NAN;
    return scaled > s->limit[col]    ? s->limit[col]
           : scaled < -s->limit[col] ? -s->limit[col]
                                     : scaled;
}
