"""Speakers who are placed on a reference: their names, and whether they read its text."""

from dataclasses import replace

from accentkaldi.corpus.kaldi_data import utterance_id
from accentkaldi.corpus.layouts import list_corpus
from accentkaldi.corpus.listing import Clip, Findings
from accentkaldi.corpus.prepare import MAX_WORDS_A_SECOND, new_names
from accentkaldi.corpus.utterances import Text, wav_file
from accentkaldi.files import write_json
from accentkaldi.kaldi.features import mfcc_options
from accentkaldi.kaldi.lang import Lang
from accentkaldi.model.reference.reference import Reference
from accentkaldi.pipeline.clips.conversion import converter_of
from accentkaldi.pipeline.stage import Run
from accentkaldi.pipeline.stages.align import read_aligner
from accentkaldi.store import paths


def list_newcomers(
    run: Run, reference: Reference, passage: Text | None
) -> tuple[list[Clip], Findings]:
    settings, front_end, findings = run.settings, reference.front_end, Findings()
    clips = list_corpus(settings.request(passage), findings)
    # A recording that was lost may have a transcript, which a passage would hide.
    no_texts = not findings.lost and all(clip.text is None for clip in clips)
    if front_end.text_for_all and not passage and no_texts:
        findings = Findings()  # the corpus is read as the reference's was
        clips = list_corpus(settings.request(front_end.text), findings)
    names = new_names({clip.speaker for clip in clips}, set(reference.speakers.names), findings)
    write_json(run.out / paths.RENAMED, names)
    clips = [replace(clip, speaker=names.get(clip.speaker, clip.speaker)) for clip in clips]
    if front_end.text and not passage:
        clips = _give_passage(run, clips, front_end.text, front_end.rate)
    return clips, findings


def _give_passage(run: Run, clips: list[Clip], passage: Text, rate: int) -> list[Clip]:
    """To each clip that has no text, and fits it."""
    out, readings = run.out, set()
    without_text = {utterance_id(clip): clip for clip in clips if clip.text is None}
    aligner = read_aligner(out, Lang.read(out / paths.MONO))
    options = mfcc_options(out / paths.MFCC_CONFIG, rate, rate // 2)
    for key, audio in converter_of(run).convert(without_text, rate):
        wav = wav_file(out / paths.WAVS, key)
        has_room = len(passage) <= MAX_WORDS_A_SECOND * audio.duration
        # Audio that is too narrow will be skipped, and is not worth transcribing.
        if 0 < audio.rate < rate or (has_room and aligner.fits(passage, wav, options)):
            readings.add(without_text[key])
    return [replace(c, text=" ".join(passage)) if c in readings else c for c in clips]
