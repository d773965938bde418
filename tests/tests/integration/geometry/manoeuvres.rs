//! What a burn causes is found, however little it shows before and after.

use super::writing::{RADIUS, Segment, Shelf};
use super::{START, after, assert_near, since_start};

const END: f64 = 4000.0;
/// The probe is this far behind Mars, and the edge of the shadow is then this far from its axis.
const BEHIND: f64 = 1e5;
const EDGE: f64 = RADIUS + 1.5;

/// When the Sun's centre is hidden, in seconds.
fn hidden(segment: Segment) -> Vec<[f64; 2]> {
    let sky = Shelf::with_probe(&[segment]).sky().unwrap();
    let [probe, sun, mars] = ["-9", "Sun", "Mars"].map(|name| sky.body(name).unwrap());
    let windows = probe.toward(&sun).hidden_by(&mars).windows(true, START..=after(END)).unwrap();
    windows.into_iter().map(|window| [window.start, window.end].map(since_start)).collect()
}

/// The probe waits 10 km outside the shadow, dips 10 km into it at `middle`, and goes back.
fn dodge(middle: f64) -> impl Fn(f64) -> [f64; 6] {
    move |time| {
        let x = ((time - middle) / 50.0).clamp(-1.0, 1.0);
        let (dip, rate) = ((1.0 - x * x).powi(2), -4.0 * x * (1.0 - x * x) / 50.0);
        [-BEHIND, EDGE + 10.0 - 20.0 * dip, 0.0, 0.0, -20.0 * rate, 0.0]
    }
}

#[test]
fn burns_that_bring_the_probe_back_to_its_old_path_hide_nothing() {
    let half = 50.0 * (1.0 - 0.5_f64.sqrt()).sqrt();
    for middle in (1..12).map(|step| f64::from(step) * 330.0) {
        let found = hidden(Segment::table([0.0, END], 5.0, dodge(middle)));
        let [[start, end]] = found[..] else { panic!("at {middle}, found {found:?}") };
        assert_near(start, middle - half, 0.01);
        assert_near(end, middle + half, 0.01);
    }
}

#[test]
fn they_hide_nothing_between_conics_either() {
    let mut segment = Segment::table([0.0, END], 50.0, dodge(1300.0));
    let mass = segment.numbers.len() - 2;
    (segment.data_type, segment.numbers[mass]) = (5, 1e-9);
    let [[start, end]] = hidden(segment)[..] else { panic!("expected one window") };
    assert_near(start, 1275.0, 0.01);
    assert_near(end, 1325.0, 0.01);
}

#[test]
fn impulses_between_the_records_of_one_segment_hide_nothing() {
    // Each record is a straight line of 20 s. Two of them go in and out at 1 km/s.
    let mut segment = Segment::still(-9, 499, [0.0, END], [0.0; 3]);
    let start = segment.times[0];
    let record = |index: i32| {
        let (height, rise) = match index {
            70 => (0.0, -10.0),
            71 => (0.0, 10.0),
            _ => (10.0, 0.0),
        };
        [start + 20.0 * f64::from(index) + 10.0, 10.0, -BEHIND, 0.0, EDGE + height, rise, 0.0, 0.0]
    };
    segment.numbers = (0..201).flat_map(record).chain([start, 20.0, 8.0, 201.0]).collect();
    let [[start, end]] = hidden(segment)[..] else { panic!("expected one window") };
    assert_near(start, 1410.0, 0.01);
    assert_near(end, 1430.0, 0.01);
}
