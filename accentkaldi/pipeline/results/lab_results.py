"""From the finished result tables to what Kaldi recipes and R take, under the lab's own keys."""

import re
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from accentkaldi.analysis.speaker_sets import MOST_GROUPS
from accentkaldi.corpus.kaldi_data import write_map
from accentkaldi.corpus.text.lexicon import phones_of
from accentkaldi.corpus.utterances import Utterance, as_key, as_keys, utterance_keys
from accentkaldi.files import extend_table, read_json, read_rows, read_table, write_text
from accentkaldi.kaldi.lang import NOISE, SILENCE, UNKNOWN, Lang
from accentkaldi.kaldi.word_times import gather_times
from accentkaldi.model.back_end import OTHER
from accentkaldi.sounds import token_context
from accentkaldi.sounds.group_pronunciations import group_lexicons
from accentkaldi.store import paths
from accentkaldi.store.embeddings import read_embeddings, write_embeddings
from accentkaldi.store.identified import NO_ACCENT
from accentkaldi.store.prepared import read_utterances
from accentkaldi.store.settings import Settings


def write_lab_results(settings: Settings) -> None:
    out, utterances = settings.out, read_utterances(settings.out)
    renamed = read_json(out / paths.RENAMED) if (out / paths.RENAMED).exists() else {}
    typed = {u.speaker: u.speaker for u in utterances} | {b: a for a, b in renamed.items()}
    stored, of_typed = as_keys(typed), as_keys(typed.values())
    keys = {name: of_typed[own] for name, own in typed.items()}
    if renamed:
        vectors = read_embeddings(out / paths.SPEAKER_EMBEDDINGS)
        vectors = vectors.rename({stored[name]: key for name, key in keys.items()})
        write_embeddings(out / paths.SPEAKER_EMBEDDINGS, vectors)

    speakers, described = (
        read_table(out / path, text=None).set_index("speaker")
        for path in (paths.SPEAKERS, paths.SPEAKER_TABLE)
    )
    speakers = speakers[speakers.index.isin(keys)].join(described.add_prefix("given "))
    group, predicted = speakers.reindex(
        columns=[f"given {settings.group_column}", "predicted_group"]
    ).T.to_numpy(object)
    group = pd.Series(group, speakers.index)
    group = group.where(group.notna(), predicted)
    if not settings.group_by and (out / paths.GROUP_PROBABILITIES).exists():  # as in `identify`
        judged = read_table(out / paths.GROUP_PROBABILITIES).dropna(subset=OTHER)["speaker"]
        group = group.fillna(pd.Series(OTHER, judged))
    accent = group.fillna(NO_ACCENT).map(as_key)
    columns = {"accent": accent, "cluster": speakers["cluster"], "strength": speakers["strength"]}
    for name, values in columns.items():
        write_map(out / paths.KALDI_RESULTS / f"spk2{name}", values.dropna().rename(keys).to_dict())

    _add_context(out, utterances)
    if (out / paths.SAMPLE).exists():
        group = group[group.index.isin(read_table(out / paths.SAMPLE)["speaker"])]
    if group.notna().any():
        largest = group.value_counts().index[:MOST_GROUPS]
        _write_lexicons(out, group.where(group.isin(largest), ""))


def _add_context(out: Path, utterances: list[Utterance]) -> None:
    """After `place`, tokens.csv may begin with an earlier run's rows, which stay as they are."""
    keys = utterance_keys(utterances)
    vowels = read_table(out / paths.VOWELS) if (out / paths.VOWELS).exists() else None

    def columns(tokens: pd.DataFrame) -> pd.DataFrame:
        names = set(tokens["speaker"])
        said = [u for u in utterances if u.speaker in names]
        tokens = tokens[tokens["speaker"].isin({u.speaker for u in said})]
        times = gather_times(out / paths.ALI, said)
        found = token_context.neighbours(tokens, {u: times.get(u.id, []) for u in said}, keys)
        return (
            found
            if vowels is None
            else found.join(token_context.normalised_formants(tokens, vowels))
        )

    extend_table(out / paths.TOKENS, columns)


def _write_lexicons(out: Path, group: pd.Series) -> None:
    """With the lists of phones that make a dictionary directory for prepare_lang.sh."""
    folder, lexicon = out / paths.KALDI_RESULTS, Lang.read(out / paths.LANG).lexicon
    types: dict[str, type] = dict.fromkeys(("utterance", "position", "word", "phone", "heard"), str)
    tokens = read_rows(out / paths.TOKENS, group.index, types)
    if tokens["heard"].isna().all():  # an old reference hears no variants
        tokens["heard"] = tokens["phone"]
    phones = set()
    for name, words in group_lexicons(tokens, group, lexicon).items():
        entries = {UNKNOWN: {(NOISE,): 1.0}} | words
        phones |= phones_of({word: list(forms) for word, forms in words.items()})
        lines = (
            f"{word} {probability:.4g} {' '.join(form)}\n"
            for word, forms in sorted(entries.items())
            for form, probability in sorted(forms.items(), key=lambda entry: -entry[1])
        )
        safe = re.sub(r"[\s/%]", lambda sign: quote(sign[0], safe=""), name)
        write_text(
            folder / f"lexiconp.{safe.encode()[:200].decode(errors='ignore')}.txt", "".join(lines)
        )
    lists = {
        "nonsilence_phones": sorted(phones - {SILENCE, NOISE}),
        "silence_phones": [SILENCE, NOISE],
        "optional_silence": [SILENCE],
    }
    for name, listed in lists.items():
        write_text(folder / f"{name}.txt", "".join(f"{phone}\n" for phone in listed))
