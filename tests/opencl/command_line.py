#!/usr/bin/env python3
"""What users of OpenCL meet on the command line: outputs, options, messages and printf."""

import os
import sys
import unittest
from unittest import mock

from toolchain import LEFT_OUT, ROOT, can_translate

sys.path.insert(0, str(ROOT / "tests/cli"))
from cli import ToolTest  # noqa: E402

TWO_KERNELS = """/*!
[test]
kernel_name: set
arg_out: 0 buffer int[1] 5
[test]
kernel_name: look_up
arg_out: 0 buffer int[1] 30
arg_in: 1 int 2
!*/
constant int table[] = {10, 20, 30};
kernel void set(global int *out) { *out = FIVE; }
kernel void look_up(global int *out, int i) { *out = table[i]; }
"""

# What only other producers and optimisers make: blocks before their dominators, a constant that is
# an address, and casts between booleans and bits. It stores table[1] + x, with two bits swapped.
UNUSUAL = """\
OpCapability Addresses
OpCapability Kernel
OpCapability Int8
OpCapability Int64
OpCapability Vector16
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "unusual"
%void = OpTypeVoid
%bool = OpTypeBool
%byte = OpTypeInt 8 0
%flags = OpTypeVector %bool 8
%zero = OpConstant %byte 0
%one = OpConstant %byte 1
%two = OpConstant %byte 2
%forty = OpConstant %byte 40
%pair = OpTypeArray %byte %two
%values = OpConstantComposite %pair %two %forty
%to_pair = OpTypePointer UniformConstant %pair
%to_byte = OpTypePointer UniformConstant %byte
%to_out = OpTypePointer CrossWorkgroup %byte
%table = OpVariable %to_pair UniformConstant %values
%second = OpSpecConstantOp %to_byte InBoundsPtrAccessChain %table %zero %one
%type = OpTypeFunction %void %to_out %byte
%main = OpFunction %void None %type
%out = OpFunctionParameter %to_out
%x = OpFunctionParameter %byte
%entry = OpLabel
OpBranch %load
%store = OpLabel
%sum = OpIAdd %byte %loaded %swapped
OpStore %out %sum
OpReturn
%load = OpLabel
%loaded = OpLoad %byte %second
%bits = OpBitcast %flags %x
%turned = OpVectorShuffle %flags %bits %bits 1 0 2 3 4 5 6 7
%swapped = OpBitcast %byte %turned
OpBranch %store
OpFunctionEnd
"""

DEBUG_PRINTF = """#!amber
SHADER compute shader GLSL
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 3) in;
layout(push_constant) uniform P { float scale; };
void main() {
    uint id = gl_LocalInvocationID.x;
    if (id != 1)
        debugPrintfEXT("lane %u: %.1v2f", id, vec2(id, 1) * scale);
}
END
BUFFER push DATA_TYPE float DATA 1.5 END
PIPELINE compute pipeline
  ATTACH shader
  BIND BUFFER push AS push_constant
END
RUN pipeline 1 1 1
"""


class OpenCL(ToolTest):
    tool = "gcnc"

    def passes(self, *args):
        lines = self.output(*args, tool="gcnc-run").decode().splitlines()
        self.assertEqual(lines[-1], "1 passed, 0 failed, 0 skipped")
        return lines[:-1]

    def test_a_code_object_holds_every_kernel(self):
        name = self.write("$(touch x); a.cl", TWO_KERNELS)
        self.output("-DFIVE=5", name)
        self.assertEqual(self.files(), [name, "$(touch x); a.hsaco"])
        self.passes("--program=$(touch x); a.hsaco", name)
        self.output("-DFIVE=5", "-S", name, "-o", "a.s")
        self.output("a.s", "-filetype=obj", "-o", "again.hsaco", tool="gcnc-mc")
        self.passes("--program=again.hsaco", name)

    def test_linked_kernels_have_the_symbols_of_their_assembly(self):
        options = ["-DFIVE=5", "-mcpu=gfx1030", self.write("a.cl", TWO_KERNELS)]
        self.output(*options)
        self.output(*options, "-S", "-o", "a.s")
        self.output("a.s", "-filetype=obj", "-o", "again.hsaco", tool="gcnc-mc")
        self.assertEqual(self.read("a.hsaco"), self.read("again.hsaco"))

    def test_unusual_modules(self):
        self.output(self.write("a.spvasm", UNUSUAL))
        self.passes("--program=a.hsaco", self.write(
            "a.program_test", "[test]\nkernel_name: unusual\narg_out: 0 buffer uchar[1] 46\n"
            "arg_in: 1 uchar 5\n"))

    def test_says_what_is_missing(self):
        self.write("a.cl", "kernel void k(global float *x) { *x = erf(*x); }")
        self.write("b.cl", "int f(void); kernel void k(global int *x) { *x = f(); }")
        self.check_error('"f" is imported, and no library exports it', "b.cl")
        self.check_error("library none.spv", "--library=none.spv", "b.cl")
        with mock.patch.dict(os.environ, GCNC_LIBCLC=""):
            self.check_error("erf needs libclc", "a.cl")
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.check_error("needs clang and llvm-spirv .*install", "a.cl")
        self.assertEqual(self.files(), ["a.cl", "b.cl"])

    def test_refuses_by_name(self):
        for source, message in [
            ("int f(int n) { return n < 2 ? n : f(n - 1) * f(n - 2); }\n"
             "kernel void k(global int *x) { *x = f(*x); }", "recursive calls"),
            ("kernel void k(global int *x) { *x = is_valid_event(create_user_event()); }",
             "unsupported capability DeviceEnqueue"),
            ("global int n; kernel void k(global int *x) { *x = n++; }", "only constants"),
            ("kernel void k(constant char *s) { printf(s, 1); }", "not a known literal"),
            ("kernel void k() { oops; }", "a.cl:1:19: error: use of undeclared"),
        ]:
            self.check_error(message, "-cl-std=CL2.0", self.write("a.cl", source))
        self.check_error("a kernel for amdgcn-mesa-mesa3d", "-mtriple=amdgcn-mesa-mesa3d",
                         self.write("a.spvasm", UNUSUAL))

    def test_extensions_that_clang_announces(self):
        self.passes(self.write("a.cl", """/*!
            [config]
            clc_version_min: 20
            [test]
            kernel_name: k
            global_size: 4
            local_size: 4
            arg_in: 0 buffer float[2] 0.5 1
            arg_out: 0 buffer float[2] 6.5 3
            arg_out: 1 buffer uint[12] 1 2 3 0  0 1 3 7  10 11 12 13
            !*/
            kernel void k(global atomic_float *x, global uint *out) {
                uint id = get_global_id(0);
                atomic_fetch_add(x, (float)id);
                atomic_fetch_max(x + 1, (float)id);
                out[id] = sub_group_clustered_rotate(id, 1, 4);
                out[4 + id] = get_sub_group_lt_mask().x;
                out[8 + id] = dot((uchar4)(id, 1, 2, 3), (uchar4)(1, 0, 2, 2));
            }"""))

    def test_cpp_unoptimised(self):
        self.write("a.cl", "template <class T> T twice(T x) { return x + x; }\n"
                   "kernel void k(global int *x) { *x = twice(*x); }")
        self.output("-O0", "-cl-std=CLC++", "a.cl")

    def test_images_passed_to_a_function_unoptimised(self):
        self.write("a.cl", """
            float4 first(image2d_t i, sampler_t s) { return read_imagef(i, s, (int2)0); }
            kernel void k(image2d_t a, image3d_t b, sampler_t s, global float4 *out) {
                *out = first(a, s);
            }""")
        self.assertIn(b"image_sample", self.output("-O0", "-S", "-o", "-", "a.cl"))

    def test_options_for_floats(self):
        for options, tiny in ("-w", "0x1p-130"), ("-cl-denorms-are-zero", "0"):
            self.passes(self.write("a.cl", f"""/*!
                [config]
                build_options: {options}
                [test]
                kernel_name: k
                arg_in: 0 buffer float[3] 0x1p-126 0x1p126 0x1p127
                arg_out: 0 buffer float[3] {tiny} 0.5 0x1p127
                !*/
                kernel void k(global float *x) {{ x[0] *= 0.0625f; x[1] /= x[2]; }}"""))
        self.write("a.cl", "kernel void k(global float *x) { x[0] /= x[1]; }")
        self.assertIn(b"frexp", self.output("-S", "-o", "-", "a.cl"))
        self.assertNotIn(b"frexp", self.output("-S", "-o", "-", "-cl-fast-relaxed-math", "a.cl"))

    def test_printf_keeps_whole_records_when_its_buffer_fills(self):
        lines = self.passes(self.write("a.cl", """/*!
            [test]
            kernel_name: k
            global_size: 256
            arg_out: 0 buffer int[256] repeat -1
            !*/
            kernel void k(global int *status) {
                while (!(status[get_global_id(0)] = printf("%.1s|\\n", "%s")));
            }""".replace('"%s"', f'"{"x" * 1000}"')))
        self.assertEqual(set(lines), {"x|"})

    def test_debug_printf(self):
        self.assertEqual(sorted(self.passes(self.write("a.amber", DEBUG_PRINTF))),
                         ["lane 0: 0.0,1.5", "lane 2: 3.0,1.5"])


if __name__ == "__main__":
    sys.exit(unittest.main() if can_translate() else LEFT_OUT)
