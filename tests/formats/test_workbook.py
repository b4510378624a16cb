import pytest
import xlsxwriter

from mishear.errors import MishearError
from mishear.formats import read_turns


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for place, row in enumerate(rows):
                    sheet.write_row(place, 0, row)
        return tmp_path / "in.xlsx"

    return workbook


def test_every_sheet_of_turns_is_read(workbook):
    path = workbook(
        notes=[["About"], ["two weeks of calls"]],
        first=[[], ["Week 1"], [], ["Transcript", "ASR", "Score"], ["007", "NA", 0.5], [], [42]],
        empty=[],
        second=[["Transcript", "ASR", "Score"], [" null ", "no", 1]],
    )
    assert [list(row.values()) for row in read_turns(path).to_pylist()] == [
        ["in:1", "007", "NA", 0.5],
        ["in:2", "42", "", None],
        ["in:3", "null", "no", 1],
    ]


def test_a_bad_row_is_named_as_the_sheet_numbers_it(workbook):
    path = workbook(calls=[[], [], ["ref", "hyp", "score"], [], ["a", "b", "high"]])
    with pytest.raises(MishearError, match=r"in.xlsx, sheet 'calls', row 5: the confidence 'high'"):
        read_turns(path)


def test_missing_columns_are_named(workbook):
    with pytest.raises(MishearError, match="no reference column among 'said', 'heard'"):
        read_turns(workbook(calls=[["said", "heard"], ["a", "b"]]))
