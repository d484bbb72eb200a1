/* hsa.h: the layouts of the amdhsa ABI, which the compiler, the simulator and the tools share. */
#ifndef GCNC_TARGET_HSA_H
#define GCNC_TARGET_HSA_H

#include <stddef.h>
#include <stdint.h>

struct kernel_descriptor {
    uint32_t lds_bytes;
    uint32_t scratch_bytes;
    uint32_t argument_bytes;
    uint32_t reserved0;
    int64_t entry_offset; /* from the descriptor */
    uint32_t reserved1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t user_sgprs; /* enum kernel_code_property */
    uint16_t reserved2[3];
};

enum kernel_code_property {
    KERNEL_SCRATCH_DESCRIPTOR = 1 << 0,
    KERNEL_DISPATCH_PACKET = 1 << 1,
    KERNEL_QUEUE = 1 << 2,
    KERNEL_ARGUMENTS = 1 << 3,
    KERNEL_FLAT_SCRATCH = 1 << 5,
    KERNEL_WAVE32 = 1 << 10,
};

/* hsa_kernel_dispatch_packet_t. */
struct dispatch_packet {
    uint16_t header, dimensions;
    uint16_t workgroup_size[3], reserved0;
    uint32_t grid_size[3];
    uint32_t scratch_bytes, lds_bytes;
    uint64_t descriptor_address, arguments_address, reserved1, completion_signal;
};

/* The part of amd_queue_t that code reads. */
struct queue_block {
    uint32_t unread[16];
    uint32_t shared_aperture_high, private_aperture_high;
    uint32_t padding[14];
};

/* Records follow it: a format's id, and then the arguments. Neither count includes the header. */
struct printf_header {
    uint32_t used_bytes, room_bytes;
};

#define HSA_NOTE_SECTION ".note"
#define HSA_NOTE_OWNER "AMDGPU"
#define HSA_DESCRIPTOR_SUFFIX ".kd"

enum { HSA_NOTE_METADATA = 32, HSA_CODE_OBJECT_VERSION = 4 };

#endif
