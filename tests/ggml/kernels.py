"""What ggml's kernels are given, and what they must compute, in double precision."""

import math
import random
import statistics
from collections.abc import Iterator, Sequence

from script import Dispatch, Tensor, as_float32, noise

EPSILON = 1e-5
UNUSED = Tensor([1], lambda _: 0.0)


def blocks(count: int, block: int) -> int:
    return -(-count // block)


def dot(a: Sequence[float], b: Sequence[float]) -> float:
    return math.fsum(x * y for x, y in zip(a, b, strict=True))


def fast_divisor(divisor: int) -> tuple[int, int]:
    """The kernels divide by (mulhi(n, multiplier) + n) >> shift."""
    shift = (divisor - 1).bit_length()
    return (2**32 * (2**shift - divisor)) // divisor + 1, shift


def index_divisors(shape: Sequence[int]) -> list[int]:
    multipliers, shifts = zip(*(fast_divisor(math.prod(shape[:axes])) for axes in (3, 2, 1)))
    return [*multipliers, shifts[0] | shifts[1] << 8 | shifts[2] << 16]


def unary_push(source: Tensor, parameter: float = 0.0, strides: Sequence[int] = ()) -> list[float]:
    """The result has the source's shape. `strides` replaces the source's."""
    layouts = [*source.shape, *(strides or source.strides), *source.shape, *source.strides]
    parameters = [parameter, 0.0, 0.0, 0.0]
    return [len(source.values), *layouts, 0, *parameters, *index_divisors(source.shape) * 2]


def binary_push(a: Tensor, b: Tensor, result: Tensor, parameter: float = 0.0) -> list[float]:
    layouts = [n for tensor in (a, b, result) for n in tensor.shape + tensor.strides]
    return [len(result.values), *layouts, 0, parameter, 0.0, 0]


def matmul(m: int, n: int, k: int, tile: str, aligned: bool = False) -> Dispatch:
    """Two batches of B share one A."""
    ids = (0, 1, 2, 4, 5, 6, 7, 8, 10)  # lanes; block m, n; warp m, n, steps; lane m, n; warp size
    sizes = {
        "small": (64, 32, 32, 32, 32, 2, 2, 2, 64),
        "medium": (256, 64, 64, 32, 32, 2, 4, 2, 64),
        "default": (128, 64, 64, 32, 32, 2, 4, 2, 32),
    }[tile]
    a, b = noise(k, m), noise(k, n, 2)
    product = Tensor((m, n, 2), lambda i, j, batch: dot(a.row(i), b.row(j, batch)))
    push = [m, n, k, k, k, m, m * k, n * k, m * n, 0, 2, k, 1, 2, 2, 1]
    groups = (blocks(m, sizes[1]), blocks(n, sizes[2]), 2)
    constants = {**dict(zip(ids, sizes)), 11: int(aligned)}
    return Dispatch(
        "matmul_f32_f32_fp32", groups, push, {0: a, 1: b}, 2, product.values, 1e-4, constants
    )


def mul_mat_vec(columns: int, rows: int, vectors: int) -> Dispatch:
    """Adds a bias too."""
    lanes, rows_per_group = 64, 2
    a, b, bias = noise(columns, rows), noise(columns, vectors), noise(rows, vectors)
    product = Tensor((rows, vectors), lambda i, j: dot(a.row(i), b.row(j)) + bias[i, j])
    push = [columns, columns, columns, rows, columns * rows, columns, rows, 1, 0, 1, 1, 1, 1]
    return Dispatch(
        "mul_mat_vec_f32_f32_f32", (blocks(rows, rows_per_group), 1, 1), push,
        {0: a, 1: b, 3: bias, 4: UNUSED}, 2, product.values, 2e-4,
        {0: lanes, 1: rows_per_group, 2: vectors},
    )


def soft_max(columns: int, lanes: int) -> Dispatch:
    """With a mask, which each of the three heads scales by its own slope (ALiBi)."""
    scale, base_low, base_high, low_heads = 0.75, 0.5, 0.25, 2
    source, mask = noise(columns, 2, 3, limit=4), noise(columns, 2, limit=2)

    def reference(row: list[float], token: int, head: int, _: int) -> list[float]:
        low = head < low_heads
        slope = base_low ** (head + 1) if low else base_high ** (2 * (head - low_heads) + 1)
        weights = [math.exp(x * scale + slope * m) for x, m in zip(row, mask.row(token))]
        total = math.fsum(weights)
        return [weight / total for weight in weights]

    expected = source.map_rows(reference)
    push = [columns, 2, *source.shape[:3], *mask.shape[2:], *mask.strides[1:]]
    return Dispatch(
        "soft_max_f32", (6, 1, 1), [*push, scale, 8.0, base_low, base_high, low_heads, 6, 0],
        {0: source, 1: mask, 2: UNUSED}, 3, expected, max(expected) * 1e-5, {0: lanes},
    )


def rms_norm(columns: int, weighted: bool) -> Dispatch:
    source, weights = noise(columns, 3, 2), noise(columns)

    def reference(row: list[float], *_: int) -> list[float]:
        scale = 1 / math.sqrt(dot(row, row) / columns + EPSILON)
        return [x * scale * (w if weighted else 1) for x, w in zip(row, weights.values)]

    return Dispatch(
        "rms_norm_f32", (3, 2, 1), binary_push(source, weights, source, EPSILON),
        {0: source, 1: weights}, 2, source.map_rows(reference), 1e-5, {1: int(weighted), 3: 512},
    )


def standardized(row: list[float], *_: int) -> list[float]:
    mean, variance = statistics.fmean(row), statistics.pvariance(row)
    return [(x - mean) / math.sqrt(variance + EPSILON) for x in row]


def norm() -> Dispatch:
    source = noise(700, 3, 2)
    push = unary_push(source, EPSILON)
    expected = source.map_rows(standardized)
    return Dispatch("norm_f32", (6, 1, 1), push, {0: source}, 1, expected, 1e-5)


def group_norm() -> Dispatch:
    source = noise(1100, 2)
    push = [1100, 0, EPSILON, 0.0, 0.0, 0.0]
    expected = source.map_rows(standardized)
    return Dispatch("group_norm_f32", (2, 1, 1), push, {0: source}, 1, expected, 1e-5)


def argsort(columns: int, descending: bool) -> Dispatch:
    source, levels = noise(columns, 3), (columns - 1).bit_length()
    order = source.map_rows(
        lambda row, *_: sorted(range(columns), key=row.__getitem__, reverse=descending)
    )
    push = [columns, 2**levels, levels, 3, int(descending), 0, 0, 0, 0]
    constants = {0: 2**levels, 1: levels}
    return Dispatch("argsort_f32", (1, 2, 1), push, {0: source}, 2, order, 0, constants)


def argmax() -> Dispatch:
    source = noise(333, 5)
    expected = source.map_rows(lambda row, *_: [row.index(max(row))])
    push = [333, 5, 0.0, 0.0, 0.0, 0.0]
    return Dispatch("argmax_f32", (6, 1, 1), push, {0: source}, 1, expected, 0, {0: 64})


def sum_rows() -> Dispatch:
    source = noise(150, 3, 2, 2)
    expected = source.map_rows(lambda row, *_: [math.fsum(row) * 0.5])
    push = [*source.shape[:3], *source.strides[1:], 1, 3, 6, 0.5, 0]
    push += [*fast_divisor(6), *fast_divisor(3)]
    return Dispatch("sum_rows_f32", (12, 1, 1), push, {0: source}, 1, expected, 1e-5, {0: 64})


def add() -> Dispatch:
    """The second operand repeats along every axis."""
    a, b = noise(18, 6, 5, 2), noise(9, 2)
    total = Tensor(a.shape, lambda *index: as_float32(a[index] + b[index]))
    groups = (1, blocks(len(total.values), 512), 1)
    push = binary_push(a, b, total)
    return Dispatch("add_f32_f32_f32", groups, push, {0: a, 1: b}, 2, total.values)


def gelu() -> Dispatch:
    source = noise(37, 5, 3, 2, limit=5)
    slope = math.sqrt(2 / math.pi)
    expected = [x / 2 * (1 + math.tanh(slope * (x + 0.044715 * x**3))) for x in source.values]
    return Dispatch("gelu_f32", (3, 1, 1), unary_push(source), {0: source}, 1, expected, 1e-5)


def get_rows() -> Dispatch:
    source = noise(70, 9, 2)
    rows = Tensor((5, 2), lambda *_: random.randrange(9))
    result = Tensor((70, 5, 2), lambda i, j, batch: source[i, int(rows[j, batch]), batch])
    push = binary_push(source, rows, result)
    return Dispatch("get_rows_f32_f32", (1, 3, 2), push, {0: source, 1: rows}, 2, result.values)


def transpose() -> Dispatch:
    source = noise(45, 70, 2)
    result = Tensor((70, 45, 2), lambda i, j, batch: source[j, i, batch])
    push = unary_push(result, strides=[45, 1, *source.strides[2:]])
    return Dispatch("cpy_transpose_32", (2, 2, 1), push, {0: source}, 1, result.values)


def count_equal() -> Dispatch:
    a, b = (Tensor([1300], lambda _: random.randrange(3)) for _ in range(2))
    count = sum(x == y for x, y in zip(a.values, b.values))
    push = [1300, 0, 0.0, 0.0, 0.0, 0.0]
    return Dispatch("count_equal_i32", (3, 1, 1), push, {0: a, 1: b}, 2, [count], 0, {0: 64}, 0)


def pool(average: bool) -> Dispatch:
    """Windows of 3 by 3 at steps of 2, with a border of 1."""
    source = noise(21, 13, 3)

    def reference(x: int, y: int, channel: int) -> float:
        window = [
            source[i, j, channel]
            for i in range(max(2 * x - 1, 0), min(2 * x + 2, 21))
            for j in range(max(2 * y - 1, 0), min(2 * y + 2, 13))
        ]
        return math.fsum(window) / 9 if average else max(window)

    result = Tensor((11, 7, 3), reference)
    push = [21, 13, *result.shape[:3], len(result.values), int(average), 3, 3, 2, 2, 1, 1]
    return Dispatch("pool2d_f32", (1, 1, 1), push, {0: source}, 1, result.values, 1e-6, {0: 512})


def timestep_embedding() -> Dispatch:
    """Vulkan promises sine and cosine only to 2^-11, and only within a turn."""
    half, period = 40, 10000
    steps = noise(3, limit=3)
    expected: list[float] = []
    for step in steps.values:
        angles = [step * period ** (-i / half) for i in range(half)]
        expected += [*map(math.cos, angles), *map(math.sin, angles), 0.0]
    push = [2 * half + 1, 2 * half + 1, period]
    return Dispatch("timestep_embedding_f32", (1, 3, 1), push, {0: steps}, 1, expected, 2**-11)


def dispatches() -> Iterator[Dispatch]:
    random.seed(1)
    yield matmul(45, 37, 51, "small")
    yield matmul(70, 67, 45, "medium")
    yield matmul(70, 33, 35, "default")
    yield matmul(64, 64, 96, "medium", aligned=True)
    yield mul_mat_vec(1795, 7, 1)
    yield mul_mat_vec(1800, 5, 3)
    # These two have a copy of their body for each range of row lengths.
    for columns, lanes in (50, 64), (100, 64), (333, 64), (1100, 64), (2200, 64), (1500, 512):
        yield soft_max(columns, lanes)
    for columns, weighted in (100, False), (1000, True), (2500, True):
        yield rms_norm(columns, weighted)
    yield from (argsort(200, False), argsort(128, True), pool(False), pool(True))
    yield from (norm(), group_norm(), argmax(), sum_rows(), add(), gelu(), get_rows(), transpose())
    yield from (count_equal(), timestep_embedding())
