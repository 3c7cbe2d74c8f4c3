/* What nn_export_c refuses. The Python tests compile and run what it writes. */
#include "support/check.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char path[] = "test_export_c.out";

static nn_model *fitted_elm(void)
{
    const nn_matrix x = nn_matrix_f64((const double[]){0, 1, 2, 3}, 4, 1);
    nn_model *model = model_with(NN_ELM, "task=regress hidden=3");
    assert_ok(nn_fit(model, &x, &x, NULL));
    return model;
}

static void a_prefix_is_an_identifier_of_at_most_48_characters(void **state)
{
    (void)state;
    nn_model *model = fitted_elm();
    char longest[50] = {0};
    memset(longest, 'a', 48);
    assert_ok(nn_export_c(model, longest, path));
    assert_ok(nn_export_c(model, "Pump_2", path));
    assert_int_equal(remove(path), 0);

    longest[48] = 'a';
    const char *const refused[] = {"", "2a", "_a", "a b", "a-b", "a;", "a\n", "%s", "é", longest};
    for (int64_t i = 0; i < COUNT(refused); i++)
        assert_fails(NN_ERROR_ARGUMENT, "prefix", nn_export_c(model, refused[i], path));
    assert_fails(NN_ERROR_ARGUMENT, "prefix", nn_export_c(model, NULL, path));
    assert_int_equal(access(path, F_OK), -1);
    nn_model_destroy(model);
}

static void a_model_that_cannot_predict_is_refused(void **state)
{
    (void)state;
    nn_model *unfitted = model_with(NN_MLP, "hidden=3");
    assert_fails(NN_ERROR_STATE, "fit", nn_export_c(unfitted, "model", path));

    const nn_matrix row = nn_matrix_f64((const double[]){4}, 1, 1);
    nn_model *unsolved = fitted_elm();
    set_options(unsolved, "defer_solve=1");
    assert_ok(nn_partial_fit(unsolved, &row, &row, NULL));
    assert_fails(NN_ERROR_STATE, "solve", nn_export_c(unsolved, "model", path));
    nn_model_destroy(unfitted);
    nn_model_destroy(unsolved);
}

static void a_missing_folder_is_an_io_error(void **state)
{
    (void)state;
    nn_model *model = fitted_elm();
    assert_fails(NN_ERROR_IO, "missing/model.c", nn_export_c(model, "model", "missing/model.c"));
    nn_model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_is_an_identifier_of_at_most_48_characters),
        cmocka_unit_test(a_model_that_cannot_predict_is_refused),
        cmocka_unit_test(a_missing_folder_is_an_io_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
