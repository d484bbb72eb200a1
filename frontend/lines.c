/* lines.c: the source lines and names that a module gives, for a compile that keeps them.
 *
 * Lines come from OpLine, or from DebugLine of NonSemantic.Shader.DebugInfo. Each holds until
 * the next, across blocks too: glslang does not repeat a line in a new block. In a module that has
 * neither, an instruction's place is its own word.
 */
#include "frontend/reader.h"

enum { DEBUG_SOURCE = 35, DEBUG_SOURCE_CONTINUED = 102, DEBUG_LINE = 103 };

struct line_reader {
    struct reader *r;
    struct map file_of_id;  /* of an OpString or a DebugSource */
    VEC(struct text) texts; /* by file */
    uint32_t continued;     /* the file whose text came last, or 0 */
    origin_id current;
    bool found_any;
};

static const char *lasting_copy(const struct reader *r, const char *string)
{
    return arena_string(r->module->arena, string, strlen(string));
}

/* The file whose name is an operand. 0 if there are too many. */
static uint32_t file_operand(struct line_reader *l, uint32_t index)
{
    struct reader *r = l->r;
    source_file_vec *files = &r->module->info->sources;
    uint32_t known = map_get(&l->file_of_id, literal(r, index));

    if (known || files->count == MAX_SOURCE_FILES)
        return known;
    VEC_PUSH(r->module->arena, files,
             (struct source_file){.name = lasting_copy(r, spv_named_string(r, index))});
    VEC_PUSH(r->arena, &l->texts, (struct text){.arena = r->module->arena});
    map_set(r->arena, &l->file_of_id, literal(r, index), files->count);
    return files->count;
}

static void add_text(struct line_reader *l, const char *text)
{
    if (!l->continued)
        return;
    /* One long string might be named over and over. */
    spend(l->r, (uint32_t)strlen(text) / 16);
    text_puts(&l->texts.items[l->continued - 1], text);
}

static void begin_text(struct line_reader *l, uint32_t file, const char *text)
{
    l->continued = file && !l->texts.items[file - 1].chars.count ? file : 0;
    add_text(l, text);
}

static void go_to_line(struct line_reader *l, uint32_t file, uint32_t line)
{
    if (!file || !origin_at(file, line))
        return;
    l->current = origin_at(file, line);
    l->found_any = true;
}

static uint32_t constant_operand(struct reader *r, uint32_t index)
{
    enum { VALUE_WORD = 3 };
    const struct definition *def = definition_of(r, literal(r, index));

    CHECK(r, def->opcode == SpvOpConstant && word_after(r, def->word) > def->word + VALUE_WORD,
          "%%%u is not a constant", literal(r, index));
    return r->words[def->word + VALUE_WORD];
}

static void read_debug_info(struct line_reader *l)
{
    struct reader *r = l->r;
    const struct definition *set = find_definition(r, literal(r, 0));

    if (set->opcode != SpvOpExtInstImport || set->instruction_set != SET_SHADER_DEBUG)
        return;
    if (literal(r, 1) == DEBUG_LINE) {
        go_to_line(l, map_get(&l->file_of_id, literal(r, 2)), constant_operand(r, 3));
    } else if (literal(r, 1) == DEBUG_SOURCE_CONTINUED) {
        add_text(l, spv_named_string(r, 2));
    } else if (literal(r, 1) == DEBUG_SOURCE) {
        uint32_t file = file_operand(l, 2);
        if (file)
            map_set(r->arena, &l->file_of_id, r->words[r->inst.word + TYPED_RESULT], file);
        begin_text(l, file, r->inst.count > 3 ? spv_named_string(r, 3) : "");
    }
}

static void read_instruction(struct line_reader *l)
{
    struct reader *r = l->r;

    switch (r->inst.opcode) {
    case SpvOpSource:
        if (r->inst.count > 3)
            begin_text(l, file_operand(l, 2), spv_string(r, 3));
        break;
    case SpvOpSourceContinued: add_text(l, spv_string(r, 0)); break;
    case SpvOpName:
        spv_string(r, 1);
        map_set(r->arena, &r->names, literal(r, 0), r->inst.word);
        break;
    case SpvOpLine: go_to_line(l, file_operand(l, 0), literal(r, 1)); break;
    case SpvOpExtInst: read_debug_info(l); break;
    case SpvOpFunctionEnd: l->current = 0; break;
    default: break;
    }
}

/* The number of a directive "#line N", or 0 if it is not so plain. */
static uint32_t directed_line(const char *directive)
{
    const char *c = directive + strlen("#line");
    uint32_t number = 0;

    for (c += strspn(c, " \t"); *c >= '0' && *c <= '9' && number <= MAX_ORIGIN_LINE; c++)
        number = 10 * number + (uint32_t)(*c - '0');
    return c[strspn(c, " \t")] || number > MAX_ORIGIN_LINE ? 0 : number;
}

/* Keeps the lines only for as long as their numbers are sure: a wrong one is worse than none.
 * glslang may put lines of its own first, and then "#line 1". */
static void split_lines(struct reader *r, struct text *text, struct source_file *file)
{
    static const char preamble[] = "// OpModuleProcessed";
    bool in_preamble = strncmp(text_string(text), preamble, strlen(preamble)) == 0;

    for (char *line = text->chars.items, *next; *line; line = next) {
        char *end = line + strcspn(line, "\r\n"), *start = line + strspn(line, " \t");
        next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        if (strncmp(start, "#line", strlen("#line")) != 0) {
            VEC_PUSH(text->arena, &file->lines, line);
            continue;
        }
        uint32_t number = directed_line(start);
        if (in_preamble)
            file->lines.count = 0;
        in_preamble = false;
        if (strchr(start, '"') || number > r->scalars_left / 2)
            return; /* what follows is another file's, or far off */
        if (number <= file->lines.count) {
            file->lines.count = number ? number - 1 : 0; /* later numbers may stand for two lines */
            return;
        }
        spend(r, number - file->lines.count);
        while (file->lines.count + 1 < number)
            VEC_PUSH(text->arena, &file->lines, "");
    }
}

void spv_read_lines(struct reader *r)
{
    struct line_reader l = {.r = r};
    uint32_t word_count = (uint32_t)r->input->word_count;
    origin_id *origins = ARENA_ZEROED(r->arena, origin_id, word_count);

    r->module->info->keeps_lines = true;
    for (uint32_t word = SPIRV_HEADER_WORDS; word < word_count; word = word_after(r, word)) {
        seek(r, word);
        read_instruction(&l);
        origins[word] = l.current;
    }
    for (uint32_t word = 0; !l.found_any && word < word_count; word++)
        origins[word] = origin_at(0, word);
    r->origins = origins;
    for (uint32_t i = 0; i < l.texts.count; i++)
        split_lines(r, &l.texts.items[i], &r->module->info->sources.items[i]);
}

const char *spv_result_name(const struct reader *r)
{
    enum { NAME_WORD = 2, LONGEST_NAME = 64 };
    uint32_t word = r->origins && r->inst.row->result == TYPED_RESULT
                        ? map_get(&r->names, r->words[r->inst.word + TYPED_RESULT])
                        : 0;
    const char *name = word ? (const char *)&r->words[word + NAME_WORD] : "";

    return *name && strlen(name) <= LONGEST_NAME ? lasting_copy(r, name) : NULL;
}
