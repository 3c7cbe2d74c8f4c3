/* A reader of model files that follows docs/file-format.md and shares nothing with the library. */
#pragma once

#include "support/check.h"

enum { PLAIN_MOST_VALUES = 1024 };

typedef struct plain_answer {
    int64_t n_outputs;
    double scores[PLAIN_MOST_VALUES];
    double probabilities[PLAIN_MOST_VALUES]; /* unless it is a regressor's */
    int64_t n_probabilities;
    int64_t label; /* a classifier's */
} plain_answer;

/* Checks the header, the checksum and the chain of sections, and lists their tags. */
void plain_list_sections(snapshot file, char tags[128]);

/* An option's text, or NULL. */
const char *plain_option(snapshot file, const char *key);

/* The code of a level, or -1. */
int64_t plain_code(snapshot file, int64_t column, const char *level);

plain_answer plain_predict(snapshot file, const double *row);
