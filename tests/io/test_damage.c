/* Damaged files get a specific error and no handle. */
#include "fuzz/insist.h"
#include "fuzz/targets.h"
#include "io/folder.h"

#include <limits.h>

enum { VERSION_FIELD = 8, SIZE_FIELD = 24, HEADER = 32, CHECKSUM = 32 };

static snapshot file_of(const char *name)
{
    nn_model *model = specimen_model(specimen_named(name));
    const snapshot file = snapshot_of(model);
    nn_model_destroy(model);
    return file;
}

static void assert_refused_in_memory(snapshot file, nn_status status, const char *words)
{
    nn_model *model = (nn_model *)&file;
    void *exact = memcpy(zeros(file.size, 1), file.bytes, file.size);
    assert_fails(status, words, nn_model_load_memory(exact, file.size, &model));
    assert_null(model);
    free(exact);
}

static void assert_refused(snapshot file, nn_status status, const char *words)
{
    nn_model *model = (nn_model *)&file;
    write_bytes("damaged.snn", file);
    assert_fails(status, words, nn_model_load("damaged.snn", &model));
    assert_null(model);
    assert_refused_in_memory(file, status, words);
}

static void every_truncation_is_named(void **state)
{
    (void)state;
    for (const char *const *name = one_of_each_kind; *name; name++) {
        const snapshot file = file_of(*name);
        for (int64_t size = 0; size < file.size; size++)
            assert_refused((snapshot){file.bytes, size}, NN_ERROR_FORMAT, "truncated");
        free(file.bytes);
    }
}

static void a_true_checksum_does_not_excuse_a_cut_within_the_network(void **state)
{
    (void)state;
    for (const char *const *name = one_of_each_kind; *name; name++) {
        const snapshot file = file_of(*name);
        for (int64_t size = HEADER; size < file.size - CHECKSUM; size++) {
            const unsigned char *cut = file.bytes + size;
            /* What follows the options, or the report, can be done without. */
            const bool is_whole = memcmp(cut, "NAME", 4) == 0 || memcmp(cut, "ENCD", 4) == 0 ||
                                  memcmp(cut, "LRNR", 4) == 0;
            assert_int_equal(fuzz_model_file(file.bytes, size + CHECKSUM), is_whole);
        }
        free(file.bytes);
    }
}

static void every_flipped_byte_is_named(void **state)
{
    (void)state;
    static const unsigned char masks[] = {0x01, 0x80, 0xff};
    for (const char *const *name = one_of_each_kind; *name; name++) {
        const snapshot file = file_of(*name);
        for (int64_t i = 0; i < file.size * COUNT(masks); i++) {
            const int64_t at = i / COUNT(masks);
            int64_t version = 0;
            file.bytes[at] ^= masks[i % COUNT(masks)];
            memcpy(&version, file.bytes + VERSION_FIELD, sizeof version);
            if (version > 2)
                assert_refused_in_memory(file, NN_ERROR_VERSION, "upgrade");
            else
                assert_refused_in_memory(file, NN_ERROR_FORMAT,
                                         at < VERSION_FIELD ? "not a shallownn model"
                                         : at < SIZE_FIELD  ? "damaged"
                                         : at < HEADER      ? "should have"
                                                            : "checksum");
            file.bytes[at] ^= masks[i % COUNT(masks)];
        }
        free(file.bytes);
    }
}

static void a_newer_version_names_both_versions(void **state)
{
    (void)state;
    const snapshot file = file_of("elm");
    file.bytes[VERSION_FIELD] = 3;
    seal_file(file.bytes, file.size);
    assert_refused(file, NN_ERROR_VERSION,
                   "newer version: its format is 3, but this library reads up to 2");
    free(file.bytes);
}

static void other_files_and_extra_bytes_are_refused(void **state)
{
    (void)state;
    const snapshot file = file_of("mlp");
    const snapshot longer = {memcpy(zeros(file.size + 1, 1), file.bytes, file.size), file.size + 1};
    assert_refused(longer, NN_ERROR_FORMAT, "should have");
    assert_refused((snapshot){(unsigned char *)"a,b\n1,2\n", 8}, NN_ERROR_FORMAT,
                   "not a shallownn");

    nn_model *model = NULL;
    assert_int_not_equal(nn_model_load_memory(file.bytes, -1, &model), NN_OK);
    assert_fails(NN_ERROR_FORMAT, "", nn_model_load("/dev/zero", &model));
    free(longer.bytes);
    free(file.bytes);
}

/* Were it allocated for, the size would give NN_ERROR_MEMORY. */
static void a_huge_size_in_any_word_is_checked_before_it_is_allocated(void **state)
{
    (void)state;
    static const char *const names[] = {"perceptron_held", "mlp",     "elm_sparse",
                                        "elm_held",        "elm_raw", "mlp_raw_csr"};
    const int64_t huge = INT64_C(1) << 45;
    for (int64_t i = 0; i < COUNT(names); i++) {
        const snapshot file = file_of(names[i]);
        for (int64_t at = HEADER; at < file.size - CHECKSUM; at += 8) {
            unsigned char *changed = memcpy(zeros(file.size, 1), file.bytes, file.size);
            memcpy(changed + at, &huge, sizeof huge);
            seal_file(changed, file.size);
            nn_model *model = NULL;
            const nn_status status = nn_model_load_memory(changed, file.size, &model);
            assert_true(model ? status == NN_OK
                              : status == NN_ERROR_FORMAT || status == NN_ERROR_VERSION);
            nn_model_destroy(model);
            free(changed);
        }
        free(file.bytes);
    }
}

static unsigned char *section_of(snapshot file, const char *tag)
{
    unsigned char *section = memmem(file.bytes, file.size, tag, 4);
    assert_non_null(section);
    return section;
}

static void a_forged_solver_does_not_make_an_elm(void **state)
{
    (void)state;
    enum { SOLVER_FIELD = 64 };
    const snapshot file = file_of("perceptron");
    section_of(file, "RPRT")[SOLVER_FIELD] = 1;
    seal_file(file.bytes, file.size);
    nn_model *model = NULL;
    nn_model *empty = NULL;
    assert_ok(nn_model_load_memory(file.bytes, file.size, &model));
    assert_fails(NN_ERROR_STATE, "needs an ELM", nn_model_clone(model, NN_CLONE_EMPTY, &empty));
    nn_model_destroy(model);
    free(file.bytes);
}

/* Random changes to an average would nearly all fall among its weights. */
static void no_change_to_the_levels_or_tables_leads_astray(void **state)
{
    (void)state;
    enum { FIRST_LAYER_SHAPE = 72 };
    static const char *const names[] = {"mlp_members", "mlp_raw_csr", "elm_raw"};
    for (int64_t i = 0; i < COUNT(names); i++) {
        const snapshot file = file_of(names[i]);
        const int64_t first = section_of(file, "LEVL") - file.bytes;
        const int64_t end = section_of(file, "LAYR") - file.bytes + FIRST_LAYER_SHAPE;
        int n_refused = 0;
        for (int64_t at = first; at < end; at += 8) {
            int64_t word = 0;
            memcpy(&word, file.bytes + at, sizeof word);
            /* Counts, indices and pairs of flags, and not reals. */
            for (int step = -1; step <= 1 && llabs(word) < INT64_C(1) << 40 && word; step += 2) {
                memcpy(file.bytes + at, &(int64_t){word + step}, sizeof word);
                n_refused += !fuzz_model_file(file.bytes, file.size);
            }
            memcpy(file.bytes + at, &word, sizeof word);
        }
        assert_true(n_refused > 0);
        free(file.bytes);
    }
}

/* The file, with a section of 8 bytes and an unknown tag before the one that is named. */
static snapshot with_new_section(snapshot file, const char *before, char is_required)
{
    const char section[24] = {'N', 'E', 'X', 'T', is_required, 0, 0, 0, 8};
    const int64_t at = section_of(file, before) - file.bytes;
    const int64_t size = file.size + COUNT(section);
    const snapshot longer = {memcpy(zeros(size, 1), file.bytes, at), size};
    memcpy(longer.bytes + at, section, sizeof section);
    memcpy(longer.bytes + at + sizeof section, file.bytes + at, file.size - at);
    seal_file(longer.bytes, size);
    return longer;
}

static void an_unknown_section_is_skipped_unless_it_is_required(void **state)
{
    (void)state;
    static const char *const places[] = {"OPTS", "LAYR", "LRNR"};
    const snapshot file = file_of("elm");
    for (int64_t i = 0; i < COUNT(places); i++) {
        const snapshot optional = with_new_section(file, places[i], 0);
        const snapshot required = with_new_section(file, places[i], 1);
        nn_model *model = NULL;
        assert_ok(nn_model_load_memory(optional.bytes, optional.size, &model));
        assert_unchanged(model, file);
        assert_refused(required, NN_ERROR_VERSION, "newer version");
        nn_model_destroy(model);
        free(optional.bytes);
        free(required.bytes);
    }
    free(file.bytes);
}

static void an_unknown_option_is_skipped_and_an_unknown_value_is_newer(void **state)
{
    (void)state;
    const snapshot file = file_of("elm");
    nn_model *model = NULL;
    section_of(file, "seed")[0] = 'w';
    seal_file(file.bytes, file.size);
    assert_ok(nn_model_load_memory(file.bytes, file.size, &model));
    section_of(file, "tanh")[0] = 'p';
    seal_file(file.bytes, file.size);
    assert_refused(file, NN_ERROR_VERSION, "newer version, with activation = panh");
    nn_model_destroy(model);
    free(file.bytes);
}

/* The migration takes the file apart before the usual reader sees it. */
static void no_change_to_a_version_1_file_leads_astray(void **state)
{
    (void)state;
    static const char *const names[] = {"perceptron_held", "mlp_given", "elm_sparse",
                                        "elm_forgetting",  "elm_gram",  "elm"};
    for (int64_t i = 0; i < COUNT(names); i++) {
        char path[PATH_MAX];
        (void)snprintf(path, sizeof path, TESTS_FOLDER "/io/golden/v1_%s.snn", names[i]);
        const snapshot file = read_bytes(path);
        int n_refused = 0;
        assert_true(fuzz_model_file(file.bytes, file.size));
        for (uint64_t seed = 0; seed < 400; seed++) {
            unsigned char *changed = memcpy(zeros(file.size, 1), file.bytes, file.size);
            mutate_word(changed, file.size, seed);
            n_refused += !fuzz_model_file(changed, file.size);
            free(changed);
        }
        assert_true(n_refused > 0);
        for (int64_t size = HEADER; size < file.size - CHECKSUM; size += 8) {
            const unsigned char *cut = file.bytes + size;
            const bool is_whole = !memcmp(cut, "NAME", 4) || !memcmp(cut, "GIVN", 4) ||
                                  !memcmp(cut, "NETW", 4) || !memcmp(cut, "HELD", 4);
            assert_int_equal(fuzz_model_file(file.bytes, size + CHECKSUM), is_whole);
        }
        free(file.bytes);
    }
}

static void a_model_that_has_seen_no_rows_holds_none(void **state)
{
    (void)state;
    const snapshot given = file_of("elm_given");
    const snapshot stream = file_of("mlp_held");
    const unsigned char *held = section_of(stream, "WARM");
    const int64_t kept = given.size - CHECKSUM;
    const int64_t size = kept + (stream.bytes + stream.size - held);
    const snapshot file = {memcpy(zeros(size, 1), given.bytes, kept), size};
    memcpy(file.bytes + kept, held, size - kept);
    seal_file(file.bytes, file.size);
    assert_refused(file, NN_ERROR_FORMAT, "warm-up rows");
    free(file.bytes);
    free(given.bytes);
    free(stream.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_named),
        cmocka_unit_test(a_true_checksum_does_not_excuse_a_cut_within_the_network),
        cmocka_unit_test(every_flipped_byte_is_named),
        cmocka_unit_test(a_newer_version_names_both_versions),
        cmocka_unit_test(other_files_and_extra_bytes_are_refused),
        cmocka_unit_test(a_huge_size_in_any_word_is_checked_before_it_is_allocated),
        cmocka_unit_test(a_forged_solver_does_not_make_an_elm),
        cmocka_unit_test(no_change_to_the_levels_or_tables_leads_astray),
        cmocka_unit_test(an_unknown_section_is_skipped_unless_it_is_required),
        cmocka_unit_test(an_unknown_option_is_skipped_and_an_unknown_value_is_newer),
        cmocka_unit_test(no_change_to_a_version_1_file_leads_astray),
        cmocka_unit_test(a_model_that_has_seen_no_rows_holds_none),
    };
    return cmocka_run_group_tests(tests, enter_empty_folder, leave_folder);
}
