"""What the libraries in a folder define for a program that links them, and what libgcnc imports."""

import re
import sys
from pathlib import Path

from common import run

FOLDER = Path(sys.argv[1])
FOLLOWS_THE_HOST = re.compile(
    r"ctype|locale|scanf|strcoll|casecmp|strto[df]|strtold|atof|^to(lower|upper)|^is[a-z]+$|getenv")


def symbols(library, *flags):
    """But for those that a sanitizer adds."""
    names = run("nm", "--format=just-symbols", *flags, FOLDER / library).split()
    return {name for name in names if not name.startswith(("__asan", "___asan", "__odr_asan"))}


defined = {}
for name in ("libgcnc", "libgcnc-sim"):
    defined[name] = symbols(f"{name}.a", "--extern-only", "--defined-only")
    exported = symbols(f"{name}.so", "--dynamic", "--defined-only")
    assert exported and defined[name] == exported, f"{name}.a and .so: {defined[name] ^ exported}"
    assert all(symbol.startswith("gcnc_") for symbol in exported), exported
assert defined["libgcnc"].isdisjoint(defined["libgcnc-sim"])

imports = symbols("libgcnc.a", "--undefined-only")
assert "malloc" in imports
assert not any(map(FOLLOWS_THE_HOST.search, imports)), [*filter(FOLLOWS_THE_HOST.search, imports)]
