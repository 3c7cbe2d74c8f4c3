/* A model keeps its columns as Python's do: in its categories, and in the lists "features",
 * "targets" and "labels". These lists add the layout of the training file:
 *
 *   tabular.columns    the name of each column
 *   tabular.kinds      for each: "unused", "number", "text" or "target"
 *   tabular.header     "yes" if the file named its columns
 *   tabular.missing    the user's words for a missing value
 *   tabular.values     in a one-hot model, the levels of each text input, each run ended by "" */
#include "schema.h"

#include <string.h>

static const char *const kind_names[] = {[UNUSED] = "unused", [NUMBER] = "number", [TEXT] = "text"};

void list_inputs(schema *s)
{
    s->inputs = NEW(column *, s->n_columns);
    for (size_t j = 0; j < s->n_columns; j++)
        if (j != s->target && s->columns[j].kind != UNUSED)
            s->inputs[s->n_inputs++] = &s->columns[j];
}

static void put(nn_model *model, const char *key, strings names)
{
    check(nn_set_names(model, key, names.list, (int64_t)names.count));
}

static strings get(const nn_model *model, const char *key)
{
    const char *const *names;
    int64_t count;
    check(nn_get_names(model, key, &names, &count));
    return (strings){(const char **)names, (size_t)count};
}

void store_schema(const schema *s, const options *o, nn_model *model)
{
    const strings names = {NEW(const char *, s->n_columns), s->n_columns};
    const strings kinds = {NEW(const char *, s->n_columns), s->n_columns};
    const strings features = {NEW(const char *, s->n_inputs), s->has_names ? s->n_inputs : 0};
    for (size_t j = 0; j < s->n_columns; j++) {
        names.list[j] = s->columns[j].name;
        kinds.list[j] = j == s->target ? "target" : kind_names[s->columns[j].kind];
    }
    for (size_t j = 0; j < s->n_inputs; j++) {
        const column *c = s->inputs[j];
        features.list[j] = c->name;
        check(nn_set_categories(model, (int64_t)j, c->values.list, (int64_t)c->values.count));
    }
    put(model, "features", features);
    put(model, "targets", (strings){&names.list[s->target], s->has_names});
    put(model, "labels", s->columns[s->target].values);
    put(model, "tabular.columns", names);
    put(model, "tabular.kinds", kinds);
    put(model, "tabular.header", (strings){(const char *[]){"yes"}, s->has_names});
    put(model, "tabular.missing", o->missing_words);
}

static schema stored_schema(const nn_model *model, strings names)
{
    const strings kinds = get(model, "tabular.kinds"), values = get(model, "tabular.values");
    schema s = {.columns = NEW(column, names.count),
                .n_columns = names.count,
                .target = NOT_FOUND,
                .has_names = get(model, "tabular.header").count > 0,
                .is_one_hot = values.count > 0};
    for (size_t j = 0, next = 0; j < names.count && j < kinds.count; j++) {
        column *c = &s.columns[j];
        c->name = names.list[j];
        if (strcmp(kinds.list[j], "target") == 0)
            s.target = j;
        if (strcmp(kinds.list[j], kind_names[NUMBER]) == 0)
            c->kind = NUMBER;
        if (strcmp(kinds.list[j], kind_names[TEXT]) == 0)
            *c = (column){c->name, TEXT, {values.count ? values.list + next : NULL, 0}, 0};
        while (c->kind == TEXT && next < values.count && *values.list[next++])
            c->values.count++;
    }
    if (kinds.count != names.count || s.target == NOT_FOUND)
        stop("the model's lists of columns are damaged: train it again");
    return s;
}

/* For a model from another program, each feature is a column. */
static schema plain_schema(const nn_model *model)
{
    const size_t n_features = (size_t)int_of(model, "n_features");
    const strings names = get(model, "features"), targets = get(model, "targets");
    const schema s = {.columns = NEW(column, n_features + 1),
                      .n_columns = n_features + 1,
                      .target = n_features,
                      .has_names = names.count == n_features};
    for (size_t j = 0; j < n_features; j++)
        s.columns[j] = (column){.name = s.has_names ? trimmed(names.list[j]) : name_by_position(j),
                                .kind = NUMBER};
    s.columns[s.target].name = targets.count ? targets.list[0] : "target";
    return s;
}

static strings joined(strings a, strings b)
{
    const strings both = {NEW(const char *, a.count + b.count), a.count + b.count};
    for (size_t i = 0; i < both.count; i++)
        both.list[i] = i < a.count ? a.list[i] : b.list[i - a.count];
    return both;
}

schema load_schema(const nn_model *model, options *o)
{
    const strings names = get(model, "tabular.columns");
    schema s = names.count ? stored_schema(model, names) : plain_schema(model);
    list_inputs(&s);
    for (size_t j = 0; j < s.n_inputs; j++) {
        const char *const *levels;
        int64_t count;
        check(nn_get_categories(model, (int64_t)j, &levels, &count));
        if (levels)
            *s.inputs[j] =
                (column){s.inputs[j]->name, TEXT, {(const char **)levels, (size_t)count}, 0};
    }
    char missing[16];
    check(nn_get_text(model, "fitted_missing", missing, sizeof missing));
    s.refuses_gaps = strcmp(missing, "error") == 0;
    s.columns[s.target].values = get(model, "labels");
    o->missing_words = joined(get(model, "tabular.missing"), o->missing_words);
    return s;
}

static void match_by_name(schema *s, const table *t)
{
    words exact = words_create(t->width, false), loose = words_create(t->width, true);
    for (size_t j = 0; j < t->width; j++) { /* a word's `line` serves for its column */
        words_add(&exact, t->names[j], j);
        words_add(&loose, t->names[j], j);
    }
    bool *is_taken = NEW(bool, t->width);
    for (size_t j = 0; j < s->n_inputs; j++) {
        column *c = s->inputs[j];
        const words *names = words_find(&exact, c->name) != NOT_FOUND ? &exact : &loose;
        const size_t found = words_find(names, c->name);
        if (found == NOT_FOUND || is_taken[names->list[found].line])
            stop("the header has no column \"%s\", which the model needs: add it, even with "
                 "empty cells, or mend its name",
                 shown(c->name));
        if (names->list[found].uses > 1)
            stop("the header has two columns \"%s\": rename one", shown(c->name));
        c->place = names->list[found].line;
        is_taken[c->place] = true;
    }
}

static void match_by_position(schema *s, const table *t)
{
    const char *target = shown(s->columns[s->target].name);
    const bool lacks_target = t->width == s->n_columns - 1;
    if (t->width != s->n_columns && !lacks_target)
        stop("line %zu has %zu columns, but with no names to match, the model needs the %zu of its "
             "training file in their order, or those without \"%s\"%s",
             t->rows[0].line, t->width, s->n_columns, target,
             t->had_void_column ? ". Write ? for a missing value at the end of a line" : "");
    if (lacks_target && t->had_void_column && s->target != s->n_columns - 1)
        stop("line %zu ends with a separator, so either \"%s\" or the last value is missing: write "
             "? for a missing value, or remove the separator",
             t->rows[0].line, target);
    note("with no names to match, the columns are taken in the training file's order%s",
         lacks_target ? ", without the target" : "");
    for (size_t j = 0; j < s->n_columns; j++)
        s->columns[j].place = j - (lacks_target && j > s->target);
}

void match_columns(schema *s, const table *t)
{
    if (s->has_names && t->has_header)
        match_by_name(s, t);
    else
        match_by_position(s, t);
}
