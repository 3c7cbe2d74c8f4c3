/* What an MLP does when its options are left at "auto". */
#pragma once

#include "train/mlp/descent.h"

nn__sizes nn__mlp_hidden_sizes(const nn__job *job, const nn__dataset *data);

/* By rules of the data's shape. `n_rows` are those that the network will have been trained on. */
nn__recipe nn__mlp_recipe(const nn__job *job, const nn__network *network, int64_t n_rows);
