/* record.h: with GCNC_RECORD=FOLDER, each dispatch is saved as a script that gcnc-run replays. */
#ifndef GCNC_VULKAN_RECORD_H
#define GCNC_VULKAN_RECORD_H

#include "vulkan/launch.h"

/* Sets device->recorder, if the environment asks for one. */
VkResult recorder_create(VkDevice device);
void recorder_destroy(VkDevice device);

/* As launch. A dispatch that cannot be saved is reported, and still runs. */
bool launch_and_record(const struct execution *execution, const struct grid *grid);

#endif
