/* An additive model of the targets, with a term for each table that has learnt values. Each term,
 * the column's effect, becomes one more input of the hidden layer. */
#pragma once

#include "train/elm/study.h"

/* Fills the tables' learnt values, and the study's out-of-fold ones. */
nn_status nn__fit_effects(nn__job *job, const nn__predictor *predictor, nn__study *study);
