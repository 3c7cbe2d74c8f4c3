/* A row-major matrix of doubles. LAPACK, which is column-major, sees its transpose. */
#pragma once

#include "base/arena.h"
#include "kernels/kernels.h"
#include "platform/pages.h"

typedef struct nn__grid {
    double *values;
    int64_t rows, cols, stride;
} nn__grid;

/* Zeroed, and padded so that a kernel may read whole vectors from any column. */
static inline nn__grid nn__grid_create(nn__arena *arena, int64_t rows, int64_t cols)
{
    const int64_t stride = nn__stride(nn__kernels_for(NN_F64), nn__max(cols, 1));
    double *values = NN__NEW(arena, double, rows *stride + NN__PANEL_BYTES);
    return (nn__grid){nn__prefer_huge_pages(values, rows * stride * 8), rows, cols, stride};
}

static inline double *nn__grid_row(nn__grid grid, int64_t row)
{
    return grid.values + row * grid.stride;
}

static inline nn__grid nn__grid_part(nn__grid grid, int64_t row, int64_t col, int64_t rows,
                                     int64_t cols)
{
    return (nn__grid){nn__grid_row(grid, row) + col, rows, cols, grid.stride};
}

/* Both grids start at a whole panel. */
static inline void nn__grid_transpose(nn__grid source, nn__grid target)
{
    const nn__kernels *kernels = nn__kernels_for(NN_F64);
    kernels->transpose(nn__row_major(kernels, source.values, source.stride), source.rows,
                       source.cols, nn__row_major(kernels, target.values, target.stride));
}

static inline double nn__dot(const double *a, const double *b, int64_t count)
{
    /* Several sums, so that the compiler may use vectors. */
    enum { SUMS = 8 };
    double sums[SUMS] = {0};
    int64_t i = 0;
    for (; i + SUMS <= count; i += SUMS)
        for (int k = 0; k < SUMS; k++)
            sums[k] += a[i + k] * b[i + k];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    for (int k = 1; k < SUMS; k++)
        sums[0] += sums[k];
    return sums[0];
}

static inline double nn__sum_of_squares(const double *values, int64_t count)
{
    return nn__dot(values, values, count);
}
