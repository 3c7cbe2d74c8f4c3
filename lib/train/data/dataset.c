#include "train/data/dataset.h"

#include "base/limits.h"
#include "runtime/view.h"

static inline int64_t class_of(const nn__dataset *data, int64_t row)
{
    int64_t label = 0;
    nn__load_integer(data->y.values, data->y.type, nn__offset(&data->y, row, 0), &label);
    return nn__find_class(data->labels, label);
}

int64_t nn__class_of(const nn__dataset *data, int64_t row)
{
    return data->task == NN__CLASSIFY ? class_of(data, row) : 0;
}

double nn__row_weight(const nn__dataset *data, int64_t row)
{
    const double weight = data->row_weights.format ? nn__value(&data->row_weights, row, 0) : 1;
    return data->class_weights ? weight * data->class_weights[class_of(data, row)] : weight;
}

static void sum_weights(nn__dataset *data)
{
    const bool is_weighted = nn__is_weighted(data);
    data->n_weighted_rows = is_weighted ? 0 : data->x.rows;
    data->total_weight = (double)data->n_weighted_rows;
    for (int64_t i = 0; is_weighted && i < data->x.rows; i++) {
        const double weight = nn__row_weight(data, i);
        data->total_weight += weight;
        data->n_weighted_rows += weight > 0;
    }
}

static nn_status check_shapes(const nn_matrix *x, const nn_matrix *y, int64_t task)
{
    NN__TRY(nn__check_features("x", x));
    NN__TRY(nn__check_dense("y", y));
    if (x->rows == 0 || x->cols == 0)
        return nn__fail(NN_ERROR_DATA, "x has no %s: training needs at least one",
                        x->rows == 0 ? "rows" : "columns");
    if (y->rows != x->rows)
        return nn__fail(NN_ERROR_ARGUMENT, "x has %lld rows, but y has %lld", LLD(x->rows),
                        LLD(y->rows));
    if (y->cols == 0)
        return nn__fail(NN_ERROR_ARGUMENT, "y has no columns");
    if (y->cols > NN__MAX_OUTPUTS)
        return nn__fail(NN_ERROR_LIMIT, "y has %lld columns; the limit is %d", LLD(y->cols),
                        NN__MAX_OUTPUTS);
    if (task == NN__CLASSIFY && y->cols != 1)
        return nn__fail(NN_ERROR_ARGUMENT,
                        "y has %lld columns, but a classifier takes 1 column of labels; for "
                        "several outputs, set task = regress or multilabel",
                        LLD(y->cols));
    return NN_OK;
}

static nn_status check_indicators(const nn_matrix *y)
{
    NN__TRY(nn__check_values("y", y, NN__MAX_MAGNITUDE, NN__NAN_REFUSED));
    for (int64_t i = 0; i < y->rows; i++)
        for (int64_t j = 0; j < y->cols; j++)
            if (nn__value(y, i, j) != 0 && nn__value(y, i, j) != 1)
                return nn__fail(NN_ERROR_DATA,
                                "y has %g at row %lld, column %lld, but multilabel targets are 0 "
                                "or 1",
                                nn__value(y, i, j), LLD(i), LLD(j));
    return NN_OK;
}

static nn_status check_weights(const char *name, const nn_matrix *weights, int64_t count)
{
    if (weights->rows != count)
        return nn__fail(NN_ERROR_ARGUMENT, "%s has %lld values, but needs %lld", name,
                        LLD(weights->rows), LLD(count));
    NN__TRY(nn__check_values(name, weights, NN__MAX_MAGNITUDE, NN__NAN_REFUSED));
    for (int64_t i = 0; i < count; i++)
        if (nn__value(weights, i, 0) < 0)
            return nn__fail(NN_ERROR_DATA, "%s has the negative value %g at row %lld", name,
                            nn__value(weights, i, 0), LLD(i));
    return NN_OK;
}

/* Gives each class that has any weight an equal share of the total. */
static void balance(const nn__dataset *data, double *class_weights)
{
    for (int64_t i = 0; i < data->x.rows; i++)
        class_weights[class_of(data, i)] += nn__row_weight(data, i);
    double total = 0;
    double n_present = 0;
    for (int64_t k = 0; k < data->labels.count; k++) {
        total += class_weights[k];
        n_present += class_weights[k] > 0;
    }
    for (int64_t k = 0; k < data->labels.count; k++)
        class_weights[k] = class_weights[k] > 0 ? total / n_present / class_weights[k] : 0;
}

static nn_status weigh_classes(nn__arena *arena, const nn__weighting *weighting, nn__dataset *data)
{
    if (data->task != NN__CLASSIFY)
        return nn__fail(NN_ERROR_OPTION, "class weights need task = classify");
    double *weights = NN__NEW(arena, double, data->labels.count);
    NN__TRY(arena->status);
    if (weighting->balanced)
        balance(data, weights);
    for (int64_t k = 0; !weighting->balanced && k < data->labels.count; k++)
        weights[k] = 1;

    NN__TRY(check_weights("class weights", &weighting->classes, weighting->class_labels.rows));
    for (int64_t i = 0; i < weighting->classes.rows; i++) {
        int64_t label = 0;
        NN__TRY(nn__read_label("class labels", &weighting->class_labels, i, 0, &label));
        const int64_t k = nn__find_class(data->labels, label);
        if (k >= 0)
            weights[k] *= nn__value(&weighting->classes, i, 0);
    }
    data->class_weights = weights;
    return NN_OK;
}

nn_status nn__dataset_open(nn__arena *arena, const nn_matrix *x, const nn_matrix *y, int64_t task,
                           nn__labels known, const nn__weighting *weighting, nn__dataset *data)
{
    NN__TRY(check_shapes(x, y, task));
    *data = (nn__dataset){.x = *x, .y = *y, .task = task, .labels = known};
    if (task == NN__CLASSIFY)
        NN__TRY(nn__labels_extend(arena, y, &data->labels));
    else if (task == NN__REGRESS)
        NN__TRY(nn__check_values("y", y, NN__MAX_MAGNITUDE, NN__NAN_REFUSED));
    else
        NN__TRY(check_indicators(y));

    if (weighting && weighting->rows.format) {
        NN__TRY(check_weights("weights", &weighting->rows, x->rows));
        data->row_weights = weighting->rows;
    }
    if (weighting && (weighting->balanced || weighting->classes.format))
        NN__TRY(weigh_classes(arena, weighting, data));
    sum_weights(data);
    return NN_OK;
}

nn__dataset nn__dataset_slice(const nn__dataset *data, int64_t first, int64_t count)
{
    nn__dataset slice = *data;
    slice.x = nn__slice(&data->x, first, count);
    slice.y = nn__slice(&data->y, first, count);
    slice.row_weights = nn__slice(&data->row_weights, first, count);
    sum_weights(&slice);
    return slice;
}

nn__dataset nn__dataset_subset(const nn__dataset *data, const int64_t *rows, int64_t count)
{
    nn__dataset subset = *data;
    subset.subset = rows;
    subset.n_weighted_rows = count;
    subset.total_weight = nn__is_weighted(data) ? 0 : (double)count;
    for (int64_t i = 0; nn__is_weighted(data) && i < count; i++)
        subset.total_weight += nn__row_weight(data, rows[i]);
    return subset;
}

void nn__read_classes(const nn__dataset *data, nn__rows rows, int64_t *classes, double *weights)
{
    const nn__dataset local = *data; /* or each store would force its fields to be reloaded */
    for (int64_t i = 0; rows.index && i < rows.count; i++)
        __builtin_prefetch((const char *)local.y.values +
                           nn__offset(&local.y, nn__row(rows, i), 0) * nn__type_size(local.y.type));
    for (int64_t i = 0; classes && local.task == NN__CLASSIFY && i < rows.count; i++)
        classes[i] = class_of(&local, nn__row(rows, i));
    for (int64_t i = 0; i < rows.count; i++)
        weights[i] = nn__is_weighted(&local) ? nn__row_weight(&local, nn__row(rows, i)) : 1;
}

void nn__read_targets(const nn__dataset *data, nn__rows rows, nn__target_scaler scaler,
                      const nn__kernels *kernels, void *targets, int64_t stride)
{
    const int32_t type = kernels->type;
    const int64_t n_outputs = nn__dataset_outputs(data);
    if (data->task == NN__CLASSIFY) {
        for (int64_t i = 0; i < rows.count; i++) {
            /* The single score of two classes says yes to the second. */
            const int64_t class = class_of(data, nn__row(rows, i));
            for (int64_t j = 0; j < n_outputs; j++)
                nn__store(targets, type, i * stride + j, -1);
            nn__store(targets, type, i * stride + (n_outputs > 1 ? class : 0),
                      n_outputs > 1 ? 1 : (double)(2 * class - 1));
        }
        return;
    }
    for (int64_t i = 0; i < rows.count; i++) {
        for (int64_t j = 0; j < n_outputs; j++) {
            const double y = nn__value(&data->y, nn__row(rows, i), j);
            nn__store(targets, type, i * stride + j,
                      data->task == NN__REGRESS ? (y - scaler.center[j]) / scaler.scale[j]
                                                : 2 * y - 1);
        }
    }
}

int64_t *nn__list_rows(nn__arena *arena, const nn__dataset *data)
{
    int64_t *rows = NN__NEW(arena, int64_t, data->n_weighted_rows);
    const nn__rows all = nn__rows_of(data);
    for (int64_t i = 0, count = 0; rows && i < all.count; i++)
        if (all.count == data->n_weighted_rows || nn__row_weight(data, i) > 0)
            rows[count++] = nn__row(all, i);
    return rows;
}

nn__rows nn__sample_rows(const nn__dataset *data, nn__random *random, int64_t *sample,
                         int64_t count)
{
    nn__sample(random, data->n_weighted_rows, sample, count);
    const bool has_gaps = data->n_weighted_rows < nn__rows_of(data).count;
    for (int64_t row = 0, place = 0, k = 0; has_gaps && k < count; row++)
        if (nn__row_weight(data, row) > 0 && place++ == sample[k])
            sample[k++] = row;
    for (int64_t k = 0; data->subset && k < count; k++)
        sample[k] = data->subset[sample[k]];
    return (nn__rows){sample, 0, count};
}

nn__dataset nn__dataset_sample(const nn__dataset *data, nn__random *random, int64_t *sample,
                               int64_t count)
{
    return nn__dataset_subset(data, nn__sample_rows(data, random, sample, count).index, count);
}
