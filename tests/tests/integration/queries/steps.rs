//! Tables with a row for each step of time.

use std::fs;

use merlin_core::prelude::*;
use merlin_runtime::plan::Plan;
use merlin_runtime::{Format, ResultsFile, Simulation};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// `beats` makes enough segments for many batches, while `range` stays on one curve.
struct Probe;

#[mission_model]
impl Probe {
    fn new(model: &mut Builder) -> Self {
        let speed: Integral = model.integral("speed", -1.0, 0.001);
        let _: Integral = model.integral("range", 600.0, speed);
        let beats = model.counter("beats", 0_i64);
        model.every("heart", 100.milliseconds(), async move || beats.add(1));
        let _: Integral =
            model.integral("work", 0.0, beats.map(|count| (count % 7) as f64).into_real());
        Self
    }
}

/// The table's lines, as written during the run. The results in memory must give the same.
fn lines<M: merlin_core::model::MissionModel>(plan: &Plan, step: Duration) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.csv");
    let file = || ResultsFile::create(&path, Format::Csv, plan).unwrap().with_step(step).unwrap();
    Simulation::new::<M>(plan).unwrap().write(file()).unwrap();
    let streamed = fs::read_to_string(&path).unwrap();
    Simulation::new::<M>(plan).unwrap().run().unwrap().write(file()).unwrap();
    assert!(streamed == fs::read_to_string(&path).unwrap());
    streamed.lines().map(Into::into).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(9), ..Default::default() })]

    #[test]
    fn each_row_holds_what_the_results_do(tenths in 1..400_i64, extra_micros in 0..2_i64) {
        let step = (tenths * 100_000 + extra_micros).microseconds();
        let plan = Plan::new(Timestamp::UNIX_EPOCH, 1200.seconds());
        let results = Simulation::new::<Probe>(&plan).unwrap().run().unwrap();
        let lines = lines::<Probe>(&plan, step);
        prop_assert_eq!(&lines[0], r#""time","time_us","speed","range","beats","work""#);
        prop_assert_eq!(lines.len() as i64 - 2, plan.duration.as_micros() / step.as_micros());
        for (line, row) in lines[1..].iter().zip(0..) {
            let (time, cells) = (step * row, Vec::from_iter(line.split(',')));
            prop_assert_eq!(cells[0].parse::<Timestamp>().unwrap(), results.date(time));
            for (cell, name) in cells[2..].iter().zip(["speed", "range", "beats", "work"]) {
                prop_assert_eq!(cell.parse().ok(), results.real(name).unwrap().at(time));
            }
            let seconds = time.as_secs_f64();
            let range = 600.0 - seconds + 0.0005 * seconds * seconds;
            prop_assert!((cells[3].parse::<f64>().unwrap() - range).abs() < 1e-9);
        }
    }
}

#[test]
fn each_type_has_its_column_and_no_name_comes_twice() {
    struct Kinds;

    #[mission_model]
    impl Kinds {
        fn new(model: &mut Builder) -> Self {
            let held = model.register("time", 90.seconds());
            model.record("moving", held.into_real());
            model.register("open", true);
            model.register("note", "=1+1".to_owned());
            model.register("list", vec![1, 2]);
            Self
        }
    }

    assert_eq!(
        lines::<Kinds>(&Plan::new(Timestamp::UNIX_EPOCH, 1.seconds()), Duration::MAX),
        [
            r#""_time","time_us","time","moving","open","note","list""#,
            r#"1970-01-01T00:00:00.000000Z,0,90000000,90000000.0,true,"'=1+1","[1,2]""#,
        ]
    );
}

#[test]
fn a_number_that_its_column_cannot_hold_is_an_error() {
    struct Huge;

    #[mission_model]
    impl Huge {
        fn new(model: &mut Builder) -> Self {
            model.register("mask", u64::MAX);
            Self
        }
    }

    let (plan, folder) = (Plan::default(), tempfile::tempdir().unwrap());
    let file = ResultsFile::create(folder.path().join("run.csv"), Format::Csv, &plan).unwrap();
    let written = Simulation::new::<Huge>(&plan).unwrap().write(file.with_step(1.hours()).unwrap());
    assert!(written.unwrap_err().to_string().contains("`mask` holds 18446744073709551615"));
}
