"""What a reader sees: the HTML in Chromium, and the Markdown as GitHub renders it."""

import base64
import html
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Chrome, ChromeOptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

from harness import Cubeprobe, Json
from made_up import NASTY, save, save_baseline, varied, with_many_cpus, with_nasty_text


@pytest.fixture(scope="module")
def browser() -> Iterator[Chrome]:
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    for flag in ("headless", "disable-gpu", "disable-background-networking",
                 "disable-component-update", *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument("--" + flag)
    driver = shutil.which("chromedriver") or "chromedriver"
    with Chrome(options=options, service=Service(driver)) as chrome:
        yield chrome


def show(browser: Chrome, page: Path, width: int = 1280, scheme: str = "light") -> None:
    size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    browser.get(page.as_uri())


def find(browser: Chrome, selector: str) -> list[WebElement]:
    return list(browser.find_elements(By.CSS_SELECTOR, selector))


def test_the_page_has_every_chart_and_shows_values_on_hover(
    cubeprobe: Cubeprobe, browser: Chrome, full_report: Json
) -> None:
    cubeprobe.run("report", save(cubeprobe.home / "a.json", with_many_cpus(full_report)),
                  "--output", "a.html")
    show(browser, cubeprobe.home / "a.html")
    assert "It takes 24 workers to saturate" in find(browser, "p.strong")[1].text
    assert [each.text for each in find(browser, "h2")] == [
        "What it can do", "Warnings", "Each rate by workers", "More through the caches",
        "Other curves", "From place to place", "The machine", "Every result",
    ]
    assert [each.text for each in find(browser, ".cards h3") if each.is_displayed()] == [
        "The rise to the knee", "read by working set", "latency by working set", "Roofline"
    ]
    titles = [each.get_property("textContent") for each in find(browser, "figure:has(svg) h3")]
    assert len(set(map(str, titles))) == len(find(browser, "figure:has(svg) figcaption p"))
    series = {
        (str(each.get_property("textContent")).split(",")[0], each.get_dom_attribute("class"))
        for each in find(browser, ".legend li")
    }
    assert len(series) == len(dict(series))  # No series changes its colour.
    assert find(browser, ".knee") and find(browser, "svg[aria-label=Roofline] polyline")
    assert "L2" in [each.text for each in find(browser, "svg[aria-label^=latency] .remark")]
    assert len(find(browser, "svg[aria-label='pairs/latency'] .cell")) == 48 * 47
    assert not find(browser, "script, link, [src], [href]")

    def tips() -> list[str]:
        return [tip.text for tip in find(browser, ".tip")[:12] if tip.is_displayed()]

    assert not tips()
    ActionChains(browser).move_to_element(find(browser, ".point > circle")[5]).perform()
    assert len(tips()) == 1 and "B/s · workers: 128" in tips()[0]


def test_the_page_suits_a_phone_the_dark_and_paper(
    cubeprobe: Cubeprobe, browser: Chrome, full_report: Json
) -> None:
    baseline = save_baseline(cubeprobe.home / "b.json", full_report)
    runs = [save(cubeprobe.home / f"{run}.json", varied(full_report, 0.5, run)) for run in range(3)]
    cubeprobe.run("compare", "--baseline", baseline, "--candidate", *runs, "--output", "a.html",
                  status=1)
    inks = []
    for scheme in ("light", "dark"):
        show(browser, cubeprobe.home / "a.html", 360, scheme)
        assert find(browser, "html")[0].get_property("scrollWidth") <= 360  # type: ignore[operator]
        inks.append(find(browser, "body")[0].value_of_css_property("color"))
    assert inks[0] != inks[1]
    assert find(browser, ".banner strong")[0].text.lower() == "regression"
    measured = sum(each["status"] == "ok" for each in full_report["results"])
    assert len(find(browser, "rect.band")) == measured
    assert min(each.size["height"] for each in find(browser, ".axes text")[:20]) >= 10

    features = [{"name": "prefers-color-scheme", "value": "dark"}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print", "features": features})
    assert find(browser, "body")[0].value_of_css_property("color") == inks[0]
    assert base64.b64decode(browser.print_page()).startswith(b"%PDF")


def test_text_stays_text(cubeprobe: Cubeprobe, browser: Chrome, tiny_report: Json) -> None:
    nasty = save(cubeprobe.home / "a.json", with_nasty_text(tiny_report))
    older = save(cubeprobe.home / "b.json", varied(tiny_report, run=-1))
    cubeprobe.run("report", nasty, older, "--output", "a.html", "--output", "a.md")
    cubeprobe.run("compare", "--baseline", nasty, "--candidate", nasty, "--output", "v.html",
                  "--output", "v.md", status=1)
    for name, rows in (("a", 10), ("v", 5)):  # A report lists its results twice.
        show(browser, cubeprobe.home / f"{name}.html")
        assert find(browser, "h1")[0].get_property("textContent") == NASTY.replace("\x1b", "\ufffd")
        assert not find(browser, "img")

        command = ["cmark-gfm", "--unsafe", "--extension", "table", f"{name}.md"]
        page = subprocess.check_output(command, cwd=cubeprobe.home, encoding="utf-8")
        assert len(re.findall(r"<tr>\n<td>(?:read|write|copy|triad|sum)</td>", page)) == rows
        assert "<img" not in page and "<em>" not in page
        assert html.unescape(page).count(NASTY.translate({10: " ", 9: " ", 27: " "})) >= 3
