/* The command line. */
#pragma once

#include "support.h"

typedef struct strings {
    const char **list;
    size_t count;
} strings;

typedef enum answer { UNSAID, NO, YES } answer;

typedef struct options {
    bool is_training;
    const char *data_path;
    const char *model_path;  /* to predict with */
    const char *output_path; /* or NULL */

    char separator;    /* or 0 */
    char decimal_mark; /* or 0 */
    bool has_skip;
    size_t skip;
    answer has_header;
    strings missing_words;

    const char *target; /* or NULL */
    strings ignored, texts, numbers;
    answer keeps_case;
    int32_t model_kind;
    double holdout;
    bool wants_probabilities;

    strings keys, values; /* for the library */
} options;

/* Exits after --help, and on a command line that is wrong. */
options parse_options(int argc, char **argv);

/* Hands the model every option that is not this program's own. */
void set_library_options(const options *o, nn_model *model);

/* What the command line gave for a key of the library's, or NULL. */
const char *library_option(const options *o, const char *key);
