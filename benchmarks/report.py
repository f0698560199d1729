"""The HTML report of a repository's whole history, and of its newest 5,000 commits."""

import argparse
import os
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
# Done in this order on a freshly opened page, so that filters work on all commits.
ACTIONS = {
    "list all commits": ("[data-key=all]", None),
    "threshold": ("#threshold", "0.1"),
    "reset the threshold": ("#reset-threshold", None),
    "sort": ("#sort", "largest"),
    "search, a common word": ("#search", "the"),
    "search, no match": ("#search", "e-t-a"),
    "clear the search": ("#search", ""),
    "click a CWE": (".rank", None),
    "click the timeline": (".bar:enabled", None),
    "open a commit": (".row", None),
}


Timings = dict[str, tuple[float, float]]
"""Milliseconds on the clock, and of CPU."""


def time_exports(command: list[str], path: Path) -> Timings:
    timings = {}
    for name, flags in {"export": ["-o", path], "export as CSV, for scale": ["-f", "csv"]}.items():
        before = os.times()
        elapsed, after = median_ms([*command, *flags], runs=1), os.times()
        timings[name] = elapsed, 1000 * (sum(after[2:4]) - sum(before[2:4]))
    return timings


def time_page(browser: Browser, path: Path) -> Timings:
    """CPU is that of the page's main thread."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.add_init_script(WATCH_OPENING)
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def cpu() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return 1000 * next(m["value"] for m in metrics if m["name"] == "TaskDuration")

        page.goto(path.as_uri())
        timings = {"open, until the list is painted": (page.evaluate("window.opened"), cpu())}
        for name, action in ACTIONS.items():
            page.wait_for_timeout(200)
            before = cpu()
            timings[name] = page.evaluate(TIME_ACTION, action), cpu() - before
        return timings


def measure_report(browser: Browser, id_: str, data_dir: str, path: Path) -> None:
    export = [PROGRAM, "--data-dir", data_dir, "export", id_]
    runs = [time_exports(export, path) | time_page(browser, path) for _ in range(RUNS)]
    print(f"  {'size':<34}{path.stat().st_size / 1e6:8.2f} MB")
    for name in runs[0]:
        elapsed, cpu = (statistics.median(run[name][i] for run in runs) for i in (0, 1))
        print(f"  {name:<34}{elapsed:8.0f} ms {cpu:8.0f} ms of CPU")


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
