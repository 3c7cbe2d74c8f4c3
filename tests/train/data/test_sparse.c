/* An MLP on sparse rows takes memory for the columns in use, and not for all. */
#include "support/models.h"

enum { ROWS = 400, USED = 100 };

/* Row i has a 1 in one of USED columns from `first`, `spacing` apart, which gives its label. */
static samples one_hot(int64_t cols, int64_t first, int64_t spacing)
{
    int32_t *starts = temporary(ROWS + 1, sizeof *starts);
    int32_t *columns = temporary(ROWS, sizeof *columns);
    nn_matrix *y = zeros(ROWS, 1);
    for (int32_t i = 0; i < ROWS; i++) {
        starts[i + 1] = i + 1;
        columns[i] = (int32_t)(first + i % USED * spacing);
        put(y, i, 0, i % 2);
    }
    nn_matrix *x = temporary(1, sizeof *x);
    *x = nn_matrix_csr(NN_CSR32, NN_F64, filled(ROWS, 1, 1)->values, ROWS, cols, starts, columns,
                       ROWS);
    return (samples){x, y};
}

static const char *const networks[] = {"members=2 epochs=20", "hidden=64 epochs=20"};

static void unused_columns_have_no_weights(void)
{
    enum { COLS = 200000, ENCODER_BYTES = 40 };
    const samples rows = one_hot(COLS, 7, COLS / USED);
    for (int64_t k = 0; k < COUNT(networks); k++) {
        const nn_model *model = fit(new_model(NN_MLP, networks[k]), rows);
        const nn_model *narrow = fit(new_model(NN_MLP, networks[k]), one_hot(USED + 7, 7, 1));
        assert_between(quality(reloaded(model), rows), 1, 1);
        assert_in_range(saved(model).size, 0, saved(narrow).size + (int64_t)ENCODER_BYTES * COLS);
    }
}

static void columns_that_a_stream_begins_to_use_are_learnt(void)
{
    const samples first = one_hot(1000, 1, 10);
    const samples later = one_hot(1000, 2, 10);
    for (int64_t k = 0; k < 2 * COUNT(networks); k++) {
        nn_model *model =
            new_model(NN_MLP, text("%s scale=%s", networks[k / 2], k % 2 ? "none" : "standard"));
        fit(model, first);
        for (int pass = 0; pass < 10; pass++)
            feed(feed(model, later, ROWS), first, ROWS);
        assert_between(quality(model, first), 0.98, 1);
        assert_between(quality(reloaded(model), later), 0.98, 1);
    }
}

static void a_plain_network_has_a_weight_for_every_column_all_the_same(void)
{
    enum { COLS = 300 };
    const samples rows = one_hot(COLS, 1, 3);
    nn_model *model = fit(new_model(NN_MLP, "hidden=8 epochs=20"), rows);
    const nn_matrix *expected = scores(model, rows.x);
    nn_matrix *first = layer_of(model, 0);
    assert_int_equal(first->rows, COLS + 1);
    assert_same(rows_of(first, 3, 2), zeros(2, 8));

    assert_close(scores(with_layer(model, 0, first), rows.x), expected, 1e-12);
    set_options(model, "epochs=1 learning_rate=1e-30");
    assert_close(scores(fit(model, rows), rows.x), expected, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(unused_columns_have_no_weights),
        TEST(columns_that_a_stream_begins_to_use_are_learnt),
        TEST(a_plain_network_has_a_weight_for_every_column_all_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
