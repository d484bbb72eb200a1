"""The contract of gcnc's command line."""

import json
import os
import re
import unittest
from array import array

from cli import SPVASM, ToolTest

GLSL = """\
#version 450
layout(binding = 0) buffer B { uint value; };
void main() { value = VALUE; }
"""
HLSL = """\
RWStructuredBuffer<uint> values : register(u0);
[numthreads(1, 1, 1)] void fill() { values[0] = 0x12345; }
"""
ELF_MAGIC = b"\x7fELF"
S_ENDPGM = (0xBF810000).to_bytes(4, "little")


class GcncTest(ToolTest):
    tool = "gcnc"

    def setUp(self):
        super().setUp()
        self.write("a.spvasm", SPVASM)

    def module(self, source=SPVASM):
        return self.output("-filetype=spv", "--no-validate", "-", stdin=source.encode())

    def assembly(self, *args, **options):
        return self.output("-S", "-o", "-", *args, **options).decode()

    def stats(self, *args):
        lines = self.output("--stats=json", "-filetype=null", *args).splitlines()
        return [json.loads(line) for line in lines]


class Inputs(GcncTest):
    def test_every_form_of_a_module_gives_the_same_code(self):
        swapped = array("I", self.module())
        swapped.byteswap()
        expected = self.output("a.spvasm", "-o", "-")
        for name, content in [
            ("a.spv", self.module()),
            ("a.comp.spv", self.module()),
            ("no-extension", self.module()),
            ("big-endian.spv", swapped.tobytes()),
            ("windows.spvasm", "\ufeff" + SPVASM.replace("\n", "\r\n")),
        ]:
            with self.subTest(name):
                self.assertEqual(self.output(self.write(name, content), "-o", "-"), expected)
                self.assertEqual(self.output("-", stdin=self.read(name)), expected)

    def test_glsl(self):
        self.write("a.comp", GLSL)
        self.write("b.comp.glsl", "\ufeff" + GLSL.replace("\n", "\r\n"))
        self.write("c.glsl", GLSL)
        text = self.assembly("-DVALUE=0x12345", "a.comp", "b.comp.glsl", "c.glsl", "-",
                             stdin=GLSL.encode())
        self.assertEqual(text.count("0x12345"), 4)

    def test_hlsl(self):
        self.assertIn("0x12345", self.assembly(self.write("a.hlsl", HLSL), "-fentry-point=fill"))

    def test_hlsl_without_its_entry_point(self):
        for flags in [], ["-w"]:
            self.check_error('no function is named "main"', *flags, self.write("a.hlsl", HLSL))

    def test_language_and_standard(self):
        self.write("a.txt", GLSL.replace("#version 450", ""))
        self.assertIn("0x12345", self.assembly("-x", "glsl", "-std=450", "-DVALUE=74565", "a.txt"))

    def test_automatic_bindings_and_locations(self):
        self.write("a.frag", "#version 450\nuniform sampler2D a, b; in vec2 at; out vec4 colour;\n"
                   "void main() { colour = texture(a, at) * texture(b, at); }\n")
        self.check_error("requires layout", "a.frag")
        flags = "-fauto-bind-uniforms", "-fauto-map-locations"
        reflection = self.output(*flags, "--reflect", "a.frag")
        self.assertEqual([entry["binding"] for entry in json.loads(reflection)["bindings"]], [0, 1])

    def test_disassembly_keeps_its_version(self):
        code = (self.folder / "a.spvasm").read_text()
        self.write("old.spvasm", "; SPIR-V\n; Version: 1.0\n" + code)
        for flags, version in ([], 0x10000), (["--target-spv=spv1.4"], 0x10400):
            module = self.output("-filetype=spv", "--no-validate", *flags, "old.spvasm", "-o", "-")
            self.assertEqual(array("I", module)[1], version)

    def test_target_environment_sets_the_version(self):
        for flag, version in [("--target-env=vulkan1.1", 0x10300),
                              ("--target-spv=spv1.4", 0x10400)]:
            module = self.output("-filetype=spv", "--no-validate", flag, "a.spvasm", "-o", "-")
            self.assertEqual(array("I", module)[1], version)

    def test_includes_and_make_rules(self):
        self.write("my lib/value.h", "#define VALUE 0x12345\n")
        self.write("a.comp", GLSL.replace("\n", "\n#include <value.h>\n", 1))
        self.assertRegex(self.output("-E", "-Imy lib", "a.comp"), b"value = *0x12345")
        self.assertEqual(self.output("-M", "-I", "my lib", "a.comp"),
                         b"a.o: a.comp my\\ lib/value.h\n")
        self.output("-MD", "-MT", "all", "-Imy lib", "a.comp", "-o", "out.o")
        self.assertEqual(self.read("out.o.d"), b"all: a.comp my\\ lib/value.h\n")
        self.check_error("a.comp:2: error: .*cannot find value.h", "a.comp")

    def test_warnings(self):
        self.write("a.comp", "#version 450\n#extension GL_EXT_none : warn\nvoid main() {}\n")
        self.assertIn("a.comp:2: warning:", self.call("a.comp")[1])
        self.output("-w", "a.comp")
        self.check_error("a.comp:2: error:", "-Werror", "a.comp")

    def test_specialization(self):
        self.assertIn("0x12345", self.assembly("a.spvasm"))
        self.assertIn("0x54321", self.assembly("a.spvasm", "--spec", "0=0x54321"))
        self.check_error("a.spvasm: error: .*pear", "a.spvasm", "--spec=0=pear")

    def test_a_source_language_newer_than_the_validator(self):
        source = SPVASM.replace("OpSource GLSL 450", "OpSource !99 1")
        self.assertIn("0x12345", self.assembly(self.write("b.spvasm", source)))


class Outputs(GcncTest):
    def test_default_names(self):
        self.write("src/b.comp.spv", self.module())
        for flag in ["-c", "-S", "-filetype=bin", "-filetype=null"]:
            self.output(flag, "src/b.comp.spv")
        self.assertEqual(self.files(), ["a.spvasm", "b.comp.bin", "b.comp.o", "b.comp.s", "src"])
        self.assertTrue(self.read("b.comp.o").startswith(ELF_MAGIC))
        self.assertIn(b"s_endpgm", self.read("b.comp.s"))
        self.assertIn(S_ENDPGM, self.read("b.comp.bin"))
        self.assertIn(self.read("b.comp.bin"), self.read("b.comp.o"))

    def test_an_input_is_never_replaced(self):
        self.write("a.spv", self.module())
        self.check_usage_error("replace an input", "-filetype=spv", "a.spv")
        self.check_usage_error("replace an input", "a.spv", "-o", "./a.spv")
        self.check_usage_error("replace an input", "-filetype=spv", "a.spvasm", "a.spv")
        self.assertEqual(self.read("a.spv"), self.module())

    def test_outputs_never_collide(self):
        self.check_usage_error("a.o", "a.spvasm", self.write("src/a.spvasm", SPVASM))
        self.check_usage_error("several inputs", "a.spvasm", "b.spv", "-o", "out.o")

    def test_devices_pipes_and_links(self):
        expected = self.output("a.spvasm", "-o", "-")
        self.output("a.spvasm", "-o", "/dev/null")

        os.mkfifo(self.folder / "pipe")
        pipe = os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, pipe)
        self.output("a.spvasm", "-o", "pipe")
        self.assertEqual(os.read(pipe, 1 << 16), expected)

        (self.folder / "link").symlink_to(self.write("target", "old"))
        self.output("a.spvasm", "-o", "link")
        self.assertEqual(self.read("target"), expected)

    def test_an_output_that_cannot_be_written(self):
        self.check_error("cannot write nowhere/a.o: No such file", "a.spvasm", "-o", "nowhere/a.o")

    def test_statistics(self):
        name = self.write('caf\u00e9 "\\\n.spvasm', SPVASM)
        [row] = self.stats(name)
        self.assertEqual([row[key] for key in ["file", "entry", "stage", "target"]],
                         [name, "main", "compute", "gfx900"])
        for key in ["instructions", "code_bytes", "sgprs", "vgprs", "waves_per_simd", "compile_us"]:
            self.assertGreater(row[key], 0, key)
        for key in ["spilled_sgprs", "spilled_vgprs", "scratch_bytes", "lds_bytes"]:
            self.assertEqual(row[key], 0, key)
        self.assertRegex(self.output("--stats", "a.spvasm").decode(),
                         f"^a.spvasm: .* instructions={row['instructions']} .*\n$")

    def test_several_entry_points(self):
        self.write("b.spvasm", SPVASM.replace(
            "OpExecutionMode", 'OpEntryPoint GLCompute %main "other" %buffer\nOpExecutionMode'))
        self.assertEqual([row["entry"] for row in self.stats("b.spvasm")], ["main", "other"])
        self.assertEqual([row["entry"] for row in self.stats("b.spvasm", "-fentry-point=other")],
                         ["other"])

    def test_workers_keep_the_order(self):
        names = [self.write(f"{i}.spvasm", SPVASM.replace("74565", str(i))) for i in range(40)]
        self.assertEqual([row["file"] for row in self.stats("-j4", *names)], names)
        self.assertEqual(self.assembly("-j", "4", *names), self.assembly(*names))


class BadInput(GcncTest):
    def check_refused(self, name, content, pattern, *args):
        self.write("out.o", "old")
        self.write(name, content)
        before = self.files()
        self.check_error(f"^{name}{pattern}", name, "-o", "out.o", *args)
        self.assertEqual(self.read("out.o"), b"old")
        self.assertEqual(self.files(), before)

    def test_not_spirv(self):
        self.check_refused("b.spv", "hello, world\n", ": error: not SPIR-V")
        self.check_refused("b.spv", "", ": error: not SPIR-V: the file is empty")
        self.check_refused("b.txt", "hello, world\n", ": error: not SPIR-V.*-x")
        self.check_refused("b.comp", GLSL.encode("utf-16-le"), ": error: not UTF-8.*UTF-16")

    def test_unreadable(self):
        self.check_error("^none.spv: error: cannot read.*No such file", "none.spv")
        self.check_error("^/: error: cannot read", "/")

    def test_truncated(self):
        module = self.module()
        names = [self.write(f"{size}.spv", module[:size]) for size in range(4, len(module), 2)]
        for flags in [[], ["--no-validate"]]:
            errors = self.call(*flags, *names, status=1)[1]
            self.assertEqual(re.findall(r"^(\S+): error: ", errors, re.M), names)
        self.check_refused("b.spv", module[:-10], r": error: word \d+: truncated")

    def test_invalid(self):
        source = SPVASM.replace("OpStore %member %value", "OpStore %value %member")
        store = array("I", self.module(source)).index(0x3003E)
        self.check_refused("b.spvasm", source, f": error: word {store}: invalid SPIR-V")
        self.check_refused("b.spvasm", source, f": error: word {store}: ", "--no-validate")

    def test_bad_source(self):
        self.check_refused("b.spvasm", SPVASM.replace("OpReturn", "OpLeave"), ":24:1: error: ")
        self.check_refused("b.comp", GLSL, ":3: error: 'VALUE' : undeclared")
        self.check_refused("b.ir", "gcnc-ir\n\n  ???\n", r":\d+:\d+: error: ")

    def test_a_file_that_includes_itself(self):
        self.write("b.h", '#include "b.h"\n#include "b.h"\n')
        self.write("b.comp", '#version 450\n#include "b.h"\n')
        self.check_error("includes nest over 100 deep", "b.comp")

    def test_unsupported_capability(self):
        source = 'OpCapability RayQueryKHR\n' + SPVASM.replace(
            "OpMemoryModel", 'OpExtension "SPV_KHR_ray_query"\nOpMemoryModel')
        self.check_refused("b.spvasm", source, ": error: word 5: .*capability RayQueryKHR")

    def test_no_such_entry_point(self):
        self.check_refused("b.spvasm", SPVASM, ": error: .*entry point.*start",
                           "-fentry-point=start")

    def test_the_other_inputs_still_compile(self):
        self.write("bad.spv", "junk")
        self.write("c.spvasm", SPVASM)
        self.check_error("^bad.spv: error: .*\n$", "a.spvasm", "bad.spv", "c.spvasm")
        self.assertEqual([name for name in self.files() if name.endswith(".o")], ["a.o", "c.o"])


class Usage(GcncTest):
    def test_bad_usage(self):
        self.check_usage_error("no input files")
        for pattern, *args in [
            ("unknown option '--frobnicate'", "--frobnicate"),
            ("needs a value", "-o"),
            ("gfx9000", "-mcpu=gfx9000"),
            ("x86", "-march=x86"),
            ("warp", "-mattr=+warp"),
            ("tidy", "-print-after=tidy"),
            ("obj, asm, bin", "-filetype=exe"),
            ("glsl, hlsl", "-x", "cobol"),
            ("ID=VALUE", "--spec", "width=3"),
            ("number", "-jmany"),
            ("text, json", "--stats=xml"),
            ("vulkan1.3", "--target-env=opengl"),
            ("machine code", "-E", "--stats"),
        ]:
            with self.subTest(args):
                self.check_usage_error(pattern, "a.spvasm", *args)
        self.assertEqual(self.files(), ["a.spvasm"])

    def test_questions(self):
        self.assertIn(b"usage: gcnc", self.output("--help"))
        self.assertRegex(self.output("--version").decode(), r"(?s)^gcnc \d.*amdgcn.*gfx900")
        self.assertIn(b"xnack", self.output("-mattr=help"))
        self.assertRegex(self.output("--list-passes").decode(), r"(?s)\nisel .*\nregalloc ")

    def test_the_default_target_by_its_names(self):
        self.assertEqual(self.assembly("a.spvasm"), self.assembly(
            "a.spvasm", "-O2", "-march=amdgcn", "-mtriple=amdgcn-mesa-mesa3d", "-mcpu=gfx900",
            "-mwavefrontsize64"))


class Debugging(GcncTest):
    def test_dumps_go_to_standard_error(self):
        for flag, expected in [("-print-before=isel", "gcnc-ir"), ("-print-after=isel", "gcnc-mir"),
                               ("-print-after-all", "regalloc"), ("-print-changed", "isel"),
                               ("-time-passes", "regalloc"), ("-debug-isel", "store")]:
            with self.subTest(flag):
                out, errors = self.call(flag, "-S", "-o", "-", "a.spvasm")
                self.assertIn(expected, errors)
                self.assertEqual(out.decode(), self.assembly("a.spvasm"))

    def test_stop_and_start(self):
        for name, stop in [("a.ir", "structurize"), ("a.mir", "regalloc")]:
            self.output(f"-stop-after={stop}", "a.spvasm", "-o", name)
            self.assertEqual(self.output(f"-start-after={stop}", name, "-o", "-"),
                             self.output("a.spvasm", "-o", "-"))


class Pipelines(GcncTest):
    HEAD = "gcnc-pipeline 1\n"

    def reflect(self, *args):
        return json.loads(self.output("--reflect", "-filetype=null", "a.spvasm", *args))

    def test_reflection_of_the_default_layout(self):
        found = self.reflect()
        self.assertEqual(found["bindings"], [
            {"set": 0, "binding": 0, "type": "storage_buffer", "count": 1, "offset": 0,
             "stride": 16, "sampler_offset": 0, "used": True}])
        self.assertIn({"sgpr": 2, "count": 1, "kind": "descriptor_set", "index": 0},
                      found["user_sgprs"])
        self.assertIn({"name": "COMPUTE_NUM_THREAD_X", "offset": 0xB81C, "value": 1},
                      found["registers"])
        self.assertEqual(found["workgroup_size"], [1, 1, 1])

    def test_a_layout_reaches_the_code(self):
        self.write("p", self.HEAD + "address_high 0x4321\nsubgroup_size 64\nnull_descriptors\n"
                   "binding 1:0 sampler count 2\nimmutable_sampler 1 2 3 4\n"
                   "immutable_sampler 5 6 7 8\n"
                   "binding 0:0 storage_buffer_dynamic offset 0x1230 ; a comment\n")
        self.assertEqual([user["kind"] for user in self.reflect("--pipeline=p")["user_sgprs"]],
                         ["scratch", "push_constants"])
        self.assertRegex(self.assembly("--pipeline=p", "a.spvasm"), "(?s)0x4321.*s_load.*0x1230")
        self.assertEqual(self.output("-M", "--pipeline=p", "a.spvasm"), b"a.o: a.spvasm p\n")

    def test_bad_layouts(self):
        for text, pattern in [
            ("gcnc-pipeline 2\n", "^p:1:15: error: .*version 2"),
            (self.HEAD + "binding 0:0 buffer\n", "^p:2:13: error: expected a descriptor type"),
            (self.HEAD + "binding 0:0 sampler offset 2\n", "^p: error: .*not a multiple of 4"),
            (self.HEAD + "immutable_sampler 1 2 3 4\n", "^p:2:1: error: "),
            (self.HEAD + "binding 0:1 sampler count 2\nimmutable_sampler 1 2 3 4\n",
             "^p:2:1: error: .*2 descriptors, but 1"),
            (self.HEAD + "push_constant_bytes 0\n",
             "^a.spvasm: error: the layout lacks binding 0 of set 0"),
            (self.HEAD + "subgroup_size 32\n", "^a.spvasm: error: unsupported subgroup size 32"),
        ]:
            with self.subTest(text):
                self.check_error(pattern, "--pipeline", self.write("p", text), "a.spvasm")
        self.check_error("^missing: error: ", "--pipeline=missing", "a.spvasm")
        self.check_usage_error("would replace an input", "--pipeline=p", "a.spvasm", "-o", "p")
        self.check_usage_error("would replace an input", "--library=p", "a.spvasm", "-o", "p")
        self.assertEqual(self.files(), ["a.spvasm", "p"])


class Stages(GcncTest):
    def setUp(self):
        super().setUp()
        self.write("a.vert", "#version 450\nlayout(location = 0) in vec4 p;\n"
                   "layout(location = 0) out vec4 unread; layout(location = 1) out vec2 used;\n"
                   "void main() { gl_Position = unread = p; used = vec2(p.x, 4); }\n")
        self.write("a.frag", "#version 450\nlayout(location = 1) in vec2 used;\n"
                   "layout(location = 0) out vec2 colour; void main() { colour = used; }\n")

    def test_stages_alone_and_linked(self):
        self.output("-S", "a.vert", "a.frag")
        self.assertIn(b"exp param1", self.read("a.vert.s"))
        self.assertIn(b"attr0.y", self.read("a.frag.s"))
        self.output("-S", "--link", "a.vert", "a.frag")
        self.assertRegex(self.read("a.vert.s"), rb"exp param0 v\d+, off, off, off\s+s_endpgm")
        self.assertNotIn(b"attr0.y", self.read("a.frag.s"))

    def test_reflection_of_a_pair(self):
        self.write("p", "gcnc-pipeline 1\nattribute 0 R16G16_SNORM binding 2 stride 4\n"
                   "colour 0 B8G8R8A8_UNORM\n")
        vertex, fragment = map(json.loads, self.output(
            "--link", "--pipeline=p", "--reflect", "-filetype=null", "a.vert", "a.frag"
        ).splitlines())
        self.assertIn({"sgpr": 2, "count": 1, "kind": "vertex_buffers", "index": 2},
                      vertex["user_sgprs"])
        registers = {row["name"]: row["value"] for row in fragment["registers"]}
        self.assertEqual(registers["SPI_SHADER_COL_FORMAT"], 4)
        self.assertEqual(registers["SPI_PS_INPUT_CNTL_0"], 0)

    def test_mistakes(self):
        self.check_usage_error("two inputs", "--link", "a.vert")
        self.check_usage_error("several inputs", "--link", "a.vert", "a.frag", "-o", "both.o")
        self.check_error("^a.frag: error: vertex shader: no entry", "--link", "a.frag", "a.vert")
        self.check_error("unsupported: a graphics stage", "-mtriple=amdgcn-amd-amdhsa", "a.vert")
        self.write("p", "gcnc-pipeline 1\ncolour 0 RGBA\n")
        self.check_error("^p:2:10: error: expected a format", "--pipeline=p", "a.frag")
        self.write("a.geom", "#version 450\nlayout(points) in;\n"
                   "layout(points, max_vertices = 1) out; void main() {}\n")
        self.check_error("^a.geom: error: .*unsupported stage: geometry shader", "a.geom")
        self.assertEqual(self.files(), ["a.frag", "a.geom", "a.spvasm", "a.vert", "p"])

    def test_other_stages_are_not_taken_for_compute(self):
        self.write("a.rmiss", "#version 460\nvoid main() {}\n")
        self.check_error("unsupported stage: .*miss", "a.rmiss")
        self.write("a.mesh", "#version 460\n#extension GL_EXT_mesh_shader : require\n"
                   "layout(points, max_vertices = 1, max_primitives = 1) out; void main() {}\n")
        self.check_error("unsupported stage: mesh", "a.mesh")


if __name__ == "__main__":
    unittest.main()
