"""Holds the tools to docs/limits.md: each row's figure is read there, and tried from both sides.

Every command has 1 GiB of address space. --times lists what each cost; nothing is asserted of it.
"""
import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import CASES, GIB, KIB, MIB, STILL_VALIDATED, UNLIMITED

BIN = Path(os.environ.get("GCNC_BIN", "build/bin")).resolve()
MANUAL = Path(__file__).parents[2] / "docs/limits.md"
HUNG_SECONDS = 120


def number(figure):
    """Of "1,024", "64 KiB" or "2²⁰ - 1"."""
    digits, power, unit, less = re.fullmatch(
        r"([0-9,]+)([⁰¹²³⁴⁵⁶⁷⁸⁹]*) ?(|bytes|KiB|MiB|GiB)(- 1)?", figure).groups()
    exponent = int(power.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")) or 1)
    scale = {"KiB": KIB, "MiB": MIB, "GiB": GIB}.get(unit, 1)
    return int(digits.replace(",", "")) ** exponent * scale - bool(less)


def documented_limits():
    limits = {}
    for table in re.findall(r"^\| what \| limit \|.*\n.*\n((?:\|.*\n)+)", MANUAL.read_text(), re.M):
        for what, figure in re.findall(r"^\| (.*?) \| (.*?) \|", table, re.M):
            limits[what] = number(figure)
    return limits


def write(path, content):
    start, size = content if isinstance(content, tuple) else (content, None)
    path.write_bytes(start.encode() if isinstance(start, str) else start)
    if size:
        os.truncate(path, size)


def run(options, folder, args):
    """Returns the exit status, all that was printed, and the cost."""
    def confine():
        resource.setrlimit(resource.RLIMIT_CPU, (HUNG_SECONDS, HUNG_SECONDS))
        if not options.sanitized:  # their shadow memory takes terabytes of addresses
            resource.setrlimit(resource.RLIMIT_AS, (GIB, GIB))

    with subprocess.Popen(args, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, preexec_fn=confine) as child:
        printed = child.stdout.read().decode(errors="replace")
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    return child.returncode, printed, usage


def check(options, name, command, message):
    """It must be refused with the message, or accepted if there is none. Returns the failures."""
    is_about_module = command.args[0].endswith((".spv", ".spvasm"))
    is_refused_by_both = message and is_about_module and command is not STILL_VALIDATED
    variants = [[], ["--no-validate"]] if is_refused_by_both else [[]]
    output = ["-o", "out"] if command.tool != "gcnc-run" else []
    failures = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for file, content in command.files.items():
            write(folder / file, content)
        for flags in variants:
            status, printed, usage = run(options, folder,
                                         [BIN / command.tool, *flags, *output, *command.args])
            is_right = status == 1 and re.search(message, printed) if message else status == 0
            is_right = is_right and not re.search("Sanitizer|runtime error", printed)
            if not is_right or (output and (folder / "out").exists() == bool(message)):
                print(f"FAILED: {name} {' '.join(flags)}: expected {message or 'success'}, "
                      f"got status {status}: {printed[:400]}")
                failures += 1
            if options.times:
                print(f"{usage.ru_utime + usage.ru_stime:5.2f} s {usage.ru_maxrss // KIB:4} MiB "
                      f"{'refused ' if message else 'accepted'} {name} {' '.join(flags)}")
    return failures


def trials(limits):
    for case in CASES:
        limit = limits[case.row]
        if case.within is not None:
            size = case.within or limit
            yield f"{case.row}: {size}", case.make(size), None
        for size in case.past or [limit + 1]:
            yield f"{case.row}: {size}", case.make(size), case.message
    yield "deep, but validated", STILL_VALIDATED, "invalid SPIR-V: Duplicate"
    for name, command in UNLIMITED.items():
        yield name, command, None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sanitized", action="store_true", help="the tools have sanitizers")
    parser.add_argument("--times", action="store_true")
    parser.add_argument("only", nargs="?", default="", help="a part of the names to run")
    options = parser.parse_args()

    limits = documented_limits()
    unmatched = limits.keys() ^ {case.row for case in CASES}
    if unmatched:
        sys.exit(f"in only one of {MANUAL.name} and cases.py: {sorted(unmatched)}")
    results = [check(options, *trial) for trial in trials(limits) if options.only in trial[0]]
    print(f"{len(limits)} limits, {len(results)} inputs, {sum(results)} failures")
    return int(any(results) or not results)


if __name__ == "__main__":
    sys.exit(main())
