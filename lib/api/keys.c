/* Setting and reading by key. */
#include "api/results.h"
#include "runtime/view.h"

#include <string.h>

/* The index of a read-only key of this kind, or -1. */
static int64_t find_result(int32_t kind, const char *key)
{
    for (int64_t i = 0; nn__result_key(i); i++)
        if ((nn__result_key(i)->kinds & 1 << kind) && strcmp(nn__result_key(i)->name, key) == 0)
            return i;
    return -1;
}

static nn_status refuse_key(int32_t kind, const char *key)
{
    if (find_result(kind, key) >= 0)
        return nn__fail(NN_ERROR_OPTION, "%s is read-only%s", key,
                        strcmp(key, "n_hidden") == 0 ? ": the option is hidden" : "");
    for (int32_t other = NN_PERCEPTRON; other <= NN_ELM; other++)
        if (nn__find_option(other, key) >= 0 || find_result(other, key) >= 0)
            return nn__fail(NN_ERROR_OPTION, "%s is not a key of the %s, but of another model", key,
                            nn__kinds[kind].name);
    return nn__fail(NN_ERROR_OPTION, "unknown key \"%.100s\"", key);
}

static nn_status set(nn_model *model, const char *key, nn__setting value)
{
    NN__REQUIRE(model);
    NN__REQUIRE(key);
    const int64_t index = nn__find_option(model->kind, key);
    return index >= 0 ? nn__set_option(&model->options, index, value)
                      : refuse_key(model->kind, key);
}

nn_status nn_set_int(nn_model *model, const char *key, int64_t value)
{
    return set(model, key, (nn__setting){NN__INTEGER, .integer = value});
}

nn_status nn_set_real(nn_model *model, const char *key, double value)
{
    return set(model, key, (nn__setting){NN__REAL, .real = value});
}

nn_status nn_set_text(nn_model *model, const char *key, const char *value)
{
    NN__REQUIRE(value);
    return set(model, key, (nn__setting){NN__TEXT, .text = value});
}

/* The value of a key, and whatever holds it. */
typedef struct reading {
    nn__setting value;
    char buffer[NN__TEXT_SIZE];
} reading;

static nn_status get(const nn_model *model, const char *key, nn__arena *scratch, reading *r)
{
    NN__REQUIRE(model);
    NN__REQUIRE(key);
    const int64_t option = nn__find_option(model->kind, key);
    if (option >= 0) {
        r->value = nn__get_option(&model->options, option, r->buffer);
        return NN_OK;
    }
    const int64_t result = find_result(model->kind, key);
    return result >= 0 ? nn__get_result(model, result, scratch, &r->value)
                       : refuse_key(model->kind, key);
}

static nn_status refuse_type(const char *key, nn__setting value)
{
    static const char *const getters[] = {"nn_get_int", "nn_get_real", "nn_get_text",
                                          "nn_get_array"};
    if (value.type == NN__TEXT)
        return nn__fail(NN_ERROR_OPTION, "%s is \"%.100s\": read it with nn_get_text", key,
                        value.text);
    return nn__fail(NN_ERROR_OPTION, "%s is read with %s", key, getters[value.type]);
}

static nn_status get_scalar(const nn_model *model, const char *key, reading *r)
{
    NN__SCRATCH scratch = {0};
    NN__TRY(get(model, key, &scratch, r));
    return r->value.type == NN__ARRAY ? refuse_type(key, r->value) : NN_OK;
}

nn_status nn_get_int(const nn_model *model, const char *key, int64_t *value)
{
    NN__REQUIRE(value);
    reading r;
    NN__TRY(get_scalar(model, key, &r));
    if (r.value.type != NN__INTEGER)
        return refuse_type(key, r.value);
    *value = r.value.integer;
    return NN_OK;
}

nn_status nn_get_real(const nn_model *model, const char *key, double *value)
{
    NN__REQUIRE(value);
    reading r;
    NN__TRY(get_scalar(model, key, &r));
    if (r.value.type == NN__TEXT)
        return refuse_type(key, r.value);
    *value = r.value.type == NN__REAL ? r.value.real : (double)r.value.integer;
    return NN_OK;
}

nn_status nn_get_text(const nn_model *model, const char *key, char *text, int64_t capacity)
{
    NN__REQUIRE(text);
    reading r;
    NN__TRY(get_scalar(model, key, &r));
    const char *value = nn__setting_text(r.value, r.buffer);
    const int64_t size = (int64_t)strlen(value) + 1;
    if (capacity < size)
        return nn__fail(NN_ERROR_ARGUMENT, "the buffer has %lld bytes, but %s needs %lld",
                        LLD(capacity), key, LLD(size));
    memcpy(text, value, size);
    return NN_OK;
}

nn_status nn_get_array(const nn_model *model, const char *key, const nn_output *values,
                       int64_t *length)
{
    NN__SCRATCH arena = {0};
    reading r;
    NN__TRY(get(model, key, &arena, &r));
    const nn__setting *array = &r.value;
    if (array->type != NN__ARRAY)
        return refuse_type(key, *array);
    if (length)
        *length = array->integer;
    return values ? nn__write_vector(key, array->array, array->array_type, array->integer, values)
                  : NN_OK;
}

/* Counts *index down over the keys of a kind, and returns the one at which it runs out. */
static const nn__key *count_down(const nn__key *(*key_at)(int64_t), int32_t kind, int64_t *index)
{
    for (int64_t i = 0; key_at(i); i++)
        if ((key_at(i)->kinds & 1 << kind) && (*index)-- == 0)
            return key_at(i);
    return NULL;
}

nn_status nn_describe_key(int32_t kind, int64_t index, const char **key, const char **help,
                          int32_t *is_option)
{
    NN__REQUIRE(key);
    NN__TRY(nn__check_kind(kind));
    if (index < 0)
        return nn__fail(NN_ERROR_ARGUMENT, "index is negative: %lld", LLD(index));
    const nn__key *option = count_down(nn__option_key, kind, &index);
    const nn__key *found = option ? option : count_down(nn__result_key, kind, &index);
    *key = found ? found->name : NULL;
    if (help)
        *help = found ? found->help : NULL;
    if (is_option)
        *is_option = option != NULL;
    return NN_OK;
}
