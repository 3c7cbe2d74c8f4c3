/* Serves a saved classifier from several threads, which share one model and take no lock on it.
 *
 *   server MODEL.snn < requests
 *
 * A request is a line of numbers with spaces between them. Its reply is the line's number and
 * then a label, or "error:" and the cause. Replies come in the order in which they are ready. */
#define _POSIX_C_SOURCE 200809L

#include <shallownn/nn.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N_THREADS = 4, MAX_FEATURES = 4096 };

/* Waits for the next line, and returns its number, or 0 at the end of the input. */
static int64_t next_request(char **line, size_t *capacity)
{
    static int64_t n_requests; /* guarded by the lock of stdin */
    flockfile(stdin);
    const int64_t id = getline(line, capacity, stdin) >= 0 ? ++n_requests : 0;
    funlockfile(stdin);
    return id;
}

/* Returns the count of numbers, or -1 if the line holds anything else or too many. */
static int64_t parse_row(const char *line, float row[MAX_FEATURES])
{
    int64_t count = 0;
    for (char *end = NULL; count < MAX_FEATURES; count++, line = end) {
        row[count] = strtof(line, &end);
        if (end == line)
            break;
    }
    return line[strspn(line, " \t\r\n")] == '\0' ? count : -1;
}

/* Each reply is one printf, so that those of two threads never mix. */
static void reply(const nn_model *model, int64_t id, const char *line)
{
    float row[MAX_FEATURES];
    const int64_t cols = parse_row(line, row);
    int64_t label = 0;
    if (cols < 0)
        printf("%" PRId64 " error: not a row of up to %d numbers\n", id, MAX_FEATURES);
    else if (nn_predict_row_f32(model, row, cols, &label, NULL, 0) != NN_OK)
        printf("%" PRId64 " error: %s\n", id, nn_last_error()); /* this thread's own message */
    else
        printf("%" PRId64 " %" PRId64 "\n", id, label);
}

static void *serve(void *model)
{
    char *line = NULL;
    size_t capacity = 0;
    for (int64_t id = next_request(&line, &capacity); id; id = next_request(&line, &capacity))
        reply(model, id, line);
    free(line);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: server MODEL.snn < requests\n", stderr);
        return EXIT_FAILURE;
    }
    nn_model *model = NULL;
    if (nn_model_load(argv[1], &model) != NN_OK) {
        fprintf(stderr, "%s\n", nn_last_error());
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0); /* a client may wait for each reply */

    /* The main thread serves too, so a thread that cannot start costs only speed. */
    pthread_t threads[N_THREADS - 1];
    int n_started = 0;
    while (n_started < N_THREADS - 1 && !pthread_create(&threads[n_started], NULL, serve, model))
        n_started++;
    serve(model);
    while (n_started > 0)
        pthread_join(threads[--n_started], NULL);

    nn_model_destroy(model);
    return ferror(stdin) || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
