/* Every BLAS or LAPACK call is made between these two. OpenBLAS's serial build has no locks, its
 * threaded builds crash with a few hundred callers at once, and it stops its threads at a fork. */
#pragma once

void nn__enter_blas(void);
void nn__leave_blas(void);
