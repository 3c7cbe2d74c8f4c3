/* Which rows a fit holds out. Where rows give each other away, only holding them out together shows
 * that nothing can be learnt: the loss, half the squared error of scaled targets, is then near 0.5.
 */
#include "support/models.h"

static const char regressor[] = "task=regress members=3 epochs=60 validation_fraction=0.33";
static const double honest_loss = 0.3;

static nn_fit_context *grouped_by(const nn_matrix *groups)
{
    nn_fit_context *context = new_context();
    assert_ok(nn_fit_context_set_groups(context, groups));
    return context;
}

static double loss_by(const char *validation, const nn_model *model)
{
    assert_string_equal(text_of(model, "fitted_validation"), validation);
    return number_of(model, "validation_error");
}

static void the_rows_of_a_group_are_held_out_together(void)
{
    enum { GROUPS = 60 };
    const samples rows = coded(600, GROUPS);
    nn_matrix *groups = affine(columns_of(rows.x, 1, 1), -1000, 5);
    nn_model *model = with_levels(new_model(NN_MLP, regressor), 1, GROUPS);
    assert_between(loss_by("rows", fit(model, shuffled(rows))), 0, honest_loss / 2);
    assert_between(loss_by("groups", fit_with(model, rows, grouped_by(groups))), honest_loss, 1);

    assert_fails(NN_ERROR_ARGUMENT, "groups has 9 values",
                 nn_fit(model, rows.x, rows.y, grouped_by(rows_of(groups, 0, 9))));
    put(groups, 3, 0, 0.5);
    assert_fails(NN_ERROR_DATA, "row 3", nn_fit(model, rows.x, rows.y, grouped_by(groups)));
}

static void a_single_group_is_trained_on(void)
{
    const samples rows = blobs(90, 2, 3);
    const nn_model *model = fit_with(new_model(NN_MLP, ""), rows, grouped_by(zeros(90, 1)));
    assert_true(isnan(loss_by("none", model)));
    assert_between(quality(model, rows), 1, 1);
}

static void a_series_is_held_out_in_blocks(void)
{
    enum { ROWS = 900, COLS = 6 };
    nn_matrix *walks = zeros(ROWS, COLS + 1);
    for (int64_t i = 1; i < ROWS; i++)
        for (int64_t j = 0; j <= COLS; j++)
            put(walks, i, j, 0.97 * at(walks, i - 1, j) + draw_normal());
    const samples rows = {columns_of(walks, 0, COLS), columns_of(walks, COLS, 1)};
    nn_model *model = new_model(NN_MLP, regressor);
    assert_between(loss_by("blocks", fit(model, rows)), honest_loss, 1);
    assert_between(loss_by("rows", fit(model, shuffled(rows))), 0, honest_loss);
    set_options(model, "series=no");
    assert_between(loss_by("rows", fit(model, rows)), 0, honest_loss);
    set_options(model, "series=yes epochs=1");
    loss_by("blocks", fit(model, shuffled(rows)));
}

static void near_copies_are_held_out_together(void)
{
    const samples once = {uniform_matrix(150, 5, -1, 1), uniform_matrix(150, 1, -1, 1)};
    samples rows = once;
    for (int copy = 1; copy < 5; copy++)
        rows = joined(rows, (samples){affine(once.x, 1, 1e-3 * copy), once.y});
    assert_between(loss_by("copies", fit(new_model(NN_MLP, regressor), shuffled(rows))),
                   honest_loss, 1);
}

static void a_rare_class_is_never_taken_away(void)
{
    const samples rare = {MATRIX(3, 2, 0, 9, 0, -9, 0.5, -9), MATRIX(3, 1, 7, 8, 8)};
    const samples rows = joined(blobs(100, 2, 2), rare);
    for (int seed = 0; seed < 10; seed++) {
        nn_model *model = new_model(
            NN_MLP, text("hidden=16 epochs=200 patience=0 validation_fraction=0.8 seed=%d", seed));
        assert_between(quality(fit(model, rows), rare), 1, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_rows_of_a_group_are_held_out_together),
        TEST(a_single_group_is_trained_on),
        TEST(a_series_is_held_out_in_blocks),
        TEST(near_copies_are_held_out_together),
        TEST(a_rare_class_is_never_taken_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
