"""What is redone, what is refused, and that nothing depends on how a run got there."""

import logging
import re
import shutil

import pytest

from accentkaldi import demo
from accentkaldi.cli.main import main
from accentkaldi.cli.options import as_keywords
from accentkaldi.cli.parser import build_parser
from accentkaldi.errors import UserError
from accentkaldi.files import FORMAT, read_json, read_matrix, write_json
from accentkaldi.pipeline.stages import NAMES as STAGES
from accentkaldi.store import directory

NAMES = {
    "american_f2": "007",
    "english_m3": "=1+1",
    "scottish_f3": "NA",
    "english_f2": "a $(b) JOB",
}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    root = tmp_path_factory.mktemp("it's $(a) JOB")
    (root / "corpus").mkdir()
    for source, name in NAMES.items():
        shutil.copy(demo.AUDIO / f"{source}.ogg", root / f"corpus/{name}.ogg")
    assert run(root, "--nj", 9) == 0
    return root


def run(root, *options, out="out"):
    arguments = ["run", root / "corpus", "--out", root / out, "--text", demo.OPTIONS["text"]]
    return main([*map(str, [*arguments, "--features", "mfcc", *options])])


@pytest.fixture
def redone(first, caplog):
    """Run again, and return the stages after the first two that did any work."""

    def again(*options):
        caplog.clear()
        with caplog.at_level(logging.INFO, "accentkaldi"):
            assert run(first, *options) == 0
        numbers = re.findall(r"Stage (\d+): (?!.*(?:up to date|not asked for))", caplog.text)
        return [STAGES[int(number)] for number in numbers][2:]

    return again


def test_names_come_back_unchanged(first):
    distances = first / "out/results/speaker_distances.csv"
    assert sorted(read_matrix(distances).index) == sorted(NAMES.values())
    assert ",=" not in distances.read_text()


def test_an_unchanged_run_does_nothing(redone):
    assert redone("--nj", 1) == []


def test_an_option_redoes_only_what_depends_on_it(redone):
    assert redone("--clusters", 3) == ["speaker_map", "report"]
    assert redone() == ["speaker_map", "report"]


def test_a_damaged_or_unfinished_stage_is_redone_alone(first, redone):
    (first / "out/exp/ali/tokens.csv").write_text("utterance,spea")
    (first / "out/exp/stamps/mfcc.json").unlink()
    assert redone() == ["mfcc", "align"]


def test_a_stage_by_hand_names_an_earlier_one_that_was_interrupted(demo_run, tmp_path, capsys):
    out = shutil.copytree(demo_run, tmp_path / "run")
    write_json(out / "exp/stamps/mfcc.json", {"aside": []})
    assert main(["stage", "groups", str(out), "--redo"]) == 1
    assert "The stage mfcc did not finish" in capsys.readouterr().err


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["stage", "report", "OUT"], "another version"),
        (["stage", "mfcc", "OUT", "--cmd", "typo.pl"], "typo.pl is not a program"),
        (["stage", "mfcc", "OUT", "--nj", "0"], "at least 1"),
        (["--stage", "8"], "is not up to date"),
    ],
)
def test_a_refused_command_leaves_an_older_run_as_it_was(
    first, tmp_path, monkeypatch, capsys, words, message
):
    out = shutil.copytree(first / "out", tmp_path / "out")
    write_json(out / "run.json", read_json(out / "run.json") | {"format": FORMAT - 1})
    monkeypatch.setattr("accentkaldi.pipeline.stage.code_used_by", lambda _: "newer code")
    before, words = contents(out), [word.replace("OUT", str(out)) for word in words]
    assert (main(words) if "stage" in words else run(first, *words, out=out)) == 1
    assert message in capsys.readouterr().err
    assert contents(out) == before


def test_a_corpus_that_is_refused_leaves_its_finished_run_as_it_was(first, capsys):
    before = contents(first / "out")
    (listing := first / "corpus/wav.scp").write_text("a cat a.wav |\n")
    statuses = run(first), main(["stage", "data", str(first / "out")])
    listing.unlink()
    assert statuses == (1, 1) and capsys.readouterr().err.count("--run-commands") == 2
    assert contents(first / "out") == before


def test_a_copied_run_is_up_to_date_and_points_to_its_own_files(first, tmp_path, caplog):
    out = shutil.copytree(first / "out", tmp_path / "a copy")
    with caplog.at_level(logging.INFO, "accentkaldi"):
        for name in ("report", "mfcc", "speaker_map"):
            assert main(["stage", name, str(out)]) == 0
    assert caplog.text.count("(up to date)") == 3 and directory.is_finished(out)
    for table in ("data/all/feats.scp", "data/all/cmvn.scp", "results/embeddings/speakers.scp"):
        assert (out / table).read_text().count(f" {out}/") == len(NAMES)


def test_other_code_leaves_no_stage_up_to_date(first, tmp_path, monkeypatch, capsys):
    out = shutil.copytree(first / "out", tmp_path / "out")
    assert run(first, "--stage", 3, "--stop-stage", 3, out=out) == 0
    monkeypatch.setattr("accentkaldi.pipeline.stage.code_used_by", lambda _: "other code")
    assert run(first, "--stage", 3, "--stop-stage", 3, out=out) == 1
    assert "Stage 2 (lang) is not up to date" in capsys.readouterr().err


def test_a_rerun_deletes_nothing_of_the_users(first, redone, caplog):
    out = first / "out"
    shutil.rmtree(out / "kept", ignore_errors=True)  # of the tests before
    mine = [folder / "mine.svg" for folder in out.rglob("*") if folder.is_dir()]
    mine += [out / "data/wav/mine.wav", out / "exp/stamps/mine.json"]
    for file in mine:
        file.write_text("mine")
    grid = out / "results/textgrids/007.TextGrid"
    as_written = grid.read_text()
    grid.write_text("corrected")

    assert redone("--clusters", 3) == ["align", "speaker_map", "report"]
    assert all(file.read_text() == "mine" for file in mine)
    [kept] = [file for file in (out / "kept").rglob("*") if file.is_file()]
    assert kept.read_text() == "corrected" and str(kept) in caplog.text
    assert grid.read_text() == as_written
    assert redone() == ["speaker_map", "report"]


@pytest.mark.parametrize(
    "mistake",
    [
        ("--group-by", "typo", "--exclude", "007"),
        ("--exclude", "nobody"),
        ("--features", "wav2vec2", "--neural-model", demo.AUDIO, "--exclude", "007"),
        ("--align-model", demo.AUDIO),
        ("--mfcc-config", demo.OPTIONS["text"]),
        ("--stage", 8, "--seed", 1),
    ],
)
def test_a_mistyped_option_leaves_a_finished_run_finished(first, mistake):
    def contents():
        files = [first / "out/run.json", *(first / "out/results").rglob("*.*")]
        return {file: file.read_bytes() for file in files}

    before = contents()
    assert run(first, *mistake) == 1
    assert contents() == before and directory.is_finished(first / "out")


def test_the_same_input_gives_the_same_bytes_whatever_the_jobs(first):
    assert run(first, "--nj", 1, out="again") == 0
    files = [*(first / "again/results").rglob("*.csv"), first / "again/exp/mono/final.mdl"]
    for file in files:
        assert file.read_bytes() == (first / "out" / file.relative_to(first / "again")).read_bytes()


def test_a_changed_recording_is_noticed(first, tmp_path):
    shutil.copytree(first / "corpus", tmp_path / "corpus")
    archives = []
    for source in ("american_f2", "american_m1"):
        shutil.copy(demo.AUDIO / f"{source}.ogg", tmp_path / "corpus/007.ogg")
        assert run(tmp_path, "--stop-stage", 3) == 0
        archives.append({p.read_bytes() for p in tmp_path.glob("out/exp/mfcc/raw_mfcc.*.ark")})
    assert len(archives[0] - archives[1]) == 1
    assert run(tmp_path, "--stage", 6) == 1  # training has not been done


def test_a_folder_of_other_files_is_refused(first, capsys):
    assert run(first, out="corpus") == 1
    assert "not ours" in capsys.readouterr().err
    assert len(list((first / "corpus").iterdir())) == len(NAMES)


@pytest.mark.parametrize(
    ("option", "part"),
    [("--lexicon", "data/lang/lexicon.txt"), ("--align-model", "results/textgrids")],
)
def test_an_input_that_the_run_would_overwrite_is_refused(first, option, part, capsys):
    assert run(first, option, first / "out" / part) == 1
    assert "part of --out" in capsys.readouterr().err
    assert (first / "out" / part).exists()


def test_a_late_stage_still_hears_of_changed_options(first, tmp_path, capsys):
    out = shutil.copytree(first / "out", tmp_path / "out")
    assert run(first, "--stage", 8, "--group-by", "typo", out=out) == 1
    assert "no such column" in capsys.readouterr().err


def test_a_folder_in_use_is_refused(first, capsys):
    with directory.lock(first / "out"):
        assert run(first) == 1
    assert "Another run" in capsys.readouterr().err


def test_a_run_records_what_made_it(first):
    record = read_json(first / "out/run.json")
    assert (record["format"], record["settings"]["seed"]) == (FORMAT, 0)
    assert record["versions"]["kalpy-kaldi"].startswith("0.9")


def test_a_run_from_a_later_release_is_refused(first, tmp_path):
    write_json(tmp_path / "run.json", read_json(first / "out/run.json") | {"format": 99})
    with pytest.raises(UserError, match="Upgrade"):
        directory.read_finished(tmp_path)


@pytest.mark.parametrize("option", [("--nj", 0), ("--stage", 40), ("--ipa", "missing.tsv")])
def test_a_bad_option_is_named_before_anything_is_written(first, option, capsys):
    assert run(first, *option, out="never") == 1
    assert option[0] in capsys.readouterr().err
    assert not (first / "never").exists()


def test_a_config_file_in_either_of_kaldis_forms(tmp_path):
    def options(text):
        (tmp_path / "c").write_text(text)
        words = ["run", "x", "--out", "y", "--config", str(tmp_path / "c"), "--seed", "5"]
        return as_keywords(build_parser().parse_args(words))

    found = options(
        '\ufeff# mine\r\n--nj=3\r\ncmd="slurm --mem=4G" # big\n\n--group-by accent\nseed = 1'
    )
    assert (
        found.items() >= {"nj": 3, "cmd": "slurm --mem=4G", "group_by": "accent", "seed": 5}.items()
    )
    with pytest.raises(UserError, match=r"line 2.*colour"):
        options("nj=2\ncolour=red")


def test_different_sentences_in_a_kaldi_data_directory_run_to_a_report(shared, tmp_path):
    corpus = shared / "data/speechocean762/test"
    assert main(["run", str(corpus), "--out", str(tmp_path), "--features", "mfcc"]) == 0
    assert (
        read_matrix(tmp_path / "results/speaker_distances.csv").notna().to_numpy().sum() == 12 * 12
    )
    assert (tmp_path / "results/report.html").exists()
