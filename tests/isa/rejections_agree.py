"""gcnc-mc refuses each line of rejected.txt, saying where and why, and llvm-mc refuses it too."""

import re
import unittest

from mc import GCNC_MC, HERE, LLVM_MC, attempt, require_llvm

LINES = [line for line in (HERE / "rejected.txt").read_text().splitlines() if line[0] != "#"]


class RejectionsAgree(unittest.TestCase):
    def test_gcnc_mc(self):
        for line in LINES:
            with self.subTest(line=line):
                column, message = line.split("; ")[1].split(": ", 1)
                result = attempt(GCNC_MC, line.split(";")[0])
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr.decode(), f":1:{column}: .*{re.escape(message)}")

    def test_llvm_mc(self):
        errors = attempt(LLVM_MC, "\n".join(LINES)).stderr.decode()
        refused = {int(number) for number in re.findall(r":(\d+):\d+: error", errors)}
        self.assertEqual([line for i, line in enumerate(LINES, 1) if i not in refused], [])


if __name__ == "__main__":
    require_llvm()
    unittest.main()
