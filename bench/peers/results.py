"""The JSON file of results: a row for each case and number of threads."""

import json
from dataclasses import dataclass
from pathlib import Path

from .cases import BenchmarkError, Case
from .entries import Entry

ENTRY_FIELDS = ("peer", "variant", "status", "seconds", "detail", "steps")


@dataclass
class Row:
    label: str
    kernel: str
    size_class: str
    sizes: dict[str, int]
    relaxed: bool
    builtin: bool
    threads: int
    entries: list[Entry]

    @classmethod
    def of(cls, case: Case, threads: int, entries: list[Entry]) -> "Row":
        builtin = case.is_builtin
        return cls(
            case.label, case.name, case.size_class, dict(case.sizes), case.relaxed, builtin, threads, entries
        )

    def best(self, *peers: str) -> Entry | None:
        """The fastest entry of those peers that is right."""
        timed = [entry for entry in self.entries if entry.peer in peers and entry.seconds is not None]
        return min(timed, key=lambda entry: entry.seconds or 0, default=None)

    def seconds(self, *peers: str) -> float | None:
        return entry.seconds if (entry := self.best(*peers)) else None

    def speedup(self, peer: str, *over: str) -> float | None:
        own, other = self.seconds(peer), self.seconds(*over)
        return other / own if own and other else None


class Results:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: dict[tuple[str, bool, int], Row] = {}
        try:
            for fields in json.loads(path.read_text()) if path.exists() else []:
                row = Row(**fields | {"entries": [Entry(**entry) for entry in fields["entries"]]})
                self.rows[row.label, row.builtin, row.threads] = row
        except (ValueError, TypeError, KeyError) as error:
            raise BenchmarkError(f"{path} is not a file of results: {error}") from error

    def row_of(self, case: Case, threads: int) -> Row | None:
        return self.rows.get((case.label, case.is_builtin, threads))

    def add(self, row: Row) -> None:
        self.rows[row.label, row.builtin, row.threads] = row
        rows = [
            vars(it)
            | {"entries": [{key: getattr(entry, key) for key in ENTRY_FIELDS} for entry in it.entries]}
            for it in self.rows.values()
        ]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = self.path.with_suffix(".part")
        unfinished.write_text(json.dumps(rows, indent=1))
        unfinished.replace(self.path)
