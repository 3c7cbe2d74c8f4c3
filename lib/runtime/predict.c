#include "runtime/predict.h"

#include "platform/team.h"
#include "runtime/view.h"

#include <float.h>
#include <stdatomic.h>

/* A single row lives on the stack if its values, and those of each layer, take no more than this.
 */
enum { STACK_BYTES = 8192 };

typedef enum { FINE, BAD_FEATURE, BAD_SCORE } outcome;

typedef struct buffers {
    nn__reader reader;
    nn__workspace workspace;
    int64_t *classes;
    nn__grid whitened;
} buffers;

typedef struct batch {
    const nn__predictor *predictor;
    const nn__prediction *request;
    double quantile; /* of an interval */
    nn__tile_kind tiles;
    int64_t tile_rows;
    int n_workers;
    buffers *of_workers;
    _Atomic outcome outcome;
    _Alignas(NN__PANEL_BYTES) atomic_int_fast64_t n_claimed; /* rows; alone in its cache line */
} batch;

/* Stores a real, or the nearest that the type has. */
static void store_finite(const nn_output *output, int64_t row, int64_t col, double value)
{
    const double most = output->type == NN_F32 ? FLT_MAX : DBL_MAX;
    nn__store(output->values, output->type, row * output->cols + col,
              value > most    ? most
              : value < -most ? -most
                              : value);
}

static double target_of(const nn__predictor *predictor, const nn__tile *scores, int64_t i,
                        int64_t j)
{
    return nn__tile_get(predictor->kernels, scores, i, j) * predictor->output.targets.scale[j] +
           predictor->output.targets.center[j];
}

static void write_values(const nn__predictor *predictor, const nn__tile *tile,
                         const nn_output *output, int64_t first)
{
    const nn__kernels *kernels = nn__kernels_for(output->type);
    if (kernels->size >= predictor->kernels->size) {
        nn__copy_tile(predictor->kernels, tile, output->cols, kernels,
                      nn__at(kernels, output->values, first * output->cols), output->cols);
        return;
    }
    for (int64_t i = 0; i < tile->rows; i++)
        for (int64_t j = 0; j < output->cols; j++)
            store_finite(output, first + i, j, nn__tile_get(predictor->kernels, tile, i, j));
}

static void write_scores(const nn__predictor *predictor, const nn__tile *scores,
                         const nn_output *output, int64_t first)
{
    if (predictor->output.task != NN__REGRESS) {
        write_values(predictor, scores, output, first);
        return;
    }
    for (int64_t i = 0; i < scores->rows; i++)
        for (int64_t j = 0; j < output->cols; j++)
            store_finite(output, first + i, j, target_of(predictor, scores, i, j));
}

static void write_labels(const int64_t *labels, const int64_t *classes, int64_t count,
                         nn_output output, int64_t first)
{
    if (output.type == NN_I64) /* the usual case gets a loop with no tests in it */
        for (int64_t i = 0; i < count; i++)
            nn__store_integer(output.values, NN_I64, first + i, labels[classes[i]]);
    else
        for (int64_t i = 0; i < count; i++)
            nn__store_integer(output.values, output.type, first + i, labels[classes[i]]);
}

static void write_predictions(const nn__predictor *predictor, const nn__tile *scores,
                              int64_t *classes, const nn_output *output, int64_t first)
{
    const nn_output out = *output;
    if (predictor->output.task == NN__REGRESS) {
        write_scores(predictor, scores, output, first);
    } else if (predictor->output.task == NN__CLASSIFY) {
        nn__classes_of(predictor, scores, classes);
        write_labels(predictor->output.labels.values, classes, scores->rows, out, first);
    } else {
        for (int64_t i = 0; i < scores->rows; i++)
            for (int64_t j = 0; j < out.cols; j++)
                nn__store_integer(out.values, out.type, (first + i) * out.cols + j,
                                  nn__tile_get(predictor->kernels, scores, i, j) > 0);
    }
}

static void write_probabilities(const nn__predictor *predictor, const nn__tile *scores,
                                const nn_output *output, int64_t first)
{
    /* Two classes have the scores -s and s. The one class of a young stream is certain. */
    const nn__kernels *kernels = predictor->kernels;
    const int64_t n_classes = predictor->output.labels.count;
    for (int64_t i = 0; n_classes == 2 && i < scores->rows; i++) {
        const double score = nn__tile_get(kernels, scores, i, 0);
        nn__put(kernels, scores->values, nn__tile_offset(scores, i, 0), -score);
        nn__put(kernels, scores->values, nn__tile_offset(scores, i, 1), score);
    }
    const bool is_softmax = n_classes == 1 || n_classes > 2;
    if (scores->is_transposed)
        kernels->probabilities_transposed(scores->values, output->cols,
                                          predictor->output.calibration, is_softmax);
    else
        kernels->probabilities(scores->values, scores->stride, scores->rows, output->cols,
                               predictor->output.calibration, is_softmax);
    write_values(predictor, scores, output, first);

    /* Callers check that a row adds up to 1 within the rounding of its own type. */
    const bool is_widened = n_classes > 1 && kernels->type == NN_F32 && output->type == NN_F64;
    for (int64_t i = first; is_widened && i < first + scores->rows; i++) {
        double *row = (double *)output->values + i * n_classes;
        double sum = 0;
        for (int64_t j = 0; j < n_classes; j++)
            sum += row[j];
        for (int64_t j = 0; j < n_classes; j++)
            row[j] *= 1 / sum;
    }
}

static void write_intervals(const batch *b, const buffers *self, const nn__tile *scores,
                            int64_t first)
{
    /* An ELM's hidden values are still in the workspace. */
    const nn__predictor *predictor = b->predictor;
    const nn__tile hidden = {scores->rows, self->workspace.tiles[0],
                             .stride =
                                 nn__stride(predictor->kernels, predictor->layers[0].n_units)};
    const nn__intervals *intervals = &predictor->output.intervals;
    nn__intervals_widen(intervals, predictor->kernels, &hidden, self->whitened);
    for (int64_t i = 0; i < scores->rows; i++) {
        for (int64_t j = 0; j < nn__n_outputs(predictor); j++) {
            const double middle = target_of(predictor, scores, i, j);
            const double reach = b->quantile * predictor->output.targets.scale[j] *
                                 sqrt(intervals->variances[j]) * nn__grid_row(self->whitened, i)[0];
            store_finite(b->request->output, first + i, j, middle - reach);
            store_finite(b->request->upper, first + i, j, middle + reach);
        }
    }
}

static void predict_tile(batch *b, buffers *self, int64_t first)
{
    const nn__predictor *predictor = b->predictor;
    const nn__prediction *request = b->request;
    const nn_output *output = request->output;
    const nn__rows rows = {NULL, first, nn__min(b->tile_rows, request->x->rows - first)};
    if (!nn__read(&self->reader, rows)) {
        b->outcome = BAD_FEATURE;
        return;
    }
    const nn__tile tile =
        nn__forward(predictor, predictor->n_layers - (request->what == NN__HIDDEN),
                    &self->reader.tile, &self->workspace);
    const int64_t width = request->what == NN__HIDDEN ? output->cols : nn__n_outputs(predictor);
    if (!predictor->kernels->are_finite(&tile, width)) {
        b->outcome = BAD_SCORE;
        return;
    }
    switch (request->what) {
    case NN__PREDICTIONS: write_predictions(predictor, &tile, self->classes, output, first); break;
    case NN__SCORES: write_scores(predictor, &tile, output, first); break;
    case NN__PROBABILITIES: write_probabilities(predictor, &tile, output, first); break;
    case NN__HIDDEN: write_values(predictor, &tile, output, first); break;
    case NN__INTERVALS: write_intervals(b, self, &tile, first); break;
    }
}

/* A worker claims a share of the rows that are left. So its first runs are long, which suits the
 * prefetching, and its last are single tiles, which lets the workers end together. */
static void predict_task(void *context, int64_t task, int worker)
{
    (void)task;
    batch *b = context;
    const int64_t n_rows = b->request->x->rows;
    buffers self = b->of_workers[worker];

    for (int64_t first = 0; first < n_rows && b->outcome == FINE;) {
        const int64_t share = nn__round_up((n_rows - first) / (4 * b->n_workers) + 1, b->tile_rows);
        first = atomic_fetch_add(&b->n_claimed, share);
        const int64_t end = nn__min(first + share, n_rows);
        for (; first < end && b->outcome == FINE; first += b->tile_rows)
            predict_tile(b, &self, first);
    }
}

static int64_t n_unknowns(const batch *b)
{
    return b->request->what == NN__INTERVALS ? b->predictor->layers[0].n_units + 1 : 0;
}

/* Chooses the kind of tile, its rows, and the number of workers. */
static void plan(batch *b)
{
    const nn__predictor *predictor = b->predictor;
    const nn_matrix *x = b->request->x;
    const bool needs_hidden = b->request->what == NN__HIDDEN || b->request->what == NN__INTERVALS;
    const int64_t transposed_rows = nn__transposed_rows(predictor->kernels);
    const bool is_sparse = nn__tiles_for(x, &predictor->encoder) == NN__SPARSE_TILES;
    const bool transposes = !is_sparse && !needs_hidden && x->rows >= transposed_rows &&
                            nn__gains_by_transposing(predictor);
    b->tiles = is_sparse ? NN__SPARSE_TILES : transposes ? NN__TRANSPOSED_TILES : NN__DENSE_TILES;
    b->tile_rows = transposes ? transposed_rows : nn__min(nn__tile_rows(predictor), x->rows);

    const double row_values = is_sparse ? nn__stored_values(x) / (double)x->rows
                                        : (double)nn__n_values(&predictor->encoder);
    const double row_work = nn__predictor_work(predictor, row_values) -
                            (transposes ? nn__padding_work(predictor) : 0) +
                            (double)(n_unknowns(b) * n_unknowns(b));
    b->n_workers = (int)nn__min(nn__threads_for(row_work * (double)x->rows, b->request->threads),
                                nn__ceil_div(x->rows, b->tile_rows));
}

static buffers create_buffers(nn__arena *arena, const batch *b)
{
    const nn__predictor *predictor = b->predictor;
    buffers self = {.reader = nn__reader_create(arena, b->request->x, predictor->kernels,
                                                &predictor->encoder, b->tile_rows, b->tiles)};
    self.workspace = nn__workspace_create(arena, predictor, b->tile_rows, b->tiles);
    self.classes = NN__NEW(arena, int64_t, b->tile_rows);
    if (n_unknowns(b) > 0)
        self.whitened = nn__grid_create(arena, b->tile_rows, n_unknowns(b));
    return self;
}

static nn_status fail_overflow(void)
{
    return nn__fail(NN_ERROR_NUMERIC,
                    "a row's values overflowed in the layers: its features or the "
                    "weights are too large for the model's precision");
}

nn_status nn__predict(const nn__predictor *predictor, const nn__prediction *request)
{
    if (request->x->rows == 0)
        return NN_OK;
    nn__room room;
    NN__SCRATCH arena = request->x->rows == 1 ? nn__arena_in(&room) : (nn__arena){0};
    batch b = {.predictor = predictor, .request = request};
    plan(&b);
    if (request->what == NN__INTERVALS)
        b.quantile = nn__student_quantile(request->level, predictor->output.intervals.freedom);

    b.of_workers = NN__NEW(&arena, buffers, b.n_workers);
    for (int i = 0; b.of_workers && i < b.n_workers; i++)
        b.of_workers[i] = create_buffers(&arena, &b);
    nn__team *team = nn__team_create(&arena, b.n_workers);
    NN__TRY(arena.status);
    nn__team_run(team, b.n_workers, predict_task, &b);
    nn__team_stop(team);
    if (b.outcome == BAD_FEATURE)
        return nn__fail_reading(&predictor->encoder, "x", request->x);
    return b.outcome == BAD_SCORE ? fail_overflow() : NN_OK;
}

static nn_status run_row(const nn__predictor *predictor, const nn__tile *x,
                         const nn__workspace *workspace, int64_t *label, const nn_output *scores)
{
    const nn__tile tile = nn__forward(predictor, predictor->n_layers, x, workspace);
    if (!predictor->kernels->are_finite(&tile, scores->cols))
        return fail_overflow();
    if (label) {
        nn__classes_of(predictor, &tile, label);
        *label = predictor->output.labels.values[*label];
    }
    if (scores->values)
        write_scores(predictor, &tile, scores, 0);
    return NN_OK;
}

/* Its own frame keeps that of the usual row small. */
__attribute__((noinline)) static nn_status run_large_row(const nn__predictor *predictor,
                                                         const nn_matrix *row, int64_t *label,
                                                         const nn_output *scores)
{
    nn__room room;
    NN__SCRATCH arena = nn__arena_in(&room);
    const nn__tile_kind tiles = nn__tiles_for(row, &predictor->encoder);
    nn__reader reader =
        nn__reader_create(&arena, row, predictor->kernels, &predictor->encoder, 1, tiles);
    const nn__workspace workspace = nn__workspace_create(&arena, predictor, 1, tiles);
    NN__TRY(arena.status);
    if (!nn__read(&reader, (nn__rows){NULL, 0, 1}))
        return nn__fail_reading(&predictor->encoder, "row", row);
    return run_row(predictor, &reader.tile, &workspace, label, scores);
}

nn_status nn__predict_row(const nn__predictor *predictor, const nn_matrix *row, int64_t *label,
                          void *scores)
{
    const nn__encoder *encoder = &predictor->encoder;
    const nn_output output = {row->type, 1, nn__n_outputs(predictor), scores};
    const int64_t widest = nn__max(nn__n_values(encoder), nn__widest_layer(predictor));
    const bool may_be_sparse =
        encoder->is_compact ||
        (encoder->tables.count > 0 && nn__tiles_for(row, encoder) == NN__SPARSE_TILES);
    if (widest * predictor->kernels->size > STACK_BYTES ||
        predictor->layers->kind == NN__SPARSE_LAYER || may_be_sparse)
        return run_large_row(predictor, row, label, &output);

    _Alignas(NN__PANEL_BYTES) char room[2][STACK_BYTES + NN__PANEL_BYTES];
    if (!nn__encode_rows(encoder, predictor->kernels, row, (nn__rows){NULL, 0, 1}, room[1], 0))
        return nn__fail_reading(encoder, "row", row);
    return run_row(predictor, &(nn__tile){.rows = 1, .values = room[1]},
                   &(nn__workspace){{room[0], room[1]}, NULL}, label, &output);
}
