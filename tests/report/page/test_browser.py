"""The page in headless Chromium, with real clicks. Every test also checks the browser's logs."""

import json
import os
import re
import shutil
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import soundfile
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

import accentkaldi
from accentkaldi import open_run
from accentkaldi.analysis.clustering import average_linkage
from accentkaldi.cli.main import main
from accentkaldi.demo import AUDIO, OPTIONS
from accentkaldi.files import read_table, write_json, write_matrix, write_table
from accentkaldi.model.storage import schema
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages.report import STAGE
from accentkaldi.report.figures import accents
from accentkaldi.sounds.native_norms import NativeNorms
from accentkaldi.store.results import Results

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --mute-audio --window-size=1280,1000"
)
LOCAL = "http://127.0.0.1:"
MARKS = "#map-plot > g:first-of-type > path"

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs Chromium and chromedriver")


class Page:
    def __init__(self, browser):
        self.browser, self.script = browser, browser.execute_script

    def open(self, path, view=""):
        self.browser.get(path.as_uri() + view)
        return self

    def command(self, name, **arguments):
        return self.browser.execute_cdp_cmd(name, arguments)

    def saved(self, element, folder):
        """The file that a click on the element downloads."""
        self.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        self.click(element)
        return self.wait(lambda: [*folder.glob("*.svg"), *folder.glob("*.pdf")])[0]

    def touch(self, *steps):
        """Each step has a point for each finger, in pixels from the middle of the map."""
        self.script("document.querySelector('#map-plot').scrollIntoView({block: 'center'})")
        box = self.script("return document.querySelector('#map-plot').getBoundingClientRect()")
        left, top = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        kinds = ["touchStart", *["touchMove"] * (len(steps) - 1), "touchEnd"]
        for kind, step in zip(kinds, [*steps, []], strict=True):
            points = [{"x": left + x, "y": top + y, "id": n} for n, (x, y) in enumerate(step)]
            self.command("Input.dispatchTouchEvent", type=kind, touchPoints=points)

    def focus_is_in(self, selector):
        return self.script("return !!document.activeElement.closest(arguments[0])", selector)

    def bright(self):
        return [opacity == "1" for opacity in self.marks("fill-opacity")]

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        read = "return [...document.querySelectorAll(arguments[0])].map(own => own.textContent)"
        return self.script(read, selector)

    def mouse(self, element):
        self.script("arguments[0].scrollIntoView({block: 'center'})", element)
        return ActionChains(self.browser, duration=0).move_to_element(element)

    def click(self, element):
        self.mouse(self.one(element) if isinstance(element, str) else element).click().perform()

    def wait(self, condition):
        return WebDriverWait(self.browser, 30, 0.05).until(lambda _: condition())

    def marks(self, attribute):
        return self.attributes(MARKS, attribute)

    def attributes(self, selector, name):
        found = "return [...document.querySelectorAll(arguments[0])]"
        return self.script(f"{found}.map(own => own.getAttribute(arguments[1]))", selector, name)

    def positions(self):
        boxes = f"return [...document.querySelectorAll('{MARKS}')].map(m => m.getCTM())"
        return np.array(self.script(f"{boxes}.map(m => [m.e, m.f])"))

    def is_on_screen(self, selector):
        box = self.script("return arguments[0].getBoundingClientRect()", self.one(selector))
        return 0 <= box["top"] < self.script("return innerHeight") - 100

    def pause(self, milliseconds):
        """By the page's own clock, so that its timers have run."""
        self.browser.execute_async_script(f"setTimeout(arguments[0], {milliseconds})")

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
    assert all(url.startswith(("file:", "data:", "blob:", LOCAL)) for url in page.requests())


@pytest.fixture
def phone(page):
    screen = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    page.command("Emulation.setDeviceMetricsOverride", **screen)
    page.command("Emulation.setTouchEmulationEnabled", enabled=True)
    yield page
    page.command("Emulation.setTouchEmulationEnabled", enabled=False)
    page.command("Emulation.clearDeviceMetricsOverride")


@pytest.fixture(scope="module")
def placed(demo_run, tmp_path_factory):
    new = tmp_path_factory.mktemp("new")
    shutil.copy(AUDIO / "scottish_m3.ogg", new / "visitor.ogg")
    out = demo_run.with_name("placed-beside")
    assert main(["place", str(demo_run), str(new), "--out", str(out)]) == 0
    return open_run(out)


def words_of(svg):
    return set(ElementTree.parse(svg).getroot().itertext())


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
    shades = list(map(float, page.attributes("#passage .word", "title")))
    expected = demo.parts["deviation"][demo.speakers.index.get_loc(name)]
    assert shades == pytest.approx(expected, abs=0.03, nan_ok=True)
    marked = [text.removeprefix("▶ ") for text in page.texts("#panel .marked .play")]
    assert marked and marked == demo.speakers.loc[name, "words"].split()
    own = demo.speakers.loc[name]
    assert f"{own.strength_low:.2f} to {own.strength_high:.2f}" in page.one("#panel").text
    own = demo.vowels.set_index(["speaker", "vowel"]).loc[name, "tokens"]
    tokens, shifts = own["GOOSE"], page.all("#speaker-vowels [stroke-dasharray='0']")
    assert len(shifts) == (own > 1).sum() < (own > 0).sum()
    assert f"u GOOSE ({tokens})" in page.texts("#speaker-vowels text")
    page.click("#panel .nearest .name")
    assert page.one("#panel h3").text == nearest[0]


def test_two_speakers_are_compared_word_by_word(page, demo):
    page.one("#search").send_keys(demo.speakers.index[0], Keys.ENTER)
    other = int(demo.speakers["x"].argmax()) or int(demo.speakers["x"].argmin())
    mouse = page.mouse(page.all(MARKS)[other])
    mouse.key_down(Keys.SHIFT).click().key_up(Keys.SHIFT).perform()
    a, b = demo.parts["sketch"][[0, other]].astype(float)
    squares = ((a - b)[:, :-1] ** 2).sum(1) + a[:, -1] ** 2 + b[:, -1] ** 2
    spoken = np.isfinite(demo.parts["deviation"][[0, other]]).all(0)
    shades = list(map(float, page.attributes("#passage .word:enabled", "title")))
    assert shades == pytest.approx((demo.parts["step"] * np.sqrt(squares))[spoken], abs=0.011)
    page.one("#compare").send_keys(Keys.CONTROL, "a", Keys.NULL, "Scottish_M3", Keys.ENTER)
    assert page.one("#passage h4").text.endswith("against scottish_m3")
    row = demo.distances.iloc[0]
    assert float(page.one("#how-far b").text) == pytest.approx(row["scottish_m3"], abs=0.006)
    assert f"{sum(row < row['scottish_m3']) - 1} of the other 30" in page.one("#how-far").text


@pytest.fixture
def served(demo_run):
    """As by `python -m http.server`, which ignores Range."""
    handler = partial(SimpleHTTPRequestHandler, directory=demo_run)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"{LOCAL}{server.server_port}/results/report.html"
        server.shutdown()


@pytest.mark.parametrize("from_server", [False, True])
def test_a_click_plays_just_that_word(page, demo, served, from_server):
    if from_server:
        page.browser.get(served)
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
    assert any(re.search(r"english_m1.*\.wav", url) for url in page.requests())


def test_the_page_works_alone_and_says_why_it_is_silent(page, demo_run, tmp_path):
    results = open_run(demo_run)
    page.open(tmp_path / shutil.copy(results.report, tmp_path), "?speaker=english_m1")
    assert page.script("return [...document.images].every(image => image.naturalWidth)")
    assert {link[:5] if link[0] != "#" else "#" for link in page.attributes("a", "href")} == {
        "#",
        "data:",
    }
    for kind in ("svg", "pdf"):
        file = page.saved(f"[download='strength.{kind}']", tmp_path / kind)
        assert file.read_bytes() == (results.folder / "figures" / file.name).read_bytes()
    assert page.errors() == []
    page.click("#passage .word")
    assert "not found" in page.wait(lambda: page.one("#message").text)
    assert all("ERR_FILE_NOT_FOUND" in error for error in page.errors())


def test_back_reload_and_a_link_restore_the_view(page, demo):
    def view():
        controls = [page.one(f"#{own}").get_property("value") for own in ("colour-by", "compare")]
        menus = [page.one(f"#{own}").get_property("value") for own in ("pair", "tree-part")]
        shown = page.attributes(".pair:not([hidden])", "id"), page.texts("#panel h3, #passage h4")
        tree = page.texts("#tree-plot [data-speaker]")
        return (
            *controls,
            *menus,
            *shown,
            tree,
            page.marks("fill"),
            page.positions().round().tolist(),
        )

    first = view()
    page.one("#search").send_keys("english_m1", Keys.ENTER)
    page.one("#compare").send_keys("scottish_f1", Keys.ENTER)
    Select(page.one("#colour-by")).select_by_visible_text("sex")
    Select(page.one("#tree-part")).select_by_value("2")
    page.click("#map [data-zoom=in]")
    page.wait(lambda: "map=" in page.browser.current_url)
    before_pair = view()
    Select(page.one("#pair")).select_by_index(5)
    chosen, link = view(), page.browser.current_url
    assert chosen[4] == [chosen[2]] and all(a != b for a, b in zip(first, chosen, strict=True))
    page.browser.get("about:blank")
    page.browser.back()
    assert view() == chosen
    page.browser.back()
    assert view() == before_pair
    page.browser.get(link)
    assert view() == chosen
    page.open(demo.report, "?speaker=nobody&column=none&pair=x&cluster=99&map=a_b&level=z")
    assert view() == first


def test_zoom_drag_and_reset(page, demo):
    home = page.positions()
    page.click("#map [data-zoom=in]")
    zoomed = page.positions()
    assert np.ptp(zoomed, axis=0) == pytest.approx(1.6 * np.ptp(home, axis=0), rel=0.01)
    page.mouse(page.one("#map-plot")).click_and_hold().move_by_offset(40, -30).release().perform()
    assert page.positions() - zoomed == pytest.approx(np.tile([40, -30], (32, 1)), abs=1)
    page.click("#map [data-zoom=reset]")
    assert page.positions() == pytest.approx(home)


def test_the_keyboard_moves_the_map_and_keeps_its_place(page, demo):
    page.one("#map-plot").send_keys("++")
    zoomed = page.positions()
    page.one("#map-plot").send_keys(Keys.LEFT, Keys.DOWN)
    assert page.positions() - zoomed == pytest.approx(np.tile([40, -40], (32, 1)), abs=1)
    page.one("#map .legend button").send_keys(Keys.ENTER)
    assert page.focus_is_in("#map .legend [aria-pressed=true]")
    page.one("#clusters .name").send_keys(Keys.ENTER)
    assert page.focus_is_in("#map aside")
    nearest = page.one("#panel .nearest .name")
    name = nearest.text
    nearest.send_keys(Keys.ENTER)
    assert page.one("#panel h3").text == name and page.focus_is_in("#map aside")
    page.browser.switch_to.active_element.send_keys(Keys.ESCAPE)
    assert page.all("#panel h3, #map-plot circle") == []


def test_a_phone_can_pinch_drag_and_read(phone, demo_run):
    phone.open(open_run(demo_run).report, "?speaker=english_m1")
    home = phone.positions()
    phone.touch([(-30, 0), (30, 0)], [(-45, 0), (45, 0)], [(-60, 0), (60, 0)])
    zoomed = phone.positions()
    assert np.ptp(zoomed, axis=0) == pytest.approx(2 * np.ptp(home, axis=0), rel=0.02)
    phone.touch([(0, 0)], [(0, 30)], [(0, 60)])
    assert phone.positions() - zoomed == pytest.approx(np.tile([0, 60], (32, 1)), abs=2)
    phone.click("#map [data-zoom=reset]")
    names = "document.querySelectorAll('#map-plot text, #tree-plot [data-speaker], .chart text')"
    heights = phone.script(f"return [...{names}].map(text => text.getBoundingClientRect().height)")
    assert len(heights) > 60 and min(heights) >= 11
    assert cut_off(phone) == []


def cut_off(page):
    """What reaches past the screen. A figure and a matrix scroll in their own boxes."""
    return page.script(
        "return [...document.querySelectorAll('main *')]"
        ".filter(own => !own.closest('svg *, img, .matrix'))"
        ".filter(own => own.getBoundingClientRect().right > screen.width)"
        ".map(own => own.outerHTML.slice(0, 80))"
    )


def test_colouring_and_the_legend(page, demo):
    choice = Select(page.one("#colour-by"))
    for index in range(len(choice.options)):
        choice.select_by_index(index)
        assert len(set(page.marks("fill"))) > 1
    choice.select_by_visible_text("sex")
    assert page.texts("#map .legend button") == ["female (16)", "male (16)"]
    page.click("#map .legend button")
    assert page.bright() == list(demo.speaker_table["sex"] == "female")
    page.click("#map .legend button")
    assert all(page.bright())


def test_search(page, crowded_run):
    page.open(Results(crowded_run.settings).report)
    for typed, found in (("MALE", 30), ("/u/fr", 45), ("group c", 6), ("(", 0), ("Speaker1", 11)):
        page.one("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, typed)
        assert (sum(page.bright()), page.one("#matches").text) == (found, f"{found} of 90 match")
    page.one("#search").send_keys(Keys.ENTER)
    assert page.one("#panel h3").text == "speaker1" and all(page.bright())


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


def test_the_tree_keeps_its_highlight_and_prints_whole(page, crowded_run):
    page.open(Results(crowded_run.settings).report, "?speaker=speaker7")
    Select(page.one("#colour-by")).select_by_visible_text("shift")
    assert page.texts("#tree-plot .chosen") == ["speaker7"]
    assert page.texts("#tree .legend span") == ["/o/fronting (45)", "/u/fronting (45)"]
    box = "document.querySelector('#tree-box')"
    hidden = f"return {box}.scrollHeight - {box}.clientHeight"
    assert page.script(hidden) > 500
    page.command("Emulation.setEmulatedMedia", media="print")
    in_print = page.script(hidden)
    page.command("Emulation.setEmulatedMedia", media="")
    assert in_print == 0


def test_a_finding_leads_to_its_pair(page, demo):
    link = page.all("#findings [data-pair]")[-1]
    stem = link.get_attribute("data-pair")
    card = link.find_element("xpath", "..").text
    page.click(link)
    assert page.attributes(".pair:not([hidden])", "id") == [stem]
    table = page.one(f"#{stem} .ranking").text
    figure = " ".join(words_of(demo.folder / f"figures/{stem}-phones.svg"))
    phones, words = card.partition("comes from")[2].split("Listen to")
    examples = re.findall(r"/\S+/ as in “\w+”", table)[:3]
    assert re.findall(r"/\S+/", phones) == [own.split()[0] for own in examples]
    assert set(re.findall(r"“\w+”", words)) == {own.split()[-1] for own in examples}
    assert len(examples) == 3 and all(own in table and own in figure for own in examples)


def test_a_saved_view_has_a_size_and_its_own_key(page, demo, tmp_path):
    def save(section, folder):
        file = page.saved(f"#{section} [data-save]", tmp_path / folder)
        root = ElementTree.parse(file).getroot()
        assert min(float(root.get(side)) for side in ("width", "height")) > 150
        return words_of(file), len(root.findall(".//{*}circle"))

    words, rings = save("map", "plain")
    assert rings == 0 and "scottish (8)" in words
    page.click("#clusters .name")
    words, rings = save("map", "chosen")
    assert rings == 1 and "chosen" in words
    page.click("#clear")
    words, rings = save("geography", "ground")
    assert rings == 0 and "place on the map" in words and "scottish (8)" not in words
    Select(page.one("#tree-part")).select_by_value("1")
    groups = demo.speaker_table["accent"][demo.speakers["cluster"] == 1].value_counts()
    key = {word for word in save("tree", "tree")[0] if "(" in word}
    assert key == {f"{group} ({size})" for group, size in groups.items()}


def test_the_page_of_place_is_one_persons_result(page, placed, demo_run):
    page.open(placed.report)
    own, text = placed.speakers.loc["visitor"], page.one("#placed").text
    assert page.one("h1").text == "The accent of visitor"
    assert f"(95% interval {own.strength_low:.2f} to {own.strength_high:.2f})" in text
    assert "likeliest group is scottish" in text and "8 reference speakers: american (8)" in text
    assert page.texts("#nearest tr:nth-child(2) td")[:2] == ["scottish_m3", "scottish"]
    assert "visitor" in page.texts("#speaker-standing text")
    said = set(placed.alignments.table["word"])
    examples = {text.removeprefix("▶ ") for text in page.texts("#speaker-sounds .play")}
    assert len(examples) > 5 and examples <= said
    assert (page.one("#panel h3").text, len(page.all(MARKS))) == ("visitor", 33)

    page.script(
        "const audio = document.querySelector('audio'); window.heard = [];"
        "audio.onplaying = () => heard.push(audio.getAttribute('src'));"
    )
    page.click("#speaker-sounds table .play")
    assert "visitor" in page.wait(lambda: page.script("return heard.pop()"))
    page.one("#compare").send_keys("english_f1", Keys.ENTER)
    page.click("#passage .word")
    new, old = page.wait(lambda: page.script("return heard.length == 2 && heard"))
    assert new.startswith("../data/wav/")
    assert old.startswith(f"../../{demo_run.name}/data/wav/")


def test_the_other_pages_fit_a_phone(phone, placed, crowded_run):
    for results in (placed, Results(crowded_run.settings)):
        phone.open(results.report, "?speaker=" + results.speakers.index[32])
        assert cut_off(phone) == []


def test_a_page_with_all_that_the_demo_lacks(page, crowded_run):
    results = Results(crowded_run.settings)
    page.open(results.report, "?speaker=speaker3&other=speaker50")
    assert page.texts("#passage .word") == ["/æ/", "/i/", "/ɹ/", "/θ/"]
    nearest = results.neighbours.query("speaker == 'speaker3'")["neighbour"]
    assert page.texts("#panel .nearest li > :first-child") == list(nearest)
    assert (
        len(page.all("#panel .nearest .name")) == nearest.isin(results.distances.index).sum() < 10
    )
    assert len(page.all(MARKS)) == 90

    verdicts = page.texts("#accent-distances td:nth-child(2)")
    assert [own.strip() for own in verdicts] == ["may be reverberation", *["yes"] * 65]
    Select(page.one("#pair")).select_by_visible_text("group l against group k")
    assert "differ in reverberation" in page.one(".pair:not([hidden]) .warning").text
    assert "Vowels, variants and timing were not compared" in page.one(".pair:not([hidden])").text
    assert "ratings at r = −0.80" in page.one("#strength").text
    assert [page.texts(".matrix td").count(value) for value in ("41.5", "8.2")] == [144, 144]
    assert page.one("img[alt='Unseen pairs']").get_property("naturalWidth")
    assert not page.one("#skipped li i").is_displayed()
    page.click("#skipped > details summary")
    assert "lost6.wav: it is silent" in page.one("#skipped").text


def test_names_stay_text_on_the_page_and_in_saved_views(page, awkward_run, tmp_path):
    results = Results(awkward_run.settings)
    page.open(results.report)
    for leaf in page.all("#tree-plot [data-speaker]"):
        page.click(leaf)
        assert page.one("#panel h3").text == leaf.get_property("textContent")
    assert "<b>north</b> (5)" in page.texts("#map .legend button")
    assert (len(page.all("script")), page.all("u, img:not(.drawn)")) == (2, [])
    page.browser.refresh()
    assert page.one("#panel h3").text == page.texts("#tree-plot [data-speaker]")[-1]
    saved = words_of(page.saved("#tree [data-save]", tmp_path))
    assert saved >= {*results.speakers.index, "=south (5)"}


def test_a_click_that_leaves_the_search_box_lands_where_it_was_aimed(page, demo, tmp_path):
    mark = page.all(MARKS)[demo.speakers.index.get_loc("english_m1")]
    place = page.one("#map-plot").rect
    page.one("#search").send_keys("english_m1")
    assert sum(page.bright()) == 1 and page.one("#map-plot").rect == place
    page.click(mark)
    assert page.one("#panel h3").text == "english_m1"
    page.one("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, "scottish_f1")
    assert "pale: not “scottish_f1”" in words_of(page.saved("#map [data-save]", tmp_path))
    page.one("#compare").send_keys("scottish_f1")
    page.click("#passage .word")
    assert "english_m1" in page.one("audio").get_dom_attribute("src")


def test_a_pick_from_the_list_of_names_chooses_the_speaker(page, demo):
    pick = "arguments[0].value = 'english_f2'; arguments[0].dispatchEvent(new Event('input'))"
    page.script(pick, page.one("#search"))
    assert page.one("#panel h3").text == "english_f2"


@pytest.mark.parametrize("plot", ["map", "geography"])
def test_a_double_click_only_zooms(page, demo, plot):
    page.open(demo.report, "?speaker=english_m1")
    mouse = page.mouse(page.all(f"#{plot}-plot > g:first-of-type > path")[0])
    top = "return arguments[0].getBoundingClientRect().top", page.one(f"#{plot}-plot")
    before = page.script(*top)
    mouse.double_click().perform()
    page.pause(600)
    assert page.one("#panel h3").text == "english_m1" and page.all(f"#{plot}-plot.zoomed")
    assert page.script(*top) == pytest.approx(before, abs=2)


def test_a_late_pair_has_the_same_vowel_chart(page, demo_run, tmp_path, monkeypatch):
    out = shutil.copytree(
        demo_run, tmp_path / "run", ignore=shutil.ignore_patterns("figures", "*.wav", "cache")
    )
    results = open_run(out)
    monkeypatch.setattr(accents, "MOST_PAIRS", 1)
    STAGE.run(Run(results.settings))
    page.open(results.report)
    Select(page.one("#pair")).select_by_visible_text("scottish against english")
    shown = ".pair:not([hidden])"
    assert "Only the first ten pairs" in page.one(shown).text
    chart = page.saved(f"{shown} [download$='shifts.svg']", tmp_path / "svg")
    assert chart.name.endswith("-english-scottish-shifts.svg")
    assert words_of(chart) >= {"english (8)", "scottish (8)", "a clear shift"}
    assert page.saved(f"{shown} [download$='shifts.pdf']", tmp_path / "pdf").stem == chart.stem


def test_saved_charts_explain_their_marks_and_the_tree_keeps_its_choice(page, demo, tmp_path):
    shifts = words_of(next(demo.folder.glob("figures/*-shifts.svg")))
    assert shifts >= {"a clear shift", "not a clear shift", "1 s.d. of speakers"}
    assert "path of a diphthong" in words_of(demo.folder / "figures/vowel_chart.svg")
    page.open(demo.report, "?speaker=english_m1")
    for chart, key in (("vowels", "Line: the shift"), ("standing", "Band: this one's")):
        assert key in " ".join(words_of(page.saved(f"#speaker-{chart} button", tmp_path / chart)))
    tree = ElementTree.parse(page.saved("#tree [data-save]", tmp_path / "tree"))
    bold = [own.text for own in tree.iterfind(".//{*}text[@data-speaker][@font-weight='bold']")]
    assert bold == ["english_m1"]


def changed(run, path, change):
    write_table(run.out / path, change(read_table(run.out / path)))


def test_several_newcomers_get_the_cautions_of_one(page, made_up, tmp_path, undrawn):
    run = made_up(tmp_path / "run", [f"s{n}" for n in range(12)], placed=3)
    columns = {"flags": [""] * 10 + ["little speech"] * 2, "predicted_group": "north"}
    columns |= {"group_probability": 0.7, "seconds": 2}
    columns |= {"strength": [*np.linspace(1, 2, 11), np.nan]}
    changed(run, "results/speakers.csv", lambda table: table.assign(**columns))
    changed(run, "results/map/neighbours.csv", lambda table: table.query("speaker != 's11'"))
    STAGE.run(replace(run, base=tmp_path))
    page.open(Results(run.settings).report, "?speaker=s11")
    text = page.one("#placed").text
    assert "1 reference speaker: <b>north</b> (1)" in text and "Another accent may pass" in text
    enough, little, least = page.texts("#newcomers tr + tr")
    assert "above 100%" in enough and "too little speech to trust" in little
    assert least.count("none") == 2 and not re.search(r"n/a|\bnan\b", page.one("main").text)
    page.click("#newcomers td .name")
    assert "An earlier speaker" in page.one("#panel").text


@pytest.mark.parametrize(("size", "placed"), [(1, 0), (5, 0), (4, 1)])
def test_a_handful_with_no_strength_get_no_map(page, made_up, tmp_path, size, placed):
    run = made_up(tmp_path / "run", list("abcde")[:size], placed=placed)
    changed(run, "results/speakers.csv", lambda table: table.assign(strength=np.nan))
    changed(run, "results/map/neighbours.csv", lambda table: table[:0])
    STAGE.run(replace(run, base=tmp_path if placed else None))
    page.open(Results(run.settings).report)
    assert [*run.out.glob("results/figures/*"), *run.out.glob("results/exports/*.nwk")] == []
    assert not page.one("#map-plot").is_displayed() and not page.all("#tree, #clusters, #geography")
    page.click(page.all("#no-map .name")[-1])
    assert "A strength needs more speech" in page.one("#panel").text
    assert not re.search(r"n/a|\bnan\b|NaN|null|undefined", page.one("main").text)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_speaker_with_no_figures_leaves_the_others_page_whole(page, made_up, tmp_path):
    run = made_up(tmp_path / "run", [f"s{n}" for n in range(8)], placed=1)
    empty = ["strength", "x", "y", "words", "phones"]
    changed(run, "results/speakers.csv", lambda table: table.assign(**table[empty][:-1]))
    changed(run, "results/map/neighbours.csv", lambda t: t[~(t == "s7").any(axis="columns")])
    results = Results(run.settings)
    square, tree = results.distances.copy(), average_linkage(results.distances.iloc[:7, :7])
    square.iloc[7, :7] = square.iloc[:7, 7] = np.nan
    for name in ("speaker_distances", "distances/mfcc"):
        write_matrix(results.folder / f"{name}.csv", square)
    tree = {"linkage": tree, "support": np.zeros(6)}
    write_json(results.folder / "map/map.json", results.map | {"tree": tree})
    STAGE.run(run)
    page.open(results.report, "?speaker=s7&other=s0")
    assert len(page.all(MARKS)) == 7 and not page.all("#panel .nearest li")
    assert "A strength needs more speech" in page.one("#panel").text
    assert "1 speaker had too little speech" in page.one("#strength").text
    assert not re.search(r"\bnan\b|NaN|null|undefined", page.one("main").text)
    assert not any("nan" in own.read_text() for own in results.folder.glob("exports/*"))


def test_all_who_are_flagged_are_named_and_search_ignores_accents(page, made_up, tmp_path, undrawn):
    names = ["José", *(f"s{n}" for n in range(12))]
    run = made_up(tmp_path / "run", names)
    changed(run, "results/speakers.csv", lambda table: table.assign(flags="clipped"))
    STAGE.run(run)
    page.open(Results(run.settings).report)
    page.click(page.all(".who summary")[-1])
    assert [name.text for name in page.all(".who[open] .name")] == names
    page.click("#map [data-level='$east$']")
    page.one("#search").send_keys("s1")
    assert (sum(page.bright()), page.one("#matches").text) == (
        2,
        "3 of 13 match, 2 of them in $east$",
    )
    page.click("#map [data-level='$east$']")
    page.one("#search").send_keys(Keys.CONTROL, "a", Keys.NULL, "jose")
    assert page.bright() == [True] + [False] * 12
    page.one("#search").send_keys(Keys.ENTER)
    assert page.one("#panel h3").text == "José"


def test_a_search_or_a_picked_group_puts_nobody_out_of_reach(page, made_up, tmp_path, undrawn):
    run = made_up(tmp_path / "run", ["ann", "bob", "cy", "di", "ed", "flo", "gil", "hu"])
    STAGE.run(run)
    page.open(Results(run.settings).report)
    page.click("#map [data-level='$east$']")
    page.one("#search").send_keys("bo")
    assert page.one("#matches").text == "1 of 8 match, 0 of them in $east$"
    assert not any(page.bright())
    page.click(page.all(MARKS)[0])
    assert page.one("#panel h3").text == "ann"
    page.one("#search").send_keys(Keys.ENTER)
    assert page.one("#panel h3").text == "bob"


def test_the_box_for_comparing_names_the_comparison_under_it(page, crowded_run):
    page.open(Results(crowded_run.settings).report, "?speaker=speaker3&other=speaker50")
    box = page.one("#compare")
    assert box.get_property("value") == "speaker50"
    for keys, other in ((Keys.BACKSPACE, ["speaker5"]), ("x", []), (Keys.BACKSPACE * 2 + "3", [])):
        box.send_keys(keys)
        assert re.findall(r"against (\w+)", page.one("#passage").text) == other
    page.browser.back()
    assert page.one("#passage h4").text == f"speaker3 against {box.get_property('value')}"


def test_a_word_that_was_not_found_is_said_to_be_so(page, awkward_run):
    results = Results(awkward_run.settings)
    page.open(results.report, "?speaker=007")
    assert not page.all("#passage .lost")
    page.one("#search").send_keys(results.speakers.index[0], Keys.ENTER)
    assert page.texts("#passage .word:disabled") == ["word3"]
    assert "struck out was not found in the recording" in page.one("#passage .lost").text


def test_the_tree_can_be_searched_and_keeps_its_axis(page, crowded_run):
    page.open(Results(crowded_run.settings).report)
    last = page.texts("#tree-plot [data-speaker]")[-1]
    page.one("#tree-search").send_keys("speaker8")
    assert len(page.all("#tree-plot [data-speaker][opacity='1']")) == 11
    page.one("#tree-search").send_keys(Keys.CONTROL, "a", Keys.NULL, last, Keys.ENTER)
    assert page.texts("#tree-plot .chosen") == [last]
    box, axis, plot, leaf = (
        page.one(own).rect["y"] for own in ("#tree-box", "#tree-axis", "#tree-plot", ".chosen")
    )
    assert plot < box - 500 and axis == pytest.approx(box, abs=2) and box < leaf < box + 610
    assert "Ward distance" in page.texts("#tree-axis text")


def test_a_phone_shows_every_link_and_no_table_has_a_word_to_a_line(
    phone, crowded_run, made_up, tmp_path
):
    run = made_up(tmp_path / "run", [f"s{n}" for n in range(12)], placed=3)
    changed(run, "results/speakers.csv", lambda table: table.assign(words="a b the of and"))
    STAGE.run(replace(run, base=tmp_path))
    for own in (crowded_run, run):
        phone.open(Results(own.settings).report)
        assert max(link.rect["x"] + link.rect["width"] for link in phone.all("nav a")) <= 390
    assert phone.one("#newcomers tr + tr td:last-child").rect["width"] > 300


@pytest.fixture(scope="module")
def class_run(tmp_path_factory):
    """A real run with bad files. One speaker has three sessions, and one of those is too loud."""
    corpus = tmp_path_factory.mktemp("class") / "audio"
    voices = {f"{voice}/week1": f"american_{voice}" for voice in ("f1", "f2", "f3", "m3", "m4")}
    voices |= {"ann/week1": "caribbean_m1", "ann/week2": "english_m1", "ann/week10": "american_m1"}
    for name, voice in voices.items():
        (corpus / name).parent.mkdir(parents=True, exist_ok=True)
        samples, rate = soundfile.read(AUDIO / f"{voice}.ogg")
        gain = 20 if name == "ann/week2" else 1
        soundfile.write(corpus / f"{name}.wav", (gain * samples).clip(-0.9, 0.9), rate)
    soundfile.write(corpus / "f1/silent.wav", np.zeros(rate), rate)
    (corpus / "f2/empty.wav").touch()
    (corpus / "f3/<b>text.wav").write_text("This is no audio.")
    options = {"text": OPTIONS["text"], "layout": "{speaker}/{session}", "features": "mfcc"}
    (standard := corpus.with_name("standard.txt")).write_text("f1 f2 f3 m3 m4")
    out = corpus.with_name("run")
    return accentkaldi.run(corpus, out, nj=1, reference_speakers=standard, **options)


def test_each_bad_file_goes_from_skipped_csv_to_the_page(page, class_run):
    page.open(class_run.report)
    files = ["f1/silent.wav", "f2/empty.wav", "f3/<b>text.wav"]
    assert list(class_run.skipped["file"]) == [str(class_run.settings.corpus / f) for f in files]
    assert page.one("#skipped details[open] summary").text == "3 recordings skipped."
    lines = [line.text for line in page.all("#skipped details[open] li")]
    for line, file, reason in zip(lines, files, class_run.skipped["reason"], strict=True):
        assert line == f"{file}: {reason.replace(f'{class_run.settings.corpus}/', '')}"


def test_progress_is_shown_in_order_with_each_sessions_own_flags(page, class_run, tmp_path):
    own = class_run.sessions.query("speaker == 'ann'").fillna({"flags": ""})
    weeks = ["week1", "week2", "week10"]
    assert (list(own["session"]), list(own["flags"])) == (weeks, ["", "clipped", ""])
    page.open(class_run.report)
    assert "ann: strength fell by" in page.one("#findings").text
    assert page.texts("#progress td:first-child") == weeks
    assert page.texts("#progress td:nth-child(3)") == [
        f"{row.strength:.2f} ({row.strength_low:.2f} to {row.strength_high:.2f})"
        for row in own.itertuples()
    ]
    dots = "#progress .chart g:first-child circle"
    heights = np.array(page.attributes(dots, "cy"), float)
    assert np.corrcoef(heights, own["strength"])[0, 1] == pytest.approx(-1)
    assert [fill == "white" for fill in page.attributes(dots, "fill")] == [False, True, False]
    counts = class_run.session_variants.query("speaker == 'ann'").groupby("variant")["count"].sum()
    assert len(page.all("#progress .chart g")) == 1 + min((counts > 0).sum(), 5) > 1
    assert words_of(page.saved("#progress button", tmp_path)) >= {"accent strength", *weeks}


def test_a_test_that_was_not_made_is_not_said_to_have_found_nothing(page, tmp_path):
    options = {"text": OPTIONS["text"], "features": "mfcc", "nj": 1}
    page.open(accentkaldi.run(AUDIO / "scottish_m1.ogg", tmp_path / "run", **options).report)
    text = page.one("main").text
    assert "There are no reference speakers." in text and "were not tested against" in text
    assert "were not compared with anyone's" in page.one("#findings").text
    assert not re.search("stands out|Nothing in their|Distance from|times as far", text)
    assert page.texts("#speaker-sounds th") == ["Variants and timing", "Speaker"]


def test_one_short_word_gets_no_accent_and_no_ranking(page, demo_run, tmp_path):
    word = open_run(demo_run).tokens.query("speaker == 'american_f1' and position == 0")
    samples, rate = soundfile.read(AUDIO / "american_f1.ogg")
    soundfile.write(tmp_path / "ann.wav", samples[: int(word["end"].max() * rate)], rate)
    (tmp_path / "ann.txt").write_text(word["word"].iloc[0])
    results = accentkaldi.run(tmp_path / "ann.wav", tmp_path / "run", nj=1)
    assert results.group_probabilities.isna().all(axis=None)
    page.open(results.report)
    text = page.one("main").text
    assert "too little speech to name their accent" in text and "with under a second" in text
    assert "add most to the strength" not in text


@pytest.fixture(scope="module")
def with_norms(demo_run, tmp_path_factory):
    """One Englishman's run. The norm is of the demo's Americans, twice over to make ten."""
    demo, folder = open_run(demo_run), tmp_path_factory.mktemp("norms")
    names = demo.speakers.index[demo.speakers.index.str.match("american")]
    observed = demo.reference.sounds.describe(demo.speech.select(names)).observed
    twice = [observed.assign(speaker=observed["speaker"] + copy) for copy in "ab"]
    observed = pd.concat(twice, ignore_index=True)
    norms = NativeNorms.fit("american", observed.assign(voice=observed["speaker"]))
    extractor = replace(demo.reference.extractor, scorer=demo.reference.scorer, norms=(norms,))
    schema.save_extractor(extractor, folder / "extractor")
    options = {"text": OPTIONS["text"], "features": "mfcc", "extractor": folder / "extractor"}
    return accentkaldi.run(AUDIO / "english_m1.ogg", folder / "run", nj=1, **options)


def test_one_recording_is_explained_by_the_extractors_norm(page, with_norms):
    page.open(with_norms.report)
    table = with_norms.speaker_differences.set_index(["measure", "sound"])
    assert table["direction"]["f2", "BATH"] == "backer"
    findings = page.one("#findings").text
    assert "The main differences from the American norm" in findings
    assert re.search(r"The BATH vowel, as in “\w+”, is .*backer", page.one("#speaker-sounds").text)
    assert "compared with the extractor's American norm" in page.one("#skipped").text
    assert page.texts("#speaker-sounds th")[-1] == "American norm"
    rate = page.texts("#speaker-sounds tr:nth-last-child(2) td")
    assert rate[1:] == [f"{n:.1f}" for n in table.loc["speech_rate"].iloc[0][["value", "expected"]]]
    assert len(page.all("#speaker-vowels ellipse")) == table["expected"]["f1"].count() > 8
    assert page.all("#speaker-vowels path[stroke=black]") and page.all("#speaker-sounds li .play")
    words = [text.removeprefix("▶ ") for text in page.texts("#speaker-sounds .marked .play")]
    assert len(words) == 5 and all(f"“{word}”" in findings for word in words)
    assert set(words) <= set(with_norms.tokens.query("distance > 1")["word"])


def test_percentiles_are_told_and_so_is_a_kind_of_sound_with_no_norm(page, with_norms, tmp_path):
    run = Run(replace(with_norms.settings, out=tmp_path / "run"))
    shutil.copytree(with_norms.directory, run.out)
    shares = {"native_percentile": 100, "learner_percentile": 62}
    changed(run, "results/speakers.csv", lambda table: table.assign(**shares))

    def nothing_clear(table):
        p = table["p_corrected"].mask(table["measure"] == "variant")
        return table.assign(direction=None, p_corrected=p)

    changed(run, "results/speaker_differences.csv", nothing_clear)
    STAGE.run(run)
    page.open(Results(run.settings).report)
    findings = page.one("#findings").text
    natives = "over 99% of native speakers from any country"
    for text in (findings, page.one("#panel").text):
        assert f"stronger than that of {natives}, and that of 62% of learners" in text
    assert "Nothing in their vowels and timing lies clearly outside" in findings
    drawn = with_norms.vowels.dropna(subset=["f1_normalised", "f2_normalised"])
    tested = with_norms.speaker_differences.query("measure == 'f1'")["p_corrected"].count()
    rare = f"rarer vowels ({len(drawn) - tested} of those on the chart)"
    assert f"No test was made of their {rare} and variants." in findings
    assert "could be chance" in page.one("#speaker-sounds").text


def test_a_copied_link_opens_at_what_it_shows(page, demo):
    page.click("nav [href='#files']")
    page.one("#search").send_keys("english_m1", Keys.ENTER)
    typed = demo.report.as_uri() + "?cluster=2"
    for link, shown in ((page.browser.current_url, "#panel"), (typed, "#tree")):
        page.browser.get("about:blank")
        page.browser.get(link)
        page.wait(partial(page.is_on_screen, shown))


def test_on_a_phone_a_swipe_scrolls_and_a_tap_shows_the_panel(phone, demo_run):
    results = open_run(demo_run)
    phone.open(results.report)
    phone.mouse(phone.one("#map-plot"))
    start = phone.script("return scrollY")
    phone.touch(*([(0, y)] for y in range(0, 120, 20)))
    phone.wait(lambda: phone.script("return scrollY") < start - 40)
    phone.open(results.report)
    middle = np.array([phone.one("#map-plot").size[side] for side in ("width", "height")]) / 2
    phone.touch([tuple(phone.positions()[0] - middle)])
    phone.wait(lambda: phone.all("#panel h3") and phone.is_on_screen("#panel .nearest"))
