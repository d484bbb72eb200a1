"""A tiny language of 32-bit integers, and what a program in it computes for one lane."""
import operator
from dataclasses import dataclass, field
from typing import Callable, Union

LANES = 64
INPUT_WORDS = 256
OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "xor": operator.xor,
    "and": operator.and_, "shift": operator.rshift, "mod": operator.mod,
}

# A constant, a name, or ("input", index), ("call", function, x, y) or (operation, x, y).
# The name "lane" is the invocation's index. A name that starts with % is an SSA value, which is set
# once; any other is a function's variable, as glslang would write it.
Expression = Union[int, str, tuple["Expression", ...]]


@dataclass
class Set:
    name: str
    value: Expression


@dataclass
class If:
    """Takes `then` where left < right."""
    left: Expression
    right: Expression
    then: list["Statement"]
    otherwise: list["Statement"] = field(default_factory=list)


@dataclass
class Loop:
    """for (counter = 0; counter < count; counter++)"""
    counter: str
    count: Expression
    body: list["Statement"]


@dataclass
class Switch:
    """Case k is for a selector of k. The default does nothing."""
    selector: Expression
    cases: list[list["Statement"]]


Statement = Union[Set, If, Loop, Switch]

# Functions of the variables x and y, which return the last value of x. Each calls earlier ones.
# The last is called with the lane and input 0, and gives the lane's output.
Program = list[list[Statement]]


class Lane:
    def __init__(self, program: Program, lane: int, inputs: list[int]) -> None:
        self.program, self.lane, self.inputs = program, lane, inputs

    def output(self) -> int:
        return self.call(len(self.program) - 1, self.lane, self.inputs[0])

    def call(self, function: int, x: int, y: int) -> int:
        names = {"lane": self.lane, "x": x, "y": y}
        self.run(self.program[function], names)
        return names["x"]

    def value(self, expression: Expression, names: dict[str, int]) -> int:
        if isinstance(expression, int):
            return expression
        if isinstance(expression, str):
            return names[expression]
        operands = [self.value(operand, names) for operand in expression[1:]]
        if expression[0] == "input":
            return self.inputs[operands[0]]
        if expression[0] == "call":
            return self.call(*operands)
        return OPERATIONS[str(expression[0])](*operands) % 2**32

    def run(self, statements: list[Statement], names: dict[str, int]) -> None:
        for s in statements:
            if isinstance(s, Set):
                names[s.name] = self.value(s.value, names)
            elif isinstance(s, If):
                taken = self.value(s.left, names) < self.value(s.right, names)
                self.run(s.then if taken else s.otherwise, names)
            elif isinstance(s, Loop):
                names[s.counter] = 0
                while names[s.counter] < self.value(s.count, names):
                    self.run(s.body, names)
                    names[s.counter] += 1
            else:
                case = self.value(s.selector, names)
                self.run(s.cases[case] if case < len(s.cases) else [], names)
