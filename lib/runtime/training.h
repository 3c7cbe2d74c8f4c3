/* All that the rest of the library knows of training. train/ defines these functions. A program
 * that only loads and predicts links with api/no_training.c in its place. */
#pragma once

#include "runtime/model.h"

/* Make, copy, store and free model->training and the learner. `parts` is one of NN_CLONE_*. */
nn_status nn__create_training(nn_model *model);
nn_status nn__copy_training(const nn_model *source, int32_t parts, nn_model *copy);
void nn__archive_training(nn__archive *archive, nn_model *model);
void nn__free_training(nn_model *model);

/* For a fitted ELM whose report has no rank. */
nn_status nn__compute_rank(const nn__fitted *fitted, int64_t *rank);

/* OpenBLAS's version, options and the name of its kernels. */
const char *nn__blas_info(void);
