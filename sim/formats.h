/* formats.h: Vulkan's formats, as the hardware's. */
#ifndef GCNC_SIM_FORMATS_H
#define GCNC_SIM_FORMATS_H

#include "gcnc/image.h"
#include "sim/texel.h"

/* `format` came from gcnc_format_find or gcnc_format_at. */
struct texel_format hardware_format(const gcnc_format *format);

#endif
