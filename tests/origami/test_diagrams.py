import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
import shapely

import creaselab
from creaselab import Design, InputError, Move, Step, View, save_diagrams
from creaselab.diagrams.booklet import UNEMBEDDED
from creaselab.diagrams.fanning import fannings
from creaselab.diagrams.sight import Sight
from creaselab.render import fonts
from creaselab.render.camera import orbit
from creaselab.sequence.paper import carried
from creaselab.sequence.states import states

EXAMPLES = Path(__file__).parents[2] / "examples"
SVG = "{http://www.w3.org/2000/svg}"
UPRIGHT, LEVEL = [(0.5, 0), (0.5, 1)], [(0, 0.5), (1, 0.5)]
BOOK = Design.blank().fold_onto((0, 0), (1, 0), caption="Fold in half.")
TEXTS = ["<b>&amp; (a) \\ %s ]]>", "Сложите пополам", "Διπλώστε στη μέση", "半分に折ります。"]


def groups_of(design, folder, **options):
    save_diagrams(design, folder / "a.svg", **options)
    return {group.get("id"): group for group in ElementTree.parse(folder / "a.svg").iter(f"{SVG}g")}


def paths(group, name=None, fill=None):
    """Each (n, 2), with y down."""
    return [
        np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", part), float)
        for element in group.iter(f"{SVG}path")
        if element.get("class") == name and fill in (None, element.get("fill"))
        for part in element.get("d").split("M")[1:]
    ]


def classes(group):
    return {element.get("class") for element in group.iter(f"{SVG}path")} - {None, "edge", "enlarged"}


def words(group):
    return [element.text for element in group.iter(f"{SVG}text")]


def pdf_text(path):
    return "".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


def test_a_valley_fold_shows_the_sheet_before_it_with_its_line_and_arrow(tmp_path):
    groups = groups_of(BOOK, tmp_path)
    step, (sheet,) = groups["step-1"], paths(groups["step-1"], fill=View.front)
    (left, top), (right, bottom) = sheet.min(axis=0), sheet.max(axis=0)
    assert (classes(step), words(step)) == ({"valley", "valley-arrow"}, ["1", "Fold in half."])
    ((start, end),) = paths(step, "valley")
    assert [start[0], end[0]] == pytest.approx([(left + right) / 2] * 2, abs=0.01)
    assert abs(end[1] - start[1]) > bottom - top
    arrow = paths(step, "valley-arrow")[0]
    assert arrow[[0, -1]].ravel() == pytest.approx(
        [left, (top + bottom) / 2, right, (top + bottom) / 2], abs=1.1
    )
    width, height = np.ptp(paths(groups["finished"], fill=View.back)[0], axis=0)
    assert width / height == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize(
    ("design", "wanted"),
    [
        (Design.blank().fold_along(UPRIGHT, "mountain"), {"mountain", "mountain-arrow"}),
        (Design.blank().turn_over().fold_along(UPRIGHT), {"valley", "valley-arrow"}),
        (Design.blank().fold_along(UPRIGHT, unfold=True), {"valley", "fold-and-unfold-arrow"}),
        (Design.blank().fold_along(UPRIGHT, unfold=True).turn_over(), {"crease", "turn-over"}),
        (Design.blank().rotate(45), {"rotate"}),
        (BOOK.fold_along(LEVEL, layers="all"), {"valley", "valley-arrow"}),
        (
            BOOK.fold_along([(0.8, 0), (1, 0.2)], "mountain", layers=-1, flap=(0.99, 0.01)),
            {"x-ray", "mountain-arrow"},
        ),
        (
            BOOK.fold_along([(0.5, 0.7), (0.8, 1)], "inside reverse", flap=(0.51, 0.99)),
            {"mountain", "valley-arrow", "push-arrow"},
        ),
        (
            BOOK.fold_along([(0.5, 0.7), (1, 0.6)], "outside reverse", flap=(0.51, 0.99)),
            {"valley", "valley-arrow", "mountain-arrow"},
        ),
    ],
)
def test_each_kind_of_step_has_its_own_signs(tmp_path, design, wanted):
    assert classes(groups_of(design, tmp_path)[f"step-{len(design.steps)}"]) == wanted


def test_angles_are_written_and_a_rotation_goes_the_right_way(tmp_path):
    groups = groups_of(Design.blank().rotate(45).rotate(-45).fold_along(UPRIGHT, angle=80), tmp_path)
    assert [words(groups[f"step-{number}"])[0] for number in (1, 2, 3)] == ["45°", "45°", "80°"]
    # With y down, counterclockwise on the page is clockwise in numbers.
    turning = [shapely.LinearRing(paths(groups[name], "rotate")[0]).is_ccw for name in ("step-1", "step-2")]
    assert turning == [False, True]


def test_a_model_that_shrinks_is_enlarged(tmp_path):
    groups = groups_of(BOOK.fold_along(LEVEL, layers="all").turn_over(), tmp_path)
    sheet, quarter = (np.ptp(np.vstack(paths(groups[name], "edge"))[:, 0]) for name in ("step-1", "step-3"))
    assert quarter == pytest.approx(sheet, rel=0.1)
    assert paths(groups["step-3"], "enlarged")


def nearest_by_brute_force(lying, placements, point):
    """The faces at the least depth, of which the one that no other lies on."""
    depths = {}
    for face, placement in enumerate(placements):
        if abs(np.linalg.det(placement[:2, :2])) > 1e-6:
            place = np.linalg.solve(placement[:2, :2], point - placement[:2, 3])
            if lying.paper.polygons[face].contains(shapely.Point(place)):
                depths[face] = carried(placement, place)[2]
    tied = {face for face, depth in depths.items() if depth > max(depths.values()) - 1e-6}
    covered = {
        other if side * np.linalg.det(placements[other, :2, :2]) > 0 else one
        for one, other, side in lying.face_orders.tolist()
        if {one, other} <= tied
    }
    return sorted(tied - covered)


@pytest.mark.parametrize(("name", "angles"), [("helmet", (0, 90)), ("helmet", (0, -90)), ("plane", (30, 40))])
def test_what_shows_is_what_a_ray_meets_first(name, angles):
    lying = states(creaselab.load(EXAMPLES / f"{name}_steps.fold"))[-1]
    camera = np.eye(4)
    camera[:3, :3] = 100 / lying.paper.pattern.size * orbit(*angles)
    sight = Sight(lying.paper, camera @ lying.placements, lying.face_orders)
    left, bottom, right, top = sight.outline.bounds
    points = np.random.default_rng(0).uniform((left, bottom), (right, top), (60, 2))
    shown = [np.flatnonzero(shapely.contains_xy(sight.regions, *point)).tolist() for point in points]
    assert shown == [nearest_by_brute_force(lying, sight.placements, point) for point in points]
    assert len({tuple(faces) for faces in shown}) > 2


def test_fanned_paper_is_whole_and_in_order():
    lying = states(creaselab.load(EXAMPLES / "helmet_steps.fold"))[-1]
    shifts = fannings(lying)[0]
    assert lying.paper.gaps(lying.placements + shifts).max() < 1e-3
    shared = shapely.intersection(*lying.polygons[lying.orders.T], grid_size=1e-9)
    points = shapely.get_coordinates(shapely.point_on_surface(shared))
    heights = []
    for faces in lying.orders.T:
        sheet = np.einsum(
            "nij,nj->ni",
            np.linalg.inv(lying.placements[faces])[:, :2],
            np.c_[points, 0 * faces, 1 + 0 * faces],
        )
        heights.append(carried(shifts[faces], sheet)[:, 2])
    assert (heights[0] - heights[1]).min() > -1e-3
    assert (heights[0] - heights[1]).max() > 0.2


@pytest.mark.parametrize(("page", "size"), [("a4", (210, 297)), ("letter", (215.9, 279.4))])
def test_a_pdf_has_pages_with_every_step_inside_their_margins(tmp_path, page, size):
    design = creaselab.load(EXAMPLES / "helmet_steps.fold")
    assert save_diagrams(design, tmp_path / "a.pdf", page=page) == ()
    pages = list(pypdfium2.PdfDocument(tmp_path / "a.pdf"))
    assert len(pages) > 1
    for each in pages:
        assert np.array(each.get_size()) * 25.4 / 72 == pytest.approx(size, abs=0.01)
        pixels = np.array(each.render(25.4 / 72 * 2).to_pil().convert("L"))
        assert pixels.min() < 128
        pixels[10:-10, 10:-10] = 255
        assert pixels.min() == 255
    text = " ".join(pdf_text(tmp_path / "a.pdf").split())
    assert all(f"{number} {step.caption}" in text for number, step in enumerate(design.steps, 1))


@pytest.mark.parametrize("text", TEXTS)
def test_users_text_stays_text(tmp_path, text):
    design = replace(Design.blank().turn_over(caption=text), title=text)
    warnings = save_diagrams(design, tmp_path / "a.pdf")
    assert pdf_text(tmp_path / "a.pdf").count(text) == 2
    # Whether Japanese can be embedded depends on the computer's fonts.
    assert warnings == (UNEMBEDDED,) * (b"HeiseiKakuGo" in (tmp_path / "a.pdf").read_bytes())
    assert b"/FontFile2" in (tmp_path / "a.pdf").read_bytes()
    groups = groups_of(design, tmp_path)
    assert (words(groups["title"]), words(groups["step-1"])) == ([text], ["1", text])


def test_a_fold_that_lies_behind_an_edge_is_still_drawn(tmp_path):
    groups = groups_of(creaselab.load(EXAMPLES / "crane_steps.fold"), tmp_path)
    assert "x-ray" in classes(groups["step-22"])


def test_text_that_a_page_cannot_show_is_warned_of(tmp_path):
    design = Design.blank().turn_over(caption="קפל \0\udcff").turn_over(caption="long " * 2000)
    long, odd = save_diagrams(design, tmp_path / "a.pdf", tmp_path / "a.svg")
    assert ("step 2" in long, "step 1" in odd) == (True, True)
    assert words(groups_of(design, tmp_path)["step-1"]) == ["1", "קפל"]


@pytest.mark.parametrize("text", ["Fold the top flap to the middle. " * 3, "半分に折ります。" * 9, "x" * 90])
def test_wrapping_keeps_every_letter_within_the_width(text):
    lines = fonts.wrapped(text, 11)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(fonts.width_of(line) <= 11 and not line.startswith("。") for line in lines)


def test_diagrams_end_at_a_step_that_cannot_be_folded(tmp_path):
    lost = Step("fold", "Lost", (Move(LEVEL, 180),))
    design = replace(BOOK, steps=(*BOOK.steps, lost, Step("turn")))
    (warning,) = save_diagrams(design, tmp_path / "a.pdf")
    assert warning.startswith("step 2 (Lost): ")
    groups = groups_of(design, tmp_path)
    assert list(groups) == ["key", "step-1", "step-2"]
    assert words(groups["step-2"]) == ["2", "This step can't be folded.", "Lost"]


def test_the_same_design_gives_the_same_bytes_in_the_papers_colours(tmp_path):
    view = View(front="#33aaff", back="black")
    save_diagrams(BOOK, tmp_path / "a.pdf", view=view)
    save_diagrams(BOOK, tmp_path / "b.PDF", view=view)
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.PDF").read_bytes()
    groups = groups_of(BOOK, tmp_path, view=view)
    assert paths(groups["step-1"], fill="#33aaff")
    assert paths(groups["finished"], fill="#737373")  # Lines must show on it.


@pytest.mark.parametrize(
    ("design", "name", "page", "message"),
    [
        (Design.blank(), "a.pdf", "a4", "has no steps"),
        (BOOK, "a.png", "a4", r"a\.png: .* use \.svg or \.pdf"),
        (BOOK, "gone/a.svg", "a4", "does not exist"),
        (BOOK, "a.pdf", "a9", "a4 or letter"),
        ("a.fold", "a.pdf", "a4", "no such file"),
    ],
)
def test_mistakes_are_refused(tmp_path, design, name, page, message):
    with pytest.raises(InputError, match=message):
        save_diagrams(design, tmp_path / "b.svg", tmp_path / name, page=page)
    assert not list(tmp_path.iterdir())


def test_a_dense_pattern_is_drawn_with_finer_pens(tmp_path):
    def width(count):
        lines = [[(x, 0), (x, 1)] for x in np.arange(1, count) / count]
        design = Design.blank().move_creases([Move(lines[::2], 60), Move(lines[1::2], -60)])
        step = groups_of(design, tmp_path)["step-1"]
        return float(step.find(f"{SVG}path[@class='valley']").get("stroke-width"))

    assert width(80) < 0.6 * width(4)
