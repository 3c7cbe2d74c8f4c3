/* The instruction sets of this build, slowest first. Each is X(name, the one whose kernels on reals
 * it uses): an extension for 8-bit products has none of its own. */
#pragma once

#if defined(__x86_64__)
#define NN__FOR_EACH_ISA(X)                                                                        \
    X(portable, portable) X(avx2, avx2) X(avxvnni, avx2) X(avx512, avx512) X(avx512vnni, avx512)
#elif defined(__aarch64__)
#define NN__FOR_EACH_ISA(X) X(portable, portable) X(neon, neon) X(neondot, neon)
#else
#define NN__FOR_EACH_ISA(X) X(portable, portable)
#endif
