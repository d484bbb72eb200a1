#include "compiler/context.h"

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
        *context = (gcnc_context){.arena = arena, .scratch = arena, .ir_halves = {arena, arena}};
    }
    return context;
}

void gcnc_context_destroy(gcnc_context *context)
{
    if (!context)
        return;
    arena_free(&context->arena);
    arena_free(&context->scratch);
    arena_free(&context->ir_halves[0]);
    arena_free(&context->ir_halves[1]);
    allocator_give_back(&context->arena.allocator, context);
}

const char *gcnc_context_message(const gcnc_context *context)
{
    return context->diag.message;
}

gcnc_status context_run(gcnc_context *context, void (*work)(void *data), void *data)
{
    arena_reset(&context->arena);
    arena_reset(&context->scratch);
    arena_reset(&context->ir_halves[0]);
    arena_reset(&context->ir_halves[1]);
    return diag_try(&context->diag, work, data);
}
