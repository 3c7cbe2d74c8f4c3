#pragma once

#include "train/job.h"

/* Gives the network its hidden layer, drawn or given, and an output layer of zeros. */
nn_status nn__elm_create_layers(nn__job *job, nn__fitted *fitted, const nn__dataset *data);
