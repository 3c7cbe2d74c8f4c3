/* Rows to learn from: made up, or read from files. They last until the test ends. */
#pragma once

#include "support/matrices.h"

typedef struct samples {
    nn_matrix *x, *y;
} samples;

typedef struct split {
    samples train, test;
} split;

samples part_of(samples s, int64_t first, int64_t count);
samples joined(samples first, samples second);
samples shuffled(samples s);
samples in_float32(samples s);
split split_at(samples s, int64_t n_train);

/* Row i has the label i % n_classes. The classes are linearly separable clouds around a circle in
 * the first two columns, and the other columns are noise. */
samples blobs(int64_t rows, int64_t cols, int64_t n_classes);

/* Smooth targets of spread about 0.6 on [-1, 1], with normal noise added. */
samples waves(int64_t rows, int64_t cols, int64_t n_targets, double noise);

/* Label j says whether feature j is positive. */
samples flags(int64_t rows, int64_t cols, int64_t n_labels);

/* Column 0 is noise, column 1 holds the code i % n_levels, and column 2 is skewed noise. The label
 * is the code's last binary digit, so no order of the codes helps. */
samples coded(int64_t rows, int64_t n_levels);

/* A CSV file of numbers, gzipped or not, with or without a header. */
nn_matrix *read_numbers(const char *path);

/* tests/reference/NAME.csv, whose last column is the target. */
samples reference_samples(const char *name);

/* The path of a file under NN_TEST_DATA. Skips the test where that is unset. */
const char *test_data_path(const char *name);

/* A file under NN_TEST_DATA, whose last column is the target. */
samples test_data_samples(const char *name);

typedef struct public_table {
    const char *name;
    const char *task;
    int64_t n_train; /* of the customary split, or 0 */
} public_table;

/* The tables under NN_TEST_DATA, up to one with no name. */
extern const public_table public_tables[];

samples table_rows(const char *name);

/* The customary split, or else a random one with three quarters to train on. */
split table_split(const char *name);

/* Pixels and labels as NN_U8. Skips the test where Debian's dataset-fashion-mnist is missing. */
split fashion_mnist(void);
