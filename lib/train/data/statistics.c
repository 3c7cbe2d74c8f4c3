#include "train/data/statistics.h"

#include "base/limits.h"
#include "kernels/training/training.h"

#include <float.h>
#include <math.h>

/* A shift is looked for in this many rows. More would only help a column with that many gaps. */
enum { SHIFT_ROWS = 64 };

/* One thread's share of the rows. */
typedef struct part {
    nn__reader reader;
    nn__moments moments;
    double *weights;
    double *stored_weight; /* of each column's entries in sparse tiles */
    double total_weight;
    bool saw_non_finite;
} part;

typedef struct pass {
    const nn__measuring *measuring;
    int64_t tile_rows, n_parts;
    part *parts;
} pass;

static nn_status create_moments(nn__arena *arena, const nn__measuring *measuring,
                                nn__moments *created)
{
    const int64_t n = nn__stride(nn__kernels_for(NN_F64), measuring->view->cols);
    double *b = NN__NEW(arena, double, 9 * n);
    NN__TRY(arena->status);
    const nn__moments moments = {b,         b + n,     b + 2 * n, b + 3 * n, b + 4 * n,
                                 b + 5 * n, b + 6 * n, b + 7 * n, b + 8 * n};
    for (int64_t j = 0; j < measuring->view->cols; j++) {
        moments.low[j] = measuring->low ? measuring->low[j] : -INFINITY;
        moments.high[j] = measuring->high ? measuring->high[j] : INFINITY;
        moments.smallest[j] = INFINITY;
        moments.largest[j] = -INFINITY;
    }
    *created = moments;
    return NN_OK;
}

static bool counts(const nn__moments *moments, int64_t j, double value)
{
    return value >= moments->low[j] && value <= moments->high[j];
}

/* Sums are taken about a column's first value that counts, so a large offset does not cancel. */
static nn_status choose_shifts(nn__arena *arena, const pass *p)
{
    const nn__measuring *measuring = p->measuring;
    const int64_t cols = measuring->view->cols;
    nn__reader reader = nn__reader_create(arena, measuring->view, nn__kernels_for(NN_F64), NULL, 1,
                                          NN__DENSE_TILES);
    bool *is_chosen = NN__NEW(arena, bool, cols);
    NN__TRY(arena->status);

    int64_t n_chosen = 0;
    for (int64_t i = 0, tried = 0;
         i < measuring->rows.count && n_chosen < cols && tried < SHIFT_ROWS; i++) {
        const int64_t row = nn__row(measuring->rows, i);
        if (nn__row_weight(measuring->data, row) == 0)
            continue;
        tried++;
        nn__read(&reader, (nn__rows){NULL, row, 1});
        for (int64_t j = 0; j < cols; j++) {
            const double value = ((const double *)reader.tile.values)[j];
            if (is_chosen[j] || !counts(&p->parts[0].moments, j, value))
                continue;
            for (int64_t k = 0; k < p->n_parts; k++)
                p->parts[k].moments.shift[j] = value;
            is_chosen[j] = true;
            n_chosen++;
        }
    }
    return NN_OK;
}

static void add_value(const nn__moments *moments, int64_t j, double value, double weight)
{
    if (weight <= 0 || !counts(moments, j, value))
        return;
    const double shifted = value - moments->shift[j];
    moments->weight[j] += weight;
    moments->zero_weight[j] += value == 0 ? weight : 0;
    moments->sum[j] += weight * shifted;
    moments->squares[j] += weight * shifted * shifted;
    moments->smallest[j] = value < moments->smallest[j] ? value : moments->smallest[j];
    moments->largest[j] = value > moments->largest[j] ? value : moments->largest[j];
}

static void add_sparse_tile(part *self)
{
    const nn__sparse *tile = &self->reader.tile.sparse;
    for (int64_t i = 0; i < self->reader.tile.rows; i++) {
        for (int64_t e = tile->starts[i]; e < tile->starts[i + 1]; e++) {
            add_value(&self->moments, tile->entries[e].index, tile->entries[e].value,
                      self->weights[i]);
            self->stored_weight[tile->entries[e].index] += self->weights[i];
        }
        self->total_weight += self->weights[i];
    }
}

static void count_part(void *context, int64_t task, int worker)
{
    (void)worker;
    const pass *p = context;
    const nn__measuring *measuring = p->measuring;
    const int64_t cols = measuring->view->cols;
    const int64_t end = nn__part_start(measuring->rows.count, task + 1, p->n_parts);
    part self = p->parts[task];
    const nn__tile *tile = &self.reader.tile;

    for (int64_t i = nn__part_start(measuring->rows.count, task, p->n_parts); i < end;
         i += p->tile_rows) {
        const nn__rows rows = {measuring->rows.index, i, nn__min(p->tile_rows, end - i)};
        self.saw_non_finite |= !nn__read(&self.reader, rows);
        nn__read_classes(measuring->data, rows, NULL, self.weights);
        if (tile->values)
            nn__training_for(NN_F64)->add_moments(tile->values, tile->stride, rows.count, cols,
                                                  self.weights, &self.moments);
        else
            add_sparse_tile(&self);
    }
    /* The zeros that sparse tiles leave out. A full column's two sums are equal to the bit. */
    for (int64_t j = 0; !tile->values && j < cols; j++)
        add_value(&self.moments, j, 0, self.total_weight - self.stored_weight[j]);
    p->parts[task] = self;
}

static nn__statistics summarize(const pass *p, int64_t j)
{
    nn__statistics column = {.smallest = INFINITY, .largest = -INFINITY};
    double weight = 0;
    double zero_weight = 0;
    double sum = 0;
    double squares = 0;
    for (int64_t k = 0; k < p->n_parts; k++) {
        const nn__moments *moments = &p->parts[k].moments;
        weight += moments->weight[j];
        zero_weight += moments->zero_weight[j];
        sum += moments->sum[j];
        squares += moments->squares[j];
        column.smallest = fmin(column.smallest, moments->smallest[j]);
        column.largest = fmax(column.largest, moments->largest[j]);
    }
    if (weight == 0)
        return (nn__statistics){.gap_share = 1};
    const double offset = sum / weight;
    column.mean = p->parts[0].moments.shift[j] + offset;
    column.deviation = sqrt(fmax(squares / weight - offset * offset, 0));
    const double left_out = 1 - weight / p->measuring->data->total_weight;
    column.gap_share = left_out > 1e-9 ? left_out : 0; /* less is rounding */
    column.nonzero_share = 1 - zero_weight / weight;
    return column;
}

nn_status nn__measure_columns(nn__arena *arena, nn__team *team, const nn__measuring *measuring,
                              nn__statistics *columns)
{
    const nn__block *mark = arena->newest;
    const nn_matrix *view = measuring->view;
    const bool sparse = nn__tiles_for(view, NULL) == NN__SPARSE_TILES;
    const int64_t n_parts =
        sparse ? 1 : nn__clamp(measuring->rows.count * view->cols >> 18, 1, nn__team_size(team));
    pass p = {measuring, nn__min(nn__clamp(2048 / view->cols, 8, 256), measuring->rows.count),
              n_parts, NN__NEW(arena, part, n_parts)};
    NN__TRY(arena->status);
    for (int64_t k = 0; k < n_parts; k++) {
        p.parts[k].reader =
            nn__reader_create(arena, view, nn__kernels_for(NN_F64), NULL, p.tile_rows,
                              sparse ? NN__SPARSE_TILES : NN__DENSE_TILES);
        p.parts[k].weights = NN__NEW(arena, double, p.tile_rows);
        p.parts[k].stored_weight = NN__NEW(arena, double, sparse ? view->cols : 0);
        NN__TRY(create_moments(arena, measuring, &p.parts[k].moments));
    }
    NN__TRY(choose_shifts(arena, &p));
    nn__team_run(team, n_parts, count_part, &p);

    bool is_suspect = false;
    for (int64_t k = 0; k < n_parts; k++)
        is_suspect |= p.parts[k].saw_non_finite && !measuring->low;
    for (int64_t j = 0; j < view->cols; j++) {
        columns[j] = summarize(&p, j);
        is_suspect |= fmax(columns[j].largest, -columns[j].smallest) > NN__MAX_MAGNITUDE;
    }
    nn__arena_rewind(arena, mark);
    return is_suspect ? nn__check_values(measuring->name, view, NN__MAX_MAGNITUDE, measuring->nan)
                      : NN_OK;
}

bool nn__is_constant(const nn__statistics *column, int32_t type)
{
    const double rounding = type == NN_F32 ? FLT_EPSILON : 4 * DBL_EPSILON;
    return column->largest - column->smallest <= rounding * fabs(column->mean) ||
           column->deviation == 0;
}
