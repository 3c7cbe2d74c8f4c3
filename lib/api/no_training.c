/* Stands in for train/ in a program that only loads and predicts. Each model is then a serving one.
 */
#include "runtime/training.h"

nn_status nn__create_training(nn_model *model)
{
    (void)model;
    return NN_OK;
}

nn_status nn__copy_training(const nn_model *source, int32_t parts, nn_model *copy)
{
    (void)source, (void)copy;
    return parts == NN_CLONE_EMPTY ? nn__fail(NN_ERROR_STATE, "this build cannot train") : NN_OK;
}

void nn__archive_training(nn__archive *archive, nn_model *model)
{
    (void)archive, (void)model;
}

void nn__free_training(nn_model *model)
{
    (void)model;
}

nn_status nn__compute_rank(const nn__fitted *fitted, int64_t *rank)
{
    *rank = fitted->report.rank;
    return nn__fail(NN_ERROR_STATE, "the file holds no rank, and this build cannot compute it");
}

const char *nn__blas_info(void)
{
    return "no BLAS";
}
