"""One scene for any real shader to draw: a ball over a floor, a camera, lights and textures.

Attributes and uniforms get their values by the names that SaschaWillems' samples give them.
"""

import functools
import math
import random
from collections.abc import Iterator, Sequence

from reflect import Field

Vector = Sequence[float]
Matrix = list[list[float]]  # of columns

EYE, LIGHT = (1.2, -1.9, 3.0), (-2.5, -4.0, 2.0)  # y points down
NEAR, FAR = 0.5, 16.0
TEXTURE_SIZE, TEXTURE_LEVELS = 16, 5


# ---- Matrices ----

def dot(a: Vector, b: Vector) -> float:
    return sum(x * y for x, y in zip(a, b))


def cross(a: Vector, b: Vector) -> Vector:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def unit(a: Vector) -> Vector:
    return [x / math.hypot(*a) for x in a]


def product(a: Matrix, b: Matrix) -> Matrix:
    return [[dot(row, column) for row in zip(*a)] for column in b]


def turned(angle: float, shift: float = 0) -> Matrix:
    cos, sin = math.cos(angle), math.sin(angle)
    return [[cos, 0, -sin, 0], [0, 1, 0, 0], [sin, 0, cos, 0], [shift, 0, 0, 1]]


def view_from(eye: Vector) -> Matrix:
    back = unit(eye)
    right = unit(cross((0, 1, 0), back))
    axes = [right, cross(back, right), back]
    return [*([*column, 0] for column in zip(*axes)), [*(-dot(axis, eye) for axis in axes), 1]]


PROJECTION: Matrix = [[1.8, 0, 0, 0], [0, 1.8, 0, 0], [0, 0, FAR / (NEAR - FAR), -1],
                      [0, 0, NEAR * FAR / (NEAR - FAR), 0]]
VIEW = view_from(EYE)
LIGHT_SPACE = product(PROJECTION, view_from(LIGHT))

# The shadow map is drawn a little too deep, as a depth bias would do it.
BIASED_LIGHT_SPACE = product([[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0.004, 1]],
                             LIGHT_SPACE)


# ---- Uniforms ----

def hemisphere_point(index: int) -> Vector:
    chance = random.Random(index)
    direction = unit([chance.uniform(-1, 1), chance.uniform(-1, 1), chance.uniform(0.2, 1)])
    return [x * chance.uniform(0.2, 1) for x in direction]


def light(index: int) -> Vector:
    return [3 * math.cos(1.1 * index), -2.5, 3 * math.sin(1.1 * index), 1]


NUMBERS: dict[str, Vector] = {
    "camPos": EYE, "cameraPos": EYE, "viewPos": EYE, "objPos": (0.1, 0, 0),
    "lightPos": (*LIGHT, 1), "lightpos": (*LIGHT, 1), "lightDir": unit([-x for x in LIGHT]),
    "zNear": [NEAR], "nearPlane": [NEAR], "zFar": [FAR], "farPlane": [FAR],
    "r": [1], "g": [0.76], "b": [0.33], "exposure": [2.5], "gamma": [2.2], "radius": [6],
    "heightScale": [0.1], "parallaxBias": [-0.02], "numLayers": [12], "mappingMode": [4],
    "ssao": [1], "ssaoBlur": [1], "useShadows": [1], "numSamples": [8], "visible": [1],
    "deltaPhi": [1], "deltaTheta": [0.5], "translate": (0, 0), "range": (0.1, 0.9),
    "cascadeSplits": (-2, -3, -4, -FAR), "screendim": (64, 64), "viewportDim": (64, 64),
    "pointSize": [6], "outlineWidth": [0.05], "instancePos": (0, 0, 0, 0),
}


def matrix_value(field: Field, has_view: bool) -> Matrix:
    name, model = field.name.lower(), turned(0, 0.3 * field.index)
    if name in ("lightspace", "cascadeviewprojmat"):
        return LIGHT_SPACE
    if name == "depthmvp":
        return BIASED_LIGHT_SPACE
    if name == "mvp":
        return product(PROJECTION, VIEW)
    if name.startswith("projection"):
        return PROJECTION
    if name.startswith(("view", "modelview")) or (name == "model" and not has_view):
        return product(VIEW, model)
    return turned(0.3 * field.index)


def uniform_value(field: Field, has_view: bool) -> Matrix:
    """Without a view matrix, a sample's model matrix holds the camera too."""
    if field.columns > 1:
        return matrix_value(field, has_view)
    if field.name == "samples":
        value = hemisphere_point(field.index)
    elif field.name == "lights" or (field.name == "position" and field.rows == 4):
        value = light(field.index)
    else:
        value = NUMBERS.get(field.name, (0.4, 0.7, 0.9, 1) if field.is_float else ())
    return [[*value, 0, 0, 0, 0]]


# ---- The mesh ----

def vertex(position: Vector, normal: Vector, tangent: Vector, u: float,
           v: float) -> dict[str, Vector]:
    return {"pos": [*position, 1], "normal": normal, "tangent": [*tangent, 1], "uv": (u, v),
            "texcoord": (u, v), "color": (0.4 + 0.6 * u, 0.9 - 0.5 * v, 0.7, 1),
            "jointindices": (0, 1, 2, 0), "jointweights": (1 - v, v / 2, v / 2, 0),
            "textureindex": [int(3 * u)], "size": [0.2], "type": [u > 0.5]}


def on_ball(u: float, v: float) -> dict[str, Vector]:
    around, down = 2 * math.pi * u, math.pi * v
    normal = (math.sin(down) * math.cos(around), -math.cos(down), math.sin(down) * math.sin(around))
    return vertex([0.9 * x for x in normal], normal, (-math.sin(around), 0, math.cos(around)), u, v)


def on_floor(u: float, v: float) -> dict[str, Vector]:
    """One corner is behind the eye, so that it is clipped."""
    return vertex((7 * u - 3, 0.8, 7 * v - 3), (0, -1, 0), (1, 0, 0), u, v)


@functools.cache
def mesh() -> tuple[list[dict[str, Vector]], list[int]]:
    vertices: list[dict[str, Vector]] = []
    indices = []
    for surface, columns, rows in ((on_floor, 2, 2), (on_ball, 14, 9)):
        for row in range(rows):
            for column in range(columns):
                first = len(vertices) + row * (columns + 1) + column
                indices += [first + i for i in (0, 1, columns + 1, 1, columns + 2, columns + 1)]
        vertices += [surface(column / columns, row / rows)
                     for row in range(rows + 1) for column in range(columns + 1)]
    return vertices, indices


def attribute_values(name: str, rows: int) -> Iterator[float]:
    otherwise = (0, 0, 0, 0) if name == "instancePos" else (0.8, 0.3, 0.5, 1)
    for each in mesh()[0]:
        yield from [*each.get(name.lower().removeprefix("in"), otherwise), 0, 0][:rows]


# ---- Textures ----

def texels(seed: int, levels: int, slices: int, is_volume: bool) -> Iterator[int]:
    """Waves that tile, and pass for a normal map. Each level is darker, so the choice shows."""
    for level in range(levels):
        size = TEXTURE_SIZE >> level
        for layer in range(size if is_volume else slices):
            for y in range(size):
                for x in range(size):
                    s, t = (4 * math.pi * (at + 0.5) / size + seed + layer for at in (x, y))
                    waves = (math.sin(s), math.sin(t), 1.3 + math.cos(s + t) / 3,
                             1.6 * math.sin(s) * math.cos(t))
                    yield from (round(128 + (70 * wave if level < 2 else 0) - 10 * level)
                                for wave in waves)
