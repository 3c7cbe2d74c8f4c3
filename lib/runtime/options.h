/* A model's options. One table gives each its key, type, range, default, kinds and help. */
#pragma once

#include "base/base.h"
#include "base/limits.h"

/* The value of a number that is left to the fit. No option can be negative. */
enum { NN__AUTO = -1 };

enum { NN__SCALE_STANDARD, NN__SCALE_NONE };
enum { NN__PRECISION_AUTO }; /* or NN_F32, NN_F64 */
enum { NN__MISSING_ERROR, NN__MISSING_MEAN, NN__MISSING_AUTO };
enum { NN__SERIES_AUTO, NN__SERIES_YES, NN__SERIES_NO };
enum { NN__UNWEIGHTED, NN__BALANCED };
enum { NN__INIT_DATA, NN__INIT_NORMAL, NN__INIT_UNIFORM };
enum { NN__SOLVER_AUTO, NN__SOLVER_SVD, NN__SOLVER_GRAM, NN__SOLVER_GRAM8, NN__N_SOLVERS };
enum { NN__ADAM, NN__SGD };
enum { NN__COSINE, NN__CONSTANT };

/* The names of the choices, by value, and then NULL. */
extern const char *const nn__task_names[];
extern const char *const nn__precision_names[];
extern const char *const nn__missing_names[];
extern const char *const nn__activation_names[];
extern const char *const nn__solver_names[];

typedef struct nn__sizes {
    int64_t count; /* 0 is auto */
    int64_t units[NN__MAX_HIDDEN_LAYERS];
} nn__sizes;

typedef struct nn__options {
    int64_t task, scale, precision, missing, class_weight, seed, threads, warmup_rows, series;
    nn__sizes hidden;
    int64_t activation;
    int64_t keep, init, solver, defer_solve;
    double ridge, forgetting;
    int64_t epochs, batch_size, optimizer, schedule, shuffle, average, patience, warm_start,
        members, loss;
    double learning_rate, momentum, weight_decay, validation_fraction, tolerance;
} nn__options;

enum { NN__TEXT_SIZE = 1024 };

/* The value of an option or of a result. */
typedef struct nn__setting {
    enum { NN__INTEGER, NN__REAL, NN__TEXT, NN__ARRAY } type;
    int64_t integer; /* also an array's length */
    double real;
    const char *text;
    const void *array;
    int32_t array_type;
} nn__setting;

/* Which kinds of model have a key. */
enum {
    NN__FOR_PERCEPTRON = 1 << NN_PERCEPTRON,
    NN__FOR_MLP = 1 << NN_MLP,
    NN__FOR_ELM = 1 << NN_ELM,
    NN__FOR_ALL = NN__FOR_PERCEPTRON | NN__FOR_MLP | NN__FOR_ELM
};

typedef struct nn__key {
    const char *name;
    int kinds;
    const char *help;
} nn__key;

/* Option `index` of all kinds, or NULL past the last. A key may stand once for each kind. */
const nn__key *nn__option_key(int64_t index);

/* The index of an option of this kind, or -1. */
int64_t nn__find_option(int32_t kind, const char *name);

nn__options nn__default_options(int32_t kind);

nn_status nn__set_option(nn__options *options, int64_t index, nn__setting value);

/* `buffer` may come to hold the text. */
nn__setting nn__get_option(const nn__options *options, int64_t index, char buffer[NN__TEXT_SIZE]);

/* Any setting but an array, as nn__set_option reads it. */
const char *nn__setting_text(nn__setting value, char buffer[NN__TEXT_SIZE]);
