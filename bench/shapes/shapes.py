"""The shapes. Each takes a count of its repeated part, and its size is in line with that count.

In all of them x differs between lanes, y is the same in all until a divergent branch sets it, and
everything that is computed reaches the output.
"""
import sys
from typing import Callable

from .program import Expression, If, Loop, Program, Set, Statement, Switch
from .spirv import Module

Shape = Callable[[int], Program]
HALF = 2**31

sys.setrecursionlimit(20000)  # for the deepest nests


def stirred(value: Expression, other: Expression, k: int) -> Expression:
    return ("add", ("mul", value, 0x9E3779B1 + 2 * (k % 16)), other)


def uniform_input(k: int) -> Expression:
    """There are few, since each stays live once it is loaded, and that is another shape."""
    return ("input", k % 8)


def fetched(value: Expression) -> Expression:
    return ("input", ("shift", value, 24))


def work(k: int) -> list[Statement]:
    """It loads, so that a branch around it stays a branch."""
    return [Set("x", stirred("x", fetched(("xor", "x", "y")), k))]


def tested(k: int) -> Expression:
    """Uniform and divergent in turn."""
    return "x" if k % 2 else ("xor", "y", uniform_input(k // 2))


def one_block(count: int) -> Program:
    """Eight chains of loads and arithmetic, which feed each other."""
    chains = [f"chain{k}" for k in range(8)]
    body: list[Statement] = [Set(name, ("add", "x", k)) for k, name in enumerate(chains)]
    for k in range(count):
        body += [Set("y", stirred("y", uniform_input(k), k)),
                 Set(chains[k % 8], stirred(chains[k % 8], fetched(chains[(k + 3) % 8]), k)),
                 Set("x", ("xor", ("add", "x", "y"), chains[k % 8]))]
    return [body]


def many_blocks(count: int) -> Program:
    """Ifs and short loops, one after another. Each sets a variable that a later one reads."""
    body: list[Statement] = [Set("v0", "x")]
    for k in range(count):
        name = f"v{k + 1}"
        body += [Set("y", stirred("y", 1, k)), Set(name, "y")]
        if k % 6 < 4:
            body.append(If(tested(k), HALF, work(k), [Set(name, fetched(f"v{k}"))]))
        else:
            body.append(Loop("i", ("shift", tested(k), 30), [*work(k), Set(name, "x")]))
        body.append(Set("x", ("xor", "x", ("add", f"v{k}", name))))
    return [body]


def nest(count: int, wrap: Callable[[int, list[Statement]], Statement]) -> Program:
    """Each level keeps a value of its own across all that is inside it."""
    body = work(0)
    for k in range(count):
        before = [Set(f"kept{k}", stirred(tested(k), "y", k)), *work(k), *work(k + 1), *work(k + 2)]
        after = [*work(k), *work(k + 3), *work(k + 4), *work(k + 5),
                 Set("x", ("xor", "x", f"kept{k}"))]
        body = [*before, wrap(k, body), *after]
    return [body]


def nested_ifs(count: int) -> Program:
    return nest(count, lambda k, inside: If(f"kept{k}", 0xF8000000, inside, work(k)))


def nested_loops(count: int) -> Program:
    """Most go round once, and one in eight twice."""
    def trips(k: int) -> Expression:
        return ("shift", ("add", ("and", f"kept{k}", 7), 9), 3)
    return nest(count, lambda k, inside: Loop(f"i{k}", trips(k), inside))


def many_values(count: int) -> Program:
    """Values that are all live at once, across a run of ifs that grows with them.

    One in eight is uniform. One in sixteen is a variable that one of the ifs may change.
    """
    names = [f"v{k}" if k % 16 == 1 else f"%{k}" for k in range(count)]
    body: list[Statement] = [Set("%x", stirred("x", "y", 0)), Set("%y", "y")]
    last = {True: "%y", False: "%x"}
    for k, name in enumerate(names):
        uniform = k % 8 == 0
        body.append(Set(name, ("mul" if k % 3 else "xor", last[uniform], "%y" if k % 2 else 77)))
        last[uniform] = name
    for k in range(count // 16):
        changed = names[16 * k + 1]
        body.append(If(tested(k), HALF, [Set(changed, fetched(changed))]))
    body.append(Set("%sum0", "x"))
    for k, name in enumerate(reversed(names)):
        body.append(Set(f"%sum{k + 1}", ("xor" if k % 2 else "sub", f"%sum{k}", name)))
    return [[*body, Set("x", f"%sum{count}")]]


def wide_switch(count: int) -> Program:
    """A uniform switch and a divergent one."""
    def cases() -> list[list[Statement]]:
        return [[*work(k), Set("y", ("add", "y", k))] for k in range(count)]
    return [[Switch(("mod", "y", count + 1), cases()),
             Switch(("mod", "x", count + 1), cases()),
             Set("x", ("xor", "x", "y"))]]


def many_calls(count: int) -> Program:
    """As many functions, which branch and call a common one, each called twice."""
    program: Program = [work(0)]
    body: list[Statement] = []
    for k in range(count):
        program.append([If(tested(k), HALF, [Set("x", ("call", 0, "x", "y"))]),
                        Set("x", stirred("x", "y", k))])
        body += [Set("x", ("call", k + 1, "x", "y")), Set("y", stirred("y", 1, k)),
                 Set("x", ("call", k // 2 + 1, "x", "y"))]
    return [*program, body]


SHAPES: dict[str, Shape] = {
    shape.__name__.replace("_", "-"): shape
    for shape in (one_block, many_blocks, nested_ifs, nested_loops, many_values, wide_switch,
                  many_calls)}


def sized(shape: Shape, instructions: int) -> Program:
    """The program of a shape that has about so many SPIR-V instructions."""
    def size(count: int) -> int:
        return len(Module(shape(count)).instructions)

    count = 64
    for _ in range(4):
        count = max(1, round(count * instructions / size(count)))
    return shape(count)
