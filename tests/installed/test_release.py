"""Programs written against a release keep working. tests/release/README.md explains the files."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

RELEASES = Path(__file__).resolve().parents[1] / "release"
PROGRAMS = sorted(path for path in RELEASES.glob("*/*") if path.suffix in {".c", ".py", ".sh", ".sql"})
INTERFACES = sorted(RELEASES.glob("*/libtrajdb.abi"))

# These structs are laid out in arrays, or allocated by the caller with no `size`, so they can never grow.
FIXED_STRUCTS = {"trajdb_column", "trajdb_error", "trajdb_trajectory"}


def name_of(path):
    return str(path.relative_to(RELEASES))


def extends_json(found, released):
    if isinstance(released, dict) and isinstance(found, dict):
        keys = list(released)
        return list(found)[: len(keys)] == keys and all(extends_json(found[key], released[key]) for key in keys)
    if isinstance(released, list) and isinstance(found, list):
        return len(found) == len(released) and all(map(extends_json, found, released))
    return found == released


def extends(found, released):
    """Whether a line of output is the released line, but for added columns or keys at the end."""
    try:
        return extends_json(json.loads(found), json.loads(released))
    except ValueError:
        return found == released or found.startswith(released + ",")


def test_only_additions_at_the_end_are_allowed():
    assert extends("a,1,new", "a,1") and extends('[{"a": 1, "new": 2}]', '[{"a": 1}]')
    assert not extends("a,12", "a,1") and not extends("new,a,1", "a,1")
    assert not extends('{"new": 2, "a": 1}', '{"a": 1}') and not extends('[{"a": 2}]', '[{"a": 1}]')


@pytest.mark.parametrize("program", PROGRAMS, ids=name_of)
def test_a_program_prints_what_it_did_with_its_release(run, build, program):
    released = program.with_suffix(".out").read_text().splitlines()
    found = run(RELEASES / "play.sh", program, build).splitlines()
    assert [old if extends(new, old) else new for new, old in zip(found, released, strict=False)] == released
    assert len(found) == len(released)


def defined_structs(interface):
    return [struct for struct in interface.iter("class-decl") if struct.get("size-in-bits")]


def breaks(released_xml, current_xml):
    """abidiff's report of what changed, or "". Fields that lie past the released end of a struct are left out first.

    A field that was added in the padding at the end stays in, since an old program leaves garbage there.
    """
    sizes = {one.get("name"): one.get("size-in-bits") for one in defined_structs(ElementTree.fromstring(released_xml))}
    current = ElementTree.fromstring(current_xml)
    for struct in defined_structs(current):
        if struct.get("name") in sizes.keys() - FIXED_STRUCTS:
            size = int(sizes[struct.get("name")])
            for field in struct.findall("data-member"):
                if int(field.get("layout-offset-in-bits")) >= size:
                    struct.remove(field)
            struct.set("size-in-bits", str(min(size, int(struct.get("size-in-bits")))))
    Path("released.abi").write_text(released_xml)
    Path("current.abi").write_text(ElementTree.tostring(current, "unicode").replace('"', "'"))
    done = subprocess.run(["abidiff", "--no-added-syms", "released.abi", "current.abi"], capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout if done.returncode != 0 else ""


@pytest.fixture(scope="module")
def current_xml(run, root, build):
    xml = run(RELEASES / "dump-abi.sh", build / "libtrajdb.so", root / "include")
    assert xml.count("<function-decl") >= xml.count("<elf-symbol "), "abidw found no types for some functions"
    return xml


@pytest.mark.parametrize("interface", INTERFACES, ids=name_of)
def test_the_library_has_the_released_interface(interface, current_xml):
    assert breaks(interface.read_text(), current_xml) == ""


def find_struct(interface, name):
    return next(struct for struct in defined_structs(interface) if struct.get("name") == name)


def swap_two_fields(interface):
    first, second = (field[0] for field in find_struct(interface, "trajdb_ingest_options")[2:4])
    first.attrib, second.attrib = second.attrib, first.attrib


def add_a_field_in_the_padding(interface):
    struct = find_struct(interface, "trajdb_selftest_options")
    added = ElementTree.SubElement(struct, "data-member", {**struct[-1].attrib, "layout-offset-in-bits": "288"})
    ElementTree.SubElement(added, "var-decl", struct[-2][0].attrib, name="added")


def grow_a_fixed_struct(interface):
    find_struct(interface, "trajdb_trajectory").set("size-in-bits", "512")


def renumber_a_status(interface):
    for value in interface.iterfind(".//enumerator[@name='TRAJDB_BUSY']"):
        value.set("value", "60")


def drop_a_parameter(interface):
    function = interface.find(".//function-decl[@name='trajdb_open']")
    function.remove(function[1])


@pytest.mark.parametrize(
    "change", [swap_two_fields, add_a_field_in_the_padding, grow_a_fixed_struct, renumber_a_status, drop_a_parameter]
)
def test_a_break_would_be_noticed(current_xml, change):
    changed = ElementTree.fromstring(current_xml)
    change(changed)
    assert breaks(INTERFACES[0].read_text(), ElementTree.tostring(changed, "unicode")) != ""
