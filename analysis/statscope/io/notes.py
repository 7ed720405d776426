"""The record of what a reader decided."""

from dataclasses import dataclass, field


class ReadingWarning(UserWarning):
    """A heuristic dropped or merged rows, rescaled values, or guessed how labels are spelt."""


@dataclass
class ReadingLog:
    """``warnings`` are those of the ``notes`` that `read_table` passes on."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add_note(self, note: str, *, is_warning: bool = False) -> None:
        self.notes.append(note)
        if is_warning:
            self.warnings.append(note)
