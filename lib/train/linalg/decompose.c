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

/* Up to this size OpenBLAS's threads cost far more than they save, and they cannot be turned off
 * for one call. */
enum { SMALL = 150 };

static void add_multiple(double *restrict y, double factor, const double *restrict x, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        y[i] += factor * x[i];
}

/* Householder's reduction, which leaves in row k the reflector of the columns after it. */
static void tridiagonalize_small(nn__grid a, const nn__tridiagonal *t, double *w)
{
    for (int64_t k = 0; k < a.rows; k++) {
        const int64_t m = a.rows - k - 1;
        double *v = nn__grid_row(a, k) + k + 1;
        t->diagonal[k] = v[-1];
        t->off_diagonal[k] = m > 0 ? -copysign(sqrt(nn__sum_of_squares(v, m)), v[0]) : 0;
        if (t->off_diagonal[k] == 0)
            continue;
        const double tau = t->tau[k] = 1 - v[0] / t->off_diagonal[k];
        for (int64_t i = m - 1; i >= 0; i--)
            v[i] = i > 0 ? v[i] / (v[0] - t->off_diagonal[k]) : 1;

        /* A -= v w' + w v', with w = p - (tau p'v / 2) v and p = tau A v. */
        memset(w, 0, m * sizeof *w);
        for (int64_t i = 0; i < m; i++) {
            const double *row = nn__grid_row(a, k + 1 + i) + k + 1 + i;
            w[i] += tau * nn__dot(row, v + i, m - i);
            add_multiple(w + i + 1, tau * v[i], row + 1, m - i - 1);
        }
        add_multiple(w, -tau * nn__dot(w, v, m) / 2, v, m);
        for (int64_t i = 0; i < m; i++) {
            double *row = nn__grid_row(a, k + 1 + i) + k + 1 + i;
            add_multiple(row, -v[i], w + i, m - i);
            add_multiple(row, -w[i], v + i, m - i);
        }
    }
}

static void reflect_rows(const nn__tridiagonal *t, nn__grid x)
{
    for (int64_t i = 0; i < x.rows; i++) {
        for (int64_t k = 0; k + 1 < x.cols; k++) {
            const double *v = nn__grid_row(t->reflectors, k) + k + 1;
            double *rest = nn__grid_row(x, i) + k + 1;
            add_multiple(rest, -t->tau[k] * nn__dot(rest, v, x.cols - k - 1), v, x.cols - k - 1);
        }
    }
}

/* Many rows are multiplied by Q itself. */
static nn_status project_small(nn__team *team, const nn__tridiagonal *t, nn__grid x)
{
    if (x.rows <= x.cols) {
        reflect_rows(t, x);
        return NN_OK;
    }
    NN__SCRATCH scratch = {0};
    const nn__grid q = nn__grid_create(&scratch, x.cols, x.cols);
    const nn__grid product = nn__grid_create(&scratch, x.rows, x.cols);
    NN__TRY(scratch.status);
    for (int64_t i = 0; i < q.rows; i++)
        nn__grid_row(q, i)[i] = 1;
    reflect_rows(t, q);
    nn__grid_multiply(team, x, q, product);
    copy_scaled(product, NULL, x);
    return NN_OK;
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

    if (n <= SMALL) {
        tridiagonalize_small(a, result, work);
    } else {
        nn__enter_blas();
        LAPACKE_dsytrd_work(LAPACK_COL_MAJOR, 'L', n, a.values, (int)a.stride, result->diagonal,
                            result->off_diagonal, result->tau, work, n * BLOCK);
        nn__leave_blas();
    }
    return nn__grid_check_finite((nn__grid){result->diagonal, 1, n, n});
}

nn_status nn__tridiagonal_project(nn__arena *arena, nn__team *team, const nn__tridiagonal *t,
                                  nn__grid x)
{
    if (x.cols <= SMALL)
        return project_small(team, t, x);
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
