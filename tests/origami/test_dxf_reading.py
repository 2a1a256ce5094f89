import io
import math

import ezdxf
import numpy as np
import pytest
import shapely

from creaselab import InputError
from creaselab.formats.readers.curves import CHORD_ERROR
from creaselab.formats.readers.dxf import read_dxf


def sheet(version="R2010", units=0):
    document = ezdxf.new(version, units=units)
    document.modelspace().add_polyline2d([(-20, -20), (20, -20), (20, 20), (-20, 20)], close=True)
    return document, document.modelspace()


def encoded(document, form="asc"):
    stream = io.StringIO() if form == "asc" else io.BytesIO()
    document.write(stream, form)
    return document.encode(stream.getvalue()) if form == "asc" else stream.getvalue()


def creases(document, letter="M", line_map=None):
    drawing = read_dxf(encoded(document), line_map).drawing
    return drawing.segments[drawing.assignments == letter]


RED, MIRRORED = {"color": 1}, {"color": 1, "extrusion": (0, 0, -1)}
POINTS = [(0, 0), (4, 9), (9, -3), (12, 6), (15, 0), (17, 8)]
CURVES = {
    "arc": lambda space: space.add_arc((3, 1), 9, 300, 80, dxfattribs=RED),
    "mirrored arc": lambda space: space.add_arc((3, 1), 9, 10, 80, dxfattribs=MIRRORED),
    "circle": lambda space: space.add_circle((3, 1), 9, RED),
    "ellipse": lambda space: space.add_ellipse((1, 2), (9, 5), 0.4, 1, 5, MIRRORED),
    "bulges": lambda space: space.add_lwpolyline(
        [(0, 0, 0.5), (9, 0, 0), (9, 5, -1.5)], "xyb", close=True, dxfattribs=MIRRORED
    ),
    "old bulges": lambda space: space.add_polyline2d([(0, 0, -0.5), (9, 2, 0)], "xyb", dxfattribs=RED),
    "fit points": lambda space: space.add_spline(POINTS, dxfattribs=RED),
    **{f"degree {n}": lambda space, n=n: space.add_open_spline(POINTS, n, dxfattribs=RED) for n in (2, 3, 5)},
    "rational": lambda space: space.add_rational_spline(POINTS, [1, 2, 1, 3, 1, 1], dxfattribs=RED),
}


@pytest.mark.parametrize("name", CURVES)
def test_curves_lie_where_ezdxf_draws_them(name):
    document, space = sheet()
    entity = CURVES[name](space)
    curve = entity if hasattr(entity, "flattening") else ezdxf.path.make_path(entity)
    expected = shapely.LineString([(point.x, point.y) for point in curve.flattening(1e-4)])
    assert (
        shapely.hausdorff_distance(shapely.multilinestrings(creases(document)), expected) < 60 * CHORD_ERROR
    )


@pytest.mark.parametrize("form", ["asc", "bin"])
@pytest.mark.parametrize("version", ["R12", "R2000", "R2018"])
def test_nested_blocks_in_files_of_every_age(version, form):
    document, space = sheet(version)
    document.layers.add("Pliée", color=5)
    document.blocks.new("inner", (1, 0)).add_line((1, 0), (2, 1))
    document.blocks.new("outer").add_blockref("inner", (3, 0), {"xscale": -2})
    space.add_blockref("outer", (0, 5), {"rotation": 90, "layer": "Pliée"}).grid((1, 2), (0, 4))
    drawing = read_dxf(encoded(document, form), {"pliée": "mountain:90"}).drawing
    assert drawing.segments[4:] == pytest.approx(np.array([[(0, 8), (-1, 6)], [(0, 12), (-1, 10)]]))
    assert drawing.angles[4:] == pytest.approx(-math.pi / 2)


def test_the_map_outranks_the_layer_and_the_layer_the_colour():
    document, space = sheet()
    space.add_line((0, 0), (9, 9), {"layer": "Valley folds", "color": 1})
    assert [len(creases(document, letter)) for letter in "MV"] == [0, 1]
    assert len(creases(document, "U", {"red": "free"})) == 1


def test_hidden_layers_and_other_files_are_left_out_and_listed(tmp_path):
    other, space = sheet()
    space.add_line((0, 0), (9, 9), RED)
    other.saveas(tmp_path / "other.dxf")
    document, space = sheet(units=1)
    document.layers.add("old").off()
    space.add_line((0, 0), (9, 9), {"layer": "old", "color": 1})
    document.add_xref_def(str(tmp_path / "other.dxf"), "other")
    space.add_blockref("other", (0, 0))
    imported = read_dxf(encoded(document))
    assert (len(imported.drawing.segments), imported.metres_per_unit) == (4, 0.0254)
    assert [repair.place.partition(", ")[2] for repair in imported.repairs] == ["LINE", "INSERT"]


def test_a_coloured_outline_is_the_border_and_lettering_is_left_out():
    document = ezdxf.new(units=4)
    space = document.modelspace()
    space.add_lwpolyline([(0, 0), (90, 0), (90, 50), (0, 50)], close=True, dxfattribs={"color": 5})
    space.add_line((20, 0), (30, 50), RED)
    space.add_lwpolyline([(5, 5), (6, 5), (5, 6), (6, 6)], dxfattribs=RED)
    imported = read_dxf(encoded(document))
    assert "".join(imported.drawing.assignments) == "BBBBM"
    assert [repair.kind for repair in imported.repairs] == ["guess", "dropped"]


@pytest.mark.parametrize(
    ("levels", "each", "last", "words"),
    [(3, 1, "b0", "contains itself"), (30, 10, "leaf", "entities"), (300, 1, "leaf", "levels of blocks")],
)
def test_blocks_that_never_end_are_refused(levels, each, last, words):
    document, space = sheet()
    document.blocks.new("leaf").add_line((0, 0), (1, 1))
    for level in range(levels):
        block = document.blocks.new(f"b{level}")
        for _ in range(each):
            block.add_blockref(f"b{level + 1}" if level + 1 < levels else last, (0, 0))
    space.add_blockref("b0", (0, 0))
    with pytest.raises(InputError, match=f"^line .*{words}"):
        read_dxf(encoded(document))


def test_a_polyline_in_an_unknown_section_is_not_drawn():
    with pytest.raises(InputError, match="no lines"):
        read_dxf(encoded(sheet()[0]).replace(b"ENTITIES", b"OTHER"))


def test_layers_that_only_say_fold_hold_no_cuts_and_sublayers_count():
    document, space = sheet()
    space.add_line((0, -20), (0, 20), {"layer": "Crease", "color": 3})
    space.add_line((5, -20), (5, 20), {"layer": "Crease", "color": 5})
    space.add_line((9, -20), (9, 20), {"layer": "Default$Mountain"})
    assert "".join(read_dxf(encoded(document)).drawing.assignments) == "BBBBUVM"


@pytest.mark.parametrize("height", [0, 9])
def test_whatever_is_not_level_is_listed(height):
    document, space = sheet()
    points = [(0, 0, 5), (9, 3, 5 + height), (12, 9, 5), (15, 9, 5)]
    space.add_line(*points[:2], RED)
    space.add_polyline3d(points, dxfattribs=RED)
    space.add_open_spline(points, dxfattribs=RED)
    space.add_circle((0, 0), 9, {"color": 1, "extrusion": (0, height, -9)})
    repairs = read_dxf(encoded(document)).repairs
    assert sum("XY plane" in repair.message for repair in repairs) == 4 * bool(height)


def test_an_upright_drawing_is_refused():
    document = ezdxf.new()
    document.modelspace().add_polyline3d([(0, 0, 0), (9, 0, 0), (9, 0, 9)], close=True)
    with pytest.raises(InputError, match=r"POLYLINE.*stands upright"):
        read_dxf(encoded(document))


def test_a_unit_that_makes_the_sheet_huge_is_noted():
    assert [repair.kind for repair in read_dxf(encoded(sheet(units=6)[0])).repairs] == ["unit"]
    assert not read_dxf(encoded(sheet(units=4)[0])).repairs


def test_only_our_own_extended_data_is_an_angle():
    document, space = sheet()
    line = space.add_line((0, -20), (0, 20), RED)
    line.set_xdata("ACAD", [(1040, 30.0)])
    assert read_dxf(encoded(document)).drawing.angles[-1] == -math.pi
    line.set_xdata("CREASELAB", [(1040, 90.0)])
    assert read_dxf(encoded(document, "bin")).drawing.angles[-1] == -math.pi / 2
    line.set_xdata("CREASELAB", [(1040, 200.0)])
    with pytest.raises(InputError, match="200 is not from 0 to 180"):
        read_dxf(encoded(document))
