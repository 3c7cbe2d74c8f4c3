/* Stacking two ELMs' factors gives the factor of all their rows. */
#include "train/classes.h"
#include "train/elm/elm.h"

static bool same_targets(const nn__predictor *a, const nn__predictor *b)
{
    if (a->output.task == NN__CLASSIFY)
        return true;
    bool same = nn__n_outputs(a) == nn__n_outputs(b);
    for (int64_t t = 0; same && a->output.task == NN__REGRESS && t < nn__n_outputs(a); t++)
        same = a->output.targets.center[t] == b->output.targets.center[t] &&
               a->output.targets.scale[t] == b->output.targets.scale[t];
    return same;
}

/* What two ELMs differ in, or NULL. */
static const char *difference(const nn__fitted *a, const nn__fitted *b)
{
    if (a->predictor.output.task != b->predictor.output.task)
        return "tasks";
    if (!nn__layer_equal(a->predictor.layers, b->predictor.layers))
        return "hidden layers";
    if (a->report.scale != b->report.scale ||
        !nn__encoder_equal(&a->predictor.encoder, &b->predictor.encoder,
                           a->predictor.kernels->type) ||
        !same_targets(&a->predictor, &b->predictor))
        return "scalers";
    bool same = a->report.ridge == b->report.ridge;
    for (int64_t t = 0;
         a->predictor.output.task != NN__CLASSIFY && t < nn__n_outputs(&a->predictor); t++)
        same &= nn__ridge_ratio(&a->report, t) == nn__ridge_ratio(&b->report, t);
    return same ? NULL : "ridges";
}

static nn_status check_mergeable(const nn_model *model)
{
    NN__TRY(nn__require_predictor(model));
    if (model->options.forgetting != 1)
        return nn__fail(NN_ERROR_STATE, "models with forgetting cannot be merged: their rows have "
                                        "no common order in time");
    if (model->options.class_weight == NN__BALANCED)
        return nn__fail(NN_ERROR_STATE,
                        "models with class_weight = balanced cannot be merged: each "
                        "has balanced only its own rows");
    return nn__require_learner(model->fitted);
}

static nn_status unite_classes(nn__job *job, nn__fitted *a, nn__fitted *b)
{
    nn__labels all = a->predictor.output.labels;
    const nn_matrix added =
        nn_matrix_i64(b->predictor.output.labels.values, b->predictor.output.labels.count, 1);
    NN__TRY(nn__labels_extend(&job->scratch, &added, &all));
    NN__TRY(nn__add_classes(job, a, all));
    return nn__add_classes(job, b, all);
}

static nn_status stack(nn__job *job, nn__fitted *fitted, nn__fitted *other)
{
    nn__elm *elm = nn__elm_of(fitted);
    const nn__elm *added = nn__elm_of(other);
    NN__TRY(nn__elm_factorize(fitted));
    NN__TRY(nn__elm_factorize(other));
    NN__TRY(unite_classes(job, fitted, other));
    const nn__grid workspace = nn__factor_workspace(&job->scratch, &elm->rows);
    NN__TRY(job->scratch.status);

    nn__factor_add_factor(&elm->rows, workspace, &added->rows);
    elm->weight += added->weight;
    for (int k = 0; k < 2; k++)
        fitted->predictor.output.calibration[k] +=
            (other->predictor.output.calibration[k] - fitted->predictor.output.calibration[k]) *
            added->weight / elm->weight;
    for (int64_t t = 0; t < nn__factor_targets(&elm->rows); t++)
        elm->unseen_error[t] += added->unseen_error[t];
    elm->least_ridge = fmax(elm->least_ridge, added->least_ridge);
    elm->is_fixed = true;
    nn__elm_enter(fitted, NN__ELM_UNSOLVED);
    fitted->report.rows_seen += other->report.rows_seen;
    fitted->report.rank = -1;
    return job->options->defer_solve ? nn__elm_check_finite(fitted) : nn__elm_solve(job, fitted);
}

nn_status nn__elm_merge(nn__job *job, const nn_model *other)
{
    NN__TRY(check_mergeable(job->model));
    NN__TRY(check_mergeable(other));
    const char *differing = difference(job->model->fitted, other->fitted);
    if (differing)
        return nn__fail(NN_ERROR_STATE,
                        "the models have different %s: merge NN_CLONE_EMPTY copies of one model",
                        differing);
    if (nn__elm_of(other->fitted)->state == NN__ELM_EMPTY)
        return NN_OK;

    NN__TRY(nn__copy_learnt(job->model, &job->fitted));
    nn__fitted *copy = NULL;
    nn_status status = nn__copy_learnt(other, &copy);
    if (status == NN_OK)
        status = stack(job, job->fitted, copy);
    nn__fitted_destroy(copy);
    return status;
}
