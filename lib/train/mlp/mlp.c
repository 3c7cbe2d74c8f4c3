/* The MLP's trainer: random weights, then epochs of descent, with early stopping if asked for. */
#include "data/view.h"
#include "train/mlp/recipe.h"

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
static void draw_weights(const nn__network *network, nn__random *random)
{
    for (int64_t k = 0; k < network->n_layers - (network->task == NN__REGRESS); k++) {
        const nn__layer *layer = &network->layers[k];
        const double bound = sqrt(6 / (double)(layer->n_inputs + layer->n_units));
        for (int64_t first = 0; first < layer->n_units; first += 8)
            for (int64_t i = 0; i <= layer->n_inputs; i++)
                for (int64_t j = first; j < nn__min(first + 8, layer->n_units); j++)
                    nn__layer_put(layer, i, j, bound * (2 * nn__random_uniform(random) - 1));
    }
}

static nn_status open_validation_set(nn__job *job, const nn__network *network,
                                     const nn__dataset *training, validation *v)
{
    const nn_matrix *x = &job->context->validation_x;
    const nn_matrix *y = &job->context->validation_y;
    if (x->cols != training->x.cols || y->cols != training->y.cols)
        return nn__fail(
            NN_ERROR_ARGUMENT,
            "the validation set has %lld and %lld columns, but x and y have %lld and %lld",
            LLD(x->cols), LLD(y->cols), LLD(training->x.cols), LLD(training->y.cols));
    NN__TRY(nn__check_values("validation x", x, NN__MAX_MAGNITUDE, network->scaler.scaling.fills));
    NN__TRY(nn__check_values("validation y", y, NN__MAX_MAGNITUDE, false));
    NN__TRY(
        nn__dataset_open(&job->scratch, x, y, training->task, training->labels, NULL, &v->data));
    if (v->data.labels.count != training->labels.count)
        return nn__fail(NN_ERROR_DATA, "the validation set has a label that y lacks");
    v->data.is_sparse = training->is_sparse;
    v->data.class_weights = training->class_weights;
    v->rows = (nn__rows){NULL, 0, x->rows};
    return NN_OK;
}

/* Takes the validation rows, if any, from the caller's set or from the end of `rows`. */
static nn_status open_validation(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                                 int64_t *order, int64_t *n_rows, validation *v)
{
    const nn__network *network = &fitted->network;
    if (job->context->validation_x.format) {
        NN__TRY(open_validation_set(job, network, data, v));
    } else if (job->options->validation_fraction > 0) {
        const int64_t n_held = (int64_t)ceil(job->options->validation_fraction * (double)*n_rows);
        if (n_held >= *n_rows)
            return nn__fail(NN_ERROR_DATA,
                            "validation_fraction leaves none of %lld rows to train on",
                            LLD(*n_rows));
        nn__shuffle(&fitted->state.random, order, *n_rows);
        *n_rows -= n_held;
        v->data = *data;
        v->rows = (nn__rows){order, *n_rows, n_held};
    } else {
        return NN_OK;
    }
    v->best_layers = nn__layers_copy(&job->scratch, network->layers, network->n_layers);
    return nn__backprop_create(&job->scratch, network, &v->data, VALIDATION_ROWS, NULL, 1,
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
        copy_weights(fitted->network.layers, v->best_layers, fitted->network.n_layers);
    }
    return nn__extend_curve(fitted, &report->validation_losses, loss);
}

static nn_status run_epoch(nn__job *job, nn__fitted *fitted, nn__descent *descent)
{
    const nn__recipe *recipe = &descent->recipe;
    const double row_work =
        3 * nn__network_work(&fitted->network, nn__row_values(descent->backprop.data));
    nn__descent_begin_epoch(descent);
    do {
        nn__descent_advance(descent, descent->n_rows_done + 1 +
                                         (int64_t)(NN__WORK_BETWEEN_REPORTS / row_work));
        if (nn__descent_loss(descent) == INFINITY)
            return nn__fail_diverged(recipe->learning_rate);
        NN__TRY(nn__report_within_epoch(job, &fitted->report, descent->n_rows_done, descent->n_rows,
                                        recipe->epochs));
    } while (descent->n_rows_done < descent->n_rows && !job->is_stopped);
    return nn__extend_curve(fitted, &fitted->report.losses, nn__descent_loss(descent));
}

static nn_status train(nn__job *job, nn__fitted *fitted, nn__descent *descent, validation *v)
{
    const nn__recipe *recipe = &descent->recipe;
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
        NN__TRY(nn__report_epoch(job, report, recipe->epochs));
    } while (report->n_epochs < recipe->epochs && !job->is_stopped &&
             (v->rows.count == 0 || patience == 0 || report->n_epochs - v->best_epoch <= patience));

    if (v->rows.count > 0)
        copy_weights(v->best_layers, fitted->network.layers, fitted->network.n_layers);
    return nn__check_weights_sane(&fitted->network, recipe->learning_rate);
}

static nn_status descend(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    int64_t n_rows = data->n_weighted_rows;
    int64_t *order = nn__list_rows(&job->scratch, data);
    NN__TRY(job->scratch.status);
    validation v = {0};
    if (job->mode == NN__FIT)
        NN__TRY(open_validation(job, fitted, data, order, &n_rows, &v));

    const bool is_update = job->mode == NN__UPDATE;
    nn__recipe recipe =
        nn__mlp_recipe(job, &fitted->network, data, is_update ? fitted->report.rows_seen : n_rows);
    if (job->mode == NN__FIT && job->options->epochs == NN__AUTO &&
        job->options->weight_decay == NN__AUTO)
        NN__TRY(nn__search_weight_decay(job, fitted, data, order, n_rows, &recipe));

    nn__descent descent;
    NN__TRY(nn__descent_create(job, fitted, data, recipe, order, n_rows, false, &descent));
    return train(job, fitted, &descent, &v);
}

nn_status nn__mlp_fit(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const nn__sizes hidden = nn__mlp_hidden_sizes(job, data);
    NN__TRY(nn__create_layers(fitted, &hidden, nn__dataset_outputs(data)));
    draw_weights(&fitted->network, &fitted->state.random);
    NN__TRY(nn__adopt_given_layers(job, fitted));
    return descend(job, fitted, data);
}

nn_status nn__mlp_update(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    fitted->report.rows_seen += data->x.rows;
    return descend(job, fitted, data);
}
