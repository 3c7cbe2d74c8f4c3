/* Only the column-major _work calls are used: LAPACKE's others copy, allocate and print. */
#include "train/linalg/decompose.h"

#include "train/linalg/blas.h"

#include <lapacke.h>
#include <math.h>

/* Room for LAPACK's blocked algorithms: this many values for each row or column, and one block's
 * triangle. Workspace queries are not used, since they overflow 32 bits silently. */
enum { BLOCK = 64, BLOCK_TRIANGLE = 65 * 64 };

nn_status nn__grid_check_finite(nn__grid grid)
{
    bool finite = true;
    for (int64_t i = 0; i < grid.rows; i++)
        for (int64_t j = 0; j < grid.cols; j++)
            finite &= fabs(nn__grid_row(grid, i)[j]) < INFINITY;
    return finite ? NN_OK
                  : nn__fail(NN_ERROR_NUMERIC, "the solve overflowed: rescale the data, or set "
                                               "scale = standard");
}

static void copy_scaled(nn__grid source, const double *column_scales, nn__grid target)
{
    for (int64_t i = 0; i < source.rows; i++)
        for (int64_t j = 0; j < source.cols; j++)
            nn__grid_row(target, i)[j] =
                nn__grid_row(source, i)[j] * (column_scales ? column_scales[j] : 1);
}

nn_status nn__svd_compute(nn__arena *arena, nn__grid a, const double *column_scales, nn__svd *svd)
{
    const int k = (int)a.rows;
    const int n = (int)a.cols;
    svd->values = NN__NEW(arena, double, k);
    svd->left = nn__grid_create(arena, k, k);
    svd->right = nn__grid_create(arena, k, n);

    const nn__block *mark = arena->newest;
    const int64_t work_size = (4 * a.rows + 7) * a.rows + BLOCK * (a.rows + a.cols);
    const nn__grid vt = nn__grid_create(arena, k, k);
    const nn__block *before_work = arena->newest;
    const nn__grid copy = nn__grid_create(arena, k, n);
    double *work = NN__NEW(arena, double, work_size);
    lapack_int *integer_work = NN__NEW(arena, lapack_int, 8 * a.rows);
    NN__TRY(arena->status);
    if (k == 0)
        return NN_OK;

    copy_scaled(a, column_scales, copy);
    NN__TRY(nn__grid_check_finite(copy));
    nn__enter_blas();
    int info = LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, 'S', n, k, copy.values, (int)copy.stride,
                                   svd->values, svd->right.values, (int)svd->right.stride,
                                   vt.values, (int)vt.stride, work, (int)work_size, integer_work);
    if (info != 0 || !isfinite(nn__sum_of_squares(svd->right.values, n) + svd->values[0])) {
        /* Divide and conquer can fail on finite input where the slower QR iteration does not. */
        copy_scaled(a, column_scales, copy);
        info = LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'S', 'S', n, k, copy.values, (int)copy.stride,
                                   svd->values, svd->right.values, (int)svd->right.stride,
                                   vt.values, (int)vt.stride, work, (int)work_size);
    }
    nn__leave_blas();
    if (info != 0)
        return nn__fail(NN_ERROR_NUMERIC, "LAPACK's SVD of %d x %d did not converge", k, n);

    nn__arena_rewind(arena, before_work); /* first, to keep the peak down */
    nn__grid_transpose(vt, svd->left);
    nn__arena_rewind(arena, mark);
    return nn__grid_check_finite((nn__grid){svd->values, 1, k, k});
}

nn_status nn__tridiagonalize(nn__arena *arena, nn__grid a, nn__tridiagonal *result)
{
    const int n = (int)a.rows;
    result->diagonal = NN__NEW(arena, double, n);
    result->off_diagonal = NN__NEW(arena, double, n);
    result->tau = NN__NEW(arena, double, n);
    result->reflectors = a;
    double *work = nn__allocate(arena, BLOCK, n, sizeof(double));
    NN__TRY(arena->status);

    nn__enter_blas();
    LAPACKE_dsytrd_work(LAPACK_COL_MAJOR, 'L', n, a.values, (int)a.stride, result->diagonal,
                        result->off_diagonal, result->tau, work, n * BLOCK);
    nn__leave_blas();
    return nn__grid_check_finite((nn__grid){result->diagonal, 1, n, n});
}

nn_status nn__tridiagonal_project(nn__arena *arena, const nn__tridiagonal *t, nn__grid x)
{
    const int work_size = (int)x.rows * BLOCK + BLOCK_TRIANGLE;
    double *work = NN__NEW(arena, double, work_size);
    NN__TRY(arena->status);

    nn__enter_blas();
    LAPACKE_dormtr_work(LAPACK_COL_MAJOR, 'L', 'L', 'T', (int)x.cols, (int)x.rows,
                        t->reflectors.values, (int)t->reflectors.stride, t->tau, x.values,
                        (int)x.stride, work, work_size);
    nn__leave_blas();
    return NN_OK;
}

nn_status nn__tridiagonal_eigenvalues(nn__tridiagonal *t)
{
    nn__enter_blas();
    const int info = LAPACKE_dsterf_work((int)t->reflectors.rows, t->diagonal, t->off_diagonal);
    nn__leave_blas();
    return info == 0 ? NN_OK : nn__fail(NN_ERROR_NUMERIC, "LAPACK's eigenvalues did not converge");
}

enum { TASK_ROWS = 96 };

static void multiply_rows(void *context, int64_t task, int worker)
{
    (void)worker;
    const nn__kernels *kernels = nn__kernels_for(NN_F64);
    const nn__grid *g = context;
    const int64_t first = task * TASK_ROWS;
    kernels->multiply(&(nn__product){
        nn__min(TASK_ROWS, g[2].rows - first), g[0].cols, g[2].cols, nn__grid_row(g[0], first),
        g[0].stride, 1, .b = nn__row_major(kernels, g[1].values, g[1].stride),
        .c = nn__row_major(kernels, nn__grid_row(g[2], first), g[2].stride)});
}

void nn__grid_multiply(nn__team *team, nn__grid a, nn__grid b, nn__grid c)
{
    nn__team_run(team, nn__ceil_div(c.rows, TASK_ROWS), multiply_rows, (nn__grid[]){a, b, c});
}

nn__grid nn__grid_transposed(nn__arena *arena, nn__grid a)
{
    const nn__grid transposed = nn__grid_create(arena, a.cols, a.rows);
    if (arena->status == NN_OK)
        nn__grid_transpose(a, transposed);
    return transposed;
}
