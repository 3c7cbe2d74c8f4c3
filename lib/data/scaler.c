#include "data/scaler.h"

#include <string.h>

/* The four arrays are one block. */
static int64_t array_length(int64_t n_features)
{
    const int64_t panel = NN__PANEL_BYTES / sizeof(double);
    return nn__round_up(n_features, panel) + panel;
}

static nn__scaler allocate(nn__arena *arena, int64_t n_features)
{
    const int64_t length = array_length(n_features);
    double *block = NN__NEW(arena, double, 4 * length);
    nn__scaler scaler = {n_features, .centered = NN__NEW(arena, int64_t, n_features + 1)};
    if (arena->status == NN_OK)
        scaler.scaling =
            (nn__scaling){block, block + length, block + 2 * length, block + 3 * length, false};
    return scaler;
}

nn__scaler nn__scaler_create(nn__arena *arena, int64_t n_features, int32_t precision)
{
    nn__scaler scaler = allocate(arena, n_features);
    if (arena->status != NN_OK)
        return scaler;
    for (int64_t j = 0; j < n_features; j++) {
        scaler.scaling.gain[j] = 1;
        scaler.scaling.limit[j] = precision == NN_F32 ? 1e18 : 1e120;
    }
    nn__scaler_list_centered(&scaler);
    return scaler;
}

nn__scaler nn__scaler_copy(nn__arena *arena, const nn__scaler *scaler)
{
    nn__scaler copy = allocate(arena, scaler->n_features);
    if (arena->status != NN_OK)
        return copy;
    memcpy(copy.scaling.center, scaler->scaling.center,
           4 * array_length(scaler->n_features) * sizeof(double));
    copy.scaling.fills = scaler->scaling.fills;
    nn__scaler_list_centered(&copy);
    return copy;
}

void nn__scaler_list_centered(nn__scaler *scaler)
{
    scaler->n_centered = 0;
    for (int64_t j = 0; j < scaler->n_features; j++)
        if (scaler->scaling.center[j] != 0)
            scaler->centered[scaler->n_centered++] = j;
    scaler->centered[scaler->n_centered] = scaler->n_features;
}

bool nn__scaler_equal(const nn__scaler *a, const nn__scaler *b)
{
    return a->n_features == b->n_features && a->scaling.fills == b->scaling.fills &&
           memcmp((const void *)a->scaling.center, (const void *)b->scaling.center,
                  4 * array_length(a->n_features) * sizeof(double)) == 0;
}
