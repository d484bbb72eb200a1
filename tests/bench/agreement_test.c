/* agreement_test.c: the dynamic benchmark tells rounding from a wrong result. */
#include "bench/agreement.h"
#include "tests/unit/harness.h"

#include <math.h>

/* The buffer starts as 1e9 and two zeros. */
static bool agree(const char *type, const float ours[3], const float theirs[3])
{
    float initial[3] = {1e9F};
    struct amber_buffer buffer = {.size_bytes = sizeof initial, .initial = (uint8_t *)initial};

    EXPECT(amber_type_parse(type, false, &buffer.type));
    return disagreement(&buffer, (const uint8_t *)ours, (const uint8_t *)theirs) <= AGREEMENT_LIMIT;
}

TEST(agreement, allows_only_rounding_and_only_in_floats)
{
    const float result[] = {1e9F, 1, 2}, rounded[] = {1e9F, 1, 2.0000002F};

    EXPECT(agree("uint32", result, result));
    EXPECT(agree("float", result, rounded));
    EXPECT(!agree("uint32", result, rounded));
    EXPECT(!agree("float", result, (const float[]){1e9F, 1, 2.1F}));
    EXPECT(!agree("float", result, (const float[]){1e9F, 0, 0}));
    EXPECT(!agree("float", result, (const float[]){1e9F, NAN, 2}));
}
