#include "train/mlp/recipe.h"

#include "train/training.h"

#include <math.h>

enum { WIDE_ROW = 128, REPLAY_EPOCHS = 8 };

bool nn__mlp_is_automatic(const nn__job *job)
{
    return job->options->hidden.count == 0 && job->model->training->given.n_layers == 0;
}

int64_t nn__mlp_members(const nn__job *job, const nn__dataset *data)
{
    (void)data;
    return job->options->members > 0 ? job->options->members : TUNE(members, 5);
}

static nn__sizes automatic_sizes(const nn__dataset *data, int64_t n_members)
{
    (void)data, (void)n_members;
    return (nn__sizes){TUNE(layers, 2), {TUNE(h1, 64), TUNE(h2, 64), TUNE(h3, 64)}};
}

nn__sizes nn__mlp_hidden_sizes(const nn__job *job, const nn__dataset *data, int64_t n_members)
{
    const nn__given *given = &job->model->training->given;
    if (job->options->hidden.count > 0)
        return job->options->hidden;
    if (given->n_layers == 0)
        return automatic_sizes(data, n_members);

    /* The given layers, but for the last if that is the output layer of a whole network. */
    nn__sizes sizes = {.count = nn__min(given->n_layers, NN__MAX_HIDDEN_LAYERS)};
    if (given->n_layers > 1 && job->model->fitted)
        sizes.count = nn__min(given->n_layers, job->model->fitted->predictor.n_layers - 1);
    for (int64_t i = 0; i < sizes.count; i++)
        sizes.units[i] = given->layers[i].n_units;
    return sizes;
}

static int64_t batch_size_for(int64_t n_rows, bool is_average)
{
    if (is_average)
        return TUNE(batch, 1.5) * (n_rows < 1000     ? 32
                                   : n_rows < 4000   ? 64
                                   : n_rows < 100000 ? 128
                                                     : 256);
    if (n_rows < 1000)
        return 32;
    return n_rows < 20000 ? 64 : n_rows < 100000 ? 128 : 256;
}

/* Many rows need fewer passes, and few rows need enough of them to make up the steps. Wide rows
 * teach more in a step, and need fewer of both. */
static int64_t epochs_for(int64_t n_rows, int64_t batch_size, double row_values, bool is_average)
{
    const double narrowness = fmin(WIDE_ROW / row_values, 1);
    if (is_average)
        return nn__max(TUNE(epochs, 1) *
                           fmax(fmin(4000 / sqrt((double)n_rows), TUNE(most_epochs, 100)), 4),
                       nn__ceil_div(TUNE(fewest_steps, 400), nn__ceil_div(n_rows, batch_size)));
    const double epochs = fmin(1e4 / sqrt((double)n_rows), 100) * sqrt(narrowness);
    const int64_t fewest_steps = (int64_t)fmax(2000 * narrowness, 100);
    return nn__max((int64_t)fmax(epochs, 10),
                   nn__ceil_div(fewest_steps, nn__ceil_div(n_rows, batch_size)));
}

/* Adam moves every weight by about the rate, so a unit with more inputs needs a lower one. */
static double plain_rate(const nn__options *options, const nn__member *member,
                         const nn__dataset *data)
{
    double fan_in = data->row_values;
    for (int64_t i = 1; i < member->n_layers; i++)
        fan_in = fmax(fan_in, (double)member->blocks[i].n_inputs);
    return fmin(0.02, 0.12 / sqrt(fan_in)) * (options->optimizer == NN__SGD ? 2 : 1);
}

/* Shrinking is for targets that are all noise; a descent takes less of it for cleaner ones. */
static nn__pace tuned_pace(const nn__member *member, const nn__dataset *data, int64_t block)
{
    const double rate = TUNE(r, 0.17);
    const double shrink =
        TUNE(s, 0.003) * pow((double)data->n_weighted_rows / 3000, TUNE(s_n, -0.2));
    if (block == 0)
        return (nn__pace){rate / sqrt(fmax(data->row_values, 8)), 0.1 * rate,
                          TUNE(s_first, 2) * shrink};
    if (block < member->n_layers)
        return (nn__pace){rate / sqrt((double)member->blocks[block].n_inputs), 0.1 * rate, shrink};
    if (block == member->n_layers + NN__GAINS_BLOCK)
        return (nn__pace){0, 0.3 * rate, 0};
    if (block == member->n_layers + NN__CURVES_BLOCK)
        return (nn__pace){1.6 * rate, 0.3 * rate, TUNE(s_step, 2) * shrink};
    return (nn__pace){0.3 * rate, 0, TUNE(s_level, 10) * shrink};
}

static void set_paces(const nn__options *options, const nn__member *member, const nn__dataset *data,
                      bool is_average, nn__recipe *recipe)
{
    /* With no schedule to end on small steps, the rates are lower throughout. */
    const double calm = recipe->has_schedule ? 1 : 0.25;
    const bool is_tuned = options->optimizer == NN__ADAM && options->learning_rate == NN__AUTO;
    if (recipe->learning_rate == NN__AUTO)
        recipe->learning_rate = calm * plain_rate(options, member, data);
    for (int64_t i = 0; i < member->n_blocks; i++) {
        const nn__pace tuned = tuned_pace(member, data, i);
        nn__pace *pace = &recipe->paces[i];
        *pace = (nn__pace){recipe->learning_rate, recipe->learning_rate, 0};
        if (is_tuned && is_average)
            *pace = (nn__pace){calm * tuned.rate, calm * tuned.bias_rate, 0};
        if (is_tuned && options->weight_decay == NN__AUTO)
            pace->shrink = calm * tuned.shrink * (is_average ? 1 : TUNE(plain_s, 0));
        /* Gains multiply the weights, and so would multiply the length of SGD's steps. */
        if (options->optimizer == NN__SGD && i == member->n_layers + NN__GAINS_BLOCK)
            *pace = (nn__pace){0};
    }
}

/* An average loses little by holding out a fifth, which gives five members every row to be judged
 * on. Beyond some thousands, more rows hardly judge better. */
static double held_share_for(int64_t n_rows, int64_t n_members)
{
    return n_rows < 20 ? 0
                       : fmin(fmin(fmax((double)n_members / 25, TUNE(held, 0.12)), 0.2),
                              TUNE(most_held, 4000) / (double)n_rows);
}

nn_status nn__mlp_recipe(nn__job *job, const nn__fitted *fitted, const nn__member *member,
                         const nn__dataset *data, nn__recipe *recipe)
{
    const nn__options *options = job->options;
    const int64_t n_members = fitted->predictor.encoder.tables.n_members;
    const bool is_stream = data->role != NN__FIT;
    const bool is_average = n_members > 1 || nn__has_learnt_inputs(member) ||
                            (nn__mlp_is_automatic(job) && member->n_layers > 2);
    const int64_t n_rows =
        data->role == NN__UPDATE ? fitted->report.rows_seen : data->n_weighted_rows;
    const double n_outputs = (double)nn__n_outputs(&fitted->predictor);
    *recipe = (nn__recipe){options->epochs,
                           options->batch_size,
                           options->schedule == NN__COSINE && !is_stream,
                           options->learning_rate,
                           options->weight_decay,
                           is_average ? 0.99 : 0.999,
                           .blind_loss = data->task == NN__REGRESS ? n_outputs / 2
                                         : data->labels.count > 2  ? log(n_outputs)
                                                                   : n_outputs * M_LN2,
                           .paces = NN__NEW(&job->scratch, nn__pace, member->n_blocks),
                           .held_share = options->validation_fraction};
    NN__TRY(job->scratch.status);
    if (recipe->batch_size == NN__AUTO)
        recipe->batch_size = batch_size_for(is_stream ? data->x.rows : n_rows, is_average);
    if (is_stream)
        recipe->epochs = data->role == NN__REPLAY ? REPLAY_EPOCHS : 1;
    else if (recipe->epochs == NN__AUTO)
        recipe->epochs = epochs_for(n_rows, recipe->batch_size, data->row_values, is_average);
    set_paces(options, member, data, is_average, recipe);

    /* A fixed prior on the weights counts for less beside more rows. So does doubt in the labels,
     * without which well-parted classes drive the scores up until one mistake ruins the loss. */
    const bool regularises = options->weight_decay == NN__AUTO;
    if (regularises) {
        recipe->weight_decay =
            is_average && recipe->paces->shrink > 0 ? 0 : 0.1 / (double)nn__max(n_rows, 1000);
        recipe->doubt = TUNE(doubt, 0.16) / sqrt((double)nn__max(n_rows, 300));
    }

    if (is_stream || job->context->validation_x.format)
        recipe->held_share = 0;
    else if (recipe->held_share == NN__AUTO)
        recipe->held_share = (regularises || options->epochs == NN__AUTO) && recipe->epochs > 2
                                 ? held_share_for(n_rows, n_members)
                                 : 0;
    return NN_OK;
}
