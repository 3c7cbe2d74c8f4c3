/* The public API in short: each call must succeed, and what it makes lasts until the test ends. */
#pragma once

#include "support/samples.h"

/* A small, quick model of one kind for one task. */
typedef struct subject {
    int32_t kind;
    const char *task;
    const char *options;
} subject;

/* Each list ends with a kind of 0. */
extern const subject every_model[], every_classifier[], every_regressor[];

int regresses(const subject *s);

/* Easy rows for the subject's task, with three classes, targets or labels. */
samples samples_for(const subject *s, int64_t rows, int64_t cols);

/* `options` come on top of the subject's. */
nn_model *new_subject(const subject *s, const char *options);
nn_model *new_model(int32_t kind, const char *options);
nn_model *owned_model(nn_model *model);
nn_model *clone_of(const nn_model *model, int32_t parts);
nn_model *reloaded(const nn_model *model);
snapshot saved(const nn_model *model);

/* Options or anything else, as by printf. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

nn_fit_context *new_context(void);
nn_fit_context *row_weights(const nn_matrix *weights);

/* These return the model. */
nn_model *fit(nn_model *model, samples s);
nn_model *fit_with(nn_model *model, samples s, const nn_fit_context *context);
nn_model *feed(nn_model *model, samples s, int64_t rows_per_call);

/* A layer as one matrix: the biases, and then a row for each input. */
nn_model *with_layer(nn_model *model, int64_t layer, const nn_matrix *biases_and_weights);
nn_matrix *layer_of(const nn_model *model, int64_t layer);

int64_t count_of(const nn_model *model, const char *key);
const char *text_of(const nn_model *model, const char *key);
nn_matrix *array_of(const nn_model *model, const char *key); /* one column */

nn_matrix *predictions(const nn_model *model, const nn_matrix *x);
nn_matrix *scores(const nn_model *model, const nn_matrix *x);
nn_matrix *probabilities(const nn_model *model, const nn_matrix *x);
nn_matrix *hidden_values(const nn_model *model, const nn_matrix *x);

typedef struct intervals {
    nn_matrix *lower, *upper;
} intervals;

intervals intervals_of(const nn_model *model, const nn_matrix *x, double level);
double coverage(intervals bounds, const nn_matrix *y);
double mean_width(intervals bounds);

/* The share of labels that are right, or for a regressor R^2. */
double quality(const nn_model *model, samples s);
double rmse_on(const nn_model *model, samples s);

/* The gap between confidence and accuracy, averaged over 10 bins of confidence. */
double calibration_error(const nn_model *model, samples s);
