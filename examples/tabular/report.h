/* What training prints. */
#pragma once

#include "schema.h"

void report_inputs(const table *t, const schema *s, char decimal_mark);

/* Scores a fitted model on rows that it has not seen. */
void report_scores(const nn_model *model, const schema *s, nn_matrix x, nn_matrix y);
