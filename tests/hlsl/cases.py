"""Inputs for each shader, and what Direct3D's rules say that it gives, worked out in Python.

A case is a function of a Script, and has the name of its shader.
"""

import math
import struct
from random import randrange, sample, shuffle, uniform


def floats(count, low=-1.0, high=1.0):
    return [uniform(low, high) for _ in range(count)]


def flat(rows):
    return [value for row in rows for value in row]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def add(a, b, scale=1.0):
    return [x + scale * y for x, y in zip(a, b, strict=True)]


def unit(vector):
    return [x / math.hypot(*vector) for x in vector]


def cross(a, b):
    return [a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3] for i in range(3)]


def clamp(value, low=0.0, high=1.0):
    return max(low, min(value, high))


def luminance(colour):
    return dot(colour[:3], [0.2126, 0.7152, 0.0722])


def picture(width, height, high=1.0):
    return [[floats(4, 0.01, high) for _ in range(width)] for _ in range(height)]


def word(layout, *values):
    return int.from_bytes(struct.pack("<" + layout, *values), "little")


def nbody(script):
    count, seconds, softening = 45, 0.125, 0.25
    bodies = [(floats(3, -4, 4), uniform(1, 3), floats(3), uniform(0, 9)) for _ in range(count)]
    expected = []
    for position, mass, velocity, age in bodies:
        for other, other_mass, _, _ in bodies:
            offset = add(other, position, -1)
            pull = other_mass / (dot(offset, offset) + softening) ** 1.5
            velocity = add(velocity, offset, pull * seconds)
        expected += [*add(position, velocity, seconds), mass, *velocity, age + seconds]
    script.buffer("b0", [count, seconds, softening])
    script.buffer("t0", flat([*at, mass, *velocity, age] for at, mass, velocity, age in bodies))
    script.output("u0", expected)
    script.dispatch(2)


def histogram(script):
    scene, bins = picture(19, 11), [0] * 64
    for texel in flat(scene):
        place = randrange(-4, 70)  # each lies in the middle of a bin, or outside them all
        scale = 2 ** ((place + 0.5) / 4 - 8) / luminance(texel)
        texel[:] = [channel * scale for channel in texel]
        bins[clamp(place, 0, 63)] += 1
    script.buffer("b0", [-8.0, 4.0])
    script.image("t0", scene)
    script.output("u0", bins, start=[0] * 64)
    script.output("u1", [max(map(luminance, flat(scene))) / 1000], start=[0.0])
    script.dispatch(3, 2)


def scan(script):
    blocks = [[max(0, randrange(-500, 1000)) for _ in range(256)] for _ in range(2)]
    script.buffer("t0", flat(blocks))
    script.output("u0", flat((sum(block[:i]), i - block[:i].count(0))
                             for block in blocks for i in range(256)))
    script.output("u1", flat((sum(block), 256 - block.count(0)) for block in blocks))
    script.dispatch(2)


def cull(script):
    planes = [[*unit(normal), offset] for normal, offset in [
        ([1, 0, 1], 0.0), ([-1, 0, 1], 0.0), ([0, 1, 1], 0.0), ([0, -1, 1], 0.0),
        ([0, 0, 1], -1.0), ([0, 0, -1], 40.0)]]
    eye = [0.5, -0.25, 0.0]
    spheres = [([*floats(2, -30, 30), uniform(-5, 50)], uniform(0.5, 3), sample(range(999), 4))
               for _ in range(150)]
    visible = [index for index, (centre, radius, _) in enumerate(spheres)
               if min(dot(plane, [*centre, 1]) for plane in planes) >= -radius]
    triangles = sum(spheres[index][2][min(3, int(math.dist(eye, spheres[index][0]) / 12))]
                    for index in visible)
    bits = sum(1 << index for index in visible)
    script.buffer("b0", [*flat(planes), *eye, 12.0])
    script.buffer("t0", flat([*centre, radius, *levels] for centre, radius, levels in spheres))
    script.output("u0", [bits >> 32 * i & 0xFFFFFFFF for i in range(5)], start=[0] * 5)
    script.output("u1", [len(visible), triangles, visible[0]], start=[0, 0, 999])
    script.dispatch(3)


def blur(script):
    width, weights = 27, [0.383, 0.242, 0.061, 0.006]
    source = picture(width, 3)
    script.buffer("b0", [width, 0, 0, 0, *flat([weight, 0, 0, 0] for weight in weights)])
    script.image("t0", source)
    script.output_image("u0", [[[
        sum(weights[abs(tap)] * row[clamp(x + tap, 0, width - 1)][channel] for tap in range(-3, 4))
        for channel in range(4)] for x in range(width)] for row in source])
    script.dispatch(2, 3)


def skinning(script):
    bones = [[floats(4) for _ in range(3)] for _ in range(5)]
    vertices, expected = [], []
    for _ in range(64):
        position, uv = floats(3, -2, 2), [randrange(1024) / 1024, -randrange(1024) / 512]
        chosen, weights = sample(range(5), 4), [randrange(85) for _ in range(3)]
        weights.append(255 - sum(weights))
        vertices += [*position, word("2e", *uv), word("4B", *chosen), word("4B", *weights)]
        expected += [sum(weight / 255 * dot(bones[bone][axis], [*position, 1])
                         for bone, weight in zip(chosen, weights)) for axis in range(3)] + uv
    script.buffer("b0", flat(flat(bones)))
    script.buffer("t0", vertices)
    script.output("u0", expected)
    script.dispatch(2)


def sort(script):
    particles = [(depth / 4 - 20, index) for index, depth in enumerate(sample(range(999), 256))]
    shuffle(particles)
    script.output("u0", flat(sorted(particles[:128])[::-1] + sorted(particles[128:])[::-1]),
                  start=flat(particles))
    script.dispatch(2)


def bilinear(image, x, y):
    """At a place in texels, with the edges clamped."""
    result = [0.0] * 4
    for row in math.floor(y - 0.5), math.floor(y + 0.5):
        for column in math.floor(x - 0.5), math.floor(x + 0.5):
            texel = image[clamp(row, 0, len(image) - 1)][clamp(column, 0, len(image[0]) - 1)]
            result = add(result, texel, (1 - abs(x - 0.5 - column)) * (1 - abs(y - 0.5 - row)))
    return result


def tonemap(script):
    scene, bloom = picture(16, 8, 3.0), picture(8, 4, 2.0)
    grade = [[0.9, 0.2, 0.0], [0.05, 0.8, 0.1], [0.0, 0.001, 0.002]]
    exposure, strength = -1.5, 0.25

    def shade(x, y):
        mixed = add([(1 - strength) * value for value in scene[y][x]],
                    bilinear(bloom, (x + 0.5) / 2, (y + 0.5) / 2), strength)
        graded = [dot(row, mixed[:3]) * 2 ** exposure for row in grade]
        mapped = [clamp(c * (2.51 * c + 0.03) / (c * (2.43 * c + 0.59) + 0.14)) for c in graded]
        encoded = [12.92 * c if c <= 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055 for c in mapped]
        return [*encoded, luminance(encoded)]

    columns = flat([*column, 0] for column in zip(*grade))
    script.buffer("b0", [exposure, 1 / 16, 1 / 8, strength, *columns])
    script.image("t0", scene)
    script.image("t1", bloom)
    script.sampler("s0", "linear")
    script.output_image("u0", [[shade(x, y) for x in range(16)] for y in range(8)])
    script.dispatch(2)


def sprites(script):
    atlas, frame = picture(8, 8), [[[0.0] * 4] * 16 for _ in range(8)]
    table = []
    for left, top, width, height, u, v, is_mirrored in [
            (1, 1, 5, 4, 0, 0, 0), (4, 2, 6, 5, 2, 3, 1), (13, -1, 4, 7, 4, 1, 0)]:
        tint = [randrange(256) for _ in range(4)]
        table += [*map(float, [left, top, width, height, u, v]), word("4B", *tint), is_mirrored]
        for y in range(max(top, 0), min(top + height, 8)):
            for x in range(left, min(left + width, 16)):
                texel = atlas[v + y - top][u + (left + width - 1 - x if is_mirrored else x - left)]
                if texel[3] >= 0.5:
                    frame[y][x] = [value * byte / 255 for value, byte in zip(texel, tint)]
    script.buffer("b0", [16.0, 8.0, 8.0, 8.0])
    script.buffer("t0", table)
    script.image("t1", atlas)
    script.sampler("s0", "nearest")
    script.draw("TRIANGLE_STRIP START_IDX 0 COUNT 4 START_INSTANCE 0 INSTANCE_COUNT 3", frame)


def lighting(script):
    """One sloping triangle fills the view. Each pixel's ray is met with its plane."""
    size, focus, albedo, roughness = 8, 2.0, [0.8, 0.5, 0.25], 0.6
    projection = [[focus, 0, 0, 0], [0, focus, 0, 0], [0, 0, 1.01, -0.101], [0, 0, 1, 0]]
    turn = [[0.96, 0.0, 0.28], [0.0, 1.0, 0.0], [-0.28, 0.0, 0.96]]
    shift = [0.25, 0.0, 5.0]
    corners = [[-5.0, -5.0, 0.0], [14.0, -5.0, 0.0], [-5.0, 14.0, 1.0]]
    normals = [[-0.3, 0.1, -1.0], [0.5, 0.0, -1.0], [0.0, 0.6, -1.0]]
    lights = [([1.0, 1.0, 3.0], 3.5, [1.0, 0.9, 0.8], 4.0),
              ([-2.0, -1.0, 2.0], 9.0, [0.2, 0.4, 1.0], 2.0),
              ([0.0, 0.0, 9.0], 20.0, [1.0, 1.0, 1.0], 5.0)]

    def turned(vector):
        return [dot(vector, column) for column in zip(*turn)]

    a, b, c = (add(turned(corner), shift) for corner in corners)
    face = unit(cross(add(c, a, -1), add(b, a, -1)))

    def shade(x, y):
        ray = [((at + 0.5) / size * 2 - 1) / focus for at in (x, y)] + [1]
        point = [value * dot(face, a) / dot(face, ray) for value in ray]
        areas = [dot(face, cross(add(q, point, -1), add(p, point, -1)))
                 for p, q in [(b, c), (c, a), (a, b)]]
        normal = unit(turned([dot(areas, column) for column in zip(*normals)]))
        colour = [0.03 * value for value in albedo]
        for position, limit, tint, intensity in lights:
            to_light = unit(add(position, point, -1))
            far = clamp(math.dist(position, point) / limit)
            cosine = clamp(dot(normal, unit(add(to_light, unit(point), -1))))
            ggx = roughness ** 4 / (math.pi * (cosine ** 2 * (roughness ** 4 - 1) + 1) ** 2)
            colour = add(colour, [(own / math.pi + 0.04 * ggx) * given
                                  for own, given in zip(albedo, tint)],
                         intensity * clamp(dot(normal, to_light)) * (1 - far ** 2 * (3 - 2 * far)))
        return [*colour, 1.0]

    script.buffer("b0", list(map(float, [*flat(zip(*projection)),
                                         *flat([*row, 0] for row in turn), *shift, 1])))
    script.buffer("b1", [*albedo, roughness, len(lights)])
    script.buffer("t0", flat([*at, limit, *tint, power] for at, limit, tint, power in lights))
    script.attributes(corners, normals)
    script.draw("TRIANGLE_LIST", [[shade(x, y) for x in range(size)] for y in range(size)],
                [[[*face, 0.0]] * size] * size)


COMPUTE = [nbody, histogram, scan, cull, blur, skinning, sort, tonemap]
GRAPHICS = [sprites, lighting]
