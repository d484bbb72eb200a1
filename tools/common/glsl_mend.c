#include "tools/common/glsl_mend.h"

#include <spirv/unified1/spirv.h>

enum { SPOILT = 0xff };

/* The words of a string operand. */
struct room {
    char *bytes;
    size_t size;
};

static struct room room_from(uint32_t *inst, uint32_t first_word)
{
    uint32_t length = *inst >> SpvWordCountShift;
    return (struct room){(char *)(inst + first_word),
                         length > first_word ? (length - first_word) * sizeof *inst : 0};
}

/* Puts in as much of `truth` as fits, and takes that off it, if the room holds it or a spoilt copy.
 */
static bool mend(struct room room, struct bytes *truth)
{
    size_t taken = truth->size < room.size ? truth->size : room.size - 1;

    if (!room.size || room.size - taken > sizeof(uint32_t))
        return false;
    for (size_t i = 0; i < room.size; i++)
        if ((uint8_t)room.bytes[i] != SPOILT &&
            room.bytes[i] != (i < taken ? truth->data[i] : '\0'))
            return false;
    memcpy(room.bytes, truth->data, taken);
    memset(room.bytes + taken, 0, room.size - taken);
    *truth = (struct bytes){truth->data + taken, truth->size - taken};
    return true;
}

static void mend_name(struct room room, const virtual_file_vec *files)
{
    VEC_EACH(const struct virtual_file, file, files)
        if (strlen(file->path) < room.size &&
            mend(room, &(struct bytes){file->path, strlen(file->path)}))
            return;
}

/* For SPIR-V 1.0, glslang starts the text with comments of its own. */
static struct room past_preamble(struct room room)
{
    static const char start[] = "// OpModuleProcessed", end[] = "\n#line 1\n";

    if (room.size < sizeof start || memcmp(room.bytes, start, strlen(start)) != 0)
        return room;
    for (size_t at = strlen(end); at < room.size; at++)
        if (memcmp(room.bytes + at - strlen(end), end, strlen(end)) == 0)
            return (struct room){room.bytes + at, room.size - at};
    return room;
}

/* Returns what is left for OpSourceContinued. */
static struct bytes mend_text(struct room room, const virtual_file_vec *files)
{
    room = past_preamble(room);
    VEC_EACH(const struct virtual_file, file, files) {
        struct bytes rest = file->text;
        if (mend(room, &rest))
            return rest;
    }
    return (struct bytes){"", 0};
}

void glsl_mend_strings(uint32_t *words, size_t word_count, const virtual_file_vec *files)
{
    struct bytes rest = {"", 0};

    for (size_t at = SPIRV_MODULE_HEADER_WORDS; at < word_count;
         at += words[at] >> SpvWordCountShift) {
        switch (words[at] & SpvOpCodeMask) {
        case SpvOpString: mend_name(room_from(words + at, 2), files); break;
        case SpvOpSource: rest = mend_text(room_from(words + at, 4), files); break;
        case SpvOpSourceContinued: mend(room_from(words + at, 1), &rest); break;
        case SpvOpFunction: return;
        default: break;
        }
    }
}
