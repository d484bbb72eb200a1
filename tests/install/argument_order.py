"""No call in the library may have two arguments that each add an instruction.

C leaves their order open, and compilers differ in it, so the output would depend on which built us.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["ir", "frontend", "passes", "machine", "isel", "regalloc", "emit"]

# It may change the structure that it is given, and returns a value of the program.
BUILDER = re.compile(r"\b(?:ir_ref|struct mir_operand|struct value) (\w+)\(struct \w+ \*")
CALL = re.compile(r"(\w+)\(")


def arguments(text, start):
    depth = 0
    for end in range(start, len(text)):
        depth += (text[end] in "([{") - (text[end] in ")]}")
        if depth < 0 or (depth == 0 and text[end] == ","):
            yield text[start:end]
            start = end + 1
        if depth < 0:
            return


def unordered_calls(text, builders):
    for call in CALL.finditer(text):
        if sum(not builders.isdisjoint(CALL.findall(argument))
               for argument in arguments(text, call.end())) > 1:
            yield text.count("\n", 0, call.start()) + 1


sources = {path: path.read_text() for folder in FOLDERS for path in (ROOT / folder).rglob("*.[ch]")}
builders = {name for text in sources.values() for name in BUILDER.findall(text)}
assert list(unordered_calls("ir_op2(b, IR_IADD, ir_i32(b, 1), ir_i32(b, 2))", builders)) == [1]
sys.exit("\n".join(f"{path}:{line}: two arguments add instructions: name the first beforehand"
                   for path, text in sources.items()
                   for line in unordered_calls(text, builders)) or None)
