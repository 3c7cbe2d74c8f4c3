/* Making, copying and naming models. */
#include "runtime/model.h"

nn_status nn_model_create(int32_t kind, nn_model **model)
{
    NN__REQUIRE(model);
    *model = NULL;
    return nn__model_deliver(nn__model_create(kind, model), model);
}

void nn_model_destroy(nn_model *model)
{
    nn__model_destroy(model);
}

nn_status nn_model_clone(const nn_model *model, int32_t parts, nn_model **copy)
{
    NN__REQUIRE(copy);
    *copy = NULL;
    NN__REQUIRE(model);
    if (parts < NN_CLONE_ALL || parts > NN_CLONE_EMPTY)
        return nn__fail(NN_ERROR_ARGUMENT, "parts is %d, which is none of NN_CLONE_*", parts);
    if (parts == NN_CLONE_SERVING)
        NN__TRY(nn__require_solved(model));
    if (parts == NN_CLONE_EMPTY)
        NN__TRY(nn__require_predictor(model));
    return nn__model_deliver(nn__model_copy(model, parts, copy), copy);
}

nn_status nn_set_names(nn_model *model, const char *list, const char *const *names, int64_t count)
{
    NN__REQUIRE(model);
    NN__REQUIRE(list);
    if (count < 0 || count > NN__MAX_FEATURES)
        return nn__fail(count < 0 ? NN_ERROR_ARGUMENT : NN_ERROR_LIMIT,
                        "count is %lld, but must be 0 to %lld", LLD(count), LLD(NN__MAX_FEATURES));
    for (int64_t i = 0; i < count; i++)
        if (!names || !names[i])
            return nn__fail(NN_ERROR_ARGUMENT, "names[%lld] is NULL", LLD(i));
    return nn__names_set(&model->names, list, names, count);
}

nn_status nn_get_names(const nn_model *model, const char *list, const char *const **names,
                       int64_t *count)
{
    NN__REQUIRE(model);
    NN__REQUIRE(list);
    NN__REQUIRE(names);
    NN__REQUIRE(count);
    const nn__names *found = nn__names_find(model->names, list);
    *names = found ? found->strings : NULL;
    *count = found ? found->count : 0;
    return NN_OK;
}
