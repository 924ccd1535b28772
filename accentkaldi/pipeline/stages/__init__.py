"""One module for each stage of `run`. Each has a `STAGE`."""

NAMES = (
    *("data", "tables", "lang", "mfcc", "train", "align", "structure", "vectors"),
    *("groups", "transcripts", "speaker_map", "report"),
)
