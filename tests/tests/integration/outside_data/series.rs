//! Values that are keyed by date, wherever a run starts or resumes.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::Simulation;

use super::{
    Folder, Site, Sky, WEATHER, assert_fails, at, declare, declare_weather, plan, run, values,
};

#[test]
fn a_series_is_keyed_by_date_and_covers_its_first_row_to_its_last() {
    let folder = Folder::new();
    declare_weather(folder.write("weather.csv", WEATHER));
    let (whole, late) = (run(0, 8).unwrap(), run(3, 8).unwrap());
    assert_eq!(values::<f64, _>(&whole, "flux", [3, 4, 8]), [30.0, 40.0, 20.0]);
    assert_eq!(values::<f64, _>(&late, "flux", [0, 1, 5]), [30.0, 40.0, 20.0]);
    assert_eq!(values::<Sky, _>(&late, "sky", [0, 1]), [Sky::Clear, Sky::Dusty]);
    assert_eq!(values::<Option<f64>, _>(&whole, "wind", [0, 4]), [None, Some(3.5)]);

    let covers =
        "weather.csv: it covers 2031-03-04T00:00:00Z to 2031-03-04T08:00:00Z, and is needed";
    assert_fails(0, 9, &format!("{covers} at 2031-03-04T08:00:00.000001Z"));
    assert_fails(-1, 8, &format!("{covers} at 2031-03-03T23:00:00Z"));
    assert!(merlin_runtime::Description::new::<Site>().unwrap().resource("flux").is_some());
}

#[test]
fn dates_may_be_on_the_mission_clock() {
    let folder = Folder::new();
    declare_weather(folder.write("weather.csv", WEATHER.replace("2031-03-04", "MET 0")));
    assert_eq!(values::<f64, _>(&run(0, 8).unwrap(), "flux", [3, 8]), [30.0, 20.0]);
}

#[test]
fn every_bad_row_is_listed_with_its_line() {
    let folder = Folder::new();
    let rows = "2031-03-04 07:00,1,Clear,,,\n\nsoon,lots,Foggy,,,\n2031-03-05,,Clear,,,\n";
    declare_weather(folder.write("weather.csv", format!("{WEATHER}{rows}")));
    for expected in [
        "weather.csv has 5 problems",
        "weather.csv:5: the dates must rise",
        "weather.csv:7: `time`: \"soon\"",
        "weather.csv:7: `flux`: expected a number",
        "weather.csv:7: `sky`: expected one of Clear, Dusty",
        "weather.csv:8: `flux` is empty",
    ] {
        assert_fails(0, 8, expected);
    }
    folder.write("weather.csv", WEATHER.replace("wind", "wnd"));
    assert_fails(0, 8, "weather.csv:1: no column is called `wind`; is it `wnd`?");
}

#[test]
fn the_next_plan_needs_data_only_from_the_save_on() {
    let folder = Folder::new();
    let state = folder.0.path().join("state");
    declare_weather(folder.write("weather.csv", WEATHER));
    let unbroken = run(0, 8).unwrap();
    Simulation::new::<Site>(&plan(0, 4)).unwrap().save(&state).run().unwrap();
    folder.write("weather.csv", WEATHER.replace("2031-03-04 00:00,0,Clear,,,x\n", ""));
    let resumed = Simulation::new::<Site>(&plan(4, 8)).unwrap().resume(&state).run().unwrap();
    for name in ["flux", "sky", "energy", "changes"] {
        let of = |results| values::<Value, _>(results, name, [4, 6, 8]);
        assert_eq!(of(&resumed), of(&unbroken), "{name}");
    }
}

#[test]
fn a_resumed_model_is_worked_out_from_the_save_and_yet_built_as_the_first_was() {
    let folder = Folder::new();
    let state = folder.0.path().join("state");
    declare(|model| {
        let height = Real::table([(0.hours(), 5.0), (8.hours(), 13.0)]);
        model.record("gain", height - height.get());
        let first =
            Duration::from_micros(model.window().start().as_microsecond() - at(0).as_microsecond());
        let prepared = Discrete::of_time(move |time| {
            assert!(time + Duration::MICROSECOND >= first, "asked at {time}");
            (true, Duration::MAX)
        });
        model.record("prepared", prepared);
        Ok(())
    });
    Simulation::new::<Site>(&plan(0, 4)).unwrap().save(&state).run().unwrap();
    let resumed = Simulation::new::<Site>(&plan(4, 8)).unwrap().resume(&state).run().unwrap();
    assert_eq!(resumed.value("gain", 8.hours()), Ok(8.0));
}

#[test]
fn tables_and_functions_of_the_date_do_not_move_with_the_start() {
    declare(|model| {
        model.record("line", Real::by_date([(at(0), 0.0), (at(8), 8.0)]));
        model.record("step", Discrete::by_date([(at(0), 1), (at(5), 2), (at(8), 3)]));
        let hours = |date: Timestamp| date.duration_since(at(0)).as_secs_f64() / 3600.0;
        model.record("wave", Real::of_date(0.1, 7.hours(), move |date| hours(date).sin()));
        let hour = move |date| hours(date) as i64;
        model.record("hour", Discrete::of_date(move |date| (hour(date), at(hour(date) + 1))));
        Ok(())
    });
    let (whole, late) = (run(0, 8).unwrap(), run(3, 8).unwrap());
    for name in ["line", "step", "wave", "hour"] {
        let (one, other) =
            (values::<f64, _>(&whole, name, [3, 5, 7]), values::<f64, _>(&late, name, [0, 2, 4]));
        assert!(one.iter().zip(other).all(|(one, other)| (one - other).abs() < 1e-9), "{name}");
    }
    assert_eq!(values::<i64, _>(&late, "hour", [0, 4]), [3, 7]);
    assert_fails(0, 9, "series.rs");
}
