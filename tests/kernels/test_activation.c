#include "harness.h"

#include <float.h>

/* The portable kernels round each product, where the others fuse it. */
static double most_ulps(void)
{
    return isa == nn__isas ? 5 : 3;
}

/* The logistic function levels out just above the smallest normal number. */
static double tolerance(int activation, long double expected)
{
    const double tiny = 2 * (kernels->type == NN_F32 ? FLT_MIN : DBL_MIN);
    if (activation == NN__SIGMOID)
        return expected < tiny ? tiny : most_ulps() * ulp(expected);
    return activation == NN__TANH ? most_ulps() * ulp(expected) : 0;
}

static void check_activation(int activation, matrix z)
{
    const matrix f = filled_matrix(ROW_MAJOR, 1, z.cols, NAN);
    const matrix in_place = copy_of(z);
    kernels->activate(activation, z.values, f.values, z.cols);
    kernels->activate(activation, in_place.values, in_place.values, z.cols);
    for (int64_t j = 0; j < z.cols; j++) {
        const long double expected = activated(activation, get(z, 0, j));
        expect_near(get(f, 0, j), expected, tolerance(activation, expected));
        expect_equal(get(in_place, 0, j), get(f, 0, j));
    }
}

static void activations_fill_any_length(void)
{
    for (int activation = 0; activation < NN__N_FUSED_ACTIVATIONS; activation++) {
        for (int count = 1; count <= 65; count = next_length(count)) {
            begin_case("activation %d of %d values", activation, count);
            check_activation(activation, random_matrix(ROW_MAJOR, 1, count));
        }
    }
}

static void activations_are_accurate_at_every_scale(void)
{
    const double scales[] = {1e-30, 1e-8, 1e-3, 0.3, 1, 3, 10, 30, 100, 1000, 1e30};
    for (int activation = 0; activation < NN__N_FUSED_ACTIVATIONS; activation++) {
        for (int s = 0; s < NN__COUNT(scales); s++) {
            begin_case("activation %d within %g", activation, scales[s]);
            const matrix z = filled_matrix(ROW_MAJOR, 1, 4000, 0);
            for (int64_t j = 1; j < z.cols; j++)
                put(z, 0, j, uniform(-scales[s], scales[s]));
            check_activation(activation, z);
        }
    }
}

/* The 8-bit Gram relies on this: a value beyond 1 would wrap around. */
static void bounded_activations_stay_within_one(void)
{
    for (int activation = NN__SIGN; activation <= NN__SIGMOID; activation++) {
        begin_case("activation %d", activation);
        const matrix z = filled_matrix(ROW_MAJOR, 1, 8000, INFINITY);
        put(z, 0, 1, -INFINITY);
        for (int64_t j = 2; j < z.cols; j++)
            put(z, 0, j, uniform(-45, 45));
        kernels->activate(activation, z.values, z.values, z.cols);
        expect_equal(get(z, 0, 0), 1);
        for (int64_t j = 0; j < z.cols; j++)
            expect_near(get(z, 0, j), 0, 1);
    }
}

static void sine_and_radial_units_match_the_c_library(void)
{
    const double scales[] = {1e-8, 1, 30, 3000, 1e30};
    const double unit = ulp(1);
    for (int s = 0; s < NN__COUNT(scales); s++) {
        begin_case("within %g", scales[s]);
        const matrix z = filled_matrix(ROW_MAJOR, 1, 4000, 0);
        for (int64_t j = 1; j < z.cols; j++)
            put(z, 0, j, uniform(-scales[s], scales[s]));
        const matrix sines = copy_of(z);
        const matrix radials = copy_of(z);
        kernels->activate(NN__SINE, z.values, sines.values, z.cols);
        kernels->activate(NN__RBF, z.values, radials.values, z.cols);
        for (int64_t j = 0; j < z.cols; j++) {
            const double x = (double)get(z, 0, j);
            expect_near(get(sines, 0, j), scales[s] < 1e4 ? sin(x) : 0,
                        scales[s] < 1e4 ? 3 * unit : 1);
            expect_near(get(radials, 0, j), exp(fmin(x, 0)), 3 * unit);
        }
    }
}

int main(void)
{
    const kernel_test tests[] = {
        TEST(activations_fill_any_length),
        TEST(activations_are_accurate_at_every_scale),
        TEST(bounded_activations_stay_within_one),
        TEST(sine_and_radial_units_match_the_c_library),
    };
    return run_tests(tests, NN__COUNT(tests));
}
