/* What an MLP does when its options are left at "auto". */
#pragma once

#include "train/mlp/backprop.h"

/* Whether the model's shape is left to us, so that it need not be a plain network. */
bool nn__mlp_is_automatic(const nn__job *job);

int64_t nn__mlp_members(const nn__job *job, const nn__dataset *data);

/* Of one member. */
nn__sizes nn__mlp_hidden_sizes(const nn__job *job);

/* The options with every "auto" settled. */
typedef struct nn__recipe {
    int64_t epochs, batch_size;
    bool has_schedule;
    double learning_rate, weight_decay, beta2, doubt;
    double blind_loss; /* of a row, when all scores are 0 */
    nn__pace *paces;   /* of each block */
    double held_share; /* of the rows, that each member holds out */
    bool is_plain;
} nn__recipe;

/* By rules of the data's shape. */
nn_status nn__mlp_recipe(nn__job *job, const nn__fitted *fitted, const nn__member *member,
                         const nn__dataset *data, nn__recipe *recipe);
