#include "train/data/standardize.h"

#include "runtime/reader.h"
#include "runtime/view.h"
#include "train/data/statistics.h"

#include <math.h>

/* A column with fewer non-zeros than this is not centred, which keeps sparse data sparse. */
static const double rare_share = 0.1;

/* Values are outliers if they lie beyond this many spreads, and dropping them, again and again
 * while the spread halves, shrinks it this many times. They are then held at the limit. Lower
 * figures would tame more glitches, and clip more tails that are real. */
static const double outlier_distance = 4;
static const double outlier_shrinkage = 10;
static const double outlier_limit = 8;

/* Outliers are judged on a sample, whose size trades time against missing rare ones. */
enum { MOST_TRIMS = 8, TRIM_ROWS = 4096, FEWEST_NONZEROS = 16 };

/* A column that begins to vary gets its gain after this many rows: later, but from more of them. */
enum { VARYING_ROWS = 16 };

static bool is_rare(const nn__statistics *column)
{
    return column->nonzero_share < rare_share;
}

static double center_of(const nn__statistics *column)
{
    return is_rare(column) ? 0 : column->mean;
}

/* The deviation or, in a column that is mostly 0, the typical size of the other values. */
static double spread_of(const nn__statistics *column)
{
    if (!is_rare(column) || column->nonzero_share <= 0)
        return column->deviation;
    return hypot(column->mean, column->deviation) / sqrt(column->nonzero_share);
}

static double farthest(const nn__statistics *column, double center)
{
    return fmax(column->largest - center, center - column->smallest);
}

/* A rare value comes out no larger than it would if it were just common enough to be centred. */
static double scale_of(const nn__statistics *column)
{
    return spread_of(column) * (is_rare(column) ? sqrt(rare_share) : 1);
}

/* Narrows the window of a column that has distant values, and says whether it had. */
static bool narrow_window(const nn__statistics *column, double *low, double *high)
{
    const double center = center_of(column);
    const double reach = outlier_distance * spread_of(column);
    *low = fmax(*low, center - reach);
    *high = fmin(*high, center + reach);
    return farthest(column, center) > reach;
}

/* Sets `trimmed` to the columns without their distant values, judging by a sample of the rows. */
static nn_status trim(nn__arena *arena, nn__measuring measuring, nn__statistics *trimmed)
{
    const int64_t cols = measuring.view->cols;
    const int64_t n_rows = nn__min(measuring.data->n_weighted_rows, TRIM_ROWS);
    int64_t *sample = NN__NEW(arena, int64_t, n_rows);
    double *low = NN__NEW(arena, double, cols);
    double *high = NN__NEW(arena, double, cols);
    bool *is_active = NN__NEW(arena, bool, cols);
    nn__statistics *inner = NN__NEW(arena, nn__statistics, cols);
    NN__TRY(arena->status);
    measuring.rows = nn__sample_rows(measuring.data, &(nn__random){0}, 0, sample, n_rows);
    measuring.low = low;
    measuring.high = high;

    bool any_active = false;
    for (int64_t j = 0; j < cols; j++) {
        low[j] = -INFINITY;
        high[j] = INFINITY;
        is_active[j] = trimmed[j].nonzero_share * (double)n_rows >= FEWEST_NONZEROS &&
                       narrow_window(&trimmed[j], &low[j], &high[j]);
        any_active |= is_active[j];
    }
    for (int round = 0; round < MOST_TRIMS && any_active; round++) {
        NN__TRY(nn__measure_columns(arena, NULL, &measuring, inner));
        any_active = false;
        for (int64_t j = 0; j < cols; j++) {
            is_active[j] = is_active[j] && !nn__is_constant(&inner[j], measuring.view->type) &&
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

static void set_column(const nn__scaling *scaling, int64_t j, const nn__statistics *whole,
                       const nn__statistics *trimmed, int32_t type, nn__standardizing how)
{
    const bool has_outliers = outlier_shrinkage * spread_of(trimmed) < spread_of(whole);
    const nn__statistics *column = has_outliers ? trimmed : whole;
    scaling->mean[j] = column->mean;
    if (how.centers)
        scaling->center[j] = center_of(column);
    if (how.scales)
        scaling->gain[j] =
            nn__is_constant(column, type) ? how.keeps_constants : 1 / scale_of(column);
    if (how.scales && how.limits && has_outliers)
        scaling->limit[j] =
            fmax(outlier_limit, farthest(column, center_of(column)) * scaling->gain[j]);
}

static nn__measuring measuring_of(const char *name, const nn_matrix *view, const nn__dataset *data)
{
    return (nn__measuring){.name = name, .view = view, .data = data, .rows = {NULL, 0, view->rows}};
}

nn_status nn__standardize_features(nn__arena *arena, nn__team *team, nn__dataset *data,
                                   nn__standardizing how, nn__encoder *encoder)
{
    const nn__block *mark = arena->newest;
    const int64_t cols = data->x.cols;
    nn__measuring measuring = measuring_of("x", &data->x, data);
    measuring.nan = nn__nan_rule_of(encoder);
    nn__statistics *whole = NN__NEW(arena, nn__statistics, cols);
    NN__TRY(arena->status);
    NN__TRY(nn__measure_columns(arena, team, &measuring, whole));

    nn__statistics *trimmed = nn__duplicate(arena, whole, cols, sizeof *whole);
    NN__TRY(arena->status);
    if (how.centers)
        NN__TRY(trim(arena, measuring, trimmed));

    double entries = 0;
    for (int64_t j = 0; j < cols; j++) {
        set_column(&encoder->scaling, j, &whole[j], &trimmed[j], data->x.type, how);
        entries += encoder->scaling.center[j] != 0 ? 1 : whole[j].nonzero_share;
    }
    nn__encoder_list_centered(encoder);
    data->tiles = nn__is_thin(entries, cols) ? NN__SPARSE_TILES : NN__DENSE_TILES;
    nn__arena_rewind(arena, mark);
    return NN_OK;
}

nn_status nn__standardize_targets(nn__arena *arena, const nn__dataset *data,
                                  nn__target_scaler scaler)
{
    const nn__measuring measuring = measuring_of("y", &data->y, data);
    nn__statistics *columns = NN__NEW(arena, nn__statistics, data->y.cols);
    NN__TRY(arena->status);
    NN__TRY(nn__measure_columns(arena, NULL, &measuring, columns));
    for (int64_t j = 0; j < data->y.cols; j++) {
        scaler.center[j] = columns[j].mean;
        scaler.scale[j] = columns[j].deviation > 0 ? columns[j].deviation : 1;
    }
    return NN_OK;
}

bool nn__may_vary_constant_columns(const nn__dataset *data, const nn__encoder *encoder)
{
    for (int64_t j = 0; j < encoder->n_features; j++)
        for (int64_t i = 0; !nn__column_varies(encoder, j) && i < data->x.rows; i++)
            if (data->x.format != NN_DENSE ||
                nn__value(&data->x, i, j) != encoder->scaling.center[j])
                return true;
    return false;
}

nn_status nn__scale_varying_columns(nn__arena *arena, const nn__dataset *data, nn__encoder *encoder,
                                    double *variation)
{
    nn__measuring measuring = measuring_of("x", &data->x, data);
    measuring.nan = nn__nan_rule_of(encoder);
    nn__statistics *columns = NN__NEW(arena, nn__statistics, data->x.cols);
    NN__TRY(arena->status);
    NN__TRY(nn__measure_columns(arena, NULL, &measuring, columns));

    for (int64_t j = 0; j < data->x.cols; j++) {
        double *n_rows = &variation[2 * j];
        double *squares = &variation[2 * j + 1];
        const double center = encoder->scaling.center[j];
        const bool is_all_nan = columns[j].nonzero_share == 0 && measuring.nan == NN__NAN_FILLED;
        const nn__statistics with_center = {center, 1, fmin(center, columns[j].smallest),
                                            fmax(center, columns[j].largest), 1};
        if (nn__column_varies(encoder, j) || is_all_nan ||
            (*n_rows == 0 && nn__is_constant(&with_center, data->x.type)))
            continue;

        const double distance = hypot(columns[j].mean - center, columns[j].deviation);
        *n_rows += (double)data->x.rows;
        *squares += (double)data->x.rows * distance * distance;
        const double scale =
            fmax(sqrt(*squares / *n_rows), sqrt(rare_share) * farthest(&columns[j], center));
        if (*n_rows >= VARYING_ROWS && scale > 0)
            encoder->scaling.gain[j] = 1 / scale;
    }
    return NN_OK;
}
