/* harness.h: GoogleTest for tests written in C.
 *
 *     TEST(arena, reuses_released_memory)
 *     {
 *         EXPECT_EQ(1 + 1, 2);
 *     }
 */
#ifndef GCNC_TESTS_UNIT_HARNESS_H
#define GCNC_TESTS_UNIT_HARNESS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct test_place {
    const char *file;
    int line;
};

void test_register(const char *suite, const char *name, void (*body)(void), struct test_place at);
bool test_true(bool holds, const char *what, struct test_place at);
bool test_equal(uint64_t actual, uint64_t expected, const char *what, struct test_place at);
bool test_same_string(const char *actual, const char *expected, struct test_place at);
bool test_contains(const char *text, const char *part, struct test_place at);

#ifdef __cplusplus
}
#else

#define TEST_HERE ((struct test_place){__FILE__, __LINE__})

#define TEST(suite, name)                                                    \
    static void suite##_##name(void);                                        \
    __attribute__((constructor)) static void register_##suite##_##name(void) \
    {                                                                        \
        test_register(#suite, #name, suite##_##name, TEST_HERE);             \
    }                                                                        \
    static void suite##_##name(void)

/* Each records a failure and goes on, and yields whether it held. */
#define EXPECT(condition) test_true(condition, #condition, TEST_HERE)
#define EXPECT_EQ(actual, expected) \
    test_equal((uint64_t)(actual), (uint64_t)(expected), #actual, TEST_HERE)
#define EXPECT_STREQ(actual, expected) test_same_string(actual, expected, TEST_HERE)
#define EXPECT_CONTAINS(text, part) test_contains(text, part, TEST_HERE)

/* Leaves the test where going on would crash. */
#define REQUIRE(condition)                           \
    do {                                             \
        if (!(condition)) {                          \
            test_true(false, #condition, TEST_HERE); \
            return;                                  \
        }                                            \
    } while (0)

#endif
#endif
