/* gcnc-mc: assemble and disassemble GCN machine code, in LLVM's syntax. */
#include "emit/assemble.h"
#include "support/lexer.h"
#include "target/elf.h"
#include "tools/common/compile_flags.h"
#include "tools/mc/disassemble.h"

static const char help[] =
    "usage: gcnc-mc [options] [FILE]\n"
    "\n"
    "Assembles FILE, or standard input. Writes to standard output by default.\n"
    "\n"
    "  -o FILE               the output\n"
    "  -filetype=asm|obj|bin text as the disassembler gives it (default), ELF, or raw code\n"
    "  --disassemble         read machine code instead: ELF, raw bytes, or text such as 0x00,0x7e\n"
    "  --show-encoding       show each instruction's bytes in the text\n"
    "  -mcpu=NAME  -mattr=+FEATURE,...  -march=amdgcn  -mtriple=TRIPLE  -mwavefrontsize64\n"
    "                        the target, where no ELF header or note names it (default gfx900)\n"
    "  --version\n";

struct command {
    struct arena *arena;
    const char *input, *output;
    struct compile_flags flags; /* only those that name the target */
    gcnc_output filetype;
    bool disassembles, shows_encoding;
    struct target target;
};

static struct bytes bytes_of(struct text text)
{
    return (struct bytes){text_string(&text), text.chars.count};
}

/* Hex starts with 0x after any spaces or bracket. */
static bool looks_like_hex(struct bytes text)
{
    return strncmp(text.data + strspn(text.data, " \t\n["), "0x", 2) == 0;
}

static struct bytes parse_hex(struct arena *arena, struct bytes file)
{
    static const char *const separators[] = {",", "[", "]"};
    struct text code = {.arena = arena};
    struct lexer lexer;
    lexer_init(&lexer, arena, file.data, file.size);
    while (lexer.token.kind != TOKEN_END) {
        if (lexer_at_line_end(&lexer))
            lexer_end_line(&lexer);
        else if (lexer_accept_name(&lexer, separators, COUNT_OF(separators)) < 0)
            text_putc(&code, (char)lexer_unsigned(&lexer, 0, UINT8_MAX));
    }
    return bytes_of(code);
}

/* Machine code from the input, in a form that suits the output. */
static struct bytes read_code(const struct command *command)
{
    struct arena *arena = command->arena;
    struct bytes file = file_read(arena, command->input);
    if (command->disassembles) {
        struct bytes text = file_text_if_any(arena, file);
        return looks_like_hex(text) ? parse_hex(arena, text) : file;
    }
    if (elf_has_magic(file.data, file.size))
        diag_fail(arena->diag, GCNC_ERROR_INVALID_INPUT, "an ELF file needs --disassemble");
    file = file_as_text(arena, file);

    /* A listing needs the symbols that an object carries. */
    bool is_listing = command->filetype == GCNC_OUTPUT_ASSEMBLY;
    return bytes_of(assemble(arena, &command->target,
                             is_listing ? GCNC_OUTPUT_OBJECT : command->filetype, file.data,
                             file.size));
}

struct translation {
    const struct command *command;
    struct bytes result;
    struct listing listing;
};

static void translate(void *data)
{
    struct translation *translation = data;
    const struct command *command = translation->command;
    translation->result = read_code(command);
    if (command->filetype != GCNC_OUTPUT_ASSEMBLY)
        return;
    translation->listing =
        disassemble(command->arena, &command->target, translation->result, command->shows_encoding);
    translation->result = bytes_of(translation->listing.text);
}

static enum exit_status execute(const struct command *command)
{
    struct diag *diag = command->arena->diag;
    struct translation translation = {.command = command};
    if (diag_try(diag, translate, &translation) != GCNC_OK) {
        file_report_error(stderr, command->input, diag->message);
        return EXIT_FAILED;
    }
    file_write(command->arena, command->output, stdout, translation.result);
    if (!command->disassembles || !translation.listing.unknown_words)
        return EXIT_DONE;
    fprintf(stderr,
            "%s: error: words that are no valid instruction: %u, the first at offset 0x%x\n",
            path_display_name(command->input), translation.listing.unknown_words,
            translation.listing.first_unknown_offset);
    return EXIT_FAILED;
}

/* ---- The command line ---- */

static void look_up_target(void *data)
{
    struct command *command = data;
    const struct compile_flags *flags = &command->flags;
    command->target = target_lookup(command->arena->diag, flags->arch, flags->triple,
                                    flags->processor, flags->features);
}

static bool take_flag(struct command *command, struct args *args)
{
    static const char *const filetypes[] = {
        [GCNC_OUTPUT_CODE] = "bin", [GCNC_OUTPUT_OBJECT] = "obj", [GCNC_OUTPUT_ASSEMBLY] = "asm"};
    const char *filetype;
    if (args_take_value(args, "filetype", &filetype)) {
        command->filetype =
            (gcnc_output)args_choose(args, "filetype", filetype, filetypes, COUNT_OF(filetypes));
        return true;
    }
    return args_take_boolean(args, "disassemble", &command->disassembles) ||
           args_take_boolean(args, "show-encoding", &command->shows_encoding) ||
           compile_flags_take_target(&command->flags, args) ||
           args_take_value(args, "triple", &command->flags.triple) ||
           args_take_value(args, "o", &command->output);
}

static void check_command(struct command *command, const struct args *args)
{
    if (command->filetype != GCNC_OUTPUT_ASSEMBLY &&
        (command->disassembles || command->shows_encoding))
        args_usage_error(args, "--disassemble and --show-encoding write only -filetype=asm");
    if (path_same_file(command->input, command->output))
        args_usage_error(args, "the output would replace the input");
    if (diag_try(command->arena->diag, look_up_target, command) != GCNC_OK)
        args_usage_error(args, "%s", command->arena->diag->message);
}

static enum exit_status run(struct args *args)
{
    struct command command = {
        .arena = args->arena, .output = "-", .filetype = GCNC_OUTPUT_ASSEMBLY};
    string_vec files = {0};
    while (*args->next) {
        if (args_take_help(args, help, ""))
            return EXIT_DONE;
        if (args_take(args, "version")) {
            printf("%s %s\n", args->program, gcnc_version());
            return EXIT_DONE;
        }
        if (!take_flag(&command, args))
            args_take_files(args, &files);
    }
    if (files.count > 1)
        args_usage_error(args, "expected one input file, not %u", files.count);
    command.input = files.count ? files.items[0] : "-";
    check_command(&command, args);
    return execute(&command);
}

int main(int argc, char **argv)
{
    (void)argc;
    return args_main("gcnc-mc", argv, run);
}
