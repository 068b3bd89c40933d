"""TCX and KML."""

import pytest

T1, T2, T3 = (f"2024-05-01T09:0{n}:00Z" for n in (1, 2, 3))


def stored(trajdb, name, content, *options):
    trajdb.ingest(content, *options, name=name)
    return [" ".join(row[:4]) for row in trajdb.rows("export")]


# ---- TCX ----


def place(lat, lon):
    return f"<LatitudeDegrees>{lat}</LatitudeDegrees><LongitudeDegrees>\n{lon}\n</LongitudeDegrees>"


def trackpoint(time, *position):
    where = f"<Position>{place(*position)}</Position>" if position else ""
    return f"<Trackpoint><Time>{time}</Time>{where}<Extensions><x:Time>soon</x:Time></Extensions></Trackpoint>\n"


def tcx(*lines):
    return (
        f'  <?xml version="1.0"?><TrainingCenterDatabase xmlns="urn:garmin">{"".join(lines)}</TrainingCenterDatabase>'
    )


RIDE = f"""<Activities><Activity><Id>{T1}</Id><Lap><Track>{trackpoint(T1, 1, 2)}{trackpoint(T2)}</Track></Lap>
    <Lap><Track>{trackpoint(T3, 3, 4)}</Track></Lap></Activity></Activities>"""
COURSE = f"""<Courses><Course><Lap><BeginPosition>{place(9, 9)}</BeginPosition></Lap>
    <Track>{trackpoint(T1, 5, 6)}</Track>
    <CoursePoint><Time>{T2}</Time><Position>{place(8, 8)}</Position></CoursePoint></Course></Courses>"""


def test_an_activitys_laps_are_one_trajectory(trajdb):
    assert stored(trajdb, "a.tcx", tcx(RIDE)) == [f"a {T1} 1 2", f"a {T3} 3 4"]
    assert "skipped 1 row with no fix" in trajdb.run("ingest", "a.tcx")[1]


def test_a_course_has_only_its_track_and_the_root_decides_the_format(trajdb):
    assert stored(trajdb, "a.xml", tcx(RIDE, COURSE)) == [f"a#1 {T1} 1 2", f"a#1 {T3} 3 4", f"a#2 {T1} 5 6"]


# ---- KML ----


def kml(*placemarks):
    inside = "\n".join(f"<Placemark><name>x</name>{one}</Placemark>" for one in placemarks)
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder>{inside}</Folder></Document></kml>'


def line(coordinates):
    return f"<LineString><tessellate>1</tessellate><coordinates>{coordinates}</coordinates></LineString>"


def track(times, positions):
    inside = "".join(f"<when>{time}</when>" for time in times) + "".join(
        f"<gx:coord>{one}</gx:coord>" for one in positions
    )
    return f"<gx:Track>{inside}<ExtendedData><gx:value>7</gx:value></ExtendedData></gx:Track>"


def point(time, coordinates):
    return f"<Point><coordinates>{coordinates}</coordinates></Point><TimeStamp><when>{time}</when></TimeStamp>"


@pytest.mark.parametrize(
    "coordinates",
    ["2,1 4,3", "\n\t2,1,150\n\t4,3,-2\n", "2, 1, 150 4, 3, 0", "2 , 1  4 , 3", "2,1, 4,3,", "<![CDATA[2e0,1 4,+3]]>"],
)
def test_the_ways_of_writing_coordinates(trajdb, coordinates):
    assert stored(trajdb, "a.kml", kml(line(coordinates))) == ["a  1 2", "a  3 4"]


def test_a_placemarks_tracks_are_joined_and_win_over_its_other_shapes(trajdb):
    tracks = f"<gx:MultiTrack>{track([T1, T2], ['2 1 0', ''])}{track([T3], ['4 3 0'])}</gx:MultiTrack>"
    pin = "<Point><coordinates>5,5</coordinates></Point>"
    shapes = f"<MultiGeometry>{line('9,9 8,8')}{tracks}{line('7,7 6,6')}{pin}</MultiGeometry>"
    assert stored(trajdb, "a.kml", kml(shapes)) == [f"a {T1} 1 2", f"a {T3} 3 4"]


def test_a_line_that_draws_the_track_before_it_is_left_out(trajdb):
    content = kml(track([T1, T2], ["2 1 0", "4 3 0"]), point(T1, "2,1"), line("2,1,0 4,3,0"), line("2,1"))
    assert stored(trajdb, "a.kml", content) == [f"a#1 {T1} 1 2", f"a#1 {T2} 3 4", "a#2  1 2"]


def test_each_line_is_a_trajectory_and_points_and_areas_are_not(trajdb):
    ring = "<LinearRing><coordinates>0,0 1,1 0,1</coordinates></LinearRing>"
    area = f"<Polygon><outerBoundaryIs>{ring}</outerBoundaryIs></Polygon>"
    content = kml(
        point(T1, "9,9"), f"<MultiGeometry>{line('2,1')}{line('4,3')}</MultiGeometry>", area, track([], ["6 5"])
    )
    assert stored(trajdb, "a.kml", content) == ["a#1  1 2", "a#1  3 4", "a#2  5 6"]
    assert "placemarks of one point are ignored" in trajdb.run("ingest", "a.kml")[1]


def test_timed_points_alone_are_one_trajectory(trajdb):
    view = f"<LookAt><gx:TimeStamp><when>{T3}</when></gx:TimeStamp></LookAt>"
    content = kml(point(T2, "4,3,0"), "<Point><coordinates>9,9</coordinates></Point>", view + point(T1, "2,1"))
    assert stored(trajdb, "a.kml", content) == [f"a {T1} 1 2", f"a {T2} 3 4"]


# ---- Faults ----


@pytest.mark.parametrize(
    ("name", "content", "cause", "saved"),
    [
        ("a.tcx", tcx(RIDE)[:-120], "the TCX is cut short", 1),
        ("a.tcx", tcx(RIDE.replace(">3<", ">93<")), "a.tcx:6: latitude 93", 1),
        ("a.tcx", tcx(RIDE.replace(T3, "noon")), "'noon'", 1),
        ("a.kml", kml(line("2,1 4,3"), line("6,5"))[:-70], "the KML is cut short", 2),
        ("a.kml", kml(line("2,1 4 6,5")), "a.kml:1: ", 2),
        ("a.kml", kml(line("2,1"), track([T1], ["2 1", "4 3"])), "a.kml:2: the track has 1 times, but 2 positions", 1),
    ],
    ids=range(6),
)
def test_a_fault_is_refused_or_skipped(trajdb, name, content, cause, saved):
    assert cause in trajdb.error("ingest", trajdb.write(name, content))
    assert len(stored(trajdb, name, content, "--skip-bad")) == saved


def test_an_endless_value_is_refused(trajdb):
    assert "past the limit of 64 KiB" in trajdb.error(
        "ingest", trajdb.write("a.tcx", tcx(RIDE.replace(T3, "1" * 70000)))
    )
