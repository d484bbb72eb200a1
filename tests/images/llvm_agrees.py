#!/usr/bin/env python3
"""Holds the simulator's order of operands, and its descriptors, to image code that llc made.

LLVM's intrinsics name each operand, and llc decides which register it goes in. Each texel holds its
own x, y, slice and level, so a linear filter gives back the place that was asked for, and every
operand shows in the result. Descriptors and the layout of images are written out here, apart from
the simulator's tables. Exits with 77 if LLVM is absent.

usage: llvm_agrees.py GCNC_RUN [PROCESSOR[,FEATURES] [EVERY]]
"""

import math
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

LLC, LINKER = "llc-22", "ld.lld-19"
LEFT_OUT = 77
ROW_TEXELS, LEVELS = 16, 3
XYZW = 4 | 5 << 3 | 6 << 6 | 7 << 9
FORMAT_32, FORMAT_4X32, FORMAT_4X8, UNORM, UINT, FLOAT = 4, 14, 10, 0, 4, 7
LINEAR_CLAMPED = [2 | 2 << 3 | 2 << 6 | 1 << 12, 0xFFF << 12, 1 << 20 | 1 << 22 | 1 << 26, 0]

PROCESSOR, _, FEATURES = (sys.argv[2:] or ["gfx900"])[0].partition(",")
GENERATION = int(PROCESSOR[3:-2])
UNIFIED = {(FORMAT_32, UINT): 20, (FORMAT_4X8, UNORM): 56, (FORMAT_4X32, FLOAT): 77}

Number = int | float


def image_words(kind: int, form: tuple[int, int], selects: int, width: int, height: int,
                slices: int, levels: int, pitch: int) -> list[int]:
    word3 = selects | levels - 1 << 16 | kind << 28
    if GENERATION == 10:
        return [0, UNIFIED[form] << 20 | (width - 1 & 3) << 30,
                width - 1 >> 2 | height - 1 << 14 | 1 << 31,
                word3, slices - 1,
                levels - 1 << 4, 0, 0]
    first = [0, form[0] << 20 | form[1] << 26, width - 1 | height - 1 << 14]
    word4 = slices - 1 | pitch - 1 << 13
    if GENERATION == 8:
        return [*first, word3 | 8 << 20, word4, slices - 1 << 13, 0, 0]
    return [*first, word3, word4, levels - 1 << 28, 0, 0]


def buffer_format(data: int, number: int) -> int:
    """As a typed instruction takes it."""
    return UNIFIED[data, number] if GENERATION == 10 else data | number << 4


def buffer_word3(data: int, number: int) -> int:
    if GENERATION == 10:
        return UNIFIED[data, number] << 12 | 1 << 24 | 1 << 28
    return number << 12 | data << 15


@dataclass
class Shape:
    name: str
    type: int
    size: tuple[int, ...]
    slices: int = 1

    def rows_before(self, level: int) -> int:
        height = self.size[1] if len(self.size) > 1 else 1
        return sum(math.ceil(height / 2**i) for i in range(level))

    def rows(self) -> list[tuple[int, int, int]]:
        """The level, slice and y of each row, in the order of memory."""
        levels = range(LEVELS)[::-1] if GENERATION == 10 else range(LEVELS)
        rows = [(level, z, y) for z in range(self.slices) for level in levels
                for y in range(self.rows_before(level + 1) - self.rows_before(level))]
        return sorted(rows) if GENERATION == 8 else rows

    def offset(self, level: int, x: int, y: int, z: int) -> int:
        """In texels."""
        return self.rows().index((level, z, y)) * ROW_TEXELS + x

    def texels(self) -> list[float]:
        return [float(number) for level, z, y in self.rows()
                for x in range(ROW_TEXELS) for number in (x, y, z, level)]

    def descriptor(self) -> list[int]:
        pitch = self.rows_before(LEVELS) if GENERATION == 9 else ROW_TEXELS
        return image_words(self.type, (FORMAT_4X32, FLOAT), XYZW, self.size[0],
                           self.rows_before(1), self.slices, LEVELS, pitch)


SHAPES = [Shape("1d", 8, (16,)), Shape("2d", 9, (16, 32)), Shape("3d", 10, (16, 8, 16), 16),
          Shape("cube", 11, (16, 16), 12), Shape("1darray", 12, (16,), 4),
          Shape("2darray", 13, (8, 16), 4)]


@dataclass
class Call:
    """`operands` are loaded from memory. In `text` they are %a0 and so on; the result is %r."""

    text: str
    operands: list[Number]
    descriptor: list[int]
    memory: list[float]
    result: list[float]
    changes: dict[int, float] = field(default_factory=dict)


def bits(number: Number) -> int:
    return struct.unpack("I", struct.pack("f", number))[0] if isinstance(number, float) \
        else number & 0xFFFFFFFF


def typed(operands: list[Number]) -> str:
    return ", ".join(f"{'float' if isinstance(operand, float) else 'i32'} %a{i}"
                     for i, operand in enumerate(operands))


def intrinsic(name: str, operands: list[Number], rest: str, dmask: int = 15) -> str:
    return f"call <4 x float> @llvm.amdgcn.image.{name}(i32 {dmask}, {typed(operands)}, {rest})"


# ---- Samples and gathers ----

def sample(shape: Shape, kind: str, words: list[str]) -> Call:
    axes = len(shape.size)
    # Lanes are 1/4 texel apart in a quad, which is level -2.
    level = 2 if "cl" in words else 1 if {"l", "d", "b"} & {*words} else 0
    offsets = [1, -1, 2][:axes] if "o" in words else [0] * axes
    wanted = [0.5, 0.75, 2.25][:axes]
    sizes = [side >> level for side in shape.size]
    at = [(texel - offset + 0.5) / side + (shape.name == "cube")
          for texel, offset, side in zip(wanted, offsets, sizes)]

    operands: list[Number] = []
    operands += [sum((offset & 63) << 8 * i for i, offset in enumerate(offsets))] * ("o" in words)
    operands += [3.0] * ("b" in words) + [0.375] * ("c" in words)
    if "d" in words:  # the sides differ, so on another axis this would give another level
        gradients = [0.0] * 2 * axes
        gradients[1] = 2.5 / shape.size[min(1, axes - 1)]
        operands += gradients
    first_coordinate = len(operands)
    operands += at + {"cube": [8.0 + 3], "1darray": [2.0], "2darray": [2.0]}.get(shape.name, [])
    operands += [1.0] * ("l" in words) + [2.0] * ("cl" in words)

    slice_number = {"cube": 9, "3d": wanted[-1], "1darray": 2, "2darray": 2}.get(shape.name, 0)
    result = [wanted[0], wanted[1] if axes > 1 else 0, slice_number, level]
    dmask = 15
    if kind == "gather4":
        dmask, result = (1, [0, 1, 1, 0]) if "c" in words else (2, [1, 1, 0, 0])
    elif "c" in words:
        result = [0.5] * 4
    text = intrinsic(".".join([kind, *words, shape.name]), operands,
                     "<8 x i32> %image, <4 x i32> %sampler, i1 0, i32 0, i32 0", dmask)
    spread = f"%s = call float @llvm.fma(float %column, float {0.25 / shape.size[0]}, " \
             f"float %a{first_coordinate})\n%r = "
    return Call(spread + text.replace(f"%a{first_coordinate},", "%s,"), operands,
                shape.descriptor(), shape.texels(), [float(number) for number in result])


def samples(shape: Shape) -> Iterator[Call]:
    levels = ["", "cl", "l", "lz", "b", "b cl", "d", "d cl"]
    for compare, level, offset in product(["", "c"], levels, ["", "o"]):
        words = f"{compare} {level} {offset}".split()
        yield sample(shape, "sample", words)
        if len(shape.size) == 2 and "d" not in words:
            yield sample(shape, "gather4", words)


# ---- By integer coordinates ----

def texel_calls(shape: Shape) -> Iterator[Call]:
    rest = "<8 x i32> %image, i32 0, i32 0"
    x, y, z = 3, int(len(shape.size) > 1), 2 * (shape.slices > 1)
    at: list[Number] = [x, 1][:len(shape.size)] + [z] * (shape.slices > 1)
    image = shape.descriptor(), shape.texels()
    for name, level in ("", 0), (".mip", 1):
        place = at + [level] * level
        yield Call("%r = " + intrinsic(f"load{name}.{shape.name}", place, rest), place, *image,
                   [float(number) for number in (x, y, z, level)])
        first = 4 * shape.offset(level, x, y, z)
        yield Call(f"call void @llvm.amdgcn.image.store{name}.{shape.name}(<2 x float> "
                   f"<float 7.0, float 9.0>, i32 10, {typed(place)}, {rest})\n"
                   "%r = bitcast i128 0 to <4 x float>", place, *image, [0.0] * 4,
                   dict(zip(range(first, first + 4), [0.0, 7.0, 0.0, 9.0])))
    halves = intrinsic(f"load.{shape.name}", at, rest).replace("float", "half")
    yield Call(f"%h = {halves}\n%r = fpext <4 x half> %h to <4 x float>", at, *image, [x, y, z, 0])

    sizes = [*(side >> 1 for side in shape.size), *[shape.slices] * (shape.slices > 1)][:3]
    kept = ", ".join(f"i32 {i if i < len(sizes) or i == 3 else 4}" for i in range(4))
    yield Call(f"%q = {intrinsic(f'getresinfo.{shape.name}', [1], rest)}\n"
               "%i = bitcast <4 x float> %q to <4 x i32>\n%f = uitofp <4 x i32> %i to <4 x float>\n"
               f"%r = shufflevector <4 x float> %f, <4 x float> zeroinitializer, <4 x i32><{kept}>",
               [1], *image, [*(sizes + [0, 0])[:3], LEVELS])


def returning(call: str) -> str:
    """The result is that of the first lane, which takes its turn first."""
    return f"%old = {call}\n%f = bitcast i32 %old to float\n" \
           "%r = insertelement <4 x float> zeroinitializer, float %f, i32 0"


def atomic_calls() -> Iterator[Call]:
    image = image_words(9, (FORMAT_32, UINT), 4, 64, 2, 1, 1, 64)
    memory = [float(i) for i in range(128)]
    for name, data, new in [("swap", [5.0], 5.0), ("umax", [99.0], 99.0), ("smin", [-1.0], -1.0),
                            ("cmpswap", [5.0, 67.0], 5.0), ("cmpswap", [67.0, 5.0], 67.0)]:
        operands: list[Number] = [*map(bits, data), 3, 1]
        yield Call(returning(f"call i32 @llvm.amdgcn.image.atomic.{name}.2d({typed(operands)}, "
                             "<8 x i32> %image, i32 0, i32 0)"),
                   operands, image, memory, [67.0, 0.0, 0.0, 0.0], {67: new})


def buffer_calls() -> Iterator[Call]:
    """Here LLVM builds the descriptor, from a pointer, a stride, a count and the last word."""
    memory = [float(i) for i in range(64)]
    colours = [struct.unpack("f", bytes([255, 0, 0, 0]))[0]] * 64

    def call(text: str, word3: int, index: int, contents: list[float], result: list[float],
             changes: dict[int, float]) -> Call:
        make = ("%v = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %memory,"
                f" i16 32, i64 {4 * 32 if GENERATION == 8 else 4}, i32 {word3})\n")
        where = "ptr addrspace(8) %v, i32 %a0, i32 %a1, i32 0"
        return Call(make + text.replace("WHERE", where), [index, 16], [0] * 8, contents, result,
                    changes)

    load = "%r = call <4 x float> @llvm.amdgcn.struct.ptr.buffer.load.format(WHERE, i32 0)"
    floats, swapped = buffer_word3(FORMAT_4X32, FLOAT), 6 | 1 << 3 | 4 << 6
    yield call(load, floats | XYZW, 3, memory, [28, 29, 30, 31], {})
    yield call(load, floats | XYZW, 4, memory, [0, 0, 0, 0], {})
    yield call(load, floats | swapped, 1, memory, [14, 1, 12, 0], {})
    yield call(load, buffer_word3(FORMAT_4X8, UNORM) | swapped, 1, colours, [0, 1, 1, 0], {})
    yield call("%r = call <4 x float> @llvm.amdgcn.struct.ptr.tbuffer.load(WHERE, "
               f"i32 {buffer_format(FORMAT_4X32, FLOAT)}, i32 0)", buffer_word3(FORMAT_4X8, UNORM),
               2, memory, [20, 21, 22, 23], {})
    yield call("call void @llvm.amdgcn.struct.ptr.buffer.store.format("
               "<4 x float> <float 4.0, float 3.0, float 2.0, float 1.0>, WHERE, i32 0)\n"
               "%r = bitcast i128 0 to <4 x float>",
               floats | XYZW, 1, memory, [0, 0, 0, 0], {12: 4, 13: 3, 14: 2, 15: 1})


# ---- Running ----

def kernel(name: str, call: Call) -> str:
    """Runs in one quad, whose first lane is checked. Volatile operands stay in VGPRs."""
    loads = "".join(
        f"%p{i} = getelementptr i32, ptr addrspace(1) %operands, i32 {i}\n%a{i} = load volatile "
        f"{'float' if isinstance(operand, float) else 'i32'}, ptr addrspace(1) %p{i}\n"
        for i, operand in enumerate(call.operands))
    return f"""define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(1) %memory,
    ptr addrspace(1) %operands, <8 x i32> %fields, <4 x i32> %sampler) "amdgpu-no-dispatch-id" {{
%address = ptrtoint ptr addrspace(1) %memory to i256
%base = lshr i256 %address, 8
%words = bitcast i256 %base to <8 x i32>
%image = or <8 x i32> %words, %fields
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%odd = and i32 %lane, 1
%column = uitofp i32 %odd to float
{loads}{call.text}
%place = getelementptr <4 x float>, ptr addrspace(1) %out, i32 %lane
store <4 x float> %r, ptr addrspace(1) %place
ret void
}}
"""


def section(name: str, call: Call) -> str:
    """A case in the format of piglit's OpenCL tests."""
    def buffer(kind: str, values: list[Number] | list[float]) -> str:
        return f"buffer {kind}[{len(values)}] {' '.join(map(repr, values))}"

    after = [call.changes.get(i, value) for i, value in enumerate(call.memory)]
    return f"""[test]
kernel_name: {name}
global_size: 4
local_size: 4
arg_out: 0 {buffer("float", call.result)}
arg_in: 1 {buffer("float", call.memory)}
{f"arg_out: 1 {buffer('float', after)}" if call.changes else ""}
arg_in: 2 {buffer("uint", [*map(bits, call.operands)])}
arg_in: 3 uint8 {" ".join(map(str, call.descriptor))}
arg_in: 4 uint4 {" ".join(map(str, LINEAR_CLAMPED))}
"""


def main() -> int:
    if not shutil.which(LLC) or not shutil.which(LINKER):
        print(f"left out: needs {LLC} and {LINKER}")
        return LEFT_OUT
    calls = [*atomic_calls(), *buffer_calls()]
    calls += [call for shape in SHAPES for call in [*samples(shape), *texel_calls(shape)]]
    calls = calls[:: int((sys.argv[3:] or [1])[0])]
    module = "".join(kernel(f"k{i}", call) for i, call in enumerate(calls))
    module += '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}\n'

    with tempfile.TemporaryDirectory() as folder:
        relocatable, program = Path(folder, "k.o"), Path(folder, "k.hsaco")
        subprocess.run([LLC, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={PROCESSOR}",
                        f"-mattr={FEATURES}", "-filetype=obj", "-o", relocatable],
                       input=module, text=True, check=True)
        subprocess.run([LINKER, "-shared", relocatable, "-o", program], check=True)
        tests = [Path(folder, f"{i}.program_test") for i in range(len(calls))]
        for i, (test, call) in enumerate(zip(tests, calls)):
            test.write_text(section(f"k{i}", call))
        result = subprocess.run([sys.argv[1], f"-mcpu={PROCESSOR}", f"--program={program}", *tests],
                                text=True, stdout=subprocess.PIPE)
    for test, call in zip(tests, calls):
        if f"FAIL {test}" in result.stdout:
            print(f"{test.name}:\n{call.text}")
    print(result.stdout.splitlines()[-1])
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
