/* Prediction. */
#include "model/predict.h"

#include "data/view.h"
#include "model/model.h"

static nn_status check_columns(const nn__network *network, const char *name, int64_t cols)
{
    if (cols != network->scaler.n_features)
        return nn__fail(NN_ERROR_ARGUMENT, "%s has %lld columns, but the model has %lld features",
                        name, LLD(cols), LLD(network->scaler.n_features));
    return NN_OK;
}

static nn_status check_rows(const nn_model *model, const nn_matrix *x)
{
    NN__TRY(nn__require_solved(model));
    NN__TRY(nn__check_features("x", x));
    return check_columns(&model->fitted->network, "x", x->cols);
}

static nn_status run(const nn_model *model, nn__prediction prediction)
{
    prediction.threads = model->options.threads;
    return nn__predict(model->fitted, &prediction);
}

nn_status nn_predict(const nn_model *model, const nn_matrix *x, const nn_output *predictions)
{
    NN__TRY(check_rows(model, x));
    const nn__network *network = &model->fitted->network;
    NN__TRY(nn__check_output("predictions", predictions, x->rows,
                             network->task == NN__CLASSIFY ? 1 : nn__n_outputs(network),
                             network->task == NN__REGRESS));
    for (int64_t k = 0; k < network->labels.count; k++) {
        union {
            float f32;
            double f64;
            int32_t i32;
            int64_t i64;
        } trial;
        if (!nn__store_integer(&trial, predictions->type, 0, network->labels.values[k]))
            return nn__fail_label_type("predictions", network->labels.values[k]);
    }
    return run(model, (nn__prediction){NN__PREDICTIONS, .x = x, .output = predictions});
}

nn_status nn_predict_scores(const nn_model *model, const nn_matrix *x, const nn_output *scores)
{
    NN__TRY(check_rows(model, x));
    NN__TRY(
        nn__check_output("scores", scores, x->rows, nn__n_outputs(&model->fitted->network), true));
    return run(model, (nn__prediction){NN__SCORES, .x = x, .output = scores});
}

nn_status nn_predict_proba(const nn_model *model, const nn_matrix *x,
                           const nn_output *probabilities)
{
    NN__TRY(check_rows(model, x));
    const nn__network *network = &model->fitted->network;
    if (network->task == NN__REGRESS)
        return nn__fail(NN_ERROR_STATE, "a model with task = regress has no probabilities");
    NN__TRY(nn__check_output("probabilities", probabilities, x->rows,
                             nn__max(network->labels.count, nn__n_outputs(network)), true));
    return run(model, (nn__prediction){NN__PROBABILITIES, .x = x, .output = probabilities});
}

nn_status nn_predict_interval(const nn_model *model, const nn_matrix *x, double level,
                              const nn_output *lower, const nn_output *upper)
{
    NN__TRY(check_rows(model, x));
    const nn__fitted *fitted = model->fitted;
    if (!fitted->state.elm.unseen_error)
        return nn__fail(NN_ERROR_STATE,
                        "intervals need an ELM that was trained with task = regress");
    if (!(level > 0 && level < 1))
        return nn__fail(NN_ERROR_ARGUMENT, "level is %g, but must lie between 0 and 1", level);
    NN__TRY(nn__check_output("lower", lower, x->rows, nn__n_outputs(&fitted->network), true));
    NN__TRY(nn__check_output("upper", upper, x->rows, nn__n_outputs(&fitted->network), true));
    return run(model, (nn__prediction){NN__INTERVALS, .x = x, .output = lower, .upper = upper,
                                       .level = level});
}

nn_status nn_transform(const nn_model *model, const nn_matrix *x, const nn_output *hidden)
{
    NN__TRY(check_rows(model, x));
    if (model->kind == NN_PERCEPTRON)
        return nn__fail(NN_ERROR_STATE, "a perceptron has no hidden layer");
    NN__TRY(nn__check_output("hidden", hidden, x->rows,
                             nn__output_layer(&model->fitted->network)->n_inputs, true));
    return run(model, (nn__prediction){NN__HIDDEN, .x = x, .output = hidden});
}

static nn_status predict_row(const nn_model *model, int32_t type, const void *row, int64_t cols,
                             int64_t *label, void *scores, int64_t n_scores)
{
    NN__TRY(nn__require_solved(model));
    NN__REQUIRE(row);
    const nn__network *network = &model->fitted->network;
    NN__TRY(check_columns(network, "the row", cols));
    if (label && network->task != NN__CLASSIFY)
        return nn__fail(NN_ERROR_ARGUMENT, "a model with task = %s has no label: pass NULL",
                        nn__task_names[network->task]);
    if (scores && n_scores < nn__n_outputs(network))
        return nn__fail(NN_ERROR_ARGUMENT, "n_scores is %lld, but the model has %lld outputs",
                        LLD(n_scores), LLD(nn__n_outputs(network)));
    const nn_matrix view = nn_matrix_strided(type, row, 1, cols, cols, 1);
    return nn__predict_row(network, &view, label, scores);
}

nn_status nn_predict_row_f32(const nn_model *model, const float *row, int64_t cols, int64_t *label,
                             float *scores, int64_t n_scores)
{
    return predict_row(model, NN_F32, row, cols, label, scores, n_scores);
}

nn_status nn_predict_row_f64(const nn_model *model, const double *row, int64_t cols, int64_t *label,
                             double *scores, int64_t n_scores)
{
    return predict_row(model, NN_F64, row, cols, label, scores, n_scores);
}
