"""The AmberScript in which real shaders draw the scene of scene.py, in one pass or several."""

import re
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import reflect
import scene
from reflect import Module, Variable

SIZE = 96
COLOURS, FLOATS, DEPTHS = "R8G8B8A8_UNORM", "R32G32B32A32_SFLOAT", "D32_SFLOAT"
DIM_3D, DIM_CUBE, DIM_SUBPASS = 2, 3, 6

SAMPLERS = """SAMPLER smooth MAG_FILTER linear MIN_FILTER linear MIPMAP_MODE linear MAX_LOD 16
SAMPLER nearest ADDRESS_MODE_U clamp_to_edge ADDRESS_MODE_V clamp_to_edge"""


@dataclass
class Pass:
    """Images are named, and a pass reads those that an earlier one drew, by their bindings."""
    vertex: str
    fragment: str
    targets: dict[str, str] = field(default_factory=lambda: {"frame": COLOURS})
    reads: dict[int, str] = field(default_factory=dict)
    specialization: str = ""


def listing(values: Iterable[float]) -> str:
    return " ".join(f"{value:.7g}" if isinstance(value, float) else str(int(value))
                    for value in values)


def block_words(blocks: list[tuple[Module, Variable]], has_view: bool) -> list[int]:
    """Each stage may declare its own part of a block. The first has the last word."""
    words: dict[int, int] = {}
    for module, variable in reversed(blocks):
        for member in module.fields(variable.type):
            columns = scene.uniform_value(member, has_view)[:member.columns]
            for column, values in enumerate(columns):
                for row, value in enumerate(values[:member.rows]):
                    words[(member.offset + column * member.column_stride) // 4 + row] = (
                        struct.unpack("I", struct.pack("f", value))[0] if member.is_float
                        else int(value))
    return [words.get(i, 0) for i in range(max(words) // 4 * 4 + 4)]


class PassWriter:
    """Gathers the lines of one pipeline, and those that must come before it."""

    def __init__(self, name: str, drawn: Pass, reflected: Path):
        self.name, self.drawn = name, drawn
        self.vertex = Module(reflected / f"{drawn.vertex}.vert.spv")
        self.fragment = Module(reflected / f"{drawn.fragment}.frag.spv")
        self.before: list[str] = []
        self.body: list[str] = []

    def declare(self, keyword: str, rest: str) -> str:
        name = f"{self.name}_{len(self.before)}"
        self.before.append(f"{keyword} {name} {rest}")
        return name

    def buffer(self, data_type: str, values: Iterable[float]) -> str:
        return self.declare("BUFFER", f"DATA_TYPE {data_type} DATA {listing(values)} END")

    def bind_attributes(self) -> None:
        for variable in self.vertex.located(reflect.INPUT):
            shape = next(self.vertex.fields(variable.type))
            channels = "R32G32B32A32"[:3 * shape.rows]
            values = scene.attribute_values(variable.name, shape.rows)
            buffer = (self.buffer(f"{channels}_SFLOAT", values) if shape.is_float
                      else self.buffer(f"{channels}_SINT", map(int, values)))
            self.body.append(
                f"VERTEX_DATA {buffer} LOCATION {variable.decorations[reflect.LOCATION]}")

    def texture(self, dim: int, is_array: bool, levels: int, seed: int) -> str:
        side = scene.TEXTURE_SIZE
        if dim == DIM_SUBPASS:
            return self.declare("IMAGE", f"FORMAT {COLOURS} DIM_2D WIDTH {SIZE} HEIGHT {SIZE} "
                                f"SERIES_FROM {seed} INC_BY 65")
        shape = {DIM_3D: "3D", DIM_CUBE: "CUBE"}.get(dim, "2D") + f" WIDTH {side} HEIGHT {side}"
        shape += f" DEPTH {side}" if dim == DIM_3D else " LAYERS 2" * is_array
        slices = (6 if dim == DIM_CUBE else 1) * (1 + is_array)
        texels = listing(scene.texels(seed, levels, slices, dim == DIM_3D))
        return self.declare("IMAGE",
                            f"FORMAT {COLOURS} MIP_LEVELS {levels} DIM_{shape} DATA {texels} END")

    def opaque_binding(self, module: Module, variable: Variable) -> str:
        binding = variable.decorations[reflect.BINDING]
        kind, *operands = module.types[variable.type]
        if kind == reflect.SAMPLER:
            return "SAMPLER_ARRAY" + " smooth" * variable.count
        if binding in self.drawn.reads:
            return f"BUFFER {self.drawn.reads[binding]} AS combined_image_sampler SAMPLER nearest"
        is_combined = kind == reflect.SAMPLED_IMAGE
        _, dim, _, is_array, *_ = module.types[operands[0]][1:] if is_combined else operands
        # These are sampled where lanes have parted, which is sound only with one level.
        levels = 1 if re.search("[Ss]hadow|Ramp", variable.name) else scene.TEXTURE_LEVELS
        images = [self.texture(dim, bool(is_array), levels, binding + i)
                  for i in range(variable.count)]
        use = ("combined_image_sampler SAMPLER smooth" if is_combined
               else "input_attachment" if dim == DIM_SUBPASS else "sampled_image")
        return f"BUFFER_ARRAY {' '.join(images)} AS {use}"

    def bind_resources(self) -> None:
        places: dict[str, list[tuple[Module, Variable]]] = {}
        for module in (self.vertex, self.fragment):
            for variable in module.variables:
                given = variable.decorations
                if variable.storage == reflect.PUSH_CONSTANT:
                    places.setdefault("", []).append((module, variable))
                elif reflect.BINDING in given:
                    place = f"DESCRIPTOR_SET {given[reflect.SET]} BINDING {given[reflect.BINDING]}"
                    places.setdefault(place, []).append((module, variable))
        has_view = any(name in ("view", "viewMatrix") for name in self.vertex.names.values())
        for place, users in places.items():
            module, variable = users[0]
            if variable.storage == reflect.UNIFORM_CONSTANT:
                self.body.append(f"BIND {self.opaque_binding(module, variable)} {place}")
                continue
            is_storage = (variable.storage == reflect.STORAGE_BUFFER
                          or reflect.BUFFER_BLOCK in module.decorations[variable.type])
            use = "push_constant" if not place else "storage" if is_storage else "uniform"
            buffer = self.buffer("uint32", block_words(users, has_view))
            self.body.append(f"BIND BUFFER {buffer} AS {use} {place}")

    def bind_targets(self) -> None:
        """Alpha is kept only in floats, since many samples leave it undefined."""
        targets = self.drawn.targets
        if DEPTHS not in targets.values():
            targets = targets | {f"{self.name}_depth": DEPTHS}
        channels = {variable.decorations[reflect.LOCATION]:
                    next(self.fragment.fields(variable.type)).rows
                    for variable in self.fragment.located(reflect.OUTPUT)}
        for location, (name, texel) in enumerate(targets.items()):
            self.before.append(f"BUFFER {name} FORMAT {texel}")
            mask = (1 << min(channels.get(location, 0), 4 if texel == FLOATS else 3)) - 1
            self.body.append(f"BIND BUFFER {name} AS " + (
                "depth_stencil" if texel == DEPTHS
                else f"color LOCATION {location} WRITE_MASK {mask}"))

    def draw(self) -> str:
        if not self.vertex.located(reflect.INPUT):
            return "TRIANGLE_LIST START_IDX 0 COUNT 3"
        self.body.append(f"INDEX_DATA {self.buffer('uint16', scene.mesh()[1])}")
        return f"{'POINT' if 'particle' in self.drawn.vertex else 'TRIANGLE'}_LIST INDEXED"

    def lines(self, modules: Path) -> Iterator[str]:
        name = self.name
        self.bind_attributes()
        self.bind_resources()
        self.bind_targets()
        draw = self.draw()
        for stage, file in (("vertex", f"{self.drawn.vertex}.vert"),
                            ("fragment", f"{self.drawn.fragment}.frag")):
            yield f'SHADER {stage} {name}_{stage} SPIRV-BIN FILE "{modules / file}.spv"'
        yield from self.before
        yield f"PIPELINE graphics {name}\nATTACH {name}_vertex"
        yield f"ATTACH {name}_fragment {self.drawn.specialization}\nFRAMEBUFFER_SIZE {SIZE} {SIZE}"
        yield "DEPTH\nTEST on\nWRITE on\nCOMPARE_OP less_or_equal\nEND"
        yield from self.body
        yield f"END\nCLEAR_COLOR {name} 20 30 60 255\nCLEAR {name}\nRUN {name} DRAW_ARRAY AS {draw}"


def script(passes: list[Pass], reflected: Path, modules: Path) -> str:
    """The modules of every language have the interface of those in `reflected`."""
    lines = [line for index, drawn in enumerate(passes)
             for line in PassWriter(f"pass{index}", drawn, reflected).lines(modules)]
    return "\n".join(["#!amber", SAMPLERS, *lines, ""])
