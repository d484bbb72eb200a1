#include "ir/syntax.h"

const char *const ir_type_names[] = {NULL,  "i1",  "i8",   "i16",  "i32",
                                     "i64", "i96", "i128", "i256", "i512"};
const char *const ir_space_names[] = {"buffer", "global", "shared", "private", "push", "flat"};
const char *const ir_combine_names[] = {
    "iadd", "umin", "umax", "smin", "smax", "and",  "or",       "xor",
    "fadd", "fmin", "fmax", "imul", "fmul", "isub", "exchange", "compare_exchange",
};
const char *const ir_builtin_names[] = {
    "local_id_x",           "local_id_y",
    "local_id_z",           "workgroup_id_x",
    "workgroup_id_y",       "workgroup_id_z",
    "workgroup_count_x",    "workgroup_count_y",
    "workgroup_count_z",    "wave_id",
    "workgroup_size_x",     "workgroup_size_y",
    "workgroup_size_z",     "global_size_x",
    "global_size_y",        "global_size_z",
    "work_dimensions",      "global_offset_x",
    "global_offset_y",      "global_offset_z",
    "global_offset_high_x", "global_offset_high_y",
    "global_offset_high_z", "printf_buffer",
    "printf_buffer_high",   "shared_aperture",
    "private_aperture",
};
#define WEIGHTS(kind, at) kind "_i_" at, kind "_j_" at
#define ALL_WEIGHTS(kind)                                                        \
    WEIGHTS(kind, "sample"), WEIGHTS(kind, "centre"), WEIGHTS(kind, "centroid"), \
        WEIGHTS(kind, "across"), WEIGHTS(kind, "down")
const char *const ir_stage_value_names[] = {
    "base_vertex",
    "base_instance",
    "draw_index",
    "view_index",
    "sample_count",
    "vertex_id",
    "instance_id",
    "primitive_id",
    "pixel_x",
    "pixel_y",
    "pixel_z",
    "pixel_w",
    "face",
    "ancillary",
    "coverage",
    ALL_WEIGHTS("perspective"),
    ALL_WEIGHTS("linear"),
};
const char *const ir_export_format_names[] = {"nothing", "r",       "gr",     "ar",     "fp16",
                                              "unorm16", "snorm16", "uint16", "sint16", "abgr"};
#define FOUR(name) name "0", name "1", name "2", name "3"
#define EIGHT(name) FOUR(name), name "4", name "5", name "6", name "7"
#define TEN(name) EIGHT(name), name "8", name "9"
const char *const ir_export_target_names[] = {EIGHT("mrt"),
                                              "mrtz",
                                              "null",
                                              [EXPORT_TO_POSITION] = FOUR("pos"),
                                              [EXPORT_TO_PARAMETER] = TEN("param"),
                                              TEN("param1"),
                                              TEN("param2"),
                                              "param30",
                                              "param31"};
const char *const ir_bank_names[] = {NULL, "sgpr", "vgpr", "mask", "scc"};
const char *const ir_loop_hint_names[] = {NULL, "unroll", "dont_unroll", "waterfall"};
const char *const ir_flag_names[] = {"exact",       "invariant",  "coherent", "volatile",
                                     "nontemporal", "nonuniform", "restrict", "interior"};
const char *const ir_fence_names[] = {"acquire", "release",   "shared",
                                      "global",  "workgroup", "device"};
const char *const ir_form_names[] = {"structured", "lcssa",      "inlined", "abi",
                                     "legal",      "divergence", "banks"};
const char *const ir_image_action_names[] = {"texel",   "sample",      "gather", "size",
                                             "samples", "sample_quad", "level"};
const char *const ir_image_shape_names[] = {"buffer", "1d",   "1d_array",   "2d",   "2d_array",
                                            "3d",     "cube", "cube_array", "faces"};
const char *const ir_image_channel_names[] = {NULL, "x",  "y",  "xy",  "z",  "xz",  "yz",  "xyz",
                                              "w",  "xw", "yw", "xyw", "zw", "xzw", "yzw", "xyzw"};
const char *const ir_image_operand_names[] = {
    "image",    "sampler",  "data",   "offset", "bias",    "reference", "across_x",
    "across_y", "across_z", "down_x", "down_y", "down_z",  "x",         "y",
    "z",        "layer",    "sample", "lod",    "min_lod",
};

bool ir_has_suffix(enum ir_op op)
{
    return ir_ops[op].result == 'x' || strpbrk(ir_ops[op].operands, "TF");
}

static char image_operand_letter(const struct ir_inst *inst, uint32_t index)
{
    switch (ir_image_operand_at(inst, index)) {
    case IR_IMAGE_DESCRIPTOR: return ir_image_of(inst, NULL).shape == IR_SHAPE_BUFFER ? 'd' : 'D';
    case IR_IMAGE_SAMPLER: return 'd';
    case IR_IMAGE_DATA: return 'x';
    case IR_IMAGE_OFFSET: return 'w';
    default: return inst->imm & IR_IMAGE_HAS_SAMPLER ? 'g' : 'w';
    }
}

char ir_operand_letter(const struct ir_inst *inst, uint32_t index)
{
    if (ir_has_trait(inst, IR_TRAIT_IMAGE))
        return image_operand_letter(inst, index);
    if (ir_has_list(inst))
        return inst->op == IR_PHI ? 'T' : 'x';
    if (ir_has_trait(inst, IR_TRAIT_MEMORY) && index == 0)
        return inst->space == IR_SPACE_BUFFER ? 'd' : ir_has_long_address(inst) ? 'q' : 'w';
    return ir_ops[inst->op].operands[index];
}

enum ir_type ir_letter_type(char letter, enum ir_type own_type)
{
    switch (letter) {
    case 'T':
    case 'F': return own_type;
    case 'b': return IR_I1;
    case 'g':
    case 'w': return IR_I32;
    case 'q': return IR_I64;
    case 'd': return IR_I128;
    case 'D': return IR_I256;
    default: return IR_VOID;
    }
}

void ir_track_loops(struct arena *arena, u32_vec *ends, const struct ir_block *block,
                    uint32_t index)
{
    while (ends->count && VEC_LAST(ends) <= index)
        ends->count--;
    if (block->loop_end)
        VEC_PUSH(arena, ends, block->loop_end);
}
