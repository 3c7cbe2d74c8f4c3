/* Saving and loading change nothing. */
#include "fuzz/specimens.h"
#include "io/folder.h"

#include <stdlib.h>

static nn_model *through_a_file(const nn_model *model)
{
    nn_model *loaded = NULL;
    assert_ok(nn_model_save(model, "model.snn"));
    assert_ok(nn_model_load("model.snn", &loaded));
    return loaded;
}

static void assert_same_scores(const nn_model *a, const nn_model *b, const nn_matrix *x)
{
    const nn_output expected = scores_of(a, x);
    const nn_output found = scores_of(b, x);
    assert_memory_equal(found.values, expected.values, found.rows * found.cols * sizeof(double));
    free(expected.values);
    free(found.values);
}

static void assert_same_keys(const nn_model *a, const nn_model *b, int32_t kind)
{
    const char *key = NULL;
    for (int i = 0; nn_describe_key(kind, i, &key, NULL, NULL) == NN_OK && key; i++) {
        char texts[2][1024] = {""};
        double arrays[2][256] = {{0}};
        const nn_output rooms[] = {nn_output_f64(arrays[0], 256, 1),
                                   nn_output_f64(arrays[1], 256, 1)};
        assert_int_equal(nn_get_text(a, key, texts[0], 1024), nn_get_text(b, key, texts[1], 1024));
        assert_int_equal(nn_get_array(a, key, &rooms[0], NULL),
                         nn_get_array(b, key, &rooms[1], NULL));
        assert_string_equal(texts[0], texts[1]);
        assert_memory_equal(arrays[0], arrays[1], sizeof arrays[0]);
    }
}

static void a_loaded_model_answers_and_goes_on_as_the_original(void **state)
{
    (void)state;
    for (const specimen *s = specimens; s->name; s++) {
        nn_model *model = specimen_model(s);
        nn_model *loaded = through_a_file(model);
        /* One row, then enough to double a stream, with a column that begins to vary. */
        for (int64_t n_rows = 1; n_rows < 200; n_rows += 150) {
            const sample rows = sample_for(model, s->shape, SAMPLE_WAKING_ROW - 1, n_rows);
            assert_same_keys(model, loaded, s->kind);
            if (integer_or(model, "fitted", 0)) {
                assert_same_scores(model, loaded, &rows.x);
                assert_same_scores(model, loaded, &rows.csr);
            }
            const nn_status status = nn_partial_fit(model, &rows.x, &rows.y, NULL);
            assert_true(status == NN_OK || status == NN_ERROR_STATE || status == NN_ERROR_OPTION);
            assert_int_equal(nn_partial_fit(loaded, &rows.x, &rows.y, NULL), status);
            const snapshot expected = snapshot_of(model);
            assert_unchanged(loaded, expected);
            free(expected.bytes);
            sample_free(rows);
        }
        nn_model_destroy(model);
        nn_model_destroy(loaded);
    }
}

static void a_feature_of_size_1e_minus_9_keeps_its_bits(void **state)
{
    (void)state;
    enum { N_ROWS = 40 };
    double features[N_ROWS];
    int32_t labels[N_ROWS];
    for (int i = 0; i < N_ROWS; i++) {
        features[i] = 1e-9 * (i + 1) / 7;
        labels[i] = i >= N_ROWS / 2;
    }
    const nn_matrix x = nn_matrix_f64(features, N_ROWS, 1);
    const nn_matrix y = nn_matrix_i32(labels, N_ROWS, 1);
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++) {
        for (int is_narrow = 0; is_narrow < 2; is_narrow++) {
            nn_model *model = model_with(kind, is_narrow ? "precision=float32" : "");
            assert_ok(nn_fit(model, &x, &y, NULL));
            nn_model *loaded = through_a_file(model);
            assert_same_scores(model, loaded, &x);
            for (int i = 0; i < N_ROWS; i += N_ROWS - 1) {
                int64_t label = -1;
                assert_ok(nn_predict_row_f64(loaded, &features[i], 1, &label, NULL, 0));
                assert_int_equal(label, labels[i]);
            }
            nn_model_destroy(model);
            nn_model_destroy(loaded);
        }
    }
}

static void names_travel_and_threads_do_not(void **state)
{
    (void)state;
    static const char *const given[] = {"größe", "", "a\nb"};
    nn_model *model = model_with(NN_MLP, "threads=7");
    assert_ok(nn_set_names(model, "z", given, 3));
    assert_ok(nn_set_names(model, "", given, 1));
    nn_model *loaded = through_a_file(model);

    const char *const *names = NULL;
    int64_t count = 0;
    assert_ok(nn_get_names(loaded, "", &names, &count));
    assert_int_equal(count, 1);
    assert_ok(nn_get_names(loaded, "z", &names, &count));
    assert_int_equal(count, 3);
    for (int i = 0; i < 3; i++)
        assert_string_equal(names[i], given[i]);
    char threads[16];
    assert_ok(nn_get_text(loaded, "threads", threads, sizeof threads));
    assert_string_equal(threads, "auto");
    nn_model_destroy(model);
    nn_model_destroy(loaded);
}

static void a_serving_copy_is_smaller_and_predicts_the_same(void **state)
{
    (void)state;
    for (const char *const *name = one_of_each_kind; *name; name++) {
        nn_model *model = specimen_model(specimen_named(*name));
        nn_model *serving = NULL;
        int64_t sizes[2];
        assert_ok(nn_model_clone(model, NN_CLONE_SERVING, &serving));
        assert_ok(nn_model_save_memory(model, NULL, 0, &sizes[0]));
        assert_ok(nn_model_save_memory(serving, NULL, 0, &sizes[1]));
        assert_true(sizes[1] < sizes[0]);

        nn_model *loaded = through_a_file(serving);
        const sample rows = sample_for(model, shape_of(model, NN_F64), 0, 10);
        assert_same_scores(model, loaded, &rows.x);
        sample_free(rows);
        nn_model_destroy(model);
        nn_model_destroy(serving);
        nn_model_destroy(loaded);
    }
}

static void memory_holds_the_bytes_of_the_file_at_any_alignment(void **state)
{
    (void)state;
    for (const specimen *s = specimens; s->name; s++) {
        nn_model *model = specimen_model(s);
        int64_t size = 0;
        assert_ok(nn_model_save_memory(model, NULL, 0, &size));
        unsigned char *buffer = malloc(size + 1);
        const snapshot odd = {buffer + 1, size};
        assert_fails(NN_ERROR_ARGUMENT, "the model needs",
                     nn_model_save_memory(model, odd.bytes, size - 1, &size));
        assert_ok(nn_model_save_memory(model, odd.bytes, size, &size));
        assert_ok(nn_model_save(model, "model.snn"));
        assert_file_holds("model.snn", odd);

        nn_model *loaded = NULL;
        assert_ok(nn_model_load_memory(odd.bytes, size, &loaded));
        assert_unchanged(loaded, odd);
        free(buffer);
        nn_model_destroy(model);
        nn_model_destroy(loaded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_model_answers_and_goes_on_as_the_original),
        cmocka_unit_test(a_feature_of_size_1e_minus_9_keeps_its_bits),
        cmocka_unit_test(names_travel_and_threads_do_not),
        cmocka_unit_test(a_serving_copy_is_smaller_and_predicts_the_same),
        cmocka_unit_test(memory_holds_the_bytes_of_the_file_at_any_alignment),
    };
    return cmocka_run_group_tests(tests, enter_empty_folder, leave_folder);
}
