/* Loads the shared library, uses it and unloads it, again and again. It links neither the library
 * nor OpenBLAS, either of which would keep them loaded. */
#include <shallownn/nn.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIND(function) ((__typeof__(function) *)dlsym(library, #function))

enum { N_ROWS = 600 };

static bool learns_a_threshold(void *library, int32_t kind)
{
    static double features[N_ROWS];
    static int32_t labels[N_ROWS];
    for (int i = 0; i < N_ROWS; i++) {
        features[i] = i;
        labels[i] = i >= N_ROWS / 2;
    }
    const nn_matrix x = nn_matrix_f64(features, N_ROWS, 1);
    const nn_matrix y = nn_matrix_i32(labels, N_ROWS, 1);
    nn_model *model = NULL;
    int64_t low = -1;
    int64_t high = -1;
    const bool is_ok = FIND(nn_model_create)(kind, &model) == NN_OK &&
                       FIND(nn_fit)(model, &x, &y, NULL) == NN_OK &&
                       FIND(nn_predict_row_f64)(model, &features[50], 1, &low, NULL, 0) == NN_OK &&
                       FIND(nn_predict_row_f64)(model, &features[550], 1, &high, NULL, 0) == NN_OK;
    FIND(nn_model_destroy)(model);
    return is_ok && low == 0 && high == 1;
}

/* A handler that was left behind in unmapped code would crash here. */
static bool can_fork(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(EXIT_SUCCESS);
    int ending = -1;
    return waitpid(child, &ending, 0) == child && ending == 0;
}

int main(int argc, char **argv)
{
    for (int32_t round = 0; round < 6; round++) {
        void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
        if (!library || !learns_a_threshold(library, NN_ELM - round % 3) || dlclose(library) != 0 ||
            !can_fork()) {
            (void)fprintf(stderr, "round %d failed: %s\n", round, library ? "in use" : dlerror());
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
