"""Everything made from a run's numbers: exports, figures, and the page that shows them."""

from functools import partial

from accentkaldi.report import page_tables as tables
from accentkaldi.report.cautions import cautions
from accentkaldi.report.colours import main_categories
from accentkaldi.report.exports import write_exports
from accentkaldi.report.figures import accents, evaluation, speakers, vowel_charts
from accentkaldi.report.findings import corrected_p, findings
from accentkaldi.report.geography import Geography, locate
from accentkaldi.report.methods import Method, compare_methods
from accentkaldi.report.naming import accent_trees, landmarks, skipped_summary
from accentkaldi.report.page import write_page
from accentkaldi.report.page_data import page_data
from accentkaldi.report.phones import Phones
from accentkaldi.report.sound_summary import SoundSummary
from accentkaldi.store.results import Results


def build_report(results: Results) -> None:
    phones, methods = Phones.of(results.alignments.table), compare_methods(results)
    geography = locate(results.speaker_table)
    write_exports(results)
    _draw_figures(results, phones, methods, geography)
    vowel_charts.draw_sounds(sounds := SoundSummary(results))
    write_page(
        results,
        aligned=results.alignments,
        phones=phones,
        sounds=sounds,
        methods=methods,
        geography=geography,
        findings=[] if results.base else findings(results, phones),
        corrected_p=partial(corrected_p, results),
        cautions=cautions(results, methods),
        skipped_summary=skipped_summary(results.skipped["reason"]),
        scores=tables.scores(results),
        pairs=tables.pair_tables(results),
        trees=accent_trees(results),
        clusters=tables.cluster_table(results),
        placed=tables.placed_table(results),
        confusion=tables.group_confusion(results),
        mismatch=tables.model_table(results, "mismatch", "phone_error_rate"),
        identification=tables.model_table(results, "identification", "percent"),
        data=page_data(results, phones, geography),
    )


def _draw_figures(
    results: Results, phones: Phones, methods: list[Method], geography: Geography | None
) -> None:
    speakers.draw_map(results)
    if geography and geography.located:
        speakers.draw_geography(results, geography)
    if results.base or len(landmarks(results)) < 2:
        return
    speakers.draw_tree(results)
    speakers.draw_heat_map(results)
    if results.map["reference"]:
        speakers.draw_strength(results, main_categories(results))
    accents.draw_accents(results, phones)
    evaluation.draw_methods(results, methods)
    evaluation.draw_predictions(results)
