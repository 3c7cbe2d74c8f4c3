#include "model/predict.h"

#include "base/team.h"
#include "data/view.h"
#include "model/interval.h"

#include <float.h>
#include <stdatomic.h>

/* A single row whose layers are no wider than this lives on the stack. */
enum { STACK_VALUES = 1024 };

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
    bool is_sparse, transposes;
    int64_t tile_rows;
    int n_workers;
    lane *lanes; /* one for each worker */
    atomic_bool saw_non_finite;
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

static double target_of(const nn__network *network, const nn__tile *scores, int64_t i, int64_t j)
{
    return nn__tile_get(network->kernels, scores, i, j) * network->targets.scale[j] +
           network->targets.center[j];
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
            store_finite(output, first + i, j, nn__tile_get(network->kernels, tile, i, j));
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

static void write_predictions(const nn__network *network, const nn__tile *scores, int64_t *classes,
                              const nn_output *output, int64_t first)
{
    const nn_output out = *output;
    if (network->task == NN__REGRESS) {
        write_scores(network, scores, output, first);
    } else if (network->task == NN__CLASSIFY) {
        nn__classes_of(network, scores, classes);
        write_labels(network->labels.values, classes, scores->rows, out, first);
    } else {
        for (int64_t i = 0; i < scores->rows; i++)
            for (int64_t j = 0; j < out.cols; j++)
                nn__store_integer(out.values, out.type, (first + i) * out.cols + j,
                                  nn__tile_get(network->kernels, scores, i, j) > 0);
    }
}

static void write_probabilities(const nn__network *network, const nn__tile *scores,
                                const nn_output *output, int64_t first)
{
    /* Two classes have the scores -s and s. The one class of a young stream is certain. */
    const nn__kernels *kernels = network->kernels;
    const int64_t n_classes = network->labels.count;
    for (int64_t i = 0; n_classes == 2 && i < scores->rows; i++) {
        const double score = nn__tile_get(kernels, scores, i, 0);
        nn__put(kernels, scores->values, nn__tile_offset(scores, i, 0), -score);
        nn__put(kernels, scores->values, nn__tile_offset(scores, i, 1), score);
    }
    const bool is_softmax = n_classes == 1 || n_classes > 2;
    if (scores->is_transposed)
        kernels->probabilities_transposed(scores->values, output->cols, network->link, is_softmax);
    else
        kernels->probabilities(scores->values, scores->stride, scores->rows, output->cols,
                               network->link, is_softmax);
    write_values(network, scores, output, first);
}

static void write_intervals(const batch *b, const lane *self, const nn__tile *scores, int64_t first)
{
    /* An ELM's hidden values are still in the workspace. */
    const nn__network *network = b->network;
    const nn__tile hidden = {scores->rows, self->workspace.tiles[0],
                             .stride = nn__stride(network->kernels, network->layers[0].n_units)};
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

static void predict_tile(batch *b, lane *self, int64_t first)
{
    const nn__network *network = b->network;
    const nn__prediction *request = b->request;
    const nn_output *output = request->output;
    const nn__rows rows = {NULL, first, nn__min(b->tile_rows, request->x->rows - first)};
    if (!nn__read(&self->reader, rows)) {
        b->saw_non_finite = true;
        return;
    }
    const nn__tile tile = nn__forward(network, network->n_layers - (request->what == NN__HIDDEN),
                                      &self->reader.tile, &self->workspace);
    switch (request->what) {
    case NN__PREDICTIONS: write_predictions(network, &tile, self->classes, output, first); break;
    case NN__SCORES: write_scores(network, &tile, output, first); break;
    case NN__PROBABILITIES: write_probabilities(network, &tile, output, first); break;
    case NN__HIDDEN: write_values(network, &tile, output, first); break;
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
    lane self = b->lanes[worker];

    for (int64_t first = 0; first < n_rows && !b->saw_non_finite;) {
        const int64_t share = nn__round_up((n_rows - first) / (4 * b->n_workers) + 1, b->tile_rows);
        first = atomic_fetch_add(&b->n_claimed, share);
        const int64_t end = nn__min(first + share, n_rows);
        for (; first < end && !b->saw_non_finite; first += b->tile_rows)
            predict_tile(b, &self, first);
    }
}

static int64_t n_unknowns(const batch *b)
{
    return b->request->what == NN__INTERVALS ? b->network->layers[0].n_units + 1 : 0;
}

/* Chooses the kind of tile, its rows, and the number of workers. */
static void plan(batch *b)
{
    const nn__network *network = b->network;
    const nn_matrix *x = b->request->x;
    const bool needs_hidden = b->request->what == NN__HIDDEN || b->request->what == NN__INTERVALS;
    const int64_t transposed_rows = nn__transposed_rows(network->kernels);
    b->is_sparse = nn__is_thin_csr(x, &network->scaler);
    b->transposes = !b->is_sparse && !needs_hidden && x->rows >= transposed_rows &&
                    nn__gains_by_transposing(network);
    b->tile_rows = b->transposes ? transposed_rows : nn__min(nn__tile_rows(network), x->rows);

    const double row_values =
        b->is_sparse ? nn__stored_values(x) / (double)x->rows : (double)x->cols;
    const double row_work = nn__network_work(network, row_values) -
                            (b->transposes ? nn__padding_work(network) : 0) +
                            (double)(n_unknowns(b) * n_unknowns(b));
    b->n_workers = (int)nn__min(nn__threads_for(row_work * (double)x->rows, b->request->threads),
                                nn__ceil_div(x->rows, b->tile_rows));
}

static lane lane_create(nn__arena *arena, const batch *b)
{
    const nn__network *network = b->network;
    lane self = {.reader = nn__reader_create(arena, b->request->x, network->kernels,
                                             &network->scaler, b->tile_rows, b->is_sparse)};
    self.reader.transposes = b->transposes;
    self.workspace = nn__workspace_create(arena, network, b->tile_rows, b->is_sparse);
    self.classes = NN__NEW(arena, int64_t, b->tile_rows);
    if (n_unknowns(b) > 0)
        self.whitened = nn__grid_create(arena, b->tile_rows, n_unknowns(b));
    return self;
}

static nn_status run_batch(nn__arena *arena, const nn__fitted *fitted,
                           const nn__prediction *request)
{
    batch b = {.network = &fitted->network, .request = request};
    plan(&b);
    if (request->what == NN__INTERVALS)
        NN__TRY(nn__intervals_prepare(arena, fitted, request->level, &b.intervals));

    b.lanes = NN__NEW(arena, lane, b.n_workers);
    for (int i = 0; b.lanes && i < b.n_workers; i++)
        b.lanes[i] = lane_create(arena, &b);
    nn__team *team = nn__team_create(arena, b.n_workers);
    NN__TRY(arena->status);
    nn__team_run(team, b.n_workers, predict_task, &b);
    nn__team_stop(team);
    return b.saw_non_finite ? nn__fail_not_finite("x", request->x, b.network->scaler.scaling.fills)
                            : NN_OK;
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
