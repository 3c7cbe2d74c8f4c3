/* Tests that clean up after themselves, draw seeded numbers, and say which case failed. */
#pragma once

#include "support/check.h"

typedef struct test_body {
    void (*run)(void);
} test_body;

/* An element of cmocka's list of tests, for a `void function(void)`. */
#define TEST(function) harness_test(#function, &(test_body){function})

struct CMUnitTest harness_test(const char *name, test_body *body);

/* Zeroed memory that lasts until the test ends. */
void *temporary(int64_t count, int64_t size);

/* Calls release(object) when the test ends, and returns the object. */
void *release_at_end(void *object, void (*release)(void *));

/* The latest note of each kind is printed if the test fails. */
void note_case(const char *format, ...) __attribute__((format(printf, 1, 2)));
void note_model(int32_t kind, const char *options);

/* Every test starts from the same seed. */
double draw_uniform(double low, double high);
double draw_normal(void);
int64_t draw_index(int64_t count);
