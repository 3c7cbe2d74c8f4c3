/* A sample of the rows meets all of them. In a series, a row's nearest neighbour is next to it in
 * order. With copies, there is a gap between its nearest few distances and the rest. A row that
 * was interpolated between two others lies on a line with its two nearest. */
#include "train/data/likeness.h"

#include "kernels/training/training.h"

#include <stdlib.h>

/* Rows are compared by a sketch of this many signed sums of their values. */
enum { DIMENSIONS = 32, TILE_ROWS = NN__POINTS };

/* Copies go with the nearest of this many anchor rows. More would part more rows that are no
 * copies, and take longer. Fewer different anchors than FEWEST_GROUPS are clusters, or patterns. */
enum { MOST_ANCHORS = 1024, FEWEST_GROUPS = 30 };

/* The shares of the sample that make a series, copies, and interpolation. Independent rows have
 * under a tenth. Where fewer rows have copies, the others keep a validation honest. */
static const double series_share = 0.3;
static const double copy_share = 1.0 / 3;
static const double line_share = 0.08;

typedef struct sketcher {
    const nn__encoder *encoder;
    const nn__dataset *data; /* the rows that are compared */
    nn__encoder shared;      /* the encoder without its learnt values */
    nn__reader reader;
    float *signs; /* of each shared value; 0 leaves it out */
    int64_t n_dimensions;
    float *sketches; /* a tile of them */
} sketcher;

/* Such a column is a row number, a time or the key of a sort, and says nothing of likeness. */
static bool is_sorted(const nn_matrix *view, int64_t col)
{
    bool rises = false;
    bool falls = false;
    for (int64_t i = 1; i < view->rows && !(rises && falls); i++) {
        rises |= nn__cell_at(view, i, col) > nn__cell_at(view, i - 1, col);
        falls |= nn__cell_at(view, i, col) < nn__cell_at(view, i - 1, col);
    }
    return !(rises && falls);
}

/* Sets *n_used to the columns that count. */
static nn_status open_sketcher(nn__arena *arena, const nn__encoder *encoder,
                               const nn__dataset *data, sketcher *s, int64_t *n_used)
{
    const int64_t n_values = encoder->tables.n_shared;
    *s = (sketcher){encoder, data, nn__shared_encoder(arena, encoder),
                    .n_dimensions = nn__min(n_values + encoder->tables.n_learnt, DIMENSIONS)};
    s->reader = nn__reader_create(arena, &data->x, nn__kernels_for(NN_F32), &s->shared,
                                  nn__min(TILE_ROWS, data->x.rows), data->tiles);
    s->signs = NN__NEW(arena, float, n_values);
    s->sketches = NN__NEW(arena, float, TILE_ROWS *DIMENSIONS);
    NN__TRY(arena->status);
    nn__random random = {0};
    const float size = (float)sqrt(fmin(16 / data->row_values, 1)); /* keeps distances in range */
    for (int64_t j = 0; j < n_values; j++)
        s->signs[j] = nn__random_bits(&random) & 1 ? size : -size;

    *n_used = 0;
    for (int64_t j = 0; j < data->x.cols; j++) {
        const bool is_dense = data->tiles == NN__DENSE_TILES || encoder->scaling.center[j] != 0 ||
                              nn__find_table(&encoder->tables, j);
        if (!nn__column_varies(encoder, j) || nn__slot_of(encoder, j) < 0)
            continue;
        if (is_dense && is_sorted(&data->x, j))
            s->signs[nn__slot_of(encoder, j)] = 0;
        else
            ++*n_used;
    }
    return NN_OK;
}

static void sketch(sketcher *s, nn__rows rows)
{
    const nn__tile *tile = &s->reader.tile;
    const nn__tables *tables = &s->encoder->tables;
    nn__read(&s->reader, rows);
    memset(s->sketches, 0, rows.count * DIMENSIONS * sizeof(float));
    for (int64_t i = 0; i < rows.count; i++) {
        float *restrict sums = s->sketches + i * DIMENSIONS;
        for (int64_t first = 0; tile->values && first < tables->n_shared; first += DIMENSIONS)
            for (int64_t j = 0; j < nn__min(DIMENSIONS, tables->n_shared - first); j++)
                sums[j] += s->signs[first + j] *
                           ((const float *)tile->values)[i * tile->stride + first + j];
        for (int64_t e = tile->values ? 0 : tile->sparse.starts[i];
             !tile->values && e < tile->sparse.starts[i + 1]; e++)
            sums[tile->sparse.entries[e].index % DIMENSIONS] +=
                s->signs[tile->sparse.entries[e].index] * (float)tile->sparse.entries[e].value;
    }
    /* A level that has no flag adds to two sums of its own choosing. */
    NN__FOR_EACH_TABLE (table, tables) {
        for (int64_t i = 0; table->kind == NN__CATEGORY_TABLE && table->width > 0 && i < rows.count;
             i++) {
            const double row =
                nn__locate(table, nn__cell_at(&s->data->x, nn__row(rows, i), table->column));
            const uint64_t bits =
                nn__random_bits(&(nn__random){(uint64_t)row << 26 | table->column});
            for (int k = 0; k < 64; k += 32)
                s->sketches[i * DIMENSIONS + ((bits >> k & 0xffff) * s->n_dimensions >> 16)] +=
                    s->signs[table->column] * (bits >> (k + 16) & 1 ? 0.7F : -0.7F);
        }
    }
}

/* Makes the tile's first `count` sketches the points. */
static void set_points(const sketcher *s, int64_t count, nn__neighbours *n)
{
    n->n_dimensions = s->n_dimensions;
    for (int64_t p = 0; p < NN__POINTS; p++) {
        for (int64_t d = 0; d < s->n_dimensions; d++)
            n->points[d][p] = s->sketches[p % count * DIMENSIONS + d];
        n->own_row[p] = n->nearest_rows[0][p] = n->nearest_rows[1][p] = -1;
        for (int k = 0; k < NN__NEAREST; k++)
            n->nearest[k][p] = INFINITY;
        n->octaves[p] = 0;
    }
}

static bool looks_like_a_series(const nn__dataset *data, const nn__neighbours *n, int64_t count)
{
    /* In a table that is sorted by something, the nearest row is near in order but seldom adjacent.
     */
    const int64_t window = nn__clamp(nn__rows_of(data).count / 200, 1, 20);
    int64_t n_adjacent = 0;
    for (int64_t p = 0; p < count; p++)
        n_adjacent += llabs((int64_t)n->nearest_rows[0][p] - n->own_row[p]) <= window;
    const bool is_sorted_by_target = data->task == NN__REGRESS && is_sorted(&data->y, 0);
    return (double)n_adjacent >= series_share * (double)count && !is_sorted_by_target;
}

/* The logarithm of a squared distance in the first gap among a point's neighbours, or NaN. */
static double gap_of(const nn__neighbours *n, int64_t p, int64_t n_columns)
{
    /* The fewer the columns, the wider the gaps that chance leaves: tenfold on a line. */
    const int width = n_columns == 1 ? 7 : n_columns == 2 ? 4 : 3;
    const uint64_t octaves = n->octaves[p] & (UINT32_MAX >> 1);
    for (int low = octaves ? __builtin_ctzll(octaves) : 0; octaves >> (low + 1);) {
        const int high = low + 1 + __builtin_ctzll(octaves >> (low + 1));
        if (high - low > width)
            return (double)(high - nn__min((high - low) / 2, 6) - 24);
        low = high;
    }
    /* After several neighbours, in several columns, it leaves not even a narrow one. */
    for (int k = 1; n_columns > 3 && k + 1 < NN__NEAREST; k++)
        if (n->nearest[k + 1][p] > (k == 1 ? 5.0F : 4.0F) * n->nearest[k][p] &&
            n->nearest[k][p] > 0)
            return log2((double)n->nearest[k + 1][p] * n->nearest[k][p]) / 2;
    return NAN;
}

/* A squared distance between those of copies and those of other rows, or 0 if few have copies. */
static double find_gap(const nn__neighbours *n, int64_t count, int64_t n_columns)
{
    int64_t n_with_gap = 0;
    double sum = 0;
    for (int64_t p = 0; p < count; p++) {
        const double gap = gap_of(n, p, n_columns);
        n_with_gap += isfinite(gap) != 0;
        sum += isfinite(gap) ? gap : 0;
    }
    return (double)n_with_gap >= copy_share * (double)count ? exp2(sum / (double)n_with_gap) : 0;
}

/* Whether many of the points lie on a line with their two nearest rows. A line along one or two
 * columns is that of a grid. */
static bool are_interpolated(sketcher *s, const nn__neighbours *n, int64_t count)
{
    int64_t n_on_lines = 0;
    for (int64_t p = 0; p < count && n->nearest_rows[1][p] >= 0; p++) {
        const nn__rows all = nn__rows_of(s->data);
        const int64_t pair[] = {nn__row(all, n->nearest_rows[0][p]),
                                nn__row(all, n->nearest_rows[1][p])};
        sketch(s, (nn__rows){pair, 0, 2});
        double product = 0;
        int n_changing = 0;
        for (int64_t d = 0; d < s->n_dimensions; d++) {
            const double term = (double)(s->sketches[d] - n->points[d][p]) *
                                (s->sketches[DIMENSIONS + d] - n->points[d][p]);
            product += term;
            n_changing += term != 0;
        }
        /* Two rows at one place lie on a line with any third. */
        n_on_lines += n_changing > 2 && n->nearest[1][p] > 1.01 * n->nearest[0][p] &&
                      product * product > 0.999 * n->nearest[0][p] * n->nearest[1][p];
    }
    return (double)n_on_lines >= line_share * (double)count;
}

/* How many copies a row would have if the columns were independent. Where they have few values,
 * rows repeat by chance, and then new rows will repeat them too. */
static double copies_by_chance(const sketcher *s, nn__rows sample)
{
    double chance = 1;
    for (int64_t j = 0; j < s->data->x.cols && chance > 1e-15; j++) {
        const int64_t slot = nn__slot_of(s->encoder, j);
        if (slot < 0 || s->signs[slot] == 0)
            continue;
        double cells[NN__POINTS];
        int64_t n_equal = 0;
        for (int64_t a = 0; a < sample.count; a++) {
            cells[a] = nn__cell_at(&s->data->x, nn__row(sample, a), j);
            for (int64_t b = 0; b < a; b++)
                n_equal += !(cells[a] < cells[b] || cells[a] > cells[b]);
        }
        chance *= 2 * (double)n_equal / (double)(sample.count * (sample.count - 1));
    }
    return chance * (double)s->data->n_weighted_rows;
}

/* Leaves one anchor for each group of copies in a sample, and returns how many. */
static int64_t choose_anchors(sketcher *s, nn__rows sample, double gap, float *anchors)
{
    int64_t count = 0;
    for (int64_t i = 0; i < sample.count; i++) {
        if (i % TILE_ROWS == 0)
            sketch(s, (nn__rows){sample.index, i, nn__min(TILE_ROWS, sample.count - i)});
        const float *row =
            memcpy(anchors + count * DIMENSIONS, s->sketches + i % TILE_ROWS * DIMENSIONS,
                   DIMENSIONS * sizeof(float));
        bool is_new = true;
        for (const float *other = anchors; is_new && other < row; other += DIMENSIONS) {
            float square = 0;
            for (int64_t d = 0; d < s->n_dimensions && square <= gap; d++)
                square += (row[d] - other[d]) * (row[d] - other[d]);
            is_new = square > gap;
        }
        count += is_new;
    }
    return count;
}

static nn_status group_copies(nn__arena *arena, sketcher *s, nn__neighbours *n, double gap,
                              int64_t most_anchors, nn__rows all, nn__likeness *likeness)
{
    const nn__dataset *data = s->data;
    const int64_t n_sampled = nn__min(data->n_weighted_rows, most_anchors);
    int64_t *sample = NN__NEW(arena, int64_t, n_sampled);
    float *anchors = NN__NEW(arena, float, n_sampled *DIMENSIONS);
    likeness->groups = NN__NEW(arena, int32_t, all.count);
    NN__TRY(arena->status);
    const int64_t n_anchors =
        choose_anchors(s, nn__sample_rows(data, &(nn__random){1}, sample, n_sampled), gap, anchors);
    if (n_anchors < nn__max(FEWEST_GROUPS, 5 * data->labels.count))
        return NN_OK;

    likeness->n_groups = n_anchors;
    for (int64_t first = 0; first < all.count; first += TILE_ROWS) {
        const int64_t count = nn__min(TILE_ROWS, all.count - first);
        sketch(s, (nn__rows){all.index, first, count});
        set_points(s, count, n);
        nn__training_for(NN_F32)->meet_rows(n, anchors, n_anchors, 0);
        for (int64_t p = 0; p < count; p++)
            likeness->groups[first + p] = (int32_t)nn__max(n->nearest_rows[0][p], 0);
    }
    return NN_OK;
}

nn_status nn__find_likeness(nn__arena *arena, const nn__encoder *encoder, const nn__dataset *data,
                            bool may_be_series, int64_t most_rows, nn__likeness *likeness)
{
    *likeness = (nn__likeness){0};
    const nn__rows all = nn__rows_of(data);
    nn__dataset thinned;
    if (data->n_weighted_rows > most_rows) {
        int64_t *kept = NN__NEW(arena, int64_t, most_rows);
        NN__TRY(arena->status);
        thinned = nn__dataset_sample(data, &(nn__random){2}, kept, most_rows);
        data = &thinned;
    }
    sketcher s;
    int64_t n_columns = 0;
    nn__neighbours *n = NN__NEW(arena, nn__neighbours, 1);
    NN__TRY(open_sketcher(arena, encoder, data, &s, &n_columns));
    if (n_columns == 0 || data->n_weighted_rows < FEWEST_GROUPS)
        return NN_OK;

    int64_t rows[NN__POINTS];
    const nn__rows sample =
        nn__sample_rows(data, &(nn__random){0}, rows, nn__min(data->n_weighted_rows, NN__POINTS));
    sketch(&s, sample);
    set_points(&s, sample.count, n);
    const nn__rows compared = nn__rows_of(data);
    for (int64_t p = 0, place = 0; p < sample.count; p++) {
        while (nn__row(compared, place) != rows[p])
            place++;
        n->own_row[p] = (int32_t)(place & INT32_MAX);
    }
    for (int64_t first = 0; first < compared.count; first += TILE_ROWS) {
        const int64_t count = nn__min(TILE_ROWS, compared.count - first);
        sketch(&s, (nn__rows){compared.index, first, count});
        nn__training_for(NN_F32)->meet_rows(n, s.sketches, count, (int32_t)(first & INT32_MAX));
    }

    likeness->is_series = may_be_series && looks_like_a_series(data, n, sample.count);
    if (likeness->is_series)
        return NN_OK;
    /* Rows are interpolated to fill up a class. Those of one original spread far, so their groups
     * are few and wide. */
    likeness->are_interpolated =
        data->task == NN__CLASSIFY && are_interpolated(&s, n, sample.count);
    if (likeness->are_interpolated)
        return group_copies(arena, &s, n, 0, nn__max(FEWEST_GROUPS + 10, 6 * data->labels.count),
                            all, likeness);
    const double gap = find_gap(n, sample.count, n_columns);
    return gap > 0 && copies_by_chance(&s, sample) < copy_share / 4
               ? group_copies(arena, &s, n, gap, MOST_ANCHORS, all, likeness)
               : NN_OK;
}
