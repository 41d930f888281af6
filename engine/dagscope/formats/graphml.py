"""GraphML, with the labels, positions and arrows of igraph, Gephi and yEd."""

import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.parsers.expat import ErrorString

from dagscope.drawing.drawing import Drawing
from dagscope.errors import FileError, LimitError, ParseError
from dagscope.formats import attributes
from dagscope.formats.attributes import Attributes
from dagscope.formats.draft import MAX_NESTING, Draft, percent_encoded
from dagscope.graph.edge import Edge, Mark

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_TYPES = {str: "string", float: "double", bool: "boolean"}
_UNSPELLABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_YED_MARKS = {"none": Mark.TAIL, "circle": Mark.CIRCLE, "transparent_circle": Mark.CIRCLE}


def read(text: str) -> Draft:
    root = parsed_xml(text)
    graph = root.find("graph")
    if root.tag != "graphml" or graph is None:
        raise FileError("This XML file holds no GraphML graph.")
    if _within(graph, "hyperedge") is not None:
        raise FileError("This GraphML file has hyperedges, which a causal graph cannot hold.")
    keys, draft, labels = _Keys(root), Draft(), {}
    keys.escaped = keys.values(graph).get("escapes") == "percent"
    drawn = any(tag in text for tag in ("Geometry", "Label", "Arrows"))  # As by yEd.
    for node in graph.iter("node"):
        if node.find("graph") is None:  # Otherwise it is only a group of nodes.
            name, values = keys.required(node, "id"), keys.values(node)
            label = values.get("label") or values.get("name", "")
            if drawn:
                label, values = label or _text(node, "NodeLabel"), values | _centre(node)
            attributes.add_node(draft, name, values)
            labels[name] = label
    directed = graph.get("edgedefault") != "undirected"
    for edge in graph.iter("edge"):
        a, b = keys.required(edge, "source"), keys.required(edge, "target")
        if a not in labels or b not in labels:
            end = b if a in labels else a
            raise FileError(f"An edge ends at {end}, which is not one of the file's nodes.")
        values, way = keys.values(edge), edge.get("directed")
        symbol = "-->" if (way.lower() in ("true", "1") if way else directed) else "---"
        if drawn:
            symbol, values = _arrows(edge) or symbol, {"label": _text(edge, "EdgeLabel")} | values
        attributes.add_edge(draft, a, symbol, b, values)
    if not directed and all(edge.symbol == "---" for edge in draft.edges):
        draft.kind = "undirected"
    attributes.describe_graph(draft, keys.values(graph))
    attributes.use_labels(draft, labels)
    return draft


def parsed_xml(text: str) -> Element:
    if "<!ENTITY" in text:
        raise FileError("This XML file defines entities, which a graph has no use for.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        line, column = error.position
        raise ParseError(f"This is not XML: {ErrorString(error.code)}.", line, column + 1) from None
    level, local = [root], cache(lambda tag: tag.rpartition("}")[2])
    for _ in range(MAX_NESTING):
        for element in level:
            element.tag = local(element.tag)
        level = [child for element in filter(len, level) for child in element[:]]
    if level:
        raise LimitError(f"XML may nest {MAX_NESTING} deep; this goes deeper.")
    return root


class _Keys:
    """The attributes that a file declares."""

    def __init__(self, root: Element) -> None:
        self.escaped = False
        self._names: dict[str, str] = {}
        self._defaults: dict[str, dict[str, str]] = {"graph": {}, "node": {}, "edge": {}}
        for key in root.findall("key"):
            name = key.get("attr.name", "").lower() or key.get("id", "")
            self._names[key.get("id", "")] = name
            for tag, defaults in self._defaults.items():
                if key.get("for", "all") in ("all", tag) and (text := key.findtext("default")):
                    defaults[name] = text

    def values(self, element: Element) -> dict[str, str]:
        found = self._defaults[element.tag].copy()
        for data in element.findall("data"):
            key = data.get("key", "")
            found[self._names.get(key, key)] = data.text or ""
        return {name: unquote(text) for name, text in found.items()} if self.escaped else found

    def required(self, element: Element, key: str) -> str:
        if not (text := element.get(key)):
            raise FileError(f"A GraphML {element.tag} in this file has no {key}.")
        return unquote(text) if self.escaped else text


def _within(element: Element, tag: str) -> Element | None:
    return next(element.iter(tag), None)  # Unlike find(".//tag"), this runs in C.


def _text(element: Element, tag: str) -> str:
    return "" if (found := _within(element, tag)) is None else (found.text or "").strip()


def _centre(node: Element) -> dict[str, str]:
    if (box := _within(node, "Geometry")) is None:
        return {}
    try:
        return {
            axis: str(float(box.get(axis, 0)) + float(box.get(side, 0)) / 2)
            for axis, side in (("x", "width"), ("y", "height"))
        }
    except ValueError as error:
        raise FileError("A node's geometry in this file is not made of numbers.") from error


def _arrows(edge: Element) -> str | None:
    if (arrows := _within(edge, "Arrows")) is None:
        return None
    a, b = (_YED_MARKS.get(arrows.get(end, "none"), Mark.ARROW) for end in ("source", "target"))
    return Edge.between("a", a, b, "b").symbol


def format_drawing(drawing: Drawing) -> str:
    graph = drawing.graph
    texts = (*graph.nodes, *drawing.descriptions.values(), *drawing.edge_notes.values())
    escaped = any(map(_UNSPELLABLE.search, texts))

    def spelled(value: object) -> str:
        if not isinstance(value, str):
            return str(value).lower()
        return percent_encoded(value, _UNSPELLABLE) if escaped else value

    root, keys = Element("graphml", xmlns=_NAMESPACE), {}
    body = Element("graph", edgedefault="undirected" if graph.kind == "undirected" else "directed")
    for tag, ends, values in _parts(drawing, escaped):
        element = SubElement(body, tag, {k: spelled(v) for k, v in ends.items()}) if ends else body
        for name, value in values.items():
            keys[name] = {"for": tag, "attr.name": name, "attr.type": _TYPES[type(value)]}
            SubElement(element, "data", key=name).text = spelled(value)
    root.extend([*(Element("key", key, id=name) for name, key in keys.items()), body])
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _parts(drawing: Drawing, escaped: bool) -> Iterator[tuple[str, dict[str, str], Attributes]]:
    yield "graph", {}, attributes.of_graph(drawing) | ({"escapes": "percent"} if escaped else {})
    for name in drawing.graph.nodes:
        yield "node", {"id": name}, attributes.of_node(drawing, name)
    for edge in drawing.graph.edges:
        yield "edge", {"source": edge.a, "target": edge.b}, attributes.of_edge(drawing, edge)
