/* LAPACK's routines report that they did not converge, and leave rubbish behind. */
#include "fuzz/specimens.h"
#include "support/check.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

enum { GESDD = 1, GESDD_SILENTLY = 2, GESVD = 4, POTRF = 8, STERF = 16 };
static int failing, n_failures;

static lapack_int spoil(int routine, double *result, lapack_int info)
{
    if (!(failing & routine))
        return info;
    n_failures++;
    *result = NAN;
    return routine != GESDD_SILENTLY;
}

__typeof__(LAPACKE_dgesdd_work) __real_LAPACKE_dgesdd_work;
__typeof__(LAPACKE_dgesvd_work) __real_LAPACKE_dgesvd_work;
__typeof__(LAPACKE_dpotrf_work) __real_LAPACKE_dpotrf_work;
__typeof__(LAPACKE_dsterf_work) __real_LAPACKE_dsterf_work;

lapack_int __wrap_LAPACKE_dgesdd_work(int layout, char job, int m, int n, double *a, int lda,
                                      double *s, double *u, int ldu, double *vt, int ldvt,
                                      double *work, int lwork, int *iwork)
{
    const int info = __real_LAPACKE_dgesdd_work(layout, job, m, n, a, lda, s, u, ldu, vt, ldvt,
                                                work, lwork, iwork);
    return spoil(GESDD, s, spoil(GESDD_SILENTLY, u, info));
}

lapack_int __wrap_LAPACKE_dgesvd_work(int layout, char job_u, char job_vt, int m, int n, double *a,
                                      int lda, double *s, double *u, int ldu, double *vt, int ldvt,
                                      double *work, int lwork)
{
    return spoil(GESVD, s,
                 __real_LAPACKE_dgesvd_work(layout, job_u, job_vt, m, n, a, lda, s, u, ldu, vt,
                                            ldvt, work, lwork));
}

lapack_int __wrap_LAPACKE_dpotrf_work(int layout, char triangle, int n, double *a, int lda)
{
    return spoil(POTRF, a, __real_LAPACKE_dpotrf_work(layout, triangle, n, a, lda));
}

lapack_int __wrap_LAPACKE_dsterf_work(int n, double *diagonal, double *off_diagonal)
{
    return spoil(STERF, diagonal, __real_LAPACKE_dsterf_work(n, diagonal, off_diagonal));
}

typedef nn_status call(nn_model *model, const sample *rows);

static nn_status fit(nn_model *model, const sample *rows)
{
    return nn_fit(model, &rows->x, &rows->y, NULL);
}

static nn_status stream(nn_model *model, const sample *rows)
{
    return nn_partial_fit(model, &rows->x, &rows->y, NULL);
}

static nn_status merge(nn_model *model, const sample *rows)
{
    (void)rows;
    nn_model *copy = NULL;
    assert_ok(nn_model_clone(model, NN_CLONE_ALL, &copy));
    const nn_status status = nn_merge(model, copy);
    nn_model_destroy(copy);
    return status;
}

static nn_status read_rank(nn_model *model, const sample *rows)
{
    (void)rows;
    int64_t rank = 0;
    return nn_get_int(model, "rank", &rank);
}

static nn_status call_with_failures(int routines, call *attempt, nn_model *model)
{
    const sample rows = sample_for(model, shape_of(model, NN_F64), 1000, 2 * SPECIMEN_ROWS);
    failing = routines;
    n_failures = 0;
    const nn_status status = attempt(model, &rows);
    failing = 0;
    assert_int_equal(n_failures > 0, routines != 0);
    sample_free(rows);
    return status;
}

static void assert_recovers(int routines, call *attempt, const char *name)
{
    nn_model *model = specimen_model(specimen_named(name));
    nn_model *spared = specimen_model(specimen_named(name));
    /* A hidden layer that is drawn with the data in view may itself rest on a solve. */
    set_options(model, "init=normal");
    set_options(spared, "init=normal");
    assert_ok(call_with_failures(routines, attempt, model));
    assert_ok(call_with_failures(0, attempt, spared));

    const sample rows = sample_for(model, shape_of(model, NN_F64), 0, 20);
    const nn_output found = scores_of(model, &rows.x);
    const nn_output expected = scores_of(spared, &rows.x);
    for (int64_t i = 0; i < found.rows * found.cols; i++)
        assert_near(((double *)found.values)[i], ((double *)expected.values)[i], 1e-4);
    free(found.values);
    free(expected.values);
    sample_free(rows);
    nn_model_destroy(model);
    nn_model_destroy(spared);
}

static void assert_gives_up(int routines, call *attempt, const char *name, const char *words)
{
    nn_model *model = specimen_model(specimen_named(name));
    const snapshot before = snapshot_of(model);
    assert_fails(NN_ERROR_NUMERIC, words, call_with_failures(routines, attempt, model));
    assert_unchanged(model, before);
    assert_ok(call_with_failures(0, attempt, model));
    free(before.bytes);
    nn_model_destroy(model);
}

static const struct {
    call *attempt;
    const char *name;
} uses_of_the_svd[] = {{fit, "elm"},
                       {fit, "elm_no_ridge"},
                       {stream, "elm"},
                       {stream, "elm_held"},
                       {stream, "elm_no_ridge"},
                       {merge, "elm_no_ridge"},
                       {read_rank, "elm_forgetting"}};

static void a_failed_svd_is_redone_by_the_other_driver(void **state)
{
    (void)state;
    for (int64_t i = 0; i < COUNT(uses_of_the_svd); i++) {
        assert_recovers(GESDD, uses_of_the_svd[i].attempt, uses_of_the_svd[i].name);
        assert_recovers(GESDD_SILENTLY, uses_of_the_svd[i].attempt, uses_of_the_svd[i].name);
    }
}

static void two_failed_svds_leave_the_model_as_it_was(void **state)
{
    (void)state;
    for (int64_t i = 0; i < COUNT(uses_of_the_svd); i++)
        assert_gives_up(GESDD | GESVD, uses_of_the_svd[i].attempt, uses_of_the_svd[i].name,
                        "did not converge");
}

static void a_failed_cholesky_sends_a_fit_down_the_exact_route(void **state)
{
    (void)state;
    assert_recovers(POTRF, fit, "elm_gram_float32");
    assert_recovers(POTRF, fit, "elm_gram8");
    assert_gives_up(POTRF | GESDD | GESVD, fit, "elm_gram", "did not converge");
}

static void normal_equations_that_cannot_be_used_stay_as_they_were(void **state)
{
    (void)state;
    assert_gives_up(POTRF, stream, "elm_gram", "not positive definite");
    assert_gives_up(POTRF, merge, "elm_gram", "not positive definite");
    assert_gives_up(STERF, read_rank, "elm_gram", "did not converge");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_svd_is_redone_by_the_other_driver),
        cmocka_unit_test(two_failed_svds_leave_the_model_as_it_was),
        cmocka_unit_test(a_failed_cholesky_sends_a_fit_down_the_exact_route),
        cmocka_unit_test(normal_equations_that_cannot_be_used_stay_as_they_were),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
