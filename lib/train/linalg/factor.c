#include "train/linalg/factor.h"

#include "train/linalg/blas.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <string.h>

enum { LAPACK_BLOCK = 32 };

nn__grid nn__factor_workspace(nn__arena *arena, const nn__factor *factor)
{
    return nn__grid_create(arena, nn__min(factor->grid.rows, NN__FOLD_ROWS), factor->grid.cols);
}

/* What folding has left of the rows' targets is what the factor cannot explain. */
static void add_residuals(nn__factor *factor, double keep, nn__grid rows)
{
    for (int64_t t = 0; t < nn__factor_targets(factor); t++)
        factor->residuals[t] *= keep;
    for (int64_t i = 0; i < rows.rows; i++) {
        const double *rest = nn__grid_row(rows, i) + factor->grid.rows;
        for (int64_t t = 0; t < nn__factor_targets(factor); t++)
            factor->residuals[t] += rest[t] * rest[t];
    }
    factor->height = factor->grid.rows;
}

/* The rows are zero before column `first`, which starts a panel. */
static void reflect_in(const nn__factor *factor, nn__grid rows, int64_t first, bool is_triangular)
{
    const nn__grid grid = factor->grid;
    nn__training_for(NN_F64)->reflect_in(
        nn__grid_row(grid, first) + first, grid.stride, grid.rows - first, grid.cols - first,
        &(nn__tile){.rows = rows.rows, .values = rows.values + first, .stride = rows.stride},
        is_triangular);
}

static void scale_triangle(const nn__factor *factor, double scale)
{
    for (int64_t i = 0; scale != 1 && i < factor->height; i++) {
        double *row = nn__grid_row(factor->grid, i);
        for (int64_t j = i; j < factor->grid.cols; j++)
            row[j] = fabs(row[j] * scale) < 1e-140 ? 0 : row[j] * scale; /* no denormals */
    }
}

void nn__factor_add_rows(nn__factor *factor, nn__factor *twin, double keep, nn__grid rows)
{
    const nn__grid grid = factor->grid;
    nn__factor *const factors[2] = {factor, twin};
    const nn__grid blocks[2] = {rows, nn__grid_part(rows, rows.rows, 0, rows.rows, rows.cols)};
    if (twin)
        memcpy(blocks[1].values, rows.values, rows.rows * rows.stride * sizeof(double));
    if (rows.rows == 1)
        nn__training_for(NN_F64)->rotate_in(
            (double *[]){grid.values, twin ? twin->grid.values : NULL}, grid.stride, grid.rows,
            grid.cols, sqrt(keep), (double *[]){blocks[0].values, blocks[1].values});

    for (int k = 0; k < 2 && factors[k]; k++) {
        if (rows.rows > 1) {
            scale_triangle(factors[k], sqrt(keep));
            reflect_in(factors[k], blocks[k], 0, false);
        }
        add_residuals(factors[k], keep, blocks[k]);
    }
}

nn_status nn__factor_from_few_rows(nn__arena *arena, nn__factor *factor, nn__grid rows)
{
    const int width = (int)nn__min(rows.rows, LAPACK_BLOCK);
    const nn__grid columns = nn__grid_create(arena, rows.cols, rows.rows);
    double *reflectors = nn__allocate(arena, width, rows.rows, sizeof(double));
    double *work = nn__allocate(arena, width, rows.cols, sizeof(double));
    NN__TRY(arena->status);

    nn__grid_transpose(rows, columns);
    nn__enter_blas();
    LAPACKE_dgeqrt_work(LAPACK_COL_MAJOR, (int)rows.rows, (int)rows.cols, width, columns.values,
                        (int)columns.stride, reflectors, width, work);
    nn__leave_blas();
    for (int64_t j = 0; j < rows.rows; j++)
        memset(nn__grid_row(columns, j) + j + 1, 0, (rows.rows - j - 1) * sizeof(double));
    nn__grid_transpose(columns, factor->grid);
    factor->height = rows.rows;
    return NN_OK;
}

void nn__factor_add_factor(nn__factor *factor, nn__grid workspace, const nn__factor *other)
{
    for (int64_t first = 0; first < other->height; first += NN__FOLD_ROWS) {
        workspace.rows = nn__min(NN__FOLD_ROWS, other->height - first);
        memcpy(workspace.values, nn__grid_row(other->grid, first),
               workspace.rows * workspace.stride * sizeof(double));
        reflect_in(factor, workspace, first, true);
        add_residuals(factor, 1, workspace);
    }
    for (int64_t t = 0; t < nn__factor_targets(factor); t++)
        factor->residuals[t] += other->residuals[t];
}

void nn__factor_damp(nn__factor *damped, nn__grid workspace, const nn__factor *rows, double ridge,
                     int64_t first_damped)
{
    for (int64_t i = 0; i < damped->grid.rows; i++) {
        double *diagonal = nn__grid_row(damped->grid, i) + i;
        memset(diagonal, 0, (damped->grid.cols - i) * sizeof(double));
        *diagonal = i < first_damped ? 0 : sqrt(ridge);
    }
    memset(damped->residuals, 0, nn__factor_targets(damped) * sizeof(double));
    damped->height = damped->grid.rows;
    nn__factor_add_factor(damped, workspace, rows);
}

bool nn__factor_from_gram(nn__factor *damped, const nn__gram *gram, double ridge,
                          int64_t first_damped)
{
    const nn__grid grid = damped->grid;
    const int n = (int)grid.rows;
    const int n_targets = (int)nn__factor_targets(damped);
    const nn__factor storage = nn__gram_storage(gram);
    nn__factor_assign(damped, &storage);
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

void nn__factor_solve(const nn__factor *factor, int64_t target, double *x)
{
    const nn__grid grid = factor->grid;
    for (int64_t i = 0; i < grid.rows; i++)
        x[i] = nn__grid_row(grid, i)[grid.rows + target];
    nn__factor_back_substitute(factor, x);
}
