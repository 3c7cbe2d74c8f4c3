/* Trains an ELM with default options on Fashion-MNIST, and tests it.
 *
 *   fashion_mnist [FOLDER]     by default, the folder of Debian's dataset-fashion-mnist */
#define _POSIX_C_SOURCE 200809L

#include <shallownn/nn.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zlib.h>

enum { N_TRAIN = 60000, N_TEST = 10000, N_PIXELS = 28 * 28, N_CLASSES = 10 };

static const char *const class_names[N_CLASSES] = {
    "T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot"};

/* Reads a gzipped IDX file of bytes as floats, for which the model computes in float32. */
static bool read_idx(const char *folder, const char *name, int n_dimensions, float *values,
                     size_t count)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-idx%d-ubyte.gz", folder, name, n_dimensions);
    gzFile file = gzopen(path, "rb");
    if (!file) {
        perror(path);
        fputs("Install dataset-fashion-mnist, or name the folder of its four files.\n", stderr);
        return false;
    }

    const unsigned char magic[4] = {0, 0, 8, (unsigned char)n_dimensions};
    unsigned char header[16];
    const int header_size = 4 + 4 * n_dimensions;
    bool ok = gzread(file, header, header_size) == header_size && memcmp(header, magic, 4) == 0;
    for (size_t i = 0; ok && i < count; i++) {
        const int byte = gzgetc(file);
        values[i] = (float)byte;
        ok = byte >= 0;
    }
    ok = ok && gzgetc(file) < 0 && gzeof(file);
    if (gzclose(file) == Z_OK && ok)
        return true;
    fprintf(stderr, "%s: not an IDX file of %zu bytes\n", path, count);
    return false;
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static nn_status train(nn_model *model, const float *images, const float *labels)
{
    const nn_matrix x = nn_matrix_f32(images, N_TRAIN, N_PIXELS);
    const nn_matrix y = nn_matrix_f32(labels, N_TRAIN, 1);
    int64_t n_hidden = 0;

    const double start = seconds();
    nn_status status = nn_fit(model, &x, &y, NULL);
    if (status == NN_OK)
        status = nn_get_int(model, "n_hidden", &n_hidden);
    if (status == NN_OK)
        printf("fitted %d hidden units to %d images in %.2f s\n", (int)n_hidden, N_TRAIN,
               seconds() - start);
    return status;
}

static void print_confusions(int32_t counts[N_CLASSES][N_CLASSES])
{
    printf("\ntrue \\ predicted\n%8s", "");
    for (int j = 0; j < N_CLASSES; j++)
        printf(" %8s", class_names[j]);
    for (int i = 0; i < N_CLASSES; i++) {
        printf("\n%-8s", class_names[i]);
        for (int j = 0; j < N_CLASSES; j++)
            printf(" %8d", counts[i][j]);
    }
    printf("\n");
}

static nn_status test(const nn_model *model, const float *images, const float *labels)
{
    static const int32_t classes[N_CLASSES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    int32_t answers[N_TEST] = {0};
    int32_t counts[N_CLASSES][N_CLASSES] = {0};
    const nn_matrix x = nn_matrix_f32(images, N_TEST, N_PIXELS);
    const nn_matrix truth = nn_matrix_f32(labels, N_TEST, 1);
    const nn_matrix predicted = nn_matrix_i32(answers, N_TEST, 1);
    const nn_matrix class_list = nn_matrix_i32(classes, N_CLASSES, 1);
    const nn_output answers_out = nn_output_i32(answers, N_TEST, 1);
    const nn_output counts_out = nn_output_i32(counts[0], N_CLASSES, N_CLASSES);
    double accuracy = 0;

    const double start = seconds();
    nn_status status = nn_predict(model, &x, &answers_out);
    const double elapsed = seconds() - start;
    if (status == NN_OK)
        status = nn_accuracy(&truth, &predicted, &accuracy);
    if (status == NN_OK)
        status = nn_confusion_matrix(&truth, &predicted, &class_list, &counts_out);
    if (status == NN_OK) {
        printf("predicted %d images in %.3f s\ntest accuracy %.4f\n", N_TEST, elapsed, accuracy);
        print_confusions(counts);
    }
    return status;
}

int main(int argc, char **argv)
{
    static float train_images[N_TRAIN * N_PIXELS], train_labels[N_TRAIN];
    static float test_images[N_TEST * N_PIXELS], test_labels[N_TEST];
    const char *folder = argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist";

    puts(nn_build_info());
    if (!read_idx(folder, "train-images", 3, train_images, (size_t)N_TRAIN * N_PIXELS) ||
        !read_idx(folder, "train-labels", 1, train_labels, N_TRAIN) ||
        !read_idx(folder, "t10k-images", 3, test_images, (size_t)N_TEST * N_PIXELS) ||
        !read_idx(folder, "t10k-labels", 1, test_labels, N_TEST))
        return EXIT_FAILURE;

    nn_model *model = NULL;
    nn_status status = nn_model_create(NN_ELM, &model);
    if (status == NN_OK)
        status = train(model, train_images, train_labels);
    if (status == NN_OK)
        status = test(model, test_images, test_labels);
    if (status != NN_OK)
        fprintf(stderr, "%s\n", nn_last_error());
    nn_model_destroy(model);
    return status == NN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
