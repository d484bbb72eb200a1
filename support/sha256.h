/* sha256.h: the hash of FIPS 180-4, for cache keys and stored data. */
#ifndef GCNC_SUPPORT_SHA256_H
#define GCNC_SUPPORT_SHA256_H

#include "support/base.h"

enum { SHA256_BYTES = 32, SHA256_BLOCK_BYTES = 64 };

struct sha256 {
    uint32_t state[8];
    uint64_t length_bytes;
    uint8_t block[SHA256_BLOCK_BYTES];
};

struct sha256 sha256_start(void);
void sha256_add(struct sha256 *hash, const void *data, size_t bytes);
void sha256_finish(struct sha256 *hash, uint8_t digest[SHA256_BYTES]);

/* The three in one. */
void sha256_of(const void *data, size_t bytes, uint8_t digest[SHA256_BYTES]);

#endif
