#include "platform/locale.h"

#include <float.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

/* uselocale switches this thread alone. The C library keeps the "C" locale as a static object, so
 * newlocale cannot fail here. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

bool nn__parse_real(const char *text, double *value)
{
    locale_t previous = enter_c_locale();
    char *end = NULL;
    *value = strtod(text, &end);
    leave_c_locale(previous);
    return end != text && *end == '\0';
}

void nn__format_real(double value, char text[NN__REAL_TEXT])
{
    locale_t previous = enter_c_locale();
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, NN__REAL_TEXT, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    leave_c_locale(previous);
}
