/* The gradients of curves, level rows and gains, against finite differences of a scalar network
 * that is built from the model's keys. A plain step of rate 1 moves each parameter by minus its
 * slope. */
#include "support/models.h"

enum { ROWS = 60, LEVELS = 11, WIDEST = 1024 };
enum { COLUMN, KIND, N_KEYS, N_ROWS, WIDTH, MISSING, TABLE_SHAPE }; /* in "table_shapes" */
enum { VALUE, FLAG, LEARNT };                                       /* in "table_rows" */
enum { NUMBER = 1, CATEGORY };

typedef struct table {
    int64_t column, kind, n_keys, n_rows, width;
    double missing;
    const double *keys;
    double *rows;
} table;

/* Each of its three columns has a table. */
typedef struct network {
    table tables[3];
    int64_t n_shared;
    const nn_matrix *shapes;
    double *weights;
} network;

static double *values_of(const nn_model *model, const char *key)
{
    return (double *)array_of(model, key)->values;
}

static network network_of(const nn_model *model)
{
    network net = {.n_shared = count_of(model, "n_shared"),
                   .shapes = array_of(model, "layer_shapes"),
                   .weights = values_of(model, "layer_weights")};
    assert_int_equal(array_of(model, "table_shapes")->rows, COUNT(net.tables) * TABLE_SHAPE);
    const double *shape = values_of(model, "table_shapes");
    const double *keys = values_of(model, "table_keys");
    double *rows = values_of(model, "table_rows");
    for (table *t = net.tables; t < net.tables + COUNT(net.tables); t++, shape += TABLE_SHAPE) {
        *t = (table){(int64_t)shape[COLUMN],
                     (int64_t)shape[KIND],
                     (int64_t)shape[N_KEYS],
                     (int64_t)shape[N_ROWS],
                     (int64_t)shape[WIDTH],
                     shape[MISSING],
                     keys,
                     rows};
        keys += t->n_keys;
        rows += t->n_rows * (LEARNT + t->width);
        assert_true(t->width > 0);
    }
    return net;
}

static double *cell(const table *t, int64_t row, int64_t k)
{
    return &t->rows[row * (LEARNT + t->width) + k];
}

static double look_up(const table *t, double x, int64_t k)
{
    double position = isnan(x) ? t->missing : t->kind == CATEGORY ? t->keys[(int64_t)x] : 0;
    for (int64_t i = 1; !isnan(x) && t->kind == NUMBER && i < t->n_keys; i++)
        position += fmin(fmax((x - t->keys[i - 1]) / (t->keys[i] - t->keys[i - 1]), 0), 1);
    const double share = k == FLAG ? 0 : position - floor(position);
    return (1 - share) * *cell(t, (int64_t)position, k) +
           share * *cell(t, (int64_t)ceil(position), k);
}

static double score_of(const network *net, const nn_matrix *x, int64_t row)
{
    double values[2][WIDEST] = {0};
    double *learnt = values[0] + net->n_shared;
    for (const table *t = net->tables; t < net->tables + COUNT(net->tables); t++) {
        const double raw = at(x, row, t->column);
        values[0][t->column] = look_up(t, raw, VALUE);
        if (look_up(t, raw, FLAG) >= 0)
            values[0][(int64_t)look_up(t, raw, FLAG)] = 1;
        for (int64_t k = 0; k < t->width; k++)
            *learnt++ = look_up(t, raw, LEARNT + k);
    }
    const double *weight = net->weights;
    const int64_t n_layers = net->shapes->rows / 4;
    for (int64_t k = 0; k < n_layers; k++) {
        const int64_t n_inputs = (int64_t)at(net->shapes, 4 * k, 0);
        for (int64_t j = 0; j < (int64_t)at(net->shapes, 4 * k + 1, 0); j++) {
            double z = 0;
            for (int64_t i = 0; i <= n_inputs; i++)
                z += *weight++ * (i < n_inputs ? values[k % 2][i] : 1);
            values[1 - k % 2][j] = k + 1 < n_layers ? tanh(z) : z;
        }
    }
    return values[n_layers % 2][0];
}

typedef struct experiment {
    samples rows;
    network before, after;
} experiment;

/* The slope of the mean loss as `count` values, `stride` apart, move along a direction. */
static double slope(const experiment *e, double *values, int64_t count, int64_t stride,
                    const double *direction)
{
    static const double moves[] = {1e-5, -2e-5, 1e-5};
    double losses[3] = {0};
    for (int m = 0; m < 3; m++) {
        for (int64_t k = 0; k < count; k++)
            values[k * stride] += moves[m] * direction[k];
        for (int64_t i = 0; m < 2 && i < ROWS; i++) {
            const double score = score_of(&e->before, e->rows.x, i);
            losses[m] += (log1p(exp(score)) - at(e->rows.y, i, 0) * score) / ROWS;
        }
    }
    return (losses[0] - losses[1]) / 2e-5;
}

static double slope_of(const experiment *e, double *value)
{
    return slope(e, value, 1, 1, (double[]){1});
}

/* The columns have different numbers of knots, and one has gaps. */
static experiment take_a_step(void)
{
    const samples rows = coded(ROWS, LEVELS);
    for (int64_t i = 0; i < ROWS; i++)
        put(rows.x, i, 0, i % 7 == 0 ? NAN : round(at(rows.x, i, 0)));
    nn_model *model = new_model(NN_MLP, "members=1 precision=float64 activation=tanh epochs=3 "
                                        "validation_fraction=0 batch_size=60 warm_start=1");
    experiment e = {rows, .before = network_of(fit(with_levels(model, 1, LEVELS), rows))};
    for (int64_t i = 0; i < ROWS; i++)
        assert_near(score_of(&e.before, rows.x, i), at(scores(model, rows.x), i, 0), 1e-10);
    set_options(model, "optimizer=sgd momentum=0 learning_rate=1 weight_decay=0 epochs=1 "
                       "schedule=constant");
    e.after = network_of(fit(model, rows));
    return e;
}

static void check_own_row(const experiment *e, int64_t index, int64_t row)
{
    const table *t = &e->before.tables[index];
    for (int64_t k = LEARNT; k < LEARNT + t->width; k++)
        assert_near(*cell(t, row, k) - *cell(&e->after.tables[index], row, k),
                    slope_of(e, cell(t, row, k)), 1e-8);
}

static void the_rows_of_levels_and_gaps_follow_their_gradients(void)
{
    const experiment e = take_a_step();
    for (int64_t row = 0; row < e.before.tables[1].n_rows; row++)
        check_own_row(&e, 1, row);
    check_own_row(&e, 0, e.before.tables[0].n_rows - 1);
}

/* Step s raises the knots from s on, less the mean of that over the n inner knots, by 1 / sqrt(n).
 * Step 0 raises them all. */
static void check_curve(const experiment *e, int64_t index, int64_t k)
{
    const table *t = &e->before.tables[index];
    const double n = (double)(t->n_keys - 2);
    double expected[WIDEST] = {0};
    for (int64_t s = 0; s < t->n_keys; s++) {
        double direction[WIDEST];
        for (int64_t row = 0; row < t->n_keys; row++)
            direction[row] = ((row >= s) - (s > 0) * (double)(t->n_keys - 1 - s) / n) / sqrt(n);
        const double of_step = slope(e, cell(t, 0, k), t->n_keys, LEARNT + t->width, direction);
        for (int64_t row = 0; row < t->n_keys; row++)
            expected[row] += of_step * direction[row];
    }
    for (int64_t row = 0; row < t->n_keys; row++)
        assert_near(*cell(t, row, k) - *cell(&e->after.tables[index], row, k), expected[row], 1e-8);
}

static void the_steps_of_curves_follow_their_gradients(void)
{
    const experiment e = take_a_step();
    for (int64_t index = 0; index < 3; index += 2)
        for (int64_t k = 0; k < e.before.tables[index].width; k++)
            check_curve(&e, index, LEARNT + k);
}

/* A gain starts at 1, and ends up as a factor of all the weights of its input. */
static void gains_follow_their_gradients(void)
{
    const experiment e = take_a_step();
    const int64_t stride = (int64_t)at(e.before.shapes, 0, 0) + 1;
    const int64_t n_units = (int64_t)at(e.before.shapes, 1, 0);
    for (int64_t i = 0; i < stride - 1; i++) {
        double *weights = e.before.weights + i;
        double direction[WIDEST];
        for (int64_t j = 0; j < n_units; j++)
            direction[j] = weights[j * stride];
        const double gain = 1 - slope(&e, weights, n_units, stride, direction);
        assert_true(fabs(gain - 1) > 1e-7);
        assert_near(e.after.weights[i], gain * (*weights - slope_of(&e, weights)), 1e-8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_rows_of_levels_and_gaps_follow_their_gradients),
        TEST(the_steps_of_curves_follow_their_gradients),
        TEST(gains_follow_their_gradients),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
