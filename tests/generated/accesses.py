#!/usr/bin/env python3
"""Compare dense runs of loads, stores and atomics with a model of memory.

Each lane works on a few neighbouring bytes of its own, through views of several widths. That is
where forwarding, dead stores, merging and scheduling have to keep accesses in order.
"""

import random

import harness

LANES, BYTES, VARIABLES = 3, 32, 4  # the bytes are each lane's, in each memory
PROGRAMS = 150  # in one round
WORD = 2 ** 32

# A view's memory, and the bytes and the type of its elements.
VIEWS = {"words": ("buffer", 4, "uint"), "again": ("buffer", 4, "uint"),
         "halves": ("buffer", 2, "uint16_t"), "bytes": ("buffer", 1, "uint8_t"),
         "tile": ("shared", 4, "uint"), "own": ("private", 4, "uint")}

SHADER = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = {lanes}) in;
layout(binding = 0) buffer Words {{ uint words[]; }};
layout(binding = 0) buffer Again {{ uint again[]; }};
layout(binding = 0) buffer Halves {{ uint16_t halves[]; }};
layout(binding = 0) buffer Bytes {{ uint8_t bytes[]; }};
layout(binding = 1) writeonly buffer Results {{ uint results[]; }};
shared uint tile[{lanes} * {words}];
void main() {{
  uint lane = gl_LocalInvocationIndex, own[{words}], v0 = lane, v1 = 1, v2 = 2 + lane, v3 = 3;
  for (uint i = 0; i < {words}; i++)
    own[i] = tile[lane * {words} + i] = words[lane * {words} + i];
{body}
  uint sum = v0 * 29791 + v1 * 961 + v2 * 31 + v3;
  for (uint i = 0; i < {words}; i++)
    sum = (sum * 31 + own[i]) * 31 + tile[lane * {words} + i];
  results[lane] = sum;
}}
"""


class Lane:
    def __init__(self, number, start):
        self.v = [number, 1, 2 + number, 3]
        self.memories = {name: bytearray(start) for name in ("buffer", "shared", "private")}


class Place:
    """An element that is fixed, or moved by one bit of a variable."""

    def __init__(self, views, reach):
        self.view = random.choice(views)
        self.memory, self.size, self.type = VIEWS[self.view]
        self.index = random.randrange(min(reach, BYTES // self.size - 1))
        self.mover = random.randrange(VARIABLES) if random.random() < 0.1 else None

    def __str__(self):
        base = "" if self.memory == "private" else f"lane * {BYTES // self.size} + "
        moved = "" if self.mover is None else f" + (v{self.mover} & 1)"
        return f"{self.view}[{base}{self.index}{moved}]"

    def span(self, lane):
        first = (self.index + (0 if self.mover is None else lane.v[self.mover] & 1)) * self.size
        return slice(first, first + self.size)

    def load(self, lane):
        return int.from_bytes(lane.memories[self.memory][self.span(lane)], "little")

    def store(self, lane, value):
        value = (value % 256 ** self.size).to_bytes(self.size, "little")
        lane.memories[self.memory][self.span(lane)] = value


def access(place):
    """A statement's text, and what it does to a lane."""
    k, constant = random.randrange(VARIABLES), random.getrandbits(31)

    def load(lane):
        lane.v[k] = (lane.v[k] * 3 + place.load(lane)) % WORD

    def add(lane):
        place.store(lane, place.load(lane) + lane.v[k])

    choices = 3 * [(f"v{k} = v{k} * 3 + uint({place});", load)] + [
        (f"{place} = {place.type}(v{k} + {constant}u);",
         lambda lane: place.store(lane, lane.v[k] + constant)),
        (f"{place} = {place.type}(v{k});", lambda lane: place.store(lane, lane.v[k])),
        (f"{place} = {place.type}(uint({place}) + v{k});", add)]
    if place.size == 4 and place.memory != "private" and random.random() < 0.3:
        choices.append((f"atomicAdd({place}, v{k});", add))
    return random.choice(choices)


def statement(views, reach, depth):
    if depth == 2 or random.random() < 0.9:
        return access(Place(views, reach))
    text, run = block(views, reach, depth + 1)
    k, count = random.randrange(VARIABLES), random.randint(2, 3)
    return random.choice([
        (f"if ((v{k} & 2) != 0) {{\n{text}\n}}", lambda lane: lane.v[k] & 2 and run(lane)),
        (f"[[dont_unroll]] for (uint i{depth} = 0; i{depth} < {count}; i{depth}++) {{\n{text}\n}}",
         lambda lane: [run(lane) for _ in range(count)])])


def block(views, reach, depth):
    parts = [statement(views, reach, depth) for _ in range(random.randint(2, 5 if depth else 30))]
    return "\n".join(text for text, _ in parts), lambda lane: [run(lane) for _, run in parts]


def words_of(memory):
    return [int.from_bytes(memory[at:at + 4], "little") for at in range(0, len(memory), 4)]


def digest(lane):
    total = 0
    pairs = zip(words_of(lane.memories["private"]), words_of(lane.memories["shared"]))
    for value in [*lane.v, *(word for pair in pairs for word in pair)]:
        total = (total * 31 + value) % WORD
    return total


def make_script():
    views = random.sample(sorted(VIEWS), random.choice((1, 1, 2, 3)))
    text, run = block(views, random.choice((2, 4, 8)), 0)
    starts = [random.randbytes(BYTES) for _ in range(LANES)]
    lanes = [Lane(number, start) for number, start in enumerate(starts)]
    for lane in lanes:
        run(lane)
    after = words_of(b"".join(lane.memories["buffer"] for lane in lanes))
    shader = SHADER.format(lanes=LANES, words=BYTES // 4, body=text)
    buffers = {"data": f"uint32 DATA {harness.listing(words_of(b''.join(starts)))} END",
               "results": f"uint32 SIZE {LANES} FILL 0"}
    return harness.script(shader, buffers, 1, [
        f"EXPECT data IDX 0 EQ {harness.listing(after)}",
        f"EXPECT results IDX 0 EQ {harness.listing(map(digest, lanes))}"])


def scripts(rounds):
    for number in range(PROGRAMS * rounds):
        yield f"accesses-{number}", make_script()


if __name__ == "__main__":
    harness.main(__doc__, scripts)
