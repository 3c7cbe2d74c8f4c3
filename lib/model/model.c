#include "model/model.h"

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
    return NN_OK;
}

nn_status nn__model_copy(const nn_model *source, int32_t parts, nn_model **model)
{
    NN__TRY(nn__model_create(source->kind, model));
    nn_model *copy = *model;
    copy->options = source->options;
    for (const nn__names *list = source->names; list; list = list->next)
        NN__TRY(nn__names_set(&copy->names, list->key, list->strings, list->count));
    if (source->fitted)
        NN__TRY(nn__fitted_copy(source->fitted, parts, &copy->fitted));
    if (parts != NN_CLONE_ALL)
        return NN_OK;

    nn__given *given = &copy->given;
    given->n_layers = source->given.n_layers;
    given->layers = nn__layers_copy(&given->arena, source->given.layers, given->n_layers);
    NN__TRY(given->arena.status);
    return nn__held_copy(&source->held, &copy->held);
}

void nn__model_destroy(nn_model *model)
{
    if (!model)
        return;
    nn__names_destroy(model->names);
    nn__arena_free(&model->given.arena);
    nn__fitted_destroy(model->fitted);
    nn__held_clear(&model->held);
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

nn_status nn__require_network(const nn_model *model)
{
    NN__REQUIRE(model);
    if (!model->fitted)
        return nn__fail(NN_ERROR_STATE, "the model is not fitted: call nn_fit, or set its layers");
    return NN_OK;
}

nn_status nn__require_solved(const nn_model *model)
{
    NN__TRY(nn__require_network(model));
    if (!model->fitted->state.elm.is_solve_due)
        return NN_OK;
    if (model->fitted->report.rows_seen == 0)
        return nn__fail(NN_ERROR_STATE, "the model is not fitted: an empty clone needs rows");
    return nn__fail(NN_ERROR_STATE, "the model has rows that are not solved yet: call nn_solve");
}

void nn__model_adopt(nn_model *model, nn__fitted **fitted)
{
    nn__fitted_destroy(model->fitted);
    model->fitted = *fitted;
    *fitted = NULL;
}
