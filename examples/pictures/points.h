/* Seeded points in the plane, labelled -1 and +1 in turn. */
#ifndef PICTURES_POINTS_H
#define PICTURES_POINTS_H

#include <shallownn/nn.h>

enum { MAX_POINTS = 2000 };

typedef struct points {
    int count;
    double xy[MAX_POINTS][2];
    int32_t labels[MAX_POINTS];
} points;

/* Clouds at the corners of the unit square: +1 at (0, 1) and (1, 0). */
points make_xor(int count, uint64_t seed);

/* Two normal clouds of variance 1, whose centres lie `distance` apart across the origin. No point
 * strays more than 2.7, so a distance above 5.4 makes them separable. */
points make_clouds(int count, double distance, uint64_t seed);

/* Two interleaved half circles of radius 1, with normal noise. */
points make_moons(int count, double noise, uint64_t seed);

void fit(nn_model *model, const points *data);
double accuracy(const nn_model *model, const points *data);

#endif
