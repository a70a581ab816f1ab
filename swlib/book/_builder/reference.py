"""The Sphinx extension for the API reference: an index of each package, and links for types."""

import builtins
import importlib
import sys
from typing import Any, Literal, TypeAliasType, get_args, get_origin

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.ext.autosummary import Autosummary
from sphinx.util.nodes import make_refnode
from sphinx.util.typing import stringify_annotation

_PYTHON = "https://docs.python.org/3/library/"
# Intersphinx would download an inventory from each of these sites during the build.
_URL_TEMPLATES = frozendict(
    {
        "collections.abc.": _PYTHON + "collections.abc.html#{}",
        "os.": _PYTHON + "os.html#{}",
        "pathlib.": _PYTHON + "pathlib.html#{}",
        "typing.": _PYTHON + "typing.html#{}",
        "numpy.random.Generator": "https://numpy.org/doc/stable/reference/random/generator.html",
        "numpy.typing.": "https://numpy.org/doc/stable/reference/typing.html#{}",
        "numpy.": "https://numpy.org/doc/stable/reference/generated/{}.html",
        "pandas.": "https://pandas.pydata.org/docs/reference/api/{}.html",
        "scipy.": "https://docs.scipy.org/doc/scipy/reference/generated/{}.html",
        "matplotlib.": "https://matplotlib.org/stable/api/_as_gen/{}.html",
        "networkx.": "https://networkx.org/documentation/stable/reference/classes/index.html",
    }
)
_EXTERNAL_ALIASES = frozendict(
    ArrayLike="numpy.typing.ArrayLike", DTypeLike="numpy.typing.DTypeLike"
)


class PackageIndex(Autosummary):
    """A table of the current module's public functions and classes, each with its summary.

    The directive's content lists any names that `__all__` omits.
    """

    content: StringList

    def run(self) -> list[nodes.Node]:
        module = importlib.import_module(self.env.ref_context["py:module"])
        names = [name for name in module.__all__ if callable(getattr(module, name))]
        self.content = StringList(sorted([*names, *self.content], key=str.lower))
        self.options["nosignatures"] = None
        return super().run()


def _find_alias(name: str) -> TypeAliasType | None:
    """Return swlib's `type` alias of this name; autodoc gives the name without its module."""
    modules = (module for key, module in list(sys.modules.items()) if key.startswith("swlib."))
    candidates = (vars(module).get(name) for module in modules)
    return next((alias for alias in candidates if isinstance(alias, TypeAliasType)), None)


def _format_alias(value: Any) -> str:
    if isinstance(value, TypeAliasType):
        return _format_alias(value.__value__)
    if get_origin(value) is Literal:
        return " | ".join(map(repr, get_args(value)))
    return stringify_annotation(value, "smart").replace("~", "")


def _resolve_type(
    app: Sphinx, env: BuildEnvironment, reference: pending_xref, content: nodes.Element
) -> nodes.Element | None:
    """Link a type that Sphinx cannot resolve. Any other stays a warning."""
    if reference["refdomain"] != "py":
        return None
    target = reference["reftarget"]
    target = _EXTERNAL_ALIASES.get(target, target)
    name = target.rpartition(".")[2]
    entry = env.domaindata["py"]["objects"].get(f"swlib.{name}")
    if entry and entry.objtype == "type":
        return make_refnode(app.builder, reference["refdoc"], entry.docname, entry.node_id, content)
    if isinstance(getattr(builtins, target, None), type) or target == "None":
        return content
    for prefix, template in _URL_TEMPLATES.items():
        if target.startswith(prefix):
            return nodes.reference("", "", content, refuri=template.format(target))
    if alias := _find_alias(name):
        return nodes.literal("", _format_alias(alias))
    return None


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx.ext.autosummary")
    app.add_directive("package-index", PackageIndex)
    app.connect("missing-reference", _resolve_type)
    return {"parallel_read_safe": True}
