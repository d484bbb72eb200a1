"""Whatever happens while a tool writes, a file is whole or as it was, and the status tells."""

import os
import resource
import signal
import subprocess
import unittest

from cli import BIN, SPVASM, ToolTest

INTERRUPTER = BIN.parent / "lib" / "libinterrupt-write.so"
DRAW = """\
#!amber
SHADER vertex place PASSTHROUGH
SHADER fragment paint SPIRV-ASM
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %colour
OpExecutionMode %main OriginUpperLeft
OpDecorate %colour Location 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%float = OpTypeFloat 32
%vector = OpTypeVector %float 4
%pointer = OpTypePointer Output %vector
%black = OpConstantNull %vector
%colour = OpVariable %pointer Output
%main = OpFunction %void None %function
%entry = OpLabel
OpStore %colour %black
OpReturn
OpFunctionEnd
END
BUFFER frame FORMAT R8G8B8A8_UNORM
PIPELINE graphics pipeline
  ATTACH place
  ATTACH paint
  BIND BUFFER frame AS color LOCATION 0
  FRAMEBUFFER_SIZE 4 4
END
RUN pipeline DRAW_RECT POS 0 0 SIZE 4 4
"""
# Each takes the output's name as one more argument.
WRITERS = [
    ["gcnc", "a.spvasm", "-o"],
    ["gcnc", "a.spvasm", "-MD", "-filetype=null", "-MF"],
    ["gcnc-opt", "a.ir", "-o"],
    ["gcnc-mc", "a.s", "-o"],
    ["gcnc-run", "a.amber", "--png"],
]


class Writing(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("a.spvasm", SPVASM)
        self.write("a.s", "s_nop 0\ns_endpgm\n")
        self.write("a.amber", DRAW)
        self.output("-stop-after=structurize", "a.spvasm", "-o", "a.ir", tool="gcnc")
        self.inputs = self.files()

    def start(self, writer, output, **options):
        return subprocess.run([BIN / writer[0], *writer[1:], output], cwd=self.folder, timeout=120,
                              **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})

    def attempt(self, writer, old, **options):
        """Return how it ended, and what the output then holds. Nothing else may be left."""
        output = self.folder / "out"
        if old:
            output.write_bytes(old)
        done = self.start(writer, "out", **options)
        content = output.read_bytes() if output.exists() else None
        output.unlink(missing_ok=True)
        self.assertEqual(self.files(), self.inputs)
        return done, content

    def interrupted(self, writer, old, number, **variables):
        return self.attempt(writer, old, env={
            **os.environ, "LD_PRELOAD": str(INTERRUPTER), "INTERRUPT_SIGNAL": str(int(number)),
            "ASAN_OPTIONS": "verify_asan_link_order=0", **variables,
        }, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def test_a_disk_that_fills_up(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))

        for writer in WRITERS:
            for old in None, b"old":
                with self.subTest(writer, old=old):
                    done, content = self.attempt(writer, old, preexec_fn=limit)
                    self.assertEqual((done.returncode, content), (1, old))
                    self.assertIn(b"cannot write out: File too large", done.stderr)
        (self.folder / "link").symlink_to("nothing")
        self.assertEqual(self.start(WRITERS[0], "link", preexec_fn=limit).returncode, 1)
        self.assertEqual(self.files(), self.inputs + ["link"])
        self.assertEqual(self.start(WRITERS[0], "link").returncode, 0)
        self.assertEqual(self.files(), self.inputs + ["link", "nothing"])

    def test_a_full_device(self):
        for writer in WRITERS:
            with self.subTest(writer), open("/dev/full", "wb") as full:
                for done in self.start(writer, full.name), self.start(writer, "-", stdout=full):
                    self.assertEqual(done.returncode, 1)
                    self.assertRegex(done.stderr, b"cannot write (/dev/full: No space|to standard)")

    def test_a_closed_pipe(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for writer in WRITERS + [["gcnc", "a.spvasm", "a.ir", "-S", "-j2", "-o"]]:
            with self.subTest(writer):
                self.assertEqual(self.start(writer, "-", stdout=writing).returncode,
                                 -signal.SIGPIPE)
                # Python ignores the signal, and so then does the tool.
                self.assertEqual(
                    self.start(writer, "-", stdout=writing, restore_signals=False).returncode, 1)
        self.assertEqual(self.files(), self.inputs)

    def test_a_kill(self):
        for writer in WRITERS:
            for old in None, b"old":
                with self.subTest(writer, old=old):
                    done, content = self.interrupted(writer, old, signal.SIGKILL)
                    self.assertEqual((done.returncode, content), (-signal.SIGKILL, old))

    def test_other_signals_wait_for_the_whole_file(self):
        for writer in WRITERS:
            whole = self.attempt(writer, None)[1]
            for number, variables in [(signal.SIGINT, {}), (signal.SIGTERM, {}),
                                      (signal.SIGTERM, {"INTERRUPT_NO_LINKS": "1"})]:
                with self.subTest(writer, signal=number, **variables):
                    done, content = self.interrupted(writer, b"old", number, **variables)
                    self.assertEqual((done.returncode, content), (-number, whole))

    def test_a_replaced_file_keeps_its_permissions(self):
        (self.folder / self.write("out", "old")).chmod(0o640)
        self.assertEqual(self.start(WRITERS[0], "out").returncode, 0)
        self.assertEqual((self.folder / "out").stat().st_mode & 0o777, 0o640)


if __name__ == "__main__":
    unittest.main()
