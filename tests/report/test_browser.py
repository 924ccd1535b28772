"""The page in headless Chromium, with real clicks. Every test also checks the browser's logs."""

import json
import os
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from accentkaldi import open_run
from accentkaldi.cli.main import main
from accentkaldi.demo import AUDIO
from accentkaldi.store.results import Results

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --mute-audio --window-size=1280,1000"
)
MARKS = "#map-plot > g:first-of-type > path"

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs Chromium and chromedriver")


class Page:
    def __init__(self, browser):
        self.browser, self.script = browser, browser.execute_script

    def open(self, path):
        self.browser.get(path.as_uri())
        return self

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return [element.get_property("textContent") for element in self.all(selector)]

    def mouse(self, element):
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        return ActionChains(self.browser, duration=0).move_to_element(element)

    def click(self, element):
        self.mouse(self.one(element) if isinstance(element, str) else element).click().perform()

    def wait(self, condition):
        return WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def marks(self, attribute):
        read = "return arguments[0].map(mark => mark.getAttribute(arguments[1]))"
        return self.script(read, self.all(MARKS), attribute)

    def positions(self):
        boxes = f"return [...document.querySelectorAll('{MARKS}')].map(m => m.getCTM())"
        return np.array(self.script(f"{boxes}.map(m => [m.e, m.f])"))

    def errors(self):
        return [entry["message"] for entry in self.browser.get_log("browser")]

    def requests(self):
        events = (json.loads(e["message"])["message"] for e in self.browser.get_log("performance"))
        sent = (event for event in events if event["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


@pytest.fixture
def page(browser):
    page = Page(browser)
    page.errors(), page.requests()
    yield page
    assert page.errors() == []
    assert {url.partition(":")[0] for url in page.requests()} <= {"file", "data", "blob"}


@pytest.fixture
def demo(page, demo_run):
    results = open_run(demo_run)
    page.open(results.report)
    return results


def test_a_click_on_the_map_shows_the_speaker(page, demo):
    name = demo.speakers["x"].idxmax()
    page.click(page.all(MARKS)[demo.speakers.index.get_loc(name)])
    assert page.one("#panel h3").text == name
    nearest = list(demo.distances[name].drop(name).nsmallest(3).index)
    assert page.texts("#panel .nearest .name")[:3] == nearest
    shades = [float(word.get_attribute("title") or "nan") for word in page.all("#passage .word")]
    expected = demo.parts["deviation"][demo.speakers.index.get_loc(name)]
    assert shades == pytest.approx(expected, abs=0.03, nan_ok=True)
    page.click("#panel .nearest .name")
    assert page.one("#panel h3").text == nearest[0]


def test_two_speakers_are_compared_word_by_word(page, demo):
    other = int(demo.speakers["x"].argmax()) or int(demo.speakers["x"].argmin())
    mouse = page.mouse(page.all(MARKS)[other])
    mouse.key_down(Keys.SHIFT).click().key_up(Keys.SHIFT).perform()
    a, b = demo.parts["sketch"][[0, other]].astype(float)
    squares = ((a - b)[:, :-1] ** 2).sum(1) + a[:, -1] ** 2 + b[:, -1] ** 2
    spoken = np.isfinite(demo.parts["deviation"][[0, other]]).all(0)
    shades = [float(word.get_attribute("title")) for word in page.all("#passage .word:enabled")]
    assert shades == pytest.approx((demo.parts["step"] * np.sqrt(squares))[spoken], abs=0.011)
    page.one("#compare").send_keys(Keys.CONTROL, "a", Keys.NULL, "Scottish_M3", Keys.ENTER)
    assert page.one("#passage h4").text.endswith("against scottish_m3")


def test_a_click_plays_just_that_word(page, demo):
    page.one("#search").send_keys("english_m1", Keys.ENTER)
    page.script(
        "const audio = document.querySelector('audio');"
        "audio.onpause = () => (window.heard = [audio.played.start(0), audio.played.end(0)]);"
    )
    page.click(page.all("#passage .word")[3])
    start, end = page.wait(lambda: page.script("return window.heard"))
    father = demo.tokens.query("speaker == 'english_m1' and word == 'father'")
    assert start == pytest.approx(father["start"].min(), abs=0.05)
    assert father["end"].max() <= end < father["end"].max() + 2  # a busy machine stops late
    assert "english_m1" in page.one("audio").get_dom_attribute("src")


def test_the_page_works_alone_and_says_why_it_is_silent(page, demo, tmp_path):
    page.open(tmp_path / shutil.copy(demo.report, tmp_path))
    assert page.script("return [...document.images].every(image => image.naturalWidth)")
    assert page.errors() == []
    page.click("#passage .word")
    assert "not found" in page.wait(lambda: page.one("#message").text)
    assert all("ERR_FILE_NOT_FOUND" in error for error in page.errors())


def test_zoom_drag_and_reset(page, demo):
    home = page.positions()
    page.click("#map [data-zoom=in]")
    zoomed = page.positions()
    assert np.ptp(zoomed, axis=0) == pytest.approx(1.6 * np.ptp(home, axis=0), rel=0.01)
    page.mouse(page.one("#map-plot")).click_and_hold().move_by_offset(40, -30).release().perform()
    assert page.positions() - zoomed == pytest.approx(np.tile([40, -30], (32, 1)), abs=1)
    page.click("#map [data-zoom=reset]")
    assert page.positions() == pytest.approx(home)


def test_colouring_legend_and_search(page, demo):
    def bright():
        return [opacity == "1" for opacity in page.marks("fill-opacity")]

    choice = Select(page.one("#colour-by"))
    for index in range(len(choice.options)):
        choice.select_by_index(index)
        assert len(set(page.marks("fill"))) > 1
    choice.select_by_visible_text("sex")
    assert page.texts("#map .legend button") == ["female (16)", "male (16)"]
    page.click("#map .legend button")
    assert bright() == list(demo.speaker_table["sex"] == "female")
    page.click("#map .legend button")
    page.one("#search").send_keys("SCOT")
    assert bright() == list(demo.speaker_table["accent"] == "scottish")


def test_the_tree_and_the_geographic_map_lead_to_speakers(page, demo):
    assert sorted(page.texts("#tree-plot [data-speaker]")) == sorted(demo.speakers.index)
    Select(page.one("#tree-part")).select_by_value("2")
    members = page.texts("#tree-plot [data-speaker]")
    assert sorted(members) == sorted(demo.speakers.query("cluster == 2").index)
    page.click(page.all("#tree-plot [data-speaker]")[-1])
    assert page.one("#panel h3").text == members[-1]
    west = int(demo.speaker_table["longitude"].astype(float).argmin())
    page.click(page.all("#geography-plot > g:first-of-type > path")[west])
    assert page.one("#panel h3").text.startswith("american")


def test_choosing_a_pair_of_accents(page, demo):
    choice = Select(page.one("[data-switch]"))
    choice.select_by_index(5)
    shown = [pane.is_displayed() for pane in page.all("#accents > div[id^=pair]")]
    assert shown == [False] * 5 + [True]


def test_the_page_of_place_centres_on_the_new_speaker(page, demo_run, tmp_path):
    (tmp_path / "new").mkdir()
    shutil.copy(AUDIO / "scottish_m3.ogg", tmp_path / "new/visitor.ogg")
    out = demo_run.with_name("placed-beside")
    assert main(["place", str(demo_run), str(tmp_path / "new"), "--out", str(out)]) == 0
    page.open(open_run(out).report)
    assert page.texts("#placed .name")[:2] == ["visitor", "scottish_m3"]
    assert (page.one("#panel h3").text, len(page.all(MARKS))) == ("visitor", 33)
    page.one("#compare").send_keys("english_f1", Keys.ENTER)
    page.script(
        "const audio = document.querySelector('audio'); window.heard = [];"
        "audio.onplaying = () => heard.push(audio.getAttribute('src'));"
    )
    page.click("#passage .word")
    new, old = page.wait(lambda: page.script("return heard.length == 2 && heard"))
    assert new.startswith("../data/wav/")
    assert old.startswith(f"../../{demo_run.name}/data/wav/")


def test_names_stay_text_on_the_page_and_in_saved_views(page, awkward_run, tmp_path):
    results = Results(awkward_run.settings)
    page.open(results.report)
    saving = {"behavior": "allow", "downloadPath": str(tmp_path)}
    page.browser.execute_cdp_cmd("Browser.setDownloadBehavior", saving)
    for leaf in page.all("#tree-plot [data-speaker]"):
        page.click(leaf)
        assert page.one("#panel h3").text == leaf.get_property("textContent")
    assert "<b>north</b> (5)" in page.texts("#map .legend button")
    assert (len(page.all("script")), page.all("u, img:not(.drawn)")) == (2, [])
    for section in ("map", "geography", "tree"):
        page.click(f"#{section} [data-save]")
    page.wait(lambda: len(list(tmp_path.glob("*.svg"))) == 3)
    saved = set(ElementTree.parse(tmp_path / "speaker_tree.svg").getroot().itertext())
    assert saved >= {*results.speakers.index, "=south (5)"}
