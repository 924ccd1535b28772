"""Features, training and alignment against Kaldi's make_mfcc.sh and train_mono.sh, in CPU time.

python benchmarks/alignment.py KALDI_CHECKOUT CORPUS PASSAGE NEW_FOLDER

It leaves ours/results/words.ctm and stock/words.ctm in the folder, to compare their accuracy.
"""

import argparse
import shutil
from pathlib import Path

from measure import accentkaldi, measure

from accentkaldi.files import read_json, write_text
from accentkaldi.kaldi.lang import Lang
from accentkaldi.store.prepared import read_utterances

STOCK = """
utils/prepare_lang.sh dict '<unk>' data/local data/lang
steps/make_mfcc.sh data/all
steps/compute_cmvn_stats.sh data/all
steps/train_mono.sh data/all data/lang exp/mono
"""


def lay_out_recipe(stock: Path, kaldi: Path, ours: Path) -> None:
    """The stock recipe starts from our prepared audio, which it gets free of charge."""
    lang = Lang.read(ours / "data/lang")
    entries = [" ".join([word, *form]) for word, forms in lang.lexicon.items() for form in forms]
    rate = read_json(ours / "data/audio.json")["sample_rate"]
    files = {
        "path.sh": ["export PATH=$PWD/utils:$PATH LC_ALL=C"],
        "conf/mfcc.conf": ["--use-energy=false", f"--sample-frequency={rate}"],
        "dict/lexicon.txt": ["<unk> SPN", *entries],
        "dict/silence_phones.txt": lang.phones[:2],
        "dict/nonsilence_phones.txt": lang.phones[2:],
        "dict/optional_silence.txt": ["SIL"],
    }
    for name, lines in files.items():
        write_text(stock / name, "\n".join(lines) + "\n")
    shutil.copytree(
        ours / "data/all", stock / "data/all", ignore=lambda *_: ["feats.scp", "cmvn.scp"]
    )
    (stock / "data/wav").symlink_to(ours.resolve() / "data/wav")
    for name in ("steps", "utils"):
        (stock / name).symlink_to(kaldi.resolve() / "egs/wsj/s5" / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("kaldi", "corpus", "passage", "folder"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True)
    ours, stock = arguments.folder / "ours", arguments.folder / "stock"

    options = ("--text", arguments.passage, "--features", "mfcc", "--stop-stage", 5)
    our_cost = accentkaldi("run", arguments.corpus, "--out", ours, *options)
    lay_out_recipe(stock, arguments.kaldi, ours)
    stock_cost = measure("bash", "-ec", STOCK, cwd=stock)
    print(
        f"ours: {our_cost}\nstock: {stock_cost}\n{stock_cost.cpu / our_cost.cpu:.1f} times faster"
    )

    measure("steps/get_train_ctm.sh", "data/all", "data/lang", "exp/mono", cwd=stock)
    names = {utterance.id: utterance.name for utterance in read_utterances(ours)}
    rows = (line.split(" ", 1) for line in (stock / "exp/mono/ctm").read_text().splitlines())
    write_text(stock / "words.ctm", "".join(f"{names[key]} {rest}\n" for key, rest in rows))


if __name__ == "__main__":
    main()
