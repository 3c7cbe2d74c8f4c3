/* A progress bar, and Ctrl-C. */
#pragma once

#include "support.h"

/* From here on, a first Ctrl-C waits for end_if_interrupted() or for a fit to notice it. */
void defer_interrupt(void);

/* Ends the program as Ctrl-C would have, so that a calling script stops too. */
void end_if_interrupted(const char *message);

/* nn_fit, with a bar if standard error is a terminal. It returns only on success. */
void fit_with_progress(nn_model *model, nn_matrix x, nn_matrix y, const char *title);
