/* Nothing depends on the host's decimal point. */
#include "fuzz/specimens.h"
#include "io/folder.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static void assert_decimal_comma(void)
{
    char text[8];
    (void)snprintf(text, sizeof text, "%.1f", 0.5);
    assert_string_equal(text, "0,5");
}

static void use_decimal_comma(void)
{
    assert_int_equal(setenv("LOCPATH", LOCALE_FOLDER, 1), 0);
    assert_non_null(setlocale(LC_NUMERIC, "de_DE"));
    assert_decimal_comma();
}

static void files_and_exports_have_the_same_bytes(void **state)
{
    (void)state;
    static const char *const names[] = {"perceptron", "mlp_sgd", "elm_forgetting", "elm_sparse"};
    for (int64_t i = 0; i < COUNT(names); i++) {
        assert_non_null(setlocale(LC_NUMERIC, "C"));
        nn_model *model = specimen_model(specimen_named(names[i]));
        nn_set_real(model, "learning_rate", 0.125); /* which an ELM refuses */
        const snapshot file = snapshot_of(model);
        assert_ok(nn_export_c(model, "model", "model.c"));
        const snapshot source = read_bytes("model.c");

        use_decimal_comma();
        nn_model *loaded = NULL;
        assert_ok(nn_model_save(model, "model.snn"));
        assert_file_holds("model.snn", file);
        assert_ok(nn_model_load("model.snn", &loaded));
        assert_unchanged(loaded, file);
        assert_ok(nn_export_c(loaded, "model", "model.c"));
        assert_file_holds("model.c", source);
        assert_decimal_comma();

        free(file.bytes);
        free(source.bytes);
        nn_model_destroy(model);
        nn_model_destroy(loaded);
    }
}

static void options_take_and_give_a_decimal_point(void **state)
{
    (void)state;
    use_decimal_comma();
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++) {
        const char *key = kind == NN_ELM ? "ridge" : "learning_rate";
        nn_model *model = model_with(kind, "");
        char text[32];
        assert_ok(nn_set_text(model, key, "1.5"));
        assert_near(number_of(model, key), 1.5, 0);
        assert_fails(NN_ERROR_OPTION, "1,5", nn_set_text(model, key, "1,5"));
        assert_ok(nn_set_real(model, key, 0.25));
        assert_ok(nn_get_text(model, key, text, sizeof text));
        assert_string_equal(text, "0.25");
        nn_model_destroy(model);
    }
    nn_model *model = model_with(NN_MLP, "");
    assert_near(number_of(model, "momentum"), 0.9, 0);
    nn_model_destroy(model);
    assert_decimal_comma();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_and_exports_have_the_same_bytes),
        cmocka_unit_test(options_take_and_give_a_decimal_point),
    };
    return cmocka_run_group_tests(tests, enter_empty_folder, leave_folder);
}
