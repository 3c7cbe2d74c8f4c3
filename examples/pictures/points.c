#include "points.h"

#include "check.h"

#include <math.h>

static const double pi = 3.14159265358979323846;

/* In (0, 1), from the top bits of a linear congruential generator. */
static double uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(*state >> 12) + 0.5) * 0x1p-52;
}

/* A normal distance from the centre in two dimensions (Box and Muller). */
static double normal_radius(uint64_t *state)
{
    return sqrt(-2 * log(uniform(state)));
}

/* Adds a point at `radius` from (x, y), in a random direction. */
static void add(points *data, double x, double y, double radius, uint64_t *state)
{
    const double angle = 2 * pi * uniform(state);
    const int i = data->count++;
    data->xy[i][0] = x + radius * cos(angle);
    data->xy[i][1] = y + radius * sin(angle);
    data->labels[i] = i % 2 ? 1 : -1;
}

points make_xor(int count, uint64_t seed)
{
    static const double corners[4][2] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
    points data = {0};
    for (int i = 0; i < count; i++)
        add(&data, corners[i % 4][0], corners[i % 4][1], 0.2 * sqrt(uniform(&seed)), &seed);
    return data;
}

points make_clouds(int count, double distance, uint64_t seed)
{
    points data = {0};
    for (int i = 0; i < count; i++) {
        const double offset = (i % 2 ? distance : -distance) / 2;
        add(&data, 0.8 * offset, 0.6 * offset, fmin(normal_radius(&seed), 2.7), &seed);
    }
    return data;
}

points make_moons(int count, double noise, uint64_t seed)
{
    points data = {0};
    for (int i = 0; i < count; i++) {
        const double side = i % 2 ? -1 : 1;
        const double angle = pi * uniform(&seed);
        add(&data, side * (cos(angle) - 0.5), side * (sin(angle) - 0.25),
            noise * normal_radius(&seed), &seed);
    }
    return data;
}

void fit(nn_model *model, const points *data)
{
    const nn_matrix x = nn_matrix_f64(data->xy[0], data->count, 2);
    const nn_matrix y = nn_matrix_i32(data->labels, data->count, 1);
    check(nn_fit(model, &x, &y, NULL));
}

double accuracy(const nn_model *model, const points *data)
{
    int32_t labels[MAX_POINTS] = {0};
    const nn_matrix x = nn_matrix_f64(data->xy[0], data->count, 2);
    const nn_output out = nn_output_i32(labels, data->count, 1);
    check(nn_predict(model, &x, &out));

    const nn_matrix truth = nn_matrix_i32(data->labels, data->count, 1);
    const nn_matrix predicted = nn_matrix_i32(labels, data->count, 1);
    double share = 0;
    check(nn_accuracy(&truth, &predicted, &share));
    return share;
}
