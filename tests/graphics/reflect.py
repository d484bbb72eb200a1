"""What a script must bind for a SPIR-V module, by the names that glslang leaves in it."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NAME, MEMBER_NAME, CONSTANT, SPEC_CONSTANT, VARIABLE, DECORATE, MEMBER_DECORATE = (
    5, 6, 43, 50, 59, 71, 72)
(INT, FLOAT, VECTOR, MATRIX, IMAGE, SAMPLER, SAMPLED_IMAGE, ARRAY, RUNTIME_ARRAY, STRUCT, _,
 POINTER) = range(21, 33)
BUFFER_BLOCK, ARRAY_STRIDE, MATRIX_STRIDE, LOCATION, BINDING, SET, OFFSET = 3, 6, 7, 30, 33, 34, 35
UNIFORM_CONSTANT, INPUT, UNIFORM, OUTPUT, PUSH_CONSTANT, STORAGE_BUFFER = 0, 1, 2, 3, 9, 12


@dataclass
class Field:
    """A scalar, vector or matrix in a block. `index` is its place in the innermost array."""
    name: str
    offset: int
    index: int
    is_float: bool
    rows: int
    columns: int = 1
    column_stride: int = 0


@dataclass
class Variable:
    name: str
    storage: int
    type: int  # of one element, if it is an array
    count: int
    decorations: dict[int, int]


def string(words: tuple[int, ...]) -> str:
    return struct.pack(f"{len(words)}I", *words).split(b"\0")[0].decode()


def instructions(path: Path) -> Iterator[tuple[int, tuple[int, ...]]]:
    words = tuple(word for word, in struct.iter_unpack("I", path.read_bytes()))
    at = 5
    while at < len(words):
        yield words[at] & 0xFFFF, words[at + 1:at + (words[at] >> 16)]
        at += words[at] >> 16


class Module:
    def __init__(self, path: Path):
        # Members are keyed by their structure and index.
        self.names: dict[object, str] = defaultdict(str)
        self.decorations: dict[object, dict[int, int]] = defaultdict(dict)
        self.types: dict[int, tuple[int, ...]] = {}
        self.constants: dict[int, int] = {}
        self.variables: list[Variable] = []
        for opcode, operands in instructions(path):
            self.read(opcode, operands)

    def read(self, opcode: int, operands: tuple[int, ...]) -> None:
        if opcode == NAME:
            self.names[operands[0]] = string(operands[1:])
        elif opcode == MEMBER_NAME:
            self.names[operands[:2]] = string(operands[2:])
        elif opcode == DECORATE:
            self.decorations[operands[0]][operands[1]] = operands[-1]
        elif opcode == MEMBER_DECORATE:
            self.decorations[operands[:2]][operands[2]] = operands[-1]
        elif opcode in (CONSTANT, SPEC_CONSTANT):
            self.constants[operands[1]] = operands[2]
        elif INT <= opcode <= POINTER:
            self.types[operands[0]] = (opcode, *operands[1:])
        elif opcode == VARIABLE:
            pointee, count = self.types[operands[0]][2], 1
            if self.types.get(pointee, (0,))[0] in (ARRAY, RUNTIME_ARRAY):
                pointee, count = self.types[pointee][1], self.length(pointee)
            self.variables.append(Variable(self.names[operands[1]], operands[2], pointee, count,
                                           self.decorations[operands[1]]))

    def length(self, array: int) -> int:
        return self.constants[self.types[array][2]] if self.types[array][0] == ARRAY else 8

    def located(self, storage: int) -> list[Variable]:
        return [v for v in self.variables if v.storage == storage and LOCATION in v.decorations]

    def fields(self, type_id: int, name: str = "", offset: int = 0, index: int = 0,
               column_stride: int = 0) -> Iterator[Field]:
        kind, *operands = self.types[type_id]
        if kind == STRUCT:
            for i, member in enumerate(operands):
                given = self.decorations[type_id, i]
                yield from self.fields(member, self.names[type_id, i], offset + given[OFFSET],
                                       index, given.get(MATRIX_STRIDE, 0))
        elif kind in (ARRAY, RUNTIME_ARRAY):
            stride = self.decorations[type_id][ARRAY_STRIDE]
            for i in range(self.length(type_id)):
                yield from self.fields(operands[0], name, offset + i * stride, i, column_stride)
        elif kind == MATRIX:
            yield Field(name, offset, index, True, self.types[operands[0]][2], operands[1],
                        column_stride)
        elif kind == VECTOR:
            yield Field(name, offset, index, self.types[operands[0]][0] == FLOAT, operands[1])
        else:
            yield Field(name, offset, index, kind == FLOAT, 1)
