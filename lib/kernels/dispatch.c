/* Chooses the instruction set, once. */
#include "kernels/isa_list.h"
#include "kernels/kernels.h"
#include "platform/features.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(name, base)                                                                        \
    extern const nn__kernels nn__kernels_##base##_f32, nn__kernels_##base##_f64;
#define ROW(name, base)                                                                            \
    {#name, nn__has_##name, &nn__kernels_##base##_f32, &nn__kernels_##base##_f64},

NN__FOR_EACH_ISA(DECLARE) // NOLINT(readability-redundant-declaration)

const nn__isa nn__isas[] = {NN__FOR_EACH_ISA(ROW){0}};

static const nn__isa *choose(void)
{
    const char *ceiling = getenv("NN_ISA");
    const nn__isa *best = nn__isas;
    for (const nn__isa *isa = nn__isas; isa->name; isa++) {
        if (isa->is_supported())
            best = isa;
        if (ceiling && strcmp(ceiling, isa->name) == 0)
            break;
    }
    return best;
}

/* Threads that race here all make the same choice. */
const nn__isa *nn__current_isa(void)
{
    static const nn__isa *_Atomic current;
    const nn__isa *isa = atomic_load_explicit(&current, memory_order_relaxed);
    if (!isa)
        current = isa = choose();
    return isa;
}
