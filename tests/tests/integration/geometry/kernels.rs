//! What kernels say.

use std::f64::consts::FRAC_PI_2;

use merlin_geometry::Sky;

use super::writing::{CONSTANTS, REACH, Segment, Shelf, binary_pck, planets, spk};
use super::{START, after, assert_near};

const DAY: [f64; 2] = [0.0, 86_400.0];

fn at_x(seconds: [f64; 2], x: f64) -> Segment {
    Segment::still(-9, 499, seconds, [x, 0.0, 0.0])
}

#[track_caller]
fn assert_at(found: [f64; 3], expected: [f64; 3]) {
    (0..3).for_each(|axis| assert_near(found[axis], expected[axis], 1e-6));
}

#[test]
fn a_later_segment_and_a_later_file_win() {
    let mut segments = vec![at_x([100.0, 200.0], 1.0); 30];
    segments.extend([at_x(DAY, 2.0), at_x([1000.0, 3000.0], 3.0)]);
    let shelf =
        Shelf::with_probe(&segments).with("update.bsp", spk(&[at_x([2000.0, 4000.0], 4.0)]));
    let found =
        [150.0, 999.0, 1000.0, 2500.0, 4000.0, 4001.0].map(|it| shelf.probe_at(it).unwrap()[0]);
    assert_eq!(found, [2.0, 2.0, 3.0, 4.0, 4.0, 2.0]);
}

#[test]
fn a_probe_may_change_its_center() {
    let cruise = Segment::still(-9, 10, [100.0, 200.0], [-1e8, 5.0, 0.0]);
    let shelf = Shelf::with_probe(&[at_x(DAY, 4000.0), cruise]);
    assert_at(shelf.probe_at(50.0).unwrap(), [4000.0, 0.0, 0.0]);
    assert_at(shelf.probe_at(150.0).unwrap(), [1e8, 5.0, 0.0]);
}

#[test]
fn a_segment_is_in_its_own_frame() {
    let in_frame = |frame| [Segment { frame, ..Segment::still(-9, 499, DAY, [0.0, 1000.0, 0.0]) }];
    let tilt = (84_381.448_f64 / 3600.0).to_radians();
    let ecliptic = Shelf::with_probe(&in_frame(17)).probe_at(0.0).unwrap();
    assert_at(ecliptic, [0.0, 1000.0 * tilt.cos(), 1000.0 * tilt.sin()]);
    assert_at(Shelf::with_probe(&in_frame(10_014)).probe_at(0.0).unwrap(), [-1000.0, 0.0, 0.0]);

    // ITRF93 has made a quarter turn by noon.
    let turning = Segment::line(3000, 0, DAY, [0.0, 0.0, FRAC_PI_2], [0.0, 0.0, 1e-4]);
    let shelf = Shelf::with_probe(&in_frame(13_000)).with("earth.bpc", binary_pck(&[turning]));
    let sky = shelf.sky().unwrap();
    let state =
        sky.body("Mars").unwrap().toward(&sky.body("-9").unwrap()).state(after(43_200.0)).unwrap();
    assert_at(state.position, [-1000.0, 0.0, 0.0]);
    assert_at(state.velocity, [0.0, -0.1, 0.0]);
}

#[test]
fn an_orientation_may_be_given_by_its_rates() {
    // Type 20, in units of 2 radians and 1000 s. Each of two records lasts a day, and has for each
    // angle two coefficients of its rate, and then its value in the middle.
    let mut turning = Segment::still(3000, 0, [0.0, 172_800.0], [0.0; 3]);
    let record = |middle: f64| [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.01, 0.002, middle];
    let days = turning.times[0] / 86_400.0;
    let trailer = [2.0, 1000.0, 2_451_545.0 + days.floor(), days.fract(), 1.0, 9.0, 2.0];
    turning.numbers = [&record(0.1)[..], &record(0.964), &trailer].concat();
    turning.data_type = 20;
    let probe = Segment::still(-9, 499, [0.0, 172_800.0], [1000.0, 0.0, 0.0]);
    let shelf = Shelf::with_probe(&[Segment { frame: 13_000, ..probe }]);
    let sky = shelf.with("earth.bpc", binary_pck(&[turning])).sky().unwrap();
    let sight = sky.body("Mars").unwrap().toward(&sky.body("-9").unwrap());
    for (seconds, middle, x) in [(21_600.0, 0.1, -0.5_f64), (162_000.0, 0.964, 0.75)] {
        let angle = 2.0 * (middle + 43.2 * (0.01 * x + 0.001 * x * x));
        let (speed, (sin, cos)) = (2.0 * (0.01 + 0.002 * x), angle.sin_cos());
        let state = sight.state(after(seconds)).unwrap();
        assert_near(state.position[0], 1000.0 * cos, 1e-2);
        assert_near(state.position[1], 1000.0 * sin, 1e-2);
        assert_near(state.velocity[1], speed * cos, 1e-6);
    }
}

#[test]
fn each_form_of_a_station_frame_gives_the_same_horizon() {
    // The station is on the equator, on the x axis. So north is z, west is -y and up is x.
    let forms = [
        "SPEC = 'ANGLES'\nTKFRAME_7_UNITS = 'DEGREES'\nTKFRAME_7_AXES = (3, 2, 3)\nTKFRAME_7_ANGLES = (0, -90, 180)",
        "SPEC = 'MATRIX'\nTKFRAME_7_MATRIX = (0 0 1  0 -1 0  1 0 0)",
        "SPEC = 'QUATERNION'\nTKFRAME_7_Q = (0 0.70710678 0 0.70710678)",
    ];
    for form in forms {
        let frames = format!(
            "\\begindata\nFRAME_DSS-14_TOPO = 7\nFRAME_7_NAME = 'DSS-14_TOPO'\nFRAME_7_CLASS = 4
             FRAME_7_CLASS_ID = 7\nTKFRAME_7_RELATIVE = 'J2000'\nTKFRAME_7_{form}"
        );
        let station = Segment::still(399_014, 499, DAY, [3000.0, 0.0, 0.0]);
        let probe = Segment::still(-9, 399_014, DAY, [5.0, 3.0, 4.0]);
        let sky = Shelf::with_probe(&[station, probe]).with("stations.tf", frames).sky().unwrap();
        let sight = sky.body("dss-14").unwrap().toward(&sky.body("ANN'S  PROBE").unwrap());
        assert_near(sight.elevation().at(START).unwrap(), 45.0, 1e-6);
        assert_near(sight.azimuth().at(START).unwrap(), 0.75_f64.atan().to_degrees(), 1e-6);
    }
}

#[test]
fn a_meta_kernel_lists_files_from_its_own_folder() {
    let mut shelf = Shelf::new();
    shelf.write("set/spk/a long name.bsp", spk(&[at_x(DAY, 4000.0)]));
    let meta = "\\begindata\nPATH_VALUES = ('..', 'sp+' 'k')\nPATH_SYMBOLS = ('UP', 'UPDATES')
        KERNELS_TO_LOAD = '$UP/planets.bsp'\nKERNELS_TO_LOAD += ('$UPDATES/a long +'\n'name.bsp')";
    shelf.paths = vec![shelf.write("set/all.tm", meta)];
    assert_at(shelf.probe_at(0.0).unwrap(), [4000.0, 0.0, 0.0]);
}

#[test]
fn a_text_kernel_reads_the_same_however_it_was_saved() {
    let wide = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 6] = [
        CONSTANTS.replace('\n', "\r\n").into(),
        CONSTANTS.replace('\n', "\r").into(),
        CONSTANTS.replace("KPL/PCK\n", "\u{feff}").replace(" = ", "\t=").into(),
        CONSTANTS.replace("\n\\begintext\nThe end.\n", "").into(),
        [b"Caf\xe9\n", CONSTANTS.as_bytes()].concat(),
        wide(format!("\u{feff}{CONSTANTS}")),
    ];
    for variant in variants {
        let shelf = Shelf::with_probe(&[at_x(DAY, 4000.0)]);
        shelf.write("constants.tpc", variant);
        let sky = shelf.sky().unwrap();
        let overflight = sky.body("Ann's probe").unwrap().over(&sky.body("Mars").unwrap());
        assert_near(overflight.altitude().at(START).unwrap(), 1000.0, 1e-9);
        assert_near(overflight.longitude().at(START).unwrap(), -90.0, 1e-9);
    }
}

#[test]
fn a_later_text_kernel_replaces_or_extends_a_variable() {
    let update = "\\begindata\nBODY499_RADII = 2000\nBODY499_RADII += 2000\nNAIF_BODY_NAME += 'B'\nNAIF_BODY_CODE += -9";
    let shelf = Shelf::with_probe(&[at_x(DAY, 4000.0)]).with("update.tpc", update);
    let sky = shelf.with("more.tpc", "\\begindata\nBODY499_RADII+=1500").sky().unwrap();
    for name in ["B", "Ann's probe"] {
        let altitude = sky.body(name).unwrap().over(&sky.body("Mars").unwrap()).altitude();
        assert_near(altitude.at(START).unwrap(), 2000.0, 1e-9);
    }
}

#[test]
fn leap_seconds_come_from_a_kernel_if_there_is_one() {
    let standard = Sky::approximate();
    let time = |sky: &Sky, date: &str| sky.ephemeris_time(date.parse().unwrap());
    assert_near(time(&standard, "2000-01-01T11:58:55.816Z"), 0.0, 1e-4);
    assert_near(
        time(&standard, "2017-01-01T00:00:00Z") - time(&standard, "2016-12-31T23:59:59Z"),
        2.0,
        1e-6,
    );

    let leaps = "\\begindata\nDELTET/DELTA_T_A = 32.184\nDELTET/K = 1.657D-3\nDELTET/EB = 1.671D-2
        DELTET/M = (6.239996D0 1.99096871D-7)\nDELTET/DELTA_AT = (37, @2017-JAN-1\n38, @2030-JUL-1)";
    let sky = Shelf::new().with("leaps.tls", leaps).sky().unwrap();
    for (date, lead) in [("2030-06-30T23:59:59Z", 0.0), ("2030-07-01T00:00:00Z", 1.0)] {
        assert_near(time(&sky, date) - time(&standard, date), lead, 1e-6);
    }
}

#[test]
fn light_time_and_aberration_follow_from_the_velocities() {
    const LIGHT: f64 = 299_792.458;
    let mut segments = planets();
    segments.push(Segment::line(-9, 0, [-REACH, REACH], [1e8, 0.0, 0.0], [30.0, 0.0, 0.0]));
    let sky = Shelf::with_probe(&segments).sky().unwrap();
    let [mars, probe, earth] = ["Mars", "-9", "Earth"].map(|name| sky.body(name).unwrap());
    let (received, sent) = (mars.receiving_from(&probe), mars.sending_to(&probe));
    assert_near(received.light_time().at(START).unwrap(), 1e8 / (LIGHT + 30.0), 1e-7);
    assert_near(sent.light_time().at(START).unwrap(), 1e8 / (LIGHT - 30.0), 1e-7);
    assert_near(received.range_rate().at(START).unwrap(), 30.0 / (1.0 + 30.0 / LIGHT), 1e-9);

    let shift = (30.0 / LIGHT * 0.5_f64.sqrt()).asin().to_degrees();
    let direction =
        |sight: merlin_geometry::Sight| sight.apparent().right_ascension().at(START).unwrap();
    assert_near(direction(probe.receiving_from(&earth)), 135.0 - shift, 1e-8);
    assert_near(direction(probe.sending_to(&earth)), 135.0 + shift, 1e-8);
}
