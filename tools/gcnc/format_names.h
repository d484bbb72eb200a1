/* format_names.h: Vulkan's names for the formats of attributes and colours. */
#ifndef GCNC_TOOLS_GCNC_FORMAT_NAMES_H
#define GCNC_TOOLS_GCNC_FORMAT_NAMES_H

#include "support/lexer.h"

/* Reads a VkFormat: its number, or its name without VK_FORMAT_. */
uint32_t format_parse(struct lexer *lexer);

#endif
