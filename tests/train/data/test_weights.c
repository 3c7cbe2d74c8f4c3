/* Row weights and class weights. */
#include "support/models.h"

typedef struct weighted_twins {
    samples rows;
    const nn_fit_context *weights;
    samples repeated;
} weighted_twins;

/* A third of the rows weigh 2, a third 1, and the rest, which are far off, nothing. */
static weighted_twins twins_for(const subject *s)
{
    const samples rows = shuffled(samples_for(s, 90, 3));
    for (int64_t i = 60; i < 90; i++)
        put(rows.x, i, 0, 1e6);
    const nn_matrix *weights = stacked(stacked(filled(30, 1, 2), filled(30, 1, 1)), zeros(30, 1));
    return (weighted_twins){rows, row_weights(weights),
                            joined(part_of(rows, 0, 30), part_of(rows, 0, 60))};
}

static void a_weight_of_two_is_a_repeated_row_to_the_scaler(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const weighted_twins t = twins_for(s);
        const nn_model *weighted = fit_with(new_subject(s, ""), t.rows, t.weights);
        const nn_model *repeated = fit(new_subject(s, ""), t.repeated);
        assert_close(array_of(weighted, "input_center"), array_of(repeated, "input_center"), 1e-12);
        assert_close(array_of(weighted, "input_gain"), array_of(repeated, "input_gain"), 1e-12);
    }
}

static void a_weight_of_two_is_a_repeated_row_to_full_batches_and_least_squares(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        if (s->kind == NN_PERCEPTRON)
            continue; /* its updates depend on the order of the rows */
        const weighted_twins t = twins_for(s);
        nn_model *weighted = new_subject(
            s, s->kind == NN_MLP ? "hidden=9 batch_size=90 optimizer=sgd" : "hidden=9 ridge=0.1");
        with_layer(weighted, 0, uniform_matrix(4, 9, -1, 1));
        if (s->kind == NN_MLP)
            with_layer(weighted, 1, uniform_matrix(10, 3, -1, 1));
        const nn_model *repeated = fit(clone_of(weighted, NN_CLONE_ALL), t.repeated);
        fit_with(weighted, t.rows, t.weights);
        assert_close(scores(weighted, t.repeated.x), scores(repeated, t.repeated.x), 1e-9);
    }
}

static void rows_of_no_weight_teach_nothing(void)
{
    for (const subject *s = every_model; s->kind; s++) {
        const samples good = samples_for(s, 300, 3);
        const samples all = joined((samples){shuffled(good).x, good.y}, good);
        const nn_fit_context *weights = row_weights(stacked(zeros(300, 1), filled(300, 1, 1)));
        nn_model *model = fit_with(new_subject(s, ""), all, weights);
        assert_between(quality(model, good), 0.93, 1);

        const snapshot before = saved(model);
        const nn_fit_context *nothing = row_weights(zeros(600, 1));
        assert_fails(NN_ERROR_DATA, "weights are zero", nn_fit(model, all.x, all.y, nothing));
        assert_ok(nn_partial_fit(model, all.x, all.y, nothing));
        assert_unchanged(model, before);
    }
}

static void weights_of_any_size_are_learnt_from(void)
{
    static const double sizes[] = {1e-30, 1e-6, 1e11, 1e45};
    for (const subject *s = every_model; s->kind; s++) {
        const samples rows = samples_for(s, 300, 3);
        /* A weight multiplies a perceptron's step, so the last would rightly make it diverge. */
        for (int64_t k = 0; k < 2 * (COUNT(sizes) - (s->kind == NN_PERCEPTRON)); k++) {
            note_case("weights of %g, float%d", sizes[k / 2], k % 2 ? 32 : 64);
            const nn_model *model = fit_with(new_subject(s, ""), k % 2 ? in_float32(rows) : rows,
                                             row_weights(filled(300, 1, sizes[k / 2])));
            assert_between(quality(model, rows), 0.93, 1);
        }
    }
}

/* Unit normals 2 apart, so that the best balanced accuracy is 0.84. */
static samples overlapping(int64_t n_common, int64_t n_rare)
{
    const samples s = {zeros(n_common + n_rare, 2),
                       stacked(zeros(n_common, 1), filled(n_rare, 1, 1))};
    for (int64_t i = 0; i < s.x->rows; i++)
        for (int64_t j = 0; j < 2; j++)
            put(s.x, i, j, draw_normal() + sqrt(2) * at(s.y, i, 0));
    return shuffled(s);
}

static void balanced_class_weights_rescue_a_rare_class(void)
{
    const samples train = overlapping(4950, 50);
    const samples test = overlapping(1000, 1000);
    for (int32_t kind = NN_PERCEPTRON; kind <= NN_ELM; kind++)
        assert_between(quality(fit(new_model(kind, "class_weight=balanced"), train), test), 0.75,
                       1);
}

static void class_weights_multiply_the_weights_of_their_rows(void)
{
    const samples rows = overlapping(90, 30);
    nn_fit_context *by_class = row_weights(filled(120, 1, 2));
    assert_ok(nn_fit_context_set_class_weights(by_class, MATRIX(1, 2, 77, 1), MATRIX(1, 2, 9, 4)));
    const nn_fit_context *by_row = row_weights(affine(rows.y, 6, 2));
    const nn_fit_context *balancing = row_weights(affine(rows.y, 2 - 2.0 / 3, 2.0 / 3));
    for (const subject *s = every_classifier; s->kind; s++) {
        assert_same(scores(fit_with(new_subject(s, ""), rows, by_class), rows.x),
                    scores(fit_with(new_subject(s, ""), rows, by_row), rows.x));
        assert_close(scores(fit(new_subject(s, "class_weight=balanced"), rows), rows.x),
                     scores(fit_with(new_subject(s, ""), rows, balancing), rows.x), 1e-8);
    }
}

static void class_weights_are_refused_where_they_have_no_meaning(void)
{
    const samples rows = blobs(20, 2, 2);
    for (const subject *s = every_regressor; s->kind; s++)
        assert_fails(NN_ERROR_OPTION, "task = classify",
                     nn_fit(new_subject(s, "class_weight=balanced"), rows.x, rows.y, NULL));
    for (const subject *s = every_classifier; s->kind; s++)
        assert_fails(NN_ERROR_OPTION, "all the rows",
                     nn_partial_fit(new_subject(s, "class_weight=balanced"), rows.x, rows.y, NULL));
}

static void a_null_setting_clears_the_context(void)
{
    const samples rows = blobs(20, 2, 2);
    nn_fit_context *context = row_weights(zeros(3, 1));
    assert_ok(nn_fit_context_set_class_weights(context, zeros(1, 1), zeros(1, 1)));
    assert_ok(nn_fit_context_set_validation(context, rows.x, rows.y));
    assert_ok(nn_fit_context_set_weights(context, NULL));
    assert_ok(nn_fit_context_set_class_weights(context, NULL, NULL));
    assert_ok(nn_fit_context_set_validation(context, NULL, NULL));
    assert_unchanged(fit_with(new_model(NN_ELM, ""), rows, context),
                     saved(fit(new_model(NN_ELM, ""), rows)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_weight_of_two_is_a_repeated_row_to_the_scaler),
        TEST(a_weight_of_two_is_a_repeated_row_to_full_batches_and_least_squares),
        TEST(rows_of_no_weight_teach_nothing),
        TEST(weights_of_any_size_are_learnt_from),
        TEST(balanced_class_weights_rescue_a_rare_class),
        TEST(class_weights_multiply_the_weights_of_their_rows),
        TEST(class_weights_are_refused_where_they_have_no_meaning),
        TEST(a_null_setting_clears_the_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
