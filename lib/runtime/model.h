/* The public handle. */
#pragma once

#include "runtime/fitted.h"
#include "runtime/levels.h"
#include "runtime/names.h"

/* What shape of network each kind of model has. */
typedef struct nn__kind {
    const char *name;
    int64_t fewest_layers, most_layers;
    int64_t most_units;       /* in its first layer */
    int64_t other_layer_kind; /* that its layers may have, beside dense ones */
    const char *plain_option; /* the option that gives a plain network */
} nn__kind;

/* By NN_PERCEPTRON, NN_MLP and NN_ELM. */
extern const nn__kind nn__kinds[];

struct nn_model {
    nn__arena arena; /* owns this struct and that of `training` */
    int32_t kind;
    nn__options options;
    nn__names *names;
    nn__categories categories;
    nn__fitted *fitted;            /* NULL until there is a predictor */
    struct nn__training *training; /* what fits start from: given layers, a stream's first rows */
};

/* Both leave *model for the caller to destroy, also on failure. */
nn_status nn__model_create(int32_t kind, nn_model **model);
nn_status nn__model_copy(const nn_model *source, int32_t parts, nn_model **model);

void nn__model_destroy(nn_model *model);

/* Returns `status`, after destroying a half-built handle if that is a failure. */
nn_status nn__model_deliver(nn_status status, nn_model **model);

/* Fail with the reason unless the model has a predictor, or one that can predict. */
nn_status nn__require_predictor(const nn_model *model);
nn_status nn__require_solved(const nn_model *model);

nn_status nn__check_kind(int32_t kind);

/* Gives the model *fitted, in place of what it had. */
void nn__model_adopt(nn_model *model, nn__fitted **fitted);
