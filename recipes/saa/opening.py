#!/usr/bin/env python3
"""Check each sentence of a report's opening against the run's files, with none of its code.

What is said of sounds is worked out again from tokens.csv. The run needs --group-by, a column `sex`
and the default lexicon. A sentence that holds a figure, and that no rule here can check, fails.
"""

import argparse
import html
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from accentkaldi.phonetics.arpabet import IPA

ARPABET = {ipa: phone for phone, ipa in IPA.items()} | {"": "", "ɹ": "R", "r": "R"}
ARPABET |= {"ə": "AH", "ʌ~ə": "AH", "ɝ~ɚ": "ER"}
DEVOICED = {"B": "P", "D": "T", "G": "K", "V": "F", "DH": "TH", "Z": "S", "ZH": "SH", "JH": "CH"}
SIGNS = {"fronter": 1, "backer": -1, "lower": 1, "higher": -1, "longer": 1, "shorter": -1}
SIGNS |= {"faster": 1, "slower": -1, "less even": 1, "more even": -1, "more": 1, "less": -1}
N = r"(?<![\w.])([-+]?\d+(?:\.\d+)?)"
RULES: dict[str, Callable[..., bool]] = {}


def rule(pattern: str) -> Callable[[Callable[..., bool]], None]:
    return lambda check: RULES.update({pattern: check})


def near(said: str, found: float, share: float = 0) -> bool:
    """To the last digit given, or within a share of the figure."""
    return abs(float(said) - found) <= 0.51 * 0.1 ** len(said.partition(".")[2]) + share * abs(
        found
    )


def quoted(text: str) -> list[str]:
    return re.findall("“(.+?)”", text)


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder, self.pair = folder, ["", ""]
        self.scores, self.map = map(self.json, ("results/evaluation", "results/map/map"))
        column = self.json("run")["settings"]["group_by"]
        tokens = self.csv("tokens").fillna({"heard": ""})
        table = pd.read_csv(folder / "data/speakers.csv", index_col="speaker")
        self.speakers = table.assign(group=table[column]).loc[tokens["speaker"].unique()]
        self.pairs = self.csv("accent_distances").set_index(["group_a", "group_b"])
        vowel = tokens["phone"].str[0].isin(list("AEIOU"))
        word = (tokens[["speaker", "position"]].shift() != tokens[["speaker", "position"]]).any(
            axis=1
        )
        self.tokens = tokens.assign(
            is_vowel=vowel,
            before_vowel=vowel.groupby(word.cumsum()).shift(-1, fill_value=False),
            is_final=vowel[::-1].groupby(word.cumsum()).cumsum() == 0,
        )

    def csv(self, name: str) -> pd.DataFrame:
        return pd.read_csv(self.folder / f"results/{name}.csv")

    def json(self, name: str) -> dict:
        return json.loads((self.folder / f"{name}.json").read_text())

    def contributions(self) -> pd.Series:
        """Each phone's bits for the pair at hand, from the most to the fewest."""
        table = self.csv("accents/phones").set_index(["group_a", "group_b", "phone"]).sort_index()
        return table["contribution"][*sorted(self.pair)].clip(lower=0).sort_values(ascending=False)

    def means(self, values: pd.Series) -> pd.Series:
        """Each group's mean of its speakers' means, for the pair at hand."""
        own = values.groupby(self.tokens["speaker"]).mean()
        return own.groupby(self.speakers["group"]).mean()[self.pair]

    def difference(self, values: pd.Series) -> float:
        """Between the pair's groups, within each sex."""
        own = values.groupby(self.tokens["speaker"]).mean()
        cells = own.groupby([self.speakers["group"], self.speakers["sex"]])
        means, sizes = (table.unstack().loc[self.pair] for table in (cells.mean(), cells.count()))
        return float(np.average(-means.diff().iloc[1], weights=1 / (1 / sizes).sum()))

    def normalised(self, measure: str) -> pd.Series:
        """Nearey's method: least squares on the logs, with a term for each speaker and vowel."""
        logs = np.log(self.tokens.groupby(["speaker", "vowel"])[measure].mean()).unstack()
        size = 0 * logs.mean(axis=1)
        for _ in range(30):
            size = (logs - logs.sub(size, axis=0).mean()).mean(axis=1)
        return self.tokens[measure] / self.tokens["speaker"].map(np.exp(size - size.mean()))


def words_fit(text: str, own: pd.DataFrame, showing: pd.DataFrame) -> bool:
    """An example shows the sound. Any other words are all that have it, if they are few."""
    words, named = set(own["word"]), set(quoted(text))
    if "as in" in text or not named:
        return len(words) > 2 and named <= set(showing["word"])
    return named == words or (named < words and "other words" in text)


@rule(rf"^(.*) (more|less) often \({N}% of the time, against {N}%\)(.*)")
def variant(run: Run, clause: str, way: str, ours: str, theirs: str, example: str) -> bool:
    t = run.tokens
    if "/r/ is dropped" in clause:
        could, heard = t["phone"].isin(["R", "ER"]) & ~t["before_vowel"], {"R": "", "ER": "AH"}
    elif "devoicing" in clause:
        could, heard = t["phone"].isin(list(DEVOICED)) & t["is_final"], DEVOICED
    else:
        phone, said = (re.search(p, clause) for p in ("/(.+?)/", r"\[(.+?)\]"))
        heard = {ARPABET[phone[1] if phone else "ə"]: ARPABET[said[1] if said else ""]}
        could = t["phone"].isin(list(heard))
    if words := quoted(clause):
        could &= t["word"].isin(words) | ("other words" in clause)
    used = (t["heard"] == t["phone"].map(heard))[could]
    a, b = 100 * run.means(used)
    fits = words_fit(clause + example, t[could], t[could & used])
    return near(ours, a) and near(theirs, b) and np.sign(a - b) == SIGNS[way] and fits


@rule(r"^The (\S+) vowel(.*) is (.*)")
def vowel(run: Run, name: str, words: str, changes: str) -> bool:
    own = run.tokens[run.tokens["vowel"] == name]
    return words_fit(words, own, own) and all(
        near(amount, run.difference(run.normalised(formant.lower() or "duration")[own.index]), 0.01)
        and np.sign(float(amount)) == SIGNS[way]
        for way, formant, amount in re.findall(rf"(\w+) \((F\d|) ?{N}", changes)
    )


@rule(rf"^The (speech|rhythm) is ([a-z ]+) \((?:nPVI )?{N}")
def timing(run: Run, name: str, way: str, amount: str) -> bool:
    t = run.tokens
    stretch = ((t["speaker"] != t["speaker"].shift()) | (t["start"] > t["end"].shift())).cumsum()
    own = t.loc[t["is_vowel"], ["start", "duration"]]
    step = own.groupby(stretch).diff()
    rate = 1 / step["start"].groupby(t["speaker"]).transform("mean")
    npvi = 100 * step["duration"].abs() / (own["duration"] - step["duration"] / 2)
    found = run.difference(rate if name == "speech" else npvi)
    return near(amount, found, 0.01) and np.sign(found) == SIGNS[way]


@rule(rf"^Of what the phones add to the distance, {N}% comes from (.*)")
def phones(run: Run, share: str, sounds: str) -> bool:
    bits = run.contributions()
    right = [ARPABET[ipa] for ipa in re.findall("/(.+?)/", sounds)] == list(bits.index[:3])
    return right and near(share, 100 * bits[:3].sum() / bits.sum())


@rule("^Listen to (.*)")
def examples(run: Run, words: str) -> bool:
    spoken = set(zip(run.tokens["phone"], run.tokens["word"], strict=True))
    return set(zip(run.contributions().index[:3], quoted(words), strict=True)) <= spoken


@rule(r"^How (.+) differs from (.+)")
def heading(run: Run, *pair: str) -> bool:
    run.pair = list(pair)
    return bool(differing(run)[tuple(sorted(pair))])


@rule(rf"^There are {N} reference speakers: (.*)")
def reference_speakers(run: Run, count: str, groups: str) -> bool:
    names = run.json("reference/reference")["contents"]["reference_speakers"]
    sizes = run.speakers["group"][names].fillna("no group").value_counts()
    return int(count) == len(names) and groups[:-1] == ", ".join(
        map("{} ({})".format, sizes.index, sizes)
    )


def differing(run: Run, name: str = "accent_distances") -> pd.Series:
    own = run.csv(name).set_index(["group_a", "group_b"])
    return (own["p_corrected"] < 0.05) & (own["ci_low"] > 0) & own["confound"].isna()


@rule(rf"^(.+) and (.+) \| (.+) \| {N} \| {N} \({N} to {N}\)")
def pair_row(run: Run, a: str, b: str, verdict: str, *figures: str) -> bool:
    row = run.pairs.loc[a, b]
    found = row["inter"] / row["intra"], row["adjusted"], row["ci_low"], row["ci_high"]
    return all(map(near, figures, found)) and (verdict == "yes") == differing(run)[a, b]


@rule(rf"^(.+) \| {N} \| {N} / {N} \| (\w+)")
def group_row(run: Run, name: str, size: str, women: str, men: str, used: str) -> bool:
    sex = run.speakers["sex"][run.speakers["group"].fillna("no group") == name]
    compared = run.csv("accents/groups").set_index("group")["used"].get(name, 0)
    found = len(sex), sum(sex == "female"), sum(sex == "male"), compared
    return all(map(near, (size, women, men, {"all": size, "none": "0"}.get(used, used)), found))


@rule(r"^Flagged “(.+)”: (.+)\.")
def flagged(run: Run, flag: str, who: str) -> bool:
    flags = run.csv("speakers").set_index("speaker")["flags"].dropna()
    names = flags.index[flags.str.contains(flag)]
    return who in (", ".join(names), f"{len(names)} speakers")


@rule(r"^The furthest apart (are|seem to be) (.+) and ([^,.]+)")
def furthest(run: Run, verb: str, *pair: str) -> bool:
    rows = run.pairs[differing(run)].sort_values("adjusted", ascending=False)
    clear = rows["ci_low"].iloc[0] > rows["ci_high"].iloc[1:].max()
    return rows.index[0] == pair and clear == (verb == "are")


@rule("^Nothing measured in the recordings explains")
def unconfounded(run: Run) -> bool:
    return bool(run.pairs["confound"].isna().all())


@rule("^These shares of the differences are explained: (.*)")
def columns(run: Run, text: str) -> bool:
    shares = {check["column"]: 100 * check["explained"] for check in run.map["self_check"]}
    return all(near(share, shares[name]) for name, share in re.findall(rf"“(.+?)” \({N}%", text))


def figures(run: Run) -> dict[str, Callable[[], list[float]]]:
    """For sentences that only give figures: what those should be, in order."""
    used, size = run.csv("accents/groups").query("used > 0")["used"], len(run.speakers)
    variants, guesses = run.csv("variants").dropna(), run.scores.get("group_balanced_accuracy")
    ours, seconds = differing(run), pd.read_csv(run.folder / "exp/ali/speakers.csv")["seconds"]
    rate = run.json("reference/reference")["contents"]["front_end"]["rate"]
    sure = np.average(variants["probability"], weights=variants["count"])
    return {
        "groups compared, with": lambda: [len(used), *sorted({used.sum(), size})],
        "minutes of speech": lambda: [size, seconds.sum() / 60],
        "was analysed at": lambda: [rate / 1000, rate / 2000],
        "recordings? skipped": lambda: [len(run.csv("skipped"))],
        "notes? on the input": lambda: [len(run.scores["notes"])],
        "pairs of groups differ": lambda: sorted({ours.sum(), len(ours)}),
        "two sets of": lambda: [
            run.json("results/accents/trees")["set_size"],
            run.pairs["intra"].mean(),
        ],
        "comparison rests on": lambda: [used.sum()],
        "allowing for all": lambda: [len(ours)],
        "smallest group has": lambda: [used.min()],
        "same test on cepstra": lambda: [
            sum(ours & differing(run, "accents/cepstral_distances")),
            ours.sum(),
        ],
        "guessed right": lambda: [100 * guesses["value"]],
        "mean over the groups": lambda: [np.sum(guesses["confusion"])],
        "Chance would give": lambda: [100 * guesses["baseline"]["value"]],
        "own estimate": lambda: [100 * sure],
        "transcripts confirm": lambda: [100 * run.scores["variants_speaker_open"]["value"]],
    }


def sentences(page: str) -> list[str]:
    """A row of a table counts as one. The lists that the page folds away are left out."""
    text = page.partition('<section id="summary">')[2].partition("</section>")[0]
    text = re.sub(r"</summary>.*?</details>|<a .*?</a>", "</p>", " ".join(text.split()))
    text = re.sub(r"</t[hd]> ?<t[hd][^>]*>", " | ", text)
    text = re.sub(r"</?(h\d|p|li|ul|tr|details)\b[^>]*>", "\n", text)
    text = html.unescape(re.sub("<[^>]+>", "", text)).replace("−", "-").replace("\xa0", " ")
    return [own.strip() for own in re.split(r"\n|(?<=\.) (?=[A-Z“])", text) if own.strip()]


def verdict(run: Run, sentence: str, expected: dict[str, Callable[[], list[float]]]) -> str:
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", sentence)
    said = re.findall(N, re.sub("“.+?”", "", plain))
    for pattern, check in RULES.items():
        if match := re.search(pattern, plain):
            return "right" if check(run, *match.groups()) else "WRONG"
    for pattern, found in expected.items():
        if re.search(pattern, plain):
            right = len(said) == len(found()) and all(map(near, said, found()))
            return "right" if right else "WRONG"
    return (
        "UNCHECKED"
        if said and not re.search(r"1 is no diff|\(95% interval\)", plain)
        else "no figure"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    run = Run(parser.parse_args().run)
    page, expected = (run.folder / "results/report.html").read_text("utf-8"), figures(run)
    verdicts = pd.Series({n: verdict(run, own, expected) for n, own in enumerate(sentences(page))})
    for found, sentence in zip(verdicts, sentences(page), strict=True):
        print(f"{found:10}{sentence}")
    print(verdicts.value_counts().to_string())
    sys.exit(int(verdicts.str.isupper().any()))


if __name__ == "__main__":
    main()
