/* shallownn: the perceptron, the MLP and the Extreme Learning Machine behind one C API.
 *
 * These rules hold for every function below.
 *
 *   Errors   A call that fails returns a status other than NN_OK, leaves a message for
 *            nn_last_error(), and leaves the model as it was. Its outputs are unspecified.
 *   Memory   The caller owns every buffer. A model keeps no pointer of the caller's.
 *   Threads  Any number of threads may use a `const nn_model *` at once. A call that takes a
 *            plain `nn_model *` needs that model alone.
 *   Host     The library never prints, exits or aborts, and leaves the locale, rand(), signal
 *            handlers and the BLAS thread count alone. Its threads end with the call.
 *
 * SPDX-License-Identifier: MIT */
#ifndef SHALLOWNN_NN_H
#define SHALLOWNN_NN_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Version ------------------------------------------------------------------------------- */

#define SHALLOWNN_VERSION_MAJOR 1
#define SHALLOWNN_VERSION_MINOR 1
#define SHALLOWNN_VERSION_PATCH 0

/* The version of the library that is running, such as "1.1.0". */
const char *nn_library_version(void);

/* One line for logs and bug reports: the version, the kernels in use and OpenBLAS's build. */
const char *nn_build_info(void);

/* ---- Errors -------------------------------------------------------------------------------- */

/* Later versions may add statuses: treat all but NN_OK as failure. */
typedef int32_t nn_status;

enum {
    NN_OK = 0,
    NN_ERROR_ARGUMENT = 1,  /* a NULL, a malformed view, or sizes that do not agree */
    NN_ERROR_OPTION = 2,    /* an unknown key, a bad value, or options that conflict */
    NN_ERROR_DATA = 3,      /* values that cannot be used, such as NaN or a single class */
    NN_ERROR_STATE = 4,     /* this model cannot do that, or not yet */
    NN_ERROR_LIMIT = 5,     /* a size beyond the library's limits */
    NN_ERROR_MEMORY = 6,    /* an allocation failed */
    NN_ERROR_NUMERIC = 7,   /* a solve did not converge, or a result overflowed */
    NN_ERROR_DIVERGED = 8,  /* training blew up: lower the learning rate */
    NN_ERROR_CANCELLED = 9, /* the progress callback returned NN_CANCEL */
    NN_ERROR_IO = 10,       /* a file could not be read or written; errno says why */
    NN_ERROR_FORMAT = 11,   /* not a model file, or a damaged one */
    NN_ERROR_VERSION = 12   /* a model file from a newer library */
};

/* The cause of this thread's latest failure. Valid until the thread's next failure. */
const char *nn_last_error(void);

/* ---- Views of the caller's data ------------------------------------------------------------ */

enum { NN_F32 = 1, NN_F64 = 2, NN_I32 = 3, NN_I64 = 4, NN_U8 = 5 }; /* element types */
enum { NN_DENSE = 1, NN_CSR32 = 2, NN_CSR64 = 3 };                  /* formats */

/* A read-only matrix, with a row for each sample. Where a vector is wanted, pass one row or one
 * column. Only features may be CSR.
 *
 * NN_DENSE: element (i, j) is values[i * row_stride + j * col_stride]. Strides count elements and
 * may be zero or negative, so row-major, column-major and sliced data need no copy.
 *
 * NN_CSR32, NN_CSR64: row i holds values[k] in column col_indices[k], for k from row_starts[i] up
 * to row_starts[i + 1]. Both index arrays are int32_t or int64_t, as the format says. Columns may
 * come in any order, and repeats are summed. */
typedef struct nn_matrix {
    int32_t format;
    int32_t type;
    int64_t rows;
    int64_t cols;
    const void *values;
    int64_t row_stride;      /* dense */
    int64_t col_stride;      /* dense */
    const void *row_starts;  /* CSR: rows + 1 offsets */
    const void *col_indices; /* CSR */
    int64_t n_values;        /* CSR: the length of values and of col_indices */
} nn_matrix;

/* A writable, dense, row-major matrix. It may have more rows than a call fills, and must not
 * overlap the call's input. Labels go into any type that holds them exactly; real numbers need
 * NN_F32 or NN_F64. */
typedef struct nn_output {
    int32_t type;
    int64_t rows;
    int64_t cols;
    void *values;
} nn_output;

static inline nn_matrix nn_matrix_strided(int32_t type, const void *values, int64_t rows,
                                          int64_t cols, int64_t row_stride, int64_t col_stride)
{
    nn_matrix view = {NN_DENSE, type, rows, cols, values, row_stride, col_stride, 0, 0, 0};
    return view;
}

static inline nn_matrix nn_matrix_csr(int32_t format, int32_t type, const void *values,
                                      int64_t rows, int64_t cols, const void *row_starts,
                                      const void *col_indices, int64_t n_values)
{
    nn_matrix view = {format, type, rows, cols, values, 0, 0, row_starts, col_indices, n_values};
    return view;
}

/* Row-major views. */

static inline nn_matrix nn_matrix_f32(const float *values, int64_t rows, int64_t cols)
{
    return nn_matrix_strided(NN_F32, values, rows, cols, cols, 1);
}

static inline nn_matrix nn_matrix_f64(const double *values, int64_t rows, int64_t cols)
{
    return nn_matrix_strided(NN_F64, values, rows, cols, cols, 1);
}

static inline nn_matrix nn_matrix_i32(const int32_t *values, int64_t rows, int64_t cols)
{
    return nn_matrix_strided(NN_I32, values, rows, cols, cols, 1);
}

static inline nn_matrix nn_matrix_i64(const int64_t *values, int64_t rows, int64_t cols)
{
    return nn_matrix_strided(NN_I64, values, rows, cols, cols, 1);
}

static inline nn_output nn_output_f32(float *values, int64_t rows, int64_t cols)
{
    nn_output view = {NN_F32, rows, cols, values};
    return view;
}

static inline nn_output nn_output_f64(double *values, int64_t rows, int64_t cols)
{
    nn_output view = {NN_F64, rows, cols, values};
    return view;
}

static inline nn_output nn_output_i32(int32_t *values, int64_t rows, int64_t cols)
{
    nn_output view = {NN_I32, rows, cols, values};
    return view;
}

static inline nn_output nn_output_i64(int64_t *values, int64_t rows, int64_t cols)
{
    nn_output view = {NN_I64, rows, cols, values};
    return view;
}

/* ---- Models -------------------------------------------------------------------------------- */

typedef struct nn_model nn_model;

enum { NN_PERCEPTRON = 1, NN_MLP = 2, NN_ELM = 3 }; /* kinds */

/* Every function that makes a handle sets it to NULL on failure. */
nn_status nn_model_create(int32_t kind, nn_model **model);

/* NULL is allowed. */
void nn_model_destroy(nn_model *model);

enum {
    NN_CLONE_ALL = 0,     /* everything: the copy goes on training as the original would */
    NN_CLONE_SERVING = 1, /* what prediction needs: no training state and none of the rows */
    NN_CLONE_EMPTY = 2    /* a fitted ELM's scaler, hidden layer and ridge, and no rows */
};

/* An independent copy of the options, the names and the `parts` chosen above. */
nn_status nn_model_clone(const nn_model *model, int32_t parts, nn_model **copy);

/* ---- Options and results, by key (docs/options.md lists them) ------------------------------ */

/* An option affects later training only; "threads" also bounds prediction. An unknown key, a key
 * of another kind of model and a value out of range all fail. nn_set_text sets any option: "0.5",
 * "128,64", "tanh", "auto". */
nn_status nn_set_int(nn_model *model, const char *key, int64_t value);
nn_status nn_set_real(nn_model *model, const char *key, double value);
nn_status nn_set_text(nn_model *model, const char *key, const char *value);

/* Options read back as they were set, so one left at "auto" reads only as text. What a fit chose
 * or found has read-only keys of its own. 1024 bytes hold any text. */
nn_status nn_get_int(const nn_model *model, const char *key, int64_t *value);
nn_status nn_get_real(const nn_model *model, const char *key, double *value);
nn_status nn_get_text(const nn_model *model, const char *key, char *text, int64_t capacity);

/* Reads a result that is a vector, such as "labels" or "loss_curve". Either output may be NULL,
 * so a first call can ask for the length. */
nn_status nn_get_array(const nn_model *model, const char *key, const nn_output *values,
                       int64_t *length);

/* Lists the keys of a kind of model: count `index` up from 0 until *key is NULL. The strings are
 * static. *is_option is 0 for a read-only key. `help` and `is_option` may be NULL. */
nn_status nn_describe_key(int32_t kind, int64_t index, const char **key, const char **help,
                          int32_t *is_option);

/* Stores a list of strings under a name of your choice; a count of 0 removes it. Lists outlive
 * fits and travel in files. Three have a meaning to the exporters and the bindings: string j of
 * "features" names column j of x, and of "targets" that of y, and string k of "labels" names the
 * label whose value is k. */
nn_status nn_set_names(nn_model *model, const char *list, const char *const *names, int64_t count);

/* The strings are the model's, valid until the list is set again. A missing list has count 0. */
nn_status nn_get_names(const nn_model *model, const char *list, const char *const **names,
                       int64_t *count);

/* ---- Categories ---------------------------------------------------------------------------- */

/* A cell of a category column holds a level's code, which is its place among the levels. NaN is a
 * missing level. In prediction, any other whole number is a level that the model has not seen. */
enum { NN_UNSEEN = -1 };

/* Makes a column a category of these different levels or, if `levels` is NULL, a number again. On a
 * fitted model only more levels may be added, after those that a category has. */
nn_status nn_set_categories(nn_model *model, int64_t column, const char *const *levels,
                            int64_t count);

/* The strings are the model's, valid until the column is set again. For a column of numbers,
 * *levels is NULL and *count is 0. */
nn_status nn_get_categories(const nn_model *model, int64_t column, const char *const **levels,
                            int64_t *count);

/* Sets *code to that of a level, or to NN_UNSEEN, which predicts like a rare level. */
nn_status nn_category_code(const nn_model *model, int64_t column, const char *level, int64_t *code);

/* ---- Training ------------------------------------------------------------------------------ */

/* What a fit borrows beside its rows. It copies the views but not their values, which must stay
 * valid while fits use it. Passing NULL to a setter clears that setting. */
typedef struct nn_fit_context nn_fit_context;

nn_status nn_fit_context_create(nn_fit_context **context);
void nn_fit_context_destroy(nn_fit_context *context);

/* A weight of at least 0 for each row. A row of weight 2 counts as two rows. */
nn_status nn_fit_context_set_weights(nn_fit_context *context, const nn_matrix *weights);

/* Multiplies the weight of each row of labels[k] by weights[k]. Other labels keep theirs. */
nn_status nn_fit_context_set_class_weights(nn_fit_context *context, const nn_matrix *labels,
                                           const nn_matrix *weights);

/* A whole number for each row. Rows with the same one are held out together when a fit validates
 * itself: the visits of one patient, say. */
nn_status nn_fit_context_set_groups(nn_fit_context *context, const nn_matrix *groups);

/* Rows on which nn_fit stops an MLP early and picks its best weights. Other uses are refused. */
nn_status nn_fit_context_set_validation(nn_fit_context *context, const nn_matrix *x,
                                        const nn_matrix *y);

enum {
    NN_CONTINUE = 0,
    NN_STOP = 1,  /* end now and keep what has been learnt: the call returns NN_OK */
    NN_CANCEL = 2 /* end now and keep nothing: the call returns NN_ERROR_CANCELLED */
};

/* Called on the fitting thread after each epoch and at intervals within long passes. `fraction`
 * is the share of the planned work that is done, `epochs` counts finished epochs (an ELM has
 * none), and `loss` is the last one's, or NaN. It must not use the model that is being fitted. */
typedef int32_t (*nn_progress_fn)(void *user, double fraction, int64_t epochs, double loss);

nn_status nn_fit_context_set_progress(nn_fit_context *context, nn_progress_fn progress, void *user);

/* Trains afresh, but for layers set by nn_set_layer and for the option "warm_start". `context` may
 * be NULL. By the option "task", y is one column of whole-numbered labels (classify), a column for
 * each target (regress), or a column of 0 and 1 for each label (multilabel). */
nn_status nn_fit(nn_model *model, const nn_matrix *x, const nn_matrix *y,
                 const nn_fit_context *context);

/* Learns from more rows, in one pass, after a fit or from nothing. Any number of rows will do,
 * and new labels may appear at any time. It refuses options that would change the structure. */
nn_status nn_partial_fit(nn_model *model, const nn_matrix *x, const nn_matrix *y,
                         const nn_fit_context *context);

/* Adds the rows that the ELM `other` has learnt to the ELM `model`. The two must share a scaler,
 * a hidden layer and a ridge, as NN_CLONE_EMPTY copies of one model do. */
nn_status nn_merge(nn_model *model, const nn_model *other);

/* Under the option "defer_solve", an ELM only absorbs the rows of nn_partial_fit and nn_merge,
 * and refuses to predict until this call. With no solve due, it does nothing. */
nn_status nn_solve(nn_model *model);

/* ---- Prediction ---------------------------------------------------------------------------- */

/* What y held: one column of labels, or "n_outputs" columns of targets or of 0 and 1. */
nn_status nn_predict(const nn_model *model, const nn_matrix *x, const nn_output *predictions);

/* The network's "n_outputs" outputs. Two classes share one score, positive for the larger label;
 * more have one each, in the order of "labels". A tie goes to the lower label. */
nn_status nn_predict_scores(const nn_model *model, const nn_matrix *x, const nn_output *scores);

/* A probability for each of the "n_classes" labels, or for each output of a multilabel model. */
nn_status nn_predict_proba(const nn_model *model, const nn_matrix *x,
                           const nn_output *probabilities);

/* Bounds within which a regression ELM expects each target, with probability 0 < level < 1. */
nn_status nn_predict_interval(const nn_model *model, const nn_matrix *x, double level,
                              const nn_output *lower, const nn_output *upper);

/* The values of the last hidden layer: "n_hidden" columns. */
nn_status nn_transform(const nn_model *model, const nn_matrix *x, const nn_output *hidden);

/* One row, with no lock, no thread and, for dense layers of up to 1024 values, no heap. Either
 * of `label` and `scores` may be NULL; only a classifier has a label. `n_scores` is the room in
 * `scores`, at least "n_outputs". */
nn_status nn_predict_row_f32(const nn_model *model, const float *row, int64_t cols, int64_t *label,
                             float *scores, int64_t n_scores);
nn_status nn_predict_row_f64(const nn_model *model, const double *row, int64_t cols, int64_t *label,
                             double *scores, int64_t n_scores);

/* ---- Weights, in the caller's units -------------------------------------------------------- */

/* Layer 0 reads the features, and layer "n_layers" - 1 gives the scores. A layer computes
 * x W + b, where W has a row for each input and a column for each unit.
 *
 * These three calls refuse a model that is more than such a chain (docs/models.md), and name the
 * option that gives a plain one. */
nn_status nn_get_layer_shape(const nn_model *model, int64_t layer, int64_t *n_inputs,
                             int64_t *n_units);

/* Either output may be NULL. */
nn_status nn_get_layer(const nn_model *model, int64_t layer, const nn_output *weights,
                       const nn_output *biases);

/* Set "task" and "activation" first, then the layers in order from 0. Once the output layer is
 * there, the model predicts with no training, in float64 unless "precision" says otherwise. A
 * later fit keeps an ELM's layer 0, and starts an MLP or a perceptron from the layers given.
 *
 * On a fitted model, all its layers become given ones, this one is replaced, and the training
 * state is dropped. A layer whose width changes drops the layers after it, and an output layer
 * that awaits nn_solve is dropped too. */
nn_status nn_set_layer(nn_model *model, int64_t layer, const nn_matrix *weights,
                       const nn_matrix *biases);

/* Replaces a classifier's labels by as many others, in increasing order. A network of given
 * layers starts with -1 and +1 for one output, and with 0, 1, 2... for three or more. */
nn_status nn_set_labels(nn_model *model, const nn_matrix *labels);

/* ---- Files (docs/file-format.md) ----------------------------------------------------------- */

/* Replaces the file atomically: after a failure or a crash, the earlier one is whole. To leave
 * out the training state, save an NN_CLONE_SERVING copy. */
nn_status nn_model_save(const nn_model *model, const char *path);
nn_status nn_model_load(const char *path, nn_model **model);

/* Sets *size to the bytes needed and, unless `bytes` is NULL, writes them. */
nn_status nn_model_save_memory(const nn_model *model, void *bytes, int64_t capacity, int64_t *size);
nn_status nn_model_load_memory(const void *bytes, int64_t size, nn_model **model);

/* Writes the model as one C99 file that needs no heap and only <math.h> (docs/export.md). Its
 * symbols start with `prefix`, which must be a C identifier. */
nn_status nn_export_c(const nn_model *model, const char *prefix, const char *path);

/* ---- Metrics ------------------------------------------------------------------------------- */

/* The share of rows that agree in every column. */
nn_status nn_accuracy(const nn_matrix *truth, const nn_matrix *predicted, double *accuracy);

/* counts[i][j] is the number of rows of labels[i] that were predicted as labels[j]. `labels` is
 * increasing, and holds every label that occurs. */
nn_status nn_confusion_matrix(const nn_matrix *truth, const nn_matrix *predicted,
                              const nn_matrix *labels, const nn_output *counts);

/* The root of the mean squared error over all elements. */
nn_status nn_rmse(const nn_matrix *truth, const nn_matrix *predicted, double *rmse);

/* The mean of the columns' R^2. A constant column scores 1 if it is matched, and otherwise 0. */
nn_status nn_r2(const nn_matrix *truth, const nn_matrix *predicted, double *r2);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
