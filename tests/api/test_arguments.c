/* NULL pointers and sizes beyond the limits are errors, never crashes. */
#include "support/models.h"

#include <string.h>

#define assert_needs(call) assert_fails(NN_ERROR_ARGUMENT, "NULL", call)

static void making_and_setting_refuse_null(void)
{
    nn_model *model = new_model(NN_ELM, "");
    nn_model *copy = model;
    const nn_matrix *m = zeros(1, 1);
    assert_needs(nn_model_create(NN_ELM, NULL));
    assert_needs(nn_model_clone(model, NN_CLONE_ALL, NULL));
    assert_needs(nn_model_clone(NULL, NN_CLONE_ALL, &copy));
    assert_null(copy);
    assert_needs(nn_set_int(NULL, "seed", 1));
    assert_needs(nn_set_real(model, NULL, 1));
    assert_needs(nn_set_text(model, "seed", NULL));
    assert_needs(nn_set_names(NULL, "a", NULL, 0));
    assert_needs(nn_set_names(model, NULL, NULL, 0));
    assert_needs(nn_set_names(model, "a", NULL, 1));
    assert_needs(nn_set_layer(NULL, 0, m, m));
    assert_needs(nn_set_layer(model, 0, NULL, m));
    assert_needs(nn_set_layer(model, 0, m, NULL));
    assert_needs(nn_set_labels(NULL, m));
    assert_needs(nn_set_labels(fit(model, blobs(9, 2, 2)), NULL));
    nn_model_destroy(NULL);
}

static void reading_refuses_null(void)
{
    const nn_model *model = fit(new_model(NN_ELM, "init=normal"), blobs(9, 2, 2));
    int64_t number = 0;
    const char *const *names = NULL;
    assert_needs(nn_get_int(NULL, "seed", &number));
    assert_needs(nn_get_int(model, NULL, &number));
    assert_needs(nn_get_int(model, "seed", NULL));
    assert_needs(nn_get_real(model, "seed", NULL));
    assert_needs(nn_get_text(model, "seed", NULL, 9));
    assert_needs(nn_get_array(NULL, "labels", NULL, &number));
    assert_needs(nn_get_array(model, "labels", &(nn_output){NN_F64, 2, 1, NULL}, NULL));
    assert_needs(nn_describe_key(NN_ELM, 0, NULL, NULL, NULL));
    assert_needs(nn_get_names(NULL, "a", &names, &number));
    assert_needs(nn_get_names(model, NULL, &names, &number));
    assert_needs(nn_get_names(model, "a", NULL, &number));
    assert_needs(nn_get_names(model, "a", &names, NULL));
    assert_needs(nn_get_layer_shape(NULL, 0, &number, &number));
    assert_needs(nn_get_layer_shape(model, 0, NULL, &number));
    assert_needs(nn_get_layer_shape(model, 0, &number, NULL));
    assert_needs(nn_get_layer(NULL, 0, NULL, NULL));
    assert_fails(NN_ERROR_ARGUMENT, "no layer 2", nn_get_layer(model, 2, NULL, NULL));
}

static void training_refuses_null(void)
{
    const samples s = blobs(9, 2, 2);
    nn_model *model = new_model(NN_ELM, "");
    assert_needs(nn_fit(NULL, s.x, s.y, NULL));
    assert_needs(nn_fit(model, NULL, s.y, NULL));
    assert_needs(nn_fit(model, s.x, NULL, NULL));
    assert_needs(nn_partial_fit(NULL, s.x, s.y, NULL));
    assert_needs(nn_partial_fit(model, NULL, s.y, NULL));
    assert_needs(nn_partial_fit(model, s.x, NULL, NULL));
    assert_needs(nn_merge(model, NULL));
    assert_needs(nn_merge(NULL, model));
    assert_needs(nn_solve(NULL));
    assert_needs(nn_fit_context_create(NULL));
    assert_needs(nn_fit_context_set_weights(NULL, s.y));
    assert_needs(nn_fit_context_set_class_weights(NULL, s.y, s.y));
    assert_needs(nn_fit_context_set_class_weights(new_context(), s.y, NULL));
    assert_needs(nn_fit_context_set_validation(NULL, s.x, s.y));
    assert_needs(nn_fit_context_set_validation(new_context(), NULL, s.y));
    assert_needs(nn_fit_context_set_progress(NULL, NULL, NULL));
    nn_fit_context_destroy(NULL);
}

static void prediction_refuses_null(void)
{
    static nn_status (*const calls[])(const nn_model *, const nn_matrix *, const nn_output *) = {
        nn_predict, nn_predict_scores, nn_predict_proba, nn_transform};
    const samples s = blobs(9, 2, 2);
    const nn_model *model = fit(new_model(NN_ELM, ""), s);
    const nn_output *out = into(zeros(9, 1));
    for (int64_t k = 0; k < COUNT(calls); k++) {
        assert_needs(calls[k](NULL, s.x, out));
        assert_needs(calls[k](model, NULL, out));
        assert_needs(calls[k](model, s.x, NULL));
    }
    assert_needs(nn_predict_row_f32(NULL, (float[2]){0}, 2, NULL, NULL, 0));
    assert_needs(nn_predict_row_f64(model, NULL, 2, NULL, NULL, 0));

    model = fit(new_model(NN_ELM, "task=regress"), s);
    assert_needs(nn_predict_interval(NULL, s.x, 0.9, out, out));
    assert_needs(nn_predict_interval(model, s.x, 0.9, NULL, out));
    assert_needs(nn_predict_interval(model, s.x, 0.9, out, NULL));
}

static void unknown_kinds_and_parts_are_refused(void)
{
    static const int32_t unknown[] = {-1, 4, INT32_MAX};
    nn_model *model = new_model(NN_ELM, "");
    const char *key = NULL;
    for (int64_t k = 0; k < COUNT(unknown); k++) {
        nn_model *made = model;
        assert_fails(NN_ERROR_ARGUMENT, "kind", nn_model_create(unknown[k], &made));
        assert_null(made);
        assert_fails(NN_ERROR_ARGUMENT, "parts", nn_model_clone(model, unknown[k], &made));
        assert_fails(NN_ERROR_ARGUMENT, "kind", nn_describe_key(unknown[k], 0, &key, NULL, NULL));
    }
}

/* One value stands for the whole matrix, so only a pass over it or an allocation would be slow. */
static nn_matrix *vast(int64_t rows, int64_t cols)
{
    nn_matrix *m = zeros(1, 1);
    *m = nn_matrix_strided(NN_F64, m->values, rows, cols, 0, 0);
    return m;
}

static void sizes_beyond_the_limits_are_refused_at_once(void)
{
    const int64_t huge = INT64_C(1) << 41;
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++) {
        nn_model *model = new_model(kind, "");
        assert_fails(NN_ERROR_LIMIT, "limit", nn_fit(model, vast(huge, 2), vast(huge, 1), NULL));
        assert_fails(NN_ERROR_LIMIT, "limit", nn_fit(model, vast(2, huge), vast(2, 1), NULL));
        assert_fails(NN_ERROR_LIMIT, "limit",
                     nn_set_layer(model, 0, vast(1 << 25, 9999), vast(1, 9999)));
        assert_fails(NN_ERROR_LIMIT, "count", nn_set_names(model, "a", (const char *[]){""}, huge));
        if (kind == NN_PERCEPTRON)
            continue;
        assert_fails(NN_ERROR_OPTION, "hidden", nn_set_int(model, "hidden", INT32_MAX));
        set_options(model, "task=regress");
        assert_fails(NN_ERROR_LIMIT, "limit", nn_fit(model, vast(2, 2), vast(2, 1 << 20), NULL));
    }
    assert_fails(
        NN_ERROR_LIMIT, "limit",
        nn_fit(new_model(NN_MLP, "hidden=1048576,1048576"), vast(2, 2), MATRIX(2, 1, 0, 1), NULL));
    assert_fails(NN_ERROR_LIMIT, "limit",
                 nn_fit(new_model(NN_ELM, "hidden=20000 init=normal"), vast(2, 1 << 18),
                        MATRIX(2, 1, 0, 1), NULL));
}

static void a_label_for_every_row_is_taken_for_a_mistake(void)
{
    nn_matrix *y = zeros(40000, 1);
    for (int64_t i = 0; i < y->rows; i++)
        put(y, i, 0, (double)i);
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++)
        assert_fails(NN_ERROR_LIMIT, "task = regress", nn_fit(new_model(kind, ""), y, y, NULL));
}

static void the_library_reports_the_version_of_its_header(void)
{
    const char *version =
        text("%d.%d.%d", SHALLOWNN_VERSION_MAJOR, SHALLOWNN_VERSION_MINOR, SHALLOWNN_VERSION_PATCH);
    assert_string_equal(nn_library_version(), version);
    assert_non_null(strstr(nn_build_info(), version));
    assert_non_null(strstr(nn_build_info(), "OpenBLAS"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(making_and_setting_refuse_null),
        TEST(reading_refuses_null),
        TEST(training_refuses_null),
        TEST(prediction_refuses_null),
        TEST(unknown_kinds_and_parts_are_refused),
        TEST(sizes_beyond_the_limits_are_refused_at_once),
        TEST(a_label_for_every_row_is_taken_for_a_mistake),
        TEST(the_library_reports_the_version_of_its_header),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
