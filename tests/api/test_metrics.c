/* The metrics, against figures worked out by hand. */
#include "support/matrices.h"

typedef nn_status metric_fn(const nn_matrix *, const nn_matrix *, double *);

static void each_metric_follows_its_formula(void)
{
    const struct {
        metric_fn *metric;
        nn_matrix *truth, *predicted;
        double expected;
    } cases[] = {
        {nn_accuracy, MATRIX(4, 1, 3, 7, 7, -1), MATRIX(4, 1, 3, 7, 3, -1), 0.75},
        {nn_accuracy, MATRIX(2, 2, 1, 0, 1, 1), MATRIX(2, 2, 1, 0, 1, 0), 0.5},
        {nn_rmse, MATRIX(2, 2, 1, 2, 3, 4), MATRIX(2, 2, 1, 5, -1, 4), 2.5},
        {nn_rmse, MATRIX(1, 1, 5), MATRIX(1, 1, 5), 0},
        {nn_r2, MATRIX(3, 1, 1, 2, 3), MATRIX(3, 1, 1, 2, 4), 0.5},
        {nn_r2, MATRIX(3, 1, 1e9 + 1, 1e9 + 2, 1e9 + 3), MATRIX(3, 1, 1e9 + 1, 1e9 + 2, 1e9 + 4),
         0.5},
        {nn_r2, MATRIX(2, 2, 0, 0, 2, 200), MATRIX(2, 2, 0, 200, 2, 0), (1 - 3) / 2.0},
        {nn_r2, filled(3, 1, 0.1), filled(3, 1, 0.1), 1},
        {nn_r2, filled(3, 1, 0.1), filled(3, 1, 0.2), 0},
    };
    for (int64_t k = 0; k < COUNT(cases); k++) {
        note_case("%d", (int)k);
        double value = NAN;
        assert_ok(
            cases[k].metric(as_strided(cases[k].truth, NN_F64, -1, 5), cases[k].predicted, &value));
        assert_near(value, cases[k].expected, 1e-15);
    }
}

static void errors_of_any_size_are_measured(void)
{
    static const double units[] = {1e-200, 1e200};
    for (int64_t k = 0; k < COUNT(units); k++) {
        const nn_matrix *truth = affine(MATRIX(3, 1, 1, 2, 3), units[k], 0);
        const nn_matrix *predicted = affine(MATRIX(3, 1, 1, 2, 4), units[k], 0);
        double value = NAN;
        assert_ok(nn_rmse(truth, predicted, &value));
        assert_near(value / units[k], sqrt(1.0 / 3), 1e-14);
        assert_ok(nn_r2(truth, predicted, &value));
        assert_near(value, 0.5, 1e-14);
    }
}

static void accuracy_tells_apart_labels_that_a_double_cannot(void)
{
    const nn_matrix truth = nn_matrix_i64((int64_t[]){INT64_MAX, INT64_MAX}, 2, 1);
    const nn_matrix predicted = nn_matrix_i64((int64_t[]){INT64_MAX, INT64_MAX - 1}, 2, 1);
    double value = NAN;
    assert_ok(nn_accuracy(&truth, &predicted, &value));
    assert_near(value, 0.5, 0);
}

static void the_confusion_matrix_has_a_row_for_each_true_label(void)
{
    const nn_matrix *truth = MATRIX(5, 1, 3, 3, 3, 42, 42);
    const nn_matrix *predicted = as_type(MATRIX(5, 1, 3, 42, 42, 7, 42), NN_I32);
    nn_matrix *counts = as_type(filled(3, 3, 9), NN_I64);
    assert_ok(nn_confusion_matrix(truth, predicted, MATRIX(1, 3, 3, 7, 42), into(counts)));
    assert_same(counts, MATRIX(3, 3, 1, 0, 2, 0, 0, 0, 0, 1, 1));

    assert_fails(NN_ERROR_DATA, "7 at row 3",
                 nn_confusion_matrix(truth, predicted, MATRIX(1, 3, 3, 8, 42), into(counts)));
    assert_fails(NN_ERROR_DATA, "increase",
                 nn_confusion_matrix(truth, predicted, MATRIX(1, 3, 7, 3, 42), into(counts)));
    assert_fails(NN_ERROR_ARGUMENT, "needs 3 x 3",
                 nn_confusion_matrix(truth, predicted, MATRIX(1, 3, 3, 7, 42), into(zeros(2, 3))));
}

static void metrics_refuse_what_they_cannot_compare(void)
{
    static metric_fn *const metrics[] = {nn_accuracy, nn_rmse, nn_r2};
    double value = 0;
    for (int64_t k = 0; k < COUNT(metrics); k++) {
        assert_fails(NN_ERROR_ARGUMENT, "3 x 1", metrics[k](zeros(2, 1), zeros(3, 1), &value));
        assert_fails(NN_ERROR_DATA, "empty", metrics[k](zeros(0, 1), zeros(0, 1), &value));
        assert_fails(NN_ERROR_DATA, "row 1", metrics[k](zeros(2, 1), MATRIX(2, 1, 0, NAN), &value));
        assert_fails(NN_ERROR_ARGUMENT, "NULL", metrics[k](NULL, zeros(2, 1), &value));
        assert_fails(NN_ERROR_ARGUMENT, "NULL", metrics[k](zeros(2, 1), NULL, &value));
        assert_fails(NN_ERROR_ARGUMENT, "NULL", metrics[k](zeros(2, 1), zeros(2, 1), NULL));
    }
    assert_fails(NN_ERROR_DATA, "whole", nn_accuracy(zeros(1, 1), MATRIX(1, 1, 0.5), &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_metric_follows_its_formula),
        TEST(errors_of_any_size_are_measured),
        TEST(accuracy_tells_apart_labels_that_a_double_cannot),
        TEST(the_confusion_matrix_has_a_row_for_each_true_label),
        TEST(metrics_refuse_what_they_cannot_compare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
