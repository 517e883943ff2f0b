import shutil

import numpy as np
import pytest

from evenroute import Problem, Vehicle
from evenroute.report.map_page import map_page

MARKUP = "</script><b>Café</b> $title &amp;"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason='needs: pip install ".[browser]"')
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (program := next(found, None)):
        pytest.skip("needs Chromium or Chrome on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a plan's map offline. The page may raise no error, and ask for no other file."""
    page, trouble = browser.new_page(offline=True), []
    path = tmp_path / "map.html"
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))

    def open_map(plan):
        path.write_text(map_page(plan, MARKUP), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_map
    page.close()
    assert trouble == []


@pytest.fixture
def page(visit, dealt):
    latlon = [(48.137, 11.575), (48.121, 11.561), (48.152, 11.592), (48.149, 11.548)]
    fleet = [Vehicle(MARKUP), Vehicle("B")]
    return visit(dealt(Problem(latlon=latlon, vehicles=fleet, ids=["D", "007", MARKUP, "=1+1"])))


def test_names_stay_text(page):
    page.locator("tbody tr").first.click()
    assert page.locator("#stops li").all_inner_texts() == ["007", MARKUP]
    assert page.locator("h1").inner_text() == page.locator("tbody th").first.inner_text() == MARKUP
    assert page.locator("b").count() == 0


def test_choosing_a_vehicle_fades_the_others(page):
    for faded in (1, 0):
        page.locator("tbody tr").last.click()
        assert page.locator(".route.faded").count() == faded


def test_pointing_at_a_stop_names_it(page):
    x, y = page.evaluate("""() => {
        const dot = document.querySelectorAll(".stops")[1];
        const point = dot.getPointAtLength(0).matrixTransform(dot.getScreenCTM());
        return [point.x, point.y];
    }""")
    page.mouse.move(x + 3, y)
    assert page.locator("#tip").inner_text() == "=1+1\nVehicle B, stop 1 of 1"


def test_zoom_drag_and_fit(page):
    def box():
        return page.evaluate('document.querySelector(".line").getBoundingClientRect().toJSON()')

    whole, whole_scale = box(), page.locator("#scale").inner_text()
    page.locator("#closer").click(click_count=2)
    closer = box()
    assert closer["width"] == pytest.approx(4 * whole["width"], rel=0.1)
    assert page.locator("#scale").inner_text() != whole_scale
    page.mouse.move(800, 400)
    page.mouse.down()
    page.mouse.move(850, 400)
    page.mouse.up()
    assert box()["x"] == pytest.approx(closer["x"] + 50, abs=1)
    page.locator("#fit").click()
    assert box() == pytest.approx(whole, abs=1)


def test_a_whole_city_takes_few_elements(visit, dealt):
    page = visit(dealt(Problem(np.indices((200, 400)).reshape(2, -1).T, vehicles=50)))
    assert page.locator(".route").count() == 50
    assert page.locator("*").count() < 1_000
