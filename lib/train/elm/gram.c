/* The normal equations [1, H]' [1, H, Y]. Each thread sums its own rows, from the hidden layer to
 * the product without leaving its cache. */
#include "data/view.h"
#include "train/elm/absorb.h"
#include "train/elm/design.h"

typedef struct part {
    void *tile, *block;
    double *sums, *target_squares;
} part;

typedef struct summing {
    nn__design design;
    const nn__gram_kernel *kernel;
    int64_t n_cols, stride, block_rows;
    double *bounds; /* of each regression target, where it is split into two 8-bit digits */
    part *parts;
    int64_t n_parts;
    nn__rows round;
} summing;

/* y / bound becomes the digit in its own column, and what that leaves out in a further one. */
static void split_targets(const summing *s, float *tile, int64_t n_rows)
{
    const int64_t n_targets = s->design.n_cols - s->design.n_unknowns;
    for (int64_t i = 0; i < n_rows; i++) {
        float *targets = tile + i * s->stride + s->design.n_unknowns;
        for (int64_t t = 0; t < n_targets; t++) {
            const double levels = targets[t] * (s->kernel->unit / s->bounds[t]);
            const double digit = (double)(int)(levels + copysign(0.5, levels));
            targets[t] = (float)(digit / s->kernel->unit);
            targets[n_targets + t] = (float)(2 * (levels - digit));
        }
    }
}

static void add_target_squares(const summing *s, const part *self, int64_t n_rows)
{
    const nn__design *design = &s->design;
    for (int64_t j = design->n_unknowns; j < design->n_cols; j++) {
        double sum = 0;
        for (int64_t i = 0; i < n_rows; i++) {
            const double y = nn__get(design->kernels, self->tile, i * s->stride + j);
            sum += y * y;
        }
        self->target_squares[j - design->n_unknowns] += sum;
    }
}

static void sum_part(void *context, int64_t task, int worker)
{
    const summing *s = context;
    const nn__design *design = &s->design;
    const part *self = &s->parts[task];
    const int64_t end = s->round.first + nn__part_start(s->round.count, task + 1, s->n_parts);

    for (int64_t first = s->round.first + nn__part_start(s->round.count, task, s->n_parts);
         first < end; first += s->block_rows) {
        const int64_t n_rows = nn__min(s->block_rows, end - first);
        for (int64_t i = 0; i < n_rows; i += design->tile_rows) {
            const nn__rows rows = {NULL, first + i, nn__min(design->tile_rows, n_rows - i)};
            nn__design_tile(design, worker, rows, self->tile, s->stride);
            add_target_squares(s, self, rows.count);
            if (s->bounds)
                split_targets(s, self->tile, rows.count);
            s->kernel->pack(self->tile, s->stride, rows.count, s->n_cols, self->block, i);
        }
        s->kernel->add(self->block, n_rows, s->n_cols, self->sums, design->n_unknowns, s->stride);
    }
}

static double *find_bounds(nn__arena *arena, const nn__network *network, const nn_matrix *y)
{
    double *bounds = NN__NEW(arena, double, y->cols);
    for (int64_t t = 0; bounds && t < y->cols; t++) {
        double farthest = 0;
        for (int64_t i = 0; i < y->rows; i++) {
            const double distance = fabs(nn__value(y, i, t) - network->targets.center[t]);
            farthest = distance > farthest ? distance : farthest;
        }
        bounds[t] = farthest > 0 ? farthest / network->targets.scale[t] : 1;
    }
    return bounds;
}

static nn_status open_summing(nn__job *job, const nn__network *network, const nn__dataset *data,
                              int arithmetic, summing *s)
{
    nn__arena *arena = &job->scratch;
    const nn__kernels *kernels = nn__kernels_for(arithmetic == NN__GRAM_FLOAT64 ? NN_F64 : NN_F32);
    *s =
        (summing){.kernel = arithmetic == NN__GRAM_INT8 ? nn__current_isa()->gram8 : kernels->gram};
    NN__TRY(nn__design_create(job, network, data, kernels, data->x.rows, &s->design));

    s->n_cols = s->design.n_cols;
    if (arithmetic == NN__GRAM_INT8 && data->task == NN__REGRESS) {
        s->bounds = find_bounds(arena, network, &data->y);
        s->n_cols += data->y.cols;
    }
    const int64_t padded = nn__round_up(s->n_cols, s->kernel->width);
    s->stride = nn__max(nn__design_stride(&s->design), nn__stride(kernels, padded));
    s->block_rows = NN__GRAM_WORDS * s->kernel->rows_per_word;
    s->n_parts = nn__elm_most_parts(&s->design);
    s->parts = NN__NEW(arena, part, s->n_parts);
    for (int64_t i = 0; s->parts && i < s->n_parts; i++) {
        s->parts[i].tile = nn__allocate(arena, s->design.tile_rows, s->stride, kernels->size);
        s->parts[i].block = nn__allocate(arena, NN__GRAM_WORDS, padded, s->kernel->word_size);
        s->parts[i].sums = nn__allocate(arena, nn__round_up(s->design.n_unknowns, s->kernel->width),
                                        s->stride, sizeof(double));
        s->parts[i].target_squares = NN__NEW(arena, double, nn__n_outputs(network));
    }
    return arena->status;
}

static void collect(const summing *s, nn__factor *gram)
{
    const int64_t n = s->design.n_unknowns;
    const int64_t n_targets = nn__factor_targets(gram);
    const double unit = s->kernel->unit;
    const double scale = 1 / (unit * unit);
    for (int64_t i = 0; i < n; i++) {
        double *total = s->parts[0].sums + i * s->stride;
        for (int64_t k = 1; k < s->n_parts; k++)
            for (int64_t j = i; j < s->n_cols; j++)
                total[j] += s->parts[k].sums[i * s->stride + j];
        for (int64_t t = 0; s->bounds && t < n_targets; t++)
            total[n + t] = s->bounds[t] * (total[n + t] + total[n + n_targets + t] / (2 * unit));
        for (int64_t j = i; j < gram->grid.cols; j++)
            nn__grid_row(gram->grid, i)[j] = scale * total[j];
    }
    for (int64_t t = 0; t < n_targets; t++) {
        gram->residuals[t] = 0;
        for (int64_t k = 0; k < s->n_parts; k++)
            gram->residuals[t] += s->parts[k].target_squares[t];
    }
    gram->height = n;
}

nn_status nn__elm_sum_gram(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                           int arithmetic, int64_t *n_done)
{
    const nn__block *mark = job->scratch.newest;
    summing s;
    NN__TRY(open_summing(job, &fitted->network, data, arithmetic, &s));
    const int64_t round_rows = s.n_parts * nn__elm_rows_between_reports(&s.design, s.block_rows);

    const bool was_stopped = job->is_stopped;
    *n_done = 0;
    for (bool goes_on = true; goes_on;) {
        s.round = (nn__rows){NULL, *n_done, nn__min(round_rows, data->x.rows - *n_done)};
        nn__team_run(s.design.team, s.n_parts, sum_part, &s);
        *n_done += s.round.count;
        NN__TRY(nn__elm_report_rows(job, data, was_stopped, *n_done, &goes_on));
    }
    nn__elm_state *elm = &fitted->state.elm;
    collect(&s, &elm->rows);
    elm->weight = elm->rows.grid.values[0];
    nn__arena_rewind(&job->scratch, mark);
    return NN_OK;
}
