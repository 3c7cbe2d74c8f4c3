/* Runs tests on the kernels of every instruction set that the CPU supports, in both precisions.
 *
 * These tests need only the C library, so that they can be cross-compiled. Every buffer ends at a
 * page that cannot be touched, and padding holds NaN, so a kernel that strays is caught. */
#pragma once

#include "kernels/training/training.h"

#include <math.h>

/* What is under test. */
extern const nn__isa *isa;
extern const nn__kernels *kernels;
extern const nn__training_kernels *training;
extern const nn__gram_kernel *gram8;

typedef struct kernel_test {
    const char *name;
    void (*run)(void);
    int32_t only_type; /* or 0 for both */
} kernel_test;

#define TEST(function) TEST_IN(0, function)
#define TEST_IN(type, function) ((kernel_test){#function, function, type})

/* Returns the program's exit status. */
int run_tests(const kernel_test *tests, int64_t count);

/* Names what follows in the report of a failure, and frees the buffers of the case before. */
void begin_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* NaN is near nothing. */
#define expect_near(value, expected, tolerance)                                                    \
    check_near((double)(value), (long double)(expected), tolerance, #value, __LINE__)
#define expect_equal(value, expected) expect_near(value, expected, 0)
#define expect(condition) expect_equal((bool)(condition), true)

void check_near(double value, long double expected, double tolerance, const char *name, int line);

/* The gap between 1 and the next real, and the gap at `value`. */
double epsilon(void);
double ulp(long double value);

/* Every length up to 18, then those beside each multiple of 8: all tiles have such an edge. */
int next_length(int length);

double uniform(double low, double high);
int64_t below(int64_t bound);

/* Zeroed memory. Nothing after it, or nothing before it, can be touched. */
void *new_bytes(int64_t size);
void *new_bytes_after_guard(int64_t size);

#define NEW(type, count) ((type *)new_bytes((int64_t)sizeof(type) * (count)))

double *random_doubles(int64_t count, double low, double high);

/* Weights in (0, 2), of which every fifth is 0. */
double *random_weights(int64_t count);

typedef struct matrix {
    int64_t rows, cols;
    void *values;
    int64_t stride;
    nn__panels panels;
} matrix;

enum { ROW_MAJOR, PACKED };

/* Holds `value` everywhere, padding included. */
matrix filled_matrix(int layout, int64_t rows, int64_t cols, double value);

/* Values in (-1, 1). */
matrix random_matrix(int layout, int64_t rows, int64_t cols);

/* Row-major, with zeros as padding, and with a `density` share of values in (-1, 1). */
matrix sparse_matrix(int64_t rows, int64_t cols, double density);

matrix copy_of(matrix m);
double get(matrix m, int64_t i, int64_t j);
void put(matrix m, int64_t i, int64_t j, double value);

/* The values that are not 0, row by row. */
nn__sparse lists_of(matrix m);

nn__tile dense_tile(matrix m);
nn__tile sparse_tile(matrix m);
matrix transposed(matrix m);

/* C = A B, with no bias or activation. */
nn__product product_of(matrix a, matrix b, matrix c);

/* Element (i, j) of start + A B, where only the first a.cols rows of B count, and a bound on its
 * rounding error in any order of summation. */
typedef struct bounded {
    double value, error;
} bounded;

bounded product_at(double start, matrix a, matrix b, int64_t i, int64_t j);

long double activated(int activation, long double z);
