/* From cells to the library's numbers. NaN stands for what is missing. */
#pragma once

#include "schema.h"

typedef struct encoder {
    const table *table;
    const schema *schema;
    const options *options;
    char decimal_mark;
} encoder;

/* Settles the file's decimal mark, from the columns that the schema reads as numbers. */
encoder encoder_for(const table *t, const schema *s, const options *o);

/* A number or the index of a class for each row. */
double *encode_target(const encoder *e);

/* A row-major matrix of features. Row i of the table goes to row places[i], or with NULL to i. */
double *encode_features(const encoder *e, const size_t *places);
