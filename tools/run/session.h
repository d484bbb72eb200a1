/* session.h: one run of one script, on one device, with one set of flags. */
#ifndef GCNC_TOOLS_RUN_SESSION_H
#define GCNC_TOOLS_RUN_SESSION_H

#include "gcnc/sim.h"
#include "support/text.h"
#include "tools/common/compile_flags.h"
#include "tools/common/jobs.h"
#include "tools/run/amber.h"
#include "tools/run/line_profile.h"

struct session;

/* Where pipelines run. Buffers belong to the session, so a device keeps nothing from one dispatch
 * to the next but what saves it time. Its functions fail through the session's diag. */
struct device {
    const char *name;

    /* Sets `device_state`. */
    void (*open)(struct session *session);

    /* A requirement that the device cannot meet makes the script a skip. */
    bool (*meets)(struct session *session, const struct amber_requirement *requirement);

    /* Updates `memory`. */
    void (*dispatch)(struct session *session, uint32_t pipeline, const uint32_t workgroups[3]);

    /* The same for a draw. NULL if the device has no graphics. */
    void (*draw)(struct session *session, const struct amber_draw *draw);

    /* Called whenever `device_state` is set, after a failure too. It must not fail. */
    void (*close)(struct session *session);
};

extern const struct device sim_device;
extern const struct device ir_device;
extern const struct device vulkan_device;

/* The simulator of a session that sim_device has opened. */
gcnc_sim *sim_of(const struct session *session);

/* The pass that is there to prevent the simulator's last complaint, or NULL. */
const char *pass_to_blame(const gcnc_sim *sim);

/* Where compiles for ir_device stop, unless they are told to stop earlier. */
#define LAST_IR_PASS "regbank"

/* Whether the hardware, with subgroups of `wave_size`, has what is required. Whether gcnc can
 * compile for it is another matter: that makes a failure, not a skip. */
bool hardware_meets(const struct amber_requirement *requirement, uint32_t wave_size);

/* How the stages of a graphics pipeline are compiled. */
enum stage_mode {
    STAGES_LINKED,
    STAGES_SEPARATE,
    STAGES_STATELESS /* also without the formats of targets and, where they allow it, of attributes
                      */
};

struct run_settings {
    const struct device *device;
    struct compile_flags flags;
    uint32_t seed;
    uint32_t step_limit; /* 0 for the device's own */
    bool show_speed, show_count, show_profile;
    bool is_quiet;             /* what shaders print is not shown */
    const char *dumped_buffer; /* its name, or NULL */
    const char *picture_path;  /* or NULL */
    enum stage_mode stage_mode;
    uint32_t device_threads; /* 0 for one on each processor */
};

/* A copy with one more of the switches that gcnc_options_set_debug takes. */
const struct run_settings *settings_with(struct arena *arena, const struct run_settings *settings,
                                         const char *name, const char *value);

/* Gives a simulator those that concern it, whatever its processor. */
void settings_apply(const struct run_settings *settings, gcnc_sim *sim);

/* The present contents of a buffer. */
struct memory {
    uint8_t *bytes;
    uint8_t *poison; /* for each byte, the bits that a shader made of something never written */
    uint32_t size_bytes;
};

static inline bool memory_has_poison(const struct memory *memory, size_t offset, size_t bytes)
{
    while (bytes && !memory->poison[offset + bytes - 1])
        bytes--;
    return bytes;
}

struct session {
    const struct job *job;
    struct arena *arena;
    struct diag *diag;
    const struct run_settings *settings;
    struct amber_script *script;
    struct memory *memory;                  /* for each buffer */
    gcnc_shader *(*compiled)[AMBER_STAGES]; /* for each pipeline: see session_compile */
    gcnc_options *options[AMBER_STAGES];
    void *device_state;
    struct line_profile profile;
    const char *broken_pass; /* set by `close`, after a failure that one pass is there to prevent */
};

enum verdict { VERDICT_PASSED, VERDICT_FAILED, VERDICT_SKIPPED, VERDICT_COUNT };

struct outcome {
    enum verdict verdict;
    char reason[DIAG_MESSAGE_BYTES]; /* unless it passed; a failure's starts with its line */
    gcnc_status status;              /* of a failure */
    const char *broken_pass;         /* as in the session, or NULL */
};

/* Starts from the buffers' initial contents, and never fails through the diag. */
struct outcome session_run(const struct job *job, struct amber_script *script,
                           const struct run_settings *settings);

/* A stage's shader as SPIR-V. It is built once for all the sessions of a script. */
struct spirv_module session_module(struct session *session, const struct amber_stage *stage);

/* The script's features can only add to what the flags ask for. */
gcnc_robustness session_robustness(const struct session *session);

/* A pipeline compiled with the session's flags: machine code, or under -stop-after a dump. Returns
 * its first stage. */
const gcnc_shader *session_compile(struct session *session, uint32_t pipeline);

/* Whether the vertex shader is compiled without the pipeline's attributes. */
bool session_hides_attributes(const struct session *session, const struct amber_graphics *graphics);

/* The elements that a pipeline has bound where a shader has `binding`, and their number. Fails if
 * they are too few or of another type. */
const struct amber_descriptor *session_bound(const struct session *session,
                                             const struct amber_pipeline *pipeline,
                                             const gcnc_binding *binding, uint32_t *count);

/* Puts a buffer's address on the device where the script asks for it. */
void session_write_address(const struct session *session, const struct amber_address *where,
                           uint64_t address);

void session_clear(const struct session *session, const struct amber_clear *clear);

/* Writes the first attachment of the last draw as a PNG. A path that ends in a slash is a folder.
 */
void session_save_picture(const struct session *session, const char *path);

/* Fails unless the expectation holds. */
void session_expect(const struct session *session, const struct amber_expectation *expect);

/* Prints a buffer's values as EXPECT would read them. Fails if there is none of that name. */
void session_dump(const struct session *session, const char *name);

#endif
