"""The English monophones that ship with the package. english_model/NOTICE says whose they are."""

from collections.abc import Sequence
from pathlib import Path

from accentkaldi.kaldi.lang import NOISE, SILENCE, Lang
from accentkaldi.kaldi.model import AcousticModel
from accentkaldi.kaldi.options import read_options
from accentkaldi.phonetics.respelling import in_ipa, nearest_english

FOLDERS = {rate: Path(__file__).with_name("english_model") / str(rate) for rate in (8000, 16000)}


def english_model(phones: Sequence[str], mfcc_config: Path) -> AcousticModel | None:
    """A model of a `Lang`'s phones, in which each has the GMMs of the nearest English one.

    None if the phones are neither ARPAbet nor IPA, or no shipped model takes these features.
    """
    options = read_options(mfcc_config)
    suited = [
        folder for folder in FOLDERS.values() if read_options(folder / "mfcc.conf") == options
    ]
    if not (suited and in_ipa(phones[2:])):
        return None
    english, ids = AcousticModel.read(suited[0] / "final.mdl"), Lang.read(suited[0]).phone_id
    nearest = nearest_english(phones[2:]) | {SILENCE: SILENCE}
    return english.select([ids[nearest.get(phone, NOISE)] for phone in phones])
