"""A lab's settings: each is declared once, as a typed field that carries its Param parameter."""

from dataclasses import Field, dataclass, field, fields
from typing import Any

import param


def declare_setting(parameter: param.Parameter) -> Any:
    """A field of a `Settings` class, from which the lab gets a parameter of the same name."""
    return field(metadata={"parameter": parameter})


@dataclass(frozen=True, kw_only=True, eq=False)
class Settings:
    """An immutable snapshot of a lab's parameters, which worker threads can read safely."""

    @classmethod
    def get_declared_fields(cls) -> list[Field]:
        """The fields that `declare_setting` made."""
        return [each for each in fields(cls) if "parameter" in each.metadata]

    def get_idle_controls(self) -> set[str]:
        """The settings that have no effect. Controls and reports omit them."""
        return set()

    def get_values_in_force(self) -> dict[str, Any]:
        idle = self.get_idle_controls()
        names = [each.name for each in self.get_declared_fields() if each.name not in idle]
        return {name: getattr(self, name) for name in names}

    def get_data_notes(self) -> list[str]:
        """Notes on how the input was read and prepared."""
        return []

    def generate_data_code(self) -> list[str]:
        """Lines of Python that load and prepare the input."""
        return []
