//! Lists of events in CSV files.

use merlin_core::activity::Failure;
use merlin_core::prelude::*;
use merlin_runtime::Simulation;
use proptest::prelude::*;

use super::{
    Folder, Site, WEATHER, assert_fails, at, declare, declare_csv_passes, declare_weather, plan,
    run, values,
};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: proptest::test_runner::RngSeed::Fixed(15),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn overlapping_events_are_each_served_once_wherever_a_run_is_saved(
        passes in prop::collection::vec((0..12_i64, 0..6_i64), 0..12),
        save in 1..12_i64,
    ) {
        let folder = Folder::new();
        let state = folder.0.path().join("state");
        declare_csv_passes(&folder, &passes);
        let first = Simulation::new::<Site>(&plan(0, save)).unwrap().save(&state).run().unwrap();
        // The next file drops what is over, and lists the rest in another order.
        let rest = passes.iter().rev().filter(|(start, hours)| start + hours >= save);
        declare_csv_passes(&folder, &rest.copied().collect::<Vec<_>>());
        let second = Simulation::new::<Site>(&plan(save, 12)).unwrap().resume(&state).run().unwrap();

        for hour in 0..=12 {
            let results = if hour < save { &first } else { &second };
            let started = || passes.iter().filter(|(start, _)| *start <= hour);
            let lasting = started().filter(|(start, hours)| hour < start + hours).count();
            let instants = started().filter(|pass| **pass == (hour, 0)).count();
            let value = |name| results.value::<f64>(name, hour.hours()).unwrap() as usize;
            prop_assert_eq!(
                ["passes", "rate", "load", "served"].map(value),
                [lasting + instants, lasting + instants, lasting, started().count()]
            );
        }
    }
}

#[test]
fn constraints_see_the_events_of_the_run() {
    let folder = Folder::new();
    declare_csv_passes(&folder, &[(1, 2), (4, 2), (5, 2), (20, 1)]);
    let results = run(2, 10).unwrap();
    assert_eq!(values::<f64, _>(&results, "load", [0, 1]), [1.0, 0.0]);
    let check = results.check();
    let broken =
        check.findings()[0].violations.iter().map(|it| (it.window.start(), it.window.end()));
    assert_eq!(broken.collect::<Vec<_>>(), [(0.hours(), 1.hours()), (2.hours(), 5.hours())]);
    let counted = &check.findings()[1];
    assert!(counted.error.is_none() && counted.violations.is_empty(), "{check}");

    let late = run(15, 16).unwrap();
    let unchecked = late.check().findings()[1].error.clone().unwrap();
    assert!(unchecked.contains("passes.csv: it covers"), "{unchecked}");
}

#[test]
fn a_sloppy_file_is_refused_by_line() {
    let folder = Folder::new();
    let (covers, row) = ("covers,2031-03-04,2031-03-05\n", "2031-03-04 01:00,2031-03-04 02:00");
    let path = folder.0.path().join("passes.csv");
    declare(move |model| Ok(model.csv_events::<()>("passes", &path).map(drop)?));
    for (text, expected) in [
        (format!("{covers}{row}\nstart,end\n{row}"), ":2: this row looks like data"),
        (format!("{covers}start,end\n2032-03-04,2032-03-05"), ":3: it lies outside"),
        (
            format!("{covers}start,end,duration\n{row},2h"),
            ":3: it ends at 2031-03-04T02:00:00Z, but",
        ),
        (format!("covers:,2031-03-04,2031-03-05\nstart,end\n{row}"), ":1: if this row gives"),
        (format!("cvoers,2031-03-04,2031-03-05\nstart,end\n{row}"), ":1: if this row gives"),
        (format!("# Covers 2031-03-04 to 2031-03-05\nstart,end\n{row}"), ":1: if this row gives"),
        (format!("{covers}{covers}start,end\n{row}"), ":2: there is more than one"),
    ] {
        folder.write("passes.csv", text);
        assert_fails(1, 2, expected);
    }
    folder.write("passes.csv", format!("Made,2031-03-01\n{covers}start,end,duration\n{row},1h"));
    assert_eq!(run(0, 8).unwrap().value("passes", 1.hours()), Ok(1));

    declare_weather(folder.write("weather.csv", format!("2031-03-03,0,Clear,,,x\n{WEATHER}")));
    assert_fails(0, 8, ":1: this row looks like data");
    folder.write("weather.csv", format!("{covers}{WEATHER}"));
    assert_fails(0, 8, ":1: a series covers the time from its first row");
}

#[test]
fn a_task_waits_for_events_and_cannot_look_beyond_the_file() {
    let folder = Folder::new();
    let path =
        folder.write("passes.csv", format!("start,end\n{},{}\n{},{}", at(0), at(2), at(5), at(9)));
    declare(move |model| {
        let passes = model.csv_events::<()>("passes", &path)?;
        model.background("look", async move || -> Result<(), Failure> {
            assert_eq!((passes.current()[0].end, passes.upcoming()?.start), (at(2), at(5)));
            wait_until(passes.starting()).await;
            assert_eq!(date(), at(5));
            passes.upcoming()?;
            Ok(())
        });
        Ok(())
    });
    assert_fails(1, 8, "is needed for an event after 2031-03-04T05:00:00Z");
    assert_fails(-1, 8, "`covers,FIRST DATE,LAST DATE`");
}
