"""The options of `read_graph`."""

from dataclasses import dataclass
from typing import Literal, get_args

from swlib._core.validation import check_option
from swlib.graphs.weights import MergeRule, MissingPolicy

type Layout = Literal["edges", "matrix"]
type DecimalMark = Literal[".", ","]
type Format = Literal[
    "table", "xlsx", "graphml", "gexf", "gml", "pajek", "mtx", "mat", "numpy",
    "json", "sif", "ucinet", "dimacs", "adjlist",
]  # fmt: skip

FORMATS: tuple[Format, ...] = get_args(Format.__value__)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The validated keyword arguments of `read_graph`."""

    directed: bool | None
    layout: Layout | None
    header: bool | None
    ends: tuple[str | int, str | int] | None
    weight_from: str | int | None
    matrix: str | None
    relations: tuple[str, ...]
    delimiter: str | None
    decimal: DecimalMark | None
    encoding: str
    missing: MissingPolicy
    repeated: MergeRule

    def __post_init__(self) -> None:
        check_option("missing", self.missing, get_args(MissingPolicy.__value__))
        check_option("repeated", self.repeated, get_args(MergeRule.__value__))
        if self.layout is not None:
            check_option("layout", self.layout, get_args(Layout.__value__))
        if self.decimal is not None:
            check_option("decimal", self.decimal, get_args(DecimalMark.__value__))
        for name in ("directed", "header"):
            if getattr(self, name) not in (None, True, False):
                raise ValueError(f"{name} must be True, False or None, got {getattr(self, name)!r}")
        if self.ends is not None and (isinstance(self.ends, str) or len(self.ends) != 2):
            raise ValueError(f"ends must name two columns, got {self.ends!r}")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise ValueError(
                "delimiter must be one character other than a quote or a newline, "
                f"got {self.delimiter!r}"
            )
