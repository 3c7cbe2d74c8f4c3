/* Every BLAS or LAPACK call is made between these two. OpenBLAS's serial build has no locks, and
 * its threaded builds crash with a few hundred callers at once. */
#pragma once

void nn__enter_blas(void);
void nn__leave_blas(void);

/* OpenBLAS's version, options and the name of its kernels. */
const char *nn__blas_info(void);
