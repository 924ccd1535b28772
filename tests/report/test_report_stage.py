import base64
import html
import logging
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from accentkaldi import open_run
from accentkaldi.corpus.utterances import Utterance
from accentkaldi.files import read_json, write_json, write_table
from accentkaldi.pipeline.runner import add_to_run
from accentkaldi.pipeline.stage import Stage
from accentkaldi.pipeline.stages.report import STAGE, log_summary, merged_evaluation
from accentkaldi.report.colours import Categories
from accentkaldi.report.figures.style import COLOURS
from accentkaldi.report.naming import PhoneLabels, skipped_summary
from accentkaldi.report.page import data
from accentkaldi.report.page.tables import cluster_table
from accentkaldi.report.prose.examples import Examples
from accentkaldi.report.sound_summary import SoundSummary
from accentkaldi.store.directory import write_record
from accentkaldi.store.prepared import write_utterances
from accentkaldi.store.results import Results
from accentkaldi.store.stamps import Stamps


def prose(results):
    page = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", results.report.read_text("utf-8"))
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def test_the_page_holds_no_path(awkward_run, demo_run, checkout):
    results = Results(awkward_run.settings)
    assert "day 1/<i>.wav : day 1/<i>.wav holds no /r/, or any speech" in prose(results)
    assert "<u>See</u> y.txt" in prose(results)
    for report in (results.report, open_run(demo_run).report):
        page = report.read_text("utf-8")
        assert f"{report.parents[2]}/" not in page
        assert f"{checkout}/" not in page


def with_no_options(run, names):
    (run.out / "data/speakers.csv").write_text("\n".join(["speaker", *names]))
    summary = run.out / "results/map/map.json"
    write_json(summary, read_json(summary) | {"reference": []})
    run = replace(run, settings=replace(run.settings, group_by=None))
    STAGE.run(run)
    return prose(Results(run.settings))


def test_one_speakers_page_opens_with_them_and_has_no_section_on_groups(made_up, tmp_path):
    text = with_no_options(made_up(tmp_path / "run", ["only"]), ["only"])
    assert text.index("Strength is 0.00") < text.index("There are no reference speakers.")
    assert "No single speaker's vowels or variants were compared" in text
    assert "--group-by" not in text


def test_a_missing_section_names_its_option(made_up, tmp_path, undrawn):
    text = with_no_options(made_up(tmp_path / "run", ["a", "b"]), ["a", "b"])
    for option in ("--speakers", "--group-by", "--ipa", "--ratings", "--reference-speakers"):
        assert re.search(f"{option} [A-Z]+[^.]* adds", text)


def test_every_figure_is_svg_and_pdf_with_names_as_text(awkward_run):
    folder = awkward_run.out / "results/figures"
    stems = {"speaker_map", "speaker_tree", "heat_map", "geography", "strength", "methods"}
    assert {path.name for path in folder.iterdir()} == {
        f"{stem}.{kind}" for stem in stems for kind in ("svg", "pdf")
    }
    labels = set(ElementTree.parse(folder / "speaker_tree.svg").getroot().itertext())
    assert labels >= set(Results(awkward_run.settings).speakers.index)


def test_every_link_works_in_the_lone_page(demo_run):
    results = open_run(demo_run)
    page = results.report.read_text("utf-8")
    places = set(re.findall(r'<a href="([^"]+)"', page))
    assert len(places) > 10 and all(f'id="{link.removeprefix("#")}"' in page for link in places)
    files = dict(re.findall(r'<a download="([^"]+)" href="data:[^,]*,([^"]+)"', page))
    assert {name for name in files if name.endswith(".pdf")} == {
        path.name for path in results.folder.glob("figures/*.pdf")
    }
    for name, contents in files.items():
        assert base64.b64decode(contents) == (results.folder / "figures" / name).read_bytes()


def test_the_opening_says_who_then_what_then_how_sure(demo_run):
    text = prose(open_run(demo_run)).replace("\xa0", " ")
    opening = text[: text.index("Distances between groups")]
    order = [
        *("Who was measured", "speakers are synthetic", "scottish 8 4 / 4 all"),
        *("All 6 pairs of groups differ", "The baseline", "How english differs from american"),
        *("How far to trust that", "of variant labels are right"),
    ]
    places = [opening.index(words) for words in order]
    assert places == sorted(places)
    english = opening.partition("How english differs from american")[2].partition("Details")[0]
    assert "/r/ is dropped more often" in english
    assert re.search("The BATH vowel, as in “[a-z]+”, is backer", english)
    assert not re.search("SVR|D1|r = ", opening)


def test_speakers_with_no_group_or_outside_the_sample_are_counted(crowded_run):
    results = Results(crowded_run.settings)
    text, figures = prose(results), results.folder / "figures"
    assert "12 groups compared, with 120 of 150 speakers" in text
    assert "no group 30 " in text and "shows a sample of 90 speakers" in text
    assert " 1 50 80% speaker0 " in text  # a cluster's size
    for stem in ("strength", "speaker_map"):
        assert "no group (30)" in ElementTree.parse(figures / f"{stem}.svg").getroot().itertext()
    assert "may be reverberation" in (figures / "accent_distances.svg").read_text("utf-8")
    page = results.report.read_text("utf-8")
    assert "example.org" not in page and '"name":"speaker90"' not in page


def test_a_clusters_largest_group_may_be_no_group(made_up, tmp_path):
    groups = [None, "b", "c"] * 3 + ["a"]
    results = Results(made_up(tmp_path / "run", list("abcdefghij"), groups=groups).settings)
    assert cluster_table(results, Examples.of(results))[0]["groups"] == [("no group", 3), ("a", 1)]


def test_the_largest_groups_get_the_first_colours():
    countries = pd.Series([f"land {n:02}" for n in range(20)] + ["land 00", "land 09", "land 18"])
    categories = Categories.of(countries)
    assert [categories.look_of(name)[0] for name in countries[-3:]] == list(COLOURS[:3])


def test_a_pair_open_score_stands_beside_its_baseline(demo_run):
    results = open_run(demo_run)
    rows = re.findall(r"(?s)<tr>.*?</tr>", results.report.read_text("utf-8"))
    scores = [row for row in rows if "speaker-open" in row or "pair-open" in row]
    assert "speaker-open" in scores[0]
    assert ["no audio" in row for row in scores if "pair-open" in row] == [True]
    figure = (results.folder / "figures/speaker_pair_open.svg").read_text("utf-8")
    assert "Baseline with no audio" in figure


def test_a_commands_results_are_shown_and_the_figures_repeat_their_bytes(made_up, tmp_path):
    run, late = made_up(tmp_path / "run", ["a", "b"]), "results/accents/mismatch.json"
    write_record(run.settings, None, finished=True)
    run.perform(STAGE, Stamps(run.out))
    figures = {path: path.read_bytes() for path in run.out.glob("results/figures/*")}

    def work(run):
        write_json(run.out / late, {"late": {"label": "A late figure", "value": 0.25}})

    add_to_run(run.settings, Stage("late", "a late command", (work,), reads=(), writes=(late,)))
    assert run.is_current(STAGE, Stamps(run.out))
    assert "A late figure 0.25" in prose(Results(run.settings))
    assert figures and all(path.read_bytes() == before for path, before in figures.items())


def test_evaluations_are_merged(made_up, tmp_path):
    run = made_up(tmp_path / "run", ["a"])
    write_json(run.out / "data/audio.json", {"sample_rate": 8000, "notes": ["narrow"]})
    write_json(run.out / "exp/one/evaluation.json", {"x": {"value": 1}, "notes": ["first"]})
    write_json(run.out / "exp/two/evaluation.json", {"y": {"value": 2}, "notes": ["first"]})
    merged = {"x": {"value": 1}, "y": {"value": 2}, "notes": ["narrow", "first"]}
    assert merged_evaluation(Results(run.settings)) == merged


def test_the_methods_name_the_speech_model_and_the_band(made_up, tmp_path, undrawn):
    run = made_up(tmp_path / "run", ["a", "b"])
    summary = run.out / "results/map/map.json"
    write_json(summary, read_json(summary) | {"method": "whisper"})
    for source, named in (("lab/whisper@abc", "lab/whisper@abc"), ("/srv/models/mine", "mine")):
        write_json(run.out / "exp/neural/model.json", {"source": source, "layer": 9})
        STAGE.run(run)
        cited = f"layer 9 of the model {named}, seed 0. The audio was analysed at 8 kHz"
        assert cited in prose(Results(run.settings))


def test_a_skipped_segment_is_not_counted_as_a_recording(made_up, tmp_path):
    run = made_up(tmp_path / "run", ["a"])
    write_utterances(run.out, [Utterance("u", "a", "a", "talk", "talk.wav", 0, 1, (), "", 1)])
    write_table(run.out / "results/utterances.csv", pd.DataFrame({"recording": ["talk"]}))

    def summary(*labels):
        write_table(run.out / "results/skipped.csv", pd.DataFrame({"file": labels, "reason": "x"}))
        return skipped_summary(Results(run.settings))

    assert summary("talk.wav [3]", "talk.wav") == "2 segments skipped"
    assert summary("list.csv [row 1, a.wav]", "list.csv [row 2, b.wav]") == "2 utterances skipped"
    assert summary("talk.wav [3]", "b [1].wav") == "1 recording and 1 segment skipped"


def test_the_closing_summary(awkward_run, caplog):
    with caplog.at_level(logging.INFO, "accentkaldi"):
        log_summary(awkward_run)
    assert "15 speakers; 1 recording skipped" in caplog.text
    assert "holds no /r/" in caplog.text
    assert str(awkward_run.out / "results/report.html") in caplog.text


def test_the_docs_name_every_result_file(demo_run, checkout):
    manual = (checkout / "docs/results.md").read_text("utf-8")
    for path in (demo_run / "results").rglob("*.*"):
        numbered = path.parent.name == "textgrids" or re.search(r"-\d", path.name)
        assert numbered or re.search(rf"[`/]{path.name.partition('.')[0]}[`.]", manual), path


def test_distances_that_do_not_fit_leave_the_last_speakers_rows(crowded_run, monkeypatch):
    monkeypatch.setattr(data, "ROOM", 0)
    monkeypatch.setattr(data, "FEWEST_DISTANCES", 500)
    results = Results(crowded_run.settings)
    sounds = SoundSummary(results, Examples.of(results))
    held = data.page_data(results, PhoneLabels(True), sounds, None)["distances"]
    steps = np.frombuffer(base64.b64decode(held["steps"]["bytes"]), held["steps"]["type"])
    assert 500 <= len(steps) < 600 and len(steps) == sum(range(held["firstRow"], 90))
    assert (steps[-89:] - 1) * held["step"] == pytest.approx(results.distances.iloc[-1, :-1], 1e-3)
