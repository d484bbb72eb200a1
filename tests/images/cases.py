"""The matrix of image operations: each case is a script that leaves 64 texels in `out`.

Coordinates keep away from where Vulkan lets devices differ: the borders between texels, and between
levels. Gradients lie along one axis, so that every way of measuring them gives the same.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle, product

LANES = 64
ADDRESS_MODES = ["repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border",
                 "mirrored_clamp_to_edge"]
FILTERS = ["nearest", "linear"]
COMPARISONS = ["never", "less", "equal", "less_or_equal", "greater", "not_equal",
               "greater_or_equal", "always"]
ATOMICS = ["Add", "Min", "Max", "And", "Or", "Xor", "Exchange", "CompSwap"]
FIXED = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT"]
FORMATS = [
    *(f"{c}_{n}" for c in ["R8", "R8G8", "R8G8B8A8", "B8G8R8A8"] for n in [*FIXED, "SRGB"]),
    *(f"A8B8G8R8_{n}_PACK32" for n in [*FIXED, "SRGB"]),
    *(f"{c}_{n}_PACK32" for c in ["A2R10G10B10", "A2B10G10R10"] for n in FIXED),
    *(f"{c}_{n}" for c in ["R16", "R16G16", "R16G16B16A16"] for n in [*FIXED, "SFLOAT"]),
    *(f"{c}_{n}" for c in ["R32", "R32G32", "R32G32B32", "R32G32B32A32"]
      for n in ["UINT", "SINT", "SFLOAT"]),
    *(f"{c}_UNORM_PACK16" for c in ["R4G4B4A4", "B4G4R4A4", "A4R4G4B4", "A4B4G4R4", "R5G6B5",
                                    "B5G6R5", "R5G5B5A1", "B5G5R5A1", "A1R5G5B5"]),
    "B10G11R11_UFLOAT_PACK32", "E5B9G9R9_UFLOAT_PACK32", "D16_UNORM", "D32_SFLOAT", "S8_UINT",
]
FILTERED = ["R32G32B32A32_SFLOAT", "R8G8B8A8_UNORM", "R16G16_SFLOAT", "B8G8R8A8_UNORM", "R16_SNORM",
            "R16G16B16A16_UNORM", "A2B10G10R10_UNORM_PACK32"]


@dataclass
class Format:
    name: str

    @property
    def bits(self) -> dict[str, int]:
        return {c: int(n) for c, n in re.findall(r"([A-Z])(\d+)", self.name.split("_")[0])}

    @property
    def prefix(self) -> str:
        """What GLSL puts before `vec4` and `sampler`."""
        return "u" if "_UINT" in self.name else "i" if "_SINT" in self.name else ""

    @property
    def scale(self) -> float:
        """The range of a channel's values."""
        if "SCALED" in self.name:
            return 1 << max(self.bits.values())
        return 2 if "SNORM" in self.name or "FLOAT" in self.name else 1

    def data(self, rng: random.Random, texels: int) -> str:
        """Random texels. Floats are finite, and from -1 to 1 or from 0 to 2."""
        widths = list(self.bits.values())
        if "SFLOAT" in self.name:
            least = 0 if self.name[0] == "D" else -1024
            return join(rng.randint(least, 1024) / 1024 for _ in range(texels * len(widths)))
        if "PACK" not in self.name:
            return join(rng.getrandbits(widths[0]) for _ in range(texels * len(widths)))
        exponent_tops = {"B10": 1 << 31 | 1 << 21 | 1 << 10, "E5B": 1 << 31}.get(self.name[:3], 0)
        return join(rng.getrandbits(sum(widths)) & ~exponent_tops for _ in range(texels))

    def colour(self, rng: random.Random) -> list[float]:
        """One to store. Vulkan says what becomes of floats that are out of range, not integers."""
        if not self.prefix:
            return [rng.uniform(-1.2, 1.2) for _ in "RGBA"]
        ends = [1 << min(self.bits.get(channel, 1), 20) for channel in "RGBA"]
        return [rng.randrange(end) - (end // 2 if self.prefix == "i" else 0) for end in ends]

    def tolerance(self, kind: str) -> float:
        """A conversion may be inexact, a store round either way, and weights have eight bits."""
        if self.prefix:
            return 0
        least = min(self.bits.values()) - ("SNORM" in self.name)
        step = {"B10": 2**-5, "R16": 2**-10, "R32": 0}[self.name[:3]] \
            if "FLOAT" in self.name and kind == "store" else 1 / max((1 << least) - 1, 1)
        inexact = 1 / 255 if "SRGB" in self.name else 1e-6
        return inexact + {"exact": 0, "store": step, "filter": 3 / 256 * self.scale}[kind]


@dataclass
class Shape:
    glsl: str
    size: tuple[int, ...]
    layers: int = 0  # 0 for no array

    @property
    def is_cube(self) -> bool:
        return "Cube" in self.glsl

    @property
    def slices(self) -> int:
        return max(self.layers, 1) * (6 if self.is_cube else 1)

    @property
    def axes(self) -> int:
        """Of a sample's coordinates, without the layer."""
        return 3 if self.is_cube else len(self.size)

    def level(self, number: int) -> list[int]:
        return [max(side >> number, 1) for side in self.size]

    def places(self, level: int) -> list[tuple[int, ...]]:
        slices = [self.slices] if self.layers or self.is_cube else []
        return list(product(*map(range, self.level(level) + slices)))

    def declare(self, texels: Format, levels: int, rng: random.Random) -> str:
        sides = join(f"{key} {side}" for key, side in zip(["WIDTH", "HEIGHT", "DEPTH"], self.size))
        layers = f" LAYERS {self.layers}" if self.layers else ""
        count = sum(len(self.places(level)) for level in range(levels))
        return (f"IMAGE image FORMAT {texels.name} MIP_LEVELS {levels} "
                f"DIM_{self.glsl.removesuffix('Array').upper()} {sides}{layers} DATA\n"
                f"{texels.data(rng, count)}\nEND\n")


PLANE = Shape("2D", (13, 6))
SHAPES = [Shape("1D", (77,)), PLANE, Shape("3D", (9, 4, 6)), Shape("Cube", (4, 4)),
          Shape("1DArray", (16,), 5), Shape("2DArray", (8, 11), 3), Shape("CubeArray", (6, 6), 2)]
LEVELS = 3


def join(values: Iterator[object] | list[float]) -> str:
    return " ".join(map(str, values))


def swizzle(count: int) -> str:
    return "xyzw"[:count]


def pad(values: list[float] | tuple[int, ...]) -> list[float]:
    return [*values, 0, 0, 0, 0][:4]


@dataclass
class Pass:
    """A dispatch, whose lanes each have `at`, `extra`, `across` and `down` from `inputs`."""

    declaration: str
    bound_as: str
    statement: str
    base_level: int = 0


@dataclass
class Case:
    name: str
    texels: Format
    tolerance: float
    resources: str
    inputs: list[list[float]]  # for each lane, up to 16 numbers
    passes: list[Pass] = field(default_factory=list)

    def script(self) -> str:
        scalar = {"": "float", "u": "uint32", "i": "int32"}[self.texels.prefix]
        inputs = join(number for lane in self.inputs for number in (lane + [0] * 16)[:16])
        text = (f"#!amber\n{self.resources}"
                f"BUFFER inputs DATA_TYPE vec4<float> DATA\n{inputs}\nEND\n"
                f"BUFFER out DATA_TYPE vec4<{scalar}> SIZE {LANES} FILL 0\n")
        for number, step in enumerate(self.passes):
            level = f" BASE_MIP_LEVEL {step.base_level}" if step.base_level else ""
            text += f"""SHADER compute s{number} GLSL
#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = {LANES}) in;
layout(binding = 0) buffer Inputs {{ vec4 inputs[]; }};
layout(binding = 1) buffer Out {{ {self.texels.prefix}vec4 results[]; }};
layout(binding = 2) {step.declaration} image;
void main() {{
    uint i = gl_LocalInvocationIndex;
    vec4 at = inputs[4 * i], extra = inputs[4 * i + 1];
    vec4 across = inputs[4 * i + 2], down = inputs[4 * i + 3];
    {step.statement};
}}
END
PIPELINE compute p{number}
  ATTACH s{number}
  BIND BUFFER inputs AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 1
  BIND BUFFER image AS {step.bound_as} DESCRIPTOR_SET 0 BINDING 2{level}
END
RUN p{number} 1 1 1
"""
        return text


# ---- By integer coordinates ----

def place(shape: Shape) -> str:
    count = len(shape.places(0)[0])
    return f"{'int' if count == 1 else f'ivec{count}'}(at.{swizzle(count)})"


def fetch_pass(texels: Format, shape: Shape, base_level: int = 0) -> Pass:
    return Pass(f"uniform {texels.prefix}texture{shape.glsl}", "sampled_image",
                f"results[i] = texelFetch(image, {place(shape)}, int(extra.x))", base_level)


def fetch(name: str, texels: Format, shape: Shape, base_level: int) -> Case:
    rng = random.Random(name)
    levels = [rng.randrange(base_level, LEVELS) for _ in range(LANES)]
    inputs = [pad(rng.choice(shape.places(level))) + [level - base_level] for level in levels]
    return Case(name, texels, texels.tolerance("exact"), shape.declare(texels, LEVELS, rng), inputs,
                [fetch_pass(texels, shape, base_level)])


def store(name: str, texels: Format, shape: Shape) -> Case:
    """Stores to 64 places, and fetches from them."""
    rng = random.Random(name)
    inputs = [pad(at) + pad([]) + texels.colour(rng) for at in rng.sample(shape.places(0), LANES)]
    writing = Pass(f"uniform writeonly {texels.prefix}image{shape.glsl}", "storage_image",
                   f"imageStore(image, {place(shape)}, {texels.prefix}vec4(across))")
    return Case(name, texels, texels.tolerance("store"), shape.declare(texels, 1, rng), inputs,
                [writing, fetch_pass(texels, shape)])


def atomic(name: str, texels: Format, shape: Shape, operation: str) -> Case:
    """Gives what the atomic returns, and what a second dispatch loads."""
    rng = random.Random(name)
    inputs = [pad(at) + [rng.randint(0, 1 << 24)] for at in rng.sample(shape.places(0), LANES)]
    number = f"{texels.prefix.strip('i')}int(extra.x) * 253"
    if operation == "CompSwap":
        number = f"imageLoad(image, {place(shape)}).x + int(i & 1), {number}"
    declaration = f"layout(r32{texels.prefix.strip('i')}i) uniform {texels.prefix}image{shape.glsl}"
    statements = [f"results[i].x = imageAtomic{operation}(image, {place(shape)}, {number})",
                  f"results[i].yzw = imageLoad(image, {place(shape)}).xyw"]
    return Case(name, texels, 0, shape.declare(texels, 1, rng), inputs,
                [Pass(declaration, "storage_image", statement) for statement in statements])


def query(name: str, shape: Shape, base_level: int) -> Case:
    """All lanes ask about one level: lavapipe answers for the first lane's."""
    rng, texels = random.Random(name), Format("R8_SINT")
    count = len(shape.size) + (shape.layers > 0)
    statement = (f"results[i].{swizzle(count)} = textureSize(image, int(at.x));"
                 "results[i].w = textureQueryLevels(image)")
    return Case(name, texels, 0, shape.declare(texels, LEVELS, rng),
                [[1]] * LANES,
                [Pass(f"uniform itexture{shape.glsl}", "sampled_image", statement, base_level)])


def texel_buffer(name: str, texels: Format, stores: bool) -> Case:
    rng = random.Random(name)
    inputs = [pad([at]) + texels.colour(rng) for at in rng.sample(range(100), LANES)]
    writing = Pass(f"uniform writeonly {texels.prefix}imageBuffer", "storage_texel_buffer",
                   f"imageStore(image, int(at.x), {texels.prefix}vec4(extra))")
    reading = Pass(f"uniform {texels.prefix}textureBuffer", "uniform_texel_buffer",
                   "results[i] = texelFetch(image, int(at.x) + textureSize(image) - 100)")
    return Case(name, texels, texels.tolerance("store" if stores else "exact"),
                f"BUFFER image DATA_TYPE {texels.name} DATA\n{texels.data(rng, 100)}\nEND\n",
                inputs, [writing, reading][not stores:])


# ---- Through a sampler ----

def coordinate(rng: random.Random, side: int, least: float, most: float) -> float:
    """One that is in no level near the edge or the middle of a texel."""
    while True:
        value = round(rng.uniform(least, most), 4)
        if all(0.06 < 2 * value * max(side >> level, 1) % 1 < 0.94 for level in range(LEVELS)):
            return value


def sample_inputs(rng: random.Random, shape: Shape) -> list[float]:
    """A place; a level, a reference and an offset; and gradients for a whole level."""
    lod = rng.randint(-1, LEVELS) + rng.choice([0.125, 0.25, 0.75])
    across, down = [0.0] * 4, [0.0] * 4
    axis = rng.randrange(len(shape.size))
    step = rng.choice([-1, 1]) * 2.0 ** rng.choice([-1, 1, 2, 3]) / shape.size[axis]
    if shape.is_cube:
        major, length = rng.randrange(3), rng.choice([-2, -0.5, 1, 3])
        at = [(2 * coordinate(rng, shape.size[0], 0, 1) - 1) * length for _ in range(3)]
        at[major] = length
        axis, step = (major + 1 + axis) % 3, step * 2 * length
    else:
        at = [coordinate(rng, side, -1.3, 2.3) for side in shape.size]
    rng.choice([across, down])[axis] = step
    at += [rng.randint(-1, shape.layers) + rng.choice([-0.4, 0, 0.4])] if shape.layers else []
    return pad(at) + [lod, rng.random(), rng.randint(-8, 7), rng.randint(-8, 7)] + across + down


def sample_call(shape: Shape, operation: str) -> str | None:
    """None where GLSL has no such function."""
    count = shape.axes + (shape.layers > 0)
    at, axes = f"image, at.{swizzle(count)}", swizzle(shape.axes)
    gradients = f"across.{axes}, down.{axes}"
    offset = ["-3", "ivec2(5, -8)", "ivec3(-1, 7, 2)"][shape.axes - 1]
    gathers = len(shape.size) == 2
    with_reference = f"image, vec{max(count, 2) + 1}(at.{swizzle(max(count, 2))}, extra.y)"
    call, exists = {
        "zero": (f"texture({at})", True),
        "level": (f"textureLod({at}, extra.x)", True),
        "gradients": (f"textureGrad({at}, {gradients})", True),
        "offset": (f"textureLodOffset({at}, extra.x, {offset})", not shape.is_cube),
        "gradients-offset": (f"textureGradOffset({at}, {gradients}, {offset})", not shape.is_cube),
        "compare": (f"texture({at}, extra.y)" if count == 4 else f"texture({with_reference})",
                    shape.glsl != "3D"),
        "compare-offset": (f"textureGradOffset({with_reference}, {gradients}, {offset})",
                           shape.axes < 3),
        "gather": (f"textureGather({at}, {len(shape.glsl) % 4})", gathers),
        "gather-offset": (f"textureGatherOffset({at}, ivec2(extra.zw), 3)", shape.axes == 2),
        "gather-compare": (f"textureGather({at}, extra.y)", gathers),
    }[operation]
    return call if exists else None


def sample(name: str, texels: Format, shape: Shape, operation: str, settings: str,
           base_level: int = 0) -> Case:
    rng = random.Random(name)
    shadow = "Shadow" if "compare" in operation else ""
    blends = "linear" in settings and "gather" not in operation or \
        shape.is_cube and "gather" in operation
    step = Pass(f"uniform {texels.prefix}sampler{shape.glsl}{shadow}",
                "combined_image_sampler SAMPLER sampler",
                f"results[i] = {texels.prefix}vec4({sample_call(shape, operation)})", base_level)
    resources = f"{shape.declare(texels, LEVELS, rng)}SAMPLER sampler MAX_LOD 9 {settings}\n"
    return Case(name, texels, texels.tolerance("filter" if blends else "exact"), resources,
                [sample_inputs(rng, shape) for _ in range(LANES)], [step])


def addressing(mode: int, texels: Format, border: str) -> str:
    """Each axis gets another mode, so that none can stand in for another."""
    modes = (f"ADDRESS_MODE_{axis} {ADDRESS_MODES[(mode + i) % 5]}" for i, axis in enumerate("UVW"))
    return f"{join(modes)} BORDER_COLOR {'int' if texels.prefix else 'float'}_{border}"


def format_cases() -> Iterator[Case]:
    for texels in map(Format, FORMATS):
        name, is_depth = texels.name, texels.name[0] in "DS"
        is_encoded = "SRGB" in name or name.startswith("E5")
        yield fetch(f"fetch-{name}", texels, PLANE, 0)
        filters = "" if texels.prefix else "MAG_FILTER linear"
        yield sample(f"sample-{name}", texels, PLANE, "level",
                     f"{filters} {addressing(3, texels, 'opaque_black')}")
        if not is_encoded and not is_depth:
            yield store(f"store-{name}", texels, PLANE)
        if not is_encoded and not is_depth and "PACK16" not in name:
            yield texel_buffer(f"buffer-fetch-{name}", texels, False)
            yield texel_buffer(f"buffer-store-{name}", texels, True)


def shape_cases(shape: Shape) -> Iterator[Case]:
    for base_level in 0, 1:
        yield query(f"query-{shape.glsl}-{base_level}", shape, base_level)
        if not shape.is_cube:
            yield fetch(f"fetch-{shape.glsl}-{base_level}", Format("R16G16_UINT"), shape,
                        base_level)
    if not shape.is_cube:
        yield store(f"store-{shape.glsl}", Format("R8G8B8A8_SINT"), shape)
    for operation, name in product(ATOMICS, ["R32_UINT", "R32_SINT"]):
        yield atomic(f"atomic-{shape.glsl}-{operation}-{name}", Format(name), shape, operation)
    for label, settings, base_level in [("limits", "MIN_LOD 0.625 MAX_LOD 1.375", 0),
                                        ("bias", "LOD_BIAS -0.625", 0), ("base", "", 1)]:
        yield sample(f"lod-{shape.glsl}-{label}", Format(FILTERED[0]), shape, "level",
                     f"MIN_FILTER linear MIPMAP_MODE linear {settings}", base_level)


def sampler_cases(shape: Shape) -> Iterator[Case]:
    colours, depths = cycle(FILTERED), cycle(["D32_SFLOAT", "D16_UNORM"])
    gathered, comparisons = cycle([*FILTERED, "R8G8B8A8_UINT", "R16G16_SINT"]), cycle(COMPARISONS)
    borders = cycle(["transparent_black", "opaque_black", "opaque_white"])
    operations = ["zero", "level", "gradients", "offset", "gradients-offset", "compare",
                  "compare-offset", "gather", "gather-offset", "gather-compare"]
    for operation, mag, minify, mip, mode in product(operations, *[FILTERS] * 3, range(5)):
        has_one_level = operation in ("zero", "compare") or "gather" in operation
        if not sample_call(shape, operation) or has_one_level and "linear" in (minify, mip):
            continue
        is_unblended = "gather" in operation and mag == "nearest" and not shape.is_cube
        choices = depths if "compare" in operation else gathered if is_unblended else colours
        texels = Format(next(choices))
        settings = (f"MAG_FILTER {mag} MIN_FILTER {minify} MIPMAP_MODE {mip} "
                    f"{addressing(mode, texels, next(borders))}")
        if "compare" in operation:
            settings += f" COMPARE on COMPARE_OP {next(comparisons)}"
        yield sample(f"{operation}-{shape.glsl}-{mag}-{minify}-{mip}-{ADDRESS_MODES[mode]}", texels,
                     shape, operation, settings)


def unnormalized_cases() -> Iterator[Case]:
    for shape, kind, mode in product(SHAPES[:2], FILTERS, ADDRESS_MODES[2:4]):
        case = sample(f"unnormalized-{shape.glsl}-{kind}-{mode}", Format(FILTERED[0]), shape,
                      "zero", f"UNNORMALIZED_COORDS MAG_FILTER {kind} MIN_FILTER {kind} "
                      f"ADDRESS_MODE_U {mode} ADDRESS_MODE_V {mode}", LEVELS - 1)
        for lane in case.inputs:
            lane[:len(shape.size)] = [at * side for at, side in zip(lane, shape.level(LEVELS - 1))]
        yield case


def all_cases() -> Iterator[Case]:
    yield from format_cases()
    yield from unnormalized_cases()
    for shape in SHAPES:
        yield from shape_cases(shape)
        yield from sampler_cases(shape)
