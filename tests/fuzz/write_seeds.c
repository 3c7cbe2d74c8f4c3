/* Writes each specimen's file into one folder, and its options into another. */
#include "fuzz/insist.h"
#include "fuzz/targets.h"

#include <limits.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fprintf(stderr, "usage: %s MODEL_FOLDER OPTION_FOLDER\n", argv[0]);
        return EXIT_FAILURE;
    }
    for (const specimen *s = specimens; s->name; s++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, "%s/%s.snn", argv[1], s->name);
        nn_model *model = specimen_model(s);
        insist(nn_model_save(model, path) == NN_OK);
        nn_model_destroy(model);

        char text[1024];
        const size_t size = options_seed(s, text, sizeof text);
        (void)snprintf(path, sizeof path, "%s/%s.txt", argv[2], s->name);
        FILE *file = fopen(path, "w");
        insist(file && fwrite(text, 1, size, file) == size && fclose(file) == 0);
    }
    return EXIT_SUCCESS;
}
