/* nn_merge and nn_solve. Stacking two ELMs' factors gives the factor of all their rows. */
#include "train/classes.h"
#include "train/elm/elm.h"
#include "train/train.h"

static bool same_targets(const nn__network *a, const nn__network *b)
{
    if (a->task == NN__CLASSIFY)
        return true;
    bool same = nn__n_outputs(a) == nn__n_outputs(b);
    for (int64_t t = 0; same && a->task == NN__REGRESS && t < nn__n_outputs(a); t++)
        same = a->targets.center[t] == b->targets.center[t] &&
               a->targets.scale[t] == b->targets.scale[t];
    return same;
}

/* What two ELMs differ in, or NULL. */
static const char *difference(const nn__fitted *a, const nn__fitted *b)
{
    if (a->network.task != b->network.task)
        return "tasks";
    if (a->network.activation != b->network.activation ||
        !nn__layer_equal(a->network.layers, b->network.layers))
        return "hidden layers";
    if (a->is_scaled != b->is_scaled || !nn__scaler_equal(&a->network.scaler, &b->network.scaler) ||
        !same_targets(&a->network, &b->network))
        return "scalers";
    return a->state.elm.ridge != b->state.elm.ridge ? "ridges" : NULL;
}

static nn_status check_mergeable(const nn_model *model)
{
    if (model->kind != NN_ELM)
        return nn__fail(NN_ERROR_STATE, "only ELMs can be merged, not a %s",
                        nn__kind_names[model->kind]);
    NN__TRY(nn__require_network(model));
    if (model->options.forgetting != 1)
        return nn__fail(NN_ERROR_STATE, "models with forgetting cannot be merged: their rows have "
                                        "no common order in time");
    if (model->options.class_weight == NN__BALANCED)
        return nn__fail(NN_ERROR_STATE,
                        "models with class_weight = balanced cannot be merged: each "
                        "has balanced only its own rows");
    return nn__elm_require_state(model->fitted);
}

static nn_status unite_classes(nn__job *job, nn__fitted *a, nn__fitted *b)
{
    nn__labels all = a->network.labels;
    const nn_matrix added = nn_matrix_i64(b->network.labels.values, b->network.labels.count, 1);
    NN__TRY(nn__labels_extend(&job->scratch, &added, &all));
    if (a->network.labels.count != all.count)
        NN__TRY(nn__add_classes(job, a, all));
    return b->network.labels.count != all.count ? nn__add_classes(job, b, all) : NN_OK;
}

static nn_status stack(nn__job *job, nn__fitted *fitted, nn__fitted *other)
{
    nn__elm_state *elm = &fitted->state.elm;
    const nn__elm_state *added = &other->state.elm;
    NN__TRY(nn__elm_factorize_state(fitted));
    NN__TRY(nn__elm_factorize_state(other));
    NN__TRY(unite_classes(job, fitted, other));
    const nn__grid workspace = nn__factor_workspace(&job->scratch, &elm->rows);
    NN__TRY(job->scratch.status);

    nn__factor_add_factor(&elm->rows, workspace, &added->rows);
    elm->weight += added->weight;
    for (int k = 0; k < 2; k++)
        fitted->network.link[k] +=
            (other->network.link[k] - fitted->network.link[k]) * added->weight / elm->weight;
    for (int64_t t = 0; elm->unseen_error && t < nn__factor_targets(&elm->rows); t++)
        elm->unseen_error[t] += added->unseen_error[t];
    elm->damped_ridge = 0;
    elm->rows_at_choice = 0;
    elm->is_solve_due = true;
    fitted->report.rows_seen += other->report.rows_seen;
    fitted->report.rank = -1;
    return job->options->defer_solve ? nn__elm_check_finite(fitted) : nn__elm_solve(job, fitted);
}

static nn_status merge(nn__job *job, const nn_model *other, nn__fitted **copy)
{
    NN__TRY(nn__fitted_copy(job->model->fitted, NN_CLONE_ALL, &job->fitted));
    NN__TRY(nn__fitted_copy(other->fitted, NN_CLONE_ALL, copy));
    return stack(job, job->fitted, *copy);
}

nn_status nn__merge(nn_model *model, const nn_model *other)
{
    if (model == other)
        return nn__fail(NN_ERROR_ARGUMENT, "a model cannot be merged with itself");
    NN__TRY(check_mergeable(model));
    NN__TRY(check_mergeable(other));
    const char *differing = difference(model->fitted, other->fitted);
    if (differing)
        return nn__fail(NN_ERROR_STATE,
                        "the models have different %s: merge NN_CLONE_EMPTY copies of one model",
                        differing);
    if (other->fitted->report.rows_seen == 0)
        return NN_OK;

    nn__job job = nn__job_begin(model, NULL);
    nn__fitted *copy = NULL;
    const nn_status status = nn__job_end(&job, model, merge(&job, other, &copy));
    nn__fitted_destroy(copy);
    if (status == NN_OK)
        nn__held_clear(&model->held); /* a refit on those alone would lose the merged rows */
    return status;
}

static nn_status solve(nn__job *job)
{
    NN__TRY(nn__fitted_copy(job->model->fitted, NN_CLONE_ALL, &job->fitted));
    return nn__elm_solve(job, job->fitted);
}

nn_status nn__solve(nn_model *model)
{
    NN__TRY(nn__require_network(model));
    if (!model->fitted->state.elm.is_solve_due || model->fitted->report.rows_seen == 0)
        return nn__require_solved(model);
    nn__job job = nn__job_begin(model, NULL);
    return nn__job_end(&job, model, solve(&job));
}
