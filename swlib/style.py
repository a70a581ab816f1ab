"""The one figure style. Its colours stay apart for readers with colour blindness."""

lazy import matplotlib
lazy from cycler import cycler

REGULAR = "#0072B2"
SMALL_WORLD = "#D55E00"
RANDOM = "#009E73"
WIRING = {"regular": REGULAR, "small-world": SMALL_WORLD, "random": RANDOM}

PUBLISHED = "#111111"
MUTED = "#858585"
# For series that are not kinds of wiring, so that the three colours above keep their meaning.
SERIES = ("#5B3F9E", "#C48A00", "#CC5C9C", "#3A9FD8", "#7A5238", "#858585")

# In inches: two panels fill the page, and one fills a phone with its text still legible.
PANEL = (3.7, 3.0)


def use() -> None:
    """Apply the style to Matplotlib and seaborn."""
    matplotlib.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=SERIES),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 10,
            "errorbar.capsize": 2,
            "figure.constrained_layout.use": True,
            "figure.figsize": PANEL,
            "font.size": 9.5,
            "legend.fontsize": 8.5,
            "legend.frameon": False,
            "lines.linewidth": 1.5,
            "lines.markersize": 4,
            "savefig.dpi": 180,  # for the parts of an SVG that are rasterised
            "savefig.transparent": True,
            "svg.hashsalt": "swlib",  # the same figure gives the same file
        }
    )
