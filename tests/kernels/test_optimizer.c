#include "harness.h"

/* The bias is the last row of each. */
typedef struct state {
    matrix weights, gradient, first, second;
} state;

static state random_state(int n_inputs, int64_t n_units)
{
    const state s = {
        random_matrix(PACKED, n_inputs + 1, n_units), random_matrix(PACKED, n_inputs + 1, n_units),
        random_matrix(PACKED, n_inputs + 1, n_units), random_matrix(PACKED, n_inputs + 1, n_units)};
    for (int i = 0; i <= n_inputs; i++)
        for (int64_t j = 0; j < n_units; j++)
            put(s.second, i, j, uniform(0.1, 1));
    return s;
}

static void check_weight(const nn__step *step, const state *old, const state *now, int i, int64_t j)
{
    const double tolerance = 8 * epsilon();
    const double w = get(old->weights, i, j);
    const double g = step->gradient_scale * get(old->gradient, i, j) +
                     (i < step->n_inputs ? step->decay * w : 0);
    const double rate = i < step->n_inputs ? step->rate : step->bias_rate;
    const double kept = i < step->n_inputs ? w - step->shrink * w : w;
    const double m =
        step->beta1 * get(old->first, i, j) + (step->second_moment ? 1 - step->beta1 : 1) * g;
    expect_near(get(now->first, i, j), m, tolerance);
    if (step->second_moment) {
        const double v = step->beta2 * get(old->second, i, j) + (1 - step->beta2) * g * g;
        const double change = rate * m / sqrt(v);
        expect_near(get(now->second, i, j), v, tolerance);
        /* The root is good to 11 bits. */
        expect_near(get(now->weights, i, j), kept - change, tolerance + 0x1p-11 * fabs(change));
    } else {
        expect_near(get(now->weights, i, j), kept - rate * m, tolerance);
    }
}

static void check_step(bool is_adam, bool is_sparse, int n_inputs, int n_panels)
{
    begin_case("Adam %d, sparse %d, %d inputs, %d panels", is_adam, is_sparse, n_inputs, n_panels);
    const state old = random_state(n_inputs, n_panels * kernels->panel);
    const state now = {copy_of(old.weights), copy_of(old.gradient), copy_of(old.first),
                       copy_of(old.second)};
    const int n_odd = n_inputs / 2;
    int64_t *odd_inputs = NEW(int64_t, n_odd);
    for (int k = 0; k < n_odd; k++)
        odd_inputs[k] = 2 * k + 1;
    const nn__step step = {.n_inputs = n_inputs,
                           .n_panels = n_panels,
                           .weights = now.weights.values,
                           .gradient = now.gradient.values,
                           .first_moment = now.first.values,
                           .second_moment = is_adam ? now.second.values : NULL,
                           .touched = is_sparse ? odd_inputs : NULL,
                           .n_touched = n_odd,
                           .clears_gradient = !is_sparse && n_panels == 2,
                           .gradient_scale = 0.7,
                           .rate = 0.3,
                           .bias_rate = 0.2,
                           .shrink = 0.05,
                           .decay = 0.1,
                           .beta1 = 0.9,
                           .beta2 = 0.8};
    training->step(&step);

    for (int i = 0; i <= n_inputs; i++) {
        for (int64_t j = 0; j < old.weights.cols; j++) {
            const bool is_listed = is_sparse && i < n_inputs && i % 2 == 1;
            if (is_listed || step.clears_gradient)
                expect_equal(get(now.gradient, i, j), 0);
            if (is_listed || !is_sparse || i == n_inputs) {
                check_weight(&step, &old, &now, i, j);
            } else {
                expect_equal(get(now.weights, i, j), get(old.weights, i, j));
                expect_equal(get(now.first, i, j), get(old.first, i, j));
            }
        }
    }
}

static void steps_follow_adam_and_sgd(void)
{
    for (int variant = 0; variant < 4; variant++)
        for (int n_inputs = 1; n_inputs <= 9; n_inputs++)
            for (int n_panels = 1; n_panels <= 3; n_panels++)
                check_step(variant & 1, variant & 2, n_inputs, n_panels);
}

static void a_gradient_of_zero_makes_no_nan_and_no_denormal(void)
{
    begin_case("all zeros");
    const matrix w = filled_matrix(PACKED, 2, kernels->panel, 0);
    const state s = {w, copy_of(w), copy_of(w), copy_of(w)};
    const nn__step step = {1,
                           1,
                           w.values,
                           s.gradient.values,
                           s.first.values,
                           s.second.values,
                           .gradient_scale = 1,
                           .rate = 1e-3,
                           .bias_rate = 1e-3,
                           .beta1 = 0.9,
                           .beta2 = 0.999};
    put(s.first, 0, 0, 1e-12);
    for (int k = 0; k < 10000; k++) {
        training->step(&step);
        const double m = fabs(get(s.first, 0, 0));
        expect(m == 0 || m > 1e-37);
    }
    expect_near(get(w, 0, 0), 0, 1e-3);
    expect_equal(get(w, 1, 0), 0);
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(steps_follow_adam_and_sgd),
        TEST(a_gradient_of_zero_makes_no_nan_and_no_denormal),
    };
    return run_tests(tests, NN__COUNT(tests));
}
