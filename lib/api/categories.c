/* The levels of category columns. */
#include "runtime/model.h"

#include <string.h>

/* A predictor knows levels by their codes, so those must keep their meaning. */
static nn_status check_growth(const nn__levels *old, int64_t column, const char *const *levels,
                              int64_t count)
{
    bool grows = old ? levels && count >= old->count : !levels;
    for (int64_t code = 0; grows && old && code < old->count; code++)
        grows = strcmp(old->names[code], levels[code]) == 0;
    return grows ? NN_OK
                 : nn__fail(NN_ERROR_STATE,
                            "the model is fitted, so column %lld can only gain levels after those "
                            "that it has: for other changes, create a new model",
                            LLD(column));
}

nn_status nn_set_categories(nn_model *model, int64_t column, const char *const *levels,
                            int64_t count)
{
    NN__REQUIRE(model);
    if (column < 0 || column >= NN__MAX_FEATURES || count < 0 || (count > 0 && !levels))
        return nn__fail(NN_ERROR_ARGUMENT, "column %lld cannot have %lld levels%s", LLD(column),
                        LLD(count), levels ? "" : " at NULL");
    if (count > NN__MAX_LEVELS)
        return nn__fail(NN_ERROR_LIMIT, "column %lld has %lld levels; the limit is %d", LLD(column),
                        LLD(count), NN__MAX_LEVELS);
    for (int64_t code = 0; code < count; code++)
        if (!levels[code])
            return nn__fail(NN_ERROR_ARGUMENT, "levels[%lld] is NULL", LLD(code));
    if (model->fitted)
        NN__TRY(check_growth(nn__find_levels(&model->categories, column), column, levels, count));
    return nn__set_levels(&model->categories, column, levels, count);
}

nn_status nn_get_categories(const nn_model *model, int64_t column, const char *const **levels,
                            int64_t *count)
{
    NN__REQUIRE(model);
    NN__REQUIRE(levels);
    NN__REQUIRE(count);
    const nn__levels *found = nn__find_levels(&model->categories, column);
    *levels = found ? found->names : NULL;
    *count = found ? found->count : 0;
    return NN_OK;
}

nn_status nn_category_code(const nn_model *model, int64_t column, const char *level, int64_t *code)
{
    NN__REQUIRE(model);
    NN__REQUIRE(level);
    NN__REQUIRE(code);
    const nn__levels *levels = nn__find_levels(&model->categories, column);
    if (!levels)
        return nn__fail(NN_ERROR_ARGUMENT, "column %lld is no category", LLD(column));
    *code = nn__code_of(levels, level);
    return NN_OK;
}
