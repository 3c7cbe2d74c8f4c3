#include "runtime/file.h"

#include <string.h>

enum { FORMAT_VERSION = 2 };

/* As in PNG, these bytes do not survive a transfer that takes the file for text. */
static const char magic[8] = {'\x89', 'S', 'N', 'N', '\r', '\n', '\x1a', '\n'};

typedef struct header {
    char magic[8];
    int64_t version, kind, size;
} header;

_Static_assert(sizeof(header) == NN__FILE_HEADER, "the header has no padding");

/* Fletcher-4, as in ZFS: four running sums, each of the one before. */
void nn__checksum(const void *bytes, int64_t size, unsigned char checksum[NN__FILE_CHECKSUM])
{
    uint64_t sums[4] = {0};
    for (int64_t i = 0; i + 4 <= size; i += 4) {
        uint32_t word = 0;
        memcpy(&word, (const char *)bytes + i, sizeof word);
        sums[0] += word;
        sums[1] += sums[0];
        sums[2] += sums[1];
        sums[3] += sums[2];
    }
    memcpy(checksum, sums, sizeof sums);
}

int64_t nn__encode(const nn_model *model, void *bytes)
{
    nn__archive archive = {.bytes = bytes, .position = NN__FILE_HEADER};
    nn__archive_model(&archive, (nn_model *)model);

    header head = {.version = FORMAT_VERSION,
                   .kind = model->kind,
                   .size = archive.position + NN__FILE_CHECKSUM};
    memcpy(head.magic, magic, sizeof magic);
    if (bytes) {
        memcpy(bytes, &head, sizeof head);
        nn__checksum(bytes, archive.position, archive.bytes + archive.position);
    }
    return head.size;
}

nn_status nn__check_header(const void *bytes, int64_t size)
{
    if (size > 0 && memcmp(bytes, magic, nn__min(size, sizeof magic)) != 0)
        return nn__fail(NN_ERROR_FORMAT,
                        "this is not a shallownn model file: its first bytes differ");
    if (size < NN__FILE_HEADER + NN__FILE_CHECKSUM)
        return nn__fail(NN_ERROR_FORMAT, "the model file is truncated: it has only %lld bytes",
                        LLD(size));

    header head;
    memcpy(&head, bytes, sizeof head);
    if (head.version > FORMAT_VERSION)
        return nn__fail(NN_ERROR_VERSION,
                        "the model file is from a newer version: its format is %lld, but this "
                        "library reads up to %d: "
                        "upgrade shallownn",
                        LLD(head.version), FORMAT_VERSION);
    if (head.size != size)
        return nn__fail(NN_ERROR_FORMAT,
                        "the model file is %s: it has %lld bytes, but should have %lld",
                        size < head.size ? "truncated" : "damaged", LLD(size), LLD(head.size));
    if (head.version < 1 || head.kind < NN_PERCEPTRON || head.kind > NN_ELM)
        return nn__fail(NN_ERROR_FORMAT, "the model file is damaged: bad version or kind");
    return NN_OK;
}

nn_status nn__decode(const void *bytes, int64_t size, nn_model **model)
{
    NN__TRY(nn__check_header(bytes, size));
    nn__archive archive = {.is_reading = true,
                           .bytes = (unsigned char *)bytes,
                           .position = NN__FILE_HEADER,
                           .end = size - NN__FILE_CHECKSUM};
    unsigned char checksum[NN__FILE_CHECKSUM];
    nn__checksum(bytes, archive.end, checksum);
    if (memcmp(checksum, archive.bytes + archive.end, sizeof checksum) != 0)
        return nn__fail(NN_ERROR_FORMAT, "the model file is damaged: its checksum does not match");

    header head;
    memcpy(&head, bytes, sizeof head);
    NN__TRY(nn__model_create((int32_t)head.kind, model));
    NN__SCRATCH migrated = {0};
    if (head.version == 1)
        nn__migrate_version_1(&migrated, (*model)->kind, &archive);
    nn__archive_index(&archive);
    nn__archive_model(&archive, *model);
    return archive.status;
}
