/* Times one call of the C API.
 *
 *     calls SECONDS CALL ROWS COLS X Y MODEL OTHER RESULT
 *
 * It starts from the file MODEL, merges OTHER if that is the call, and ends by saving RESULT. */
#include "timing.h"

#include <shallownn/nn.h>
#include <stddef.h>
#include <string.h>

typedef struct bench {
    table data;
    nn_matrix x, y;
    nn_model *model, *other;
    int64_t n_classes;
    nn_output first, second;
    const char *model_path, *result_path;
} bench;

static int64_t once(nn_status status)
{
    if (status != NN_OK)
        die(nn_last_error());
    return 1;
}

static int64_t fit(void *state)
{
    bench *b = state;
    return once(nn_fit(b->model, &b->x, &b->y, NULL));
}

static int64_t partial_fit(void *state)
{
    bench *b = state;
    return once(nn_partial_fit(b->model, &b->x, &b->y, NULL));
}

static int64_t learn_row(void *state)
{
    bench *b = state;
    for (int64_t i = 0; i < b->data.rows; i++) {
        nn_matrix x = nn_matrix_f32(b->data.x + i * b->data.cols, 1, b->data.cols);
        nn_matrix y = nn_matrix_f32(b->data.y + i, 1, 1);
        once(nn_partial_fit(b->model, &x, &y, NULL));
    }
    return b->data.rows;
}

static int64_t merge(void *state)
{
    bench *b = state;
    return once(nn_merge(b->model, b->other));
}

static int64_t predict_row(void *state)
{
    bench *b = state;
    int64_t rows = b->data.rows < SINGLE_ROWS ? b->data.rows : SINGLE_ROWS, cols = b->data.cols;
    int64_t label, *wanted_label = b->n_classes ? &label : NULL;
    float value, *wanted_value = b->n_classes ? NULL : &value;
    for (int64_t i = 0; i < rows; i++)
        once(nn_predict_row_f32(b->model, b->data.x + i * cols, cols, wanted_label, wanted_value,
                                wanted_value ? 1 : 0));
    return rows;
}

static int64_t predict(void *state)
{
    bench *b = state;
    return once(nn_predict(b->model, &b->x, &b->first));
}

static int64_t scores(void *state)
{
    bench *b = state;
    return once(nn_predict_scores(b->model, &b->x, &b->first));
}

static int64_t proba(void *state)
{
    bench *b = state;
    return once(nn_predict_proba(b->model, &b->x, &b->first));
}

static int64_t interval(void *state)
{
    bench *b = state;
    return once(nn_predict_interval(b->model, &b->x, 0.95, &b->first, &b->second));
}

static int64_t transform(void *state)
{
    bench *b = state;
    return once(nn_transform(b->model, &b->x, &b->first));
}

static int64_t save(void *state)
{
    bench *b = state;
    return once(nn_model_save(b->model, b->result_path));
}

static int64_t load(void *state)
{
    bench *b = state;
    nn_model_destroy(b->model);
    return once(nn_model_load(b->model_path, &b->model));
}

static const struct call {
    const char *name;
    int64_t (*run)(void *);
    const char *width; /* the key that counts its output's columns, if they are not one */
} calls[] = {
    {"fit", fit, NULL},
    {"partial_fit", partial_fit, NULL},
    {"learn_row", learn_row, NULL},
    {"merge", merge, NULL},
    {"predict_row", predict_row, NULL},
    {"predict", predict, NULL},
    {"scores", scores, "n_outputs"},
    {"proba", proba, "n_classes"},
    {"interval", interval, "n_outputs"},
    {"transform", transform, "n_hidden"},
    {"save", save, NULL},
    {"load", load, NULL},
};

static const struct call *find_call(const char *name)
{
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        if (strcmp(calls[i].name, name) == 0)
            return &calls[i];
    die("no such call");
}

static nn_output make_output(int64_t rows, int64_t cols)
{
    return nn_output_f32(allocate(rows * cols * (int64_t)sizeof(float)), rows, cols);
}

int main(int argc, char **argv)
{
    if (argc != 10)
        die("usage: calls SECONDS CALL ROWS COLS X Y MODEL OTHER RESULT");
    const struct call *call = find_call(argv[2]);
    bench b = {.data = read_table(argv[3], argv[4], argv[5], argv[6]),
               .model_path = argv[7],
               .result_path = argv[9]};
    b.x = nn_matrix_f32(b.data.x, b.data.rows, b.data.cols);
    b.y = nn_matrix_f32(b.data.y, b.data.rows, 1);
    load(&b);
    once(nn_get_int(b.model, "n_classes", &b.n_classes));
    if (call->run == merge)
        once(nn_model_load(argv[8], &b.other));

    int64_t width = 1;
    if (call->width)
        once(nn_get_int(b.model, call->width, &width));
    b.first = make_output(b.data.rows, width);
    b.second = make_output(b.data.rows, width);

    time_call(call->run, &b, argv[1]);
    save(&b);
    nn_model_destroy(b.model);
    nn_model_destroy(b.other);
    return 0;
}
