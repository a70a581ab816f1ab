"""A chapter's scale, seeds, claims and glued results."""

import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Literal, get_args

import numpy as np
from IPython.display import display

from swlib import style
from swlib._core.validation import check_integer, check_option
from swlib.book.claims import METADATA_KEY, Basis, Claim
from swlib.book.evidence import Verdict, combine_case_verdicts

type Scale = Literal["quick", "default", "full"]

SCALES = get_args(Scale.__value__)
_GLUE_PREFIX = "application/papermill.record/"
_HYPHEN_AS_MINUS = re.compile(r"(?<![\w)%-])-(?=\d)")


def format_minus_signs(text: str) -> str:
    """Return `text` with U+2212 in place of the hyphen before each negative number."""
    return _HYPHEN_AS_MINUS.sub("−", text)


def quote(**texts: str) -> None:
    """Make formatted results available to the prose, through MyST's `glue:text` role.

    Parameters
    ----------
    **texts
        The text for each glue key.

    Raises
    ------
    TypeError
        If a value is not a string.

    Examples
    --------
    >>> from swlib.book import quote
    >>> quote(clustering=f"{2 / 3:.2f}")  # doctest: +ELLIPSIS
    {...0.67...}
    """
    for name, text in texts.items():
        # An unformatted number would be rendered as np.float64(0.30000000000000004).
        if not isinstance(text, str):
            raise TypeError(f"{name} must be a formatted string, got {text!r}")
        metadata = {"scrapbook": {"name": name, "mime_prefix": _GLUE_PREFIX}}
        data = {_GLUE_PREFIX + "text/plain": repr(format_minus_signs(text))}
        display(data, raw=True, metadata=metadata)


class Chapter:
    """The settings of one run of a chapter. The constructor applies the figure style.

    Parameters
    ----------
    scale
        "quick", "default" or "full".
    seed
        The root seed, an integer >= 0, from which each experiment's seed is derived.

    Attributes
    ----------
    scale
        The scale of this run.

    Raises
    ------
    ValueError
        If `scale` is unknown or `seed` is not an integer >= 0.

    Examples
    --------
    >>> from swlib.book import Chapter
    >>> Chapter("quick", seed=0).scale
    'quick'
    """

    def __init__(self, scale: Scale, seed: int) -> None:
        self.scale = check_option("SCALE", scale, SCALES)
        self._seed = check_integer("SEED", seed)
        style.use()

    def size[T](self, default: T, *, quick: T | None = None, full: T | None = None) -> T:
        """Select a value by the scale of this run.

        Parameters
        ----------
        default
            The value at the default scale, and at a scale whose value is None.
        quick, full
            The values at the other scales.

        Returns
        -------
        object
            The selected value.

        Examples
        --------
        >>> from swlib.book import Chapter
        >>> Chapter("quick", seed=0).size(20, quick=2)
        2
        """
        override = {"quick": quick, "full": full}.get(self.scale)
        return default if override is None else override

    def seed(self, experiment: str) -> int:
        """Derive the seed of an experiment from the root seed and the experiment's name.

        Parameters
        ----------
        experiment
            The name. Adding other experiments does not change its seed.

        Returns
        -------
        int
            A 32-bit seed.

        Examples
        --------
        >>> from swlib.book import Chapter
        >>> chapter = Chapter("default", seed=0)
        >>> chapter.seed("rings") == chapter.seed("rings") != chapter.seed("nulls")
        True
        """
        sequence = np.random.SeedSequence([self._seed, zlib.crc32(experiment.encode())])
        return int(sequence.generate_state(1)[0])

    def claim(
        self,
        id: str,
        *,
        statement: str,
        published: str,
        criterion: str,
        measured: str,
        verdict: Verdict | Mapping[str, tuple[Verdict, str]],
        basis: Basis,
        prose_fits: Verdict | Iterable[Verdict],
    ) -> None:
        """Display a claim's card and record the claim for the scorecard.

        All texts are plain, without Markdown or maths. At quick scale the verdict is "not run".

        Parameters
        ----------
        id
            The claim's identifier, unique in the book.
        statement
            The claim, in one sentence.
        published
            The result that the source reports.
        criterion
            The test that decides the verdict.
        measured
            The result of this run, with its interval and run count.
        verdict
            The verdict computed from the results, or a mapping from the name of each case to
            its verdict and measured text. If some cases hold and some fail, it is "partly".
        basis
            "as published", "reconstructed", "stand-in data", "model only" or "new".
        prose_fits
            The verdicts for which the chapter's prose is true.

        Raises
        ------
        ValueError
            If `basis` or a verdict is unknown.

        Examples
        --------
        >>> from swlib.book import Chapter, proportion
        >>> heads = proportion(507, 1000)
        >>> Chapter("default", seed=0).claim(
        ...     "fair-coin",
        ...     statement="The coin is fair",
        ...     published="50% heads",
        ...     criterion="Within 10% of the published value",
        ...     measured=f"{heads:.1%} (1,000 tosses)",
        ...     verdict=heads.near(0.5, 0.1),
        ...     basis="new",
        ...     prose_fits="holds",
        ... )  # doctest: +ELLIPSIS
        {...id="claim-fair-coin"...verdict-holds...}
        """
        cases = []
        if isinstance(verdict, Mapping):
            cases = [
                [name, case_verdict, format_minus_signs(text)]
                for name, (case_verdict, text) in verdict.items()
            ]
            verdict = combine_case_verdicts(case_verdict for case_verdict, _ in verdict.values())
        if self.scale == "quick":
            verdict, cases = "not run", []
            measured = "This is a quick build, too small to judge. `make book` runs the test."
        expected: list[str] = [prose_fits] if isinstance(prose_fits, str) else list(prose_fits)
        measured = format_minus_signs(measured)
        claim = Claim(
            id, statement, published, criterion, measured, verdict, basis, expected, cases
        )
        display(
            {"text/html": claim.render_card()}, raw=True, metadata={METADATA_KEY: asdict(claim)}
        )
