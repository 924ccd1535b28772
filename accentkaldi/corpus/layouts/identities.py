"""Who is speaking, from tiers, paths and `--layout`. Where that is not clear, the user chooses."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import PurePath
from statistics import fmean, mode

from accentkaldi.corpus.listing import AUDIO_SUFFIXES, Clip, Findings, Request
from accentkaldi.corpus.spelling import column_name, composed, fold
from accentkaldi.corpus.tables.spreadsheets import NAME_HEADERS, match_names, read_user_table
from accentkaldi.corpus.transcripts.labels import ROLE
from accentkaldi.corpus.transcripts.tiers import named_kind
from accentkaldi.errors import UserError, first_few

CONTAINER = re.compile(  # a folder that is named for what it holds
    r"(audio|recording|sound|clip|wave?|mp3|flac|sph|ogg|opus|m4a)s?([ _-]?(files|\d\dk(hz)?))?"
    r"|data|corpus",
    re.IGNORECASE,
)
SPLIT = re.compile(  # a folder that holds a part of a corpus, and not a person
    r"(.*[\W_])?(train(ing)?([\W_]?\d+)?|dev(el|elopment)?|test(ing)?|val(id|idation)?|eval(uation)?"
    r"|(in)?validated|other)(set)?([\W_]+\D.*)?|(shard|fold|batch|chunk|split|dis[ck]|cd)[\W_]*\d+",
    re.IGNORECASE,
)
ALSO_A_NAME = re.compile(r"(.*[\W_])?(dev|val)([\W_](?!clean|other|set).*)?", re.IGNORECASE)
GROUP_COLUMN = re.compile(
    r"label|class|group|accents?|dialect|region|country|(native_)?language|l1"
)
NAMES_A_ROLE = re.compile(rf"{ROLE}|int|inv|par|exp|chi|mot|fat|ivee?r?", re.IGNORECASE)
NAMES_NOBODY = re.compile(
    rf"({ROLE}|tier|channel|ch|track|text|utterance)[\W_]*(\d+|[a-z])?|[a-z]|(sp?)?\d|left|right|",
    re.IGNORECASE,
)
SESSION = re.compile(
    r"(ses|sess|session|visit|day|week|wave|time|take)[\W_]*\d+|\d{4}-\d\d-\d\d|(pre|post)(-?test)?",
    re.IGNORECASE,
)
NUMBERED = re.compile(r"(take|rec|recording|utt|part|item|track|session)?[\W_]*\d+", re.IGNORECASE)


PART = re.compile(r"(\{[^{}/]+\}|\*\*/|\*)")
WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*"}

Fields = dict[str, str]  # in the pattern's order
Reading = dict[str, Fields]  # by the name of the recording


@dataclass(frozen=True)
class Roll:
    """The names in the speaker table: each column that may hold them, the likeliest first."""

    columns: list[list[str]]

    @classmethod
    def of(cls, request: Request) -> "Roll":
        if not request.speaker_table:
            return cls([])
        table = read_user_table(request.speaker_table)
        headers = [column_name(header) for header in table.columns]
        named = [headers.index(header) for header in NAME_HEADERS if header in headers]
        return cls([list(table.iloc[:, position]) for position in named or [0]])

    def has(self, name: str) -> bool:
        return fold(name) in self._folded

    def best(self, readings: list[Reading]) -> Reading | None:
        """The first of those that give the most recordings a listed speaker."""
        for column in self.columns:
            counts = []
            for reading in readings:
                speakers = Counter(fields["speaker"] for fields in reading.values())
                counts.append(sum(speakers[s] for s in set(match_names(column, speakers).values())))
            if max(counts):
                return readings[counts.index(max(counts))]
        return None

    @cached_property
    def _folded(self) -> set[str]:
        return {fold(name) for column in self.columns for name in column if name}


def name_speakers(
    clips: list[Clip], above: str, request: Request, roll: Roll, findings: Findings
) -> list[Clip]:
    """The clips' names are paths from a folder that lies at `above` within the corpus."""
    tiers: dict[str, set[str]] = defaultdict(set)
    for clip in clips:
        tiers[clip.name].add(clip.tier)
    alone = {name: min(found) for name, found in tiers.items() if len(found) == 1}
    if request.layout:
        reading = _by_layout(request.layout, list(tiers), above, findings)
        unnamed = [name for name in alone if not _is_person(alone[name], roll) and name in reading]
        for name in unnamed:
            reading[name].setdefault("speaker", name)
    else:
        unnamed = _unnamed(alone, bool(request.passage), roll)
        texts = {clip.name: clip.text for clip in clips}
        stated = {fact for clip in clips for fact in clip.facts}
        groups = {fold(value) for column, value in stated if GROUP_COLUMN.fullmatch(column)}
        found = _by_paths(unnamed, texts, _impersonal(unnamed, groups), roll, findings)
        reading = dict.fromkeys(tiers, Fields()) | found

    named, spelling = [], one_spelling(clip.tier for clip in clips)
    for clip in clips:
        if clip.name not in reading:
            findings.skip(clip.source.label, f"its path does not fit --layout {request.layout}")
            continue
        facts, tier = dict(reading[clip.name]), spelling[clip.tier]
        owner, session = facts.pop("speaker", ""), facts.pop("session", "")
        if owner and clip.name in alone:
            speaker = owner
        elif _is_person(tier, roll):
            speaker = tier
        else:  # `SPEAKER_00` is someone else each time, even in the sessions of one study
            speaker = f"{owner if owner and NAMES_A_ROLE.fullmatch(tier) else clip.name}_{tier}"
        said = facts.pop("text", None)
        text = said if clip.text is None and not clip.tiers else clip.text
        facts_too = (*clip.facts, *facts.items())
        session = session or clip.session
        named.append(replace(clip, speaker=speaker, session=session, text=text, facts=facts_too))
    recordings = Counter(s for s, _ in {(c.speaker, c.name) for c in named if c.speaker == c.tier})
    if shared := sorted(speaker for speaker, count in recordings.items() if count > 1):
        findings.notes.append(
            f"Tiers of one name are one speaker in all recordings: {first_few(shared)}."
        )
    return named


def _is_person(tier: str, roll: Roll) -> bool:
    is_common = NAMES_NOBODY.fullmatch(tier) or NAMES_A_ROLE.fullmatch(tier)
    return roll.has(tier) or not (is_common or not named_kind(tier)[0])


def one_spelling(tiers: Iterable[str]) -> dict[str, str]:
    """Names are typed anew for each recording or row, so `ann` is `Ann`."""
    commonest: dict[str, str] = {}
    return {
        tier: commonest.setdefault("".join(fold(tier).split()).rstrip("."), tier)
        for tier, _ in Counter(tiers).most_common()
    }


def _unnamed(alone: dict[str, str], reads: bool, roll: Roll) -> list[str]:
    """The recordings of one speaker, whom only the path can name."""
    doubtful = [name for name, tier in alone.items() if not roll.has(tier)]
    if reads or roll.best(_readings(doubtful)):
        return doubtful
    unnamed = [name for name in doubtful if not _is_person(alone[name], roll)]
    counts = Counter(
        alone[name] for name in set(doubtful) - set(unnamed) if alone[name] not in name
    )
    for tier, count in counts.items():
        if count > 1 and tier.isalpha() and tier.islower():
            raise UserError(
                f"The only tier of {count} recordings is named {tier}. If that is one person, give "
                "--layout '**/{session}'. If each recording is another's, --layout '**/{speaker}'."
            )
    return unnamed


def _by_layout(pattern: str, names: list[str], above: str, findings: Findings) -> Reading:
    """A pattern may leave out the folders that all recordings share, and those such as `wav`."""
    forms = [[f"{above}{name}" for name in names], names, list(map(_bare, names))]
    found = max(([match(pattern, path) for path in form] for form in forms), key=_count)
    reading = {name: fields for name, fields in zip(names, found, strict=True) if fields}
    if names and not reading:
        raise UserError(
            f"--layout {pattern} fits no recording. Their paths are like {names[0]}. "
            "Write * for a part that means nothing, and **/ for any folders."
        )
    described: dict[str, set[tuple[tuple[str, str], ...]]] = defaultdict(set)
    for fields in reading.values():
        facts = tuple((k, v) for k, v in fields.items() if k not in ("session", "text"))
        described[fields.get("speaker", "")].add(facts)
    if namesakes := sorted(s for s, facts in described.items() if s and len(facts) > 1):
        _tell_apart(reading, namesakes, findings)
    return reading


def _tell_apart(reading: Reading, namesakes: list[str], findings: Findings) -> None:
    """`british/01` and `american/01` are two people: the fields before a name are part of it."""
    renamed = set()
    for fields in (fields for fields in reading.values() if fields["speaker"] in namesakes):
        keys = [key for key in fields if key not in ("session", "text")]
        fields["speaker"] = "/".join(fields[key] for key in keys[: keys.index("speaker") + 1])
        renamed.add(fields["speaker"])
    if renamed != set(namesakes):
        findings.notes.append(
            f"These share a name but not a description, so they are different people: "
            f"{first_few(sorted(renamed))}. If they are not, write {{session}} in --layout."
        )


def _by_paths(
    names: list[str], texts: dict[str, str | None], parts: set[str], roll: Roll, findings: Findings
) -> Reading:
    """`parts` are the folders that are known not to be people."""
    if not names:
        return {}
    readings = _readings(names, parts)
    if listed := roll.best(readings):
        return readings[0] | listed
    paths = [_bare(name).split("/") for name in names]
    if all(len(path) > 2 and SESSION.fullmatch(path[-2]) for path in paths):
        return {
            name: {"speaker": "/".join(path[:-2]), "session": path[-2]}
            for name, path in zip(names, paths, strict=True)
        }
    inner = [
        [folder for n, folder in enumerate(above, 1) if "/".join(above[:n]) not in parts] + [file]
        for *above, file in paths
    ]
    one_text = len({texts[name] for name in names}) == 1
    if _is_ambiguous(inner, one_text) or _recurs_in_parts(paths, inner):
        raise UserError(_choices(names))
    folders = {name: _bare(name).rpartition("/")[0] for name in names}
    if shared := sorted(parts.intersection(folders.values())):
        findings.notes.append(
            f"These folders are not people, so each recording in them is another speaker's: "
            f"{first_few(shared, 4)}. If that is wrong, say who is who with --layout or a manifest."
        )
    own = {readings[0][n]["speaker"] for n in names if folders[n] and folders[n] not in parts}
    if own:
        findings.notes.append(f"Each folder is one speaker: {first_few(sorted(own), 4)}.")
    return readings[0]


def _impersonal(names: list[str], groups: set[str]) -> set[str]:
    """The folders that, like all those beside them, are named for a split or for a group."""
    beside = defaultdict(set)
    for *folders, _ in (_bare(name).split("/") for name in names):
        for depth, folder in enumerate(folders):
            beside["".join(f"{above}/" for above in folders[:depth])].add(folder)
    return {
        above + folder
        for above, folders in beside.items()
        if all(SPLIT.fullmatch(folder) or fold(folder) in groups for folder in folders)
        and not all(map(ALSO_A_NAME.fullmatch, folders))
        for folder in folders
    }


def _recurs_in_parts(paths: list[list[str]], inner: list[list[str]]) -> bool:
    """`ann` may be one person in `train/ann` and `test/ann`, or in `week1/ann` and `week2/ann`."""
    places = defaultdict(set)
    for path, within in zip(paths, inner, strict=True):
        within = within[1:] if len(within) == 2 and SESSION.fullmatch(within[0]) else within
        if len(within) > 1 or not NUMBERED.fullmatch(within[0]):
            places[within[0]].add(tuple(path[: len(path) - len(within)]))
    return any(len(found) > 1 for found in places.values())


def _readings(names: list[str], parts: Container[str] = ()) -> list[Reading]:
    """First the usual one: the speaker is the folder, or else the file."""
    folders = {name: _bare(name).rpartition("/")[0] for name in names}
    owners = {n: f if f and f not in parts else _bare(n) for n, f in folders.items()}
    counts = Counter(owner.rpartition("/")[2] for owner in set(owners.values()))
    usual = {
        name: {"speaker": last if counts[last := owner.rpartition("/")[2]] == 1 else owner}
        for name, owner in owners.items()
    }
    patterns = [p.replace("{accent}", "*") for p in _patterns(names)] + ["**/{speaker}"]
    found = ({name: match(pattern, _bare(name)) for name in names} for pattern in patterns)
    return [usual, *({name: fields for name, fields in each.items() if fields} for each in found)]


def _patterns(names: list[str]) -> list[str]:
    """The speaker at each depth, and as each end of the file's name."""
    depth, patterns = mode([_bare(name).count("/") for name in names] or [0]), []
    for at in range(depth + 1):
        session = "{session}" if at + 1 < depth else "*"
        meanings = {at - 1: "{accent}", at: "{speaker}", at + 1: session}
        patterns.append("/".join(meanings.get(i, "*") for i in range(depth + 1)))
    halves = (
        half.replace("_", joint) for joint in "_- " for half in ("{speaker}_*", "*_{speaker}")
    )
    return patterns + ["*/" * depth + half for half in halves]


def _is_ambiguous(paths: list[list[str]], one_text: bool) -> bool:
    """Whether the usual reading could make two people one, or one person two."""
    files, folders = defaultdict(list), defaultdict(set)
    for *folder, file in paths:
        files["/".join(folder)].append(file)
        if len(folder) > 1:
            folders["/".join(folder[:-1])].add(folder[-1])
    if any(len(inner) > 1 for inner in folders.values()):  # speakers, or one speaker's sessions?
        return True

    halves = [found for file in files.pop("", []) if (found := re.fullmatch("(.+?)[_-](.+)", file))]
    starts = Counter(found[1] for found in halves)
    repeated = [found for found in halves if starts[found[1]] > 1]
    are_ids = one_text and all(re.fullmatch(r"[a-z]?\d+", found[2], re.I) for found in repeated)
    if len(starts) > 1 and len(repeated) > len(paths) / 2 and not are_ids:
        return True

    uses = Counter(file for inside in files.values() for file in inside)
    is_item = [
        uses[file] > 1
        or bool(NUMBERED.fullmatch(file) or (not one_text and re.search(r"\d", file)))
        for inside in files.values()
        for file in inside
        if len(inside) > 1
    ]
    return bool(is_item) and fmean(is_item) < 0.5


def _choices(names: list[str]) -> str:
    lines = []
    for pattern in _patterns(names):
        found = [match(pattern, _bare(name)) for name in names]
        if _count(found) > len(names) / 2:
            people = sorted({(f["speaker"], f.get("accent")) for f in found if f})
            some = first_few((speaker for speaker, _ in people), 4)
            lines.append(f"  --layout '{pattern}'  for {len(people)}: {some}")
    return "\n".join([
        f"Paths such as {names[0]} do not make clear who is speaking. Choose the speakers with "
        "--layout, or in a run, name them in a table of --speakers:",
        *lines,
    ])  # fmt: skip


def _bare(name: str) -> str:
    *folders, file = name.split("/")
    return "/".join([*(folder for folder in folders if not CONTAINER.fullmatch(folder)), file])


def _count(found: Collection[Fields | None]) -> int:
    return sum(map(bool, found))


def match(pattern: str, path: str) -> Fields | None:
    """`path` has no extension. A field takes as little as it can; one named twice takes both."""
    names, expression = _compile(pattern)
    if not (found := expression.fullmatch(composed(path))):
        return None
    values = defaultdict(list)
    for name, value in zip(names, found.groups(), strict=True):
        values[name].append(value)
    return {name: "_".join(parts) for name, parts in values.items()}


@cache
def _compile(pattern: str) -> tuple[list[str], re.Pattern[str]]:
    text = composed(pattern).removeprefix("./")
    if (suffix := PurePath(text).suffix).lower() in (*AUDIO_SUFFIXES, ".*"):
        text = text.removesuffix(suffix)
    parts = PART.split(f"{text}*" if text.endswith("/") else text)
    names = [column_name(part[1:-1]) for part in parts[1::2] if part not in WILDCARDS]
    if not names or re.search("[{}]", "".join(parts[::2])):
        raise UserError(f"--layout {pattern} needs fields in braces, as in '{{speaker}}/*'.")
    parts[::2] = map(re.escape, parts[::2])
    parts[1::2] = (WILDCARDS.get(part, "([^/]+?)") for part in parts[1::2])
    return names, re.compile("".join(parts))
