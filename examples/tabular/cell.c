#include "cell.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

bool is_one_of(const char *text, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(text, list[i]) == 0)
            return true;
    return false;
}

bool is_blank(const char *cell, const strings *missing_words)
{
    return !*cell || strcmp(cell, "?") == 0 ||
           is_one_of(cell, missing_words->list, missing_words->count);
}

bool is_missing_number(const char *cell, const strings *missing_words)
{
    static const char *const usual[] = {"NA", "N/A", "#N/A", "NaN", "null"};
    return is_blank(cell, missing_words) ||
           (!isdigit((unsigned char)*cell) && is_one_of(cell, usual, COUNT(usual)));
}

/* The length of the mark at `text`, if a group of three digits follows it, and otherwise 0. */
static size_t thousands_mark(const char *text, char decimal_mark)
{
    const char *const marks[] = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F"};
    for (size_t i = 0; *text && i < COUNT(marks); i++) {
        const size_t length = strlen(marks[i]);
        if (strncmp(text, marks[i], length) == 0 && strspn(text + length, DIGITS) == 3)
            return length;
    }
    return 0;
}

bool read_number(const char *cell, char decimal_mark, double *value)
{
    char plain[400]; /* the cell as strtod wants it */
    if (strlen(cell) >= sizeof plain)
        return false;

    const size_t sign = *cell == '-' || *cell == '+';
    const size_t leading = strspn(cell + sign, DIGITS);
    char *to = stpncpy(plain, cell, sign + leading);
    const char *from = cell + sign + leading;
    if (leading >= 1 && leading <= 3 && cell[sign] != '0')
        for (size_t mark; (mark = thousands_mark(from, decimal_mark)); from += mark + 3)
            to = stpncpy(to, from + mark, 3);
    if (*from == decimal_mark) {
        *to++ = '.';
        from++;
    }
    if (from[strspn(from, DIGITS "eE+-")]) /* strtod would take "inf" and "0x1F" too */
        return false;
    stpcpy(to, from);

    char *end;
    *value = strtod(plain, &end);
    return end != plain && !*end;
}

bool is_number(const char *cell)
{
    double value;
    return read_number(cell, '.', &value) || read_number(cell, ',', &value);
}

bool has_two_readings(const char *cell)
{
    double with_point, with_comma;
    return read_number(cell, ',', &with_comma) && read_number(cell, '.', &with_point) &&
           with_point != with_comma;
}

const char *as_whole_number(const char *cell)
{
    const size_t length = strspn(cell, "-" DIGITS);
    return length && strcmp(cell + length, ".0") == 0 ? text_of("%.*s", (int)length, cell) : cell;
}

bool is_quantity(const char *cell)
{
    const char *number = cell;
    while (*number && !isalnum((unsigned char)*number))
        number++;
    const size_t longest_sign = 5; /* "-€ "; more would be a word in another script */
    if (!isdigit((unsigned char)*number) || (size_t)(number - cell) > longest_sign)
        return false;
    const bool has_one_number = !strpbrk(number + strspn(number, DIGITS ".,' "), DIGITS);
    return is_number(cell) || (has_one_number && !is_date(cell));
}

bool is_date(const char *cell)
{
    int length = 0;
    return sscanf(cell, "%*4[0-9]%*1[-/.]%*2[0-9]%*1[-/.]%*2[0-9]%n", &length) == 0 && length > 0;
}
