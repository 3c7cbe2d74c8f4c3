/* A hidden layer drawn with the data in view. Every unit passes through or between training rows,
 * and is of one of three sorts:
 *
 *   a few random features, at a random steepness;
 *   where features are few, a direction in which a pilot fit says that the targets change;
 *   where they are many, some of those in which two rows with different targets differ. */
#include "train/elm/draw.h"

#include "train/elm/pilot.h"

#include <math.h>

/* Each of these buys better units with a slower draw, or a slower layer. */
enum {
    POOL_ROWS = 1024,       /* the rows that the draws look at */
    FAN_IN = 32,            /* the most features that are not 0 for a unit, in a typical row */
    MOST_ENTRIES = 1 << 22, /* bounds the fan-in on very sparse data */
    PILOT_FEATURES = 127,   /* the most for which a pilot is fitted */
    PILOT_TARGETS = 256,
    MIXED_SLOPES = 4, /* the pilot's gradients in one unit */
    SPREAD_ROWS = 16, /* that set a unit's steepness */
    CANDIDATES = 4,   /* for a row's partner, found in at most MOST_TRIES */
    MOST_TRIES = 64
};

typedef struct drawing {
    const nn__encoder *encoder;
    nn__random *random;
    int64_t n_all_rows, n_rows; /* of the data, and of the pool */
    nn__sparse rows;            /* scaled */
    nn__grid targets, slopes;
    int64_t n_varying; /* features that are not constant */
    double density;    /* the share of those that are not 0 in a row */
    int64_t most_inputs;
    int64_t *features;     /* all of them, in an order that keeps changing */
    nn__entry *difference; /* of two rows */
} drawing;

/* A flag always does. */
static bool varies(const drawing *d, int64_t value)
{
    return value >= d->encoder->n_features || nn__column_varies(d->encoder, value);
}

static nn_status open_drawing(nn__arena *arena, nn__fitted *fitted, const nn__dataset *data,
                              int64_t n_units, drawing *d)
{
    const nn__predictor *predictor = &fitted->predictor;
    const nn__kernels *doubles = nn__kernels_for(NN_F64);
    const int64_t n_features = nn__n_values(&predictor->encoder);
    *d = (drawing){.encoder = &predictor->encoder, .random = &fitted->learner->random};
    d->n_all_rows = data->n_weighted_rows;
    d->n_rows = nn__min(data->n_weighted_rows, POOL_ROWS);
    if (data->tiles != NN__SPARSE_TILES)
        d->n_rows = nn__min(d->n_rows, nn__max(MOST_ENTRIES / n_features, 16));
    int64_t *sample = NN__NEW(arena, int64_t, d->n_rows);
    nn__reader reader =
        nn__reader_create(arena, &data->x, doubles, d->encoder, d->n_rows, NN__SPARSE_TILES);
    d->targets = nn__grid_create(arena, d->n_rows, nn__dataset_outputs(data));
    d->features = NN__NEW(arena, int64_t, n_features);
    d->difference = NN__NEW(arena, nn__entry, n_features);
    NN__TRY(arena->status);

    const nn__rows rows = nn__sample_rows(data, d->random, 0, sample, d->n_rows);
    nn__read(&reader, rows);
    nn__read_targets(data, rows, predictor->output.targets, doubles, d->targets.values,
                     d->targets.stride);
    d->rows = reader.tile.sparse;
    for (int64_t j = 0; j < n_features; j++) {
        d->features[j] = j;
        d->n_varying += varies(d, j);
    }
    const double n_values = (double)(d->n_rows * nn__max(d->n_varying, 1));
    d->density = fmax((double)d->rows.starts[d->n_rows], 1) / n_values;
    d->most_inputs =
        (int64_t)fmin(FAN_IN / d->density, fmax((double)MOST_ENTRIES / (double)n_units, FAN_IN));
    d->most_inputs = nn__clamp(d->n_varying, 1, d->most_inputs);
    return NN_OK;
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

/* The three draws fill `unit` and `bias`, and return the number of inputs. */
static int64_t draw_through_a_row(const drawing *d, nn__entry *unit, double *bias)
{
    const int64_t n_features = nn__n_values(d->encoder);
    const double fewest = fmin(1 / d->density, (double)d->most_inputs);
    const int64_t wanted = (int64_t)nn__random_scale(d->random, fewest, (double)d->most_inputs + 1);
    const double steepness =
        nn__random_scale(d->random, 0.5, 4) / sqrt(fmax((double)wanted * d->density, 1));

    /* Constant features come along without counting, since a stream may yet bring them to life. */
    int64_t count = 0;
    for (int64_t i = 0, n_varying = 0; i < n_features && n_varying < wanted; i++) {
        const int64_t pick = i + nn__random_below(d->random, n_features - i);
        const int64_t feature = d->features[pick];
        d->features[pick] = d->features[i];
        d->features[i] = feature;
        if (varies(d, feature) || count - n_varying < wanted)
            unit[count++] = (nn__entry){feature, steepness * nn__random_normal(d->random)};
        n_varying += varies(d, feature);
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
    for (int tries = 0, n_found = 0; tries < MOST_TRIES && n_found < CANDIDATES; tries++) {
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

    const double rise = nn__random_scale(d->random, 1, 4);
    for (int64_t k = 0; k < wanted; k++)
        unit[k].value *= rise / square;
    *bias = -(project(d, unit, wanted, a) + project(d, unit, wanted, b)) / 2;
    return wanted;
}

/* A random mix of a few rows' slopes, scaled by how far the rows spread along it. */
static int64_t draw_along_slopes(const drawing *d, nn__entry *unit, double *bias)
{
    const int64_t n_features = nn__n_values(d->encoder);
    /* The fewer rows for each feature, the less the pilot is trusted over a direction at random. */
    const double doubt = sqrt(20.0 * MIXED_SLOPES / (double)d->n_all_rows);
    for (int64_t j = 0; j < n_features; j++)
        unit[j] = (nn__entry){j, doubt * nn__random_normal(d->random)};
    for (int k = 0; k < MIXED_SLOPES; k++) {
        const double *slope = nn__grid_row(d->slopes, nn__random_below(d->random, d->n_rows));
        const double share = nn__random_normal(d->random);
        for (int64_t j = 0; j < n_features; j++)
            unit[j].value += share * slope[j];
    }
    /* The mean distance between rows, which wild values sway less than they would a deviation. */
    const double anchor = project(d, unit, n_features, nn__random_below(d->random, d->n_rows));
    double spread = 0;
    for (int k = 0; k < SPREAD_ROWS; k++)
        spread +=
            fabs(project(d, unit, n_features, nn__random_below(d->random, d->n_rows)) - anchor) /
            SPREAD_ROWS;
    if (!(spread > 1e-6 && spread < 1e6))
        return draw_through_a_row(d, unit, bias);

    const double steepness = nn__random_scale(d->random, 0.5, 2) / spread;
    for (int64_t j = 0; j < n_features; j++)
        unit[j].value *= steepness;
    *bias = -steepness * anchor;
    return n_features;
}

static nn_status run_pilot(nn__arena *arena, drawing *d, int64_t n_units)
{
    const nn__grid x = nn__grid_create(arena, d->n_rows, nn__n_values(d->encoder));
    d->slopes = nn__grid_create(arena, x.rows, x.cols);
    NN__TRY(arena->status);
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t e = d->rows.starts[i]; e < d->rows.starts[i + 1]; e++)
            nn__grid_row(x, i)[d->rows.entries[e].index] = d->rows.entries[e].value;
    return nn__pilot_slopes(arena, d->random, x, d->targets, n_units, d->slopes);
}

nn_status nn__draw_units(nn__arena *arena, nn__fitted *fitted, const nn__dataset *data,
                         int64_t n_units, nn__sparse *units, double *biases)
{
    drawing d;
    NN__TRY(open_drawing(arena, fitted, data, n_units, &d));
    const bool is_narrow =
        nn__n_values(d.encoder) <= PILOT_FEATURES && d.targets.cols <= PILOT_TARGETS;
    if (is_narrow)
        NN__TRY(run_pilot(arena, &d, n_units));
    units->starts = NN__NEW(arena, int64_t, n_units + 1);
    units->entries =
        nn__allocate(arena, n_units, is_narrow ? nn__n_values(d.encoder) : 2 * (d.most_inputs + 1),
                     sizeof(nn__entry));
    NN__TRY(arena->status);

    /* The logistic function is tanh at half the steepness. */
    const double gain = fitted->predictor.layers->activation == NN__SIGMOID ? 2 : 1;
    for (int64_t j = 0; j < n_units; j++) {
        nn__entry *unit = units->entries + units->starts[j];
        int64_t count = 0;
        if (j % (is_narrow ? 4 : 2) == 1)
            count = draw_through_a_row(&d, unit, &biases[j]);
        else
            count = is_narrow ? draw_along_slopes(&d, unit, &biases[j])
                              : draw_between_rows(&d, unit, &biases[j]);
        for (int64_t k = 0; k < count; k++)
            unit[k].value *= gain;
        biases[j] *= gain;
        units->starts[j + 1] = units->starts[j] + count;
    }
    return NN_OK;
}
