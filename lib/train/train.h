/* The training calls of the public API. Each changes the model only if it succeeds. */
#pragma once

#include "train/job.h"

nn_status nn__fit(nn_model *model, const nn_matrix *x, const nn_matrix *y,
                  const nn_fit_context *context);
nn_status nn__partial_fit(nn_model *model, const nn_matrix *x, const nn_matrix *y,
                          const nn_fit_context *context);
nn_status nn__merge(nn_model *model, const nn_model *other);
nn_status nn__solve(nn_model *model);

/* Shared by those four. */

nn__job nn__job_begin(const nn_model *model, const nn_fit_context *context);

/* Gives the job threads for this many rows. */
nn_status nn__job_hire(nn__job *job, int64_t n_rows);

/* On success, makes the callback's last call and hands job->fitted, if any, to the model. */
nn_status nn__job_end(nn__job *job, nn_model *model, nn_status status);

int32_t nn__choose_precision(const nn_model *model, const nn_matrix *x);

/* Builds job->fitted from the rows alone. */
nn_status nn__fit_afresh(nn__job *job, nn__dataset *data, int32_t precision);
