#!/usr/bin/env python3
"""What each part of the accent model earns. The model is fitted again without each in turn.

The first three runs are those of saa/RESULTS, saa/rooms.py and gtrp/RESULTS, and had no extractor.
LEARNERS is the run of speechocean762/RESULTS, and PIECES is the WORK of extractor/pieces.py.
They are only read. ABLATION holds the output, and says what its columns mean.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from headline import agreement, audio_alone
from speechocean762.strength import ADULT, read_scores

sys.path.append(str(Path(__file__).with_name("extractor")))
import accents
from pieces import read_frames, read_pieces

from accentkaldi import Parameters, Reference, open_run
from accentkaldi.files import read_matrix
from accentkaldi.model.back_end import BackEnd
from accentkaldi.model.extractors.identification import find_tokens
from accentkaldi.model.tokens.table import NO_UNIT
from accentkaldi.pipeline.extractors import open_extractor

WITHOUT = {
    "nothing": {},
    "damping of contexts": {"context_damping": 0},
    "damping of degradation": {"augmentation_damping": 0},
    "the cut to 80 axes": {"axes": 256},
    "the contexts": {"context_speakers": 10**6},
    "the design effect": {"design_effect": 1},
    "correlated tokens": {"token_correlation": 0},
    "pitch": {"pitch_over_chance": np.inf},
    "Bessel's correction": {"word_variance": 0},
    "the accents' axes in strength": {"accent_weight": 0},
    "their saturation": {"saturation": 20, "accent_weight": 2.5},
    "the accent vector in distances": {"vector_share": 0},
    "variance for little speech": {"variance_slope": 0},
    "Student's t": {"degrees_of_freedom": 1e6},
    "loading within accents": {"within_loading": 0},
    "the prior between accents": {"prior_accents": 0},
}
CLIP_WORDS = 10


def balanced(named, true):
    return (named == true).groupby(true).mean().mean()


def likeliest(found):
    return found.group_probabilities.drop(columns="other").dropna().idxmax(axis="columns")


def slots_of(tokens):
    return tokens.units["slot"].to_numpy()[tokens.unit]


def shares(speakers, group):
    """Each group's squared distance from the Americans, as a share of the Britons'.

    As in a run, what chance adds to the distance between two means is taken off.
    """
    points = speakers.coordinates.astype(np.float32).reshape(len(speakers.names), -1)
    by_group = pd.DataFrame(points, speakers.names).groupby(group)
    means, chance = by_group.mean(), by_group.var().sum(axis=1) / by_group.size()
    squares = np.square(means - means.loc["american"]).sum(axis=1) - chance - chance["american"]
    return squares.drop(["american", "british"]) / squares["british"]


class Tests:
    def __init__(self, given):
        self.run, self.learners = open_run(given.archive), open_run(given.learners)
        self.corpus, self.tokens = audio_alone(self.run)
        self.table = self.corpus.speaker_table.reindex(self.tokens.speakers.index)
        self.rated = self.corpus.ratings.drop(list(self.corpus.reference_speakers), errors="ignore")
        self.rooms, self.dialects = (
            audio_alone(open_run(r)) for r in (given.rooms, given.dialects)
        )
        self.truth = read_matrix(given.transcript_distances)
        self.experts = read_scores(given.scores).groupby("speaker")["score"].mean()
        ages = self.learners.speaker_table["age"].astype(int)
        self.adults = self.learners.speech.select(ages.index[ages >= ADULT])
        pieces = read_pieces(given.pieces).query("kind != 'half' and corpus != 'allsstar'")
        self.heard = find_tokens(open_extractor("builtin"), read_frames(given.pieces, pieces))
        self.pieces = pieces.iloc[self.heard.speakers.index].reset_index(drop=True)

    def __call__(self, parameters):
        reference = Reference.fit(self.corpus, self.tokens, "native_language", parameters)
        corpus, tokens = self.dialects
        dialects = Reference.fit(corpus, tokens, None, parameters).measure(corpus, tokens)
        return {
            **self.passage(reference),
            **self.strangers(parameters),
            **self.poor_recordings(parameters),
            "dialects": agreement(dialects.distances, self.truth)["r"],
            **self.other_corpora(reference, parameters),
        }

    def passage(self, reference):
        found, sex = reference.measure(self.corpus, self.tokens), self.table["sex"]
        return agreement(found.distances, self.run.distances_by("ipa")) | {
            "sex": np.mean(found.speakers["nearest"].map(sex) == sex[found.speakers.index]),
            "rated": -found.speakers["strength"].corr(self.rated),
            "nine": reference.evaluation.document()["group_balanced_accuracy"]["value"],
        }

    def strangers(self, parameters):
        """Each half of the speakers is placed on the other: from ten words, and from new ones."""
        names, found = self.table.sort_values("native_language", kind="stable").index, {}
        for half in (0, 1):
            old, new = (self.tokens.select(names[first::2]) for first in (half, 1 - half))
            slot, middle = slots_of(new), slots_of(new).max() / 2
            starts = np.random.default_rng(0).integers(slot.max() - CLIP_WORDS, size=len(names))
            clips = new.where(np.isin(slot - starts[new.speaker], range(CLIP_WORDS)))
            others = new.where((slot < middle) == half)
            others = replace(others, table=others.table.assign(unit=NO_UNIT))
            trials = {
                "10": (old, clips),
                "new": (old.where((slots_of(old) < middle) != half), others),
            }
            for name, (known, tested) in trials.items():
                reference = Reference.fit(self.corpus, known, "native_language", parameters)
                measured = reference.measure(self.corpus, tested)
                own = measured.speakers.assign(likeliest=likeliest(measured)).query("placed")
                found.setdefault(name, []).append(own)
        figures = {}
        for name, parts in found.items():
            own = pd.concat(parts).join(self.table)
            figures[f"{name}: nine"] = balanced(own["likeliest"], own["native_language"])
            figures[f"{name}: rated"] = -own["strength"].corr(self.rated)
            figures[f"{name}: US"] = own.query("accent == 'american'")["strength"].median()
        return figures

    def poor_recordings(self, parameters):
        corpus, tokens = self.rooms
        group = corpus.speaker_table["accent"]
        corpus = replace(corpus, reference_speakers=tuple(group.index[group == "american"]))
        reference = Reference.fit(corpus, tokens, None, parameters)
        strength = reference.strengths["strength"].groupby(group).mean().drop("british")
        worst = (strength - strength["american"]).abs().max()
        return {"room": shares(reference.speakers, group).max(), "room: US": 1 + worst}

    def other_corpora(self, reference, parameters):
        """The front end has heard only the archive, and each back end lacks the tested corpus."""
        model, pieces, found = reference.model, self.pieces, []
        points = model.factors.points(model.phones.residuals(self.heard), self.heard.speaker)
        policy = {
            n: getattr(accents.PARAMETERS, n) for n in ("stranger_odds", "members_turned_away")
        }
        for corpus, rows in pieces.query("corpus != 'archive' and kind == 'clean'").groupby(
            "corpus"
        ):
            rest = pieces[pieces["corpus"] != corpus]
            how = points[rest.index], rest, replace(parameters, **policy)
            back_end = BackEnd.fit(model.phones, model.factors, *how)
            chances = back_end.probabilities(back_end.log_odds(points[rows.index]))
            found.append(rows.assign(named=chances.idxmax(axis=1).to_numpy()))
        own = pd.concat(found).query(
            "accent not in ['other', 'arabic', 'romance', 'slavic', 'germanic']"
        )
        right = (own["named"] == own["accent"]).groupby([own["accent"], own["speaker"]]).mean()
        measures = reference.scorer.by_speaker(self.adults)
        strength = pd.Series(reference.scorer.score(measures), measures.index)
        return {
            "4 s": right.groupby(level=0).mean().mean(),
            "experts": -strength.corr(self.experts),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    runs = ["archive", "rooms", "dialects", "transcript_distances", "learners", "scores", "pieces"]
    for name in runs:
        parser.add_argument(name, type=Path, metavar=name.upper())
    tests = Tests(parser.parse_args())
    rows = {name: tests(Parameters(**changes)) for name, changes in WITHOUT.items()}
    print(pd.DataFrame(rows).T.rename_axis("without").round(3).to_string())


if __name__ == "__main__":
    main()
