"""Tensors, and one dispatch of a ggml kernel as an AmberScript test."""

import itertools
import math
import random
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Index = tuple[int, ...]

UNWRITTEN = -777


def as_float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


class Tensor:
    """Contiguous and four-dimensional. As in ggml, the first index varies fastest."""

    def __init__(self, shape: Sequence[int], element: Callable[..., float]) -> None:
        """`element` takes as many indices as `shape` has."""
        self.shape = [*shape, 1, 1, 1][:4]
        self.strides = [math.prod(self.shape[:axis]) for axis in range(4)]
        self.values = [element(*index[: len(shape)]) for index in self.indices()]

    def indices(self) -> Iterator[Index]:
        return (index[::-1] for index in itertools.product(*map(range, self.shape[::-1])))

    def offset(self, index: Index) -> int:
        """An index past the end repeats the tensor, which is how ggml broadcasts."""
        return sum(i % size * stride for i, size, stride in zip(index, self.shape, self.strides))

    def __getitem__(self, index: Index) -> float:
        return self.values[self.offset(index)]

    def row(self, *index: int) -> list[float]:
        start = self.offset((0, *index))
        return self.values[start:start + self.shape[0]]

    def map_rows(self, function: Callable[..., Sequence[float]]) -> list[float]:
        """Joins function(row, i1, i2, i3) of all rows."""
        starts = (index[1:] for index in self.indices() if index[0] == 0)
        return [value for index in starts for value in function(self.row(*index), *index)]


def noise(*shape: int, limit: float = 1.0) -> Tensor:
    return Tensor(shape, lambda *_: as_float32(random.uniform(-limit, limit)))


def word(value: float) -> int:
    """A push constant: its Python type says whether the shader reads an integer or a float."""
    return value if isinstance(value, int) else int(struct.unpack("I", struct.pack("f", value))[0])


def data_type(values: Sequence[float]) -> str:
    return "int32" if all(isinstance(value, int) for value in values) else "float"


def listing(values: Sequence[float]) -> str:
    return " ".join(f"{value:.9g}" for value in values)


@dataclass
class Dispatch:
    module: str
    groups: tuple[int, int, int]
    push: Sequence[float]
    inputs: dict[int, Tensor]  # by binding
    output_binding: int
    expected: Sequence[float]
    tolerance: float = 0  # absolute
    constants: dict[int, int] = field(default_factory=dict)  # by specialization id
    output_start: int = UNWRITTEN

    def script(self, modules: Path) -> str:
        """The output has one more element than the result, and that must stay as it was."""
        expected = [*self.expected, self.output_start]
        buffers = {binding: f"input{binding}" for binding in self.inputs}
        buffers[self.output_binding] = "output"
        constants = (f" SPECIALIZE {id} AS uint32 {value}" for id, value in self.constants.items())
        tolerance = f" TOLERANCE {self.tolerance:.9f}" if self.tolerance else ""
        lines = [
            "#!amber",
            f'SHADER compute kernel SPIRV-BIN FILE "{modules / self.module}.spv"',
            f"BUFFER push DATA_TYPE uint32 DATA {' '.join(str(word(v)) for v in self.push)} END",
            *(
                f"BUFFER {buffers[binding]} DATA_TYPE {data_type(tensor.values)}"
                f" DATA {listing(tensor.values)} END"
                for binding, tensor in self.inputs.items()
            ),
            f"BUFFER output DATA_TYPE {data_type(expected)}"
            f" SIZE {len(expected)} FILL {self.output_start}",
            "PIPELINE compute pipeline",
            f"  ATTACH kernel{''.join(constants)}",
            "  BIND BUFFER push AS push_constant",
            *(
                f"  BIND BUFFER {name} AS storage DESCRIPTOR_SET 0 BINDING {binding}"
                for binding, name in buffers.items()
            ),
            "END",
            f"RUN pipeline {' '.join(map(str, self.groups))}",
            f"EXPECT output IDX 0{tolerance} EQ {listing(expected)}",
        ]
        return "\n".join(lines) + "\n"
