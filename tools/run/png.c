/* png.c: after the PNG specification, and RFC 1950 and 1951 for its stream of stored blocks. */
#include "tools/run/png.h"

enum { PIXEL_BYTES = 4, ADLER_MODULUS = 65521, MAX_BLOCK_BYTES = UINT16_MAX };

typedef VEC(uint8_t) byte_vec;

static void put(struct arena *arena, byte_vec *out, const void *data, size_t bytes)
{
    VEC_RESERVE(arena, out, (uint32_t)bytes);
    memcpy(out->items + out->count, data, bytes);
    out->count += (uint32_t)bytes;
}

static void put_big_endian(struct arena *arena, byte_vec *out, uint32_t value)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        VEC_PUSH(arena, out, (uint8_t)(value >> shift));
}

/* Returns where the chunk's type is, for end_chunk. */
static uint32_t begin_chunk(struct arena *arena, byte_vec *out, const char type[4])
{
    put_big_endian(arena, out, 0);
    put(arena, out, type, 4);
    return out->count - 4;
}

static void end_chunk(struct arena *arena, byte_vec *out, uint32_t start)
{
    uint32_t length = out->count - start - 4, crc = UINT32_MAX;

    for (unsigned i = 0; i < 4; i++)
        out->items[start - 1 - i] = (uint8_t)(length >> 8 * i);
    for (uint32_t at = start; at < out->count; at++) {
        crc ^= out->items[at];
        for (unsigned bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    put_big_endian(arena, out, ~crc);
}

static void put_zlib_stream(struct arena *arena, byte_vec *out, const byte_vec *data)
{
    uint32_t sum = 1, sum_of_sums = 0;

    put(arena, out, "\x78\x01", 2);
    for (uint32_t at = 0, bytes; at < data->count; at += bytes) {
        bytes = min_u32(data->count - at, MAX_BLOCK_BYTES);
        const uint8_t header[] = {at + bytes == data->count, (uint8_t)bytes, (uint8_t)(bytes >> 8),
                                  (uint8_t)~bytes, (uint8_t)(~bytes >> 8)};
        put(arena, out, header, sizeof header);
        put(arena, out, data->items + at, bytes);
    }
    for (uint32_t at = 0; at < data->count; at++) {
        sum = (sum + data->items[at]) % ADLER_MODULUS;
        sum_of_sums = (sum_of_sums + sum) % ADLER_MODULUS;
    }
    put_big_endian(arena, out, sum_of_sums << 16 | sum);
}

struct bytes png_encode(struct arena *arena, const uint8_t *pixels, uint32_t width, uint32_t height)
{
    size_t row_bytes = (size_t)width * PIXEL_BYTES;
    byte_vec out = {0}, rows = {0};

    for (uint32_t y = 0; y < height; y++) {
        VEC_PUSH(arena, &rows, 0); /* no filter */
        put(arena, &rows, pixels + y * row_bytes, row_bytes);
    }
    put(arena, &out, "\x89PNG\r\n\x1a\n", 8);

    uint32_t chunk = begin_chunk(arena, &out, "IHDR");
    put_big_endian(arena, &out, width);
    put_big_endian(arena, &out, height);
    put(arena, &out, (uint8_t[]){8, 6, 0, 0, 0}, 5); /* 8 bits of RGBA, not interlaced */
    end_chunk(arena, &out, chunk);

    chunk = begin_chunk(arena, &out, "IDAT");
    put_zlib_stream(arena, &out, &rows);
    end_chunk(arena, &out, chunk);
    end_chunk(arena, &out, begin_chunk(arena, &out, "IEND"));
    return (struct bytes){(const char *)out.items, out.count};
}
