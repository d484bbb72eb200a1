#include "support/shader_info.h"

#include "support/diag.h"

uint32_t shader_add_argument(struct arena *arena, struct shader_info *info, gcnc_argument argument,
                             uint32_t align_bytes)
{
    argument.name = argument.name ? argument.name : "";
    argument.offset_bytes = align_up(shader_argument_bytes(info), align_bytes);
    if (align_bytes > MAX_ARGUMENT_BYTES ||
        (uint64_t)argument.offset_bytes + argument.size_bytes > MAX_ARGUMENT_BYTES)
        diag_fail(arena->diag, GCNC_ERROR_LIMIT, "the kernel's arguments take more than %d bytes",
                  MAX_ARGUMENT_BYTES);
    info->argument_align_bytes = max_u32(info->argument_align_bytes, align_bytes);
    VEC_PUSH(arena, &info->arguments, argument);
    return argument.offset_bytes;
}

const gcnc_argument *shader_find_argument(const struct shader_info *info, gcnc_argument_kind kind)
{
    VEC_EACH(const gcnc_argument, argument, &info->arguments)
        if (argument->kind == kind)
            return argument;
    return NULL;
}

const gcnc_user_sgpr *shader_find_user_sgpr(const struct shader_info *info,
                                            gcnc_user_sgpr_kind kind)
{
    VEC_EACH(const gcnc_user_sgpr, user, &info->user_sgprs)
        if (user->kind == kind)
            return user;
    return NULL;
}

uint32_t shader_add_user_sgprs(struct arena *arena, struct shader_info *info,
                               gcnc_user_sgpr_kind kind, uint32_t index)
{
    uint32_t sgpr = shader_user_sgpr_count(info);

    VEC_PUSH(arena, &info->user_sgprs, (gcnc_user_sgpr){kind, index, sgpr, user_sgpr_dwords(kind)});
    return sgpr;
}

uint32_t user_sgpr_dwords(gcnc_user_sgpr_kind kind)
{
    switch (kind) {
    case GCNC_USER_SGPR_SCRATCH_DESCRIPTOR: return 4;
    case GCNC_USER_SGPR_SCRATCH:
    case GCNC_USER_SGPR_GRID_SIZE:
    case GCNC_USER_SGPR_DISPATCH_PACKET:
    case GCNC_USER_SGPR_QUEUE:
    case GCNC_USER_SGPR_ARGUMENTS:
    case GCNC_USER_SGPR_FLAT_SCRATCH: return 2;
    default: return 1;
    }
}
