/* crash.h: saying which file a crash belongs to, and whether the fault is gcnc's. */
#ifndef GCNC_TOOLS_COMMON_CRASH_H
#define GCNC_TOOLS_COMMON_CRASH_H

#define CRASH_IN_GLSLANG "glslang crashed on this source, most likely at a mistake in it"
#define CRASH_IN_GCNC "crashed; this is a bug"

enum { CRASH_GLSLANG_STATUS = 70 };

/* From now on a crash is reported for `path`, and one in glslang is an exit with EXIT_FAILED.
 * With NULL nothing is printed, and that exit has CRASH_GLSLANG_STATUS. */
void crash_watch(const char *path);

/* Brackets a call of glslang, which does not check all that it reads. */
void crash_enter_glslang(const char *source_path);
void crash_leave_glslang(void);

#endif
