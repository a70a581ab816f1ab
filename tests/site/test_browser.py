"""The built site in a real browser, served from a sub-path."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.slow

CHAPTER = "chapters/small-worlds/what-is-a-small-world.html"
PHONE = {"width": 375, "height": 740}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
TRACK_WIDTHS = """slider => Array.from({length: Number(slider.max) + 1}, (_, frame) => {
    slider.value = frame;
    slider.dispatchEvent(new Event("input"));
    return slider.offsetWidth;
})"""

expect.set_options(timeout=30_000)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def browser():
    names = os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        abort_test = pytest.fail if os.environ.get("CI") else pytest.skip
        abort_test("no Chromium on PATH; install it, or name the program in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture(scope="module")
def base_url(browser, quick_site):
    handler = partial(QuietHandler, directory=quick_site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{quick_site.name}/"
        server.shutdown()


@pytest.fixture
def page(browser, base_url):
    """A tab that fails its test on any console error or request to another host."""
    page, errors = browser.new_page(base_url=base_url), []

    def block_request(route):
        errors.append(f"request to {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith((base_url, "file:")), block_request)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(f"{page.url}: {error}"))
    yield page
    page.close()
    assert not errors


def test_every_page_typesets_its_maths_and_fits_a_phone(page, quick_site):
    page.set_viewport_size(PHONE)
    files = [*quick_site.glob("chapters/**/*.html"), *quick_site.glob("docs/*.html")]
    assert quick_site / CHAPTER in files
    for file in files:
        page.goto(file.relative_to(quick_site).as_posix())
        expect(page.locator("article .math:not(:has(mjx-container))"), file.name).to_have_count(0)
        expect(page.locator("[data-mjx-error]"), file.name).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], file.name
        broken = "[...document.images].filter(image => !image.naturalWidth || !image.alt).length"
        assert page.evaluate(broken) == 0, file.name
        for slider in page.locator(".movable input").all():
            assert len(set(slider.evaluate(TRACK_WIDTHS))) == 1, file.name


def test_search(page):
    page.goto("chapters/index.html")
    page.locator(".search-button__button:visible").first.click()
    page.locator("input[type=search]:visible").fill("clustering")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("What is a small world?")


def test_the_copy_button_drops_prompts_and_output(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("docs/api/swlib.html")
    example = page.locator("dl:has(> dt[id='swlib.small_world']) .doctest").first
    example.hover()
    example.locator("button.copybtn").click()
    lines = example.locator("pre").inner_text().splitlines()
    code = [line[4:] for line in lines if line.startswith((">>>", "..."))]
    assert 0 < len(code) < len(lines)
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == code


def test_the_reference_links_parameter_and_result_types(page):
    page.goto("docs/api/swlib.html")
    entry = page.locator("dl:has(> dt[id='swlib.small_world'])")
    for target in ("api.html#swlib.GraphLike", "smallworld.html#swlib.smallworld.Report"):
        expect(entry.locator(f"a[href$='{target}']").first).to_be_visible()
    expect(entry).to_contain_text("'strength' | 'length'")


def test_phone_menu(page):
    page.set_viewport_size(PHONE)
    page.goto(CHAPTER)
    page.locator(".primary-toggle:visible").click()
    page.locator("dialog[open]").get_by_role("link", name="Scorecard").click()
    expect(page.locator("article h1")).to_contain_text("Scorecard")


def test_dark_mode_inverts_the_plots(page):
    page.goto(CHAPTER)
    plot = page.locator("img.plot:visible").first
    expect(plot).to_have_css("filter", "none")
    page.locator(".theme-switch-button:visible").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(plot).to_have_css("filter", "invert(0.92) hue-rotate(180deg)")
    expect(plot).to_have_css("background-color", "rgba(0, 0, 0, 0)")


@pytest.mark.parametrize("served", [True, False])
def test_movable_figure(page, quick_site, served):
    page.goto(CHAPTER if served else (quick_site / CHAPTER).as_uri())
    figure = page.locator(".movable").first
    ring = figure.locator(".frame:visible img").first
    figure.get_by_role("slider", name="Links moved").press("Home")
    expect(ring).to_have_attribute("alt", "A ring of 100 nodes with 0 links moved")
    figure.get_by_role("button", name="Play").click()
    expect(figure.locator("output")).to_have_text("300")
    expect(ring).to_have_attribute("alt", "A ring of 100 nodes with 300 links moved")
