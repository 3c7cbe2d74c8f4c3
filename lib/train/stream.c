/* nn_partial_fit, for every kind of model.
 *
 * A scaler and a hidden layer chosen from a handful of rows would be poor for ever. So a young
 * stream holds its rows, and starts again from all of them each time they have doubled. */
#include "data/standardize.h"
#include "data/view.h"
#include "train/calibrate.h"
#include "train/classes.h"
#include "train/elm/elm.h"
#include "train/train.h"

#include <float.h>

static bool has_hidden_sizes(const nn__network *network, const nn__sizes *hidden)
{
    bool same = hidden->count == network->n_layers - 1;
    for (int64_t i = 0; same && i < hidden->count; i++)
        same = hidden->units[i] == network->layers[i].n_units;
    return same;
}

/* The key of an option that no longer fits the network, or NULL. */
static const char *changed_structure(const nn_model *model)
{
    const nn__options *options = &model->options;
    const nn__fitted *fitted = model->fitted;
    const nn__network *network = &fitted->network;
    const bool is_trained =
        fitted->report.rows_seen > 0 && model->given.n_layers < network->n_layers;
    const bool needs_float64 = model->kind == NN_ELM && options->ridge == 0;
    if (options->task != network->task)
        return "task";
    if (options->activation != network->activation)
        return "activation";
    if (options->hidden.count > 0 && !has_hidden_sizes(network, &options->hidden))
        return "hidden";
    if (needs_float64 && network->kernels->type != NN_F64)
        return "ridge";
    if (!needs_float64 && options->precision != NN__PRECISION_AUTO &&
        options->precision != network->kernels->type)
        return "precision";
    if (is_trained && (options->scale == NN__SCALE_STANDARD) != fitted->is_scaled)
        return "scale";
    if (is_trained && (options->missing == NN__MISSING_MEAN) != network->scaler.scaling.fills)
        return "missing";
    return NULL;
}

/* Reads all rows, and fails at a value that is not finite. */
static nn_status read_all(nn__arena *arena, const nn_matrix *x, const nn__scaler *scaler)
{
    if (x->format == NN_DENSE && x->rows == 1) /* not worth a reader */
        return nn__check_values("x", x, DBL_MAX, scaler->scaling.fills);
    const int64_t tile_rows = nn__clamp(4096 / x->cols, 1, x->rows);
    nn__reader reader = nn__reader_create(arena, x, nn__kernels_for(NN_F64), scaler, tile_rows,
                                          nn__is_thin_csr(x, scaler));
    NN__TRY(arena->status);
    for (int64_t first = 0; first < x->rows; first += tile_rows)
        if (!nn__read(&reader, (nn__rows){NULL, first, nn__min(tile_rows, x->rows - first)}))
            return nn__fail_not_finite("x", x, scaler->scaling.fills);
    return NN_OK;
}

static nn_status check_continuation(nn__job *job, const nn__dataset *data)
{
    const nn__network *network = &job->model->fitted->network;
    if (data->x.cols != network->scaler.n_features)
        return nn__fail(NN_ERROR_ARGUMENT, "x has %lld columns, but the model has %lld features",
                        LLD(data->x.cols), LLD(network->scaler.n_features));
    if (data->task != NN__CLASSIFY && data->y.cols != nn__n_outputs(network))
        return nn__fail(NN_ERROR_ARGUMENT, "y has %lld columns, but the model has %lld outputs",
                        LLD(data->y.cols), LLD(nn__n_outputs(network)));
    if (job->model->kind == NN_ELM)
        NN__TRY(nn__elm_require_state(job->model->fitted));
    return read_all(&job->scratch, &data->x, &network->scaler);
}

/* Changes `fitted`, which is a copy unless nothing here can fail half-way. */
static nn_status update(nn__job *job, nn__fitted *fitted, nn__dataset data, bool wakes)
{
    static nn__train_fn *const trainers[] = {[NN_PERCEPTRON] = nn__perceptron_update,
                                             [NN_MLP] = nn__mlp_update,
                                             [NN_ELM] = nn__elm_update};
    nn__network *network = &fitted->network;
    job->mode = NN__UPDATE;
    data.is_sparse = fitted->is_sparse || nn__is_thin_csr(&data.x, &network->scaler);

    /* Scores from before a row is learnt are honest ones to calibrate on. */
    nn__link link = nn__link_of(fitted);
    if (job->model->kind != NN_MLP && data.task != NN__REGRESS && !fitted->state.elm.is_solve_due &&
        data.labels.count == network->labels.count)
        NN__TRY(nn__calibrate_on_rows(job, network, &data, &link));

    if (data.labels.count != network->labels.count)
        NN__TRY(nn__add_classes(job, fitted, data.labels));
    if (wakes) {
        if (!fitted->state.watch)
            fitted->state.watch = NN__NEW(&fitted->arena, double, 2 * data.x.cols);
        NN__TRY(fitted->arena.status);
        NN__TRY(nn__wake_columns(&job->scratch, &data, &network->scaler, fitted->state.watch));
    }
    NN__TRY(trainers[job->model->kind](job, fitted, &data));
    nn__set_link(fitted, &link);
    return NN_OK;
}

static nn_status continue_stream(nn__job *job, nn_model *model, const nn__dataset *data)
{
    /* While rows are held, the next refit will notice a column that has begun to vary. An ELM that
     * is made for merging keeps its scaler as it keeps its ridge. */
    const bool is_shard = model->kind == NN_ELM && model->fitted->state.elm.rows_at_choice == 0;
    const bool wakes = model->held.n_rows == 0 && !is_shard &&
                       nn__disturbs_constant_columns(data, &model->fitted->network.scaler);
    if (model->kind == NN_ELM && !wakes && nn__elm_update_is_safe(job, model->fitted, data))
        return update(job, model->fitted, *data, false);
    NN__TRY(nn__fitted_copy(model->fitted, NN_CLONE_ALL, &job->fitted));
    return update(job, job->fitted, *data, wakes);
}

static nn_status replay(nn__job *job, nn_model *model, const nn__dataset *data, int64_t n_taken)
{
    nn__dataset held;
    NN__TRY(
        nn__held_open(&model->held, &job->scratch, data->x.cols, data->task, data->labels, &held));
    job->mode = NN__REPLAY;
    NN__TRY(nn__fit_afresh(job, &held, model->fitted->network.kernels->type));
    /* Rows of no weight are counted, but not held. */
    job->fitted->report.rows_seen = model->fitted->report.rows_seen + n_taken;

    const nn__dataset rest = nn__dataset_slice(data, n_taken, data->x.rows - n_taken);
    if (rest.total_weight == 0)
        return NN_OK;
    return update(job, job->fitted, rest,
                  nn__disturbs_constant_columns(&rest, &job->fitted->network.scaler));
}

/* Sets *keeps_holding if the stream is still young after these rows. */
static nn_status learn(nn__job *job, nn_model *model, nn__dataset *data, bool *keeps_holding)
{
    nn__held *held = &model->held;
    const int64_t n_rows = data->x.rows;
    const int64_t room = nn__max(job->options->warmup_rows - held->n_rows, 0);

    if (job->mode == NN__FIRST_ROWS) {
        /* An MLP with no scaler has nothing to choose again. */
        *keeps_holding =
            n_rows < room && (model->kind != NN_MLP || job->options->scale != NN__SCALE_NONE);
        NN__TRY(nn__job_hire(job, n_rows));
        NN__TRY(nn__fit_afresh(job, data, nn__choose_precision(model, &data->x)));
        return *keeps_holding ? nn__held_append(held, &job->scratch, data) : NN_OK;
    }
    if (held->n_rows > 0) {
        const nn__dataset taken = nn__dataset_slice(data, 0, nn__min(n_rows, room));
        NN__TRY(nn__check_values("x", &taken.x, NN__MAX_MAGNITUDE, true));
        NN__TRY(nn__held_append(held, &job->scratch, &taken));
        *keeps_holding = n_rows < room;
        if (!*keeps_holding || held->n_rows >= 2 * held->n_rows_at_refit) {
            NN__TRY(nn__job_hire(job, held->n_rows + n_rows));
            return replay(job, model, data, taken.x.rows);
        }
    }
    NN__TRY(nn__job_hire(job, n_rows));
    return continue_stream(job, model, data);
}

static nn_status partial_fit(nn__job *job, nn_model *model, const nn_matrix *x, const nn_matrix *y,
                             bool *keeps_holding)
{
    if (job->context->validation_x.format)
        return nn__fail(NN_ERROR_ARGUMENT, "nn_partial_fit uses no validation set");
    if (job->options->class_weight == NN__BALANCED)
        return nn__fail(NN_ERROR_OPTION, "class_weight = balanced needs all the rows at once: give "
                                         "nn_partial_fit the class weights instead");

    /* An ELM whose layers were set has no rows behind it, so it starts from its hidden layer. */
    const bool continues =
        model->fitted && (model->kind != NN_ELM || model->fitted->report.rows_seen > 0 ||
                          model->fitted->state.elm.rows.grid.values);
    const char *changed = continues ? changed_structure(model) : NULL;
    if (changed)
        return nn__fail(NN_ERROR_STATE,
                        "the option %s has changed since the model was fitted: set it back, or "
                        "call nn_fit",
                        changed);

    nn__dataset data;
    NN__TRY(nn__dataset_open(&job->scratch, x, y, job->options->task,
                             continues ? model->fitted->network.labels : (nn__labels){0},
                             &job->context->weighting, &data));
    if (continues)
        NN__TRY(check_continuation(job, &data));
    job->mode = continues ? NN__UPDATE : NN__FIRST_ROWS;
    if (data.total_weight == 0)
        return NN_OK;

    const int64_t n_seen = continues ? model->fitted->report.rows_seen : 0;
    NN__TRY(learn(job, model, &data, keeps_holding));
    if (job->is_stopped && *keeps_holding) {
        /* The next refit must not learn the rows that this call did not reach. */
        const int64_t n_done = job->fitted->report.rows_seen - n_seen;
        model->held.n_rows -=
            nn__dataset_slice(&data, n_done, data.x.rows - n_done).n_weighted_rows;
    }
    return NN_OK;
}

nn_status nn__partial_fit(nn_model *model, const nn_matrix *x, const nn_matrix *y,
                          const nn_fit_context *context)
{
    nn__held *held = &model->held;
    const int64_t n_held = held->n_rows;
    bool keeps_holding = n_held > 0;
    nn__job job = nn__job_begin(model, context);
    nn__room room;
    if (x && x->rows == 1)
        job.scratch = nn__arena_in(&room);
    const nn_status status =
        nn__job_end(&job, model, partial_fit(&job, model, x, y, &keeps_holding));

    if (status != NN_OK)
        held->n_rows = n_held;
    else if (!keeps_holding)
        nn__held_clear(held);
    else if (job.mode != NN__UPDATE)
        held->n_rows_at_refit = held->n_rows;
    return status;
}
