/* Rows that were repeated: by oversampling, by a join, or by feeding the same rows again.
 *
 * A held-out row whose copy was learnt says nothing of new rows, so a fit that validates itself
 * would choose no regularisation at all. As one row of their summed weight, copies are held out
 * together. */
#pragma once

#include "runtime/encoder.h"
#include "train/data/dataset.h"

/* Moves the weight of each copy to the first row with its features and targets. It leaves the data
 * alone if it is large, if copies are rare, or if its columns have so few values that rows would
 * repeat by chance, as new ones then will too. */
nn_status nn__merge_copies(nn__arena *arena, nn__dataset *data);
