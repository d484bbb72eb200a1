/* link.h: imports, and the libraries that export them. */
#ifndef GCNC_FRONTEND_LINK_H
#define GCNC_FRONTEND_LINK_H

#include "frontend/reader.h"

/* A definition, and the reader of the module that it is in. */
struct export
{
    struct reader *reader; /* NULL if there is none */
    uint32_t id;
};

/* Notes in the root what holds of all modules together. */
void spv_survey_libraries(struct reader *root);

/* Looks in the module being compiled, and then in each library. */
struct export spv_find_export(struct reader *r, const char *name);

/* What an id stands for, if it is imported. Fails if nothing exports that. */
struct export spv_resolve_import(struct reader *r, uint32_t id);

/* The function that an export must be, with parameters and a result made of the same scalars as
 * those of `signature`, a type of r's. */
struct function *spv_exported_function(struct reader *r, struct export export,
                                       const struct type *signature);

/* ---- functions.c ---- */

const struct type *spv_signature_of(const struct function *function);

/* Calls a function with these scalars, and fills in those of its result. */
void spv_emit_call(struct reader *r, struct function *callee, const u32_vec *args,
                   const struct type *returned, ir_ref *result);

#endif
