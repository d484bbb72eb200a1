/* script.h: a captured dispatch as AmberScript. */
#ifndef GCNC_VULKAN_SCRIPT_H
#define GCNC_VULKAN_SCRIPT_H

#include "vulkan/capture.h"

#include <stdio.h>

/* The files that the script reads, from the dispatch's number and a resource's index. */
#define MODULE_FILE "%05u.spv"
#define BEFORE_FILE "%05u.buffer%zu.bin"
#define AFTER_FILE "%05u.expected%zu.bin"

void write_script(FILE *file, uint32_t number, const struct capture *capture,
                  const uint32_t workgroups[3]);

#endif
