"""Cutting a picture into foreground and background, with a Markov field over its superpixels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from io import BytesIO
from math import inf, log
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dagscope.arrays import Flags, Floats
from dagscope.errors import FileError, LimitError, QueryError
from dagscope.files import PathLike, read_bytes
from dagscope.graph.graph import Graph
from dagscope.models.mechanisms import Potential
from dagscope.models.model import MarkovField
from dagscope.models.results import Accuracy
from dagscope.prose import counted

if TYPE_CHECKING:
    from PIL.Image import Image

Picture = PathLike | bytes | NDArray[Any]
LONGEST_SIDE = 640  # Pixels. A larger picture is shrunk.
MOST_SUPERPIXELS = 10_000
_MOST_CELLS = 1 << 22  # Of a junction tree that keeps up with the brush.
_MOST_FOR_A_TREE = 1_000  # Free superpixels.
_SUREST = 0.999  # Even equal colours may be cut apart, so that no strokes are impossible.
_REPELLING = 0.03  # The share of the neighbours that differ enough to repel, by default.
_LEAST_DIFFERENCE = 0.15  # Between colours that repel by default. Black and white differ by 1.


@dataclass(frozen=True, eq=False)
class Superpixels:
    pixels: NDArray[np.uint8]  # Height × width × RGB.
    labels: NDArray[np.int32]  # Each pixel's superpixel.
    colours: NDArray[np.uint8]  # Mean RGB.
    centres: Floats  # x and y.
    pairs: NDArray[np.int32]  # Of neighbours.
    differences: Floats  # Between each pair's mean colours, in CIELAB / 100.

    @cached_property
    def contrast(self) -> float:
        """The default scale of the colours."""
        strong = np.quantile(self.differences, 1 - _REPELLING) if len(self.pairs) else 0
        return log(2) / max(float(strong), _LEAST_DIFFERENCE)

    def agreement(self, contrast: float | None = None) -> Floats:
        """Return each pair's potential for equal labels, ρ. For unequal ones it is 1 − ρ."""
        contrast = self.contrast if contrast is None else contrast
        if not 0 <= contrast < inf:
            raise QueryError("The contrast is a number of 0 or more.")
        return np.exp(-contrast * self.differences).clip(1 - _SUREST, _SUREST)

    def under(self, points: Sequence[tuple[float, float]], radius: float = 0.0) -> frozenset[int]:
        """Return the superpixels that a brush touches on its way through these x and y."""
        from PIL import Image, ImageDraw

        stroke = Image.new("1", self.labels.shape[::-1])
        brush = ImageDraw.Draw(stroke)
        brush.line(list(points), 1, max(1, round(2 * radius)))
        for x, y in points:
            brush.ellipse((x - radius, y - radius, x + radius, y + radius), 1)
            brush.point((x, y), 1)
        return frozenset(np.unique(self.labels[np.asarray(stroke)]).tolist())

    def field(self, contrast: float | None = None) -> MarkovField:
        """Return the field, whose variables are the superpixels' numbers. 1 is foreground."""
        return _field(self, contrast)


@dataclass(frozen=True, eq=False)
class Segmentation:
    foreground: Flags  # By superpixel: index it with the labels for a mask.
    probabilities: Floats | None  # Of being foreground, if it went by marginals.
    accuracy: Accuracy
    sentence: str


def superpixels(picture: Picture, count: int = 500) -> Superpixels:
    """Divide a picture, a file, its bytes or an array, into about `count` regions by SLIC."""
    from PIL.Image import alpha_composite, new
    from skimage.color import rgb2lab
    from skimage.segmentation import slic

    if not 2 <= count <= MOST_SUPERPIXELS:
        raise LimitError(f"A picture can have from 2 to {MOST_SUPERPIXELS:,} superpixels.")
    image = opened(picture, LONGEST_SIDE)
    pixels = np.array(alpha_composite(new("RGBA", image.size, "white"), image).convert("RGB"))
    lab = rgb2lab(pixels.astype(np.float32) / 255)
    regions = slic(pixels.astype(np.float32) / 255, count, 15, sigma=0.8, start_label=0)
    labels = np.unique(regions, return_inverse=True)[1].reshape(regions.shape).astype(np.int32)
    flat = labels.ravel()
    areas = np.bincount(flat)

    def means(planes: Iterable[NDArray[Any]]) -> Floats:
        return np.column_stack([np.bincount(flat, plane.ravel()) / areas for plane in planes])

    touching = []
    for a, b in ((labels[:, 1:], labels[:, :-1]), (labels[1:], labels[:-1])):
        touching.append(np.sort(np.column_stack([a[a != b], b[a != b]]), axis=1))
    pairs = np.unique(np.concatenate(touching), axis=0)
    tones = means(np.moveaxis(lab, -1, 0)) / 100
    return Superpixels(
        pixels,
        labels,
        means(np.moveaxis(pixels, -1, 0)).round().astype(np.uint8),
        means(np.indices(labels.shape)[::-1]),
        pairs,
        np.linalg.norm(tones[pairs[:, 0]] - tones[pairs[:, 1]], axis=1),
    )


def opened(picture: Picture, side: int | None = None) -> "Image":
    """Return it upright, in RGBA, and no larger than `side`. Raises `FileError` or `QueryError`."""
    from PIL import Image, ImageOps

    if isinstance(picture, np.ndarray):
        layers = picture.ndim == 2 or picture.shape[2:] in ((3,), (4,))
        if picture.dtype != np.uint8 or not picture.size or not layers:
            raise QueryError("A picture is an array of bytes: height × width, grey, RGB or RGBA.")
        image = Image.fromarray(picture)
    else:
        try:
            raw = picture if isinstance(picture, bytes) else read_bytes(picture)
            image = Image.open(BytesIO(raw))
            image.draft("RGB", (2 * side, 2 * side) if side else None)
            image = ImageOps.exif_transpose(image)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            name = "This" if isinstance(picture, bytes) else Path(picture).name
            raise FileError(f"{name} is no picture, or is too large.") from error
    if image.mode.startswith("I"):  # 16 bits of grey, which would otherwise be clipped to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    image = image.convert("RGBA")
    image.thumbnail((side, side) if side else image.size)
    return image


def cut_out(picture: Picture, mask: Flags) -> "Image":
    """Return the picture at its full size, transparent outside a mask of any size."""
    from PIL import Image, ImageChops

    whole = opened(picture)
    soft = Image.fromarray(255 * mask.astype(np.uint8)).resize(
        whole.size, Image.Resampling.BILINEAR
    )
    whole.putalpha(ImageChops.multiply(whole.getchannel("A"), soft))
    # What is cut away must not stay in the file, where any editor could bring it back.
    return Image.alpha_composite(Image.new("RGBA", whole.size), whole)


@lru_cache(maxsize=2)
def _field(picture: Superpixels, contrast: float | None) -> MarkovField:
    pairs = [(str(a), str(b)) for a, b in picture.pairs.tolist()]
    names = [str(number) for number in range(len(picture.centres))]
    potentials = [
        Potential(pair, (rho, 1 - rho, 1 - rho, rho))
        for pair, rho in zip(pairs, picture.agreement(contrast).tolist(), strict=True)
    ]
    return MarkovField(Graph(names, [(a, "---", b) for a, b in pairs], "undirected"), potentials)


def segment(
    picture: Superpixels,
    foreground: Iterable[int],
    background: Iterable[int],
    marginals: bool = False,
    threshold: float = 0.5,
    contrast: float | None = None,
) -> Segmentation:
    """Label every superpixel, given some: all at once, or each by its marginal probability."""
    from dagscope.models.inference import solving
    from dagscope.models.inference.question import asked

    inside, outside = set(foreground), set(background)
    if both := inside & outside:
        raise QueryError(f"{counted(len(both), 'superpixel')} cannot be foreground and background.")
    if not (inside and outside):
        raise QueryError("Brush over some of the foreground and some of the background.")
    strokes = {str(number): int(number in inside) for number in sorted(inside | outside)}
    hopeless = len(picture.centres) - len(strokes) > _MOST_FOR_A_TREE
    question = asked(picture.field(contrast), strokes, None)
    question = replace(question, most_cells=0 if hopeless else _MOST_CELLS)
    if marginals:
        solution = solving.solve(question)
        shares = np.array([solution.beliefs[name].probabilities[1] for name in question.names])
        chosen, accuracy = shares > threshold, solution.accuracy
        chosen[list(inside)], chosen[list(outside)] = True, False
        how = f"are foreground with a probability above {threshold:g}"
    else:
        best = solving.best(question, [name for name in question.names if name not in strokes])
        states, shares = {**best.states, **strokes}, None
        chosen, accuracy = np.array([states[name] == 1 for name in question.names]), best.accuracy
        how = f"are foreground in the most probable labelling{' found' * (not accuracy.exact)}"
    sentence = f"{chosen.sum():,} of {len(chosen):,} superpixels {how}."
    return Segmentation(chosen, shares, accuracy, sentence)


def warm(picture: Superpixels) -> None:
    """Build the field and load the compiled code, so that the first stroke need not wait."""
    from dagscope.models.examples import four_friends
    from dagscope.models.inference.chains import Chains
    from dagscope.models.inference.factors import field_factors

    field_factors(picture.field(picture.contrast))
    Chains(field_factors(four_friends())).settle()
    four_friends().marginals()
