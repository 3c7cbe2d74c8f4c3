#include "runtime/reader.h"

#include "runtime/view.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t longest_row(const nn_matrix *x)
{
    if (x->format == NN_DENSE)
        return x->cols;
    int64_t longest = 0;
    for (int64_t i = 0; i < x->rows; i++)
        longest = nn__max(longest, nn__row_start(x, i + 1) - nn__row_start(x, i));
    return longest;
}

static int64_t dense_stride(const nn__reader *reader)
{
    return reader->encoder ? nn__encoded_stride(reader->encoder, reader->kernels)
                           : nn__stride(reader->kernels, reader->x.cols);
}

nn__reader nn__reader_create(nn__arena *arena, const nn_matrix *x, const nn__kernels *kernels,
                             const nn__encoder *encoder, int64_t most_rows, nn__tile_kind kind)
{
    nn__reader reader = {.x = *x, .kernels = kernels, .encoder = encoder, .kind = kind};
    if (kind == NN__SPARSE_TILES) {
        const int64_t longest = longest_row(x);
        const int64_t n_flags = encoder ? encoder->tables.count : 0;
        const int64_t n_entries =
            nn__min(x->cols, longest + (encoder ? encoder->n_filled : 0)) + n_flags + 1;
        reader.row_entries = NN__NEW(arena, nn__entry, longest + 1);
        reader.row_flags = NN__NEW(arena, nn__entry, n_flags + 1);
        reader.tile.sparse.starts = NN__NEW(arena, int64_t, most_rows + 1);
        reader.tile.sparse.entries = nn__allocate(arena, most_rows, n_entries, sizeof(nn__entry));
    } else {
        reader.tile.stride = dense_stride(&reader);
        reader.tile.values = nn__allocate(arena, most_rows, reader.tile.stride, kernels->size);
        if (x->format != NN_DENSE)
            reader.spread_rows = nn__allocate(arena, most_rows, x->cols, sizeof(double));
    }
    return reader;
}

static bool convert(nn__reader *reader, const nn_matrix *x, nn__rows rows)
{
    const nn__kernels *kernels = reader->kernels;
    const nn__encoder *encoder = reader->encoder;
    nn__tile *tile = &reader->tile;
    tile->is_transposed =
        reader->kind == NN__TRANSPOSED_TILES && rows.count == nn__transposed_rows(kernels);
    tile->stride = tile->is_transposed ? rows.count : dense_stride(reader);
    if (tile->is_transposed)
        return kernels->convert_transposed(x, rows.first, &encoder->scaling, tile->values);
    return encoder ? nn__encode_rows(encoder, kernels, x, rows, tile->values, tile->stride)
                   : kernels->convert(x, rows, NULL, tile->values, tile->stride);
}

static bool read_dense(nn__reader *reader, nn__rows rows)
{
    const nn_matrix *x = &reader->x;
    if (x->format == NN_DENSE)
        return convert(reader, x, rows);

    memset(reader->spread_rows, 0, rows.count * x->cols * sizeof(double));
    for (int64_t i = 0; i < rows.count; i++) {
        double *spread = reader->spread_rows + i * x->cols;
        const int64_t end = nn__row_start(x, nn__row(rows, i) + 1);
        for (int64_t k = nn__row_start(x, nn__row(rows, i)); k < end; k++)
            spread[nn__csr_index(x, x->col_indices, k)] += nn__load(x->values, x->type, k);
    }
    const nn_matrix spread = nn_matrix_f64(reader->spread_rows, rows.count, x->cols);
    return convert(reader, &spread, (nn__rows){NULL, 0, rows.count});
}

static int compare_entries(const void *a, const void *b)
{
    const int64_t first = ((const nn__entry *)a)->index;
    const int64_t second = ((const nn__entry *)b)->index;
    return (first > second) - (first < second);
}

void nn__sort_entries(nn__entry *entries, int64_t count)
{
    for (int64_t k = 1; k < count; k++) {
        if (entries[k].index < entries[k - 1].index) {
            qsort(entries, count, sizeof *entries, compare_entries);
            return;
        }
    }
}

/* Lists a row's values by column, repeats included, and then an entry past the last column. */
static void list_row(const nn_matrix *x, int64_t row, nn__entry *entries)
{
    int64_t count = 0;
    if (x->format == NN_DENSE) {
        for (int64_t j = 0; j < x->cols; j++) {
            entries[count] = (nn__entry){j, nn__value(x, row, j)};
            count += entries[count].value != 0;
        }
    } else {
        const int64_t end = nn__row_start(x, row + 1);
        for (int64_t k = nn__row_start(x, row); k < end; k++)
            entries[count++] =
                (nn__entry){nn__csr_index(x, x->col_indices, k), nn__load(x->values, x->type, k)};
        nn__sort_entries(entries, count);
    }
    entries[count] = (nn__entry){x->cols, 0};
}

/* The cell's own value, or NaN if it is refused. Adds its flag, if it has one, to *flags. */
static double look_up(const nn__encoder *encoder, const nn__table *table, double cell,
                      nn__entry **flags)
{
    const double position = nn__locate(table, cell);
    const double scaled = nn__encode_cell(encoder, table->column, cell);
    if (position < 0 || isinf(cell) || (isnan(scaled) && table->kind != NN__CATEGORY_TABLE))
        return NAN;
    **flags = (nn__entry){table->flags[(int64_t)position], 1};
    *flags += (*flags)->index >= 0;
    return table->kind == NN__GAP_TABLE ? scaled : nn__table_value(table, position);
}

/* A filled column is in every row. The encoder centres only columns that are often non-zero, so the
 * entries still grow with the non-zeros. */
static bool read_sparse(nn__reader *reader, nn__rows rows)
{
    const nn__encoder *encoder = reader->encoder;
    const int64_t cols = reader->x.cols;
    nn__entry *target = reader->tile.sparse.entries;
    bool are_accepted = true;

    for (int64_t i = 0; i < rows.count; i++) {
        list_row(&reader->x, nn__row(rows, i), reader->row_entries);
        const nn__entry *stored = reader->row_entries;
        const int64_t *filled = encoder ? encoder->filled : &cols;
        nn__entry *flags = reader->row_flags;
        for (int64_t j = 0, k = 0; (j = nn__min(stored->index, *filled)) < cols;) {
            double value = 0;
            for (; stored->index == j; stored++)
                value += stored->value;
            filled += *filled == j;

            if (encoder && k < encoder->tables.count && encoder->tables.each[k].column == j)
                value = look_up(encoder, &encoder->tables.each[k++], value, &flags);
            else if (encoder)
                value = nn__encode_cell(encoder, j, value);
            are_accepted &= isfinite(value) != 0;
            *target = (nn__entry){encoder ? nn__slot_of(encoder, j) : j, value};
            target += value != 0 && target->index >= 0;
        }
        for (const nn__entry *flag = reader->row_flags; flag < flags; flag++)
            *target++ = *flag;
        reader->tile.sparse.starts[i + 1] = target - reader->tile.sparse.entries;
    }
    return are_accepted;
}

bool nn__read(nn__reader *reader, nn__rows rows)
{
    reader->tile.rows = rows.count;
    return reader->kind == NN__SPARSE_TILES ? read_sparse(reader, rows) : read_dense(reader, rows);
}

nn__tile_kind nn__tiles_for(const nn_matrix *x, const nn__encoder *encoder)
{
    double entries = nn__stored_values(x) / (double)x->rows;
    if (!encoder)
        return nn__is_thin(entries, x->cols) ? NN__SPARSE_TILES : NN__DENSE_TILES;
    entries =
        fmin(entries + (double)encoder->n_filled, (double)x->cols) + (double)encoder->tables.count;
    const bool is_thin =
        encoder->tables.n_learnt == 0 && nn__is_thin(entries, nn__n_values(encoder));
    return encoder->is_compact || is_thin ? NN__SPARSE_TILES : NN__DENSE_TILES;
}

nn_status nn__fail_reading(const nn__encoder *encoder, const char *name, const nn_matrix *x)
{
    NN__TRY(nn__check_cells(encoder, name, x, DBL_MAX));
    return nn__fail(NN_ERROR_DATA, "%s has repeated CSR columns whose sum cannot be used", name);
}
