#include "runtime/encoder.h"

#include "base/limits.h"

#include <float.h>
#include <string.h>

/* The four arrays are one block. */
static int64_t array_length(int64_t n_features)
{
    const int64_t panel = NN__PANEL_BYTES / sizeof(double);
    return nn__round_up(n_features, panel) + panel;
}

static nn__encoder allocate(nn__arena *arena, int64_t n_features)
{
    const int64_t length = array_length(n_features);
    double *block = NN__NEW(arena, double, 4 * length);
    nn__encoder encoder = {n_features, .centered = NN__NEW(arena, int64_t, n_features + 1)};
    if (arena->status == NN_OK)
        encoder.scaling =
            (nn__scaling){block, block + length, block + 2 * length, block + 3 * length, false};
    return encoder;
}

nn__encoder nn__encoder_create(nn__arena *arena, int64_t n_features, int32_t precision)
{
    nn__encoder encoder = allocate(arena, n_features);
    if (arena->status != NN_OK)
        return encoder;
    for (int64_t j = 0; j < n_features; j++) {
        encoder.scaling.gain[j] = 1;
        encoder.scaling.limit[j] = precision == NN_F32 ? 1e18 : 1e120;
    }
    nn__encoder_list_centered(&encoder);
    return encoder;
}

nn__encoder nn__encoder_copy(nn__arena *arena, const nn__encoder *encoder)
{
    nn__encoder copy = allocate(arena, encoder->n_features);
    if (arena->status != NN_OK)
        return copy;
    memcpy(copy.scaling.center, encoder->scaling.center,
           4 * array_length(encoder->n_features) * sizeof(double));
    copy.scaling.fills = encoder->scaling.fills;
    nn__encoder_list_centered(&copy);
    return copy;
}

void nn__encoder_list_centered(nn__encoder *encoder)
{
    encoder->n_centered = 0;
    for (int64_t j = 0; j < encoder->n_features; j++)
        if (encoder->scaling.center[j] != 0)
            encoder->centered[encoder->n_centered++] = j;
    encoder->centered[encoder->n_centered] = encoder->n_features;
}

bool nn__encoder_equal(const nn__encoder *a, const nn__encoder *b)
{
    return a->n_features == b->n_features && a->scaling.fills == b->scaling.fills &&
           memcmp((const void *)a->scaling.center, (const void *)b->scaling.center,
                  4 * array_length(a->n_features) * sizeof(double)) == 0;
}

void nn__encoder_archive(nn__archive *archive, nn__arena *arena, nn__encoder *encoder)
{
    int64_t n = encoder->n_features;
    nn__scaling *scaling = &encoder->scaling;
    nn__archive_integer(archive, &n, 1, NN__MAX_FEATURES, "number of features");
    if (archive->is_reading && nn__archive_has(archive, 4, n, sizeof(double), "encoder"))
        *encoder = allocate(arena, n);
    if (!nn__archive_allocated(archive, arena))
        return;
    nn__archive_flag(archive, &scaling->fills, "missing");
    nn__archive_reals(archive, scaling->center, n, -DBL_MAX, "center");
    nn__archive_reals(archive, scaling->gain, n, 0, "gain");
    nn__archive_reals(archive, scaling->limit, n, 0, "limit");
    nn__archive_reals(archive, scaling->mean, n, -DBL_MAX, "mean");
    if (archive->is_reading)
        nn__encoder_list_centered(encoder);
}

void nn__fold_encoder_in(const nn__encoder *encoder, double *unit)
{
    for (int64_t j = 0; j < encoder->n_features; j++) {
        unit[j] *= encoder->scaling.gain[j];
        unit[encoder->n_features] -= unit[j] * encoder->scaling.center[j];
    }
}

void nn__take_encoder_out(const nn__encoder *encoder, double *unit)
{
    for (int64_t j = 0; j < encoder->n_features; j++) {
        unit[encoder->n_features] += unit[j] * encoder->scaling.center[j];
        unit[j] = nn__column_varies(encoder, j) ? unit[j] / encoder->scaling.gain[j] : 0;
    }
}
