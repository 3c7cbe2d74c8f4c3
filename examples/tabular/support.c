#include "support.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void say(const char *prefix, const char *format, va_list arguments)
{
    fflush(stdout);
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("note: ", format, arguments);
    va_end(arguments);
}

void stop(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("tabular: ", format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void check(nn_status status)
{
    if (status != NN_OK)
        stop("%s", nn_last_error());
}

int64_t int_of(const nn_model *model, const char *key)
{
    int64_t value;
    check(nn_get_int(model, key, &value));
    return value;
}

/* The header of an allocation, as wide as the strictest alignment. */
typedef union block {
    union block *older;
    max_align_t alignment;
} block;

static block *newest;

static void free_blocks(void)
{
    while (newest) {
        block *older = newest->older;
        free(newest);
        newest = older;
    }
}

void *allocate(size_t count, size_t size)
{
    block *added = count < PTRDIFF_MAX / size ? calloc(1, sizeof(block) + count * size) : NULL;
    if (!added)
        stop("out of memory");
    if (!newest)
        atexit(free_blocks);
    added->older = newest;
    newest = added;
    return added + 1;
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = NEW(char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *trimmed(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    int length = (int)strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return text[length] ? text_of("%.*s", length, text) : text;
}

const char *shown(const char *text)
{
    int length = (int)strnlen(text, 60);
    while (length > 0 && (text[length] & 0xC0) == 0x80) /* never cut inside a UTF-8 character */
        length--;
    char *copy = text_of("%.*s%s", length, text, text[length] ? "..." : "");
    for (char *c = copy; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    return copy;
}
