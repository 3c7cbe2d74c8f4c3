/* Options, names, given layers and the network. */
#include "io/sections.h"

#include <float.h>
#include <math.h>
#include <string.h>

static void write_options(nn__archive *archive, const nn_model *model)
{
    for (int64_t i = 0; nn__option_key(i); i++) {
        /* The threads are a matter of the machine, not of the model. */
        const char *key = nn__option_key(i)->name;
        if (!(nn__option_key(i)->kinds & 1 << model->kind) || strcmp(key, "threads") == 0)
            continue;
        char buffer[NN__TEXT_SIZE];
        const char *value = nn__setting_text(nn__get_option(&model->options, i, buffer), buffer);
        nn__archive_text(archive, &key);
        nn__archive_text(archive, &value);
    }
    nn__archive_text(archive, &(const char *){""});
}

static void read_options(nn__archive *archive, nn_model *model)
{
    const char *key = NULL;
    for (nn__archive_text(archive, &key); *key; nn__archive_text(archive, &key)) {
        nn__setting value = {NN__TEXT, .text = NULL};
        nn__archive_text(archive, &value.text);
        const int64_t index = nn__find_option(model->kind, key);
        if (nn__archive_expect(archive, index >= 0, "option key"))
            nn__archive_expect(archive, nn__set_option(&model->options, index, value) == NN_OK,
                               key);
    }
}

/* A reader fills `list` with text of the archive's. */
static void archive_names(nn__archive *archive, nn__names *list)
{
    nn__archive_integer(archive, &list->count, 1, archive->end - archive->position,
                        "number of names");
    if (archive->is_reading)
        list->strings = NN__NEW(&list->arena, const char *, list->count);
    nn__archive_text(archive, &list->key);
    for (int64_t i = 0; i < list->count && nn__archive_allocated(archive, &list->arena); i++)
        nn__archive_text(archive, &list->strings[i]);
    nn__archive_pad(archive);
    nn__archive_close(archive);
}

static void archive_lists(nn__archive *archive, nn_model *model)
{
    for (nn__names *list = model->names; list && nn__archive_open(archive, "NAME", true);
         list = list->next)
        archive_names(archive, list);

    /* Each list goes after the last, so that many of them load in linear time. */
    nn__names **end = &model->names;
    for (const char *last = NULL; nn__archive_open(archive, "NAME", false);) {
        nn__names list = {0};
        archive_names(archive, &list);
        if (nn__archive_expect(archive, !last || strcmp(last, list.key) < 0, "order of names"))
            archive->status = nn__names_set(end, list.key, list.strings, list.count);
        nn__arena_free(&list.arena);
        end = *end ? &(*end)->next : end;
        last = list.key;
    }
}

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
        layer->by_input = nn__lists_by_input(arena, layer);
}

/* A stack of layers for a kind of model, of which a network has all and `given` perhaps the first.
 */
static void archive_layers(nn__archive *archive, nn__arena *arena, const nn__kernels *kernels,
                           int32_t kind, bool is_network, int64_t *n_layers, nn__layer **layers)
{
    const int64_t fewest = is_network && kind != NN_PERCEPTRON ? 2 : 1;
    const int64_t most = kind == NN_MLP ? NN__MAX_HIDDEN_LAYERS + 1 : 1 + (kind == NN_ELM);
    int64_t n_inputs = *layers ? (*layers)->n_inputs : 0;
    nn__archive_integer(archive, n_layers, fewest, most, "number of layers");
    nn__archive_integer(archive, &n_inputs, 1, NN__MAX_FEATURES, "number of features");
    if (archive->is_reading)
        *layers = NN__NEW(arena, nn__layer, *n_layers);

    for (int64_t i = 0; i < *n_layers && nn__archive_allocated(archive, arena); i++) {
        nn__layer *layer = &(*layers)[i];
        const bool is_elm_hidden = kind == NN_ELM && i == 0;
        int64_t is_sparse = nn__layer_is_sparse(layer);
        if (archive->is_reading)
            *layer = (nn__layer){.kernels = kernels, .n_inputs = n_inputs};
        nn__archive_integer(archive, &layer->n_units, 1,
                            is_elm_hidden ? NN__MAX_ELM_UNITS : NN__MAX_MLP_UNITS,
                            "number of units");
        nn__archive_integer(archive, &is_sparse, 0, is_elm_hidden && is_network, "kind of layer");

        /* The scaler that follows has four values for each feature. */
        if (is_sparse &&
            nn__archive_has(archive, 4, n_inputs, sizeof(double), "number of features"))
            archive_lists_by_unit(archive, arena, layer);
        nn__archive_weights(archive, arena, layer);
        n_inputs = layer->n_units;
    }
}

static void archive_scaler(nn__archive *archive, nn__arena *arena, nn__network *network)
{
    const int64_t n = network->layers[0].n_inputs;
    nn__scaling *scaling = &network->scaler.scaling;
    if (archive->is_reading && nn__archive_has(archive, 4, n, sizeof(double), "scaler"))
        network->scaler = nn__scaler_create(arena, n, network->kernels->type);
    if (!nn__archive_allocated(archive, arena))
        return;
    nn__archive_flag(archive, &scaling->fills, "missing");
    nn__archive_reals(archive, scaling->center, n, -DBL_MAX, "center");
    nn__archive_reals(archive, scaling->gain, n, 0, "gain");
    nn__archive_reals(archive, scaling->limit, n, 0, "limit");
    nn__archive_reals(archive, scaling->mean, n, -DBL_MAX, "mean");
    if (archive->is_reading)
        nn__scaler_list_centered(&network->scaler);
}

static void archive_outputs(nn__archive *archive, nn__arena *arena, nn__network *network)
{
    const int64_t n_outputs = nn__n_outputs(network);
    nn__labels *labels = &network->labels;
    nn__archive_expect(archive, n_outputs <= NN__MAX_OUTPUTS, "number of outputs");
    nn__archive_reals(archive, network->link, 2, 0, "calibration");
    if (network->task == NN__REGRESS) {
        nn__archive_new_reals(archive, arena, &network->targets.center, n_outputs, -DBL_MAX,
                              "target center");
        nn__archive_new_reals(archive, arena, &network->targets.scale, n_outputs, DBL_TRUE_MIN,
                              "target scale");
    } else if (network->task == NN__CLASSIFY) {
        nn__archive_integer(archive, &labels->count, 0, NN__MAX_OUTPUTS, "number of labels");
        nn__archive_expect(archive, nn__scores_for(labels->count) == n_outputs, "number of labels");
        nn__archive_new_integers(archive, arena, &labels->values, labels->count, "labels");
        for (int64_t k = 1; k < labels->count && nn__archive_ok(archive); k++)
            nn__archive_expect(archive, labels->values[k - 1] < labels->values[k],
                               "order of labels");
    }
}

static void archive_network(nn__archive *archive, int32_t kind, nn__fitted *fitted)
{
    nn__network *network = &fitted->network;
    int64_t precision = network->kernels ? network->kernels->type : NN_F64;
    nn__archive_integer(archive, &precision, NN_F32, NN_F64, "precision");
    nn__archive_integer(archive, &network->task, 0, kind == NN_PERCEPTRON ? 0 : NN__N_TASKS - 1,
                        "task");
    nn__archive_integer(archive, &network->activation, 0, NN__N_ACTIVATIONS - 1, "activation");
    nn__archive_flag(archive, &fitted->is_scaled, "scale");
    nn__archive_flag(archive, &fitted->is_sparse, "sparseness");
    if (archive->is_reading)
        network->kernels = nn__kernels_for((int32_t)precision);

    archive_layers(archive, &fitted->arena, network->kernels, kind, true, &network->n_layers,
                   &network->layers);
    if (nn__archive_allocated(archive, &fitted->arena)) {
        archive_scaler(archive, &fitted->arena, network);
        archive_outputs(archive, &fitted->arena, network);
    }
    nn__archive_close(archive);
}

void nn__archive_model(nn__archive *archive, nn_model *model)
{
    if (!nn__archive_expect(archive, nn__archive_open(archive, "OPTS", true), "options"))
        return;
    if (archive->is_reading)
        read_options(archive, model);
    else
        write_options(archive, model);
    nn__archive_pad(archive);
    nn__archive_close(archive);
    archive_lists(archive, model);

    nn__given *given = &model->given;
    if (nn__archive_open(archive, "GIVN", given->n_layers > 0)) {
        archive_layers(archive, &given->arena, nn__kernels_for(NN_F64), model->kind, false,
                       &given->n_layers, &given->layers);
        nn__archive_close(archive);
    }
    if (!nn__archive_open(archive, "NETW", model->fitted))
        return;
    if (archive->is_reading)
        archive->status = nn__fitted_create(&model->fitted);
    if (nn__archive_ok(archive))
        archive_network(archive, model->kind, model->fitted);
    if (nn__archive_ok(archive)) {
        nn__archive_report(archive, model->kind, model->fitted);
        nn__archive_state(archive, model->kind, model->fitted);
        nn__archive_held(archive, model->fitted, &model->held);
    }
}
