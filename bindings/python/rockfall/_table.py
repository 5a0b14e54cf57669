"""A small table, for the rows of probes and of sweeps."""

import csv
import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ._arguments import FilePath

_SHOWN_ROWS = 30


class Table:
    """Rows with named columns. `table["name"]` is a column as an array, and `table[0]` a row as a dict.

    `pandas.DataFrame(table.rows)` makes a data frame of it.
    """

    def __init__(self, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
        self.columns = list(columns)
        self.rows = [{name: row.get(name) for name in self.columns} for row in rows]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.columns, self.rows) == (other.columns, other.rows)

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]: ...

    @overload
    def __getitem__(self, key: int) -> dict[str, Any]: ...

    def __getitem__(self, key: str | int) -> NDArray[Any] | dict[str, Any]:
        """In a column of numbers, an empty cell is NaN."""
        if not isinstance(key, str):
            return self.rows[key]
        if key not in self.columns:
            raise KeyError(f"there is no column `{key}`; the table has {', '.join(self.columns)}")
        cells = [row[key] for row in self.rows]
        present = [cell for cell in cells if cell is not None]
        if present and all(isinstance(cell, int | float) for cell in present):
            return np.array([np.nan if cell is None else cell for cell in cells])
        return np.fromiter(cells, dtype=object, count=len(cells))

    def to_csv(self, path: FilePath) -> None:
        """Writes a CSV file. Text that a spreadsheet would take for a formula gets a `'` before it."""

        def as_text(cell: object) -> object:
            return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

        with open(path, "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(map(as_text, line) for line in [self.columns, *map(dict.values, self.rows)])

    def _shown(self) -> list[list[str]]:
        def shown(cell: object) -> str:
            return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)

        lines = [self.columns, *([shown(cell) for cell in row.values()] for row in self.rows[:_SHOWN_ROWS])]
        return lines + [["…"] * len(self.columns)] * (len(self) > _SHOWN_ROWS)

    def __repr__(self) -> str:
        lines = self._shown()
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)

    def _repr_html_(self) -> str:
        lines = [[html.escape(cell) for cell in line] for line in self._shown()]
        head, *body = (
            "".join(f"<t{tag}>{cell}</t{tag}>" for cell in line)
            for line, tag in zip(lines, "h" + "d" * len(lines), strict=False)
        )
        return f"<table><tr>{'</tr><tr>'.join([head, *body])}</tr></table>"
