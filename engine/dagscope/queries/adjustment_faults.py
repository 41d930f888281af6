"""Why a set fails, or why every set does: the one edge, node or path at fault, in words."""

from dagscope.graph.bits import members
from dagscope.graph.edge import Edge, Mark, Path, Statement, Witness
from dagscope.graph.member import as_drawn
from dagscope.graph.reach import connect, descent
from dagscope.prose import capitalised, listed
from dagscope.queries.effect_question import Question


def fault(question: Question, z: int) -> Statement | None:
    """Return why adjusting for `z` does not give the effect, or None if it does."""
    if question.undecided:
        return _not_amenable(question, question.undecided)
    for node in members(z & ~question.selected & ~question.eligible):
        return barred(question, node)
    for node in members(question.selected & question.forbidden):
        return barred(question, node)
    path = open_path(question, z)
    return _left_open(question, path, z) if path else None


def obstacle(question: Question) -> tuple[Statement, Statement]:
    """Return what stands in the way of every set, and its cause. No set may be valid."""
    if not question.overrestricted:  # The options are blamed only where they are at fault.
        question = question.unrestricted()
    stuck = fault(question, question.widest)
    assert stuck is not None
    if question.undecided or question.forced & ~question.eligible & ~_harmless(question):
        return stuck, stuck
    path = open_path(question, question.widest)
    assert path is not None
    sentence = f"{path} stays open."
    if _needed_colliders(question, path):
        sentence = f"Closing the other biasing paths opens {path}."
    return Statement(sentence, path.witness), _unblockable(question, path)


def open_path(question: Question, z: int) -> Path | None:
    """Return a shortest path that biases the effect when `z` is adjusted for."""
    reached = connect(question.backdoor, question.x, question.y, z | question.selected)
    path = reached.path_to(question.y)
    return path and as_drawn(question.graph, path)


def barred(question: Question, node: int) -> Statement:
    """Return why no valid set holds a node that is not eligible."""
    name, bit = question.graph.nodes[node], 1 << node
    if bit & (question.x | question.y):
        role = "exposure" if bit & question.x else "outcome"
        return Statement(f"{name} is the {role} itself.", Witness.of([name]))
    if not bit & question.forbidden:
        return Statement(f"{name} is hidden, so it cannot be adjusted for.", Witness.of([name]))
    using = "selecting on" if bit & question.selected else "adjusting for"
    if bit & question.causal:
        way_in = _descent(question, question.x, bit)
        path = Path(way_in.edges + _descent(question, bit, question.y).edges)
        reason = (
            f"{name} {'is' if _is_directed(path) else 'may be'} a mediator: {using} it takes away "
            "part of the effect."
        )
    else:
        path = _descent(question, question.causal, bit)
        source = path.nodes[0]
        role = "outcome" if source in question.outcomes else "mediator"
        reason = (
            f"{name} {'descends' if _is_directed(path) else 'may descend'} from the {role} "
            f"{source}: {using} it distorts the effect."
        )
    return Statement(reason, path.witness | Witness.of([name]))


def _harmless(question: Question) -> int:
    return question.selected & ~question.forbidden


def _not_amenable(question: Question, edge: Edge) -> Statement:
    a, symbol, b = edge
    if question.options.direct:
        doubt = f"{b} may be a cause of {a}, which must be held fixed, or an effect, which must not"
    elif symbol == "-->":
        doubt = f"{a} causes {b}, but nothing rules out a hidden cause of both as well"
    elif edge.mark_b is Mark.ARROW:
        doubt = f"{a} may cause {b}, or a hidden variable may cause both"
    elif question.graph.kind == "cpdag":
        doubt = f"{a} may cause {b}, or {b} may cause {a}"
    elif symbol == "o-o":
        doubt = f"{a} may cause {b}, {b} may cause {a}, or a hidden variable may cause both"
    else:
        doubt = f"{a} may cause {b}, or the way the sample was selected may link them"
    return Statement(f"{edge} leaves too much open: {doubt}.", Witness.of(edges=[edge]))


def _left_open(question: Question, path: Path, z: int) -> Statement:
    if not path.colliders:
        kind = "indirect" if _is_directed(path) else "biasing"
        return Statement(f"The {kind} path {path} is {'still ' * bool(z)}open.", path.witness)
    bits, given = question.graph.bits, z | question.selected
    witness, openers = path.witness, dict[str, None]()
    for collider in path.colliders:
        bit = bits.mask([collider])
        way_down = None if bit & given else descent(question.backdoor, bit, given)
        opener = way_down.nodes[-1] if way_down else collider
        openers[opener] = None
        witness |= Witness.of(
            [opener], as_drawn(question.graph, way_down).edges if way_down else ()
        )
    adjusted = [name for name in openers if name not in question.graph.selected]
    selected = [name for name in openers if name in question.graph.selected]
    acts = [f"adjusting for {listed(adjusted)}"] * bool(adjusted)
    acts += [f"selecting on {listed(selected)}"] * bool(selected)
    act = " while ".join(acts)
    above = [name for name in path.colliders if name not in openers]
    how = f", by way of the collider{'s' * (len(above) > 1)} {listed(above)}" if above else ""
    return Statement(f"{capitalised(act)} opens {path}{how}.", witness)


def _unblockable(question: Question, path: Path) -> Statement:
    """Say why nothing closes a path on which every measured variable is a collider or barred."""
    graph, first, last = question.graph, path.nodes[0], path.nodes[-1]
    inner = graph.bits.mask(path.nodes[1:-1])
    colliders = graph.bits.mask(path.colliders)
    passed = inner & ~colliders
    if not inner:
        edge = path.edges[0]
        if edge.mark_a is edge.mark_b is Mark.ARROW:
            return Statement(f"{first} and {last} share a hidden cause.", path.witness)
        verb = "causes" if edge.mark_b is Mark.TAIL else "causes, or shares a hidden cause with,"
        return Statement(f"The outcome {last} {verb} the exposure {first}.", path.witness)
    if not colliders and not passed & ~question.hidden:
        turns = zip(path.edges, path.edges[1:], strict=False)
        for into, out in turns:
            if into.mark_b is out.mark_a is Mark.TAIL:
                both = (
                    "both" if (question.x | question.y).bit_count() == 2 else f"{first} and {last}"
                )
                return Statement(f"{into.b} is hidden and causes {both}.", path.witness)
    reasons = [
        f"{question.say(mask)} {'is' if mask.bit_count() == 1 else 'are'} {state}"
        for mask, state in (
            (passed & question.hidden, "hidden"),
            (passed & question.eligible & ~question.allowed, "excluded"),
            (passed & question.forbidden & ~question.hidden, "downstream of the effect"),
        )
        if mask
    ]
    needed = _needed_colliders(question, path)
    if held := colliders & ~needed:
        by_selection = held & graph.bits.ancestors(question.selected)
        opener = "selection" if by_selection else "what you always adjust for"
        reasons.append(f"{opener} opens it at {question.say(held)}")
    if not needed:
        return Statement(f"Nothing can close {path}: {listed(reasons)}.", path.witness)
    sentence = f"Any set that closes the other biasing paths opens {path} at {question.say(needed)}"
    return Statement(f"{sentence}; {listed(reasons)}." if reasons else f"{sentence}.", path.witness)


def _needed_colliders(question: Question, path: Path) -> int:
    """Return the colliders that are open only because other paths have to be closed."""
    bits = question.graph.bits
    return bits.mask(path.colliders) & ~bits.ancestors(question.forced)


def _descent(question: Question, sources: int, targets: int) -> Path:
    path = descent(question.onward, sources, targets, ~question.x) or descent(
        question.onward, sources, targets
    )
    assert path is not None
    return as_drawn(question.graph, path)


def _is_directed(path: Path) -> bool:
    return all(edge.symbol == "-->" for edge in path.edges)
