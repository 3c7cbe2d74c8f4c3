#include "train/elm/basis.h"

#include <math.h>

/* numpy.linalg.pinv's. */
static const double cutoff = 1e-15;

/* Row 0 of a factor and of normal equations is the columns' means, times its first element. */
static nn_status open_basis(nn__arena *arena, const nn__fitted *fitted, nn__grid grid,
                            nn__basis *basis)
{
    *basis = (nn__basis){.weight = nn__elm_of(fitted)->weight};
    if (nn__first_damped(fitted) > 0)
        basis->means = NN__NEW(arena, double, grid.cols);
    for (int64_t j = 0; basis->means && j < grid.cols; j++)
        basis->means[j] = grid.values[j] / grid.values[0];
    basis->target_means = basis->means ? basis->means + grid.rows : NULL;
    return arena->status;
}

/* Unbounded units can differ in size by so many digits that the cut-off would drop the small ones.
 * With scaling on and no ridge, the SVD is then taken of columns of length 1. */
static double *column_scales(nn__arena *arena, const nn__fitted *fitted)
{
    const nn__factor *factor = &nn__elm_of(fitted)->rows;
    if (!nn__is_scaled(fitted) || nn__elm_of(fitted)->ridge != 0 ||
        nn__is_bounded(fitted->predictor.layers->activation))
        return NULL;
    const int64_t n = factor->grid.rows - 1;
    double *scales = NN__NEW(arena, double, n);
    for (int64_t i = 0; scales && i < factor->height; i++)
        for (int64_t j = 0; j < n; j++)
            scales[j] +=
                nn__grid_row(factor->grid, i)[j + 1] * nn__grid_row(factor->grid, i)[j + 1];
    for (int64_t j = 0; scales && j < n; j++)
        scales[j] = scales[j] > 0 ? 1 / sqrt(scales[j]) : 0;
    return scales;
}

/* Rounding is relative to the columns before centring, so their means count towards the largest. */
static int64_t count_kept(const nn__fitted *fitted, const nn__svd *svd, const double *scales)
{
    const nn__grid grid = nn__elm_of(fitted)->rows.grid;
    const int64_t first = nn__first_damped(fitted);
    const int64_t most = nn__min(svd->right.rows, fitted->report.rows_seen - first);
    double largest = most > 0 ? svd->values[0] : 0;
    for (int64_t j = 1; first > 0 && j < grid.rows; j++)
        largest = hypot(largest, grid.values[j] * (scales ? scales[j - 1] : 1));

    int64_t kept = 0;
    while (kept < most && svd->values[kept] > cutoff * largest)
        kept++;
    return kept;
}

nn_status nn__basis_from_factor(nn__arena *arena, const nn__fitted *fitted, nn__basis *basis)
{
    const nn__factor *factor = &nn__elm_of(fitted)->rows;
    const int64_t first = nn__first_damped(fitted);
    const int64_t n = factor->grid.rows;
    const int64_t height = factor->height - first;
    const int64_t n_targets = nn__factor_targets(factor);
    const double *scales = column_scales(arena, fitted);
    NN__TRY(open_basis(arena, fitted, factor->grid, basis));

    /* Past the bias, the factor is that of the centred problem. */
    nn__svd svd;
    NN__TRY(nn__svd_compute(arena, nn__grid_part(factor->grid, first, first, height, n - first),
                            scales, &svd));
    const nn__grid rotated = nn__grid_create(arena, height, n_targets);
    basis->size = count_kept(fitted, &svd, scales);
    basis->diagonal = NN__NEW(arena, double, basis->size);
    basis->right_sides = nn__grid_create(arena, n_targets, basis->size);
    basis->singular_vectors = nn__grid_part(svd.right, 0, 0, basis->size, n - first);
    basis->unexplained = nn__duplicate(arena, factor->residuals, n_targets, sizeof(double));
    NN__TRY(arena->status);

    nn__grid_multiply(NULL, svd.left, nn__grid_part(factor->grid, first, n, height, n_targets),
                      rotated);
    for (int64_t k = 0; k < height; k++) {
        const double *z = nn__grid_row(rotated, k);
        for (int64_t t = 0; t < n_targets; t++) {
            if (k < basis->size)
                nn__grid_row(basis->right_sides, t)[k] = svd.values[k] * z[t];
            else
                basis->unexplained[t] += z[t] * z[t];
        }
    }
    for (int64_t k = 0; k < basis->size; k++) {
        basis->diagonal[k] = svd.values[k] * svd.values[k];
        for (int64_t j = 0; scales && j < n - first; j++)
            nn__grid_row(svd.right, k)[j] *= scales[j];
    }
    return NN_OK;
}

nn_status nn__basis_from_gram(nn__arena *arena, const nn__fitted *fitted, nn__basis *basis)
{
    const nn__grid gram = nn__elm_of(fitted)->gram.sums;
    const int64_t first = nn__first_damped(fitted);
    NN__TRY(open_basis(arena, fitted, gram, basis));
    basis->kind = NN__TRIDIAGONAL_BASIS;
    basis->size = gram.rows - first;
    basis->right_sides = nn__grid_create(arena, gram.cols - gram.rows, basis->size);
    const nn__grid centered = nn__grid_create(arena, basis->size, basis->size);
    NN__TRY(arena->status);

    const double *means = basis->means ? basis->means : gram.values;
    for (int64_t i = first; i < gram.rows; i++) {
        const double *row = nn__grid_row(gram, i);
        const double sum = basis->means ? gram.values[i] : 0;
        for (int64_t j = i; j < gram.rows; j++)
            nn__grid_row(centered, i - first)[j - first] = row[j] - sum * means[j];
        for (int64_t j = gram.rows; j < gram.cols; j++)
            nn__grid_row(basis->right_sides, j - gram.rows)[i - first] = row[j] - sum * means[j];
    }
    NN__TRY(nn__tridiagonalize(arena, centered, &basis->reflections));
    basis->diagonal = basis->reflections.diagonal;
    basis->off_diagonal = basis->reflections.off_diagonal;
    return nn__tridiagonal_project(arena, NULL, &basis->reflections, basis->right_sides);
}

nn_status nn__basis_from_damped(nn__arena *arena, const nn__fitted *fitted, nn__basis *basis)
{
    const nn__factor *damped = nn__elm_of(fitted)->damped;
    const int64_t n = damped->grid.rows;
    *basis = (nn__basis){NN__DAMPED_BASIS, .size = n, .weight = nn__elm_of(fitted)->weight,
                         .damped = damped};
    basis->diagonal = NN__NEW(arena, double, n);
    basis->right_sides = nn__grid_create(arena, nn__factor_targets(damped), n);
    NN__TRY(arena->status);
    for (int64_t i = 0; i < n; i++) {
        basis->diagonal[i] = 1;
        for (int64_t t = 0; t < basis->right_sides.rows; t++) /* whitening negates too */
            nn__grid_row(basis->right_sides, t)[i] = -nn__grid_row(damped->grid, i)[n + t];
    }
    return NN_OK;
}

nn__basis nn__basis_copy_solver(nn__arena *arena, const nn__basis *basis)
{
    nn__basis copy = {basis->kind, basis->size, .right_sides = basis->right_sides,
                      .weight = basis->weight};
    const nn__grid sides = basis->right_sides;
    copy.diagonal = nn__duplicate(arena, basis->diagonal, basis->size, sizeof(double));
    copy.off_diagonal = nn__duplicate(arena, basis->off_diagonal, basis->size, sizeof(double));
    copy.right_sides.values =
        nn__duplicate(arena, sides.values, sides.rows * sides.stride, sizeof(double));
    copy.target_means = nn__duplicate(arena, basis->target_means, sides.rows, sizeof(double));
    return copy;
}

enum { WHITENED_ROWS = 96 };

typedef struct whitening {
    const nn__factor *factor;
    nn__grid rows;
} whitening;

static void whiten_rows(void *context, int64_t task, int worker)
{
    (void)worker;
    const whitening *w = context;
    const int64_t first = task * WHITENED_ROWS;
    const int64_t count = nn__min(WHITENED_ROWS, w->rows.rows - first);
    nn__factor_whiten(w->factor, nn__grid_part(w->rows, first, 0, count, w->rows.cols));
}

nn_status nn__basis_project(nn__arena *arena, nn__team *team, const nn__basis *basis, nn__grid rows,
                            int64_t n_unknowns, nn__grid *coordinates)
{
    for (int64_t i = 0; basis->means && i < rows.rows; i++) {
        double *row = nn__grid_row(rows, i);
        const double root_weight = row[0];
        for (int64_t j = 1; j < n_unknowns; j++)
            row[j] -= root_weight * basis->means[j];
    }
    const int64_t first = basis->means ? 1 : 0;
    const nn__grid hidden = nn__grid_part(rows, 0, first, rows.rows, n_unknowns - first);
    *coordinates = hidden;
    if (basis->kind == NN__DAMPED_BASIS) {
        nn__team_run(team, nn__ceil_div(rows.rows, WHITENED_ROWS), whiten_rows,
                     &(whitening){basis->damped, hidden});
        return NN_OK;
    }
    if (basis->kind == NN__TRIDIAGONAL_BASIS)
        return nn__tridiagonal_project(arena, team, &basis->reflections, hidden);

    *coordinates = nn__grid_create(arena, rows.rows, basis->size);
    const nn__block *mark = arena->newest;
    const nn__grid directions = nn__grid_transposed(arena, basis->singular_vectors);
    NN__TRY(arena->status);
    nn__grid_multiply(team, hidden, directions, *coordinates);
    nn__arena_rewind(arena, mark);
    return NN_OK;
}

nn_status nn__basis_solve(nn__arena *arena, const nn__basis *basis, double ridge,
                          const double *ratios, nn__grid solution)
{
    const int64_t first = basis->means ? 1 : 0;
    const nn__grid coordinates = nn__grid_create(arena, solution.rows, basis->size);
    const nn__grid damped = nn__grid_create(arena, solution.rows, solution.cols - first);
    NN__TRY(arena->status);
    for (int64_t t = 0; t < solution.rows; t++)
        for (int64_t k = 0; k < basis->size; k++)
            nn__grid_row(coordinates, t)[k] =
                nn__grid_row(basis->right_sides, t)[k] /
                (basis->diagonal[k] + ridge * (ratios ? ratios[t] : 1));

    nn__grid_multiply(NULL, coordinates, basis->singular_vectors, damped);
    for (int64_t t = 0; t < solution.rows; t++) {
        double *weights = nn__grid_row(solution, t);
        memcpy(weights + first, nn__grid_row(damped, t), damped.cols * sizeof *weights);
        if (basis->means)
            weights[0] =
                basis->target_means[t] - nn__dot(basis->means + 1, weights + 1, damped.cols);
    }
    return NN_OK;
}
