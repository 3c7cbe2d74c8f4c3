/* Classes that turn up after training has begun. */
#pragma once

#include "train/job.h"

/* Gives the network and its training state an output for each of `labels`, which include its own.
 * The old classes keep what they have learnt. */
nn_status nn__add_classes(nn__job *job, nn__fitted *fitted, nn__labels labels);
