#!/usr/bin/env python3
"""Runs random fragment shaders, each with derivatives, a loop and a demote, against their meaning.

Two triangles share an edge, so helper lanes lie on pixels that another quad shades. Derivatives
stand only where a quad's lanes are all together, and so every pixel has one right answer.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import fragment_tree as tree
from fragment_tree import HEIGHT, WIDTH, Expression, Quad, Statement, binary, variable

RUNNER = Path(os.environ.get("GCNC_BIN", Path(__file__).parents[2] / "build" / "bin"), "gcnc-run")
DEFAULT_FLAGS = ["-verify-each", "-O2", "--also=-O0 --stages=separate --seed=1",
                 "--also=-max-sgprs=32 -max-vgprs=12 --seed=2"]

# No edge goes through the centre of a pixel.
TRIANGLES = [((0, 0), (0, HEIGHT), (WIDTH, 0)), ((0, HEIGHT), (WIDTH - 4, HEIGHT), (WIDTH, 0))]

# How widely a value is the same.
DRAW, QUAD, LANE = range(3)
WRITABLE = {QUAD: ["q0", "q1"], LANE: ["v0", "v1", "v2"]}
START = [tree.assign(name, value) for name, value in {
    "pixel": binary(binary(variable("y"), "*", WIDTH), "+", variable("x")),
    "q0": binary(binary(variable("x"), ">>", 1), "+", binary(variable("y"), "|", 1)),
    "q1": binary(variable("tag"), "^", binary(variable("x"), ">>", 2)),
    "v0": binary(binary(variable("pixel"), "*", variable("pixel")), ">>", 2),
    "v1": binary(binary(variable("x"), "*", variable("y")), "+", variable("push.x")),
    "v2": binary(binary(variable("pixel"), "*", variable("push.y")), ">>", 3),
    "seen": tree.constant(0),
    **{f"array[{i}]": binary(variable("pixel"), "+", i) for i in range(4)}}.items()]
RESULTS = [binary(variable("v0"), "^", variable("q0")), binary(variable("v1"), "+", variable("q1")),
           binary(variable("v2"), "^", tree.element(variable("v0"))), variable("seen")]
FINISH = [tree.assign(f"colour.{name}", value) for name, value in zip("xyzw", RESULTS)]


@dataclass(frozen=True)
class Place:
    """What may stand at a place in the program."""
    is_whole: bool = True  # a quad's lanes all get here, or none does
    parting: frozenset[str] = frozenset()  # the jumps that only some of a quad may take
    jumps: tuple[str, ...] = ("discard", "return")
    counters: tuple[tuple[str, int], ...] = ()
    in_function: bool = False
    depth: int = 0

    def within(self, spread: int) -> "Place":
        return replace(self, is_whole=self.is_whole and spread != LANE, depth=self.depth + 1)


class Generator(random.Random):
    def __init__(self, seed: int):
        super().__init__(seed)
        self.functions: list[str] = []
        self.budget = self.loops = 0

    def leaf(self, place: Place, spread: int) -> Expression:
        names = ["push.x", "push.y", *(name for name, wide in place.counters if wide <= spread)]
        if spread >= QUAD:
            names += ["tag", *WRITABLE[QUAD] * 2]
        if spread == LANE:
            names += ["x", "y", *WRITABLE[LANE] * 5]
            if self.random() < 0.1:
                return tree.interpolated(self.choice("xy"), self.choice([0, 0, -1, 1]))
        return variable(self.choice(names))

    def across_quad(self, place: Place, spread: int, depth: int) -> Expression:
        of, kind = self.expression(place, LANE, depth), self.random()
        if spread == QUAD or kind < 0.15:
            if self.random() < 0.3:
                return tree.quad_broadcast(of, self.randrange(4))
            first, second = self.sample("xy", 2)
            precision = self.choice(["", "Coarse", "Fine"])
            return tree.derivative([f"dFd{first}Fine", f"dFd{second}{precision}"], of)
        if kind < 0.35:
            return tree.sample(self.expression(place, QUAD, depth), self.randrange(2))
        if kind < 0.45:
            return tree.quad_swap(self.choice(["Horizontal", "Vertical", "Diagonal"]), of)
        return tree.derivative([self.choice(["dFdxFine", "dFdyFine", "fwidthFine"])], of)

    def expression(self, place: Place, spread: int, depth: int = 2) -> Expression:
        kind, depth = self.random(), depth - 1
        if depth < 0:
            return self.leaf(place, spread)
        if kind < 0.35 and place.is_whole and spread != DRAW:
            return self.across_quad(place, spread, depth)
        if kind < 0.42:
            index = self.expression(place, spread, depth)
            is_private = spread == LANE and self.random() < 0.6
            return tree.element(index) if is_private else tree.table_entry(index)
        if kind < 0.5:
            return tree.select(self.test(place, spread, 0), self.leaf(place, spread),
                               self.expression(place.within(spread), spread, depth))
        a = self.expression(place, spread, depth)
        if kind < 0.65:
            return binary(a, self.choice(["*", ">>", "+"]), self.choice([1, 3, 5, 7]))
        return binary(a, self.choice("+-*^^+"), self.expression(place, spread, depth))

    def test(self, place: Place, spread: int, depth: int = 1, one_in: int = 2) -> Expression:
        bits = binary(self.expression(place, spread, depth), ">>", self.randrange(3))
        test = binary(binary(bits, "&", one_in - 1), "==", self.randrange(one_in))
        if spread == LANE and self.random() < 0.1:
            sign = self.choice(["&&", "||", "!="]) if one_in == 2 else "&&"
            return binary(test, sign, tree.IS_HELPER)
        return test

    def spread(self) -> int:
        return self.choice([DRAW, QUAD, QUAD, LANE, LANE])

    def assignment(self, place: Place) -> Statement:
        if self.random() < 0.12:
            return tree.assign_element(self.leaf(place, LANE), self.expression(place, LANE))
        spread = QUAD if place.is_whole and self.random() < 0.25 else LANE
        name = self.choice(WRITABLE[spread])
        return tree.assign(name, binary(binary(variable(name), "*", 3), self.choice("+^"),
                                        self.expression(place, spread)))

    def demote(self, place: Place) -> Statement:
        test = self.test(place, self.choice([QUAD, LANE, LANE, LANE]), one_in=self.choice([4, 8]))
        return tree.branch(test, tree.block([tree.DEMOTE]))

    def jump(self, place: Place) -> Statement:
        keywords = [word for word in place.jumps if place.is_whole or word in place.parting]
        if not keywords:
            return self.demote(place)
        keyword = self.choice(keywords + [w for w in keywords if w in ("break", "continue")] * 2)
        spread = LANE if keyword in place.parting else QUAD
        before = FINISH if keyword == "return" and not place.in_function else []
        if self.random() < 0.3:
            before = [self.choice([tree.DEMOTE, self.assignment(place.within(spread))]), *before]
        return tree.branch(self.test(place, spread, one_in=4 if keyword != "discard" else 8),
                           tree.block([*before, tree.jump(keyword)]))

    def branch(self, place: Place) -> Statement:
        spread = self.spread()
        sides = [self.block(place.within(spread)) for _ in range(self.randint(1, 2))]
        return tree.branch(self.test(place, spread), *sides)

    def loop(self, place: Place) -> Statement:
        spread = self.spread()
        self.loops += 1
        counter, inner = f"i{self.loops}", place.within(spread)
        own = {"break", "continue"}
        inner = replace(inner, jumps=("discard", "return", "break", "continue"),
                        parting=place.parting - own if inner.is_whole else place.parting | own,
                        counters=(*place.counters, (counter, spread if inner.is_whole else LANE)))
        limit = binary(self.expression(place.within(spread), spread, 1), "&", 3)
        test = binary(variable(counter), "<", binary(limit, "+", 1))
        if spread == LANE and self.random() < 0.2:
            test = binary(test, "&&", tree.IS_LIVE)
        return tree.loop(counter, test, self.block(inner))

    def call(self, place: Place) -> Statement:
        parting = place.parting & {"discard"} | (set() if place.is_whole else {"return"})
        body = self.block(Place(place.is_whole, parting, in_function=True, depth=place.depth + 1))
        name = f"f{len(self.functions)}"
        self.functions.append(f"void {name}() {body.text}")
        once = Statement(f"{name}();", tree.catching("return", body).run)
        return tree.block([once, once]) if self.random() < 0.4 else once

    def access(self, place: Place) -> Statement:
        return tree.access(self.choice(["store", "atomic", "total"]),
                           self.expression(place, self.choice([DRAW, LANE, LANE]), 1))

    def block(self, place: Place, least: int = 1) -> Statement:
        makers = [self.assignment, self.demote, self.jump, self.access, self.branch, self.loop,
                  self.call]
        statements = []
        for _ in range(self.randint(least, least + 2)):
            self.budget -= 1
            nests = self.budget > 0 and place.depth < 3
            weights = [6, 2, 2 if place.depth else 0.5, 2, 2 * nests, 4 * nests, nests]
            statements.append(self.choices(makers, weights)[0](place))
        return tree.block(statements)

    def program(self) -> tuple[str, Statement]:
        """After the last derivative, any lane may leave by itself."""
        while True:
            self.functions, self.budget = [], self.randint(5, 12)
            parts = [self.block(Place(), 3)]
            if self.random() < 0.4:
                self.budget = 3
                parts.append(self.block(Place(False, frozenset({"discard", "return"}))))
            main = tree.block([*START, *parts, *FINISH])
            functions = "\n".join(self.functions)
            if all(word in functions + main.text for word in ("dFd", "for (", "demote")):
                return functions, main


def covers(triangle: tuple[tuple[int, int], ...], x: float, y: float) -> bool:
    return all((bx - ax) * (y - ay) < (by - ay) * (x - ax)
               for (ax, ay), (bx, by) in zip(triangle, triangle[1:] + triangle[:1]))


def evaluate(main: Statement, table: list[int]) -> tuple[list[int], list[int]]:
    """Returns the picture and the memory. The push constants are the start of the table."""
    picture, memory = [0] * (4 * WIDTH * HEIGHT), [0] * (WIDTH * HEIGHT + 1)
    for tag, triangle in enumerate(TRIANGLES):
        for left, top in ((x, y) for y in range(0, HEIGHT, 2) for x in range(0, WIDTH, 2)):
            xs, ys = [left, left + 1] * 2, [top, top, top + 1, top + 1]
            helpers = {i for i in tree.LANES if not covers(triangle, xs[i] + 0.5, ys[i] + 0.5)}
            if len(helpers) == 4:
                continue
            quad = Quad({"x": xs, "y": ys, "tag": [tag] * 4, "push.x": table[:1] * 4,
                         "push.y": table[1:2] * 4}, helpers, memory, table)
            main.run(quad, set(tree.LANES))
            for lane in set(tree.LANES) - quad.helpers:
                at = 4 * quad.variables["pixel"][lane]
                picture[at:at + 4] = (quad.variables[f"colour.{name}"][lane] for name in "xyzw")
    return picture, memory


TEMPLATE = """#!amber
SHADER vertex corners GLSL
#version 450
layout(location = 0) in vec2 corner;
layout(location = 0) out vec2 place;
layout(location = 1) flat out uint tag;
layout(location = 2) noperspective out vec2 copy;
void main() {{
    gl_Position = vec4(corner / vec2({width}, {height}) * 2.0 - 1.0, 0, 1);
    place = copy = 4.0 * corner;
    tag = gl_VertexIndex / 3;
}}
END
SHADER fragment shader GLSL TARGET_ENV {environment}
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) in vec2 place;
layout(location = 1) flat in uint tag;
layout(location = 2) noperspective in vec2 copy;
layout(location = 0) out uvec4 colour;
layout(push_constant) uniform Push {{ uvec2 push; }};
layout(binding = 0) uniform Table {{ uvec4 table[8]; }};
layout(binding = 1) buffer Memory {{ uint words[{pixels}], total; }};
layout(binding = 2) uniform usampler2D levels;
uint x, y, pixel, q0, q1, v0, v1, v2, seen, array[4];
{functions}
void main() {{
    x = uint(gl_FragCoord.x);
    y = uint(gl_FragCoord.y);
{main}
}}
END
BUFFER vertices DATA_TYPE vec2<float> DATA {vertices} END
BUFFER table DATA_TYPE uint32 DATA {table} END
BUFFER memory DATA_TYPE uint32 SIZE {words} FILL 0
BUFFER frame FORMAT R32G32B32A32_UINT
IMAGE levels FORMAT R32_UINT MIP_LEVELS {levels} DIM_2D WIDTH {size} HEIGHT {size} \\
    SERIES_FROM 0 INC_BY 1
SAMPLER nearest MAX_LOD {levels}
PIPELINE graphics pipeline
  ATTACH corners
  ATTACH shader{optimization}
  FRAMEBUFFER_SIZE {width} {height}
  VERTEX_DATA vertices LOCATION 0
  BIND BUFFER frame AS color LOCATION 0
  BIND BUFFER table AS push_constant
  BIND BUFFER table AS uniform DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER memory AS storage DESCRIPTOR_SET 0 BINDING 1
  BIND BUFFER levels AS combined_image_sampler SAMPLER nearest DESCRIPTOR_SET 0 BINDING 2
END
RUN pipeline DRAW_ARRAY AS TRIANGLE_LIST
EXPECT frame IDX 0 EQ {picture}
EXPECT memory IDX 0 EQ {memory}
"""
OPTIMIZATION = """
  SHADER_OPTIMIZATION shader
    --merge-return --inline-entry-points-exhaustive --eliminate-dead-functions
    --private-to-local --ssa-rewrite
  END"""


def listing(values: Iterator[int] | list[int]) -> str:
    return " ".join(map(str, values))


def script(seed: int) -> str:
    generator = Generator(seed)
    functions, main = generator.program()
    table = [generator.randrange(1000) for _ in range(32)]
    picture, memory = evaluate(main, table)
    return TEMPLATE.format(
        width=WIDTH, height=HEIGHT, pixels=WIDTH * HEIGHT, words=len(memory), functions=functions,
        size=tree.TEXTURE_SIZE, levels=tree.TEXTURE_LEVELS,
        environment=generator.choice(["spv1.3", "spv1.6"]),
        optimization=OPTIMIZATION if generator.random() < 0.25 else "",
        main=main.text[2:-2],
        vertices=listing(at for triangle in TRIANGLES for corner in triangle for at in corner),
        table=listing(table), picture=listing(picture), memory=listing(memory))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="Other flags replace the usual ones of gcnc-run.")
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, help="the last seed")
    parser.add_argument("--keep", type=Path, help="write the scripts here, and leave them")
    args, flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        paths = [folder / f"{seed}.amber" for seed in range(args.first, args.last + 1)]
        for path in paths:
            path.write_text(script(int(path.stem)))
        return subprocess.run([RUNNER, *(flags or DEFAULT_FLAGS), *paths]).returncode


if __name__ == "__main__":
    sys.exit(main())
