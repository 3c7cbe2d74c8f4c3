/* How the columns of a table become a model's features and target. */
#pragma once

#include "table.h"

enum { MOST_CLASSES = 1000 };

typedef enum column_kind { UNUSED, NUMBER, TEXT } column_kind;

typedef struct column {
    const char *name;
    column_kind kind;
    strings values; /* of a text column: its levels or its classes, in the order of their codes */
    size_t place;   /* in the table at hand */
} column;

typedef struct schema {
    column *columns; /* all those of the training file, in its order */
    size_t n_columns;
    size_t target;   /* an index into `columns` */
    column **inputs; /* one for each feature */
    size_t n_inputs;
    bool has_names;
    bool refuses_gaps; /* among numbers */
    bool is_one_hot;   /* as models of version 1.0.0 are */
} schema;

/* Decides what each column is, and drops the rows that have no target. */
schema infer_schema(table *t, const options *o);

/* Sets `inputs` from the columns' kinds. */
void list_inputs(schema *s);

/* A schema travels in the model's categories and lists of names. Store it before a fit. */
void store_schema(const schema *s, const options *o, nn_model *model);

/* It borrows the model's strings, and adds the model's words for a missing value to the options. */
schema load_schema(const nn_model *model, options *o);

/* Finds the place of each input column in another table. */
void match_columns(schema *s, const table *t);
