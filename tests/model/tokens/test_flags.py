"""An utterance's flags are its own, and a speaker's follow from those of their utterances."""

from dataclasses import replace

import pandas as pd

from accentkaldi.corpus.utterances import Utterance
from accentkaldi.model.tokens import flags
from accentkaldi.model.tokens.table import Tokens


def test_one_utterances_fault_is_not_given_to_the_speakers_others():
    plain = Utterance("plain", "ann", "ann", "a", "a.wav", 0, 5, ("yes",), "", 1)
    utterances = [
        plain,
        replace(plain, id="loud"),
        replace(plain, id="guessed", automatic=True),
        replace(plain, id="short", duration=0.5),
    ]
    table = pd.DataFrame({"utterance": [u.id for u in utterances], "speaker": "ann", "position": 0})
    table = table.assign(start=0, end=50, clipping=[0.01, 0.3, 0.01, 0.07])
    tokens = Tokens(table, pd.DataFrame(), pd.DataFrame({"clipping": 0.1}, ["ann"]))
    found = flags.as_text(flags.flag_utterances(utterances, tokens))
    assert found.to_dict() == {
        "plain": "",
        "loud": "clipped",
        "guessed": "automatic text",
        "short": "",
    }
    of_speakers = flags.as_text(flags.flag_speakers(utterances, tokens, fewest=1))
    assert of_speakers.to_dict() == {"ann": "clipped; automatic text"}
