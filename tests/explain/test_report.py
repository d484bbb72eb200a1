"""--report, in Chromium."""

import json
import os
import shutil
import sys
import unittest

from shaders import HOSTILE, SLOW, CompilerTest, crowded, named

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.support.select import Select
except ImportError:
    webdriver = None

VERTEX = "#version 450\nlayout(location = 0) in vec4 at;\nvoid main() { gl_Position = at; }\n"
FRAGMENT = "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = gl_FragCoord; }\n"


class Report(CompilerTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-background-networking", "no-first-run",
                     "disable-component-update", "disable-sync", "window-size=1400,1200",
                     *["no-sandbox"] * (os.geteuid() == 0)):
            options.add_argument("--" + flag)
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")),
                                       options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])  # errors, and refused requests

    def open(self, *args):
        out = self.output("--report=a.html", "-filetype=null", "--stats=json", *args)
        self.browser.get((self.folder / "a.html").as_uri())
        return json.loads(out.splitlines()[0])

    def texts(self, selector):
        return self.browser.execute_script(
            "return Array.from(document.querySelectorAll(arguments[0]), e => e.textContent)",
            selector)

    def click(self, selector, text):
        index = next(i for i, found in enumerate(self.texts(selector)) if text in found)
        self.browser.find_elements("css selector", selector)[index].click()

    def test_source_and_code_are_linked_both_ways(self):
        stats = self.open(self.write("a.comp", SLOW))
        self.assertEqual(len(self.texts("#code .linked")), stats["instructions"])
        self.click("#source .linked", "sin(x)")
        self.assertIn("v_sin_f32", " ".join(self.texts("#code .chosen")))
        self.assertNotIn("v_cmp", " ".join(self.texts("#code .chosen")))
        self.click("#code .linked", "v_cmp_lt_f32")
        self.assertRegex("|".join(self.texts("#source .chosen")), r"^[\d ]+if \(x > 0.0\)\w*$")
        self.click("#remarks button", "a.comp:11")
        self.assertIn("table[i] =", self.texts("#source .chosen")[0])

    def test_marks_and_graph(self):
        self.open(self.write("a.comp", SLOW))
        self.assertRegex(self.texts("#code .divergent.marked")[0], "13  s_and_saveexec")
        self.assertRegex(self.texts("#code .waterfall.marked")[0], "15  s_and_saveexec")
        self.assertEqual(self.texts("#code .wait.marked"),
                         [row for row in self.texts("#code .linked") if "s_waitcnt" in row])
        self.assertEqual(len(self.texts("#graph .edge.loop")), 2)
        self.assertEqual(len(self.texts("#graph .block")), len(self.texts("#code .heading")))
        self.click("#graph .block.waterfall", "")
        self.assertIn("v_readfirstlane", self.texts("#code .chosen")[0])

    def test_branches_in_a_row_share_a_lane(self):
        def width(count):
            ifs = "if (data[id] > 0.0) data[id] = data[data.length() - id];" * count
            self.open("-O0", self.write("a.comp", SLOW.replace("    if (x", ifs + "if (x")))
            return self.browser.find_element("css selector", "#graph svg").get_attribute("width")

        self.assertEqual(width(2), width(12))

    def test_spills(self):
        stats = self.open("-max-vgprs=12", self.write("a.comp", crowded(20)))
        for mark, mnemonic in (("spill", "buffer_store"), ("reload", "buffer_load")):
            rows = self.texts(f"#code .marked.{mark}")
            self.assertGreaterEqual(len(rows), stats["spilled_vgprs"])
            self.assertTrue(rows and all(mnemonic in row for row in rows))

    def test_peak_and_occupancy(self):
        stats = self.open(self.write("a.comp", crowded(70)))
        self.assertRegex(self.texts("#peaks .vgpr")[0], r"^Peak: 7[23] VGPRs a.comp:8$")
        self.assertEqual(self.texts("#verdict"), [
            f"3 of 10 waves per SIMD. For 4, {stats['vgprs'] - 64} VGPRs must go."])
        self.browser.find_element("css selector", "#plot svg").click()
        self.assertEqual(len(self.texts("#source .chosen")), 1)
        self.open(self.write("a.comp", crowded(2, 32768, 256)))
        self.assertIn(f"For 3, {32768 - 21504} bytes of LDS must go", self.texts("#verdict")[0])

    def test_what_is_spilled_must_go_too(self):
        self.assertGreater(self.open(self.write("a.comp", crowded(300)))["spilled_vgprs"], 0)
        peak = int(self.texts("#peaks .vgpr")[0].split()[1])
        self.assertIn(peak, (302, 303))
        self.assertIn(f"For 2, {peak - 128} VGPRs must go", self.texts("#verdict")[0])

    def test_dumps_and_their_changes(self):
        self.open(self.write("a.comp", SLOW))
        self.click("#passes button", "waitcnt")
        added = self.texts("#dump .added")
        self.assertTrue(added and all("s_waitcnt" in row for row in added))
        self.assertEqual(self.texts("#dump .removed"), [])
        dump = self.output("-g", "-stop-after=waitcnt", "a.comp").decode()
        self.assertEqual([row[2:] for row in self.texts("#dump div")], dump.splitlines())
        self.click("#only-changes", "")
        self.assertEqual(self.texts("#dump .added"), added)
        self.assertLess(len(self.texts("#dump div")), len(dump.splitlines()) * 2 / 3)
        self.assertIn("lower-printf", self.texts("#passes button:disabled"))

    def test_a_module_without_lines_shows_its_spirv(self):
        self.open(self.write("a.spv", self.output("-filetype=spv", "-o-",
                                                  self.write("a.comp", SLOW))))
        self.click("#code .linked", "v_sin_f32")
        self.assertRegex(self.texts("#source .chosen")[0], "OpExtInst %float %1 Sin")

    def test_linked_stages(self):
        self.open("--link", self.write("a.vert", VERTEX), self.write("a.frag", FRAGMENT))
        self.assertIn("exp pos0", " ".join(self.texts("#code .linked")))
        Select(self.browser.find_element("id", "shaders")).select_by_index(1)
        self.assertEqual(self.texts("#title"), ["a.frag"])
        self.assertIn("exp mrt0", " ".join(self.texts("#code .linked")))

    def test_hostile_text_stays_text(self):
        name = self.write("<img src=x>\"\n.spvasm", named(HOSTILE + "\n", HOSTILE, HOSTILE + "\n"))
        self.open(name)
        self.assertEqual(self.texts("#title"), [name])
        self.assertTrue(self.texts("#subtitle")[0].startswith(HOSTILE + "\n"))
        self.assertEqual(self.texts("#source .heading"), [HOSTILE + "\n"])
        self.assertTrue(self.texts("#source .linked")[0].endswith(HOSTILE))
        self.assertEqual(len(self.texts("script, img")), 2)
        self.assertNotEqual(self.browser.title, "run")

    def test_it_changes_nothing_else(self):
        self.write("a.comp", SLOW)
        self.assertEqual(self.output("-S", "-o-", "--report=a.html", "a.comp"),
                         self.output("-S", "-o-", "a.comp"))
        page = self.read("a.html")
        self.call("--report=a.html", self.write("bad.comp", "#version 450\nvoid"), status=1)
        self.assertEqual(self.read("a.html"), page)
        self.check_usage_error("replace an input", "--report=a.comp", "a.comp")
        self.check_usage_error("name of the page", "--report", "bad.comp", "a.comp")
        self.write("b.comp", SLOW + '#include "b.h"\n')
        self.check_error("replace an input", "--report", self.write("b.h", "\n"), "b.comp")
        self.check_usage_error("both be written", "--report=a.o", "a.comp")
        self.check_usage_error("takes one input", "--report=a.html", "a.comp", "bad.comp")


if __name__ == "__main__":
    if not (webdriver and shutil.which("chromium") and shutil.which("chromedriver")):
        print("left out: the report's tests, which need Chromium, its driver and Selenium")
        sys.exit(77)
    unittest.main()
