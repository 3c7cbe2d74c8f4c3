#pragma once

#include "train/learner.h"

/* Trains a perceptron of zeros on `data`, as the job's options say but for at most `most_epochs`.
 * The twin starts as {0} and borrows the encoder; the caller frees its arena. */
nn_status nn__train_twin(const nn__job *job, const nn__fitted *fitted, const nn__dataset *data,
                         int64_t most_epochs, nn__fitted *twin);

/* After a fit: calibrates on rows that a twin had not learnt, unless the model's own will do. */
nn_status nn__calibrate_perceptron(nn__job *job, nn__fitted *fitted, const nn__dataset *data);
