"""The real command, and its page in a real browser."""

import http.client
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import psutil
import pytest
from support import command

import overfit

PLUGIN = '''
import time
import overfit
from overfit.models.penalties import L2

@overfit.register("stuck")
class Stuck(L2):
    """It never reports progress, as compiled code does not."""

    def idle(self):
        print("stuck", flush=True)
        time.sleep(600)
'''


@contextmanager
def serving(*arguments, cwd=None):
    words = [sys.executable, "-m", "overfit", "explore", "--no-open", "--port", "0", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, cwd=cwd, text=True, **pipes) as process:
        try:
            process.address = process.stdout.readline().split()[-1]
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explore")
    (folder / "stuck.py").write_text(PLUGIN)
    with serving(
        "--set", "trials=40", "--jobs", "1", "--plugin", "stuck.py", cwd=folder
    ) as process:
        yield process


@pytest.fixture
def visit(browser, server):
    """Opens a state, and afterwards finds no error and no request to anywhere else."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: troubles.append(str(error)))
    local = (server.address, "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(local) or troubles.append(sent.url))

    def visit(state=""):
        page.goto(f"{server.address}#{state}")
        return settled(page)

    yield visit
    page.close()
    assert troubles == []


def settled(page):
    page.wait_for_function("!document.getElementById('status').textContent.includes('…')")
    return page


def fit(page):
    return page.get_attribute("#hypothesis path.fit", "d")


def enter(page, name, value):
    page.fill(f"#setting-{name}", value)
    page.press(f"#setting-{name}", "Enter")
    return settled(page)


def address(page, name):
    page.wait_for_function(f"location.hash.includes('{name}=')")
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment))


def test_a_change_by_keyboard_moves_the_fit_and_the_mean_but_no_other_control(visit):
    page = visit("lambda=0.1")
    before = fit(page), page.get_attribute("#errors path.band.eout", "d")
    page.press("[data-name=degree] [type=range]", "ArrowLeft")
    settled(page)
    assert fit(page) != before[0] and page.get_attribute("#errors path.band.eout", "d") != before[1]
    assert (page.input_value("#setting-degree"), page.inner_text("#position")) == ("14", "λ = 0.1")
    assert page.evaluate("document.activeElement.ariaLabel") == "degree"
    assert page.inner_text("#status").startswith("Mean of 40 trials")


def test_the_address_holds_the_state_and_save_gives_its_config(visit, download):
    page = enter(visit(), "n", "22")
    page.select_option("[id='setting-regularizer.type']", "l1")
    settled(page).press("#slider", "End")
    picture, readout = fit(page), page.inner_text("#readout")
    page.wait_for_function("location.hash.includes('lambda=100')")
    assert address(page, "n") == {"lambda": "100", "n": "22", "regularizer.type": "l1"}
    page.reload()
    assert (fit(settled(page)), page.inner_text("#readout")) == (picture, readout)
    row = overfit.run(download(page, "#save", "lecture.yaml"), jobs=1).curves.row(-1)
    mean, se = map(float, re.findall(r"[\d.]+", page.inner_text("#readout .eout .of-all")))
    assert (mean, se) == pytest.approx((row["eout"], row["eout_se"]), abs=0.006)
    page.evaluate("location.hash = 'along=degree&degree=3'")
    page.wait_for_function("document.getElementById('position').textContent == 'degree = 3'")
    assert page.input_value("#setting-n") == "30"


def test_new_samples_leave_faint_fits_that_follow_the_slider(visit):
    page = visit()
    for _ in range(2):
        page.click("#sample")
        settled(page)
    faint = page.locator("#hypothesis path.earlier")
    before = faint.first.get_attribute("d")
    page.click("#play")
    page.wait_for_function(
        "before => document.querySelector('path.earlier').getAttribute('d') != before", arg=before
    )
    page.click("#play")
    assert faint.count() == 2 and page.inner_text("#play") == "Play"
    assert enter(page, "degree", "3").locator("#hypothesis path.earlier").count() == 0


def test_points_are_dragged_added_and_removed_by_mouse_and_by_keyboard(visit, browser):
    page = visit("degree=1&lambda=0&validation=false&rows=[[-0.5,0],[0,0.5],[0.5,1]]")
    handles, chart = page.locator("#handles div"), page.locator("#hypothesis .chart")

    def ein():
        return float(settled(page).inner_text("#readout .ein dd"))

    assert ein() < 1e-20
    box = handles.nth(1).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 60, steps=3)
    page.mouse.up()
    assert handles.nth(1).bounding_box()["y"] == pytest.approx(box["y"] - 60, abs=2)
    assert ein() > 1e-3
    handles.nth(1).dblclick()
    if browser.browser_type.name == "firefox":  # to which Playwright gives two single clicks
        handles.nth(1).dispatch_event("dblclick")
    assert ein() < 1e-20 and handles.count() == 2
    chart.click(position={"x": 120, "y": 60})
    assert (added := ein()) > 1e-3 and handles.count() == 3
    chart.press("ArrowDown")
    assert ein() < added
    chart.press("Delete")
    assert ein() < 1e-20 and handles.count() == 2
    assert enter(page, "n", "12").locator("#handles div").count() == 12


def test_an_impossible_setting_is_explained_beside_its_control_over_the_last_picture(visit):
    page = visit()
    picture = fit(page)
    enter(page, "degree", "-1")
    assert "greater than or equal to 0" in page.inner_text("#setting-degree-fault")
    assert fit(page) == picture
    enter(enter(page, "degree", "2"), "n", "1")
    assert page.locator(".fault:not(:empty)").count() == 1
    assert "only one row" in page.inner_text("#setting-n-fault")


def test_a_network_on_two_classes_runs_along_its_epochs_on_a_phone_and_a_projector(visit):
    state = "data.type=moons&model.type=network&epochs=20&method=holdout&trials=2&epoch=20"
    page = visit(state)
    assert page.inner_text("#position") == "epoch = 20"
    assert page.get_attribute("#hypothesis path.boundary", "d")
    page.set_viewport_size({"width": 1920, "height": 1080})
    box = page.locator("#readout").bounding_box()
    assert box["y"] + box["height"] < 1080
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("#setting-hidden").scroll_into_view_if_needed()
    assert page.locator("#hypothesis").bounding_box()["y"] >= 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_slow_work_shows_progress_and_even_stuck_work_gives_way(visit, server):
    page = visit()
    page.evaluate("location.hash = 'model.type=network&epochs=1000000&check_every=200'")
    page.wait_for_function("document.getElementById('progress').value > 0")
    page.press("#slider", "Home")
    assert page.inner_text("#position") == "λ = 0"
    [backend] = psutil.Process(server.pid).children()
    page.evaluate("location.hash = 'regularizer.type=stuck'")
    while server.stderr.readline() != "stuck\n":
        pass
    page.evaluate("location.hash = 'n=17'")
    page.wait_for_function("document.querySelectorAll('#handles div').length == 17")
    backend.wait(20)
    assert enter(page, "n", "18").locator("#handles div").count() == 18


def test_the_death_of_the_process_is_reported_and_the_next_change_works(visit, server):
    page = visit()
    page.evaluate("location.hash = 'trials=1e7'")
    page.wait_for_function("document.getElementById('status').textContent.includes('10,000,000')")
    psutil.Process(server.pid).children()[0].kill()
    assert "has died" in settled(page).inner_text("#status")
    page.click("#reset")
    assert settled(page).inner_text("#status").startswith("Mean of 40")


def status(server, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(server.address).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_it_listens_on_loopback_and_refuses_other_hosts_and_origins(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
    upgrade["Sec-WebSocket-Key"] = "AAAAAAAAAAAAAAAAAAAAAA=="
    assert status(server, "/") == 200
    assert status(server, "/engine", Origin=server.address[:-1], **upgrade) == 101
    for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test"):
        assert status(server, "/", Host=host) == 404
        assert status(server, "/engine", Host=host, Origin=f"http://{host}", **upgrade) == 404
    for origin in ("http://other.test", "http://127.0.0.1:1", "null"):
        assert status(server, "/engine", Origin=origin, **upgrade) == 403


def test_a_port_in_use_is_bad_input(server, tmp_path):
    ended = command("explore", "--no-open", "--port", urlsplit(server.address).port, cwd=tmp_path)
    assert ended.returncode == 2 and "--port" in ended.stderr


def test_ctrl_c_ends_it_and_its_workers(browser):
    with serving("--jobs", "2", "--set", "trials=1e7") as process:
        page = browser.new_page()
        page.goto(process.address)
        page.wait_for_function(
            "document.getElementById('status').textContent.startsWith('Mean of')"
        )
        while not any("popen_loky" in " ".join(p.cmdline()) for p in descendants(process)):
            page.wait_for_timeout(100)
        family = descendants(process)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=30)  # which ends once nobody holds the pipes
        assert (process.returncode, errors) == (0, "")
        while not all(map(has_ended, family)):
            page.wait_for_timeout(50)
        page.wait_for_function("document.getElementById('status').textContent.includes('ended')")


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
