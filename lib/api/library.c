/* The version, the build and the last error. */
#include "kernels/kernels.h"
#include "platform/once.h"
#include "runtime/training.h"

#include <stdio.h>

#define TEXT(number) #number
#define DOTTED(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

static char build_info[256];

const char *nn_library_version(void)
{
    return DOTTED(SHALLOWNN_VERSION_MAJOR, SHALLOWNN_VERSION_MINOR, SHALLOWNN_VERSION_PATCH);
}

static void describe_build(void)
{
    (void)snprintf(build_info, sizeof build_info, "shallownn %s; kernels %s; %s",
                   nn_library_version(), nn__current_isa()->name, nn__blas_info());
}

const char *nn_build_info(void)
{
    NN__ONCE(describe_build);
    return build_info;
}

const char *nn_last_error(void)
{
    return nn__error_message();
}
