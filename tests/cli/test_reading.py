"""Files as people save and name them give what clean ones give, in every tool."""

import os
import shutil
import subprocess
import threading
import unittest
from array import array

from cli import BIN, SPVASM, ToolTest

GLSL = """\
#version 450
// d\u00e9j\u00e0 vu \U0001f600
#include "value.h"
layout(binding = 0) buffer B { uint value; };
void main() { value = VALUE; }
"""
HEADER = "// \u00e9\n#define VALUE \\\n  74565\n"
HLSL = "// \u00e9\nfloat4 main(float4 at : SV_Position) : SV_Target { return at; }\n"
OPENCL = '// \u00e9\n#include "value.h"\nkernel void k(global int *p) { *p = VALUE; }\n'
PIPELINE = "gcnc-pipeline 1\n; \u00e9\nbinding 0:0 storage_buffer offset 0x1230\n"
SCRIPT = """\
#!amber
SHADER compute shader SPIRV-ASM TARGET_ENV spv1.4 FILE a.spvasm
BUFFER value DATA_TYPE uint32 SIZE 1 FILL 0
PIPELINE compute pipeline
  ATTACH shader
  BIND BUFFER value AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
EXPECT value IDX 0 EQ 74565
"""
FORMS = {
    "marked": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "unended": lambda text: text.rstrip("\n").encode(),
    "latin-1": lambda text: text.encode("latin-1", "replace"),
    "notepad": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
}
SHOW = "-S", "-o", "-"
needs_clang = unittest.skipUnless(shutil.which("llvm-spirv-15"), "no SPIR-V translator")


class Reading(ToolTest):
    tool = "gcnc"

    def setUp(self):
        super().setUp()
        self.write("a.spvasm", SPVASM)
        self.write("value.h", HEADER)

    def readers(self):
        """For each kind of text: the tool, what goes before the file, a name and a content."""
        dump = self.output("-stop-after=structurize", "a.spvasm").decode()
        return [
            ("gcnc", SHOW, "no-extension", SPVASM),
            ("gcnc", [*SHOW, "a.spvasm", "--pipeline"], "p", PIPELINE),
            ("gcnc-opt", [], "a.ir", dump),
            ("gcnc-mc", [], "a.s", "; \u00e9\ns_nop 1\ns_endpgm\n"),
            ("gcnc-mc", ["--disassemble"], "a.hex", "0x01 0x00 0x80 0xbf\n0x00 0x00 0x81 0xbf\n"),
            ("gcnc-run", [], "a.amber", SCRIPT),
        ]

    def fifo(self, name, content):
        path = self.folder / name
        os.mkfifo(path)
        threading.Thread(target=path.write_bytes, args=[content], daemon=True).start()
        return name

    def check_same(self, clean, *others):
        self.assertEqual(self.output(*SHOW, clean, *others),
                         self.output(*SHOW, clean) * (1 + len(others)))

    def test_every_reader_takes_every_form_and_a_pipe(self):
        for tool, flags, name, text in self.readers():
            expected = self.output(*flags, self.write(name, text), tool=tool)
            for form, save in FORMS.items():
                with self.subTest(name, form=form):
                    self.assertEqual(self.output(*flags, self.write(name, save(text)), tool=tool),
                                     expected)
            with self.subTest(name, form="pipe"):
                pipe = self.fifo("tub\u00e9 " + name.upper(), text.encode())
                self.assertEqual(self.output(*flags, pipe, tool=tool), expected)

    def test_every_reader_names_a_folder_and_bad_encodings(self):
        (self.folder / "folder").mkdir()
        self.write("unmarked", "gcnc".encode("utf-16-be"))
        self.write("cut", "gcnc".encode("utf-16")[:-1])
        for tool, flags in [("gcnc", ["-xglsl"]), ("gcnc", ["a.spvasm", "--pipeline"]),
                            ("gcnc-opt", []), ("gcnc-mc", []), ("gcnc-run", [])]:
            with self.subTest(tool, flags=flags):
                self.check_error("Is a directory|holds no .amber", *flags, "folder", tool=tool)
                self.check_error("^unmarked: error: .*UTF-16 needs a byte-order mark", *flags,
                                 "unmarked", tool=tool)
                self.check_error("^cut: error: invalid UTF-16LE at byte 8", *flags, "cut",
                                 tool=tool)

    def test_source_and_its_includes(self):
        for form, save in FORMS.items():
            self.write(f"{form}/value.h", save(HEADER))
        self.check_same(self.write("a.comp", GLSL),
                        *(self.write(f"{form}/a.comp", save(GLSL)) for form, save in FORMS.items()),
                        self.write("unnamed", FORMS["notepad"](GLSL)),
                        self.fifo("pipe.comp", GLSL.encode()))

    def test_lines_are_counted_alike(self):
        names = [self.write(f"{form}.comp", save(GLSL.replace("= VALUE", "= other")))
                 for form, save in FORMS.items()]
        errors = self.call(*names, status=1)[1]
        for name in names:
            self.assertIn(f"{name}:5: error: 'other'", errors)

    def test_extensions(self):
        names = ["a.frag.hlsl", "B.FRAG.HLSL", "c.hlsl.frag", "my caf\u00e9.v2.Frag.hlsl"]
        self.output("-S", *(self.write(name, HLSL) for name in names))
        for name in "B.FRAG.s", "c.hlsl.frag.s", "my caf\u00e9.v2.Frag.s":
            self.assertEqual(self.read(name), self.read("a.frag.s"))
        self.check_same(*(self.write(name, GLSL) for name in ["a.comp", "A.COMP", "a.comp.txt"]))
        self.write("scripts/A.AMBER", SCRIPT.replace("a.spvasm", "../a.spvasm"))
        self.assertIn(b"1 passed", self.output("scripts", tool="gcnc-run"))

    def test_empty_files(self):
        names = [self.write(f"empty{extension}", "") for extension in
                 ["", ".spv", ".spvasm", ".comp", ".hlsl", ".cl", ".ir"]]
        errors = self.call("-filetype=null", *names, status=1)[1].splitlines()
        self.assertEqual([line.split(":")[0] for line in errors if "the file is empty" in line],
                         names)

    def test_big_endian_spirv_in_a_script(self):
        module = array("I", self.output("-filetype=spv", "a.spvasm", "-o", "-"))
        module.byteswap()
        self.write("a.spv", module.tobytes())
        script = SCRIPT.replace("SPIRV-ASM", "SPIRV-BIN").replace("a.spvasm", "a.spv")
        self.assertIn(b"1 passed", self.output(self.write("a.amber", script), tool="gcnc-run"))

    def test_process_substitution(self):
        done = subprocess.run(["bash", "-c", '"$0" -S -o - -j2 <(cat a.spvasm) <(cat a.spvasm)',
                               BIN / "gcnc"], cwd=self.folder, capture_output=True, timeout=120)
        self.assertEqual(done.stdout, self.output(*SHOW, "a.spvasm") * 2)

    @needs_clang
    def test_opencl_c(self):
        self.write("src/other.h", HEADER)
        source = OPENCL.replace("value.h", "other.h")
        self.check_same(self.write("a.cl", OPENCL),
                        self.write("src/A.CL", FORMS["notepad"](source)),
                        self.fifo("src/pipe.cl", source.encode()))
        self.write("caf\u00e9.cl", FORMS["crlf"](OPENCL.replace("VALUE", "other")))
        self.check_error("^caf\u00e9.cl:3:37: error: .*other", "caf\u00e9.cl")
        self.write("d\u00e9 ja/other.h", HEADER)
        self.assertEqual(self.output("-M", "-Id\u00e9 ja", self.write("b.cl", source)).decode(),
                         "b.hsaco: b.cl d\u00e9\\ ja/other.h\n")


if __name__ == "__main__":
    unittest.main()
