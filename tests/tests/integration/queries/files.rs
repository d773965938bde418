//! What files and summaries make of curves and durations.

use std::fs;

use merlin_core::prelude::*;
use merlin_core::protocol::Linear;
use merlin_runtime::plan::Plan;
use merlin_runtime::{Format, Outputs, ResultsFile, Simulation};

struct Timers;

#[mission_model]
impl Timers {
    fn new(model: &mut Builder) -> Self {
        let held = model.register("held", 90.seconds());
        model.record("moving", held.into_real());
        let speed: Integral = model.integral("speed", -1.0, 0.001).unit("m/s");
        let _: Integral = model.integral("range", 600.0, speed).unit("m");
        Self
    }
}

fn plan() -> Plan {
    Plan::new(Timestamp::UNIX_EPOCH, 1.hours())
}

/// The rows of one resource in the table of profiles, from `start_us` on.
fn rows(resource: &str) -> Vec<Vec<String>> {
    let (plan, folder) = (plan(), tempfile::tempdir().unwrap());
    let path = folder.path().join("run.csv");
    let file = ResultsFile::create(&path, Format::Csv, &plan).unwrap();
    Simulation::new::<Timers>(&plan).unwrap().write(file).unwrap();
    let table = fs::read_to_string(path).unwrap().replace('"', "");
    assert!(table.starts_with("resource,start_time,start_us,duration_us,value,rate,text,unit\n"));
    let own = table.lines().filter(|row| row.starts_with(resource));
    own.map(|row| row.split(',').skip(2).map(Into::into).collect()).collect()
}

#[test]
fn a_table_gives_both_kinds_of_duration_in_microseconds() {
    for resource in ["held", "moving"] {
        assert_eq!(rows(resource), [["0", "3600000000", "90000000.0", "0.0", "", "µs"]]);
    }
    assert_eq!(rows("speed")[0][2..], ["-1.0", "0.001", "", "m/s"]);
}

#[test]
fn a_file_holds_the_chords_that_results_give() {
    let results = Simulation::new::<Timers>(&plan()).unwrap().run().unwrap();
    let chords = results.profile("range").unwrap().typed::<Linear>().unwrap();
    let chord = |row: &Vec<String>| {
        let line = Linear { initial: row[2].parse().unwrap(), rate: row[3].parse().unwrap() };
        (Duration::from_micros(row[0].parse().unwrap()), line)
    };
    assert_eq!(rows("range").iter().map(chord).collect::<Vec<_>>(), chords);
}

#[test]
fn a_summary_gives_true_extremes_and_durations_in_seconds() {
    let mut outputs = Outputs::default();
    outputs.summary = true;
    let streamed = Simulation::new::<Timers>(&plan()).unwrap().stream(outputs).unwrap();
    let summary = streamed.summary.as_ref().unwrap();
    let rows: Vec<Vec<_>> = summary.lines().map(|row| row.split_whitespace().collect()).collect();
    assert!(rows.contains(&vec!["range", "3480", "100", "3480", "m"]), "{summary}");
    assert!(rows.contains(&vec!["held", "90", "90", "90", "s"]), "{summary}");
}
