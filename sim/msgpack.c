/* msgpack.c: reading MessagePack. */
#include "sim/msgpack.h"

enum kind { KIND_OTHER, KIND_UNSIGNED, KIND_STRING, KIND_BINARY, KIND_ARRAY, KIND_MAP };

/* Each range of tags holds its number in itself, or in 1, 2, 4 or 8 bytes that follow: `bytes` for
 * the first tag, and twice as many for each next one. */
static const struct tags {
    uint8_t first, last, kind, bytes;
} all_tags[] = {
    {0x00, 0x7f, KIND_UNSIGNED, 0}, {0x80, 0x8f, KIND_MAP, 0},      {0x90, 0x9f, KIND_ARRAY, 0},
    {0xa0, 0xbf, KIND_STRING, 0},   {0xc0, 0xc3, KIND_OTHER, 0},    {0xc4, 0xc6, KIND_BINARY, 1},
    {0xca, 0xcb, KIND_OTHER, 4},    {0xcc, 0xcf, KIND_UNSIGNED, 1}, {0xd0, 0xd3, KIND_OTHER, 1},
    {0xd9, 0xdb, KIND_STRING, 1},   {0xdc, 0xdd, KIND_ARRAY, 2},    {0xde, 0xdf, KIND_MAP, 2},
    {0xe0, 0xff, KIND_OTHER, 0},
};

struct head {
    enum kind kind;
    uint64_t number; /* the value, or the length */
};

_Noreturn static void damaged(const struct msgpack *reader)
{
    diag_fail(reader->arena->diag, GCNC_ERROR_INVALID_INPUT, "the metadata is damaged");
}

static const uint8_t *take(struct msgpack *reader, uint64_t bytes)
{
    if (bytes > (uint64_t)(reader->end - reader->next))
        damaged(reader);
    reader->next += bytes;
    return reader->next - bytes;
}

static struct head read_head(struct msgpack *reader)
{
    uint8_t tag = *take(reader, 1);
    for (const struct tags *tags = all_tags; tags != all_tags + COUNT_OF(all_tags); tags++) {
        if (tag < tags->first || tag > tags->last)
            continue;
        unsigned index = tag - tags->first;
        struct head head = {tags->kind, tags->bytes ? 0 : index};
        for (unsigned i = 0; tags->bytes && i < (unsigned)tags->bytes << index; i++)
            head.number = head.number << 8 | *take(reader, 1);
        return head;
    }
    damaged(reader);
}

static uint32_t expect(struct msgpack *reader, enum kind kind)
{
    struct head head = read_head(reader);
    uint64_t most = kind == KIND_UNSIGNED ? UINT32_MAX : (uint64_t)(reader->end - reader->next);
    if (head.kind != kind || head.number > most)
        damaged(reader);
    return (uint32_t)head.number;
}

uint32_t msgpack_map(struct msgpack *reader)
{
    return expect(reader, KIND_MAP);
}

uint32_t msgpack_array(struct msgpack *reader)
{
    return expect(reader, KIND_ARRAY);
}

uint32_t msgpack_u32(struct msgpack *reader)
{
    return expect(reader, KIND_UNSIGNED);
}

const char *msgpack_string(struct msgpack *reader)
{
    uint32_t length = expect(reader, KIND_STRING);
    return arena_string(reader->arena, (const char *)take(reader, length), length);
}

void msgpack_skip(struct msgpack *reader)
{
    for (uint64_t left = 1; left; left--) {
        struct head head = read_head(reader);
        if (head.kind == KIND_STRING || head.kind == KIND_BINARY)
            take(reader, head.number);
        else if (head.kind == KIND_ARRAY || head.kind == KIND_MAP)
            left += head.kind == KIND_MAP ? 2 * head.number : head.number;
    }
}
