#include "data/standardize.h"

#include "data/census.h"
#include "data/reader.h"
#include "data/view.h"

#include <math.h>

/* A column with fewer non-zeros than this is not centred, which keeps sparse data sparse. */
static const double rare_share = 0.1;

/* Values are wild if they lie beyond this many spreads, and dropping them, again and again while
 * the spread halves, shrinks it this many times. They are then held at the limit. */
static const double wild_distance = 4;
static const double wild_shrinkage = 10;
static const double wild_limit = 8;

enum { MOST_TRIMS = 8, TRIM_ROWS = 4096, FEWEST_NONZEROS = 16, WAKING_ROWS = 16 };

static bool is_rare(const nn__column *column)
{
    return column->nonzero_share < rare_share;
}

static double center_of(const nn__column *column)
{
    return is_rare(column) ? 0 : column->mean;
}

/* The deviation or, in a column that is mostly 0, the typical size of the other values. */
static double spread_of(const nn__column *column)
{
    if (!is_rare(column) || column->nonzero_share <= 0)
        return column->deviation;
    return hypot(column->mean, column->deviation) / sqrt(column->nonzero_share);
}

static double farthest(const nn__column *column, double center)
{
    return fmax(column->largest - center, center - column->smallest);
}

/* A rare value comes out no larger than it would if it were just common enough to be centred. */
static double scale_of(const nn__column *column)
{
    return spread_of(column) * (is_rare(column) ? sqrt(rare_share) : 1);
}

/* Narrows the window of a column that has distant values, and says whether it had. */
static bool narrow_window(const nn__column *column, double *low, double *high)
{
    const double center = center_of(column);
    const double reach = wild_distance * spread_of(column);
    *low = fmax(*low, center - reach);
    *high = fmin(*high, center + reach);
    return farthest(column, center) > reach;
}

/* Sets `trimmed` to the columns without their distant values, judging by a sample of the rows. */
static nn_status trim(nn__arena *arena, nn__census census, nn__column *trimmed)
{
    const int64_t cols = census.view->cols;
    const int64_t n_rows = nn__min(census.data->n_weighted_rows, TRIM_ROWS);
    int64_t *sample = NN__NEW(arena, int64_t, n_rows);
    double *low = NN__NEW(arena, double, cols);
    double *high = NN__NEW(arena, double, cols);
    bool *is_active = NN__NEW(arena, bool, cols);
    nn__column *inner = NN__NEW(arena, nn__column, cols);
    NN__TRY(arena->status);
    census.rows = nn__sample_rows(census.data, &(nn__random){0}, 0, sample, n_rows);
    census.low = low;
    census.high = high;

    bool any_active = false;
    for (int64_t j = 0; j < cols; j++) {
        low[j] = -INFINITY;
        high[j] = INFINITY;
        is_active[j] = trimmed[j].nonzero_share * (double)n_rows >= FEWEST_NONZEROS &&
                       narrow_window(&trimmed[j], &low[j], &high[j]);
        any_active |= is_active[j];
    }
    for (int round = 0; round < MOST_TRIMS && any_active; round++) {
        NN__TRY(nn__census_take(arena, NULL, &census, inner));
        any_active = false;
        for (int64_t j = 0; j < cols; j++) {
            is_active[j] = is_active[j] && !nn__is_constant(&inner[j], census.view->type) &&
                           2 * spread_of(&inner[j]) < spread_of(&trimmed[j]);
            if (is_active[j]) {
                trimmed[j] = inner[j];
                is_active[j] = narrow_window(&trimmed[j], &low[j], &high[j]);
            }
            any_active |= is_active[j];
        }
    }
    return NN_OK;
}

static void set_column(const nn__scaling *scaling, int64_t j, const nn__column *whole,
                       const nn__column *trimmed, int32_t type, nn__standardizing how)
{
    const bool is_wild = wild_shrinkage * spread_of(trimmed) < spread_of(whole);
    const nn__column *column = is_wild ? trimmed : whole;
    scaling->mean[j] = column->mean;
    if (how.centers)
        scaling->center[j] = center_of(column);
    if (how.scales)
        scaling->gain[j] = nn__is_constant(column, type) ? 0 : 1 / scale_of(column);
    if (how.scales && how.limits && is_wild)
        scaling->limit[j] =
            fmax(wild_limit, farthest(column, center_of(column)) * scaling->gain[j]);
}

static nn__census census_of(const char *name, const nn_matrix *view, const nn__dataset *data)
{
    return (nn__census){.name = name, .view = view, .data = data, .rows = {NULL, 0, view->rows}};
}

nn_status nn__standardize_features(nn__arena *arena, nn__team *team, nn__dataset *data,
                                   nn__standardizing how, nn__scaler *scaler)
{
    const nn__block *mark = arena->newest;
    const int64_t cols = data->x.cols;
    nn__census census = census_of("x", &data->x, data);
    census.allow_nan = scaler->scaling.fills;
    nn__column *whole = NN__NEW(arena, nn__column, cols);
    NN__TRY(arena->status);
    NN__TRY(nn__census_take(arena, team, &census, whole));

    nn__column *trimmed = nn__duplicate(arena, whole, cols, sizeof *whole);
    NN__TRY(arena->status);
    if (how.centers)
        NN__TRY(trim(arena, census, trimmed));

    double entries = 0;
    for (int64_t j = 0; j < cols; j++) {
        set_column(&scaler->scaling, j, &whole[j], &trimmed[j], data->x.type, how);
        entries += scaler->scaling.center[j] != 0 ? 1 : whole[j].nonzero_share;
    }
    nn__scaler_list_centered(scaler);
    data->is_sparse = nn__is_thin(entries, cols);
    nn__arena_rewind(arena, mark);
    return NN_OK;
}

nn_status nn__standardize_targets(nn__arena *arena, const nn__dataset *data,
                                  nn__target_scaler scaler)
{
    const nn__census census = census_of("y", &data->y, data);
    nn__column *columns = NN__NEW(arena, nn__column, data->y.cols);
    NN__TRY(arena->status);
    NN__TRY(nn__census_take(arena, NULL, &census, columns));
    for (int64_t j = 0; j < data->y.cols; j++) {
        scaler.center[j] = columns[j].mean;
        scaler.scale[j] = columns[j].deviation > 0 ? columns[j].deviation : 1;
    }
    return NN_OK;
}

bool nn__disturbs_constant_columns(const nn__dataset *data, const nn__scaler *scaler)
{
    for (int64_t j = 0; j < scaler->n_features; j++)
        for (int64_t i = 0; scaler->scaling.gain[j] == 0 && i < data->x.rows; i++)
            if (data->x.format != NN_DENSE ||
                nn__value(&data->x, i, j) != scaler->scaling.center[j])
                return true;
    return false;
}

nn_status nn__wake_columns(nn__arena *arena, const nn__dataset *data, nn__scaler *scaler,
                           double *watch)
{
    nn__census census = census_of("x", &data->x, data);
    census.allow_nan = scaler->scaling.fills;
    nn__column *columns = NN__NEW(arena, nn__column, data->x.cols);
    NN__TRY(arena->status);
    NN__TRY(nn__census_take(arena, NULL, &census, columns));

    for (int64_t j = 0; j < data->x.cols; j++) {
        double *n_rows = &watch[2 * j];
        double *squares = &watch[2 * j + 1];
        const double center = scaler->scaling.center[j];
        const bool is_all_nan = columns[j].nonzero_share == 0 && census.allow_nan;
        const nn__column with_center = {center, 1, fmin(center, columns[j].smallest),
                                        fmax(center, columns[j].largest), 1};
        if (scaler->scaling.gain[j] != 0 || is_all_nan ||
            (*n_rows == 0 && nn__is_constant(&with_center, data->x.type)))
            continue;

        const double distance = hypot(columns[j].mean - center, columns[j].deviation);
        *n_rows += (double)data->x.rows;
        *squares += (double)data->x.rows * distance * distance;
        const double scale =
            fmax(sqrt(*squares / *n_rows), sqrt(rare_share) * farthest(&columns[j], center));
        if (*n_rows >= WAKING_ROWS && scale > 0)
            scaler->scaling.gain[j] = 1 / scale;
    }
    return NN_OK;
}
