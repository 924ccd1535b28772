import subprocess

import pytest

from accentkaldi.cli.main import main
from accentkaldi.errors import UserError
from accentkaldi.files import read_table


def validate(corpus, *options):
    return main(["validate", str(corpus.folder), *map(str, options)])


def test_a_sound_corpus_passes_and_nothing_is_written(corpus, capsys):
    corpus.add("ann.wav")
    before = sorted(corpus.folder.parent.rglob("*"))
    assert validate(corpus, "--text", corpus.passage, "--out", corpus.out) == 0
    assert "ready" in capsys.readouterr().out
    assert sorted(corpus.folder.parent.rglob("*")) == before


def test_all_problems_are_reported_at_once(corpus, capsys):
    for name in ("ann", "bob", "untold"):
        corpus.add(f"{name}.wav")
    corpus.write("empty.wav", b"")
    for name in ("ann", "bob", "empty"):
        corpus.write(f"{name}.txt", "good mornnig to you")
    options = ["--speakers", corpus.write("speakers.csv", "speaker,town\nann,York\n")]
    options += ["--ipa", corpus.write("ipa.csv", "ann [ɡʊd mɔnɪŋ tə ju]\nbob [ɡʊd mɔnɪŋ\n")]
    options += ["--group-by", "accent", "--ratings", "missing.csv", "--exclude", "kim"]

    assert validate(corpus, *options) == 1

    said = capsys.readouterr().out
    for part in ("empty.wav", "untold.wav", "mornnig (2) in ann, bob", "no row for bob", "ipa.csv"):
        assert part in said
    for part in ("--group-by accent", "It has town", "missing.csv", "--exclude kim"):
        assert part in said


def test_the_audio_is_checked_though_the_passage_is_missing(corpus, capsys):
    corpus.add("ann.wav")
    corpus.write("empty.wav", b"")
    assert validate(corpus, "--text", "missing.txt") == 1
    said = capsys.readouterr().out
    assert "missing.txt" in said and "empty.wav" in said and "ann.wav" not in said


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group_by": "accent"}, "no such column"),
        ({"group_by": "age"}, "empty for every speaker"),
        ({"group_by": "Town", "lexicon": ("Hull=hull.txt",)}, "Hull. The groups are York"),
    ],
)
def test_a_run_stops_at_the_same_mistakes(corpus, options, message):
    corpus.add("ann.wav")
    speakers = corpus.write("speakers.csv", "speaker,town,age\nann,York,n/a\n")
    with pytest.raises(UserError, match=message):
        corpus.prepare(speakers=speakers, **options)


def test_transcripts_are_matched_to_recordings_and_others_are_kept(corpus):
    corpus.add("Ann.wav")
    corpus.prepare(ipa=corpus.write("ipa.csv", "speaker,good,morning\nann,ɡʊd,mɔnɪŋ\nbob,ɡʊd,\n"))
    assert list(read_table(corpus.out / "data/ipa.csv")["speaker"]) == ["Ann", "bob"]


def test_the_archive_recipe_takes_the_download_as_it_is(corpus, checkout):
    rows = ["english1,english,male,usa,False", "english2,english,famale,canada,False"]
    rows += ["thai1,thai,female,usa,False", "thai1,thai,male,laos,True", "gone,a,male,uk,True"]
    header = "filename,native_language,sex,country,file_missing?,age,age_onset,,,"
    corpus.write("speakers_all.csv", "\n".join([header, *(f"{row},30,0,,," for row in rows)]))
    corpus.write("reading-passage.txt", "Good morning.")
    for name in ("english1", "english2", "thai1"):
        corpus.add(f"recordings/recordings/{name}.mp3", rate=44100, format="MP3")

    recipe = [checkout / "recipes/saa/run.sh", corpus.folder, "--stop-stage", "1"]
    subprocess.run([*recipe, "--out", corpus.out], check=True)

    table = read_table(corpus.out / "data/speakers.csv", text=None).fillna("")
    assert table[["speaker", "sex", "accent"]].to_numpy().tolist() == [
        ["english1", "male", "american"],
        ["english2", "female", ""],
        ["thai1", "female", ""],
    ]


def test_another_language_needs_its_own_lexicon(corpus, capsys):
    corpus.add("ann.wav")
    corpus.passage.write_text("Günaydın, 3 öğrenci.")
    assert validate(corpus, "--text", corpus.passage) == 1
    assert "Most of the text is not in the lexicon" in capsys.readouterr().out

    lexicon = corpus.write(
        "lexicon.dict", "günaydın g y n a j d ɯ n\nöğrenci œː ɾ e n dʒ i\n3 y tʃ"
    )
    assert validate(corpus, "--text", corpus.passage, "--lexicon", lexicon) == 0
    assert corpus.prepare(lexicon=(str(lexicon),))["ann"].words == ("günaydın", "3", "öğrenci")
