/* From cells to the library's numbers and codes. NaN stands for what is missing. */
#pragma once

#include "schema.h"

typedef struct reader {
    const table *table;
    const schema *schema;
    const options *options;
    char decimal_mark;
} reader;

/* Settles the file's decimal mark, from the columns that the schema reads as numbers. */
reader reader_for(const table *t, const schema *s, const options *o);

/* A row-major matrix with a number or a code for each cell of these columns. */
double *read_values(const reader *in, column *const *columns, size_t count);
