/* A quick, seeded run of the fuzz targets. They abort on a fault; the counts here show that the
 * mutants get both past the checks and caught by them. */
#include "fuzz/targets.h"
#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SPECIMENS = 64, LARGEST_FILE = 1 << 20 };

static snapshot files[MOST_SPECIMENS];
static size_t n_files;

static int save_specimens(void **state)
{
    (void)state;
    for (const specimen *s = specimens; s->name && n_files < MOST_SPECIMENS; s++) {
        nn_model *model = specimen_model(s);
        files[n_files++] = snapshot_of(model);
        nn_model_destroy(model);
    }
    return 0;
}

static int free_specimens(void **state)
{
    (void)state;
    for (size_t i = 0; i < n_files; i++)
        free(files[i].bytes);
    return 0;
}

static void every_seed_is_accepted(void **state)
{
    (void)state;
    for (size_t i = 0; i < n_files; i++) {
        char text[1024];
        assert_true(fuzz_model_file(files[i].bytes, files[i].size));
        assert_true(fuzz_options((uint8_t *)text, options_seed(&specimens[i], text, sizeof text)));
    }
}

static void files_with_changed_words_do_no_harm(void **state)
{
    (void)state;
    enum { N_MUTANTS = 2000 };
    static uint8_t mutant[LARGEST_FILE];
    int n_loaded = 0;
    for (uint64_t seed = 0; seed < N_MUTANTS; seed++) {
        const snapshot file = files[seed % n_files];
        memcpy(mutant, file.bytes, file.size);
        for (uint64_t k = 0; k <= seed % 3; k++)
            mutate_word(mutant, file.size, 3 * seed + k);
        n_loaded += fuzz_model_file(mutant, file.size);
    }
    assert_in_range(n_loaded, N_MUTANTS / 10, N_MUTANTS * 9 / 10);
}

static void files_of_mixed_sections_do_no_harm(void **state)
{
    (void)state;
    enum { N_MUTANTS = 6000 };
    static uint8_t mutant[LARGEST_FILE];
    int n_loaded = 0;
    for (uint64_t seed = 0; seed < N_MUTANTS; seed++) {
        const snapshot front = files[seed % n_files];
        const snapshot back = files[seed / n_files % n_files];
        n_loaded += fuzz_model_file(mutant, splice_files(front.bytes, front.size, back.bytes,
                                                         back.size, mutant, sizeof mutant, seed));
    }
    assert_in_range(n_loaded, N_MUTANTS / 50, N_MUTANTS / 2);
}

static void odd_values_of_every_option_do_no_harm(void **state)
{
    (void)state;
    static const char *const values[] = {
        "",       "0",     "-0",  "1",      " 2 ",  "0.5", "0.9", "1e100", "1e-100",
        "4e-324", "1e999", "nan", "0x1p-3", "auto", "3,",  "3,2", "%s%n",  "9223372036854775807"};
    int n_tried = 0;
    int n_taken = 0;
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++) {
        const char *key = NULL;
        for (int i = 0; nn_describe_key(kind, i, &key, NULL, NULL) == NN_OK && key; i++) {
            for (int64_t k = 0; k < COUNT(values); k++, n_tried++) {
                char text[128];
                const int size =
                    snprintf(text, sizeof text, "%d%s=%s", kind - NN_PERCEPTRON, key, values[k]);
                n_taken += fuzz_options((uint8_t *)text, size);
            }
        }
    }
    assert_in_range(n_taken, n_tried / 50, n_tried / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_seed_is_accepted),
        cmocka_unit_test(files_with_changed_words_do_no_harm),
        cmocka_unit_test(files_of_mixed_sections_do_no_harm),
        cmocka_unit_test(odd_values_of_every_option_do_no_harm),
    };
    return cmocka_run_group_tests(tests, save_specimens, free_specimens);
}
