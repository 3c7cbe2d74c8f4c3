/* Bjorck's corrected semi-normal equations:  B += (A'A)^-1 A'(Y - A B). */
#include "train/elm/refine.h"

#include "train/elm/design.h"

/* Adds a'(y - a B) for one design row [a, y]. */
static void add_gradient(const double *row, nn__grid solution, long double *gradients)
{
    const int64_t n = solution.cols;
    for (int64_t t = 0; t < solution.rows; t++) {
        long double residual = row[n + t];
        for (int64_t j = 0; j < n; j++)
            residual -= (long double)row[j] * nn__grid_row(solution, t)[j];
        for (int64_t j = 0; j < n; j++)
            gradients[t * n + j] += residual * row[j];
    }
}

nn_status nn__refine_linear_fit(nn__job *job, const nn__predictor *predictor,
                                const nn__dataset *data, const nn__basis *basis, nn__grid solution)
{
    nn__arena *arena = &job->scratch;
    const int64_t n = solution.cols;
    nn__design design;
    const int64_t n_parallel_rows = 0;
    NN__TRY(
        nn__design_create(job, predictor, data, nn__kernels_for(NN_F64), n_parallel_rows, &design));
    const nn__grid tile = nn__design_grid(arena, &design, design.tile_rows);
    long double *sums = nn__allocate(arena, solution.rows, n, sizeof *sums);
    const nn__grid step = nn__grid_create(arena, solution.rows, n);
    nn__basis of_residuals = *basis;
    of_residuals.target_means = NN__NEW(arena, double, solution.rows);
    NN__TRY(arena->status);

    for (int64_t first = 0; first < data->x.rows; first += tile.rows) {
        const nn__rows rows = {NULL, first, nn__min(tile.rows, data->x.rows - first)};
        nn__design_rows(&design, rows, tile);
        for (int64_t i = 0; i < rows.count; i++)
            add_gradient(nn__grid_row(tile, i), solution, sums);
    }
    for (int64_t t = 0; t < solution.rows; t++) {
        for (int64_t j = 0; j < n; j++)
            nn__grid_row(step, t)[j] = (double)sums[t * n + j];
        of_residuals.target_means[t] = nn__grid_row(step, t)[0] / basis->weight;
    }

    /* A gradient maps to the basis as a row does, and is then a right side. */
    NN__TRY(nn__basis_project(arena, NULL, basis, step, n, &of_residuals.right_sides));
    NN__TRY(nn__basis_solve(arena, &of_residuals, 0, NULL, step));
    for (int64_t t = 0; t < solution.rows; t++)
        for (int64_t j = 0; j < n; j++)
            nn__grid_row(solution, t)[j] += nn__grid_row(step, t)[j];
    return NN_OK;
}
