#include "train/linalg/blas.h"

#include "platform/gate.h"
#include "runtime/training.h"

#include <cblas.h>

/* More would only crowd the cores. */
enum { MOST_CALLERS = 16 };

/* In a forked child, OpenBLAS's OpenMP build waits for ever for threads that were not copied. So
 * there the calling thread's OpenMP count is 1 during our calls. Other builds lack these two. */
int omp_get_max_threads(void) __attribute__((weak));
void omp_set_num_threads(int count) __attribute__((weak));
static _Thread_local int hosts_count;

static bool has_lost_threads(void)
{
    return nn__is_forked_child() && openblas_get_parallel() == OPENBLAS_OPENMP &&
           omp_set_num_threads;
}

void nn__enter_blas(void)
{
    nn__enter_gate(openblas_get_parallel() == OPENBLAS_SEQUENTIAL ? 1 : MOST_CALLERS);
    if (has_lost_threads()) {
        hosts_count = omp_get_max_threads();
        omp_set_num_threads(1);
    }
}

void nn__leave_blas(void)
{
    if (has_lost_threads())
        omp_set_num_threads(hosts_count);
    nn__leave_gate();
}

const char *nn__blas_info(void)
{
    return openblas_get_config();
}
