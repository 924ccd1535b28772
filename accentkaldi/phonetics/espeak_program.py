"""A program around espeak-ng's library: lines of text in, and their IPA out after the voice's code.

The library is under the GPL and keeps global state, so only this small program loads it.
"""

import ctypes
import os
import sys
from pathlib import Path

NO_SUCH_LANGUAGE = 3  # the exit status
NO_AUDIO, UTF8, SPACED_IPA = 2, 1, 2 | ord(" ") << 8  # from speak_lib.h


class EspeakVoice(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("language", ctypes.c_char_p), ("_", ctypes.c_byte * 24))


def main(language: str) -> None:
    import espeakng_loader  # pip alone does not bring it, and others import this module's names

    library = ctypes.CDLL(espeakng_loader.get_library_path())
    os.chdir(Path(espeakng_loader.get_data_path()).parent)  # it cuts a long path short
    library.espeak_Initialize(NO_AUDIO, 0, b".", 0)
    if library.espeak_SetVoiceByProperties(ctypes.byref(EspeakVoice(None, language.encode()))):
        sys.exit(NO_SUCH_LANGUAGE)
    library.espeak_GetCurrentVoice.restype = ctypes.POINTER(EspeakVoice)
    # A byte of priority comes before the code.
    sys.stdout.buffer.write(library.espeak_GetCurrentVoice().contents.language[1:].lower() + b"\n")
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    for line in sys.stdin.buffer:
        rest, clauses = ctypes.c_char_p(line), []
        while rest.value:  # each call reads one clause, and moves `rest` past it
            clauses.append(library.espeak_TextToPhonemes(ctypes.byref(rest), UTF8, SPACED_IPA))
        sys.stdout.buffer.write(b" ".join(clauses) + b"\n")


if __name__ == "__main__":
    main(sys.argv[1])
