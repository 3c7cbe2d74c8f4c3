/* A step has two halves. In the first, each part takes some rows forward and back. In the second,
 * each part takes some of the weights, sums their gradient over all the rows, and updates them. */
#include "train/mlp/backprop.h"

/* A larger batch is taken in chunks, so memory does not grow with it. */
enum { CHUNK_ROWS = 512 };

struct nn__layer_tiles {
    int64_t stride;
    void *outputs;
    void *smooth;         /* what the slope is taken from: the outputs, or tanh in place of sign */
    void *deltas;         /* the loss's gradient at the layer's sums */
    nn__layer transposed; /* of the weights, for the backward product */
};

/* The units of a layer that one part updates: whole panels. */
typedef struct share {
    int64_t first, count;
} share;

static nn__panels columns_from(const nn__layer *layer, int64_t row, int64_t unit)
{
    nn__panels panels = nn__layer_panels(layer);
    panels.values = nn__at(layer->kernels, layer->packed, nn__packed_offset(layer, row, unit));
    return panels;
}

static void transpose_weights(const nn__layer *layer, const nn__layer_tiles *tiles, share units)
{
    if (tiles->transposed.n_units > 0) /* a first layer on fixed inputs has no backward product */
        layer->kernels->transpose(columns_from(layer, 0, units.first), layer->n_inputs, units.count,
                                  columns_from(&tiles->transposed, units.first, 0));
}

static void create_tiles(nn__arena *arena, const nn__backprop *b, int64_t index)
{
    const nn__kernels *kernels = b->predictor->kernels;
    const nn__layer *layer = &b->member->blocks[index];
    const bool is_output = index == b->predictor->n_layers - 1;
    nn__layer_tiles *tiles = &b->tiles[index];

    tiles->stride = nn__stride(kernels, layer->n_units);
    tiles->outputs = nn__allocate(arena, b->chunk_rows, tiles->stride, kernels->size);
    tiles->smooth = tiles->deltas = tiles->outputs;
    if (!is_output)
        tiles->deltas = nn__allocate(arena, b->chunk_rows, tiles->stride, kernels->size);
    if (layer->activation == NN__SIGN)
        tiles->smooth = nn__allocate(arena, b->chunk_rows, tiles->stride, kernels->size);
    if (index > 0 || nn__has_learnt_inputs(b->member))
        tiles->transposed = nn__layer_create(arena, kernels, layer->n_units, layer->n_inputs);
}

static nn_status create_inputs(nn__arena *arena, nn__cells cells, nn__backprop *b)
{
    const nn__kernels *kernels = b->predictor->kernels;
    const int64_t n_inputs = b->member->blocks->n_inputs;
    const int64_t rows = b->chunk_rows;
    if (nn__has_learnt_inputs(b->member)) {
        b->inputs = (nn__tile){rows, .stride = nn__stride(kernels, n_inputs + NN__MAX_TABLE_WIDTH)};
        b->inputs.values = nn__allocate(arena, rows, b->inputs.stride, kernels->size);
        b->input_deltas = nn__allocate(arena, rows, b->inputs.stride, kernels->size);
        return nn__inputs_create(arena, &b->predictor->encoder.tables, b->member, b->gradients,
                                 cells, &b->inputs, &b->learnt);
    }
    if (b->data->tiles == NN__SPARSE_TILES) {
        b->touched = NN__NEW(arena, int64_t, n_inputs);
        b->is_touched = NN__NEW(arena, bool, n_inputs);
    }
    b->readers = NN__NEW(arena, nn__reader, b->n_parts);
    NN__TRY(arena->status);
    for (int64_t i = 0; i < b->n_parts; i++)
        b->readers[i] = nn__reader_create(arena, &b->data->x, kernels, &b->predictor->encoder,
                                          i == 0 ? rows : rows / b->n_parts + 1, b->data->tiles);
    b->inputs = b->readers[0].tile;
    return arena->status;
}

nn_status nn__backprop_create(nn__arena *arena, nn__cells cells, int64_t batch_rows,
                              int64_t n_parts, nn__backprop *b)
{
    const nn__kernels *kernels = b->predictor->kernels;
    const int64_t rows = b->chunk_rows = nn__min(batch_rows, CHUNK_ROWS);
    b->n_parts =
        b->data->tiles == NN__SPARSE_TILES || nn__has_learnt_inputs(b->member) ? 1 : n_parts;
    b->weight_scale = (double)b->data->n_weighted_rows / b->data->total_weight;
    b->gradients = nn__layers_like(arena, b->member->blocks, b->member->n_blocks);
    b->tiles = NN__NEW(arena, nn__layer_tiles, b->member->n_layers);
    b->targets =
        nn__allocate(arena, rows, nn__stride(kernels, nn__n_outputs(b->predictor)), kernels->size);
    b->classes = NN__NEW(arena, int64_t, 2 * rows);
    b->weights = NN__NEW(arena, double, rows);
    b->losses = NN__NEW(arena, double, b->n_parts);
    NN__TRY(arena->status);
    for (int64_t i = 0; i < b->member->n_layers; i++)
        create_tiles(arena, b, i);
    NN__TRY(create_inputs(arena, cells, b));
    nn__backprop_refresh(b);
    return NN_OK;
}

void nn__backprop_refresh(const nn__backprop *b)
{
    for (int64_t i = 0; i < b->member->n_layers; i++)
        transpose_weights(&b->member->blocks[i], &b->tiles[i],
                          (share){0, b->member->blocks[i].n_units});
    if (nn__has_learnt_inputs(b->member))
        nn__inputs_refresh(&b->learnt);
}

/* ---- The first half: rows from `first` of the chunk ----------------------------------------- */

static void *rows_from(const nn__backprop *b, const nn__layer_tiles *tiles, void *tile,
                       int64_t first)
{
    return nn__at(b->predictor->kernels, tile, first * tiles->stride);
}

static void forward(const nn__backprop *b, nn__tile tile, int64_t first)
{
    const nn__predictor *predictor = b->predictor;
    for (int64_t i = 0; i < predictor->n_layers; i++) {
        const nn__layer_tiles *tiles = &b->tiles[i];
        nn__layer layer = b->member->blocks[i];
        const bool is_sign = layer.activation == NN__SIGN;
        layer.activation = is_sign ? NN__TANH : layer.activation;
        void *smooth = rows_from(b, tiles, tiles->smooth, first);
        void *outputs = rows_from(b, tiles, tiles->outputs, first);
        nn__layer_apply(&layer, &tile, NULL, smooth, tiles->stride);
        if (is_sign)
            predictor->kernels->activate(NN__SIGN, smooth, outputs, tile.rows * tiles->stride);
        tile.values = outputs;
        tile.stride = tiles->stride;
    }
}

static void count_right(const nn__backprop *b, const nn__tile *scores, const void *targets)
{
    const nn__predictor *predictor = b->predictor;
    int64_t *predicted = b->classes + b->chunk_rows;
    const bool is_softmax = predictor->output.labels.count > 2;
    if (is_softmax)
        nn__classes_of(predictor, scores, predicted);
    for (int64_t i = 0; i < scores->rows; i++) {
        bool is_right = !is_softmax || predicted[i] == b->classes[i];
        for (int64_t j = 0; !is_softmax && j < nn__n_outputs(predictor); j++)
            is_right &= (nn__tile_get(predictor->kernels, scores, i, j) > 0) ==
                        (nn__get(predictor->kernels, targets, i * scores->stride + j) > 0);
        *b->n_right += is_right * b->weights[i];
    }
}

/* Turns the scores into the output layer's deltas. */
static double compute_loss(const nn__backprop *b, nn__rows rows, int64_t first)
{
    const nn__predictor *predictor = b->predictor;
    const nn__layer_tiles *tiles = &b->tiles[predictor->n_layers - 1];
    const bool is_softmax = predictor->output.labels.count > 2;
    void *targets = rows_from(b, tiles, b->targets, first);

    nn__read_classes(b->data, rows, is_softmax ? b->classes + first : NULL, b->weights + first);
    for (int64_t i = first; i < first + rows.count; i++)
        b->weights[i] *= b->weight_scale;
    if (!is_softmax)
        nn__read_targets(b->data, rows, predictor->output.targets, predictor->kernels, targets,
                         tiles->stride);

    if (b->n_right)
        count_right(b, &(nn__tile){rows.count, tiles->outputs, .stride = tiles->stride}, targets);

    const int two_sided = predictor->output.task == NN__REGRESS ? NN__SQUARED : NN__LOGISTIC;
    return nn__training_for(predictor->kernels->type)
        ->loss(&(nn__loss){.kind = is_softmax ? NN__SOFTMAX : two_sided,
                           .rows = rows.count,
                           .cols = nn__n_outputs(predictor),
                           .stride = tiles->stride,
                           .scores = rows_from(b, tiles, tiles->outputs, first),
                           .targets = targets,
                           .classes = b->classes + first,
                           .weights = b->weights + first,
                           .doubt = b->update ? b->update->doubt : 0});
}

/* deltas[i - 1] = (deltas[i] W[i]') f'(z[i - 1]), and then on to the inputs if they are learnt. */
static void backward(const nn__backprop *b, int64_t n_rows, int64_t first)
{
    const nn__kernels *kernels = b->predictor->kernels;
    const bool learns_inputs = nn__has_learnt_inputs(b->member);
    for (int64_t i = b->member->n_layers - 1; i >= !learns_inputs; i--) {
        const nn__layer_tiles *above = &b->tiles[i];
        nn__product product = {.rows = n_rows,
                               .depth = above->transposed.n_inputs,
                               .cols = above->transposed.n_units,
                               .a = rows_from(b, above, above->deltas, first),
                               .a_row_stride = above->stride,
                               .a_depth_stride = 1,
                               .b = nn__layer_panels(&above->transposed),
                               .c = nn__row_major(kernels, b->input_deltas, b->inputs.stride)};
        if (i > 0) {
            const nn__layer_tiles *below = above - 1;
            const int activation = (int)b->member->blocks[i - 1].activation;
            product.c =
                nn__row_major(kernels, rows_from(b, below, below->deltas, first), below->stride);
            product.outputs = rows_from(b, below, below->smooth, first);
            product.activation = activation == NN__SIGN ? NN__TANH : activation;
        }
        kernels->multiply(&product);
    }
    if (learns_inputs)
        nn__training_for(kernels->type)
            ->scatter_inputs(&b->learnt.kernel,
                             &(nn__tile){n_rows, b->input_deltas, .stride = b->inputs.stride});
}

static void take_rows(void *context, int64_t part, int worker)
{
    (void)worker;
    const nn__backprop *b = context;
    const int64_t first = nn__part_start(b->chunk.count, part, b->n_parts);
    const int64_t count = nn__part_start(b->chunk.count, part + 1, b->n_parts) - first;
    const nn__rows rows = {b->chunk.index, b->chunk.first + first, count};

    if (nn__has_learnt_inputs(b->member)) {
        nn__training_for(b->predictor->kernels->type)
            ->gather_inputs(&b->learnt.kernel, rows, &b->inputs);
        forward(b, b->inputs, first);
    } else {
        nn__reader reader = b->readers[part];
        if (b->inputs.values)
            reader.tile.values = nn__at(reader.kernels, b->inputs.values, first * b->inputs.stride);
        nn__read(&reader, rows);
        forward(b, reader.tile, first);
    }
    b->losses[part] = compute_loss(b, rows, first);
    if (b->update)
        backward(b, count, first);
}

/* ---- The second half: a share of each layer's units ----------------------------------------- */

/* G = [inputs, 1]' deltas */
static void add_gradient(const nn__backprop *b, int64_t index, share units)
{
    static const float one_f32 = 1;
    static const double one_f64 = 1;
    const nn__kernels *kernels = b->predictor->kernels;
    const nn__layer_tiles *tiles = &b->tiles[index];
    const nn__layer *gradient = &b->gradients[index];
    nn__product product = {
        .rows = gradient->n_inputs,
        .depth = b->chunk.count,
        .cols = units.count,
        .a = index > 0 ? tiles[-1].outputs : b->inputs.values,
        .a_row_stride = 1,
        .a_depth_stride = index > 0 ? tiles[-1].stride : b->inputs.stride,
        .b = nn__row_major(kernels, nn__at(kernels, tiles->deltas, units.first), tiles->stride),
        .c = columns_from(gradient, 0, units.first),
        .accumulate = !b->is_first_chunk};
    if (product.a)
        kernels->multiply(&product);
    else
        nn__training_for(kernels->type)
            ->sparse_gradient(&b->inputs, product.b, units.count, product.c);

    product.rows = 1;
    product.a = kernels->type == NN_F32 ? (const void *)&one_f32 : (const void *)&one_f64;
    product.a_depth_stride = 0;
    product.c = columns_from(gradient, gradient->n_inputs, units.first);
    kernels->multiply(&product);
}

/* Moves a block as far as `n_steps` steps would shrink it. */
static void update_block(const nn__backprop *b, int64_t index, share units, int64_t n_steps)
{
    const nn__layer *block = &b->member->blocks[index];
    const nn__update *update = b->update;
    const nn__pace *pace = &update->paces[index];
    nn__step step = update->step;
    step.rate = pace->rate * update->of_rates * (n_steps > 1 ? fmin(sqrt((double)n_steps), 4) : 1);
    step.bias_rate = pace->bias_rate * update->of_rates;
    step.shrink = pace->shrink * update->of_shrinks * (double)n_steps;
    step.shrink /= 1 + step.shrink;
    step.n_inputs = block->n_inputs;
    step.n_panels = nn__ceil_div(units.count, block->kernels->panel);
    step.weights = columns_from(block, 0, units.first).values;
    step.gradient = columns_from(&b->gradients[index], 0, units.first).values;
    step.first_moment = columns_from(&b->first_moments[index], 0, units.first).values;
    if (b->second_moments)
        step.second_moment = columns_from(&b->second_moments[index], 0, units.first).values;
    /* The weights of an input that a sparse batch lacks stand still, moments and all. */
    step.touched = index == 0 ? b->touched : NULL;
    step.n_touched = b->n_touched;
    step.clears_gradient = index >= b->member->n_layers;
    nn__training_for(block->kernels->type)->step(&step);
}

/* A table of many levels gathers its gradient over several steps, to cost no more than their rows.
 */
static void update_learnt_inputs(const nn__backprop *b)
{
    nn__inputs_finish_gradient(&b->learnt, b->gradients);
    for (int64_t i = b->member->n_layers; i < b->member->n_blocks; i++) {
        const nn__layer *block = &b->member->blocks[i];
        const int64_t period = i < b->member->n_layers + NN__LEVELS_BLOCK
                                   ? 1
                                   : 1 + block->n_inputs / (8 * nn__max(b->chunk_rows, 32));
        if (b->update->number % period == 0 || b->update->is_last)
            update_block(b, i, (share){0, block->n_units}, (b->update->number - 1) % period + 1);
    }
    nn__inputs_refresh(&b->learnt);
}

static void take_weights(void *context, int64_t part, int worker)
{
    (void)worker;
    const nn__backprop *b = context;
    const int64_t panel = b->predictor->kernels->panel;
    for (int64_t i = 0; i < b->predictor->n_layers; i++) {
        /* Turning the parts from layer to layer spreads the odd panels among them. */
        const int64_t turn = (part + i) % b->n_parts;
        const int64_t n_units = b->member->blocks[i].n_units;
        const int64_t n_panels = nn__ceil_div(n_units, panel);
        const int64_t first = nn__part_start(n_panels, turn, b->n_parts) * panel;
        const int64_t end =
            nn__min(nn__part_start(n_panels, turn + 1, b->n_parts) * panel, n_units);
        if (first >= end)
            continue;
        add_gradient(b, i, (share){first, end - first});
        if (b->is_last_chunk) {
            update_block(b, i, (share){first, end - first}, 1);
            transpose_weights(&b->member->blocks[i], &b->tiles[i], (share){first, end - first});
        }
    }
    if (b->is_last_chunk && nn__has_learnt_inputs(b->member))
        update_learnt_inputs(b);
}

static void note_touched_inputs(nn__backprop *b)
{
    const nn__sparse *tile = &b->inputs.sparse;
    for (int64_t e = 0; e < tile->starts[b->chunk.count]; e++) {
        const int64_t feature = tile->entries[e].index;
        if (!b->is_touched[feature])
            b->touched[b->n_touched++] = feature;
        b->is_touched[feature] = true;
    }
}

static double run_chunks(nn__backprop *b, nn__rows rows, const nn__update *update, double *n_right)
{
    double loss = 0;
    b->update = update;
    b->n_right = n_right;
    for (int64_t done = 0; done < rows.count; done += b->chunk_rows) {
        b->inputs.rows = nn__min(b->chunk_rows, rows.count - done);
        b->chunk = (nn__rows){rows.index, rows.first + done, b->inputs.rows};
        nn__team_run(b->team, b->n_parts, take_rows, b);
        for (int64_t part = 0; part < b->n_parts; part++)
            loss += b->losses[part];
        if (!update)
            continue;

        if (b->touched)
            note_touched_inputs(b);
        b->is_first_chunk = done == 0;
        b->is_last_chunk = done + b->chunk_rows >= rows.count;
        nn__team_run(b->team, b->n_parts, take_weights, b);
    }
    return loss;
}

double nn__backprop_step(nn__backprop *b, nn__rows batch, const nn__update *update)
{
    const double loss = run_chunks(b, batch, update, NULL);
    while (b->n_touched > 0)
        b->is_touched[b->touched[--b->n_touched]] = false;
    return loss;
}

double nn__backprop_loss(nn__backprop *b, nn__rows rows, double *n_right)
{
    return run_chunks(b, rows, NULL, n_right);
}
