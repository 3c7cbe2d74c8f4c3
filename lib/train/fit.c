/* What a fit does for every kind of model, before and after the kind's own trainer. */
#include "data/copies.h"
#include "data/standardize.h"
#include "train/train.h"

#include <math.h>

nn__job nn__job_begin(const nn_model *model, const nn_fit_context *context)
{
    static const nn_fit_context no_context;
    return (nn__job){
        .model = model, .options = &model->options, .context = context ? context : &no_context};
}

nn_status nn__job_hire(nn__job *job, int64_t n_rows)
{
    /* A few rows are not worth even the system call that counts the CPUs. */
    if (n_rows > 16)
        job->team =
            nn__team_create(&job->scratch, nn__threads_for(INFINITY, job->options->threads));
    return job->scratch.status;
}

nn_status nn__job_end(nn__job *job, nn_model *model, nn_status status)
{
    if (status == NN_OK && job->fitted && job->fraction < 1) {
        const nn__report *report = &job->fitted->report;
        const double loss = report->losses ? report->losses[report->n_epochs - 1] : NAN;
        status = job->is_stopped ? NN_OK : nn__report_progress(job, 1, report->n_epochs, loss);
    }
    if (status == NN_OK && job->fitted)
        nn__model_adopt(model, &job->fitted);
    nn__fitted_destroy(job->fitted);
    nn__team_stop(job->team);
    nn__arena_free(&job->scratch);
    return status;
}

int32_t nn__choose_precision(const nn_model *model, const nn_matrix *x)
{
    /* With no ridge, output weights reach 1e8 and would magnify float32's rounding as much. */
    if (model->kind == NN_ELM && model->options.ridge == 0)
        return NN_F64;
    if (model->options.precision != NN__PRECISION_AUTO)
        return (int32_t)model->options.precision;
    return x->type == NN_F32 ? NN_F32 : NN_F64;
}

static nn__standardizing how_to_scale(const nn_model *model, int32_t precision)
{
    if (model->options.scale == NN__SCALE_NONE)
        return (nn__standardizing){0};
    /* An ELM's given layer is used as it is. Only float32 needs the offsets taken out of it. */
    if (model->kind == NN_ELM && model->given.n_layers > 0)
        return (nn__standardizing){.centers = precision == NN_F32};
    return (nn__standardizing){.centers = true, .scales = true, .limits = model->kind != NN_ELM};
}

/* Whether the fit judges itself by rows that it holds out. Under forgetting, each copy of a row has
 * its own age. */
static bool needs_distinct_rows(const nn__job *job)
{
    const nn__options *options = job->options;
    if (job->model->kind == NN_ELM)
        return job->mode == NN__FIT || options->forgetting == 1;
    return job->model->kind == NN_MLP && job->mode == NN__FIT &&
           (options->epochs == NN__AUTO || options->validation_fraction > 0);
}

nn_status nn__fit_afresh(nn__job *job, nn__dataset *data, int32_t precision)
{
    static nn__train_fn *const trainers[] = {
        [NN_PERCEPTRON] = nn__perceptron_fit, [NN_MLP] = nn__mlp_fit, [NN_ELM] = nn__elm_fit};
    const nn__options *options = job->options;
    NN__TRY(nn__check_layer_size(data->x.cols,
                                 options->hidden.units[0] * (job->model->kind == NN_MLP)));

    NN__TRY(nn__fitted_create(&job->fitted));
    nn__fitted *fitted = job->fitted;
    nn__network *network = &fitted->network;
    network->kernels = nn__kernels_for(precision);
    network->task = data->task;
    network->activation = options->activation;
    network->scaler = nn__scaler_create(&fitted->arena, data->x.cols, precision);
    network->scaler.scaling.fills = options->missing == NN__MISSING_MEAN;
    network->labels = nn__labels_copy(&fitted->arena, data->labels);
    if (data->task == NN__REGRESS)
        network->targets = nn__target_scaler_create(&fitted->arena, data->y.cols);
    NN__TRY(fitted->arena.status);

    fitted->is_scaled = options->scale == NN__SCALE_STANDARD;
    NN__TRY(nn__standardize_features(&job->scratch, job->team, data,
                                     how_to_scale(job->model, precision), &network->scaler));
    if (data->task == NN__REGRESS && fitted->is_scaled)
        NN__TRY(nn__standardize_targets(&job->scratch, data, network->targets));
    fitted->is_sparse = data->is_sparse;
    fitted->report.rows_seen = data->x.rows;
    fitted->state.random = (nn__random){options->seed};

    nn__dataset rows = *data;
    if (needs_distinct_rows(job))
        NN__TRY(nn__merge_copies(&job->scratch, &network->scaler, &rows));
    return trainers[job->model->kind](job, fitted, &rows);
}

static nn_status fit(nn__job *job, const nn_matrix *x, const nn_matrix *y)
{
    if (job->context->validation_x.format && job->model->kind != NN_MLP)
        return nn__fail(NN_ERROR_ARGUMENT, "only an MLP uses a validation set");
    nn__weighting weighting = job->context->weighting;
    weighting.balanced = job->options->class_weight == NN__BALANCED;
    nn__dataset data;
    NN__TRY(nn__dataset_open(&job->scratch, x, y, job->options->task, (nn__labels){0}, &weighting,
                             &data));
    if (data.labels.count == 1)
        return nn__fail(NN_ERROR_DATA,
                        "y has only one class, the label %lld: give rows of another too, or use "
                        "nn_partial_fit",
                        LLD(data.labels.values[0]));
    if (data.total_weight == 0)
        return nn__fail(NN_ERROR_DATA, "all the weights are zero: at least one must be positive");
    NN__TRY(nn__job_hire(job, x->rows));
    return nn__fit_afresh(job, &data, nn__choose_precision(job->model, x));
}

nn_status nn__fit(nn_model *model, const nn_matrix *x, const nn_matrix *y,
                  const nn_fit_context *context)
{
    nn__job job = nn__job_begin(model, context);
    NN__TRY(nn__job_end(&job, model, fit(&job, x, y)));
    nn__held_clear(&model->held);
    return NN_OK;
}
