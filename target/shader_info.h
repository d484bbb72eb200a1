/* shader_info.h: what the hardware is told about a shader. */
#ifndef GCNC_TARGET_SHADER_INFO_H
#define GCNC_TARGET_SHADER_INFO_H

#include "support/shader_info.h"
#include "target/target.h"

/* COMPUTE_PGM_RSRC1 and RSRC2, or what other stages share of them. DX10_CLAMP is on and IEEE mode
 * is off. */
uint32_t shader_rsrc1(const struct target *target, const struct shader_info *info);
uint32_t shader_rsrc2(const struct target *target, const struct shader_info *info);

/* COMPUTE_PGM_LO holds an address without its low 8 bits. The padding is one line of the
 * instruction cache, which is filled a line at a time. */
enum { SHADER_ALIGNMENT = 256, CACHE_LINE_BYTES = 64, MAX_SHADER_REGISTERS = 10 };

/* All that a launch needs and that depends only on the shader, by ascending offset. Returns how
 * many there are. */
uint32_t shader_registers(const struct target *target, const struct shader_info *info,
                          gcnc_register registers[MAX_SHADER_REGISTERS]);
uint32_t shader_graphics_registers(const struct target *target, const struct shader_info *info,
                                   gcnc_register *registers);

/* SPI_PS_INPUT_CNTL for one of the varyings that the fragment shader reads. */
gcnc_register shader_input_register(const struct graphics_info *vertex,
                                    const struct graphics_info *fragment, uint32_t index);

/* SPI_SHADER_Z_FORMAT. */
enum export_format shader_depth_format(const struct graphics_info *g);

uint32_t shader_wave_scratch_bytes(const struct target *target, const struct shader_info *info);

/* Resident waves per SIMD. */
uint32_t shader_occupancy(const struct target *target, const struct shader_info *info);

enum resource { RESOURCE_VGPRS, RESOURCE_SGPRS, RESOURCE_LDS };

/* How many registers or bytes must go if more waves are to fit. 0 where that would gain nothing. */
uint32_t shader_excess(const struct target *target, const struct shader_info *info,
                       enum resource resource);

#endif
