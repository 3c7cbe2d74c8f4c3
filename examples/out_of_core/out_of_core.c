/* Fits an ELM on a file of any size, with one chunk of it in memory. The file holds rows of
 * floats: the features, then the target.
 *
 *     out_of_core FILE         fits on the file
 *     out_of_core FILE ROWS    first fills it with that many made-up rows */
#include <shallownn/nn.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_FEATURES = 3, N_COLUMNS = N_FEATURES + 1, CHUNK_ROWS = 8192 };

static float chunk[CHUNK_ROWS][N_COLUMNS];

static void check(nn_status status)
{
    if (status != NN_OK) {
        fprintf(stderr, "out_of_core: %s\n", nn_last_error());
        exit(EXIT_FAILURE);
    }
}

static void check_file(int is_ok, const char *path)
{
    if (!is_ok) {
        perror(path);
        exit(EXIT_FAILURE);
    }
}

static void make_up_rows(const char *path, int64_t n_rows)
{
    FILE *file = fopen(path, "wb");
    check_file(file != NULL, path);
    for (int64_t i = 0; i < n_rows; i++) {
        float row[N_COLUMNS];
        for (int j = 0; j < N_FEATURES; j++)
            row[j] = (float)sin((double)i * sqrt(j + 2));
        row[N_FEATURES] = sinf(2 * row[0]) + row[1] * row[2];
        check_file(fwrite(row, sizeof row, 1, file) == 1, path);
    }
    check_file(fclose(file) == 0, path);
}

/* Points x and y into the next chunk, with no copy. Returns its rows, or 0 at the end. */
static int64_t read_chunk(FILE *file, const char *path, nn_matrix *x, nn_matrix *y)
{
    const int64_t n_rows = (int64_t)fread(chunk, sizeof chunk[0], CHUNK_ROWS, file);
    check_file(!ferror(file), path);
    *x = nn_matrix_strided(NN_F32, &chunk[0][0], n_rows, N_FEATURES, N_COLUMNS, 1);
    *y = nn_matrix_strided(NN_F32, &chunk[0][N_FEATURES], n_rows, 1, N_COLUMNS, 1);
    return n_rows;
}

/* The first chunk fixes the scaler and the hidden layer, so it should be typical of the file. */
static nn_model *fit(FILE *file, const char *path)
{
    nn_model *model = NULL;
    check(nn_model_create(NN_ELM, &model));
    check(nn_set_text(model, "task", "regress"));
    check(nn_set_int(model, "hidden", 100));
    check(nn_set_int(model, "defer_solve", 1));

    nn_matrix x;
    nn_matrix y;
    while (read_chunk(file, path, &x, &y) > 0)
        check(nn_partial_fit(model, &x, &y, NULL));
    check(nn_solve(model));
    return model;
}

static void report(const nn_model *model, FILE *file, const char *path)
{
    static float predicted[CHUNK_ROWS];
    const nn_output out = nn_output_f32(predicted, CHUNK_ROWS, 1);
    double squared_error = 0;
    nn_matrix x;
    nn_matrix y;
    while (read_chunk(file, path, &x, &y) > 0) {
        check(nn_predict(model, &x, &out));
        for (int64_t i = 0; i < x.rows; i++)
            squared_error += pow(predicted[i] - chunk[i][N_FEATURES], 2);
    }
    int64_t n_rows = 0;
    check(nn_get_int(model, "rows_seen", &n_rows));
    printf("learnt %lld rows, RMSE %.4f\n", (long long)n_rows,
           sqrt(squared_error / (double)n_rows));
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 3) {
        fprintf(stderr, "usage: out_of_core FILE [ROWS]\n");
        return EXIT_FAILURE;
    }
    const char *path = argv[1];
    if (argc == 3)
        make_up_rows(path, strtoll(argv[2], NULL, 10));

    FILE *file = fopen(path, "rb");
    check_file(file != NULL, path);
    nn_model *model = fit(file, path);
    check_file(fseek(file, 0, SEEK_SET) == 0, path);
    report(model, file, path);
    check_file(fclose(file) == 0, path);
    nn_model_destroy(model);
    return EXIT_SUCCESS;
}
