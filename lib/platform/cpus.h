#pragma once

/* The CPUs that this thread's affinity and the process's cgroup quota allow: at least 1. */
int nn__available_cpus(void);

/* Tells the core that this is a spin-wait. */
static inline void nn__cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}
