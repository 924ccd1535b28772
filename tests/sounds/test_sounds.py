"""Made-up speakers whose vowels and variants are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from accentkaldi.analysis.evaluation import Evaluation
from accentkaldi.corpus.utterances import Corpus, Utterance
from accentkaldi.model.parameters import DEFAULTS
from accentkaldi.model.residuals import PhoneModel
from accentkaldi.model.storage import records
from accentkaldi.model.tokens.front_end import FrontEnd
from accentkaldi.model.tokens.phone_classifier import PhoneClassifier
from accentkaldi.model.tokens.table import NO_UNIT, Tokens
from accentkaldi.phonetics import arpabet
from accentkaldi.sounds.description import FORMANTS, Sounds, between_groups
from accentkaldi.sounds.native_norms import NativeNorms
from accentkaldi.sounds.variants import Variants

WORDS = {"thin": "TH IH N", "sat": "S AE T", "ask": "AE S K", "tune": "T UW N", "car": "K AA R"}
WORDS["reed"] = "R IY D"
LEXICON = {word: [tuple(phones.split())] for word, phones in WORDS.items()}
LEXICON["tune"].append(("K", "UW", "N"))
LEXICON["car"].append(("K", "AA"))
PHONES = sorted({phone for phones in WORDS.values() for phone in phones.split()})
F2 = {"IH": 1900, "AE": 1700, "UW": 1000, "AA": 1200, "IY": 2300}
NAMES = pd.Index([f"s{number:02}" for number in range(40)], name="speaker")
GROUP = pd.Series(["home"] * 28 + ["away"] * 12, NAMES)
SIZE = pd.Series(np.resize([0.9, 1.15], 40), NAMES)
CORPUS = Corpus([], 16000, lexicon=LEXICON, reference_speakers=tuple(NAMES[:28]))


def made_up(accents=True):
    """Everyone reads the words six times. The table has what was `said`, which is never read.

    Those from away say θ as s, and "ask" further back. They say "tune" with k in half its tokens.
    """
    random = np.random.default_rng(0)
    passage = [(n, w, p) for n, w in enumerate([*WORDS] * 6) for p in WORDS[w].split()]
    units = pd.DataFrame(passage, columns=["slot", "word", "phone"])
    table = NAMES.to_frame().merge(units.reset_index(names="unit"), how="cross")
    table = table.rename(columns={"slot": "position"}).assign(utterance=table["speaker"])
    word, phone = table["word"], table["phone"]
    away = (table["speaker"].map(GROUP) == "away") & accents
    listed = (word == "tune") & (phone == "T") & (table["position"] < 18)
    said = phone.mask(away & (phone == "TH"), "S").mask(away & listed, "K")

    size = table["speaker"].map(SIZE) * random.normal(1, 0.03, len(table))
    f2 = size * phone.map(F2).mask(away & (word == "ask") & (phone == "AE"), 1300)
    formants = {"f1": size * 500 + 0 * f2, "f2": f2, "f3": size * 2500 + 0 * f2}
    lengths = pd.Series(random.integers(7, 12, len(table)))
    end = lengths.groupby(table["speaker"]).cumsum()
    table = table.assign(said=said, start=end - lengths, end=end, stress=1.0, ceiling=4500)
    table = table.assign(vowel=phone.where(f2.notna(), ""))
    table = table.assign(**{name: formants[name[:2]] for name in FORMANTS})
    sounds = random.normal(size=(len(PHONES), 32))[pd.Index(PHONES).get_indexer(said)]
    vectors = sounds + random.normal(0, 0.5, sounds.shape)
    speakers = pd.DataFrame({"pitch": 150 * SIZE})
    return Tokens(table, units, speakers, vectors, FrontEnd(features="whisper"))


def fitted(tokens, earlier=None, evaluation=None, norms=(), **changes):
    phones = PhoneModel.fit(tokens, DEFAULTS)
    corpus, evaluation = replace(CORPUS, **changes), evaluation or Evaluation()
    return Sounds.fit(corpus, tokens, phones, earlier, DEFAULTS, evaluation, norms)


def findings(found):
    table = between_groups(found.measures, GROUP, SIZE).dropna(subset="direction")
    return table.set_index(["measure", "sound"])


@pytest.fixture(scope="module")
def tokens():
    return made_up()


@pytest.fixture(scope="module")
def sounds(tokens):
    return fitted(tokens, word_classes={"ask": "BATH"})


@pytest.fixture(scope="module")
def found(sounds, tokens):
    return sounds.describe(tokens)


def test_variants_are_heard_token_by_token_with_no_labels(tokens, found):
    table, right = tokens.table, found.tokens["heard"] == tokens.table["said"]
    assert right[table["phone"] == "TH"].mean() > 0.95
    listed = (table["word"] == "tune") & (table["phone"] == "T")
    assert right[listed].groupby(table["said"]).mean().min() > 0.9
    assert right.mean() > 0.98


def test_the_groups_differ_as_planted(found):
    table = findings(found)
    assert table["direction"]["variant"].to_dict() == {
        "θ as s": "commoner",
        "t as k in listed words": "commoner",
    }
    assert table["direction"]["f2", "BATH"] == "backer"
    assert table["difference"]["f2", "BATH"] == pytest.approx(-400, rel=0.2)
    assert set(table.index.get_level_values("measure")) == {"variant", "f2"}


def test_speakers_who_do_not_differ_get_no_variants_and_no_findings():
    tokens = made_up(accents=False)
    found = fitted(tokens).describe(tokens)
    assert (found.tokens["heard"] != tokens.table["phone"]).mean() < 0.02
    assert findings(found).empty


def test_normalised_vowels_do_not_follow_the_size_of_the_voice(found):
    fleece = found.vowels[found.vowels["vowel"] == "IY"].set_index("speaker")[:28]
    small, large = fleece.groupby(SIZE)[["f2", "f2_normalised"]].mean().to_numpy()
    assert large / small == pytest.approx([1.15 / 0.9, 1], abs=0.02)


def test_each_speaker_is_compared_with_the_reference(found):
    table = found.differences.dropna(subset="direction")
    backer = table.query("sound == 'BATH' and direction == 'backer'")["speaker"]
    assert backer.to_list() == NAMES[28:].to_list()
    assert table["speaker"][table["speaker"].isin(NAMES[:28])].nunique() <= 2


def test_a_saved_reference_describes_one_speaker_as_it_does_among_all(
    sounds, tokens, found, tmp_path
):
    records.save(sounds, tmp_path)
    loaded, rows = (
        records.load(Sounds, tmp_path),
        (tokens.table["speaker"] == "s39").to_numpy(),
    )
    own = tokens.where(rows)
    alone = loaded.describe(replace(own, table=own.table.assign(unit=NO_UNIT)))
    pd.testing.assert_frame_equal(alone.tokens, found.tokens[rows].reset_index(drop=True))
    for name in ("vowels", "variants", "differences"):
        part, whole = getattr(alone, name), getattr(found, name)
        pd.testing.assert_frame_equal(part, whole.query("speaker == 's39'").reset_index(drop=True))


def test_a_speaker_with_one_word_is_described(sounds, tokens):
    found = sounds.describe(tokens.where(tokens.table.index < 3))
    assert found.vowels["vowel"].to_list() == ["IH"]
    assert found.differences["direction"].isna().all()


def test_transcripts_teach_everyone_but_their_own_speaker(tokens):
    ipa = pd.DataFrame([["θɪn", "sæt", "æsk", "tun", "kɑɹ", "ɹid"] * 6] * 40, NAMES)
    ipa.loc[GROUP == "away", ipa.columns[::6]] = "tɪn"
    before = fitted(tokens, ipa=ipa).describe(tokens).tokens
    away = (tokens.table["said"] == "S") & (tokens.table["phone"] == "TH")
    assert (before["heard"][away] == "T").mean() > 0.9

    ipa.loc["s00", ipa.columns[::6]] = "tɪn"
    after = fitted(tokens, ipa=ipa).describe(tokens).tokens
    moved = (after["heard_probability"] != before["heard_probability"]).groupby(tokens.speaker)
    assert not moved.any()[0] and moved.any().sum() > 20


def test_r_is_heard_as_dropped_when_everyone_drops_it(tokens):
    table = tokens.table
    before_vowel, after_vowel = table["phone"] == "IY", table["phone"] == "AA"
    for lowering, rate in ((0.7, 0), (1, 1)):
        own = table.assign(f3_20=table["f3"].mask(before_vowel, 0.8 * table["f3"]))
        own = replace(
            tokens, table=own.assign(f3_80=own["f3"].mask(after_vowel, lowering * own["f3"]))
        )
        rates = fitted(own).describe(own).variants.groupby("variant")["rate"].mean()
        assert rates["r dropped"] == pytest.approx(rate, abs=0.1)


def test_where_texts_differ_the_aligners_choice_counts(tokens):
    table = tokens.table
    table = table.assign(phone=table["said"].where(table["word"] == "tune", table["phone"]))
    no_r = (table["speaker"] == "s39") & (table["word"] == "car") & (table["phone"] == "R")
    free = replace(tokens, table=table, units=tokens.units.assign(slot=-1)).where(~no_r.to_numpy())
    counts = fitted(free).describe(free).variants.set_index(["speaker", "variant"])
    counts = counts[["count", "tokens"]].apply(tuple, axis="columns")
    assert counts["s39", "r dropped"] == (6, 6)
    assert counts["s39", "t as k in listed words"] == (3, 6)
    assert counts["s00", "t as k in listed words"] == (0, 6)


def test_with_an_extractor_a_corpus_of_one_accent_gets_its_true_rates(sounds, tokens):
    away = tokens.select(NAMES[28:])
    alone, helped = (
        fitted(away, earlier).describe(away).variants.groupby("variant")["rate"].mean()["θ as s"]
        for earlier in (None, sounds.variants.for_strangers())
    )
    assert helped > 0.95 and alone <= helped


def test_a_class_that_nobody_says_is_named(tokens):
    evaluation = Evaluation()
    fitted(tokens.select(NAMES[:2]), None, evaluation, word_classes={"ask": "A", "aks": "B"})
    assert evaluation.notes == ["Nobody says a word of these classes: B."]


def test_an_extractor_hears_the_same_variants_in_a_lexicon_of_ipa(sounds, tokens):
    ipa = arpabet.IPA | {"AE": "a", "AA": "ɑː", "IY": "iː", "UW": "uː"}
    one = tokens.select(NAMES[-1:])
    respelt = replace(one, table=one.table.replace({"phone": ipa}))
    lexicon = {word: [tuple(map(ipa.get, form)) for form in LEXICON[word]] for word in LEXICON}

    def heard(tokens, lexicon):
        phones = sounds.variants.phones.adapted(tokens, DEFAULTS)
        found = Variants.fit(phones, tokens, lexicon, None, sounds.variants, seed=0)
        labels, uses = found.hear(tokens)
        return labels["heard"][tokens.table["word"] == "thin"], set(uses["variant"])

    (labels, names), (expected, _) = heard(respelt, lexicon), heard(one, LEXICON)
    assert list(labels) == list(expected.replace(ipa)) and "s" in set(labels)
    assert names >= {"θ as s", "ɪ as iː"} and "ɪ as i" not in names


@pytest.fixture(scope="module")
def norms(sounds, tokens):
    observed = sounds.describe(tokens.select(NAMES[:28])).observed
    american = NativeNorms.fit("american", observed.assign(voice=observed["speaker"]))
    return american, replace(american, accent="british")


def test_with_no_reference_speakers_one_speaker_is_compared_with_the_norms(sounds, tokens, norms):
    one, options = tokens.select(NAMES[-1:]), {"word_classes": {"ask": "BATH"}}
    alone = fitted(one, sounds.variants, None, norms, reference_speakers=(), **options)
    found = alone.describe(one)
    clear = found.differences.dropna(subset="direction").set_index(["measure", "sound"])
    assert clear["direction"].to_dict() == {
        ("f2", "BATH"): "backer",
        ("variant", "θ as s"): "commoner",
    }
    assert clear["expected"]["f2", "BATH"] == pytest.approx(1700 * SIZE.iloc[-1], rel=0.05)
    assert set(alone.reference_means(found)["norm"]) == {"american"}


@pytest.mark.parametrize(
    ("language", "named", "norm"),
    [("en-gb", 0, "british"), ("en-029", 0, "american"), ("en", 5, "american"), ("en", 6, ""),
     ("nl", 0, "")],
)  # fmt: skip
def test_the_language_and_the_reference_speakers_choose_the_norm(
    sounds, tokens, norms, language, named, norm
):
    few = replace(tokens.select(NAMES[:8]), front_end=replace(tokens.front_end, language=language))
    own = fitted(few, sounds.variants, None, norms, reference_speakers=tuple(NAMES[:named]))
    assert set(own.reference_means(own.describe(few))["norm"]) == {norm}


@pytest.mark.parametrize("rate", [0, 8000])
def test_one_word_is_described_by_norms_that_may_lack_its_band(sounds, tokens, norms, rate):
    word = replace(
        tokens.where(tokens.table.index < 3), front_end=FrontEnd(rate, features="whisper")
    )
    own = replace(sounds, norms=None, natives=norms[0])
    found = own.describe(word)
    assert len(found.differences) == len(found.measures)
    assert found.differences["direction"].isna().all()
    assert own.reference_means(found).empty == bool(rate)


def test_a_vowel_that_the_aligner_never_heard_is_not_held_to_the_norms(sounds, tokens):
    classifier = PhoneClassifier(pd.Index(PHONES).drop("UW"), np.zeros(0), np.zeros(0), aligns=True)
    one = replace(tokens.select(NAMES[:1]), front_end=FrontEnd(classifier=classifier))
    found = sounds.describe(one)
    assert set(found.measures["sound"]) >= {"UW", "IY"}
    assert set(found.observed["sound"]) & {"UW", "IY"} == {"IY"}


def test_variants_that_transcripts_have_taught_are_not_held_to_the_norms(sounds, tokens, norms):
    few = tokens.select(NAMES[:4])
    ipa = pd.DataFrame([["θɪn", "sæt", "æsk", "tun", "kɑɹ", "ɹid"] * 6] * 4, NAMES[:4])
    own = fitted(few, sounds.variants, None, norms, ipa=ipa)
    tested = set(own.describe(few).differences.dropna(subset="p_corrected")["measure"])
    assert "speech_rate" in tested and "variant" not in tested
    assert all("variant" not in set(kept.spreads["measure"]) for kept in own.native_norms)


def test_the_norms_know_a_variant_in_a_lexicon_of_ipa(sounds, tokens, norms):
    ipa, one = arpabet.IPA | {"AE": "a", "IY": "iː"}, tokens.select(NAMES[-1:])
    one = replace(one, table=one.table.replace({"phone": ipa}))
    lexicon = {word: [tuple(map(ipa.get, form)) for form in LEXICON[word]] for word in LEXICON}
    phones, corpus = sounds.variants.phones.spelt_for(one), Corpus([], 16000, lexicon=lexicon)
    own = Sounds.fit(corpus, one, phones, sounds.variants, DEFAULTS, Evaluation(), norms)
    table = own.describe(one).differences.set_index("sound")
    assert table["direction"]["θ as s"] == "commoner" and table["p_corrected"]["ɪ as iː"] == 1


def test_each_session_has_its_own_vowels_and_variants(sounds, tokens):
    one = tokens.select(NAMES[-1:])
    weeks = np.where(one.table["position"] < 18, "week2", "week10")
    one = replace(one, table=one.table.assign(utterance=weeks))
    utterances = [Utterance(w, "", "", "", "", 0, 9, (), "", 1, session=w) for w in set(weeks)]
    found = sounds.describe(one, utterances)
    rows = found.session_variants.query("variant == 't as k in listed words'")
    assert rows[["session", "tokens", "count"]].to_numpy().tolist() == [
        ["week2", 3, 3],
        ["week10", 3, 0],
    ]
    assert list(rows["ci_high"]) == [1, 0.561]
    by_vowel = found.session_vowels.groupby("vowel")["tokens"]
    assert by_vowel.sum().to_dict() == found.vowels.set_index("vowel")["tokens"].to_dict()
    assert set(by_vowel.size()) == {2}
    without = sounds.describe(one)
    assert without.session_variants.empty and list(without.session_variants) == list(rows)
    assert without.session_vowels.empty and list(without.session_vowels) == list(
        found.session_vowels
    )
