/* The MLP's learner: random weights, then epochs of descent, with early stopping if asked for. */
#include "train/classes.h"
#include "train/layers.h"
#include "train/mlp/recipe.h"
#include "train/training.h"

#include <math.h>
#include <string.h>

enum { VALIDATION_ROWS = 240, LEAST_PATIENCE = 10 };

typedef struct validation {
    nn__dataset data;
    nn__rows rows; /* none if there is no validation */
    nn__backprop backprop;
    nn__layer *best_layers;
    int64_t best_epoch;
} validation;

/* Glorot's uniform draw. Biases get one too, so that the units' planes do not all cross at 0. A
 * regressor's output layer stays 0: it starts at the targets' mean, and keeps to a constant one. */
static void draw_weights(const nn__predictor *predictor, nn__random *random)
{
    for (int64_t k = 0; k < predictor->n_layers - (predictor->output.task == NN__REGRESS); k++) {
        const nn__layer *layer = &predictor->layers[k];
        const double bound = sqrt(6 / (double)(layer->n_inputs + layer->n_units));
        for (int64_t first = 0; first < layer->n_units; first += 8)
            for (int64_t i = 0; i <= layer->n_inputs; i++)
                for (int64_t j = first; j < nn__min(first + 8, layer->n_units); j++)
                    nn__layer_put(layer, i, j, bound * (2 * nn__random_uniform(random) - 1));
    }
}

static nn_status open_validation_set(nn__job *job, const nn__predictor *predictor,
                                     const nn__dataset *training, validation *v)
{
    const nn_matrix *x = &job->context->validation_x;
    const nn_matrix *y = &job->context->validation_y;
    if (x->cols != training->x.cols || y->cols != training->y.cols)
        return nn__fail(
            NN_ERROR_ARGUMENT,
            "the validation set has %lld and %lld columns, but x and y have %lld and %lld",
            LLD(x->cols), LLD(y->cols), LLD(training->x.cols), LLD(training->y.cols));
    NN__TRY(nn__check_values("validation x", x, NN__MAX_MAGNITUDE,
                             nn__nan_rule_of(&predictor->encoder)));
    NN__TRY(nn__check_values("validation y", y, NN__MAX_MAGNITUDE, NN__NAN_REFUSED));
    NN__TRY(
        nn__dataset_open(&job->scratch, x, y, training->task, training->labels, NULL, &v->data));
    if (v->data.labels.count != training->labels.count)
        return nn__fail(NN_ERROR_DATA, "the validation set has a label that y lacks");
    v->data.tiles = training->tiles;
    v->data.class_weights = training->class_weights;
    v->rows = (nn__rows){NULL, 0, x->rows};
    return NN_OK;
}

/* Takes the validation rows, if any, from the caller's set or from the end of `rows`. */
static nn_status open_validation(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                                 int64_t *order, int64_t *n_rows, validation *v)
{
    const nn__predictor *predictor = &fitted->predictor;
    if (job->context->validation_x.format) {
        NN__TRY(open_validation_set(job, predictor, data, v));
    } else if (job->options->validation_fraction > 0) {
        const int64_t n_held = (int64_t)ceil(job->options->validation_fraction * (double)*n_rows);
        if (n_held >= *n_rows)
            return nn__fail(NN_ERROR_DATA,
                            "validation_fraction leaves none of %lld rows to train on",
                            LLD(*n_rows));
        nn__shuffle(&fitted->learner->random, order, *n_rows);
        *n_rows -= n_held;
        v->data = *data;
        v->rows = (nn__rows){order, *n_rows, n_held};
    } else {
        return NN_OK;
    }
    v->best_layers = nn__layers_copy(&job->scratch, predictor->layers, predictor->n_layers);
    return nn__backprop_create(&job->scratch, predictor, &v->data, VALIDATION_ROWS, NULL, 1,
                               &v->backprop);
}

static void copy_weights(const nn__layer *source, const nn__layer *target, int64_t n_layers)
{
    for (int64_t i = 0; i < n_layers; i++)
        memcpy(target[i].packed, source[i].packed,
               nn__packed_size(&source[i]) * source[i].kernels->size);
}

static nn_status validate(nn__fitted *fitted, validation *v)
{
    nn__report *report = &fitted->report;
    const double loss = nn__backprop_loss(&v->backprop, v->rows) / (double)v->rows.count;
    if (!(loss >= report->validation_error)) {
        report->validation_error = loss;
        v->best_epoch = report->n_epochs;
        copy_weights(fitted->predictor.layers, v->best_layers, fitted->predictor.n_layers);
    }
    return nn__extend_curve(fitted, &report->validation_losses, loss);
}

static nn_status run_epoch(nn__job *job, nn__fitted *fitted, nn__descent *descent)
{
    const nn__recipe *recipe = &descent->recipe;
    const double row_work =
        3 * nn__predictor_work(&fitted->predictor, nn__row_values(descent->backprop.data));
    nn__descent_begin_epoch(descent);
    do {
        nn__descent_advance(descent, descent->n_rows_done + 1 +
                                         (int64_t)(NN__WORK_BETWEEN_REPORTS / row_work));
        if (nn__descent_loss(descent) == INFINITY)
            return nn__fail_diverged(recipe->learning_rate);
        const double epochs = (double)fitted->report.n_epochs +
                              (double)descent->n_rows_done / (double)descent->n_rows;
        if (descent->n_rows_done < descent->n_rows)
            NN__TRY(nn__report_progress(job, descent->backprop.data,
                                        epochs / (double)recipe->epochs, &fitted->report));
    } while (descent->n_rows_done < descent->n_rows && !job->is_stopped);
    return nn__extend_curve(fitted, &fitted->report.losses, nn__descent_loss(descent));
}

static nn_status train(nn__job *job, nn__fitted *fitted, nn__descent *descent, validation *v)
{
    const nn__recipe *recipe = &descent->recipe;
    const nn__dataset *data = descent->backprop.data;
    nn__report *report = &fitted->report;

    /* Under a schedule the loss falls most at the end, so the default is slow to give up. */
    int64_t patience = job->options->patience;
    if (patience == NN__AUTO)
        patience = nn__max(LEAST_PATIENCE, recipe->has_schedule ? recipe->epochs / 3 : 0);

    nn__clear_curves(fitted);
    report->weight_decay = recipe->weight_decay;
    do {
        NN__TRY(run_epoch(job, fitted, descent));
        if (v->rows.count > 0)
            NN__TRY(validate(fitted, v));
        NN__TRY(nn__finish_epoch(job, data, report,
                                 descent->n_rows_done < descent->n_rows ? descent->n_rows_done
                                                                        : data->x.rows,
                                 recipe->epochs));
    } while (report->n_epochs < recipe->epochs && !job->is_stopped &&
             (v->rows.count == 0 || patience == 0 || report->n_epochs - v->best_epoch <= patience));

    if (v->rows.count > 0)
        copy_weights(v->best_layers, fitted->predictor.layers, fitted->predictor.n_layers);
    return nn__check_weights_sane(&fitted->predictor, recipe->learning_rate);
}

static nn_status descend(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    int64_t n_rows = data->n_weighted_rows;
    int64_t *order = nn__list_rows(&job->scratch, data);
    NN__TRY(job->scratch.status);
    validation v = {0};
    if (data->role == NN__FIT)
        NN__TRY(open_validation(job, fitted, data, order, &n_rows, &v));

    const bool is_update = data->role == NN__UPDATE;
    nn__recipe recipe = nn__mlp_recipe(job, &fitted->predictor, data,
                                       is_update ? fitted->report.rows_seen : n_rows);
    if (data->role == NN__FIT && job->options->epochs == NN__AUTO &&
        job->options->weight_decay == NN__AUTO)
        NN__TRY(nn__search_weight_decay(job, fitted, data, order, n_rows, &recipe));

    nn__descent descent;
    NN__TRY(nn__descent_create(job, fitted, data, recipe, order, n_rows, false, &descent));
    return train(job, fitted, &descent, &v);
}

static nn__needs needs(const nn__job *job, nn__role role, int32_t precision)
{
    (void)precision;
    const nn__options *options = job->options;
    return (nn__needs){.dense_units = options->hidden.units[0],
                       .scaling = {true, true, true, job->model->training->given.n_layers > 0},
                       .distinct_rows = role == NN__FIT && (options->epochs == NN__AUTO ||
                                                            options->validation_fraction > 0),
                       .warmup = options->scale != NN__SCALE_NONE};
}

static nn_status create_layers(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const nn__sizes hidden = nn__mlp_hidden_sizes(job, data);
    NN__TRY(nn__create_layers(job, fitted, &hidden, nn__dataset_outputs(data)));
    draw_weights(&fitted->predictor, &fitted->learner->random);
    return nn__adopt_given_layers(job, fitted);
}

static nn_status start(const nn__job *job, nn__fitted *fitted)
{
    const nn__predictor *predictor = &fitted->predictor;
    nn__mlp state = {0, job->options->optimizer,
                     .first_moments =
                         nn__layers_like(&fitted->arena, predictor->layers, predictor->n_layers)};
    if (state.optimizer == NN__ADAM)
        state.second_moments =
            nn__layers_like(&fitted->arena, predictor->layers, predictor->n_layers);
    *(nn__mlp *)fitted->learner->state = state;
    return fitted->arena.status;
}

static nn_status update(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    if (((const nn__mlp *)fitted->learner->state)->optimizer != job->options->optimizer)
        NN__TRY(start(job, fitted));
    fitted->report.rows_seen += data->x.rows;
    return descend(job, fitted, data);
}

static nn_status add_classes(nn__fitted *fitted, const nn__output_source *sources)
{
    const nn__mlp *state = fitted->learner->state;
    const int64_t last = fitted->predictor.n_layers - 1;
    const int64_t n_outputs = nn__n_outputs(&fitted->predictor);
    nn__remap_outputs(&fitted->arena, &state->first_moments[last], sources, n_outputs, false);
    if (state->optimizer == NN__ADAM)
        nn__remap_outputs(&fitted->arena, &state->second_moments[last], sources, n_outputs, true);
    return fitted->arena.status;
}

static void copy_state(nn__fitted *copy)
{
    nn__mlp *state = copy->learner->state;
    const int64_t n_layers = copy->predictor.n_layers;
    state->first_moments = nn__layers_copy(&copy->arena, state->first_moments, n_layers);
    state->second_moments = nn__layers_copy(&copy->arena, state->second_moments, n_layers);
}

static void archive_state(nn__archive *archive, nn__fitted *fitted)
{
    nn__mlp *state = fitted->learner->state;
    nn__archive_integer(archive, &state->n_steps, 0, NN__MAX_COUNT, "number of steps");
    nn__archive_integer(archive, &state->optimizer, 0, NN__SGD, "optimizer");
    nn__archive_like_layers(archive, fitted, &state->first_moments);
    if (state->optimizer == NN__ADAM)
        nn__archive_like_layers(archive, fitted, &state->second_moments);
}

const nn__learner_type nn__mlp_learner = {.state_size = sizeof(nn__mlp),
                                          .resumes = true,
                                          .takes_validation = true,
                                          .needs = needs,
                                          .create_layers = create_layers,
                                          .start = start,
                                          .fit = descend,
                                          .update = update,
                                          .add_classes = add_classes,
                                          .copy = copy_state,
                                          .archive = archive_state};
