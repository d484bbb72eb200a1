/* commands.h: the generator's subcommands. Each fails through the arena's diag. */
#ifndef GCNC_TOOLS_GEN_COMMANDS_H
#define GCNC_TOOLS_GEN_COMMANDS_H

#include "support/arena.h"

/* `paths` are the arguments after the subcommand's name. */
void generate_isa(struct arena *arena, char **paths, unsigned path_count);
void generate_rules(struct arena *arena, char **paths, unsigned path_count);
void generate_rule_table(struct arena *arena, char **paths, unsigned path_count);
void generate_patterns(struct arena *arena, char **paths, unsigned path_count);

#endif
