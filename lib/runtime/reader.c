#include "runtime/reader.h"

#include "runtime/view.h"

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

nn__reader nn__reader_create(nn__arena *arena, const nn_matrix *x, const nn__kernels *kernels,
                             const nn__encoder *encoder, int64_t most_rows, nn__tile_kind kind)
{
    nn__reader reader = {.x = *x, .kernels = kernels, .encoder = encoder, .kind = kind};
    if (kind == NN__SPARSE_TILES) {
        const int64_t longest = longest_row(x);
        const int64_t n_entries = nn__min(x->cols, longest + (encoder ? encoder->n_centered : 0));
        reader.row_entries = NN__NEW(arena, nn__entry, longest + 1);
        reader.tile.sparse.starts = NN__NEW(arena, int64_t, most_rows + 1);
        reader.tile.sparse.entries = nn__allocate(arena, most_rows, n_entries, sizeof(nn__entry));
    } else {
        reader.tile.stride = nn__stride(kernels, x->cols);
        reader.tile.values = nn__allocate(arena, most_rows, reader.tile.stride, kernels->size);
        if (x->format != NN_DENSE)
            reader.spread_rows = nn__allocate(arena, most_rows, x->cols, sizeof(double));
    }
    return reader;
}

static bool convert(nn__reader *reader, const nn_matrix *x, nn__rows rows)
{
    const nn__kernels *kernels = reader->kernels;
    const nn__scaling *scaling = reader->encoder ? &reader->encoder->scaling : NULL;
    nn__tile *tile = &reader->tile;
    tile->is_transposed = reader->kind == NN__TRANSPOSED_TILES && scaling && !rows.index &&
                          rows.count == nn__transposed_rows(kernels);
    tile->stride = tile->is_transposed ? rows.count : nn__stride(kernels, x->cols);
    return tile->is_transposed ? kernels->convert_transposed(x, rows.first, scaling, tile->values)
                               : kernels->convert(x, rows, scaling, tile->values, tile->stride);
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

/* A centred column is in every row, since its zeros do not stay zero. The encoder centres only
 * columns that are often non-zero, so the entries still grow with the non-zeros. */
static bool read_sparse(nn__reader *reader, nn__rows rows)
{
    const nn__encoder *encoder = reader->encoder;
    const int64_t cols = reader->x.cols;
    nn__entry *target = reader->tile.sparse.entries;
    bool finite = true;

    for (int64_t i = 0; i < rows.count; i++) {
        list_row(&reader->x, nn__row(rows, i), reader->row_entries);
        const nn__entry *stored = reader->row_entries;
        const int64_t *centered = encoder ? encoder->centered : &cols;
        for (int64_t j = 0; (j = nn__min(stored->index, *centered)) < cols;) {
            double value = 0;
            for (; stored->index == j; stored++)
                value += stored->value;
            centered += *centered == j;

            *target = (nn__entry){j, encoder ? nn__encode_cell(encoder, j, value) : value};
            finite &= isfinite(target->value) != 0;
            target += target->value != 0;
        }
        reader->tile.sparse.starts[i + 1] = target - reader->tile.sparse.entries;
    }
    return finite;
}

bool nn__read(nn__reader *reader, nn__rows rows)
{
    reader->tile.rows = rows.count;
    return reader->kind == NN__SPARSE_TILES ? read_sparse(reader, rows) : read_dense(reader, rows);
}

bool nn__is_thin_csr(const nn_matrix *x, const nn__encoder *encoder)
{
    const double n_centered = encoder ? (double)encoder->n_centered : 0;
    return x->format != NN_DENSE &&
           nn__is_thin(nn__stored_values(x) / (double)x->rows + n_centered, x->cols);
}
