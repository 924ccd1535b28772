"""`python -m accentkaldi.neural` downloads the default models, so that no run needs a network."""

import sys

from accentkaldi.errors import UserError
from accentkaldi.neural.checkpoint import DEFAULT_MODELS, find_checkpoint
from accentkaldi.neural.recogniser_files import DEFAULT_RECOGNISER, find_recogniser
from accentkaldi.neural.voice_files import find_voice_models

try:
    print(find_checkpoint(DEFAULT_MODELS["whisper"]).folder)
    print(find_recogniser(DEFAULT_RECOGNISER, "en")[0], *find_voice_models(), sep="\n")
except UserError as error:
    sys.exit(str(error))
