#include "support/models.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char mlp[] = "hidden=24 epochs=60 batch_size=16 learning_rate=0.01 weight_decay=1e-5";
static const char elm[] = "hidden=40";

const subject every_model[] = {{NN_PERCEPTRON, "classify", ""}, {NN_MLP, "classify", mlp},
                               {NN_ELM, "classify", elm},       {NN_MLP, "regress", mlp},
                               {NN_ELM, "regress", elm},        {NN_MLP, "multilabel", mlp},
                               {NN_ELM, "multilabel", elm},     {0}};
const subject every_classifier[] = {
    {NN_PERCEPTRON, "classify", ""}, {NN_MLP, "classify", mlp}, {NN_ELM, "classify", elm}, {0}};
const subject every_regressor[] = {{NN_MLP, "regress", mlp}, {NN_ELM, "regress", elm}, {0}};

int regresses(const subject *s)
{
    return strcmp(s->task, "regress") == 0;
}

samples samples_for(const subject *s, int64_t rows, int64_t cols)
{
    if (regresses(s))
        return waves(rows, cols, 3, 0.02);
    return strcmp(s->task, "classify") == 0 ? blobs(rows, cols, 3) : flags(rows, cols, 3);
}

const char *text(const char *format, ...)
{
    enum { SIZE = 512 };
    char *buffer = temporary(SIZE, 1);
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(buffer, SIZE, format, arguments);
    va_end(arguments);
    assert_in_range(length, 0, SIZE - 1);
    return buffer;
}

/* ---- Making and training -------------------------------------------------------------------- */

static void destroy_model(void *model)
{
    nn_model_destroy(model);
}

nn_model *owned_model(nn_model *model)
{
    return release_at_end(model, destroy_model);
}

nn_model *new_model(int32_t kind, const char *options)
{
    note_model(kind, options);
    return owned_model(model_with(kind, options));
}

nn_model *new_subject(const subject *s, const char *options)
{
    return new_model(s->kind, text("task=%s %s %s", s->task, s->options, options));
}

nn_model *clone_of(const nn_model *model, int32_t parts)
{
    nn_model *copy = NULL;
    assert_ok(nn_model_clone(model, parts, &copy));
    return owned_model(copy);
}

snapshot saved(const nn_model *model)
{
    const snapshot file = snapshot_of(model);
    release_at_end(file.bytes, free);
    return file;
}

nn_model *reloaded(const nn_model *model)
{
    const snapshot file = saved(model);
    nn_model *copy = NULL;
    assert_ok(nn_model_load_memory(file.bytes, file.size, &copy));
    return owned_model(copy);
}

static void destroy_context(void *context)
{
    nn_fit_context_destroy(context);
}

nn_fit_context *new_context(void)
{
    nn_fit_context *context = NULL;
    assert_ok(nn_fit_context_create(&context));
    return release_at_end(context, destroy_context);
}

nn_fit_context *row_weights(const nn_matrix *weights)
{
    nn_fit_context *context = new_context();
    assert_ok(nn_fit_context_set_weights(context, weights));
    return context;
}

nn_model *fit(nn_model *model, samples s)
{
    return fit_with(model, s, NULL);
}

nn_model *fit_with(nn_model *model, samples s, const nn_fit_context *context)
{
    assert_ok(nn_fit(model, s.x, s.y, context));
    return model;
}

nn_model *feed(nn_model *model, samples s, int64_t rows_per_call)
{
    for (int64_t first = 0; first < s.x->rows; first += rows_per_call) {
        const int64_t left = s.x->rows - first;
        const nn_matrix x = slice_rows(s.x, first, left < rows_per_call ? left : rows_per_call);
        const nn_matrix y = slice_rows(s.y, first, x.rows);
        assert_ok(nn_partial_fit(model, &x, &y, NULL));
    }
    return model;
}

nn_model *with_layer(nn_model *model, int64_t layer, const nn_matrix *biases_and_weights)
{
    assert_ok(nn_set_layer(model, layer,
                           rows_of(biases_and_weights, 1, biases_and_weights->rows - 1),
                           rows_of(biases_and_weights, 0, 1)));
    return model;
}

/* ---- Reading -------------------------------------------------------------------------------- */

nn_matrix *layer_of(const nn_model *model, int64_t layer)
{
    int64_t n_inputs = 0;
    int64_t n_units = 0;
    assert_ok(nn_get_layer_shape(model, layer, &n_inputs, &n_units));
    nn_matrix *m = zeros(n_inputs + 1, n_units);
    assert_ok(nn_get_layer(model, layer, into(rows_of(m, 1, n_inputs)), into(rows_of(m, 0, 1))));
    return m;
}

int64_t count_of(const nn_model *model, const char *key)
{
    int64_t value = 0;
    assert_ok(nn_get_int(model, key, &value));
    return value;
}

const char *text_of(const nn_model *model, const char *key)
{
    char *value = temporary(1024, 1);
    assert_ok(nn_get_text(model, key, value, 1024));
    return value;
}

nn_matrix *array_of(const nn_model *model, const char *key)
{
    int64_t length = 0;
    assert_ok(nn_get_array(model, key, NULL, &length));
    nn_matrix *values = zeros(length, 1);
    assert_ok(nn_get_array(model, key, into(values), NULL));
    return values;
}

/* ---- Predicting ----------------------------------------------------------------------------- */

static nn_matrix *answer(nn_status (*call)(const nn_model *, const nn_matrix *, const nn_output *),
                         const nn_model *model, const nn_matrix *x, int64_t cols)
{
    nn_matrix *result = filled(x->rows, cols, NAN);
    assert_ok(call(model, x, into(result)));
    return result;
}

nn_matrix *predictions(const nn_model *model, const nn_matrix *x)
{
    const int64_t cols = count_of(model, "n_classes") > 0 ? 1 : count_of(model, "n_outputs");
    return answer(nn_predict, model, x, cols);
}

nn_matrix *scores(const nn_model *model, const nn_matrix *x)
{
    return answer(nn_predict_scores, model, x, count_of(model, "n_outputs"));
}

nn_matrix *probabilities(const nn_model *model, const nn_matrix *x)
{
    const int64_t n_classes = count_of(model, "n_classes");
    return answer(nn_predict_proba, model, x, n_classes ? n_classes : count_of(model, "n_outputs"));
}

nn_matrix *hidden_values(const nn_model *model, const nn_matrix *x)
{
    return answer(nn_transform, model, x, count_of(model, "n_hidden"));
}

intervals intervals_of(const nn_model *model, const nn_matrix *x, double level)
{
    const int64_t cols = count_of(model, "n_outputs");
    const intervals bounds = {filled(x->rows, cols, NAN), filled(x->rows, cols, NAN)};
    assert_ok(nn_predict_interval(model, x, level, into(bounds.lower), into(bounds.upper)));
    return bounds;
}

/* ---- Scoring -------------------------------------------------------------------------------- */

double coverage(intervals bounds, const nn_matrix *y)
{
    double n_inside = 0;
    for (int64_t i = 0; i < y->rows; i++)
        for (int64_t j = 0; j < y->cols; j++)
            n_inside +=
                at(bounds.lower, i, j) <= at(y, i, j) && at(y, i, j) <= at(bounds.upper, i, j);
    return n_inside / (double)(y->rows * y->cols);
}

double mean_width(intervals bounds)
{
    return mean_of(bounds.upper) - mean_of(bounds.lower);
}

double quality(const nn_model *model, samples s)
{
    nn_matrix *predicted = predictions(model, s.x);
    if (strcmp(text_of(model, "fitted_task"), "regress") != 0)
        return coverage((intervals){predicted, predicted}, s.y);
    double r2 = 0;
    assert_ok(nn_r2(s.y, predicted, &r2));
    return r2;
}

double rmse_on(const nn_model *model, samples s)
{
    return rms_difference(predictions(model, s.x), s.y);
}

double calibration_error(const nn_model *model, samples s)
{
    const nn_matrix *chances = probabilities(model, s.x);
    const nn_matrix *labels = predictions(model, s.x);
    double gaps[10] = {0};
    for (int64_t i = 0; i < chances->rows; i++) {
        double confidence = 0;
        for (int64_t k = 0; k < chances->cols; k++)
            confidence = fmax(confidence, at(chances, i, k));
        gaps[(int)fmin(10 * confidence, 9)] += confidence - (at(labels, i, 0) == at(s.y, i, 0));
    }
    double sum = 0;
    for (int bin = 0; bin < 10; bin++)
        sum += fabs(gaps[bin]);
    return sum / (double)chances->rows;
}
