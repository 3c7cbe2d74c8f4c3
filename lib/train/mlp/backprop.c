/* A step has two halves. In the first, each part takes some rows forward and back. In the second,
 * each part takes some of the weights, sums their gradient over all the rows, and updates them. */
#include "train/mlp/backprop.h"

/* A larger batch is taken in chunks, so memory does not grow with it. */
enum { CHUNK_ROWS = 512 };

struct nn__layer_tiles {
    int64_t stride;
    void *outputs;
    void *smooth; /* what the slope is taken from: the outputs, or tanh in place of sign */
    void *deltas; /* the loss's gradient at the layer's sums */
    nn__layer gradient;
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
    layer->kernels->transpose(columns_from(layer, 0, units.first), layer->n_inputs, units.count,
                              columns_from(&tiles->transposed, units.first, 0));
}

static void create_tiles(nn__arena *arena, const nn__backprop *b, int64_t index)
{
    const nn__kernels *kernels = b->predictor->kernels;
    const nn__layer *layer = &b->predictor->layers[index];
    const bool is_output = index == b->predictor->n_layers - 1;
    nn__layer_tiles *tiles = &b->tiles[index];

    tiles->stride = nn__stride(kernels, layer->n_units);
    tiles->outputs = nn__allocate(arena, b->chunk_rows, tiles->stride, kernels->size);
    tiles->smooth = tiles->deltas = tiles->outputs;
    if (!is_output)
        tiles->deltas = nn__allocate(arena, b->chunk_rows, tiles->stride, kernels->size);
    if (layer->activation == NN__SIGN)
        tiles->smooth = nn__allocate(arena, b->chunk_rows, tiles->stride, kernels->size);
    tiles->gradient = nn__layer_create(arena, kernels, layer->n_inputs, layer->n_units);
    if (index > 0)
        tiles->transposed = nn__layer_create(arena, kernels, layer->n_units, layer->n_inputs);
    if (index > 0 && arena->status == NN_OK)
        transpose_weights(layer, tiles, (share){0, layer->n_units});
}

nn_status nn__backprop_create(nn__arena *arena, const nn__predictor *predictor,
                              const nn__dataset *data, int64_t batch_rows, nn__team *team,
                              int64_t n_parts, nn__backprop *b)
{
    const nn__kernels *kernels = predictor->kernels;
    const int64_t rows = nn__min(batch_rows, CHUNK_ROWS);
    *b = (nn__backprop){.predictor = predictor,
                        .data = data,
                        .team = team,
                        .chunk_rows = rows,
                        .n_parts = data->tiles == NN__SPARSE_TILES ? 1 : n_parts,
                        .weight_scale = (double)data->n_weighted_rows / data->total_weight};
    b->tiles = NN__NEW(arena, nn__layer_tiles, predictor->n_layers);
    b->readers = NN__NEW(arena, nn__reader, b->n_parts);
    b->targets =
        nn__allocate(arena, rows, nn__stride(kernels, nn__n_outputs(predictor)), kernels->size);
    b->classes = NN__NEW(arena, int64_t, rows);
    b->weights = NN__NEW(arena, double, rows);
    b->losses = NN__NEW(arena, double, b->n_parts);
    if (data->tiles == NN__SPARSE_TILES) {
        b->touched = NN__NEW(arena, int64_t, data->x.cols);
        b->is_touched = NN__NEW(arena, bool, data->x.cols);
    }
    NN__TRY(arena->status);

    for (int64_t i = 0; i < predictor->n_layers; i++)
        create_tiles(arena, b, i);
    for (int64_t i = 0; i < b->n_parts; i++)
        b->readers[i] = nn__reader_create(arena, &data->x, kernels, &predictor->encoder,
                                          i == 0 ? rows : rows / b->n_parts + 1, data->tiles);
    b->inputs = b->readers[0].tile;
    return arena->status;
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
        nn__layer layer = predictor->layers[i];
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

    const int two_sided = predictor->output.task == NN__REGRESS ? NN__SQUARED : NN__LOGISTIC;
    return nn__training_for(predictor->kernels->type)
        ->loss(&(nn__loss){.kind = is_softmax ? NN__SOFTMAX : two_sided,
                           .rows = rows.count,
                           .cols = nn__n_outputs(predictor),
                           .stride = tiles->stride,
                           .scores = rows_from(b, tiles, tiles->outputs, first),
                           .targets = targets,
                           .classes = b->classes + first,
                           .weights = b->weights + first});
}

/* deltas[i - 1] = (deltas[i] W[i]') f'(z[i - 1]) */
static void backward(const nn__backprop *b, int64_t n_rows, int64_t first)
{
    const nn__predictor *predictor = b->predictor;
    for (int64_t i = predictor->n_layers - 1; i > 0; i--) {
        const nn__layer_tiles *above = &b->tiles[i];
        const nn__layer_tiles *below = &b->tiles[i - 1];
        predictor->kernels->multiply(&(nn__product){
            .rows = n_rows,
            .depth = above->transposed.n_inputs,
            .cols = above->transposed.n_units,
            .a = rows_from(b, above, above->deltas, first),
            .a_row_stride = above->stride,
            .a_depth_stride = 1,
            .b = nn__layer_panels(&above->transposed),
            .c = nn__row_major(predictor->kernels, rows_from(b, below, below->deltas, first),
                               below->stride),
            .outputs = rows_from(b, below, below->smooth, first),
            .activation = predictor->layers->activation == NN__SIGN
                              ? NN__TANH
                              : (int)predictor->layers->activation});
    }
}

static void take_rows(void *context, int64_t part, int worker)
{
    (void)worker;
    const nn__backprop *b = context;
    const int64_t first = nn__part_start(b->chunk.count, part, b->n_parts);
    const int64_t count = nn__part_start(b->chunk.count, part + 1, b->n_parts) - first;
    const nn__rows rows = {b->chunk.index, b->chunk.first + first, count};

    nn__reader reader = b->readers[part];
    if (b->inputs.values)
        reader.tile.values = nn__at(reader.kernels, b->inputs.values, first * b->inputs.stride);
    nn__read(&reader, rows);
    forward(b, reader.tile, first);
    b->losses[part] = compute_loss(b, rows, first);
    if (b->learns)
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
    const nn__layer *gradient = &tiles->gradient;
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

static void update_weights(const nn__backprop *b, int64_t index, share units)
{
    const nn__layer *layer = &b->predictor->layers[index];
    nn__step step = *b->step;
    step.n_inputs = layer->n_inputs;
    step.n_panels = nn__ceil_div(units.count, layer->kernels->panel);
    step.weights = columns_from(layer, 0, units.first).values;
    step.gradient = columns_from(&b->tiles[index].gradient, 0, units.first).values;
    step.first_moment = columns_from(&b->first_moments[index], 0, units.first).values;
    if (b->second_moments)
        step.second_moment = columns_from(&b->second_moments[index], 0, units.first).values;
    /* The weights of a feature that a sparse batch lacks stand still, moments and all. */
    step.touched = index == 0 ? b->touched : NULL;
    step.n_touched = b->n_touched;
    nn__training_for(layer->kernels->type)->step(&step);
    if (index > 0)
        transpose_weights(layer, &b->tiles[index], units);
}

static void take_weights(void *context, int64_t part, int worker)
{
    (void)worker;
    const nn__backprop *b = context;
    const int64_t panel = b->predictor->kernels->panel;
    for (int64_t i = 0; i < b->predictor->n_layers; i++) {
        /* Turning the parts from layer to layer spreads the odd panels among them. */
        const int64_t turn = (part + i) % b->n_parts;
        const int64_t n_units = b->predictor->layers[i].n_units;
        const int64_t n_panels = nn__ceil_div(n_units, panel);
        const int64_t first = nn__part_start(n_panels, turn, b->n_parts) * panel;
        const int64_t end =
            nn__min(nn__part_start(n_panels, turn + 1, b->n_parts) * panel, n_units);
        if (first >= end)
            continue;
        add_gradient(b, i, (share){first, end - first});
        if (b->step)
            update_weights(b, i, (share){first, end - first});
    }
}

static void note_touched_features(nn__backprop *b)
{
    const nn__sparse *tile = &b->inputs.sparse;
    for (int64_t e = 0; e < tile->starts[b->chunk.count]; e++) {
        const int64_t feature = tile->entries[e].index;
        if (!b->is_touched[feature])
            b->touched[b->n_touched++] = feature;
        b->is_touched[feature] = true;
    }
}

static double run_chunks(nn__backprop *b, nn__rows rows, const nn__step *step)
{
    double loss = 0;
    b->learns = step != NULL;
    for (int64_t done = 0; done < rows.count; done += b->chunk_rows) {
        b->inputs.rows = nn__min(b->chunk_rows, rows.count - done);
        b->chunk = (nn__rows){rows.index, rows.first + done, b->inputs.rows};
        nn__team_run(b->team, b->n_parts, take_rows, b);
        for (int64_t part = 0; part < b->n_parts; part++)
            loss += b->losses[part];
        if (!b->learns)
            continue;

        if (b->touched)
            note_touched_features(b);
        b->is_first_chunk = done == 0;
        b->step = done + b->chunk_rows >= rows.count ? step : NULL;
        nn__team_run(b->team, b->n_parts, take_weights, b);
    }
    return loss;
}

double nn__backprop_step(nn__backprop *b, nn__rows batch, nn__step step)
{
    const double loss = run_chunks(b, batch, &step);
    while (b->n_touched > 0)
        b->is_touched[b->touched[--b->n_touched]] = false;
    return loss;
}

double nn__backprop_loss(nn__backprop *b, nn__rows rows)
{
    return run_chunks(b, rows, NULL);
}
