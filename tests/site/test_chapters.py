"""Every chapter, executed at quick scale and held to the book's rules."""

import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from swlib.book._builder.execute import read_chapter
from swlib.book._builder.runner import find_chapters

pytestmark = pytest.mark.slow

CHAPTERS = find_chapters(Path(__file__).parents[2])


def test_cells_pass_ruff(python, root, tmp_path):
    for source in CHAPTERS:
        nbformat.write(read_chapter(source), tmp_path / f"{source.stem}.ipynb")
    assert len(list(tmp_path.iterdir())) == len(CHAPTERS), "two chapters share a name"
    for command in (["check"], ["format", "--diff"]):
        python("-m", "ruff", *command, "--config", root / "pyproject.toml", tmp_path)


@pytest.mark.parametrize("source", CHAPTERS, ids=lambda source: source.stem)
def test_page(source, quick_site, root):
    page = source.relative_to(root)
    html = (quick_site / page.with_suffix(".html")).read_text("utf-8")
    published = (quick_site / "_sources" / page.with_suffix(".ipynb")).read_text("utf-8")
    cells = json.loads(published)["cells"]
    assert sum("parameters" in cell["metadata"]["tags"] for cell in cells) == 1
    assert "Quick build" in html
    assert "np.float64(" not in html
    assert str(root) not in published
    for cell in cells:
        outputs = [str(output.get("data")) for output in cell.get("outputs", ())]
        assert not any("image/png': " in output for output in outputs), "use show()"
        if figure_count := sum('class="panels"' in output for output in outputs):
            assert figure_count == 1
            assert cell["metadata"]["mystnb"]["figure"].keys() >= {"name", "caption"}


def test_quick_claims_are_not_run_and_link_to_their_cards(quick_site):
    claims = json.loads((quick_site / "claims.json").read_text("utf-8"))
    scorecard = (quick_site / "chapters" / "scorecard.html").read_text("utf-8")
    assert {claim["verdict"] for claim in claims} == {"not run"}
    assert len(re.findall('href="[^"]*#claim-', scorecard)) == 2 * len(claims)
    for claim in claims:
        page, anchor = claim["page"].split("#")
        assert f'id="{anchor}"' in (quick_site / page).read_text("utf-8")


def test_no_internal_link_is_broken(quick_site):
    files = [file for file in quick_site.rglob("*.html") if "_static" not in file.parts]
    pages = {file: BeautifulSoup(file.read_bytes(), "html.parser") for file in files}
    anchors = {file: {tag["id"] for tag in page.find_all(id=True)} for file, page in pages.items()}
    broken = set()
    for file, page in pages.items():
        for tag in page.find_all(["a", "link", "script", "img"]):
            url = urlsplit(tag.get("href") or tag.get("src") or "")
            target = (file.parent / unquote(url.path)).resolve() if url.path else file
            is_dangling = url.fragment and unquote(url.fragment) not in anchors.get(target, ())
            if not url.scheme and (is_dangling or not target.exists()):
                broken.add(f"{file.name}: {url.geturl()}")
    assert not broken


def test_a_downloaded_notebook_runs(quick_site, python, tmp_path):
    (notebook,) = quick_site.glob("_sources/**/real-networks.ipynb")
    python("-m", "papermill", notebook, tmp_path / "rerun.ipynb", IPYTHONDIR=tmp_path)
    assert "claim-table-celegans" in (tmp_path / "rerun.ipynb").read_text("utf-8")
