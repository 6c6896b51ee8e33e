import pytest

from inspector.core.errors import Invalid
from inspector.lots.lists import as_typed, names_in, read_typed
from inspector.models.entries import NewLot
from inspector.rules.site.lots import as_ranges

USUAL = NewLot(name="1")


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("1-3, 15; 20\u201321", "1 2 3 15 20 21"),
        ("Lots A1-A3\nB9 to 10", "A1 A2 A3 B9 B10"),
        ("08-10, 2-B, 12A", "08 09 10 2-B 12A"),
        ('"2-14", #7', "2-14 7"),
        ("1 through 2, del 3 al 4, 5..6", "1 2 3 4 5 6"),
    ],
)
def test_ranges(typed, names):
    assert [lot.name for lot in read_typed(typed, USUAL)] == names.split()


@pytest.mark.parametrize(
    "typed",
    [
        "Status\tLot #\tBuilder\nactive\t2-14\tAcme\n\tLot 3\t",
        "2-14\tAcme\tActive\n3",
        "2-14,Activo,Acme\n3,,",
        "```\nLot,Builder,State\n2-14,Acme,Active\n3,,\n```",
        "Lot,Builder,State\n2-14,Acme,Active\nLot,Builder,State\n3,N/A,-\nTotal: 2,,",
    ],
)
def test_pasted_columns(typed):
    read = [(lot.name, lot.state, lot.builder) for lot in read_typed(typed, USUAL)]
    assert read == [("2-14", "active", "Acme"), ("3", "not_started", None)]


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("1-999999999", "at most 1,000"),
        ("1-600, 701-1400", "at most 1,000"),
        ("60-1", "not a range"),
        ("A1-B4", "not a range"),
        ("1 2 3", "not a range"),
        ("1-12 15", "not a range"),
        ("1A-5A", "not a range"),
        (" , ", "Give the lots"),
        ("Lot\tState\n1\tbuilt", "Line 2: “built” is not one of"),
        ("Lot\tState\n1\tActive\nSource: county plat", "Line 3 looks like a note"),
    ],
)
def test_a_bad_list_names_its_fault(typed, why):
    with pytest.raises(Invalid, match=why):
        read_typed(typed, USUAL)


def test_a_ditto_mark_repeats_the_builder_above():
    lots = read_typed("Lot\tBuilder\n1\tAcme\n2\t\u201d\n3\tditto", USUAL)
    assert [lot.builder for lot in lots] == ["Acme"] * 3


def test_names_are_shortened_to_ranges():
    assert as_ranges(["1", "2", "3", "5", "6", "A08", "A09", "A10"]) == "1-3, 5, 6, A08-A10"


def test_a_buyers_list_reads_back_as_it_was_sold():
    names = ["1", "2", "3", "2-14", "4 7", "Outlot 2", "12A"]
    assert list(names_in(as_typed(names))) == names
