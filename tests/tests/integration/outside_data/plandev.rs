//! PlanDev's external sources and datasets.

use merlin_core::prelude::*;
use merlin_runtime::{Format, ResultsFile};
use serde_json::json;

use super::{
    Folder, Sky, WEATHER, assert_fails, at, declare, declare_passes, declare_weather, run, values,
};

fn source(valid_at: i64, (from, until): (i64, i64), events: &[(&str, &str, i64, f64)]) -> String {
    let events = events.iter().map(|(key, kind, start, rate)| {
        json!({
            "key": key, "event_type_name": kind, "start_time": at(*start).to_string(),
            "duration": "02:00:00", "attributes": {"station": "Goldstone", "rate": rate, "band": "X"},
        })
    });
    let period = json!({"start_time": at(from).to_string(), "end_time": at(until).to_string()});
    let source = json!({"key": "s", "valid_at": at(valid_at).to_string(), "period": period});
    format!("{:#}", json!({"source": source, "events": events.collect::<Vec<_>>()}))
}

#[test]
fn a_later_source_replaces_events_by_their_start_and_by_their_key() {
    let folder = Folder::new();
    let earlier =
        [("kept", "Pass", 3, 1.0), ("covered", "Pass", 7, 2.0), ("moved", "Pass", 10, 4.0)];
    let later = [("new", "Pass", 4, 8.0), ("moved", "Outage", 6, 16.0)];
    let paths = [
        folder.write("later.json", source(1, (4, 8), &later)),
        folder.write("earlier.json", source(0, (0, 12), &earlier)),
    ];
    declare_passes(move |model| Ok(model.external_events("passes", &paths, "Pass")?));
    let results = run(0, 12).unwrap();
    assert_eq!(
        values::<f64, _>(&results, "rate", [3, 4, 5, 6, 8, 10]),
        [1.0, 9.0, 8.0, 0.0, 0.0, 0.0]
    );
    assert_eq!(results.value("goldstone", 4.hours()), Ok(2));
    assert_fails(0, 13, "earlier.json: it covers");

    folder.write("earlier.json", source(0, (0, 8), &earlier));
    assert_fails(0, 8, "`moved` lies outside the source's period");

    let broken = source(0, (0, 12), &earlier).replace("\"rate\": 2.0", "\"rate\": \"fast\"");
    let line = broken.lines().position(|line| line.contains("fast")).unwrap();
    let opening =
        broken.lines().take(line).collect::<Vec<_>>().iter().rposition(|it| *it == "    {");
    folder.write("earlier.json", &broken);
    assert_fails(
        0,
        12,
        &format!("earlier.json:{}: in the attributes of `covered`", opening.unwrap() + 1),
    );
}

#[test]
fn a_dataset_that_one_run_writes_is_read_by_another() {
    let folder = Folder::new();
    let path = folder.0.path().join("dataset.json");
    declare_weather(folder.write("weather.csv", WEATHER));
    let first = run(0, 7).unwrap();
    first.write(ResultsFile::create(&path, Format::Dataset, first.plan()).unwrap()).unwrap();
    declare(move |model| {
        let dataset = model.external_dataset(&path)?;
        dataset.real::<f64>("flux", "flux")?;
        dataset.discrete::<Sky>("sky", "sky")?;
        Ok(())
    });
    let second = run(3, 7).unwrap();
    assert_eq!(values::<f64, _>(&second, "flux", [0, 1, 4]), [30.0, 40.0, 25.0]);
    assert_eq!(values::<Sky, _>(&second, "sky", [0, 4]), [Sky::Clear, Sky::Dusty]);
    assert_fails(3, 8, "dataset.json: it covers");
}

#[test]
fn a_gap_in_a_dataset_is_none_or_else_a_fault() {
    let folder = Folder::new();
    let hour = 3_600_000_000_u64;
    let segments = json!([{"duration": hour, "dynamics": true}, {"duration": 2 * hour}, {"duration": hour, "dynamics": false}]);
    let dataset = json!({"datasetStart": "2031-063T00:00:00", "profileSet": {"/lit": {"segments": segments}}});
    let path = folder.write("dataset.json", dataset);
    let same = path.clone();
    declare(move |model| {
        Ok(_ = model.external_dataset(&same)?.discrete::<Option<bool>>("lit", "/lit")?)
    });
    assert_eq!(
        values::<Option<bool>, _>(&run(0, 4).unwrap(), "lit", [0, 2, 4]),
        [Some(true), None, Some(false)]
    );
    declare(move |model| Ok(_ = model.external_dataset(&path)?.discrete::<bool>("lit", "/lit")?));
    assert!(run(0, 1).is_ok() && run(3, 4).is_ok());
    assert_fails(0, 4, "the gap that starts at 2031-03-04T01:00:00Z");
}
