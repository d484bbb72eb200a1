"""Makes the fuzzers' first inputs, and their dictionaries, out of the repository's own tests."""

import random
import re
import shutil
import struct
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"
MOST_BYTES = {"spirv": 12000, "dump": 6000, "stored": 3000, "assembly": 3000, "elf": 8000,
              "script": 4000}
FLAGS = re.findall(r'^    \{"(-[^"]*)"', (TESTS / "fuzz/settings.c").read_text(), re.MULTILINE)
TARGETS = [[], ["-mcpu=gfx803"], ["-mcpu=gfx906"], ["-mcpu=gfx1030"],
           ["-mcpu=gfx1030", "-mwavefrontsize64"]]
HSA = "-mtriple=amdgcn-amd-amdhsa"
LEVELS = [[], [], ["-O0"], ["-O1"], ["-Os"]]
SHADER = re.compile(r"^SHADER (\w{4})\w* \S+ (GLSL|SPIRV-ASM)(?: TARGET_ENV (\S+))?\n(.*?)^END\b",
                    re.MULTILINE | re.DOTALL)
CASE = re.compile(r"^(?:;|//) RUN:.*?(?=^(?:;|//) (?:RUN|EXPECT):|\Z)", re.MULTILINE | re.DOTALL)
SOURCE_SUFFIXES = ".comp", ".vert", ".frag", ".spvasm"

# The words that these files compare their input with.
KEYWORDS = {"dump": ["ir/parse.c", "ir/syntax.c", "ir/ir.h", "machine/parse.c", "machine/syntax.c",
                     "support/shader_info_text.c"],
            "assembly": ["emit/as*.c", "emit/kernel_descriptor.c", "target/isa_syntax.c"],
            "elf": ["sim/program.c", "sim/kernel_launch.c", "target/processors.c"],
            "stored": ["target/processors.c"],
            "script": ["tools/run/amber_*.c", "tools/run/opencl_parse.c"],
            "spirv": ["frontend/*.c"]}


def files(*suffixes):
    found = [*TESTS.rglob("*"), *(ROOT / "examples").glob("*")]
    return sorted(path for path in found if path.suffix in suffixes
                  and not path.is_relative_to(TESTS / "fuzz"))


def output(*command):
    """Empty if the command fails: some tests hold what must be refused."""
    done = subprocess.run(command, capture_output=True)
    return b"" if done.returncode else done.stdout


def with_settings(module, flags):
    bits = sum(1 << FLAGS.index(flag) for flag in flags)
    return module[:8] + struct.pack("<I", bits) + module[12:]


def with_flags(text, flags):
    return f"; {' '.join(flags)}\n".encode() + text


def without_comments(text):
    return re.sub(rb"[ \t]*;.*", b"", text)


class Seeds:
    def __init__(self, programs, fuzz_programs, folder):
        self.programs, self.fuzz_programs, self.folder = programs, fuzz_programs, folder
        self.random = random.Random(1)
        self.modules = []  # (path, the suffix of its source)

    def add(self, reader, data):
        folder = self.folder / reader
        folder.mkdir(parents=True, exist_ok=True)
        if 0 < len(data) <= MOST_BYTES[reader]:
            (folder / f"{self.random.getrandbits(48):012x}").write_bytes(data)

    def gcnc(self, *arguments):
        return output(self.programs / "gcnc", "--no-validate", "-o", "-", *arguments)

    def any_flags(self):
        rare = [flag for flag in FLAGS
                if re.match("--|-max|-g", flag) and self.random.random() < .2]
        return self.random.choice(TARGETS) + self.random.choice(LEVELS) + rare

    def sources(self):
        """Yields a suffix, a text and flags."""
        for script in files(".amber"):
            for stage, language, version, text in SHADER.findall(script.read_text()):
                yield (f".{stage}" if language == "GLSL" else ".spvasm", text,
                       [f"--target-spv={version or 'spv1.0'}"])
        for path in files(*SOURCE_SUFFIXES):
            for text in CASE.findall(path.read_text()) or [path.read_text()]:
                yield path.suffix, text, []
        for path in files(".cl"):
            yield ".cl", path.read_text(), ["-cl-std=CL2.0", "-I", path.parent]

    def keep_module(self, module, suffix):
        path = self.folder / "work" / f"{len(self.modules)}.spv"
        path.write_bytes(module)
        if 0 < len(module) <= MOST_BYTES["spirv"]:
            self.modules.append((path, suffix))
        return path

    def make_modules(self):
        """glslang keeps every value in a variable, and spirv-opt makes phis."""
        for suffix, text, flags in self.sources():
            source = self.folder / "work" / f"source{suffix}"
            source.write_text(text)
            lines = ["-g"] if suffix != ".cl" and self.random.random() < .3 else []
            plain = self.keep_module(self.gcnc("-filetype=spv", *flags, *lines, source), suffix)
            self.keep_module(output("spirv-opt", "-O", plain, "-o", "-"), suffix)
            if lines and len(text) < 600 and suffix != ".spvasm" and shutil.which("glslang"):
                rich = source.with_suffix(".spv")
                if output("glslang", "-V", "-gVS", source, "-o", rich):
                    self.keep_module(rich.read_bytes(), suffix)

    def add_spirv(self):
        vertex = None
        for path, suffix in self.modules:
            module = path.read_bytes()
            checks = self.random.choice([[], [], ["-verify-each"], ["-S"], ["-filetype=obj"]])
            hsa = [HSA] if suffix == ".comp" and self.random.random() < .2 else []
            self.add("spirv", with_settings(module, self.any_flags() + checks + hsa))
            vertex = module if suffix == ".vert" else vertex
            if suffix == ".frag" and vertex:
                self.add("spirv", with_settings(vertex, self.any_flags()) + module)
        library, importer = (self.gcnc("-filetype=spv", TESTS / "opencl" / name)
                             for name in ("library/shapes.cl", "imports.cl"))
        self.add("spirv", with_settings(importer, []) + library)

    def add_outputs(self):
        for path, suffix in self.modules:
            flags = self.any_flags()
            if suffix == ".comp" and self.random.random() < .3:
                flags.append(HSA)
            self.add("elf", self.gcnc("-c", *flags, path))
            self.add("assembly", with_flags(without_comments(self.gcnc("-S", *flags, path)), flags))
            for last in self.random.sample(["frontend", "structurize", "lcssa", "lower-abi",
                                            "legalize", "regbank", "isel", "lower-exec", "regalloc",
                                            "lower-copies"], 3):
                dump = without_comments(self.gcnc(f"-stop-after={last}", *flags, path))
                self.add("dump", dump and with_flags(dump, [*flags, f"-start-after={last}"]))

    def add_dump_tests(self):
        for path in files(".ir", ".mir"):
            for case in CASE.findall(path.read_text()):
                command, text = case.encode().split(b"\n", 1)
                self.add("dump", command + b"\n" + without_comments(text))
                self.add("dump", with_flags(without_comments(text), self.any_flags()))

    def add_instructions(self):
        for flags in TARGETS[:4]:
            processor = flags[0].removeprefix("-mcpu=") if flags else "gfx900"
            samples = output(self.programs / "isa-sample", "1", "1", processor, "").splitlines()
            lines = [sample.split(b"\t")[1] + b"\n" for sample in samples]
            for first in range(0, len(lines), 20):
                self.add("assembly", with_flags(b"".join(lines[first:first + 20:2]), flags))
        for line in (TESTS / "isa/rejected.txt").read_bytes().splitlines():
            self.add("assembly", b";\n" + without_comments(line))

    def add_scripts(self):
        """The parser does not look into shaders, so they are left empty."""
        for path in files(".amber"):
            text = SHADER.sub(lambda match: match[0].replace(match[4], ""), path.read_text())
            self.add("script", re.sub(r"\n#.*", "", text).encode())
        for path in files(".cl"):
            for case in re.findall(r"^\[test\].*?(?=^\[|!\*/)", path.read_text(), re.M | re.S):
                self.add("script", case.encode())

    def write_dictionary(self, reader):
        sources = [path for pattern in KEYWORDS[reader] for path in ROOT.glob(pattern)]
        words = {word for path in sources
                 for word in re.findall(r'"([-\w.@:\[\]]{2,40})"', path.read_text())
                 if not word.endswith(".h")}
        lines = "".join(f'"{word}"\n' for word in sorted(words))
        (self.folder / f"{reader}.dictionary").write_text(lines)

    def make(self):
        (self.folder / "work").mkdir(parents=True)
        self.make_modules()
        self.add_spirv()
        self.add_outputs()
        self.add_dump_tests()
        self.add_instructions()
        self.add_scripts()
        subprocess.run([self.fuzz_programs / "gcnc-fuzz-store", self.folder / "work",
                        *(self.folder / "spirv").iterdir()], check=True)
        for path in (self.folder / "spirv").iterdir():
            if (stored := self.folder / "work" / path.name).exists():
                self.add("stored", stored.read_bytes())
        for reader in MOST_BYTES:
            self.write_dictionary(reader)
        shutil.rmtree(self.folder / "work")
