/* nn_fit, nn_merge and nn_solve, for every kind of model. */
#include "train/train.h"
#include "train/training.h"

#include <math.h>

int32_t nn__choose_precision(const nn__job *job, const nn__dataset *data)
{
    const nn__needs needs = nn__learner_type_of(job->model)->needs(job, data, NN_F64);
    if (needs.float64)
        return NN_F64;
    if (job->options->precision != NN__PRECISION_AUTO)
        return (int32_t)job->options->precision;
    return data->x.type == NN_F32 || needs.prefers_float32 ? NN_F32 : NN_F64;
}

static nn_status start_and_fit(nn__job *job, nn__dataset data, bool creates_layers)
{
    const nn__learner_type *type = nn__learner_type_of(job->model);
    nn__fitted *fitted = job->fitted;
    fitted->report.rows_seen = data.x.rows;
    fitted->report.validation_error = NAN;
    if (creates_layers)
        NN__TRY(type->create_layers(job, fitted, &data));
    NN__TRY(type->start(job, fitted));
    return type->fit(job, fitted, &data);
}

nn_status nn__fit_afresh(nn__job *job, nn__dataset *data, int32_t precision)
{
    const nn__options *options = job->options;
    const nn__needs needs = nn__learner_type_of(job->model)->needs(job, data, precision);
    if (data->x.format == NN_DENSE)
        NN__TRY(nn__check_layer_size(data->x.cols, needs.dense_units));
    NN__TRY(nn__fitted_create(&job->fitted));
    nn__fitted *fitted = job->fitted;
    nn__predictor *predictor = &fitted->predictor;
    predictor->kernels = nn__kernels_for(precision);
    predictor->encoder = nn__encoder_create(&fitted->arena, data->x.cols, precision);
    predictor->output = nn__output_create(&fitted->arena, data->task, data->labels, data->y.cols);
    NN__TRY(nn__add_learner(job->model, (nn__random){options->seed}, fitted));

    fitted->report.scale = options->scale;
    fitted->report.missing = options->missing;
    nn__encoding how = needs.encoding;
    how.centers &= nn__is_scaled(fitted);
    how.scales &= nn__is_scaled(fitted);
    how.is_given = job->model->training->given.n_layers > 0;
    how.missing = options->missing;
    NN__TRY(nn__fit_encoder(&fitted->arena, job->team, data, &job->model->categories, how,
                            precision, &predictor->encoder));
    if (data->task == NN__REGRESS && nn__is_scaled(fitted))
        NN__TRY(nn__standardize_targets(&job->scratch, data, predictor->output.targets));
    fitted->report.is_sparse = data->tiles == NN__SPARSE_TILES;
    return start_and_fit(job, *data, true);
}

static nn_status fit(nn__job *job, const nn_matrix *x, const nn_matrix *y)
{
    const nn_model *model = job->model;
    if (job->context->validation_x.format && !nn__learner_type_of(model)->takes_validation)
        return nn__fail(NN_ERROR_ARGUMENT, "only an MLP uses a validation set");
    nn__weighting weighting = job->context->weighting;
    weighting.balanced = job->options->class_weight == NN__BALANCED;

    const bool is_warm = nn__starts_warm(job);
    nn__dataset data;
    NN__TRY(is_warm ? nn__open_further_rows(job, x, y, &weighting, &data)
                    : nn__dataset_open(&job->scratch, x, y, job->options->task, (nn__labels){0},
                                       &weighting, &data));
    if (data.labels.count == 1)
        return nn__fail(NN_ERROR_DATA,
                        "y has only one class, the label %lld: give rows of another too, or use "
                        "nn_partial_fit",
                        LLD(data.labels.values[0]));
    if (data.total_weight == 0)
        return nn__fail(NN_ERROR_DATA, "all the weights are zero: at least one must be positive");
    NN__TRY(nn__job_add_threads(job, x->rows));
    if (!is_warm)
        return nn__fit_afresh(job, &data, nn__choose_precision(job, &data));

    nn__growth growth;
    NN__TRY(nn__plan_for(job, model->fitted, &data, &growth));
    NN__TRY(nn__copy_learnt(model, &job->fitted));
    NN__TRY(nn__make_room_for(job, job->fitted, &growth, &data));
    return start_and_fit(job, data, false);
}

nn_status nn_fit(nn_model *model, const nn_matrix *x, const nn_matrix *y,
                 const nn_fit_context *context)
{
    NN__REQUIRE(model);
    nn__job job = nn__job_begin(model, context);
    NN__TRY(nn__job_end(&job, model, fit(&job, x, y)));
    nn__warmup_clear(&model->training->warmup);
    return NN_OK;
}

nn_status nn_merge(nn_model *model, const nn_model *other)
{
    NN__REQUIRE(model);
    NN__REQUIRE(other);
    if (model == other)
        return nn__fail(NN_ERROR_ARGUMENT, "a model cannot be merged with itself");
    const nn_model *odd = nn__learner_type_of(model)->merge ? other : model;
    if (!nn__learner_type_of(odd)->merge)
        return nn__fail(NN_ERROR_STATE, "only ELMs can be merged, not a %s",
                        nn__kinds[odd->kind].name);
    nn__job job = nn__job_begin(model, NULL);
    NN__TRY(nn__job_end(&job, model, nn__learner_type_of(model)->merge(&job, other)));
    if (other->fitted->report.rows_seen > 0) /* a refit on the warm-up's rows would lose these */
        nn__warmup_clear(&model->training->warmup);
    return NN_OK;
}

nn_status nn_solve(nn_model *model)
{
    NN__TRY(nn__require_predictor(model));
    if (model->fitted->predictor.readiness != NN__SOLVE_DUE)
        return nn__require_solved(model);
    nn__job job = nn__job_begin(model, NULL);
    const nn_status status = nn__copy_learnt(model, &job.fitted);
    return nn__job_end(&job, model,
                       status != NN_OK ? status
                                       : nn__learner_type_of(model)->solve(&job, job.fitted));
}
