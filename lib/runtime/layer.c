#include "runtime/layer.h"

#include "base/limits.h"

#include <float.h>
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
    nn__layer layer = {.kernels = kernels, .n_inputs = n_inputs, .n_units = n_units, .n_groups = 1};
    layer.packed = nn__allocate(arena, 1, nn__packed_size(&layer), kernels->size);
    return layer;
}

static nn__sparse lists_by_input(nn__arena *arena, const nn__layer *layer)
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
    layer.kind = NN__SPARSE_LAYER;
    layer.n_inputs = n_inputs;
    layer.by_unit = by_unit;
    if (arena->status == NN_OK)
        layer.by_input = lists_by_input(arena, &layer);
    return layer;
}

void nn__layer_set_activation(nn__arena *arena, nn__layer *layer, int64_t activation)
{
    layer->activation = activation;
    if (activation == NN__RBF)
        layer->sharpness = nn__allocate(
            arena, 1, nn__round_up(layer->n_units, layer->kernels->panel), layer->kernels->size);
}

void nn__layer_set_groups(nn__layer *layer, int64_t n_groups, int64_t n_shared)
{
    if (n_groups > 1) {
        layer->kind = NN__GROUPED_LAYER;
        layer->n_groups = n_groups;
        layer->n_shared = n_shared;
    }
}

void nn__layer_insert_inputs(nn__arena *arena, nn__layer *layer, int64_t at, int64_t count)
{
    const nn__kernels *kernels = layer->kernels;
    const nn__layer old = *layer;
    if (count == 0)
        return;
    layer->n_inputs += count;
    layer->n_shared += layer->kind == NN__GROUPED_LAYER ? count : 0;
    layer->packed = nn__allocate(arena, 1, nn__packed_size(layer), kernels->size);
    for (int64_t j = 0; layer->packed && j < layer->n_units; j += kernels->panel) {
        const char *from = nn__at(kernels, old.packed, nn__packed_offset(&old, 0, j));
        char *to = nn__at(kernels, layer->packed, nn__packed_offset(layer, 0, j));
        memcpy(to, from, at * NN__PANEL_BYTES);
        memcpy(to + (at + count) * NN__PANEL_BYTES, from + at * NN__PANEL_BYTES,
               (old.n_inputs + 1 - at) * NN__PANEL_BYTES);
    }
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
        copies[i].sharpness = nn__duplicate(arena, layer->sharpness,
                                            nn__round_up(layer->n_units, layer->kernels->panel),
                                            layer->kernels->size);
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
        weights[i] = layer->kind == NN__SPARSE_LAYER ? 0 : nn__layer_get(layer, i, unit);
    if (layer->kind == NN__SPARSE_LAYER)
        for (int64_t e = lists->starts[unit]; e < lists->starts[unit + 1]; e++)
            weights[lists->entries[e].index] = lists->entries[e].value;
    weights[layer->n_inputs] = nn__layer_get(layer, nn__bias_row(layer), unit);
}

static int64_t n_entries(const nn__layer *layer)
{
    return layer->kind == NN__SPARSE_LAYER ? layer->by_unit.starts[layer->n_units] : 0;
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
    const int64_t n_starts = a->kind == NN__SPARSE_LAYER ? a->n_units + 1 : 0;
    return a->kernels == b->kernels && a->n_inputs == b->n_inputs && a->n_units == b->n_units &&
           a->kind == b->kind && a->activation == b->activation && a->n_linear == b->n_linear &&
           same_bytes(a->sharpness, b->sharpness,
                      (a->activation == NN__RBF) * a->n_units * a->kernels->size) &&
           same_bytes(a->packed, b->packed, nn__packed_size(a) * a->kernels->size) &&
           same_bytes(a->by_unit.starts, b->by_unit.starts, n_starts * (int64_t)sizeof(int64_t)) &&
           same_bytes(a->by_unit.entries, b->by_unit.entries,
                      n_entries(a) * (int64_t)sizeof(nn__entry));
}

/* ---- In a file ------------------------------------------------------------------------------ */

void nn__archive_weights(nn__archive *archive, nn__arena *arena, nn__layer *layer)
{
    const nn__kernels *kernels = layer->kernels;
    const int64_t n_rows = nn__bias_row(layer) + 1;
    if (!nn__archive_has(archive, n_rows, layer->n_units, kernels->size, "layer size"))
        return;
    if (archive->is_reading)
        layer->packed = nn__allocate(arena, 1, nn__packed_size(layer), kernels->size);
    if (!nn__archive_allocated(archive, arena))
        return;

    /* The file is row-major, whatever the packing. */
    const int64_t row_bytes = layer->n_units * kernels->size;
    for (int64_t j = 0; archive->bytes && j < layer->n_units; j += kernels->panel) {
        const size_t size = nn__min(kernels->panel, layer->n_units - j) * kernels->size;
        unsigned char *stored = archive->bytes + archive->position + j * kernels->size;
        unsigned char *packed = nn__at(kernels, layer->packed, nn__packed_offset(layer, 0, j));
        for (int64_t i = 0; i < n_rows; i++, stored += row_bytes, packed += NN__PANEL_BYTES)
            memcpy(archive->is_reading ? packed : stored, archive->is_reading ? stored : packed,
                   size);
    }
    archive->position += n_rows * row_bytes;
    nn__archive_pad(archive);
    if (archive->is_reading)
        nn__archive_expect(archive, nn__layer_is_within(layer, INFINITY), "weight");
}

static void archive_lists_by_unit(nn__archive *archive, nn__arena *arena, nn__layer *layer)
{
    nn__sparse *lists = &layer->by_unit;
    nn__archive_new_integers(archive, arena, &lists->starts, layer->n_units + 1, "sparse layer");
    if (!nn__archive_ok(archive))
        return;
    for (int64_t j = 0; j < layer->n_units; j++)
        nn__archive_expect(archive,
                           lists->starts[0] == 0 && lists->starts[j] <= lists->starts[j + 1],
                           "sparse layer");
    const int64_t n_entries = lists->starts[layer->n_units];
    if (archive->is_reading &&
        nn__archive_has(archive, 1, n_entries, sizeof(nn__entry), "sparse layer"))
        lists->entries = NN__NEW(arena, nn__entry, n_entries);

    for (int64_t j = 0; j < layer->n_units && nn__archive_allocated(archive, arena); j++) {
        for (int64_t e = lists->starts[j], next = 0; e < lists->starts[j + 1]; e++) {
            nn__archive_integer(archive, &lists->entries[e].index, next, layer->n_inputs - 1,
                                "input of a unit");
            nn__archive_reals(archive, &lists->entries[e].value, 1, -DBL_MAX, "weight");
            next = lists->entries[e].index + 1;
        }
    }
    if (archive->is_reading && nn__archive_ok(archive))
        layer->by_input = lists_by_input(arena, layer);
}

/* A reader finds all the values before the layer in n_inputs. */
static void archive_groups(nn__archive *archive, nn__layer *layer)
{
    nn__archive_integer(archive, &layer->n_groups, 2, NN__MAX_MEMBERS, "number of groups");
    nn__archive_integer(archive, &layer->n_shared, 0, layer->n_inputs - 1,
                        "number of shared inputs");
    const int64_t n_own = layer->n_inputs - layer->n_shared;
    /* Whole panels in either precision. */
    if (archive->is_reading && nn__archive_expect(archive,
                                                  n_own % layer->n_groups == 0 &&
                                                      layer->n_units % (16 * layer->n_groups) == 0,
                                                  "number of groups"))
        layer->n_inputs = layer->n_shared + n_own / layer->n_groups;
}

static void archive_sharpness(nn__archive *archive, nn__arena *arena, nn__layer *layer)
{
    if (archive->is_reading && nn__archive_ok(archive))
        nn__layer_set_activation(arena, layer, NN__RBF);
    for (int64_t j = 0; j < nn__n_activated(layer) && nn__archive_allocated(archive, arena); j++) {
        double sharpness = nn__get(layer->kernels, layer->sharpness, j);
        nn__archive_reals(archive, &sharpness, 1, 0, "sharpness");
        if (archive->is_reading)
            nn__put(layer->kernels, layer->sharpness, j, fmin(sharpness, FLT_MAX));
    }
}

void nn__archive_layers(nn__archive *archive, nn__arena *arena, const nn__kernels *kernels,
                        int64_t n_inputs, int64_t *n_layers, nn__layer **layers)
{
    nn__archive_integer(archive, n_layers, 1, NN__MAX_HIDDEN_LAYERS + 1, "number of layers");
    if (archive->is_reading)
        *layers = NN__NEW(arena, nn__layer, *n_layers);

    for (int64_t i = 0; i < *n_layers && nn__archive_allocated(archive, arena); i++) {
        nn__layer *layer = &(*layers)[i];
        if (archive->is_reading)
            *layer = (nn__layer){.kernels = kernels, .n_inputs = n_inputs, .n_groups = 1};
        nn__archive_integer(archive, &layer->activation, 0, NN__N_ACTIVATIONS - 1, "activation");
        nn__archive_integer(archive, &layer->n_linear, 0, NN__MAX_LINKS, "number of links");
        nn__archive_integer(archive, &layer->n_units, layer->n_linear + 1, NN__MAX_MLP_UNITS,
                            "number of units");
        nn__archive_integer(archive, &layer->kind, 0, NN__N_LAYER_KINDS - 1, "kind of layer");
        if (layer->kind == NN__SPARSE_LAYER && nn__archive_expect(archive, i == 0, "kind of layer"))
            archive_lists_by_unit(archive, arena, layer);
        if (layer->kind == NN__GROUPED_LAYER)
            archive_groups(archive, layer);
        nn__archive_weights(archive, arena, layer);
        if (layer->activation == NN__RBF)
            archive_sharpness(archive, arena, layer);
        n_inputs = layer->n_units;
    }
}
