#!/usr/bin/env python3
"""Runs dump tests, or refreshes what they expect. docs/dump-tests.md describes the files."""

import argparse
import difflib
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SUFFIXES = {".ir", ".mir", ".comp", ".vert", ".frag", ".spvasm"}
RUN_LINE = re.compile(r"^(?:;|//) RUN:(.*)\n", re.MULTILINE)
EXPECT_LINE = re.compile(r"^(?:;|//) EXPECT:\n", re.MULTILINE)
CHECK_LINE = re.compile(r"^\s*(?:;|//) CHECK", re.MULTILINE)
STATE_LINE = re.compile(r"^(?:;|//) STATE:(.*\n)", re.MULTILINE)
SECONDS_UNTIL_HUNG = 120


class Failure(Exception):
    """Why a case failed."""


@dataclass
class Case:
    """The text from one RUN line up to the next."""

    path: Path
    line: int
    command: list[str]
    source: str  # with its RUN line, and its EXPECT line if it has one
    expected: str | None


@dataclass
class Tools:
    folder: Path
    filecheck: str | None


def split_cases(path: Path, text: str) -> list[Case]:
    runs = list(RUN_LINE.finditer(text))
    ends = [run.start() for run in runs[1:]] + [len(text)]
    cases = []
    for run, end in zip(runs, ends):
        marker = EXPECT_LINE.search(text, run.start(), end)
        source = text[run.start():marker.end() if marker else end]
        expected = text[marker.end():end].rstrip("\n") if marker else None
        line = text.count("\n", 0, run.start()) + 1
        cases.append(Case(path, line, shlex.split(run[1]), source, expected))
    return cases


def run_command(case: Case, tools: Tools, source: Path) -> str:
    """Returns standard error, then standard output."""
    should_fail = case.command[:1] == ["not"]
    words = case.command[should_fail:]
    if not words:
        raise Failure("the RUN line names no program")
    try:
        done = subprocess.run([tools.folder / words[0], *words[1:], source.name], cwd=source.parent,
                              capture_output=True, text=True, errors="backslashreplace",
                              timeout=SECONDS_UNTIL_HUNG)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(str(error)) from error
    if done.returncode != should_fail:
        raise Failure(f"exit status {done.returncode}, not {should_fail:d}\n{done.stderr}")
    return (done.stderr + done.stdout).rstrip("\n")


def file_check(tools: Tools, source: Path, output: str) -> None:
    if not tools.filecheck:
        raise Failure("CHECK lines need LLVM's FileCheck, which was not found")
    done = subprocess.run([tools.filecheck, source.name], cwd=source.parent, input=output,
                          capture_output=True, text=True)
    if done.returncode:
        raise Failure(done.stderr)


def run_case(case: Case, tools: Tools, update: bool) -> None:
    has_checks = CHECK_LINE.search(case.source)
    if case.expected is None and not has_checks:
        raise Failure("the case has neither an EXPECT line nor CHECK lines")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "input" + case.path.suffix)
        source.write_text(case.source, encoding="utf-8")
        state = "".join(["gcnc-pipeline 1\n", *STATE_LINE.findall(case.source)])
        Path(folder, "state").write_text(state, encoding="utf-8")
        output = run_command(case, tools, source)
        if has_checks:
            file_check(tools, source, output)
    if case.expected is not None and case.expected != output:
        if not update:
            raise Failure("\n".join(difflib.unified_diff(
                case.expected.split("\n"), output.split("\n"), "expected", "actual", lineterm="")))
        case.expected = output


def join_cases(text: str, cases: list[Case]) -> str:
    preamble = text[:text.index(cases[0].source)]
    parts = [(case.source + (case.expected or "")).rstrip("\n") + "\n" for case in cases]
    return preamble + "\n".join(parts)


def run_file(path: Path, tools: Tools, update: bool) -> list[str | None]:
    """Returns a report for each case that failed, and None for each that passed."""
    text = path.read_text(encoding="utf-8")
    cases = split_cases(path, text)
    if not cases:
        return [f"FAIL {path}: it has no RUN line"]
    reports: list[str | None] = []
    for case in cases:
        try:
            run_case(case, tools, update)
            reports.append(None)
        except Failure as failure:
            reports.append(f"FAIL {path}:{case.line}: {shlex.join(case.command)}\n{failure}\n")
    if cases != split_cases(path, text):
        path.write_text(join_cases(text, cases), encoding="utf-8")
        print(f"updated {path}")
    return reports


def find_files(paths: list[Path]) -> list[Path]:
    files = []
    for path in paths:
        below = [file for file in path.rglob("*") if file.suffix in SUFFIXES]
        files += sorted(below) if path.is_dir() else [path]
    return files


def find_filecheck() -> str | None:
    names = ["FileCheck", *(f"FileCheck-{version}" for version in range(30, 10, -1))]
    return next(filter(None, map(shutil.which, names)), None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), metavar="FOLDER",
                        help="where gcnc and gcnc-opt are (default %(default)s)")
    parser.add_argument("--update", action="store_true",
                        help="write the actual output below each EXPECT line")
    parser.add_argument("paths", type=Path, nargs="*", default=[Path(__file__).parent],
                        help="test files, or folders of them (default all)")
    args = parser.parse_args()
    for path in [args.bin, *args.paths]:
        if not path.exists():
            parser.error(f"{path} does not exist")

    tools = Tools(args.bin.resolve(), find_filecheck())
    with ThreadPoolExecutor() as pool:
        by_file = pool.map(lambda path: run_file(path, tools, args.update), find_files(args.paths))
        reports = [report for reports in by_file for report in reports]
    failures = [report for report in reports if report]
    print(*failures, f"{len(reports) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures or not reports else 0


if __name__ == "__main__":
    sys.exit(main())
