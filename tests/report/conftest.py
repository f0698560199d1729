import pytest
from playwright.sync_api import sync_playwright

from tests.report.programs import (
    CHROMIUM_FLAGS,
    FIREFOX_PREFERENCES,
    find_chromium,
    find_firefox,
    required,
)
from tests.report.samples import SCRIPT, build_project
from tests.scripted import scripted_scan


@pytest.fixture(scope="module")
def browser_name():
    return "Chromium"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


# Playwright runs an event loop while it lives, so it must end before other packages' tests.
@pytest.fixture(scope="module")
def browser(browser_name, downloads):
    finder = find_firefox if browser_name == "Firefox" else find_chromium
    path = required(finder(), browser_name)
    with sync_playwright() as playwright:
        if browser_name == "Firefox":  # This channel drives a stock Firefox.
            yield playwright.firefox.launch(
                executable_path=path,
                channel="moz-firefox",
                downloads_path=downloads,
                firefox_user_prefs=FIREFOX_PREFERENCES,
            )
        else:
            yield playwright.chromium.launch(
                executable_path=path, args=CHROMIUM_FLAGS, downloads_path=downloads
            )


@pytest.fixture
def open_report(browser, run, tmp_path):
    """Export the latest scan and open it. A page may raise no error and load nothing."""
    contexts, problems = [], []

    def open_report(*flags, address="", before_load="", **settings):
        path = tmp_path / "report.html"
        run("export", *flags, "-o", path)
        contexts.append(browser.new_context(offline=True, **settings))
        page = contexts[-1].new_page()
        page.add_init_script(before_load)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda r: r.url.startswith(path.as_uri()) or problems.append(r.url))
        page.goto(f"{path.as_uri()}#{address}")
        page.locator("#list-title .count").wait_for()
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def shas(repo):
    """A scanned project with a bit of everything: its shas by subject."""
    shas = build_project(repo)
    scripted_scan(repo, SCRIPT)
    return shas
