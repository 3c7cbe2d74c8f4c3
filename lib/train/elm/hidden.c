/* Draws an ELM's hidden layer.
 *
 * With init = data, half of the units look at a few random features, at a random steepness, and
 * pass through a random row. The other half each lie between two rows whose targets differ. */
#include "train/elm/hidden.h"

#include <math.h>

enum {
    POOL_ROWS = 1024,       /* the rows that the draws look at */
    FAN_IN = 32,            /* the most features that are not 0 for a unit, in a typical row */
    MOST_ENTRIES = 1 << 22, /* bounds the fan-in on very sparse data */
    CANDIDATES = 4,
    MOST_TRIES = 64
};

typedef struct drawing {
    const nn__scaler *scaler;
    nn__random *random;
    int64_t n_rows;
    nn__sparse rows; /* scaled */
    nn__grid targets;
    int64_t n_varying; /* features that are not constant */
    double density;    /* the share of those that are not 0 in a row */
    int64_t most_inputs;
    int64_t *features;     /* all of them, in an order that keeps changing */
    nn__entry *difference; /* of two rows */
} drawing;

static int64_t choose_units(const nn__dataset *data)
{
    const int64_t n_rows = data->n_weighted_rows;
    const int64_t most = n_rows >= 32768 && data->x.cols >= 64 ? 2048 : 1024;
    return nn__clamp(nn__round_up(2 * n_rows, 64), 64, most);
}

static nn_status open_drawing(nn__arena *arena, nn__fitted *fitted, const nn__dataset *data,
                              int64_t n_units, drawing *d)
{
    const nn__network *network = &fitted->network;
    const nn__kernels *doubles = nn__kernels_for(NN_F64);
    const int64_t n_features = data->x.cols;
    *d = (drawing){.scaler = &network->scaler, .random = &fitted->state.random};
    d->n_rows = nn__min(data->n_weighted_rows, nn__clamp(2 * n_units, 256, POOL_ROWS));
    if (!data->is_sparse)
        d->n_rows = nn__min(d->n_rows, nn__max(MOST_ENTRIES / n_features, 16));
    int64_t *sample = NN__NEW(arena, int64_t, d->n_rows);
    nn__reader reader = nn__reader_create(arena, &data->x, doubles, d->scaler, d->n_rows, true);
    d->targets = nn__grid_create(arena, d->n_rows, nn__dataset_outputs(data));
    d->features = NN__NEW(arena, int64_t, n_features);
    d->difference = NN__NEW(arena, nn__entry, n_features);
    NN__TRY(arena->status);

    const nn__rows rows = nn__sample_rows(data, d->random, 0, sample, d->n_rows);
    nn__read(&reader, rows);
    nn__read_targets(data, rows, network->targets, doubles, d->targets.values, d->targets.stride);
    d->rows = reader.tile.sparse;
    for (int64_t j = 0; j < n_features; j++) {
        d->features[j] = j;
        d->n_varying += d->scaler->scaling.gain[j] != 0;
    }
    const double n_values = (double)(d->n_rows * nn__max(d->n_varying, 1));
    d->density = fmax((double)d->rows.starts[d->n_rows], 1) / n_values;
    d->most_inputs =
        (int64_t)fmin(FAN_IN / d->density, fmax((double)MOST_ENTRIES / (double)n_units, FAN_IN));
    d->most_inputs = nn__clamp(d->n_varying, 1, d->most_inputs);
    return NN_OK;
}

static double log_uniform(nn__random *random, double low, double high)
{
    return low * pow(high / low, nn__random_uniform(random));
}

/* The unit's weights times a row of the pool. */
static double project(const drawing *d, const nn__entry *unit, int64_t n_inputs, int64_t row)
{
    const nn__entry *value = d->rows.entries + d->rows.starts[row];
    const nn__entry *end = d->rows.entries + d->rows.starts[row + 1];
    double sum = 0;
    for (int64_t k = 0; k < n_inputs; k++) {
        while (value < end && value->index < unit[k].index)
            value++;
        if (value < end && value->index == unit[k].index)
            sum += value->value * unit[k].value;
    }
    return sum;
}

/* Both draws fill `unit` and `bias`, and return the number of inputs. */
static int64_t draw_through_a_row(const drawing *d, nn__entry *unit, double *bias)
{
    const int64_t n_features = d->scaler->n_features;
    const double fewest = fmin(1 / d->density, (double)d->most_inputs);
    const int64_t wanted = (int64_t)log_uniform(d->random, fewest, (double)d->most_inputs + 1);
    const double steepness = log_uniform(d->random, 0.3, 3) /
                             sqrt(fmax((double)wanted * d->density, 1));

    /* Constant features come along without counting, since a stream may yet bring them to life. */
    int64_t count = 0;
    for (int64_t i = 0, n_varying = 0; i < n_features && n_varying < wanted; i++) {
        const int64_t pick = i + nn__random_below(d->random, n_features - i);
        const int64_t feature = d->features[pick];
        d->features[pick] = d->features[i];
        d->features[i] = feature;
        const bool varies = d->scaler->scaling.gain[feature] != 0;
        if (varies || count - n_varying < wanted)
            unit[count++] = (nn__entry){feature, steepness * nn__random_normal(d->random)};
        n_varying += varies;
    }
    nn__sort_entries(unit, count);
    *bias = -project(d, unit, count, nn__random_below(d->random, d->n_rows));
    return count;
}

/* Sets d->difference to row b less row a, and returns its squared length. */
static double subtract_rows(const drawing *d, int64_t a, int64_t b, int64_t *count)
{
    const nn__entry *entries = d->rows.entries;
    const int64_t a_end = d->rows.starts[a + 1];
    const int64_t b_end = d->rows.starts[b + 1];
    double square = 0;
    *count = 0;
    for (int64_t i = d->rows.starts[a], j = d->rows.starts[b]; i < a_end || j < b_end;) {
        const int64_t index = nn__min(i < a_end ? entries[i].index : INT64_MAX,
                                      j < b_end ? entries[j].index : INT64_MAX);
        double value = j < b_end && entries[j].index == index ? entries[j++].value : 0;
        value -= i < a_end && entries[i].index == index ? entries[i++].value : 0;
        if (value != 0)
            d->difference[(*count)++] = (nn__entry){index, value};
        square += value * value;
    }
    return square;
}

/* Of a few rows whose targets differ from row a's, the one towards which they change fastest. */
static int64_t choose_partner(const drawing *d, int64_t a)
{
    int64_t best = a;
    double best_slope = 0;
    const int candidates = (int)CANDIDATES;
    for (int tries = 0, n_found = 0; tries < MOST_TRIES && n_found < candidates; tries++) {
        const int64_t b = nn__random_below(d->random, d->n_rows);
        double change = 0;
        for (int64_t t = 0; t < d->targets.cols; t++)
            change += fabs(nn__grid_row(d->targets, a)[t] - nn__grid_row(d->targets, b)[t]);
        if (change == 0)
            continue;
        int64_t count = 0;
        const double square = subtract_rows(d, a, b, &count);
        n_found++;
        if (count > 0 && change * change > best_slope * square) {
            best_slope = change * change / square;
            best = b;
        }
    }
    return best;
}

static int64_t draw_between_rows(const drawing *d, nn__entry *unit, double *bias)
{
    const int64_t a = nn__random_below(d->random, d->n_rows);
    const int64_t b = choose_partner(d, a);
    int64_t n_different = 0;
    subtract_rows(d, a, b, &n_different);

    /* A random choice of the features in which they differ, kept in order. */
    const int64_t wanted = nn__min(n_different, d->most_inputs);
    double square = 0;
    for (int64_t k = 0, count = 0; count < wanted; k++) {
        if (nn__random_below(d->random, n_different - k) < wanted - count) {
            unit[count++] = d->difference[k];
            square += d->difference[k].value * d->difference[k].value;
        }
    }
    if (!(square > 1e-12 && square < 1e12))
        return draw_through_a_row(d, unit, bias);

    const double rise = log_uniform(d->random, 1, 4);
    for (int64_t k = 0; k < wanted; k++)
        unit[k].value *= rise / square;
    *bias = -(project(d, unit, wanted, a) + project(d, unit, wanted, b)) / 2;
    return wanted;
}

static nn_status store_units(nn__fitted *fitted, nn__sparse units, const double *biases,
                             int64_t n_units)
{
    const nn__network *network = &fitted->network;
    nn__arena *arena = &fitted->arena;
    nn__layer *layer = network->layers;
    const int64_t n_features = network->scaler.n_features;
    const int64_t n_entries = units.starts[n_units];
    const bool is_sparse = n_features >= 128 && 4 * n_entries < n_features * n_units;

    if (is_sparse) {
        for (int64_t e = 0; network->kernels->type == NN_F32 && e < n_entries; e++)
            units.entries[e].value = (float)units.entries[e].value;
        *layer = nn__layer_create_sparse(arena, network->kernels, n_features, n_units,
                                         nn__copy_lists(arena, units, n_units));
    } else {
        *layer = nn__layer_create(arena, network->kernels, n_features, n_units);
    }
    NN__TRY(arena->status);
    for (int64_t j = 0; j < n_units; j++) {
        for (int64_t e = units.starts[j]; !is_sparse && e < units.starts[j + 1]; e++)
            nn__layer_put(layer, units.entries[e].index, j, units.entries[e].value);
        nn__layer_put(layer, nn__bias_row(layer), j, biases[j]);
    }
    return NN_OK;
}

static nn_status draw_from_data(nn__arena *scratch, nn__fitted *fitted, const nn__dataset *data,
                                int64_t n_units)
{
    const nn__block *mark = scratch->newest;
    drawing d;
    NN__TRY(open_drawing(scratch, fitted, data, n_units, &d));
    nn__sparse units = {.starts = NN__NEW(scratch, int64_t, n_units + 1)};
    units.entries = nn__allocate(scratch, n_units, 2 * (d.most_inputs + 1), sizeof(nn__entry));
    double *biases = NN__NEW(scratch, double, n_units);
    NN__TRY(scratch->status);

    /* The logistic function is tanh at half the steepness. */
    const double gain = fitted->network.activation == NN__SIGMOID ? 2 : 1;
    for (int64_t j = 0; j < n_units; j++) {
        nn__entry *unit = units.entries + units.starts[j];
        const int64_t count = j % 2 == 0 ? draw_between_rows(&d, unit, &biases[j])
                                         : draw_through_a_row(&d, unit, &biases[j]);
        for (int64_t k = 0; k < count; k++)
            unit[k].value *= gain;
        biases[j] *= gain;
        units.starts[j + 1] = units.starts[j] + count;
    }
    NN__TRY(store_units(fitted, units, biases, n_units));
    nn__arena_rewind(scratch, mark);
    return NN_OK;
}

static void draw_blindly(const nn__layer *layer, bool is_normal, nn__random *random)
{
    const double deviation = 1 / sqrt((double)layer->n_inputs);
    for (int64_t j = 0; j < layer->n_units; j++)
        for (int64_t i = 0; i <= layer->n_inputs; i++)
            nn__layer_put(layer, i, j,
                          is_normal
                              ? nn__random_normal(random) * (i < layer->n_inputs ? deviation : 1)
                              : 2 * nn__random_uniform(random) - 1);
}

nn_status nn__elm_create_layers(nn__job *job, nn__fitted *fitted, const nn__dataset *data)
{
    const nn__options *options = job->options;
    const nn__layer *given = job->model->given.layers;
    nn__network *network = &fitted->network;
    int64_t n_units = given ? given->n_units : choose_units(data);
    if (options->hidden.count > 0)
        n_units = options->hidden.units[0];

    network->n_layers = 2;
    network->layers = NN__NEW(&fitted->arena, nn__layer, 2);
    NN__TRY(fitted->arena.status);
    network->layers[1] =
        nn__layer_create(&fitted->arena, network->kernels, n_units, nn__dataset_outputs(data));
    if (!given && options->init == NN__INIT_DATA)
        return draw_from_data(&job->scratch, fitted, data, n_units);

    NN__TRY(nn__check_layer_size(data->x.cols, n_units));
    network->layers[0] = nn__layer_create(&fitted->arena, network->kernels, data->x.cols, n_units);
    NN__TRY(fitted->arena.status);
    if (given)
        return nn__network_adopt_layer(&job->scratch, network, 0, given);
    draw_blindly(network->layers, options->init == NN__INIT_NORMAL, &fitted->state.random);
    return NN_OK;
}
