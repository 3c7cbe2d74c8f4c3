#include "train/data/columns.h"

#include "runtime/options.h"
#include "train/data/knots.h"

/* Numbers are judged on a sample of the rows, of this many cells in all. More would place the knots
 * a little better, and take longer to sort. */
enum { SAMPLE_CELLS = 1 << 17, FEWEST_SAMPLED = 128, MOST_SAMPLED = 2048, ROWS_PER_KNOT = 10 };

/* Curves triple a column's inputs, and wide rows have no need of them. Up to half this many columns
 * all have curves, and from there each further column takes them from one. */
enum { NO_CURVES_FROM = 256 };

/* Beside effects, a category of more levels than this has flags only for those of at least that
 * share of the rows. More flags give levels more ways to interact, and each costs an input. */
enum { MOST_FLAGS = 32 };

typedef struct fitting {
    nn__arena *arena, *scratch;
    const nn__dataset *data;
    nn__encoding how; /* with no members or effects if the rows do not allow them */
    int64_t size;     /* of a learnt value */
    nn__encoder *encoder;
    nn__rows sample;
    nn__distribution distribution;
    int64_t n_curves_left;
} fitting;

/* Gives the table its arrays, and the encoder the table. */
static nn__table *add_table(fitting *f, nn__table table, int64_t n_keys, int64_t n_rows)
{
    nn__tables *tables = &f->encoder->tables;
    nn__table_resize(f->arena, &table, n_keys, n_rows, table.width * tables->n_members * f->size);
    tables->n_learnt += table.width;
    tables->each[tables->count] = table;
    return f->arena->status == NN_OK ? &tables->each[tables->count++] : NULL;
}

static int32_t new_flag(const fitting *f)
{
    return (int32_t)f->encoder->tables.n_shared++;
}

/* ---- Categories ----------------------------------------------------------------------------- */

nn_status nn__check_code(const nn__levels *levels, int64_t row, double cell)
{
    if (isnan(cell) || (cell >= NN_UNSEEN && cell < (double)levels->count && cell == floor(cell)))
        return NN_OK;
    return nn__fail(NN_ERROR_DATA,
                    "x has %g at row %lld, column %lld, but a code of that category is a whole "
                    "number below %lld",
                    cell, LLD(row), LLD(levels->column), LLD(levels->count));
}

/* counts[0] is for unseen levels, counts[1] for missing ones, and counts[2 + code] for a level. */
static nn_status count_levels(const nn__dataset *data, const nn__levels *levels, int64_t *counts)
{
    const bool has_weightless_rows = data->n_weighted_rows < data->x.rows;
    for (int64_t i = 0; i < data->x.rows; i++) {
        const double cell = nn__cell_at(&data->x, i, levels->column);
        NN__TRY(nn__check_code(levels, i, cell));
        counts[isnan(cell) ? 1
               : cell < 0  ? 0
                           : 2 + (int64_t)cell] +=
            !has_weightless_rows || nn__row_weight(data, i) > 0;
    }
    return NN_OK;
}

/* Two levels are -1 and +1. More are told apart by flags or learnt values, and their own value says
 * how common each is. */
static void set_level_values(const nn__table *table, const int64_t *row_counts, bool is_binary)
{
    double sums[3] = {0};
    for (int64_t row = 0; row < table->n_rows; row++) {
        const double value = row > 0 ? log((double)row_counts[row]) : 0;
        table->values[row] = is_binary ? (row > 0) * (3.0 - 2.0 * (double)row) : value;
        for (int k = 0; k < 3; k++)
            sums[k] += (double)row_counts[row] * pow(value, k);
    }
    const double mean = sums[1] / sums[0];
    const double spread = sqrt(fmax(sums[2] / sums[0] - mean * mean, 1));
    for (int64_t row = 0; !is_binary && row < table->n_rows; row++)
        table->values[row] = fmax((table->values[row] - mean) / spread, -3) / 2;
    /* Unless training had rare levels, nothing is known of them: they get the average. */
    table->values[0] *= row_counts[0] > 0;
}

static int64_t category_width(const fitting *f, int64_t n_levels)
{
    if (f->how.n_members > 0)
        return nn__min(n_levels, n_levels > NN__FEW_LEVELS ? 6 : 4);
    return f->how.all_effects || n_levels > MOST_FLAGS ? f->how.n_effects : 0;
}

static nn_status fit_category(fitting *f, const nn__levels *levels)
{
    int64_t *counts = NN__NEW(f->scratch, int64_t, levels->count + 2);
    int64_t *row_counts = NN__NEW(f->scratch, int64_t, levels->count + 2);
    NN__TRY(f->scratch->status);
    NN__TRY(count_levels(f->data, levels, counts));

    int64_t n_seen[2] = {0}; /* the levels with one row or more, and with two or more */
    for (int64_t k = 1; k < levels->count + 2; k++)
        for (int often = 0; often < 2; often++)
            n_seen[often] += counts[k] > often;
    const int64_t fewest = n_seen[0] > NN__FEW_LEVELS ? 2 : 1;
    const int64_t n_rows = 1 + n_seen[fewest - 1];
    const bool is_binary = n_seen[0] == 2 && counts[0] == 0;
    const int64_t width = !is_binary && n_rows > 2 ? category_width(f, n_rows - 1) : 0;
    nn__table *table = add_table(f, (nn__table){levels->column, NN__CATEGORY_TABLE, .width = width},
                                 levels->count, n_rows);
    NN__TRY(f->arena->status);

    row_counts[0] = counts[0];
    for (int64_t k = 1, n_used = 1; k < levels->count + 2; k++) {
        const int64_t row = counts[k] >= fewest ? n_used++ : 0;
        row_counts[row] += counts[k];
        if (k == 1)
            table->missing = (double)row;
        else
            table->row_of_code[k - 2] = (int32_t)(row > 0 ? row : -counts[k]);
    }
    set_level_values(table, row_counts, is_binary);
    const int64_t n_all = f->data->n_weighted_rows;
    const int64_t fewest_flagged = width > 0 && f->how.n_members > 0 ? n_all
                                   : width > 0 && n_rows - 1 > MOST_FLAGS
                                       ? nn__ceil_div(n_all, MOST_FLAGS)
                                       : 1;
    for (int64_t row = 0; !is_binary && row < n_rows; row++)
        table->flags[row] =
            row_counts[row] >= fewest_flagged && row_counts[row] < n_all ? new_flag(f) : -1;
    return NN_OK;
}

/* ---- Numbers -------------------------------------------------------------------------------- */

static nn_status fit_number(fitting *f, int64_t col, const nn__statistics *column, bool bends)
{
    const nn__scaling *scaling = &f->encoder->scaling;
    const bool flags_gaps =
        f->how.missing == NN__MISSING_AUTO && column->gap_share > 0 && column->gap_share < 1;
    const bool may_curve = f->n_curves_left > 0;
    nn__distribution *d = &f->distribution;
    bends = bends && nn__column_varies(f->encoder, col) &&
            (may_curve || column->nonzero_share >= NN__RARE_SHARE);
    if (bends)
        nn__distribution_read(d, &f->data->x, f->sample, col, column);
    const bool is_learnt = f->how.n_members > 0;
    bends = bends && d->count > 2 && (may_curve || nn__is_crushed(d));
    if (!bends && !flags_gaps)
        return NN_OK;

    double knots[NN__MAX_KNOTS];
    const int64_t most_knots =
        nn__clamp(f->data->n_weighted_rows / ROWS_PER_KNOT / (may_curve && !is_learnt ? 2 : 1), 4,
                  NN__MAX_KNOTS - 2);
    const int64_t n_knots = bends ? nn__place_knots(d, most_knots, knots) : 0;
    const int64_t width = !bends || !may_curve ? 0 : is_learnt ? NN__CURVES : 1;
    f->n_curves_left -= width > 0;
    nn__table *table =
        add_table(f, (nn__table){col, bends ? NN__NUMBER_TABLE : NN__GAP_TABLE, .width = width},
                  n_knots, nn__max(n_knots, 1) + 1);
    NN__TRY(f->arena->status);
    /* Beside an effect, a tame column keeps its scaled value, along which a trend can go on. */
    for (int64_t k = 0; k < n_knots; k++) {
        table->knots[k] = knots[k];
        table->values[k] = is_learnt || nn__is_crushed(d)
                               ? nn__bend(d, knots[k])
                               : nn__encode_cell(f->encoder, col, knots[k]);
    }
    table->missing =
        flags_gaps ? (double)(table->n_rows - 1) : nn__locate(table, scaling->mean[col]);
    if (flags_gaps)
        table->flags[table->n_rows - 1] = new_flag(f);
    return NN_OK;
}

nn_status nn__fit_tables(nn__arena *arena, const nn__dataset *data,
                         const nn__categories *categories, const nn__statistics *columns,
                         nn__encoding how, int32_t precision, nn__encoder *encoder)
{
    const int64_t cols = data->x.cols;
    if (categories->count > 0 && categories->each[categories->count - 1].column >= cols)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "column %lld was made a category, but x has only %lld columns",
                        LLD(categories->each[categories->count - 1].column), LLD(cols));
    if (categories->count > 0 && how.is_given)
        return nn__fail(
            NN_ERROR_STATE,
            "layers that are set by hand read only numbers, but column %lld is a category",
            LLD(categories->each->column));
    int64_t n_with_gaps = 0;
    int64_t n_common = 0;
    double entries = 0;
    for (int64_t j = 0; j < cols; j++) {
        n_with_gaps += columns[j].gap_share > 0 && how.missing == NN__MISSING_AUTO;
        n_common += columns[j].nonzero_share >= NN__RARE_SHARE;
        entries += columns[j].nonzero_share;
    }
    encoder->tables.n_members = nn__max(how.n_members, 1);
    if (how.is_given || (how.is_plain && categories->count + n_with_gaps == 0))
        return NN_OK;

    /* Sparse rows stay sparse, and so have no learnt values. */
    const bool is_thin = nn__is_thin(entries, cols);
    how.n_members *= !is_thin;
    how.n_effects *= !is_thin && cols <= NO_CURVES_FROM;
    const bool has_curves = how.n_members > 0 || (how.n_effects > 0 && how.all_effects);
    const int64_t n_sampled = nn__min(nn__clamp(SAMPLE_CELLS / cols, FEWEST_SAMPLED, MOST_SAMPLED),
                                      data->n_weighted_rows);
    NN__SCRATCH scratch = {0};
    fitting f = {arena,
                 &scratch,
                 data,
                 how,
                 nn__type_size(precision),
                 encoder,
                 .distribution = nn__distribution_create(&scratch, n_sampled),
                 .n_curves_left = has_curves * (NO_CURVES_FROM - cols)};
    int64_t *sample = NN__NEW(&scratch, int64_t, n_sampled);
    NN__TRY(scratch.status);
    f.sample = nn__sample_rows(data, &(nn__random){0}, sample, n_sampled);
    encoder->tables.each =
        NN__NEW(arena, nn__table,
                nn__min(cols, categories->count + n_with_gaps + n_common + NO_CURVES_FROM));
    NN__TRY(arena->status);

    for (int64_t j = 0; j < cols; j++) {
        const nn__levels *levels = nn__find_levels(categories, j);
        const nn__block *mark = scratch.newest;
        NN__TRY(levels ? fit_category(&f, levels)
                       : fit_number(&f, j, &columns[j], how.scales && !is_thin));
        nn__arena_rewind(&scratch, mark);
        if (nn__n_values(encoder) > NN__MAX_VALUES)
            return nn__fail(NN_ERROR_LIMIT,
                            "the columns and their levels come to more than %lld values, the limit",
                            LLD(NN__MAX_VALUES));
    }
    return NN_OK;
}
