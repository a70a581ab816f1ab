"""The record of a tested claim, and its card."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, get_args

from swlib._core.validation import check_option
from swlib.book.evidence import Verdict

type Basis = Literal["as published", "reconstructed", "stand-in data", "model only", "new"]

VERDICTS = get_args(Verdict.__value__)
_BASES = get_args(Basis.__value__)
METADATA_KEY = "swlib_claim"
_SYMBOLS = frozendict(zip(VERDICTS, "✓½✗?–", strict=True))


def _get_css_class(verdict: str) -> str:
    return f"verdict-{verdict.replace(' ', '-')}"


def badge(verdict: str) -> str:
    """Return the HTML label for `verdict`."""
    return f'<span class="verdict {_get_css_class(verdict)}">{verdict}</span>'


@dataclass(frozen=True)
class Claim:
    """The result of testing a claim, stored in the metadata of the card's cell output."""

    id: str
    statement: str
    published: str
    criterion: str
    measured: str
    verdict: Verdict
    basis: Basis
    prose_fits: list[str]
    cases: list[list[str]]  # name, verdict, measured

    def __post_init__(self) -> None:
        check_option("basis", self.basis, _BASES)
        for verdict in (self.verdict, *self.prose_fits, *(case[1] for case in self.cases)):
            check_option("verdict", verdict, VERDICTS)

    @property
    def anchor(self) -> str:
        """The HTML id of the card."""
        return f"claim-{self.id}"

    @property
    def contradicts_prose(self) -> bool:
        """Whether the claim was tested and its verdict is not in `prose_fits`."""
        return self.verdict not in (*self.prose_fits, "not run")

    def entry(self, page: str) -> dict[str, str]:
        """Return the entry in `claims.json`, for a card on `page`."""
        cases = (f"{name} ({verdict}): {text}" for name, verdict, text in self.cases)
        return {
            "id": self.id,
            "statement": self.statement,
            "page": f"{page}#{self.anchor}",
            "published": self.published,
            "measured": " | ".join([self.measured, *cases]),
            "criterion": self.criterion,
            "verdict": self.verdict,
            "basis": self.basis,
        }

    def tile(self, link: str) -> str:
        """Return the HTML tile that shows the verdict and points to `link`."""
        description = escape(f"{self.statement}: {self.verdict} ({self.basis})")
        return (
            f'<a class="tile {_get_css_class(self.verdict)}" href="{link}" title="{description}" '
            f'aria-label="{description}">{_SYMBOLS[self.verdict]}</a>'
        )

    def row(self, link: str) -> str:
        """Return the HTML row in the scorecard, which points to `link`."""
        statement = f'<a href="{link}">{escape(self.statement)}</a>'
        return f"<tr><td>{badge(self.verdict)}</td><td>{statement}</td><td>{self.basis}</td></tr>"

    def render_card(self) -> str:
        """Return the HTML card."""
        cases = "".join(
            f"<li>{badge(verdict)}<span><b>{escape(name)}:</b> {escape(text)}</span></li>"
            for name, verdict, text in self.cases
        )
        rows = {
            "Published": escape(self.published),
            "Criterion": escape(self.criterion),
            "Measured": escape(self.measured) + (f"<ul>{cases}</ul>" if cases else ""),
            "Basis": self.basis,
        }
        notice = (
            '<p class="claim-notice">The text of this page was written for the verdict '
            f"“{'” or “'.join(self.prose_fits)}”. This run gave “{self.verdict}”, "
            "so trust the card and the figures over the text.</p>"
        )
        return (
            f'<div class="claim" id="{escape(self.anchor)}">'
            f'<p class="claim-head">{badge(self.verdict)}<b>{escape(self.statement)}</b></p><dl>'
            + "".join(f"<dt>{name}</dt><dd>{text}</dd>" for name, text in rows.items())
            + f"</dl>{notice if self.contradicts_prose else ''}</div>"
        )


def claims_in(notebook: Mapping[str, Any]) -> Iterator[tuple[int, Claim]]:
    """Yield (cell index, claim) for each claim recorded in an executed `notebook`."""
    for index, cell in enumerate(notebook["cells"]):
        for output in cell.get("outputs", ()):
            if record := output.get("metadata", {}).get(METADATA_KEY):
                yield index, Claim(**record)
