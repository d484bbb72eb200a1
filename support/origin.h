/* origin.h: where in the source an instruction comes from, and remarks about such places. */
#ifndef GCNC_SUPPORT_ORIGIN_H
#define GCNC_SUPPORT_ORIGIN_H

#include "support/lexer.h"
#include "support/text.h"

/* A file and a line in one number, or 0 for no known place. Files count from 1. File 0 is the
 * SPIR-V module itself, whose "lines" are its words: it serves where a module names no lines. */
typedef uint32_t origin_id;

enum {
    ORIGIN_LINE_BITS = 22,
    MAX_ORIGIN_LINE = (1 << ORIGIN_LINE_BITS) - 1,
    MAX_SOURCE_FILES = (1 << (32 - ORIGIN_LINE_BITS)) - 1,
};

static inline origin_id origin_at(uint32_t file, uint32_t line)
{
    return file <= MAX_SOURCE_FILES && line && line <= MAX_ORIGIN_LINE
               ? file << ORIGIN_LINE_BITS | line
               : 0;
}

static inline uint32_t origin_file(origin_id place)
{
    return place >> ORIGIN_LINE_BITS;
}

static inline uint32_t origin_line(origin_id place)
{
    return place & MAX_ORIGIN_LINE;
}

struct source_file {
    const char *name;
    VEC(const char *) lines; /* from line 1, as far as the module has its text. In no dump */
};

typedef VEC(struct source_file) source_file_vec;

/* NULL for a word of the module. */
const char *origin_file_name(const source_file_vec *files, origin_id place);

/* The line without its indentation, or NULL. */
const char *origin_text(const source_file_vec *files, origin_id place);

/* For people: "blur.comp:12" or "word 345". */
void origin_describe(struct text *out, const source_file_vec *files, origin_id place);

/* In dumps: " line 12" of the first file, " line 2:12" of another, " word 345", or nothing. */
void origin_print(struct text *out, origin_id place);
bool origin_is_next(const struct lexer *lexer);
origin_id origin_parse(struct lexer *lexer, const source_file_vec *files);

/* ---- Machine code ---- */

/* Why an instruction is there, where that is worth showing. */
enum code_mark {
    MARK_NONE,
    MARK_SPILL,
    MARK_RELOAD,
    MARK_DIVERGENT, /* lanes part here */
    MARK_WATERFALL, /* those that do not share the first lane's descriptor wait for their turn */
    MARK_COUNT
};

extern const char *const code_mark_names[MARK_COUNT];

/* Holds from its offset up to the next one's. */
struct code_origin {
    uint32_t offset_bytes;
    origin_id origin;
    uint32_t mark; /* enum code_mark */
};

/* ---- Remarks: why the code is slower than it might be ---- */

enum remark_kind {
    REMARK_SCRATCH,
    REMARK_LDS,
    REMARK_LOOP,
    REMARK_DIVERGENCE,
    REMARK_SPILL,
    REMARK_KINDS
};

extern const char *const remark_kind_names[REMARK_KINDS];

struct remark {
    origin_id origin;
    enum remark_kind kind;
    const char *message;
};

typedef VEC(struct remark) remark_vec;

/* Sorts by place, and drops the repeats that inlining and unrolling cause. */
void remarks_tidy(remark_vec *remarks);

#endif
