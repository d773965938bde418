//! A mission that is harder to schedule than the imager: its battery fills up, its camera is a pool,
//! its lengths are random, and its rules look back, look ahead and take totals.

use std::path::PathBuf;

use merlin_core::activity::Failure;
use merlin_core::prelude::*;
use merlin_runtime::{RunOptions, Simulator};
use serde_json::json;

use super::{empty, goals, starts};

#[configuration]
pub(super) struct Config {
    #[parameter(default)]
    pub(super) contacts: Option<PathBuf>,
}

#[auto_value_mapper]
struct Contact {
    rate: f64,
}

pub(super) struct Surveyor {
    load: Counter<f64>,
    charge: Integral,
    data: Counter<f64>,
    camera: Pool,
}

#[mission_model]
impl Surveyor {
    fn new(model: &mut Builder, config: &Config) -> Result<Self, Failure> {
        if let Some(path) = &config.contacts {
            model.csv_events::<Contact>("contacts", path)?;
        }
        let load = model.counter("load", -0.2);
        let charge = model.clamped_integral("charge", 1000.0, load * -1.0, 0.0..=1000.0);
        Ok(Self { load, charge, data: model.counter("data", 0.0), camera: model.pool("camera", 1) })
    }
}

#[activity_type]
pub(super) struct Shoot {
    #[parameter(default = 10.minutes())]
    pub(super) length: Duration,
    #[parameter(default = 10.0)]
    pub(super) size: f64,
}

#[effect_model]
impl Shoot {
    async fn run(&self, it: &Surveyor) {
        it.camera.using(1, it.load.using(1.0, delay(self.length))).await;
        it.data.add(self.size);
    }
}

#[activity_type]
pub(super) struct Transmit {
    #[parameter(default = 30.0)]
    pub(super) amount: f64,
}

#[effect_model]
impl Transmit {
    async fn run(&self, it: &Surveyor) {
        it.load.using(0.5, delay(random::uniform(200.0..400.0).seconds())).await;
        it.data.subtract(self.amount.min(it.data.get()));
    }
}

#[activity_type(duration = 2.minutes())]
pub(super) struct Burn;

#[effect_model]
impl Burn {
    async fn run(&self, it: &Surveyor) -> Result<(), &'static str> {
        delay(2.minutes()).await;
        if it.charge.get() < 300.0 { Err("the valves need power") } else { Ok(()) }
    }
}

#[constraint]
fn reserve(it: &Surveyor, run: &Run) -> Windows {
    run.real(it.charge).at_least(200.0)
}

#[constraint]
fn memory(it: &Surveyor, run: &Run) -> Windows {
    run.real(it.data).at_most(400.0)
}

#[constraint]
fn steady(_: &Surveyor, run: &Run) -> impl Verdict {
    run.activities::<Burn>()
        .shift(-5.minutes(), 20.minutes())
        .never_overlap(&run.activities::<Shoot>())
}

#[constraint]
fn duty_cycle(_: &Surveyor, run: &Run) -> Windows {
    run.activities::<Transmit>().windows().rolling(2.hours()).at_most(15.minutes())
}

#[constraint]
fn propellant(_: &Surveyor, run: &Run) -> bool {
    run.activities::<Burn>().iter().len() <= 4
}

pub(super) fn surveyor() -> Simulator {
    Simulator::new::<Surveyor>().unwrap()
}

#[test]
fn a_rule_on_a_total_stops_a_recurrence() {
    let goals = goals(json!([]), json!([{"name": "a", "place": "Burn", "every": "1h"}]));
    let schedule = goals.schedule(&surveyor(), empty(48), &RunOptions::default()).unwrap();
    assert_eq!(starts(&schedule, "Burn"), [0, 3600, 7200, 10_800]);
}

#[test]
fn a_rule_that_looks_around_is_passed_at_its_very_edge() {
    let mut plan = empty(48);
    plan.add(10.minutes(), Burn);
    let goals = goals(json!([]), json!([{"name": "a", "place": "Shoot", "count": 1}]));
    assert_eq!(
        starts(&goals.schedule(&surveyor(), plan, &RunOptions::default()).unwrap(), "Shoot"),
        [32 * 60]
    );
}

#[test]
fn overlapping_events_each_get_their_own() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("contacts.csv");
    let rows = "2031-03-03T00:00:00Z,2031-03-03T01:00:00Z,1\n2031-03-04T01:00:00Z,2031-03-04T02:00:00Z,5\n\
                2031-03-04T01:30:00Z,2031-03-04T03:00:00Z,7\n2031-03-06T00:00:00Z,2031-03-06T01:00:00Z,1\n";
    std::fs::write(&path, format!("start,end,rate\n{rows}")).unwrap();
    let place =
        json!({"type": "Transmit", "arguments_from": {"amount": {"source": "rate", "times": 2}}});
    let goals = goals(
        json!([]),
        json!([{"name": "a", "place": place, "for_each": {"event": "contacts"}, "starts": "start"}]),
    );
    let mut plan = empty(6);
    plan.configure(&Config { contacts: Some(path) });
    let schedule = goals.schedule(&surveyor(), plan, &RunOptions::default()).unwrap();
    let sent = schedule
        .results()
        .activities::<Transmit>()
        .map(|it| (it.span.start(), it.arguments.amount));
    assert_eq!(Vec::from_iter(sent), [(60.minutes(), 10.0), (90.minutes(), 14.0)]);
}

/// The battery carries one long shot or two short ones, and is full again by the next three.
#[test]
fn requests_are_weighed_against_a_battery_that_fills_up() {
    let requests = (0..8).flat_map(|block| {
        let within = json!([format!("{}h", 3 * block), format!("{}m", 180 * block + 20)]);
        [(16, 10), (8, 7), (7, 6)].map(|(minutes, value)| {
            let shot = json!({"type": "Shoot", "arguments": {"length": format!("{minutes}m")}});
            json!({"place": shot, "within": within, "value": value})
        })
    });
    let goals = goals(json!([]), json!([{"name": "a", "requests": Vec::from_iter(requests)}]));
    let schedule = goals.schedule(&surveyor(), empty(24), &RunOptions::default()).unwrap();
    assert_eq!(schedule.goals()[0].value, Some(8.0 * 13.0));
}
