#include "train/data/growth.h"

#include "base/limits.h"
#include "train/data/columns.h"

/* A column that begins to vary gets its gain after this many rows: later, but from more of them. */
enum { VARYING_ROWS = 16 };

static bool may_vary_constant_columns(const nn__dataset *data, const nn__encoder *encoder)
{
    for (int64_t j = 0; j < encoder->n_features; j++)
        for (int64_t i = 0; !nn__column_varies(encoder, j) && i < data->x.rows; i++)
            if (data->x.format != NN_DENSE ||
                nn__value(&data->x, i, j) != encoder->scaling.center[j])
                return true;
    return false;
}

/* Gives a column a gain once it has varied for a while. */
static nn_status scale_varying_columns(nn__arena *arena, const nn__dataset *data,
                                       nn__encoder *encoder, double *variation)
{
    const nn__measuring measuring = {
        "x", &data->x, data, {NULL, 0, data->x.rows}, .nan = NN__NAN_FILLED};
    nn__statistics *columns = NN__NEW(arena, nn__statistics, data->x.cols);
    NN__TRY(arena->status);
    NN__TRY(nn__measure_columns(arena, NULL, &measuring, columns));

    for (int64_t j = 0; j < data->x.cols; j++) {
        double *n_rows = &variation[2 * j];
        double *squares = &variation[2 * j + 1];
        const double center = encoder->scaling.center[j];
        const bool is_all_nan = columns[j].gap_share == 1;
        const nn__statistics with_center = {
            center, 1, fmin(center, columns[j].smallest), fmax(center, columns[j].largest), 1, 0};
        if (nn__column_varies(encoder, j) || is_all_nan ||
            (*n_rows == 0 && nn__is_constant(&with_center, data->x.type)))
            continue;

        const double distance = hypot(columns[j].mean - center, columns[j].deviation);
        *n_rows += (double)data->x.rows;
        *squares += (double)data->x.rows * distance * distance;
        const double scale = fmax(
            sqrt(*squares / *n_rows),
            sqrt(NN__RARE_SHARE) * fmax(columns[j].largest - center, center - columns[j].smallest));
        if (*n_rows >= VARYING_ROWS && scale > 0)
            encoder->scaling.gain[j] = 1 / scale;
    }
    return NN_OK;
}

/* Whether NaN in a column is still read as its mean, or as a rare level. */
static bool lacks_row_for_gaps(const nn__table *table)
{
    return !table ||
           (table->kind == NN__CATEGORY_TABLE ? table->missing == 0
                                              : table->missing != (double)(table->n_rows - 1));
}

static bool is_no_first_gap(const void *encoder, int64_t col, double cell)
{
    return !isnan(cell) ||
           !lacks_row_for_gaps(nn__find_table(&((const nn__encoder *)encoder)->tables, col));
}

nn_status nn__plan_growth(const nn__encoder *encoder, nn__growth *growth)
{
    const nn__dataset *data = growth->data;
    if (nn__are_plainly_within(&data->x, NN__MAX_MAGNITUDE)) {
        growth->adds_gaps = false;
    } else if (growth->adds_gaps) {
        NN__TRY(nn__check_values("x", &data->x, NN__MAX_MAGNITUDE, NN__NAN_FILLED));
        growth->adds_gaps = nn__find_refused_cell(&data->x, is_no_first_gap, encoder).row >= 0;
    } else {
        NN__TRY(nn__check_cells(encoder, "x", &data->x, NN__MAX_MAGNITUDE));
    }

    bool has_new_levels = false;
    for (int64_t k = 0; k < growth->categories->count; k++) {
        const nn__levels *levels = &growth->categories->each[k];
        const nn__table *table = nn__find_table(&encoder->tables, levels->column);
        for (int64_t i = 0; i < data->x.rows; i++) {
            const double cell = nn__cell_at(&data->x, i, levels->column);
            NN__TRY(nn__check_code(levels, i, cell));
            has_new_levels |= cell >= 0 && nn__locate(table, cell) == 0;
        }
    }
    growth->adds_levels &= has_new_levels;
    growth->scales_columns =
        growth->scales_columns && (may_vary_constant_columns(data, encoder) || encoder->is_compact);
    return NN_OK;
}

/* Returns the new row of a category, with a flag unless it will learn values of its own. */
static int32_t add_row(const nn__growth *growth, nn__table *table, nn__tables *tables)
{
    table->flags[table->n_rows] =
        table->width == 0 || growth->flags_levels ? (int32_t)tables->n_shared++ : -1;
    return (int32_t)table->n_rows++;
}

static nn_status grow_category(nn__arena *arena, const nn__growth *growth, const nn__levels *levels,
                               int64_t size, nn__tables *tables)
{
    const nn__dataset *data = growth->data;
    nn__table *table = nn__find_table(tables, levels->column);
    const int64_t n_rows = table->n_rows;
    nn__table_resize(arena, table, nn__max(levels->count, table->n_keys),
                     n_rows + nn__min(data->x.rows, levels->count + 1),
                     table->width * tables->n_members * size);
    NN__TRY(arena->status);
    table->n_rows = n_rows;

    for (int64_t i = 0; i < data->x.rows && table->n_rows < NN__MAX_LEVELS + 2; i++) {
        const double cell = nn__cell_at(&data->x, i, levels->column);
        if (nn__row_weight(data, i) == 0 || cell == NN_UNSEEN || nn__locate(table, cell) > 0)
            continue;
        if (isnan(cell)) {
            table->missing = growth->adds_gaps ? add_row(growth, table, tables) : 0;
        } else if (growth->adds_levels) {
            int32_t *row = &table->row_of_code[(int64_t)cell];
            *row =
                *row < 0 || table->n_rows <= NN__FEW_LEVELS ? add_row(growth, table, tables) : -1;
        }
    }
    return NN_OK;
}

static bool note_gap(const void *has_gaps, int64_t col, double cell)
{
    ((bool *)has_gaps)[col] |= isnan(cell);
    return true;
}

/* Numbers that have their first gaps get a flag for them, in a new table if they have none. */
static nn_status flag_gaps(nn__arena *arena, nn__arena *scratch, const nn_matrix *x,
                           nn__encoder *encoder)
{
    const nn__tables old = encoder->tables;
    nn__tables *tables = &encoder->tables;
    bool *has_gaps = NN__NEW(scratch, bool, x->cols);
    NN__TRY(scratch->status);
    nn__find_refused_cell(x, note_gap, has_gaps);
    int64_t most = old.count;
    for (int64_t j = 0; j < x->cols; j++)
        most += has_gaps[j];
    tables->each = NN__NEW(arena, nn__table, most);
    tables->count = 0;

    for (int64_t j = 0; j < x->cols && arena->status == NN_OK; j++) {
        const nn__table *found = nn__find_table(&old, j);
        if (!found && !has_gaps[j])
            continue;
        nn__table *table = &tables->each[tables->count++];
        *table = found ? *found : (nn__table){j, .kind = NN__GAP_TABLE};
        if (!found)
            nn__table_resize(arena, table, 0, 2, 0);
        if (has_gaps[j] && table->kind != NN__CATEGORY_TABLE && lacks_row_for_gaps(table) &&
            arena->status == NN_OK) {
            table->missing = (double)(table->n_rows - 1);
            table->flags[table->n_rows - 1] = (int32_t)tables->n_shared++;
            encoder->scaling.fills = true;
        }
    }
    NN__TRY(arena->status);
    nn__encoder_list_filled(encoder);
    return NN_OK;
}

static bool give_slot(const void *context, int64_t col, double cell)
{
    nn__encoder *encoder = (nn__encoder *)context;
    if (encoder->slots[col] < 0 && cell != 0 && nn__column_varies(encoder, col))
        encoder->slots[col] = (int32_t)encoder->tables.n_shared++;
    return true;
}

nn_status nn__grow_encoder(nn__arena *arena, const nn__growth *growth, int32_t precision,
                           double *variation, nn__encoder *encoder)
{
    NN__SCRATCH scratch = {0};
    const nn__dataset *data = growth->data;
    if (growth->scales_columns)
        NN__TRY(scale_varying_columns(&scratch, data, encoder, variation));
    if (growth->scales_columns && encoder->is_compact)
        nn__find_refused_cell(&data->x, give_slot, encoder);
    if (growth->adds_gaps)
        NN__TRY(flag_gaps(arena, &scratch, &data->x, encoder));
    for (int64_t k = 0; (growth->adds_levels || growth->adds_gaps) && k < growth->categories->count;
         k++)
        NN__TRY(grow_category(arena, growth, &growth->categories->each[k], nn__type_size(precision),
                              &encoder->tables));
    return nn__n_values(encoder) <= NN__MAX_VALUES
               ? NN_OK
               : nn__fail(NN_ERROR_LIMIT,
                          "the columns and their levels come to more than %lld values, the limit",
                          LLD(NN__MAX_VALUES));
}
