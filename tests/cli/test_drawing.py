"""What drawing adds to gcnc-run's command line and to AmberScript."""

import os
import struct
import unittest
import zlib
from unittest import mock

from cli import ToolTest


def scene(body="colour = vec4(gl_FragCoord.xy - 0.5, 0, 1);", settings="", texel="B8G8R8A8_UNORM",
          before="", commands="RUN p DRAW_RECT POS 0 0 SIZE 2 2"):
    return f"""#!amber
SHADER vertex v PASSTHROUGH
SHADER fragment f GLSL
#version 450
{before}
layout(location = 0) out vec4 colour;
void main() {{ {body} }}
END
BUFFER frame FORMAT {texel}
BUFFER corners DATA_TYPE vec2<float> DATA -1 -1 3 -1 -1 3 END
PIPELINE graphics p
  ATTACH v
  ATTACH f
  FRAMEBUFFER_SIZE 2 2
  BIND BUFFER frame AS color LOCATION 0
  {settings}
END
{commands}
"""


class Drawing(ToolTest):
    tool = "gcnc-run"

    def chunks(self, name):
        data, chunks = self.read(name), {}
        self.assertEqual(data[:8], b"\x89PNG\r\n\x1a\n")
        at = 8
        while at < len(data):
            end = at + 8 + struct.unpack_from(">I", data, at)[0]
            self.assertEqual(zlib.crc32(data[at + 4:end]), struct.unpack_from(">I", data, end)[0])
            chunks[data[at + 4:at + 8]] = data[at + 8:end]
            at = end + 4
        return chunks

    def test_png(self):
        self.output("--png=a.png", self.write("a.amber", scene()))
        chunks = self.chunks("a.png")
        self.assertEqual(chunks[b"IHDR"], struct.pack(">II5B", 2, 2, 8, 6, 0, 0, 0))
        self.assertEqual(zlib.decompress(chunks[b"IDAT"]).hex(),
                         "00" "000000ff" "ff0000ff" "00" "00ff00ff" "ffff00ff")

    def test_pngs_in_a_folder_and_of_several_blocks(self):
        self.write("in/a.amber", scene())
        self.write("in/b.amber", scene(settings="FRAMEBUFFER_SIZE 200 100"))
        self.output("--png=./", "in")
        self.assertEqual(self.files(), ["a.png", "b.png", "in"])
        self.assertEqual(len(zlib.decompress(self.chunks("b.png")[b"IDAT"])), 100 * 801)

    def test_png_failures(self):
        self.write("a.amber", scene())
        self.check_usage_error("would replace the script", "--png=a.amber", "a.amber")
        self.check_usage_error("takes a folder", "--png=a.png", "a.amber", "a.amber")
        self.check_error("missing/a.png", "--png=missing/", "a.amber")
        self.check_error("draws no picture", "--png=a.png",
                         self.write("a.amber", scene(commands="CLEAR p")))
        self.check_error("at 0, 0 is poison", "--png=a.png",
                         self.write("a.amber", scene("colour.r = 1;")))

    def test_poison_keeps_to_its_bits_between_draws(self):
        script = scene("colour.rg = vec2(1);", texel="B10G11R11_UFLOAT_PACK32") + """
            SHADER compute c GLSL
            #version 450
            layout(binding = 0) buffer B { uint texel; };
            void main() { texel &= MASK; }
            END
            PIPELINE compute mask
              ATTACH c
              BIND BUFFER frame AS storage DESCRIPTOR_SET 0 BINDING 0
            END
            RUN mask 1 1 1
            EXPECT frame IDX 0 EQ 0x1e03c0
            """
        self.output(self.write("a.amber", script.replace("MASK", "0x3fffff")))
        self.check_error("is poison", self.write("a.amber", script.replace("MASK", "0x7fffff")))

    def test_a_wrong_colour_fails_and_is_bisected(self):
        script = self.write("a.amber", scene() + "EXPECT frame IDX 0 0 SIZE 2 1 EQ_RGB 0 0 0\n")
        out, errors = self.call("--bisect", script, status=1)
        self.assertIn("'frame' at 1, 0 has R = 255, expected 0", errors)
        self.assertIn(b"no optional pass makes a difference", out)
        self.check_error("the device 'ir' cannot draw", "--device=ir", script)

    def test_glsl_that_is_too_new_goes_to_glslang(self):
        self.write("f.frag", "#version 450\nlayout(location = 0) out vec4 c;\n"
                             "void main() { c = vec4(1); }\n")
        self.output("-filetype=spv", "-o", "f.spv", "f.frag", tool="gcnc")
        script = self.write("a.amber", scene(before="#extension GL_FUTURE_test : require")
                            + "EXPECT frame IDX 0 0 SIZE 2 2 EQ_RGB 255 255 255\n")
        with mock.patch.dict(os.environ, PATH=f"{self.folder}:{os.environ['PATH']}"):
            program = self.folder / self.write("glslang", "#!/bin/sh\nexit 1\n")
            program.chmod(0o755)
            self.check_error("(?s)GL_FUTURE_test.*no glslang in PATH does better", script)
            program.write_text("#!/bin/sh\ngrep -q GL_FUTURE_test && cat f.spv\n")
            self.output(script)

    def test_bad_settings(self):
        for settings, pattern in [
            ("FRAMEBUFFER_SIZE 0 2", "1 to 16384 pixels a side"),
            ("BIND BUFFER frame AS color LOCATION 8", "LOCATION goes up to 7"),
            ("BIND BUFFER frame AS depth_stencil", "cannot draw to the format of 'frame'"),
            ("BIND BUFFER frame AS color LOCATION 0 BASE_MIP_LEVEL 1", "no image with a level 1"),
            ("BIND BUFFER corners AS color LOCATION 1", "'corners' is no image"),
            ("BIND BUFFER frame AS storage DESCRIPTOR_SET 0 BINDING 0", "image and as a buffer"),
            ("VERTEX_DATA frame LOCATION 0", "'frame' is an image"),
            ("VERTEX_DATA corners LOCATION 0 OFFSET 20", "first vertex is not within"),
            ("VERTEX_DATA corners LOCATION 0 STRIDE 4096", "STRIDE goes up to 2048"),
            ("INDEX_DATA corners", "indices are integers"),
            ("VIEWS 2", "no 2D image with room"),
            ("VIEWPORT 0 0 SIZE 1e9 2", "a viewport is out of range"),
            ("BLEND", "blending and stencil tests are not supported"),
            ("POLYGON_MODE line", "other than fill are not supported"),
        ]:
            self.check_error(pattern, self.write("a.amber", scene(settings=settings)))

    def test_bad_draws(self):
        for draw, pattern in [
            ("DRAW_ARRAY AS LINE_LIST", "lines and adjacency are not supported"),
            ("DRAW_ARRAY AS TRIANGLE_LIST START_IDX 1 COUNT 3", "goes past the 3 elements"),
            ("DRAW_ARRAY AS TRIANGLE_LIST INDEXED", "needs INDEX_DATA"),
            ("DRAW_GRID POS 0 0 SIZE 2 2 CELLS 0 1", "a grid has 1 to"),
            ("1 1 1", "expected DRAW_ARRAY, DRAW_RECT or DRAW_GRID"),
        ]:
            self.check_error(pattern, self.write("a.amber", scene(
                settings="VERTEX_DATA corners LOCATION 0", commands=f"RUN p {draw}")))

    def test_structures(self):
        script = """#!amber
            STRUCT pair
              uint8 tag
              vec2<float> place
            END
            BUFFER pairs DATA_TYPE pair DATA 1 2 3 4 5 6 END
            EXPECT pairs IDX 16 EQ 4 5 %d
            """
        self.output(self.write("a.amber", script % 6))
        self.check_error("at byte 28 is 6", self.write("a.amber", script % 7))


if __name__ == "__main__":
    unittest.main()
