/* What a stream and a warm start both do before they go on from a predictor. */
#include "train/classes.h"
#include "train/train.h"
#include "train/training.h"

static bool has_hidden_sizes(const nn__predictor *predictor, const nn__sizes *hidden)
{
    bool same = hidden->count == predictor->n_layers - 1;
    for (int64_t i = 0; same && i < hidden->count; i++)
        same = hidden->units[i] == nn__n_activated(&predictor->layers[i]);
    return same;
}

/* The key of an option that no longer fits the predictor, or NULL. */
static const char *changed_structure(const nn__job *job)
{
    const nn__options *options = job->options;
    const nn__report *report = &job->model->fitted->report;
    const nn__predictor *predictor = &job->model->fitted->predictor;
    const int32_t precision = predictor->kernels->type;
    const bool needs_float64 = nn__learner_type_of(job->model)
                                   ->needs(job, &(const nn__dataset){.role = NN__UPDATE}, precision)
                                   .float64;
    if (options->task != predictor->output.task)
        return "task";
    if (options->activation != predictor->layers->activation)
        return "activation";
    if (options->keep > 0 && options->keep != nn__n_activated(predictor->layers))
        return "keep";
    if (options->keep <= 0 && options->hidden.count > 0 &&
        !has_hidden_sizes(predictor, &options->hidden))
        return "hidden";
    if (options->members > 0 && options->members != predictor->encoder.tables.n_members)
        return "members";
    if (needs_float64 && precision != NN_F64)
        return "ridge";
    if (!needs_float64 && options->precision != NN__PRECISION_AUTO &&
        options->precision != precision)
        return "precision";
    if (report->scale == NN__SCALE_GIVEN)
        return NULL;
    if (options->scale != report->scale)
        return "scale";
    return options->missing != report->missing ? "missing" : NULL;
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
    return nn__learner_type_of(job->model)->resumes ? NN_OK : nn__require_learner(fitted);
}

nn_status nn__plan_for(const nn__job *job, const nn__fitted *fitted, const nn__dataset *data,
                       nn__growth *growth)
{
    const nn__learner_type *type = nn__learner_type_of(job->model);
    const bool may_grow = !type->is_fixed || !type->is_fixed(fitted);
    const bool has_own_layers =
        fitted->report.scale != NN__SCALE_GIVEN && job->model->training->given.n_layers == 0;
    *growth = (nn__growth){data,
                           &job->model->categories,
                           .scales_columns = may_grow,
                           .adds_levels = may_grow,
                           .flags_levels = !type->learns_tables,
                           .adds_gaps = may_grow && has_own_layers &&
                                        fitted->report.missing == NN__MISSING_AUTO};
    return nn__plan_growth(&fitted->predictor.encoder, growth);
}

nn_status nn__make_room_for(nn__job *job, nn__fitted *fitted, const nn__growth *growth,
                            nn__dataset *data)
{
    const nn__learner_type *type = nn__learner_type_of(job->model);
    nn__encoder *encoder = &fitted->predictor.encoder;
    if (!fitted->learner) {
        NN__TRY(nn__add_learner(job->model, (nn__random){job->options->seed}, fitted));
        NN__TRY(type->start(job, fitted));
    }
    NN__TRY(nn__add_classes(job, fitted, data->labels));
    if (nn__grows(growth)) {
        double **variation = &fitted->learner->variation;
        if (growth->scales_columns && !*variation)
            *variation = NN__NEW(&fitted->arena, double, 2 * data->x.cols);
        NN__TRY(fitted->arena.status);
        const int64_t n_shared = encoder->tables.n_shared;
        NN__TRY(nn__grow_encoder(&fitted->arena, growth, fitted->predictor.kernels->type,
                                 *variation, encoder));
        NN__TRY(nn__check_layer_size(encoder->tables.n_shared,
                                     fitted->predictor.layers->kind == NN__SPARSE_LAYER
                                         ? 1
                                         : fitted->predictor.layers->n_units));
        NN__TRY(type->add_inputs(fitted, encoder->tables.n_shared - n_shared));
    }
    data->tiles = fitted->report.is_sparse && encoder->tables.n_learnt == 0
                      ? NN__SPARSE_TILES
                      : nn__tiles_for(&data->x, encoder);
    data->row_values = data->tiles == NN__SPARSE_TILES
                           ? nn__stored_values(&data->x) / (double)data->x.rows
                           : (double)fitted->predictor.layers->n_inputs;
    return NN_OK;
}
