"""Each module compiles with -verify-each, llvm-mc assembles our text to exactly our .text, and
llvm-objdump decodes all of our object.

usage: agrees_with_llvm.py [--every=N] [GCNC_FLAG...] FOLDER     where N takes a sample

A module may be refused only for a feature in MAY_BE_REFUSED, by name.
"""

import json
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import GCNC, Failure, check_all, modules_in, run

ASSEMBLE = ["llvm-mc-22", "-triple=amdgcn-mesa-mesa3d", "-filetype=obj"]

# Descriptor heaps, ray query, shading rate, barycentrics and sparse residency.
MAY_BE_REFUSED = ("DescriptorHeapEXT", "RayQueryKHR", "FragmentShadingRateKHR",
                  "FragmentBarycentricKHR", "SparseResidency")


def text_section(elf):
    table, = struct.unpack_from("<Q", elf, 0x28)
    entry_bytes, count, names_index = struct.unpack_from("<HHH", elf, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", elf, table + i * entry_bytes) for i in range(count)]
    for name, offset, size in sections:
        if elf.startswith(b".text\0", sections[names_index][1] + name):
            return elf[offset:offset + size]
    raise Failure("there is no .text")


def llvm_target(flags):
    """LLVM's flags for the processor and the wave size that gcnc's name."""
    cpu = next((flag for flag in flags if flag.startswith("-mcpu=")), "-mcpu=gfx900")
    return ["-" + cpu] + ["--mattr=+wavefrontsize64"] * ("-mwavefrontsize64" in flags)


def check_assembly(stem, target):
    ours = text_section(stem.with_name(stem.name + ".o").read_bytes())
    theirs = text_section(run(*ASSEMBLE, *target, f"{stem}.s", "-o", "-"))
    if ours != theirs:
        at = next((i for i, pair in enumerate(zip(ours, theirs)) if pair[0] != pair[1]), None)
        raise Failure(f"{len(ours)} bytes against llvm-mc's {len(theirs)}; first difference: {at}")


def check_disassembly(stem, target, instructions):
    listing = run("llvm-objdump-22", "-d", *target, f"{stem}.o").decode()
    lines = re.findall(r"^\t(\S+).*// [0-9A-F]+:", listing, re.M)
    unknown = [line for line in lines if not re.fullmatch(r"[a-z]\w+", line)]
    if unknown or len(lines) < instructions or "Invalid" in listing:
        raise Failure(f"llvm-objdump decodes {len(lines) - len(unknown)} of {instructions} "
                      f"instructions, and finds {len(unknown)} unknown words")


def main(*flags_and_folder):
    *flags, folder = flags_and_folder
    step = int(flags.pop(0).split("=")[1]) if flags and flags[0].startswith("--every=") else 1
    with tempfile.TemporaryDirectory() as work:
        modules = []
        for path in modules_in(folder)[::step]:  # names repeat from folder to folder
            modules.append(Path(work, "-".join(path.relative_to(Path(folder).resolve()).parts)))
            modules[-1].symlink_to(path)
        # gcnc reports the modules that it cannot compile, and goes on with the others.
        done = subprocess.run([GCNC, *flags, "-verify-each", "--stats=json", *modules],
                              cwd=work, capture_output=True, text=True)
        print(done.stderr, end="")
        refusal = rf"([^/]+)\.spv: error: .*unsupported capability (?:{'|'.join(MAY_BE_REFUSED)})$"
        refused = re.findall(refusal, done.stderr, re.M)
        rows = [json.loads(line) for line in done.stdout.splitlines()]
        instructions = {Path(row["file"]).stem: row["instructions"] for row in rows}
        run(GCNC, *flags, "-S", "--no-validate", *[row["file"] for row in rows], cwd=work)

        def check(name):
            if name not in instructions:
                raise Failure("does not compile")
            check_assembly(Path(work, name), llvm_target(flags))
            check_disassembly(Path(work, name), llvm_target(flags), instructions[name])

        check_all([(module.stem,) for module in modules if module.stem not in refused], check)


if __name__ == "__main__":
    main(*sys.argv[1:])
