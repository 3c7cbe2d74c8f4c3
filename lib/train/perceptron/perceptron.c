/* The perceptron: on each mistake, move the weights towards the row.
 *
 * The mean of the weights over all n steps is w - u / n, where u sums each update times the steps
 * before it. So averaging costs one more addition for each update, and nothing for other rows.
 *
 * In the textbook rule a tie goes to the lower class, so only rows of the higher one correct it,
 * and the mean leans their way. With scaling and averaging on, any tie is a mistake. */
#include "train/perceptron/perceptron.h"

#include "kernels/training/training.h"
#include "train/layers.h"
#include "train/training.h"

#include <math.h>
#include <string.h>

/* The rule is serial, so other threads help by reading the next round of tiles meanwhile. */
enum { TILE_BYTES = 32 * 1024, ROUND_TILES = 6 };

/* With patience = auto, an epoch is better if its share of mistakes is lower by `least_gain`.
 * More patience, or a smaller gain, buys a little accuracy with many more epochs. */
enum { PATIENCE = 3, SEPARABLE_PATIENCE = 100, MOST_EPOCHS = 10000 };
static const double least_gain = 0.002;

/* The predictor has the mean weights, and the rule goes on from these. */
typedef struct state {
    int64_t n_rows_visited;
    nn__layer *weights, *weighted_sum;
} state;

typedef struct tile {
    nn__reader reader;
    int64_t *classes;
    double *weights;
} tile;

typedef struct trainer {
    nn__job *job;
    nn__fitted *fitted;
    const nn__dataset *data;
    nn__perceptron rule;
    void *mean_weights; /* laid out like the rule's */
    int64_t *order;     /* the rows that have a weight */
    int64_t n_rows, tile_rows, report_rows;
    nn__team *team;
    int64_t round_tiles;
    tile tiles[2][ROUND_TILES];
} trainer;

/* In a round, task 0 learns the tiles of the round before, and the others read one each. */
typedef struct round_of_tiles {
    const trainer *trainer;
    nn__perceptron *rule;
    tile *ready, *next;
    int64_t n_ready, first, end;
} round_of_tiles;

/* A layer has a column for each output, and the rule a row. */
static void copy_from_layer(const trainer *t, const nn__layer *layer, void *rows)
{
    layer->kernels->transpose(nn__layer_panels(layer), layer->n_inputs + 1, layer->n_units,
                              nn__row_major(layer->kernels, rows, t->rule.stride));
}

static void copy_to_layer(const trainer *t, const void *rows, const nn__layer *layer)
{
    layer->kernels->transpose(nn__row_major(layer->kernels, rows, t->rule.stride), layer->n_units,
                              layer->n_inputs + 1, nn__layer_panels(layer));
}

static nn_status open_trainer(nn__job *job, nn__fitted *fitted, const nn__dataset *data, trainer *t)
{
    const nn__predictor *predictor = &fitted->predictor;
    const nn__kernels *kernels = predictor->kernels;
    const state *s = fitted->learner->state;
    nn__arena *arena = &job->scratch;
    const int64_t n_outputs = nn__n_outputs(predictor);
    const int64_t stride = nn__stride(kernels, predictor->layers->n_inputs + 1);
    const double row_work = 8 * nn__predictor_work(predictor, data->row_values);
    *t = (trainer){job, fitted, data,
                   .rule = {.n_inputs = predictor->layers->n_inputs,
                            .n_outputs = n_outputs,
                            .stride = stride,
                            .rate = job->options->learning_rate,
                            .ties_are_mistakes = job->options->average && nn__is_scaled(fitted),
                            .n_seen = s->n_rows_visited}};
    t->tile_rows = nn__min(nn__clamp(TILE_BYTES / (stride * kernels->size), 8, 512), data->x.rows);
    t->report_rows = nn__round_up((int64_t)(NN__WORK_BETWEEN_REPORTS / row_work) + 1, t->tile_rows);
    t->rule.weights = nn__allocate(arena, n_outputs, stride, kernels->size);
    t->rule.weighted_sum = nn__allocate(arena, n_outputs, stride, kernels->size);
    t->mean_weights = nn__allocate(arena, n_outputs, stride, kernels->size);
    t->order = nn__list_rows(arena, data);
    t->team = nn__job_workers(job, row_work * (double)data->x.rows) > 1 ? job->team : NULL;
    t->round_tiles = t->team ? ROUND_TILES : 1;
    for (int64_t k = 0; k < nn__min(2 * t->round_tiles, nn__ceil_div(data->x.rows, t->tile_rows));
         k++) {
        tile *next = &t->tiles[k / t->round_tiles][k % t->round_tiles];
        next->reader = nn__reader_create(arena, &data->x, kernels, &predictor->encoder,
                                         t->tile_rows, data->tiles);
        next->classes = NN__NEW(arena, int64_t, t->tile_rows);
        next->weights = NN__NEW(arena, double, t->tile_rows);
    }
    NN__TRY(arena->status);

    t->n_rows = data->n_weighted_rows;
    copy_from_layer(t, s->weights, t->rule.weights);
    copy_from_layer(t, s->weighted_sum, t->rule.weighted_sum);
    nn__clear_curves(fitted);
    return NN_OK;
}

static void learn_or_read(void *context, int64_t task, int worker)
{
    (void)worker;
    round_of_tiles *r = context;
    const trainer *t = r->trainer;
    if (task == 0) {
        for (const tile *x = r->ready; x < r->ready + r->n_ready; x++)
            nn__training_for(x->reader.kernels->type)
                ->perceptron(r->rule, &x->reader.tile, x->classes, x->weights);
        return;
    }
    tile *x = &r->next[task - 1];
    const int64_t first = r->first + (task - 1) * t->tile_rows;
    const nn__rows rows = {t->order, first, nn__min(t->tile_rows, r->end - first)};
    nn__read(&x->reader, rows);
    nn__read_classes(t->data, rows, x->classes, x->weights);
}

/* Applies `rule` to the rows from `first` up to `end` of the order. */
static void visit(trainer *t, nn__perceptron *rule, int64_t first, int64_t end)
{
    round_of_tiles r = {t, rule, .ready = t->tiles[1], .first = first, .end = end};
    for (int turn = 0; r.first < end || r.n_ready > 0; turn = !turn) {
        const int64_t n_next = nn__min(t->round_tiles, nn__ceil_div(end - r.first, t->tile_rows));
        r.next = t->tiles[turn];
        nn__team_run(t->team, 1 + n_next, learn_or_read, &r);
        r.ready = r.next;
        r.n_ready = n_next;
        r.first = nn__min(r.first + n_next * t->tile_rows, end);
    }
}

static nn_status run_epoch(trainer *t, int64_t most_epochs)
{
    nn__report *report = &t->fitted->report;
    if (t->job->options->shuffle)
        nn__shuffle(&t->fitted->learner->random, t->order, t->n_rows);
    t->rule.n_updates = 0;
    t->rule.weight_seen = t->rule.weight_wrong = 0;

    int64_t n_done = 0;
    while (n_done < t->n_rows && !t->job->is_stopped) {
        const int64_t first = n_done;
        n_done = nn__min(first + t->report_rows, t->n_rows);
        visit(t, &t->rule, first, n_done);
        const double epochs = (double)report->n_epochs + (double)n_done / (double)t->n_rows;
        if (n_done < t->n_rows)
            NN__TRY(nn__report_progress(t->job, t->data, epochs / (double)most_epochs, report));
    }
    NN__TRY(
        nn__extend_curve(t->fitted, &report->losses, t->rule.weight_wrong / t->rule.weight_seen));
    NN__TRY(nn__extend_curve(t->fitted, &report->updates, (double)t->rule.n_updates));
    return nn__finish_epoch(t->job, t->data, report, n_done < t->n_rows ? n_done : t->data->x.rows,
                            most_epochs);
}

static void average(const trainer *t)
{
    const nn__kernels *kernels = t->fitted->predictor.kernels;
    const double share = t->job->options->average ? 1 / (double)t->rule.n_seen : 0;
    for (int64_t i = 0; i < t->rule.n_outputs * t->rule.stride; i++)
        nn__put(kernels, t->mean_weights, i,
                nn__get(kernels, t->rule.weights, i) -
                    share * nn__get(kernels, t->rule.weighted_sum, i));
}

/* The last weights separate the rows, but their mean may not yet. Further epochs would make no
 * update and only draw the mean towards them, so count those epochs without running them. */
static void settle_average(trainer *t)
{
    const size_t size = t->rule.n_outputs * t->rule.stride * t->fitted->predictor.kernels->size;
    for (int doublings = 0; doublings < 12; doublings++, t->rule.n_seen *= 2) {
        average(t);
        nn__perceptron check = t->rule;
        check.weights = t->mean_weights;
        check.rate = 0;
        visit(t, &check, 0, t->n_rows);
        if (check.n_updates == 0)
            return;
    }
    memset(t->rule.weighted_sum, 0, size);
}

static nn_status close_trainer(const trainer *t)
{
    state *s = t->fitted->learner->state;
    average(t);
    copy_to_layer(t, t->mean_weights, t->fitted->predictor.layers);
    copy_to_layer(t, t->rule.weights, s->weights);
    copy_to_layer(t, t->rule.weighted_sum, s->weighted_sum);
    s->n_rows_visited = t->rule.n_seen;
    return nn__check_weights_sane(&t->fitted->predictor, t->rule.rate);
}

static bool has_stopped_improving(const trainer *t, int64_t *best_epoch)
{
    const nn__report *report = &t->fitted->report;
    const int64_t epoch = report->n_epochs - 1;
    int64_t patience = t->job->options->patience;
    double gain = 0;
    if (patience == NN__AUTO) {
        /* Separable classes soon leave only a few mistakes, which then take long to go. */
        const double few = 0.01 * (double)t->n_rows + 2 * (double)(t->rule.n_inputs + 1);
        const bool looks_separable = report->updates[*best_epoch] <= few;
        patience = looks_separable ? SEPARABLE_PATIENCE + *best_epoch : PATIENCE;
        gain = looks_separable ? 0 : least_gain;
    }
    if (report->losses[epoch] < report->losses[*best_epoch] - gain)
        *best_epoch = epoch;
    return patience > 0 && epoch - *best_epoch >= patience;
}

static nn_status train(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                       int64_t most_epochs)
{
    trainer t;
    NN__TRY(open_trainer(job, fitted, data, &t));
    for (int64_t best_epoch = 0; fitted->report.n_epochs < most_epochs && !job->is_stopped;) {
        NN__TRY(run_epoch(&t, most_epochs));
        if (t.rule.n_updates == 0 || has_stopped_improving(&t, &best_epoch))
            break;
    }
    if (t.rule.n_updates == 0 && job->options->average && data->role == NN__FIT)
        settle_average(&t);
    return close_trainer(&t);
}

static nn_status fit(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const int64_t epochs = job->options->epochs == NN__AUTO ? MOST_EPOCHS : job->options->epochs;
    NN__TRY(train(job, fitted, data, data->role == NN__FIT ? epochs : 1));
    return nn__calibrate_perceptron(job, fitted, data);
}

static nn_status update(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    trainer t;
    NN__TRY(open_trainer(job, fitted, data, &t));
    fitted->report.rows_seen += data->x.rows;
    NN__TRY(run_epoch(&t, 1));
    return close_trainer(&t);
}

static nn__needs needs(const nn__job *job, const nn__dataset *data, int32_t precision)
{
    (void)job, (void)data, (void)precision;
    return (nn__needs){.encoding = {.centers = true,
                                    .scales = true,
                                    .holds = true,
                                    .clips = true,
                                    .is_plain = true},
                       .warmup = true};
}

static nn_status create_layers(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    NN__TRY(nn__create_layers(job, fitted, &(nn__sizes){0}, nn__dataset_outputs(data)));
    return nn__adopt_given_layers(job, fitted);
}

static nn_status start(const nn__job *job, nn__fitted *fitted)
{
    (void)job;
    const nn__layer *layer = fitted->predictor.layers;
    *(state *)fitted->learner->state = (state){0, nn__layers_copy(&fitted->arena, layer, 1),
                                               nn__layers_like(&fitted->arena, layer, 1)};
    return fitted->arena.status;
}

nn_status nn__train_twin(const nn__job *job, const nn__fitted *fitted, const nn__dataset *data,
                         int64_t most_epochs, nn__fitted *twin)
{
    twin->predictor = fitted->predictor;
    twin->predictor.layers = nn__layers_like(&twin->arena, fitted->predictor.layers, 1);
    twin->report.scale = fitted->report.scale;
    NN__TRY(nn__add_learner(job->model, fitted->learner->random, twin));
    NN__TRY(start(job, twin));

    /* A job of its own keeps its epochs from the caller's callback. */
    nn__job quiet = nn__job_begin(job->model, NULL);
    quiet.team = job->team;
    const nn_status status = train(&quiet, twin, data, most_epochs);
    nn__arena_free(&quiet.scratch);
    return status;
}

/* Weights from before a class existed would outvote it, so the average starts anew. */
static nn_status add_classes(nn__fitted *fitted, const nn__output_source *sources)
{
    (void)sources;
    return start(NULL, fitted);
}

static nn_status add_inputs(nn__fitted *fitted, int64_t count)
{
    const state *s = fitted->learner->state;
    nn__layer *layers[] = {fitted->predictor.layers, s->weights, s->weighted_sum};
    for (int k = 0; k < NN__COUNT(layers); k++)
        nn__layer_insert_inputs(&fitted->arena, layers[k], layers[k]->n_inputs, count);
    return fitted->arena.status;
}

static void copy_state(nn__fitted *copy)
{
    state *s = copy->learner->state;
    s->weights = nn__layers_copy(&copy->arena, s->weights, 1);
    s->weighted_sum = nn__layers_copy(&copy->arena, s->weighted_sum, 1);
}

static void archive_state(nn__archive *archive, nn__fitted *fitted)
{
    state *s = fitted->learner->state;
    nn__archive_integer(archive, &s->n_rows_visited, 0, NN__MAX_COUNT, "number of steps");
    nn__archive_like(archive, &fitted->arena, fitted->predictor.layers, 1, &s->weights);
    nn__archive_like(archive, &fitted->arena, fitted->predictor.layers, 1, &s->weighted_sum);
}

const nn__learner_type nn__perceptron_learner = {.state_size = sizeof(state),
                                                 .resumes = true,
                                                 .is_calibrated = true,
                                                 .needs = needs,
                                                 .create_layers = create_layers,
                                                 .start = start,
                                                 .fit = fit,
                                                 .update = update,
                                                 .add_classes = add_classes,
                                                 .add_inputs = add_inputs,
                                                 .copy = copy_state,
                                                 .archive = archive_state};
