"""Random kernels whose functions are arbitrary graphs of blocks, and are never to be inlined.

A lane touches only its own words of the output, and every jump back tests a count of steps, so each
program has one right answer. Each has a loop with several entries, and a call.

An expression is a tuple of an operation, its type and its operands. A statement or a terminator is
a tuple of its kind and its parts. print_c.py says what each means.
"""

import random
from dataclasses import dataclass, field

LANES = 70  # a whole wave and a partial one
WORDS = 4  # in every array, and in each lane's part of the output
BITS = {"uint": 32, "ulong": 64}
MOST_STEPS = 14
STEPS = ("variable", "uint", "steps")


@dataclass
class Block:
    targets: list  # the first lies ahead
    predecessors: list = field(default_factory=list)
    dominators: set = field(default_factory=set)
    statements: list = field(default_factory=list)
    terminator: tuple = ()


@dataclass
class Function:
    name: str
    result: str
    parameters: dict  # name to type; `out` is a global pointer and `passed` a private one
    variables: dict = field(default_factory=dict)  # the parameters too, but for the pointers
    set_once: set = field(default_factory=set)  # those that are read only where that dominates
    blocks: dict = field(default_factory=dict)  # by number, ascending


def constant(kind, value):
    return ("constant", kind, value)


def masked(value, mask):
    return ("&", value[1], value, constant(value[1], mask))


def choose_edges(rng):
    count = rng.choice([1, 4, 6, 9, 14, 24])
    blocks = {0: Block([])}
    for number in range(count - 1):
        if number not in blocks or (number and rng.random() < 0.06):
            continue
        targets = blocks[number].targets
        targets.append(rng.randint(number + 1, min(number + 2, count - 1)))
        anywhere = [other for other in range(1, count) if other > number or other in blocks]
        targets += rng.choices(anywhere, k=rng.choice([0, 1, 1, 1, 1, 3]))
        for target in dict.fromkeys(targets):
            blocks.setdefault(target, Block([])).predecessors.append(number)
    return dict(sorted(blocks.items()))


def find_dominators(blocks):
    for number, block in blocks.items():
        block.dominators = set(blocks) if number else {0}
    for _ in blocks:
        for number, block in list(blocks.items())[1:]:
            above = (blocks[other].dominators for other in block.predecessors)
            block.dominators = set.intersection(*above) | {number}


def is_irreducible(function):
    """Whether a cycle is left without the edges that go to a dominator."""
    left = {
        number: set(block.targets) - block.dominators for number, block in function.blocks.items()
    }
    while ends := [number for number, targets in left.items() if not targets & left.keys()]:
        for number in ends:
            del left[number]
    return bool(left)


class Writer:
    """Fills in the blocks of one function."""

    def __init__(self, rng, function, callees):
        self.rng, self.function, self.callees = rng, function, callees
        self.arrays = ["out", "own"] + ["passed"] * ("passed" in function.parameters)
        self.readable = []

    def variable(self, name):
        return ("variable", self.function.variables[name], name)

    def leaf(self, kind):
        choice = self.rng.random()
        if choice < 0.15:
            return constant(kind, self.rng.getrandbits(self.rng.choice([3, BITS[kind]])))
        value = ("id", "uint") if choice < 0.25 else self.variable(self.rng.choice(self.readable))
        return value if value[1] == kind else ("convert", kind, value)

    def expression(self, kind, depth=2):
        choice = self.rng.random()
        if not depth or choice < 0.15:
            return self.leaf(kind)
        if choice < 0.25 and kind == "uint":
            return ("load", kind, self.rng.choice(self.arrays), self.index())
        left, right = self.expression(kind, depth - 1), self.expression(kind, depth - 1)
        if choice < 0.33:
            return ("select", kind, self.condition(), left, right)
        if choice < 0.45:
            shift = constant(kind, self.rng.randrange(BITS[kind]))
            return (self.rng.choice(["<<", ">>"]), kind, left, shift)
        return (self.rng.choice("+++-*^^|"), kind, left, right)

    def index(self):
        if self.rng.random() < 0.6:
            return constant("uint", self.rng.randrange(WORDS))
        return masked(self.leaf("uint"), WORDS - 1)

    def condition(self):
        """Steps are the same in all lanes until they part, so some branches are uniform."""
        value = STEPS if self.rng.random() < 0.3 else self.leaf("uint")
        return ("<", "bool", masked(value, 7), constant("uint", self.rng.randint(1, 7)))

    def call(self):
        callee = self.rng.choice(self.callees)
        pointers = {"out": "out", "passed": self.rng.choice(self.arrays[1:])}
        arguments = [
            ("pointer", kind, pointers[name]) if name in pointers else self.expression(kind, 1)
            for name, kind in callee.parameters.items()
        ]
        call = ("call", callee.result, callee.name, arguments)
        if callee.result == "void":
            return ("do", call)
        name = self.rng.choice(self.changeable(callee.result))
        return ("set", name, ("+", callee.result, self.variable(name), call))

    def changeable(self, kind):
        return [
            name
            for name, its in self.function.variables.items()
            if its == kind and name != "steps" and name not in self.function.set_once
        ]

    def statement(self):
        choice = self.rng.random()
        if choice < 0.2 and self.callees:
            return self.call()
        if choice < 0.4:
            return ("store", self.rng.choice(self.arrays), self.index(), self.expression("uint"))
        kind = self.rng.choice(["uint", "uint", "ulong"])
        name = self.rng.choice(self.changeable(kind))
        return ("set", name, ("+", kind, self.variable(name), self.expression(kind)))

    def digest(self):
        values = [self.variable(name) for name in self.readable]
        values += [("load", "uint", "own", constant("uint", i)) for i in range(WORDS)]
        total = constant("ulong", 0)
        for value in values:
            value = value if value[1] == "ulong" else ("convert", "ulong", value)
            total = ("+", "ulong", ("*", "ulong", total, constant("ulong", 33)), value)
        return total

    def leave(self, block):
        block.statements.append(("set", "wide", self.digest()))
        wide = self.variable("wide")
        narrow = (
            "convert",
            "uint",
            ("^", "ulong", wide, (">>", "ulong", wide, constant("ulong", 32))),
        )
        if self.function.result != "void":
            return ("return", wide if self.function.result == "ulong" else narrow)
        first = constant("uint", 0)
        block.statements.append(
            ("store", "out", first, ("+", "uint", ("load", "uint", "out", first), narrow))
        )
        return ("return", None)

    def terminator(self, block):
        if not block.targets:
            return self.leave(block)
        ahead, *others = block.targets
        early = ("<", "bool", STEPS, constant("uint", MOST_STEPS))
        if len(others) == 1:
            return ("if", ("&", "bool", early, self.condition()), others[0], ahead)
        if others:
            selector = ("select", "uint", early, masked(self.leaf("uint"), 3), constant("uint", 3))
            return ("switch", selector, others, ahead)
        if self.rng.random() < 0.1:
            return ("assume", ("<", "bool", constant("uint", 0), STEPS), ahead)
        return ("goto", ahead)

    def start(self, block):
        function = self.function
        function.variables = {
            name: kind for name, kind in function.parameters.items() if kind in BITS
        }
        function.set_once = {name for name in function.variables if self.rng.random() < 0.7}
        self.readable = [*function.variables, "steps"]
        function.variables["steps"] = "uint"
        block.statements.append(("set", "steps", constant("uint", 0)))
        extra = {f"v{i}": "uint" for i in range(self.rng.choice([1, 2, 4, 24]))}
        for name, kind in {"wide": "ulong", **extra}.items():
            block.statements.append(("set", name, self.leaf(kind)))
            function.variables[name] = kind
            self.readable.append(name)
        block.statements += [
            ("store", "own", constant("uint", i), self.leaf("uint")) for i in range(WORDS)
        ]

    def write(self):
        function = self.function
        self.start(function.blocks[0])
        always = self.readable
        for number, block in function.blocks.items():
            self.readable = always + [f"t{other}" for other in sorted(block.dominators - {number})]
            block.statements.append(("set", "steps", ("+", "uint", STEPS, constant("uint", 1))))
            block.statements += [self.statement() for _ in range(self.rng.randrange(3))]
            block.statements.append(("set", f"t{number}", self.expression("uint")))
            function.variables[f"t{number}"] = "uint"
            function.set_once.add(f"t{number}")
            block.terminator = self.terminator(block)


def choose_parameters(rng):
    parameters = {"out": "global uint *"}
    if rng.random() < 0.6:
        parameters["passed"] = "uint *"
    for i in range(rng.choice([0, 1, 2, 3, 5, 30])):
        parameters[f"p{i}"] = rng.choice(["uint", "uint", "ulong"])
    return parameters


def calls_of(function):
    for block in function.blocks.values():
        for statement in block.statements:
            value = statement[-1][-1] if statement[0] == "set" else statement[-1]
            if isinstance(value, tuple) and value[0] == "call":
                yield value[2]


def generate(seed):
    """The functions, each after those that it calls. The last is the kernel."""
    rng = random.Random(seed)
    while True:
        functions = [
            Function(
                f"f{seed}_{i}",
                rng.choice(["void", "uint", "uint", "ulong"]),
                choose_parameters(rng),
            )
            for i in range(rng.randint(1, 3))
        ]
        functions.append(Function(f"k{seed}", "void", {"all": "global uint *", "seed": "uint"}))
        for i, function in enumerate(functions):
            function.blocks = choose_edges(rng)
            find_dominators(function.blocks)
            Writer(rng, function, functions[:i]).write()
        reached = {functions[-1].name}
        for function in reversed(functions):
            reached |= set(calls_of(function)) if function.name in reached else set()
        functions = [function for function in functions if function.name in reached]
        if len(functions) > 1 and any(map(is_irreducible, functions)):
            return functions
