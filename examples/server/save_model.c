/* Saves a model to try the server on: its label is the position of the largest of three numbers.
 *
 *   server_save_model MODEL.snn */
#include <shallownn/nn.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: server_save_model MODEL.snn\n", stderr);
        return EXIT_FAILURE;
    }
    const float identity[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    const float zeros[] = {0, 0, 0};
    const nn_matrix weights = nn_matrix_f32(identity, 3, 3);
    const nn_matrix biases = nn_matrix_f32(zeros, 1, 3);

    nn_model *model = NULL;
    nn_status status = nn_model_create(NN_PERCEPTRON, &model);
    if (status == NN_OK)
        status = nn_set_layer(model, 0, &weights, &biases);
    if (status == NN_OK)
        status = nn_model_save(model, argv[1]);
    if (status != NN_OK)
        fprintf(stderr, "%s\n", nn_last_error());
    nn_model_destroy(model);
    return status == NN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
