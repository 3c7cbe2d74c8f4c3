/* Prediction. */
#include "runtime/predict.h"

#include "runtime/model.h"
#include "runtime/view.h"

static nn_status check_columns(const nn__predictor *predictor, const char *name, int64_t cols)
{
    if (cols != predictor->encoder.n_features)
        return nn__fail(NN_ERROR_ARGUMENT, "%s has %lld columns, but the model has %lld features",
                        name, LLD(cols), LLD(predictor->encoder.n_features));
    return NN_OK;
}

static nn_status check_rows(const nn_model *model, const nn_matrix *x)
{
    NN__TRY(nn__require_solved(model));
    NN__TRY(nn__check_features("x", x));
    return check_columns(&model->fitted->predictor, "x", x->cols);
}

static nn_status run(const nn_model *model, nn__prediction prediction)
{
    prediction.threads = model->options.threads;
    return nn__predict(&model->fitted->predictor, &prediction);
}

nn_status nn_predict(const nn_model *model, const nn_matrix *x, const nn_output *predictions)
{
    NN__TRY(check_rows(model, x));
    const nn__predictor *predictor = &model->fitted->predictor;
    NN__TRY(nn__check_output("predictions", predictions, x->rows,
                             predictor->output.task == NN__CLASSIFY ? 1 : nn__n_outputs(predictor),
                             predictor->output.task == NN__REGRESS));
    for (int64_t k = 0; k < predictor->output.labels.count; k++) {
        union {
            float f32;
            double f64;
            int32_t i32;
            int64_t i64;
        } trial;
        if (!nn__store_integer(&trial, predictions->type, 0, predictor->output.labels.values[k]))
            return nn__fail_label_type("predictions", predictor->output.labels.values[k]);
    }
    return run(model, (nn__prediction){NN__PREDICTIONS, .x = x, .output = predictions});
}

nn_status nn_predict_scores(const nn_model *model, const nn_matrix *x, const nn_output *scores)
{
    NN__TRY(check_rows(model, x));
    NN__TRY(nn__check_output("scores", scores, x->rows, nn__n_outputs(&model->fitted->predictor),
                             true));
    return run(model, (nn__prediction){NN__SCORES, .x = x, .output = scores});
}

nn_status nn_predict_proba(const nn_model *model, const nn_matrix *x,
                           const nn_output *probabilities)
{
    NN__TRY(check_rows(model, x));
    const nn__predictor *predictor = &model->fitted->predictor;
    if (predictor->output.task == NN__REGRESS)
        return nn__fail(NN_ERROR_STATE, "a model with task = regress has no probabilities");
    NN__TRY(nn__check_output("probabilities", probabilities, x->rows,
                             nn__max(predictor->output.labels.count, nn__n_outputs(predictor)),
                             true));
    return run(model, (nn__prediction){NN__PROBABILITIES, .x = x, .output = probabilities});
}

nn_status nn_predict_interval(const nn_model *model, const nn_matrix *x, double level,
                              const nn_output *lower, const nn_output *upper)
{
    NN__TRY(check_rows(model, x));
    const nn__predictor *predictor = &model->fitted->predictor;
    if (predictor->output.intervals.state == NN__NO_INTERVALS)
        return nn__fail(NN_ERROR_STATE,
                        "intervals need an ELM that was trained with task = regress");
    if (!(level > 0 && level < 1))
        return nn__fail(NN_ERROR_ARGUMENT, "level is %g, but must lie between 0 and 1", level);
    NN__TRY(nn__check_output("lower", lower, x->rows, nn__n_outputs(predictor), true));
    NN__TRY(nn__check_output("upper", upper, x->rows, nn__n_outputs(predictor), true));
    const nn__prediction prediction = {NN__INTERVALS, x, lower, upper, .level = level};
    if (predictor->output.intervals.state == NN__INTERVALS_READY)
        return run(model, prediction);

    nn_model *serving = NULL;
    NN__TRY(nn_model_clone(model, NN_CLONE_SERVING, &serving));
    const nn_status status = run(serving, prediction);
    nn_model_destroy(serving);
    return status;
}

nn_status nn_transform(const nn_model *model, const nn_matrix *x, const nn_output *hidden)
{
    NN__TRY(check_rows(model, x));
    if (model->fitted->predictor.n_layers == 1)
        return nn__fail(NN_ERROR_STATE, "a perceptron has no hidden layer");
    NN__TRY(
        nn__check_output("hidden", hidden, x->rows, nn__n_hidden(&model->fitted->predictor), true));
    return run(model, (nn__prediction){NN__HIDDEN, .x = x, .output = hidden});
}

static nn_status predict_row(const nn_model *model, int32_t type, const void *row, int64_t cols,
                             int64_t *label, void *scores, int64_t n_scores)
{
    NN__TRY(nn__require_solved(model));
    NN__REQUIRE(row);
    const nn__predictor *predictor = &model->fitted->predictor;
    NN__TRY(check_columns(predictor, "the row", cols));
    if (label && predictor->output.task != NN__CLASSIFY)
        return nn__fail(NN_ERROR_ARGUMENT, "a model with task = %s has no label: pass NULL",
                        nn__task_names[predictor->output.task]);
    if (scores && n_scores < nn__n_outputs(predictor))
        return nn__fail(NN_ERROR_ARGUMENT, "n_scores is %lld, but the model has %lld outputs",
                        LLD(n_scores), LLD(nn__n_outputs(predictor)));
    const nn_matrix view = nn_matrix_strided(type, row, 1, cols, cols, 1);
    return nn__predict_row(predictor, &view, label, scores);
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
