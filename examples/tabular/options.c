#include "options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: tabular train DATA.csv [--target COLUMN] [--model KIND] [-o MODEL.snn] [OPTION...]\n"
    "       tabular predict MODEL.snn DATA.csv [-o OUTPUT.csv] [OPTION...]\n"
    "\n"
    "A COLUMN is a name, or a number counted from 1. A DATA.csv of - is standard input.\n"
    "\n"
    "Reading, where the file leaves doubt:\n"
    "  --separator CHARACTER     or \"tab\"\n"
    "  --decimal point|comma     the other mark then groups thousands\n"
    "  --skip N                  the lines above the table\n"
    "  --header yes|no           whether the table starts with the columns' names\n"
    "  --na WORD                 another word for a missing value (repeatable)\n"
    "Training:\n"
    "  --target COLUMN           what to predict (the last column)\n"
    "  --model elm|mlp|perceptron\n"
    "  --task classify|regress   (by the target's values)\n"
    "  --holdout SHARE           of the rows, to score the model on (0.2)\n"
    "  --ignore COLUMN           leave it out (repeatable)\n"
    "  --text COLUMN             read it as categories (repeatable)\n"
    "  --number COLUMN           read it as numbers (repeatable)\n"
    "  --case ignore|keep        whether \"Red\" and \"red\" are one value or two\n"
    "Predicting:\n"
    "  --probabilities           a column for each class\n";

/* Lists the keys of the kind of model that has been named so far. */
static _Noreturn void help(int32_t kind)
{
    printf("%s\nThe model's options, as --KEY VALUE (for another: --model KIND --help):\n", usage);
    for (int64_t i = 0;; i++) {
        const char *key, *meaning;
        int32_t is_option;
        check(nn_describe_key(kind, i, &key, &meaning, &is_option));
        if (!key)
            exit(EXIT_SUCCESS);
        if (is_option)
            printf("  --%-23s %s\n", key, meaning);
    }
}

static bool is(const char *text, const char *other)
{
    return strcmp(text, other) == 0;
}

static strings strings_for(int n_arguments)
{
    return (strings){NEW(const char *, n_arguments), 0};
}

static void append(strings *to, const char *text)
{
    to->list[to->count++] = text;
}

/* The place of the value among choices such as "no|yes". */
static int choose(const char *key, const char *value, const char *choices)
{
    const char *choice = choices;
    for (int place = 0; *choice; place++) {
        const size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0)
            return place;
        choice += length + (choice[length] == '|');
    }
    stop("--%s takes %s, not \"%s\"", key, choices, shown(value));
}

static char parse_separator(const char *value)
{
    if (is(value, "tab") || is(value, "\\t"))
        return '\t';
    if (strlen(value) != 1 || strchr("\"\r\n", *value))
        stop("--separator takes one character or \"tab\", not \"%s\"", shown(value));
    return *value;
}

static size_t parse_skip(const char *value)
{
    char *end;
    const size_t skip = strtoul(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end)
        stop("--skip takes a number of lines, not \"%s\"", shown(value));
    return skip;
}

static double parse_holdout(const char *value)
{
    char *end;
    const double share = strtod(value, &end);
    if (end == value || *end || !(share >= 0 && share <= 0.9))
        stop("--holdout takes a share from 0 to 0.9, not \"%s\"", shown(value));
    return share;
}

static bool take_reading_option(options *o, const char *key, const char *value)
{
    if (is(key, "o") || is(key, "output")) {
        o->output_path = value;
    } else if (is(key, "separator")) {
        o->separator = parse_separator(value);
    } else if (is(key, "decimal")) {
        o->decimal_mark = ".,"[choose(key, value, "point|comma")];
    } else if (is(key, "skip")) {
        o->has_skip = true;
        o->skip = parse_skip(value);
    } else if (is(key, "header")) {
        o->has_header = choose(key, value, "no|yes") ? YES : NO;
    } else if (is(key, "na")) {
        append(&o->missing_words, value);
    } else {
        return false;
    }
    return true;
}

static bool take_training_option(options *o, const char *key, const char *value)
{
    if (is(key, "target"))
        o->target = value;
    else if (is(key, "model"))
        o->model_kind = NN_PERCEPTRON + choose(key, value, "perceptron|mlp|elm");
    else if (is(key, "holdout"))
        o->holdout = parse_holdout(value);
    else if (is(key, "ignore"))
        append(&o->ignored, value);
    else if (is(key, "text"))
        append(&o->texts, value);
    else if (is(key, "number"))
        append(&o->numbers, value);
    else if (is(key, "case"))
        o->keeps_case = choose(key, value, "ignore|keep") ? YES : NO;
    else
        return false;
    return true;
}

static void take_library_option(options *o, char *key, const char *value)
{
    if (!o->is_training && !is(key, "threads"))
        stop("predict has no option --%s: see tabular --help", shown(key));
    if (is(key, "task"))
        choose(key, value, "classify|regress");
    for (char *dash = key; (dash = strchr(dash, '-'));)
        *dash = '_';
    append(&o->keys, key);
    append(&o->values, value);
}

/* Takes "--key value" or "--key=value", and returns the number of arguments that it used. */
static int take_option(options *o, char **arguments)
{
    const char *start = arguments[0] + strspn(arguments[0], "-");
    const int length = (int)strcspn(start, "=");
    char *key = text_of("%.*s", length, start);
    if (is(key, "h") || is(key, "help"))
        help(o->model_kind);
    if (is(start, "probabilities") && !o->is_training) {
        o->wants_probabilities = true;
        return 1;
    }
    const char *value = start[length] ? start + length + 1 : arguments[1];
    if (!value)
        stop("%s needs a value: see tabular --help", shown(arguments[0]));
    if (!take_reading_option(o, key, value) &&
        !(o->is_training && take_training_option(o, key, value)))
        take_library_option(o, key, value);
    return start[length] ? 1 : 2;
}

options parse_options(int argc, char **argv)
{
    options o = {.missing_words = strings_for(argc),
                 .ignored = strings_for(argc),
                 .texts = strings_for(argc),
                 .numbers = strings_for(argc),
                 .model_kind = NN_ELM,
                 .holdout = 0.2,
                 .keys = strings_for(argc),
                 .values = strings_for(argc)};
    strings operands = strings_for(argc);
    o.is_training = argc < 2 || !is(argv[1], "predict");
    for (int i = 1; i < argc;) {
        if (argv[i][0] == '-' && argv[i][1])
            i += take_option(&o, argv + i);
        else
            append(&operands, argv[i++]);
    }
    if (o.is_training ? operands.count != 2 || !is(operands.list[0], "train")
                      : operands.count != 3) {
        fputs(usage, stderr);
        exit(2);
    }
    o.model_path = o.is_training ? NULL : operands.list[1];
    o.data_path = operands.list[operands.count - 1];
    return o;
}

void set_library_options(const options *o, nn_model *model)
{
    for (size_t i = 0; i < o->keys.count; i++)
        if (nn_set_text(model, o->keys.list[i], o->values.list[i]) != NN_OK)
            stop("%s: see tabular --help", nn_last_error());
}

const char *library_option(const options *o, const char *key)
{
    for (size_t i = o->keys.count; i-- > 0;)
        if (is(o->keys.list[i], key))
            return o->values.list[i];
    return NULL;
}
