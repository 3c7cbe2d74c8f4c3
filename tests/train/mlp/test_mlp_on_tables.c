#include "support/models.h"

static void check_letter(const char *options)
{
    const split data = table_split("letter");
    const nn_model *model = fit(new_model(NN_MLP, options), in_float32(data.train));
    assert_between(quality(model, data.test), 0.95, 1);
}

static void tanh_units_reach_95_percent_on_letter(void)
{
    check_letter("activation=tanh");
}

static void sign_units_reach_95_percent_on_letter(void)
{
    check_letter("activation=sign hidden=256");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(tanh_units_reach_95_percent_on_letter),
        TEST(sign_units_reach_95_percent_on_letter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
