#include "fuzz/exercise.h"
#include "fuzz/insist.h"
#include "fuzz/targets.h"
#include "runtime/file.h"

#include <float.h>

enum { SIZE_FIELD = 24, SECTION_HEADER = 16, MOST_SECTIONS = 16 };

void seal_file(uint8_t *file, size_t size)
{
    if (size < NN__FILE_HEADER + NN__FILE_CHECKSUM)
        return;
    const int64_t total = (int64_t)size;
    memcpy(file + SIZE_FIELD, &total, sizeof total);
    nn__checksum(file, total - NN__FILE_CHECKSUM, file + total - NN__FILE_CHECKSUM);
}

bool fuzz_model_file(const uint8_t *data, size_t size)
{
    uint8_t *file = memcpy(zeros((int64_t)size, 1), data, size);
    seal_file(file, size);
    nn_model *model = NULL;
    const nn_status status = nn_model_load_memory(file, (int64_t)size, &model);
    free(file);
    if (status != NN_OK) {
        insist(!model && (status == NN_ERROR_FORMAT || status == NN_ERROR_VERSION));
        return false;
    }
    exercise_queries(model);
    exercise_training(model, false);
    nn_model_destroy(model);
    return true;
}

void mutate_word(uint8_t *file, size_t size, uint64_t seed)
{
    static const uint64_t integers[] = {0,          1,          2,         3,        -1,
                                        1ULL << 31, 1ULL << 60, INT64_MAX, INT64_MIN};
    static const double reals[] = {1, -1, 1e-300, 1e-30, 1e30, 1e160, DBL_MAX, -DBL_MAX};
    if (size < sizeof(uint64_t))
        return;
    uint8_t *place = file + scramble(seed) % (size / sizeof(uint64_t)) * sizeof(uint64_t);
    const uint64_t choice = scramble(~seed);
    uint64_t word = 0;
    memcpy(&word, place, sizeof word);
    switch (choice >> 62) {
    case 0: word = integers[choice % NN__COUNT(integers)]; break;
    case 1: memcpy(&word, &reals[choice % NN__COUNT(reals)], sizeof word); break;
    case 2: word += choice % 2 ? 1 : -1; break;
    default: word ^= 1ULL << choice % 64; break;
    }
    memcpy(place, &word, sizeof word);
}

/* Where one of the sections starts, or the checksum does. */
static size_t pick_boundary(const uint8_t *file, size_t size, uint64_t seed)
{
    size_t starts[MOST_SECTIONS] = {size < NN__FILE_HEADER ? size : NN__FILE_HEADER};
    size_t count = 1;
    for (; count < MOST_SECTIONS && starts[count - 1] + SECTION_HEADER <= size; count++) {
        const size_t body = starts[count - 1] + SECTION_HEADER;
        uint64_t length = 0;
        memcpy(&length, file + body - sizeof length, sizeof length);
        if (length > size - body)
            break;
        starts[count] = body + length;
    }
    return starts[scramble(seed) % count];
}

size_t splice_files(const uint8_t *front, size_t front_size, const uint8_t *back, size_t back_size,
                    uint8_t *file, size_t capacity, uint64_t seed)
{
    const size_t kept = pick_boundary(front, front_size, seed);
    const size_t skipped = pick_boundary(back, back_size, ~seed);
    if (kept + back_size - skipped > capacity)
        return 0;
    memcpy(file, front, kept);
    memcpy(file + kept, back + skipped, back_size - skipped);
    return kept + back_size - skipped;
}
