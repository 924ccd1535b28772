"""Everything made from a run's numbers: exports, figures, and the page that shows them."""

from functools import partial
from typing import Any

from accentkaldi.report import provenance
from accentkaldi.report.exports import write_exports
from accentkaldi.report.figures import accents, errors, evaluation, speakers, vowel_charts
from accentkaldi.report.geography import locate
from accentkaldi.report.methods import Method, compare_methods
from accentkaldi.report.naming import PhoneLabels, accent_trees, skipped_summary
from accentkaldi.report.page import tables as tables
from accentkaldi.report.page.data import page_data
from accentkaldi.report.page.html import write_page
from accentkaldi.report.pairs import Pair, gather_pairs
from accentkaldi.report.people import explored, has_map, training_speakers, usual_distances
from accentkaldi.report.privacy import shared_columns, skipped_by_name, withheld_columns
from accentkaldi.report.prose import cautions, coverage, findings, likeliest, standing
from accentkaldi.report.prose.examples import Examples
from accentkaldi.report.sessions import about_progress
from accentkaldi.report.sound_summary import SoundSummary
from accentkaldi.store.results import Results


def build_report(results: Results) -> None:
    phones, examples = (
        PhoneLabels.of(results.alignments.units["phone"].unique()),
        Examples.of(results),
    )
    pairs, methods = gather_pairs(results, examples), compare_methods(results)
    sounds = SoundSummary(results, examples)
    geography = (
        locate(shared_columns(results).loc[explored(results).index]) if has_map(results) else None
    )
    write_exports(results)
    _draw_figures(results, phones, pairs, sounds, methods)
    write_page(
        results,
        **(
            _of_placing(results, sounds)
            if results.base
            else _of_run(results, phones, pairs, sounds)
        ),
        title=coverage.title(results, pairs),
        remarks=coverage.remarks(results),
        skipped_summary=skipped_summary(results),
        analysis_rate=provenance.analysis_rate(results),
        speech_model=provenance.speech_model(results),
        about_progress=list(about_progress(results)),
        group_kind=likeliest.kind(results),
        skipped=skipped_by_name(results),
        withheld=withheld_columns(results),
        phones=phones,
        pairs=pairs,
        sounds=sounds,
        methods=methods,
        geography=geography,
        shared=shared_columns(results),
        usual=usual_distances(results),
        data=page_data(results, phones, sounds, geography),
    )


def _draw_figures(
    results: Results,
    phones: PhoneLabels,
    pairs: list[Pair],
    sounds: SoundSummary,
    methods: list[Method],
) -> None:
    """The page of `place` draws the rest for itself, and should not keep one person waiting."""
    errors.draw_errors(results)
    if results.base:
        return
    if has_map(results):
        speakers.draw_map(results)
        speakers.draw_geography(results)
        speakers.draw_tree(results)
        speakers.draw_heat_map(results)
    if len(training_speakers(results)) < 2:
        return
    speakers.draw_strength(results)
    vowel_charts.draw_groups(sounds, pairs)
    accents.draw_accents(results, pairs, phones)
    evaluation.draw_methods(results, methods)
    evaluation.draw_predictions(results)


def _of_run(
    results: Results, phones: PhoneLabels, pairs: list[Pair], sounds: SoundSummary
) -> dict[str, Any]:
    examples, alone = sounds.examples, len(results.speakers) == 1
    return {
        "alone": alone and standing.standing(results, standing.new_speakers(results)[0], sounds),
        "groups": coverage.group_table(results, pairs),
        "verdict": findings.verdict(results, pairs),
        "directions": findings.directions(pairs, phones, examples),
        "about_speakers": findings.about_speakers(results, pairs),
        "about_prediction": findings.about_prediction(results),
        "trust_in_groups": cautions.of_groups(results, pairs),
        "trust_in_speakers": cautions.of_speakers(results, pairs),
        "trust_in_variants": list(cautions.of_variants(results)),
        "corrected_p": partial(findings.corrected_p, results),
        "scores": tables.scores(results),
        "cepstral": tables.cepstral_table(results, pairs),
        "trees": accent_trees(results),
        "clusters": tables.cluster_table(results, examples),
        "confusion": tables.group_confusion(results),
        "mismatch": tables.model_table(results, "mismatch", "phone_error_rate"),
        "identification": tables.model_table(results, "identification", "percent"),
    }


def _of_placing(results: Results, sounds: SoundSummary) -> dict[str, Any]:
    return {
        "earlier": standing.earlier_speakers(results),
        "placed": standing.new_speakers(results),
        "standing": partial(standing.standing, results, sounds=sounds),
        "trust": [*standing.of_several(results), *cautions.of_placing(results)],
    }
