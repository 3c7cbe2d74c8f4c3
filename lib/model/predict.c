#include "model/predict.h"

#include "base/team.h"
#include "data/view.h"
#include "model/interval.h"

#include <float.h>
#include <stdatomic.h>

/* A single row whose layers are no wider than this lives on the stack. */
enum { STACK_VALUES = 1024 };

/* A task is about this many multiply-adds. */
static const double task_work = 1e6;

typedef struct lane {
    nn__reader reader;
    nn__workspace workspace;
    int64_t *classes;
    nn__grid whitened;
} lane;

typedef struct batch {
    const nn__network *network;
    const nn__prediction *request;
    nn__intervals intervals;
    int64_t tile_rows, task_rows;
    lane *lanes; /* one for each worker */
    atomic_bool saw_non_finite;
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

static double target_of(const nn__network *network, const nn__tile *scores, int64_t i, int64_t j)
{
    const double score = nn__get(network->kernels, scores->values, i * scores->stride + j);
    return score * network->targets.scale[j] + network->targets.center[j];
}

static void write_values(const nn__network *network, const nn__tile *tile, const nn_output *output,
                         int64_t first)
{
    const nn__kernels *kernels = nn__kernels_for(output->type);
    if (kernels->size >= network->kernels->size) {
        nn__copy_tile(network->kernels, tile, output->cols, kernels,
                      nn__at(kernels, output->values, first * output->cols), output->cols);
        return;
    }
    for (int64_t i = 0; i < tile->rows; i++)
        for (int64_t j = 0; j < output->cols; j++)
            store_finite(output, first + i, j,
                         ((const double *)tile->values)[i * tile->stride + j]);
}

static void write_scores(const nn__network *network, const nn__tile *scores,
                         const nn_output *output, int64_t first)
{
    if (network->task != NN__REGRESS) {
        write_values(network, scores, output, first);
        return;
    }
    for (int64_t i = 0; i < scores->rows; i++)
        for (int64_t j = 0; j < output->cols; j++)
            store_finite(output, first + i, j, target_of(network, scores, i, j));
}

static void write_predictions(const nn__network *network, const nn__tile *scores, int64_t *classes,
                              const nn_output *output, int64_t first)
{
    const nn_output out = *output;
    if (network->task == NN__REGRESS) {
        write_scores(network, scores, output, first);
    } else if (network->task == NN__CLASSIFY) {
        nn__classes_of(network, scores, classes);
        for (int64_t i = 0; i < scores->rows; i++)
            nn__store_integer(out.values, out.type, first + i, network->labels.values[classes[i]]);
    } else {
        for (int64_t i = 0; i < scores->rows; i++)
            for (int64_t j = 0; j < out.cols; j++)
                nn__store_integer(
                    out.values, out.type, (first + i) * out.cols + j,
                    nn__get(network->kernels, scores->values, i * scores->stride + j) > 0);
    }
}

static void write_probabilities(const nn__network *network, const nn__tile *scores,
                                const nn_output *output, int64_t first)
{
    /* Two classes have the scores -s and s. The one class of a young stream is certain. */
    const nn__kernels *kernels = network->kernels;
    const int64_t n_classes = network->labels.count;
    for (int64_t i = 0; n_classes == 2 && i < scores->rows; i++) {
        const double score = nn__get(kernels, scores->values, i * scores->stride);
        nn__put(kernels, scores->values, i * scores->stride, -score);
        nn__put(kernels, scores->values, i * scores->stride + 1, score);
    }
    kernels->probabilities(scores->values, scores->stride, scores->rows, output->cols,
                           network->link, n_classes == 1 || n_classes > 2);
    write_values(network, scores, output, first);
}

static void write_intervals(const batch *b, const lane *self, const nn__tile *scores, int64_t first)
{
    /* An ELM's hidden values are still in the workspace. */
    const nn__network *network = b->network;
    const nn__tile hidden = {scores->rows,
                             self->workspace.tiles[0],
                             nn__stride(network->kernels, network->layers[0].n_units),
                             {0}};
    nn__intervals_widen(&b->intervals, network, &hidden, self->whitened);
    for (int64_t i = 0; i < scores->rows; i++) {
        for (int64_t j = 0; j < nn__n_outputs(network); j++) {
            const double middle = target_of(network, scores, i, j);
            const double reach = b->intervals.reach[j] * nn__grid_row(self->whitened, i)[0];
            store_finite(b->request->output, first + i, j, middle - reach);
            store_finite(b->request->upper, first + i, j, middle + reach);
        }
    }
}

static void predict_task(void *context, int64_t task, int worker)
{
    batch *b = context;
    const nn__network *network = b->network;
    const nn__prediction *request = b->request;
    const nn_output *output = request->output;
    const int64_t n_layers = network->n_layers - (request->what == NN__HIDDEN);
    const int64_t end = nn__min((task + 1) * b->task_rows, request->x->rows);
    lane self = b->lanes[worker];

    for (int64_t first = task * b->task_rows; first < end && !b->saw_non_finite;
         first += b->tile_rows) {
        if (!nn__read(&self.reader, (nn__rows){NULL, first, nn__min(b->tile_rows, end - first)})) {
            b->saw_non_finite = true;
            return;
        }
        const nn__tile tile = nn__forward(network, n_layers, &self.reader.tile, &self.workspace);
        switch (request->what) {
        case NN__PREDICTIONS: write_predictions(network, &tile, self.classes, output, first); break;
        case NN__SCORES: write_scores(network, &tile, output, first); break;
        case NN__PROBABILITIES: write_probabilities(network, &tile, output, first); break;
        case NN__HIDDEN: write_values(network, &tile, output, first); break;
        case NN__INTERVALS: write_intervals(b, &self, &tile, first); break;
        }
    }
}

static nn_status run_batch(nn__arena *arena, const nn__fitted *fitted,
                           const nn__prediction *request)
{
    const nn__network *network = &fitted->network;
    const nn_matrix *x = request->x;
    const bool sparse = nn__is_thin_csr(x, &network->scaler);
    const int64_t n_unknowns = request->what == NN__INTERVALS ? network->layers[0].n_units + 1 : 0;
    const double row_values = sparse ? nn__stored_values(x) / (double)x->rows : (double)x->cols;
    const double row_work =
        nn__network_work(network, row_values) + (double)(n_unknowns * n_unknowns);

    batch b = {network, request, .tile_rows = nn__min(nn__tile_rows(network), x->rows)};
    b.task_rows = nn__round_up((int64_t)(task_work / row_work) + 1, b.tile_rows);
    const int64_t n_tasks = nn__ceil_div(x->rows, b.task_rows);
    const int n_workers =
        (int)nn__min(nn__threads_for(row_work * (double)x->rows, request->threads), n_tasks);
    if (request->what == NN__INTERVALS)
        NN__TRY(nn__intervals_prepare(arena, fitted, request->level, &b.intervals));

    b.lanes = NN__NEW(arena, lane, n_workers);
    for (int i = 0; b.lanes && i < n_workers; i++) {
        b.lanes[i].reader =
            nn__reader_create(arena, x, network->kernels, &network->scaler, b.tile_rows, sparse);
        b.lanes[i].workspace = nn__workspace_create(arena, network, b.tile_rows, sparse);
        b.lanes[i].classes = NN__NEW(arena, int64_t, b.tile_rows);
        if (n_unknowns > 0)
            b.lanes[i].whitened = nn__grid_create(arena, b.tile_rows, n_unknowns);
    }
    nn__team *team = nn__team_create(arena, n_workers);
    NN__TRY(arena->status);
    nn__team_run(team, n_tasks, predict_task, &b);
    nn__team_stop(team);
    return b.saw_non_finite ? nn__fail_not_finite("x", x, network->scaler.scaling.fills) : NN_OK;
}

nn_status nn__predict(const nn__fitted *fitted, const nn__prediction *prediction)
{
    if (prediction->x->rows == 0)
        return NN_OK;
    nn__room room;
    nn__arena arena = prediction->x->rows == 1 ? nn__arena_in(&room) : (nn__arena){0};
    const nn_status status = run_batch(&arena, fitted, prediction);
    nn__arena_free(&arena);
    return status;
}

static nn_status run_row(const nn__network *network, const nn_matrix *row,
                         const nn__workspace *workspace, void *scaled, int64_t *label, void *scores)
{
    static const nn__rows first_row = {NULL, 0, 1};
    if (!network->kernels->convert(row, first_row, &network->scaler.scaling, scaled, 0))
        return nn__fail_not_finite("row", row, network->scaler.scaling.fills);
    const nn__tile tile = nn__forward(network, network->n_layers,
                                      &(nn__tile){.rows = 1, .values = scaled}, workspace);
    if (label) {
        nn__classes_of(network, &tile, label);
        *label = network->labels.values[*label];
    }
    if (scores)
        write_scores(network, &tile, &(nn_output){row->type, 1, nn__n_outputs(network), scores}, 0);
    return NN_OK;
}

nn_status nn__predict_row(const nn__network *network, const nn_matrix *row, int64_t *label,
                          void *scores)
{
    if (row->cols <= STACK_VALUES && nn__widest_layer(network) <= STACK_VALUES &&
        !nn__layer_is_sparse(network->layers)) {
        _Alignas(NN__PANEL_BYTES) double room[2][STACK_VALUES];
        return run_row(network, row, &(nn__workspace){{room[0], room[1]}, NULL}, room[1], label,
                       scores);
    }
    nn__arena arena = {0};
    const nn__workspace workspace = nn__workspace_create(&arena, network, 1, false);
    void *scaled =
        nn__allocate(&arena, 1, nn__stride(network->kernels, row->cols), network->kernels->size);
    const nn_status status =
        scaled ? run_row(network, row, &workspace, scaled, label, scores) : arena.status;
    nn__arena_free(&arena);
    return status;
}
