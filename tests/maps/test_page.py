"""The HTML map, in Chromium."""

import pytest

from landform.maps.writers.formats import write
from tests.maps.folder import EXAMPLES
from tests.maps.test_writers import AWKWARD, awkward_map
from tests.support.chromium import open_page

SERVER = '[data-id="aws_instance.web"]'
OVERLAPS = """(() => {
  const boxes = [...document.querySelectorAll("svg text")].map(t => [t.textContent, t.getBoundingClientRect()]);
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
  const pairs = boxes.flatMap((a, i) => boxes.slice(0, i).filter(b => meet(a[1], b[1])).map(b => a[0] + " / " + b[0]));
  const spilled = [...document.querySelectorAll("[data-id] > text")].filter(text =>
    text.getBoundingClientRect().right > text.parentNode.querySelector(".frame").getBoundingClientRect().right);
  return [...pairs, ...spilled.map(text => text.textContent)];
})()"""


@pytest.fixture(scope="module")
def browser():
    with open_page() as page:
        yield page


@pytest.fixture
def show(browser, tmp_path):
    def open_html(data):
        (tmp_path / "map.html").write_bytes(data)
        browser.open(tmp_path / "map.html")
        return browser

    yield open_html
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []
    assert {sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")} == {
        (tmp_path / "map.html").as_uri()
    }


@pytest.fixture
def page(show, folder):
    return show(folder.draw(EXAMPLES / "aws-web", "html"))


def details(page):
    return page.evaluate("document.getElementById('details').innerText")


def test_a_click_shows_a_nodes_details_and_an_edges_rules(page):
    page.click(SERVER)
    assert "instance_type = t3.micro" in details(page) and "aws_instance.web[1]" in details(page)
    page.click(".edge:has(+ .headings) text")
    assert "tcp/80 · 0.0.0.0/0 · aws_security_group.balancer" in details(page)


def test_pan_zoom_and_fit(page):
    start = page.box(SERVER)
    page.drag(300, 100, 40, 25)
    moved = page.box(SERVER)
    assert (moved["x"] - start["x"], moved["y"] - start["y"]) == pytest.approx((40, 25), abs=0.1)
    page.mouse("mouseWheel", moved["x"], moved["y"], deltaX=0, deltaY=-300)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    zoomed = page.box(SERVER)
    assert zoomed["width"] > 1.5 * start["width"] and zoomed["x"] == pytest.approx(moved["x"], abs=2)
    page.click("#fit")
    assert page.box(SERVER) == pytest.approx(start)


def test_search(page):
    page.click("#search")
    page.send("Input.insertText", text="POSTGRES")
    assert page.evaluate("[...document.querySelectorAll('.match')].map(m => m.dataset.id)") == ["aws_db_instance.main"]
    assert page.evaluate(f"document.querySelector('{SERVER}').classList.contains('faded')")


def test_names_stay_text(show):
    page = show(write(awkward_map(), "html"))
    page.click(".node")
    assert AWKWARD in details(page)
    assert page.evaluate("[document.scripts.length, document.images.length, document.title]") == [2, 0, AWKWARD]


@pytest.mark.parametrize("example", ["aws-web", "google-web", "azure-web"])
def test_no_text_overlaps_or_leaves_its_box(show, folder, example):
    assert show(folder.draw(EXAMPLES / example, "html")).evaluate(OVERLAPS) == []
