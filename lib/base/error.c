#include "base/base.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[512];

void nn__set_error(const char *format, ...)
{
    const int saved_errno = errno;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    errno = saved_errno;
}

const char *nn__error_message(void)
{
    return message;
}
