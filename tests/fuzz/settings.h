/* settings.h: an input carries its own options, so that the fuzzer varies them too.
 *
 * They are a set of gcnc's flags. Text names them on its first line, in a comment. SPIR-V has a bit
 * for each in its header's word for the generator, in the order of the table in settings.c.
 */
#ifndef GCNC_TESTS_FUZZ_SETTINGS_H
#define GCNC_TESTS_FUZZ_SETTINGS_H

#include "gcnc/gcnc.h"
#include "target/target.h"
#include "tests/common/prng.h"

enum { SETTINGS_WORD = 2 };

uint32_t settings_in_text(const char *text);

/* With a flag or two turned on or off. */
uint32_t settings_changed(uint32_t settings, struct prng *prng);

const char *settings_any_flag(struct prng *prng);

/* Those that the library refuses together are passed over. */
void settings_apply(uint32_t settings, gcnc_options *options);

struct target settings_target(uint32_t settings, struct diag *diag);

#endif
