"""The part that each variable plays in a total effect, and what adjusting for it would do."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from dagscope.graph.bits import closure, members, step
from dagscope.graph.edge import Path, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.graph.member import as_drawn
from dagscope.graph.reach import descent, reach
from dagscope.queries.adjustment_faults import barred
from dagscope.queries.effect_question import Question


class Part(StrEnum):
    CONFOUNDER = "confounder"
    GO_BETWEEN = "on a biasing path"
    MEDIATOR = "mediator"
    CONSEQUENCE = "affected by a mediator or the outcome"
    COLLIDER = "collider"
    BELOW_COLLIDER = "affected by a collider"
    SELECTED = "selected"
    INSTRUMENT = "instrument"
    PRECISION = "precision variable"
    PROXY = "proxy for a confounder"
    EXPOSURE_ONLY = "related to the exposure only"
    BYSTANDER = "no part"


ADVICE = {
    Part.CONFOUNDER: "Adjust for it, or close its paths elsewhere.",
    Part.GO_BETWEEN: "Adjusting for it closes that path.",
    Part.MEDIATOR: "Harmful to adjust for: it carries the effect.",
    Part.CONSEQUENCE: "Harmful to adjust for: that distorts the effect.",
    Part.COLLIDER: "Harmful to adjust for, unless the path that this opens is closed elsewhere.",
    Part.BELOW_COLLIDER: "Harmful to adjust for, like the collider itself.",
    Part.SELECTED: "Selecting the sample by it acts like adjusting for it.",
    Part.INSTRUMENT: "Adjusting for it costs precision, and can amplify any bias that is left.",
    Part.PRECISION: "Not needed, but adjusting for it tends to sharpen the estimate.",
    Part.PROXY: "Adjusting for it may lessen the bias, but cannot remove it.",
    Part.EXPOSURE_ONLY: "Not needed, and adjusting for it costs precision.",
    Part.BYSTANDER: "Not needed.",
}
HARMFUL = frozenset({Part.MEDIATOR, Part.CONSEQUENCE, Part.COLLIDER, Part.BELOW_COLLIDER})


@dataclass(frozen=True)
class VariablePart:
    name: str
    part: Part
    sentence: str
    witness: Witness
    also_collider: bool = False
    """Whether it lies on a biasing path, and adjusting for it opens another."""

    @property
    def harmful(self) -> bool:
        """Whether adjusting for the variable can bring in a bias that was not there."""
        return self.part in HARMFUL


def variable_parts(graph: Graph, x: Names, y: Names) -> tuple[VariablePart, ...]:
    """Return the part of each variable in the total effect of `x` on `y`, in the order of `Part`.

    A graph that is not amenable settles only which variables may be mediators or follow from one.
    """
    found = sorted(_Casting(Question.of(graph, x, y)).parts(), key=lambda each: each.name)
    return tuple(each for part in Part for each in found if each.part is part)


class _Leg(Enum):
    """How half of a path meets the node in its middle."""

    DESCENDS = auto()
    ENTERS = auto()
    ANY = auto()


class _Casting:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.ends = question.x | question.y
        self.graph = graph = question.backdoor
        self.opened = graph.ancestors(question.selected)
        self.from_x, self.from_y = (
            reach(graph, end, self.opened, ~(question.selected | self.ends))
            for end in (question.x, question.y)
        )
        self.above = closure(graph.parents, self.ends, ~self.ends)
        self.confounders, self.confounding = self._confounding()
        self.colliders = 0

    def parts(self) -> Iterator[VariablePart]:
        question = self.question
        for node in self.graph.order:
            name, bit = self.graph.nodes[node], 1 << node
            if bit & self.ends:
                continue
            if bit & question.forbidden:
                part = Part.MEDIATOR if bit & question.causal else Part.CONSEQUENCE
                why = barred(question, node)
                yield VariablePart(name, part, why.sentence, why.witness)
            elif not question.undecided:
                part, predicate, path = self._part(node)
                lit = as_drawn(question.graph, path).witness if path else Witness()
                closes = part in (Part.CONFOUNDER, Part.GO_BETWEEN)
                also = self._also_collider(node) if closes else ""
                sentence = f"{name} {predicate}{also}."
                yield VariablePart(name, part, sentence, lit | Witness.of([name]), bool(also))

    def _part(self, node: int) -> tuple[Part, str, Path | None]:
        question, graph, bit = self.question, self.graph, 1 << node
        x, y = question.say(question.x), question.say(question.y)
        causes_known = question.graph.kind in ("dag", "admg")
        near_x, near_y = self.from_x.nodes & bit, self.from_y.nodes & bit
        if bit & question.selected:
            path = self._through(node, _Leg.ENTERS, _Leg.ENTERS)
            opens = f", which opens {as_drawn(question.graph, path)}" if path else ""
            return Part.SELECTED, f"is the same throughout the sample{opens}", path
        if bit & self.confounders and causes_known:
            path = self._through(node, _Leg.DESCENDS, _Leg.DESCENDS)
            return Part.CONFOUNDER, f"causes both {x} and {y}", path
        if bit & self.confounding:
            path = self._through(node, _Leg.DESCENDS, _Leg.ANY)
            where = as_drawn(question.graph, path) if path else f"a biasing path from {x} to {y}"
            return Part.GO_BETWEEN, f"lies on {where}", path
        if near_x and near_y:
            if path := self._through(node, _Leg.ENTERS, _Leg.ENTERS):
                self.colliders |= bit
                return Part.COLLIDER, f"is a collider on {as_drawn(question.graph, path)}", path
            if bit & self.opened and (path := self._through(node, _Leg.ANY, _Leg.ANY)):
                return Part.GO_BETWEEN, f"lies on {as_drawn(question.graph, path)}", path
        if not causes_known:
            pass
        elif path := descent(graph, self.colliders, bit):
            return Part.BELOW_COLLIDER, f"descends from the collider {path.nodes[0]}", path
        elif near_x and not near_y and (path := descent(graph, bit, question.x)):
            return Part.INSTRUMENT, f"affects {x}, and is linked to {y} in no other way", path
        elif path := descent(graph, self.confounding & ~self.ends, bit, ~self.ends):
            return Part.PROXY, f"reflects {path.nodes[0]}, which lies on a biasing path", path
        below_y = graph.descendants(question.y) & bit
        if near_y and not near_x and not below_y:
            return (
                Part.PRECISION,
                f"helps to predict {y}, and is unrelated to {x}",
                self.from_y.path_to(bit),
            )
        if near_x and not near_y:
            return Part.EXPOSURE_ONLY, f"is related to {x} only", self.from_x.path_to(bit)
        return Part.BYSTANDER, "lies on no biasing path", None

    def _also_collider(self, node: int) -> str:
        path = self._through(node, _Leg.ENTERS, _Leg.ENTERS)
        return f", but is also a collider on {as_drawn(self.question.graph, path)}" if path else ""

    def _confounding(self) -> tuple[int, int]:
        """Return the common causes of `x` and `y`, and all nodes on paths without a collider.

        A node has two separate ways down, one to each end, unless some node lies on all its ways.
        """
        graph, question, above = self.graph, self.question, self.above & ~self.question.selected
        unavoidable = dict.fromkeys(members(above), -1)
        beyond = 1 << len(graph.nodes)  # Two bits past the nodes stand for "an x" and "a y".
        tops = spouses = 0
        for node in reversed(graph.order):
            bit = 1 << node
            if bit & self.ends:
                unavoidable[node] = beyond if bit & question.x else beyond << 1
            elif bit & above:
                for child in members(graph.children[node] & above):
                    unavoidable[node] &= unavoidable[child]
                tops |= 0 if unavoidable[node] else bit
                unavoidable[node] |= bit
        above = sum(1 << node for node, nodes in unavoidable.items() if nodes >= 0)
        for node in members(above & step(graph.siblings, above)):
            others = members(graph.siblings[node] & above)
            if any(not unavoidable[node] & unavoidable[other] for other in others):
                spouses |= 1 << node
        starts = (tops | spouses) & ~self.ends
        return tops, closure(graph.children, starts, above & ~self.ends)

    def _through(self, node: int, first: _Leg, second: _Leg) -> Path | None:
        """Return a path from `x` to `y` through a node, if a shortest half can be completed."""
        x, y = self.question.x, self.question.y
        for near, far in ((x, y), (y, x)):
            if one := self._leg(node, near, first, avoid=far):
                used = self.graph.mask(one.nodes[:-1]) | near
                if other := self._leg(node, far, second, avoid=used):
                    left, right = (one, other) if near == x else (other, one)
                    return Path(left.edges + _reversed(right).edges)
        return None

    def _leg(self, node: int, end: int, manner: _Leg, avoid: int) -> Path | None:
        graph, bit, selected = self.graph, 1 << node, self.question.selected
        if manner is _Leg.DESCENDS:
            path = descent(graph, bit, end, self.above & ~avoid & ~selected)
            return path and _reversed(path)
        within = graph.ancestors(bit | end | selected) & ~avoid
        reached = reach(graph, end, self.opened & ~bit, ~(selected | bit), within)
        return reached.path_to(bit, by_head=manner is _Leg.ENTERS)


def _reversed(path: Path) -> Path:
    return Path(tuple(edge.mirrored() for edge in reversed(path.edges)))
