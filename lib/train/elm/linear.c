/* Conjugate gradients on the normal equations, for each fold and output at once: column f T + t of
 * every layer here belongs to output t without fold f. Stopping when the held-out error does is all
 * the regularisation. The model is the mean over the folds. */
#include "train/elm/linear.h"

/* More steps and rows fit ill-conditioned inputs better, and take longer. */
enum { MOST_STEPS = 60, PATIENCE = 3, ROWS_PER_INPUT = 8, FEWEST_ROWS = 4096, TILE_ROWS = 96 };
static const double least_gain = 0.005;

typedef struct solver {
    const nn__study *study;
    const nn__kernels *kernels;
    nn__reader reader;
    void *tile; /* of the columns */
    int64_t tile_stride;
    int64_t n_used, *used; /* the inputs that some row has, and then the bias */

    nn__layer weights, residual, direction, product;
    double *row_weights, *squares;     /* the second of each column of the residual */
    nn__grid targets, scores, changes; /* a row's own fold's scores, and their direction */
} solver;

static void read_tile(solver *s, int64_t first, int64_t count)
{
    const nn__grid effects = s->study->out_of_fold.effects;
    nn__read(&s->reader, (nn__rows){s->study->data.subset, first, count});
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < effects.cols; j++)
            nn__put(s->kernels, s->reader.tile.values,
                    i * s->reader.tile.stride + s->reader.encoder->tables.n_shared + j,
                    nn__grid_row(effects, first + i)[j]);
}

/* sums += [X, 1]' tile. */
static void add_transposed(const solver *s, const nn__layer *sums)
{
    const nn__tile *x = &s->reader.tile;
    const nn__panels tile = nn__row_major(s->kernels, s->tile, s->tile_stride);
    if (x->values)
        s->kernels->multiply(&(nn__product){sums->n_inputs, x->rows, sums->n_units, x->values, 1,
                                            x->stride, tile, nn__layer_panels(sums),
                                            .accumulate = true});
    else
        nn__training_for(s->kernels->type)
            ->sparse_gradient(x, tile, sums->n_units, nn__layer_panels(sums));
    for (int64_t c = 0; c < sums->n_units; c++) {
        double sum = nn__layer_get(sums, sums->n_inputs, c);
        for (int64_t i = 0; i < x->rows; i++)
            sum += nn__get(s->kernels, s->tile, i * s->tile_stride + c);
        nn__layer_put(sums, sums->n_inputs, c, sum);
    }
}

/* Adds X' W X direction to `product`; or at the start, X' W Y to `residual`. */
static void run_pass(solver *s, bool is_start, bool *is_used)
{
    const int64_t n_outputs = s->targets.cols;
    for (int64_t first = 0; first < s->targets.rows; first += TILE_ROWS) {
        const nn__tile *x = &s->reader.tile;
        read_tile(s, first, nn__min(TILE_ROWS, s->targets.rows - first));
        for (int64_t e = 0; is_start && !x->values && e < x->sparse.starts[x->rows]; e++)
            is_used[x->sparse.entries[e].index] = true;
        if (!is_start)
            nn__layer_apply(&s->direction, x, NULL, s->tile, s->tile_stride);
        for (int64_t i = 0; i < x->rows; i++) {
            const int64_t row = first + i;
            void *values = nn__at(s->kernels, s->tile, i * s->tile_stride);
            for (int64_t fold = 0, c = 0; fold < NN__FOLDS; fold++) {
                const bool is_own = fold == nn__fold_at(s->study, row);
                for (int64_t t = 0; t < n_outputs; t++, c++) {
                    const double value = is_start ? nn__grid_row(s->targets, row)[t]
                                                  : nn__get(s->kernels, values, c);
                    if (is_own)
                        nn__grid_row(s->changes, row)[t] = value;
                    nn__put(s->kernels, values, c, is_own ? 0 : s->row_weights[row] * value);
                }
            }
        }
        add_transposed(s, is_start ? &s->residual : &s->product);
    }
}

static double dot(const solver *s, const nn__layer *a, const nn__layer *b, int64_t c)
{
    double sum = 0;
    for (int64_t k = 0; k < s->n_used; k++)
        sum += nn__layer_get(a, s->used[k], c) * nn__layer_get(b, s->used[k], c);
    return sum;
}

/* a = keep a + share b, in one column. */
static void mix(const solver *s, const nn__layer *a, double keep, const nn__layer *b, double share,
                int64_t c)
{
    for (const int64_t *i = s->used; i < s->used + s->n_used; i++)
        nn__layer_put(a, *i, c, keep * nn__layer_get(a, *i, c) + share * nn__layer_get(b, *i, c));
}

/* Returns the held-out squared error after the step. */
static double take_step(solver *s, double *lengths)
{
    for (int64_t c = 0; c < s->weights.n_units; c++) {
        const double square = dot(s, &s->residual, &s->residual, c);
        mix(s, &s->direction, s->squares[c] > 0 ? square / s->squares[c] : 0, &s->residual, 1, c);
        mix(s, &s->product, 0, &s->residual, 0, c);
        s->squares[c] = square;
    }
    run_pass(s, false, NULL);
    for (int64_t c = 0; c < s->weights.n_units; c++) {
        const double curvature = dot(s, &s->direction, &s->product, c);
        lengths[c] = curvature > 1e-30 ? s->squares[c] / curvature : 0;
        mix(s, &s->weights, 1, &s->direction, lengths[c], c);
        mix(s, &s->residual, 1, &s->product, -lengths[c], c);
    }
    double error = 0;
    for (int64_t i = 0; i < s->scores.rows; i++) {
        const double *own = lengths + nn__fold_at(s->study, i) * s->scores.cols;
        for (int64_t t = 0; t < s->scores.cols; t++) {
            const double score = nn__grid_row(s->scores, i)[t] +=
                own[t] * nn__grid_row(s->changes, i)[t];
            error += s->row_weights[i] * pow(score - nn__grid_row(s->targets, i)[t], 2);
        }
    }
    return error;
}

static void keep_model(const solver *s, double gain, nn__grid out_of_fold, nn__units *units)
{
    units->count = 0;
    for (int64_t t = 0; t < s->scores.cols; t++) {
        nn__entry *inputs = nn__next_inputs(units);
        for (int64_t k = 0; k < s->n_used; k++) {
            inputs[k] = (nn__entry){s->used[k], 0};
            for (int64_t c = t; c < s->weights.n_units; c += s->scores.cols)
                inputs[k].value += gain / NN__FOLDS * nn__layer_get(&s->weights, s->used[k], c);
        }
        nn__units_add(units, s->n_used - 1, inputs[s->n_used - 1].value, 0);
        for (int64_t i = 0; i < s->scores.rows; i++)
            nn__grid_row(out_of_fold, i)[t] = gain * nn__grid_row(s->scores, i)[t];
    }
    units->n_linear = units->count;
}

static nn_status open_solver(nn__arena *arena, const nn__predictor *predictor,
                             const nn__study *study, solver *s)
{
    const nn__dataset *data = &study->data;
    const int64_t n_inputs = nn__n_values(&predictor->encoder);
    const int64_t n_outputs = nn__n_outputs(predictor);
    const nn__rows rows = {
        data->subset, 0,
        nn__min(data->n_weighted_rows, nn__max(ROWS_PER_INPUT * n_inputs, FEWEST_ROWS))};
    *s = (solver){study, predictor->kernels,
                  nn__reader_create(arena, &data->x, predictor->kernels, &predictor->encoder,
                                    TILE_ROWS, data->tiles),
                  .tile_stride = nn__stride(predictor->kernels, NN__FOLDS * n_outputs)};
    s->tile = nn__allocate(arena, TILE_ROWS, s->tile_stride, s->kernels->size);
    nn__layer *layers[] = {&s->weights, &s->residual, &s->direction, &s->product};
    for (int k = 0; k < NN__COUNT(layers); k++)
        *layers[k] = nn__layer_create(arena, s->kernels, n_inputs, NN__FOLDS * n_outputs);
    nn__grid *grids[] = {&s->targets, &s->scores, &s->changes};
    for (int k = 0; k < NN__COUNT(grids); k++)
        *grids[k] = nn__grid_create(arena, rows.count, n_outputs);
    s->used = NN__NEW(arena, int64_t, n_inputs + 1);
    s->row_weights = NN__NEW(arena, double, rows.count);
    s->squares = NN__NEW(arena, double, NN__FOLDS *n_outputs);
    bool *is_used = NN__NEW(arena, bool, n_inputs + 1);
    NN__TRY(arena->status);

    nn__read_classes(data, rows, NULL, s->row_weights);
    for (int64_t i = 0; i < rows.count; i++)
        s->row_weights[i] /= data->total_weight;
    nn__read_targets(data, rows, predictor->output.targets, nn__kernels_for(NN_F64),
                     s->targets.values, s->targets.stride);
    run_pass(s, true, is_used);
    for (int64_t j = 0; j <= n_inputs; j++)
        if (is_used[j] || j == n_inputs || data->tiles == NN__DENSE_TILES)
            s->used[s->n_used++] = j;
    return NN_OK;
}

nn_status nn__fit_linear_model(nn__job *job, const nn__predictor *predictor, double gain,
                               nn__study *study, nn__units *scores)
{
    NN__SCRATCH scratch = {0};
    solver s;
    NN__TRY(open_solver(&scratch, predictor, study, &s));
    double *lengths = NN__NEW(&scratch, double, s.weights.n_units);
    NN__TRY(scratch.status);
    *scores = nn__units_create(&job->scratch, s.scores.cols, s.scores.cols * s.n_used);
    study->out_of_fold.scores = nn__grid_create(&job->scratch, s.scores.rows, s.scores.cols);
    study->link_bound = 4 * gain;
    NN__TRY(job->scratch.status);

    keep_model(&s, gain, study->out_of_fold.scores, scores);
    double least = INFINITY;
    for (int step = 0, n_idle = 0; step < MOST_STEPS && n_idle < PATIENCE; step++) {
        const double error = take_step(&s, lengths);
        n_idle = error < (1 - least_gain) * least ? 0 : n_idle + 1;
        if (error < least)
            keep_model(&s, gain, study->out_of_fold.scores, scores);
        least = fmin(least, error);
        NN__TRY(nn__report_progress(job, &study->data, 0, &(const nn__report){0}));
    }
    return NN_OK;
}
