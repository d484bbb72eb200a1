"""The contract of gcnc-compare."""

import json
import unittest

from cli import SPVASM, ToolTest


def line(file, **figures):
    return json.dumps({"file": file, "entry": "main", "stage": "compute", **figures}) + "\n"


class Compare(ToolTest):
    tool = "gcnc-compare"

    def report(self, old, new, *flags, status=0):
        """With one space between words."""
        out = self.call(*flags, self.write("old", old), self.write("new", new), status=status)[0]
        return "".join(" ".join(row.split()) + "\n" for row in out.decode().splitlines())

    def test_a_report(self):
        old = (line("a", instructions=100, waves_per_simd=8, novel=0, compile_us=1.5, limiter="x")
               + line("b", instructions=50, waves_per_simd=4, novel=0, compile_us=2.5, dropped=1)
               + line("c", instructions=50) + line("gone", instructions=1000))
        new = (line("fresh", instructions=7) + line("c", instructions=51)
               + line("b", instructions=60, waves_per_simd=5, novel=0, compile_us=5, more=[1])
               + line("a", instructions=79, waves_per_simd=8, novel=2, compile_us=3, limiter="y"))
        self.assertEqual(self.report(old, new, "--top=1"), """\
shaders: 3 in both runs, 1 only in the old, 1 only in the new

total old new change better worse
instructions 200 190 -5.00% 1 2
waves_per_simd 12 13 +8.33% 1 0
novel 0 2 - 0 1

not judged old new change
compile_us 4 8 +100.00%

left out where a run lacks them: waves_per_simd, novel, compile_us, dropped

worse: instructions
50 60 +20.00% b: main (compute)
and 1 more

worse: novel
0 2 - a: main (compute)

better: instructions
100 79 -21.00% a: main (compute)

better: waves_per_simd
4 5 +25.00% b: main (compute)

only in old
gone: main (compute)

only in new
fresh: main (compute)
""")

    def test_the_check(self):
        figures = {"vgprs": 8, "waves_per_simd": 8, "compile_us": 8, "wave_size": 32}
        old = line("a", **figures)
        for status, new in [
            (0, old), (0, old + line("b", vgprs=99)), (1, line("b", **figures)),
            (0, line("a", **{**figures, "compile_us": 80, "wave_size": 64, "vgprs": 7})),
            (1, line("a", **{**figures, "vgprs": 9})),
            (1, line("a", **{**figures, "waves_per_simd": 7})),
        ]:
            with self.subTest(new):
                self.report(old, new, "--check", status=status)

    def test_repeated_shaders_are_matched_in_order(self):
        self.assertIn("\nworse: vgprs\n9 10 ", self.report(
            line("a", vgprs=9) + line("a", vgprs=2), line("a", vgprs=10) + line("a", vgprs=2)))

    def test_what_gcnc_prints(self):
        name = self.write('caf\u00e9 "\n\033.spvasm', SPVASM)
        old, new = (self.output("--stats=json", "--reflect", "-filetype=null", level, name,
                                tool="gcnc").decode() for level in ["-O0", "-O2"])
        report = self.report(old.replace("\n", "\r\n\r\n").encode("utf-16"), new)
        self.assertIn("1 in both runs, 0 only in the old, 0 only in the new", report)
        self.assertIn(f"\ninstructions {json.loads(old.splitlines()[0])['instructions']} "
                      f"{json.loads(new.splitlines()[0])['instructions']} ", report)
        self.assertIn('\ncaf\u00e9 "\\012\\033.spvasm: main', self.report(old, line("other")))

    def test_bad_input(self):
        self.write("good", line("a"))
        for content, pattern in [
            (line("a") + '\n{"file": oops}', "^bad:3:13: error: not a line of gcnc --stats=json"),
            (line("a") + '{"file": "b"}', '^bad:2: error: .*no string "entry"'),
            ("[1]", '^bad:1: error: .*no string "file"'),
            ("\n", "^bad: error: .*no statistics"),
        ]:
            with self.subTest(content):
                self.check_error(pattern, "good", self.write("bad", content))
        self.check_error("^none: error: cannot read", "none", "good")
        self.check_usage_error("two files", "good")


if __name__ == "__main__":
    unittest.main()
