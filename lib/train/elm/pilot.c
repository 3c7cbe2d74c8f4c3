#include "train/elm/pilot.h"

#include "train/linalg/decompose.h"
#include "train/linalg/factor.h"

#include <math.h>
#include <string.h>

/* A larger pilot, or a lighter ridge, follows finer detail and more noise. */
enum { MOST_UNITS = 128 };
static const double ridge = 1;

/* Sets `units` to a row of random weights for each, and `design` to [1, tanh(x W + b), y]. */
static void draw_units(nn__random *random, nn__grid x, nn__grid targets, nn__grid units,
                       nn__grid transposed, nn__grid design)
{
    const nn__kernels *kernels = nn__kernels_for(NN_F64);
    double *biases = nn__grid_row(transposed, x.cols);
    for (int64_t j = 0; j < units.rows; j++) {
        double *unit = nn__grid_row(units, j);
        const double steepness = nn__random_scale(random, 0.5, 2) / sqrt((double)x.cols);
        for (int64_t i = 0; i < x.cols; i++)
            unit[i] = steepness * nn__random_normal(random);
        biases[j] = -nn__dot(unit, nn__grid_row(x, nn__random_below(random, x.rows)), x.cols);
    }
    nn__grid_transpose(units, transposed);
    nn__grid_multiply(NULL, x, transposed, nn__grid_part(design, 0, 1, x.rows, units.rows));
    for (int64_t i = 0; i < x.rows; i++) {
        double *row = nn__grid_row(design, i);
        for (int64_t j = 0; j < units.rows; j++)
            row[1 + j] += biases[j];
        kernels->activate(NN__TANH, row + 1, row + 1, units.rows);
        row[0] = 1;
        memcpy(row + 1 + units.rows, nn__grid_row(targets, i), targets.cols * sizeof *row);
    }
}

/* Turns a row's hidden values h into v (1 - h^2), for the output of its largest target. Those,
 * times the units' weights, are the gradient at the row. */
static void differentiate(double *hidden, const double *y, nn__grid solution)
{
    int64_t largest = 0;
    for (int64_t t = 1; t < solution.rows; t++)
        largest = y[t] > y[largest] ? t : largest;
    const double *v = nn__grid_row(solution, largest) + 1;
    for (int64_t j = 0; j < solution.cols - 1; j++)
        hidden[j] = v[j] * (1 - hidden[j] * hidden[j]);
}

static void even_out(double *slope, int64_t count)
{
    const double square = nn__sum_of_squares(slope, count);
    const double evening = square > 0 ? 1 / sqrt(sqrt(sqrt(square))) : 0;
    for (int64_t i = 0; i < count; i++)
        slope[i] *= evening;
}

nn_status nn__pilot_slopes(nn__arena *arena, nn__random *random, nn__grid x, nn__grid targets,
                           int64_t most_units, nn__grid slopes)
{
    const int64_t n_units =
        nn__min(MOST_UNITS, nn__round_up(nn__min(x.rows / 2 + 1, most_units), 16));
    const nn__grid units = nn__grid_create(arena, n_units, x.cols);
    const nn__grid transposed = nn__grid_create(arena, x.cols + 1, n_units);
    const nn__grid design = nn__grid_create(arena, x.rows, 1 + n_units + targets.cols);
    const nn__grid solution = nn__grid_create(arena, targets.cols, 1 + n_units);
    const nn__grid columns = nn__grid_create(arena, design.cols, design.rows);
    const nn__gram gram = nn__gram_in(nn__factor_create(arena, 1 + n_units, targets.cols));
    nn__factor damped = nn__factor_create(arena, 1 + n_units, targets.cols);
    NN__TRY(arena->status);

    draw_units(random, x, targets, units, transposed, design);
    nn__grid_transpose(design, columns);
    nn__grid_multiply(NULL, columns, design, gram.sums);
    if (!nn__factor_from_gram(&damped, &gram, ridge, 1))
        return NN_OK;
    nn__factor_solve(&damped, solution);

    for (int64_t i = 0; i < x.rows; i++)
        differentiate(nn__grid_row(design, i) + 1, nn__grid_row(targets, i), solution);
    nn__grid_multiply(NULL, nn__grid_part(design, 0, 1, x.rows, n_units), units, slopes);
    for (int64_t i = 0; i < x.rows; i++)
        even_out(nn__grid_row(slopes, i), x.cols);
    const int64_t size = slopes.rows * slopes.stride;
    const double length = sqrt(nn__dot(slopes.values, slopes.values, size) / (double)slopes.rows);
    for (int64_t i = 0; length > 0 && i < size; i++)
        slopes.values[i] /= length;
    return NN_OK;
}
