"""A program as OpenCL C, which with HOST_HEADER is C too."""

from program import WORDS

HOST_HEADER = """#include <stdint.h>
#include <stdio.h>
#define global
#define kernel
#define get_global_id(axis) lane
typedef uint32_t uint;
typedef uint64_t ulong;
static uint lane;
"""


def expression(value):
    operation, kind, *parts = value
    match operation:
        case "constant":
            return f"({kind}){parts[0]}u"
        case "variable" | "pointer":
            return parts[0]
        case "id":
            return "(uint)get_global_id(0)"
        case "convert":
            return f"({kind}){expression(parts[0])}"
        case "load":
            return f"{parts[0]}[{expression(parts[1])}]"
        case "select":
            return "({} ? {} : {})".format(*map(expression, parts))
        case "call":
            return f"{parts[0]}({', '.join(map(expression, parts[1]))})"
        case _:
            return f"({expression(parts[0])} {operation} {expression(parts[1])})"


def line(statement):
    match statement:
        case "set", name, value:
            return f"{name} = {expression(value)};"
        case "store", array, index, value:
            return f"{array}[{expression(index)}] = {expression(value)};"
        case "do", call:
            return f"{expression(call)};"
        case "return", value:
            return f"return {expression(value)};" if value else "return;"
        case "goto", target:
            return f"goto b{target};"
        case "if", test, target, otherwise:
            return f"if ({expression(test)}) goto b{target}; else goto b{otherwise};"
        case "assume", test, target:
            return f"if ({expression(test)}) goto b{target}; __builtin_unreachable();"
        case "switch", selector, targets, otherwise:
            cases = "".join(f"case {i}: goto b{target}; " for i, target in enumerate(targets))
            return f"switch ({expression(selector)}) {{ {cases}default: goto b{otherwise}; }}"
    raise ValueError(statement)


def print_function(function, is_kernel):
    parameters = ", ".join(f"{kind} {name}" for name, kind in function.parameters.items())
    prefix = "kernel" if is_kernel else "__attribute__((noinline))"
    lines = [
        f"{prefix} {function.result} {function.name}({parameters})",
        "{",
        f"    uint own[{WORDS}];",
    ]
    if is_kernel:
        lines.append(f"    global uint *out = all + {WORDS} * get_global_id(0);")
    lines += [
        f"    {kind} {name};"
        for name, kind in function.variables.items()
        if name not in function.parameters
    ]
    for number, block in function.blocks.items():
        lines += [f"b{number}:"] * bool(number)
        lines += ["    " + line(statement) for statement in [*block.statements, block.terminator]]
    return "\n".join([*lines, "}", ""])


def print_c(functions):
    return "\n".join(print_function(function, function is functions[-1]) for function in functions)
