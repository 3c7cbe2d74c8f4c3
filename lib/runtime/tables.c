#include "runtime/tables.h"

#include "base/limits.h"
#include "kernels/kernels.h"

#include <float.h>

static void *resized(nn__arena *arena, const void *old, int64_t old_bytes, int64_t bytes)
{
    char *array = NN__NEW(arena, char, bytes);
    return array && old ? memcpy(array, old, old_bytes) : array;
}

void nn__table_resize(nn__arena *arena, nn__table *table, int64_t n_keys, int64_t n_rows,
                      int64_t row_bytes)
{
    if (table->kind == NN__CATEGORY_TABLE)
        table->row_of_code = resized(arena, table->row_of_code, 4 * table->n_keys, 4 * n_keys);
    else
        table->knots = resized(arena, table->knots, 8 * table->n_keys, 8 * n_keys);
    table->values = resized(arena, table->values, 8 * table->n_rows, 8 * (n_rows + 1));
    table->flags = resized(arena, table->flags, 4 * table->n_rows, 4 * n_rows);
    table->learnt = resized(arena, table->learnt, row_bytes * table->n_rows,
                            row_bytes * (n_rows + 1) + NN__PANEL_BYTES);
    for (int64_t row = table->n_rows; table->flags && row < n_rows; row++)
        table->flags[row] = -1;
    table->n_keys = n_keys;
    table->n_rows = n_rows;
}

nn__tables nn__tables_copy(nn__arena *arena, const nn__tables *tables, int64_t size)
{
    nn__tables copy = *tables;
    copy.each = nn__duplicate(arena, tables->each, tables->count, sizeof(nn__table));
    for (int64_t k = 0; copy.each && k < copy.count; k++) {
        nn__table *table = &copy.each[k];
        nn__table_resize(arena, table, table->n_keys, table->n_rows,
                         table->width * copy.n_members * size);
    }
    return copy;
}

/* A code past a table's keys has row 0, so a longer list of such codes changes nothing. */
static bool table_equal(const nn__table *a, const nn__table *b, int64_t learnt_size)
{
    bool same = a->column == b->column && a->kind == b->kind && a->n_rows == b->n_rows &&
                a->missing == b->missing && a->width == b->width &&
                memcmp(a->learnt, b->learnt, a->n_rows * a->width * learnt_size) == 0 &&
                (a->kind == NN__CATEGORY_TABLE || a->n_keys == b->n_keys);
    for (int64_t row = 0; same && row < a->n_rows; row++)
        same = a->values[row] == b->values[row] && a->flags[row] == b->flags[row];
    for (int64_t k = 0; same && k < nn__max(a->n_keys, b->n_keys); k++)
        same = a->kind == NN__CATEGORY_TABLE ? nn__locate(a, (double)k) == nn__locate(b, (double)k)
                                             : a->knots[k] == b->knots[k];
    return same;
}

bool nn__tables_equal(const nn__tables *a, const nn__tables *b, int64_t size)
{
    bool same = a->count == b->count && a->n_members == b->n_members && a->n_shared == b->n_shared;
    for (int64_t k = 0; same && k < a->count; k++)
        same = table_equal(&a->each[k], &b->each[k], a->n_members * size);
    return same;
}

nn__table *nn__find_table(const nn__tables *tables, int64_t column)
{
    for (int64_t low = 0, high = tables->count; low < high;) {
        nn__table *middle = &tables->each[(low + high) / 2];
        if (middle->column == column)
            return middle;
        if (middle->column < column)
            low = middle - tables->each + 1;
        else
            high = middle - tables->each;
    }
    return NULL;
}

static void archive_table(nn__archive *archive, nn__arena *arena, const nn__tables *tables,
                          int64_t first_flag, int64_t size, nn__table *table)
{
    int64_t n_keys = table->n_keys;
    int64_t n_rows = table->n_rows;
    nn__archive_integer(archive, &table->kind, 0, NN__N_TABLE_KINDS - 1, "kind of table");
    const bool is_number = table->kind == NN__NUMBER_TABLE;
    const bool is_category = table->kind == NN__CATEGORY_TABLE;
    nn__archive_integer(archive, &n_keys, is_number ? 2 : 0,
                        is_category ? NN__MAX_LEVELS : is_number * NN__MAX_KNOTS, "number of keys");
    /* A number's rows end with one for NaN. */
    const int64_t n_number_rows = nn__max(n_keys, 1) + 1;
    nn__archive_integer(archive, &n_rows, is_category ? 1 : n_number_rows,
                        is_category ? NN__MAX_LEVELS + 2 : n_number_rows, "number of rows");
    nn__archive_integer(archive, &table->width, 0,
                        is_category ? NN__MAX_TABLE_WIDTH : is_number * NN__CURVES,
                        "width of a table");
    const int64_t width = table->width * tables->n_members;
    if (archive->is_reading &&
        nn__archive_has(archive, 1, 4 * n_keys + n_rows * (12 + width * size), 1, "table"))
        nn__table_resize(arena, table, n_keys, n_rows, width * size);
    if (!nn__archive_allocated(archive, arena))
        return;

    nn__archive_reals(archive, &table->missing, 1, 0, "position");
    nn__archive_expect(archive, table->missing <= (double)(n_rows - 1), "position");
    if (is_category)
        nn__archive_indices(archive, table->row_of_code, n_keys, 0, n_rows - 1, "row of a level");
    else
        nn__archive_reals(archive, table->knots, n_keys, -DBL_MAX, "knot");
    for (int64_t k = 1; is_number && k < n_keys; k++)
        nn__archive_expect(archive, table->knots[k - 1] < table->knots[k], "knot");
    nn__archive_reals(archive, table->values, n_rows, -DBL_MAX, "value of a table");
    nn__archive_indices(archive, table->flags, n_rows, first_flag, tables->n_shared - 1, "flag");
    nn__archive_bytes(archive, table->learnt, n_rows * width * size);
    nn__archive_pad(archive);
    for (int64_t i = 0; archive->is_reading && i < n_rows * width; i++)
        nn__archive_expect(archive,
                           isfinite(nn__load(table->learnt, size == 4 ? NN_F32 : NN_F64, i)),
                           "value of a table");
}

void nn__tables_archive(nn__archive *archive, nn__arena *arena, nn__tables *tables,
                        int64_t n_features, int64_t first_flag, int64_t size)
{
    nn__archive_integer(archive, &tables->n_members, 1, NN__MAX_MEMBERS, "number of members");
    nn__archive_integer(archive, &tables->count, 0, n_features, "number of tables");
    if (archive->is_reading && nn__archive_has(archive, tables->count, 6, 8, "number of tables"))
        tables->each = NN__NEW(arena, nn__table, tables->count);
    for (int64_t k = 0; k < tables->count && nn__archive_allocated(archive, arena); k++) {
        nn__table *table = &tables->each[k];
        nn__archive_integer(archive, &table->column, k > 0 ? table[-1].column + 1 : 0,
                            n_features - 1, "column of a table");
        archive_table(archive, arena, tables, first_flag, size, table);
        if (archive->is_reading)
            tables->n_learnt += table->width;
    }
}
