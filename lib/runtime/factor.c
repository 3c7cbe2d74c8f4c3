#include "runtime/factor.h"

#include <float.h>

nn__factor nn__factor_create(nn__arena *arena, int64_t n_unknowns, int64_t n_targets)
{
    nn__factor factor = {.grid = nn__grid_create(arena, n_unknowns, n_unknowns + n_targets)};
    factor.residuals = NN__NEW(arena, double, n_targets);
    return factor;
}

void nn__factor_assign(nn__factor *target, const nn__factor *source)
{
    for (int64_t i = 0; i < source->height; i++)
        memcpy(nn__grid_row(target->grid, i) + i, nn__grid_row(source->grid, i) + i,
               (source->grid.cols - i) * sizeof(double));
    memcpy(target->residuals, source->residuals, nn__factor_targets(source) * sizeof(double));
    target->height = source->height;
}

nn__factor nn__factor_copy(nn__arena *arena, const nn__factor *factor)
{
    nn__factor copy = nn__factor_create(arena, factor->grid.rows, nn__factor_targets(factor));
    if (arena->status == NN_OK)
        nn__factor_assign(&copy, factor);
    return copy;
}

void nn__factor_archive(nn__archive *archive, nn__arena *arena, int64_t n_unknowns,
                        int64_t n_targets, int64_t least_height, nn__factor *factor)
{
    int64_t height = factor->height;
    nn__archive_integer(archive, &height, least_height, n_unknowns, "height of a factor");
    if (archive->is_reading &&
        nn__archive_has(archive, height, n_unknowns / 2 + n_targets, sizeof(double), "factor")) {
        *factor = nn__factor_create(arena, n_unknowns, n_targets);
        factor->height = height;
    }
    if (!nn__archive_allocated(archive, arena))
        return;
    for (int64_t i = 0; i < height; i++)
        nn__archive_reals(archive, nn__grid_row(factor->grid, i) + i, factor->grid.cols - i,
                          -DBL_MAX, "factor");
    nn__archive_reals(archive, factor->residuals, n_targets, 0, "residual");
}
