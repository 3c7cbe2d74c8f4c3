/* The first stage of a predictor, which turns raw columns into the values that layer 0 reads. */
#pragma once

#include "kernels/kernels.h"
#include "runtime/archive.h"
#include "runtime/view.h"

#include <math.h>

typedef struct nn__encoder {
    int64_t n_features;
    nn__scaling scaling;
    int64_t n_centered;
    int64_t *centered; /* the columns whose center is not 0, and then n_features */
} nn__encoder;

/* The encoder that changes nothing but values that would overflow reals of `precision`. */
nn__encoder nn__encoder_create(nn__arena *arena, int64_t n_features, int32_t precision);

nn__encoder nn__encoder_copy(nn__arena *arena, const nn__encoder *encoder);
bool nn__encoder_equal(const nn__encoder *a, const nn__encoder *b);
void nn__encoder_archive(nn__archive *archive, nn__arena *arena, nn__encoder *encoder);

/* Call after changing a center. */
void nn__encoder_list_centered(nn__encoder *encoder);

/* Turn a unit's weights and then its bias from those for encoded values into those for raw
 * columns, and back. */
void nn__fold_encoder_in(const nn__encoder *encoder, double *unit);
void nn__take_encoder_out(const nn__encoder *encoder, double *unit);

static inline nn__nan_rule nn__nan_rule_of(const nn__encoder *encoder)
{
    return encoder->scaling.fills ? NN__NAN_FILLED : NN__NAN_NOT_FILLED;
}

/* A column that was constant in training reads as 0. */
static inline bool nn__column_varies(const nn__encoder *encoder, int64_t col)
{
    return encoder->scaling.gain[col] != 0;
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
