/* shader_info.h: all that is known of a shader besides its code.
 *
 * The front end starts it, later passes fill it in, dumps carry it, and a driver reads it through
 * the API or from an object's note.
 */
#ifndef GCNC_SUPPORT_SHADER_INFO_H
#define GCNC_SUPPORT_SHADER_INFO_H

#include "support/graphics_info.h"
#include "support/inst_class.h"
#include "support/origin.h"

enum shader_stage { STAGE_COMPUTE, STAGE_VERTEX, STAGE_FRAGMENT, STAGE_COUNT };

/* The bits of the MODE register, which RSRC1 presets. Rounding is 0 for nearest-even. */
enum float_mode {
    FLOAT_MODE_ROUND_TO_ZERO_32 = 3 << 0,
    FLOAT_MODE_ROUND_TO_ZERO_16_64 = 3 << 2,
    FLOAT_MODE_DENORMALS_32 = 3 << 4,
    FLOAT_MODE_DENORMALS_16_64 = 3 << 6,
};

static inline bool float_mode_truncates(uint32_t mode, unsigned bits)
{
    return mode & (bits == 32 ? FLOAT_MODE_ROUND_TO_ZERO_32 : FLOAT_MODE_ROUND_TO_ZERO_16_64);
}

static inline bool float_mode_flushes(uint32_t mode, unsigned bits)
{
    return !(mode & (bits == 32 ? FLOAT_MODE_DENORMALS_32 : FLOAT_MODE_DENORMALS_16_64));
}

/* What the hardware puts in the SGPRs after the user ones, in this order. The scratch wave offset
 * follows them when there is scratch. */
enum system_sgpr {
    SYSTEM_SGPR_WORKGROUP_X = 1 << 0,
    SYSTEM_SGPR_WORKGROUP_Y = 1 << 1,
    SYSTEM_SGPR_WORKGROUP_Z = 1 << 2,
    SYSTEM_SGPR_WORKGROUP_INFO = 1 << 3,
    SYSTEM_SGPR_PRIMITIVE_MASK = 1 << 4, /* a pixel wave's only one, which goes to m0 */
};

enum { SAMPLER_DWORDS = 4, MAX_DESCRIPTOR_SETS = 32 };

#define DEFAULT_ADDRESS_HIGH 0xffff8000U
#define EVERY_ELEMENT UINT32_MAX

struct immutable_sampler {
    uint32_t binding; /* an index into the shader's */
    uint32_t element; /* or EVERY_ELEMENT */
    uint32_t words[SAMPLER_DWORDS];
};

/* As a code object lists it: "ID:COUNT:SIZE:...:FORMAT". */
struct printf_format {
    const char *text;
};

enum { MAX_ARGUMENT_BYTES = 1 << 16 };

struct shader_info {
    /* From the front end. */
    const char *entry_point;
    enum shader_stage stage;
    uint32_t workgroup_size[3];
    uint32_t float_mode;
    uint32_t robust_buffer_access; /* a gcnc_robustness, from the options */
    uint32_t lds_bytes;
    uint32_t push_constant_bytes;
    VEC(gcnc_binding) bindings;
    uint32_t keeps_lines; /* whether instructions have origins */
    source_file_vec sources;

    /* Of kernels. Their own arguments are read as push constants; kernel-features adds the rest. */
    uint32_t is_kernel;           /* OpenCL's execution model, which needs the amdhsa ABI */
    uint32_t max_workgroup_lanes; /* unless 0, launches choose the size: workgroup_size bounds it */
    uint32_t argument_align_bytes;
    VEC(gcnc_argument) arguments;
    VEC(struct printf_format) printf_formats;

    /* Of vertex and fragment shaders, whose workgroups count as one lane. */
    struct graphics_info graphics;
    VEC(gcnc_vertex_attribute) attributes;

    /* From the driver's layout, as are the places of the bindings; without one, from lower-abi. */
    uint32_t has_layout;
    uint32_t address_high;
    VEC(struct immutable_sampler) samplers; /* ascending by binding, then by element */

    /* From lower-abi. */
    VEC(gcnc_user_sgpr) user_sgprs; /* in register order */
    uint32_t system_sgprs;
    uint32_t local_id_vgprs; /* how many the hardware fills: 1 to 3, or 4 for a vertex */
    uint32_t scratch_bytes;  /* for each lane; frame-lowering adds to it */

    /* From the back end. */
    uint32_t sgprs; /* the extra ones included */
    uint32_t vgprs;
    uint32_t spilled_sgprs;
    uint32_t spilled_vgprs;
    uint32_t instructions;
    uint32_t code_bytes;
    uint32_t data_bytes; /* the constants that end the code */

    /* From emit, and in no dump. */
    uint32_t class_counts[CLASS_COUNT];
    VEC(struct code_origin) code_origins;
};

static inline bool is_descriptor_type(uint32_t type)
{
    return type <= GCNC_DESCRIPTOR_INPUT_ATTACHMENT || type == GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK;
}

static inline bool is_dynamic_buffer(uint32_t type)
{
    return type == GCNC_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC ||
           type == GCNC_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC;
}

static inline bool is_plain_buffer(uint32_t type)
{
    return type == GCNC_DESCRIPTOR_UNIFORM_BUFFER || type == GCNC_DESCRIPTOR_STORAGE_BUFFER;
}

enum { DEFAULT_SAMPLER_OFFSET_BYTES = 32 };

static inline uint32_t default_stride_bytes(uint32_t type)
{
    switch (type) {
    case GCNC_DESCRIPTOR_COMBINED_IMAGE_SAMPLER: return 64;
    case GCNC_DESCRIPTOR_SAMPLED_IMAGE:
    case GCNC_DESCRIPTOR_INPUT_ATTACHMENT:
    case GCNC_DESCRIPTOR_STORAGE_IMAGE: return 32;
    case GCNC_DESCRIPTOR_INLINE_UNIFORM_BLOCK: return 0;
    default: return 16;
    }
}

static inline uint32_t shader_workgroup_lanes(const struct shader_info *info)
{
    if (info->max_workgroup_lanes)
        return info->max_workgroup_lanes;
    return info->workgroup_size[0] * info->workgroup_size[1] * info->workgroup_size[2];
}

static inline void shader_set_variable_workgroup(struct shader_info *info, uint32_t max_lanes)
{
    info->max_workgroup_lanes = max_lanes;
    for (unsigned axis = 0; axis < COUNT_OF(info->workgroup_size); axis++)
        info->workgroup_size[axis] = max_lanes;
}

/* Where the arguments end. */
static inline uint32_t shader_argument_bytes(const struct shader_info *info)
{
    if (!info->arguments.count)
        return 0;
    return VEC_LAST(&info->arguments).offset_bytes + VEC_LAST(&info->arguments).size_bytes;
}

/* Places an argument after the others, and returns its offset. Its name may be NULL. */
uint32_t shader_add_argument(struct arena *arena, struct shader_info *info, gcnc_argument argument,
                             uint32_t align_bytes);

/* The first of a kind, or NULL. */
const gcnc_argument *shader_find_argument(const struct shader_info *info, gcnc_argument_kind kind);
const gcnc_user_sgpr *shader_find_user_sgpr(const struct shader_info *info,
                                            gcnc_user_sgpr_kind kind);

/* Places user SGPRs after the others, and returns the first. */
uint32_t shader_add_user_sgprs(struct arena *arena, struct shader_info *info,
                               gcnc_user_sgpr_kind kind, uint32_t index);

/* How many registers a kind takes. */
uint32_t user_sgpr_dwords(gcnc_user_sgpr_kind kind);

/* How many VGPRs the hardware fills. */
static inline uint32_t shader_input_vgprs(const struct shader_info *info)
{
    return info->stage == STAGE_FRAGMENT ? pixel_input_vgprs(info->graphics.pixel_inputs)
                                         : info->local_id_vgprs;
}

static inline uint32_t shader_user_sgpr_count(const struct shader_info *info)
{
    if (!info->user_sgprs.count)
        return 0;
    return VEC_LAST(&info->user_sgprs).sgpr + VEC_LAST(&info->user_sgprs).count;
}

#endif
