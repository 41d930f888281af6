"""GeNIe's XDSL, for tables and for deterministic and noisy-MAX nodes. Variables go by their id."""

from itertools import accumulate, islice, pairwise, product
from math import prod
from xml.etree.ElementTree import Element

from dagscope.drawing.drawing import Drawing
from dagscope.errors import FileError
from dagscope.formats.graphml import parsed_xml
from dagscope.formats.networks import writing
from dagscope.formats.networks.reading import NetworkDraft, numbers_in
from dagscope.formats.networks.writing import element
from dagscope.models.model import Model


def _words(node: Element, tag: str) -> list[str]:
    return node.findtext(tag, "").split()


def read(text: str) -> NetworkDraft:
    root, draft = parsed_xml(text), NetworkDraft(kind="dag")
    if root.find("dynamic") is not None:
        raise FileError("This is a dynamic network. Unroll it in GeNIe, and save it again.")
    nodes = {node: node.get("id", "") for node in root.iterfind("nodes/*")}
    looks = {node.get("id"): node for node in root.iterfind("extensions//node")}
    for node, name in nodes.items():
        if node.tag not in ("cpt", "deterministic", "noisymax"):
            raise FileError(f"{name} is a node of the type {node.tag}, which cannot be read.")
        look = looks.get(name, Element("node"))
        states = tuple(state.get("id", "") for state in node.iterfind("state"))
        draft.add_variable(name, states, look.findtext("name", ""))
        draft.place(name, look.findtext("position", ""))
    for node, name in nodes.items():
        parents, states = _words(node, "parents"), draft.states[name]
        draft.cells(name, parents)
        if node.tag == "cpt":
            values = numbers_in(_words(node, "probabilities"), name)
        elif node.tag == "noisymax":
            values = _noisy_max(node, name, [len(draft.states[p]) for p in parents], len(states))
        else:
            results = _words(node, "resultingstates")
            if unknown := [result for result in results if result not in states]:
                raise FileError(f"{name} has no state {unknown[0]}.")
            values = [float(state == result) for result in results for state in states]
        draft.add_table(name, parents, values)
    return draft


def _noisy_max(node: Element, name: str, sizes: list[int], width: int) -> list[float]:
    """Each parent's state, in order of strength, and then the leak has a distribution. The
    variable takes the earliest of the states that are drawn from them."""
    numbers = numbers_in(_words(node, "parameters"), name)
    as_listed = [str(state) for size in sizes for state in range(size)]
    strengths = iter(_words(node, "strengths") or as_listed)
    orders = [list(islice(strengths, size)) for size in sizes]
    in_order = all(set(o) == set(map(str, range(n))) for o, n in zip(orders, sizes, strict=True))
    if len(numbers) != (sum(sizes) + 1) * width or not in_order:
        raise FileError(f"The strengths and parameters of {name} do not fit its parents.")
    rows = (numbers[start : start + width] for start in range(0, len(numbers), width))
    tails = ([*accumulate(reversed(row))][::-1] for row in rows)
    causes = [dict(zip(map(int, order), tails, strict=False)) for order in orders]
    leak, values = next(tails), []
    for states in product(*map(range, sizes)):
        active = [cause[state] for cause, state in zip(causes, states, strict=True)]
        later = [*map(prod, zip(leak, *active, strict=True)), 0.0]
        values += [max(0.0, a - b) for a, b in pairwise(later)]
    return values


def write(model: Model, drawing: Drawing, remarks: list[str]) -> str:
    renamed: list[str] = []
    ids, positions = writing.identifiers(model.graph.nodes, "V", renamed), writing.pixels(drawing)
    root = Element("smile", version="1.0", id="Network", numsamples="10000")
    nodes = element(root, "nodes")
    looks = element(element(root, "extensions"), "genie", version="1.0", app="DAGscope", name="")
    for place, (name, parents, rows) in enumerate(writing.families(model, remarks)):
        node, states = element(nodes, "cpt", id=ids[name]), model.states[name]
        state_ids = writing.identifiers(states, "State", renamed)
        for state in states:
            element(node, "state", id=state_ids[state])
        if parents:
            element(node, "parents", " ".join(ids[parent] for parent in parents))
        element(node, "probabilities", writing.spaced(rows))
        look = element(looks, "node", id=ids[name])
        element(look, "name", drawing.descriptions.get(name, name))
        element(look, "interior", color="ffffff")
        element(look, "outline", color="000000")
        element(look, "font", color="000000", name="Arial", size="8")
        x, y = positions.get(name, (80 + 140 * (place % 8), 80 + 100 * (place // 8)))
        element(look, "position", f"{x - 45} {y - 22} {x + 45} {y + 22}")
    remarks += writing.renaming_remarks(renamed)
    return writing.xml_text(root)
