"""Each installed program has a manual page that is well formed, and names the flags of --help."""

import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from cli import ToolTest

PAGES = Path(__file__).parents[2] / "man"
PROGRAMS = sys.argv[1:]


def flags(text):
    return set(re.findall(r"(?<![\w=,-])--?[A-Za-z][\w-]*", text))


class Manual(ToolTest):
    def mandoc(self, *args):
        return subprocess.run(["mandoc", *args], capture_output=True, text=True, timeout=60)

    def test_pages(self):
        self.assertTrue(PROGRAMS)
        for program in PROGRAMS:
            with self.subTest(program):
                page = PAGES / f"{program}.1"
                lint = self.mandoc("-T", "lint", page)
                self.assertEqual([line for line in (lint.stdout + lint.stderr).splitlines()
                                  if "referenced manual not found" not in line], [])
                text = re.sub(".\b", "", self.mandoc("-T", "ascii", "-O", "width=999", page).stdout)
                help = self.output("--help", tool=program).decode()
                self.assertEqual(flags(help) - flags(text), set())


if __name__ == "__main__":
    if not shutil.which("mandoc"):
        print("left out: mandoc is not installed")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1])
