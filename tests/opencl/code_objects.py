#!/usr/bin/env python3
"""Holds code objects to outside readers: ROCm's comgr, and LLVM's tools and metadata.

By default it takes the kernels of this folder, and a Vulkan shader.
"""

import argparse
import ctypes
import ctypes.util
import re
import sys
import tempfile
from pathlib import Path

from toolchain import BIN, LEFT_OUT, ROOT, can_translate, have, run, standard_of

sys.path[:0] = [str(ROOT / "tests/sim"), str(ROOT / "tests/corpus")]
import piglit_cl  # noqa: E402
import piglit_spirv  # noqa: E402

ISA_NAME = "amdgcn-amd-amdhsa--gfx900"
ARGUMENT_KEYS = [".offset", ".size", ".value_kind", ".address_space", ".pointee_align"]
# clang 15 cannot link the first's table of strings, and crashes on the second's choice of formats.
BEYOND_CLANG = ["constants.cl", "printf.cl"]


class Comgr:
    EXECUTABLE, STRING, MAP = 8, 1, 2
    Handle = ctypes.c_uint64
    Visitor = ctypes.CFUNCTYPE(ctypes.c_int, Handle, Handle, ctypes.c_void_p)

    def __init__(self, library):
        self.library = ctypes.CDLL(library)

    def call(self, name, *arguments):
        if status := getattr(self.library, f"amd_comgr_{name}")(*arguments):
            sys.exit(f"amd_comgr_{name}: status {status}")

    def get(self, kind, name, *arguments):
        result = kind()
        self.call(name, *arguments, ctypes.byref(result))
        return result

    def string(self, name, handle):
        size = ctypes.c_size_t()
        self.call(name, handle, ctypes.byref(size), None)
        text = ctypes.create_string_buffer(size.value)
        self.call(name, handle, ctypes.byref(size), text)
        return text.value.decode()

    def tree(self, node):
        kind = self.get(ctypes.c_int, "get_metadata_kind", node).value
        if kind == self.STRING:
            return self.string("get_metadata_string", node)
        if kind != self.MAP:
            count = self.get(ctypes.c_size_t, "get_metadata_list_size", node).value
            return [self.tree(self.get(self.Handle, "index_list_metadata", node, index))
                    for index in map(ctypes.c_size_t, range(count))]
        entries = {}

        def visit(key, value, _):
            entries[self.tree(self.Handle(key))] = self.tree(self.Handle(value))
            return 0

        self.call("iterate_map_metadata", node, self.Visitor(visit), None)
        return entries

    def read(self, path):
        """Returns the ISA name and the metadata."""
        content, data = path.read_bytes(), self.get(self.Handle, "create_data", self.EXECUTABLE)
        self.call("set_data", data, ctypes.c_size_t(len(content)), content)
        return (self.string("get_data_isa_name", data),
                self.tree(self.get(self.Handle, "get_data_metadata", data)))


def expect(holds, complaint):
    if not holds:
        sys.exit(complaint)


def read_ours(comgr, code_object):
    """Returns the kernels' metadata, once every reader is content."""
    name, metadata = comgr.read(code_object)
    expect(name == metadata["amdhsa.target"] == ISA_NAME, f"{code_object}: the ISA is {name}")
    listing = run("llvm-readelf-22", "--all", code_object)
    code = run("llvm-objdump-22", "--disassemble", "--section=.text", code_object)
    run("llvm-objdump-22", "--disassemble-all", "--section=.rodata", code_object)
    expect(not re.search(r"\.long|<unknown>", code), f"{code_object}: LLVM cannot decode it")
    for kernel in metadata["amdhsa.kernels"]:
        expect(re.search(rf"64 OBJECT +GLOBAL .* {re.escape(kernel['.symbol'])}\n", listing),
               f"{code_object}: {kernel['.symbol']} is no descriptor")
    return {kernel[".name"]: kernel for kernel in metadata["amdhsa.kernels"]}


def arguments_of(kernel, hidden):
    return [[argument.get(key) for key in ARGUMENT_KEYS] for argument in kernel.get(".args", [])
            if argument[".value_kind"].startswith("hidden") == hidden]


def compare(test, ours, theirs):
    """Each compiler lists only the hidden arguments that it thinks the kernel may read."""
    expect(ours.keys() == theirs.keys(), f"{test}: the kernels are {list(ours)}")
    for name, kernel in ours.items():
        given, hidden = (arguments_of(kernel, is_hidden) for is_hidden in (False, True))
        expected = arguments_of(theirs[name], False)
        expect(given == expected, f"{test}: {name} has\n{given}, not\n{expected}")
        for own, other in zip(hidden, arguments_of(theirs[name], True)):
            expect(own[:3] == other[:3], f"{test}: {name} has {own}, not {other}")
        for key in ".reqd_workgroup_size", ".max_flat_workgroup_size", ".wavefront_size":
            expect(kernel.get(key) == theirs[name].get(key), f"{test}: {name} differs in {key}")


def own_programs(folder):
    """Yields each test, what gcnc is to compile, and LLVM's object."""
    for test in sorted(Path(__file__).parent.glob("*.cl")):
        if test.name == "imports.cl":
            continue
        theirs = None if test.name in BEYOND_CLANG else folder / "llvm.o"
        if theirs:
            libraries = f"--rocm-device-lib-path={piglit_cl.device_libraries()[0]}"
            run(*piglit_cl.clang("gfx900"), libraries, "-O1", "-cl-kernel-arg-info",
                standard_of(test), "-c", test, "-o", theirs)
        yield test, [standard_of(test), test], theirs
    shader = ROOT / "examples/matmul.comp"
    yield shader, ["-mtriple=amdgcn-amd-amdhsa", shader], None


def piglit_programs():
    for test in piglit_cl.all_tests():
        if (module := piglit_spirv.translated(test, "O0")).suffix == ".spv":
            yield test, [module], piglit_cl.code_object(piglit_cl.compiled(test))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--piglit", action="store_true", help="take piglit's kernels instead")
    args = parser.parse_args()
    library = ctypes.util.find_library("amd_comgr")
    if not (can_translate() and have("llvm-readelf-22", "llvm-objdump-22")):
        return LEFT_OUT
    if not (library and piglit_cl.device_libraries()):
        print("left out: needs libamd-comgr2 and rocm-device-libs")
        return LEFT_OUT

    comgr, objects, compared = Comgr(library), 0, 0
    with tempfile.TemporaryDirectory() as name:
        ours = Path(name, "gcnc.hsaco")
        for test, inputs, theirs in piglit_programs() if args.piglit else own_programs(Path(name)):
            run(BIN / "gcnc", *inputs, "-o", ours)
            kernels = read_ours(comgr, ours)
            objects += 1
            if theirs:
                listed = comgr.read(theirs)[1]["amdhsa.kernels"]
                compare(test, kernels, {kernel[".name"]: kernel for kernel in listed})
                compared += len(kernels)
    print(f"{objects} code objects read; {compared} kernels have LLVM's arguments")
    return 0 if objects else LEFT_OUT


if __name__ == "__main__":
    sys.exit(main())
