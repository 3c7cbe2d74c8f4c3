/* Stands in for the compiler's header, and says that the CPU has every feature. */
#pragma once

#define __builtin_cpu_supports(feature) 1
#define __get_cpuid_count(leaf, subleaf, eax, ebx, ecx, edx) (*(eax) = *(edx) = ~0U)
#define bit_AVXVNNI 1
