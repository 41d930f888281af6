"""A drawing as named attributes of a graph, its nodes and its edges: DOT, GraphML and networkx."""

import json
from collections.abc import Mapping
from typing import Any

from dagscope.drawing.drawing import Drawing, Note, Point
from dagscope.errors import FileError
from dagscope.formats.dagitty import ARROWS
from dagscope.formats.draft import NO, ROLE_WORDS, Draft, coordinate
from dagscope.graph.edge import Edge
from dagscope.graph.kinds import KINDS

Attributes = dict[str, str | float | bool]

SYMBOL_WORDS = {"directed": "-->", "bidirected": "<->", "undirected": "---"}


def symbol_of(word: str) -> str | None:
    if word in ARROWS:
        return ARROWS[word]
    word = word.strip().lower()
    return ARROWS.get(word) or SYMBOL_WORDS.get(word.replace("-", ""))


def of_graph(drawing: Drawing) -> Attributes:
    attributes: Attributes = {"kind": drawing.graph.kind}
    if drawing.positions:
        attributes["units"] = "px"
    if drawing.notes:
        attributes["notes"] = json.dumps([[*note.at, note.text] for note in drawing.notes])
    return attributes


def of_node(drawing: Drawing, name: str) -> Attributes:
    attributes: Attributes = {
        role: True for role, has in drawing.graph.roles.items() if name in has
    }
    if at := drawing.positions.get(name):
        attributes |= {"x": float(at.x), "y": float(at.y)}
    if name in drawing.descriptions:
        attributes["description"] = drawing.descriptions[name]
    return attributes


def of_edge(drawing: Drawing, edge: Edge) -> Attributes:
    attributes: Attributes = {"symbol": edge.symbol}
    if edge in drawing.bends:
        attributes["bend"] = float(drawing.bends[edge])
    if edge in drawing.edge_notes:
        attributes["note"] = drawing.edge_notes[edge]
    return attributes


def describe_graph(draft: Draft, attributes: Mapping[str, Any]) -> None:
    if (kind := str(attributes.get("kind")).lower()) in KINDS:
        draft.kind = kind
    draft.in_pixels = attributes.get("units") == "px"
    try:
        notes = json.loads(attributes.get("notes", "[]"))
        draft.notes = [Note(str(text), Point(coordinate(x), coordinate(y))) for x, y, text in notes]
    except (ValueError, TypeError, RecursionError):
        draft.remarks.append("The graph's notes are another program's, and were left out.")


def add_node(draft: Draft, name: str, attributes: Mapping[str, Any]) -> None:
    draft.add_node(name)
    for key, value in attributes.items():
        if key in ROLE_WORDS and _is_on(value):
            draft.roles[ROLE_WORDS[key]].add(name)
        elif key == "observed" and not _is_on(value) and value != "":  # As DoWhy has it.
            draft.roles["latent"].add(name)
    if "x" in attributes and "y" in attributes:
        x = _number(attributes["x"], "position", name)
        y = _number(attributes["y"], "position", name)
        if x is not None and y is not None:
            draft.positions[name] = Point(x, y)
    if description := attributes.get("description"):
        draft.descriptions[name] = str(description)


def add_edge(draft: Draft, a: str, usual: str, b: str, attributes: Mapping[str, Any]) -> None:
    symbol = symbol_of(str(attributes.get("symbol") or usual))
    if symbol is None:
        raise FileError(f"The edge of {a} and {b} has the unknown symbol {attributes['symbol']}.")
    edge = draft.add_edge(a, symbol, b)
    if "bend" in attributes and (bend := _number(attributes["bend"], "bend", edge)) is not None:
        draft.bends[edge] = bend if edge.a == a else -bend
    if note := attributes.get("note") or attributes.get("label"):
        draft.edge_notes[edge] = str(note)


def _is_on(value: object) -> bool:
    return str(value).strip().lower() not in NO


def _number(value: object, what: str, owner: str | Edge) -> float | None:
    try:
        return coordinate(value)
    except ValueError:
        if str(value).strip().lower() in ("", "nan", "none"):  # How igraph writes a missing value.
            return None
        fault = f"The {what} of {owner} is {value}, which is not a number that can be drawn."
        raise FileError(fault) from None


def use_labels(draft: Draft, labels: Mapping[str, str]) -> None:
    """Call nodes by their labels, but for labels that two nodes would share."""
    if not any(labels.values()):
        return
    names = {node: " ".join(labels.get(node, "").split()) or node for node in draft.nodes}
    if len(set(names.values())) == len(names):
        draft.rename(names)
    else:
        draft.descriptions = {
            n: name for n, name in names.items() if name != n
        } | draft.descriptions
        draft.remarks.append("Some nodes share a label, so the labels became descriptions.")
