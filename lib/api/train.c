/* What a fit borrows, and layers and labels that are set by hand. train/ defines the fits. */
#include "train/job.h"

#include "train/training.h"

#include <string.h>

nn_status nn_fit_context_create(nn_fit_context **context)
{
    NN__REQUIRE(context);
    nn__arena arena = {0};
    *context = NN__NEW(&arena, nn_fit_context, 1);
    NN__TRY(arena.status);
    (*context)->arena = arena;
    return NN_OK;
}

void nn_fit_context_destroy(nn_fit_context *context)
{
    if (context) {
        nn__arena arena = context->arena;
        nn__arena_free(&arena);
    }
}

nn_status nn_fit_context_set_weights(nn_fit_context *context, const nn_matrix *weights)
{
    NN__REQUIRE(context);
    nn_matrix column = {0};
    if (weights)
        NN__TRY(nn__check_vector("weights", weights, &column));
    context->weighting.rows = column;
    return NN_OK;
}

nn_status nn_fit_context_set_class_weights(nn_fit_context *context, const nn_matrix *labels,
                                           const nn_matrix *weights)
{
    NN__REQUIRE(context);
    nn__weighting weighting = {.rows = context->weighting.rows};
    if (labels || weights) {
        NN__TRY(nn__check_vector("class labels", labels, &weighting.class_labels));
        NN__TRY(nn__check_vector("class weights", weights, &weighting.classes));
    }
    context->weighting = weighting;
    return NN_OK;
}

nn_status nn_fit_context_set_groups(nn_fit_context *context, const nn_matrix *groups)
{
    NN__REQUIRE(context);
    nn_matrix column = {0};
    if (groups)
        NN__TRY(nn__check_vector("groups", groups, &column));
    context->groups = column;
    return NN_OK;
}

nn_status nn_fit_context_set_validation(nn_fit_context *context, const nn_matrix *x,
                                        const nn_matrix *y)
{
    NN__REQUIRE(context);
    if (x || y) {
        NN__REQUIRE(x);
        NN__REQUIRE(y);
        NN__TRY(nn__check_features("validation x", x));
        NN__TRY(nn__check_dense("validation y", y));
        if (x->rows != y->rows || x->rows == 0)
            return nn__fail(NN_ERROR_ARGUMENT,
                            "validation x has %lld rows and validation y has %lld, but they need "
                            "the same, and at least one",
                            LLD(x->rows), LLD(y->rows));
    }
    context->validation_x = x ? *x : (nn_matrix){0};
    context->validation_y = y ? *y : (nn_matrix){0};
    return NN_OK;
}

nn_status nn_fit_context_set_progress(nn_fit_context *context, nn_progress_fn progress, void *user)
{
    NN__REQUIRE(context);
    context->progress = progress;
    context->user = user;
    return NN_OK;
}

nn_status nn_set_layer(nn_model *model, int64_t layer, const nn_matrix *weights,
                       const nn_matrix *biases)
{
    NN__REQUIRE(model);
    nn_matrix column;
    NN__TRY(nn__check_dense("weights", weights));
    NN__TRY(nn__check_vector("biases", biases, &column));
    if (weights->rows == 0 || weights->cols == 0 || column.rows != weights->cols)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "weights is %lld x %lld and there are %lld biases, but a layer needs an "
                        "input, a unit, and a bias for each column",
                        LLD(weights->rows), LLD(weights->cols), LLD(column.rows));
    if (weights->rows > NN__MAX_FEATURES)
        return nn__fail(NN_ERROR_LIMIT, "weights has %lld rows; the limit is %lld",
                        LLD(weights->rows), LLD(NN__MAX_FEATURES));
    return nn__model_set_layer(model, layer, weights, &column);
}

nn_status nn_set_labels(nn_model *model, const nn_matrix *labels)
{
    NN__TRY(nn__require_predictor(model));
    NN__SCRATCH arena = {0};
    const nn__labels old = model->fitted->predictor.output.labels;
    nn__labels new_labels;
    NN__TRY(nn__labels_read(&arena, labels, &new_labels));
    if (new_labels.count != old.count || old.count == 0)
        return nn__fail(NN_ERROR_ARGUMENT, "there are %lld labels, but the model has %lld classes",
                        LLD(new_labels.count), LLD(old.count));
    int64_t *held = model->training->warmup.targets;
    for (int64_t i = 0; i < model->training->warmup.n_rows; i++)
        held[i] = new_labels.values[nn__find_class(old, held[i])];
    memcpy(old.values, new_labels.values, new_labels.count * sizeof *new_labels.values);
    return NN_OK;
}
