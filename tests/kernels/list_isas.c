/* Prints the values of NN_ISA that lower the choice on this CPU. */
#include "kernels/kernels.h"

#include <stdio.h>

int main(void)
{
    for (const nn__isa *isa = nn__isas; isa != nn__current_isa(); isa++)
        if (isa->is_supported())
            puts(isa->name);
}
