#include "fuzz/exercise.h"
#include "fuzz/insist.h"
#include "fuzz/targets.h"

enum { TEXT_SIZE = 1024 };

/* A value that is refused changes nothing, and one that is taken reads back in a stable form. */
static bool set_option(nn_model *model, const char *key, const char *value)
{
    char before[TEXT_SIZE] = "";
    char after[TEXT_SIZE] = "";
    char again[TEXT_SIZE] = "";
    nn_get_text(model, key, before, sizeof before);
    const nn_status status = nn_set_text(model, key, value);
    nn_get_text(model, key, after, sizeof after);
    if (status != NN_OK) {
        insist(status == NN_ERROR_OPTION && strcmp(before, after) == 0);
        return false;
    }
    int64_t integer = 0;
    double real = 0;
    insist(nn_set_text(model, key, after) == NN_OK);
    if (nn_get_int(model, key, &integer) == NN_OK)
        insist(nn_set_int(model, key, integer) == NN_OK);
    else if (nn_get_real(model, key, &real) == NN_OK)
        insist(nn_set_real(model, key, real) == NN_OK);
    insist(nn_get_text(model, key, again, sizeof again) == NN_OK && strcmp(after, again) == 0);
    return true;
}

bool fuzz_options(const uint8_t *data, size_t size)
{
    if (size == 0)
        return false;
    nn_model *model = NULL;
    insist(nn_model_create(NN_PERCEPTRON + data[0] % 3, &model) == NN_OK);

    bool is_any_taken = false;
    char *text = memcpy(zeros((int64_t)size, 1), data + 1, size - 1);
    for (char *rest = text; rest;) {
        char *value = strsep(&rest, "\n");
        const char *key = strsep(&value, "=");
        is_any_taken |= set_option(model, key, value ? value : "");
    }
    free(text);

    if (is_any_taken)
        exercise_training(model, true);
    nn_model_destroy(model);
    return is_any_taken;
}

size_t options_seed(const specimen *s, char *text, size_t capacity)
{
    nn_model *model = specimen_model(s);
    size_t size = snprintf(text, capacity, "%d", s->kind - NN_PERCEPTRON);
    const char *key = NULL;
    int32_t is_option = 0;
    for (int i = 0; nn_describe_key(s->kind, i, &key, NULL, &is_option) == NN_OK && is_option;
         i++) {
        char value[TEXT_SIZE];
        insist(nn_get_text(model, key, value, sizeof value) == NN_OK);
        size += snprintf(text + size, capacity - size, "%s=%s\n", key, value);
        insist(size < capacity);
    }
    nn_model_destroy(model);
    return size;
}
