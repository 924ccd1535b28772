"""The user's tables, matched to the speakers of the corpus."""

import logging

from accentkaldi.corpus.kaldi_data import write_map
from accentkaldi.corpus.speaker_tables import read_tables
from accentkaldi.corpus.utterances import UTTERANCES, read_utterances
from accentkaldi.errors import UserError
from accentkaldi.files import write_json, write_table
from accentkaldi.pipeline.run import Run, Stage

log = logging.getLogger(__name__)

TABLES = ("speakers", "ratings", "reference_speakers", "ipa")
NOTES = "data/tables.json"
GENDERS = "data/all/spk2gender"


def run_stage(run: Run) -> None:
    utterances = read_utterances(run.out)
    found = read_tables(run.settings, utterances, placing=bool(run.base))
    if found.mistakes:
        raise UserError("\n".join(found.mistakes))
    for name, table in found.tables.items():
        write_table(run.out / f"data/{name}.csv", table, float_format="%.10g")
    sexes = found.tables["speakers"].set_index("speaker").get("sex")
    if sexes is not None and all(sexes):  # Kaldi wants a line for everyone, or no file
        write_map(run.out / GENDERS, {u.speaker_id: sexes[u.speaker][0] for u in utterances})
    write_json(run.out / NOTES, {"notes": found.notes})
    for note in found.notes:
        log.info("  %s", note)


STAGE = Stage(
    "read the tables of speakers",
    run_stage,
    reads=(UTTERANCES,),
    writes=(*(f"data/{name}.csv" for name in TABLES), NOTES, GENDERS),
    always=True,
)
