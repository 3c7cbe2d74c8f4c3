#pragma once

#include "train/learner.h"

/* Trains all the members on the rows: for a fit, for as long as that helps. */
nn__train_fn nn__mlp_run_epochs;
