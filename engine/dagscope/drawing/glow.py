"""The shapes that light a witness, on top of a picture. `boost` thickens them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from dagscope.drawing.figures import EdgeFigure, EdgeLook
from dagscope.drawing.geometry import as_point, clear_bend, edge_curve
from dagscope.drawing.picture import BOW, CROWD, Picture
from dagscope.drawing.shapes import Shape, Stroke
from dagscope.graph.edge import Edge, Witness


def lit_shapes(picture: Picture, lit: Witness, boost: float = 1) -> Iterator[Shape]:
    edges = [picture.edges[edge] for edge in sorted(lit.edges) if edge in picture.edges]
    yield from glowing(edges, "glow", "lit", boost)
    for edge in sorted(lit.absent):
        if edge.a in picture.nodes and edge.b in picture.nodes:
            yield from _ghost(picture, edge, boost).shapes
    for name in sorted(lit.nodes & picture.nodes.keys()):
        node = picture.nodes[name]
        yield node.rim(3, None, "glow", 7 * boost)
        yield node.rim(0.5, None, "lit", 2 * boost)._replace(dashed="latent" in node.look.roles)


def _ghost(picture: Picture, edge: Edge, boost: float) -> EdgeFigure:
    """An edge that the graph lacks. It keeps clear of nodes, and of an edge with the same ends."""
    a, b = picture.nodes[edge.a].outline, picture.nodes[edge.b].outline
    others = [node.outline for node in picture.nodes.values() if node.outline not in (a, b)]
    side = BOW * bool(picture.drawing.graph.edges_between(edge.a, edge.b))
    bend = clear_bend(a, b, others if len(others) <= CROWD else (), side)
    return EdgeFigure(edge, edge_curve(a, b, bend), bend, EdgeLook("lit", 2.4 * boost, True))


def glowing(edges: Sequence[EdgeFigure], glow: str, colour: str, boost: float) -> Iterator[Shape]:
    for figure in edges:
        cap = min(4 / (abs(figure.curve.end - figure.curve.start) or 1), 0.4)  # Off the nodes.
        start, control, end = map(as_point, figure.curve.part(cap, 1 - cap))
        yield Stroke(start, control, end, glow, 10 * boost)
    for figure in edges:
        yield from replace(figure, look=EdgeLook(colour, 2.2 * boost, *figure.look[2:])).shapes
