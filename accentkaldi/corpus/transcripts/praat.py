"""Praat's TextGrids."""

from pathlib import Path

from accentkaldi.corpus.transcripts.turns import Tier, Turn
from accentkaldi.errors import UserError


def read_textgrid(path: Path) -> list[Tier]:
    """Read by Praat itself, so that every form and encoding has Praat's values."""
    import parselmouth
    from parselmouth.praat import call

    try:
        grid = parselmouth.read(str(path.absolute()))
    except parselmouth.PraatError:
        grid = None
    if not isinstance(grid, parselmouth.TextGrid):
        raise UserError("is not a TextGrid that Praat can open; save it again")
    call(grid, "Convert to Unicode")
    tiers = {}
    for number in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", number):
            tiers[str(number)] = Tier(call(grid, "Get tier name", number), [])
            call(
                grid, "Replace interval texts", number, 0, 0, r"[\t\n]", " ", "Regular Expressions"
            )
        call(grid, "Set tier name", number, str(number))
    # One table is a hundred times quicker than a call for each interval.
    listing = call(call(grid, "Down to Table", False, 17, True, False), "List", False)
    for start, tier, *cells in (row.split("\t") for row in listing.split("\n")[1:] if "\t" in row):
        if tier in tiers:
            tiers[tier].turns.append(Turn(float(start), float(cells[1]), cells[0]))
    return list(tiers.values())
