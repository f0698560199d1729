"""The HTML report of a repository's whole history, and of its newest 5,000 commits."""

import argparse
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import commit_miner
from benchmarks.measure import PROGRAM, median_ms
from tests.report.programs import CHROMIUM_FLAGS, find_chromium

RUNS = 3
# A task queued from an animation frame runs once that frame is painted.
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
WATCH_OPENING = f"""
    window.opened = new Promise((done) => new MutationObserver(async (_, observer) => {{
        if (!document.getElementById("rows")?.firstChild) return;
        observer.disconnect();
        await {PAINTED};
        done(performance.now());
    }}).observe(document, {{childList: true, subtree: true}}));"""
TIME_ACTION = f"""async ([selector, value]) => {{
    const control = document.querySelector(selector), start = performance.now();
    if (value === null) control.click();
    else Object.assign(control, {{value}}).dispatchEvent(new Event("input"));
    await {PAINTED};
    return performance.now() - start;
}}"""
# Each is done on a freshly opened page, in this order, and all but the first on every commit.
ACTIONS = {
    "list all commits": ("[data-key=all]", None),
    "threshold": ("#threshold", "0.4"),
    "sort": ("#sort", "largest"),
    "search, a common word": ("#search", "the"),
    "search, no match": ("#search", "e-t-a"),
    "clear the search": ("#search", ""),
    "click a CWE": (".rank", None),
    "click the timeline": (".bar:enabled", None),
    "open a commit": (".row", None),
}


def time_page(browser: Browser, path: Path) -> dict[str, float]:
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(WATCH_OPENING)
        page.goto(path.as_uri())
        times = {"open, until the list is painted": page.evaluate("window.opened")}
        for name, action in ACTIONS.items():
            page.wait_for_timeout(200)
            times[name] = page.evaluate(TIME_ACTION, action)
        return times


def measure_report(browser: Browser, id_: str, data_dir: str, path: Path) -> None:
    export = [PROGRAM, "--data-dir", data_dir, "export", id_]
    times = {
        "export": median_ms([*export, "-o", path], RUNS),
        "export as CSV, for scale": median_ms([*export, "-f", "csv"], RUNS),
    }
    runs = [time_page(browser, path) for _ in range(RUNS)]
    times |= {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    print(f"  {'size':<34}{path.stat().st_size / 1e6:8.2f} MB")
    for name, milliseconds in times.items():
        print(f"  {name:<34}{milliseconds:8.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--data-dir", help="a store whose earlier reviews spare the scan")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        data_dir = arguments.data_dir or folder
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=CHROMIUM_FLAGS)
        for selection in ({"all": True}, {"limit": 5000}):
            with commit_miner.scan(
                arguments.repository, engine="local", data_dir=data_dir, **selection
            ) as scan:
                info = scan.finish().info
            print(f"{info.total:,} commits")
            measure_report(browser, info.id, data_dir, Path(folder, "report.html"))
