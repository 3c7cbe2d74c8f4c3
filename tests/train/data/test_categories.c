/* Category columns, for every kind of model. The rows are those of `coded`. */
#include "support/models.h"

enum { COLUMN = 1 };

/* The last is an average, which learns a row for each level. The others give each a flag. */
static const subject models[] = {{NN_PERCEPTRON, "classify", ""},
                                 {NN_ELM, "classify", "hidden=100"},
                                 {NN_MLP, "classify", "hidden=16 epochs=30"},
                                 {NN_MLP, "classify", "members=2 epochs=20"},
                                 {0}};

static nn_model *new_with_levels(const subject *s, const char *options, int64_t n_levels)
{
    return with_levels(new_subject(s, options), COLUMN, n_levels);
}

static nn_matrix *scores_for(const nn_model *model, double code)
{
    return scores(model, MATRIX(1, 3, 0.25, code, 1));
}

static samples with_gaps_for(samples s, double code)
{
    for (int64_t i = 0; i < s.x->rows; i++)
        if (at(s.x, i, COLUMN) == code)
            put(s.x, i, COLUMN, NAN);
    return s;
}

static int64_t code_of(const nn_model *model, const char *level)
{
    int64_t code = -2;
    assert_ok(nn_category_code(model, COLUMN, level, &code));
    return code;
}

static void levels_have_codes_in_copies_and_files(void)
{
    const char *names[] = {"red", "", "grün", "red "};
    nn_model *model = with_levels(with_levels(new_model(NN_ELM, ""), 5, 2), 0, 0);
    assert_ok(nn_set_categories(model, COLUMN, names, COUNT(names)));
    const nn_model *copies[] = {model, clone_of(model, NN_CLONE_ALL), reloaded(model)};
    const char *const *levels = NULL;
    int64_t count = 0;
    for (int64_t k = 0; k < COUNT(copies); k++) {
        assert_ok(nn_get_categories(copies[k], COLUMN, &levels, &count));
        assert_int_equal(count, COUNT(names));
        for (int64_t code = 0; code < count; code++) {
            assert_string_equal(levels[code], names[code]);
            assert_int_equal(code_of(copies[k], names[code]), code);
        }
        assert_int_equal(code_of(copies[k], "Red"), NN_UNSEEN);
    }
    assert_ok(nn_set_categories(model, COLUMN, NULL, 0));
    assert_ok(nn_get_categories(model, COLUMN, &levels, &count));
    assert_true(!levels && count == 0);
    assert_fails(NN_ERROR_ARGUMENT, "no category", nn_category_code(model, COLUMN, "", &count));
}

static void bad_levels_are_refused(void)
{
    const char *twice[] = {"a", "b", "a", NULL};
    const samples rows = coded(40, 4);
    nn_model *model = new_model(NN_ELM, "hidden=10");
    assert_fails(NN_ERROR_DATA, "\"a\" twice", nn_set_categories(model, 0, twice, 3));
    assert_fails(NN_ERROR_ARGUMENT, "levels[3] is NULL", nn_set_categories(model, 0, twice, 4));
    assert_fails(NN_ERROR_ARGUMENT, "column -1", nn_set_categories(model, -1, twice, 1));
    assert_fails(NN_ERROR_LIMIT, "limit", nn_set_categories(model, 0, twice, INT32_MAX));
    assert_fails(NN_ERROR_ARGUMENT, "only 3 columns",
                 nn_fit(with_levels(new_model(NN_ELM, ""), 3, 2), rows.x, rows.y, NULL));

    const snapshot before = saved(fit(with_levels(model, COLUMN, 4), rows));
    const char *swapped[] = {"1", "0", "2", "3"};
    assert_fails(NN_ERROR_STATE, "only gain", nn_set_categories(model, COLUMN, swapped, 4));
    assert_fails(NN_ERROR_STATE, "only gain", nn_set_categories(model, COLUMN, NULL, 0));
    assert_fails(NN_ERROR_STATE, "only gain", nn_set_categories(model, 0, swapped, 4));
    assert_fails(NN_ERROR_STATE, "column 1 is a category", nn_get_layer(model, 0, NULL, NULL));
    assert_unchanged(model, before);
}

static void each_level_is_learnt_whatever_its_code(void)
{
    static const int64_t counts[] = {2, 3, 8, 9, 24};
    for (const subject *s = models; s->kind; s++) {
        for (int64_t k = 0; k < COUNT(counts); k++) {
            note_case("%d levels", (int)counts[k]);
            nn_model *model =
                fit(new_with_levels(s, "", counts[k]), shuffled(coded(600, counts[k])));
            assert_between(quality(model, coded(240, counts[k])), 0.98, 1);
        }
    }
}

static void an_unseen_level_predicts_like_a_rare_one(void)
{
    enum { COMMON = 10, RARE = 60 };
    const samples rare = coded(RARE, 1);
    for (int64_t i = 0; i < RARE; i++) {
        put(rare.x, i, COLUMN, (double)(COMMON + i));
        put(rare.y, i, 0, 2);
    }
    const samples rows = shuffled(joined(coded(300, COMMON), rare));
    static const double unseen[] = {NN_UNSEEN, COMMON + RARE, 1e6, -7, 1e300, NAN};
    for (const subject *s = models; s->kind; s++) {
        const nn_model *model = fit(new_with_levels(s, "", COMMON + RARE + 1), rows);
        assert_same(predictions(model, MATRIX(1, 3, 0.25, NN_UNSEEN, 1)), filled(1, 1, 2));
        for (int64_t k = 0; k < COUNT(unseen); k++)
            assert_same(scores_for(model, unseen[k]), scores_for(model, COMMON));
    }
}

static void a_missing_level_is_one_more_level_under_every_rule_for_numbers(void)
{
    static const char *const rules[] = {"missing=auto", "missing=mean", "missing=error"};
    const samples rows = with_gaps_for(shuffled(coded(600, 5)), 3);
    for (const subject *s = models; s->kind; s++) {
        for (int64_t k = 0; k < COUNT(rules); k++) {
            assert_between(quality(fit(new_with_levels(s, rules[k], 5), rows), rows), 0.98, 1);
            assert_between(quality(feed(new_with_levels(s, rules[k], 5), rows, 2), rows), 0.98, 1);
        }
        const nn_model *model = fit(new_with_levels(s, "", 5), rows);
        assert_fails(NN_ERROR_DATA, "NaN at row 0, column 2",
                     nn_predict(model, MATRIX(1, 3, 0, NAN, NAN), into(zeros(1, 1))));
        const samples gaps = joined(rows, (samples){MATRIX(1, 3, 0, NAN, NAN), zeros(1, 1)});
        assert_fails(NN_ERROR_DATA, "NaN at row 600, column 2",
                     nn_fit(new_with_levels(s, "missing=error", 5), gaps.x, gaps.y, NULL));
    }
}

static void bad_codes_are_refused_with_their_place(void)
{
    static const struct {
        double code;
        int is_unseen; /* to prediction */
    } cases[] = {{1.5, 0}, {-0.5, 0}, {100.5, 0}, {INFINITY, 0}, {4, 1}, {-2, 1}};
    const char *place = "row 7, column 1";
    for (const subject *s = models; s->kind; s++) {
        nn_model *model = fit(new_with_levels(s, "", 4), coded(40, 4));
        const snapshot before = saved(model);
        for (int64_t k = 0; k < 2 * COUNT(cases); k++) {
            note_case("the code %g", cases[k / 2].code);
            const samples rows = coded(40, 4);
            put(rows.x, 7, COLUMN, cases[k / 2].code);
            const nn_matrix *x = k % 2 ? as_csr(rows.x, NN_CSR32) : rows.x;
            assert_fails(NN_ERROR_DATA, place, nn_fit(model, x, rows.y, NULL));
            assert_fails(NN_ERROR_DATA, place, nn_partial_fit(model, x, rows.y, NULL));
            assert_unchanged(model, before);
            if (cases[k / 2].is_unseen)
                continue;
            assert_fails(NN_ERROR_DATA, place, nn_predict(model, x, into(zeros(40, 1))));
            assert_fails(
                NN_ERROR_DATA, "column 1",
                nn_predict_row_f64(model, rows_of(rows.x, 7, 1)->values, 3, NULL, NULL, 0));
        }
    }
}

/* Ten levels are common, and a few thousand others are met twice. */
static void a_column_may_have_a_million_levels(void)
{
    enum { LEVELS = 1000000, SPREAD = 2000 };
    const samples common = coded(3000, 10);
    const samples spread = coded(2 * (int64_t)SPREAD, SPREAD);
    for (int64_t i = 0; i < common.x->rows; i++)
        put(common.x, i, COLUMN, LEVELS - 10 + at(common.x, i, COLUMN));
    for (int64_t i = 0; i < spread.x->rows; i++)
        put(spread.x, i, COLUMN, 499 * at(spread.x, i, COLUMN));
    const samples rows = in_float32(shuffled(joined(common, spread)));
    for (const subject *s = models; s->kind; s++) {
        const char *options = s->kind == NN_MLP ? "epochs=4" : "";
        const nn_model *model = reloaded(fit(new_with_levels(s, options, LEVELS), rows));
        assert_int_equal(code_of(model, "999999"), LEVELS - 1);
        assert_between(quality(model, common), 0.98, 1);
        assert_in_range(saved(model).size, 0, 14 * LEVELS); /* names, and an index for each */
    }
}

static void new_levels_are_learnt_in_a_stream(void)
{
    static const int64_t first_counts[] = {2, 4, 12};
    for (const subject *s = models; s->kind; s++) {
        for (int64_t k = 0; k < 2 * COUNT(first_counts); k++) {
            const int64_t count = first_counts[k / 2];
            note_case("%d levels at first, %s", (int)count, k % 2 ? "streamed" : "fitted");
            nn_model *model = new_with_levels(s, "", count);
            const samples first = shuffled(coded(240, count));
            k % 2 ? feed(model, first, 50) : fit(model, first);
            with_levels(model, COLUMN, count + 4);
            assert_same(scores_for(model, (double)count), scores_for(model, NN_UNSEEN));

            const samples later =
                with_gaps_for(shuffled(coded(3000, count + 4)), (double)count + 3);
            nn_model *restored = reloaded(feed(model, part_of(later, 0, 9), 1));
            assert_between(quality(feed(model, later, 10), later), 0.98, 1);
            assert_unchanged(feed(restored, later, 10), saved(model));
        }
    }
}

static void an_empty_clone_counts_new_levels_as_unseen_and_still_merges(void)
{
    const nn_model *pilot = fit(new_with_levels(&models[1], "", 4), coded(200, 4));
    const samples rows = coded(300, 6);
    const samples renamed = {as_type(rows.x, NN_F64), rows.y};
    for (int64_t i = 0; i < rows.x->rows; i++)
        if (at(rows.x, i, COLUMN) >= 4)
            put(renamed.x, i, COLUMN, NN_UNSEEN);

    nn_model *merged = feed(clone_of(pilot, NN_CLONE_EMPTY), part_of(renamed, 0, 100), 100);
    nn_model *worker = with_levels(clone_of(pilot, NN_CLONE_EMPTY), COLUMN, 6);
    assert_ok(nn_merge(merged, feed(worker, part_of(rows, 100, 200), 50)));
    const nn_model *whole = feed(clone_of(pilot, NN_CLONE_EMPTY), renamed, 300);
    assert_close(scores(merged, rows.x), scores(whole, renamed.x), 1e-8);
}

static void check_layouts_agree(const nn_model *model, const nn_matrix *x)
{
    const double rounding = 1e-5;
    const nn_matrix *expected = scores(model, x);
    assert_close(scores(model, as_csr(x, NN_CSR64)), expected, rounding);
    assert_close(scores(model, as_strided(x, NN_F64, 1, x->rows)), expected, rounding);
    for (int64_t i = 0; i < x->rows; i++) {
        double score = NAN;
        assert_ok(nn_predict_row_f64(model, rows_of(x, i, 1)->values, x->cols, NULL, &score, 1));
        assert_near(score, at(expected, i, 0), 0);
    }
}

static void batches_single_rows_and_csr_agree(void)
{
    static const int64_t counts[] = {5, 30, 300};
    for (const subject *s = models; s->kind; s++) {
        for (int64_t k = 0; k < COUNT(counts); k++) {
            note_case("%d levels", (int)counts[k]);
            const samples rows = with_gaps_for(shuffled(coded(700, counts[k])), 3);
            for (int64_t i = 0; i < rows.x->rows; i += 5)
                put(rows.x, i, 2, i % 2 ? NAN : 0);
            const char *options = s->kind == NN_ELM ? "" : "epochs=3";
            const nn_model *model = fit(new_with_levels(s, options, counts[k]), rows);
            check_layouts_agree(model, rows.x);
            const nn_model *of_csr = fit(new_with_levels(s, options, counts[k]),
                                         (samples){as_csr(rows.x, NN_CSR32), rows.y});
            assert_close(scores(of_csr, rows.x), scores(model, rows.x), 1e-4);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(levels_have_codes_in_copies_and_files),
        TEST(bad_levels_are_refused),
        TEST(each_level_is_learnt_whatever_its_code),
        TEST(an_unseen_level_predicts_like_a_rare_one),
        TEST(a_missing_level_is_one_more_level_under_every_rule_for_numbers),
        TEST(bad_codes_are_refused_with_their_place),
        TEST(a_column_may_have_a_million_levels),
        TEST(new_levels_are_learnt_in_a_stream),
        TEST(an_empty_clone_counts_new_levels_as_unseen_and_still_merges),
        TEST(batches_single_rows_and_csr_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
