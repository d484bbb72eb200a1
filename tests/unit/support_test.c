#include "support/heap.h"
#include "support/map.h"
#include "support/text.h"
#include "tests/unit/harness.h"

TEST(vec, keeps_its_items_as_it_grows)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    u32_vec squares = {0};

    for (uint32_t i = 0; i < 50000; i++)
        VEC_PUSH(&arena, &squares, i * i);
    EXPECT_EQ(squares.count, 50000);
    EXPECT_EQ(squares.items[3], 9);
    EXPECT_EQ(VEC_LAST(&squares), 49999U * 49999U);
    arena_free(&arena);
}

TEST(text, quotes_what_could_end_a_token)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct text text = {.arena = &arena};

    text_quote(&text, "a\"b\n\\");
    EXPECT_STREQ(text_string(&text), "\"a\\042b\\012\\134\"");
    arena_free(&arena);
}

static void allocate_too_much(void *arena)
{
    arena_alloc(arena, SIZE_MAX - 2);
}

static void allocate_a_mebibyte(void *arena)
{
    arena_alloc(arena, 1 << 20);
}

TEST(arena, shares_a_budget_and_gives_back_what_it_frees)
{
    struct diag diag = {0};
    struct arena_budget budget = {.most_bytes = 2 << 20};
    struct arena first = {.diag = &diag, .budget = &budget}, second = first;

    EXPECT_EQ(diag_try(&diag, allocate_a_mebibyte, &first), GCNC_OK);
    EXPECT_EQ(diag_try(&diag, allocate_a_mebibyte, &first), GCNC_OK);
    EXPECT_EQ(diag_try(&diag, allocate_a_mebibyte, &second), GCNC_ERROR_LIMIT);
    arena_reset(&first);
    EXPECT_EQ(diag_try(&diag, allocate_a_mebibyte, &second), GCNC_OK);
    /* The one chunk for its two no longer fits, but what is asked for does. */
    EXPECT_EQ(diag_try(&diag, allocate_a_mebibyte, &first), GCNC_OK);
    arena_free(&first);
    arena_free(&second);
    EXPECT_EQ(budget.held_bytes, 0);
}

TEST(arena, fails_through_its_diag)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};

    EXPECT_EQ(diag_try(&diag, allocate_too_much, &arena), GCNC_ERROR_OUT_OF_MEMORY);
    EXPECT_STREQ(diag.message, "out of memory");
    arena_free(&arena);
}

TEST(heap, gives_the_least_item_above_a_rising_floor)
{
    enum { COUNT = 1000 };
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct heap heap = {0};

    EXPECT_EQ(heap_least_above(&heap, 0), UINT32_MAX);
    /* Each multiple of 3 twice, out of order. */
    for (uint32_t i = 0; i < 2 * COUNT; i++)
        heap_push(&arena, &heap, 3 * (i * 377 % COUNT));
    for (uint32_t floor = 0; floor < 3 * (COUNT - 1); floor++)
        EXPECT_EQ(heap_least_above(&heap, floor), floor / 3 * 3 + 3);
    EXPECT_EQ(heap_least_above(&heap, 3 * (COUNT - 1)), UINT32_MAX);
    EXPECT_EQ(heap.count, 0);
    arena_free(&arena);
}

TEST(map, keeps_the_last_value_of_each_key_as_it_grows)
{
    enum { SIDE = 70 };
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct map map = {0};

    EXPECT_EQ(map_get(&map, 0), 0);
    for (uint32_t round = 1; round <= 2; round++)
        for (uint32_t i = 0; i < SIDE * SIDE; i++)
            map_set(&arena, &map, map_key(i / SIDE, i % SIDE), i + round);
    EXPECT_EQ(map.count, SIDE * SIDE);
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        EXPECT_EQ(map_get(&map, map_key(i / SIDE, i % SIDE)), i + 2);
    EXPECT_EQ(map_get(&map, map_key(0, SIDE)), 0);
    EXPECT_EQ(map_get(&map, UINT64_MAX), 0);
    arena_free(&arena);
}
