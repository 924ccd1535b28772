import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.signal import iirpeak, lfilter

from accentkaldi import demo
from accentkaldi.analysis.evaluation import correlation
from accentkaldi.analysis.ratings import transcripts_against_ratings
from accentkaldi.cli.main import main
from accentkaldi.corpus.transcripts.ipa import read_ipa
from accentkaldi.files import read_json, read_matrix, read_table, write_table
from accentkaldi.metrics.phones import split_phones
from accentkaldi.phonetics.phonemes import PHONEME_OF, phonemiser
from accentkaldi.pipeline.stage import Run
from accentkaldi.store.directory import stored_settings
from accentkaldi.store.settings import Settings
from accentkaldi.store.stamps import Stamps
from accentkaldi.structures import pair_prediction, svr_stage
from accentkaldi.structures.ipa_words import measure_words
from accentkaldi.structures.phoneme_recognition import recognise

EVALUATION = "exp/transcripts/evaluation.json"


def alone(file, out, *options):
    return main(["transcripts", *map(str, (file, "--out", out, *options))])


@pytest.fixture
def run(demo_run, tmp_path):
    shutil.copytree(demo_run, tmp_path / "run")
    return Run(stored_settings(tmp_path / "run", nj=1))


def redo(run):
    run.perform(svr_stage.STAGE, Stamps(run.out))
    return read_json(run.out / EVALUATION)


def test_the_svr_predicts_the_demo_s_unseen_speakers(demo_run):
    reference, unseen = (
        read_matrix(demo_run / f"results/{name}.csv").to_numpy()
        for name in ("distances/ipa", "speaker_open/svr")
    )
    figures = read_json(demo_run / EVALUATION)
    assert correlation(unseen, reference) > 0.6
    assert figures["svr_speaker_open"]["value"] == pytest.approx(
        correlation(unseen, reference), 1e-4
    )
    assert figures["svr_pair_open"]["value"] > figures["svr_pair_open"]["baseline"]["value"]


@pytest.mark.parametrize("count", [0, 1, 5, 6, 20])
def test_only_some_speakers_need_a_transcript(run, count):
    table = read_table(run.out / "data/ipa.csv", text=None)
    table.loc[count:, "speaker"] += " has no audio"
    write_table(run.out / "data/ipa.csv", table)
    figures = redo(run)
    assert len(read_matrix(run.out / "results/distances/ipa.csv")) == count
    if count < pair_prediction.FEWEST_SPEAKERS:
        assert figures["notes"] == [pair_prediction.TOO_FEW]
    else:
        everyone = read_matrix(run.out / "results/distances/svr.csv").to_numpy()
        assert everyone.shape == (len(table), len(table))
        assert np.isfinite(everyone).all()


def test_a_large_corpus_is_sampled_and_says_so(run, monkeypatch):
    monkeypatch.setattr(pair_prediction, "MOST_SPEAKERS", 20)
    assert "limited to 20 speakers" in redo(run)["notes"][0]
    assert read_matrix(run.out / "results/speaker_open/svr.csv").notna().any().sum() == 20
    assert not (run.out / "results/distances/svr.csv").exists()


def test_the_sweep_lasts_until_the_stage_is_redone(run):
    assert main(["sweep", str(run.out), "--nj", "1"]) == 0
    scores = read_table(run.out / "results/sweep/sweep.csv").set_index(["protocol", "method"])["r"]
    assert scores["speaker_open"]["oracle"] > scores["speaker_open"]["recogniser"] > 0.2
    assert read_json(run.out / "results/evaluation.json")["phoneme_accuracy"]["value"] > 0.7
    assert len(list(run.out.glob("results/sweep/figure1[3-6].svg"))) == 4
    assert run.is_current(svr_stage.STAGE, Stamps(run.out))
    redo(run)
    assert not (run.out / "results/sweep").exists()
    assert not (run.out / "exp/sweep/evaluation.json").exists()


def test_the_recogniser_knows_only_the_other_folds_pronunciations(run):
    slots = read_table(run.out / "data/ipa.csv").shape[1] - 1
    mine, theirs = ([()] * slots for _ in range(2))
    mine[0], theirs[0] = ("L", "AE", "S", "T"), ("L", "AE", "S")
    folds = {f"american_{sex}{number}": int(sex == "m") for sex in "fm" for number in "13"}
    heard = recognise(run, {name: (mine, theirs)[fold] for name, fold in folds.items()}, folds)
    assert [words[0] for words in heard] == [theirs[0]] * 2 + [mine[0]] * 2


@pytest.mark.parametrize(
    ("word", "phonemes"),
    [("tʰɹẽɪn", "T R EY N"), ("ʧiːz̥", "CH IY Z"), ("bɽʌd̪ɚ", "B R AH D ER"), ("βøʈ", "V EY T")],
)
def test_phones_become_phonemes(word, phonemes):
    assert phonemiser(set(PHONEME_OF.values()))(split_phones(word)) == tuple(phonemes.split())


def test_transcripts_alone_find_the_demo_s_accents(tmp_path):
    options = ("--reference-speakers", demo.OPTIONS["reference_speakers"])
    for _ in range(2):  # the folder is its own the second time
        assert alone(demo.OPTIONS["ipa"], tmp_path, *options) == 0
    distances = read_matrix(tmp_path / "distances.csv").replace(0, np.nan)
    assert all(a[:-3] == b[:-3] for a, b in distances.idxmin().items())
    assert (
        read_table(tmp_path / "speakers.csv").nsmallest(8, "strength").speaker.str.match("am").all()
    )
    assert (tmp_path / "tree.nwk").read_text().count(",") == len(distances) - 1
    assert "<svg" in (tmp_path / "map.svg").read_text()


def test_transcripts_alone_refuse_a_folder_of_other_files(tmp_path, capsys):
    (tmp_path / "speakers.csv").write_text("mine")
    assert alone(demo.OPTIONS["ipa"], tmp_path) == 1
    assert "holds other files" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.fixture
def three_vowels(tmp_path):
    (tmp_path / "ipa.csv").write_text("speaker,eh\n=1+1,i\n007,eʲ\nNA,ɑ\n", encoding="utf-8")

    def distances(phone_distances):
        out = tmp_path / "out"
        assert alone(tmp_path / "ipa.csv", out, "--phone-distances", phone_distances) == 0
        return read_matrix(out / "distances.csv")

    return distances


def test_a_user_s_own_phone_distances(three_vowels, tmp_path):
    (tmp_path / "phones.csv").write_text("i,e,4\ni,a,9\ne,a,16\n")
    assert three_vowels(tmp_path / "phones.csv")["=1+1"].to_dict() == {"=1+1": 0, "007": 2, "NA": 3}
    assert "ɑ as a" in read_json(tmp_path / "out/evaluation.json")["notes"][0]


def test_phone_distances_from_recordings(three_vowels, tmp_path):

    rng = np.random.default_rng(0)
    (tmp_path / "phones/i").mkdir(parents=True)
    for name, formants in {"i/": (280, 2300), "e_": (380, 2150), "ɑ": (750, 1100)}.items():
        for take in range(3):
            source = rng.standard_normal(6000)
            vowel = sum(lfilter(*iirpeak(f, 10, fs=16000), source) for f in formants)
            soundfile.write(tmp_path / f"phones/{name}{take}.wav", np.pad(vowel / 4, 4000), 16000)
    _, to_e, to_a = three_vowels(tmp_path / "phones")["=1+1"]
    assert 0 < 1.5 * to_e < to_a


def test_the_archive_s_transcripts_agree_with_its_listeners(shared):

    saa = shared / "data/saa"
    words, _ = measure_words(read_ipa(saa / "ipa.tsv", None), None, Settings.mfcc_config)
    distances = pd.DataFrame(words.mean(), words.speakers, words.speakers)
    natives = (saa / "reference_speakers.txt").read_text().split()
    ratings = pd.read_csv(saa / "ratings.csv", index_col=0)["nativelikeness"]
    assert transcripts_against_ratings(distances, natives, ratings, 0).value <= -0.77
