//! The scheduler, through its public API.

mod account;
mod actors;
mod anchors;
mod chains;
mod children;
mod functions;
mod guarantees;
mod judging;
mod manual;
mod mistakes;
mod notes;
mod problems;
mod reruns;
mod stock;
mod surveyor;
mod timing;
mod windows;

use merlin_core::prelude::*;
use merlin_runtime::plan::Plan;
use merlin_runtime::scheduler::{Goals, Schedule};
use merlin_runtime::{RunOptions, Simulator};
use merlin_tests::imager::Imager;
use serde_json::{Value, json};

fn empty(hours: i64) -> Plan {
    Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), hours.hours())
}

fn goals(conditions: Value, goals: Value) -> Goals {
    Goals::from_json(&json!({"version": 1, "conditions": conditions, "goals": goals}).to_string())
        .unwrap()
}

/// Options with settings such as `most_stored=30`.
fn limits(settings: &[&str]) -> RunOptions {
    let mut options = RunOptions::default();
    options.settings = settings.iter().map(|setting| setting.parse().unwrap()).collect();
    options
}

fn imager() -> Simulator {
    Simulator::new::<Imager>().unwrap()
}

fn schedule(goals: &Goals, plan: Plan) -> Schedule {
    goals.schedule(&imager(), plan, &RunOptions::default()).unwrap()
}

/// The seconds at which the directives of a type start, in order.
fn starts(schedule: &Schedule, activity_type: &str) -> Vec<i64> {
    let spans =
        schedule.results().spans_of_type(activity_type).filter(|span| span.directive().is_some());
    spans.map(|span| span.start().as_micros() / 1_000_000).collect()
}

/// What blocked the first unmet need of a goal last.
fn obstacle(schedule: &Schedule, goal: usize) -> String {
    schedule.goals()[goal].unmet[0].attempts.last().unwrap().obstacle.to_string()
}
