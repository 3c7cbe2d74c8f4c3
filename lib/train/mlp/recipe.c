#include "train/mlp/recipe.h"

#include "train/training.h"

#include <math.h>

enum { WIDE_ROW = 128, REPLAY_EPOCHS = 8 };

/* Wider, deeper or more members cost time in proportion, and on tables gain almost nothing. */
enum { MEMBERS = 5, FIRST_UNITS = 64, SECOND_UNITS = 48 };

/* Cells beyond which the members' errors differ so little that one fewer will do. */
static const double many_cells = 1e7;

/* Beyond this many, more held-out rows hardly judge better. */
static const double most_held_rows = 4000;

bool nn__mlp_is_automatic(const nn__job *job)
{
    return job->options->hidden.count == 0 && job->model->training->given.n_layers == 0;
}

int64_t nn__mlp_members(const nn__job *job, const nn__dataset *data)
{
    if (job->options->members > 0)
        return job->options->members;
    return MEMBERS - ((double)data->n_weighted_rows * (double)data->x.cols > many_cells);
}

nn__sizes nn__mlp_hidden_sizes(const nn__job *job)
{
    const nn__given *given = &job->model->training->given;
    if (job->options->hidden.count > 0)
        return job->options->hidden;
    if (given->n_layers == 0)
        return (nn__sizes){2, {FIRST_UNITS, SECOND_UNITS}};

    /* The given layers, but for the last if that is the output layer of a whole network. */
    nn__sizes sizes = {.count = nn__min(given->n_layers, NN__MAX_HIDDEN_LAYERS)};
    if (given->n_layers > 1 && job->model->fitted)
        sizes.count = nn__min(given->n_layers, job->model->fitted->predictor.n_layers - 1);
    for (int64_t i = 0; i < sizes.count; i++)
        sizes.units[i] = given->layers[i].n_units;
    return sizes;
}

/* What the rules go by. */
typedef struct shape {
    const nn__member *member;
    int64_t n_members, n_rows; /* a stream's rows are all that it has seen */
    double row_values;
    bool is_average; /* of the kind that we shape, even with one member */
} shape;

/* A lone network of sign units follows a gradient that is only roughly its own, and so needs
 * longer. Its answers do not depend on the size of its weights, so shrinking them would only add
 * noise. */
static bool is_stepped(const shape *s)
{
    return !s->is_average && s->member->blocks->activation == NN__SIGN;
}

static int64_t batch_size_for(int64_t n_rows, bool is_average)
{
    if (is_average)
        return nn__clamp(nn__round_up((int64_t)(1.5 * sqrt((double)n_rows)), 24), 48, 384);
    if (n_rows < 1000)
        return 32;
    return n_rows < 20000 ? 64 : n_rows < 100000 ? 128 : 256;
}

/* Many rows need fewer passes, and few rows need enough of them to make up the steps. Wide rows
 * teach more in a step, and need fewer of both. */
static int64_t epochs_for(const shape *s, int64_t batch_size)
{
    const int64_t n_rows = s->n_rows;
    const double narrowness = fmin(WIDE_ROW / s->row_values, 1);
    if (s->is_average)
        return nn__max(nn__clamp((int64_t)(3000 / sqrt((double)n_rows)), 4, 100),
                       nn__ceil_div(400, nn__ceil_div(n_rows, batch_size)));
    const double epochs = fmin(1e4 / sqrt((double)n_rows), 100) * sqrt(narrowness);
    const int64_t fewest_steps = (int64_t)fmax(2000 * narrowness, 100);
    return nn__max((int64_t)fmax(epochs, 10),
                   nn__ceil_div(fewest_steps, nn__ceil_div(n_rows, batch_size)));
}

/* Adam moves every weight by about the rate, so a unit with more inputs needs a lower one. */
static double plain_rate(const nn__options *options, const shape *s)
{
    const nn__member *member = s->member;
    double fan_in = s->row_values;
    for (int64_t i = 1; i < member->n_layers; i++)
        fan_in = fmax(fan_in, (double)member->blocks[i].n_inputs);
    return fmin(0.02, 0.12 / sqrt(fan_in)) * (options->optimizer == NN__SGD ? 2 : 1);
}

/* Shrinking is for targets that are all noise; a descent takes less of it for cleaner ones. Bold,
 * loose members err in different ways, which their average cancels. Very many rows give the steps
 * to settle at a lower rate. */
static nn__pace tuned_pace(const shape *s, int64_t block)
{
    const nn__member *member = s->member;
    const double n_rows = (double)s->n_rows;
    const double boldness = sqrt((double)nn__min(s->n_members, MEMBERS));
    const double slowness = sqrt(1 + n_rows / 1e5);
    const double rate = 0.125 * sqrt(boldness) / slowness;
    const double shrink = 0.006 / boldness / slowness * pow(n_rows / 3000, -0.2);
    if (block == 0)
        return (nn__pace){rate / sqrt(fmax(s->row_values, 8)), 0.1 * rate, 2 * shrink};
    if (block < member->n_layers)
        return (nn__pace){rate / sqrt((double)member->blocks[block].n_inputs), 0.1 * rate, shrink};
    if (block == member->n_layers + NN__GAINS_BLOCK)
        return (nn__pace){0, 0.3 * rate, 0};
    if (block == member->n_layers + NN__CURVES_BLOCK)
        return (nn__pace){1.6 * rate, 0.3 * rate, 3 * shrink};
    return (nn__pace){0.3 * rate, 0, 10 * shrink};
}

static void set_paces(const nn__options *options, const shape *s, nn__recipe *recipe)
{
    const nn__member *member = s->member;
    /* With no schedule to end on small steps, the rates are lower throughout. */
    const double calm = recipe->has_schedule ? 1 : s->is_average ? 0.15 : 0.25;
    /* A plain network needs large weights to bend its inputs, so it shrinks only where it has
     * nearly as many of them as rows. */
    const double crowding =
        fmin(s->row_values * (double)member->blocks->n_units / (double)s->n_rows, 1);
    const bool is_tuned = options->optimizer == NN__ADAM && options->learning_rate == NN__AUTO;
    if (recipe->learning_rate == NN__AUTO)
        recipe->learning_rate = calm * plain_rate(options, s);
    for (int64_t i = 0; i < member->n_blocks; i++) {
        const nn__pace tuned = tuned_pace(s, i);
        nn__pace *pace = &recipe->paces[i];
        *pace = (nn__pace){recipe->learning_rate, recipe->learning_rate, 0};
        if (is_tuned && s->is_average)
            *pace = (nn__pace){calm * tuned.rate, calm * tuned.bias_rate, 0};
        if (is_tuned && options->weight_decay == NN__AUTO && !is_stepped(s))
            pace->shrink = calm * tuned.shrink * (s->is_average ? 1 : 0.8 * crowding * crowding);
    }
}

/* An average loses little by holding out a fifth, which gives five members every row to be judged
 * on. */
static double held_share_for(int64_t n_rows, int64_t n_members)
{
    return n_rows < 20 ? 0
                       : fmin(fmin(fmax((double)n_members / 25, 0.12), 0.2),
                              most_held_rows / (double)n_rows);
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
    const shape s = {member, n_members, nn__max(n_rows, 1), data->row_values, is_average};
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
                           .held_share = options->validation_fraction,
                           .is_plain = !is_average};
    NN__TRY(job->scratch.status);
    if (recipe->batch_size == NN__AUTO)
        recipe->batch_size = batch_size_for(is_stream ? data->x.rows : n_rows, is_average);
    if (is_stream)
        recipe->epochs = data->role == NN__REPLAY ? REPLAY_EPOCHS : 1;
    else if (recipe->epochs == NN__AUTO)
        recipe->epochs = epochs_for(&s, recipe->batch_size) * (is_stepped(&s) ? 2 : 1);
    set_paces(options, &s, recipe);

    /* A fixed prior on the weights counts for less beside more rows. So does doubt in the labels,
     * without which well-parted classes drive the scores up until one mistake ruins the loss. */
    const bool regularises = options->weight_decay == NN__AUTO;
    if (regularises) {
        recipe->weight_decay =
            is_average && recipe->paces->shrink > 0 ? 0 : 0.1 / (double)nn__max(n_rows, 1000);
        recipe->doubt = 0.16 / sqrt((double)nn__max(n_rows, 300));
    }

    if (is_stream || job->context->validation_x.format)
        recipe->held_share = 0;
    else if (recipe->held_share == NN__AUTO)
        recipe->held_share = (regularises || options->epochs == NN__AUTO) && recipe->epochs > 2
                                 ? held_share_for(n_rows, n_members)
                                 : 0;
    return NN_OK;
}
