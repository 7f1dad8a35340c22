"""Files as people really save them, and files that are broken."""

import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image


def loaded(program, name, *flags):
    program("run", "convert", name, "-o", "loaded.npy", *flags)
    return np.load(program.folder / "loaded.npy")


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_png_round_trip(pixelproof, rng, channels, dtype):
    image = rng.integers(0, np.iinfo(dtype).max, (5, 7, channels), dtype).squeeze()
    pixelproof("run", "convert", pixelproof.save("in.npy", image), "-o", "café au lait.PNG")
    assert np.array_equal(loaded(pixelproof, "café au lait.PNG"), image)
    if channels in (1, 3):
        contents = np.fromfile(pixelproof.folder / "café au lait.PNG", np.uint8)
        assert np.array_equal(
            cv2.imdecode(contents, cv2.IMREAD_UNCHANGED), image[..., ::-1] if channels == 3 else image
        )


@pytest.mark.parametrize(
    ("mode", "loads_as"), [("1", "L"), ("P", "RGB"), ("grey palette", "L"), ("clear palette", "RGBA")]
)
def test_png_bits_and_palettes(pixelproof, rng, mode, loads_as):
    colours = Image.fromarray(rng.integers(0, 256, (6, 9, 4), np.uint8))
    picture = {
        "1": colours.convert("1"),
        "P": colours.convert("RGB").quantize(4),
        "grey palette": colours.convert("L").convert("P"),
        "clear palette": colours.quantize(16),
    }[mode]
    picture.save(pixelproof.folder / "in.png")
    assert np.array_equal(loaded(pixelproof, "in.png"), picture.convert(loads_as))


@pytest.mark.parametrize("stored", [np.asfortranarray, lambda array: array.astype(">u2")])
def test_npy_in_any_order(pixelproof, rng, stored):
    image = rng.integers(0, 65536, (2, 4, 5, 3), np.uint16)
    assert np.array_equal(loaded(pixelproof, pixelproof.save("in.npy", stored(image))), image)


def npy_bytes(array):
    contents = io.BytesIO()
    np.save(contents, array)
    return contents.getvalue()


def png_bytes(side_in_header=8):
    contents = io.BytesIO()
    Image.new("L", (8, 8)).save(contents, "png")
    data = contents.getvalue()
    header = b"IHDR" + struct.pack(">II", side_in_header, side_in_header) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


ARRAY = npy_bytes(np.zeros((8, 8), np.uint8))
BROKEN = {
    "empty.npy": (b"", "empty"),
    "short.npy": (ARRAY[:-1], "cut short"),
    "header.npy": (ARRAY[:40], "cut short"),
    "huge.npy": (ARRAY.replace(b"(8, 8), }" + b" " * 18, b"(9999999999, 9999999999), }"), "cut short"),
    "shapeless.npy": (ARRAY.replace(b"'shape': (8, 8),", b" " * 16), "no shape"),
    "garbled.npy": (ARRAY.replace(b"(8, 8)", b" " * 6), "its header cannot be read"),
    "picture.npy": (png_bytes(), "not a .npy"),
    "extended.npy": (npy_bytes(np.zeros((2, 2), np.longdouble)), "8 to 64 bits"),
    "complex.npy": (npy_bytes(np.zeros((2, 2), complex)), "dtype"),
    "line.npy": (npy_bytes(np.zeros(4, np.uint8)), "rank 1"),
    "none.npy": (npy_bytes(np.zeros((0, 4), np.uint8)), "no pixels"),
    "planes.npy": (npy_bytes(np.zeros((3, 8, 8), np.uint8)), "--layout"),
    "short.png": (png_bytes()[:-20], "cut short"),
    "huge.png": (png_bytes(2**30), "too short"),
    "array.png": (ARRAY, "bad PNG"),
    "image.xyz": (ARRAY, "extension"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_named_and_the_old_output_is_kept(pixelproof, name):
    contents, cause = BROKEN[name]
    (pixelproof.folder / name).write_bytes(contents)
    (pixelproof.folder / "out.npy").write_text("precious")
    for words in (f"{name}: ", cause):
        pixelproof.refuses(words, "run", "convert", name, "-o", "out.npy")


def filtered_impulse(program, contents):
    (program.folder / "weights.txt").write_bytes(contents.encode())
    impulse = program.save("in.npy", np.float32([[0, 0, 0], [0, 1, 0]]))
    return ["run", "filter", impulse, "-o", "out.npy", "--weights", "weights.txt", "--anchor=1,0", "--flip"]


@pytest.mark.parametrize(
    "text",
    [
        "1 -2.5 3\n4 0.5 6",
        "\ufeff1,-2.5,3\r\n\r\n4,.5,6\r\n",
        "1\t-2.5\t3\t\r4\t5e-1\t+6\r",
        "1;-2.5;3\n4;0.5;6\n",
        '"1","-2.5","3"\n"4","0.5","6"\n',
        "{\n  {1.f, -2.5f, 3},  // top\n  {4, 0.5F, 6,},\n};\n",
        "{\n 1, -2.5, 3,\n 4, 0.5, 6,\n}",
        "# sharpen\n[[1, \u22122.5,\n 3], [4,\u00a00.5, 6]]",
        "[[ 1.  -2.5  3. ]\n [ 4.   0.5  6. ]]",
        "((1, -2.5, 3), (4, 0.5, 6))",
        "1,\t-2.5,\t3,\n4,\t0.5,\t6,\n",
        "\t1 -2.5 3\n\t\n\t\t4 0.5 6",
        "[1 -2.5 3; 4 0.5 6]",
        "% sharpen\nh = single([1, -2.5, ...\n 3  % top\n 4, 0.5, 6]);",
        "ans =\n\n  2\u00d73 single matrix\n\n   1.0e+02 *\n\n  0.01  -0.025  0.03\n  0.04  0.005  0.06\n",
        "h =\n\n  Columns 1 through 2\n\n  1  -2.5\n  4  0.5\n\n  Column 3\n\n  3\n  6\n",
        "[1, -2.5, 3;\n 4, 0.5, 6]",
        repr(np.float32([[1, -2.5, 3], [4, 0.5, 6]])),
        "kernel = np.array([[1, -2.5, 3], [4, 0.5, 6]], np.float32)",
        "tensor([[ 1.0000, -2.5000,  3.0000],\n        [ 4.0000,  0.5000,  6.0000]], device='cuda:0')",
    ],
)
def test_weights_as_people_type_them(pixelproof, text):
    pixelproof(*filtered_impulse(pixelproof, text))
    assert np.load(pixelproof.folder / "out.npy").tolist() == [[1, -2.5, 3], [4, 0.5, 6]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1 2 3\n\n4 5", "line 3: this row has 2"),
        ("1 2\n1,5 2,5", "line 2: it mixes"),
        ("1,5;2,5", "line 1: it mixes"),
        ('"1,5","2"', "line 1: '1,5'"),
        ("1,,2", "line 1: a field is empty"),
        ("[[1; 2], [3; 4]]", "line 1: a ';'"),
        ("-1\t\t1\n-2\t\t2\n-1\t\t1", "line 1: a field is empty"),
        ("\t1\t2\n3\t4\t", "line 1: a field is empty"),
        ("1\t2\t1\n\t\t\n-1\t-2\t-1", "line 2: a row's cells are all empty"),
        ("1,2,1\n,,\n-1,-2,-1", "line 2: a row's cells are all empty"),
        ("\t1\t2\n\t3\t4\n\t5\t6", "with its empty cells it is 3 x 3"),
        ("1\t2\t\n3\t4\t\n5\t6\t\n", "with its empty cells it is 3 x 3"),
        ("1;2;3\n4;5;6\n;;\n", "with its empty cells it is 3 x 3"),
        ("\t\t\n\t1\t\n\t\t\n", "with its empty cells it is 3 x 3"),
        ("0,25\n0,5\n0,25", "line 1: '0,25' may be two numbers, or one with a decimal comma"),
        ("-1,5\r\n4,0\r\n-1,5", "decimal comma"),
        ("0,5\n0,5", "decimal comma"),
        ("25 %\t50 %", "'%'"),
        ("[1 2 1; 2 4 2] / 16", "--divisor"),
        ("np.array([[1, 2, 1]]) / 4", "--divisor"),
        ("np.array([[1, 2, 1]]).T", "line 1"),
        ("np.flip([[1, 2, 3]])", "line 1"),
        ("[1 2 1]'", "line 1"),
        (repr(np.ones((40, 40))), "not printed"),
        ("[[1, 2],\n[3, 4]", "line 1: a '[' is never closed"),
        ("[[1, 2], 3]", "outside the brackets"),
        ("1 2\n1/9 2", "line 2: '1/9'"),
        ("1,2\n#DIV/0!,4\n5,6", "line 2: '#DIV/0!'"),
        ("1,#N/A\n3,#N/A", "line 1: '#N/A'"),
        ("1e39", "not a finite"),
        ("\n", "no numbers"),
        ("1 " * 64, "1 to 63"),
    ],
)
def test_ambiguous_weights_are_refused(pixelproof, text, words):
    pixelproof.refuses(words, *filtered_impulse(pixelproof, text))


@pytest.mark.parametrize(
    ("text", "shape", "note"),
    [
        ("[1; 2; 1]", (3, 1), ""),
        (repr(np.arange(1, 25) / 7), (1, 24), ""),
        ("1, 2\n3, 4\n5, 6", (3, 2), ""),
        ("1\t2\t3\t\n4\t5\t6\t\n7\t8\t9\t\n", (3, 3), ""),
        ("1,2\n3,4", (2, 2), "is read as two numbers"),
        ("1\t2\t", (1, 2), "with its empty cells it is 3 x 1"),
        ("1\n\n2", (2, 1), "with its empty cells it is 1 x 3"),
        ("1 16777217 16777219", (1, 3), "line 1: 16777217 becomes 16777216"),
    ],
)
def test_the_shape_of_weights_and_a_note_if_in_doubt(pixelproof, text, shape, note):
    (pixelproof.folder / "weights.txt").write_text(text)
    impulse = pixelproof.save("in.npy", np.pad(np.float32([[1]]), 30))
    notes = pixelproof("run", "filter", impulse, "-o", "out.npy", "--weights=weights.txt").stderr
    response = np.load(pixelproof.folder / "out.npy")
    assert (response.any(axis=1).sum(), response.any(axis=0).sum()) == shape
    assert note in notes
    assert notes.count("\n") == bool(note)


@pytest.mark.parametrize(
    ("op", "dtype", "flag", "note"),
    [
        ("convert", "u1", "--scale=2147483647", "--scale: 2147483647 becomes 2147483648"),
        ("convert", "u1", "--offset=-16777217.0", "--offset: -16777217 becomes -16777216"),
        ("convert", "u1", "--scale=16777216", ""),
        ("convert", "u1", "--scale=0.1", ""),
        ("filter", "u1", "--delta=16777217", "--delta: 16777217 becomes"),
        ("filter", "u1", "--weights=wide.npy", "wide.npy: row 0, column 1: 16777217 becomes"),
        ("border", "f4", "--value=16777217", "--value: 16777217 becomes"),
        ("border", "i4", "--value=16777217", ""),
    ],
)
def test_a_whole_number_that_f32_changes_is_noted(pixelproof, op, dtype, flag, note):
    pixelproof.save("wide.npy", [[1, 2**24 + 1]])
    weights = ["--weights", pixelproof.save("one.npy", [[1]])] if "delta" in flag else []
    done = pixelproof(
        "run", op, pixelproof.save("in.npy", np.ones((2, 2), dtype)), "-o", "out.npy", flag, *weights
    )
    assert note in done.stderr
    assert done.stderr.count("\n") == bool(note)


def test_the_label_picture_has_colours_and_boxes(pixelproof):
    mask = np.zeros((7, 12), np.uint8)
    mask[2:5, 2:4] = mask[3, 8] = 1
    pixelproof.run("label", mask, picture="labels.png")
    picture = np.array(Image.open(pixelproof.folder / "labels.png"))
    assert len({tuple(picture[y, x]) for y, x in [(2, 2), (4, 3), (3, 8), (1, 1), (0, 0)]}) == 4
    assert (picture[1, 1:5] == 255).all()
    assert (picture[1:6, 4] == 255).all()
