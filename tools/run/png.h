/* png.h: a picture as a PNG file. */
#ifndef GCNC_TOOLS_RUN_PNG_H
#define GCNC_TOOLS_RUN_PNG_H

#include "tools/common/file.h"

/* `pixels` has a byte each of red, green, blue and alpha. The file is not compressed. */
struct bytes png_encode(struct arena *arena, const uint8_t *pixels, uint32_t width,
                        uint32_t height);

#endif
