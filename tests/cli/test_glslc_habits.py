"""What a user of glslc expects: its flags, its stages, and rules that Ninja reads."""

import json
import os
import shutil
import subprocess
import unittest
from array import array

from cli import BIN, ToolTest

RESOURCES = """\
cbuffer Settings : register(b0) { float4 scale; };
Texture2D<float4> picture : register(t0);
SamplerState smooth : register(s0);
StructuredBuffer<float4> table : register(t1);
RWStructuredBuffer<float4> results : register(u0);
RWTexture2D<float4> canvas : register(u1, space1);
[numthreads(1, 1, 1)] void main() {
    canvas[uint2(0, 0)] = results[0] = scale * picture.SampleLevel(smooth, 0, 0) + table[0];
}
"""
PAIR = """\
float4 Place(float4 at : POSITION) : SV_Position { return at; }
float4 Paint() : SV_Target { return 1; }
"""
BASES = ("-ftexture-binding-base 10 -fsampler-binding-base 20 -fuav-binding-base 30 "
         "-fimage-binding-base 40 -fssbo-binding-base 50 -fubo-binding-base 60")
OP_EXTENSION, OP_EXT_INST, OP_TYPE_FLOAT, OP_MEMBER_DECORATE, OP_F_NEGATE = 10, 12, 22, 72, 127
N_MAX, OFFSET = 80, 35


class Habits(ToolTest):
    tool = "gcnc"

    def lines(self, *args):
        return [json.loads(line) for line in self.output("-filetype=null", *args).splitlines()]

    def bindings(self, flags):
        [found] = self.lines("--reflect", *flags.split(), self.write("a.hlsl", RESOURCES))
        return {(row["set"], row["binding"]): row["type"] for row in found["bindings"]}

    def operands(self, opcode, *args):
        """Those of each such instruction in the SPIR-V."""
        words, at, found = array("I", self.output("-filetype=spv", "-o", "-", *args)), 5, []
        while at < len(words):
            if words[at] & 0xFFFF == opcode:
                found.append(list(words[at + 1:at + (words[at] >> 16)]))
            at += words[at] >> 16
        return found


class Bindings(Habits):
    def test_bases_by_type(self):
        self.assertEqual(self.bindings(BASES), {
            (0, 10): "sampled_image", (0, 20): "sampler", (0, 50): "storage_buffer",
            (0, 51): "storage_buffer", (0, 60): "uniform_buffer", (1, 41): "storage_image"})

    def test_bases_by_register_and_stage(self):
        self.assertEqual(self.bindings(f"-fhlsl-iomap {BASES} -fcbuffer-binding-base comp 7 "
                                       "-fsampler-binding-base fragment 8"), {
            (0, 10): "sampled_image", (0, 11): "storage_buffer", (0, 20): "sampler",
            (0, 30): "storage_buffer", (0, 7): "uniform_buffer", (1, 31): "storage_image"})

    def test_registers_one_by_one(self):
        self.assertEqual(self.bindings("-fauto-combined-image-sampler -fresource-set-binding "
                                       "t0 2 5 u0 3 6 -fresource-set-binding vert b0 4 4"), {
            (2, 5): "combined_image_sampler", (3, 6): "storage_buffer", (0, 0): "uniform_buffer",
            (0, 1): "storage_buffer", (1, 1): "storage_image"})

    def test_registers_that_collide(self):
        flags = "-filetype=spv", self.write("a.hlsl", RESOURCES)
        warning, note = self.call(*flags)[1].splitlines()
        self.assertRegex(warning, "^a.hlsl:5: warning: .* share binding 0 of set 0$")
        for name in "'Settings' (b0)", "'picture' (t0)", "'smooth' (s0)", "'results' (u0)":
            self.assertIn(name, warning)
        self.assertEqual(len(self.bindings(note.split(" with ")[1].split(";")[0])), 6)
        self.output("-w", *flags)
        (self.folder / "a.spv").unlink()
        self.check_error("^a.hlsl:5: error: .* share binding 0", "-Werror", *flags)
        self.assertEqual(self.files(), ["a.hlsl"])

    def test_resources_without_registers(self):
        self.write("a.hlsl", "RWBuffer<uint> a, b; [numthreads(1, 1, 1)] void main() "
                   "{ a[0] = b[0]; }\n")
        self.check_error("^a.hlsl: warning: 'a' and 'b' share", "a.hlsl", status=0)
        self.output("-fauto-bind-uniforms", "a.hlsl")


class Switches(Habits):
    def test_each_changes_the_module(self):
        self.write("a.vert.hlsl", "float4 main(half4 at : POSITION) : SV_Position { return at; }\n")
        self.write("b.vert.hlsl", "float4 main(float4 at : POSITION) : SV_Position "
                   "{ return half4(at); }\n")
        self.write("a.comp", "#version 450\nlayout(binding = 0) buffer B { float a; vec3 b; };\n"
                   "void main() { a = max(a, b.x); }\n")
        for flag, name, opcode, is_it in [
            ("-finvert-y", "a.vert.hlsl", OP_F_NEGATE, bool),
            ("-fhlsl-functionality1", "a.vert.hlsl", OP_EXTENSION, bool),
            ("-fhlsl-16bit-types", "b.vert.hlsl", OP_TYPE_FLOAT, lambda rest: rest[1] == 16),
            ("-fnan-clamp", "a.comp", OP_EXT_INST, lambda rest: rest[3] == N_MAX),
            ("-fhlsl-offsets", "a.comp", OP_MEMBER_DECORATE, lambda rest: rest[2:] == [OFFSET, 4]),
        ]:
            with self.subTest(flag):
                self.assertFalse(any(map(is_it, self.operands(opcode, name))))
                self.assertTrue(any(map(is_it, self.operands(opcode, name, flag))))

    def test_limits(self):
        self.write("a.comp", "#version 450\nlayout(local_size_z = 128) in; void main() {}\n")
        self.check_error("^a.comp:2: error: .*too large", "a.comp")
        self.output("-flimit=MinProgramTexelOffset -32 MaxComputeWorkGroupSizeZ 128", "a.comp")
        self.write("limits", "MaxComputeWorkGroupSizeZ\r\n128\r\n")
        self.output("-flimit-file", "limits", "-MD", "a.comp")
        self.assertEqual(self.read("a.o.d"), b"a.o: a.comp limits\n")

    def test_bad_usage(self):
        for pattern, *args in [
            ("lacks an operand", "-fubo-binding-base", "vert"),
            ("number from 0 to 65534, not 'a.comp'", "-fubo-binding-base", "a.comp"),
            ("stage 'mesh'", "-fubo-binding-base", "mesh", "1"),
            ("register such as t0, not '1'", "-fresource-set-binding", "1"),
            ("lacks an operand", "-fresource-set-binding", "t0", "1"),
            ("unknown limit 'MaxFun'", "-flimit=MaxFun 1"),
            ("MaxLights takes a number", "-flimit=MaxLights"),
            ("'-mfmt=c' is not supported", "-mfmt=c"),
            ("'--show-limits' is not supported", "--show-limits"),
            ("-o and -MF", "a.comp", "-MD", "-MF", "a", "-o", "a"),
            ("did you mean '-mcpu'", "-mpcu=gfx900"),
            ("did you mean '--stats'", "--stat"),
            ("did you mean '-fhlsl-iomap'", "-fhlsl-io-map"),
            ("unknown option '-q'\n", "--stats", "-q"),
        ]:
            with self.subTest(args):
                self.check_usage_error(pattern, *args)


class Stages(Habits):
    def compiled(self, *args):
        return [(row["entry"], row["stage"]) for row in self.lines("--stats=json", *args)]

    def test_by_name_pragma_and_flag(self):
        self.write("a.hlsl", "#pragma shader_stage(fragment)\n" + PAIR)
        self.write("b.vert.hlsl", PAIR)
        self.write("c.txt", PAIR)
        self.write("d.glsl", "#version 450\n#pragma shader_stage(vertex)\nvoid main() {}\n")
        self.assertEqual(
            self.compiled("d.glsl", "-fentry-point=Paint", "a.hlsl", "-fentry-point=Place",
                          "b.vert.hlsl", "-xhlsl", "-fshader-stage=vert", "c.txt",
                          "-fshader-stage=frag", "-fentry-point=Paint", "c.txt"),
            [("main", "vertex"), ("Paint", "fragment"), ("Place", "vertex"), ("Place", "vertex"),
             ("Paint", "fragment")])

    def test_the_pragma_outranks_the_name(self):
        self.write("a.frag", "#version 450\n#pragma shader_stage(vertex)\nvoid main() {}\n")
        self.assertEqual(self.compiled("a.frag"), [("main", "vertex")])

    @unittest.skipUnless(shutil.which("glslang"), "no glslang program")
    def test_source_that_is_newer_than_shaderc(self):
        self.write("a.glsl", "#version 450\n#pragma shader_stage(fragment)\n"
                   "#extension GL_EXT_control_flow_attributes2 : require\n"
                   "layout(binding = 1) buffer B { int value; }; void main() { value = 1; }\n")
        if subprocess.run(["glslang", "-V", "-S", "frag", "a.glsl"], cwd=self.folder,
                          capture_output=True, timeout=120).returncode:
            self.skipTest("the glslang program is too old as well")
        [found] = self.lines("--reflect", "-fssbo-binding-base", "frag", "4", "a.glsl")
        self.assertEqual((found["stage"], found["bindings"][0]["binding"]), ("fragment", 5))

    def test_a_stage_that_nothing_names(self):
        self.check_error("as a compute shader: .*-fshader-stage", "-fentry-point=Paint",
                         self.write("a.hlsl", PAIR))

    def test_one_file_as_both_linked_stages(self):
        self.write("a.hlsl", PAIR)
        self.output("-S", "--link", "-fentry-point=Place", "a.hlsl", "-fentry-point=Paint",
                    "a.hlsl")
        self.assertIn(b"exp pos0", self.read("a.vert.s"))
        self.assertIn(b"exp mrt0", self.read("a.frag.s"))


class Dependencies(Habits):
    HEADERS = ["with space.h", "hash#.h", "dollar$.h", "colon:.h", "caf\u00e9 (2)/a.h"]

    def setUp(self):
        super().setUp()
        self.write("my $hader.comp", "#version 450\n" + "".join(
            f'#include "{self.write(name, "")}"\n' for name in self.HEADERS) + "void main() {}\n")

    def ninja(self, *args):
        return subprocess.run(["ninja", *args], cwd=self.folder, capture_output=True, text=True,
                              check=True, timeout=120).stdout

    @unittest.skipUnless(shutil.which("ninja"), "no Ninja")
    def test_ninja_follows_every_header(self):
        self.write("build.ninja", f"rule gcnc\n  command = '{BIN}/gcnc' -MD -MF rule $in -o $out\n"
                   "  depfile = rule\nbuild out$ $:#$$.o: gcnc my$ $$hader.comp\n")
        self.ninja()
        later = (self.folder / "rule").stat().st_mtime + 60
        for name in self.HEADERS:
            self.assertIn("no work to do", self.ninja("-n"))
            os.utime(self.folder / name, (later, later))
            self.assertIn("[1/1]", self.ninja("-n"), name)
            os.utime(self.folder / name, (1, 1))

    def test_a_header_is_never_replaced(self):
        self.check_error("would replace an input", "my $hader.comp", "-o", "hash#.h")
        self.assertEqual(self.read("hash#.h"), b"")

    def test_a_name_that_a_rule_cannot_hold(self):
        self.check_error("newline", "-MD", "my $hader.comp", "-o", "a\nb")


if __name__ == "__main__":
    unittest.main()
