/* The C side of test_files.py. Rows of 4 features and a target come as doubles on stdin.
 *
 *     peer predict FILE
 *     peer train FILE KIND [KEY VALUE]...    (KIND 0 refits the model in FILE)
 *
 * Both print the predictions. A classifier that is trained here names its labels out of order. The
 * key "level" makes the last feature a category, of the value and two others. */
#include <shallownn/nn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 1000, N_FEATURES = 4 };

static void check(nn_status status)
{
    if (status != NN_OK) {
        fprintf(stderr, "%s\n", nn_last_error());
        exit(EXIT_FAILURE);
    }
}

static nn_model *train(char **arguments, const nn_matrix *x, const nn_matrix *y)
{
    nn_model *model = NULL;
    const int32_t kind = (int32_t)strtol(arguments[1], NULL, 10);
    check(kind ? nn_model_create(kind, &model) : nn_model_load(arguments[0], &model));
    for (char **option = arguments + 2; *option; option += 2)
        check(
            strcmp(option[0], "level") == 0
                ? nn_set_categories(model, N_FEATURES - 1, (const char *[]){option[1], "3", "a"}, 3)
                : nn_set_text(model, option[0], option[1]));
    check(nn_fit(model, x, y, NULL));
    check(nn_set_names(model, "labels", (const char *[]){"moth", "zebra", "ant"}, 3));
    check(nn_model_save(model, arguments[0]));
    return model;
}

int main(int argc, char **argv)
{
    static double rows[MOST_ROWS][N_FEATURES + 1];
    static double predictions[MOST_ROWS];
    if (argc < 3)
        return EXIT_FAILURE;
    const int64_t n_rows = (int64_t)fread(rows, sizeof *rows, MOST_ROWS, stdin);
    const nn_matrix x = nn_matrix_strided(NN_F64, rows, n_rows, N_FEATURES, N_FEATURES + 1, 1);
    const nn_matrix y =
        nn_matrix_strided(NN_F64, &rows[0][N_FEATURES], n_rows, 1, N_FEATURES + 1, 1);

    nn_model *model = NULL;
    if (strcmp(argv[1], "train") == 0)
        model = train(argv + 2, &x, &y);
    else
        check(nn_model_load(argv[2], &model));

    const char *const *names = NULL;
    int64_t n_names = 0;
    int64_t n_classes = 0;
    const nn_output output = nn_output_f64(predictions, n_rows, 1);
    check(nn_predict(model, &x, &output));
    check(nn_get_names(model, "labels", &names, &n_names));
    check(nn_get_int(model, "n_classes", &n_classes));
    for (int64_t i = 0; i < n_rows; i++) {
        if (n_classes > 0 && n_names > 0)
            puts(names[(int64_t)predictions[i]]);
        else
            printf("%.17g\n", predictions[i]);
    }
    nn_model_destroy(model);
    return EXIT_SUCCESS;
}
