import numpy as np
import pytest
from PIL import Image
from pytest import approx
from skimage import data

import dagscope as ds
from dagscope.errors import FileError, QueryError
from dagscope.models import segmentation
from enumeration import worlds

Y, X = np.indices((120, 160))
DISC = np.hypot(X - 80, Y - 60) < 35


@pytest.fixture(scope="module")
def picture():
    noise = np.random.default_rng(0).normal(0, 12, (*DISC.shape, 3))
    return (np.where(DISC[..., None], (200, 70, 60), (70, 130, 190)) + noise).astype(np.uint8)


@pytest.mark.parametrize("marginals", [False, True])
@pytest.mark.parametrize("count", [60, 600])
def test_two_strokes_cut_out_a_disc(picture, count, marginals):
    regions = ds.superpixels(picture, count)
    strokes = regions.under([(70, 55), (90, 65)], 2), regions.under([(5, 5), (30, 100)], 2)
    found = ds.segment(regions, *strokes, marginals)
    assert np.mean(found.foreground[regions.labels] == DISC) > 0.97
    assert found.accuracy.exact or count > 60


@pytest.mark.parametrize("contrast", [0.5, 4])
def test_the_labelling_is_the_most_probable(picture, contrast):
    regions = ds.superpixels(picture, 12)
    (inside,), (outside,) = regions.under([(80, 60)]), regions.under([(1, 1)])
    weighted = worlds(regions.field(contrast), {str(inside): "1", str(outside): "0"})
    best = max(weighted, key=lambda pair: pair[1])[0]
    found = ds.segment(regions, [inside], [outside], contrast=contrast)
    assert found.foreground.tolist() == [state == "1" for state in best.values()]
    assert regions.agreement(contrast) == approx(np.exp(-contrast * regions.differences), abs=1e-3)


@pytest.mark.parametrize("name", ["coffee", "chelsea", "rocket"])
def test_sampled_marginals_of_a_photograph_are_within_their_margin(name, monkeypatch):
    regions = ds.superpixels(getattr(data, name)()[::2, ::2], 250)
    height, width = regions.labels.shape
    inside = regions.under([(0.45 * width, 0.4 * height), (0.55 * width, 0.6 * height)], 2)
    asked = regions, inside, regions.under([(3, 3), (3, 0.9 * height)], 2), True
    true = ds.segment(*asked)
    monkeypatch.setattr(segmentation, "_MOST_CELLS", 0)
    found = ds.segment(*asked)
    assert true.accuracy.exact and not found.accuracy.exact
    assert abs(found.probabilities - true.probabilities).max() < 1.3 * found.accuracy.error < 0.1


def test_files_are_read_upright_and_shrunk(tmp_path):
    image = Image.new("L", (1280, 320), 90)
    exif = image.getexif()
    exif[0x0112] = 6  # Taken with the camera on its side.
    image.save(tmp_path / "a.jpg", exif=exif)
    regions = ds.superpixels(tmp_path / "a.jpg", 10)
    assert regions.pixels.shape == (640, 160, 3)
    assert ds.segment(regions, [0], [1]).foreground[:2].tolist() == [True, False]
    with pytest.raises(QueryError, match="Brush over"):
        ds.segment(regions, [0], [])
    (tmp_path / "b.png").write_text("no picture")
    with pytest.raises(FileError, match=r"b\.png is no picture"):
        ds.superpixels(tmp_path / "b.png")
