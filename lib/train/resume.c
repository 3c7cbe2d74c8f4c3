/* What a stream and a warm start both do before they go on from a predictor. */
#include "train/classes.h"
#include "train/train.h"

static bool has_hidden_sizes(const nn__predictor *predictor, const nn__sizes *hidden)
{
    bool same = hidden->count == predictor->n_layers - 1;
    for (int64_t i = 0; same && i < hidden->count; i++)
        same = hidden->units[i] == predictor->layers[i].n_units;
    return same;
}

/* The key of an option that no longer fits the predictor, or NULL. */
static const char *changed_structure(const nn__job *job)
{
    const nn__options *options = job->options;
    const nn__report *report = &job->model->fitted->report;
    const nn__predictor *predictor = &job->model->fitted->predictor;
    const int32_t precision = predictor->kernels->type;
    const bool needs_float64 =
        nn__learner_type_of(job->model)->needs(job, NN__UPDATE, precision).float64;
    if (options->task != predictor->output.task)
        return "task";
    if (options->activation != predictor->layers->activation)
        return "activation";
    if (options->hidden.count > 0 && !has_hidden_sizes(predictor, &options->hidden))
        return "hidden";
    if (needs_float64 && precision != NN_F64)
        return "ridge";
    if (!needs_float64 && options->precision != NN__PRECISION_AUTO &&
        options->precision != precision)
        return "precision";
    if (report->scale == NN__SCALE_GIVEN)
        return NULL;
    if (options->scale != report->scale)
        return "scale";
    return (options->missing == NN__MISSING_MEAN) != predictor->encoder.scaling.fills ? "missing"
                                                                                      : NULL;
}

nn_status nn__open_further_rows(nn__job *job, const nn_matrix *x, const nn_matrix *y,
                                const nn__weighting *weighting, nn__dataset *data)
{
    const nn__fitted *fitted = job->model->fitted;
    const nn__predictor *predictor = &fitted->predictor;
    const char *changed = changed_structure(job);
    if (changed)
        return nn__fail(
            NN_ERROR_STATE,
            "the option %s has changed since the model was fitted: set it back, or fit afresh",
            changed);
    NN__TRY(nn__dataset_open(&job->scratch, x, y, predictor->output.task, predictor->output.labels,
                             weighting, data));
    if (x->cols != predictor->encoder.n_features)
        return nn__fail(NN_ERROR_ARGUMENT, "x has %lld columns, but the model has %lld features",
                        LLD(x->cols), LLD(predictor->encoder.n_features));
    if (data->task != NN__CLASSIFY && y->cols != nn__n_outputs(predictor))
        return nn__fail(NN_ERROR_ARGUMENT, "y has %lld columns, but the model has %lld outputs",
                        LLD(y->cols), LLD(nn__n_outputs(predictor)));
    if (!nn__learner_type_of(job->model)->resumes)
        NN__TRY(nn__require_learner(fitted));
    if (fitted->report.is_sparse || nn__is_thin_csr(x, &predictor->encoder))
        data->tiles = NN__SPARSE_TILES;
    return nn__check_values("x", x, NN__MAX_MAGNITUDE, nn__nan_rule_of(&predictor->encoder));
}

nn_status nn__make_room_for(nn__job *job, nn__fitted *fitted, const nn__dataset *data,
                            bool scales_columns)
{
    if (!fitted->learner) {
        NN__TRY(nn__add_learner(job->model, (nn__random){job->options->seed}, fitted));
        NN__TRY(nn__learner_type_of(job->model)->start(job, fitted));
    }
    NN__TRY(nn__add_classes(job, fitted, data->labels));
    if (!scales_columns)
        return NN_OK;
    double **variation = &fitted->learner->variation;
    if (!*variation)
        *variation = NN__NEW(&fitted->arena, double, 2 * data->x.cols);
    NN__TRY(fitted->arena.status);
    return nn__scale_varying_columns(&job->scratch, data, &fitted->predictor.encoder, *variation);
}
