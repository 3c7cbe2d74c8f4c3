#include "train/mlp/recipe.h"

#include "train/training.h"

#include <math.h>

enum { MANY_ROWS = 50000, WIDE_ROW = 128, REPLAY_EPOCHS = 8 };

nn__sizes nn__mlp_hidden_sizes(const nn__job *job, const nn__dataset *data)
{
    const nn__given *given = &job->model->training->given;
    if (job->options->hidden.count > 0)
        return job->options->hidden;
    if (given->n_layers == 0)
        return (nn__sizes){1, {data->n_weighted_rows < MANY_ROWS ? 128 : 256}};

    /* The given layers, but for the last if that is the output layer of a whole network. */
    nn__sizes sizes = {.count = nn__min(given->n_layers, NN__MAX_HIDDEN_LAYERS)};
    if (given->n_layers > 1 && job->model->fitted)
        sizes.count = nn__min(given->n_layers, job->model->fitted->predictor.n_layers - 1);
    for (int64_t i = 0; i < sizes.count; i++)
        sizes.units[i] = given->layers[i].n_units;
    return sizes;
}

static int64_t batch_size_for(int64_t n_rows)
{
    if (n_rows < 1000)
        return 32;
    return n_rows < 20000 ? 64 : n_rows < 100000 ? 128 : 256;
}

/* Many rows need fewer passes, and few rows need enough of them to make up the steps. Wide rows
 * teach more in a step, and need fewer of both. */
static int64_t epochs_for(int64_t n_rows, int64_t batch_size, double row_values)
{
    const double narrowness = fmin(WIDE_ROW / row_values, 1);
    const double epochs = fmin(1e4 / sqrt((double)n_rows), 100) * sqrt(narrowness);
    const int64_t fewest_steps = (int64_t)fmax(2000 * narrowness, 100);
    return nn__max((int64_t)fmax(epochs, 10),
                   nn__ceil_div(fewest_steps, nn__ceil_div(n_rows, batch_size)));
}

/* Adam moves every weight by about the rate, so a unit with more inputs needs a lower one. With no
 * schedule to end on small steps, the rate is lower throughout. */
static double rate_for(const nn__job *job, const nn__predictor *predictor, const nn__dataset *data,
                       bool has_schedule)
{
    double fan_in = nn__row_values(data);
    for (int64_t i = 1; i < predictor->n_layers; i++)
        fan_in = fmax(fan_in, (double)predictor->layers[i].n_inputs);
    const double rate = fmin(0.02, 0.12 / sqrt(fan_in));
    return rate * (job->options->optimizer == NN__SGD ? 2 : 1) * (has_schedule ? 1 : 0.25);
}

nn__recipe nn__mlp_recipe(const nn__job *job, const nn__predictor *predictor,
                          const nn__dataset *data, int64_t n_rows)
{
    const nn__options *options = job->options;
    const bool is_stream = data->role != NN__FIT;
    nn__recipe recipe = {options->epochs, options->batch_size, options->learning_rate,
                         options->weight_decay, options->schedule == NN__COSINE && !is_stream};
    if (recipe.batch_size == NN__AUTO)
        recipe.batch_size = batch_size_for(is_stream ? data->x.rows : n_rows);
    if (is_stream)
        recipe.epochs = data->role == NN__REPLAY ? REPLAY_EPOCHS : 1;
    else if (recipe.epochs == NN__AUTO)
        recipe.epochs = epochs_for(n_rows, recipe.batch_size, nn__row_values(data));
    if (recipe.learning_rate == NN__AUTO)
        recipe.learning_rate = rate_for(job, predictor, data, recipe.has_schedule);

    /* A fixed prior on the weights counts for less beside more rows. */
    if (recipe.weight_decay == NN__AUTO)
        recipe.weight_decay = 0.1 / (double)nn__max(n_rows, 1000);
    return recipe;
}
