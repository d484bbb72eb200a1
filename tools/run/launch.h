/* launch.h: what a driver sets up for a dispatch or a draw, from nothing but what the public API
 * tells of a shader. The simulator and the IR interpreter both start from it.
 */
#ifndef GCNC_TOOLS_RUN_LAUNCH_H
#define GCNC_TOOLS_RUN_LAUNCH_H

#include "support/shader_info.h"
#include "tools/run/session.h"

enum { MAX_USER_SGPRS = 32 };

/* The sizes of descriptors. The largest is an image with its sampler. */
enum { IMAGE_DWORDS = 8, OTHER_DWORDS = 4, MAX_DESCRIPTOR_DWORDS = IMAGE_DWORDS + OTHER_DWORDS };

/* Each thing is mapped by itself at its exact size, so that reading past it is a complaint. */
struct mapping {
    uint64_t address;
    struct memory memory;
    bool read_only;
};

struct padded_image {
    uint32_t buffer;
    struct memory memory;
};

struct launch {
    struct session *session;
    const struct amber_pipeline *pipeline;
    const gcnc_shader *shader; /* the stage in hand, whose user SGPRs are below */
    const uint32_t *workgroups;
    const struct amber_draw *draw;
    uint32_t view;
    VEC(struct mapping) mappings;
    VEC(struct padded_image) written_images;
    uint32_t table_count;
    uint32_t user_sgprs[MAX_USER_SGPRS];

    /* Under amdhsa, in place of the user SGPRs. */
    gcnc_sim_kernel_call call; /* its `kernel` is NULL otherwise */
    uint8_t *printf_buffer;
};

/* For a pipeline that is compiled. Maps its buffers and what its user SGPRs point to, in memory
 * from the session's arena. */
struct launch launch_prepare(struct session *session, uint32_t pipeline,
                             const uint32_t workgroups[3]);

/* The part of that for amdhsa; and after the dispatch, showing what the shader has printed. */
void launch_prepare_kernel(struct launch *launch);
void launch_print(const struct launch *launch);

/* The same for a draw, in two steps: the buffers, and then once for each view the shaders, with
 * their code, and the call. */
struct launch launch_prepare_draw(struct session *session, const struct amber_draw *draw);
gcnc_sim_draw_call launch_describe_draw(struct launch *launch);

void launch_set_shader(struct launch *launch, const gcnc_shader *shader);

/* Returns the address of the code in hand. */
uint64_t launch_map_code(struct launch *launch);

uint64_t launch_buffer_address(uint32_t buffer);

/* After the dispatch: copies the images that it may have written back to the session. */
void launch_finish(const struct launch *launch);

static inline uint32_t launch_property(const struct launch *launch, gcnc_property which)
{
    return (uint32_t)gcnc_shader_property(launch->shader, which);
}

struct launch_descriptor {
    uint32_t words[MAX_DESCRIPTOR_DWORDS];
    size_t size_bytes;
};

/* What a shader with `binding` needs of what is bound there. */
struct launch_descriptor launch_describe(const struct launch *launch, const gcnc_binding *binding,
                                         const struct amber_descriptor *bound);

struct memory launch_poisoned_memory(const struct launch *launch, size_t size_bytes);

/* A copy of an image, laid out for the hardware. */
struct memory launch_pad_image(const struct launch *launch, uint32_t buffer);

/* Converts the texels of a descriptor that has a stand-in. */
void launch_fill_stand_in(const struct launch *launch, const struct amber_descriptor *descriptor);

/* Fails if the pipeline has none. */
struct mapping launch_map_push_constants(struct launch *launch);

#endif
