/* From bytes to rows, by libcsv. */
#include "table.h"

#include <csv.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_LINES = 200 };

/* A part of the file, and the number of its first line. */
typedef struct span {
    const char *start, *end;
    size_t line;
} span;

static void drop_line(span *text)
{
    const char *end = text->start + strcspn(text->start, "\r\n");
    text->start = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    text->line++;
}

/* The whole file, which the caller frees. */
static char *read_text(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t size = file ? getdelim(&text, &capacity, '\0', file) : -1;
    if (size < 0 || ferror(file)) {
        const char *cause = file && feof(file) ? "the file is empty" : strerror(errno);
        free(text);
        stop("cannot read %s: %s", path, cause);
    }
    fclose(file);
    if (text[size - 1] == '\0') {
        span rest = {text, text + size, 1};
        while (strpbrk(rest.start, "\r\n"))
            drop_line(&rest);
        free(text);
        stop("line %zu holds a NUL byte, so this is not plain text: save it as CSV in UTF-8",
             rest.line);
    }
    return text;
}

/* What libcsv's callbacks fill. */
typedef struct builder {
    table table;
    row open; /* its line is 0 until it has one */
    bool open_has_text;
    char *free_text;
} builder;

static void add_cell(void *bytes, size_t length, void *user)
{
    builder *b = user;
    const char *text = length ? trimmed(memcpy(b->free_text, bytes, length)) : "";
    b->open.cells[b->open.width++] = text;
    b->free_text += length + 1;
    b->open_has_text |= *text != '\0';
}

static void end_row(int terminator, void *user)
{
    (void)terminator;
    builder *b = user;
    if (b->open_has_text)
        b->table.rows[b->table.n_rows++] = b->open;
    b->open = (row){b->open.cells + b->open.width, 0, 0};
    b->open_has_text = false;
}

static builder builder_for(span text, char separator)
{
    size_t most_rows = 1, separators = 0;
    for (const char *c = text.start; c < text.end; c++) {
        most_rows += *c == '\n' || *c == '\r';
        separators += *c == separator;
    }
    return (builder){.table = {.rows = NEW(row, most_rows), .separator = separator},
                     .open = {.cells = NEW(const char *, most_rows + separators)},
                     .free_text = NEW(char, text.end - text.start + 1)};
}

/* Sets t->width to the width of most rows, and returns how many they are. */
static size_t find_usual_width(table *t)
{
    size_t widest = 0;
    for (size_t i = 0; i < t->n_rows; i++)
        widest = t->rows[i].width > widest ? t->rows[i].width : widest;
    size_t *rows_of_width = NEW(size_t, widest + 1);
    for (size_t i = 0; i < t->n_rows; i++)
        rows_of_width[t->rows[i].width]++;

    t->width = widest > 0;
    for (size_t width = 2; width <= widest; width++)
        if (t->width == 1 || rows_of_width[width] >= rows_of_width[t->width])
            t->width = width;
    return rows_of_width[t->width];
}

/* Returns 0, or the line of a row whose quotes are wrong. Lines are fed one at a time, as libcsv
 * does not count them. */
static size_t split(span text, char separator, unsigned char strictness, table *t)
{
    builder b = builder_for(text, separator);
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | strictness);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, (size_t)(text.end - text.start) + 1); /* it grows in equal steps */

    while (text.start < text.end && csv_error(&parser) == CSV_SUCCESS) {
        const char *line = text.start;
        if (!b.open.line)
            b.open.line = text.line;
        drop_line(&text);
        csv_parse(&parser, line, (size_t)(text.start - line), add_cell, end_row, &b);
    }
    if (csv_error(&parser) == CSV_SUCCESS)
        csv_fini(&parser, add_cell, end_row, &b);
    const int error = csv_error(&parser);
    csv_free(&parser);
    if (error == CSV_ENOMEM)
        stop("out of memory");
    *t = b.table;
    return error == CSV_SUCCESS ? 0 : b.open.line;
}

/* The separator that gives most of the first rows one width. A comma loses a tie, since it may be
 * a decimal mark. */
static char find_separator(span text)
{
    span rest = text;
    for (int i = 0; i < SAMPLE_LINES; i++)
        drop_line(&rest);
    text.end = rest.start;

    char best = ',';
    size_t most_rows = 0;
    for (const char *candidate = "\t;|,"; *candidate; candidate++) {
        table sample;
        split(text, *candidate, 0, &sample);
        const size_t n_rows = find_usual_width(&sample);
        if (sample.width > 1 && n_rows > most_rows) {
            best = *candidate;
            most_rows = n_rows;
        }
    }
    return best;
}

/* Excel obeys a first line such as "sep=;". */
static char take_declared_separator(span *text)
{
    if (strncmp(text->start, "sep=", 4) != 0 || strcspn(text->start, "\r\n") != 5)
        return 0;
    const char separator = text->start[4];
    drop_line(text);
    return separator;
}

table read_rows(const options *o)
{
    char *bytes = read_text(o->data_path);
    const bool has_mark = strncmp(bytes, "\uFEFF", 3) == 0;
    span text = {bytes + (has_mark ? 3 : 0), bytes + strlen(bytes), 1};
    char separator = take_declared_separator(&text);
    while (text.line <= o->skip && text.start < text.end)
        drop_line(&text);
    if (o->separator)
        separator = o->separator;
    if (!separator)
        separator = find_separator(text);

    table t;
    const size_t bad_line = split(text, separator, CSV_STRICT | CSV_STRICT_FINI, &t);
    while (text.line < bad_line)
        drop_line(&text);
    const char *bad_text = bad_line ? shown(text.start) : NULL;
    free(bytes);
    if (bad_line)
        stop("line %zu has a stray or unclosed quote, at or after: %s\n"
             "Put the cell in quotes, and double each quote inside it: \"5\"\" disk\"",
             bad_line, bad_text);
    find_usual_width(&t);
    t.has_byte_order_mark = has_mark;
    return t;
}
