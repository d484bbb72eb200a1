"""A program as a Kernel module, with no merge instruction and its blocks in any order.

Some functions keep their variables in memory, as clang's -O0 does, and the others have phis.
"""

import struct
from collections import defaultdict
from itertools import count

from program import BITS, WORDS

OPCODES = {
    "MemoryModel": 14, "EntryPoint": 15, "Capability": 17, "TypeVoid": 19, "TypeBool": 20,
    "TypeInt": 21, "TypeVector": 23, "TypeArray": 28, "TypePointer": 32, "TypeFunction": 33,
    "Constant": 43, "Function": 54, "FunctionParameter": 55, "FunctionEnd": 56, "FunctionCall": 57,
    "Variable": 59, "Load": 61, "Store": 62, "InBoundsPtrAccessChain": 70, "Decorate": 71,
    "CompositeExtract": 81, "UConvert": 113, "+": 128, "-": 130, "*": 132, "LogicalAnd": 167,
    "Select": 169, "<": 176, ">>": 194, "<<": 196, "|": 197, "^": 198, "&": 199, "Phi": 245,
    "Label": 248, "Branch": 249, "BranchConditional": 250, "Switch": 251, "Return": 253,
    "ReturnValue": 254, "Unreachable": 255,
}  # fmt: skip
MAGIC, VERSION_1_2 = 0x07230203, 0x10200
CAPABILITIES = {"Addresses": 4, "Kernel": 6, "Int64": 11}
PHYSICAL_64, OPENCL, KERNEL = 2, 2, 6
INPUT, CROSS_WORKGROUP, FUNCTION = 1, 5, 7
BUILT_IN, GLOBAL_INVOCATION_ID, DONT_INLINE = 11, 28, 2


def encode(opcode, *operands):
    return [(len(operands) + 1) << 16 | OPCODES[opcode], *operands]


class Module:
    def __init__(self):
        self.new_id = count(1).__next__
        self.declarations, self.declared = [], {}
        self.functions = defaultdict(self.new_id)
        uint, ulong = self.declare("TypeInt", 32, 0), self.declare("TypeInt", 64, 0)
        self.types = {
            "void": self.declare("TypeVoid"),
            "bool": self.declare("TypeBool"),
            "uint": uint,
            "ulong": ulong,
            "ulong3": self.declare("TypeVector", ulong, 3),
            "global uint *": self.declare("TypePointer", CROSS_WORKGROUP, uint),
            "uint *": self.declare("TypePointer", FUNCTION, uint),
            "ulong *": self.declare("TypePointer", FUNCTION, ulong),
        }
        array = self.declare("TypeArray", uint, self.constant("uint", WORDS))
        self.types["array *"] = self.declare("TypePointer", FUNCTION, array)
        self.global_id = self.declare(
            "Variable", self.declare("TypePointer", INPUT, self.types["ulong3"]), INPUT
        )

    def declare(self, opcode, *operands):
        if (opcode, operands) not in self.declared:
            result = self.declared[opcode, operands] = self.new_id()
            at = 0 if opcode.startswith("Type") else 1
            self.declarations += encode(opcode, *operands[:at], result, *operands[at:])
        return self.declared[opcode, operands]

    def constant(self, kind, value):
        words = [value >> shift & 0xFFFFFFFF for shift in range(0, BITS[kind], 32)]
        return self.declare("Constant", self.types[kind], *words)


class Translator:
    def __init__(self, module, function, in_memory):
        self.module, self.function, self.in_memory = module, function, in_memory
        self.labels = defaultdict(module.new_id)
        self.code = []  # of the block in hand
        self.values = {}  # of the variables, or their addresses
        self.arrays = {}

    def emit(self, opcode, *operands):
        self.code += encode(opcode, *operands)

    def compute(self, opcode, kind, *operands):
        result = self.module.new_id()
        self.emit(opcode, self.module.types[kind], result, *operands)
        return result

    def element(self, array, index):
        kind = "global uint *" if array in ("out", "all") else "uint *"
        return self.compute(
            "InBoundsPtrAccessChain", kind, self.arrays[array], self.expression(index)
        )

    def expression(self, value):
        operation, kind, *parts = value
        match operation:
            case "constant":
                return self.module.constant(kind, parts[0])
            case "variable" if self.in_memory:
                return self.compute("Load", kind, self.values[parts[0]])
            case "variable":
                return self.values[parts[0]]
            case "pointer":
                return self.arrays[parts[0]]
            case "load":
                return self.compute("Load", kind, self.element(*parts))
            case "call":
                return self.compute(
                    "FunctionCall",
                    kind,
                    self.module.functions[parts[0]],
                    *map(self.expression, parts[1]),
                )
            case "id":
                ids = self.compute("Load", "ulong3", self.module.global_id)
                return self.compute(
                    "UConvert", kind, self.compute("CompositeExtract", "ulong", ids, 0)
                )
            case "&" if kind == "bool":
                operation = "LogicalAnd"
        opcode = {"convert": "UConvert", "select": "Select"}.get(operation, operation)
        return self.compute(opcode, kind, *map(self.expression, parts))

    def assign(self, name, value):
        if self.in_memory:
            self.emit("Store", self.values[name], value)
        else:
            self.values[name] = value

    def statement(self, statement):
        labels = self.labels
        match statement:
            case "set", name, value:
                self.assign(name, self.expression(value))
            case "store", array, index, value:
                self.emit("Store", self.element(array, index), self.expression(value))
            case "do", call:
                self.expression(call)
            case "return", None:
                self.emit("Return")
            case "return", value:
                self.emit("ReturnValue", self.expression(value))
            case "goto", target:
                self.emit("Branch", labels[target])
            case "if", test, target, otherwise:
                self.emit(
                    "BranchConditional", self.expression(test), labels[target], labels[otherwise]
                )
            case "switch", selector, targets, otherwise:
                cases = [word for i, target in enumerate(targets) for word in (i, labels[target])]
                self.emit("Switch", self.expression(selector), labels[otherwise], *cases)
            case "assume", test, target:
                never = self.module.new_id()
                self.emit("BranchConditional", self.expression(test), labels[target], never)
                self.emit("Label", never)
                self.emit("Unreachable")

    def start(self, parameters):
        own = self.compute("Variable", "array *", FUNCTION)
        if self.in_memory:
            self.values = {
                name: self.compute("Variable", f"{kind} *", FUNCTION)
                for name, kind in self.function.variables.items()
            }
        zero = self.module.constant("uint", 0)
        self.arrays["own"] = self.compute("InBoundsPtrAccessChain", "uint *", own, zero, zero)
        for name, value in parameters.items():
            if name in self.function.variables:
                self.assign(name, value)
            else:
                self.arrays[name] = value
        if "all" in parameters:
            self.arrays["out"] = self.element(
                "all", ("*", "uint", ("id", "uint"), ("constant", "uint", WORDS))
            )

    def blocks(self, parameters):
        """Each block's words. Its first predecessor is an earlier block."""
        function, phis, bodies, ends = self.function, defaultdict(dict), {}, {}
        for number, block in function.blocks.items():
            self.code = bodies[number] = []
            if not number:
                self.start(parameters)
            elif not self.in_memory:
                if len(block.predecessors) > 1:
                    phis[number] = {
                        name: self.module.new_id()
                        for name in function.variables
                        if name not in function.set_once
                    }
                self.values = ends[block.predecessors[0]] | phis[number]
            for statement in [*block.statements, block.terminator]:
                self.statement(statement)
            ends[number] = self.values
        for number, block in function.blocks.items():
            words = encode("Label", self.labels[number])
            for name, phi in phis[number].items():
                pairs = [
                    word
                    for other in block.predecessors
                    for word in (ends[other][name], self.labels[other])
                ]
                words += encode("Phi", self.module.types[function.variables[name]], phi, *pairs)
            yield words + bodies[number]


def translate(module, function, rng):
    translator = Translator(module, function, in_memory=rng.random() < 0.3)
    result = module.types[function.result]
    signature = module.declare(
        "TypeFunction", result, *(module.types[kind] for kind in function.parameters.values())
    )
    translator.emit("Function", result, module.functions[function.name], DONT_INLINE, signature)
    parameters = {
        name: translator.compute("FunctionParameter", kind)
        for name, kind in function.parameters.items()
    }
    head = translator.code
    first, *rest = translator.blocks(parameters)
    rng.shuffle(rest)
    return sum(rest, head + first) + encode("FunctionEnd")


def print_spirv(functions, rng):
    module = Module()
    code = sum((translate(module, function, rng) for function in functions), [])
    name = functions[-1].name
    text = struct.unpack(
        f"<{len(name) // 4 + 1}I", name.encode().ljust(len(name) // 4 * 4 + 4, b"\0")
    )
    words = [MAGIC, VERSION_1_2, 0, module.new_id(), 0]
    for capability in CAPABILITIES.values():
        words += encode("Capability", capability)
    words += encode("MemoryModel", PHYSICAL_64, OPENCL)
    words += encode("EntryPoint", KERNEL, module.functions[name], *text, module.global_id)
    words += encode("Decorate", module.global_id, BUILT_IN, GLOBAL_INVOCATION_ID)
    words += module.declarations + code
    return struct.pack(f"<{len(words)}I", *words)
