/* One function applies every layer, or one group of a layer's units. */
#include "export/stages.h"

static void write_weights(nn__writer *w, const nn__layer *layer, int64_t index)
{
    const nn__sparse *lists = &layer->by_unit;
    const bool is_float = layer->kernels->type == NN_F32;

    nn__print(w,
              "static const @_real @_layer%lld[] = { /* for each unit, the bias and the weights */",
              LLD(index));
    for (int64_t j = 0; j < layer->n_units; j++) {
        nn__write_real(w, nn__layer_get(layer, nn__bias_row(layer), j), is_float);
        if (layer->kind == NN__SPARSE_LAYER)
            for (int64_t e = lists->starts[j]; e < lists->starts[j + 1]; e++)
                nn__write_real(w, lists->entries[e].value, is_float);
        else
            for (int64_t i = 0; i < layer->n_inputs; i++)
                nn__write_real(w, nn__layer_get(layer, i, j), is_float);
    }
    nn__end_array(w);
}

static void write_sparse_inputs(nn__writer *w, const nn__layer *layer)
{
    const nn__sparse *lists = &layer->by_unit;
    nn__write(w, "/* For each unit, how many inputs it has and which. */\n");
    nn__begin_integers(w, "inputs", layer->n_inputs);
    for (int64_t j = 0; j < layer->n_units; j++) {
        nn__write_integer(w, lists->starts[j + 1] - lists->starts[j]);
        for (int64_t e = lists->starts[j]; e < lists->starts[j + 1]; e++)
            nn__write_integer(w, lists->entries[e].index);
    }
    nn__end_array(w);
}

static void write_sharpness(nn__writer *w, const nn__layer *layer)
{
    nn__write(w, "static const @_real @_sharpness[] = {");
    for (int64_t j = 0; j < nn__n_activated(layer); j++)
        nn__write_real(w, nn__get(layer->kernels, layer->sharpness, j),
                       layer->kernels->type == NN_F32);
    nn__end_array(w);
}

/* Whether members read their own learnt values after the shared ones. */
static bool has_own_inputs(const nn__predictor *predictor)
{
    return predictor->layers->n_shared > 0;
}

static void write_apply(nn__writer *w, const nn__predictor *predictor)
{
    static const char *const formulas[][2] = {
        [NN__IDENTITY] = {"z", "z"},
        [NN__SIGN] = {"(@_real)((z > 0) - (z < 0))", "(@_real)((z > 0) - (z < 0))"},
        [NN__TANH] = {"tanh(z)", "tanhf(z)"},
        [NN__SIGMOID] = {"1 / (1 + exp(-z))", "1 / (1 + expf(-z))"},
        [NN__RELU] = {"z < 0 ? 0 : z", "z < 0 ? 0 : z"},
        [NN__SINE] = {"sin(z)", "sinf(z)"},
        [NN__RBF] = {"exp(fmin(z - @_sharpness[j] * square, 0))",
                     "expf(fminf(z - @_sharpness[j] * square, 0))"}};
    const nn__layer *first = predictor->layers;
    const bool has_lists = first->kind == NN__SPARSE_LAYER;
    nn__print(w,
              "\nstatic void @_apply(const @_real *w, const @_real *in, long n_in,\n"
              "    @_real *out, long n_out, int is_hidden%s)\n{\n",
              has_own_inputs(predictor) ? ", const @_real *own" : "");
    if (has_lists)
        nn__write(w, "    long next = 0;\n");
    if (first->activation == NN__RBF)
        nn__write(w, "    @_real square = 0;\n"
                     "    for (long i = 0; i < n_in; i++)\n"
                     "        square += in[i] * in[i];\n");
    nn__write(w, "    for (long j = 0; j < n_out; j++) {\n"
                 "        @_real z = *w++;\n");
    nn__write(
        w, has_lists
               ? "        for (long i = 0, n = is_hidden ? @_inputs[next++] : n_in; i < n; i++)\n"
                 "            z += *w++ * in[is_hidden ? @_inputs[next++] : i];\n"
               : "        for (long i = 0; i < n_in; i++)\n"
                 "            z += *w++ * in[i];\n");
    if (has_own_inputs(predictor))
        nn__print(w,
                  "        for (long i = 0; own && i < %lld; i++)\n"
                  "            z += *w++ * own[i * %lld];\n",
                  LLD(first->n_inputs - first->n_shared), LLD(first->n_groups));
    nn__write(w, "        out[j] = is_hidden");
    if (first->n_linear > 0)
        nn__print(w, " && j < %lld", LLD(nn__n_activated(first)));
    nn__print(w, " ? (%s) : z;\n    }\n}\n",
              formulas[first->activation][predictor->kernels->type == NN_F32]);
}

static void write_calls(nn__writer *w, const nn__predictor *predictor, int64_t index)
{
    const nn__layer *layer = &predictor->layers[index];
    const int64_t n_units = layer->n_units / layer->n_groups;
    const int64_t n_run = layer->n_shared > 0 ? layer->n_shared : layer->n_inputs;
    const char in = "ab"[index % 2];
    for (int64_t unit = 0; unit < layer->n_units; unit += n_units) {
        nn__print(w, "    @_apply(@_layer%lld + %lld, %c + %lld, %lld, %c + %lld, %lld, %d",
                  LLD(index), LLD(unit * (layer->n_inputs + 1)), in,
                  LLD(nn__input_of(layer, unit, 0)), LLD(n_run), "ba"[index % 2], LLD(unit),
                  LLD(n_units), layer != nn__output_layer(predictor));
        if (layer->n_shared > 0)
            nn__print(w, ", %c + %lld);\n", in, LLD(nn__input_of(layer, unit, n_run)));
        else
            nn__write(w, has_own_inputs(predictor) ? ", 0);\n" : ");\n");
    }
}

void nn__export_layers(nn__writer *w, const nn__predictor *predictor)
{
    for (int64_t i = 0; i < predictor->n_layers; i++)
        write_weights(w, &predictor->layers[i], i);
    if (predictor->layers->kind == NN__SPARSE_LAYER)
        write_sparse_inputs(w, predictor->layers);
    if (predictor->layers->activation == NN__RBF)
        write_sharpness(w, predictor->layers);
    write_apply(w, predictor);
    nn__write(w, "\nstatic void @_forward(@_real *a, @_real *b)\n{\n");
    for (int64_t i = 0; i < predictor->n_layers; i++)
        write_calls(w, predictor, i);
    nn__write(w, "}\n\n");
}
