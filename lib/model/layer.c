#include "model/layer.h"

#include "base/limits.h"

#include <math.h>
#include <string.h>

nn_status nn__check_layer_size(int64_t n_inputs, int64_t n_units)
{
    if (n_units > NN__MAX_MLP_UNITS || n_inputs * n_units > NN__MAX_WEIGHTS)
        return nn__fail(NN_ERROR_LIMIT,
                        "a layer of %lld inputs and %lld units is beyond the limit of %d units and "
                        "%lld weights",
                        LLD(n_inputs), LLD(n_units), NN__MAX_MLP_UNITS, LLD(NN__MAX_WEIGHTS));
    return NN_OK;
}

nn__layer nn__layer_create(nn__arena *arena, const nn__kernels *kernels, int64_t n_inputs,
                           int64_t n_units)
{
    nn__layer layer = {.kernels = kernels, .n_inputs = n_inputs, .n_units = n_units};
    layer.packed = nn__allocate(arena, 1, nn__packed_size(&layer), kernels->size);
    return layer;
}

nn__sparse nn__lists_by_input(nn__arena *arena, const nn__layer *layer)
{
    const nn__sparse lists = layer->by_unit;
    const int64_t n_entries = lists.starts[layer->n_units];
    int64_t *starts = NN__NEW(arena, int64_t, layer->n_inputs + 2);
    nn__entry *entries = NN__NEW(arena, nn__entry, n_entries);
    if (arena->status != NN_OK)
        return (nn__sparse){0};

    /* A counting sort, in which starts[i + 1] moves from the start of list i to its end. */
    for (int64_t e = 0; e < n_entries; e++)
        starts[lists.entries[e].index + 2]++;
    for (int64_t i = 0; i < layer->n_inputs; i++)
        starts[i + 2] += starts[i + 1];
    for (int64_t list = 0; list < layer->n_units; list++)
        for (int64_t e = lists.starts[list]; e < lists.starts[list + 1]; e++)
            entries[starts[lists.entries[e].index + 1]++] =
                (nn__entry){list, lists.entries[e].value};
    return (nn__sparse){starts, entries};
}

nn__layer nn__layer_create_sparse(nn__arena *arena, const nn__kernels *kernels, int64_t n_inputs,
                                  int64_t n_units, nn__sparse by_unit)
{
    nn__layer layer = nn__layer_create(arena, kernels, 0, n_units);
    layer.n_inputs = n_inputs;
    layer.by_unit = by_unit;
    if (arena->status == NN_OK)
        layer.by_input = nn__lists_by_input(arena, &layer);
    return layer;
}

nn__sparse nn__copy_lists(nn__arena *arena, nn__sparse lists, int64_t n_lists)
{
    if (!lists.starts)
        return lists;
    nn__sparse copy = {.starts = nn__duplicate(arena, lists.starts, n_lists + 1, sizeof(int64_t))};
    copy.entries = nn__duplicate(arena, lists.entries, lists.starts[n_lists], sizeof(nn__entry));
    return copy;
}

nn__layer *nn__layers_copy(nn__arena *arena, const nn__layer *layers, int64_t count)
{
    nn__layer *copies = nn__duplicate(arena, layers, count, sizeof *layers);
    for (int64_t i = 0; copies && i < count; i++) {
        const nn__layer *layer = &layers[i];
        copies[i].packed =
            nn__duplicate(arena, layer->packed, nn__packed_size(layer), layer->kernels->size);
        copies[i].by_unit = nn__copy_lists(arena, layer->by_unit, layer->n_units);
        copies[i].by_input = nn__copy_lists(arena, layer->by_input, layer->n_inputs);
    }
    return copies;
}

nn__layer *nn__layers_like(nn__arena *arena, const nn__layer *layers, int64_t count)
{
    nn__layer *zeros = NN__NEW(arena, nn__layer, count);
    for (int64_t i = 0; zeros && i < count; i++)
        zeros[i] =
            nn__layer_create(arena, layers[i].kernels, layers[i].n_inputs, layers[i].n_units);
    return zeros;
}

void nn__layer_get_unit(const nn__layer *layer, int64_t unit, double *weights)
{
    const nn__sparse *lists = &layer->by_unit;
    for (int64_t i = 0; i < layer->n_inputs; i++)
        weights[i] = lists->starts ? 0 : nn__layer_get(layer, i, unit);
    if (lists->starts)
        for (int64_t e = lists->starts[unit]; e < lists->starts[unit + 1]; e++)
            weights[lists->entries[e].index] = lists->entries[e].value;
    weights[layer->n_inputs] = nn__layer_get(layer, nn__bias_row(layer), unit);
}

static int64_t n_entries(const nn__layer *layer)
{
    return nn__layer_is_sparse(layer) ? layer->by_unit.starts[layer->n_units] : 0;
}

double nn__layer_work(const nn__layer *layer)
{
    return (double)(nn__packed_size(layer) + 2 * n_entries(layer));
}

bool nn__layer_is_within(const nn__layer *layer, double limit)
{
    int within = 1;
    const int64_t size = nn__packed_size(layer);
    if (layer->kernels->type == NN_F32) {
        for (int64_t i = 0; i < size; i++)
            within &= fabsf(((const float *)layer->packed)[i]) < (float)limit;
    } else {
        for (int64_t i = 0; i < size; i++)
            within &= fabs(((const double *)layer->packed)[i]) < limit;
    }
    for (int64_t e = 0; e < n_entries(layer); e++)
        within &= fabs(layer->by_unit.entries[e].value) < limit;
    return within;
}

static bool same_bytes(const void *a, const void *b, int64_t size)
{
    return size == 0 || memcmp(a, b, size) == 0;
}

bool nn__layer_equal(const nn__layer *a, const nn__layer *b)
{
    const int64_t n_starts = nn__layer_is_sparse(a) ? a->n_units + 1 : 0;
    return a->kernels == b->kernels && a->n_inputs == b->n_inputs && a->n_units == b->n_units &&
           nn__layer_is_sparse(a) == nn__layer_is_sparse(b) &&
           same_bytes(a->packed, b->packed, nn__packed_size(a) * a->kernels->size) &&
           same_bytes(a->by_unit.starts, b->by_unit.starts, n_starts * (int64_t)sizeof(int64_t)) &&
           same_bytes(a->by_unit.entries, b->by_unit.entries,
                      n_entries(a) * (int64_t)sizeof(nn__entry));
}

static void apply_transposed(const nn__layer *layer, int activation, const nn__tile *x,
                             void *outputs)
{
    const nn__kernels *kernels = layer->kernels;
    if (nn__layer_is_sparse(layer)) {
        kernels->sparse_transposed(x->values, layer->by_unit, layer->packed, layer->n_units,
                                   outputs);
        kernels->activate(activation, outputs, outputs, layer->n_units * x->rows);
    } else {
        kernels->dense_transposed(x->values, layer->packed, layer->n_inputs, layer->n_units,
                                  activation, outputs);
    }
}

void nn__layer_apply(const nn__layer *layer, int activation, const nn__tile *x, void *scratch,
                     void *outputs, int64_t stride)
{
    const nn__kernels *kernels = layer->kernels;
    if (x->is_transposed) {
        apply_transposed(layer, activation, x, outputs);
        return;
    }
    if (x->values && !nn__layer_is_sparse(layer)) {
        kernels->multiply(&(nn__product){.rows = x->rows,
                                         .depth = layer->n_inputs,
                                         .cols = layer->n_units,
                                         .a = x->values,
                                         .a_row_stride = x->stride,
                                         .a_depth_stride = 1,
                                         .b = nn__layer_panels(layer),
                                         .c = nn__row_major(kernels, outputs, stride),
                                         .activation = activation,
                                         .has_bias = true});
        return;
    }
    if (x->values)
        kernels->sparse_units(x, layer->n_inputs, layer->by_unit, layer->packed, layer->n_units,
                              scratch, outputs, stride);
    else if (nn__layer_is_sparse(layer))
        kernels->sparse_both(x, layer->by_input, layer->packed, layer->n_units, outputs, stride);
    else
        kernels->sparse_rows(x, nn__layer_panels(layer), layer->n_inputs, layer->n_units, outputs,
                             stride);
    for (int64_t i = 0; activation != NN__IDENTITY && i < x->rows; i++) {
        void *row = nn__at(kernels, outputs, i * stride);
        kernels->activate(activation, row, row, layer->n_units);
    }
}
