"""gcnc-mc as its users meet it."""

import tempfile
import unittest
from pathlib import Path

from mc import BIN, GCNC_MC, HERE, attempt, run

LOOP = """\
start: s_mov_b32 s0, 10   // a count
.Lloop:
    v_add_f32 v0, v1, s0  ; needs 64 bits
    s_cbranch_scc1 .Lloop
    s_add_u32 s0, s0, end-start
end:
    s_endpgm
"""
LOOP_CODE = bytes.fromhex("8a0080be 000001d101010000 fdff85bf 00ff008018000000 000081bf")


class CommandLine(unittest.TestCase):
    def refuses(self, arguments, data, status, message):
        result = attempt(GCNC_MC + arguments, data)
        self.assertEqual(result.returncode, status)
        self.assertIn(message, result.stderr.decode())
        return result.stdout.decode()

    def test_labels_and_comments(self):
        self.assertEqual(run(GCNC_MC + ["-filetype=bin"], LOOP), LOOP_CODE)

    def test_text_from_windows(self):
        text = "\ufeff" + LOOP.replace("\n", "\r\n").rstrip()
        self.assertEqual(run(GCNC_MC + ["-filetype=bin"], text), LOOP_CODE)

    def test_show_encoding(self):
        listing = run(GCNC_MC + ["--show-encoding"], LOOP).decode()
        self.assertRegex(listing, r"s_cbranch_scc1 \.L0 +; encoding: \[0xfd,0xff,0x85,0xbf\]")

    def test_disassembles_bytes_and_hex_alike(self):
        listing = run(GCNC_MC + ["--disassemble"], LOOP_CODE)
        as_hex = "[" + ",".join(hex(byte) for byte in LOOP_CODE) + "]\r\n"
        self.assertIn(b".L0:\n\tv_add_f32_e64 v0, v1, s0\n", listing)
        self.assertEqual(run(GCNC_MC + ["--disassemble"], as_hex), listing)

    def test_unknown_words_stay_as_data(self):
        code = LOOP_CODE + b"\xff" * 6
        listing = self.refuses(["--disassemble"], code, 1, "2, the first at offset 0x1c")
        self.assertEqual(run(GCNC_MC + ["-filetype=bin"], listing), code)

    def test_bad_programs(self):
        self.refuses([], "s_nop 0\n s_branch gone", 1, ":2:11: error:")
        self.refuses([], "a:\na:", 1, ":2:1: error:")
        self.refuses([], ".byte 1\ns_nop 0", 1, ":2:1: error: the instruction is not aligned")
        self.refuses([], ".section .note.gcnc\n.long 1", 1, ":1:10: error: .note.gcnc: ")
        self.refuses([], "buffer_load_dword v0, off, s[0:3], 0 offset:4096", 1, "out of range")
        self.refuses([], "s_mov_b64 s[0:1], -17", 1, "cannot give this operand that value")
        self.refuses(["--disassemble"], b"\x7fELF\2\1\1", 1, "damaged ELF file")

    def test_reach_of_a_branch(self):
        def forward(words):
            return "s_branch a\n" + ".long 0\n" * words + "a:"

        self.assertEqual(run(GCNC_MC + ["-filetype=bin"], forward(32767))[:2], b"\xff\x7f")
        self.refuses([], forward(32768), 1, ":1:10: error: the branch at offset 0x0 cannot reach")

    def test_bad_usage(self):
        self.refuses(["-mcpu=gfx1"], "", 2, "unknown processor 'gfx1'; choose from gfx900")
        self.refuses(["-filetype=obj", "--disassemble"], "", 2, "only -filetype=asm")
        self.refuses(["a.s", "b.s"], "", 2, "one input file")

    def test_a_failure_leaves_the_output_alone(self):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "old.o"
            output.write_text("old")
            self.refuses(["-filetype=obj", "-o", output], LOOP + "s_nope", 1, ":8:1: error:")
            self.refuses([output, "-o", output], "", 2, "would replace the input")
            self.assertEqual([path.read_text() for path in Path(folder).iterdir()], ["old"])


class OtherProcessors(unittest.TestCase):
    def test_refusals(self):
        for processor, line, message in [
            ("gfx803", "global_load_dword v0, v[0:1], off", "gfx803 has no instruction"),
            ("gfx803", "flat_load_dword v0, v[0:1] offset:4", "offset is out of range"),
            ("gfx803", "v_add_f32_sdwa v0, s0, v1", "must be a VGPR"),
            ("gfx900", "v_fmac_f32 v0, v1, v2", "gfx900 has no instruction"),
            ("gfx1030", "v_add_u32 v0, v1, v2", "unknown instruction"),
            ("gfx1030", "v_cmp_eq_u32 vcc, v0, v1", "expected 1 register, not 2"),
            ("gfx1030", "v_fma_f32 v0, s0, s1, s2", "constant bus"),
            ("gfx1030", "v_lshlrev_b64 v[0:1], s0, s[2:3]", "constant bus"),
            ("gfx1030", "image_load v0, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D", "suit dim"),
            ("gfx1030", "s_mov_b32 flat_scratch_lo, 0", "expected a register"),
        ]:
            with self.subTest(line=line):
                result = attempt([*GCNC_MC, f"-mcpu={processor}"], line)
                self.assertIn(message, result.stderr.decode())

    def test_features_add_up(self):
        command = [*GCNC_MC, "-mcpu=gfx906", "-filetype=obj"]
        self.assertEqual(run([*command, "-mattr=+xnack", "-mattr=-sramecc"], LOOP),
                         run([*command, "-mattr=+xnack,-sramecc"], LOOP))

    def test_assembly_names_its_own_target(self):
        for flags in ["-mcpu=polaris10"], ["-mcpu=navi21"], ["-mcpu=navi21", "-mwavefrontsize64"]:
            compiler = [BIN / "gcnc", *flags, HERE / "../../examples/matmul.comp", "-o", "-"]
            self.assertEqual(run([*GCNC_MC, "-filetype=obj"], run([*compiler, "-S"])),
                             run([*compiler, "-c"]))


if __name__ == "__main__":
    unittest.main()
