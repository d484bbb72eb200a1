"""The manual says what the programs do: its commands run, its listings are true, its links lead."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/cli"))
from cli import BIN, ToolTest  # noqa: E402

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a driver, outside suites, or what other programs make.
NEEDS_MORE = r"--device=vulkan|\$GCNC_|a\.out|saved|--program="


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def bare(listing):
    """Its lines, without comments and indentation."""
    return [line for row in listing.splitlines() if (line := row.split(";")[0].strip())]


class Commands(ToolTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        for name in ("tests", "bench"):
            (self.folder / name).symlink_to(ROOT / name)

    def shell(self, command):
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=self.folder, text=True,
                              env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"},
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, errors="replace", timeout=600)
        self.assertEqual(done.returncode, 0, done.stdout[-2000:])
        return done.stdout

    def test_those_of_our_programs_succeed(self):
        commands = [line for page in PAGES for block in blocks(page.read_text(), "sh")
                    for line in block.replace("\\\n", "").splitlines()
                    if line.startswith(("gcnc", "echo")) and not re.search(NEEDS_MORE, line)]
        self.assertGreater(len(commands), 20)
        for command in commands:
            with self.subTest(command):
                self.shell(command)

    def test_what_they_are_shown_to_print(self):
        """"..." stands for anything."""
        shown = [block for page in PAGES for block in blocks(page.read_text(), "console")]
        self.assertTrue(shown)
        for block in shown:
            command, expected = block.removeprefix("$ ").split("\n", 1)
            pattern = ".*".join(re.escape(" ".join(part.split())) for part in expected.split("..."))
            with self.subTest(command):
                self.assertRegex(" ".join(self.shell(command).split()), f"^{pattern}$")


class Links(unittest.TestCase):
    def test_files_and_headings_exist(self):
        for page in PAGES:
            prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)
            for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                        self.assertIn(anchor, [re.sub(r"[^\w -]", "", heading.lower())
                                               .replace(" ", "-") for heading in headings])

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"](docs/{page.name}", PAGES[0].read_text())


class Walk(ToolTest):
    tool = "gcnc"
    page = (ROOT / "docs/walk.md").read_text()
    shader = ROOT / "examples/walk.comp"

    def test_it_quotes_the_shader_and_its_code(self):
        self.assertIn(blocks(self.page, "glsl")[0], self.shader.read_text())
        code = re.search(r"main:(.*)\.size", self.output("-S", "-o-", self.shader).decode(), re.S)
        self.assertEqual(bare(blocks(self.page, "asm")[0]), bare(code[1]))

    def test_it_names_every_pass_in_order(self):
        names = [line.split()[0] for line in self.output("--list-passes").decode().splitlines()]
        names = names[:names.index("emit") + 1]
        named = re.findall(r"`([a-z-]+)(?::\d)?`", self.page)
        self.assertEqual([name for name in named if name in names], names)

    def test_each_change_is_one_that_its_pass_makes(self):
        dumps = re.split(r"; \*\*\* after (\S+) \*\*\*\n",
                         self.call("-print-changed", "-filetype=null", self.shader)[1])[1:]
        self.assertEqual(re.findall(r"^### `(.*)`", self.page, re.MULTILINE), dumps[::2])
        before = []
        diffs = blocks(self.page, "diff")
        for name, dump, diff in zip(dumps[::2], dumps[1::2], diffs, strict=True):
            after = bare(dump)
            for row in diff.splitlines():
                line = row[1:].strip()
                self.assertEqual((line in before, line in after), (row[0] != "+", row[0] != "-"),
                                 f"{name}: {row}")
            before = after


if __name__ == "__main__":
    unittest.main()
