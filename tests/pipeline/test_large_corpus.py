"""A corpus that is too large for square tables. The demo stands in for one, with a small sample."""

import shutil
from dataclasses import replace

import kaldi_io
import numpy as np
import pandas as pd
import pytest

from accentkaldi import demo, open_run
from accentkaldi.analysis import neighbours
from accentkaldi.analysis.profiles import Profiles
from accentkaldi.cli.main import main
from accentkaldi.corpus.utterances import utterance_keys
from accentkaldi.files import read_table
from accentkaldi.model.reference.sample import choose_sample
from accentkaldi.pipeline.results import shards
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages import speaker_map, tables
from accentkaldi.store.directory import stored_settings

ONE_JOB = '#!/bin/bash\nlog=${2//JOB/1}\nshift 2\n"${@//JOB/1}" >"$log" 2>&1\n'  # a Kaldi launcher


@pytest.fixture(scope="module")
def sampled(demo_run, tmp_path_factory):
    out = tmp_path_factory.mktemp("sampled") / "run"
    shutil.copytree(demo_run, out, ignore=shutil.ignore_patterns("results", "reference"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shards, "MOST_SPEAKERS", 6)
        for stage in (tables, speaker_map):
            stage.STAGE.run(Run(stored_settings(demo_run, out=out, sample=20, nj=1)))
    return open_run(out)


def test_the_shards_give_what_one_measurement_of_everyone_gives(sampled):
    whole = sampled.reference.measure(sampled.corpus, sampled.speech)
    assert (len(sampled.distances), sampled.speakers["placed"].sum()) == (20, 12)
    assert list(sampled.speakers.index[:20]) == list(sampled.distances.index)
    ours = sampled.speakers.loc[whole.speakers.index]
    for column in ("x", "strength", "strength_low", "seconds"):
        assert ours[column].to_numpy() == pytest.approx(whole.speakers[column], abs=1e-4)
    assert ours["predicted_group"].equals(whole.speakers["predicted_group"].astype(str))
    assert len(sampled.tokens) == len(whole.tokens) and sampled.tokens["heard"].notna().any()
    listed = sampled.neighbours.groupby("speaker")["distance"].mean()
    exact = whole.neighbours.groupby("speaker")["distance"].mean()
    assert listed.to_numpy() == pytest.approx(exact, rel=1e-3)
    assert ours["nearest"].equals(
        sampled.neighbours.groupby("speaker")["neighbour"].first()[ours.index]
    )
    for table in (sampled.vowels, sampled.variants, sampled.utterances):
        assert set(table["speaker"]) == set(ours.index)
    assert sampled.embeddings.loc[whole.embeddings.index].to_numpy() == pytest.approx(
        whole.embeddings.to_numpy(), abs=1e-5
    )
    assert len(list((sampled.folder / "textgrids").iterdir())) == 32
    assert not (sampled.directory / "exp/speaker_map/shards").exists()


def test_kaldi_reads_the_embeddings_and_they_find_the_accent(demo_run):
    ours = open_run(demo_run).embeddings
    theirs = dict(kaldi_io.read_vec_flt_scp(str(demo_run / "results/embeddings/speakers.scp")))
    assert np.array([theirs[name] for name in ours.index]) == pytest.approx(ours.to_numpy())
    cosines = (ours @ ours.T).mask(np.eye(len(ours), dtype=bool))
    accents = [
        name.split("_")[0] == other.split("_")[0] for name, other in cosines.idxmax().items()
    ]
    assert np.mean(accents) > 0.9 and np.linalg.norm(ours, axis=1) == pytest.approx(1)
    # Each speaker has one utterance, which is named after its recording.
    assert open_run(demo_run).utterance_embeddings.loc[ours.index].to_numpy() == pytest.approx(
        ours.to_numpy(), abs=1e-5
    )


def test_utterances_are_keyed_by_the_corpus_own_names(demo_run):
    one = open_run(demo_run).corpus.utterances[0]
    names = [("rec1", "utt-1"), ("my take", ""), ("talk", "from 1.00 s"), ("x", "u"), ("y", "u")]
    utterances = [replace(one, id=f"id{i}", name=n, segment=s) for i, (n, s) in enumerate(names)]
    expected = ["utt-1", "my%20take", "talk%20from%201.00%20s", "id3", "id4"]
    assert list(utterance_keys(utterances).values()) == expected


def test_a_sample_holds_small_groups_and_listed_speakers_but_nobody_who_says_little():
    words = pd.Series(50, [f"s{number}" for number in range(5000)])
    words.iloc[-500:] = 2
    group = pd.Series("large", words.index).mask(np.arange(5000) < 20, "small")
    named = list(words.index[100:115])
    sample = choose_sample(words, group, [named], 300, seed=0)
    assert len(sample) == 300 and (words[sample] == 50).all()
    assert set(sample) >= {*named, *words.index[:20]}
    assert len(sample.difference(choose_sample(words[:4900], group, [named], 300, seed=0))) < 10


def test_the_search_finds_the_exact_neighbours_among_a_third_of_the_speakers():
    random = np.random.default_rng(0)
    accents = random.standard_normal((1500, 3))
    points = np.einsum("sa,aud->sud", accents, random.standard_normal((3, 6, 8)))
    spoken, eligible = np.ones((1500, 6), bool), np.arange(1500) % 10 > 0
    profiles = Profiles.of_units(points + random.normal(0, 0.3, points.shape), spoken, np.arange(6))
    exact = np.where(eligible & ~np.eye(1500, dtype=bool), profiles.distances(profiles), np.inf)
    nearest, distances = neighbours.search(profiles, eligible, candidates=500)
    assert (nearest == exact.argsort(1)[:, :10]).mean() > 0.97
    assert distances == pytest.approx(np.take_along_axis(exact, nearest, 1), rel=1e-3)


def test_a_cluster_converts_the_audio_and_its_plan_holds_no_command(tmp_path):
    corpus, files = tmp_path / "data", sorted(demo.AUDIO.iterdir())[:2]
    corpus.mkdir()
    scp = f"a {files[0]}\nb TOKEN=secret sox {files[1]} -t wav - |\nc {corpus / 'lost.wav'}\n"
    (corpus / "wav.scp").write_text(scp)
    (tmp_path / "run.pl").write_text(ONE_JOB)
    (tmp_path / "run.pl").chmod(0o755)
    for out, cmd in (("here", "local"), ("there", tmp_path / "run.pl")):
        options = ["--text", demo.OPTIONS["text"], "--cmd", cmd, "--nj", 1, "--stop-stage", 0]
        command = ["run", corpus, "--out", tmp_path / out, "--run-commands", *options]
        assert main(list(map(str, command))) == 0
    here, there = tmp_path / "here", tmp_path / "there"
    assert (here / "data/utterances.json").read_text() == (
        there / "data/utterances.json"
    ).read_text()
    assert len(read_table(there / "data/skipped.csv")) == 1
    assert list(there.glob("exp/conversion/log/audio.*.log"))
    assert not any(b"secret" in file.read_bytes() for file in there.rglob("*") if file.is_file())
