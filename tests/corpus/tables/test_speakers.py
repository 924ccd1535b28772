import pandas as pd
import pytest

from accentkaldi.corpus.tables.speaker_files import SpeakerFiles
from accentkaldi.corpus.tables.spreadsheets import match_names
from accentkaldi.errors import UserError

SPEAKERS = {"007", "NA", "Zoë"}
CLEAN = "speaker,home_town,sex,age\n007,Leeds,male,30.5\nNA,Leeds,female,\nZoë,York,female,41\n"


@pytest.fixture
def files():
    return SpeakerFiles(SPEAKERS)


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace("30.5", '"30,5"').replace("female,\n", "female,N/A\n"),
        "\ufeffsep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
        "Speakers, spring term\n\n" + CLEAN.replace("\n", "\n,,,\n"),
        "Speakers,,,,,\n" + CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("speaker,home_town,sex", "Participant,Home Town,Gender"),
        CLEAN.replace("007", "7").replace("Zoë", "ZOE\u0308.WAV").replace("NA,Leeds", "na,leeds"),
        CLEAN.replace("female", "F").replace("male", "M"),
        CLEAN + "Zoë,York,female,41\nabsent,Hull,male,9\nabsent,Bath,male,8\n",
        CLEAN.replace("speaker,", ","),
        CLEAN.replace("female,\n", "female,#DIV/0!\n"),
        CLEAN.replace("NA,Leeds,female", "NA,Leeds.,Female.").replace("41", "４１"),
    ],
)
def test_tables_as_people_save_them(files, saved, text):
    assert files.table(saved(text), pd.DataFrame()).to_csv(index=False) == CLEAN
    assert files.notes == []


def test_a_workbook(files, tmp_path):
    rows = [["Speakers"], [], ["speaker", "home town", "sex", "age"], [7, "Leeds", "m", 30.5]]
    rows += [["NA", "Leeds", "f", "#DIV/0!"], ["Zoë", "York", "f", 41]]
    pd.DataFrame(rows).to_excel(tmp_path / "table.xlsx", header=False, index=False)
    assert files.table(tmp_path / "table.xlsx", pd.DataFrame()).to_csv(index=False) == CLEAN


def test_the_names_are_in_the_column_that_matches(files, saved):
    table = files.table(saved("id,age,filename\n7,7,Zoë\n2,8,NA\n3,9,007\n"), pd.DataFrame())
    assert table.to_csv(index=False) == "speaker,id,age\n007,3,9\nNA,2,8\nZoë,7,7\n"


def test_a_recording_with_no_row_is_named(files, saved):
    table = files.table(saved("speaker,sex\n007,x\nNA,f\n"), pd.DataFrame())
    assert list(table["sex"]) == ["", "female", ""]
    assert "no row for Zoë" in files.notes[0]
    assert "empty for x" in files.notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("speaker,age\n", "no rows"),
        ("speaker,age\nann,3\n", "none of the speakers. It has ann; the corpus has 007"),
        ("007,30\nNA,31\nZoë,32\n", "no header"),
        ("speaker,age\nNA,30\nna,31\nNA,32\n", "rows that differ for NA"),
        ("speaker,age\nNA,30\n007,30,5\n", "more cells than the header"),
        ('speaker,town\nNA,"Leeds\n007,York\n', "quot"),
    ],
)
def test_an_ambiguous_table_gets_a_message(files, saved, text, message):
    with pytest.raises(UserError, match=message):
        files.table(saved(text), pd.DataFrame())


def test_a_loose_name_never_picks_one_of_two():
    assert match_names(["ANN", "ann", "1"], ["Ann", "ann", "01", "001"]) == {
        "ann": "ann",
    }


@pytest.mark.parametrize(
    "text",
    [
        "speaker,nativelikeness\n007,2.5\nNA,4\nZoë,\nabsent,1\n",
        "Ratings\nID;Age;Rating\n7;30;2,5\nNA;31;4\nZoë;32;n/a\n",
        "007\t2.5\nNA\t4\n",
        "speaker,listener,rating\n007,1,2\n007,2,3\nNA,1,4\n",
    ],
)
def test_ratings(files, saved, text):
    assert files.ratings(saved(text)).to_numpy().tolist() == [["007", 2.5], ["NA", 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speaker,a,b\nNA,1,2\n", "several columns"),
        ("speaker,a\nNA,1\n007,high\n", "007 has 'high'"),
    ],
)
def test_unclear_ratings(files, saved, text, message):
    with pytest.raises(UserError, match=message):
        files.ratings(saved(text))


@pytest.mark.parametrize(
    "text",
    ["007\nZoë\n", "Speaker\r\n7\r\n\r\nzoë.wav", "007, Zoë", "007 Zoë", "age,id\n1,007\n2,Zoë"],
)
def test_reference_speakers(files, saved, text):
    assert list(files.reference(saved(text))["speaker"]) == ["007", "Zoë"]
    assert files.notes == []
