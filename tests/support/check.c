#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_status(nn_status status, nn_status expected, const char *words, const char *call,
                  const char *file, int line)
{
    const char *message = status == NN_OK ? "" : nn_last_error();
    if (status != expected || !strstr(message, words)) {
        print_error("%s gave %d \"%s\", not %d \"%s\"\n", call, status, message, expected, words);
        _fail(file, line);
    }
}

void check_range(double value, double low, double high, const char *name, const char *file,
                 int line)
{
    if (!(value >= low && value <= high)) {
        print_error("%s is %.17g, outside %.17g to %.17g\n", name, value, low, high);
        _fail(file, line);
    }
}

void set_options(nn_model *model, const char *options)
{
    char key[64];
    char value[256];
    for (int used = 0; sscanf(options, " %63[^=]=%255s%n", key, value, &used) == 2; options += used)
        assert_ok(nn_set_text(model, key, value));
    assert_string_equal(options + strspn(options, " "), "");
}

nn_model *model_with(int32_t kind, const char *options)
{
    nn_model *model = NULL;
    assert_ok(nn_model_create(kind, &model));
    set_options(model, options);
    return model;
}

nn_model *with_levels(nn_model *model, int64_t column, int64_t count)
{
    enum { NAME_SIZE = 24 };
    const char **levels = malloc((count + 1) * (sizeof *levels + NAME_SIZE));
    assert_non_null(levels);
    for (int64_t code = 0; code < count; code++) {
        char *name = (char *)(levels + count) + code * NAME_SIZE;
        (void)snprintf(name, NAME_SIZE, "%lld", (long long)code);
        levels[code] = name;
    }
    const nn_status status = nn_set_categories(model, column, levels, count);
    free(levels);
    assert_ok(status);
    return model;
}

double number_of(const nn_model *model, const char *key)
{
    double value = 0;
    assert_ok(nn_get_real(model, key, &value));
    return value;
}

snapshot snapshot_of(const nn_model *model)
{
    snapshot s = {0};
    assert_ok(nn_model_save_memory(model, NULL, 0, &s.size));
    s.bytes = malloc(s.size);
    assert_non_null(s.bytes);
    assert_ok(nn_model_save_memory(model, s.bytes, s.size, &s.size));
    return s;
}

void assert_unchanged(const nn_model *model, snapshot before)
{
    const snapshot now = snapshot_of(model);
    const int is_same = now.size == before.size && memcmp(now.bytes, before.bytes, now.size) == 0;
    free(now.bytes);
    assert_true(is_same);
}
