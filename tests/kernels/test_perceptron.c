/* All values are small multiples of 1/4, so every sum is exact and ties are common. */
#include "harness.h"

enum { ROWS = 40 };

typedef struct learner {
    nn__perceptron counts;
    matrix weights, weighted_sum;
} learner;

static learner new_learner(int n_inputs, int n_outputs)
{
    const matrix w = filled_matrix(ROW_MAJOR, n_outputs, n_inputs + 1, 0);
    const matrix sum = copy_of(w);
    return (learner){
        {n_inputs, n_outputs, w.stride, w.values, sum.values, .rate = 0.5, .n_seen = 3}, w, sum};
}

/* Row i of x with a 1 after it. */
static double input(matrix x, int64_t i, int64_t j)
{
    return j < x.cols ? get(x, i, j) : 1;
}

static int64_t predicted_class(matrix weights, matrix x, int64_t i)
{
    double best_score = -INFINITY;
    int64_t best = 0;
    for (int64_t k = 0; k < weights.rows; k++) {
        double score = 0;
        for (int64_t j = 0; j < weights.cols; j++)
            score += get(weights, k, j) * input(x, i, j);
        best = score > best_score ? k : best;
        best_score = fmax(score, best_score);
    }
    return weights.rows == 1 ? best_score > 0 : best;
}

static void add_row(matrix weights, int64_t k, double amount, matrix x, int64_t i)
{
    for (int64_t j = 0; j < weights.cols; j++)
        put(weights, k, j, get(weights, k, j) + amount * input(x, i, j));
}

static void learn_row(learner *l, matrix x, int64_t i, int64_t class, double weight)
{
    const int64_t predicted = predicted_class(l->weights, x, i);
    for (int64_t k = 0; k < l->weights.rows; k++) {
        const int64_t owner = l->weights.rows == 1 ? 1 : k;
        const double amount = l->counts.rate * weight * ((owner == class) - (owner == predicted));
        add_row(l->weights, k, amount, x, i);
        add_row(l->weighted_sum, k, amount * (double)l->counts.n_seen, x, i);
    }
    l->counts.n_updates += predicted != class;
    l->counts.weight_wrong += predicted != class ? weight : 0;
    l->counts.weight_seen += weight;
    l->counts.n_seen++;
}

static void check_rule(bool is_sparse, int n_inputs, int n_outputs)
{
    begin_case("sparse %d, %d inputs, %d outputs", is_sparse, n_inputs, n_outputs);
    const matrix x = filled_matrix(ROW_MAJOR, ROWS, n_inputs, 0);
    int64_t *classes = NEW(int64_t, ROWS);
    double *weights = NEW(double, ROWS);
    learner expected = new_learner(n_inputs, n_outputs);
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < n_inputs; j++)
            put(x, i, j, (double)(below(5) - 2));
        classes[i] = below(nn__max(2, n_outputs));
        weights[i] = (double)below(5) / 2;
        if (weights[i] > 0)
            learn_row(&expected, x, i, classes[i], weights[i]);
    }

    learner actual = new_learner(n_inputs, n_outputs);
    const nn__tile tile = is_sparse ? sparse_tile(x) : dense_tile(x);
    training->perceptron(&actual.counts, &tile, classes, weights);
    expect_equal(actual.counts.n_seen, expected.counts.n_seen);
    expect_equal(actual.counts.n_updates, expected.counts.n_updates);
    expect_equal(actual.counts.weight_seen, expected.counts.weight_seen);
    expect_equal(actual.counts.weight_wrong, expected.counts.weight_wrong);
    for (int k = 0; k < n_outputs; k++) {
        for (int j = 0; j <= n_inputs; j++) {
            expect_equal(get(actual.weights, k, j), get(expected.weights, k, j));
            expect_equal(get(actual.weighted_sum, k, j), get(expected.weighted_sum, k, j));
        }
    }
}

static void updates_follow_the_textbook_rule(void)
{
    for (int is_sparse = 0; is_sparse < 2; is_sparse++) {
        for (int n = 1; n <= 33; n = next_length(n)) {
            check_rule(is_sparse, n, 1);
            check_rule(is_sparse, n, 3);
            check_rule(is_sparse, 5, n);
        }
    }
}

int main(void)
{
    const kernel_test tests[] = {TEST(updates_follow_the_textbook_rule)};
    return run_tests(tests, NN__COUNT(tests));
}
