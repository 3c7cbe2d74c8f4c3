/* The files are what docs/file-format.md says. */
#include "fuzz/specimens.h"
#include "io/folder.h"
#include "io/plain_reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An optional section has a question mark. */
static void sections_come_in_the_documented_order(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"perceptron_unfitted", "1 OPTS"},
        {"perceptron_serving", "1 OPTS ENCD LAYR OUTP RPRT?"},
        {"mlp", "2 OPTS NAME? ENCD LAYR OUTP RPRT? LRNR?"},
        {"mlp_members", "2 OPTS LEVL ENCD TABL LAYR OUTP RPRT? LRNR?"},
        {"elm_raw_unfitted", "3 OPTS LEVL"},
        {"mlp_half_given", "2 OPTS GIVN?"},
        {"elm_given", "3 OPTS ENCD LAYR OUTP RPRT? GIVN?"},
        {"elm_held", "3 OPTS ENCD LAYR OUTP RPRT? LRNR? WARM?"},
        {"elm_serving_regressor", "3 OPTS ENCD LAYR OUTP INTV? RPRT?"},
    };
    for (int64_t i = 0; i < COUNT(cases); i++) {
        nn_model *model = specimen_model(specimen_named(cases[i][0]));
        const snapshot file = snapshot_of(model);
        char kind_and_tags[128];
        plain_list_sections(file, kind_and_tags);
        assert_string_equal(kind_and_tags, cases[i][1]);
        free(file.bytes);
        nn_model_destroy(model);
    }
}

static void options_are_stored_as_text(void **state)
{
    (void)state;
    nn_model *model = model_with(NN_MLP, "hidden=7,3 momentum=0.25 threads=2");
    const snapshot file = snapshot_of(model);
    assert_string_equal(plain_option(file, "hidden"), "7,3");
    assert_string_equal(plain_option(file, "momentum"), "0.25");
    assert_string_equal(plain_option(file, "epochs"), "auto");
    assert_null(plain_option(file, "threads"));
    free(file.bytes);
    nn_model_destroy(model);
}

static void levels_are_stored_as_text(void **state)
{
    (void)state;
    nn_model *model = with_levels(model_with(NN_ELM, ""), 1, 3);
    assert_ok(nn_set_categories(model, 4, (const char *[]){"2", "", "grün"}, 3));
    const snapshot file = snapshot_of(model);
    assert_int_equal(plain_code(file, 1, "2"), 2);
    assert_int_equal(plain_code(file, 4, "2"), 0);
    assert_int_equal(plain_code(file, 4, "grün"), 2);
    assert_int_equal(plain_code(file, 1, "grün"), -1);
    free(file.bytes);
    nn_model_destroy(model);
}

static void assert_reader_agrees(const nn_model *model, snapshot file, const nn_matrix *row)
{
    char precision[16];
    assert_ok(nn_get_text(model, "fitted_precision", precision, sizeof precision));
    const double tolerance = strcmp(precision, "float32") == 0 ? 1e-4 : 1e-9;
    const plain_answer plain = plain_predict(file, row->values);

    double values[PLAIN_MOST_VALUES];
    int64_t label = 0;
    assert_ok(nn_predict_row_f64(model, row->values, row->cols,
                                 integer_or(model, "n_classes", 0) ? &label : NULL, values,
                                 plain.n_outputs));
    assert_int_equal(plain.label, label);
    for (int64_t j = 0; j < plain.n_outputs; j++)
        assert_near(plain.scores[j], values[j], tolerance * (1 + fabs(values[j])));

    const nn_output probabilities = nn_output_f64(values, 1, plain.n_probabilities);
    assert_int_equal(nn_predict_proba(model, row, &probabilities) == NN_OK,
                     plain.n_probabilities > 0);
    for (int64_t j = 0; j < plain.n_probabilities; j++)
        assert_near(plain.probabilities[j], values[j], tolerance);
}

static void assert_reader_agrees_on_rows(const nn_model *model, snapshot file)
{
    char missing[16];
    assert_ok(nn_get_text(model, "fitted_missing", missing, sizeof missing));
    for (int64_t i = 0; i < 16; i++) {
        const sample row = sample_for(model, shape_of(model, NN_F64), SAMPLE_WAKING_ROW + i, 1);
        if (i == 0 && strcmp(missing, "mean") == 0)
            ((double *)row.x.values)[1] = NAN;
        assert_reader_agrees(model, file, &row.x);
        sample_free(row);
    }
}

static void an_independent_reader_predicts_as_the_library_does(void **state)
{
    (void)state;
    for (const specimen *s = specimens; s->name; s++) {
        nn_model *model = specimen_model(s);
        const snapshot file = snapshot_of(model);
        if (integer_or(model, "fitted", 0))
            assert_reader_agrees_on_rows(model, file);
        free(file.bytes);
        nn_model_destroy(model);
    }
}

static void it_reads_the_golden_sparse_layer(void **state)
{
    (void)state;
    const snapshot file = read_bytes(TESTS_FOLDER "/io/golden/v1_elm_sparse.snn");
    const unsigned char *network = memmem(file.bytes, file.size, "NETW", 4);
    enum { KIND_OF_FIRST_LAYER = 16 + 8 * 8 };
    assert_true(network && network[KIND_OF_FIRST_LAYER] == 1);
    nn_model *model = NULL;
    assert_ok(nn_model_load_memory(file.bytes, file.size, &model));
    const snapshot migrated = snapshot_of(model);
    assert_reader_agrees_on_rows(model, migrated);
    free(migrated.bytes);
    free(file.bytes);
    nn_model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sections_come_in_the_documented_order),
        cmocka_unit_test(options_are_stored_as_text),
        cmocka_unit_test(levels_are_stored_as_text),
        cmocka_unit_test(an_independent_reader_predicts_as_the_library_does),
        cmocka_unit_test(it_reads_the_golden_sparse_layer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
