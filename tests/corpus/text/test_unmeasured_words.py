"""What cannot be read with certainty is listed, and the words around it are measured as before."""

import shutil

from accentkaldi import demo
from accentkaldi.cli.main import main
from accentkaldi.files import read_table
from accentkaldi.store import paths
from accentkaldi.store.inputs import read_alignments


def onsets(run):
    tokens = read_alignments(run).table.query("speaker == 'american_f2'")
    return tokens.groupby("word")["start"].min()


def test_figures_marks_and_an_added_word_give_no_phones(corpus, demo_run):
    shutil.copy(demo.AUDIO / "american_f2.ogg", corpus.folder)
    typed = {"three": "$3", "one bottle": "$3 bottle", "noisy": "(( ))", "fresh ": ""}
    text = demo.OPTIONS["text"].read_text()
    for spoken, written in typed.items():
        text = text.replace(spoken, written)
    corpus.write("american_f2.txt", text)
    options = ["--out", corpus.out, "--align-model", demo_run, "--features", "mfcc", "--nj", 1]
    assert main(["run", *map(str, [corpus.folder, *options, "--stop-stage", 5])]) == 0

    assert read_table(corpus.out / paths.UNKNOWN_WORDS).set_index("word")["count"]["$3"] == 2
    found, whole = onsets(corpus.out), onsets(demo_run)
    assert set(found.index) == set(whole.index) - {"three", "one", "noisy", "fresh"}
    assert ((found - whole[found.index]).abs() <= 5).mean() > 0.9  # frames
