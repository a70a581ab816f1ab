import json
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest
from numba.core import event

import swlib as sw
from swlib.cli import report as report_command
from swlib.cli.main import main

# The structure of a page from swlib 0.1.0.
RELEASED_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<title>Is club.csv a small world?</title>
</head>
<body class="swlib-report">
<h1>Is club.csv a small world?</h1>
</body>
</html>
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "club.csv"
    nx.to_pandas_edgelist(nx.karate_club_graph()).to_csv(path, index=False)
    return path


@pytest.fixture
def run(capsys):
    def run(*arguments):
        try:
            status = main(["report", *map(str, arguments)])
        except SystemExit as exit_signal:
            status = exit_signal.code
        out, err = capsys.readouterr()
        return status, out, [line for line in err.splitlines() if "compiling" not in line]

    return run


def parse_strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_text_output_shows_flags(run, file):
    status, out, err = run(file)
    assert (status, err) == (0, [])
    assert out.startswith("Verdict: small-world\n")
    assert "--weights strength" in " ".join(out.split())
    assert "`" not in out


def test_json_equals_to_dict(run, file):
    result = parse_strict_json(
        run(file, "--json", "--nulls", 19, "--seed", 3, "--weights", "strength")[1]
    )
    expected = sw.small_world(nx.karate_club_graph(), 19, 3, weights="strength").to_dict()
    assert result | {"notes": []} == expected | {"notes": []}
    assert (result["format_version"], result["nodes"], result["edges"]) == (2, 34, 78)
    measures = ["clustering", "path_length", "global_efficiency", "local_efficiency"]
    for key in [*measures, "sigma", "omega", "swi", "swp", "swp_gnm"]:
        assert isinstance(result[key], float)


def test_json_encodes_non_finite_values_as_null(run, file):
    file.write_text("0 1\n1 2\n3 4\n")
    result = parse_strict_json(run(file, "--json")[1])
    assert (result["sigma"], result["verdict"], result["global_efficiency"]) == (
        None,
        "undefined",
        0.35,
    )


def test_direction_and_merge_rule_are_passed_to_read_graph(run, file):
    file.write_text("from,to,km\na,b,2\nb,a,4\nb,c,1\nc,a,9\n")
    result = parse_strict_json(run(file, "--json", "--directed")[1])
    assert (result["edges"], result["directed"]) == (4, True)
    assert (
        parse_strict_json(run(file, "--json", "--undirected", "--weights", "length")[1])[
            "path_length"
        ]
        == 2
    )


@pytest.mark.parametrize("densities", [["0.12", "0.05"], ["0.05,0.12"], ["5%", "--density", ".12"]])
def test_several_densities_give_a_sorted_sweep(run, file, densities):
    sweep = parse_strict_json(run("--json", "--nulls", 5, "--density", *densities, file)[1])[
        "sweep"
    ]
    assert [report["settings"]["density"] for report in sweep] == [0.05, 0.12]
    assert sweep[0]["edges"] < sweep[1]["edges"]


@pytest.mark.parametrize("extra", [[], ["--density", "0.05", "0.12"]])
def test_page_is_self_contained_and_escapes_labels(run, tmp_path, extra):
    file, page = tmp_path / "<b>.csv", tmp_path / "out.html"
    rows = (f"{a},{b},{w},x\n" for a, b, w in nx.karate_club_graph().edges(data="weight"))
    file.write_text("source,target,weight,<script>alert(1)</script>\n" + "".join(rows))
    status, out, _ = run(file, "--html", page, "--nulls", 19, *extra)
    html = page.read_text("utf-8")
    assert (status, "Verdict" in out) == (0, True)
    assert "&lt;script&gt;" in html
    assert not any(text in html for text in ("<script", "<b>", "http", "<link"))
    assert html.count('src="data:') == html.count("src=") >= 2
    assert "We compared both with 19 connected" in html


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (None, [], "No such file"),
        ("", [], "empty"),
        ("doctor,patient\nAna,Bo\nBo,Cy\n", [], "--header yes"),
        ("a,b,1\nb,c,-2\n", [], "--negative drop"),
        ("a,b,1\nb,c,inf\n", [], "--missing zero"),
        ("a x b\nb x c\nc x d\na x d\n", [], "--ends 1,3"),
        ("*Vertices 0\n", [], "no nodes"),
        ("a,b\nb,c\n", ["--density", "0.5"], "no weights"),
        ("a,b\nb,c\n", ["--density", "10"], "--density must"),
        ("a,b\nb,c\n", ["--nulls", "0"], "nulls must"),
        ("a,b\nb,c\n", ["--nulls", "many"], "--nulls"),
        ("a,b\nb,c\n", ["--directed", "--undirected"], "not allowed"),
        ("a,b\nb,c\n", ["--encoding", "runes"], "runes"),
    ],
)
def test_error_is_one_line_and_writes_no_output(run, tmp_path, content, arguments, message):
    file, page = tmp_path / "a.csv", tmp_path / "out.html"
    if content is not None:
        file.write_text(content)
    page.write_text(RELEASED_PAGE)
    status, out, (line,) = run(file, "--json", "--html", page, *arguments)
    assert (status > 0, out, page.read_text()) == (True, "", RELEASED_PAGE)
    assert message in line
    assert {path.name for path in tmp_path.iterdir()} <= {"a.csv", "out.html"}


def test_invalid_page_path_is_rejected(run, file, tmp_path):
    before = file.read_text()
    for page in (tmp_path, tmp_path / "missing" / "out.html", file):
        status, _, (line,) = run(file, "--html", page)
        assert (status, "cannot write" in line) == (1, True)
    assert file.read_text() == before


def test_interrupt_prints_no_traceback(run, file, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(report_command, "small_world", interrupt)
    assert run(file) == (130, "", ["swlib: interrupted"])


def test_compilation_notice_prints_once_and_tty_enables_progress(file, monkeypatch, capsys):
    def compile_twice(graph, progress, **_):
        assert progress
        for _ in range(2):
            event.start_event("numba:compile")
        return sw.small_world(graph, 1)

    monkeypatch.setattr(report_command, "small_world", compile_twice)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["report", str(file)]) == 0
    assert capsys.readouterr().err.count("compiling") == 1


@pytest.mark.parametrize("arguments", [["--help"], ["report", "--help"], ["--version"]])
def test_help_imports_no_slow_library(python, arguments):
    script = f"""
import contextlib, sys
from swlib.cli.main import main
with contextlib.suppress(SystemExit):
    main({arguments})
print({{'numba', 'pandas', 'scipy.sparse', 'networkx', 'matplotlib'}} & set(sys.modules))
"""
    first_line, *_, last_line = python("-c", script).splitlines()
    assert first_line.startswith(("usage: swlib", f"swlib {sw.__version__}"))
    assert last_line == "set()"


def test_missing_file_argument_is_a_usage_error(run):
    status, _, (line,) = run("--json")
    assert (status, "FILE" in line) == (2, True)


@pytest.mark.parametrize("name", ["other.csv", "other.html"])
@pytest.mark.parametrize(
    "content",
    [
        b"a,b\nb,c\n",
        b"\x93NUMPY\xff\x00",
        b'<!DOCTYPE html>\n<head>\n</head>\n<body>\n<div class="swlib-report"></div>',
        f"notes,{RELEASED_PAGE}".encode(),
    ],
)
def test_page_does_not_overwrite_other_files(run, file, tmp_path, name, content):
    target, symlink = tmp_path / name, tmp_path / "symlink.html"
    target.write_bytes(content)
    symlink.symlink_to(target)
    for path in (target, symlink):
        status, out, (line,) = run(file, "--html", path)
        assert (status, out, "is not an swlib report" in line) == (1, "", True)
        assert target.read_bytes() == content


def test_page_does_not_overwrite_a_file_created_during_the_analysis(run, file, monkeypatch):
    page = file.with_name("out.html")

    def create_file(graph, **_):
        page.write_text("data")
        return sw.small_world(graph, 1)

    monkeypatch.setattr(report_command, "small_world", create_file)
    assert (run(file, "--html", page)[0], page.read_text()) == (1, "data")


@pytest.mark.parametrize(("content", "mode"), [(RELEASED_PAGE, 0o600), ("", 0o664)])
def test_page_replaces_a_report_or_empty_file_and_keeps_its_mode(run, file, content, mode):
    page, symlink = file.with_name("out.html"), file.with_name("symlink.html")
    page.write_text(content)
    page.chmod(mode)
    symlink.symlink_to(page)
    for seed, path in enumerate((page, symlink)):
        assert run(file, "--html", path, "--nulls", 19, "--seed", seed)[0] == 0
        assert f"(seed {seed})" in page.read_text("utf-8")
        assert (stat.S_IMODE(page.stat().st_mode), symlink.is_symlink()) == (mode, True)


def test_page_can_be_written_to_a_pipe(run, file):
    pipe = file.with_name("pipe")
    os.mkfifo(pipe)
    # Holding the write end open keeps the reader from blocking if the command fails.
    with ThreadPoolExecutor() as pool:
        page = pool.submit(pipe.read_text, "utf-8")
        with pipe.open("w"):
            status = run(file, "--html", pipe, "--nulls", 19)[0]
    assert (status, pipe.is_fifo(), "<h2>Methods</h2>" in page.result()) == (0, True, True)


def test_missing_weights_are_in_the_methods_paragraph(run, file):
    file.write_text("source,target,weight\na,b,1\nb,c,2\nc,a,\nc,d,3\n")
    page = file.with_name("out.html")
    assert run(file, "--html", page, "--missing", "zero")[0] == 0
    methods = page.read_text("utf-8").partition("<h2>Methods</h2>")[2]
    assert "We read 1 missing or infinite weight as no link." in methods
    assert "We ignored the weights." in methods
    assert "--" not in methods


def test_label_that_resembles_an_option_is_not_rewritten(run, file):
    file.write_text("source,target,weight\n`exact=True`,b,-1\nb,c,2\n")
    assert "`exact=True`" in run(file)[2][0]
