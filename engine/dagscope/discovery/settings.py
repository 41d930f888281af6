"""Everything that decides the result of a search, the data aside."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dagscope.data.choices import TESTS, Option, require_alpha, require_option
from dagscope.discovery.knowledge import Knowledge
from dagscope.errors import QueryError

METHODS = {
    "guided": Option("Guided", "A score search, then targeted tests. The most accurate."),
    "classic": Option("Classic FCI", "Complete FCI, by independence tests alone."),
    "fci+": Option("FCI+", "As complete as classic FCI, with far fewer tests."),
    "rfci": Option("RFCI", "Quick; it may keep an edge that FCI would remove."),
    "pc": Option("PC", "For contrast: it assumes that no common cause is hidden."),
}
COLLIDER_RULES = {
    "standard": Option("Standard", "Trusts the set that removed the edge."),
    "conservative": Option("Conservative", "Decides only if all separating sets agree."),
    "majority": Option("Majority", "Follows most of the separating sets."),
    "max-p": Option("Max-p", "Follows the separating set with the largest p-value."),
}
MAX_RESAMPLES = 10_000


@dataclass(frozen=True)
class Settings:
    """Raises `QueryError` for a value out of range."""

    method: str = "guided"
    alpha: float = 0.01  # A p-value above it counts as independence.
    penalty: float = 1.0  # Scales what an edge costs in the guided search: larger is sparser.
    test: str = "auto"
    depth: int | None = None  # The most variables that a test may be given.
    collider_rule: str = "majority"
    selection: bool = True  # May the sample be selected by something that its variables cause?
    resamples: int = 0
    knowledge: Knowledge = field(default_factory=Knowledge)

    def __post_init__(self) -> None:
        require_option(self.method, METHODS, "method")
        require_option(self.test, TESTS, "test")
        require_option(self.collider_rule, COLLIDER_RULES, "collider rule")
        require_alpha(self.alpha)
        if not 0 < self.penalty < float("inf"):
            raise QueryError(f"The penalty must be a number above 0; it is {self.penalty}.")
        if self.depth is not None and (self.depth < 0 or self.depth % 1):
            raise QueryError(f"The depth must be a whole number, 0 or more; it is {self.depth}.")
        if not 0 <= self.resamples <= MAX_RESAMPLES or self.resamples % 1:
            raise QueryError(
                f"There may be 0 to {MAX_RESAMPLES:,} resamples, not {self.resamples:,}."
            )

    def renamed(self, new_names: Mapping[str, str]) -> "Settings":
        return replace(self, knowledge=self.knowledge.renamed(new_names))
