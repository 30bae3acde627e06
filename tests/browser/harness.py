"""A real server and a real Chromium."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.support import COMMAND

expect.set_options(timeout=90_000)


def free_port():
    with socket.create_server(("localhost", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(port=None):
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder:
        process = psutil.Popen(
            [*COMMAND, "app", "--port", str(port), "--no-browser"], cwd=folder, stdout=subprocess.DEVNULL
        )
        try:
            while not any(link.status == psutil.CONN_LISTEN for link in process.net_connections()):
                assert process.poll() is None
                time.sleep(0.05)
            process.url = f"http://localhost:{port}"
            yield process
        finally:
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser")
        )
        yield browser
        browser.close()


def visitor(browser, width=1440, height=1000, **options):
    page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
    page.set_default_timeout(90_000)
    return page


def settle(page):
    """Wait until the page has stopped running, and check that it shows no error of the program's."""
    expect(page.get_by_role("button", name="Project").first).to_be_visible()
    for _ in range(2):
        page.wait_for_timeout(200)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert page.get_by_test_id("stException").count() == 0


def visit(page, server, name):
    page.goto(f"{server.url}/{name}")
    settle(page)


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=role != "link").first.click()
    settle(page)


def stroke(page, canvas, *points, release=True):
    """Drag through points given as shares of the element's width and height."""
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    first, *rest = ((box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in points)
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point, steps=8)
    if release:
        page.mouse.up()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def pixels(canvas):
    return canvas.evaluate("canvas => canvas.toDataURL()")
