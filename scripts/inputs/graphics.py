"""Vertex and fragment modules that lie inside Debian's builds of Qt, vkBasalt and vkcube."""

import hashlib
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from .files import unpack_deb, write

PACKAGES = """libqt6quick6 libqt6quickparticles6 libqt6quickshapes6 libqt6quick3druntimerender6
    libqt6gui6 qml6-module-qt5compat-graphicaleffects vkbasalt vulkan-tools""".split()

SPIRV_HEADER = re.compile(rb"\x03\x02\x23\x07\x00[\x00-\x06]\x01\x00")
ZLIB_HEADER = re.compile(rb"\x78[\x01\x5e\x9c\xda]")
HEADER_BYTES, MAX_INFLATED_BYTES, CHUNK_BYTES = 20, 1 << 26, 4096
OP_LINE, OP_EXT_INST, OP_ENTRY_POINT, OP_FUNCTION, OP_FUNCTION_END = 8, 12, 15, 54, 56
OP_NO_LINE = 317
BETWEEN_FUNCTIONS = {OP_FUNCTION, OP_LINE, OP_NO_LINE, OP_EXT_INST}
STAGES = {0: "vert", 4: "frag", 5: "comp"}


def module_at(data: bytes, start: int) -> tuple[str, bytes]:
    """Return a module's stage and bytes. It has no length, so it ends with its last function."""
    stage, end, at, in_function = "other", start, start + HEADER_BYTES, True
    while at + 8 <= len(data) or data[at:] == struct.pack("<HH", OP_FUNCTION_END, 1):
        opcode, words = struct.unpack_from("<HH", data, at)
        if not words or not (in_function or opcode in BETWEEN_FUNCTIONS):
            break
        if opcode == OP_ENTRY_POINT:
            stage = STAGES.get(struct.unpack_from("<I", data, at + 4)[0], stage)
        at += 4 * words
        if opcode in (OP_FUNCTION, OP_FUNCTION_END):
            in_function, end = opcode == OP_FUNCTION, at
    return stage, data[start:end]


def inflate(data: bytes, start: int) -> bytes:
    """Return the content of the zlib stream at start, or nothing if there is none."""
    stream, content = zlib.decompressobj(), bytearray()
    try:
        for at in range(start, len(data), CHUNK_BYTES):
            content += stream.decompress(data[at:at + CHUNK_BYTES])
            if stream.eof or len(content) > MAX_INFLATED_BYTES:
                break
    except zlib.error:
        return b""
    return bytes(content)


def modules_in(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Qt compresses its shaders."""
    for content in [data, *(inflate(data, found.start()) for found in ZLIB_HEADER.finditer(data))]:
        for found in SPIRV_HEADER.finditer(content):
            yield module_at(content, found.start())


def get_graphics(out: Path, tmp: Path) -> None:
    for package in PACKAGES:
        for path in unpack_deb(package, tmp).rglob("*"):
            if path.is_symlink() or not path.is_file():
                continue
            for stage, module in modules_in(path.read_bytes()):
                name = f"{stage}-{hashlib.sha256(module).hexdigest()[:16]}.spv"
                if module:
                    write(out / "graphics" / name, module)
