#include "fuzz/exercise.h"

#include "fuzz/insist.h"
#include "fuzz/specimens.h"
#include "support/check.h"

/* A model may ask for hours of honest work. Beyond this many units, it is not given any. */
enum { MOST_UNITS = 64, N_ROWS = 5 };

static int32_t kind_of(const nn_model *model)
{
    char kind[16];
    insist(nn_get_text(model, "kind", kind, sizeof kind) == NN_OK);
    return kind[0] == 'p' ? NN_PERCEPTRON : kind[0] == 'm' ? NN_MLP : NN_ELM;
}

static bool saves_as(const nn_model *model, snapshot expected)
{
    const snapshot now = snapshot_of(model);
    const bool is_same =
        now.size == expected.size && memcmp(now.bytes, expected.bytes, now.size) == 0;
    free(now.bytes);
    return is_same;
}

static void save_and_load(const nn_model *model)
{
    const snapshot file = snapshot_of(model);
    nn_model *loaded = NULL;
    insist(nn_model_load_memory(file.bytes, file.size, &loaded) == NN_OK);
    insist(saves_as(loaded, file));
    nn_model_destroy(loaded);
    free(file.bytes);
}

static void read_keys(const nn_model *model)
{
    const int32_t kind = kind_of(model);
    const char *key = NULL;
    for (int64_t i = 0; nn_describe_key(kind, i, &key, NULL, NULL) == NN_OK && key; i++) {
        char text[1024];
        int64_t length = 0;
        if (nn_get_text(model, key, text, sizeof text) == NN_OK ||
            nn_get_array(model, key, NULL, &length) != NN_OK)
            continue;
        const nn_output values = output_of(length, 1);
        nn_get_array(model, key, &values, NULL);
        free(values.values);
    }
}

static void read_layers(const nn_model *model)
{
    int64_t n_inputs = 0;
    int64_t n_units = 0;
    for (int64_t i = 0; nn_get_layer_shape(model, i, &n_inputs, &n_units) == NN_OK; i++) {
        const nn_output weights = output_of(n_inputs, n_units);
        const nn_output biases = output_of(1, n_units);
        nn_get_layer(model, i, &weights, &biases);
        free(weights.values);
        free(biases.values);
    }
}

static void predict_batch(const nn_model *model, const nn_matrix *x)
{
    const int64_t n_outputs = integer_or(model, "n_outputs", 1);
    const int64_t n_classes = integer_or(model, "n_classes", 0);
    const nn_output outputs[] = {output_of(x->rows, n_classes ? 1 : n_outputs),
                                 output_of(x->rows, n_outputs),
                                 output_of(x->rows, n_classes ? n_classes : n_outputs),
                                 output_of(x->rows, integer_or(model, "n_hidden", 1))};
    nn_predict(model, x, &outputs[0]);
    nn_predict_scores(model, x, &outputs[1]);
    nn_predict_proba(model, x, &outputs[2]);
    nn_transform(model, x, &outputs[3]);
    nn_predict_interval(model, x, 0.9, &outputs[1], &outputs[2]);
    for (int64_t i = 0; i < COUNT(outputs); i++)
        free(outputs[i].values);
}

static void predict(const nn_model *model, int32_t type)
{
    const sample rows = sample_for(model, shape_of(model, type), SAMPLE_WAKING_ROW, N_ROWS);
    predict_batch(model, &rows.x);
    predict_batch(model, &rows.csr);

    int64_t room = 0;
    int64_t *label = integer_or(model, "n_classes", 0) ? &room : NULL;
    const nn_output scores = output_of(1, integer_or(model, "n_outputs", 1));
    if (type == NN_F32)
        nn_predict_row_f32(model, rows.x.values, rows.x.cols, label, scores.values, scores.cols);
    else
        nn_predict_row_f64(model, rows.x.values, rows.x.cols, label, scores.values, scores.cols);
    free(scores.values);
    sample_free(rows);
}

void exercise_queries(const nn_model *model)
{
    save_and_load(model);
    read_keys(model);
    read_layers(model);
    predict(model, NN_F64);
    nn_export_c(model, "model", "/dev/null");
    for (int32_t parts = NN_CLONE_ALL; parts <= NN_CLONE_EMPTY; parts++) {
        nn_model *copy = NULL;
        if (nn_model_clone(model, parts, &copy) == NN_OK)
            predict(copy, NN_F32);
        nn_model_destroy(copy);
    }
}

/* ---- Changes -------------------------------------------------------------------------------- */

static int32_t stop_soon(void *user, double fraction, int64_t epochs, double loss)
{
    (void)fraction, (void)epochs, (void)loss;
    return ++*(int *)user < 4 ? NN_CONTINUE : NN_STOP;
}

static nn_status fit(nn_model *model)
{
    int n_calls = 0;
    nn_fit_context *context = NULL;
    insist(nn_fit_context_create(&context) == NN_OK);
    insist(nn_fit_context_set_progress(context, stop_soon, &n_calls) == NN_OK);
    const sample rows = sample_for(model, shape_of(model, NN_F32), 0, 24);
    const nn_status status = nn_fit(model, &rows.x, &rows.y, context);
    sample_free(rows);
    nn_fit_context_destroy(context);
    return status;
}

static nn_status stream(nn_model *model, sample_shape shape, int64_t first, int64_t n_rows)
{
    const sample rows = sample_for(model, shape, first, n_rows);
    const nn_status status = nn_partial_fit(model, n_rows % 2 ? &rows.x : &rows.csr, &rows.y, NULL);
    sample_free(rows);
    return status;
}

static nn_status stream_a_row(nn_model *model)
{
    return stream(model, shape_of(model, NN_F64), 0, 1);
}

static nn_status stream_new_things(nn_model *model)
{
    sample_shape shape = shape_of(model, NN_F32);
    shape.n_targets += integer_or(model, "n_classes", 0) > 0;
    return stream(model, shape, SAMPLE_WAKING_ROW, 14);
}

static nn_status stream_other_shapes(nn_model *model)
{
    return stream(model, (sample_shape){2, 9, NN_F64}, 0, 1);
}

static nn_status merge_with_copy(nn_model *model)
{
    nn_model *copy = NULL;
    insist(nn_model_clone(model, NN_CLONE_ALL, &copy) == NN_OK);
    const nn_status status = nn_merge(model, copy);
    nn_model_destroy(copy);
    return status;
}

static nn_status relabel(nn_model *model)
{
    const int64_t count = integer_or(model, "n_classes", 0);
    int64_t *values = zeros(count, sizeof *values);
    for (int64_t k = 0; k < count; k++)
        values[k] = k;
    const nn_matrix labels = nn_matrix_i64(values, count, 1);
    const nn_status status = nn_set_labels(model, &labels);
    free(values);
    return status;
}

static nn_status replace_first_layer(nn_model *model)
{
    int64_t n_inputs = 4;
    int64_t n_units = SPECIMEN_UNITS;
    nn_get_layer_shape(model, 0, &n_inputs, &n_units);
    return give_layer(model, 0, n_inputs, n_units);
}

static bool is_small(const nn_model *model)
{
    char text[1024] = "";
    nn_get_text(model, "hidden", text, sizeof text);
    int64_t n_units = integer_or(model, "n_outputs", 0);
    for (char *next = text; *next && *next != 'a'; next += *next == ',')
        n_units += strtoll(next, &next, 10);
    /* A fitted MLP's work is no more than in proportion to its file. */
    return n_units <= MOST_UNITS &&
           (kind_of(model) == NN_MLP || integer_or(model, "n_hidden", 0) <= MOST_UNITS);
}

static void change(nn_model *model, nn_status (*call)(nn_model *), bool is_honest)
{
    const snapshot before = snapshot_of(model);
    if (call(model) != NN_OK)
        insist(saves_as(model, before));
    else if (is_honest)
        save_and_load(model);
    free(before.bytes);
}

void exercise_training(const nn_model *model, bool is_honest)
{
    static const struct {
        int32_t parts;
        nn_status (*calls[4])(nn_model *);
    } lives[] = {{NN_CLONE_ALL, {stream_a_row, stream_new_things, nn_solve}},
                 {NN_CLONE_ALL, {stream_other_shapes, relabel, merge_with_copy}},
                 {NN_CLONE_ALL, {replace_first_layer, stream_a_row}},
                 {NN_CLONE_ALL, {fit, stream_a_row}},
                 {NN_CLONE_SERVING, {stream_a_row}},
                 {NN_CLONE_EMPTY, {stream_a_row, merge_with_copy}}};
    for (int64_t i = 0; i < COUNT(lives) && is_small(model); i++) {
        nn_model *copy = NULL;
        if (nn_model_clone(model, lives[i].parts, &copy) != NN_OK)
            continue;
        for (int64_t step = 0; lives[i].calls[step]; step++)
            change(copy, lives[i].calls[step], is_honest);
        predict(copy, NN_F32);
        nn_model_destroy(copy);
    }
}
