import numpy as np
import pypdfium2
import pytest

from causal_robot_py.perception.markers import MarkerDetector

PIXELS = 5  # To a millimetre.


def scan(path):
    with pypdfium2.PdfDocument(path) as pdf:
        assert not [
            item for page in pdf for item in page.get_objects() if item.type == 3
        ]  # Images.
        sizes = [np.multiply(page.get_size(), 25.4 / 72) for page in pdf]
        images = [page.render(PIXELS * 25.4 / 72, grayscale=True).to_numpy().copy() for page in pdf]
    return sizes, [np.squeeze(image) for image in images]


def sides(image, dictionary="DICT_4X4_50"):
    """Each marker's id and its four sides, in millimetres."""
    return [
        (m.id, np.hypot(*(m.fit.corners - np.roll(m.fit.corners, 1, axis=0)).T) / PIXELS)
        for m in MarkerDetector(dictionary).detect(image)
    ]


def ticks(line):
    dark = np.flatnonzero(line < 200)
    return dark[np.diff(dark, prepend=-9) > 1] / PIXELS


@pytest.mark.parametrize(("paper", "size"), [("a4", (210, 297)), ("Letter", (215.9, 279.4))])
def test_each_page_holds_a_cube_and_two_rulers_at_true_size(cli, tmp_path, paper, size):
    pdf = tmp_path / "markers.pdf"
    run = cli("print-markers", "--blocks", 2, "--paper", paper, "--out", pdf, "--json")
    assert run.json == {"pdf": str(pdf), "pages": 2, "blocks": 2}
    for block, (page_size, image) in enumerate(zip(*scan(pdf), strict=True)):
        assert page_size == pytest.approx(size, abs=0.01)
        ids, lengths = zip(*sides(image), strict=True)
        assert ids == (block,) * 6
        assert np.array(lengths) == pytest.approx(56.25, abs=0.1)
        for ruler in ticks(image[round((size[1] - 22.3) * PIXELS)]), ticks(image[:, 16 * PIXELS]):
            assert ruler - ruler[0] == pytest.approx(np.arange(151), abs=0.3)
        rim = 6 * PIXELS  # Which a printer cannot reach.
        assert (image < 255).sum() == (image[rim:-rim, rim:-rim] < 255).sum()


@pytest.mark.parametrize(
    ("markers", "ids"), [("distinct", [range(6), range(6, 12)]), ("single", [[0], [1]])]
)
def test_the_configured_cubes_are_printed(cli, tmp_path, markers, ids):
    settings, pdf = tmp_path / "cubes.yaml", tmp_path / "markers.pdf"
    settings.write_text(
        f"blocks: {{markers: {markers}, sizes: [0.06, 0.04], marker_sizes: [0.05]}}"
    )
    options = "--params-file", settings, "--dictionary", "DICT_5X5_50", "--out", pdf
    assert cli("print-markers", *options).code == 0
    found = [marker for image in scan(pdf)[1] for marker in sides(image, "DICT_5X5_50")]
    assert sorted(i for i, _ in found) == [*ids[0], *ids[1]]
    for i, lengths in found:
        assert lengths == pytest.approx(50 if i in ids[0] else 30, abs=0.1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--paper", "a3"], "a4, letter"),
        (["--blocks", 51], "51 ids, and DICT_4X4_50 has 50"),
        (["--block-size", 0.2], "200 mm face does not fit"),
        (["--block-size", 0.05], "does not fit on a 0.05 m cube"),
    ],
)
def test_bad_input_earns_one_line_and_no_file(cli, tmp_path, options, cause):
    assert cause in cli("print-markers", "--out", tmp_path / "markers.pdf", *options).refusal
    assert not list(tmp_path.iterdir())
