/* Writes a model as C99: its interface, its stages, and the function that joins them. */
#include "export/c_source.h"

#include "export/stages.h"
#include "platform/disk.h"

static const char signature[] = "int @_predict(const double *features, long long *label,\n"
                                "    double *scores, double *probabilities)";

static void write_names(nn__writer *w, const nn__names *list, const char *name)
{
    if (!list)
        return;
    nn__print(w, "const char *const @_%s_names[%lld] = {", name, LLD(list->count));
    for (int64_t i = 0; i < list->count; i++)
        nn__write_string(w, list->strings[i]);
    nn__end_array(w);
}

static void write_predict(nn__writer *w, const nn__predictor *predictor)
{
    int64_t widths[2] = {nn__n_values(&predictor->encoder) + 1, 1};
    for (int64_t i = 0; i < predictor->n_layers; i++)
        widths[(i + 1) % 2] = nn__max(widths[(i + 1) % 2], predictor->layers[i].n_units);
    nn__print(w,
              "\n%s\n{\n"
              "    @_real a[%lld], b[%lld];\n"
              "    if (@_scale(features, a)%s)\n"
              "        return 1;\n"
              "    @_forward(a, b);\n"
              "    return @_finish(%c, label, scores, probabilities);\n}\n",
              signature, LLD(widths[0]), LLD(widths[1]),
              predictor->encoder.tables.count > 0 ? " || @_look_up(features, a)" : "",
              "ab"[predictor->n_layers % 2]);
}

static void write_model(nn__writer *w, nn__arena *scratch, const nn_model *model)
{
    const nn__predictor *predictor = &model->fitted->predictor;
    nn__print(w,
              "/* A model exported by shallownn: %s, %s.\n"
              " *\n"
              " * @_predict returns 0, or 1 for a feature that it refuses or a score that is not "
              "finite.\n"
              " * Any output may be null. */\n"
              "#include <math.h>\n\n"
              "#define @_n_features %lldL\n#define @_n_outputs %lldL\n#define @_n_classes %lldL\n\n"
              "%s;\n\ntypedef %s @_real;\n\n",
              nn__kinds[model->kind].name, nn__task_names[predictor->output.task],
              LLD(predictor->encoder.n_features), LLD(nn__n_outputs(predictor)),
              LLD(predictor->output.labels.count), signature,
              predictor->kernels->type == NN_F32 ? "float" : "double");
    nn__export_levels(w, scratch, &model->categories);
    write_names(w, nn__names_find(model->names, "features"), "feature");
    write_names(w, nn__names_find(model->names, "labels"), "label");
    nn__export_scaling(w, &predictor->encoder);
    nn__export_tables(w, predictor);
    nn__export_layers(w, predictor);
    nn__export_output(w, predictor);
    write_predict(w, predictor);
}

nn_status nn__export_c(const nn_model *model, const char *prefix, const char *path)
{
    NN__SCRATCH arena = {0};
    nn__writer w = {.prefix = prefix};
    write_model(&w, &arena, model);
    w.text = NN__NEW(&arena, char, w.size);
    w.size = 0;
    NN__TRY(arena.status);
    write_model(&w, &arena, model);
    NN__TRY(arena.status);
    return nn__write_file(path, w.text, w.size);
}
