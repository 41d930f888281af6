"""A picture with the strokes on it, as a project keeps them. It loads no library."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

_Pixels = Annotated[float, Meta(ge=-1e5, le=1e5)]


class Stroke(NamedTuple):
    """In pixels of the picture as `superpixels` shrinks it."""

    foreground: bool
    points: Annotated[tuple[tuple[_Pixels, _Pixels], ...], Meta(min_length=1)]
    radius: Annotated[float, Meta(ge=0, le=1e3)]


class Brushwork(Struct, frozen=True):
    name: str
    picture: bytes  # The file, so that a cut-out has the full size wherever the project goes.
    strokes: tuple[Stroke, ...] = ()
    superpixels: int = 500
    marginals: bool = False
    threshold: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    sharpness: Annotated[float, Meta(ge=0.25, le=4)] = 1.0  # Times the default contrast.
