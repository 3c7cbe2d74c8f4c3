/* A CSV file as rows of cells. */
#pragma once

#include "options.h"
#include "words.h"

typedef struct row {
    const char **cells; /* with no space at either end */
    size_t width;
    size_t line; /* on which it starts, counted from 1 */
} row;

typedef struct table {
    row *rows; /* none is blank */
    size_t n_rows;
    size_t width;
    const char **names; /* where the file gives none: "column 1", "column 2"... */
    bool has_header;
    bool had_void_column; /* at the end, with no name and no cell; it is dropped */
    char separator;
    bool has_byte_order_mark;
} table;

/* All the rows of the file, of any width, with the most usual width and with no names yet. */
table read_rows(const options *o);

/* The rows of data, all of one width, and their names. A row that holds one of the
 * `expected_names` is taken for the header. */
table read_table(const options *o, const words *expected_names);

/* "column 1" for index 0. */
const char *name_by_position(size_t index);
