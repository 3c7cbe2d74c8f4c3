/* The public handle. */
#pragma once

#include "model/fitted.h"
#include "model/held.h"
#include "model/names.h"
#include "model/options.h"

/* The layers that the caller set: dense, in float64 and in the caller's units. */
typedef struct nn__given {
    nn__arena arena;
    int64_t n_layers;
    nn__layer *layers;
} nn__given;

struct nn_model {
    nn__arena arena; /* owns only this struct */
    int32_t kind;
    nn__options options;
    nn__names *names;
    nn__given given;
    nn__fitted *fitted; /* NULL until there is a network */
    nn__held held;
};

/* Both leave *model for the caller to destroy, also on failure. */
nn_status nn__model_create(int32_t kind, nn_model **model);
nn_status nn__model_copy(const nn_model *source, int32_t parts, nn_model **model);

void nn__model_destroy(nn_model *model);

/* Returns `status`, after destroying a half-built handle if that is a failure. */
nn_status nn__model_deliver(nn_status status, nn_model **model);

/* Fail with the reason unless the model has a network, or one that can predict. */
nn_status nn__require_network(const nn_model *model);
nn_status nn__require_solved(const nn_model *model);

nn_status nn__check_kind(int32_t kind);

/* Gives the model *fitted, in place of what it had. */
void nn__model_adopt(nn_model *model, nn__fitted **fitted);

/* See nn_set_layer. `weights` and the column `biases` have been checked as views. */
nn_status nn__model_set_layer(nn_model *model, int64_t index, const nn_matrix *weights,
                              const nn_matrix *biases);
