"""A mistake in an instruction table is reported by its file and line."""

import tempfile
import unittest
from pathlib import Path

from mc import BIN, HERE, attempt

LAYOUTS = HERE / "../../target/tables/layouts.isa"
MISTAKES = {
    "1 1 1 s_b b32 = b33": "unknown operand type 'b33'",
    "1 1 1 s_b ; fast": "unknown attribute 'fast'",
    "1 1 1 s_b ; has_dpp": "unknown layout 'sop1.dpp'",
    "1 1 1 s_b ; gfx7:absent": "'gfx7:absent' is for no instruction set",
    "1 1 1 s_b ; layout=global": "gfx8 has no layout 'global'",
    "1 1 1 s_{b,c} ; gfx8:name=s_d": "s_d is not 2 mnemonics",
    "1 1 s_b": "'s_b' is not an opcode",
    "1 1 1 s_a": "s_a is defined twice",
    "1 1 0 s_b": "s_b has the opcode of s_a",
    "- 255 - s_{b,c}": "the opcode of s_c does not fit in sop1",
    "1 1 1 s_{b,c": "'{' is not closed",
    "format sop9": "unknown format 'sop9'",
}


class GeneratorErrors(unittest.TestCase):
    def test_mistakes(self):
        for row, message in MISTAKES.items():
            with self.subTest(row=row), tempfile.TemporaryDirectory() as folder:
                table, header, code = (Path(folder) / name for name in ("t.isa", "t.h", "t.inc"))
                table.write_text(f"generations gfx8 gfx9 gfx10\nformat sop1\n0 0 0 s_a\n\n{row}\n")
                result = attempt([BIN / "gcnc-gen", "isa", header, code, LAYOUTS, table])
                self.assertEqual(result.returncode, 1)
                self.assertEqual(result.stderr.decode(), f"{table}:5: error: {message}\n")


if __name__ == "__main__":
    unittest.main()
