#include "support/samples.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { PATH_SIZE = 4096 };

samples part_of(samples s, int64_t first, int64_t count)
{
    return (samples){rows_of(s.x, first, count), rows_of(s.y, first, count)};
}

samples joined(samples first, samples second)
{
    return (samples){stacked(first.x, second.x), stacked(first.y, second.y)};
}

static void swap_rows(nn_matrix *m, int64_t a, int64_t b)
{
    for (int64_t j = 0; j < m->cols; j++) {
        const double value = at(m, a, j);
        put(m, a, j, at(m, b, j));
        put(m, b, j, value);
    }
}

samples shuffled(samples s)
{
    const samples copy = {as_type(s.x, s.x->type), as_type(s.y, s.y->type)};
    for (int64_t i = 1; i < s.x->rows; i++) {
        const int64_t other = draw_index(i + 1);
        swap_rows(copy.x, i, other);
        swap_rows(copy.y, i, other);
    }
    return copy;
}

samples in_float32(samples s)
{
    return (samples){as_type(s.x, NN_F32), s.y};
}

split split_at(samples s, int64_t n_train)
{
    return (split){part_of(s, 0, n_train), part_of(s, n_train, s.x->rows - n_train)};
}

/* ---- Made up -------------------------------------------------------------------------------- */

samples blobs(int64_t rows, int64_t cols, int64_t n_classes)
{
    const samples s = {uniform_matrix(rows, cols, -1, 1), zeros(rows, 1)};
    const double radius = 1 + (double)n_classes;
    for (int64_t i = 0; i < rows; i++) {
        put(s.y, i, 0, (double)(i % n_classes));
        const double angle = 2 * M_PI * at(s.y, i, 0) / (double)n_classes;
        for (int64_t j = 0; j < cols && j < 2; j++)
            put(s.x, i, j, at(s.x, i, j) + radius * (j == 0 ? cos(angle) : sin(angle)));
    }
    return s;
}

samples waves(int64_t rows, int64_t cols, int64_t n_targets, double noise)
{
    const samples s = {uniform_matrix(rows, cols, -1, 1), zeros(rows, n_targets)};
    for (int64_t i = 0; i < rows; i++)
        for (int64_t t = 0; t < n_targets; t++)
            put(s.y, i, t,
                sin(2 * at(s.x, i, 0) + (double)t) + 0.5 * at(s.x, i, cols - 1) +
                    noise * draw_normal());
    return s;
}

samples flags(int64_t rows, int64_t cols, int64_t n_labels)
{
    const samples s = {uniform_matrix(rows, cols, -1, 1), zeros(rows, n_labels)};
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < n_labels; j++)
            put(s.y, i, j, at(s.x, i, j % cols) > 0);
    return s;
}

samples coded(int64_t rows, int64_t n_levels)
{
    const samples s = {uniform_matrix(rows, 3, -1, 1), zeros(rows, 1)};
    for (int64_t i = 0; i < rows; i++) {
        put(s.x, i, 1, (double)(i % n_levels));
        put(s.x, i, 2, exp(draw_normal()));
        put(s.y, i, 0, (double)(i % n_levels % 2));
    }
    return s;
}

/* ---- From files ----------------------------------------------------------------------------- */

/* The whole file, unzipped, and a zero after it. */
static char *read_all(const char *path)
{
    enum { STEP = 1 << 22 };
    gzFile file = gzopen(path, "rb");
    if (!file)
        fail_msg("%s cannot be opened", path);
    char *bytes = NULL;
    size_t size = 0;
    for (int got = STEP; got == STEP; size += got) {
        bytes = realloc(bytes, size + STEP);
        got = bytes ? gzread(file, bytes + size, STEP) : -1;
        if (got < 0)
            abort();
    }
    gzclose(file);
    bytes[size] = 0;
    return release_at_end(bytes, free);
}

nn_matrix *read_numbers(const char *path)
{
    char *text = read_all(path);
    if (isalpha((unsigned char)text[0]))
        text += strcspn(text, "\n") + 1;
    int64_t rows = 0;
    int64_t cols = 1;
    for (const char *c = text; *c; c++) {
        cols += rows == 0 && *c == ',';
        rows += *c == '\n';
    }
    nn_matrix *m = zeros(rows, cols);
    for (int64_t k = 0; k < rows * cols; k++, text++)
        put(m, k / cols, k % cols, strtod(text, &text));
    assert_string_equal(text, "");
    return m;
}

static samples read_samples(const char *path)
{
    const nn_matrix *all = read_numbers(path);
    return (samples){as_type(columns_of(all, 0, all->cols - 1), NN_F64),
                     as_type(columns_of(all, all->cols - 1, 1), NN_F64)};
}

static const char *path_of(const char *folder, const char *name, const char *suffix)
{
    char *path = temporary(PATH_SIZE, 1);
    assert_in_range(snprintf(path, PATH_SIZE, "%s/%s%s", folder, name, suffix), 1, PATH_SIZE - 1);
    return path;
}

samples reference_samples(const char *name)
{
    return read_samples(path_of(TESTS_FOLDER "/reference", name, ".csv"));
}

const char *test_data_path(const char *name)
{
    const char *folder = getenv("NN_TEST_DATA");
    if (!folder || !folder[0])
        skip();
    return path_of(folder, name, "");
}

samples test_data_samples(const char *name)
{
    return read_samples(test_data_path(name));
}

const public_table public_tables[] = {
    {"satimage", "classify", 4435}, {"letter", "classify", 16000}, {"sonar", "classify", 0},
    {"vowel", "classify", 528},     {"segment", "classify", 0},    {"pendigits", "classify", 7494},
    {"phoneme", "classify", 0},     {"magic", "classify", 0},      {"abalone", "regress", 3133},
    {"california", "regress", 0},   {"autompg", "regress", 0},     {"wine_red", "regress", 0},
    {"wine_white", "regress", 0},   {"concrete", "regress", 0},    {"energy", "regress", 0},
    {"kin8nm", "regress", 0},       {"power_plant", "regress", 0}, {0}};

samples table_rows(const char *name)
{
    return test_data_samples(path_of("tables", name, ".csv.gz"));
}

split table_split(const char *name)
{
    const samples all = table_rows(name);
    for (const public_table *table = public_tables; table->name; table++)
        if (strcmp(table->name, name) == 0 && table->n_train > 0)
            return split_at(all, table->n_train);
    return split_at(shuffled(all), all.x->rows * 3 / 4);
}

static nn_matrix *read_idx(const char *name, int64_t rows, int64_t cols)
{
    const char *path = path_of("/usr/share/datasets/fashion-mnist", name, "-ubyte.gz");
    if (access(path, R_OK) != 0)
        skip();
    const int header = cols == 1 ? 8 : 16;
    const nn_matrix view = nn_matrix_strided(NN_U8, read_all(path) + header, rows, cols, cols, 1);
    return rows_of(&view, 0, rows);
}

split fashion_mnist(void)
{
    return (split){
        {read_idx("train-images-idx3", 60000, 784), read_idx("train-labels-idx1", 60000, 1)},
        {read_idx("t10k-images-idx3", 10000, 784), read_idx("t10k-labels-idx1", 10000, 1)}};
}
