"""Whether a graph determines an effect, with the formula for it or the reason why not."""

from dataclasses import dataclass, replace

from dagscope.errors import QueryError
from dagscope.graph.bits import BitGraph, members, step
from dagscope.graph.edge import Statement, Witness
from dagscope.graph.graph import Graph, Names
from dagscope.graph.kinds import KINDS
from dagscope.graph.legality import faults
from dagscope.graph.reach import connect
from dagscope.prose import listed
from dagscope.queries.buckets import disputed
from dagscope.queries.districts import Problem
from dagscope.queries.effect_question import Question
from dagscope.queries.formula.printing import Equation
from dagscope.queries.formula.tree import Formula, Probability, Product, Sum
from dagscope.queries.front_door import front_door_sets
from dagscope.queries.hedges import Hedge, find_hedge, selection_obstacle
from dagscope.queries.kernels import derive
from dagscope.queries.separation import sides


@dataclass(frozen=True)
class Identification:
    """The answer for P(y | do(x), given) in the whole population.

    With no `equation`, the effect is either shown not to be determined, or not `settled`: no
    formula was found, but one may exist. Where selection is in the way, `among_selected` may still
    give the effect among the selected. `method` is "no effect", "adjustment", "front door" or
    "general".
    """

    sentence: str
    witness: Witness
    equation: Equation | None = None
    method: str = ""
    settled: bool = True
    hedge: Hedge | None = None
    among_selected: Equation | None = None

    @property
    def identifiable(self) -> bool:
        return self.equation is not None

    @property
    def formula(self) -> Formula | None:
        return self.equation.right if self.equation else None


def identify(graph: Graph, x: Names, y: Names, given: Names = ()) -> Identification:
    """Express P(y | do(x), given) in observed probabilities, or show that it cannot be done.

    Complete for DAGs and ADMGs (ID and IDC, Shpitser & Pearl 2006), and sound for CPDAGs, MAGs and
    PAGs. Raises `QueryError` for a graph that says nothing about causes.
    """
    query = _Query.of(graph, x, y, given)
    return query.in_diagram() if graph.kind in ("dag", "admg") else query.in_class()


def is_identifiable(graph: Graph, x: Names, y: Names, given: Names = ()) -> bool:
    """Return `identify(...).identifiable`, where it can without the formula or the reason."""
    if graph.kind in ("dag", "admg") and not graph.selected:
        return not _Query.of(graph, x, y, given).problem(graph).obstacle()
    return identify(graph, x, y, given).identifiable


@dataclass(frozen=True)
class _Query:
    question: Question
    given: int

    @staticmethod
    def of(graph: Graph, x: Names, y: Names, given: Names) -> "_Query":
        question, held = Question.of(graph, x, y), graph.require(given)
        if selected := graph.selected.intersection(held):
            raise QueryError(f"{listed(selected)} is selected, so it does not vary in the data.")
        sides(graph, question.exposures, question.outcomes, held)
        return _Query(question, graph.bits.mask(held))

    @property
    def effect(self) -> str:
        say = self.question.say
        condition = f" given {say(self.given)}" if self.given else ""
        return f"the effect of {say(self.question.x)} on {say(self.question.y)}{condition}"

    @property
    def given_precedes(self) -> bool:
        """Whether the exposures surely leave the conditions as they are."""
        return not self.given & self.question.onward.descendants(self.question.x)

    def problem(self, diagram: Graph) -> Problem:
        """Set, in place of observing, each condition for which the two agree (IDC)."""
        bits, x, y, given = diagram.bits, self.question.x, self.question.y, self.given
        for node in (1 << each for each in members(given)):
            cut = _set(bits, x).without_arrows(node, bits.everything)
            if not connect(cut, node, y, x | given ^ node).nodes & y:
                x, given = x | node, given ^ node
        return Problem.of(diagram, x, y | given)

    def in_diagram(self) -> Identification:
        graph = self.question.graph
        if not graph.selected and (plain := self._by_adjustment()):
            return plain
        problem = self.problem(graph)
        if problem.unselected().obstacle():
            hedge = find_hedge(graph, problem.unselected())
            sentence = f"The graph does not determine {self.effect}. {hedge.sentence}"
            return Identification(sentence, hedge.witness, hedge=hedge)
        if graph.selected and problem.obstacle():
            return self._despite_selection(problem)
        if not (self.given or graph.selected):
            for door in front_door_sets(graph, self.question.exposures, self.question.outcomes):
                sentence = f"The front-door formula gives {self.effect}. {door.sentence}"
                return Identification(sentence, door.witness, door.equation, "front door")
        return self._by_formula(derive(graph, problem, problem.y & self.given))

    def in_class(self) -> Identification:
        """Where all the diagrams that a CPDAG, MAG or PAG stands for agree, ask one of them."""
        question, graph = self.question, self.question.graph
        kind = KINDS[graph.kind]
        if graph.kind != "cpdag":
            lines = [edge for edge in graph.edges if edge.symbol in ("---", "--o")]
            if lines or graph.selected:
                sign = lines[0] if lines else listed(graph.selected)
                return self._unknown(
                    f"The cases were selected ({sign}), and {kind.noun} does not say what that "
                    "changed. Draw the selection in a DAG to find out.",
                    Witness.of(graph.selected, lines),
                )
        if not graph.selected and (plain := self._by_adjustment()):
            return plain
        if dispute := self._dispute():
            if not self.given_precedes:
                return self._unknown(dispute.sentence, dispute.witness)
            sentence = f"The {kind.title} does not determine {self.effect}. {dispute.sentence}"
            return Identification(sentence, dispute.witness)
        if wrong := faults(graph):
            reason = f"This is not a true {kind.title}. {wrong[0].sentence}"
            return self._unknown(reason, wrong[0].witness)
        member = graph.replace(edges=graph.member_edges, kind="admg")
        answer = replace(self, question=replace(question, graph=member)).in_diagram()
        drawn = [e for a, _, b in answer.witness.edges for e in graph.edges_between(a, b)]
        return replace(answer, witness=Witness.of(answer.witness.nodes, drawn))

    def _dispute(self) -> Statement | None:
        joint = replace(self.question, y=self.question.y | self.given)
        if edge := joint.undecided:
            doubt = (
                f"may come with a hidden common cause of {edge.a} and {edge.b}"
                if edge.symbol == "-->"
                else f"leaves open whether {edge.a} causes {edge.b}"
            )
            return Statement(
                f"{edge} {doubt}, and the effect depends on it.", Witness.of((), [edge])
            )
        if joint.graph.kind == "cpdag" or not (nodes := disputed(joint)):
            return None
        part = joint.graph.subgraph(joint.names(nodes))
        return Statement(
            f"It allows hidden causes among {joint.say(nodes)} that nothing measured tells apart "
            "from the effect.",
            Witness.of(part.nodes, part.edges),
        )

    def _by_adjustment(self) -> Identification | None:
        """Under selection, the result is the effect among the selected."""
        question, names = self.question, self.question.names
        if not self.given_precedes:
            return None
        y, given, among = question.outcomes, names(self.given), names(question.selected)
        if not question.causal:
            return Identification(
                f"No causal path leads from {question.say(question.x)} to "
                f"{question.say(question.y)}, so there is no effect.",
                Witness(),
                self._equation(Probability(y, given, among=among)),
                "no effect",
            )
        question = replace(question, options=replace(question.options, include=frozenset(given)))
        if not question.adjustable or (cut := question.cuts().cheapest()) is None:
            return None
        z = names(cut & ~question.forced)
        formula: Formula = Probability(y, question.exposures + z + given, among=among)
        sentence = f"The plain association gives {self.effect}: nothing confounds it."
        if z:
            formula = Sum(z, Product((formula, Probability(z, given, among=among))))
            sentence = f"Adjusting for {listed(z)} gives {self.effect}."
        return Identification(sentence, Witness.of(z), self._equation(formula), "adjustment")

    def _by_formula(self, formula: Formula) -> Identification:
        question = self.question
        asked = question.names(question.x | question.y | self.given)
        used = formula.variables.difference(asked)
        sentence = f"The graph determines {self.effect}"
        if question.selected:
            sentence += " in the whole population, although only selected cases are seen"
        sentence += f". The formula also uses {listed(used)}." if used else "."
        if extra := formula.free.difference(asked):
            sentence += f" Any value of {listed(extra)} gives the same result."
        return Identification(sentence, Witness.of(used), self._equation(formula), "general")

    def _despite_selection(self, problem: Problem) -> Identification:
        question, graph = self.question, self.question.graph
        bits, selected = graph.bits, question.selected
        formula = None if bits.ancestors(selected) & question.x else self._among_selected()
        if formula is not None:
            cut = _set(bits, question.x)
            if not connect(cut, selected, question.y, question.x | self.given).nodes & question.y:
                return self._by_formula(formula)  # The selected respond as everyone does.
        obstacle = selection_obstacle(graph, problem)
        answer = self._unknown(obstacle.sentence, obstacle.witness)
        # The method is known to be complete for this case alone (Correa, Tian & Bareinboim 2019).
        if not (self.given or step(bits.children, selected)):
            sentence = f"Selected cases do not determine {self.effect} in the whole population."
            answer = Identification(f"{sentence} {obstacle}", obstacle.witness)
        if formula is None:
            return answer
        return replace(
            answer,
            sentence=f"{answer.sentence} The effect among the selected alone is determined.",
            among_selected=self._equation(formula, question.names(selected)),
        )

    def _among_selected(self) -> Formula | None:
        """Selection acts on the selected like one hidden cause of all that leads to it."""
        if plain := self._by_adjustment():
            return plain.formula
        graph, selected = self.question.graph, self.question.selected
        above = graph.bits.ancestors(selected)
        tied = graph.bits.names((above | step(graph.bits.siblings, above)) & ~selected)
        edges = [edge for edge in graph.edges if graph.selected.isdisjoint((edge.a, edge.b))]
        stand_in = graph.replace(
            edges=[*edges, *((min(graph.selected), "-->", name) for name in tied)],
            latent=graph.latent | graph.selected,
            selected=(),
        )
        problem = self.problem(stand_in)
        return None if problem.obstacle() else derive(graph, problem, problem.y & self.given)

    def _equation(self, formula: Formula, among: tuple[str, ...] = ()) -> Equation:
        question = self.question
        given = question.names(self.given)
        return Equation(Probability(question.outcomes, given, question.exposures, among), formula)

    def _unknown(self, reason: str, witness: Witness) -> Identification:
        sentence = f"No formula was found for {self.effect}, though one may exist. {reason}"
        return Identification(sentence, witness, settled=False)


def _set(graph: BitGraph, x: int) -> BitGraph:
    """Return the graph after an intervention on `x`: no edge points at it."""
    apart = [0 if x >> node & 1 else others & ~x for node, others in enumerate(graph.siblings)]
    return replace(graph.without_arrows(graph.everything, x), siblings=apart)
