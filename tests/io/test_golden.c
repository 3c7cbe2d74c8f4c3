/* Files of earlier releases must load, predict their recorded values and go on training.
 *
 * Never rewrite a file in golden/. To add one, run this program with the name of a specimen and a
 * path without its ending, and list the new name below. */
#include "fuzz/specimens.h"
#include "io/folder.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N_ROWS = 4, FIRST_ROW = 1000 };

static void print_values(FILE *record, nn_status status, nn_output values)
{
    if (status != NN_OK)
        (void)fprintf(record, "%d\n", status);
    for (int64_t i = 0; status == NN_OK && i < values.rows * values.cols; i++)
        (void)fprintf(record, "%.17g%c", ((double *)values.values)[i],
                      (i + 1) % values.cols ? ' ' : '\n');
    free(values.values);
}

static void print_scores(FILE *record, const nn_model *model, const nn_matrix *x)
{
    const nn_output scores = output_of(x->rows, integer_or(model, "n_outputs", 1));
    print_values(record, nn_predict_scores(model, x, &scores), scores);
}

static void print_bounds(FILE *record, const nn_model *model, const nn_matrix *x)
{
    const nn_output lower = output_of(x->rows, integer_or(model, "n_outputs", 1));
    const nn_output upper = output_of(lower.rows, lower.cols);
    const nn_status status = nn_predict_interval(model, x, 0.9, &lower, &upper);
    print_values(record, status, lower);
    print_values(record, status, upper);
}

static bool is_a(const char *name, const char *word)
{
    return strstr(name, word) != NULL;
}

/* The answers for a few rows before and after learning them, or the status of a refusal. With no
 * choice left to the library, the latter follow from the training state alone. The caller frees
 * the text. */
static char *record_of(nn_model *model, const char *name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *record = open_memstream(&text, &size);
    const sample rows = sample_for(model, shape_of(model, NN_F64), FIRST_ROW, N_ROWS);
    for (int turn = 0; turn < (is_a(name, "elm_serving") ? 1 : 2); turn++) {
        if (turn > 0 && nn_set_int(model, "batch_size", N_ROWS) == NN_OK)
            set_options(model, "learning_rate=0.03125 weight_decay=0.001");
        if (turn > 0) {
            assert_ok(nn_partial_fit(model, &rows.x, &rows.y, NULL));
            assert_ok(nn_solve(model));
        }
        print_scores(record, model, &rows.x);
        if (is_a(name, "regressor") || is_a(name, "forgetting"))
            print_bounds(record, model, &rows.x);
    }
    sample_free(rows);
    assert_int_equal(fclose(record), 0);
    return text;
}

static void assert_same_numbers(char *found, char *recorded, double tolerance)
{
    assert_true(*recorded);
    while (*recorded) {
        const double expected = strtod(recorded, &recorded);
        const double value = strtod(found, &found);
        assert_near(value, expected, tolerance * (1 + fabs(expected)));
        assert_int_equal(*found++, *recorded++);
    }
    assert_string_equal(found, "");
}

static void assert_learns_a_long_stream(nn_model *model)
{
    const int64_t rows_seen = integer_or(model, "rows_seen", 0);
    const sample rows = sample_for(model, shape_of(model, NN_F64), 2 * FIRST_ROW, 500);
    assert_ok(nn_partial_fit(model, &rows.x, &rows.y, NULL));
    assert_int_equal(integer_or(model, "rows_seen", 0), rows_seen + 500);
    sample_free(rows);
}

static void predicts_and_trains_as_recorded(void **state)
{
    char path[PATH_MAX];
    nn_model *model = NULL;
    (void)snprintf(path, sizeof path, TESTS_FOLDER "/io/golden/%s.snn", (char *)*state);
    assert_ok(nn_model_load(path, &model));
    (void)snprintf(path, sizeof path, TESTS_FOLDER "/io/golden/%s.txt", (char *)*state);
    const snapshot recorded = read_bytes(path);

    char precision[16];
    assert_ok(nn_get_text(model, "fitted_precision", precision, sizeof precision));
    char *found = record_of(model, *state);
    assert_same_numbers(found, (char *)recorded.bytes,
                        strcmp(precision, "float32") == 0 ? 1e-4 : 1e-9);
    if (!is_a(*state, "elm_serving"))
        assert_learns_a_long_stream(model);
    free(found);
    free(recorded.bytes);
    nn_model_destroy(model);
}

static int add_golden_file(const char *name, const char *stem)
{
    char path[PATH_MAX];
    nn_model *model = specimen_model(specimen_named(name));
    (void)snprintf(path, sizeof path, "%s.snn", stem);
    assert_ok(nn_model_save(model, path));
    char *record = record_of(model, name);
    (void)snprintf(path, sizeof path, "%s.txt", stem);
    write_bytes(path, (snapshot){(unsigned char *)record, (int64_t)strlen(record)});
    free(record);
    nn_model_destroy(model);
    return EXIT_SUCCESS;
}

#define GOLDEN(name)                                                                               \
    {                                                                                              \
        name, predicts_and_trains_as_recorded, NULL, NULL, name                                    \
    }

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        GOLDEN("v1_perceptron"),
        GOLDEN("v1_mlp"),
        GOLDEN("v1_mlp_sgd"),
        GOLDEN("v1_mlp_given"),
        GOLDEN("v1_elm"),
        GOLDEN("v1_elm_gram"),
        GOLDEN("v1_elm_sparse"),
        GOLDEN("v1_elm_held"),
        GOLDEN("v1_elm_forgetting"),
        GOLDEN("v1_elm_serving"),
        GOLDEN("v1_elm_serving_regressor"),
        GOLDEN("v1_elm_serving_wide_regressor"),
        GOLDEN("v1_elm_deferred"),
        GOLDEN("v1_elm_empty"),
        GOLDEN("v1_elm_empty_regressor"),
        GOLDEN("v1_elm_no_ridge"),
        GOLDEN("v1_mlp_serving"),
        GOLDEN("v1_mlp_held"),
        GOLDEN("v1_mlp_woken"),
        GOLDEN("v1_perceptron_held"),
    };
    return argc == 3 ? add_golden_file(argv[1], argv[2])
                     : cmocka_run_group_tests(tests, NULL, NULL);
}
