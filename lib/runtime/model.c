#include "runtime/model.h"

#include "runtime/training.h"

const nn__kind nn__kinds[] = {
    [NN_PERCEPTRON] = {"perceptron", 1, 1, NN__MAX_OUTPUTS, NN__DENSE_LAYER, "missing = mean"},
    [NN_MLP] = {"mlp", 2, NN__MAX_HIDDEN_LAYERS + 1, NN__MAX_MLP_UNITS, NN__GROUPED_LAYER,
                "hidden"},
    [NN_ELM] = {"elm", 2, 2, NN__MAX_ELM_UNITS, NN__SPARSE_LAYER, "init = normal"}};

nn_status nn__check_kind(int32_t kind)
{
    if (kind < NN_PERCEPTRON || kind > NN_ELM)
        return nn__fail(NN_ERROR_ARGUMENT, "the kind is %d, not NN_PERCEPTRON, NN_MLP or NN_ELM",
                        kind);
    return NN_OK;
}

nn_status nn__model_create(int32_t kind, nn_model **model)
{
    NN__TRY(nn__check_kind(kind));
    nn__arena arena = {0};
    *model = NN__NEW(&arena, nn_model, 1);
    NN__TRY(arena.status);
    **model = (nn_model){.arena = arena, .kind = kind, .options = nn__default_options(kind)};
    return nn__create_training(*model);
}

nn_status nn__model_copy(const nn_model *source, int32_t parts, nn_model **model)
{
    NN__TRY(nn__model_create(source->kind, model));
    nn_model *copy = *model;
    copy->options = source->options;
    for (const nn__names *list = source->names; list; list = list->next)
        NN__TRY(nn__names_set(&copy->names, list->key, list->strings, list->count));
    for (int64_t k = 0; k < source->categories.count; k++) {
        const nn__levels *levels = &source->categories.each[k];
        NN__TRY(nn__set_levels(&copy->categories, levels->column, levels->names, levels->count));
    }
    if (source->fitted)
        NN__TRY(nn__fitted_copy(source->fitted, &copy->fitted));
    return nn__copy_training(source, parts, copy);
}

void nn__model_destroy(nn_model *model)
{
    if (!model)
        return;
    nn__names_destroy(model->names);
    nn__categories_destroy(&model->categories);
    nn__fitted_destroy(model->fitted);
    nn__free_training(model);
    nn__arena arena = model->arena;
    nn__arena_free(&arena);
}

nn_status nn__model_deliver(nn_status status, nn_model **model)
{
    if (status != NN_OK) {
        nn__model_destroy(*model);
        *model = NULL;
    }
    return status;
}

nn_status nn__require_predictor(const nn_model *model)
{
    NN__REQUIRE(model);
    if (!model->fitted)
        return nn__fail(NN_ERROR_STATE, "the model is not fitted: call nn_fit, or set its layers");
    return NN_OK;
}

nn_status nn__require_solved(const nn_model *model)
{
    NN__TRY(nn__require_predictor(model));
    if (model->fitted->predictor.readiness == NN__AWAITS_ROWS)
        return nn__fail(NN_ERROR_STATE, "the model is not fitted: an empty clone needs rows");
    if (model->fitted->predictor.readiness == NN__SOLVE_DUE)
        return nn__fail(NN_ERROR_STATE,
                        "the model has rows that are not solved yet: call nn_solve");
    return NN_OK;
}

void nn__model_adopt(nn_model *model, nn__fitted **fitted)
{
    nn__fitted_destroy(model->fitted);
    model->fitted = *fitted;
    *fitted = NULL;
}
