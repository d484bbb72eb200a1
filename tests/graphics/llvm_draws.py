#!/usr/bin/env python3
"""Holds the simulator's vertex and pixel stages to code that llc made.

usage: llvm_draws.py DRAW-CODE

llc decides which register has each input, and writes SPI_PS_INPUT_ENA, _ADDR and RSRC1 itself; it
sets m0, switches whole-quad mode, kills, and places every wait. Each picture is compared with a
formula for it. Exits with 77 if LLVM is absent.
"""

import math
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

LLC, OBJCOPY = "llc-22", "llvm-objcopy-22"
LEFT_OUT = 77
SIZE, UNTOUCHED, CLEAR_DEPTH = 16, -1.0, 0.5
POINTS, TRIANGLES, STRIP = 0, 3, 4

RSRC1_PS, RSRC1_VS, INPUT_ENA, INPUT_ADDR = 0xB028, 0xB128, 0x286CC, 0x286D0
SHADER_MASK, INPUT_CNTL, IN_CONTROL, POS_FORMAT = 0x2823C, 0x28644, 0x286D8, 0x2870C
Z_FORMAT, COL_FORMAT, DB_CONTROL, VS_OUT_CNTL = 0x28710, 0x28714, 0x2880C, 0x2881C
KILLS = {DB_CONTROL: 1 << 6}

DATA_ADDRESS, DESCRIPTORS_AT, TEXELS_AT = 0x500000000, 256, 512

# What a pixel holds: up to eight channels, or with a ninth its depth. None if it is untouched.
Pixel = list[float] | None
Vertex = tuple[float, ...]

# The whole picture, with w going from 1 to 2 across it. The parameter is (s, t, 7, 0).
SLANT: list[Vertex] = [(-1, -1, 0.25, 1, 0, 0, 7, 0), (-1, 1, 0.25, 1, 0, 1, 8, 0),
                       (2, -2, 0.5, 2, 1, 0, 9, 0), (2, 2, 0.5, 2, 1, 1, 10, 0)]
FLAT: list[Vertex] = [(x, y, 0.25, 1, x / 2 + 0.5, y / 2 + 0.5, 0, 0)
                      for x in (-1, 1) for y in (-1, 1)]

EXPORT = "call void @llvm.amdgcn.exp.f32"
POSITION = "float %p0, float %p1, float %p2, float %p3"


@dataclass
class Case:
    name: str
    pixel: str
    expected: Callable[[float, float], Pixel]  # of a pixel's centre
    registers: dict[int, int] = field(default_factory=dict)
    vertices: list[Vertex] = field(default_factory=lambda: FLAT)
    topology: int = STRIP
    positions: str = f"{EXPORT}(i32 12, i32 15, {POSITION}, i1 true, i1 false)"
    tolerance: float = 1e-5


def vertex_program(positions: str) -> str:
    loads = "".join(f"%{name}{i}p = getelementptr float, ptr addrspace(1) %v, i32 {first + i}\n"
                    f"%{name}{i} = load float, ptr addrspace(1) %{name}{i}p\n"
                    for name, first in (("p", 0), ("a", 4)) for i in range(4))
    return f"""define amdgpu_vs void @main(ptr addrspace(1) inreg %data, i32 %vertex) {{
        %v = getelementptr [8 x float], ptr addrspace(1) %data, i32 %vertex
        {loads}
        {positions}
        {EXPORT}(i32 32, i32 15, float %a0, float %a1, float %a2, float %a3, i1 false, i1 false)
        ret void }}"""


def pixel_program(body: str) -> str:
    return f"""define amdgpu_ps void @main(ptr addrspace(4) inreg %data, i32 inreg %m0,
        <2 x float> %sample, <2 x float> %center, <2 x float> %centroid, <3 x float> %pull,
        <2 x float> %linear_sample, <2 x float> %linear, <2 x float> %linear_centroid,
        float %stipple, float %x, float %y, float %z, float %w, float %face, i32 %ancillary,
        i32 %coverage, i32 %fixed) {{
        {body}
        ret void }}"""


def interpolate(name: str, channel: int, weights: str = "center") -> str:
    place = f"i32 {channel}, i32 0, i32 %m0"
    return f"""
        %{name}i = extractelement <2 x float> %{weights}, i32 0
        %{name}j = extractelement <2 x float> %{weights}, i32 1
        %{name}1 = call float @llvm.amdgcn.interp.p1(float %{name}i, {place})
        %{name} = call float @llvm.amdgcn.interp.p2(float %{name}1, float %{name}j, {place})
        """


def export(*values: str, target: int = 0, last: bool = True) -> str:
    channels = ", ".join(f"float {value}" for value in (*values, "0.0", "0.0", "0.0")[:4])
    done = str(last).lower()
    return f"\n{EXPORT}(i32 {target}, i32 15, {channels}, i1 {done}, i1 {done})\n"


def derivative(name: str, of: str, other_lanes: int) -> str:
    """The value in other lanes of the quad, less that in its first."""
    moves = "".join(f"%{name}{i} = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %{name}b, i32 {lanes}, "
                    f"i32 15, i32 15, i1 true)\n%{name}f{i} = bitcast i32 %{name}{i} to float\n"
                    for i, lanes in enumerate((0, other_lanes)))
    return f"""%{name}b = bitcast float %{of} to i32
        {moves}
        %{name}d = fsub float %{name}f1, %{name}f0
        %{name} = call float @llvm.amdgcn.wqm.f32(float %{name}d)
        """


ST = interpolate("s", 0) + interpolate("t", 1)


def slanted(x: float) -> float:
    return x / (2 * SIZE - x)


def input_cases() -> Iterator[Case]:
    for weights in ("sample", "center", "centroid"):
        yield Case(f"perspective at the {weights}", interpolate("s", 0, weights) + export("%s"),
                   lambda x, y: [slanted(x)], vertices=SLANT)
    for weights in ("linear_sample", "linear", "linear_centroid"):
        yield Case(weights, interpolate("s", 0, weights) + interpolate("t", 1, weights)
                   + export("%s", "%t"), lambda x, y: [x / SIZE, y / SIZE], vertices=SLANT)
    yield Case("flat", "%c = call float @llvm.amdgcn.interp.mov(i32 2, i32 2, i32 0, i32 %m0)"
               + export("%c"), lambda x, y: [7 if x + y < SIZE else 8], {INPUT_CNTL: 1 << 10},
               SLANT)
    yield Case("default value", interpolate("s", 0) + interpolate("a", 3) + export("%s", "%a"),
               lambda x, y: [0, 1], {INPUT_CNTL: 0x120})
    yield Case("position", export("%x", "%y", "%z", "%w"),
               lambda x, y: [x, y, 0.25, 1 + slanted(x)], vertices=SLANT)
    yield Case("w alone, for which llc adds weights", export("%w"),
               lambda x, y: [1 + slanted(x)], vertices=SLANT)
    yield Case("pull model", "%q = extractelement <3 x float> %pull, i32 2" + export("%q"),
               lambda x, y: [1 / (1 + slanted(x))], vertices=SLANT)
    yield Case("face, coverage and fixed position", """
        %c = uitofp i32 %coverage to float
        %f = uitofp i32 %fixed to float""" + export("%face", "%c", "%f"),
               lambda x, y: [1, 1, int(x) + 65536 * int(y)])
    low, high = (struct.unpack("f", struct.pack("ee", 3, 16 * i))[0] for i in (0, 1))
    yield Case("halves", """
        %i = extractelement <2 x float> %center, i32 0
        %j = extractelement <2 x float> %center, i32 1
        %p = call float @llvm.amdgcn.interp.p1.f16(float %i, i32 0, i32 0, i1 true, i32 %m0)
        %h = call half @llvm.amdgcn.interp.p2.f16(float %p, float %j, i32 0, i32 0, i1 1, i32 %m0)
        %s = fpext half %h to float""" + export("%s"), lambda x, y: [x], {INPUT_CNTL: 1 << 19},
               [(*v[:4], high if v[0] > 0 else low, 0, 0, 0) for v in FLAT])


def quad_cases() -> Iterator[Case]:
    half = FLAT[:3]
    derivatives = "%u = fmul float %s, %t\n" + derivative("dx", "u", 0x55) \
        + derivative("dy", "u", 0xAA) + export("%dx", "%dy")

    def slopes(x: float, y: float) -> Pixel:
        return [(y // 2 * 2 + 0.5) / SIZE**2, (x // 2 * 2 + 0.5) / SIZE**2]

    odd = "%n = and i32 %fixed, 1\n%keep = icmp ne i32 %n, 0\n"
    yield Case("derivatives at an edge", ST + derivatives,
               lambda x, y: slopes(x, y) if x + y < SIZE else None, vertices=half)
    yield Case("derivatives after demote", odd + "call void @llvm.amdgcn.wqm.demote(i1 %keep)" + ST
               + derivatives, lambda x, y: slopes(x, y) if int(x) % 2 else None, KILLS)
    yield Case("kill, of whole waves too", ST + """%keep = fcmp ogt float %t, 0.625
        call void @llvm.amdgcn.kill(i1 %keep)""" + export("%s"),
               lambda x, y: [x / SIZE] if y > 10 else None, KILLS)
    for scale in (1, 2, 3, 4):
        yield Case(f"implicit level, {scale} texels a pixel", ST + f"""
            %ip = getelementptr i8, ptr addrspace(4) %data, i32 {DESCRIPTORS_AT}
            %sp = getelementptr i8, ptr addrspace(4) %ip, i32 32
            %image = load <8 x i32>, ptr addrspace(4) %ip
            %sampler = load <4 x i32>, ptr addrspace(4) %sp
            %u = fmul float %s, {scale}.0
            %c = call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 1, float %u, float %t,
                <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)""" + export("%c"),
                   lambda x, y, level=math.log2(scale): [level] if x + y < SIZE else None,
                   vertices=half, tolerance=1 / 256)


def output_cases() -> Iterator[Case]:
    for name, number, kind, scale in (("pkrtz", 4, "f16", 1), ("pknorm.u16", 5, "i16", 1),
                                      ("pknorm.i16", 6, "i16", -1)):
        pair = "<2 x half>" if kind == "f16" else "<2 x i16>"
        yield Case(f"colours packed by {name}", ST + f"""%u = fmul float %t, {scale}.0
            %a = call {pair} @llvm.amdgcn.cvt.{name}(float %s, float %u)
            %b = call {pair} @llvm.amdgcn.cvt.{name}(float 0.25, float 1.0)
            call void @llvm.amdgcn.exp.compr.v2{kind}(i32 0, i32 15, {pair} %a, {pair} %b, i1 true,
                i1 true)""", lambda x, y, scale=scale: [x / SIZE, scale * y / SIZE, 0.25, 1],
                   {COL_FORMAT: number}, tolerance=1e-4)
    yield Case("two targets", ST + export("%s", last=False) + export("%t", target=1),
               lambda x, y: [x / SIZE, 0, 0, 0, y / SIZE], {COL_FORMAT: 0x99, SHADER_MASK: 0xFF})
    yield Case("depth", ST + export("%s", target=8, last=False) + export("%t"),
               lambda x, y: [y / SIZE, 0, 0, 0, *[UNTOUCHED] * 4, x / SIZE] if x < 8 else None,
               {Z_FORMAT: 1, DB_CONTROL: 1})
    yield Case("sample mask", "%m = bitcast i32 %fixed to float"
               + export("0.0", "0.0", "%m", target=8, last=False) + export("1.0"),
               lambda x, y: [1] if int(x) % 2 else None, {Z_FORMAT: 9, DB_CONTROL: 1 << 8})


def vertex_cases() -> Iterator[Case]:
    def second(value: str) -> str:
        return f"""{EXPORT}(i32 12, i32 15, {POSITION}, i1 false, i1 false)
            %d = fsub float %a0, 0.25
            {EXPORT}(i32 13, i32 1, float {value}, float poison, float poison, float poison,
                i1 true, i1 false)"""

    yield Case("clip distance", ST + export("%t"), lambda x, y: [y / SIZE] if x > 4 else None,
               {POS_FORMAT: 0x44, VS_OUT_CNTL: 1 << 22 | 1}, positions=second("%d"))
    yield Case("point sprite", ST + export("%s", "%t"),
               lambda x, y: [(x - 9) / 6, (y - 1) / 6] if 9 < x < 15 and 1 < y < 7 else None,
               {POS_FORMAT: 0x44, VS_OUT_CNTL: 1 << 21 | 1 << 16, INPUT_CNTL: 1 << 17 | 0x20},
               [(0.5, -0.5, 0.25, 1, 6, 0, 0, 0)], POINTS, second("%a0"))


def data(vertices: list[Vertex]) -> bytes:
    """Also a 16 x 16 image of floats whose three levels hold their numbers, and a sampler."""
    rows = (16, 8, 4)
    image = [(DATA_ADDRESS + TEXELS_AT) >> 8, 4 << 20 | 7 << 26, 15 | 15 << 14,
             4 | 2 << 16 | 9 << 28, (sum(rows) - 1) << 13, 2 << 28, 0, 0]
    trilinear = [0, 0xFFF << 12, 1 << 20 | 1 << 22 | 2 << 26, 0]
    head = b"".join(struct.pack("8f", *vertex) for vertex in vertices).ljust(DESCRIPTORS_AT, b"\0")
    return (head + struct.pack("12I", *image, *trilinear)).ljust(TEXELS_AT, b"\0") + b"".join(
        struct.pack("f", level) * 64 * count for level, count in enumerate(rows))


def compile_stage(source: str, code: Path) -> dict[int, int]:
    """Returns the registers that llc asks for."""
    elf, config = code.with_suffix(".o"), code.with_suffix(".config")
    subprocess.run([LLC, "-mtriple=amdgcn--", "-mcpu=gfx900", "-mattr=-xnack", "-filetype=obj",
                    "-o", elf], input=source, text=True, check=True)
    subprocess.run([OBJCOPY, f"--dump-section=.text={code}",
                    f"--dump-section=.AMDGPU.config={config}", elf], check=True)
    return {offset: value for offset, value in struct.iter_unpack("II", config.read_bytes())
            if offset in (RSRC1_PS, RSRC1_VS, INPUT_ENA, INPUT_ADDR)}


def find_fault(case: Case, draw_code: str, folder: Path) -> str | None:
    files = [folder / name for name in ("vertex.bin", "pixel.bin", "data.bin")]
    registers = (compile_stage(vertex_program(case.positions), files[0])
                 | compile_stage(pixel_program(case.pixel), files[1]) | case.registers)
    files[2].write_bytes(data(case.vertices))
    numbers = [case.topology, len(case.vertices), *(n for pair in registers.items() for n in pair)]
    done = subprocess.run([draw_code, *files, *map(str, numbers)], capture_output=True, text=True)
    lines = done.stdout.splitlines()
    if done.returncode or len(lines) != SIZE * SIZE:
        return done.stderr.strip() or "no picture"
    for index, line in enumerate(lines):
        x, y = index % SIZE + 0.5, index // SIZE + 0.5
        expected = case.expected(x, y) or [UNTOUCHED] * 8 + [CLEAR_DEPTH]
        if not all(abs(float(got) - want) <= case.tolerance
                   for got, want in zip(line.split(), expected)):
            return f"at {x}, {y}: {line}, expected {expected}"
    return None


def main(draw_code: str) -> int:
    if not shutil.which(LLC) or not shutil.which(OBJCOPY):
        print(f"left out: drawing with LLVM's code, which needs {LLC} and {OBJCOPY}")
        return LEFT_OUT
    cases = [*input_cases(), *quad_cases(), *output_cases(), *vertex_cases()]
    with tempfile.TemporaryDirectory() as folder:
        faults = [f"{case.name}: {fault}" for case in cases
                  if (fault := find_fault(case, draw_code, Path(folder)))]
    print(*faults, f"{len(cases) - len(faults)} of {len(cases)} pictures are right", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
