/* Writes a model as C99. In the templates, '@' stands for the caller's prefix. */
#include "export/c_source.h"

#include "platform/disk.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct writer {
    const nn__predictor *predictor;
    const char *prefix;
    char *text; /* NULL while measuring */
    int64_t size;
} writer;

static void put_bytes(writer *w, const char *bytes, size_t count)
{
    if (w->text)
        memcpy(w->text + w->size, bytes, count);
    w->size += (int64_t)count;
}

static void put(writer *w, const char *template)
{
    for (const char *at = NULL; (at = strchr(template, '@')); template = at + 1) {
        put_bytes(w, template, at - template);
        put_bytes(w, w->prefix, strlen(w->prefix));
    }
    put_bytes(w, template, strlen(template));
}

/* For integers and our own words, which no locale changes. */
__attribute__((format(printf, 2, 3))) static void print(writer *w, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    put(w, line);
}

/* The one class of a young stream is certain, whatever its score. */
static bool has_logits(const nn__predictor *predictor)
{
    return predictor->output.task != NN__REGRESS && predictor->output.labels.count != 1;
}

static void put_separator(writer *w, int64_t index)
{
    put(w, index % 4 == 0 ? "\n    " : " ");
}

/* In hexadecimal, which is exact, and with no radix point for the locale to change. */
static void put_real(writer *w, int64_t index, double value, bool is_float)
{
    int exponent = 0;
    uint64_t digits = (uint64_t)ldexp(fabs(frexp(value, &exponent)), DBL_MANT_DIG);
    const int zeros = digits ? __builtin_ctzll(digits) : DBL_MANT_DIG;
    put_separator(w, index);
    print(w, "%s0x%llxp%d%s,", value < 0 ? "-" : "", (unsigned long long)(digits >> zeros),
          exponent - DBL_MANT_DIG + zeros, is_float ? "f" : "");
}

static void put_doubles(writer *w, const char *name, const double *values, int64_t count)
{
    print(w, "static const double @_%s[] = {", name);
    for (int64_t i = 0; i < count; i++)
        put_real(w, i, values[i], false);
    put(w, "\n};\n");
}

/* Whatever could end a literal, or form a trigraph or a comment, goes as an octal escape. */
static void put_names(writer *w, const nn__names *list, const char *name)
{
    if (!list)
        return;
    print(w, "const char *const @_%s_names[%lld] = {\n", name, LLD(list->count));
    for (int64_t i = 0; i < list->count; i++) {
        put(w, "    \"");
        for (const unsigned char *c = (const unsigned char *)list->strings[i]; *c; c++)
            print(w, *c < ' ' || *c > '~' || strchr("\"\\?@/*", *c) ? "\\%03o" : "%c", *c);
        put(w, "\",\n");
    }
    put(w, "};\n");
}

static void put_weights(writer *w, int64_t index)
{
    const nn__layer *layer = &w->predictor->layers[index];
    const nn__sparse *lists = &layer->by_unit;
    const bool is_float = layer->kernels->type == NN_F32;

    print(w, "static const @_real @_layer%lld[] = { /* for each unit, the bias and the weights */",
          LLD(index));
    for (int64_t j = 0, count = 0; j < layer->n_units; j++) {
        put_real(w, count++, nn__layer_get(layer, nn__bias_row(layer), j), is_float);
        if (layer->kind == NN__SPARSE_LAYER)
            for (int64_t e = lists->starts[j]; e < lists->starts[j + 1]; e++)
                put_real(w, count++, lists->entries[e].value, is_float);
        else
            for (int64_t i = 0; i < layer->n_inputs; i++)
                put_real(w, count++, nn__layer_get(layer, i, j), is_float);
    }
    put(w, "\n};\n");
}

static void put_sparse_inputs(writer *w, const nn__layer *layer)
{
    const nn__sparse *lists = &layer->by_unit;
    print(w, "static const %s @_inputs[] = { /* for each unit, how many and which */",
          layer->n_inputs <= UINT16_MAX ? "unsigned short" : "long");
    for (int64_t j = 0; j < layer->n_units; j++) {
        print(w, "\n    %lld,", LLD(lists->starts[j + 1] - lists->starts[j]));
        for (int64_t e = lists->starts[j]; e < lists->starts[j + 1]; e++)
            print(w, "%s%lld,", (e - lists->starts[j]) % 40 == 39 ? "\n    " : " ",
                  LLD(lists->entries[e].index));
    }
    put(w, "\n};\n");
}

static void put_labels(writer *w, nn__labels labels)
{
    put(w, "const long long @_labels[] = {");
    for (int64_t k = 0; k < labels.count; k++) {
        const bool is_lowest = labels.values[k] == INT64_MIN; /* which has no literal */
        put_separator(w, k);
        print(w, "%lldLL%s,", LLD(labels.values[k] + is_lowest), is_lowest ? " - 1" : "");
    }
    put(w, "\n};\n");
}

static void put_constants(writer *w)
{
    const nn__predictor *predictor = w->predictor;
    const nn__scaling *scaling = &predictor->encoder.scaling;
    const int64_t n_features = predictor->encoder.n_features;
    put_doubles(w, "center", scaling->center, n_features);
    put_doubles(w, "gain", scaling->gain, n_features);
    put_doubles(w, "limit", scaling->limit, n_features);
    if (scaling->fills)
        put_doubles(w, "mean", scaling->mean, n_features);
    for (int64_t i = 0; i < predictor->n_layers; i++)
        put_weights(w, i);
    if (predictor->layers->kind == NN__SPARSE_LAYER)
        put_sparse_inputs(w, predictor->layers);
    if (predictor->output.task == NN__REGRESS) {
        put_doubles(w, "target_center", predictor->output.targets.center, nn__n_outputs(predictor));
        put_doubles(w, "target_scale", predictor->output.targets.scale, nn__n_outputs(predictor));
    }
    if (has_logits(predictor))
        put_doubles(w, "link", predictor->output.calibration, 2);
    if (predictor->output.task == NN__CLASSIFY)
        put_labels(w, predictor->output.labels);
}

static void put_layer_function(writer *w)
{
    static const char *const formulas[][2] = {
        [NN__IDENTITY] = {"z", "z"},
        [NN__SIGN] = {"(@_real)((z > 0) - (z < 0))", "(@_real)((z > 0) - (z < 0))"},
        [NN__TANH] = {"tanh(z)", "tanhf(z)"},
        [NN__SIGMOID] = {"1 / (1 + exp(-z))", "1 / (1 + expf(-z))"},
        [NN__RELU] = {"z < 0 ? 0 : z", "z < 0 ? 0 : z"}};
    const bool has_lists = w->predictor->layers->kind == NN__SPARSE_LAYER;
    put(w, "\nstatic void @_apply(const @_real *w, const @_real *in, long n_in,\n"
           "    @_real *out, long n_out, int is_hidden)\n{\n");
    if (has_lists)
        put(w, "    long next = 0;\n");
    put(w, "    for (long j = 0; j < n_out; j++) {\n"
           "        @_real z = *w++;\n");
    put(w, has_lists
               ? "        for (long i = 0, n = is_hidden ? @_inputs[next++] : n_in; i < n; i++)\n"
                 "            z += *w++ * in[is_hidden ? @_inputs[next++] : i];\n"
               : "        for (long i = 0; i < n_in; i++)\n"
                 "            z += *w++ * in[i];\n");
    print(w, "        out[j] = is_hidden ? (%s) : z;\n    }\n}\n",
          formulas[w->predictor->layers->activation][w->predictor->kernels->type == NN_F32]);
}

/* What follows the scores `s`. */
static const char *ending(const nn__predictor *predictor)
{
    if (predictor->output.task == NN__REGRESS)
        return "    (void)label;\n"
               "    (void)probabilities;\n"
               "    for (long j = 0; scores && j < @_n_outputs; j++)\n"
               "        scores[j] = s[j] * @_target_scale[j] + @_target_center[j];\n";
    if (predictor->output.task == NN__MULTILABEL)
        return "    (void)label;\n"
               "    for (long j = 0; probabilities && j < @_n_outputs; j++)\n"
               "        probabilities[j] = 1 / (1 + exp(-@_logit(s[j])));\n";
    if (predictor->output.labels.count == 1)
        return "    if (label)\n"
               "        *label = @_labels[0];\n"
               "    if (probabilities)\n"
               "        probabilities[0] = 1;\n";
    if (predictor->output.labels.count == 2)
        return "    if (label)\n"
               "        *label = @_labels[s[0] > 0];\n"
               "    for (int k = 0; probabilities && k < 2; k++)\n"
               "        probabilities[k] = 1 / (1 + exp(@_logit(k ? -s[0] : s[0])));\n";
    return "    long best = 0;\n"
           "    double sum = 0;\n"
           "    for (long k = 1; k < @_n_classes; k++)\n"
           "        best = s[k] > s[best] ? k : best;\n"
           "    if (label)\n"
           "        *label = @_labels[best];\n"
           "    for (long k = 0; probabilities && k < @_n_classes; k++)\n"
           "        sum += probabilities[k] = exp(@_logit(s[k]) - @_logit(s[best]));\n"
           "    for (long k = 0; probabilities && k < @_n_classes; k++)\n"
           "        probabilities[k] /= sum;\n";
}

static const char signature[] = "int @_predict(const double *features, long long *label,\n"
                                "    double *scores, double *probabilities)";

static void put_predict_function(writer *w)
{
    const nn__predictor *predictor = w->predictor;
    int64_t widths[2] = {predictor->encoder.n_features, 1};
    for (int64_t i = 0; i < predictor->n_layers; i++)
        widths[(i + 1) % 2] = nn__max(widths[(i + 1) % 2], predictor->layers[i].n_units);

    /* Finite logits keep their differences from being NaN. */
    if (has_logits(predictor))
        put(w, "\nstatic double @_logit(double s)\n{\n"
               "    const double z = s * (@_link[0] + @_link[1] * fabs(s));\n"
               "    return z > 1e307 ? 1e307 : z < -1e307 ? -1e307 : z;\n}\n");
    print(w, "\n%s\n{\n    @_real a[%lld], b[%lld];\n", signature, LLD(widths[0]), LLD(widths[1]));
    print(w,
          "    for (long j = 0; j < @_n_features; j++) {\n"
          "        double x = %sfeatures[j];\n"
          "        if (!isfinite(x))\n"
          "            return 1;\n"
          "        x = (x - @_center[j]) * @_gain[j];\n"
          "        const double limit = @_limit[j];\n"
          "        a[j] = (@_real)(x > limit ? limit : x < -limit ? -limit : x);\n"
          "    }\n",
          predictor->encoder.scaling.fills ? "isnan(features[j]) ? @_mean[j] : " : "");
    for (int64_t i = 0; i < predictor->n_layers; i++)
        print(w, "    @_apply(@_layer%lld, %c, %lld, %c, %lld, %d);\n", LLD(i), "ab"[i % 2],
              LLD(predictor->layers[i].n_inputs), "ba"[i % 2], LLD(predictor->layers[i].n_units),
              i + 1 != predictor->n_layers);
    print(w, "\n    const @_real *s = %c;\n", "ab"[predictor->n_layers % 2]);
    put(w, "    for (long j = 0; j < @_n_outputs; j++)\n"
           "        if (!isfinite(s[j]))\n"
           "            return 1;\n");
    if (predictor->output.task != NN__REGRESS)
        put(w, "    for (long j = 0; scores && j < @_n_outputs; j++)\n"
               "        scores[j] = s[j];\n");
    put(w, ending(predictor));
    put(w, "    return 0;\n}\n");
}

static void put_model(writer *w, const nn_model *model)
{
    const nn__predictor *predictor = w->predictor;
    print(w,
          "/* A model exported by shallownn: %s, %s.\n"
          " *\n"
          " * @_predict returns 0, or 1 for a feature or a score that is not finite.\n"
          " * Any output may be null. */\n"
          "#include <math.h>\n\n"
          "#define @_n_features %lldL\n#define @_n_outputs %lldL\n#define @_n_classes %lldL\n\n"
          "%s;\n\ntypedef %s @_real;\n\n",
          nn__kinds[model->kind].name, nn__task_names[predictor->output.task],
          LLD(predictor->encoder.n_features), LLD(nn__n_outputs(predictor)),
          LLD(predictor->output.labels.count), signature,
          predictor->kernels->type == NN_F32 ? "float" : "double");
    put_names(w, nn__names_find(model->names, "features"), "feature");
    put_names(w, nn__names_find(model->names, "labels"), "label");
    put_constants(w);
    put_layer_function(w);
    put_predict_function(w);
}

nn_status nn__export_c(const nn_model *model, const char *prefix, const char *path)
{
    NN__SCRATCH arena = {0};
    writer w = {.predictor = &model->fitted->predictor, .prefix = prefix};
    put_model(&w, model);
    w.text = NN__NEW(&arena, char, w.size);
    NN__TRY(arena.status);
    w.size = 0;
    put_model(&w, model);
    return nn__write_file(path, w.text, w.size);
}
