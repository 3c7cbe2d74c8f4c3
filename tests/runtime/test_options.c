/* Options and results by key, and lists of names. */
#include "support/models.h"

#include <string.h>

static void values_read_back_as_they_were_set(void)
{
    static const struct {
        int32_t kind;
        const char *key, *value;
    } cases[] = {
        {NN_MLP, "hidden", "128,64"},
        {NN_MLP, "hidden", "auto"},
        {NN_ELM, "hidden", "20000"},
        {NN_ELM, "activation", "sign"},
        {NN_ELM, "ridge", "0"},
        {NN_ELM, "forgetting", "0.997"},
        {NN_MLP, "learning_rate", "1e-100"},
        {NN_PERCEPTRON, "seed", "9223372036854775807"},
    };
    for (int64_t k = 0; k < COUNT(cases); k++) {
        const nn_model *model =
            new_model(cases[k].kind, text("%s=%s", cases[k].key, cases[k].value));
        assert_string_equal(text_of(model, cases[k].key), cases[k].value);
        assert_string_equal(text_of(reloaded(model), cases[k].key), cases[k].value);
    }
}

static void any_real_survives_a_trip_through_text(void)
{
    nn_model *model = new_model(NN_ELM, "");
    for (int trial = 0; trial < 200; trial++) {
        const double ridge = pow(10, draw_uniform(-99, 99));
        assert_ok(nn_set_real(model, "ridge", ridge));
        assert_ok(nn_set_text(model, "ridge", text_of(model, "ridge")));
        assert_near(number_of(model, "ridge"), ridge, 0);
    }
}

static void a_bad_setting_is_refused_and_names_its_key(void)
{
    static const struct {
        int32_t kind;
        const char *key, *value;
    } cases[] = {
        {NN_ELM, "hiden", "5"},
        {NN_ELM, "epochs", "5"},
        {NN_PERCEPTRON, "hidden", "5"},
        {NN_MLP, "ridge", "1"},
        {NN_ELM, "rank", "5"},
        {NN_ELM, "hidden", "0"},
        {NN_ELM, "hidden", "20001"},
        {NN_ELM, "hidden", "8,8"},
        {NN_MLP, "hidden", "8,"},
        {NN_MLP, "hidden", "8,,8"},
        {NN_MLP, "hidden", "8,-1"},
        {NN_MLP, "hidden", ""},
        {NN_MLP, "epochs", "2.5"},
        {NN_MLP, "epochs", "5 or 6"},
        {NN_MLP, "momentum", "1"},
        {NN_MLP, "momentum", "auto"},
        {NN_MLP, "learning_rate", "0"},
        {NN_ELM, "ridge", "-1"},
        {NN_ELM, "ridge", "nan"},
        {NN_ELM, "ridge", "inf"},
        {NN_ELM, "ridge", "0,5"},
        {NN_ELM, "ridge", ""},
        {NN_ELM, "forgetting", "1.01"},
        {NN_ELM, "activation", "Tanh"},
        {NN_ELM, "threads", "0"},
        {NN_ELM, "seed", "-1"},
        {NN_ELM, "seed", "9223372036854775808"},
    };
    for (int64_t k = 0; k < COUNT(cases); k++) {
        note_case("%s = %s", cases[k].key, cases[k].value);
        nn_model *model = new_model(cases[k].kind, "");
        const snapshot before = saved(model);
        assert_fails(NN_ERROR_OPTION, cases[k].key,
                     nn_set_text(model, cases[k].key, cases[k].value));
        assert_unchanged(model, before);
    }
}

static void numbers_are_checked_as_text_is(void)
{
    nn_model *model = new_model(NN_ELM, "");
    assert_fails(NN_ERROR_OPTION, "ridge", nn_set_real(model, "ridge", NAN));
    assert_fails(NN_ERROR_OPTION, "ridge", nn_set_int(model, "ridge", -1));
    assert_fails(NN_ERROR_OPTION, "hidden", nn_set_int(model, "hidden", -1));
    assert_fails(NN_ERROR_OPTION, "hidden", nn_set_real(model, "hidden", 2.5));
    assert_fails(NN_ERROR_OPTION, "activation", nn_set_int(model, "activation", 1));
    assert_fails(NN_ERROR_OPTION, "task",
                 nn_set_text(new_model(NN_PERCEPTRON, ""), "task", "regress"));
    assert_ok(nn_set_int(model, "ridge", 3));
    assert_near(number_of(model, "ridge"), 3, 0);
}

static void a_key_is_read_with_the_getter_of_its_type(void)
{
    const nn_model *model = fit(new_model(NN_ELM, ""), blobs(20, 2, 2));
    int64_t number = 0;
    char buffer[5];
    assert_string_equal(text_of(model, "hidden"), "auto");
    assert_int_equal(count_of(model, "n_hidden") + count_of(model, "n_links"),
                     at(array_of(model, "layer_shapes"), 1, 0));
    assert_fails(NN_ERROR_OPTION, "nn_get_text", nn_get_int(model, "hidden", &number));
    assert_fails(NN_ERROR_OPTION, "nn_get_real", nn_get_int(model, "fitted_ridge", &number));
    assert_fails(NN_ERROR_OPTION, "nn_get_array", nn_get_int(model, "labels", &number));
    assert_fails(NN_ERROR_OPTION, "nn_get_int", nn_get_array(model, "rank", NULL, &number));
    assert_fails(NN_ERROR_ARGUMENT, "needs 2",
                 nn_get_array(model, "labels", into(zeros(1, 1)), NULL));
    assert_fails(NN_ERROR_ARGUMENT, "needs 5", nn_get_text(model, "activation", buffer, 4));
    assert_ok(nn_get_text(model, "activation", buffer, 5));
    assert_fails(NN_ERROR_STATE, "fit", nn_get_int(new_model(NN_ELM, ""), "rank", &number));
}

static void check_listed_key(nn_model *model, const char *key, int32_t is_option)
{
    note_case("%s", key);
    char value[1024];
    if (is_option) {
        const snapshot before = saved(model);
        assert_ok(nn_set_text(model, key, text_of(model, key)));
        assert_unchanged(model, before);
        return;
    }
    assert_fails(NN_ERROR_OPTION, "read-only", nn_set_int(model, key, 1));
    if (nn_get_text(model, key, value, sizeof value) == NN_OK) {
        assert_string_equal(text_of(reloaded(model), key), value);
    } else {
        const nn_matrix *values = array_of(model, key);
        assert_memory_equal(array_of(reloaded(model), key)->values, values->values,
                            values->rows * sizeof(double));
    }
}

static void every_listed_key_can_be_read_and_survives_a_file(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        nn_model *model = fit(new_subject(s, ""), samples_for(s, 30, 3));
        int64_t index = 0;
        for (const char *key = "", *help = NULL; key; index++) {
            int32_t is_option = 0;
            assert_ok(nn_describe_key(s->kind, index, &key, &help, &is_option));
            if (key) {
                assert_true(strlen(help) > 0);
                check_listed_key(model, key, is_option);
            }
        }
        assert_true(index > 20);
    }
}

static void check_names(const nn_model *model, const char *list, const char *const *expected,
                        int64_t n_expected)
{
    const char *const *names = NULL;
    int64_t count = -1;
    assert_ok(nn_get_names(model, list, &names, &count));
    assert_int_equal(count, n_expected);
    for (int64_t k = 0; k < n_expected; k++)
        assert_string_equal(names[k], expected[k]);
}

static void names_outlive_fits_and_travel_with_copies(void)
{
    static const char *const names[] = {"width", "", "höhe \"*/\n"};
    nn_model *model = new_model(NN_ELM, "");
    assert_ok(nn_set_names(model, "features", names, 3));
    assert_ok(nn_set_names(model, "author", names + 2, 1));
    fit(model, blobs(20, 3, 2));
    for (int32_t parts = NN_CLONE_ALL; parts <= NN_CLONE_EMPTY; parts++) {
        check_names(reloaded(clone_of(model, parts)), "features", names, 3);
        check_names(reloaded(clone_of(model, parts)), "author", names + 2, 1);
    }
    check_names(model, "labels", names, 0);
}

static void a_list_of_names_can_be_set_from_itself_and_removed(void)
{
    static const char *const names[] = {"a", "b", "c"};
    nn_model *model = new_model(NN_MLP, "");
    assert_ok(nn_set_names(model, "features", names, 3));
    const char *const *own = NULL;
    assert_ok(nn_get_names(model, "features", &own, &(int64_t){0}));
    assert_ok(nn_set_names(model, "features", own + 1, 2));
    assert_fails(NN_ERROR_ARGUMENT, "names[1]",
                 nn_set_names(model, "features", (const char *[]){"a", NULL}, 2));
    check_names(model, "features", names + 1, 2);
    assert_ok(nn_set_names(model, "features", NULL, 0));
    check_names(model, "features", names, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(values_read_back_as_they_were_set),
        TEST(any_real_survives_a_trip_through_text),
        TEST(a_bad_setting_is_refused_and_names_its_key),
        TEST(numbers_are_checked_as_text_is),
        TEST(a_key_is_read_with_the_getter_of_its_type),
        TEST(every_listed_key_can_be_read_and_survives_a_file),
        TEST(names_outlive_fits_and_travel_with_copies),
        TEST(a_list_of_names_can_be_set_from_itself_and_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
