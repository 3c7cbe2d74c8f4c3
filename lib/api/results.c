#include "api/results.h"

#include "api/description.h"
#include "runtime/training.h"

enum { ALL = NN__FOR_ALL, PERCEPTRON = NN__FOR_PERCEPTRON, MLP = NN__FOR_MLP, ELM = NN__FOR_ELM };

// clang-format off
enum {
    KIND, FITTED, ROWS_SEEN, N_FEATURES, N_OUTPUTS, N_CLASSES, N_LAYERS, TASK, PRECISION, MISSING,
    LABELS, CENTER, GAIN, LIMIT, MEAN, BIASES, CALIBRATION, N_HIDDEN, ACTIVATION, RIDGE, SOLVER,
    RANK, VALIDATION_ERROR, WEIGHT_DECAY, EPOCHS_RUN, LOSSES, VALIDATION_LOSSES, ACCURACIES, UPDATES,
    VALIDATION, VALIDATION_SCORES, N_MEMBERS, N_SHARED, SLOTS, TABLE_SHAPES, TABLE_KEYS, TABLE_ROWS,
    LAYER_SHAPES, LAYER_WEIGHTS, TARGET_CENTER, TARGET_SCALE, RIDGES, N_LINKS, SHARPNESS
};

static const nn__key keys[] = {
    [KIND] = {"kind", ALL, "perceptron, mlp or elm"},
    [FITTED] = {"fitted", ALL, "1 if the model can predict now"},
    [ROWS_SEEN] = {"rows_seen", ALL, "the rows learnt since the last fit began"},
    [N_FEATURES] = {"n_features", ALL, "columns of x"},
    [N_OUTPUTS] = {"n_outputs", ALL, "scores for a row"},
    [N_CLASSES] = {"n_classes", ALL, "labels of a classifier, and otherwise 0"},
    [N_LAYERS] = {"n_layers", ALL, "layers of weights, the output layer included"},
    [TASK] = {"fitted_task", ALL, "the task that the network does"},
    [PRECISION] = {"fitted_precision", ALL, "the type of the weights"},
    [MISSING] = {"fitted_missing", ALL, "what prediction does with NaN"},
    [LABELS] = {"labels", ALL, "a classifier's labels, in increasing order"},
    [CENTER] = {"input_center", ALL, "what is subtracted from each feature"},
    [GAIN] = {"input_gain", ALL, "what each centred feature is multiplied by"},
    [LIMIT] = {"input_limit", ALL, "the bound on each scaled feature"},
    [MEAN] = {"input_mean", ALL, "each feature's training mean"},
    [BIASES] = {"input_biases", ALL, "layer 0's biases, for the scaled features"},
    [CALIBRATION] = {"calibration", ALL, "(a, b) of the logit a s + b s |s|"},
    [N_HIDDEN] = {"n_hidden", MLP | ELM, "units of the last hidden layer"},
    [ACTIVATION] = {"fitted_activation", MLP | ELM, "the hidden units' function"},
    [RIDGE] = {"fitted_ridge", ELM, "the ridge in use, or the smallest of them"},
    [SOLVER] = {"fitted_solver", ELM, "the route taken"},
    [RANK] = {"rank", ELM, "the rank of the hidden values with their bias column"},
    [VALIDATION_ERROR] = {"validation_error", MLP | ELM, "the RMSE, or the loss, on held-out rows"},
    [WEIGHT_DECAY] = {"fitted_weight_decay", MLP, "the weight decay in use"},
    [EPOCHS_RUN] = {"epochs_run", MLP | PERCEPTRON, "epochs of the last call"},
    [LOSSES] = {"loss_curve", MLP | PERCEPTRON, "each epoch's mean loss"},
    [VALIDATION_LOSSES] = {"validation_curve", MLP, "the validation loss after each epoch"},
    [ACCURACIES] = {"accuracy_curve", PERCEPTRON, "the share of rows right during each epoch"},
    [UPDATES] = {"update_curve", PERCEPTRON, "the updates of each epoch"},
    [VALIDATION] = {"fitted_validation", ALL, "which rows the last fit held out together"},
    [VALIDATION_SCORES] = {"validation_scores", MLP, "the validation's accuracy or R^2 by epoch"},
    [N_MEMBERS] = {"n_members", MLP, "the networks that are averaged"},
    [N_SHARED] = {"n_shared", ALL, "the encoder's values that are not learnt"},
    [SLOTS] = {"input_slots", ALL, "which of them each feature gives"},
    [TABLE_SHAPES] = {"table_shapes", ALL, "the column, kind and sizes of each table"},
    [TABLE_KEYS] = {"table_keys", ALL, "their knots, or the row of each code"},
    [TABLE_ROWS] = {"table_rows", ALL, "their rows"},
    [LAYER_SHAPES] = {"layer_shapes", ALL, "the sizes and groups of each layer"},
    [LAYER_WEIGHTS] = {"layer_weights", ALL, "their weights and biases, for encoded values"},
    [TARGET_CENTER] = {"target_center", MLP | ELM, "what is added to each score of a regressor"},
    [TARGET_SCALE] = {"target_scale", MLP | ELM, "what each is multiplied by before that"},
    [RIDGES] = {"fitted_ridges", ELM, "the ridge of each output"},
    [N_LINKS] = {"n_links", ELM, "linear units after the hidden ones"},
    [SHARPNESS] = {"unit_sharpness", ELM, "what each radial unit multiplies a squared distance by"},
};
// clang-format on

static const char *const validations[] = {"none", "rows", "blocks", "copies", "groups", "given"};

const nn__key *nn__result_key(int64_t index)
{
    return index < NN__COUNT(keys) ? &keys[index] : NULL;
}

static nn__setting integer(int64_t value)
{
    return (nn__setting){NN__INTEGER, .integer = value};
}

static nn__setting real(double value)
{
    return (nn__setting){NN__REAL, .real = value};
}

static nn__setting text(const char *value)
{
    return (nn__setting){NN__TEXT, .text = value};
}

static nn__setting array(const void *values, int32_t type, int64_t length)
{
    return (nn__setting){NN__ARRAY, values ? length : 0, .array = values, .array_type = type};
}

static nn__setting accuracies(const nn__report *report, nn__arena *scratch)
{
    double *curve = NN__NEW(scratch, double, report->n_epochs);
    for (int64_t i = 0; curve && i < report->n_epochs; i++)
        curve[i] = 1 - report->losses[i];
    return array(curve, NN_F64, report->n_epochs);
}

static nn__setting ridges(const nn__fitted *fitted, nn__arena *scratch)
{
    const int64_t count = nn__n_outputs(&fitted->predictor);
    double *each = NN__NEW(scratch, double, count);
    for (int64_t t = 0; each && t < count; t++)
        each[t] = fitted->report.ridge * nn__ridge_ratio(&fitted->report, t);
    return array(each, NN_F64, count);
}

static nn__setting listed(nn__describe_fn *describe, const nn__predictor *predictor,
                          nn__arena *scratch)
{
    nn__list list = {0};
    describe(predictor, &list);
    list = (nn__list){NN__NEW(scratch, double, list.count), 0};
    describe(predictor, &list);
    return array(list.values, NN_F64, list.count);
}

static nn__setting of_fitted(const nn__fitted *fitted, int64_t index, nn__arena *scratch)
{
    const nn__predictor *predictor = &fitted->predictor;
    const nn__scaling *scaling = &predictor->encoder.scaling;
    const nn__report *report = &fitted->report;
    const int64_t n_features = predictor->encoder.n_features;
    switch (index) {
    case N_FEATURES: return integer(n_features);
    case N_OUTPUTS: return integer(nn__n_outputs(predictor));
    case N_CLASSES: return integer(predictor->output.labels.count);
    case N_LAYERS: return integer(predictor->n_layers);
    case TASK: return text(nn__task_names[predictor->output.task]);
    case PRECISION: return text(nn__precision_names[predictor->kernels->type]);
    case MISSING:
        return text(nn__missing_names[scaling->fills ? report->missing : NN__MISSING_ERROR]);
    case LABELS:
        return array(predictor->output.labels.values, NN_I64, predictor->output.labels.count);
    case CENTER: return array(scaling->center, NN_F64, n_features);
    case GAIN: return array(scaling->gain, NN_F64, n_features);
    case LIMIT: return array(scaling->limit, NN_F64, n_features);
    case MEAN: return array(scaling->mean, NN_F64, n_features);
    case BIASES: return listed(nn__list_first_biases, predictor, scratch);
    case CALIBRATION: return array(predictor->output.calibration, NN_F64, 2);
    case N_HIDDEN: return integer(nn__n_hidden(predictor));
    case ACTIVATION: return text(nn__activation_names[predictor->layers->activation]);
    case RIDGE: return real(report->ridge);
    case RIDGES: return ridges(fitted, scratch);
    case N_LINKS: return integer(predictor->layers->n_linear);
    case SHARPNESS: return listed(nn__list_sharpness, predictor, scratch);
    case SOLVER: return text(nn__solver_names[report->solver]);
    case VALIDATION_ERROR: return real(report->validation_error);
    case WEIGHT_DECAY: return real(report->weight_decay);
    case EPOCHS_RUN: return integer(report->n_epochs);
    case LOSSES: return array(report->losses, NN_F64, report->n_epochs);
    case VALIDATION_LOSSES: return array(report->validation_losses, NN_F64, report->n_epochs);
    case VALIDATION: return text(validations[report->validation]);
    case VALIDATION_SCORES: return array(report->validation_scores, NN_F64, report->n_epochs);
    case N_MEMBERS: return integer(predictor->encoder.tables.n_members);
    case N_SHARED: return integer(predictor->encoder.tables.n_shared);
    case SLOTS: return listed(nn__list_slots, predictor, scratch);
    case TABLE_SHAPES: return listed(nn__list_table_shapes, predictor, scratch);
    case TABLE_KEYS: return listed(nn__list_table_keys, predictor, scratch);
    case TABLE_ROWS: return listed(nn__list_table_rows, predictor, scratch);
    case LAYER_SHAPES: return listed(nn__list_layer_shapes, predictor, scratch);
    case LAYER_WEIGHTS: return listed(nn__list_layer_weights, predictor, scratch);
    case TARGET_CENTER:
        return array(predictor->output.targets.center, NN_F64, nn__n_outputs(predictor));
    case TARGET_SCALE:
        return array(predictor->output.targets.scale, NN_F64, nn__n_outputs(predictor));
    case ACCURACIES: return accuracies(report, scratch);
    default: return array(report->updates, NN_F64, report->n_epochs);
    }
}

nn_status nn__get_result(const nn_model *model, int64_t index, nn__arena *scratch,
                         nn__setting *value)
{
    const nn__fitted *fitted = model->fitted;
    if (index == KIND) {
        *value = text(nn__kinds[model->kind].name);
    } else if (index == FITTED) {
        *value = integer(fitted && fitted->predictor.readiness == NN__READY);
    } else if (index == ROWS_SEEN) {
        *value = integer(fitted ? fitted->report.rows_seen : 0);
    } else if (!fitted) {
        return nn__require_predictor(model);
    } else if (index == RANK) {
        *value = integer(fitted->report.rank);
        return value->integer >= 0 ? NN_OK : nn__compute_rank(fitted, &value->integer);
    } else {
        *value = of_fitted(fitted, index, scratch);
    }
    return scratch->status;
}
