"""The streamer's raw code, object and assembly are one program, to gcnc-mc and to LLVM."""

import re
import tempfile
import unittest
from pathlib import Path

from mc import BIN, GCNC_MC, LLVM_MC, require_llvm, run

AWKWARD_NAMES = [
    "", ".text", ".L0", "9lives", "vcc", "max", "UC_VERSION_GFX7", "größe",
    'a"b\\c\n\ts_endpgm ; /* \r',
]


class OutputsAgree(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def read(self, elf, *command):
        path = self.folder / "program.o"
        path.write_bytes(elf)
        return run([*command, path]).decode()

    def section(self, elf, name):
        path = self.folder / "section.bin"
        self.read(elf, "llvm-objcopy-22", f"--dump-section={name}={path}")
        return path.read_bytes()

    def check(self, name, features):
        code, ours, text = (run([BIN / "isa-stream", kind, name, features]) for kind in range(3))
        theirs = run(LLVM_MC + ["-filetype=obj", f"-mattr={features}"], text)
        self.assertTrue(run(GCNC_MC + ["-filetype=obj"], text) == ours)
        self.assertTrue(self.section(ours, ".text") == code)
        self.assertTrue(self.section(theirs, ".text") == code)
        self.assertEqual(self.section(theirs, ".note.gcnc"), self.section(ours, ".note.gcnc"))
        self.assertIn(name.encode() + b"\0", self.section(ours, ".note.gcnc"))
        self.assertEqual(*(self.identity(elf) for elf in (ours, theirs)))
        return ours

    def identity(self, elf):
        """What the header and the symbols say, without the numbering of sections."""
        header = self.read(elf, "llvm-readelf-22", "--all")
        symbols = self.read(elf, "llvm-nm-22", "--print-size")
        return re.findall(r"^  (?:OS/ABI|ABI Version|Type|Machine|Flags):.*", header, re.M), symbols

    def test_llvm_decodes_the_object(self):
        listing = self.read(self.check("main", "-xnack"), "llvm-objdump-22", "-d")
        self.assertIn("<main>:", listing)
        self.assertEqual(listing.count("s_setpc_b64"), 3)
        self.assertNotRegex(listing, r"\.long|unknown")

    def test_the_disassembly_assembles_to_the_same_object(self):
        elf = self.check("main", "+xnack")
        text = run(GCNC_MC + ["--disassemble"], elf)
        self.assertTrue(run(GCNC_MC + ["-filetype=obj"], text) == elf)

    def test_any_name(self):
        for name in AWKWARD_NAMES:
            with self.subTest(name=name):
                self.check(name, "-xnack")


if __name__ == "__main__":
    require_llvm()
    unittest.main()
