/* libFuzzer's entry to the option parser. */
#include "fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_options(data, size);
    return 0;
}
