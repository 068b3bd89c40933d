"""Excel's workbooks."""

import json
import zipfile

import pytest

KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
HEADER = ["id", "time", "lat", "lon"]


class Markup(str):
    """A cell, as it is written after its name and its place."""


def dated(days):
    return Markup(f's="1"><v>{days}</v>')


def cell(value, place):
    if not isinstance(value, Markup):
        value = f't="inlineStr"><is><t>{value}</t></is>' if isinstance(value, str) else f"><v>{value}</v>"
    return f'<c r="{place}" {value}</c>'


def sheet(rows):
    cells = {n: "".join(cell(v, f"{'ABCDEFG'[i]}{n}") for i, v in enumerate(rows[n]) if v is not None) for n in rows}
    inside = "".join(f'<row r="{n}">{own}</row>' for n, own in cells.items())
    return f"<worksheet><sheetData>{inside}</sheetData></worksheet>"


def members(sheets, style=22, properties="", strings=""):
    """The style of `dated` cells is the number of a built-in format, or else a format's code."""
    targets = [(name, "worksheet", f"worksheets/{name}.xml") for name in sheets]
    targets += [("r1", "styles", "/xl/styles.xml"), ("r2", "sharedStrings", "sharedStrings.xml")]
    links = "".join(f'<Relationship Id="{id}" Type="{KINDS}{kind}" Target="{to}"/>' for id, kind, to in targets)
    names = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    number = style if isinstance(style, int) else 164
    return {
        "[Content_Types].xml": "<Types/>",
        "xl/workbook.xml": f"<x:workbook><x:workbookPr {properties}/>{names}</x:workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/sharedStrings.xml": f"<sst>{strings}</sst>",
        "xl/styles.xml": f"<styleSheet><numFmts><numFmt numFmtId='164' formatCode='{style}'/></numFmts>"
        '<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
        f'<cellXfs><xf numFmtId="0"/><xf numFmtId="{number}"/></cellXfs></styleSheet>',
        **{f"xl/worksheets/{name}.xml": sheet(rows) for name, rows in sheets.items()},
    }


def saved(trajdb, files, name="in.xlsx"):
    with zipfile.ZipFile(trajdb.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for own_name, content in files.items():
            archive.writestr(own_name, content)
    return name


def workbook(trajdb, *rows, **settings):
    return saved(trajdb, members({"a": dict(enumerate(rows, 1))}, **settings))


def stored(trajdb, *arguments):
    trajdb.database.unlink(missing_ok=True)
    trajdb.run("ingest", *arguments)
    return trajdb.rows("export")


NOTES = {1: ["id", "sex"], 2: ["007", "f"]}
FIXES = {
    1: ["Our collars"],
    3: [*HEADER, "weight"],
    4: ["007", dated(45413.375), 48.123456789012344, 16, Markup("><v>70.099999999999994</v>")],
    6: [1234567890123456789, dated(45413.5 + 1 / 86400), "48,25", -16.5],
}


@pytest.mark.parametrize("name", ["in.xlsx", "in.xlsm", "download"])
def test_the_sheet_with_positions_is_read(trajdb, name):
    found = stored(trajdb, saved(trajdb, members({"notes": NOTES, "fixes": FIXES}), name), "--keep=weight")
    assert [row[:4] for row in found] == [
        ["007", "2024-05-01T09:00:00Z", "48.123456789012344", "16"],
        ["1234567890123456789", "2024-05-01T12:00:01Z", "48.25", "-16.5"],
    ]
    trajdb.run("ingest", "--attributes=" + saved(trajdb, members({"notes": NOTES})))
    assert trajdb.sql("SELECT weight, sex FROM trajdb_attribute WHERE id = '007'") == [(70.1, "f")]


def test_several_sheets_need_a_choice(trajdb):
    name = saved(trajdb, members({"a": FIXES, "notes": NOTES, "b": {1: HEADER, 2: ["b", None, 1, 2]}}))
    assert trajdb.error("ingest", name).endswith("choose with --layer among 'a', 'b'")
    assert "no sheet of that name" in trajdb.error("ingest", name, "--layer=c")
    assert "sex" in trajdb.error("ingest", name, "--layer=notes")
    assert stored(trajdb, name, "--layer=b") == [["b", "", "1", "2", "", ""]]


@pytest.mark.parametrize("style", [14, 20, "yyyy\\-mm\\-dd", "[$-409]m/d/yy\\ h:mm\\ AM/PM;@", "DD.MM.YYYY"])
@pytest.mark.parametrize(("properties", "day"), [("", 45413), ('date1904="1"', 43951)])
def test_a_date_keeps_its_time_of_day_under_any_style(trajdb, style, properties, day):
    name = workbook(trajdb, HEADER, ["a", dated(day + 34215.25 / 86400), 1, 2], style=style, properties=properties)
    assert stored(trajdb, name)[0][1] == "2024-05-01T09:30:15.250Z"


def test_a_date_and_a_time_of_day_in_two_columns(trajdb):
    name = workbook(trajdb, ["date", *HEADER], ["2024-05-01", "a", dated(0.75), 1, 2], style="h:mm")
    assert stored(trajdb, name)[0][1] == "2024-05-01T18:00:00Z"


@pytest.mark.parametrize("style", [2, '0.00" days"', "[Red]0.0\\d"])
def test_a_unit_in_a_style_makes_no_date(trajdb, style):
    assert stored(trajdb, workbook(trajdb, HEADER, ["a", None, dated(48.5), 2], style=style))[0][2] == "48.5"


def test_shared_strings_in_runs(trajdb):
    strings = '<si><t/></si><si><r><t>"東京",</t></r><r><t xml:space="preserve"> a_x000D_\nb</t></r>'
    strings += "<rPh><t>トウキョウ</t></rPh></si>"
    name = workbook(trajdb, ["lat", "lon", "text"], [1, 2, Markup('t="s"><v>1</v>')], strings=strings)
    assert stored(trajdb, name) == trajdb.stored('id,lat,lon,text\nin,1,2,"""東京"", a\r\nb"\n')


def test_formulas_give_their_results(trajdb):
    good = ["a", None, Markup("><f>1+1</f><v>2</v>"), 3, Markup('t="str"><f>""</f><v></v>')]
    name = workbook(trajdb, [*HEADER, "text"], good, ["a", None, Markup("><f>1+2</f>"), 3])
    assert "in.xlsx:3: column 'lat': '#UNCALCULATED'" in trajdb.error("ingest", name)
    assert "some formulas have no results" in trajdb.run("ingest", name, "--skip-bad")[1]
    assert trajdb.rows("export") == [["a", "", "2", "3", "", ""]]


def changed(member, old, new):
    files = members({"a": FIXES})
    assert old in files[member]
    return {**files, member: files[member].replace(old, new)}


SHEET = "xl/worksheets/a.xml"
ECHOES = {number: [1, 2, Markup('t="s"><v>0</v>')] for number in range(2, 2000)}
FAULTS = {
    "a bad cell": (lambda: changed(SHEET, "48,25", "x"), "in.xlsx:6: column 'lat'"),
    "rows": (lambda: changed(SHEET, '<row r="6"', '<row r="2"'), "has its rows out of order"),
    "cells": (lambda: changed(SHEET, '"C4"', '"A4"'), "has its cells out of order"),
    "a far cell": (lambda: changed(SHEET, '</row><row r="6"', '<c r="XFD4"><v>1</v></c></row><row r="6"'), "columns"),
    "no such cell": (lambda: changed(SHEET, '"C4"', '"XFE4"'), "has a cell beyond the last column"),
    "a string": (lambda: changed(SHEET, "><v>16<", 't="s"><v>16<'), "lacks the text of a cell"),
    "markup": (lambda: changed(SHEET, "</sheetData></worksheet>", ""), "the workbook is damaged"),
    "a sheet": (lambda: changed("xl/_rels/workbook.xml.rels", "a.xml", "b.xml"), "lacks xl/worksheets/b.xml"),
    "nesting": (lambda: changed(SHEET, "<sheetData>", "<a>" * 200), "100 levels of nesting"),
    "unpacked": (lambda: changed(SHEET, "<sheetData>", f"<a>{' ' * 9999}</a>" * 7000), "200 times its size"),
    "echoes": (
        lambda: members({"a": {1: ["lat", "lon", "x"], **ECHOES}}, strings=f"<si><t>{'x' * 60000}</t></si>"),
        "200 times its size",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named_and_changes_nothing(trajdb, fault):
    make, cause = FAULTS[fault]
    trajdb.ingest("lat,lon\n1,2\n")
    assert cause in trajdb.error("ingest", saved(trajdb, make()))


def test_a_workbook_that_is_cut_short_or_encrypted(trajdb):
    whole = (trajdb.folder / saved(trajdb, members({"a": FIXES}))).read_bytes()
    assert "cut short" in trajdb.error("ingest", trajdb.write("in.xlsx", whole[:-20]), "--skip-bad")
    assert "or is encrypted" in trajdb.error("ingest", trajdb.write("in.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600)))


def test_a_folder_passes_over_a_copy_only_if_its_namesake_has_points(trajdb):
    (trajdb.folder / "in").mkdir()
    trajdb.write("in/a.csv", "id,lat,lon\na,1,2\n")
    trajdb.write("in/a.json", json.dumps([{"id": "a", "lat": 1, "lon": 2}]))
    trajdb.write("in/b.csv", "name,sex\nb,f\n")
    for name in "ab":
        saved(trajdb, members({"a": {1: HEADER, 2: [name, None, 1, 2]}}), f"in/{name}.xlsx")
    said = trajdb.run("ingest", "in")[1]
    assert all(f"skipped in/a.{kind}: it is taken for a copy" in said for kind in ("json", "xlsx"))
    assert [row[0] for row in trajdb.rows("export")] == ["a", "b"]
