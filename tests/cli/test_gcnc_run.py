"""The contract of gcnc-run's command line, and the parts of AmberScript. Each kind of check is
also seen to fail."""

import unittest

from cli import SPVASM, ToolTest

STORE = f"""\
SHADER compute store SPIRV-ASM TARGET_ENV spv1.4
{SPVASM}END
BUFFER out DATA_TYPE uint32 DATA 0 END
PIPELINE compute first
  ATTACH store
  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0
END
"""

RESOURCES = """\
VIRTUAL_FILE "scale.h"
layout(constant_id = 3) const float scale = 1.0;
END
SHADER compute add GLSL
#version 450
#include "scale.h"
layout(push_constant) uniform P { float bias; };
layout(set = 2, binding = 1) uniform U { mat2 m; };
layout(binding = 0) buffer B { float value; } parts[2];
void main() { parts[0].value += scale * m[1][0] + parts[1].value + bias + gl_NumWorkGroups.z; }
END
BUFFER bias DATA_TYPE float DATA 0.5 END
BUFFER matrix DATA_TYPE mat2x2<float> STD140 DATA 1 2 3 4 END
BUFFER total DATA_TYPE float SIZE 1 FILL 0
BUFFER series DATA_TYPE float SIZE 256 SERIES_FROM 0 INC_BY 1
BUFFER saved DATA_TYPE float SIZE 1 FILL -1
PIPELINE compute plain
  ATTACH add
  BIND BUFFER bias AS push_constant
  BIND BUFFER matrix AS uniform DESCRIPTOR_SET 2 BINDING 1
  BIND BUFFER_ARRAY total series AS storage_dynamic DESCRIPTOR_SET 0 BINDING 0 \\
      OFFSET 0 256 DESCRIPTOR_OFFSET 0 256
END
DERIVE_PIPELINE scaled FROM plain
  ATTACH add SPECIALIZE 3 AS float 10
END
RUN plain 1 1 1
COPY total TO saved
REPEAT 2
  RUN scaled 1 1 1
END
EXPECT saved IDX 0 EQ 132.5
EXPECT total IDX 0 EQ 451.5
"""

# Only the simulator knows that the value was never written.
UNWRITTEN = """\
SHADER compute store GLSL
#version 450
layout(binding = 0) buffer B { uint value; };
shared uint unwritten;
void main() { value = unwritten; }
END
BUFFER out DATA_TYPE uint32 DATA 0 END
PIPELINE compute first
  ATTACH store
  BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN first 1 1 1
EXPECT out IDX 0 NE 0
"""

DATA = """\
BUFFER i DATA_TYPE int8 DATA -1 0x7f END
BUFFER u DATA_TYPE uint64 DATA 18446744073709551615 END
BUFFER h DATA_TYPE float16 DATA 0.333251953125 -65504 5.9604644775390625e-8 END
BUFFER v DATA_TYPE vec3<float> DATA 1 2 3 4 5 nan END
BUFFER w DATA_TYPE vec3<float> DATA 1 2 3 4 5 nan END
BUFFER x DATA_TYPE double DATA 1 2 END
BUFFER y DATA_TYPE double DATA 1 4 END
BUFFER p DATA_TYPE B8G8R8A8_UNORM WIDTH 2 HEIGHT 1 DATA 0 0 255 255 0 128 0 255 END
BUFFER q DATA_TYPE B8G8R8A8_UNORM WIDTH 2 HEIGHT 1 DATA 0 64 0 255 0 0 255 255 END
"""

# An expectation on DATA that holds, and its nearest neighbour that does not.
EXPECTATIONS = [
    ("i IDX 0 EQ -1 127", "i IDX 0 EQ -1 126"),
    ("i IDX 0 NE 0 0", "i IDX 0 NE 0 127"),
    ("i IDX 0 LT 0", "i IDX 0 LT -1"),
    ("i IDX 0 LE -1", "i IDX 0 LE -2"),
    ("u IDX 0 GT 18446744073709551614", "u IDX 0 EQ 18446744073709551614"),
    ("x IDX 8 GE 2", "x IDX 8 GT 2"),
    ("h IDX 0 EQ 0.333251953125 -65504 5.9604644775390625e-8", "h IDX 4 EQ 0"),
    ("v IDX 16 EQ 4 5 nan", "v IDX 16 EQ 4 5 6"),
    ("v IDX 0 TOLERANCE 0.25 EQ 1.25 2 3", "v IDX 0 TOLERANCE 0.125 EQ 1.25 2 3"),
    ("v IDX 0 TOLERANCE 0 50% EQ 1 4 3", "v IDX 0 TOLERANCE 50% 0 EQ 1 4 3"),
    ("v EQ_BUFFER w", "x EQ_BUFFER y"),
    ("x RMSE_BUFFER y TOLERANCE 1.42", "x RMSE_BUFFER y TOLERANCE 1.41"),
    ("p EQ_HISTOGRAM_EMD_BUFFER q TOLERANCE 0.125", "p EQ_HISTOGRAM_EMD_BUFFER q TOLERANCE 0.12"),
    ("p IDX 0 0 SIZE 1 1 EQ_RGB 255 0 0", "p IDX 0 0 SIZE 2 1 EQ_RGB 255 0 0"),
    ("p IDX 1 0 SIZE 1 1 EQ_RGBA 0 128 0 255", "p IDX 1 0 SIZE 1 1 EQ_RGBA 0 128 0 254"),
]


class Run(ToolTest):
    tool = "gcnc-run"

    def script(self, body, name="a.amber"):
        return self.write(name, "#!amber\n" + body)

    def check_counts(self, counts, *args):
        out, errors = self.call(*args, status=1 if counts[1] else 0)
        self.assertEqual(out.decode().splitlines()[-1], "%d passed, %d failed, %d skipped" % counts)
        return errors

    def check_fails(self, body, pattern, *args):
        self.assertRegex(self.check_counts((0, 1, 0), self.script(body), *args), pattern)

    def test_counts_files_and_folders(self):
        self.script(STORE + "RUN first 1 1 1\nEXPECT out IDX 0 EQ 74565\n", "all/passes.amber")
        self.script(STORE + "RUN first 1 1 1\nEXPECT out IDX 0 EQ 7\n", "all/fails.amber")
        self.script("DEVICE_FEATURE RayTracingPipelineFeaturesKHR.rayTracingPipeline\n"
                    "SHADER ray_generation rays GLSL\nEND\n", "all/skips.amber")
        errors = self.check_counts((1, 2, 1), "-j2", "all", "missing.amber")
        self.assertRegex(errors, r"all/fails.amber:35: error: 'out' at byte 0 is 74565 .* EQ 7 ")

    def test_more_sets_than_user_sgprs(self):
        sets = range(1, 32, 2)
        self.script(
            "SHADER compute sum GLSL\n#version 450\n"
            + "".join(f"layout(set = {n}, binding = 0) buffer B{n} {{ uint x{n}; }};\n"
                      for n in sets)
            + f"void main() {{ x1 = {' + '.join(f'{n} * x{n}' for n in sets)}; }}\nEND\n"
            + "".join(f"BUFFER b{n} DATA_TYPE uint32 DATA {n} END\n" for n in sets)
            + "PIPELINE compute p\nATTACH sum\n"
            + "".join(f"BIND BUFFER b{n} AS storage DESCRIPTOR_SET {n} BINDING 0\n" for n in sets)
            + f"END\nRUN p 1 1 1\nEXPECT b1 IDX 0 EQ {sum(n * n for n in sets)}\n")
        self.check_counts((1, 0, 0), "--also=-O0", "--also=--device=ir", "a.amber")

    def test_resources(self):
        self.check_counts((1, 0, 0), self.script(RESOURCES), "--also=-O0 --seed=5")

    def test_resources_on_vulkan(self):
        self.check_counts((1, 0, 0), self.script(RESOURCES), "--device=vulkan")

    def test_expectations(self):
        for i, (holds, fails) in enumerate(EXPECTATIONS):
            self.script(f"{DATA}EXPECT {holds}\n", f"hold/{i}.amber")
            self.script(f"{DATA}EXPECT {fails}\n", f"fail/{i}.amber")
        self.check_counts((len(EXPECTATIONS), 0, 0), "hold")
        errors = self.check_counts((0, len(EXPECTATIONS), 0), "fail")
        self.assertEqual(errors.count(".amber:11: error: "), len(EXPECTATIONS), errors)

    def test_data_from_files(self):
        self.write("data/values.txt", "1 2\n3\n")
        self.write("data/values.bin", bytes([1, 0, 2, 0, 3, 0]))
        self.check_counts((1, 0, 0), self.script(
            "BUFFER a DATA_TYPE uint16 SIZE 3 FILE TEXT values.txt\n"
            "BUFFER b DATA_TYPE uint16 SIZE 3 FILE BINARY values.bin\n"
            "EXPECT a EQ_BUFFER b\nEXPECT b IDX 4 EQ 3\n", "data/a.amber"))

    def test_poison_fails_whatever_its_value(self):
        self.check_fails(STORE.replace(f"SPIRV-ASM TARGET_ENV spv1.4\n{SPVASM}", """GLSL
#version 450
layout(binding = 0) buffer B { uint value; };
shared uint never_written[4];
void main() { value = never_written[value]; }
""") + "RUN first 1 1 1\nEXPECT out IDX 0 GE 0\n", "'out' at byte 0 is poison")

    def test_a_failure_names_the_added_flags(self):
        self.check_fails(STORE + "RUN first 1 1 1\n", r"\[with --step-limit=1\]",
                         "--also=--step-limit=1")

    def test_what_is_not_implemented_fails(self):
        self.check_fails("SHADER geometry g GLSL",
                         "a.amber:2:\\d+: error: .*geometry.* not supported")

    def test_bad_images(self):
        image = "IMAGE i FORMAT R8G8B8A8_SRGB DIM_2D WIDTH 4 HEIGHT 4\n"
        bind = image + "BUFFER b DATA_TYPE vec3<float> SIZE 2 FILL 0\nPIPELINE compute p\nBIND "
        for body, pattern in [
            ("IMAGE i DATA_TYPE vec3<double> DIM_1D WIDTH 4", "no format for the texels of 'i'"),
            ("IMAGE i FORMAT R8_UNORM DIM_1D WIDTH 16385", "at most 16384 texels a side"),
            ("IMAGE i FORMAT R8_UNORM DIM_1D WIDTH 4 LAYERS 4294967295", "and 8192 slices"),
            ("IMAGE i FORMAT R8_UNORM DIM_1D WIDTH 4 HEIGHT 2", "does not suit its dimensions"),
            ("IMAGE i FORMAT R8_UNORM MIP_LEVELS 4 DIM_1D WIDTH 4", "MIP_LEVELS or SAMPLES"),
            ("IMAGE i FORMAT R8_UNORM DIM_CUBE WIDTH 4 HEIGHT 2", "faces of a cube are square"),
            ("SAMPLER s MIN_LOD 2", "MIN_LOD is more than MAX_LOD"),
            ("SAMPLER s MAG_FILTER cubic", "expected nearest or linear"),
            (bind + "BUFFER i AS storage_image DESCRIPTOR_SET 0 BINDING 0", "format of 'i'"),
            (bind + "BUFFER b AS sampled_image DESCRIPTOR_SET 0 BINDING 0", "'b' is no image"),
            (bind + "BUFFER b AS uniform_texel_buffer DESCRIPTOR_SET 0 BINDING 0", "format of 'b'"),
            (bind + "BUFFER i AS sampled_image DESCRIPTOR_SET 0 BINDING 0 BASE_MIP_LEVEL 1",
             "'i' has no level 1"),
            (bind + "SAMPLER s DESCRIPTOR_SET 0 BINDING 0", "no sampler named 's'"),
        ]:
            self.check_fails(body, pattern)

    def test_bad_scripts(self):
        for body, pattern in [
            ("", ": error: the script runs and checks nothing"),
            ("BUFFER b DATA_TYPE uint32 SIZE 2 FILL 0\nPIPELINE compute p\n"
             "BIND BUFFER b AS device_address IN b OFFSET 4", ":4:46: error: .* not within"),
            ("LAUNCH x", ":2:1: error: expected a command, not 'LAUNCH'"),
            ("RUN nothing 1 1 1", ":2:5: error: there is no pipeline named 'nothing'"),
            ("BUFFER b DATA_TYPE uint8 DATA 256 END", ":2:31: error: expected an integer"),
            ("BUFFER b DATA_TYPE uint8 DATA 1", ":2:32: error: expected END"),
            ("BUFFER b DATA_TYPE float SIZE 4000000000 FILL 0", ":2:42: error: a buffer must hold"),
            ("SHADER compute s GLSL\nvoid main() {}", ":2:22: error: .* has no END"),
            (STORE + "EXPECT out IDX 0 EQ 0 0", ":34:23: error: this value is past the 4 bytes"),
            (STORE.replace("BINDING 0", "BINDING 1") + "RUN first 1 1 1",
             ":34: error: set 0, binding 0: .* binds 0"),
            (RESOURCES.replace("+ bias", "+ bais"), ":11: error: 'bais' : undeclared"),
        ]:
            with self.subTest(pattern):
                self.check_fails(body, "a.amber" + pattern)
        self.check_error("b.amber:1:1: error: not AmberScript", self.write("b.amber", "[test]\n"))

    def test_bisect(self):
        self.check_bisect(STORE + "RUN first 1 1 1\nEXPECT out IDX 0 EQ 99",
                          "first wrong after frontend, unless the script is: 35: 'out'")
        self.check_bisect(UNWRITTEN, "finds nothing wrong; no optional pass makes a difference")

    def check_bisect(self, body, verdict):
        out, _ = self.call("--bisect", self.write("a.amber", "#!amber\n" + body), status=1)
        self.assertRegex(out.decode(), "BISECT a.amber: .*" + verdict)

    def test_bad_usage(self):
        self.check_usage_error("no input files")
        self.check_usage_error("unknown device 'gpu'", "--device=gpu", "a.amber")
        self.check_usage_error("gfx9000", "--also=-mcpu=gfx9000", "a.amber")


if __name__ == "__main__":
    unittest.main()
