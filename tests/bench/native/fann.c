/* Times FANN on a classifier with one layer of tanh units.
 *
 *     fann SECONDS CALL ROWS COLS X Y ROWS2 X2 Y2 UNITS CLASSES EPOCHS LABELS
 *
 * "fit" trains on the first table, and "predict_row" predicts it after training on the second.
 * The file LABELS gets the int32 labels of the table that was not trained on. */
#include "timing.h"

#include <floatfann.h>
#include <string.h>

typedef struct bench {
    struct fann *network;
    struct fann_train_data *train;
    table unseen;
    unsigned units;
    int64_t epochs;
    int32_t *labels;
} bench;

static struct fann_train_data *code_classes(table data, unsigned classes)
{
    struct fann_train_data *train =
        fann_create_train((unsigned)data.rows, (unsigned)data.cols, classes);
    if (!train)
        die("out of memory");
    for (int64_t i = 0; i < data.rows; i++) {
        memcpy(train->input[i], data.x + i * data.cols, (size_t)data.cols * sizeof(float));
        for (unsigned k = 0; k < classes; k++)
            train->output[i][k] = k == (unsigned)data.y[i] ? 1 : 0;
    }
    return train;
}

/* Row-by-row backpropagation: in a few epochs, FANN's batch trainers learn next to nothing. */
static int64_t fit(void *state)
{
    bench *b = state;
    if (b->network)
        fann_destroy(b->network);
    b->network = fann_create_standard(3, b->train->num_input, b->units, b->train->num_output);
    if (!b->network)
        die("out of memory");
    fann_set_activation_function_hidden(b->network, FANN_SIGMOID_SYMMETRIC);
    fann_set_activation_function_output(b->network, FANN_SIGMOID);
    fann_set_training_algorithm(b->network, FANN_TRAIN_INCREMENTAL);
    for (int64_t epoch = 0; epoch < b->epochs; epoch++)
        fann_train_epoch(b->network, b->train);
    /* A label needs no sigmoid. */
    fann_set_activation_function_output(b->network, FANN_LINEAR);
    return 1;
}

static int64_t label_rows(bench *b, int64_t rows)
{
    for (int64_t i = 0; i < rows; i++) {
        const float *scores = fann_run(b->network, b->unseen.x + i * b->unseen.cols);
        unsigned best = 0;
        for (unsigned k = 1; k < b->train->num_output; k++)
            best = scores[k] > scores[best] ? k : best;
        b->labels[i] = (int32_t)best;
    }
    return rows;
}

static int64_t predict_row(void *state)
{
    bench *b = state;
    return label_rows(b, b->unseen.rows < SINGLE_ROWS ? b->unseen.rows : SINGLE_ROWS);
}

int main(int argc, char **argv)
{
    if (argc != 14)
        die("usage: fann SECONDS CALL ROWS COLS X Y ROWS2 X2 Y2 UNITS CLASSES EPOCHS LABELS");
    int is_fit = strcmp(argv[2], "fit") == 0;
    table first = read_table(argv[3], argv[4], argv[5], argv[6]);
    table second = read_table(argv[7], argv[4], argv[8], argv[9]);
    bench b = {.train = code_classes(is_fit ? first : second, (unsigned)parse_count(argv[11])),
               .unseen = is_fit ? second : first,
               .units = (unsigned)parse_count(argv[10]),
               .epochs = parse_count(argv[12])};
    b.labels = allocate(b.unseen.rows * (int64_t)sizeof *b.labels);

    if (!is_fit)
        fit(&b);
    time_call(is_fit ? fit : predict_row, &b, argv[1]);

    write_file(argv[13], b.labels, label_rows(&b, b.unseen.rows) * (int64_t)sizeof *b.labels);
    fann_destroy(b.network);
    fann_destroy_train(b.train);
    return 0;
}
