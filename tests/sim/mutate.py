#!/usr/bin/env python3
"""Measures how strict the simulator is: removes one s_waitcnt or s_nop at a time from LLVM's code
for piglit's OpenCL tests, and counts how often that draws a complaint.

A removal that goes uncaught is explained from the assembly alone, by rules that share nothing with
the simulator. One that they cannot explain is printed, and makes the exit status 1.
"""

import argparse
import math
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import piglit_cl

CAUGHT = "caught"
UNEXPLAINED = "unexplained"
COMPLAINT = re.compile(r"before the wait|wait states|with XNACK|did not wait for")
REGISTER = re.compile(r"\b([sv])(?:(\d+)\b|\[(\d+):(\d+)\])")


@dataclass
class Mutant:
    test: Path
    lines: list[str]
    index: int

    def run(self, runner: str, folder: Path, replacement: list[str]) -> str:
        lines = self.lines[: self.index] + replacement + self.lines[self.index + 1:]
        assembly = folder / "mutant.s"
        assembly.write_text("\n".join(lines) + "\n")
        return piglit_cl.run(runner, self.test, piglit_cl.code_object(assembly))


def choose(rng: random.Random, mnemonic: str, count: int) -> list[Mutant]:
    """Takes a test and then a line of it, so that long tests do not crowd out the rest."""
    known = piglit_cl.known_failures()
    left = []
    for test in piglit_cl.all_tests():
        lines = piglit_cl.compiled(test).read_text().splitlines()
        places = [i for i, line in enumerate(lines) if line.split()[:1] == [mnemonic]]
        if places and test.name not in known:
            left.append([Mutant(test, lines, i) for i in rng.sample(places, len(places))])
    chosen: list[Mutant] = []
    while left and len(chosen) < count:
        chosen.append(rng.choice(left).pop())
        left = [mutants for mutants in left if mutants]
    return chosen


@dataclass(eq=False)
class Operation:
    """A memory instruction that may not be complete."""

    counter: str
    unit: str  # what one unit other than "s" does is in order
    results: set[str]


def registers(text: str) -> set[str]:
    found = REGISTER.findall(text)
    return {
        f"{bank}{number}"
        for bank, only, first, last in found
        for number in range(int(only or first), int(only or last) + 1)
    }


def operation(line: str) -> Operation | None:
    mnemonic, _, operands = line.partition(" ")
    if not re.match(r"ds_|buffer_(?!wb)|global_|flat_|s_load|s_buffer", mnemonic):
        return None
    unit = "s" if mnemonic.startswith("s_") else "ds" if mnemonic.startswith("ds_") else "vmem"
    returns = re.search(r"load|read|rtn|permute|swizzle|atomic.* glc", line)
    results = registers(operands.split(",")[0]) if returns else set()
    return Operation("vmcnt" if unit == "vmem" else "lgkmcnt", unit, results)


def after_wait(pending: list[Operation], wait: str) -> list[Operation]:
    counts = {name: int(count) for name, count in re.findall(r"(\w+)\((\d+)\)", wait)}

    def is_complete(index: int) -> bool:
        this = pending[index]
        later = sum(other.unit == this.unit != "s" for other in pending[index + 1:])
        return this.counter in counts and later >= counts[this.counter]

    return [this for index, this in enumerate(pending) if not is_complete(index)]


def has_one_wave(test: Path) -> bool:
    """Whether no workgroup of a test is larger than a wave."""
    for section in test.read_text().split("[test]")[1:]:
        given = dict(re.findall(r"(local|global)_size:([ \d]*)", section))
        default = piglit_cl.setting(test, "local_size") or piglit_cl.setting(test, "global_size")
        sizes = given.get("local") or given.get("global") or default
        if math.prod(max(int(size), 1) for size in sizes.split()) > 64:
            return False
    return True


def explain_wait(mutant: Mutant) -> str:
    """Follows the function in the order of its text, as if without the wait."""
    verdict = UNEXPLAINED
    pending: list[Operation] = []
    awaited: list[Operation] = []  # what only the removed wait would have completed
    for index, line in enumerate(text.partition(";")[0].strip() for text in mutant.lines):
        if index == mutant.index:
            left = after_wait(pending, line)
            awaited = [this for this in pending if this not in left]
            verdict = "later waits cover the loads" if awaited else "nothing is outstanding"
            if awaited and not any(this.results for this in awaited):
                verdict = "only stores are outstanding, and later accesses are in order with them"
        elif line.startswith("s_waitcnt"):
            pending = after_wait(pending, line)
        elif line.startswith(".Lfunc_end"):
            pending = []
        awaited = [this for this in awaited if this in pending]
        if index >= mutant.index and not awaited:
            return verdict

        new = operation(line)
        if line == "s_barrier" and any(not this.results for this in awaited):
            alone = has_one_wave(mutant.test)
            return "a barrier follows, but the workgroup is one wave" if alone else UNEXPLAINED
        for this in awaited:
            if this.results & registers(line):
                sources = registers(line.partition(",")[2])
                if not new or new.unit != this.unit or new.unit == "s" or this.results & sources:
                    return UNEXPLAINED
                verdict = "a later load to the same register is in order with it"
        pending += [new] if new else []
    return verdict


def explain(mutant: Mutant) -> str:
    if "#ASMSTART" in mutant.lines[mutant.index - 1]:
        return "the test's own inline assembly"
    return explain_wait(mutant) if "s_waitcnt" in mutant.lines[mutant.index] else UNEXPLAINED


def judge(mutant: Mutant, runner: str, folder: Path) -> str:
    if COMPLAINT.search(mutant.run(runner, folder, [])):
        return CAUGHT
    if "trapped" not in mutant.run(runner, folder, ["s_trap 2"]):
        return "never executed"
    return explain(mutant)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", help="the gcnc-run program")
    parser.add_argument("--waits", type=int, default=500, help="how many s_waitcnt to remove")
    parser.add_argument("--nops", type=int, default=200, help="how many s_nop to remove")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if not piglit_cl.is_available():
        return piglit_cl.LEFT_OUT

    unexplained = 0
    for mnemonic, count in ("s_waitcnt", args.waits), ("s_nop", args.nops):
        verdicts: Counter[str] = Counter()
        for mutant in choose(random.Random(args.seed), mnemonic, count):
            with tempfile.TemporaryDirectory() as folder:
                verdict = judge(mutant, args.runner, Path(folder))
            verdicts[verdict] += 1
            if verdict == UNEXPLAINED:
                print(f"{mutant.test.name}: line {mutant.index + 1} of its assembly")
        print(f"{mnemonic}: {verdicts.total()} removed")
        for verdict, times in verdicts.most_common():
            print(f"{times:6}  {verdict}")
        unexplained += verdicts[UNEXPLAINED]
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main())
