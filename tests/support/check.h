/* cmocka, and checks on statuses and models. */
#pragma once

#include <shallownn/nn.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof((array)[0])))

#define assert_ok(call) check_status(call, NN_OK, "", #call, __FILE__, __LINE__)

/* The call fails with `status`, and its message contains `words`. */
#define assert_fails(status, words, call)                                                          \
    check_status(call, status, words, #call, __FILE__, __LINE__)

#define assert_near(value, expected, tolerance)                                                    \
    check_range(value, (expected) - (tolerance), (expected) + (tolerance), #value, __FILE__,       \
                __LINE__)
#define assert_between(value, low, high) check_range(value, low, high, #value, __FILE__, __LINE__)

void check_status(nn_status status, nn_status expected, const char *words, const char *call,
                  const char *file, int line);

/* NaN is in no range. */
void check_range(double value, double low, double high, const char *name, const char *file,
                 int line);

/* A new model with options such as "task=regress hidden=8,4". */
nn_model *model_with(int32_t kind, const char *options);
void set_options(nn_model *model, const char *options);

/* Makes a column a category of the levels "0", "1" and so on, and returns the model. */
nn_model *with_levels(nn_model *model, int64_t column, int64_t count);

/* A numeric option or result. */
double number_of(const nn_model *model, const char *key);

/* All of a model, as its file. The caller frees the bytes. */
typedef struct snapshot {
    unsigned char *bytes;
    int64_t size;
} snapshot;

snapshot snapshot_of(const nn_model *model);
void assert_unchanged(const nn_model *model, snapshot before);
