/* Fits one ELM on rows that are spread over MPI ranks. Each rank feeds its rows to an empty clone
 * of one model, and the clones merge up a tree. Only their state travels, whose size depends on
 * the units and not on the rows.
 *
 *     mpirun -n 2 mpi_fit    prints a few targets, each beside its prediction */
#include <shallownn/nn.h>

#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_FEATURES = 3, N_ROWS = 60000, CHUNK_ROWS = 2000, N_TEST_ROWS = 20 };

static double features[CHUNK_ROWS][N_FEATURES];
static double targets[CHUNK_ROWS];

/* One rank's failure must end them all, or the others would wait for ever. MPI's own calls do
 * that by default. */
static void require(int is_ok, const char *message)
{
    if (!is_ok) {
        fprintf(stderr, "mpi_fit: %s\n", message);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static void check(nn_status status)
{
    require(status == NN_OK, nn_last_error());
}

/* Stands in for your storage: reads `count` rows, `step` apart. */
static void read_rows(int64_t first, int64_t step, int64_t count, nn_matrix *x, nn_matrix *y)
{
    for (int64_t i = 0; i < count; i++) {
        double *row = features[i];
        for (int j = 0; j < N_FEATURES; j++)
            row[j] = sin((double)(first + i * step) * sqrt(j + 2));
        targets[i] = sin(2 * row[0]) + row[1] * row[2];
    }
    *x = nn_matrix_f64(features[0], count, N_FEATURES);
    *y = nn_matrix_f64(targets, count, 1);
}

static void send_model(const nn_model *model, int rank)
{
    int64_t size = 0;
    check(nn_model_save_memory(model, NULL, 0, &size));
    void *bytes = size <= INT_MAX ? malloc(size) : NULL;
    require(bytes != NULL, "the model is too large to send");
    check(nn_model_save_memory(model, bytes, size, &size));
    MPI_Send(bytes, (int)size, MPI_BYTE, rank, 0, MPI_COMM_WORLD);
    free(bytes);
}

static nn_model *receive_model(int rank)
{
    MPI_Status status;
    int size = 0;
    MPI_Probe(rank, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    void *bytes = malloc(size);
    require(bytes != NULL, "out of memory");
    MPI_Recv(bytes, size, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &status);
    nn_model *model = NULL;
    check(nn_model_load_memory(bytes, size, &model));
    free(bytes);
    return model;
}

/* A sample from all over the data chooses the scaler, the hidden layer and the ridge. */
static nn_model *make_empty_model(void)
{
    nn_matrix x;
    nn_matrix y;
    read_rows(0, N_ROWS / CHUNK_ROWS, CHUNK_ROWS, &x, &y);
    nn_model *sampled = NULL;
    nn_model *empty = NULL;
    check(nn_model_create(NN_ELM, &sampled));
    check(nn_set_text(sampled, "task", "regress"));
    check(nn_set_int(sampled, "hidden", 100));
    check(nn_fit(sampled, &x, &y, NULL));
    check(nn_model_clone(sampled, NN_CLONE_EMPTY, &empty));
    check(nn_set_int(empty, "defer_solve", 1));
    nn_model_destroy(sampled);
    return empty;
}

static void learn_own_chunks(nn_model *model, int rank, int n_ranks)
{
    for (int64_t chunk = rank; chunk < N_ROWS / CHUNK_ROWS; chunk += n_ranks) {
        nn_matrix x;
        nn_matrix y;
        read_rows(chunk * CHUNK_ROWS, 1, CHUNK_ROWS, &x, &y);
        check(nn_partial_fit(model, &x, &y, NULL));
    }
}

/* In each round, half of the ranks that are left hand their state to the other half. */
static void merge_into_rank_0(nn_model *model, int rank, int n_ranks)
{
    for (int distance = 1; distance < n_ranks; distance *= 2) {
        if (rank & distance) {
            send_model(model, rank - distance);
            return;
        }
        if (rank + distance < n_ranks) {
            nn_model *other = receive_model(rank + distance);
            check(nn_merge(model, other));
            nn_model_destroy(other);
        }
    }
}

static void print_predictions(const nn_model *model)
{
    nn_matrix x;
    nn_matrix y;
    read_rows(N_ROWS, 1, N_TEST_ROWS, &x, &y);
    double predicted[N_TEST_ROWS];
    const nn_output out = nn_output_f64(predicted, N_TEST_ROWS, 1);
    check(nn_predict(model, &x, &out));
    for (int i = 0; i < N_TEST_ROWS; i++)
        printf("% .12f % .12f\n", targets[i], predicted[i]);
}

int main(int argc, char **argv)
{
    /* The library has threads of its own, which never call MPI. */
    int thread_support = 0;
    int rank = 0;
    int n_ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);

    nn_model *model = rank == 0 ? make_empty_model() : receive_model(0);
    for (int other = 1; rank == 0 && other < n_ranks; other++)
        send_model(model, other);
    learn_own_chunks(model, rank, n_ranks);
    merge_into_rank_0(model, rank, n_ranks);
    if (rank == 0) {
        check(nn_solve(model));
        print_predictions(model);
    }
    nn_model_destroy(model);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
