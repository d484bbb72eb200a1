"""The driver, as programs meet it: vulkaninfo, gcnc-run's scripts, and the recorder.

usage: test_driver.py [unittest's arguments]
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["GCNC_BIN"])
ROOT = Path(__file__).resolve().parents[2]
EXEC = ROOT / "tests/exec"
SUITES = Path(os.environ.get("GCNC_SUITES", ROOT.parent / "shared/suites"))
LAYER = "VK_LAYER_KHRONOS_validation"

# What the validation layer rightly says of some scripts, whichever driver they run on.
SCRIPTS_OWN_FAULTS = {
    # Conformance scripts that ask for full subgroups in a workgroup 119 wide.
    "VUID-VkPipelineShaderStageCreateInfo-flags-02759",
    # Depth images are filled by a copy, which Vulkan 1.2 allows only on a graphics queue.
    "VUID-vkCmdCopyBufferToImage-commandBuffer-07739",
}
# Vulkan 1.3.239, whose headers the driver builds with, has no extension for this.
NEWER_THAN_VULKAN = "SPV_KHR_subgroup_rotate"


def run(*command, **variables):
    environment = {**os.environ, "VK_ICD_FILENAMES": str(BIN.parent / "share/gcnc/gcnc_icd.json"),
                   "VK_LOADER_LAYERS_DISABLE": "~implicit~", **variables}
    return subprocess.run([str(word) for word in command], env=environment, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def on_driver(*scripts, **variables):
    return run(BIN / "gcnc-run", "--device=vulkan", *scripts, **variables)


class DriverTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def leave_out(self, what):
        print(f"left out: {what}")
        self.skipTest(what)

    def check_all_pass(self, done, count):
        self.assertIn(f"\n{count} passed, 0 failed, 0 skipped\n", "\n" + done.stdout)

    def check_validated(self, scripts):
        done = on_driver(*scripts, VK_INSTANCE_LAYERS=LAYER, VK_LOADER_DEBUG="layer")
        self.check_all_pass(done, len(scripts))
        if f'Insert instance layer "{LAYER}"' not in done.stdout:
            self.leave_out(f"validation, for want of {LAYER}")
        found = set(re.findall(r"Validation \w+: \[ (\S+)", done.stdout))
        self.assertEqual(found - SCRIPTS_OWN_FAULTS, set())

    def test_vulkaninfo(self):
        if not shutil.which("vulkaninfo") or os.environ.get("GCNC_SANITIZE"):
            self.leave_out("vulkaninfo, which is absent or cannot load a sanitized driver")
        done = run("vulkaninfo", "--show-formats")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, r"deviceName += gcnc simulator \(gfx900\)")
        self.assertRegex(done.stdout, r"apiVersion += .*1\.2\.")

    def test_other_processors(self):
        scripts = [EXEC / "switch.amber", EXEC / "storage_classes.amber",
                   *sorted(EXEC.glob("images/*texel*"))]
        for processor, lanes in ("gfx803", 64), ("gfx90c", 64), ("gfx1030", 32), ("gfx1036", 64):
            done = on_driver(*scripts, GCNC_PROCESSOR=processor, GCNC_WAVE_SIZE=str(lanes),
                             GCNC_RECORD=str(self.folder / processor))
            self.check_all_pass(done, len(scripts))
            recorded = next((self.folder / processor).glob("*.amber")).read_text()
            self.assertIn(f" on {processor}: ", recorded)
        self.assertIn("GCNC_PROCESSOR is 'gfx7'",
                      on_driver(scripts[0], GCNC_PROCESSOR="gfx7").stdout)
        self.assertIn("gfx900 has no waves", on_driver(scripts[0], GCNC_WAVE_SIZE="32").stdout)

    def test_own_scripts(self):
        scripts = sorted(script for script in EXEC.rglob("*.amber")
                         if "PIPELINE graphics" not in script.read_text())
        newer = [script for script in scripts if NEWER_THAN_VULKAN in script.read_text()]
        self.check_all_pass(on_driver(*newer), len(newer))
        self.check_validated([script for script in scripts if script not in newer])

    def test_conformance_scripts(self):
        scripts = sorted(SUITES.glob("*/compute/**/*.amber"))
        if not scripts:
            self.leave_out(f"the conformance suites, which are not in {SUITES}")
        self.check_validated(scripts[::int(os.environ.get("GCNC_EVERY", "8"))])

    def check_replays(self, done):
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertNotIn("cannot record", done.stdout)
        scripts = list(self.folder.glob("*.amber"))
        self.check_all_pass(run(BIN / "gcnc-run", self.folder), len(scripts))
        return scripts

    def test_recordings_of_scripts_replay(self):
        sources = [ROOT / "examples/matmul.amber", EXEC / "device_addresses.amber",
                   EXEC / "many_sets.amber", EXEC / "push_constants.amber", EXEC / "images"]
        self.assertGreater(len(self.check_replays(on_driver(*sources, GCNC_RECORD=self.folder))),
                           len(sources))

    def test_recordings_of_descriptors_replay(self):
        done = run(BIN / "vulkan-tests", "--gtest_filter=descriptors.*", GCNC_RECORD=self.folder)
        scripts = self.check_replays(done)
        for script in scripts:
            self.assertIn("EXPECT", script.read_text())
        self.check_validated(scripts)

    def test_recording_checks_the_result_and_keeps_earlier_ones(self):
        for _ in range(2):
            on_driver(ROOT / "examples/matmul.amber", GCNC_RECORD=self.folder)
        first = next(self.folder.glob("00001.expected*.bin"))
        first.write_bytes(b"\0\0\0\x46" + first.read_bytes()[4:])
        count = len(list(self.folder.glob("*.amber")))
        self.assertGreater(count, 1)
        self.assertIn(f"{count - 1} passed, 1 failed", run(BIN / "gcnc-run", self.folder).stdout)

    def test_recording_of_a_fault_shows_it_again(self):
        run(BIN / "vulkan-tests", "--gtest_filter=faults.pointer_past*", GCNC_RECORD=self.folder)
        self.assertRegex(run(BIN / "gcnc-run", self.folder).stdout, r"simulator: .*lane 1")

    def test_what_cannot_be_recorded_is_said_and_still_runs(self):
        done = run(BIN / "vulkan-tests", "--gtest_filter=null_descriptors.*",
                   GCNC_RECORD=self.folder)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, "cannot record .*: it has a null descriptor")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_settings(self):
        for variable, value, message in [
            ("GCNC_SIM_STEP_LIMIT", "20", "device lost in shader"),
            ("GCNC_SIM_SEED", "-1", "GCNC_SIM_SEED is '-1', which is not a whole number"),
            ("GCNC_RECORD", f"{self.folder}/a/b", "GCNC_RECORD: cannot use the folder"),
        ]:
            done = on_driver(ROOT / "examples/matmul.amber", **{variable: value})
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stdout)


if __name__ == "__main__":
    unittest.main()
