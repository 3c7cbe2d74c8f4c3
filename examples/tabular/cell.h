/* What the text of one cell may mean. */
#pragma once

#include "options.h"

bool is_one_of(const char *text, const char *const *list, size_t count);

/* Missing in any column: empty, "?", or one of the user's words. */
bool is_blank(const char *cell, const strings *missing_words);

/* Missing in a column of numbers: blank, or "NA" and its kin. Among text, NA may be Namibia. */
bool is_missing_number(const char *cell, const strings *missing_words);

/* Reads "-1234.5", "1.2e3" or "1,234.5", or the same with the marks swapped. */
bool read_number(const char *cell, char decimal_mark, double *value);

/* Whether it reads with either decimal mark. */
bool is_number(const char *cell);

/* Whether it reads with both, and differently, as "1,234" does. */
bool has_two_readings(const char *cell);

/* "3" for "3.0", which is how pandas writes whole numbers in a column with gaps. */
const char *as_whole_number(const char *cell);

/* A number, or one with something beside it: "12 kg", "$5", "(3.5)", "<0.1". */
bool is_quantity(const char *cell);

/* "2024-01-31", "1/31/24" or "31.01.2024", with or without a time. */
bool is_date(const char *cell);
