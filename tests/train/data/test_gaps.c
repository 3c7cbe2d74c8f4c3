/* Missing numbers under the default, missing = auto. */
#include "support/models.h"

static const subject models[] = {{NN_PERCEPTRON, "classify", ""},
                                 {NN_ELM, "classify", "hidden=40"},
                                 {NN_MLP, "classify", "hidden=16 epochs=30"},
                                 {NN_MLP, "classify", "members=2 epochs=20"},
                                 {0}};

/* Only the gap tells the classes apart: filled with the mean, it would be lost among the others. */
static samples telling_gaps(int64_t rows)
{
    const samples s = {uniform_matrix(rows, 3, -1, 1), zeros(rows, 1)};
    for (int64_t i = 0; i < rows; i++) {
        put(s.x, i, 1, i % 2 ? NAN : at(s.x, i, 1) * (i % 4 == 0));
        put(s.y, i, 0, (double)(i % 2));
    }
    return s;
}

static void a_gap_is_information(void)
{
    const samples rows = telling_gaps(400);
    for (const subject *s = models; s->kind; s++) {
        const nn_model *model = fit(new_subject(s, ""), rows);
        assert_string_equal(text_of(model, "fitted_missing"), "auto");
        assert_between(quality(model, telling_gaps(200)), 0.99, 1);
        assert_fails(NN_ERROR_STATE, "missing = mean", nn_get_layer(model, 0, NULL, NULL));

        /* A column that had no gaps reads one as its mean. */
        const double mean = mean_of(columns_of(rows.x, 2, 1));
        assert_close(scores(model, MATRIX(1, 3, 0.5, 0.5, NAN)),
                     scores(model, MATRIX(1, 3, 0.5, 0.5, mean)), 1e-5);
    }
}

static void a_model_that_met_no_gap_refuses_one(void)
{
    for (const subject *s = models; s->kind; s++) {
        const nn_model *model = fit(new_subject(s, ""), blobs(60, 3, 2));
        assert_string_equal(text_of(model, "fitted_missing"), "error");
        assert_fails(NN_ERROR_DATA, "NaN at row 1, column 1",
                     nn_predict(model, telling_gaps(4).x, into(zeros(4, 1))));
    }
}

static void first_gaps_may_turn_up_in_a_stream(void)
{
    const samples first = flags(60, 3, 1);
    const samples later = telling_gaps(2000);
    for (const subject *s = models; s->kind; s++) {
        for (int is_young = 0; is_young < 2; is_young++) {
            nn_model *model = new_subject(s, "");
            is_young ? feed(model, first, 60) : fit(model, first);
            nn_model *restored = reloaded(feed(model, part_of(later, 0, 3), 1));
            assert_between(quality(feed(model, later, 10), telling_gaps(200)), 0.98, 1);
            assert_unchanged(feed(restored, later, 10), saved(model));
        }
    }
}

static void a_column_may_be_all_gaps_or_have_one_value_beside_them(void)
{
    const samples rows = telling_gaps(200);
    for (int64_t i = 0; i < rows.x->rows; i++) {
        put(rows.x, i, 0, NAN);
        put(rows.x, i, 1, i % 2 ? NAN : 7);
    }
    for (const subject *s = models; s->kind; s++) {
        assert_between(quality(reloaded(fit(new_subject(s, ""), rows)), rows), 1, 1);
        assert_between(quality(reloaded(feed(new_subject(s, ""), rows, 1)), rows), 1, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_gap_is_information),
        TEST(a_model_that_met_no_gap_refuses_one),
        TEST(first_gaps_may_turn_up_in_a_stream),
        TEST(a_column_may_be_all_gaps_or_have_one_value_beside_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
