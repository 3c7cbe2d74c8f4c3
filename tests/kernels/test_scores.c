#include "harness.h"

static matrix random_scores(int rows, int cols, double scale)
{
    const matrix scores = filled_matrix(ROW_MAJOR, rows, cols, NAN);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++)
            put(scores, i, j, uniform(-scale, scale));
    return scores;
}

/* log(sum e^s) over row i. */
static double log_sum_exp(matrix scores, int64_t i)
{
    double largest = -INFINITY;
    double sum = 0;
    for (int64_t j = 0; j < scores.cols; j++)
        largest = fmax(largest, get(scores, i, j));
    for (int64_t j = 0; j < scores.cols; j++)
        sum += exp(get(scores, i, j) - largest);
    return largest + log(sum);
}

static void the_first_of_the_largest_scores_wins(void)
{
    const double paddings[] = {NAN, INFINITY, -1};
    for (int cols = 1; cols <= 65; cols = next_length(cols)) {
        begin_case("%d columns", cols);
        /* Row i has its first -1 in column i, lower scores before it, and ties after it. */
        const matrix scores = filled_matrix(ROW_MAJOR, cols, cols, paddings[cols % 3]);
        for (int i = 0; i < cols; i++)
            for (int j = 0; j < cols; j++)
                put(scores, i, j, j == i || (j > i && below(2)) ? -1 : uniform(-9, -2));
        int64_t *best = NEW(int64_t, cols);
        kernels->best_columns(scores.values, scores.stride, cols, cols, best);
        for (int i = 0; i < cols; i++)
            expect_equal(best[i], i);
    }
}

static void any_score_that_is_not_finite_is_found_but_not_in_the_padding(void)
{
    const double bad[] = {NAN, INFINITY, -INFINITY};
    const int rows = (int)nn__transposed_rows(kernels);
    for (int cols = 1; cols <= 41; cols = next_length(cols)) {
        begin_case("%d columns", cols);
        const matrix scores = random_scores(rows, cols, 1e30);
        for (int is_spoilt = 0; is_spoilt < 2; is_spoilt++) {
            if (is_spoilt)
                put(scores, below(rows), below(cols), bad[cols % 3]);
            const nn__tile by_row = dense_tile(scores);
            const nn__tile by_column = {rows, transposed(scores).values, rows,
                                        .is_transposed = true};
            expect_equal(kernels->are_finite(&by_row, cols), !is_spoilt);
            expect_equal(kernels->are_finite(&by_column, cols), !is_spoilt);
        }
    }
}

static void check_probabilities(bool softmax, int cols, double scale)
{
    begin_case("softmax %d, %d columns within %g", softmax, cols, scale);
    const double link[2] = {1.5, 0.25};
    const matrix logits = random_scores(3, cols, scale);
    const matrix p = copy_of(logits);
    kernels->probabilities(p.values, p.stride, p.rows, cols, link, softmax);

    /* An error in a logit is a relative error in its probability. */
    const double relative = (8 + cols + 4 * scale * (link[0] + link[1] * scale)) * epsilon();
    for (int i = 0; i < p.rows; i++) {
        for (int j = 0; j < cols; j++)
            put(logits, i, j, get(logits, i, j) * (link[0] + link[1] * fabs(get(logits, i, j))));
        const double total = log_sum_exp(logits, i);
        for (int j = 0; j < cols; j++) {
            const double logit = get(logits, i, j);
            const double expected = softmax ? exp(logit - total) : 1 / (1 + exp(-logit));
            expect_near(get(p, i, j), expected, relative * expected);
        }
    }
}

static void probabilities_follow_the_link(void)
{
    for (int softmax = 0; softmax < 2; softmax++) {
        for (int cols = 1; cols <= 65; cols = next_length(cols)) {
            check_probabilities(softmax, cols, 1);
            check_probabilities(softmax, cols, 8);
        }
    }
}

static void huge_scores_give_probabilities_of_0_and_1(void)
{
    const double scores[] = {-INFINITY, 1e30, -1e30};
    for (int k = 0; k < 4; k++) {
        const bool softmax = k % 2;
        const double link[2] = {1, k >= 2};
        begin_case("softmax %d, link (1, %g)", softmax, link[1]);
        const matrix p = filled_matrix(ROW_MAJOR, 1, NN__COUNT(scores), NAN);
        for (int j = 0; j < NN__COUNT(scores); j++)
            put(p, 0, j, scores[j]);
        kernels->probabilities(p.values, p.stride, 1, p.cols, link, softmax);
        for (int j = 0; j < NN__COUNT(scores); j++)
            expect_near(get(p, 0, j), scores[j] > 0, 1e-30);
    }
}

typedef struct term {
    double loss, gradient;
} term;

static term term_at(const nn__loss *loss, matrix scores, matrix targets, int64_t i, int64_t j)
{
    const double s = get(scores, i, j);
    const double y = get(targets, i, j);
    if (loss->kind == NN__SQUARED)
        return (term){(s - y) * (s - y) / 2, s - y};
    if (loss->kind == NN__LOGISTIC)
        return (term){log1p(exp(-y * s)), -y / (1 + exp(y * s))};
    const double surprise = log_sum_exp(scores, i) - s;
    const bool is_class = j == loss->classes[i];
    const double target = (1 - loss->doubt) * is_class + loss->doubt / (double)loss->cols;
    return (term){is_class ? surprise : 0, exp(-surprise) - target};
}

static void check_loss(int kind, int rows, int cols, double scale)
{
    begin_case("loss %d, %d x %d within %g", kind, rows, cols, scale);
    const matrix scores = random_scores(rows, cols, scale);
    const matrix gradient = copy_of(scores);
    const matrix targets = random_matrix(ROW_MAJOR, rows, cols);
    int64_t *classes = NEW(int64_t, rows);
    for (int i = 0; i < rows; i++) {
        classes[i] = below(cols);
        for (int j = 0; kind == NN__LOGISTIC && j < cols; j++)
            put(targets, i, j, below(2) ? 1 : -1);
    }
    const nn__loss loss = {kind,
                           rows,
                           cols,
                           scores.stride,
                           gradient.values,
                           targets.values,
                           classes,
                           random_weights(rows),
                           .doubt = kind == NN__SOFTMAX && rows % 2 ? 0.1 : 0};
    const double total = training->loss(&loss);

    /* Exponents stop at -30 or -100, which is far less than one rounding of 1. */
    const double tolerance = (16 + 4 * scale) * epsilon();
    double expected = 0;
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < cols; j++) {
            const term t = term_at(&loss, scores, targets, i, j);
            expected += loss.weights[i] * t.loss;
            expect_near(get(gradient, i, j), loss.weights[i] * t.gradient, tolerance);
        }
    }
    expect_near(total, expected, 16 * epsilon() * (expected + rows));
}

static void losses_and_gradients_follow_their_formulas(void)
{
    for (int kind = NN__SQUARED; kind <= NN__SOFTMAX; kind++) {
        for (int n = 1; n <= 33; n = next_length(n)) {
            check_loss(kind, n, 1, 3);
            check_loss(kind, n, 3, 3);
            check_loss(kind, 3, n, 3);
            check_loss(kind, n, n, 200);
        }
    }
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(the_first_of_the_largest_scores_wins),
        TEST(any_score_that_is_not_finite_is_found_but_not_in_the_padding),
        TEST(probabilities_follow_the_link),
        TEST(huge_scores_give_probabilities_of_0_and_1),
        TEST(losses_and_gradients_follow_their_formulas),
    };
    return run_tests(tests, NN__COUNT(tests));
}
