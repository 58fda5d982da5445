import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from support import run

import overfit
from overfit.report.page import render_page

NASTY = '</script><img src="x"> $a_b$ [red] E_in &amp;'
CURVE = {
    "trials": 30,
    "data": {"type": "function", "formula": "sin(pi*x)", "n": 10, "noise_variance": 0.1},
    "model": {"type": "polynomial", "degree": 8},
    "sweep": {"lambda": [0, 1e-3, 0.01, 0.1, 1, 10], "n": [10, 20]},
}
REGIONS = {
    "trials": 2,
    "data": {"type": "moons", "n": 30},
    "model": {"type": "network", "hidden": 3},
    "training": {"epochs": 40, "check_every": 10},
    "validation": {"method": "holdout"},
}
WEIGHTS = {
    "data": {
        "type": "table",
        "columns": ["a", "b", "c", NASTY],
        "rows": [[i, i * i % 5, i % 3, i + i % 2] for i in range(12)],
    },
    "model": {"type": "linear"},
    "compare": {NASTY: {}, "decay": {"sweep": {"lambda": [0.1, 1, 10]}}},
}
CLASSES = {
    "data": {"type": "table", "rows": [[i % 5, i % 7, "abc"[i % 3]] for i in range(30)]},
    "model": {"type": "linear"},
    "sweep": {"lambda": [0.01, 100]},
}
VARIANTS = CURVE | {"sweep": {}, "compare": {"line": {"degree": 1}, "cubic": {"degree": 3}}}
MAP = {
    "trials": 20,
    "data": {"type": "legendre", "order": 20},
    "model": {"type": "polynomial"},
    "sweep": {"n": "60:130:15", "noise_variance": "0:2.5:26", "degree": [2, 10]},
}
PHONE, HALL = {"width": 390, "height": 800}, {"width": 1920, "height": 1080}
BUDGET = CURVE | {"sweep": {"budget": [0, 0.5, 100]}}


def embedded(page):
    return json.loads(re.search(rb'id="sweep">(.*?)</script>', page)[1])


def test_a_second_run_gives_the_same_bytes():
    assert render_page(run(CURVE), {}) == render_page(run(CURVE), {})


def test_a_pdf_is_offered_for_download_and_not_as_an_image():
    page = render_page(run(CURVE, sweep={}), {"a.pdf": b"%PDF", "b.svg": b"<svg/>"}).decode()
    assert 'download="a.pdf"' in page and 'src="data:image/svg+xml' in page
    assert 'src="data:application/pdf' not in page and "<script" not in page


def test_huge_errors_do_not_flatten_the_chart():
    line = embedded(render_page(run(CURVE), {}))["lines"][0]
    errors = line["series"]["eout"]["mean"]
    assert max(errors) > 100 * line["range"][1] and min(errors) > line["range"][1] / 10


def test_a_large_sweep_gives_a_modest_page_with_every_line_and_a_fit_at_every_stop():
    sweep = {"lambda": "1e-4:10:200", "noise_variance": "0.1:1:16"}
    page = render_page(run(CURVE, trials=3, sweep=sweep), {})
    lines = embedded(page)["lines"]
    assert len(page) < 1_000_000 and len(lines) == 16
    sketched = [line for line in lines if len(line["sketches"]) > 5]
    assert len(sketched) >= 8
    for line in sketched:
        assert all(str(stop) in line["sketches"] for stop in line["stops"])


def test_a_huge_sweep_loses_whole_values_so_that_any_two_still_meet():
    sweep = {"lambda": "1e-4:10:100", "noise_variance": "0.1:1:40", "order": "1..5"}
    data = {"type": "legendre", "n": 10}
    sweep = embedded(render_page(run(CURVE, trials=1, data=data, sweep=sweep), {}))
    noises, orders = (selector["ofLine"] for selector in sweep["selectors"])
    assert len(set(zip(noises, orders, strict=True))) == len(set(noises)) * len(set(orders)) == 100


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page of some results, and afterwards finds no error and no request."""
    page, file, troubles = browser.new_page(), tmp_path / "report.html", []
    page.on("console", lambda message: troubles.append(message.text))
    page.on("pageerror", lambda error: troubles.append(str(error)))
    local = (tmp_path.as_uri(), "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(local) or troubles.append(sent.url))

    def visit(results, figures=None):
        file.write_bytes(render_page(results, figures or {}))
        page.goto(file.as_uri())
        return page

    yield visit
    page.close()
    assert troubles == []


def test_the_keyboard_moves_the_fit_the_marker_and_the_readout_together(visit):
    results = run(CURVE)
    page = visit(results)
    page.select_option("select", "20")
    page.focus("#slider")
    seen = []
    for key in ("Home", "ArrowRight", "End"):
        page.keyboard.press(key)
        fit, marker = page.locator("path.fit"), page.locator(".cursor")
        seen.append((fit.get_attribute("d"), marker.get_attribute("x1")))
    assert all(len(set(values)) == 3 for values in zip(*seen, strict=True))
    assert page.inner_text("#position") == "λ = 10"
    mean, se = map(float, page.inner_text("#readout .eout dd").split("±"))
    row = results.curves.where(n=20, **{"lambda": 10}).row(0)
    assert (mean, se) == pytest.approx((row["eout"], row["eout_se"]), rel=0.05)
    page.click("#best")
    assert page.inner_text("#position") == f"λ = {results.best({'n': 20})['lambda']:g}"


@pytest.mark.parametrize("config", [CURVE, REGIONS, WEIGHTS, CLASSES, VARIANTS, BUDGET])
def test_every_kind_of_picture_moves_and_fits_a_phone(visit, config):
    page = visit(run(config))
    page.set_viewport_size({"width": 360, "height": 740})
    pictures = set()
    for key in ("Home", "End"):
        page.press("#slider", key)
        pictures.add(page.inner_html("#hypothesis .chart"))
    assert len(pictures) == 2
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_users_text_shows_as_typed(visit):
    check = {"metric": "ein", "at": {"lambda": 1}, "above": 0, "claim": NASTY, "source": NASTY}
    results = run(WEIGHTS, title=NASTY, about=NASTY, expect=[check])
    results.summary["verdict"] = [f"Choice: {NASTY}"]
    page = visit(results)
    page.select_option("select", index=0)
    assert page.title() == NASTY and page.is_disabled("#slider")
    for place in ("h1", ".lead", ".verdict", ".claim p", "cite", "option"):
        assert NASTY in page.locator(place).first.text_content()


def test_the_bars_of_a_text_column_can_be_told_apart(visit):
    places = ["East", "Harbour", "Hills", "North", "Old Town", "Riverside", "South"]
    rows = [["Neighbourhood", "y"], *([place, i] for i, place in enumerate(places * 2))]
    rows = [[*row, other] for row, other in zip(rows, ["z", *range(14)], strict=True)]
    page = visit(run(CLASSES | {"data": {"type": "table", "rows": rows}}))
    names = page.locator("#hypothesis .bar title").all_text_contents()
    assert names == [*(f"Neighbourhood={place}" for place in places), "y"]
    assert page.locator("#hypothesis .tick").all_text_contents() == names


def shown(page):
    return page.inner_text("#position"), page.inner_text("#readout"), page.inner_html(".panels")


def place(page, mark):
    return page.get_attribute(f"#errors .{mark}", "x1")


def test_controls_and_picture_agree_after_back_and_forward(visit, tmp_path):
    page = visit(run(CURVE))
    opening = shown(page)
    other = "10" if page.input_value("select") == "20" else "20"
    page.select_option("select", other)
    page.press("#slider", "End")
    chosen = shown(page)
    page.wait_for_function("location.hash.includes('lambda=10')")
    (tmp_path / "other.html").write_text("<!doctype html><meta charset=utf-8>")
    page.goto((tmp_path / "other.html").as_uri())
    page.evaluate("setTimeout(() => history.back(), 200)")  # so that the call returns first
    page.wait_for_selector("#viewer")
    assert page.input_value("select") == other and shown(page) == chosen != opening


def test_every_line_is_offered_reaches_its_lowest_point_and_moves_no_other_control(visit):
    results = run(MAP)
    page = visit(results)
    sizes = page.locator("#setting-n option").all_text_contents()
    assert sizes == [str(n) for n in range(60, 131, 5)]
    page.select_option("#setting-n", "65")
    page.press("#slider", "Home")
    page.press("#slider", "ArrowRight")
    for degree in ("2", "10"):
        page.select_option("#setting-degree", degree)
        assert (page.input_value("#setting-n"), page.inner_text("#position")) == ("65", "σ² = 0.1")
    for n in (60, 65, 105):
        page.select_option("#setting-n", str(n))
        page.click("#best")
        best = results.best({"n": n, "degree": 10})["noise_variance"]
        assert page.inner_text("#position") == f"σ² = {best:g}"
        assert place(page, "cursor") == place(page, "best-mark")


def test_it_opens_at_validations_choice_and_says_why_the_table_differs(visit):
    results = run(REGIONS, trials=5)
    page = visit(results)
    assert page.inner_text("#position") == f"epoch = {results.selection['epoch'].item()}"
    assert place(page, "cursor") == place(page, "chosen-mark")
    assert "in the table of choices each has its own" in page.inner_text("#remark")


def test_a_tuned_table_opens_at_the_verdict_and_not_at_the_lowest_error(visit, tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 6))
    rows = np.column_stack([x, x.sum(1) + 2 * random.normal(size=40)])
    np.savetxt(tmp_path / "t.csv", rows, delimiter=",", header="a,b,c,d,e,f,y", comments="")
    results = overfit.tune(tmp_path / "t.csv", target="y", set={"rule": "one_se"}, jobs=1)
    choice = results.selection.where(variant="best").row(0)
    assert choice["lambda"] > results.best({"variant": choice["chosen"]})["lambda"]
    page = visit(results)
    assert page.input_value("#setting-variant") == choice["chosen"]
    assert page.inner_text("#position") == f"λ = {choice['lambda']:.4g}"
    assert "within one standard error of the lowest" in page.inner_text("#remark")


@pytest.mark.parametrize("config", [CURVE, REGIONS])
def test_the_present_view_is_saved_as_svg_and_png(visit, download, config):
    page = visit(run(config))
    page.press("#slider", "End")
    svg = ElementTree.parse(download(page, "#svg", "view.svg")).getroot()
    assert page.inner_text("#position") in svg.itertext()
    paths = {path.get("d") for path in svg.iterfind(".//{*}path")}
    assert page.get_attribute("#errors path.stroke.eout", "d") in paths
    with Image.open(download(page, "#png", "view.png")) as image:
        assert (np.asarray(image.convert("RGB")) == [213, 94, 0]).all(2).sum() > 500


def test_on_a_phone_figures_keep_their_size_and_no_number_is_cut(visit, tmp_path):
    results = run(CURVE, bias_variance=True)
    Image.new("RGB", (1600, 1000)).save(tmp_path / "a.png")
    page = visit(results, {"a.png": (tmp_path / "a.png").read_bytes()})
    page.set_viewport_size(PHONE)
    assert page.locator(".wide img").bounding_box()["width"] >= 720
    ends = "all => all.map(each => each.getBoundingClientRect().right)"
    assert max(page.locator("td, dd, .chart text").evaluate_all(ends)) <= 390
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_finger_scrolls_over_the_chart_and_slides_along_it(visit, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be given touches")
    page = visit(run(CURVE))
    page.set_viewport_size(PHONE)
    fingers = page.context.new_cdp_session(page)
    fingers.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def swipe(selector, right, down):
        page.locator(selector).scroll_into_view_if_needed()
        box, top = page.locator(selector).bounding_box(), page.evaluate("scrollY")
        x, y = box["x"] + box["width"] / 4, box["y"] + box["height"] / 2
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
            finger = {"x": x + right * step / 5, "y": y + down * step / 5}
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
        page.wait_for_timeout(150)  # at rest, so that the page does not fly on
        fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return page.evaluate("scrollY") - top

    before = page.inner_text("#position")
    for selector in ("#errors .chart", "#slider"):
        assert swipe(selector, 0, -100) > 0 and page.inner_text("#position") == before
    assert swipe("#errors .chart", 250, 0) == 0 and page.inner_text("#position") == "λ = 10"


def test_on_a_projector_the_type_is_large_and_the_width_is_used(visit):
    page = visit(run(CURVE))
    page.set_viewport_size(HALL)
    sizes = "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))"
    assert min(page.locator(".chart text, .legend span, dd").evaluate_all(sizes)) >= 20
    assert page.locator(".panels").bounding_box()["width"] > 0.9 * 1920


def test_labels_are_whole_and_symbols_have_their_subscripts(visit):
    names = ["constant", "line", "line with decay", "line through 0"]
    page = visit(run(VARIANTS, compare={name: {"degree": i} for i, name in enumerate(names)}))
    for size in (HALL, PHONE):
        page.set_viewport_size(size)
        page.press("#slider", "End")
        lines = "all => all.map(tick => [...tick.children].map(line => line.textContent).join(' '))"
        assert page.locator("#errors .tick").evaluate_all(lines) == names
    data = {"type": "legendre", "n": 20}
    page = visit(run(MAP, data=data, sweep={"order": [3, 5], "degree": "1..5"}))
    assert "Q_f" not in page.inner_text("main") and "Qf" in page.inner_text("main")


def test_the_gallery_is_in_teaching_order_and_its_pages_link_back(visit, cli, tmp_path):
    topics = {"a": "10.1 Last", "b": "2.10 First", "c": "2.9 First", "d": None}
    (tmp_path / "labs").mkdir()
    for name, topic in topics.items():
        config = CURVE | {"trials": 2, "title": name, "topic": topic, "figures": []}
        (tmp_path / "labs" / f"{name}.yaml").write_text(json.dumps(config))
    assert cli("reproduce", "labs", "--out", "all", "--jobs", 1)[0] == 0
    assert cli("plot", "all/c")[0] == 0
    page = visit(run(CURVE))
    assert "Gallery" not in page.inner_text("nav")
    page.goto((tmp_path / "all" / "index.html").as_uri())
    assert page.locator("h2, h3").all_text_contents() == ["First", *"cb", "Last", "a", "labs", "d"]
    for card in ("c", "b"):
        page.click(f".gallery a[href^={card}]")
        page.wait_for_selector("#viewer")
        links = page.locator("nav a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
        tables = {file.name for file in (tmp_path / "all" / card).glob("*.csv")}
        assert set(links) == {"../index.html", *tables}
        page.click("nav a")
        page.wait_for_selector(".gallery")
