#include "compiler/context.h"

/* The limits on a module bound each of its dimensions, and this their products: variables by the
 * edges that they are merged over, values by the loops that they leave, and the like. */
enum { MAX_WORKING_BYTES = 512 << 20 };

/* More than this is not kept for the next call, whose budget it would take. */
enum { MAX_KEPT_BYTES = 128 << 20 };

gcnc_context *gcnc_context_create(void)
{
    return gcnc_context_create_with(NULL);
}

gcnc_context *gcnc_context_create_with(const gcnc_allocator *allocator)
{
    struct arena arena = {.allocator = allocator ? *allocator : (gcnc_allocator){0}};
    gcnc_context *context = allocator_take(&arena.allocator, sizeof *context);

    if (context) {
        arena.diag = &context->diag;
        arena.budget = &context->budget;
        *context = (gcnc_context){.arena = arena,
                                  .scratch = arena,
                                  .ir_halves = {arena, arena},
                                  .budget.most_bytes = MAX_WORKING_BYTES};
    }
    return context;
}

static void free_arenas(gcnc_context *context)
{
    arena_free(&context->arena);
    arena_free(&context->scratch);
    arena_free(&context->ir_halves[0]);
    arena_free(&context->ir_halves[1]);
}

void gcnc_context_destroy(gcnc_context *context)
{
    if (!context)
        return;
    free_arenas(context);
    allocator_give_back(&context->arena.allocator, context);
}

const char *gcnc_context_message(const gcnc_context *context)
{
    return context->diag.message;
}

gcnc_status context_run(gcnc_context *context, void (*work)(void *data), void *data)
{
    if (context->budget.held_bytes > MAX_KEPT_BYTES)
        free_arenas(context);
    arena_reset(&context->arena);
    arena_reset(&context->scratch);
    arena_reset(&context->ir_halves[0]);
    arena_reset(&context->ir_halves[1]);
    return diag_try(&context->diag, work, data);
}
