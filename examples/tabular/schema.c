/* A model keeps its schema in these lists of names:
 *
 *   tabular.columns    the name of each column of the training file
 *   tabular.kinds      for each: "unused", "number", "text" or "target"
 *   tabular.values     the values of each text input in turn, each run ended by ""
 *   tabular.header     "yes" if the file named its columns
 *   tabular.missing    the user's words for a missing value
 *
 * "features" and "labels" are set too, for the exporters and the bindings. */
#include "schema.h"

#include <string.h>

static const char *const kind_names[] = {[UNUSED] = "unused", [NUMBER] = "number", [TEXT] = "text"};

size_t count_features(const schema *s)
{
    size_t count = 0;
    for (size_t j = 0; j < s->n_columns; j++)
        if (is_input(s, j))
            count += s->columns[j].kind == TEXT ? s->columns[j].values.count : 1;
    return count;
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

static strings name_features(const schema *s)
{
    strings names = {NEW(const char *, count_features(s)), 0};
    for (size_t j = 0; j < s->n_columns; j++) {
        const column *c = &s->columns[j];
        if (!is_input(s, j))
            continue;
        if (c->kind == NUMBER)
            names.list[names.count++] = c->name;
        for (size_t k = 0; k < c->values.count; k++)
            names.list[names.count++] = text_of("%s=%s", c->name, c->values.list[k]);
    }
    return names;
}

static strings list_values(const schema *s)
{
    strings values = {NEW(const char *, count_features(s) + s->n_columns), 0};
    for (size_t j = 0; j < s->n_columns; j++) {
        const column *c = &s->columns[j];
        for (size_t k = 0; is_input(s, j) && c->kind == TEXT && k <= c->values.count; k++)
            values.list[values.count++] = k < c->values.count ? c->values.list[k] : "";
    }
    return values;
}

/* Takes the next run off a list that list_values() made. */
static strings take_values(strings *rest)
{
    strings run = {rest->list, 0};
    for (; rest->count > 0; run.count++) {
        rest->count--;
        if (**rest->list++ == '\0')
            break;
    }
    return run;
}

void store_schema(const schema *s, nn_model *model)
{
    const strings names = {NEW(const char *, s->n_columns), s->n_columns};
    const strings kinds = {NEW(const char *, s->n_columns), s->n_columns};
    for (size_t j = 0; j < s->n_columns; j++) {
        names.list[j] = s->columns[j].name;
        kinds.list[j] = j == s->target ? "target" : kind_names[s->columns[j].kind];
    }
    put(model, "tabular.columns", names);
    put(model, "tabular.kinds", kinds);
    put(model, "tabular.values", list_values(s));
    put(model, "tabular.header", (strings){(const char *[]){"yes"}, s->has_names});
    put(model, "tabular.missing", s->missing_words);
    put(model, "features", name_features(s));
    put(model, "labels", s->columns[s->target].values);
}

static schema stored_schema(const nn_model *model, strings names)
{
    const strings kinds = get(model, "tabular.kinds");
    strings values = get(model, "tabular.values");
    schema s = {.columns = NEW(column, names.count),
                .n_columns = names.count,
                .target = NOT_FOUND,
                .has_names = get(model, "tabular.header").count > 0};
    for (size_t j = 0; j < names.count && j < kinds.count; j++) {
        column *c = &s.columns[j];
        c->name = names.list[j];
        if (strcmp(kinds.list[j], "target") == 0)
            s.target = j;
        if (strcmp(kinds.list[j], kind_names[NUMBER]) == 0)
            c->kind = NUMBER;
        if (strcmp(kinds.list[j], kind_names[TEXT]) == 0)
            *c = (column){c->name, TEXT, take_values(&values), 0};
    }
    if (kinds.count != names.count || s.target == NOT_FOUND)
        stop("the model's lists of columns are damaged: train it again");
    return s;
}

static schema plain_schema(const nn_model *model, size_t n_features)
{
    const strings names = get(model, "features");
    const schema s = {.columns = NEW(column, n_features + 1),
                      .n_columns = n_features + 1,
                      .target = n_features,
                      .has_names = names.count == n_features};
    for (size_t j = 0; j < n_features; j++)
        s.columns[j] =
            (column){.name = s.has_names ? names.list[j] : name_by_position(j), .kind = NUMBER};
    s.columns[s.target].name = "target";
    return s;
}

static strings joined(strings a, strings b)
{
    const strings both = {NEW(const char *, a.count + b.count), a.count + b.count};
    for (size_t i = 0; i < both.count; i++)
        both.list[i] = i < a.count ? a.list[i] : b.list[i - a.count];
    return both;
}

schema load_schema(const nn_model *model, const options *o)
{
    int64_t n_features;
    check(nn_get_int(model, "n_features", &n_features));
    const strings names = get(model, "tabular.columns");
    schema s = names.count ? stored_schema(model, names) : plain_schema(model, (size_t)n_features);
    s.columns[s.target].values = get(model, "labels");
    s.missing_words = joined(get(model, "tabular.missing"), o->missing_words);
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
    for (size_t j = 0; j < s->n_columns; j++) {
        column *c = &s->columns[j];
        if (!is_input(s, j))
            continue;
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
