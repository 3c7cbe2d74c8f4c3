#include "train/data/standardize.h"

#include "runtime/options.h"
#include "train/data/columns.h"

#include <math.h>

/* Values are outliers if they lie beyond this many spreads, and dropping them, again and again
 * while the spread halves, shrinks it this many times. They are then held at the limit. Lower
 * figures would tame more glitches, and clip more tails that are real. */
static const double outlier_distance = 4;
static const double outlier_shrinkage = 10;
static const double outlier_limit = 8;

/* Outliers are judged on a sample, whose size trades time against missing rare ones. */
enum { MOST_TRIMS = 8, TRIM_ROWS = 4096, FEWEST_NONZEROS = 16 };

static bool is_rare(const nn__statistics *column)
{
    return column->nonzero_share < NN__RARE_SHARE;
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
    return spread_of(column) * (is_rare(column) ? sqrt(NN__RARE_SHARE) : 1);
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
    measuring.rows = nn__sample_rows(measuring.data, &(nn__random){0}, sample, n_rows);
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
                       const nn__statistics *trimmed, int32_t type, nn__encoding how)
{
    const bool has_outliers = outlier_shrinkage * spread_of(trimmed) < spread_of(whole);
    const nn__statistics *column = has_outliers ? trimmed : whole;
    scaling->mean[j] = column->mean;
    if (how.centers)
        scaling->center[j] = center_of(column);
    if (how.scales)
        scaling->gain[j] = nn__is_constant(column, type) ? how.is_given : 1 / scale_of(column);

    /* A trend goes on for one more width of the range. That also bounds what a glitch can do. */
    const nn__statistics *kept = how.clips ? column : whole;
    const double reach = farthest(kept, scaling->center[j]) +
                         (how.clips && has_outliers ? 0 : kept->largest - kept->smallest);
    if (how.scales && how.holds && !nn__is_constant(column, type))
        scaling->limit[j] = fmin(fmax(outlier_limit, reach * scaling->gain[j]), scaling->limit[j]);
}

static nn__measuring measuring_of(const char *name, const nn_matrix *view, const nn__dataset *data)
{
    return (nn__measuring){.name = name, .view = view, .data = data, .rows = {NULL, 0, view->rows}};
}

/* Sets the kind of tile, and drops the values of a compact encoder that are always 0. */
static nn_status choose_tiles(nn__arena *arena, nn__dataset *data, const nn__statistics *columns,
                              bool compacts, nn__encoder *encoder)
{
    const int64_t cols = data->x.cols;
    nn__tables *tables = &encoder->tables;
    double entries = (double)(encoder->n_filled + tables->count);
    for (int64_t j = 0; j < cols; j++)
        entries += encoder->scaling.center[j] == 0 ? columns[j].nonzero_share : 0;
    const bool is_sparse = tables->n_learnt == 0 && nn__is_thin(entries, tables->n_shared);
    data->tiles = is_sparse ? NN__SPARSE_TILES : NN__DENSE_TILES;
    data->row_values = is_sparse ? entries : (double)(tables->n_shared + tables->n_learnt);
    if (!is_sparse || !compacts)
        return NN_OK;

    /* The flags come first, so that they keep their order. */
    encoder->is_compact = true;
    encoder->slots = NN__NEW(arena, int32_t, cols);
    NN__TRY(arena->status);
    tables->n_shared -= cols;
    NN__FOR_EACH_TABLE (table, tables)
        for (int64_t row = 0; row < table->n_rows; row++)
            table->flags[row] -= table->flags[row] >= 0 ? (int32_t)cols : 0;
    for (int64_t j = 0; j < cols; j++)
        encoder->slots[j] =
            j == 0 || (nn__column_varies(encoder, j) && columns[j].nonzero_share > 0)
                ? (int32_t)tables->n_shared++
                : -1;
    return NN_OK;
}

nn_status nn__fit_encoder(nn__arena *arena, nn__team *team, nn__dataset *data,
                          const nn__categories *categories, nn__encoding how, int32_t precision,
                          nn__encoder *encoder)
{
    NN__SCRATCH scratch = {0};
    const int64_t cols = data->x.cols;
    nn__measuring measuring = measuring_of("x", &data->x, data);
    measuring.nan = NN__NAN_FILLED; /* a category may always have gaps */
    nn__statistics *whole = NN__NEW(&scratch, nn__statistics, cols);
    NN__TRY(scratch.status);
    NN__TRY(nn__measure_columns(&scratch, team, &measuring, whole));

    nn__statistics *trimmed = nn__duplicate(&scratch, whole, cols, sizeof *whole);
    NN__TRY(scratch.status);
    if (how.centers)
        NN__TRY(trim(&scratch, measuring, trimmed));

    const nn__scaling *scaling = &encoder->scaling;
    bool has_gaps = false;
    data->reach = 1;
    for (int64_t j = 0; j < cols; j++) {
        if (nn__find_levels(categories, j))
            continue;
        set_column(scaling, j, &whole[j], &trimmed[j], data->x.type, how);
        has_gaps |= whole[j].gap_share > 0;
        data->reach =
            fmax(data->reach, fmin(farthest(&whole[j], scaling->center[j]) * scaling->gain[j],
                                   outlier_limit + 2));
    }
    NN__TRY(nn__fit_tables(arena, data, categories, whole, how, precision, encoder));
    nn__encoder_list_filled(encoder);
    if (encoder->tables.count > 0)
        data->reach = fmax(data->reach, outlier_limit);

    /* The statistics leave out rows of no weight, but those are read too. */
    const nn_status without_gaps = has_gaps || data->n_weighted_rows < data->x.rows
                                       ? nn__check_cells(encoder, "x", &data->x, NN__MAX_MAGNITUDE)
                                       : NN_OK;
    if (how.missing == NN__MISSING_ERROR)
        NN__TRY(without_gaps);
    encoder->scaling.fills = how.missing == NN__MISSING_MEAN || without_gaps != NN_OK;
    return choose_tiles(arena, data, whole, how.compacts && !how.is_given, encoder);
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
