"""Running the programs in $GCNC_BIN as a user would, each test in a folder of its own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ.get("GCNC_BIN", "build/bin")).resolve()

# Stores specialization constant 0 in a buffer. Assembly, because GLSL takes longer to start.
SPVASM = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %buffer
OpExecutionMode %main LocalSize 1 1 1
OpSource GLSL 450
OpDecorate %value SpecId 0
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%block = OpTypeStruct %uint
%block_pointer = OpTypePointer StorageBuffer %block
%uint_pointer = OpTypePointer StorageBuffer %uint
%zero = OpConstant %uint 0
%value = OpSpecConstant %uint 74565
%buffer = OpVariable %block_pointer StorageBuffer
%main = OpFunction %void None %function
%entry = OpLabel
%member = OpAccessChain %uint_pointer %buffer %zero
OpStore %member %value
OpReturn
OpFunctionEnd
"""


class ToolTest(unittest.TestCase):
    tool = ""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def call(self, *args, status=0, stdin=b"", tool=None):
        """Check the exit status, and return standard output as bytes and standard error as text."""
        done = subprocess.run([BIN / (tool or self.tool), *args], cwd=self.folder, input=stdin,
                              capture_output=True, timeout=120)
        errors = done.stderr.decode(errors="replace")
        self.assertEqual(done.returncode, status, errors)
        self.assertNotRegex(errors, "Sanitizer|runtime error")  # they exit with status 1, too
        return done.stdout, errors

    def output(self, *args, **options):
        out, errors = self.call(*args, **options)
        self.assertEqual(errors, "")
        return out

    def check_error(self, pattern, *args, status=1, **options):
        self.assertRegex(self.call(*args, status=status, **options)[1], pattern)

    def check_usage_error(self, pattern, *args):
        self.check_error(f"^{self.tool}: error: .*{pattern}", *args, status=2)
