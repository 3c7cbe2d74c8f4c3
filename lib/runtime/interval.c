#include "runtime/interval.h"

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

/* By the first terms of Fisher's expansion. */
double nn__student_quantile(double level, double freedom)
{
    const double z = normal_quantile(level);
    const double z2 = z * z;
    return z * (1 + (z2 + 1) / (4 * freedom) + ((5 * z2 + 16) * z2 + 3) / (96 * freedom * freedom));
}

void nn__intervals_widen(const nn__intervals *intervals, const nn__kernels *kernels,
                         const nn__tile *hidden, nn__grid room)
{
    room.rows = hidden->rows;
    nn__copy_tile(kernels, hidden, room.cols - 1, nn__kernels_for(NN_F64), room.values + 1,
                  room.stride);
    for (int64_t i = 0; i < room.rows; i++)
        nn__grid_row(room, i)[0] = 1;
    nn__factor_whiten(&intervals->factor, room);
    for (int64_t i = 0; i < room.rows; i++) {
        double *row = nn__grid_row(room, i);
        row[0] = sqrt(fmin(1 + nn__sum_of_squares(row, room.cols), 1e300));
    }
}
