#include "support/models.h"

static void the_defaults_reach_83_percent_on_fashion_mnist(void)
{
    const split data = fashion_mnist();
    const nn_model *model = fit(new_model(NN_PERCEPTRON, "precision=float32"), data.train);
    assert_between(quality(model, data.test), 0.83, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_defaults_reach_83_percent_on_fashion_mnist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
