#include "export/writer.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void write_bytes(nn__writer *w, const char *bytes, size_t count)
{
    if (w->text)
        memcpy(w->text + w->size, bytes, count);
    w->size += (int64_t)count;
}

void nn__write(nn__writer *w, const char *template)
{
    for (const char *at = NULL; (at = strchr(template, '@')); template = at + 1) {
        write_bytes(w, template, at - template);
        write_bytes(w, w->prefix, strlen(w->prefix));
    }
    write_bytes(w, template, strlen(template));
}

void nn__print(nn__writer *w, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    nn__write(w, line);
}

/* C has no empty arrays. */
void nn__end_array(nn__writer *w)
{
    nn__write(w, w->n_elements > 0 ? "\n};\n" : "0};\n");
    w->n_elements = 0;
}

static void begin_element(nn__writer *w, int64_t per_line)
{
    nn__write(w, w->n_elements++ % per_line == 0 ? "\n    " : " ");
}

void nn__write_integer(nn__writer *w, int64_t value)
{
    const bool is_lowest = value == INT64_MIN; /* which has no literal */
    begin_element(w, 16);
    nn__print(w, "%lld%s,", LLD(value + is_lowest), is_lowest ? " - 1" : "");
}

/* In hexadecimal, which is exact, and with no radix point for the locale to change. */
void nn__write_real(nn__writer *w, double value, bool is_float)
{
    value = is_float ? (float)fmax(-FLT_MAX, fmin(value, FLT_MAX)) : value;
    int exponent = 0;
    const uint64_t digits = (uint64_t)ldexp(fabs(frexp(value, &exponent)), DBL_MANT_DIG);
    const int zeros = digits ? __builtin_ctzll(digits) : DBL_MANT_DIG;
    begin_element(w, 4);
    nn__print(w, "%s0x%llxp%d%s,", value < 0 ? "-" : "", (unsigned long long)(digits >> zeros),
              exponent - DBL_MANT_DIG + zeros, is_float ? "f" : "");
}

/* Whatever could end a literal, or form a trigraph or a comment, goes as an octal escape. */
void nn__write_string(nn__writer *w, const char *string)
{
    begin_element(w, 1);
    nn__write(w, "\"");
    for (const unsigned char *c = (const unsigned char *)string; *c; c++)
        nn__print(w, *c < ' ' || *c > '~' || strchr("\"\\?@/*", *c) ? "\\%03o" : "%c", *c);
    nn__write(w, "\",");
}

void nn__begin_integers(nn__writer *w, const char *name, int64_t most)
{
    nn__print(w, "static const %s @_%s[] = {", most <= INT16_MAX ? "short" : "long", name);
}
