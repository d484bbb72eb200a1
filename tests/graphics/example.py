"""examples/draw_triangle.c draws its triangle. $GCNC_BIN is the folder of the programs."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

BIN, EXAMPLES = Path(os.environ["GCNC_BIN"]), Path(__file__).parents[2] / "examples"


def letter(x: float, y: float) -> str:
    weights = {"R": 1 - y, "G": y / 2 - (x - 0.5), "B": y / 2 + (x - 0.5)}
    return max(weights, key=weights.__getitem__) if min(weights.values()) > 0 else "."


with tempfile.TemporaryDirectory() as folder:
    modules = [Path(folder, f"{stage}.spv") for stage in ("vert", "frag")]
    for module in modules:
        subprocess.run([BIN / "gcnc", "-filetype=spv", "-o", module,
                        EXAMPLES / f"triangle.{module.stem}"], check=True)
    picture = subprocess.check_output([BIN / "draw-triangle", *modules], text=True)
print(picture)
sys.exit(picture.split() != ["".join(letter((x + 0.5) / 64, (y + 0.5) / 16) for x in range(64))
                             for y in range(16)])
