"""For each row of docs/limits.md, inputs of any size in that respect."""
import struct
from dataclasses import dataclass, field
from typing import Callable, Optional

import kernels
import shaders
from shaders import each

MAGIC = 0x07230203
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30


@dataclass
class Command:
    files: dict  # by name: text, bytes, or a pair of first bytes and a size that zeros make up
    args: list
    tool: str = "gcnc"


@dataclass
class Case:
    row: str
    message: str  # a pattern
    make: Callable[[int], Command]
    within: Optional[int] = 0  # the size that must be accepted: 0 is the limit, and None too costly
    past: list = field(default_factory=list)  # the sizes that must be refused, if not the next one


def assembly(write):
    return lambda size: Command({"a.spvasm": write(size)}, ["a.spvasm"])


def header(bound):
    return struct.pack("<5I", MAGIC, 0x10300, 0, bound, 0)


def with_bound(bound):
    words = [
        2 << 16 | 17, 1, 3 << 16 | 14, 0, 1,  # Shader; Logical GLSL450
        4 << 16 | 15, 5, 1, ord("a"), 6 << 16 | 16, 1, 17, 1, 1, 1,  # %1 is a compute shader
        2 << 16 | 19, 2, 3 << 16 | 33, 3, 2,  # its type
        5 << 16 | 54, 2, 1, 0, 3, 2 << 16 | 248, bound - 1, 1 << 16 | 253, 1 << 16 | 56]
    return Command({"a.spv": header(bound) + struct.pack(f"<{len(words)}I", *words)}, ["a.spv"])


def with_pipeline(lines, shader=shaders.compute()):
    return Command({"a.spvasm": shader, "a.pipeline": "gcnc-pipeline 1\n" + lines},
                   ["--pipeline=a.pipeline", "a.spvasm"])


def with_includes(top, **files):
    source = f"#version 450\n{top}void main() {{}}\n"
    return Command({"a.comp": source} | files, ["a.comp"])


def include_chain(depth):
    files = {f"h{n}": f'#include "h{n - 1}"\n' for n in range(2, depth + 1)}
    return with_includes(f'#include "h{depth}"\n', h1="\n", **files)


def included_bytes(size):
    return with_includes('#include "h"\n' * (size // MIB) + '#include "rest"\n',
                         h="//" + " " * (MIB - 3) + "\n", rest="\n" * (size % MIB))


def dump(text):
    return Command({"a.ir": "gcnc-ir 1\n" + text}, ["a.ir"])


def dump_of_loops(depth):
    return dump("function @main\nentry:\n jump head0\n" +
                "".join(f"head{n}:\n jump head{n + 1}\n" for n in range(depth)) +
                f"head{depth}:\n jump next{depth - 1}\n" +
                "".join(f"next{n}:\n branch undef, head{n}, next{n - 1}\n"
                        for n in range(depth - 1, 0, -1)) +
                "next0:\n branch undef, head0, end\nend:\n return\n")


def dump_of_calls(depth, width):
    return dump("".join(f"function @f{n}\nentry:\n" + f" call @f{n + 1}\n" * width + " return\n"
                        for n in range(depth)) + f"function @f{depth}\nentry:\n return\n")


def machine_dump(text):
    return Command({"a.mir": "gcnc-mir 1\nform exec\n" + text}, ["a.mir"])


def far_branch(bytes_):
    return Command({"a.s": "s_branch end\n" + ".long 0\n" * (bytes_ // 4) + "end: s_endpgm\n"},
                   ["a.s"], "gcnc-mc")


def script(text, **files):
    checked = "BUFFER checked DATA_TYPE uint32 DATA 1 END\nEXPECT checked IDX 0 EQ 1\n"
    return Command({"a.amber": f"#!amber\n{text}{checked}"} | files, ["a.amber"], "gcnc-run")


def structure_of(numbers):
    """Each structure holds two of the one before."""
    bits = numbers.bit_length()
    return script("STRUCT s0\nuint32 a\nEND\n" +
                  each(bits - 1, "STRUCT s{n}\ns{p} a\ns{p} b\nEND", 1) + "STRUCT top\n" +
                  "".join(f"s{n} m{n}\n" for n in range(bits) if numbers >> n & 1) + "END\n")


def structures_of(numbers):
    return script("STRUCT s\n" + each(256, "uint32 m{n}") + "END\n" +
                  each(-(-numbers // 256) - 1, "STRUCT t{n}\ns a\nEND"))


def dwords(bytes_):
    return -(-bytes_ // 4)


CASES = [
    # ---- Files ----
    Case("an input file, or a pipe", "the file is over 128 MiB long",
         lambda size: Command({"a.spv": (header(1), size)}, ["a.spv"]), None),
    Case("an input file, or a pipe", "the file is over 128 MiB long",
         lambda _: Command({}, ["/dev/zero"]), None),
    Case("an input file, or a pipe", "a.pipeline: error: the file is over 128 MiB long",
         lambda size: Command({"a.pipeline": (b"", size)}, ["--pipeline=a.pipeline", "-"]), None),
    Case("nesting of `#include`", "includes nest over 100 deep", include_chain),
    Case("nesting of `#include`", "includes nest over 100 deep",
         lambda _: with_includes('#include "h"\n', h='#include "h"\n#include "h"\n'), None),
    Case("`#include`s carried out", "over 10000 includes",
         lambda count: with_includes('#include "h"\n' * count, h="\n")),
    Case("their text, counted each time", "includes come to over 32 MiB", included_bytes, MIB),

    # ---- Modules ----
    Case("words", "over 16777216 words",
         lambda words: Command({"a.spv": (header(1), 4 * words)}, ["a.spv"]), None),
    Case("id bound", "the id bound is .*; the limit is 4194303", with_bound,
         past=[1 << 22, (1 << 32) - 1]),
    Case("entry points", "over 4096 entry points", assembly(shaders.entry_points)),
    Case("nesting of types", "types nest over 64 deep", assembly(shaders.nested_structures),
         past=[65, 5000]),
    Case("nesting of types", "types nest over 64 deep", assembly(shaders.nested_arrays)),
    Case("nesting of types", "types nest over 64 deep", assembly(shaders.doubling_structures), 10),
    Case("length of an array", "does not fit 32 bits", assembly(kernels.unused_array)),
    Case("scalars in one value or constant", "a value has .* scalars; the limit is 65536",
         assembly(shaders.changed_array), past=[65537, 1 << 31]),
    Case("scalars handled in all", "over 4194304 scalars in all",
         assembly(lambda scalars: shaders.changed_array(4096, scalars // 4096)),
         (1 << 22) - 8 * 4096, [1 << 22]),
    Case("memory that one loaded or stored value spans", "spans over 2 GiB",
         assembly(shaders.spanning_value), 2 * GIB - 4, [2 * GIB]),

    # ---- Code ----
    Case("IR instructions", "inlining would make over 1048576 instructions",
         assembly(lambda size: shaders.call_tree(size.bit_length(), 2)), 1 << 10,
         [1 << 20, 1 << 60]),
    Case("IR instructions", "more than 1048576 instructions",
         assembly(lambda size: shaders.copied_array(4096, size // 8192 + 1)), None),
    Case("IR instructions", "inlining makes more than 1048576 instructions",
         lambda size: dump_of_calls(size.bit_length(), 2), 1 << 10, [1 << 20, 1 << 60]),
    Case("nesting of loops", "loops nest over 1024 deep", assembly(shaders.nested_loops),
         past=[1025, 5000]),
    Case("nesting of loops", "loops nest more than 1024 deep", dump_of_loops),
    Case("nesting of calls", "calls nest over 63 deep",
         assembly(lambda depth: shaders.call_tree(depth, 1)), past=[64, 5000]),
    Case("nesting of calls", "calls nest over 63 deep", lambda depth: dump_of_calls(depth, 1)),
    Case("values of variables at the ends of blocks, in one function",
         "variables have over 1048576 values",
         assembly(lambda count: shaders.merged_variables(count // 1024)), 1 << 16, [1 << 21]),
    Case("spilled SGPRs", "spilled SGPRs leave no VGPRs",
         assembly(lambda count: shaders.nested_divergent_ifs(count // 2)), 15000, [16100]),
    Case("working memory", "needs over 512 MiB of working memory",
         lambda blocks: machine_dump("".join(f"b{n}:\n" for n in range(blocks))), None, [3 << 20]),

    # ---- Resources ----
    Case("invocations in a workgroup", "over 1024 invocations",
         assembly(lambda count: shaders.compute(size=f"{count} 1 1"))),
    Case("shared memory in use", "shared variables take over 65536 bytes",
         assembly(lambda size: shaders.indexed_variable("Workgroup", dwords(size)))),
    Case("one private variable", "a private variable takes over 1048576 bytes",
         assembly(lambda size: shaders.indexed_variable("Private", dwords(size))), 64 * KIB,
         [MIB + 1, 16 * GIB - 4]),
    Case("one private variable", "a private variable takes over 1048576 bytes",
         assembly(lambda size: shaders.doubling_structures(size.bit_length() - 3)), 4 * KIB,
         [2 * MIB, 1 << 60]),
    Case("private variables that stay in memory, and spills, for each lane",
         "private variables take more than 131056 bytes",
         assembly(lambda size: shaders.indexed_variable("Private", dwords(size)))),
    Case("push constants", "push constants take over 65536 bytes",
         assembly(lambda size: shaders.block_of_array("PushConstant", dwords(size)))),
    Case("locations of attributes, and of varyings", "past the last Location, 31",
         assembly(lambda count: shaders.stage("Vertex", "Output", [count - 1]))),
    Case("locations of attributes, and of varyings", "past the last Location, 31",
         assembly(lambda count: shaders.stage("Fragment", "Input", [count - 1]))),
    Case("vertex bindings", "from 0 to 31",
         lambda count: with_pipeline(f"attribute 0 R32_SFLOAT binding {count - 1}\n",
                                     shaders.stage("Vertex", "Input", [0]))),
    Case("vectors that pass between two stages, built-in ones included", "reads over 32 varyings",
         assembly(lambda count: shaders.stage("Fragment", "Input", range(count - 1), 1))),
    Case("colour targets", "past the last Location, 7",
         assembly(lambda count: shaders.stage("Fragment", "Output", [count - 1]))),
    Case("clip and cull distances together", "over 8 clip and cull distances",
         assembly(lambda count: shaders.stage("Vertex", "Output", [], count))),
    Case("descriptor sets", "past the last, 31",
         assembly(lambda count: shaders.buffer_arrays(1, set_=count - 1))),
    Case("descriptors in one binding", "over 1048576 descriptors", assembly(shaders.buffer_arrays)),
    Case("descriptors in one set", "set 1 takes more than 2 GiB",
         assembly(lambda size: shaders.buffer_arrays(MIB, size // (16 * MIB))),
         2 * GIB - 1, [2 * GIB]),
    Case("bindings in a layout", "over 1048576 bindings",
         lambda count: with_pipeline("binding 0:0 sampler\n" * count), None),
    Case("immutable samplers in a layout", "over 1048576 immutable samplers",
         lambda count: with_pipeline("binding 0:0 storage_buffer\n"
                                     f"binding 1:0 sampler count {count}\n" +
                                     "immutable_sampler 0 0 0 0\n" * count), 1000),

    # ---- Kernels ----
    Case("arguments", "arguments take more than 65536 bytes", assembly(kernels.arguments)),
    Case("constants in use", "constants take over 16777216 bytes", assembly(kernels.constants)),
    Case("alignment of a private or local variable", "alignment is over 65536 bytes",
         assembly(kernels.aligned)),
    Case("nesting of constant addresses", "addresses nest over 16 deep",
         assembly(kernels.nested_addresses), past=[17, 5000]),
    Case("the record of one `printf`", "printf take over 16384 bytes", assembly(kernels.printed)),
    Case("strings, selects and phis behind one of its arguments", "one of over 256 values",
         assembly(lambda count: kernels.chosen_strings((count + 1) // 2))),

    # ---- Other text ----
    Case("numbers of values in machine IR", "below 4194304",
         lambda count: machine_dump(f"b0:\n %{count - 1}:v1 = v_mov_b32 0\n s_endpgm\n"), 1000),
    Case("reach of a branch in assembly", "cannot reach its target, 131072 bytes away", far_branch,
         128 * KIB - 4, [128 * KIB]),
    Case("a buffer in AmberScript", "1073741824 bytes",
         lambda size: script(f"BUFFER b DATA_TYPE uint8 SIZE {size} FILL 0\n"), KIB),
    Case("a file that fills one", "is over 1024 MiB long",
         lambda size: script(f"BUFFER b DATA_TYPE uint8 SIZE {min(size, KIB)} FILE BINARY data\n",
                             data=(b"", size)), KIB),
    Case("numbers in one of its structures", "over 65536 numbers", structure_of),
    Case("numbers in all of them", "over 1048576 numbers in all", structures_of, KIB),
]

# Only the validator objects to a second type of the same kind. Real shaders nest 20 deep.
STILL_VALIDATED = Command(
    {"a.spvasm": shaders.nested_ifs(100).replace("%bool =", "%twin = OpTypeBool\n%bool =")},
    ["a.spvasm"])

# These have no limit of their own, and would keep the validator busy for hours.
UNLIMITED = {
    "nested ifs": assembly(shaders.nested_ifs)(5000),
    "nested switches": assembly(shaders.nested_switches)(5000),
    "a wide switch": assembly(shaders.wide_switch)(16383),
    "types that double": assembly(shaders.unused_doubling_structures)(64),
    "nested loops that ask to be unrolled": assembly(lambda n: shaders.counted_loops(n, 2))(40),
    "a loop that asks to be unrolled": assembly(lambda n: shaders.counted_loops(1, n))(1 << 31),
    "a tree of calls that are kept": assembly(lambda n: shaders.call_tree(n, 2, "DontInline"))(60),
}
