/* An average of members is one model for every purpose. */
#include "support/models.h"

enum { LEVELS = 12 };

static nn_model *new_average(const char *options)
{
    return with_levels(new_model(NN_MLP, text("members=3 epochs=10 %s", options)), 1, LEVELS);
}

static samples raw_rows(int64_t count)
{
    const samples rows = shuffled(coded(count, LEVELS));
    for (int64_t i = 0; i < count; i += 9)
        put(rows.x, i, 2, NAN);
    return rows;
}

static void the_same_seed_gives_the_same_model_on_any_number_of_threads(void)
{
    static const char *const options[] = {"epochs=3", "epochs=3 members=5 task=regress",
                                          "epochs=3 members=1"};
    static const int threads[] = {2, 3, 8};
    const samples rows = raw_rows(3000);
    for (int64_t k = 0; k < COUNT(options); k++) {
        nn_model *serial = fit(new_average(text("%s threads=1", options[k])), rows);
        const snapshot expected = saved(feed(serial, rows, 3000));
        for (int64_t t = 0; t < COUNT(threads); t++) {
            nn_model *model = new_average(text("%s threads=%d", options[k], threads[t]));
            assert_unchanged(feed(fit(model, rows), rows, 3000), expected);
        }
        const nn_model *other = fit(new_average(text("%s seed=1", options[k])), rows);
        assert_true(largest_difference(scores(other, rows.x), scores(serial, rows.x)) > 0);
    }
}

static void copies_and_files_go_on_as_the_original_does(void)
{
    static const char *const options[] = {"", "optimizer=sgd", "task=regress precision=float64"};
    const samples rows = raw_rows(300);
    const samples more = raw_rows(100);
    for (int64_t i = 0; i < more.y->rows; i += 4)
        put(more.y, i, 0, i % 8 ? -3 : 5);
    for (int64_t k = 0; k < COUNT(options); k++) {
        nn_model *model = fit(new_average(text("%s warm_start=1", options[k])), rows);
        for (int step = 0; step < 3; step++) {
            nn_model *all[] = {reloaded(model), clone_of(model, NN_CLONE_ALL), model};
            for (int64_t c = 0; c < COUNT(all); c++)
                step == 1 ? fit(all[c], more) : feed(all[c], step ? more : rows, 30);
            assert_unchanged(all[0], saved(model));
            assert_unchanged(all[1], saved(model));
        }
    }
}

/* Training takes the members, their curves and their levels out of the model, and puts them back.
 */
static void a_step_of_nothing_changes_nothing(void)
{
    const samples rows = raw_rows(300);
    nn_model *model = fit(new_average("precision=float64"), rows);
    nn_model *serving = clone_of(model, NN_CLONE_SERVING);
    const nn_matrix *expected = scores(model, rows.x);
    assert_same(scores(serving, rows.x), expected);
    set_options(model, "learning_rate=1e-30 weight_decay=0 warm_start=1");
    assert_close(scores(feed(model, rows, 100), rows.x), expected, 1e-10);
    assert_close(scores(fit(model, rows), rows.x), expected, 1e-10);
}

static void new_classes_are_learnt_beside_the_old(void)
{
    const samples rows = blobs(400, 2, 4);
    samples two = part_of(rows, 1, 2);
    for (int64_t i = 5; i < 400; i += 4)
        two = joined(two, part_of(rows, i, 2));
    nn_model *streamed = fit(new_model(NN_MLP, "members=3 epochs=20 warm_start=1"), two);
    nn_model *warm = fit(clone_of(streamed, NN_CLONE_ALL), rows);
    for (int pass = 0; pass < 10; pass++)
        feed(streamed, rows, 40);
    assert_between(quality(warm, rows), 0.98, 1);
    assert_between(quality(streamed, rows), 0.98, 1);
    assert_same(array_of(streamed, "labels"), MATRIX(4, 1, 0, 1, 2, 3));
}

static void four_rows_are_enough(void)
{
    const samples rows = {MATRIX(4, 2, 0, 0, 0, 1, 1, 0, 1, 1), MATRIX(4, 1, 0, 1, 1, 0)};
    for (int seed = 0; seed < 3; seed++) {
        assert_between(quality(fit(new_model(NN_MLP, text("seed=%d", seed)), rows), rows), 1, 1);
        nn_model *regressor = new_model(NN_MLP, text("task=regress seed=%d", seed));
        assert_between(quality(fit(regressor, rows), rows), 0.95, 1);
    }
}

static void an_average_and_a_plain_network_are_not_taken_for_each_other(void)
{
    const samples rows = blobs(60, 2, 2);
    nn_model *model = fit(new_model(NN_MLP, "members=2 epochs=1"), rows);
    assert_int_equal(count_of(model, "n_members"), 2);
    assert_fails(NN_ERROR_STATE, "set hidden", nn_get_layer(model, 0, NULL, NULL));
    assert_fails(NN_ERROR_STATE, "set hidden", nn_set_layer(model, 0, zeros(2, 3), zeros(1, 3)));
    set_options(model, "members=3");
    assert_fails(NN_ERROR_STATE, "members", nn_partial_fit(model, rows.x, rows.y, NULL));
    set_options(model, "hidden=8");
    assert_fails(NN_ERROR_OPTION, "hidden = auto", nn_fit(model, rows.x, rows.y, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_same_seed_gives_the_same_model_on_any_number_of_threads),
        TEST(copies_and_files_go_on_as_the_original_does),
        TEST(a_step_of_nothing_changes_nothing),
        TEST(new_classes_are_learnt_beside_the_old),
        TEST(four_rows_are_enough),
        TEST(an_average_and_a_plain_network_are_not_taken_for_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
