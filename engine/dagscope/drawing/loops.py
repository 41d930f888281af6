"""The picture of direct effects that may form cycles, which no `Graph` can hold."""

from dagscope.discovery.signs.answer import Network
from dagscope.drawing.figures import EdgeFigure, EdgeLook, Figure, NodeFigure, NodeLook
from dagscope.drawing.geometry import clear_bend, edge_curve
from dagscope.drawing.layout import tidied
from dagscope.drawing.shapes import Bounds, Shape, union
from dagscope.graph.edge import Edge
from dagscope.graph.graph import Graph
from dagscope.prose import figure

_APART = 22.0


def network_shapes(network: Network) -> tuple[list[Shape], Bounds]:
    looks = {
        Edge(arrow.cause, "-->", arrow.effect): EdgeLook(label=figure(arrow.coefficient, digits=2))
        for arrow in network.arrows
    }
    looks |= {Edge(a, "<->", b): EdgeLook("lit", dashed=True) for a, b in network.confounded}
    names = sorted({name for a, _, b in looks for name in (a, b)})
    skeleton = sorted({Edge(a, "---", b).canonical() for a, _, b in looks})
    positions = tidied(Graph(names, skeleton, "undirected")).positions
    nodes = {name: NodeFigure(name, positions[name], NodeLook()) for name in names}
    figures: list[Figure] = []
    for edge, look in looks.items():
        a, b = nodes[edge.a].outline, nodes[edge.b].outline
        others = (node.outline for name, node in nodes.items() if name not in (edge.a, edge.b))
        mutual = Edge(edge.b, "-->", edge.a) in looks
        bend = clear_bend(a, b, others, -_APART if mutual else 0)
        figures.append(EdgeFigure(edge, edge_curve(a, b, bend), bend, look))
    figures += nodes.values()
    area = union([figure.bounds for figure in figures]).padded(6)
    return [shape for figure in figures for shape in figure.shapes], area
