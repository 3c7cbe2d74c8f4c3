/* libFuzzer's entry to the model loader, with mutations that know about words and sections. */
#include "fuzz/targets.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_model_file(data, size);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    if (seed % 2)
        return LLVMFuzzerMutate(data, size, capacity);
    mutate_word(data, size, seed);
    return size;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *front, size_t front_size, const uint8_t *back,
                                 size_t back_size, uint8_t *file, size_t capacity, unsigned seed)
{
    return splice_files(front, front_size, back, back_size, file, capacity, seed);
}
