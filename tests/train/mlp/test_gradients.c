/* Back-propagation and the optimisers, against a scalar network and finite differences. */
#include "support/models.h"

#include <string.h>

enum { LAYERS = 3, WIDEST = 19, ROWS = 23, FEATURES = 5 };

typedef struct network {
    const char *activation, *task;
    double decay;
    nn_matrix *layers[LAYERS]; /* the biases, then the weights */
} network;

static const struct {
    const char *task;
    int64_t n_outputs;
} losses[] = {{"classify", 1}, {"classify", 4}, {"regress", 1}, {"regress", 3}, {"multilabel", 3}};

static double activate(const char *name, double z)
{
    if (strcmp(name, "tanh") == 0)
        return tanh(z);
    if (strcmp(name, "sigmoid") == 0)
        return 1 / (1 + exp(-z));
    return strcmp(name, "relu") == 0 ? fmax(z, 0) : z;
}

static double row_loss(const network *net, samples rows, int64_t row)
{
    double values[LAYERS + 1][WIDEST] = {0};
    for (int64_t j = 0; j < FEATURES; j++)
        values[0][j] = at(rows.x, row, j);
    for (int k = 0; k < LAYERS; k++) {
        for (int64_t j = 0; j < net->layers[k]->cols; j++) {
            double z = at(net->layers[k], 0, j);
            for (int64_t i = 1; i < net->layers[k]->rows; i++)
                z += values[k][i - 1] * at(net->layers[k], i, j);
            values[k + 1][j] = k + 1 < LAYERS ? activate(net->activation, z) : z;
        }
    }

    const double *score = values[LAYERS];
    const int64_t n_outputs = net->layers[LAYERS - 1]->cols;
    const int is_softmax = n_outputs > rows.y->cols;
    double sum = 0;
    for (int64_t j = 0; j < n_outputs; j++) {
        if (is_softmax)
            sum += exp(score[j]);
        else if (strcmp(net->task, "regress") == 0)
            sum += pow(score[j] - at(rows.y, row, j), 2) / 2;
        else
            sum += log1p(exp(score[j])) - at(rows.y, row, j) * score[j];
    }
    return is_softmax ? log(sum) - score[(int)at(rows.y, row, 0)] : sum;
}

static double mean_loss(const network *net, samples rows)
{
    double sum = 0;
    for (int64_t i = 0; i < rows.x->rows; i++)
        sum += row_loss(net, rows, i);
    return sum / (double)rows.x->rows;
}

static nn_matrix *gradient(const network *net, int k, samples rows)
{
    const double step = 1e-6;
    nn_matrix *layer = net->layers[k];
    nn_matrix *slopes = zeros(layer->rows, layer->cols);
    for (int64_t i = 0; i < layer->rows; i++) {
        for (int64_t j = 0; j < layer->cols; j++) {
            const double weight = at(layer, i, j);
            put(layer, i, j, weight + step);
            const double above = mean_loss(net, rows);
            put(layer, i, j, weight - step);
            const double below = mean_loss(net, rows);
            put(layer, i, j, weight);
            put(slopes, i, j, (above - below) / (2 * step) + (i > 0 ? net->decay * weight : 0));
        }
    }
    return slopes;
}

static network random_network(const char *activation, int64_t loss, double decay)
{
    return (network){activation,
                     losses[loss].task,
                     decay,
                     {uniform_matrix(FEATURES + 1, WIDEST, -0.7, 0.7),
                      uniform_matrix(WIDEST + 1, 3, -0.7, 0.7),
                      uniform_matrix(4, losses[loss].n_outputs, -0.7, 0.7)}};
}

static samples rows_for(int64_t loss)
{
    const int64_t n_outputs = losses[loss].n_outputs;
    if (strcmp(losses[loss].task, "classify") == 0)
        return blobs(ROWS, FEATURES, n_outputs == 1 ? 2 : n_outputs);
    return flags(ROWS, FEATURES, n_outputs);
}

static nn_model *model_of(const network *net, const char *options)
{
    nn_model *model = new_model(
        NN_MLP, text("task=%s activation=%s weight_decay=%g hidden=%d,3 scale=none batch_size=%d "
                     "schedule=constant %s",
                     net->task, net->activation, net->decay, WIDEST, ROWS, options));
    for (int k = 0; k < LAYERS; k++)
        with_layer(model, k, net->layers[k]);
    return model;
}

/* A plain step of rate 1 moves each weight by minus its slope. */
static void check_gradient(const network *net, samples rows)
{
    const char *step = "optimizer=sgd momentum=0 learning_rate=1 epochs=1";
    const nn_model *wide = fit(model_of(net, step), rows);
    const nn_model *narrow = fit(model_of(net, step), in_float32(rows));
    for (int k = 0; k < LAYERS; k++) {
        nn_matrix *expected = gradient(net, k, rows);
        for (int64_t i = 0; i < expected->rows; i++)
            for (int64_t j = 0; j < expected->cols; j++)
                put(expected, i, j, at(net->layers[k], i, j) - at(expected, i, j));
        assert_close(layer_of(wide, k), expected, 1e-7);
        assert_close(layer_of(narrow, k), expected, 1e-5);
    }
    assert_near(at(array_of(wide, "loss_curve"), 0, 0), mean_loss(net, rows), 1e-9);
}

static void gradients_match_finite_differences(void)
{
    static const char *const activations[] = {"identity", "tanh", "sigmoid", "relu"};
    for (int64_t a = 0; a < COUNT(activations); a++) {
        for (int64_t loss = 0; loss < COUNT(losses); loss++) {
            const network net = random_network(activations[a], loss, 0);
            check_gradient(&net, rows_for(loss));
        }
    }
}

static void weight_decay_shrinks_weights_and_spares_biases(void)
{
    const network net = random_network("tanh", 1, 0.25);
    check_gradient(&net, rows_for(1));
}

/* The change of one weight at step t, given its slope and its two moments. */
typedef double rule_fn(double slope, double *first, double *second, int t);

static double momentum_rule(double slope, double *first, double *second, int t)
{
    (void)second, (void)t;
    *first = 0.8 * *first + slope;
    return -0.01 * *first;
}

static double adam_rule(double slope, double *first, double *second, int t)
{
    *first = 0.8 * *first + 0.2 * slope;
    *second = 0.999 * *second + 0.001 * slope * slope;
    return -0.01 * *first / (1 - pow(0.8, t)) / (sqrt(*second / (1 - pow(0.999, t))) + 1e-8);
}

static void check_optimizer(const char *name, rule_fn *rule)
{
    enum { STEPS = 6 };
    const network net = random_network("tanh", 3, 0.05);
    const samples rows = rows_for(3);
    const char *options = text("optimizer=%s momentum=0.8 learning_rate=0.01", name);
    const nn_model *fitted = fit(model_of(&net, text("%s epochs=%d", options, STEPS)), rows);
    nn_model *streamed = model_of(&net, options);

    double moments[LAYERS][WIDEST + 1][WIDEST][2] = {0};
    for (int t = 1; t <= STEPS; t++) {
        const nn_matrix *slopes[LAYERS];
        for (int k = 0; k < LAYERS; k++)
            slopes[k] = gradient(&net, k, rows);
        for (int k = 0; k < LAYERS; k++)
            for (int64_t i = 0; i < slopes[k]->rows; i++)
                for (int64_t j = 0; j < slopes[k]->cols; j++)
                    put(net.layers[k], i, j,
                        at(net.layers[k], i, j) +
                            rule(at(slopes[k], i, j), moments[k][i][j], moments[k][i][j] + 1, t));
        feed(streamed, rows, ROWS);
    }
    for (int k = 0; k < LAYERS; k++) {
        assert_close(layer_of(fitted, k), net.layers[k], 1e-6);
        assert_close(layer_of(streamed, k), net.layers[k], 1e-6);
    }
}

static void momentum_follows_its_formula(void)
{
    check_optimizer("sgd", momentum_rule);
}

static void adam_follows_its_formula(void)
{
    check_optimizer("adam", adam_rule);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(gradients_match_finite_differences),
        TEST(weight_decay_shrinks_weights_and_spares_biases),
        TEST(momentum_follows_its_formula),
        TEST(adam_follows_its_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
