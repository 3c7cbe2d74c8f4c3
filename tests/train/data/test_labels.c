/* Labels are any integers, and come back as given. */
#include "support/models.h"

static void labels_come_back_as_given(void)
{
    static const struct {
        int64_t count, labels[4];
    } sets[] = {{2, {-1, 1}},
                {3, {3, 7, 42}},
                {2, {5, 1000000}},
                {2, {INT64_MIN, INT64_MAX}},
                {4, {INT64_MIN, 0, INT64_MAX - 1, INT64_MAX}}};
    enum { ROWS = 120 };
    for (const subject *s = every_classifier; s->kind; s++) {
        for (int64_t k = 0; k < COUNT(sets); k++) {
            int64_t labels[ROWS];
            int64_t found[ROWS];
            for (int64_t i = 0; i < ROWS; i++)
                labels[i] = sets[k].labels[sets[k].count - 1 - i % sets[k].count];
            nn_matrix y = nn_matrix_i64(labels, ROWS, 1);
            const samples rows = {blobs(ROWS, 2, sets[k].count).x, &y};
            const nn_output output = nn_output_i64(found, ROWS, 1);

            const nn_model *model = fit(new_subject(s, ""), rows);
            assert_ok(nn_predict(model, rows.x, &output));
            assert_memory_equal(found, labels, sizeof labels);
            assert_ok(nn_get_array(feed(new_subject(s, ""), rows, 1), "labels", &output, NULL));
            assert_memory_equal(found, sets[k].labels, sets[k].count * sizeof *found);
        }
    }
}

static void an_output_must_hold_every_label_exactly(void)
{
    static const struct {
        int32_t type;
        double last_held, first_refused;
    } cases[] = {{NN_U8, 255, 256},
                 {NN_U8, 1, -1},
                 {NN_I32, INT32_MAX, 0x1p31},
                 {NN_F32, 0x1p24, 0x1p24 + 1}};
    const samples rows = blobs(20, 2, 2);
    for (int64_t k = 0; k < COUNT(cases); k++) {
        nn_matrix *found = as_type(rows.y, cases[k].type);
        nn_matrix *y = affine(rows.y, cases[k].last_held, 0);
        nn_model *model = fit(new_model(NN_PERCEPTRON, ""), (samples){rows.x, y});
        assert_ok(nn_predict(model, rows.x, into(found)));
        assert_same(found, y);

        fit(model, (samples){rows.x, affine(rows.y, cases[k].first_refused, 0)});
        assert_fails(NN_ERROR_ARGUMENT, "cannot hold", nn_predict(model, rows.x, into(found)));
    }
}

static void labels_can_be_replaced_in_the_middle_of_a_stream(void)
{
    for (const subject *s = every_classifier; s->kind; s++) {
        const split data = split_at(blobs(200, 2, 3), 50);
        nn_model *plain = feed(new_subject(s, ""), data.train, 10);
        nn_model *renamed = clone_of(plain, NN_CLONE_ALL);
        assert_fails(NN_ERROR_DATA, "must increase", nn_set_labels(renamed, MATRIX(1, 3, 1, 1, 2)));
        assert_fails(NN_ERROR_ARGUMENT, "2 labels", nn_set_labels(renamed, MATRIX(1, 2, 1, 2)));
        assert_ok(nn_set_labels(renamed, MATRIX(1, 3, -5, 5, 15)));

        feed(plain, data.test, 10);
        feed(renamed, (samples){data.test.x, affine(data.test.y, 10, -5)}, 10);
        assert_same(scores(renamed, data.test.x), scores(plain, data.test.x));
        assert_same(predictions(renamed, data.test.x),
                    affine(predictions(plain, data.test.x), 10, -5));
    }
}

static void hundreds_of_classes_are_told_apart(void)
{
    enum { CLASSES = 300 };
    const nn_matrix *corners = uniform_matrix(CLASSES, 24, -1, 1);
    const samples rows = {uniform_matrix(3 * (int64_t)CLASSES, 24, -0.05, 0.05),
                          zeros(3 * (int64_t)CLASSES, 1)};
    for (int64_t i = 0; i < rows.x->rows; i++) {
        put(rows.y, i, 0, (double)(i % CLASSES * 7919 % 10007));
        for (int64_t j = 0; j < 24; j++)
            put(rows.x, i, j, at(rows.x, i, j) + at(corners, i % CLASSES, j));
    }
    for (const subject *s = every_classifier; s->kind; s++) {
        const nn_model *model = fit(new_subject(s, s->kind == NN_ELM ? "hidden=200" : ""), rows);
        assert_int_equal(count_of(model, "n_classes"), CLASSES);
        assert_between(quality(model, rows), 0.98, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(labels_come_back_as_given),
        TEST(an_output_must_hold_every_label_exactly),
        TEST(labels_can_be_replaced_in_the_middle_of_a_stream),
        TEST(hundreds_of_classes_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
