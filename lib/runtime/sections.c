/* The sections that a predictor is read from, as docs/file-format.md lays them out. A reader checks
 * all that the library relies on, so a file that passes cannot lead it out of bounds. */
#include "runtime/file.h"
#include "runtime/training.h"

#include <string.h>

static void write_options(nn__archive *archive, nn_model *model)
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

/* Options only steer later training, so a key that a newer version has added is passed over. */
static void read_options(nn__archive *archive, nn_model *model)
{
    const char *key = NULL;
    for (nn__archive_text(archive, &key); *key; nn__archive_text(archive, &key)) {
        nn__setting value = {NN__TEXT, .text = NULL};
        nn__archive_text(archive, &value.text);
        const int64_t index = nn__find_option(model->kind, key);
        if (index >= 0 && nn__archive_ok(archive) &&
            nn__set_option(&model->options, index, value) != NN_OK)
            archive->status = nn__fail(
                NN_ERROR_VERSION,
                "the model file is from a newer version, with %s = %.60s: upgrade shallownn", key,
                value.text);
    }
}

/* A reader fills `list` with text of the archive's. */
static void archive_list(nn__archive *archive, nn__names *list)
{
    nn__archive_integer(archive, &list->count, 1, archive->end - archive->position,
                        "number of names");
    if (archive->is_reading)
        list->strings = NN__NEW(&list->arena, const char *, list->count);
    nn__archive_text(archive, &list->key);
    for (int64_t i = 0; i < list->count && nn__archive_allocated(archive, &list->arena); i++)
        nn__archive_text(archive, &list->strings[i]);
    nn__archive_pad(archive);
}

static void archive_names(nn__archive *archive, nn_model *model)
{
    for (nn__names *list = model->names; list; list = list->next)
        archive_list(archive, list);

    /* Each list goes after the last, so that many of them load in linear time. */
    nn__names **end = &model->names;
    for (const char *last = NULL;
         archive->is_reading && archive->position < archive->end && nn__archive_ok(archive);) {
        nn__names list = {0};
        archive_list(archive, &list);
        if (nn__archive_expect(archive, !last || strcmp(last, list.key) < 0, "order of names"))
            archive->status = nn__names_set(end, list.key, list.strings, list.count);
        nn__arena_free(&list.arena);
        end = *end ? &(*end)->next : end;
        last = list.key;
    }
    nn__archive_close(archive);
}

/* Each hidden layer is grouped by member, but for a first one that reads nothing of its own. */
static bool has_shape_of(const nn__kind *kind, const nn__predictor *predictor)
{
    const nn__tables *tables = &predictor->encoder.tables;
    const bool is_mlp = kind->other_layer_kind == NN__GROUPED_LAYER;
    bool has =
        predictor->n_layers >= kind->fewest_layers && predictor->n_layers <= kind->most_layers &&
        nn__n_activated(predictor->layers) <= kind->most_units &&
        nn__output_layer(predictor)->activation == NN__IDENTITY &&
        (is_mlp || (tables->n_members == 1 && (tables->n_learnt == 0 || predictor->n_layers > 1) &&
                    !predictor->encoder.is_compact));
    NN__FOR_EACH_TABLE (table, tables)
        has &= !is_mlp || table->kind != NN__NUMBER_TABLE || table->width % NN__CURVES == 0;
    for (int64_t i = 0; i < predictor->n_layers; i++) {
        const nn__layer *layer = &predictor->layers[i];
        const bool is_hidden = i < predictor->n_layers - 1;
        const bool is_grouped =
            is_hidden && tables->n_members > 1 && (i > 0 || tables->n_learnt > 0);
        has &= (layer->kind == NN__DENSE_LAYER || layer->kind == kind->other_layer_kind) &&
               ((is_hidden && !is_mlp) ||
                (layer->n_linear == 0 && layer->activation < NN__N_FUSED_ACTIVATIONS)) &&
               layer->n_groups == (is_grouped ? tables->n_members : 1) &&
               layer->n_shared == (is_grouped && i == 0 ? tables->n_shared : 0) &&
               (!is_hidden || tables->n_members == 1 ||
                layer->n_units % (16 * tables->n_members) == 0);
    }
    return has;
}

static void archive_layers(nn__archive *archive, nn__arena *arena, const nn__kind *kind,
                           nn__predictor *predictor)
{
    nn__archive_integer(archive, &predictor->readiness, 0, NN__N_READINESSES - 1, "readiness");
    nn__archive_layers(archive, arena, predictor->kernels, nn__n_values(&predictor->encoder),
                       &predictor->n_layers, &predictor->layers);
    if (nn__archive_allocated(archive, arena))
        nn__archive_expect(archive, has_shape_of(kind, predictor), "shape of the layers");
    nn__archive_close(archive);
}

static void archive_intervals(nn__archive *archive, nn__arena *arena, nn__predictor *predictor)
{
    nn__intervals *intervals = &predictor->output.intervals;
    const int64_t n = predictor->layers->n_units + 1;
    nn__archive_expect(archive, predictor->output.task == NN__REGRESS && predictor->n_layers == 2,
                       "intervals");
    nn__archive_reals(archive, &intervals->freedom, 1, 1, "degrees of freedom");
    nn__archive_new_reals(archive, arena, &intervals->variances, nn__n_outputs(predictor), 0,
                          "variance");
    nn__factor_archive(archive, arena, n, nn__n_outputs(predictor), n, &intervals->factor);
    if (archive->is_reading)
        intervals->state = NN__INTERVALS_READY;
    nn__archive_close(archive);
}

/* A loss may have overflowed, so curves are not checked. */
static void archive_curve(nn__archive *archive, nn__arena *arena, int64_t length, double **curve)
{
    if (!nn__archive_presence(archive, *curve, "curve") ||
        !nn__archive_expect(archive, length > 0, "curve"))
        return;
    if (archive->is_reading && nn__archive_has(archive, 1, length, sizeof(double), "curve"))
        *curve = NN__NEW(arena, double, length);
    if (nn__archive_allocated(archive, arena))
        nn__archive_bytes(archive, *curve, length * (int64_t)sizeof(double));
}

static void archive_report(nn__archive *archive, nn__arena *arena, int64_t n_outputs,
                           nn__report *report)
{
    nn__archive_integer(archive, &report->scale, 0, NN__SCALE_GIVEN, "scale");
    nn__archive_integer(archive, &report->missing, 0, NN__MISSING_AUTO, "missing");
    nn__archive_integer(archive, &report->validation, 0, NN__N_VALIDATIONS - 1, "validation");
    nn__archive_flag(archive, &report->is_sparse, "sparseness");
    nn__archive_reals(archive, &report->ridge, 1, 0, "ridge");
    nn__archive_integer(archive, &report->rows_seen, 0, NN__MAX_COUNT, "number of rows");
    nn__archive_integer(archive, &report->solver, 0, NN__N_SOLVERS - 1, "solver");
    nn__archive_integer(archive, &report->rank, -1, NN__MAX_ELM_UNITS + NN__MAX_LINKS + 1, "rank");
    nn__archive_bytes(archive, &report->validation_error, sizeof(double));
    nn__archive_reals(archive, &report->weight_decay, 1, 0, "weight decay");
    nn__archive_integer(archive, &report->n_epochs, 0, INT32_MAX, "epochs");
    archive_curve(archive, arena, report->n_epochs, &report->losses);
    archive_curve(archive, arena, report->n_epochs, &report->validation_losses);
    archive_curve(archive, arena, report->n_epochs, &report->updates);
    archive_curve(archive, arena, report->n_epochs, &report->validation_scores);
    nn__archive_expect(archive, report->losses || report->n_epochs == 0, "curve");
    if (nn__archive_presence(archive, report->ridge_ratios, "ridge"))
        nn__archive_new_reals(archive, arena, &report->ridge_ratios, n_outputs, 1, "ridge");
    nn__archive_close(archive);
}

/* The encoder's section is open. */
static void archive_fitted(nn__archive *archive, const nn__kind *kind, nn__fitted *fitted)
{
    nn__arena *arena = &fitted->arena;
    nn__predictor *predictor = &fitted->predictor;
    nn__output_stage *output = &predictor->output;
    nn__encoder *encoder = &predictor->encoder;
    int64_t precision = archive->is_reading ? NN_F64 : predictor->kernels->type;
    nn__archive_integer(archive, &precision, NN_F32, NN_F64, "precision");
    if (archive->is_reading)
        predictor->kernels = nn__kernels_for((int32_t)precision);
    nn__encoder_archive(archive, arena, encoder);
    nn__archive_close(archive);
    if (nn__archive_open(archive, NN__TABLES_SECTION,
                         encoder->tables.count > 0 || encoder->tables.n_members > 1 ||
                             encoder->is_compact)) {
        nn__encoder_archive_tables(archive, arena, encoder, (int32_t)precision);
        nn__archive_close(archive);
    }
    if (nn__archive_require(archive, NN__LAYERS_SECTION))
        archive_layers(archive, arena, kind, predictor);
    if (nn__archive_require(archive, NN__OUTPUT_SECTION)) {
        nn__output_archive(archive, arena, output, nn__n_outputs(predictor));
        nn__archive_expect(archive,
                           output->task != NN__CLASSIFY || output->labels.count > 0 ||
                               predictor->readiness == NN__AWAITS_ROWS,
                           "number of labels");
        nn__archive_close(archive);
    }
    if (nn__archive_open(archive, NN__INTERVALS_SECTION,
                         output->intervals.state == NN__INTERVALS_READY))
        archive_intervals(archive, arena, predictor);
    if (nn__archive_require(archive, NN__REPORT_SECTION))
        archive_report(archive, arena, nn__n_outputs(predictor), &fitted->report);
}

/* The levels and the tables must agree on which columns are categories. */
static bool has_tables_for_levels(const nn_model *model)
{
    const nn__tables *tables = &model->fitted->predictor.encoder.tables;
    int64_t n_found = 0;
    NN__FOR_EACH_TABLE (table, tables) {
        if ((table->kind == NN__CATEGORY_TABLE) !=
            (nn__find_levels(&model->categories, table->column) != NULL))
            return false;
        n_found += table->kind == NN__CATEGORY_TABLE;
    }
    return n_found == model->categories.count;
}

void nn__archive_model(nn__archive *archive, nn_model *model)
{
    if (nn__archive_require(archive, NN__OPTIONS_SECTION)) {
        (archive->is_reading ? read_options : write_options)(archive, model);
        nn__archive_close(archive);
    }
    if (nn__archive_open(archive, NN__NAMES_SECTION, model->names))
        archive_names(archive, model);
    if (nn__archive_open(archive, NN__LEVELS_SECTION, model->categories.count > 0)) {
        nn__categories_archive(archive, &model->categories);
        nn__archive_close(archive);
    }
    if (nn__archive_open(archive, NN__ENCODER_SECTION, model->fitted)) {
        if (archive->is_reading)
            archive->status = nn__fitted_create(&model->fitted);
        if (nn__archive_ok(archive))
            archive_fitted(archive, &nn__kinds[model->kind], model->fitted);
        if (archive->is_reading && nn__archive_ok(archive))
            nn__archive_expect(archive, has_tables_for_levels(model), "levels");
    }
    nn__archive_expect(archive, model->fitted || !archive->found[NN__LAYERS_SECTION],
                       "list of sections");
    nn__archive_training(archive, model);
}
