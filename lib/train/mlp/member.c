#include "train/mlp/member.h"

/* A curve's parameters are its steps from knot to knot, so shrinking them makes it smooth. These
 * are the deviations that they and the rows of levels start with. */
static const double step_deviation = 0.8;
static const double level_deviation = 0.1;

int64_t nn__count_blocks(const nn__predictor *predictor)
{
    int64_t count =
        predictor->n_layers + (predictor->encoder.tables.n_learnt > 0 ? NN__LEVELS_BLOCK : 0);
    NN__FOR_EACH_TABLE (table, &predictor->encoder.tables)
        count += nn__has_learnt_levels(table);
    return count;
}

static void set_shapes(const nn__predictor *predictor, nn__layer *blocks)
{
    const int64_t n_members = predictor->encoder.tables.n_members;
    const int64_t last = predictor->n_layers - 1;
    const nn__layer empty = {predictor->kernels, .n_groups = 1};
    for (int64_t i = 0; i <= last; i++) {
        const nn__layer *layer = &predictor->layers[i];
        blocks[i] = empty;
        blocks[i].activation = layer->activation;
        blocks[i].n_inputs = layer->n_inputs / (i == last ? n_members : 1);
        blocks[i].n_units = layer->n_units / (i == last ? 1 : n_members);
    }
    if (predictor->encoder.tables.n_learnt == 0)
        return;
    nn__layer *learnt = blocks + predictor->n_layers;
    nn__layer *curves = &learnt[NN__CURVES_BLOCK];
    nn__layer *levels = &learnt[NN__LEVELS_BLOCK];
    learnt[NN__GAINS_BLOCK] = *curves = empty;
    learnt[NN__GAINS_BLOCK].n_units = blocks[0].n_inputs;
    NN__FOR_EACH_TABLE (table, &predictor->encoder.tables) {
        if (nn__has_curves(table)) {
            curves->n_inputs = nn__max(curves->n_inputs, table->n_keys);
            curves->n_units += table->width;
        } else if (nn__has_learnt_levels(table)) {
            *levels = empty;
            levels->n_inputs = table->n_rows;
            levels++->n_units = table->width;
        }
    }
}

nn__layer *nn__block_shapes(nn__arena *arena, const nn__predictor *predictor)
{
    const int64_t n_blocks = nn__count_blocks(predictor);
    nn__layer *shapes = NN__NEW(arena, nn__layer, predictor->encoder.tables.n_members * n_blocks);
    for (int64_t m = 0; shapes && m < predictor->encoder.tables.n_members; m++)
        set_shapes(predictor, shapes + m * n_blocks);
    return shapes;
}

/* Where value k of a row of a table lies, for one member. */
static int64_t place_in(const nn__table *table, int64_t n_members, int64_t row, int64_t k,
                        int64_t member)
{
    return (row * table->width + k) * n_members + member;
}

/* The inverse of the kernel sum_steps, for one curve. Each knot stands for as many rows, so the
 * share of step k is that of the knots from k on. The first step is the curve's mean. */
static void take_curve(const nn__predictor *predictor, const nn__table *table, int64_t k,
                       int64_t index, const nn__member *member, int64_t col)
{
    const nn__layer *steps = &member->blocks[member->n_layers + NN__CURVES_BLOCK];
    const double n_inner = (double)nn__max(table->n_keys - 2, 1);
    const double scale = 1 / sqrt(n_inner);
    double before = 0;
    double mean = 0;
    for (int64_t row = 0; row <= table->n_keys; row++) {
        const double value =
            nn__get(predictor->kernels, table->learnt,
                    place_in(table, predictor->encoder.tables.n_members, row, k, index));
        if (row == table->n_keys) {
            nn__layer_put(steps, steps->n_inputs, col, value);
            break;
        }
        const double share = row == 0 ? 0 : (double)(table->n_keys - 1 - row) / n_inner;
        nn__layer_put(&member->shares, row, col, share);
        nn__layer_put(steps, row, col, (value - before) / scale);
        mean += (row == 0 ? 1 : share) * (value - before) / scale;
        before = value;
    }
    nn__layer_put(steps, 0, col, mean);
    nn__layer_put(&member->shares, steps->n_inputs, col, scale);
}

static void take_learnt_values(const nn__predictor *predictor, int64_t index,
                               const nn__member *member)
{
    const nn__layer *learnt = member->blocks + member->n_layers;
    const nn__layer *levels = &learnt[NN__LEVELS_BLOCK];
    for (int64_t j = 0; j < learnt[NN__GAINS_BLOCK].n_units; j++)
        nn__layer_put(&learnt[NN__GAINS_BLOCK], 0, j, 1);
    int64_t col = 0;
    NN__FOR_EACH_TABLE (table, &predictor->encoder.tables) {
        for (int64_t k = 0; nn__has_curves(table) && k < table->width; k++)
            take_curve(predictor, table, k, index, member, col++);
        for (int64_t row = 0; nn__has_learnt_levels(table) && row < table->n_rows; row++)
            for (int64_t k = 0; k < table->width; k++)
                nn__layer_put(
                    levels, row, k,
                    nn__get(predictor->kernels, table->learnt,
                            place_in(table, predictor->encoder.tables.n_members, row, k, index)));
        levels += nn__has_learnt_levels(table);
    }
}

nn_status nn__member_open(nn__arena *arena, const nn__fitted *fitted, int64_t index,
                          nn__member *member)
{
    const nn__predictor *predictor = &fitted->predictor;
    const int64_t n_members = predictor->encoder.tables.n_members;
    const int64_t last = predictor->n_layers - 1;
    *member = (nn__member){predictor->n_layers, .n_blocks = nn__count_blocks(predictor)};
    member->blocks = NN__NEW(arena, nn__layer, member->n_blocks);
    NN__TRY(arena->status);
    set_shapes(predictor, member->blocks);
    for (int64_t i = 0; i < member->n_blocks; i++) {
        nn__layer *block = &member->blocks[i];
        if (i < last || (i == last && n_members == 1))
            block->packed =
                nn__at(block->kernels, predictor->layers[i].packed, index * nn__packed_size(block));
        else
            block->packed = nn__allocate(arena, 1, nn__packed_size(block), block->kernels->size);
        if (i == member->n_layers + NN__CURVES_BLOCK)
            member->shares =
                nn__layer_create(arena, block->kernels, block->n_inputs, block->n_units);
    }
    NN__TRY(arena->status);
    if (nn__has_learnt_inputs(member))
        take_learnt_values(predictor, index, member);

    /* The predictor's scores are the mean of the members'. */
    const nn__layer *mean = &predictor->layers[last];
    const nn__layer *own = &member->blocks[last];
    const nn__layer *offsets = ((const nn__mlp *)fitted->learner->state)->offsets;
    for (int64_t j = 0; n_members > 1 && j < own->n_units; j++) {
        for (int64_t i = 0; i < own->n_inputs; i++)
            nn__layer_put(own, i, j,
                          (double)n_members * nn__layer_get(mean, index * own->n_inputs + i, j));
        nn__layer_put(own, own->n_inputs, j,
                      nn__layer_get(mean, mean->n_inputs, j) + nn__layer_get(offsets, index, j));
    }
    return NN_OK;
}

/* Glorot's uniform draw. Biases get one too, so that the units' planes do not all cross at 0. */
static void draw_layer(const nn__layer *layer, nn__random *random)
{
    const double bound = sqrt(6 / (double)(layer->n_inputs + layer->n_units));
    for (int64_t first = 0; first < layer->n_units; first += 8)
        for (int64_t i = 0; i <= layer->n_inputs; i++)
            for (int64_t j = first; j < nn__min(first + 8, layer->n_units); j++)
                nn__layer_put(layer, i, j, bound * (2 * nn__random_uniform(random) - 1));
}

void nn__member_draw(const nn__predictor *predictor, const nn__member *member, nn__random *random)
{
    /* An output layer of zeros starts at the targets' mean, and keeps to a constant one. A plain
     * classifier may be deep and narrow, and needs a gradient from its first step. */
    const bool draws_last = predictor->output.task != NN__REGRESS && !nn__has_learnt_inputs(member);
    for (int64_t i = 0; i < member->n_layers - !draws_last; i++)
        draw_layer(&member->blocks[i], random);
    if (!nn__has_learnt_inputs(member))
        return;

    /* Curves are level beyond the outermost values, and rare levels start at 0. */
    const nn__layer *learnt = member->blocks + member->n_layers;
    const nn__layer *levels = &learnt[NN__LEVELS_BLOCK];
    int64_t col = 0;
    NN__FOR_EACH_TABLE (table, &predictor->encoder.tables) {
        for (int64_t k = 0; nn__has_curves(table) && k < table->width; k++, col++)
            for (int64_t row = 2; row < table->n_keys - 1; row++)
                nn__layer_put(&learnt[NN__CURVES_BLOCK], row, col,
                              step_deviation * nn__random_normal(random));
        for (int64_t row = 1; nn__has_learnt_levels(table) && row < table->n_rows; row++)
            for (int64_t k = 0; k < table->width; k++)
                nn__layer_put(levels, row, k, level_deviation * nn__random_normal(random));
        levels += nn__has_learnt_levels(table);
    }
}

static nn_status put_learnt_values(nn__arena *scratch, const nn__member *member, int64_t index,
                                   const nn__predictor *predictor)
{
    const nn__layer *learnt = member->blocks + member->n_layers;
    const nn__layer *steps = &learnt[NN__CURVES_BLOCK];
    const nn__layer *levels = &learnt[NN__LEVELS_BLOCK];
    const nn__layer values =
        nn__layer_create(scratch, predictor->kernels, steps->n_inputs + 1, steps->n_units);
    NN__TRY(scratch->status);
    const nn__curves curves = nn__curves_of(member);
    nn__training_for(predictor->kernels->type)->sum_steps(&curves, steps->packed, values.packed);

    int64_t col = 0;
    NN__FOR_EACH_TABLE (table, &predictor->encoder.tables) {
        for (int64_t row = 0; row < table->n_rows; row++)
            for (int64_t k = 0; k < table->width; k++)
                nn__put(predictor->kernels, table->learnt,
                        place_in(table, predictor->encoder.tables.n_members, row, k, index),
                        nn__has_curves(table)
                            ? nn__layer_get(&values, row < table->n_keys ? row : steps->n_inputs,
                                            col + k)
                            : nn__layer_get(levels, row, k));
        col += nn__has_curves(table) ? table->width : 0;
        levels += nn__has_learnt_levels(table);
    }
    const nn__layer *first = member->blocks;
    for (int64_t i = 0; i < first->n_inputs; i++)
        for (int64_t j = 0; j < first->n_units; j++)
            nn__layer_put(first, i, j,
                          nn__layer_get(first, i, j) *
                              nn__layer_get(&learnt[NN__GAINS_BLOCK], 0, i));
    return NN_OK;
}

nn_status nn__members_close(nn__arena *scratch, const nn__member *members, const nn__fitted *fitted)
{
    const nn__predictor *predictor = &fitted->predictor;
    const int64_t n_members = predictor->encoder.tables.n_members;
    for (int64_t m = 0; nn__has_learnt_inputs(members) && m < n_members; m++)
        NN__TRY(put_learnt_values(scratch, &members[m], m, predictor));

    const int64_t last = predictor->n_layers - 1;
    const int64_t n_hidden = members->blocks[last].n_inputs;
    const nn__layer *mean = &predictor->layers[last];
    const nn__layer *offsets = ((const nn__mlp *)fitted->learner->state)->offsets;
    for (int64_t j = 0; n_members > 1 && j < mean->n_units; j++) {
        double bias = 0;
        for (int64_t m = 0; m < n_members; m++) {
            for (int64_t i = 0; i < n_hidden; i++)
                nn__layer_put(mean, m * n_hidden + i, j,
                              nn__layer_get(&members[m].blocks[last], i, j) / (double)n_members);
            bias += nn__layer_get(&members[m].blocks[last], n_hidden, j) / (double)n_members;
        }
        nn__layer_put(mean, mean->n_inputs, j, bias);
        for (int64_t m = 0; m < n_members; m++)
            nn__layer_put(offsets, m, j,
                          nn__layer_get(&members[m].blocks[last], n_hidden, j) - bias);
    }
    return NN_OK;
}
