#!/usr/bin/env python3
"""Draws with the shaders of SaschaWillems/Vulkan, on the simulator and on a Vulkan driver.

The pictures must agree: at most 1 pixel in 100 may differ by more than 4/255 in a channel. Exits
with 77 if the shaders or the driver are missing.
"""

import argparse
import os
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from real_script import COLOURS, DEPTHS, FLOATS, SIZE, Pass, script

LEFT_OUT = 77
STEPS, SHARE = 4, 0.01
RUNNER = Path(os.environ.get("GCNC_BIN", Path(__file__).parents[2] / "build" / "bin"), "gcnc-run")
VARIANTS = {"O2": ["-O2"], "O0": ["-O0", "--stages=separate", "--seed=1"],
            "few-registers": ["-max-sgprs=40", "-max-vgprs=24", "--stages=stateless", "--seed=2"]}

SHADOW_MAP = Pass("offscreen", "offscreen", {"shadows": DEPTHS})
SURFACES = {"places": FLOATS, "normals": COLOURS, "albedo": COLOURS}
OCCLUSION = [Pass("gbuffer", "gbuffer", SURFACES),
             Pass("fullscreen", "ssao", {"raw": "R8_UNORM"}, {0: "places", 1: "normals"})]

# Those that are not one pass of two shaders with one name.
COMPOSED = {
    "shadowmapping/scene": [SHADOW_MAP, Pass("scene", "scene", reads={1: "shadows"})],
    "shadowmapping/filtered": [SHADOW_MAP, Pass("scene", "scene", reads={1: "shadows"},
                                                specialization="SPECIALIZE 0 AS int32 1")],
    "ssao/ssao": OCCLUSION,
    "ssao/composition": [
        *OCCLUSION, Pass("fullscreen", "blur", {"blurred": "R8_UNORM"}, {0: "raw"}),
        Pass("fullscreen", "composition", reads=dict(enumerate([*SURFACES, "raw", "blurred"])))],
    "deferred/deferred": [Pass("mrt", "mrt", SURFACES | {"normals": FLOATS}),
                          Pass("deferred", "deferred", reads=dict(enumerate(SURFACES, 1)))],
    "pbribl/irradiancecube": [Pass("filtercube", "irradiancecube")],
    "pbribl/prefilterenvmap": [Pass("filtercube", "prefilterenvmap")],
    "pbribl/genbrdflut": [Pass("genbrdflut", "genbrdflut",
                               specialization="SPECIALIZE 0 AS uint32 32")],
    "graphicspipelinelibrary/uber": [Pass("shared", "uber")],
}

# Patterns of the pairs that cannot draw this scene.
NOT_DRAWN = {
    "gcnc refuses them": "descriptorheap|rayquery|barycentrics|variablerate|sparseresidency",
    "a stage belongs between them": "displacement|tessellation/(base|terrain)|geometryshader/base"
                                    "|viewportarray",
    "they need more than textures and blocks": "bufferdeviceaddress|oit/|multisampling/deferred",
    "their interface is not GLSL's": "hlsl/(computeparticles|conservativeraster/fullscreen)"
                                     "|slang/indirectdraw/skysphere",
    "it is the same as pbribl's": "pbrtexture/genbrdflut",
}

# Those that must draw with no complaint, but whose picture Vulkan leaves open.
MAY_DIFFER = {
    "lavapipe's fwidth is fine, and of texels filtered in 8 bits": "distancefieldfonts-sdf",
    "lavapipe takes a rough logarithm for the level of detail": "indirectdraw-ground",
    "at the least roughness, one ULP decides whether a root is NaN": "genbrdflut",
    "lavapipe 22.3 cannot index textures by a value that varies": "descriptorindexing",
    "lavapipe 22.3 lacks MinLod": "(hlsl|slang)-texturemipmapgen",
    "the level of detail on a cube is an estimate, and changes steeply": "texturecubemap-reflect",
}


def cases(glsl: Path) -> Iterator[tuple[str, list[Pass]]]:
    yield from COMPOSED.items()
    for vertex in sorted(glsl.glob("*/*.vert.spv")):
        stem = vertex.name.removesuffix(".vert.spv")
        name = f"{vertex.parent.name}/{stem}"
        if vertex.with_name(f"{stem}.frag.spv").exists() and name not in COMPOSED:
            yield name, [Pass(stem, stem)]


def write_scripts(shaders: Path, pattern: str, folder: Path) -> list[Path]:
    scripts = []
    for name, passes in cases(shaders / "glsl"):
        sample = name.split("/")[0]
        for language in ("glsl", "hlsl", "slang"):
            modules = shaders / language / sample
            if re.search("|".join(NOT_DRAWN.values()), f"{language}/{name}"):
                continue
            if re.search(pattern, f"{language}/{name}") and all(
                    (modules / f"{each.vertex}.vert.spv").exists()
                    and (modules / f"{each.fragment}.frag.spv").exists() for each in passes):
                scripts.append(folder / f"{language}-{name.replace('/', '-')}.amber")
                scripts[-1].write_text(script(passes, shaders / "glsl" / sample, modules))
    return scripts


def draw(scripts: list[Path], pictures: Path, flags: list[str]) -> None:
    """After a crash, each half is tried by itself."""
    pictures.mkdir(exist_ok=True)
    for path in scripts:
        (pictures / f"{path.stem}.png").unlink(missing_ok=True)
    if not scripts:
        return
    done = subprocess.run([RUNNER, f"--png={pictures}/", *flags, *scripts],
                          stdout=subprocess.DEVNULL)
    if done.returncode < 0 and len(scripts) > 1:
        draw(scripts[::2], pictures, flags)
        draw(scripts[1::2], pictures, flags)


def pixels(path: Path) -> list[bytes]:
    """Reads only what gcnc-run writes: one chunk of unfiltered rows."""
    data = path.read_bytes()
    start = data.index(b"IDAT") + 4
    rows = zlib.decompress(data[start:start + struct.unpack_from(">I", data, start - 8)[0]])
    return [rows[at:at + 4] for y in range(SIZE)
            for at in range(y * (4 * SIZE + 1) + 1, (y + 1) * (4 * SIZE + 1), 4)]


def share_that_differs(ours: Path, theirs: list[bytes]) -> float:
    return sum(a != b and max(abs(x - y) for x, y in zip(a, b)) > STEPS
               for a, b in zip(pixels(ours), theirs)) / len(theirs)


def judge(name: str, folder: Path) -> tuple[str, str]:
    """Returns a verdict, and what it rests on."""
    paths = {variant: folder / variant / f"{name}.png" for variant in (*VARIANTS, "vulkan")}
    missing = [variant for variant, path in paths.items() if not path.exists()]
    if missing:
        return "unjudged" if missing == ["vulkan"] else "failed", f"no picture from {missing}"
    theirs = pixels(paths.pop("vulkan"))
    share = max(share_that_differs(path, theirs) for path in paths.values())
    if share <= SHARE:
        if len(set(theirs)) == 1:
            return "unjudged", "the picture is blank"
        return "agree", f"{share:.2%} of the pixels differ"
    excuses = [reason for reason, pattern in MAY_DIFFER.items() if re.search(pattern, name)]
    return "may differ" if excuses else "failed", "; ".join([f"{share:.2%} differ", *excuses])


def compare(scripts: list[Path], folder: Path, is_verbose: bool) -> int:
    counts = dict.fromkeys(("agree", "may differ", "unjudged", "failed"), 0)
    for path in scripts:
        verdict, reason = judge(path.stem, folder)
        counts[verdict] += 1
        if verdict != "agree" or is_verbose:
            print(f"{verdict}: {path.stem}: {reason}")
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return 1 if counts["failed"] or not counts["agree"] else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaders", type=Path, nargs="?", default=os.environ.get("GCNC_SAMPLES"),
                        help="the folder that has glsl, hlsl and slang; by default $GCNC_SAMPLES")
    parser.add_argument("--only", default="", help="a pattern for names like glsl/pbrbasic/pbr")
    parser.add_argument("--keep", type=Path, help="leave the scripts and pictures here; the "
                        "driver's pictures that are there already are used again")
    parser.add_argument("-v", action="store_true", help="print the figures of every picture")
    args = parser.parse_args()
    if not args.shaders:
        print("left out: real shaders' pictures; $GCNC_SAMPLES names SaschaWillems/Vulkan/shaders")
        return LEFT_OUT

    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        scripts = write_scripts(args.shaders.resolve(), args.only, folder)
        if not scripts:
            parser.error("no pair matches")
        draw([path for path in scripts if not (folder / "vulkan" / f"{path.stem}.png").exists()],
             folder / "vulkan", ["--device=vulkan"])
        if not any((folder / "vulkan").iterdir()):
            print("left out: real shaders' pictures, which need a Vulkan driver")
            return LEFT_OUT
        for variant, flags in VARIANTS.items():
            draw(scripts, folder / variant, ["-verify-each", *flags])
        return compare(scripts, folder, args.v)


if __name__ == "__main__":
    sys.exit(main())
