"""What has been observed of a model's variables, and which have been set from outside."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dagscope.models.model import BayesianNetwork, Model, Setting, Settings
from dagscope.prose import as_typed


@dataclass(frozen=True)
class Scenario:
    """With `population`, selected variables are not held at the state that lets a case in."""

    observed: Mapping[str, str | float] = field(default_factory=dict)
    do: Mapping[str, str | float] = field(default_factory=dict)
    population: bool = False

    def holding(self, name: str, setting: Setting, by_force: bool = False) -> "Scenario":
        """Return it with `name` observed, or set `by_force`, in place of how it was held."""
        free = self.without(name)
        if by_force:
            return replace(free, do={**free.do, name: setting})
        return replace(free, observed={**free.observed, name: setting})

    def without(self, name: str) -> "Scenario":
        observed, do = ({n: s for n, s in part.items() if n != name} for part in self._parts)
        return replace(self, observed=observed, do=do)

    def within(self, model: Model) -> "Scenario":
        """Drop what an edit has taken from the model: a variable, a state, or the arrows."""

        def kept(settings: Settings) -> Settings:
            return {
                name: setting
                for name, setting in settings.items()
                if (states := model.states.get(name)) is not None
                and (setting in states if isinstance(setting, str) else not states)
            }

        do = kept(self.do) if isinstance(model, BayesianNetwork) else {}
        return replace(self, observed=kept(self.observed), do=do)

    def renamed(self, new_names: Mapping[str, str]) -> "Scenario":
        taken = set(new_names.values()).difference(new_names)
        observed, do = (
            {new_names.get(n, n): s for n, s in part.items() if n not in taken}
            for part in self._parts
        )
        return replace(self, observed=observed, do=do)

    @property
    def _parts(self) -> tuple[Settings, Settings]:
        return self.observed, self.do


def spoken(name: str, setting: Setting, by_force: bool = False) -> str:
    """Return "Rain = yes", or "do(Dose = 2.5)"."""
    words = f"{name} = {setting if isinstance(setting, str) else as_typed(setting)}"
    return f"do({words})" if by_force else words
