/* Learns XOR by the SVD, which needs all that the library links with. */
#include <shallownn/nn.h>

#include <stdio.h>
#include <string.h>

int main(void)
{
    const double features[] = {0, 0, 0, 1, 1, 0, 1, 1};
    const int32_t labels[] = {0, 1, 1, 0};
    int32_t predicted[4] = {0};
    const nn_matrix x = nn_matrix_f64(features, 4, 2);
    const nn_matrix y = nn_matrix_i32(labels, 4, 1);
    const nn_output out = nn_output_i32(predicted, 4, 1);

    nn_model *model = NULL;
    if (nn_model_create(NN_ELM, &model) || nn_set_real(model, "ridge", 0) ||
        nn_fit(model, &x, &y, NULL) || nn_predict(model, &x, &out))
        fprintf(stderr, "%s\n", nn_last_error());
    nn_model_destroy(model);
    return memcmp(predicted, labels, sizeof labels) != 0;
}
