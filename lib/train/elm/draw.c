/* A unit that is drawn with the data in view passes through or between rows, and is of one sort:
 *
 *   a few random inputs, at a random steepness;
 *   where inputs are few, a direction in which the pilot says that the targets change;
 *   where they are many, some of those in which two rows with different targets differ;
 *   radial, around a point between two rows that lie close together. */
#include "train/elm/draw.h"

/* Each of these buys better units with a slower draw, or a slower layer. */
enum {
    FAN_IN = 32,            /* the most inputs that are not 0 for a unit, in a typical row */
    MOST_ENTRIES = 1 << 22, /* bounds the fan-in on very sparse data */
    OWN_SLOPE = 2,          /* the weight of the slope at a unit's own row, beside */
    MIXED_SLOPES = 2,       /* ... those of other rows */
    SPREAD_ROWS = 16,       /* that set a unit's steepness */
    CANDIDATES = 4,         /* for a row's partner, found in at most MOST_TRIES */
    MOST_TRIES = 64
};

static int64_t any_row(const nn__pool *pool)
{
    return nn__random_below(pool->random, pool->targets.rows);
}

/* The share of a direction along slopes that is random. */
static double blindness(const nn__pool *pool)
{
    const double random = pool->doubt * pool->doubt * (double)pool->slopes.cols;
    return random / (random + OWN_SLOPE * OWN_SLOPE + MIXED_SLOPES);
}

/* Multiplies a steepness: gentle units in random directions would add little to a linear model. */
static double boldness(const nn__pool *pool)
{
    return 1 + 5 * blindness(pool);
}

/* The unit's weights times a row of the pool. */
static double project(const nn__pool *pool, const nn__entry *unit, int64_t n_inputs, int64_t row)
{
    const nn__entry *value = pool->rows.entries + pool->rows.starts[row];
    const nn__entry *end = pool->rows.entries + pool->rows.starts[row + 1];
    double sum = 0;
    for (int64_t k = 0; k < n_inputs; k++) {
        while (value < end && value->index < unit[k].index)
            value++;
        if (value < end && value->index == unit[k].index)
            sum += value->value * unit[k].value;
    }
    return sum;
}

/* The three draws of other than radial units fill `unit` and `bias`, and return the number of
 * inputs, which are below `end` or `count`. */
static int64_t draw_through_a_row(const nn__pool *pool, int64_t most_inputs, int64_t end,
                                  nn__entry *unit, double *bias)
{
    const nn__encoder *encoder = &pool->predictor->encoder;
    const int64_t n_features = nn__n_values(encoder);
    const double fewest = fmin(1 / pool->density, (double)most_inputs);
    const int64_t wanted = (int64_t)nn__random_scale(pool->random, fewest, (double)most_inputs + 1);
    const double steepness = nn__random_scale(pool->random, 0.5, 4) *
                             (pool->is_narrow ? 0.5 + boldness(pool) : 1) /
                             sqrt(fmax((double)wanted * pool->density, 1));

    /* Constant features come along without counting, since a stream may yet bring them to life. */
    int64_t count = 0;
    for (int64_t i = 0, n_varying = 0; i < n_features && n_varying < wanted; i++) {
        const int64_t pick = i + nn__random_below(pool->random, n_features - i);
        const int64_t feature = pool->inputs[pick];
        pool->inputs[pick] = pool->inputs[i];
        pool->inputs[i] = feature;
        if (feature >= end)
            continue;
        if (nn__value_varies(encoder, feature) || count - n_varying < wanted)
            unit[count++] = (nn__entry){feature, steepness * nn__random_normal(pool->random)};
        n_varying += nn__value_varies(encoder, feature);
    }
    nn__sort_entries(unit, count);
    *bias = -project(pool, unit, count, any_row(pool));
    return count;
}

/* Sets pool->difference to row b less row a, and returns its squared length. */
static double subtract_rows(const nn__pool *pool, int64_t a, int64_t b, int64_t *count)
{
    const nn__entry *entries = pool->rows.entries;
    const int64_t a_end = pool->rows.starts[a + 1];
    const int64_t b_end = pool->rows.starts[b + 1];
    double square = 0;
    *count = 0;
    for (int64_t i = pool->rows.starts[a], j = pool->rows.starts[b]; i < a_end || j < b_end;) {
        const int64_t index = nn__min(i < a_end ? entries[i].index : INT64_MAX,
                                      j < b_end ? entries[j].index : INT64_MAX);
        double value = j < b_end && entries[j].index == index ? entries[j++].value : 0;
        value -= i < a_end && entries[i].index == index ? entries[i++].value : 0;
        if (value != 0)
            pool->difference[(*count)++] = (nn__entry){index, value};
        square += value * value;
    }
    return square;
}

/* Of a few rows whose targets differ from row a's, the one towards which they change fastest. */
static int64_t choose_partner(const nn__pool *pool, int64_t a)
{
    int64_t best = a;
    double best_slope = 0;
    for (int tries = 0, n_found = 0; tries < MOST_TRIES && n_found < CANDIDATES; tries++) {
        const int64_t b = any_row(pool);
        double change = 0;
        for (int64_t t = 0; t < pool->targets.cols; t++)
            change += fabs(nn__grid_row(pool->targets, a)[t] - nn__grid_row(pool->targets, b)[t]);
        if (change == 0)
            continue;
        int64_t count = 0;
        const double square = subtract_rows(pool, a, b, &count);
        n_found++;
        if (count > 0 && change * change > best_slope * square) {
            best_slope = change * change / square;
            best = b;
        }
    }
    return best;
}

static int64_t draw_between_rows(const nn__pool *pool, int64_t most_inputs, nn__entry *unit,
                                 double *bias)
{
    const int64_t a = any_row(pool);
    const int64_t b = choose_partner(pool, a);
    int64_t n_different = 0;
    subtract_rows(pool, a, b, &n_different);

    /* A random choice of the features in which they differ, kept in order. */
    const int64_t wanted = nn__min(n_different, most_inputs);
    double square = 0;
    for (int64_t k = 0, count = 0; count < wanted; k++) {
        if (nn__random_below(pool->random, n_different - k) < wanted - count) {
            unit[count++] = pool->difference[k];
            square += pool->difference[k].value * pool->difference[k].value;
        }
    }
    if (!(square > 1e-12 && square < 1e12))
        return draw_through_a_row(pool, most_inputs, nn__n_values(&pool->predictor->encoder), unit,
                                  bias);

    const double rise = nn__random_scale(pool->random, 1, 4);
    for (int64_t k = 0; k < wanted; k++)
        unit[k].value *= rise / square;
    *bias = -(project(pool, unit, wanted, a) + project(pool, unit, wanted, b)) / 2;
    return wanted;
}

/* The slope at one row, and a random mix of others, scaled by how far the rows spread along it. */
static int64_t draw_along_slopes(const nn__pool *pool, int64_t most_inputs, int64_t count,
                                 double *weights, nn__entry *unit, double *bias)
{
    const int64_t own = any_row(pool);
    for (int64_t j = 0; j < count; j++)
        weights[j] = OWN_SLOPE * nn__grid_row(pool->slopes, own)[j] +
                     pool->doubt * sqrt(12) * (nn__random_uniform(pool->random) - 0.5);
    for (int k = 0; k < MIXED_SLOPES; k++) {
        const double *slope = nn__grid_row(pool->slopes, any_row(pool));
        const double share = nn__random_normal(pool->random);
        for (int64_t j = 0; j < count; j++)
            weights[j] += share * slope[j];
    }
    /* The mean distance between rows, which wild values sway less than they would a deviation. */
    const double anchor = nn__dot(weights, nn__grid_row(pool->x, own), count);
    double spread = 0;
    for (int k = 0; k < SPREAD_ROWS; k++)
        spread += fabs(nn__dot(weights, nn__grid_row(pool->x, any_row(pool)), count) - anchor) /
                  SPREAD_ROWS;
    if (!(spread > 1e-6 && spread < 1e6))
        return draw_through_a_row(pool, most_inputs, count, unit, bias);

    const double steepness = nn__random_scale(pool->random, 0.5, 2) * boldness(pool) / spread;
    for (int64_t j = 0; j < count; j++)
        unit[j] = (nn__entry){j, steepness * weights[j]};
    *bias = -steepness * anchor;
    return count;
}

/* Its width lies between the distance to a near row and that to a typical one. The centre is moved
 * a little at random, so that it is no training row even where the two are equal. */
static void draw_radial(const nn__pool *pool, nn__units *units)
{
    const int64_t a = any_row(pool);
    int64_t nearest = a;
    int64_t count = 0;
    double least = INFINITY;
    double typical = 1e-6;
    for (int k = 0; k < SPREAD_ROWS / 2; k++) {
        const int64_t b = any_row(pool);
        const double square = subtract_rows(pool, a, b, &count);
        typical += square / SPREAD_ROWS * 2;
        nearest = square > 0 && square < least ? b : nearest;
        least = nearest == b ? square : least;
    }
    subtract_rows(pool, a, nearest, &count);

    nn__entry *centre = nn__next_inputs(units);
    const double share = nn__random_scale(pool->random, 0.1, 0.5);
    const nn__entry *value = pool->rows.entries + pool->rows.starts[a];
    const nn__entry *end = pool->rows.entries + pool->rows.starts[a + 1];
    int64_t n_inputs = 0;
    for (const nn__entry *step = pool->difference;
         value < end || step < pool->difference + count;) {
        const int64_t index = nn__min(value < end ? value->index : INT64_MAX,
                                      step < pool->difference + count ? step->index : INT64_MAX);
        double x = value < end && value->index == index ? value++->value : 0;
        x += step < pool->difference + count && step->index == index ? share * step++->value : 0;
        centre[n_inputs++] = (nn__entry){index, x};
    }
    for (int64_t k = 0; k < n_inputs; k++)
        centre[k].value +=
            0.1 * sqrt(typical / (double)n_inputs) * (nn__random_uniform(pool->random) - 0.5);
    nn__units_add_radial(units, n_inputs, nn__random_scale(pool->random, 0.7, 6) / typical);
}

static void draw_directed(const nn__pool *pool, int64_t most_inputs, double *workspace,
                          nn__units *units)
{
    const int64_t activation = pool->predictor->layers->activation;
    nn__entry *unit = nn__next_inputs(units);
    double bias = 0;
    const nn__encoder *encoder = &pool->predictor->encoder;
    const int64_t end = nn__random_uniform(pool->random) < pool->effect_share
                            ? nn__n_values(encoder)
                            : encoder->tables.n_shared;
    const double unguided_share = pool->is_narrow ? 0.22 + 0.5 * blindness(pool) : 0.5;
    const int64_t count = nn__random_uniform(pool->random) < unguided_share
                              ? draw_through_a_row(pool, most_inputs, end, unit, &bias)
                          : pool->is_narrow
                              ? draw_along_slopes(pool, most_inputs, end, workspace, unit, &bias)
                              : draw_between_rows(pool, most_inputs, unit, &bias);
    /* The logistic function is tanh at half the steepness, and a sine needs a phase. */
    const double gain = activation == NN__SIGMOID ? 2 : 1;
    for (int64_t k = 0; k < count; k++)
        unit[k].value *= gain;
    nn__units_add(
        units, count,
        gain * bias + (activation == NN__SINE ? M_PI * nn__random_uniform(pool->random) : 0), 0);
}

nn_status nn__draw_units(nn__arena *arena, const nn__pool *pool, int64_t n_units,
                         const nn__units *links, double link_gain, nn__units *units)
{
    const bool is_radial = pool->predictor->layers->activation == NN__RBF;
    const double affordable = fmax((double)MOST_ENTRIES / (double)n_units, FAN_IN);
    const int64_t most_inputs =
        nn__clamp(pool->n_varying, 1, (int64_t)fmin(FAN_IN / pool->density, affordable));
    int64_t room = pool->is_narrow ? pool->slopes.cols : 2 * (most_inputs + 1);
    for (int64_t i = 0; is_radial && i < pool->targets.rows; i++)
        room = nn__max(room, 2 * (pool->rows.starts[i + 1] - pool->rows.starts[i]));
    *units = nn__units_create(arena, n_units + links->count,
                              n_units * room + links->inputs.starts[links->count]);
    double *workspace = NN__NEW(arena, double, pool->slopes.cols);
    NN__TRY(arena->status);

    while (units->count < n_units) {
        if (is_radial)
            draw_radial(pool, units);
        else
            draw_directed(pool, most_inputs, workspace, units);
    }
    /* Beside a link the inputs are scaled, and a random weight needs no more digits than a float's.
     * That shortens an export. */
    for (int64_t e = 0; links->count > 0 && e < units->inputs.starts[n_units]; e++)
        units->inputs.entries[e].value = (float)units->inputs.entries[e].value;
    for (int64_t j = 0; j < links->count; j++) {
        const bool is_effect = links->inputs.entries[links->inputs.starts[j]].index >=
                               pool->predictor->encoder.tables.n_shared;
        nn__units_add_copy(units, links, j, link_gain * (is_effect ? pool->effect_share : 1));
    }
    return NN_OK;
}

/* A radial unit's centre is drawn as a bias is. */
nn_status nn__draw_blindly(nn__job *job, nn__fitted *fitted, int64_t n_units)
{
    const int64_t n_inputs = nn__n_values(&fitted->predictor.encoder);
    const int64_t activation = fitted->predictor.layers->activation;
    nn__layer *layer = fitted->predictor.layers;
    NN__TRY(nn__check_layer_size(n_inputs, n_units));
    *layer = nn__layer_create(&fitted->arena, fitted->predictor.kernels, n_inputs, n_units);
    nn__layer_set_activation(&fitted->arena, layer, activation);
    NN__TRY(fitted->arena.status);

    nn__random *random = &fitted->learner->random;
    const bool is_normal = job->options->init == NN__INIT_NORMAL;
    const double sharpness = 1 / (double)n_inputs;
    const double scale = activation == NN__RBF ? 2 * sharpness
                         : is_normal           ? 1 / sqrt((double)n_inputs)
                                               : 1;
    for (int64_t j = 0; j < n_units; j++) {
        double square = 0;
        for (int64_t i = 0; i <= n_inputs; i++) {
            const double x =
                is_normal ? nn__random_normal(random) : 2 * nn__random_uniform(random) - 1;
            nn__layer_put(layer, i, j,
                          i < n_inputs            ? scale * x
                          : activation == NN__RBF ? -sharpness * square
                                                  : x);
            square += x * x;
        }
        if (activation == NN__RBF)
            nn__put(layer->kernels, layer->sharpness, j, sharpness);
    }
    return NN_OK;
}
