"""Read a model directory such as exp/tri3, and what its recipe keeps around it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from _kalpy import gmm, hmm, tree, util

from accentkaldi.corpus.spelling import read_text
from accentkaldi.errors import UserError, first_few
from accentkaldi.kaldi.model import AcousticModel

OTHER_KINDS = {b"<Nnet": "a neural network", b"<SGMM": "a subspace GMM"}
PAUSES = ("sil", "sp", "pau")
NOISES = ("spn", "oov", "unk", "gbg", "nsn", "noise", "lau", "laughter")


def read_model(directory: Path, name: str = "final.mdl") -> AcousticModel:
    path = directory / name
    if not path.is_file():
        inside = sorted(p.parent for p in directory.glob(f"exp/*/{name}"))
        advice = f"one of {first_few(inside)}" if inside else "a directory such as exp/tri3"
        raise UserError(f"{directory} has no {name}. Give {advice}.")
    contents = path.read_bytes()
    after_transitions = contents.rpartition(b"</TransitionModel>")[2][:100]
    for token, kind in OTHER_KINDS.items():
        if token in after_transitions or (directory / "final.nnet").exists():
            raise UserError(
                f"{directory} holds {kind}, which cannot be read. "
                "Give the GMM system whose alignments trained it, such as exp/tri3."
            )
    model = AcousticModel(hmm.TransitionModel(), gmm.AmDiagGmm(), tree.ContextDependency())
    read_kaldi(path, "GMM model", b"</DiagGMM>", model.transitions, model.densities)
    read_kaldi(directory / "tree", "tree", b"EndContextDependency", model.tree)
    if model.tree.NumPdfs() != model.densities.NumPdfs():
        raise UserError(f"{path} and the tree beside it are from different systems.")
    return model


def read_kaldi(path: Path, kind: str, ending: bytes, *objects: Any) -> None:
    """Binary or text. A wrong `ending` is caught first, as Kaldi would print a stack trace."""
    if not path.is_file():
        raise UserError(f"{path} is missing. Copy it from the recipe, following any link (cp -L).")
    damaged = UserError(f"{path} is not a whole Kaldi {kind}. Copy it from the recipe again.")
    if not path.read_bytes().rstrip().endswith(ending):
        raise damaged
    source = util.Input()
    try:
        _, binary = source.Open(str(path.absolute()), True)
        for item in objects:
            item.Read(source.Stream(), binary)
    except RuntimeError:
        raise damaged from None
    finally:
        source.Close()


def read_phones(directory: Path, model: AcousticModel) -> dict[str, int]:
    """The id of each phone that the model has."""
    path = find_phones(directory)
    if path is None:
        raise UserError(f"{directory} has no phones.txt. Copy data/lang/phones.txt into it.")
    rows = (line.split() for line in read_text(path).splitlines())
    ids = {row[0]: int(row[1]) for row in rows if len(row) == 2 and row[1].isdecimal()}
    phones = {name: n for name, n in ids.items() if n and not name.startswith("#")}
    if set(phones.values()) != set(model.transitions.GetPhones()):
        raise UserError(
            f"{path} does not list the phones of the model. "
            f"Copy the phones.txt that it was trained with into {directory}."
        )
    return phones


def find_phones(directory: Path) -> Path | None:
    return _nearest(directory, "phones.txt", "data/lang/phones.txt")


def find_mfcc_config(directory: Path) -> Path | None:
    return _nearest(directory, "mfcc.conf", "conf/mfcc.conf")


def check_feature_kind(directory: Path) -> None:
    """A model does not record its features, and 13 PLPs would pass for 13 MFCCs."""
    if (directory / "mfcc.conf").is_file():
        return
    kinds = {kind for kind in ("plp", "fbank") if (directory / f"{kind}.conf").is_file()}
    recipes = [root for root in directory.resolve().parents[:3] if (root / "conf").is_dir()]
    if recipes and not kinds:
        kinds = _kinds_made(recipes[0])
    if others := sorted(kinds - {"mfcc"}):
        raise UserError(
            f"The system in {directory} seems to be trained on {' or '.join(others).upper()} "
            "features, which cannot be used. If it was trained on MFCCs, copy its mfcc.conf into "
            "that folder."
        )


def _kinds_made(recipe: Path) -> set[str]:
    """Kaldi's scripts name their archives raw_mfcc_train.1.ark, raw_plp_train.1.ark and so on.

    Many recipes keep a plp.conf that they do not use, so it counts only if no archive is named.
    """
    kinds = set()
    for path in recipe.glob("data/*/feats.scp"):
        with path.open(errors="replace") as stream:
            kinds.update(re.findall("raw_(mfcc|plp)_", stream.readline()))
    return {"plp"} if not kinds and (recipe / "conf/plp.conf").is_file() else kinds


def phone_named(names: Iterable[str], phones: dict[str, int]) -> int | None:
    """The id of the first of `names` that is a phone, in any case and brackets."""
    ids = {phone.lower().strip("<>[]+"): number for phone, number in phones.items()}
    return next((ids[name] for name in names if name in ids), None)


def _nearest(directory: Path, name: str, in_recipe: str) -> Path | None:
    roots = [directory, *directory.resolve().parents[:3]]
    places = [directory / name, *(root / in_recipe for root in roots)]
    return next((place for place in places if place.is_file()), None)
