"""Every path in a run directory, relative to it."""

# The corpus
UTTERANCES = "data/utterances.json"
BAND = "data/audio.json"  # the sample rate and bandwidth that they share
WAVS, WAV_CACHE = "data/wav", "exp/audio"
CONVERSION = "exp/conversion"
KALDI_DATA = "data/all"
GENDERS = f"{KALDI_DATA}/spk2gender"
UNUSABLE = "data/skipped.csv"  # the recordings that were skipped before alignment
FACTS = "data/facts.csv"  # what the corpus itself says of its speakers
OWN_TIMES = "data/times"  # of words and phones, where the transcripts have them
RENAMED = "data/renamed.json"  # by `place`, of speakers whose names the reference has
RECOGNISED = "exp/recognised"  # a cache of the words found in recordings that have no text

# The user's tables, matched to the corpus
SPEAKER_TABLE = "data/speakers.csv"
REFERENCE_TABLE = "data/landmarks.csv"  # for `place`: what the reference knows of its speakers
RATINGS = "data/ratings.csv"
REFERENCE_SPEAKERS = "data/reference_speakers.csv"
IPA = "data/ipa.csv"
HYPOTHESES = "data/hypotheses.csv"
WORD_CLASSES = "data/word_classes.csv"
SAMPLE = "data/sample.csv"  # of a large corpus: the speakers who are compared in pairs
TABLE_NOTES = "data/tables.json"

# Kaldi
LANG = "data/lang"
OWN_LEXICON = "data/local/lexicon.txt"  # the user's, kept whole for speakers placed later
MFCC = "exp/mfcc"
MFCC_CONFIG = f"{MFCC}/mfcc.conf"
SEED_TIMES, LAB_TIMES = "exp/seed", "exp/given"
MONO = "exp/mono"
MONO_MODEL = f"{MONO}/final.mdl"
PASSAGE = f"{MONO}/passage.json"  # its texts and pronunciations; null where texts differ
MODEL_FILES = ("final.mdl", "tree", "phones.txt", "lexicon.txt", "topo", "cmvn_opts")
# All that a reference keeps in order to align new speech. Format 2 had a model of the passage too.
ALIGNER = (
    *(f"{folder}/{name}" for folder in (MONO, "exp/passage") for name in MODEL_FILES),
    PASSAGE, MFCC_CONFIG, OWN_LEXICON,
)  # fmt: skip

# The accent model
EXTRACTOR = "exp/extractor"  # the one that the run starts from, if any
MODEL = "exp/model"  # that, adapted to the corpus

# Tokens
ALI = "exp/ali"
ALIGNED = (f"{ALI}/tokens.csv", f"{ALI}/units.csv", f"{ALI}/speakers.csv")
ALIGNING_CLASSIFIER = f"{ALI}/classifier.npz"
STRUCTURE = "exp/structure"
STATE_STATISTICS = f"{STRUCTURE}/statistics.npz"
NEURAL = "exp/neural"
SPEECH_MODEL, FRAME_CACHE = f"{NEURAL}/model.json", f"{NEURAL}/cache"
NEURAL_VECTORS, MFCC_VECTORS = f"{NEURAL}/tokens.npy", "exp/vectors/states.npy"
PHONE_CLASSIFIER = f"{NEURAL}/classifier.npz"
VOICES = "exp/vectors/voices.npz"  # a value for each speaker under each name
AUGMENTED = "exp/copies"  # some of the recordings, degraded
AUGMENTED_WAVS, AUGMENTED_MFCC, AUGMENTED_CHANGES = (
    f"{AUGMENTED}/wav",
    f"{AUGMENTED}/mfcc",
    f"{AUGMENTED}/changes.csv",
)
AUGMENTED_TOKENS, AUGMENTED_VECTORS = f"{AUGMENTED}/tokens.csv", f"{AUGMENTED}/tokens.npy"
VOWELS_WORK = "exp/vowels"
VOWEL_COLUMNS = f"{VOWELS_WORK}/columns.npz"  # more columns of the table of tokens
VECTORS = (
    NEURAL_VECTORS, MFCC_VECTORS, SPEECH_MODEL, PHONE_CLASSIFIER, VOICES,
    AUGMENTED_TOKENS, AUGMENTED_VECTORS, VOWELS_WORK,
)  # fmt: skip

# The work of the later stages and commands
GROUPS = "exp/groups"
GROUP_LEXICONS = f"{GROUPS}/own_lexicons"
TRANSCRIPTS = "exp/transcripts"
WORD_DISTANCES = f"{TRANSCRIPTS}/words.npz"
SPEAKER_MAP = "exp/speaker_map"
RESULT_SHARDS = f"{SPEAKER_MAP}/shards"  # of a large corpus, while they are measured
IDENTIFIED = "identify.json"  # marks the folder of `identify`
ENROLLED = "enrolled.csv"  # and that of `enroll`
SUMMARIES = "exp/summaries"  # a cache of what `identify` keeps of each clip
MISMATCH, SWEEP = "exp/mismatch", "exp/sweep"

# Bookkeeping
STAMPS, WRITTEN, DIGESTS = "exp/stamps", "exp/written.json", "exp/digests.json"
TICKETS = "exp/jobs"
KEPT = "kept"  # the user's files that a stage would have replaced

REFERENCE = "reference"

RESULTS = "results"
REPORT, EVALUATION = f"{RESULTS}/report.html", f"{RESULTS}/evaluation.json"
FIGURES, EXPORTS = f"{RESULTS}/figures", f"{RESULTS}/exports"
CTM, TEXTGRIDS = f"{RESULTS}/words.ctm", f"{RESULTS}/textgrids"
SKIPPED, UNKNOWN_WORDS = f"{RESULTS}/skipped.csv", f"{RESULTS}/unknown_words.csv"
AUTOMATIC_TEXT = f"{RESULTS}/automatic_text"
SPEAKERS, TOKENS = f"{RESULTS}/speakers.csv", f"{RESULTS}/tokens.csv"
SESSIONS, SESSION_CHANGES = f"{RESULTS}/sessions.csv", f"{RESULTS}/session_changes.csv"
UTTERANCE_RESULTS = f"{RESULTS}/utterances.csv"
CONDITIONS = f"{RESULTS}/conditions.csv"
EMBEDDINGS = f"{RESULTS}/embeddings"
SPEAKER_EMBEDDINGS, UTTERANCE_EMBEDDINGS = f"{EMBEDDINGS}/speakers", f"{EMBEDDINGS}/utterances"
KALDI_RESULTS = f"{RESULTS}/kaldi"
SPEAKER_DISTANCES = f"{RESULTS}/speaker_distances.csv"
WORD_ERRORS = f"{RESULTS}/errors"
MAP = f"{RESULTS}/map"
MAP_SUMMARY, MAP_PARTS = f"{MAP}/map.json", f"{MAP}/parts.npz"
NEIGHBOURS, GROUP_PROBABILITIES = f"{MAP}/neighbours.csv", f"{MAP}/group_probabilities.csv"
ACCENT_DISTANCES, ACCENTS = f"{RESULTS}/accent_distances.csv", f"{RESULTS}/accents"
MISMATCH_SUMMARY = f"{ACCENTS}/mismatch.json"
VOWELS, VARIANTS = f"{RESULTS}/vowels.csv", f"{RESULTS}/variants.csv"
SESSION_VOWELS = f"{RESULTS}/session_vowels.csv"
SESSION_VARIANTS = f"{RESULTS}/session_variants.csv"
GROUP_DIFFERENCES = f"{RESULTS}/group_differences.csv"
SPEAKER_DIFFERENCES = f"{RESULTS}/speaker_differences.csv"
REFERENCE_MEANS = f"{RESULTS}/reference_means.csv"
SOUNDS = (
    VOWELS, VARIANTS, SESSION_VOWELS, SESSION_VARIANTS,
    GROUP_DIFFERENCES, SPEAKER_DIFFERENCES, REFERENCE_MEANS, TEXTGRIDS,
)  # fmt: skip
PAIR_OPEN, SWEEP_RESULTS = f"{RESULTS}/transcripts/pair_open.csv", f"{RESULTS}/sweep"

# A stage that reads one of these cannot do without it.
ESSENTIAL = (UTTERANCES, LANG, MFCC, MONO, ALIGNED[0], STRUCTURE, VOICES, MAP)

# A stage may rewrite anything in these, so no input may lie there.
REWRITTEN = ("data", "exp", RESULTS, REFERENCE)


def distances(method: str) -> str:
    return f"{RESULTS}/distances/{method}.csv"


def speaker_open(predictor: str) -> str:
    return f"{RESULTS}/speaker_open/{predictor}.csv"


def evaluation(work: str) -> str:
    """Of the stage that works in this folder."""
    return f"{work}/evaluation.json"


def log(work: str, name: str) -> str:
    """Jobs add .JOB.log to it."""
    return f"{work}/log/{name}"


def is_log(path: str) -> bool:
    return path.startswith("exp/") and "/log/" in path


# The files that hold notes for the user, and those that hold scores too.
NOTED = (BAND, TABLE_NOTES, f"{ALI}/notes.json")  # the last, in runs of format 2
EVALUATED = (evaluation("exp/*"), MISMATCH_SUMMARY)
# The results that the report shows.
REPORTED = (
    f"{RESULTS}/*.csv", MAP, ACCENTS, distances("*"), speaker_open("*"),
    PAIR_OPEN, SWEEP_RESULTS, WORD_ERRORS,
)  # fmt: skip
