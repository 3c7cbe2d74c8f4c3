#include "linalg/factor.h"

#include "linalg/gate.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

/* Up to this many rows are rotated in one by one; more are worth LAPACK's blocked reflections. */
enum { FEW_ROWS = 8 };

enum { WIDEST_BLOCK = 64 };

nn__factor nn__factor_create(nn__arena *arena, int64_t n_unknowns, int64_t n_targets)
{
    nn__factor factor = {.grid = nn__grid_create(arena, n_unknowns, n_unknowns + n_targets)};
    factor.residuals = NN__NEW(arena, double, n_targets);
    return factor;
}

static void copy_into(nn__factor *copy, const nn__factor *factor)
{
    for (int64_t i = 0; i < factor->height; i++)
        memcpy(nn__grid_row(copy->grid, i) + i, nn__grid_row(factor->grid, i) + i,
               (factor->grid.cols - i) * sizeof(double));
    memcpy(copy->residuals, factor->residuals, nn__factor_targets(factor) * sizeof(double));
    copy->height = factor->height;
}

nn__factor nn__factor_copy(nn__arena *arena, const nn__factor *factor)
{
    if (!factor->grid.values)
        return *factor;
    nn__factor copy = nn__factor_create(arena, factor->grid.rows, nn__factor_targets(factor));
    if (arena->status == NN_OK)
        copy_into(&copy, factor);
    return copy;
}

nn__folder nn__folder_create(nn__arena *arena, const nn__factor *factor, int64_t most_rows)
{
    nn__folder folder = {0};
    if (most_rows > FEW_ROWS) {
        folder.block = nn__grid_create(arena, factor->grid.cols, most_rows);
        folder.triangle = nn__grid_create(arena, factor->grid.cols, factor->grid.rows);
        folder.reflectors = NN__NEW(arena, double, WIDEST_BLOCK * factor->grid.rows);
        folder.work = NN__NEW(arena, double, WIDEST_BLOCK * factor->grid.cols);
    } else {
        folder.work = nn__grid_create(arena, 1, factor->grid.cols).values;
    }
    return folder;
}

static void rotate_in(nn__factor *factor, double keep, double *row)
{
    const nn__grid grid = factor->grid;
    nn__kernels_for(NN_F64)->doubles->rotate_in(grid.values, grid.stride, grid.rows, grid.cols,
                                                sqrt(keep), row);
    for (int64_t t = 0; t < nn__factor_targets(factor); t++)
        factor->residuals[t] =
            keep * factor->residuals[t] + row[grid.rows + t] * row[grid.rows + t];
    factor->height = grid.rows;
}

/* Adds what is left of the targets in rows [first, end) of the transposed block. */
static void add_residuals(nn__factor *factor, nn__grid block, int64_t first, int64_t end)
{
    for (int64_t t = 0; t < nn__factor_targets(factor); t++)
        factor->residuals[t] +=
            nn__sum_of_squares(nn__grid_row(block, factor->grid.rows + t) + first, end - first);
}

static int block_width(int reflectors)
{
    return (int)nn__min(reflectors, reflectors < 512 ? WIDEST_BLOCK / 2 : WIDEST_BLOCK);
}

/* QR of the block's rows alone. Returns the height of the triangle that is left in their place. */
static int triangulate_block(nn__factor *factor, const nn__folder *folder, int rows)
{
    const int n = (int)factor->grid.rows;
    const int height = (int)nn__min(rows, n);
    const int width = block_width(height);
    const nn__grid block = folder->block;
    const int stride = (int)block.stride;

    nn__enter_blas();
    LAPACKE_dgeqrt_work(LAPACK_COL_MAJOR, rows, n, width, block.values, stride, folder->reflectors,
                        width, folder->work);
    LAPACKE_dgemqrt_work(LAPACK_COL_MAJOR, 'L', 'T', rows, (int)nn__factor_targets(factor), height,
                         width, block.values, stride, folder->reflectors, width,
                         nn__grid_row(block, n), stride, folder->work);
    nn__leave_blas();

    add_residuals(factor, block, height, rows);
    for (int64_t j = 0; j < height; j++)
        memset(nn__grid_row(block, j) + j + 1, 0, (height - j - 1) * sizeof(double));
    return height;
}

/* QR of the factor stacked on the block's rows, which may already be a triangle. */
static void merge_block(nn__factor *factor, const nn__folder *folder, int rows, bool is_triangle)
{
    const nn__grid block = nn__grid_part(folder->block, 0, 0, factor->grid.cols, rows);
    if (factor->height == 0 && is_triangle) {
        nn__grid_transpose(block, factor->grid);
        factor->height = rows;
        return;
    }
    const int n = (int)factor->grid.rows;
    const int width = block_width(n);
    const int triangle_rows = is_triangle ? rows : 0;
    const nn__grid top = folder->triangle;

    nn__grid_transpose(factor->grid, top);
    nn__enter_blas();
    LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, rows, n, triangle_rows, width, top.values,
                        (int)top.stride, block.values, (int)block.stride, folder->reflectors, width,
                        folder->work);
    LAPACKE_dtpmqrt_work(LAPACK_COL_MAJOR, 'L', 'T', rows, (int)nn__factor_targets(factor), n,
                         triangle_rows, width, block.values, (int)block.stride, folder->reflectors,
                         width, nn__grid_row(top, n), (int)top.stride, nn__grid_row(block, n),
                         (int)block.stride, folder->work);
    nn__leave_blas();
    nn__grid_transpose(top, factor->grid);
    add_residuals(factor, block, 0, rows);
    factor->height = n;
}

static void scale_weight(nn__factor *factor, double keep)
{
    const double scale = sqrt(keep);
    for (int64_t i = 0; i < factor->height; i++) {
        double *row = nn__grid_row(factor->grid, i);
        for (int64_t j = i; j < factor->grid.cols; j++)
            row[j] = fabs(row[j] * scale) < 1e-140 ? 0 : row[j] * scale; /* no denormals */
    }
    for (int64_t t = 0; t < nn__factor_targets(factor); t++)
        factor->residuals[t] *= keep;
}

void nn__factor_add_rows(nn__factor *factor, const nn__folder *folder, double keep, nn__grid rows)
{
    if (rows.rows <= FEW_ROWS && (factor->height > 0 || !folder->block.values)) {
        for (int64_t i = 0; i < rows.rows; i++)
            rotate_in(factor, i == 0 ? keep : 1, nn__grid_row(rows, i));
        return;
    }
    if (keep != 1)
        scale_weight(factor, keep);
    nn__grid_transpose(rows, folder->block);

    /* dgeqrt is much the faster of the two, so it takes a tall block down to a triangle first. */
    if (factor->height == 0 || rows.rows > 2 * factor->grid.rows)
        merge_block(factor, folder, triangulate_block(factor, folder, (int)rows.rows), true);
    else
        merge_block(factor, folder, (int)rows.rows, false);
}

void nn__factor_add_factor(nn__factor *factor, const nn__folder *folder, const nn__factor *other)
{
    const nn__grid rows = nn__grid_part(other->grid, 0, 0, other->height, other->grid.cols);
    if (rows.rows > FEW_ROWS) {
        nn__grid_transpose(rows, folder->block);
        merge_block(factor, folder, (int)rows.rows, true);
    }
    for (int64_t i = 0; rows.rows <= FEW_ROWS && i < rows.rows; i++)
        rotate_in(factor, 1,
                  memcpy(folder->work, nn__grid_row(rows, i), rows.stride * sizeof(double)));
    for (int64_t t = 0; t < nn__factor_targets(factor); t++)
        factor->residuals[t] += other->residuals[t];
}

void nn__factor_damp(nn__factor *damped, const nn__folder *folder, const nn__factor *rows,
                     double ridge, int64_t first_damped)
{
    for (int64_t i = 0; i < damped->grid.rows; i++) {
        double *diagonal = nn__grid_row(damped->grid, i) + i;
        memset(diagonal, 0, (damped->grid.cols - i) * sizeof(double));
        *diagonal = i < first_damped ? 0 : sqrt(ridge);
    }
    memset(damped->residuals, 0, nn__factor_targets(damped) * sizeof(double));
    damped->height = damped->grid.rows;
    nn__factor_add_factor(damped, folder, rows);
}

bool nn__factor_from_gram(nn__factor *damped, const nn__factor *gram, double ridge,
                          int64_t first_damped)
{
    const nn__grid grid = damped->grid;
    const int n = (int)grid.rows;
    const int n_targets = (int)nn__factor_targets(gram);
    copy_into(damped, gram);
    for (int64_t i = first_damped; i < n; i++)
        nn__grid_row(grid, i)[i] += ridge;

    nn__enter_blas();
    const int info = LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', n, grid.values, (int)grid.stride);
    if (info == 0)
        cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, n, n_targets, 1,
                    grid.values, (int)grid.stride, grid.values + n, (int)grid.stride);
    nn__leave_blas();

    for (int64_t i = 0; i < n; i++) {
        const double *z = nn__grid_row(grid, i) + n;
        for (int64_t t = 0; t < n_targets; t++)
            damped->residuals[t] = fmax(damped->residuals[t] - z[t] * z[t], 0);
    }
    return info == 0;
}

nn_status nn__factor_smallest_eigenvalue(nn__arena *arena, const nn__factor *factor,
                                         double *eigenvalue)
{
    const nn__grid grid = factor->grid;
    double *work = NN__NEW(arena, double, 3 * grid.rows);
    lapack_int *integer_work = NN__NEW(arena, lapack_int, grid.rows);
    NN__TRY(arena->status);

    /* Told that the matrix has norm 1, dpocon returns 1 / |inverse|. */
    nn__enter_blas();
    LAPACKE_dpocon_work(LAPACK_COL_MAJOR, 'L', (int)grid.rows, grid.values, (int)grid.stride, 1,
                        eigenvalue, work, integer_work);
    nn__leave_blas();
    return NN_OK;
}

void nn__factor_back_substitute(const nn__factor *factor, double *x)
{
    const nn__grid grid = factor->grid;
    nn__kernels_for(NN_F64)->doubles->solve(grid.values, grid.stride, grid.rows, x);
}

void nn__factor_solve(const nn__factor *factor, nn__grid solution)
{
    const nn__grid grid = factor->grid;
    for (int64_t t = 0; t < solution.rows; t++) {
        double *x = nn__grid_row(solution, t);
        for (int64_t i = 0; i < grid.rows; i++)
            x[i] = nn__grid_row(grid, i)[grid.rows + t];
        nn__factor_back_substitute(factor, x);
    }
}

void nn__factor_whiten(const nn__factor *factor, nn__grid x)
{
    const nn__grid grid = factor->grid;
    nn__kernels_for(NN_F64)->doubles->whiten(grid.values, grid.stride, grid.rows, x.values,
                                             x.stride, x.rows);
}
