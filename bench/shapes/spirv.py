"""Writes a program as a SPIR-V module. Binding 0 holds the inputs and binding 1 the outputs."""
from .program import LANES, Expression, If, Loop, Program, Set, Statement, Switch

OPCODES = {
    "MemoryModel": 14, "EntryPoint": 15, "ExecutionMode": 16, "Capability": 17, "TypeVoid": 19,
    "TypeBool": 20, "TypeInt": 21, "TypeRuntimeArray": 29, "TypeStruct": 30, "TypePointer": 32,
    "TypeFunction": 33, "Constant": 43, "Function": 54, "FunctionParameter": 55, "FunctionEnd": 56,
    "FunctionCall": 57, "Variable": 59, "Load": 61, "Store": 62, "AccessChain": 65, "Decorate": 71,
    "MemberDecorate": 72, "add": 128, "sub": 130, "mul": 132, "mod": 137, "ULessThan": 176,
    "shift": 194, "xor": 198, "and": 199, "LoopMerge": 246, "SelectionMerge": 247, "Label": 248,
    "Branch": 249, "BranchConditional": 250, "Switch": 251, "Return": 253, "ReturnValue": 254,
}
MAGIC, VERSION_1_3, NAME_MAIN = 0x07230203, 0x10300, (0x6E69616D, 0)
SHADER, LOGICAL, GLSL450, COMPUTE, LOCAL_SIZE = 1, 0, 1, 5, 17
INPUT, FUNCTION, STORAGE_BUFFER = 1, 7, 12
BLOCK, ARRAY_STRIDE, BUILT_IN, NON_WRITABLE, BINDING, SET, OFFSET = 2, 6, 11, 24, 33, 34, 35
LOCAL_INVOCATION_INDEX = 29

(VOID, BOOL, UINT, ARRAY, STRUCT, TO_STRUCT, TO_WORD, TO_LOCAL, TO_INPUT, MAIN_TYPE, FUNCTION_TYPE,
 LANE, INPUTS, OUTPUTS, MAIN, FIRST_FREE_ID) = range(1, 17)

Instruction = tuple[str, tuple[int, ...]]

PREAMBLE: list[Instruction] = [
    ("Capability", (SHADER,)),
    ("MemoryModel", (LOGICAL, GLSL450)),
    ("EntryPoint", (COMPUTE, MAIN, *NAME_MAIN, LANE)),
    ("ExecutionMode", (MAIN, LOCAL_SIZE, LANES, 1, 1)),
    ("Decorate", (LANE, BUILT_IN, LOCAL_INVOCATION_INDEX)),
    ("Decorate", (ARRAY, ARRAY_STRIDE, 4)),
    ("Decorate", (STRUCT, BLOCK)),
    ("MemberDecorate", (STRUCT, 0, OFFSET, 0)),
    ("Decorate", (INPUTS, NON_WRITABLE)),
    ("Decorate", (INPUTS, SET, 0)),
    ("Decorate", (INPUTS, BINDING, 0)),
    ("Decorate", (OUTPUTS, SET, 0)),
    ("Decorate", (OUTPUTS, BINDING, 1)),
    ("TypeVoid", (VOID,)),
    ("TypeBool", (BOOL,)),
    ("TypeInt", (UINT, 32, 0)),
    ("TypeRuntimeArray", (ARRAY, UINT)),
    ("TypeStruct", (STRUCT, ARRAY)),
    ("TypePointer", (TO_STRUCT, STORAGE_BUFFER, STRUCT)),
    ("TypePointer", (TO_WORD, STORAGE_BUFFER, UINT)),
    ("TypePointer", (TO_LOCAL, FUNCTION, UINT)),
    ("TypePointer", (TO_INPUT, INPUT, UINT)),
    ("TypeFunction", (MAIN_TYPE, VOID)),
    ("TypeFunction", (FUNCTION_TYPE, UINT, UINT, UINT)),
    ("Variable", (TO_INPUT, LANE, INPUT)),
    ("Variable", (TO_STRUCT, INPUTS, STORAGE_BUFFER)),
    ("Variable", (TO_STRUCT, OUTPUTS, STORAGE_BUFFER)),
]


class Module:
    def __init__(self, program: Program) -> None:
        self.bound = FIRST_FREE_ID
        self.constants: dict[int, int] = {}
        self.functions: list[int] = []
        self.code: list[Instruction] = []
        self.names: dict[str, int] = {}
        for body in program:
            self.function(body)
        self.main()
        constants: list[Instruction] = [
            ("Constant", (UINT, id_, bits)) for bits, id_ in self.constants.items()]
        self.instructions = PREAMBLE + constants + self.code

    def words(self) -> list[int]:
        words = [MAGIC, VERSION_1_3, 0, self.bound, 0]
        for name, operands in self.instructions:
            words += [(len(operands) + 1) << 16 | OPCODES[name], *operands]
        return words

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def add(self, name: str, *operands: int) -> None:
        self.code.append((name, operands))

    def define(self, name: str, type_: int, *operands: int) -> int:
        id_ = self.new_id()
        self.add(name, type_, id_, *operands)
        return id_

    def element(self, buffer: int, index: Expression) -> int:
        return self.define("AccessChain", TO_WORD, buffer, self.value(0), self.value(index))

    def value(self, e: Expression) -> int:
        if isinstance(e, int):
            if e not in self.constants:
                self.constants[e] = self.new_id()
            return self.constants[e]
        if isinstance(e, str):
            return self.names[e] if e[0] == "%" else self.define("Load", UINT, self.names[e])
        if e[0] == "input":
            return self.define("Load", UINT, self.element(INPUTS, e[1]))
        if e[0] == "call" and isinstance(e[1], int):
            return self.define("FunctionCall", UINT, self.functions[e[1]], *map(self.value, e[2:]))
        return self.define(str(e[0]), UINT, *map(self.value, e[1:]))

    def assign(self, name: str, value: int) -> None:
        if name[0] == "%":
            self.names[name] = value
            return
        if name not in self.names:
            self.names[name] = self.new_id()
        self.add("Store", self.names[name], value)

    def less(self, left: Expression, right: Expression) -> int:
        return self.define("ULessThan", BOOL, self.value(left), self.value(right))

    def block(self, label: int, statements: list[Statement], onward: int) -> None:
        self.add("Label", label)
        self.statements(statements)
        self.add("Branch", onward)

    def branch(self, s: If, merge: int) -> None:
        condition = self.less(s.left, s.right)
        then, otherwise = self.new_id(), self.new_id() if s.otherwise else merge
        self.add("SelectionMerge", merge, 0)
        self.add("BranchConditional", condition, then, otherwise)
        self.block(then, s.then, merge)
        if s.otherwise:
            self.block(otherwise, s.otherwise, merge)

    def loop(self, s: Loop, merge: int) -> None:
        header, body, latch = self.new_id(), self.new_id(), self.new_id()
        self.assign(s.counter, self.value(0))
        self.add("Branch", header)
        self.add("Label", header)
        condition = self.less(s.counter, s.count)
        self.add("LoopMerge", merge, latch, 0)
        self.add("BranchConditional", condition, body, merge)
        self.block(body, s.body, latch)
        self.block(latch, [Set(s.counter, ("add", s.counter, 1))], header)

    def switch(self, s: Switch, merge: int) -> None:
        selector = self.value(s.selector)
        labels = [self.new_id() for _ in s.cases]
        self.add("SelectionMerge", merge, 0)
        self.add("Switch", selector, merge, *(word for case in enumerate(labels) for word in case))
        for label, statements in zip(labels, s.cases):
            self.block(label, statements, merge)

    def statements(self, statements: list[Statement]) -> None:
        for s in statements:
            if isinstance(s, Set):
                self.assign(s.name, self.value(s.value))
                continue
            merge = self.new_id()
            if isinstance(s, If):
                self.branch(s, merge)
            elif isinstance(s, Loop):
                self.loop(s, merge)
            else:
                self.switch(s, merge)
            self.add("Label", merge)

    def function(self, body: list[Statement]) -> None:
        self.names = {"lane": LANE}
        self.functions.append(self.define("Function", UINT, 0, FUNCTION_TYPE))
        x, y = self.define("FunctionParameter", UINT), self.define("FunctionParameter", UINT)
        self.add("Label", self.new_id())
        start = len(self.code)
        self.assign("x", x)
        self.assign("y", y)
        self.statements(body)
        self.add("ReturnValue", self.value("x"))
        self.add("FunctionEnd")
        self.code[start:start] = [
            ("Variable", (TO_LOCAL, id_, FUNCTION))
            for name, id_ in self.names.items() if name[0] != "%" and name != "lane"]

    def main(self) -> None:
        self.add("Function", VOID, MAIN, 0, MAIN_TYPE)
        self.add("Label", self.new_id())
        output = self.value(("call", len(self.functions) - 1, "lane", ("input", 0)))
        self.add("Store", self.element(OUTPUTS, "lane"), output)
        self.add("Return")
        self.add("FunctionEnd")
