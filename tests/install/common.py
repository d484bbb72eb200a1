"""What the tests of installation share."""

import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BIN = Path(os.environ.get("GCNC_BIN", ROOT / "build/bin")).resolve()
BUILD = BIN.parent
LIBCLC = Path("/usr/lib/clc/spirv64-mesa3d-.spv")


def call(*command, env=None, **options):
    """Runs a command, which must succeed. `env` adds to the environment."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800,
                          env={**os.environ, **(env or {})}, **options)
    assert done.returncode == 0, (f"{' '.join(map(str, command))[:500]}: status {done.returncode}\n"
                                  f"{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done


def run(*command, **options):
    return call(*command, **options).stdout


def copy_consumer(folder):
    shutil.copytree(HERE / "consumer", folder)
    shutil.copy(ROOT / "examples/run_kernel.c", folder)
    return folder


def check_kernel_runs(*command, env=None):
    """The command is a build of examples/run_kernel.c."""
    with subprocess.Popen([BIN / "gcnc", "-filetype=spv", "-o", "-", ROOT / "examples/scale.comp"],
                          stdout=subprocess.PIPE) as module:
        output = run(*command, stdin=module.stdout, env=env)
    assert output == "0 3 ... 765\n", output


def unpack_source_archive(folder):
    run("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", folder)
    [archive] = folder.glob("gcnc-*.tar.gz")
    with tarfile.open(archive) as contents:
        contents.extractall(folder)
    return folder / archive.name.removesuffix(".tar.gz")


def digest(command, modules, env=None):
    """Runs a build of digest.c. Returns its lines, and its report on the stack."""
    libclc = [f"--libclc={LIBCLC}"] if LIBCLC.exists() else []
    done = call(*command, *libclc, *modules, env=env)
    return done.stdout.splitlines(), done.stderr.strip()


def check_digests_agree(name, expected, found):
    (expected_lines, _), (lines, stack) = expected, found
    differences = [f"{a}\n{b}" for a, b in zip(expected_lines, lines) if a != b]
    assert lines == expected_lines, f"{name}: {len(differences)} differ\n" + "\n".join(
        differences[:10])
    compiled = sum("refused" not in line for line in lines)
    assert compiled > 0.9 * len(lines), f"only {compiled} of {len(lines)} compile"

    # Half of the thread's stack is left for the caller.
    assert int(re.match(r"\d+", stack)[0]) <= 64 << 10, stack
    print(f"{name}: {compiled} compiles give the same bytes; {stack}", flush=True)
