#include "api/description.h"

static void add(nn__list *list, double value)
{
    if (list->values)
        list->values[list->count] = value;
    list->count++;
}

static void add_all(nn__list *list, const int64_t *integers, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        add(list, (double)integers[i]);
}

void nn__list_slots(const nn__predictor *predictor, nn__list *list)
{
    for (int64_t j = 0; j < predictor->encoder.n_features; j++)
        add(list, (double)nn__slot_of(&predictor->encoder, j));
}

void nn__list_table_shapes(const nn__predictor *predictor, nn__list *list)
{
    const nn__tables *tables = &predictor->encoder.tables;
    for (int64_t k = 0; k < tables->count; k++) {
        const nn__table *t = &tables->each[k];
        add_all(list,
                (int64_t[]){t->column, t->kind, t->n_keys, t->n_rows, t->width * tables->n_members},
                5);
        add(list, t->missing);
    }
}

void nn__list_table_keys(const nn__predictor *predictor, nn__list *list)
{
    const nn__tables *tables = &predictor->encoder.tables;
    for (int64_t k = 0; k < tables->count; k++) {
        const nn__table *t = &tables->each[k];
        for (int64_t i = 0; i < t->n_keys; i++)
            add(list, t->kind == NN__CATEGORY_TABLE ? nn__locate(t, (double)i) : t->knots[i]);
    }
}

void nn__list_table_rows(const nn__predictor *predictor, nn__list *list)
{
    const nn__tables *tables = &predictor->encoder.tables;
    for (int64_t k = 0; k < tables->count; k++) {
        const nn__table *t = &tables->each[k];
        const int64_t width = t->width * tables->n_members;
        for (int64_t row = 0; row < t->n_rows; row++) {
            add(list, t->values[row]);
            add(list, t->flags[row]);
            for (int64_t j = 0; j < width; j++)
                add(list, nn__get(predictor->kernels, t->learnt, row * width + j));
        }
    }
}

void nn__list_layer_shapes(const nn__predictor *predictor, nn__list *list)
{
    for (const nn__layer *l = predictor->layers; l <= nn__output_layer(predictor); l++)
        add_all(list, (int64_t[]){l->n_inputs, l->n_units, l->n_groups, l->n_shared}, 4);
}

void nn__list_layer_weights(const nn__predictor *predictor, nn__list *list)
{
    for (const nn__layer *l = predictor->layers; l <= nn__output_layer(predictor); l++)
        for (int64_t unit = 0; unit < l->n_units; unit++, list->count += l->n_inputs + 1)
            if (list->values)
                nn__layer_get_unit(l, unit, list->values + list->count);
}

void nn__list_first_biases(const nn__predictor *predictor, nn__list *list)
{
    const nn__layer *layer = predictor->layers;
    for (int64_t j = 0; j < layer->n_units; j++)
        add(list, nn__layer_get(layer, nn__bias_row(layer), j));
}

void nn__list_sharpness(const nn__predictor *predictor, nn__list *list)
{
    const nn__layer *layer = predictor->layers;
    for (int64_t j = 0; layer->activation == NN__RBF && j < nn__n_activated(layer); j++)
        add(list, nn__get(layer->kernels, layer->sharpness, j));
}
