#include "fuzz/specimens.h"

#include "fuzz/insist.h"
#include "support/check.h"

/* Most have the same shapes, so that the sections of one file make sense in another. */
// clang-format off
#define F32(n_targets) {4, n_targets, NN_F32}
#define F64(n_targets) {4, n_targets, NN_F64}
#define WIDE(type) {160, 3, type}

const specimen specimens[] = {
    {"perceptron", NN_PERCEPTRON, FITTED | NAMED, F64(3), "epochs=3"},
    {"perceptron_unfitted", NN_PERCEPTRON, 0, F64(2), "epochs=3"},
    {"perceptron_textbook", NN_PERCEPTRON, FITTED, F32(2), "epochs=3 scale=none average=0"},
    {"perceptron_csr", NN_PERCEPTRON, FITTED_ON_CSR, WIDE(NN_F32), "epochs=3"},
    {"perceptron_held", NN_PERCEPTRON, STREAMED, F64(3), "epochs=3"},
    {"perceptron_woken", NN_PERCEPTRON, FITTED | WOKEN, F64(2), "epochs=3"},
    {"perceptron_serving", NN_PERCEPTRON, FITTED | SERVING, F32(3), "epochs=3"},
    {"perceptron_given", NN_PERCEPTRON, GIVEN_FIRST_LAYER, F64(5), "epochs=3"},
    {"perceptron_raw", NN_PERCEPTRON, RAW | FITTED, F64(3), "epochs=3"},

    {"mlp", NN_MLP, FITTED | NAMED, F32(3), "epochs=3 hidden=5,3"},
    {"mlp_unfitted", NN_MLP, NAMED, F64(3), "epochs=3 hidden=5"},
    {"mlp_sgd", NN_MLP, FITTED, F64(3),
     "epochs=3 hidden=5 task=regress optimizer=sgd activation=tanh learning_rate=0.01"},
    {"mlp_validated", NN_MLP, FITTED, F64(2),
     "epochs=3 hidden=5 validation_fraction=0.25 class_weight=balanced activation=sigmoid"},
    {"mlp_multilabel", NN_MLP, FITTED, F32(3), "epochs=3 hidden=5 task=multilabel missing=mean"},
    {"mlp_csr", NN_MLP, FITTED_ON_CSR, WIDE(NN_F32), "epochs=3 hidden=2"},
    {"mlp_held", NN_MLP, STREAMED, F32(3), "epochs=3 hidden=5 task=regress"},
    {"mlp_woken", NN_MLP, FITTED | WOKEN, F64(3), "epochs=3 hidden=5 activation=identity"},
    {"mlp_serving", NN_MLP, FITTED | SERVING, F64(3), "epochs=3 hidden=5"},
    {"mlp_half_given", NN_MLP, GIVEN_FIRST_LAYER, F64(3), "epochs=3"},
    {"mlp_given", NN_MLP, GIVEN_FIRST_LAYER | GIVEN_SECOND_LAYER, F64(3), "epochs=3"},
    {"mlp_raw_csr", NN_MLP, RAW | FITTED_ON_CSR, WIDE(NN_F32), "epochs=3 hidden=2"},
    {"mlp_members", NN_MLP, RAW | FITTED, F32(3), "epochs=3 members=2"},
    {"mlp_members_csr", NN_MLP, FITTED_ON_CSR | SERVING, WIDE(NN_F32), "epochs=1 members=2"},
    {"mlp_one_member", NN_MLP, RAW | FITTED | WOKEN, F64(3),
     "epochs=1 members=1 task=regress precision=float64 optimizer=sgd"},

    {"elm", NN_ELM, FITTED | NAMED, F64(3), "hidden=5 task=regress solver=svd"},
    {"elm_unfitted", NN_ELM, 0, F64(3), "hidden=5"},
    {"elm_no_ridge", NN_ELM, FITTED, F64(3), "hidden=5 ridge=0 scale=none init=normal"},
    {"elm_gram", NN_ELM, FITTED, F64(3), "hidden=5 solver=gram"},
    {"elm_gram_float32", NN_ELM, FITTED, F32(3), "hidden=5 solver=gram ridge=2 task=regress"},
    {"elm_gram8", NN_ELM, FITTED, F32(2), "hidden=5 solver=gram8 ridge=2 activation=sign"},
    {"elm_multilabel", NN_ELM, FITTED, F32(3),
     "hidden=5 task=multilabel missing=mean activation=relu init=uniform"},
    {"elm_radial", NN_ELM, FITTED | WOKEN, F32(3), "hidden=12 keep=5 activation=rbf"},
    {"elm_radial_csr", NN_ELM, FITTED_ON_CSR, WIDE(NN_F64), "hidden=5 activation=rbf"},
    {"elm_sine", NN_ELM, STREAMED, F64(3), "hidden=12 keep=5 activation=sine task=regress"},
    {"elm_series", NN_ELM, RAW | FITTED, F64(1), "task=regress series=yes"},
    {"elm_sparse", NN_ELM, FITTED, WIDE(NN_F32), "hidden=5"},
    {"elm_csr", NN_ELM, FITTED_ON_CSR, WIDE(NN_F64), "hidden=5 task=regress"},
    {"elm_held", NN_ELM, STREAMED, F64(3), "hidden=5"},
    {"elm_held_multilabel", NN_ELM, STREAMED, F32(3), "hidden=5 task=multilabel missing=mean"},
    {"elm_wide", NN_ELM, STREAMED, F64(1), "hidden=16 task=regress warmup_rows=0"},
    {"elm_forgetting", NN_ELM, FITTED | WOKEN, F64(3), "hidden=5 task=regress forgetting=0.995"},
    {"elm_deferred", NN_ELM, FITTED | STREAMED, F64(3), "hidden=5 defer_solve=1"},
    {"elm_empty", NN_ELM, FITTED | EMPTIED, F64(3), "hidden=5"},
    {"elm_empty_regressor", NN_ELM, FITTED | EMPTIED, F32(3), "hidden=5 task=regress"},
    {"elm_serving", NN_ELM, FITTED | SERVING, F32(3), "hidden=5"},
    {"elm_serving_regressor", NN_ELM, FITTED | SERVING, F64(3), "hidden=5 task=regress"},
    {"elm_half_given", NN_ELM, GIVEN_FIRST_LAYER, F64(3), ""},
    {"elm_given", NN_ELM, GIVEN_FIRST_LAYER | GIVEN_SECOND_LAYER, F64(3), "task=regress"},
    {"elm_given_fitted", NN_ELM, GIVEN_FIRST_LAYER | FITTED, F32(3), ""},
    {"elm_raw_unfitted", NN_ELM, RAW, F64(3), "hidden=5 missing=mean"},
    {"elm_raw", NN_ELM, RAW | FITTED | WOKEN, F32(3), "hidden=5 task=regress"},
    {"elm_raw_held", NN_ELM, RAW | STREAMED, F64(3), "hidden=5"},
    {"elm_raw_empty", NN_ELM, RAW | FITTED | EMPTIED, F64(3), "hidden=5"},
    {0},
};
// clang-format on

const char *const one_of_each_kind[] = {"perceptron", "mlp", "elm", NULL};

const specimen *specimen_named(const char *name)
{
    const specimen *s = specimens;
    while (s->name && strcmp(s->name, name) != 0)
        s++;
    insist(s->name);
    return s;
}

nn_output scores_of(const nn_model *model, const nn_matrix *x)
{
    const nn_output scores = output_of(x->rows, integer_or(model, "n_outputs", 1));
    insist(nn_predict_scores(model, x, &scores) == NN_OK);
    return scores;
}

nn_status give_layer(nn_model *model, int64_t layer, int64_t n_inputs, int64_t n_units)
{
    double *values = zeros((n_inputs + 1) * n_units, sizeof *values);
    for (int64_t i = 0; i < (n_inputs + 1) * n_units; i++)
        values[i] = (double)(scramble(i) % 64) / 128 - 0.25;
    const nn_matrix weights = nn_matrix_f64(values, n_inputs, n_units);
    const nn_matrix biases = nn_matrix_f64(values + n_inputs * n_units, 1, n_units);
    const nn_status status = nn_set_layer(model, layer, &weights, &biases);
    free(values);
    return status;
}

static void train(nn_model *model, const specimen *s, int step, int64_t first, int64_t n_rows)
{
    if (!(s->history & step))
        return;
    const sample rows = sample_for(model, s->shape, first, n_rows);
    if (step == FITTED || step == FITTED_ON_CSR)
        assert_ok(nn_fit(model, step == FITTED ? &rows.x : &rows.csr, &rows.y, NULL));
    else
        assert_ok(nn_partial_fit(model, &rows.x, &rows.y, NULL));
    sample_free(rows);
}

nn_model *specimen_model(const specimen *s)
{
    nn_model *model = model_with(s->kind, s->options);
    if (s->history & RAW)
        with_levels(model, SAMPLE_CATEGORY, SPECIMEN_LEVELS);
    if (s->history & GIVEN_FIRST_LAYER)
        assert_ok(give_layer(model, 0, s->shape.n_features, SPECIMEN_UNITS));
    if (s->history & GIVEN_SECOND_LAYER)
        assert_ok(give_layer(model, 1, SPECIMEN_UNITS, s->shape.n_targets));
    train(model, s, FITTED, 0, SPECIMEN_ROWS);
    train(model, s, FITTED_ON_CSR, 0, SPECIMEN_ROWS);
    train(model, s, STREAMED, SPECIMEN_ROWS, 10);
    train(model, s, STREAMED, SPECIMEN_ROWS + 10, 2);
    train(model, s, WOKEN, SAMPLE_WAKING_ROW, 2);

    if (s->history & (EMPTIED | SERVING)) {
        nn_model *whole = model;
        assert_ok(nn_model_clone(whole, s->history & EMPTIED ? NN_CLONE_EMPTY : NN_CLONE_SERVING,
                                 &model));
        nn_model_destroy(whole);
    }
    if (s->history & NAMED) {
        assert_ok(nn_set_names(model, "features", (const char *[]){"a", "höhe", "", "*/"}, 4));
        assert_ok(nn_set_names(model, "labels", (const char *[]){"no", "\"yes\"\\"}, 2));
    }
    return model;
}
