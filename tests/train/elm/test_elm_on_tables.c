/* The ELM on public data, against published and certified figures. */
#include "support/models.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Liang, Huang, Saratchandran and Sundararajan 2006, IEEE Trans. Neural Networks 17(6) ---- */

static void rescale_columns(nn_matrix *m, double low)
{
    for (int64_t j = 0; j < m->cols; j++) {
        double least = INFINITY;
        double most = -INFINITY;
        for (int64_t i = 0; i < m->rows; i++) {
            least = fmin(least, at(m, i, j));
            most = fmax(most, at(m, i, j));
        }
        for (int64_t i = 0; i < m->rows; i++)
            put(m, i, j,
                most > least ? low + (1 - low) * (at(m, i, j) - least) / (most - least) : 0);
    }
}

typedef struct published {
    const char *table;
    int64_t n_train;
    int n_units, n_draws;
    double batch, row_by_row;
} published;

/* With no ridge each solve is an SVD, so the stream leaves it to the end. */
static void check_published(published p, const char *task, double tolerance,
                            double (*score)(const nn_model *, samples))
{
    const samples all = table_rows(p.table);
    const int is_regression = strcmp(task, "regress") == 0;
    rescale_columns(all.x, is_regression ? 0 : -1);
    if (is_regression)
        rescale_columns(all.y, 0);

    double batch = 0;
    double row_by_row = 0;
    for (int seed = 0; seed < p.n_draws; seed++) {
        const split data = split_at(strcmp(p.table, "satimage") ? shuffled(all) : all, p.n_train);
        nn_model *model = new_model(
            NN_ELM, text("task=%s hidden=%d seed=%d activation=sigmoid init=uniform ridge=0 "
                         "scale=none warmup_rows=0 defer_solve=1",
                         task, p.n_units, seed));
        nn_model *stream = feed(clone_of(model, NN_CLONE_ALL), data.train, 1);
        assert_ok(nn_solve(stream));
        batch += score(fit(model, data.train), data.test);
        row_by_row += score(stream, data.test);
    }
    note_case("%s", p.table);
    assert_near(batch / p.n_draws, p.batch, tolerance);
    assert_near(row_by_row / p.n_draws, p.row_by_row, tolerance);
}

static void the_published_accuracies_are_reproduced(void)
{
    check_published((published){"segment", 1500, 180, 5, 0.9507, 0.9488}, "classify", 0.01,
                    quality);
    check_published((published){"satimage", 4435, 400, 2, 0.8897, 0.8893}, "classify", 0.01,
                    quality);
}

static void the_published_errors_are_reproduced(void)
{
    check_published((published){"abalone", 3000, 25, 10, 0.0771, 0.0777}, "regress", 0.003,
                    rmse_on);
    check_published((published){"california", 8000, 50, 10, 0.1333, 0.1332}, "regress", 0.003,
                    rmse_on);
}

/* ---- NIST's Statistical Reference Datasets --------------------------------------------------- */

static nn_matrix *certified_coefficients(const char *problem, int64_t count)
{
    enum { SIZE = 1 << 16 };
    char *json = temporary(SIZE, 1);
    FILE *file = fopen(test_data_path("nist/certified.json"), "r");
    assert_non_null(file);
    assert_in_range(fread(json, 1, SIZE, file), 1, SIZE - 1);
    assert_int_equal(fclose(file), 0);

    char *place = strchr(strstr(strstr(json, text("\"%s\"", problem)), "\"coefficients\""), '[');
    nn_matrix *values = zeros(count, 1);
    for (int64_t k = 0; k < count; k++)
        put(values, k, 0, strtod(place + 1, &place));
    assert_true(*place != ',');
    return values;
}

static nn_matrix *powers_of(const nn_matrix *x, int64_t degree)
{
    nn_matrix *powers = zeros(x->rows, degree);
    for (int64_t i = 0; i < x->rows; i++)
        for (int64_t j = 0; j < degree; j++)
            put(powers, i, j, pow(at(x, i, 0), (double)j + 1));
    return powers;
}

static void certified_coefficients_are_found(void)
{
    static const struct {
        const char *name;
        int64_t n_terms;
        double digits;
    } problems[] = {{"longley", 6, 11}, {"filip", 10, 7},   {"norris", 1, 5},
                    {"pontius", 2, 5},  {"wampler1", 5, 5}, {"wampler2", 5, 5},
                    {"wampler3", 5, 5}, {"wampler4", 5, 5}, {"wampler5", 5, 5}};
    for (int64_t k = 0; k < COUNT(problems); k++) {
        const int64_t n = problems[k].n_terms;
        samples rows = test_data_samples(text("nist/%s.csv", problems[k].name));
        rows.x = rows.x->cols == 1 ? powers_of(rows.x, n) : rows.x;
        nn_model *model = new_model(NN_ELM, "task=regress activation=identity ridge=0");
        const nn_matrix *hidden = stacked(zeros(1, n), identity(n));
        const nn_matrix *found = layer_of(fit(with_layer(model, 0, hidden), rows), 1);
        const nn_matrix *certified = certified_coefficients(problems[k].name, n + 1);
        assert_same(layer_of(model, 0), hidden);
        for (int64_t j = 0; j <= n; j++) {
            note_case("%s, coefficient %d", problems[k].name, (int)j);
            assert_near(at(found, j, 0) / at(certified, j, 0), 1, pow(10, -problems[k].digits));
        }
    }
}

/* ---- The defaults ---------------------------------------------------------------------------- */

static void the_automatic_route_scores_as_the_svd_does(void)
{
    for (const public_table *table = public_tables; table->name; table++) {
        const split data = table_split(table->name);
        for (int32_t type = NN_F32; type <= NN_F64; type++) {
            note_case("%s, type %d", table->name, type);
            const samples train = {as_type(data.train.x, type), data.train.y};
            nn_model *model =
                fit(new_model(NN_ELM, text("task=%s hidden=128", table->task)), train);
            const double automatic = quality(model, data.test);
            const nn_matrix *hidden = hidden_values(model, data.test.x);
            assert_ok(nn_set_real(model, "ridge", number_of(model, "fitted_ridge")));
            const double with_given_ridge = quality(fit(model, train), data.test);

            set_options(model, "solver=svd");
            const double exact = quality(fit(model, train), data.test);
            assert_same(hidden_values(model, data.test.x), hidden);
            assert_near(automatic, exact, 0.002);
            assert_near(with_given_ridge, exact, 0.002);
        }
    }
}

static void kept_units_beat_drawn_ones_on_letter(void)
{
    const split data = table_split("letter");
    const samples train = in_float32(data.train);
    const double drawn = quality(fit(new_model(NN_ELM, "hidden=100"), train), data.test);
    const double kept = quality(fit(new_model(NN_ELM, "hidden=1000 keep=100"), train), data.test);
    assert_between(kept - drawn, 0.025, 1);
}

static void probabilities_are_calibrated(void)
{
    double sum = 0;
    int n_tables = 0;
    for (const public_table *table = public_tables; table->name; table++) {
        if (strcmp(table->task, "classify") != 0)
            continue;
        const split data = table_split(table->name);
        if (data.test.x->rows < 500)
            continue;
        sum += calibration_error(fit(new_model(NN_ELM, ""), in_float32(data.train)), data.test);
        n_tables++;
    }
    assert_int_equal(n_tables, 6);
    assert_between(sum / n_tables, 0, 0.02);
}

/* ---- Drift ----------------------------------------------------------------------------------- */

typedef struct record {
    double rmse, coverage;
} record;

/* Predicts each row before it learns it. */
static record monitor(nn_model *model, samples rows)
{
    const int64_t n = rows.x->rows;
    nn_matrix *found = zeros(n, 1);
    const intervals bounds = {zeros(n, 1), zeros(n, 1)};
    for (int64_t i = 0; i < n; i++) {
        const samples row = part_of(rows, i, 1);
        assert_ok(nn_predict(model, row.x, into(rows_of(found, i, 1))));
        assert_ok(nn_predict_interval(model, row.x, 0.95, into(rows_of(bounds.lower, i, 1)),
                                      into(rows_of(bounds.upper, i, 1))));
        feed(model, row, 1);
    }
    return (record){rms_difference(found, rows.y), coverage(bounds, rows.y)};
}

static void a_soft_sensor_follows_a_step_in_the_power_plant(void)
{
    const samples rows = table_rows("power_plant");
    const int64_t half = rows.x->rows / 2;
    const samples after = {rows_of(rows.x, half, half),
                           affine(rows_of(rows.y, half, half), 1, -15)};
    nn_model *model = new_model(NN_ELM, "task=regress hidden=50 forgetting=0.997");
    feed(model, part_of(rows, 0, 1000), 1);
    assert_between(monitor(model, part_of(rows, 1000, half - 1000)).coverage, 0.93, 0.98);

    nn_model *restarted = reloaded(model);
    feed(model, part_of(after, 0, 1000), 1);
    const record settled = monitor(model, part_of(after, 1000, half - 1000));
    assert_between(settled.rmse, 0, 4.4);
    assert_between(settled.coverage, 0.93, 0.98);
    assert_unchanged(feed(restarted, after, 1), saved(model));

    const nn_matrix *far = MATRIX(2, 4, 90, 200, 1150, 250, -50, -80, 880, -100);
    for (int64_t i = 0; i < far->rows; i++)
        assert_between(mean_width(intervals_of(model, rows_of(far, i, 1), 0.95)),
                       2 * mean_width(intervals_of(model, after.x, 0.95)), 1e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_published_accuracies_are_reproduced),
        TEST(the_published_errors_are_reproduced),
        TEST(certified_coefficients_are_found),
        TEST(the_automatic_route_scores_as_the_svd_does),
        TEST(kept_units_beat_drawn_ones_on_letter),
        TEST(probabilities_are_calibrated),
        TEST(a_soft_sensor_follows_a_step_in_the_power_plant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
