"""The first thing that the page says: who was measured, who was not, and from what text."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from accentkaldi import demo
from accentkaldi.analysis.inference import SMALLEST_GROUP
from accentkaldi.errors import first_few
from accentkaldi.model.tokens.flags import MEANINGS
from accentkaldi.report.naming import Statement, count
from accentkaldi.report.pairs import Pair
from accentkaldi.report.people import (
    NO_GROUP,
    explored,
    group_column,
    group_sizes,
    named_groups,
    native_norm,
    subjects,
    yardstick,
)
from accentkaldi.store.results import Results

MOST_GROUPS = 30  # in the table; the smaller ones share a row
MOST_NAMED, MOST_LISTED = 8, 5000  # flagged speakers, in a sentence and in the list under it


def title(results: Results, pairs: list[Pair]) -> str:
    names = subjects(results).index
    if len(names) == 1:
        return f"The accent of {names[0]}"
    if results.base:
        return count(len(names), "new speaker")
    if not pairs:
        return f"The accents of {count(len(names), 'speaker')}"
    groups, used = _compared(pairs), results.table("accents/groups")["used"].sum()
    share = f"{used:,} of " if used < len(names) else ""
    return f"{len(groups)} groups compared, with {share}{count(len(names), 'speaker')}"


def group_table(results: Results, pairs: list[Pair]) -> list[dict[str, Any]]:
    """Each group's speakers, and how many of them the comparison `used`, or why it used none."""
    if (groups := group_column(results)) is None or results.base:
        return []
    names = [name for name, _ in group_sizes(groups.dropna())]
    names.sort(key=lambda name: name not in _compared(pairs))
    smaller = count(len(names) - MOST_GROUPS, "smaller group")
    rows = groups.mask(groups.isin(names[MOST_GROUPS:]), smaller).fillna(NO_GROUP)
    sex = results.speaker_table.get("sex", pd.Series(index=groups.index))
    speakers = {"speakers": 1, "women": sex == "female", "men": sex == "male"}
    table = pd.DataFrame(speakers | {"seconds": results.alignments.speakers["seconds"]})
    table = table.groupby(rows.rename("group")).sum()
    planned = results.table("accents/groups").reindex(columns=["group", "used", "left_out"])
    table = table.join(planned.set_index("group").astype({"left_out": object}))
    order = [name for name in dict.fromkeys([*names, smaller, NO_GROUP]) if name in table.index]
    return table.loc[order].fillna({"used": 0, "left_out": ""}).reset_index().to_dict("records")


def remarks(results: Results) -> list[Statement]:
    return [*_corpus(results), *_reference(results), *_flags(results), *_text(results)]


def _compared(pairs: list[Pair]) -> set[str]:
    return {name for pair in pairs for name in (pair.group, pair.base)}


def _corpus(results: Results) -> Iterator[Statement]:
    if results.settings.corpus.parts[-3:] == demo.AUDIO.parts[-3:]:  # wherever it was installed
        evidence = "They show how the report works, and say nothing about real accents."
        yield Statement("The demo's speakers are synthetic.", evidence)
    if (shown := len(explored(results))) < len(results.speakers):
        claim = f"The interactive map shows a sample of {shown:,} speakers."
        evidence = f"All {len(results.speakers):,} are in the counts and in the result files."
        if not results.base:
            evidence += (
                " The map, the tree and the comparisons of groups were fitted to the sample, and "
                "the others were then placed on that map."
            )
        yield Statement(claim, evidence)


def _reference(results: Results) -> Iterator[Statement]:
    """Who the reference speakers are, or that there are none."""
    names, (whom, size) = results.map["reference"], yardstick(results)
    evidence = f"Each speaker's vowels and variants are compared with those of the {whom}."
    if norm := native_norm(results):
        evidence = (
            f"Each speaker's sounds are compared with the extractor's {norm}: what native "
            "speakers do, allowing for the words and for the band of the recording."
        )
        if names:
            evidence += f" It takes {SMALLEST_GROUP} reference speakers to replace it."
    elif size < SMALLEST_GROUP:
        evidence = (
            "No single speaker's vowels or variants were compared with others', since that needs "
            f"{SMALLEST_GROUP} to compare them with."
        )
    elif not names:
        evidence = f"So nothing was compared with a standard accent's sounds. {evidence}"
    if names:
        groups = named_groups(results, pd.Index(names))
        claim = f"There {'are' if names[1:] else 'is'} {count(size, 'reference speaker')}{groups}."
        yield Statement(claim, evidence, speakers=names[:MOST_LISTED])
    else:
        is_open = not (results.base or norm) and size >= SMALLEST_GROUP
        remedy = "--reference-speakers FILE" if is_open else ""
        yield Statement("There are no reference speakers.", evidence, remedy=remedy)


def _flags(results: Results) -> Iterator[Statement]:
    speakers = subjects(results)
    raised = speakers.get("flags", pd.Series()).dropna().astype(str).str.split("; ").explode()
    for flag, flagged in raised.groupby(raised):
        names, meaning = list(flagged.index), MEANINGS[str(flag)]
        if len(names) <= MOST_NAMED:
            who = f": {', '.join(names)}" if len(speakers) > 1 else ""
            yield Statement(f"Flagged “{flag}”{who}.", meaning)
            continue
        if len(names) > MOST_LISTED:
            meaning += f" The first {MOST_LISTED:,} are listed here, and all in speakers.csv."
        claim = f"Flagged “{flag}”: {count(len(names), 'speaker')}."
        yield Statement(claim, meaning, speakers=names[:MOST_LISTED])


def _text(results: Results) -> Iterator[Statement]:
    unknown = results.table("unknown_words").reindex(columns=["word", "generated"])
    generated, lost = unknown.dropna(subset="generated"), unknown[unknown["generated"].isna()]
    if len(generated):
        claim = f"The pronunciation of {count(len(generated), 'word')} was generated."
        guesses = first_few(f"{word} ({phones})" for word, phones in generated.to_numpy())
        yield Statement(claim, f"The lexicon lacks them, so espeak-ng guessed: {guesses}.")
    is_mark = lost["word"].astype(str).str.match(r"[\[<]")
    if len(words := lost["word"][~is_mark]):
        claim = f"{count(len(words), 'word')} could not be measured."
        yield Statement(claim, f"There is no pronunciation for {first_few(words)}.")
    if len(marks := lost["word"][is_mark]):
        evidence = "Brackets mark what was no word, or a word that the recogniser doubted"
        yield Statement("What is in brackets was left out.", f"{evidence}: {first_few(marks)}.")
