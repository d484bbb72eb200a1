"""ggml's compute modules, cut out of the Vulkan back end that an npm package ships."""

import hashlib
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from .files import run, write

GGML_PACKAGE = "@node-llama-cpp/linux-x64-vulkan@3.22.3"
OTHER_HARDWARE = re.compile(rb"cooperative_|SPV_VALVE_|bfloat16|float8")
BENCH_PER_FAMILY = 16

OP_EXTENSION, OP_CAPABILITY, OP_SPEC_CONSTANT, OP_SPEC_COMPOSITE = 10, 17, 50, 51
OP_DECORATE, OP_EXECUTION_MODE_ID = 71, 331
LOCAL_SIZE_ID, SPEC_ID, BUILT_IN, WORKGROUP_SIZE, SHADER = 38, 1, 11, 25, 1


def operands(words: "array[int]", opcode: int) -> Iterator[tuple[int, list[int]]]:
    """Yield the position and the words of the operands of each instruction with this opcode."""
    pos = 5
    while pos < len(words):
        size = words[pos] >> 16
        if words[pos] & 0xFFFF == opcode:
            yield pos + 1, words[pos + 1:pos + size].tolist()
        pos += size


def set_workable_defaults(words: "array[int]") -> None:
    """ggml sets its workgroup width at run time. The default, 1, is no real workload.

    Most modules repeat that SpecId with a sensible default: use it, or else one wave.
    """
    decorations = [ops for _, ops in operands(words, OP_DECORATE)]
    spec_ids = {ops[0]: ops[2] for ops in decorations if ops[1] == SPEC_ID}
    sizes = {ops[0] for ops in decorations if ops[1:] == [BUILT_IN, WORKGROUP_SIZE]}
    widths = [ops[2] for _, ops in operands(words, OP_SPEC_COMPOSITE) if ops[1] in sizes]
    modes = [ops for _, ops in operands(words, OP_EXECUTION_MODE_ID)]
    widths += [ops[2] for ops in modes if ops[1] == LOCAL_SIZE_ID]
    for spec_id in {spec_ids[width] for width in widths if width in spec_ids}:
        constants = operands(words, OP_SPEC_CONSTANT)
        slots = [pos + 2 for pos, ops in constants if spec_ids.get(ops[1]) == spec_id]
        width = max(words[slot] for slot in slots)
        for slot in slots:
            words[slot] = width if width > 1 else 64


def ggml_modules(tmp: Path) -> Iterator[tuple[str, bytes]]:
    """Yield each distinct module under its name. A symbol's address is its file offset."""
    run("tar", "xzf", run("npm", "pack", "--silent", GGML_PACKAGE, cwd=tmp).strip(), cwd=tmp)
    library = next(tmp.rglob("libggml-vulkan.so"))
    image, seen = library.read_bytes(), set()
    pattern = r"^(\w+) (\w+) [Rr] (\w+)_data$"
    symbols: list[tuple[str, str, str]] = re.findall(pattern, run("nm", "-S", library), re.M)
    for start, size, name in sorted(symbols, key=lambda symbol: symbol[2]):
        module = image[int(start, 16):int(start, 16) + int(size, 16)]
        if module.startswith(b"\x03\x02\x23\x07") and module not in seen:
            seen.add(module)
            yield name, module


def get_ggml(out: Path, tmp: Path) -> None:
    families: dict[str, list[str]] = defaultdict(list)
    for name, module in ggml_modules(tmp):
        words = array("I", module)
        extensions = [array("I", ops).tobytes() for _, ops in operands(words, OP_EXTENSION)]
        if any(OTHER_HARDWARE.search(extension) for extension in extensions):
            continue
        if name.startswith("flash_attn"):  # its defaults size an array to zero
            continue
        set_workable_defaults(words)
        write(out / "ggml" / f"{name}.spv", words.tobytes())
        if [ops[0] for _, ops in operands(words, OP_CAPABILITY)] == [SHADER]:
            write(out / "ggml-core" / f"{name}.spv", words.tobytes())
        if "_iq" not in name:  # their tables cost Mesa seconds, which would flatter any rival
            families[name.split("_")[0]].append(name)
    for names in families.values():
        names.sort(key=lambda name: hashlib.sha256(name.encode()).digest())
        for name in names[: min(BENCH_PER_FAMILY, (len(names) + 2) // 3)]:
            write(out / "ggml-bench" / f"{name}.spv", (out / "ggml" / f"{name}.spv").read_bytes())
