#include "model/interval.h"

#include <math.h>

/* The z for which a standard normal lies in +-z with probability `level`. Newton's method climbs
 * to it from below, since erfc is convex. */
static double normal_quantile(double level)
{
    double z = 0;
    double step = 1;
    while (step > 1e-9) {
        step = (erfc(z * M_SQRT1_2) - (1 - level)) / (M_2_SQRTPI * M_SQRT1_2 * exp(-z * z / 2));
        z += step;
    }
    return z;
}

/* Student's, by the first terms of Fisher's expansion. */
static double student_quantile(double level, double freedom)
{
    const double z = normal_quantile(level);
    const double z2 = z * z;
    return z * (1 + (z2 + 1) / (4 * freedom) + ((5 * z2 + 16) * z2 + 3) / (96 * freedom * freedom));
}

nn_status nn__intervals_prepare(nn__arena *arena, const nn__fitted *fitted, double level,
                                nn__intervals *intervals)
{
    const nn__elm_state *elm = &fitted->state.elm;
    const int64_t n_targets = nn__n_outputs(&fitted->network);
    intervals->reach = NN__NEW(arena, double, n_targets);
    intervals->damped = elm->damped;
    if (elm->damped_ridge == 0) {
        /* A fit with far more units than rows leaves this work to those who want it. */
        intervals->damped = nn__factor_create(arena, elm->rows.grid.rows, n_targets);
        const nn__grid workspace = nn__factor_workspace(arena, &elm->rows);
        if (arena->status == NN_OK)
            nn__elm_damp(fitted, elm->ridge, workspace, &intervals->damped);
    }
    NN__TRY(arena->status);

    /* The damped residual is the sum of each row's squared error before it was learnt, divided by
     * the square of the root above. So the intervals match the errors that the model has made. */
    const double t = student_quantile(level, fmax((double)fitted->report.rows_seen - 1, 1));
    for (int64_t j = 0; j < n_targets; j++)
        intervals->reach[j] =
            t * fitted->network.targets.scale[j] *
            sqrt((intervals->damped.residuals[j] + elm->unseen_error[j]) / elm->weight);
    return NN_OK;
}

void nn__intervals_widen(const nn__intervals *intervals, const nn__network *network,
                         const nn__tile *hidden, nn__grid room)
{
    room.rows = hidden->rows;
    nn__copy_tile(network->kernels, hidden, room.cols - 1, nn__kernels_for(NN_F64), room.values + 1,
                  room.stride);
    for (int64_t i = 0; i < room.rows; i++)
        nn__grid_row(room, i)[0] = 1;
    nn__factor_whiten(&intervals->damped, room);
    for (int64_t i = 0; i < room.rows; i++) {
        double *row = nn__grid_row(room, i);
        row[0] = sqrt(fmin(1 + nn__sum_of_squares(row, room.cols), 1e300));
    }
}
