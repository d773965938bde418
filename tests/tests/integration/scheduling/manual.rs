//! The goals that the manual shows in JSON do what it says.

use std::path::PathBuf;

use merlin_core::activity::Failure;
use merlin_core::prelude::*;
use merlin_runtime::scheduler::Goals;
use merlin_runtime::{RunOptions, Simulator};
use serde_json::json;

use super::{empty, goals, schedule};

/// The first JSON example that holds this text.
fn example(text: &str) -> serde_json::Value {
    let page = include_str!("../../../../docs/scheduling.md");
    let mut blocks = page.split("```json\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    serde_json::from_str(blocks.find(|block| block.contains(text)).unwrap()).unwrap()
}

#[test]
fn the_first_example_schedules_the_orbiter() {
    let orbiter = Simulator::new::<orbiter::Orbiter>().unwrap();
    let goals = Goals::from_json(&example("morning passes").to_string()).unwrap();
    let day = goals.schedule(&orbiter, empty(24), &RunOptions::default()).unwrap();
    assert_eq!(day.goals()[0].placed.len(), 1);
}

#[test]
fn the_group_and_the_requests_are_met_under_the_conditions() {
    let goals = goals(example("only_when"), json!([example("timed"), example("requests")]));
    assert!(schedule(&goals, empty(12)).is_satisfied());
}

#[configuration]
struct Config {
    #[parameter(default)]
    passes: PathBuf,
}

#[auto_value_mapper]
struct Pass {
    station: String,
}

struct Satellite;

#[mission_model]
impl Satellite {
    fn new(model: &mut Builder, config: &Config) -> Result<Self, Failure> {
        model.csv_events::<Pass>("passes", &config.passes)?;
        Ok(Self)
    }
}

#[activity_type]
struct Downlink {
    #[parameter]
    station: String,
    #[parameter]
    duration: Duration,
}

#[effect_model]
impl Downlink {
    async fn run(&self, _: &Satellite) {
        delay(self.duration).await;
    }
}

#[test]
fn each_pass_gets_a_downlink_with_its_station_and_length() {
    let folder = tempfile::tempdir().unwrap();
    let passes = folder.path().join("passes.csv");
    let rows = "covers,2031-03-04,2031-03-05\nstart,end,station\n\
                2031-03-04T01:00:00Z,2031-03-04T01:10:00Z,Kiruna\n\
                2031-03-04T05:40:00Z,2031-03-04T06:00:00Z,Troll\n";
    std::fs::write(&passes, rows).unwrap();
    let mut plan = empty(6);
    plan.configure(&Config { passes });

    let satellite = Simulator::new::<Satellite>().unwrap();
    let goals = goals(json!([]), json!([example("downlinks")]));
    let schedule = goals.schedule(&satellite, plan, &RunOptions::default()).unwrap();
    let placed = schedule.results().activities::<Downlink>();
    let placed =
        placed.map(|it| (it.span.start(), it.arguments.station.clone(), it.arguments.duration));
    let expected = [
        (60.minutes(), "Kiruna".to_owned(), 10.minutes()),
        (340.minutes(), "Troll".to_owned(), 20.minutes()),
    ];
    assert_eq!(Vec::from_iter(placed), expected);
}
