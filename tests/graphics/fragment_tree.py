"""The parts of a random fragment shader. Each has its GLSL, and its meaning for one quad.

All values are 32-bit unsigned. Floats hold only small integers, so that nothing rounds.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field

WIDTH, HEIGHT, TEXTURE_SIZE, TEXTURE_LEVELS = 16, 8, 16, 4
MASK = 0xFFFFFFFF
LANES = range(4)

Values = list[int]  # one for each lane
Lanes = set[int]


@dataclass
class Quad:
    variables: dict[str, Values]
    helpers: Lanes
    memory: list[int]  # a word for each pixel, and then a total
    table: list[int]
    exits: dict[str, Lanes] = field(default_factory=dict)  # the lanes that have jumped, by keyword


@dataclass
class Expression:
    text: str
    values: Callable[[Quad], Values]


@dataclass
class Statement:
    text: str
    run: Callable[[Quad, Lanes], Lanes]  # returns the lanes that go on to the next statement


# ---- Expressions ----

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor, "|": operator.or_,
    "&": operator.and_, ">>": operator.rshift, "<": operator.lt, "==": operator.eq,
    "!=": operator.ne, "&&": operator.and_, "||": operator.or_}


def constant(value: int) -> Expression:
    return Expression(f"{value}u", lambda quad: [value] * 4)


def variable(name: str) -> Expression:
    return Expression(name, lambda quad: quad.variables[name])


def binary(a: Expression, sign: str, b: Expression | int) -> Expression:
    other, apply = constant(b) if isinstance(b, int) else b, OPERATORS[sign]
    return Expression(f"({a.text} {sign} {other.text})", lambda quad: [
        apply(x, y) & MASK for x, y in zip(a.values(quad), other.values(quad))])


def select(test: Expression, a: Expression, b: Expression) -> Expression:
    return Expression(f"({test.text} ? {a.text} : {b.text})", lambda quad: [
        x if holds else y
        for holds, x, y in zip(test.values(quad), a.values(quad), b.values(quad))])


def element(index: Expression) -> Expression:
    return Expression(f"array[{index.text} & 3u]", lambda quad: [
        quad.variables[f"array[{at & 3}]"][lane] for lane, at in enumerate(index.values(quad))])


def table_entry(index: Expression) -> Expression:
    return Expression(f"table[{index.text} & 7u].x",
                      lambda quad: [quad.table[4 * (at & 7)] for at in index.values(quad)])


IS_HELPER = Expression("helperInvocationEXT()",
                       lambda quad: [lane in quad.helpers for lane in LANES])
IS_LIVE = Expression("!helperInvocationEXT()",
                     lambda quad: [lane not in quad.helpers for lane in LANES])


def slope(values: Values, function: str) -> Values:
    if function.startswith("fwidth"):
        return [abs(x) + abs(y) for x, y in zip(slope(values, "dFdx"), slope(values, "dFdy"))]
    step = 1 if function.startswith("dFdx") else 2
    return [values[lane | step] - values[lane & ~step] for lane in LANES]


def derivative(functions: list[str], of: Expression) -> Expression:
    """The innermost function comes first. The others may be coarse if it makes no difference."""
    def values(quad: Quad) -> Values:
        result = [x & 1023 for x in of.values(quad)]
        for function in functions:
            result = slope(result, function)
        return [x & MASK for x in result]

    text = f"float({of.text} & 1023u)"
    for function in functions:
        text = f"{function}({text})"
    return Expression(f"uint(int({text}))", values)


def quad_swap(direction: str, of: Expression) -> Expression:
    step = ["Horizontal", "Vertical", "Diagonal"].index(direction) + 1
    return Expression(f"subgroupQuadSwap{direction}({of.text})",
                      lambda quad: [of.values(quad)[lane ^ step] for lane in LANES])


def quad_broadcast(of: Expression, lane: int) -> Expression:
    return Expression(f"subgroupQuadBroadcast({of.text}, {lane}u)",
                      lambda quad: [of.values(quad)[lane]] * 4)


def sample(zoom: Expression, bias: int) -> Expression:
    """`zoom` is the same in the whole quad, and picks the level. Each texel holds its number."""
    def texel(x: int, y: int, scale: int) -> int:
        level = scale + bias
        size = TEXTURE_SIZE >> level
        return (sum((TEXTURE_SIZE >> before) ** 2 for before in range(level))
                + (y >> bias) % size * size + (x >> bias) % size)

    scale = f"float(1u << ({zoom.text} & {3 - 2 * bias}u)) / {TEXTURE_SIZE}.0"
    text = f"texture(levels, gl_FragCoord.xy * {scale}{', 1.0' * bias}).x"
    return Expression(text, lambda quad: [
        texel(x, y, z & 3 - 2 * bias)
        for x, y, z in zip(quad.variables["x"], quad.variables["y"], zoom.values(quad))])


def interpolated(axis: str, quarters: int) -> Expression:
    """Both inputs count quarters of a pixel. lavapipe mixes up the two ways to read one input."""
    text = f"interpolateAtOffset(copy, vec2({quarters / 4}))" if quarters else "place"
    return Expression(f"uint(round({text}.{axis}))",
                      lambda quad: [4 * at + 2 + quarters for at in quad.variables[axis]])


# ---- Statements ----

def where(test: Expression, quad: Quad, lanes: Lanes) -> Lanes:
    values = test.values(quad)
    return {lane for lane in lanes if values[lane]}


def write(quad: Quad, name: str, values: Values, lanes: Lanes) -> Lanes:
    old = quad.variables.get(name, values)
    quad.variables[name] = [values[lane] if lane in lanes else old[lane] for lane in LANES]
    return lanes


def assign(name: str, value: Expression) -> Statement:
    return Statement(f"{name} = {value.text};",
                     lambda quad, lanes: write(quad, name, value.values(quad), lanes))


def assign_element(index: Expression, value: Expression) -> Statement:
    def run(quad: Quad, lanes: Lanes) -> Lanes:
        places, values = index.values(quad), value.values(quad)
        for lane in lanes:
            write(quad, f"array[{places[lane] & 3}]", values, {lane})
        return lanes

    return Statement(f"{element(index).text} = {value.text};", run)


def access(kind: str, value: Expression) -> Statement:
    """What a helper reads is undefined, so it goes only to `seen`, which feeds nothing else."""
    def run(quad: Quad, lanes: Lanes) -> Lanes:
        values, seen = value.values(quad), list(quad.variables["seen"])
        for lane in lanes - quad.helpers:
            at = -1 if kind == "total" else quad.variables["pixel"][lane]
            old = quad.memory[at]
            quad.memory[at] = values[lane] + (0 if kind == "store" else old) & MASK
            seen[lane] ^= old if kind == "atomic" else 0
        return write(quad, "seen", seen, lanes)

    form = {"store": "words[pixel] = {};", "atomic": "seen ^= atomicAdd(words[pixel], {});",
            "total": "atomicAdd(total, {});"}[kind]
    return Statement(form.format(value.text), run)


def jump(keyword: str) -> Statement:
    def run(quad: Quad, lanes: Lanes) -> Lanes:
        quad.exits[keyword] = quad.exits.get(keyword, set()) | lanes
        if keyword == "discard":
            quad.helpers |= lanes
        return set()

    return Statement(f"{keyword};", run)


def demote_lanes(quad: Quad, lanes: Lanes) -> Lanes:
    quad.helpers |= lanes
    return lanes


DEMOTE = Statement("demote;", demote_lanes)


def block(statements: list[Statement]) -> Statement:
    def run(quad: Quad, lanes: Lanes) -> Lanes:
        for statement in statements:
            lanes = lanes and statement.run(quad, lanes)
        return lanes

    lines = [line for statement in statements for line in statement.text.splitlines()]
    return Statement("{\n" + "".join(f"    {line}\n" for line in lines) + "}", run)


def catching(keyword: str, body: Statement) -> Statement:
    """The lanes that jump with `keyword` go on after the body."""
    def run(quad: Quad, lanes: Lanes) -> Lanes:
        outer = quad.exits.pop(keyword, set())
        lanes = body.run(quad, lanes) | quad.exits.pop(keyword, set())
        quad.exits[keyword] = outer
        return lanes

    return Statement(body.text, run)


def branch(test: Expression, then: Statement, otherwise: Statement | None = None) -> Statement:
    def run(quad: Quad, lanes: Lanes) -> Lanes:
        taken = where(test, quad, lanes)
        return then.run(quad, taken) | (otherwise or block([])).run(quad, lanes - taken)

    return Statement(f"if ({test.text}) {then.text}" + (f" else {otherwise.text}" if otherwise
                                                        else ""), run)


def loop(counter: str, test: Expression, body: Statement) -> Statement:
    step = assign(counter, binary(variable(counter), "+", 1))
    turn = catching("continue", body)

    def run(quad: Quad, lanes: Lanes) -> Lanes:
        left: Lanes = set()
        write(quad, counter, [0] * 4, lanes)
        while lanes:
            staying = where(test, quad, lanes)
            left |= lanes - staying
            lanes = step.run(quad, turn.run(quad, staying))
        return left

    return catching("break", Statement(
        f"for (uint {counter} = 0u; {test.text}; {counter}++) {body.text}", run))
