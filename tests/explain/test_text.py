"""Source lines, statistics, remarks and profiles, as text."""

import json
import re
import unittest

from shaders import HOSTILE, SLOW, CompilerTest, crowded, named

CLASSES = {"waits": "s_waitcnt|s_barrier", "nops": "s_nop", "smem": "s_(buffer_)?load",
           "branches": "s_c?branch|s_endpgm", "salu": "s_", "valu": "v_", "lds": "ds_",
           "vmem": "buffer_|global_|flat_|image_", "exports": "exp"}

SCRIPT = """\
#!amber
SHADER compute test GLSL
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
    uint id = gl_LocalInvocationID.x;
    for (uint i = 0; i < data[64]; i++)
        if (id < 16)
            data[id] += data[id + 16];
    %s
}
END
BUFFER data DATA_TYPE uint32 SIZE 65 FILL 5
PIPELINE compute pipeline
  ATTACH test
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline 1 1 1
RUN pipeline 1 1 1
"""


def lines_of(assembly, mnemonic):
    """The source line that the comments give each such instruction."""
    found, line = [], None
    for row in assembly.decode().splitlines():
        if comment := re.match(r"\t; (.*?:\d+)(:|$)", row):
            line = comment[1]
        elif row.startswith("\t" + mnemonic):
            found.append(line)
    return found


class Lines(CompilerTest):
    def assembly(self, *args):
        return self.output("-g", "-S", "-o-", *args)

    def test_at_every_level_and_in_calls(self):
        self.write("b.glsl", "float bend(float x) {\n    return sin(x);\n}\n")
        self.write("a.comp", SLOW.replace("void main", '#include "b.glsl"\nvoid main')
                   .replace("sin(", "bend("))
        for flag in ("-O0", "-O1", "-O2", "--keep-calls=all", "-mcpu=gfx1030",
                     "--target-env=vulkan1.0"):
            with self.subTest(flag):
                assembly = self.assembly(flag, "a.comp")
                self.assertEqual(lines_of(assembly, "v_sin"), ["b.glsl:2"])
                self.assertEqual(lines_of(assembly, "v_cmp_lt_f32"), ["a.comp:14"])
                self.assertIn(b"; a.comp:14: if (x > 0.0)\n", assembly)
                self.assertIn(b"; b.glsl:2: return sin(x);\n", assembly)

    def test_accents_in_names_and_text(self):
        for pad in range(4):  # glslang spoils the rest of the word that holds one
            name = "a" * pad + "é"
            self.write(name, SLOW.replace("sin(x);", f"sin(x); //{' ' * pad}ü")
                       .replace("main() {", f"main() {{ //{' ' * pad}é"))
            self.assertIn(f"; {name}:14: data[id] = sin(x); //{' ' * pad}ü\n".encode(),
                          self.assembly("-x", "glsl", name))

    def test_text_is_left_out_where_its_numbering_is_unsure(self):
        self.write("a.comp", SLOW.replace("    if (x", "#line 3\n    if (x"))
        assembly = self.assembly("a.comp")
        self.assertEqual(lines_of(assembly, "v_sin"), ["a.comp:4"])
        self.assertIn(b"; a.comp:4\n", assembly)

    def test_no_text_after_a_directive_that_is_not_plain(self):
        for directive in ("#line 2 1", "#define L 2\n#line L"):
            self.write("a.comp", SLOW.replace("void main", directive + "\nvoid main"))
            self.assertNotRegex(self.assembly("a.comp"), rb"; a.comp:\d+:")

    def test_an_error_names_its_line(self):
        self.write("a.comp", "#version 450\n#extension GL_ARB_sparse_texture2 : require\n"
                   "layout(binding = 0) buffer B { bool b; int code; };\n"
                   "void main() {\n    b = sparseTexelsResidentARB(code);\n}\n")
        self.check_error(r"^a.comp: error: a.comp:5: word \d+: ", "-g", "--no-validate", "a.comp")

    def test_a_dump_keeps_them(self):
        self.write("a.comp", SLOW)
        whole = self.assembly("a.comp")
        for name in ("frontend", "promote-alloca", "regbank", "isel", "lower-exec", "regalloc"):
            with self.subTest(name):
                dump = self.output("-g", f"-stop-after={name}", "a.comp")
                self.assertEqual(self.output(stdin=dump, tool="gcnc-opt"), dump)
                again = self.output("-S", "-o-", f"-start-after={name}", "-", stdin=dump)
                self.assertEqual(again, re.sub(rb"(; a.comp:\d+):.*", rb"\1", whole))

    def test_hostile_text_stays_in_its_comment(self):
        self.write("a.spvasm", named(HOSTILE + "\ns_trap 1\r", HOSTILE + "\x0c\x85s_trap 2",
                                     HOSTILE + "\ns_trap 3"))
        assembly = self.assembly("a.spvasm")
        self.assertIn(HOSTILE.encode() + b"?s_trap 1?:1: " + HOSTILE.encode(), assembly)
        self.assertEqual(self.output("-filetype=obj", "-o-", stdin=assembly, tool="gcnc-mc"),
                         self.output("-o-", "a.spvasm"))

    def test_hostile_names_stay_in_their_json(self):
        name = self.write("<b> \"q\"\n.spvasm", named("a", entry=HOSTILE + "\n"))
        for flag in ("--stats=json", "--reflect"):
            line, = self.output(flag, "-filetype=null", name).splitlines()
            self.assertEqual([json.loads(line)[key] for key in ("file", "entry")],
                             [name, HOSTILE + "\n"])


class Statistics(CompilerTest):
    def stats(self, source, *flags):
        return json.loads(self.output("--stats=json", "-S", *flags, self.write("a.comp", source)))

    def test_classes_are_those_of_the_assembly(self):
        for source in (SLOW, crowded(4, 1024)):
            stats, counted = self.stats(source), dict.fromkeys(CLASSES, 0)
            for mnemonic in re.findall(r"^\t(\w+)", self.read("a.s").decode(), re.MULTILINE):
                counted[next(key for key in CLASSES if re.match(CLASSES[key], mnemonic))] += 1
            self.assertEqual({key: stats[key] for key in CLASSES}, counted)
            self.assertEqual(stats["instructions"], sum(counted.values()))

    def test_limiter(self):
        for source, waves, limiter in ((crowded(2), 10, "none"),
                                       (crowded(70), 3, "vgprs"),
                                       (crowded(2, 32768, 256), 2, "lds_bytes"),
                                       (crowded(100, 32768, 256), 2, "vgprs+lds_bytes"),
                                       (crowded(2, lanes=1024), 8, "workgroup_size")):
            stats = self.stats(source)
            self.assertEqual((stats["waves_per_simd"], stats["limiter"]), (waves, limiter))

    def test_remarks_on_a_module_without_lines_name_it_and_the_word(self):
        module = self.output("-filetype=spv", "-o-", self.write("a.comp", SLOW))
        errors = self.call("--remarks", self.write("a.spv", module))[1]
        word = int(re.search(r"^a.spv: word (\d+): remark: divergent", errors, re.MULTILINE)[1])
        self.assertEqual(int.from_bytes(module[4 * word:4 * word + 2], "little"), 250)  # a branch


class Simulator(CompilerTest):
    tool = "gcnc-run"

    def test_profile(self):
        rows = {}
        self.write("a.amber", SCRIPT % "")
        for row in self.output("--profile", "a.amber").decode().splitlines():
            if match := re.match(r" *(\d+) +\d+ +(\S+) +(\S+)% +(\S+)%  a.amber:(\d+): ", row):
                rows[int(match[5])] = match.groups()
        self.assertEqual(rows[8][0], "12")  # two dispatches test the counter six times each
        self.assertEqual(rows[10][0], "10")
        self.assertIn(int(rows[10][1][:-1]), range(25, 33))  # addresses are made once, by all lanes
        self.assertGreater(float(rows[10][3]), 20)
        self.assertAlmostEqual(sum(float(row[2]) for row in rows.values()), 100, delta=0.5)

    def test_a_complaint_names_its_line(self):
        self.write("a.amber", SCRIPT % "uint never[300]; data[never[data[id]]] = 1;")
        self.check_error(r"simulator: a.amber:11: 0x\w+: buffer_store.* poison", "-g", "a.amber")
        self.check_error(r"simulator: 0x\w+: buffer_store.* poison", "a.amber")

    def test_only_the_simulator_profiles(self):
        self.check_usage_error("--profile needs", "--profile", "--device=ir", "a.amber")


if __name__ == "__main__":
    unittest.main()
