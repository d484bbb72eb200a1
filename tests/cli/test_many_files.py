"""Runs of many files: crashes, kills, the progress line and the names of the outputs."""

import os
import pty
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from cli import BIN, SPVASM, ToolTest

CRASHES_GLSLANG = "[numthreads(undeclared, 1, 1)] void main() {}\n"
KERNEL = """\
OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "k"
%void = OpTypeVoid
%function = OpTypeFunction %void
%main = OpFunction %void None %function
%entry = OpLabel
OpReturn
OpFunctionEnd
"""


def screen(output):
    """The lines that a terminal is left showing."""
    lines = []
    for line in output.split("\n"):
        shown = ""
        for piece in line.split("\r"):
            shown = piece[3:] if piece.startswith("\033[K") else piece + shown[len(piece):]
        lines.append(shown)
    return lines


class ManyFiles(ToolTest):
    tool = "gcnc"

    def setUp(self):
        super().setUp()
        self.write("a.spvasm", SPVASM)
        self.write("z.spvasm", SPVASM)

    def objects(self):
        return [name for name in self.files() if name.endswith((".o", ".hsaco"))]

    def test_a_source_that_crashes_glslang(self):
        self.write("b.hlsl", CRASHES_GLSLANG)
        self.write("c.hlsl", CRASHES_GLSLANG)
        self.check_error("^b.hlsl:.* error: ", "b.hlsl")
        for workers in "-j1", "-j2":
            self.check_error("(?s)^b.hlsl:.* error: .*\nc.hlsl:.* error: ", workers,
                             "a.spvasm", "b.hlsl", "c.hlsl", "z.spvasm")
            self.assertEqual(self.objects(), ["a.o", "z.o"])
            (self.folder / "z.o").unlink()

    def test_a_script_that_crashes_glslang(self):
        self.write("a.amber", f"#!amber\nSHADER compute s HLSL\n{CRASHES_GLSLANG}END\n"
                   "PIPELINE compute p\nATTACH s\nEND\nRUN p 1 1 1\n")
        self.write("b.amber", "#!amber\nBUFFER b DATA_TYPE uint32 DATA 1 END\n"
                   "EXPECT b IDX 0 EQ 1\n")
        self.assertEqual(self.call("a.amber", "b.amber", tool="gcnc-run", status=1)[0],
                         b"FAIL a.amber\n1 passed, 1 failed, 0 skipped\n")

    def start_and_stall(self):
        """Return gcnc, once its worker is waiting for the second of three files."""
        os.mkfifo(self.folder / "pipe")
        gcnc = subprocess.Popen([BIN / "gcnc", "a.spvasm", "pipe", "z.spvasm"], cwd=self.folder,
                                stderr=subprocess.PIPE, text=True)
        self.addCleanup(os.close, os.open(self.folder / "pipe", os.O_WRONLY))
        return gcnc

    def test_workers_end_with_the_program(self):
        gcnc = self.start_and_stall()
        gcnc.kill()
        gcnc.communicate(timeout=60)  # the worker holds the pipe open for as long as it lives
        self.assertEqual(self.objects(), ["a.o"])

    def test_the_death_of_a_worker_shows_in_the_status(self):
        gcnc = self.start_and_stall()
        children = Path(f"/proc/{gcnc.pid}/task/{gcnc.pid}/children")
        if not children.exists():
            gcnc.kill()
            self.skipTest("this kernel does not list children")
        os.kill(int(children.read_text()), signal.SIGKILL)
        self.assertRegex(gcnc.communicate(timeout=60)[1], "^pipe: error: killed")
        self.assertEqual((gcnc.returncode, self.objects()), (-signal.SIGKILL, ["a.o", "z.o"]))

    def on_terminal(self, *args, terminal="xterm"):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        subprocess.run([BIN / "gcnc", *args], cwd=self.folder, stdout=theirs, stderr=theirs,
                       env={**os.environ, "TERM": terminal}, timeout=120)
        os.write(theirs, b"$")
        os.close(theirs)
        output = b""
        while not output.endswith(b"$"):
            output += os.read(ours, 1 << 16)
        return output[:-1].decode()

    def test_progress(self):
        args = "-M", "-j2", "a.spvasm", "none.spv", "z.spvasm"
        plain = self.on_terminal(*args, terminal="dumb")
        self.assertRegex(plain, "^a.o: a.spvasm\r\nnone.spv: error: .*\nz.o: z.spvasm\r\n$")
        output = self.on_terminal(*args)
        for done in range(4):
            self.assertIn(f"\r{done} of 3 files", output)
        self.assertEqual(screen(output), screen(plain))
        self.assertEqual(self.on_terminal("a.spvasm"), "")

    def test_an_object_and_a_code_object_may_share_a_stem(self):
        self.write("kernel/a.spvasm", KERNEL)
        self.write("other/a.spvasm", KERNEL)
        self.output("a.spvasm", "kernel/a.spvasm")
        self.assertEqual(self.objects(), ["a.hsaco", "a.o"])
        self.check_usage_error("written to a.hsaco", "other/a.spvasm", "kernel/a.spvasm")
        self.check_usage_error("written to a.hsaco", "a.spvasm", "kernel/a.spvasm",
                               "-mtriple=amdgcn-amd-amdhsa")
        self.check_usage_error("written to a.s", "-S", "a.spvasm", "kernel/a.spvasm")

    @unittest.skipUnless(shutil.which("llvm-spirv-15"), "no SPIR-V translator")
    def test_opencl_c_and_glsl_may_share_a_stem(self):
        self.output(self.write("a.cl", "kernel void k() {}\n"),
                    self.write("a.glsl", "#version 450\nvoid main() {}\n"))
        self.assertEqual(self.objects(), ["a.hsaco", "a.o"])


if __name__ == "__main__":
    unittest.main()
