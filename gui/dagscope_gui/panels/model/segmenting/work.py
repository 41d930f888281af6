"""Segmentation, with its layers ready to paint. It runs in a worker, so it imports no Qt."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dagscope.errors import QueryError
from dagscope.files import read_bytes, replacing
from dagscope.models.brushwork import Brushwork, Stroke

if TYPE_CHECKING:
    from dagscope.models.segmentation import Superpixels

Layer = tuple[int, int, bytes]
"""Width, height, and red, green, blue and opacity for each pixel."""
_BORDER, _VEIL, _RIM = (255, 255, 255, 90), (10, 20, 45), (240, 228, 66, 255)
_DARKEST = 175


class Scene(NamedTuple):
    superpixels: "Superpixels"
    picture: Layer
    borders: Layer
    centres: list[tuple[float, float]]
    pairs: list[tuple[int, int]]


class Labelling(NamedTuple):
    """Until both sides have a stroke, it has no `veil` over the background."""

    agreements: list[float]
    sentence: str
    accuracy: str = ""
    exact: bool = True
    foreground: Sequence[bool] = ()
    veil: Layer | None = None


def example() -> Path:
    """A cup of coffee, by Rachel Michetti (CC0), which comes with scikit-image."""
    package = find_spec("skimage")
    assert package and package.origin
    return Path(package.origin).with_name("data") / "coffee.png"


def brushwork_of(path: Path) -> Brushwork:
    """A file that is no picture is refused here, before it takes the place of one that is."""
    from dagscope.models.segmentation import LONGEST_SIDE, opened

    opened(path, LONGEST_SIDE)
    return Brushwork(path.name, read_bytes(path))


def scene_of(source: bytes, count: int) -> Iterator[Scene]:
    """Yield it, and then get ready for the first strokes while they are brushed."""
    import numpy as np

    from dagscope.models.segmentation import superpixels, warm

    found = superpixels(source, count)
    picture = np.dstack([found.pixels, np.full(found.labels.shape, 255, np.uint8)])
    borders = _edges(found.labels)[..., None] * np.array(_BORDER, np.uint8)
    yield Scene(
        found, _layer(picture), _layer(borders), found.centres.tolist(), found.pairs.tolist()
    )
    warm(found)


def labelling(
    picture: "Superpixels", strokes: Sequence[Stroke], threshold: float | None, sharpness: float
) -> Labelling:
    """Go by marginals if there is a `threshold`. A later stroke overrules an earlier one."""
    import numpy as np

    from dagscope.models.segmentation import segment

    sides = {number: each.foreground for each in strokes for number in _under(picture, each)}
    inside = {number for number, foreground in sides.items() if foreground}
    contrast = sharpness * picture.contrast
    agreements = picture.agreement(contrast).tolist()
    try:
        found = segment(
            picture, inside, sides.keys() - inside, bool(threshold), threshold or 0.5, contrast
        )
    except QueryError as error:
        return Labelling(agreements, str(error))
    shares = found.foreground if found.probabilities is None else found.probabilities
    shades = np.full((len(shares), 4), (*_VEIL, 0), np.uint8)
    shades[:, 3] = _DARKEST * (1 - shares.astype(float))
    veil = shades[picture.labels]
    veil[_edges(found.foreground[picture.labels])] = _RIM
    said = found.sentence, found.accuracy.sentence, found.accuracy.exact
    return Labelling(agreements, *said, found.foreground.tolist(), _layer(veil))


def save_cut_out(
    regions: "Superpixels", foreground: Sequence[bool], picture: bytes, path: Path
) -> Path:
    import numpy as np

    from dagscope.models.segmentation import cut_out

    with replacing(path) as stream:
        cut_out(picture, np.array(foreground)[regions.labels]).save(stream, "PNG")
    return path


@lru_cache(maxsize=128)
def _under(picture: "Superpixels", stroke: Stroke) -> frozenset[int]:
    return picture.under(stroke.points, stroke.radius)


def _edges(labels: Any) -> Any:
    """Mark each pixel that differs from its neighbour to the right or below."""
    import numpy as np

    marked = np.zeros(labels.shape, bool)
    marked[:, :-1] = labels[:, :-1] != labels[:, 1:]
    marked[:-1] |= labels[:-1] != labels[1:]
    return marked


def _layer(pixels: Any) -> Layer:
    return pixels.shape[1], pixels.shape[0], pixels.tobytes()
