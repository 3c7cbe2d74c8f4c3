/* Saving, loading and exporting. */
#include "export/c_source.h"
#include "platform/disk.h"
#include "runtime/file.h"

#include <string.h>

enum { LONGEST_PREFIX = 48 };

nn_status nn_model_save_memory(const nn_model *model, void *bytes, int64_t capacity, int64_t *size)
{
    NN__REQUIRE(model);
    NN__REQUIRE(size);
    *size = nn__encode(model, NULL);
    if (bytes && capacity < *size)
        return nn__fail(NN_ERROR_ARGUMENT, "the buffer has %lld bytes, but the model needs %lld",
                        LLD(capacity), LLD(*size));
    if (bytes)
        nn__encode(model, bytes);
    return NN_OK;
}

nn_status nn_model_load_memory(const void *bytes, int64_t size, nn_model **model)
{
    NN__REQUIRE(model);
    *model = NULL;
    NN__REQUIRE(bytes);
    return nn__model_deliver(nn__decode(bytes, size, model), model);
}

nn_status nn_model_save(const nn_model *model, const char *path)
{
    NN__REQUIRE(model);
    NN__REQUIRE(path);
    NN__SCRATCH arena = {0};
    char *bytes = NN__NEW(&arena, char, nn__encode(model, NULL));
    NN__TRY(arena.status);
    return nn__write_file(path, bytes, nn__encode(model, bytes));
}

nn_status nn_model_load(const char *path, nn_model **model)
{
    NN__REQUIRE(model);
    *model = NULL;
    NN__REQUIRE(path);
    NN__SCRATCH arena = {0};
    void *bytes = NULL;
    int64_t size = 0;
    NN__TRY(nn__read_file(&arena, path, NN__FILE_HEADER, nn__check_header, &bytes, &size));
    return nn_model_load_memory(bytes, size, model);
}

nn_status nn_export_c(const nn_model *model, const char *prefix, const char *path)
{
    static const char allowed[] = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    NN__TRY(nn__require_solved(model));
    NN__REQUIRE(prefix);
    NN__REQUIRE(path);
    const size_t length = strspn(prefix, allowed);
    if (length == 0 || length > LONGEST_PREFIX || prefix[length] ||
        strchr("_0123456789", prefix[0]))
        return nn__fail(NN_ERROR_ARGUMENT,
                        "the prefix \"%.60s\" must be a letter, then letters, digits or _, and at "
                        "most %d long",
                        prefix, LONGEST_PREFIX);
    return nn__export_c(model, prefix, path);
}
