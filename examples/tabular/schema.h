/* How the columns of a table become a model's features and target. */
#pragma once

#include "table.h"

enum { MOST_CLASSES = 1000 };

typedef enum column_kind { UNUSED, NUMBER, TEXT } column_kind;

typedef struct column {
    const char *name;
    column_kind kind;
    strings values; /* of a text column: each has a feature of 0 and 1, or is a class */
    size_t place;   /* in the table at hand */
} column;

typedef struct schema {
    column *columns; /* all those of the training file, in its order */
    size_t n_columns;
    size_t target; /* an index into `columns` */
    bool has_names;
    strings missing_words;
} schema;

static inline bool is_input(const schema *s, size_t j)
{
    return j != s->target && s->columns[j].kind != UNUSED;
}

/* Decides what each column is, and drops the rows that have no target. */
schema infer_schema(table *t, const options *o);

size_t count_features(const schema *s);

/* A schema travels in the model's lists of names. */
void store_schema(const schema *s, nn_model *model);

/* It borrows the model's strings. For a model from another program, each feature is a column. */
schema load_schema(const nn_model *model, const options *o);

/* Finds the place of each input column in another table. */
void match_columns(schema *s, const table *t);
