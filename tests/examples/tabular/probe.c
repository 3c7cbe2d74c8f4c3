/* Another program's view of model files.
 *
 *   probe make MODEL        saves y = 2a + 10b + 1, whose features are named a and b
 *   probe key MODEL KEY     prints an option or a result
 *   probe list MODEL NAME   prints a list of names, each followed by a bar
 *   probe levels MODEL J    prints the levels of a column in the same way */
#include <shallownn/nn.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(nn_status status)
{
    if (status != NN_OK) {
        fprintf(stderr, "%s\n", nn_last_error());
        exit(EXIT_FAILURE);
    }
}

static nn_model *make(void)
{
    const nn_matrix identity = nn_matrix_f64((const double[]){1, 0, 0, 1}, 2, 2);
    const nn_matrix zeros = nn_matrix_f64((const double[]){0, 0}, 1, 2);
    const nn_matrix weights = nn_matrix_f64((const double[]){2, 10}, 2, 1);
    const nn_matrix bias = nn_matrix_f64((const double[]){1}, 1, 1);
    nn_model *model;
    check(nn_model_create(NN_MLP, &model));
    check(nn_set_text(model, "task", "regress"));
    check(nn_set_text(model, "activation", "identity"));
    check(nn_set_layer(model, 0, &identity, &zeros));
    check(nn_set_layer(model, 1, &weights, &bias));
    check(nn_set_names(model, "features", (const char *[]){"a", "b"}, 2));
    return model;
}

static void print(const nn_model *model, const char *what, const char *key)
{
    if (strcmp(what, "key") == 0) {
        char text[1024];
        check(nn_get_text(model, key, text, sizeof text));
        puts(text);
        return;
    }
    const char *const *names;
    int64_t count;
    check(strcmp(what, "list") == 0
              ? nn_get_names(model, key, &names, &count)
              : nn_get_categories(model, strtol(key, NULL, 10), &names, &count));
    for (int64_t i = 0; i < count; i++)
        printf("%s|", names[i]);
}

int main(int argc, char **argv)
{
    nn_model *model;
    if (argc == 3) {
        model = make();
        check(nn_model_save(model, argv[2]));
    } else if (argc == 4) {
        check(nn_model_load(argv[2], &model));
        print(model, argv[1], argv[3]);
    } else {
        return EXIT_FAILURE;
    }
    nn_model_destroy(model);
    return 0;
}
