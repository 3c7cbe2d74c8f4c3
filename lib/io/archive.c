#include "io/archive.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are copied as they lie in memory");

enum { SECTION_HEADER = 16 };

bool nn__archive_expect(nn__archive *archive, bool holds, const char *what)
{
    if (archive->is_reading && !holds && nn__archive_ok(archive))
        archive->status =
            nn__fail(NN_ERROR_FORMAT, "the model file is damaged: bad %s near byte %lld", what,
                     LLD(archive->position));
    return nn__archive_ok(archive);
}

bool nn__archive_has(nn__archive *archive, int64_t rows, int64_t cols, int64_t size,
                     const char *what)
{
    const double needed = (double)rows * (double)cols * (double)size;
    return nn__archive_expect(
        archive, needed >= 0 && needed <= (double)(archive->end - archive->position), what);
}

bool nn__archive_allocated(nn__archive *archive, const nn__arena *arena)
{
    if (archive->is_reading && nn__archive_ok(archive))
        archive->status = arena->status;
    return nn__archive_ok(archive);
}

void nn__archive_bytes(nn__archive *archive, void *bytes, int64_t size)
{
    if (size == 0 || !nn__archive_has(archive, 1, size, 1, "length"))
        return;
    if (archive->is_reading)
        memcpy(bytes, archive->bytes + archive->position, size);
    else if (archive->bytes)
        memcpy(archive->bytes + archive->position, bytes, size);
    archive->position += size;
}

void nn__archive_pad(nn__archive *archive)
{
    uint64_t zeros = 0;
    nn__archive_bytes(archive, &zeros, -archive->position & 7);
    nn__archive_expect(archive, zeros == 0, "padding");
}

bool nn__archive_open(nn__archive *archive, const char tag[4], bool is_present)
{
    char padded[8] = {tag[0], tag[1], tag[2], tag[3]};
    if (archive->is_reading)
        is_present = archive->end - archive->position >= SECTION_HEADER &&
                     memcmp(archive->bytes + archive->position, padded, sizeof padded) == 0;
    if (!is_present || !nn__archive_ok(archive))
        return false;

    int64_t length = 0;
    nn__archive_bytes(archive, padded, sizeof padded);
    nn__archive_integer(archive, &length, 0, archive->end - archive->position - 8,
                        "section length");
    archive->section_start = archive->position;
    archive->file_end = archive->end;
    archive->end = archive->position + length;
    return nn__archive_ok(archive);
}

void nn__archive_close(nn__archive *archive)
{
    const int64_t length = archive->position - archive->section_start;
    nn__archive_expect(archive, archive->position == archive->end, "section length");
    if (!archive->is_reading && archive->bytes)
        memcpy(archive->bytes + archive->section_start - sizeof length, &length, sizeof length);
    archive->end = archive->file_end;
}

void nn__archive_integer(nn__archive *archive, int64_t *value, int64_t low, int64_t high,
                         const char *what)
{
    int64_t copy = *value;
    nn__archive_bytes(archive, &copy, sizeof copy);
    if (nn__archive_expect(archive, copy >= low && copy <= high, what) && archive->is_reading)
        *value = copy;
}

void nn__archive_flag(nn__archive *archive, bool *value, const char *what)
{
    int64_t integer = *value;
    nn__archive_integer(archive, &integer, 0, 1, what);
    if (archive->is_reading)
        *value = integer;
}

void nn__archive_reals(nn__archive *archive, double *values, int64_t count, double low,
                       const char *what)
{
    nn__archive_bytes(archive, values, count * (int64_t)sizeof *values);
    if (!archive->is_reading || !nn__archive_ok(archive))
        return;
    bool are_valid = true;
    for (int64_t i = 0; i < count; i++)
        are_valid &= (values[i] >= low) & (values[i] < INFINITY);
    nn__archive_expect(archive, are_valid, what);
}

void nn__archive_new_reals(nn__archive *archive, nn__arena *arena, double **values, int64_t count,
                           double low, const char *what)
{
    if (archive->is_reading && nn__archive_has(archive, 1, count, sizeof **values, what))
        *values = NN__NEW(arena, double, count);
    if (nn__archive_allocated(archive, arena))
        nn__archive_reals(archive, *values, count, low, what);
}

void nn__archive_new_integers(nn__archive *archive, nn__arena *arena, int64_t **values,
                              int64_t count, const char *what)
{
    if (archive->is_reading && nn__archive_has(archive, 1, count, sizeof **values, what))
        *values = NN__NEW(arena, int64_t, count);
    if (nn__archive_allocated(archive, arena))
        nn__archive_bytes(archive, *values, count * (int64_t)sizeof **values);
}

void nn__archive_text(nn__archive *archive, const char **text)
{
    if (!archive->is_reading) {
        nn__archive_bytes(archive, (char *)*text, (int64_t)strlen(*text) + 1);
        return;
    }
    const char *start = (const char *)archive->bytes + archive->position;
    const char *end = memchr(start, '\0', archive->end - archive->position);
    *text = "";
    if (nn__archive_expect(archive, end != NULL, "text")) {
        *text = start;
        archive->position += end + 1 - start;
    }
}
