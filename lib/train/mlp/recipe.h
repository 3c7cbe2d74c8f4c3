/* What an MLP does when its options are left at "auto". */
#pragma once

#include "train/mlp/descent.h"

nn__sizes nn__mlp_hidden_sizes(const nn__job *job, const nn__dataset *data);

/* By rules of the data's shape. `n_rows` are those that the network will have been trained on. */
nn__recipe nn__mlp_recipe(const nn__job *job, const nn__predictor *predictor,
                          const nn__dataset *data, int64_t n_rows);

/* Where rows are few enough to be overfitted, sets recipe->weight_decay by training copies of the
 * untrained `fitted` on part of the rows `order`, and scoring them on the rest. */
nn_status nn__search_weight_decay(nn__job *job, const nn__fitted *fitted, const nn__dataset *data,
                                  const int64_t *order, int64_t n_rows, nn__recipe *recipe);
