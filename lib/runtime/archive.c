#include "runtime/archive.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are copied as they lie in memory");

typedef struct section_header {
    char tag[4];
    int32_t is_required;
    int64_t length;
} section_header;

/* In the order of nn__section. */
static const section_header sections[NN__N_SECTIONS] = {
    {"OPTS", 1, 0}, {"NAME", 0, 0}, {"LEVL", 1, 0}, {"ENCD", 1, 0}, {"TABL", 1, 0}, {"LAYR", 1, 0},
    {"OUTP", 1, 0}, {"INTV", 0, 0}, {"RPRT", 0, 0}, {"GIVN", 0, 0}, {"LRNR", 0, 0}, {"WARM", 0, 0}};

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

void nn__archive_index(nn__archive *archive)
{
    while (archive->position < archive->end && nn__archive_ok(archive)) {
        section_header header = {0};
        nn__archive_bytes(archive, &header, sizeof header);
        if (!nn__archive_has(archive, 1, header.length, 1, "section length") ||
            !nn__archive_expect(archive, header.length % 8 == 0 && (header.is_required | 1) == 1,
                                "section"))
            return;
        int k = 0;
        while (k < NN__N_SECTIONS && memcmp(sections[k].tag, header.tag, sizeof header.tag) != 0)
            k++;
        if (k < NN__N_SECTIONS && nn__archive_expect(archive, archive->found[k] == 0, "section"))
            archive->found[k] = archive->position;
        if (k == NN__N_SECTIONS && header.is_required)
            archive->status = nn__fail(NN_ERROR_VERSION,
                                       "the model file is from a newer version, with a section "
                                       "that this library cannot do without: upgrade shallownn");
        archive->position += header.length;
    }
}

bool nn__archive_open(nn__archive *archive, nn__section section, bool is_present)
{
    if (!nn__archive_ok(archive) ||
        !(archive->is_reading ? archive->found[section] > 0 : is_present))
        return false;
    section_header header = sections[section];
    if (archive->is_reading) {
        archive->end = archive->found[section];
        archive->position = archive->end - (int64_t)sizeof header;
    }
    nn__archive_bytes(archive, &header, sizeof header);
    archive->section_start = archive->position;
    archive->end = archive->position + header.length;
    return true;
}

bool nn__archive_require(nn__archive *archive, nn__section section)
{
    return nn__archive_expect(archive, nn__archive_open(archive, section, true),
                              "list of sections");
}

void nn__archive_close(nn__archive *archive)
{
    nn__archive_pad(archive);
    const int64_t length = archive->position - archive->section_start;
    nn__archive_expect(archive, archive->position == archive->end, "section length");
    if (!archive->is_reading && archive->bytes)
        memcpy(archive->bytes + archive->section_start - sizeof length, &length, sizeof length);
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

bool nn__archive_presence(nn__archive *archive, bool is_present, const char *what)
{
    nn__archive_flag(archive, &is_present, what);
    return is_present && nn__archive_ok(archive);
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

void nn__archive_indices(nn__archive *archive, int32_t *indices, int64_t count, int64_t low,
                         int64_t high, const char *what)
{
    nn__archive_bytes(archive, indices, 4 * count);
    nn__archive_pad(archive);
    for (int64_t i = 0; archive->is_reading && i < count; i++)
        nn__archive_expect(archive, indices[i] == -1 || (indices[i] >= low && indices[i] <= high),
                           what);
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

void nn__archive_strings(nn__archive *archive, nn__arena *arena, const char ***strings,
                         int64_t *count, int64_t fewest, int64_t most)
{
    nn__archive_integer(archive, count, fewest, nn__min(most, archive->end - archive->position),
                        "number of names");
    if (archive->is_reading)
        *strings = NN__NEW(arena, const char *, *count);
    for (int64_t i = 0; i < *count && nn__archive_allocated(archive, arena); i++)
        nn__archive_text(archive, &(*strings)[i]);
    nn__archive_allocated(archive, arena);
    nn__archive_pad(archive);
}
