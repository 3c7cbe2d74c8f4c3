/* A Gram route's pass: each part sums the normal equations [1, H]' [1, H, Y] of its rows. */
#include "train/elm/pass.h"

#include <float.h>

typedef struct part {
    void *tile, *block;
    double *sums, *target_squares;
    bool has_overflowed;
} part;

typedef struct summing {
    nn__pass pass; /* first, so that a pointer to it is one to this */
    const nn__gram_kernel *kernel;
    int64_t n_cols, stride;
    double *bounds;     /* of each regression target, where it is split into two 8-bit digits */
    int64_t first_link; /* the columns from here to the targets are divided by `link_bound` */
    double link_bound;
    part *parts;
} summing;

/* y / bound becomes the digit in its own column, and what that leaves out in a further one. */
static void split_targets(const summing *s, float *tile, int64_t n_rows)
{
    const int64_t n_targets = s->pass.design.n_cols - s->pass.design.n_unknowns;
    for (int64_t i = 0; i < n_rows; i++) {
        float *targets = tile + i * s->stride + s->pass.design.n_unknowns;
        for (int64_t t = 0; t < n_targets; t++) {
            const double levels = targets[t] * (s->kernel->unit / s->bounds[t]);
            const double digit = (double)(int)(levels + copysign(0.5, levels));
            targets[t] = (float)(digit / s->kernel->unit);
            targets[n_targets + t] = (float)(2 * (levels - digit));
        }
    }
}

static bool narrow_links(const summing *s, float *tile, int64_t n_rows)
{
    const float factor = (float)(1 / s->link_bound);
    int are_within = 1;
    for (float *row = tile; row < tile + n_rows * s->stride; row += s->stride) {
        for (int64_t j = s->first_link; j < s->pass.design.n_unknowns; j++) {
            const float value = row[j] * factor;
            are_within &= fabsf(value) <= 1;
            row[j] = fabsf(value) <= 1 ? value : 0;
        }
    }
    return are_within;
}

static void add_target_squares(const summing *s, const part *self, int64_t n_rows)
{
    const nn__design *design = &s->pass.design;
    for (int64_t j = design->n_unknowns; j < design->n_cols; j++) {
        double sum = 0;
        for (int64_t i = 0; i < n_rows; i++) {
            const double y = nn__get(design->kernels, self->tile, i * s->stride + j);
            sum += y * y;
        }
        self->target_squares[j - design->n_unknowns] += sum;
    }
}

static void sum_block(const nn__pass *pass, int64_t index, int worker, nn__rows block, double keep)
{
    (void)keep; /* only a fit sums, and it forgets nothing */
    const summing *s = (const summing *)pass;
    const nn__design *design = &pass->design;
    part *self = &s->parts[index];
    for (int64_t i = 0; i < block.count; i += design->tile_rows) {
        const nn__rows rows = {block.index, block.first + i,
                               nn__min(design->tile_rows, block.count - i)};
        nn__design_tile(design, worker, rows, self->tile, s->stride);
        add_target_squares(s, self, rows.count);
        if (s->bounds)
            split_targets(s, self->tile, rows.count);
        if (s->first_link < design->n_unknowns && !narrow_links(s, self->tile, rows.count))
            self->has_overflowed = true;
        s->kernel->pack(self->tile, s->stride, rows.count, s->n_cols, self->block, i);
    }
    s->kernel->add(self->block, block.count, s->n_cols, self->sums, design->n_unknowns, s->stride);
}

static double *find_bounds(nn__arena *arena, const nn__predictor *predictor, const nn_matrix *y)
{
    double *bounds = NN__NEW(arena, double, y->cols);
    for (int64_t t = 0; bounds && t < y->cols; t++) {
        double farthest = 0;
        for (int64_t i = 0; i < y->rows; i++) {
            const double distance = fabs(nn__value(y, i, t) - predictor->output.targets.center[t]);
            farthest = distance > farthest ? distance : farthest;
        }
        bounds[t] = farthest > 0 ? farthest / predictor->output.targets.scale[t] : 1;
    }
    return bounds;
}

static nn_status open_summing(nn__job *job, const nn__predictor *predictor, const nn__dataset *data,
                              int arithmetic, summing *s)
{
    nn__arena *arena = &job->scratch;
    const nn__kernels *kernels = nn__kernels_for(arithmetic == NN__GRAM_FLOAT64 ? NN_F64 : NN_F32);
    *s = (summing){.pass.take = sum_block,
                   .kernel = arithmetic == NN__GRAM_INT8 ? nn__current_training_isa()->gram8
                                                         : nn__training_for(kernels->type)->gram};
    NN__TRY(
        nn__design_create(job, predictor, data, kernels, nn__rows_of(data).count, &s->pass.design));

    s->n_cols = s->pass.design.n_cols;
    s->first_link =
        s->pass.design.n_unknowns - (arithmetic == NN__GRAM_INT8) * predictor->layers->n_linear;
    if (arithmetic == NN__GRAM_INT8 && data->task == NN__REGRESS) {
        s->bounds = find_bounds(arena, predictor, &data->y);
        s->n_cols += data->y.cols;
    }
    const int64_t padded = nn__round_up(s->n_cols, s->kernel->width);
    s->stride = nn__max(nn__design_stride(&s->pass.design), nn__stride(kernels, padded));
    s->pass.block_rows = NN__GRAM_WORDS * s->kernel->rows_per_word;
    s->pass.n_parts = nn__most_parts(&s->pass.design);
    const int64_t n_sums = nn__round_up(s->pass.design.n_unknowns, s->kernel->width) * s->stride;
    s->parts = NN__NEW(arena, part, s->pass.n_parts);
    for (int64_t i = 0; s->parts && i < s->pass.n_parts; i++) {
        s->parts[i].tile = nn__allocate(arena, s->pass.design.tile_rows, s->stride, kernels->size);
        s->parts[i].block = nn__allocate(arena, NN__GRAM_WORDS, padded, s->kernel->word_size);
        s->parts[i].sums = nn__prefer_huge_pages(NN__NEW(arena, double, n_sums), n_sums * 8);
        s->parts[i].target_squares = NN__NEW(arena, double, nn__n_outputs(predictor));
    }
    return arena->status;
}

static void collect(const summing *s, nn__gram *gram)
{
    const int64_t n = s->pass.design.n_unknowns;
    const int64_t n_targets = gram->sums.cols - n;
    const double unit = s->kernel->unit;
    const double scale = 1 / (unit * unit);
    for (int64_t i = 0; i < n; i++) {
        double *total = s->parts[0].sums + i * s->stride;
        for (int64_t k = 1; k < s->pass.n_parts; k++)
            for (int64_t j = i; j < s->n_cols; j++)
                total[j] += s->parts[k].sums[i * s->stride + j];
        for (int64_t t = 0; s->bounds && t < n_targets; t++)
            total[n + t] = s->bounds[t] * (total[n + t] + total[n + n_targets + t] / (2 * unit));
        for (int64_t j = nn__max(i, s->first_link); j < n; j++)
            total[j] *= s->link_bound;
        for (int64_t j = i; j < gram->sums.cols; j++)
            nn__grid_row(gram->sums, i)[j] =
                scale * (i < s->first_link ? 1 : s->link_bound) * total[j];
    }
    for (int64_t t = 0; t < n_targets; t++) {
        gram->target_squares[t] = 0;
        for (int64_t k = 0; k < s->pass.n_parts; k++)
            gram->target_squares[t] += s->parts[k].target_squares[t];
    }
}

nn_status nn__elm_sum_gram(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                           int arithmetic, double link_bound, int64_t *n_done)
{
    const nn__block *mark = job->scratch.newest;
    summing s;
    NN__TRY(open_summing(job, &fitted->predictor, data, arithmetic, &s));
    s.link_bound = link_bound;
    NN__TRY(nn__run_pass(job, &s.pass));
    *n_done = s.pass.n_done;
    nn__elm *elm = nn__elm_of(fitted);
    collect(&s, &elm->gram);
    elm->weight = elm->gram.sums.values[0];
    for (int64_t k = 0; k < s.pass.n_parts; k++)
        elm->weight = s.parts[k].has_overflowed ? NAN : elm->weight;
    nn__arena_rewind(&job->scratch, mark);
    return NN_OK;
}

double nn__gram_noise(const nn__gram *gram, int arithmetic, int64_t n_rows)
{
    double trace = 0;
    for (int64_t i = 0; i < gram->sums.rows; i++)
        trace += nn__grid_row(gram->sums, i)[i];
    if (arithmetic != NN__GRAM_FLOAT32)
        return 16 * DBL_EPSILON * trace;

    /* Errors add like a random walk: along a block, over the blocks, and across the columns. */
    const double block = fmin(NN__GRAM_WORDS, (double)n_rows);
    return FLT_EPSILON * trace * block / (4 * sqrt((double)n_rows * (double)gram->sums.rows));
}
