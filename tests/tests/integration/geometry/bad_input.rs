//! A bad kernel is an error that names its cause, and is never "no events".

use merlin_geometry::{GeometryError, Sky};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::writing::{CONSTANTS, Segment, Shelf, spk};
use super::{START, after};

fn orbit(seconds: [f64; 2]) -> Segment {
    Segment::circle(seconds, 4000.0, 1e-3, 0.0, 0.0)
}

/// How often the probe's shadow changes between two times.
fn search(shelf: &Shelf, seconds: [f64; 2]) -> Result<usize, GeometryError> {
    let sky = shelf.sky()?;
    let eclipse = sky.body("-9")?.toward(&sky.body("Sun")?).eclipsed_by(&sky.body("Mars")?);
    Ok(eclipse.changes(after(seconds[0])..=after(seconds[1]))?.len() - 1)
}

#[track_caller]
fn assert_says<T>(outcome: Result<T, GeometryError>, parts: &[&str]) {
    let error = outcome.err().expect("it should fail").to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "expected {parts:?} in: {error}");
}

#[test]
fn a_binary_kernel_that_cannot_be_read_says_why() {
    let sound = spk(&[orbit([0.0, 600.0])]);
    let changed = |place: usize, bytes: &[u8]| {
        [&sound[..place], bytes, &sound[place + bytes.len()..]].concat()
    };
    let cases = [
        (sound[..sound.len() - 8].to_vec(), "cut short"),
        (sound[..1500].to_vec(), "cut short"),
        (sound[..20].to_vec(), "cut short"),
        (changed(8, &[0, 0, 0, 2, 0, 0, 0, 6]), "big-endian"),
        (changed(0, b"DAF/CK  "), "DAF/CK kernel"),
        (changed(0, b"DAFETF NAIF DAF ENCODED"), "transfer format"),
        (changed(699, b"FTPSTR:\n:\n:\n:"), "text mode"),
        (changed(1024, &2.0_f64.to_le_bytes()), "damaged"),
        (b"<html>Not found</html>".to_vec(), "neither a binary kernel nor a text kernel"),
        (Vec::new(), "neither"),
    ];
    for (bytes, cause) in cases {
        assert_says(Shelf::new().with("probe.bsp", bytes).sky(), &["probe.bsp: ", cause]);
    }
}

#[test]
fn a_segment_that_cannot_be_used_is_not_passed_over_for_an_earlier_one() {
    let short = || orbit([600.0, 1200.0]);
    let mut not_finite = short();
    not_finite.numbers[0] = f64::NAN;
    let cases = [
        (Segment { data_type: 10, ..short() }, "SPK type 10"),
        (Segment { frame: 4242, ..short() }, "frame 4242 is not defined"),
        (Segment { numbers: vec![1.0, 2.5], ..short() }, "damaged"),
        (Segment { numbers: orbit([600.0, 900.0]).numbers, ..short() }, "damaged"),
        (not_finite, "damaged"),
    ];
    for (segment, cause) in cases {
        let shelf = Shelf::with_probe(&[orbit([0.0, 6000.0]), segment]);
        let parts = [
            "probe.bsp",
            "ANN'S PROBE (-9)",
            "from 2031-03-04T00:10:00Z to 2031-03-04T00:20:00Z",
            cause,
        ];
        assert_says(search(&shelf, [0.0, 6000.0]), &parts);
    }
}

#[test]
fn a_search_reaches_the_very_ends_of_the_coverage_and_no_further() {
    let shelf = Shelf::with_probe(&[orbit([600.0, 7200.0]), orbit([7260.0, 9000.0])]);
    assert_eq!(search(&shelf, [600.0, 7200.0]).unwrap(), 6);
    assert_eq!(search(&shelf, [7260.0, 9000.0]).unwrap(), 0);
    let stretches = ["from 2031-03-04T00:10:00Z to 2031-03-04T02:00:00Z (", "probe.bsp", "(-9)"];
    for seconds in [[599.999, 1000.0], [1000.0, 7200.001], [1000.0, 8000.0]] {
        assert_says(search(&shelf, seconds), &stretches);
    }
    assert_says(search(&shelf, [2000.0, 1000.0]), &["cannot end"]);
}

#[test]
fn what_is_missing_is_named() {
    let mut shelf = Shelf::with_probe(&[orbit([0.0, 600.0])]);
    let sky = shelf.sky().unwrap();
    assert_says(sky.body("Vulcan"), &["`Vulcan`", "probe.bsp"]);
    assert_says(sky.body("MRO"), &["MRO (-74)", "probe.bsp"]);
    assert_says(sky.rotation("ITRF93", START), &["orientation of ITRF93", "probe.bsp"]);
    shelf.paths.remove(0);
    assert_says(search(&shelf, [0.0, 600.0]), &["size of SUN (10)", "BODY10_RADII"]);

    let meta = shelf.write("all.tm", "\\begindata\nKERNELS_TO_LOAD = ('planets.bsp' 'gone.bsp')");
    assert_says(Sky::read(&[meta]), &["gone.bsp: No such file", "listed in", "all.tm"]);
    let meta = shelf.write("all.tm", "\\begindata\nKERNELS_TO_LOAD = 'all.tm'");
    assert_says(Sky::read(&[meta]), &["is a meta-kernel too"]);
    let circle = [
        Segment::still(-9, -8, [0.0, 9.0], [1.0; 3]),
        Segment::still(-8, -9, [0.0, 9.0], [1.0; 3]),
    ];
    assert_says(Shelf::with_probe(&circle).probe_at(1.0), &["by way of itself"]);
}

#[test]
fn a_mistake_in_a_text_kernel_is_given_with_its_line() {
    let cases = [
        ("A = ( 1 2", ":3: the values of A never end"),
        ("A = ( 1 2\nB = ( 3 )", ":4: in A, `B` is neither"),
        ("A = 'open", ":3: in A, a quote is not closed"),
        ("A = ( 1 ) B = 2", ":3: another assignment"),
        ("A = NaN", ":3: in A, `NaN`"),
        ("A = ()", ":3: A has no values"),
        ("A remark", ":3: expected `NAME = VALUE`"),
        ("BODY499_RADII = ( 3000,5 3000,5 2900 )", ":3: BODY499_RADII must be 3 numbers"),
        ("BODY499_RADII = ( 1 0 1 )", ":3: BODY499_RADII must be above zero"),
        ("DELTET/DELTA_AT = ( 10 @soon )", ":3: DELTET/DELTA_AT must be pairs"),
    ];
    for (text, cause) in cases {
        let shelf = Shelf::with_probe(&[orbit([0.0, 600.0])])
            .with("bad.tpc", format!("KPL/PCK\n\\begindata\n{text}"));
        assert_says(search(&shelf, [0.0, 600.0]), &[&format!("bad.tpc{cause}")]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_numbers_in_any_type_give_a_position_or_an_error_that_names_the_file(
        data_type in 0..23,
        numbers in prop::collection::vec(prop_oneof![8 => (0..9).prop_map(f64::from), 1 => any::<f64>()], 1..90),
    ) {
        let segment = Segment { data_type, numbers, ..orbit([0.0, 60.0]) };
        if let Err(error) = Shelf::with_probe(&[segment]).probe_at(30.0) {
            prop_assert!(error.to_string().contains("probe.bsp"), "{error}");
        }
    }

    #[test]
    fn a_text_kernel_with_any_slip_is_read_or_refused_by_name(place in 0..CONSTANTS.len(), slip in "[()=+',@\\\\\n aé1.]{0,3}") {
        let text = [&CONSTANTS[..place], &slip, &CONSTANTS[place + 1..]].concat();
        if let Err(error) = Shelf::new().with("slip.tpc", text).sky() {
            prop_assert!(error.to_string().contains("slip.tpc"), "{error}");
        }
    }
}
