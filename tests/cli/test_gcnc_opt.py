"""The contract of gcnc-opt's command line."""

import unittest

from cli import SPVASM, ToolTest


class Opt(ToolTest):
    tool = "gcnc-opt"

    def dump(self, stop):
        return self.output(f"-stop-after={stop}", "-", stdin=SPVASM.encode(), tool="gcnc")

    def test_no_passes_give_the_text_back(self):
        for stop in ["structurize", "isel", "regalloc"]:
            self.assertEqual(self.output(stdin=self.dump(stop)), self.dump(stop))

    def test_a_pass_runs(self):
        self.output("-passes=isel", self.write("a.ir", self.dump("regbank")), "-o", "a.mir")
        self.assertEqual(self.read("a.mir"), self.dump("isel"))

    def test_bad_input_leaves_the_output(self):
        self.check_error(r"^<stdin>:\d+:\d+: error: ", "-o", self.write("out.ir", "old"),
                         stdin=b"gcnc-ir\n???\n")
        self.assertEqual(self.read("out.ir"), b"old")

    def test_bad_usage(self):
        self.check_usage_error("tidy", "-passes=tidy")
        self.check_usage_error("one input", "a.ir", "b.ir")


if __name__ == "__main__":
    unittest.main()
