/* The scaling of features, which lives inside a model. */
#pragma once

#include "base/arena.h"
#include "kernels/kernels.h"

typedef struct nn__scaler {
    int64_t n_features;
    nn__scaling scaling;
    int64_t n_centered;
    int64_t *centered; /* the columns whose center is not 0, and then n_features */
} nn__scaler;

/* The scaler that changes nothing but values that would overflow reals of `precision`. */
nn__scaler nn__scaler_create(nn__arena *arena, int64_t n_features, int32_t precision);

nn__scaler nn__scaler_copy(nn__arena *arena, const nn__scaler *scaler);

/* Call after changing a center. */
void nn__scaler_list_centered(nn__scaler *scaler);

bool nn__scaler_equal(const nn__scaler *a, const nn__scaler *b);

static inline double nn__scale(const nn__scaler *scaler, int64_t col, double value)
{
    const double limit = scaler->scaling.limit[col];
    const double scaled = (value - scaler->scaling.center[col]) * scaler->scaling.gain[col];
    return scaled > limit ? limit : scaled < -limit ? -limit : scaled;
}
