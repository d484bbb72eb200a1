"""What this build installs and packs, used from a temporary folder."""

import json
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

from common import BUILD, ROOT, call, check_kernel_runs, copy_consumer, run, unpack_source_archive

TOOLS = {"gcnc", "gcnc-mc", "gcnc-opt", "gcnc-run"}


class InFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)


class InPrefix(InFolder):
    @classmethod
    def setUpClass(cls):
        """The prefix is moved once it is filled, so nothing may depend on its name."""
        super().setUpClass()
        run("cmake", "--install", BUILD, "--prefix", "/first", env={"DESTDIR": str(cls.folder)})
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved prefix")
        cls.libraries = next(cls.prefix.rglob("libgcnc.so")).parent
        cls.consumer = copy_consumer(cls.folder / "consumer")

    def pkg_config(self, *args):
        return shlex.split(run("pkg-config", *args,
                               env={"PKG_CONFIG_LIBDIR": str(self.libraries / "pkgconfig")}))

    def test_cmake_package(self):
        build = self.folder / "build"
        run("cmake", "-S", self.consumer, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        check_kernel_runs(build / "run-kernel")
        check_kernel_runs(build / "run-kernel-static")
        self.assertIn(str(self.prefix), run("ldd", build / "run-kernel"))
        self.assertNotIn("libgcnc", run("ldd", build / "run-kernel-static"))

    def test_pkg_config(self):
        program = self.folder / "shared"
        run("cc", *self.consumer.glob("*.c"), "-o", program,
            *self.pkg_config("--cflags", "--libs", "gcnc", "gcnc-sim"))
        check_kernel_runs(program, env={"LD_LIBRARY_PATH": str(self.libraries)})

    def test_pkg_config_static(self):
        program = self.folder / "static"
        run("cc", "-static", *self.consumer.glob("*.c"), "-o", program,
            *self.pkg_config("--static", "--cflags", "--libs", "gcnc", "gcnc-sim"))
        check_kernel_runs(program)

    def test_libgcnc_needs_no_libm(self):
        source = self.folder / "version.c"
        source.write_text("#include <gcnc/gcnc.h>\n#include <stdio.h>\n"
                          "int main(void) { puts(gcnc_version()); }\n")
        flags = self.pkg_config("--static", "--cflags", "--libs", "gcnc")
        self.assertNotIn("-lm", flags)
        run("cc", "-static", source, "-o", self.folder / "version", *flags)
        self.assertEqual(run(self.folder / "version").split(),
                         self.pkg_config("--modversion", "gcnc"))

    def test_each_header_stands_alone(self):
        headers = sorted(self.prefix.glob("include/gcnc/*.h"))
        self.assertIn("gcnc.h", [header.name for header in headers])
        for language, standard in (("c", "c99"), ("c++", "c++11")):
            run("cc", "-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror",
                f"-std={standard}", "-I", self.prefix / "include", "-x", language, *headers)

    def test_tools(self):
        examples = self.prefix / "share/doc/gcnc/examples"
        for tool in TOOLS:
            self.assertIn("usage", run(self.prefix / "bin" / tool, "--help").lower())
            self.assertNotIn(str(BUILD), run("ldd", self.prefix / "bin" / tool))
        self.assertIn("s_endpgm",
                      run(self.prefix / "bin/gcnc", "-S", "-o", "-", examples / "matmul.comp"))
        self.assertIn("1 passed", run(self.prefix / "bin/gcnc-run", examples / "matmul.amber"))

    def test_vulkan_driver(self):
        if not (BUILD / "share/gcnc/gcnc_icd.json").exists():
            self.skipTest("the driver is not built")
        manifest = self.prefix / "share/gcnc/gcnc_icd.json"
        driver = manifest.parent / json.loads(manifest.read_text())["ICD"]["library_path"]
        self.assertEqual(run("ldd", driver).count(str(self.prefix)), 2)
        self.assertIn("1 passed", run(self.prefix / "bin/gcnc-run", "--device=vulkan",
                                      ROOT / "examples/matmul.amber",
                                      env={"VK_ICD_FILENAMES": str(manifest)}))


class Packages(InFolder):
    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
    def test_debian_package(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder,
            "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none")
        [package] = self.folder.glob("gcnc_*.deb")
        tree = self.folder / "tree"
        run("dpkg-deb", "--raw-extract", package, tree)

        self.assertIn("libc6 (>=", run("dpkg-deb", "--field", package, "Depends"))
        self.assertIn("ldconfig", (tree / "DEBIAN/triggers").read_text())
        self.assertIn("MIT License", (tree / "usr/share/doc/gcnc/copyright").read_text())
        self.assertLessEqual(TOOLS, {path.name for path in tree.glob("usr/bin/*")})
        self.assertEqual(sorted(path.name for path in tree.glob("usr/share/man/man1/*")),
                         sorted(f"{page.name}.gz" for page in ROOT.glob("man/*.1")))
        for binary in [*tree.glob("usr/bin/*"), *tree.rglob("*.so")]:
            self.assertIn("no symbols", call("nm", binary).stderr)
        for line in run("dpkg-deb", "--contents", package).splitlines():
            self.assertRegex(line, r"^(lrwxrwxrwx|.rw.r-.r-.) root/root")

    @unittest.skipUnless((ROOT / ".git").exists(), "there is no repository to compare with")
    def test_source_archive_holds_the_repository(self):
        source = unpack_source_archive(self.folder)
        packed = {str(path.relative_to(source)) for path in source.rglob("*") if not path.is_dir()}
        listed = run("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others",
                     "--exclude-standard").split("\0")
        tracked = run("git", "-C", ROOT, "ls-files", "-z").split("\0")
        self.assertEqual(packed - set(listed), set())
        self.assertEqual({name for name in tracked if (ROOT / name).is_file()} - packed, set())
        self.assertTrue((source / "scripts/quickstart").stat().st_mode & 0o100)


unittest.main()
