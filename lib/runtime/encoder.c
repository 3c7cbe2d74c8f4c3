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
    nn__encoder encoder = {n_features, .tables = {.n_shared = n_features, .n_members = 1},
                           .filled = NN__NEW(arena, int64_t, n_features + 1)};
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
    nn__encoder_list_filled(&encoder);
    return encoder;
}

nn__encoder nn__encoder_copy(nn__arena *arena, const nn__encoder *encoder, int32_t precision)
{
    nn__encoder copy = allocate(arena, encoder->n_features);
    if (arena->status != NN_OK)
        return copy;
    memcpy(copy.scaling.center, encoder->scaling.center,
           4 * array_length(encoder->n_features) * sizeof(double));
    copy.scaling.fills = encoder->scaling.fills;
    copy.tables = nn__tables_copy(arena, &encoder->tables, nn__type_size(precision));
    copy.is_compact = encoder->is_compact;
    copy.slots = nn__duplicate(arena, encoder->slots, encoder->n_features, sizeof(int32_t));
    copy.n_filled = encoder->n_filled;
    memcpy(copy.filled, encoder->filled, (encoder->n_filled + 1) * sizeof(int64_t));
    return copy;
}

nn__encoder nn__shared_encoder(nn__arena *arena, const nn__encoder *encoder)
{
    nn__encoder shared = *encoder;
    shared.tables.n_learnt = 0;
    shared.tables.each =
        nn__duplicate(arena, encoder->tables.each, encoder->tables.count, sizeof(nn__table));
    for (int64_t k = 0; shared.tables.each && k < shared.tables.count; k++)
        shared.tables.each[k].width = 0;
    return shared;
}

void nn__encoder_list_filled(nn__encoder *encoder)
{
    encoder->n_filled = 0;
    for (int64_t j = 0; j < encoder->n_features; j++)
        if (encoder->scaling.center[j] != 0 || nn__find_table(&encoder->tables, j))
            encoder->filled[encoder->n_filled++] = j;
    encoder->filled[encoder->n_filled] = encoder->n_features;
}

bool nn__encoder_equal(const nn__encoder *a, const nn__encoder *b, int32_t precision)
{
    return a->n_features == b->n_features && a->scaling.fills == b->scaling.fills &&
           nn__tables_equal(&a->tables, &b->tables, nn__type_size(precision)) &&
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
        nn__encoder_list_filled(encoder);
}

void nn__encoder_archive_tables(nn__archive *archive, nn__arena *arena, nn__encoder *encoder,
                                int32_t precision)
{
    const int64_t n = encoder->n_features;
    nn__tables *tables = &encoder->tables;
    nn__archive_flag(archive, &encoder->is_compact, "slots");
    const int64_t first_flag = encoder->is_compact ? 0 : n;
    /* Each value has four bytes or more in this section or the encoder's. */
    nn__archive_integer(archive, &tables->n_shared, nn__max(first_flag, 1),
                        nn__min(n + archive->end - archive->position, NN__MAX_VALUES),
                        "number of values");
    if (encoder->is_compact && archive->is_reading)
        encoder->slots = NN__NEW(arena, int32_t, n);
    if (encoder->is_compact && nn__archive_allocated(archive, arena))
        nn__archive_indices(archive, encoder->slots, n, 0, tables->n_shared - 1, "slots");
    nn__tables_archive(archive, arena, tables, n, first_flag, nn__type_size(precision));
    nn__archive_expect(archive,
                       encoder->is_compact ? tables->n_learnt == 0
                                           : tables->count > 0 || tables->n_shared == n,
                       "number of values");
    if (archive->is_reading && nn__archive_ok(archive))
        nn__encoder_list_filled(encoder);
}

void nn__fold_encoder_in(const nn__encoder *encoder, const double *encoded, double *raw)
{
    double bias = encoded[nn__n_values(encoder)];
    for (int64_t j = 0; j < encoder->n_features; j++) {
        const int64_t slot = nn__slot_of(encoder, j);
        raw[j] = slot >= 0 ? encoded[slot] * encoder->scaling.gain[j] : 0;
        bias -= raw[j] * encoder->scaling.center[j];
    }
    raw[encoder->n_features] = bias;
}

void nn__take_encoder_out(const nn__encoder *encoder, double *unit)
{
    for (int64_t j = 0; j < encoder->n_features; j++) {
        unit[encoder->n_features] += unit[j] * encoder->scaling.center[j];
        unit[j] = nn__column_varies(encoder, j) ? unit[j] / encoder->scaling.gain[j] : 0;
    }
}

/* A missing category is one more level, whether or not numbers may be missing. */
static bool accepts(const void *context, int64_t col, double cell)
{
    const nn__encoder *encoder = context;
    const nn__table *table = nn__find_table(&encoder->tables, col);
    if (table && table->kind == NN__CATEGORY_TABLE)
        return nn__locate(table, cell) >= 0;
    return encoder->scaling.fills || !isnan(cell);
}

nn_status nn__check_cells(const nn__encoder *encoder, const char *name, const nn_matrix *x,
                          double limit)
{
    if (encoder->tables.count == 0)
        return nn__check_values(name, x, limit,
                                encoder->scaling.fills ? NN__NAN_FILLED : NN__NAN_NOT_FILLED);
    NN__TRY(nn__check_values(name, x, limit, NN__NAN_FILLED));
    const nn__cell cell = nn__find_refused_cell(x, accepts, encoder);
    if (cell.row < 0)
        return NN_OK;
    if (isnan(cell.value))
        return nn__fail_cell(name, cell, limit, NN__NAN_NOT_FILLED);
    return nn__fail(NN_ERROR_DATA,
                    "%s has %g at row %lld, column %lld, but a category's code is a whole number",
                    name, cell.value, LLD(cell.row), LLD(cell.col));
}

bool nn__encode_rows(const nn__encoder *encoder, const nn__kernels *kernels, const nn_matrix *x,
                     nn__rows rows, void *target, int64_t stride)
{
    bool are_accepted = kernels->convert(x, rows, &encoder->scaling, target, stride);
    if (encoder->tables.count == 0)
        return are_accepted;
    if (!are_accepted) { /* perhaps only for missing categories */
        are_accepted = true;
        for (int64_t i = 0; i < rows.count; i++) {
            for (int64_t j = 0; j < x->cols; j++) {
                const double cell = nn__value(x, nn__row(rows, i), j);
                are_accepted &= isfinite(cell) || (isnan(cell) && accepts(encoder, j, cell));
            }
        }
    }
    return kernels->look_up(&encoder->tables, x, rows, target, stride) && are_accepted;
}
