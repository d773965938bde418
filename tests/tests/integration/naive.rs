//! A second driver, as plain as can be, written against nothing but the protocol.
//!
//! It copies every cell for every branch, caches nothing, asks every condition before every round
//! and samples every resource after every instant. Where the engine agrees with it, the engine's
//! short cuts are sound and the protocol has all that a driver needs.

mod driver;
mod world;

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::results::Span;
use merlin_runtime::{Results, Simulation};
use probe::Probe;
use proptest::prelude::*;

use crate::support::probe_plans::{random_plan, seeded};
use crate::support::scripts::{Stage, any_plan};

/// What the two drivers must agree on. Spans and events are sorted, since their order is free.
#[derive(Debug, PartialEq)]
enum Verdict {
    Finished { profiles: Vec<Vec<(Duration, Value)>>, spans: Vec<String>, events: Vec<String> },
    Failed(Duration),
}

fn span_line(
    parent: Option<String>,
    directive: Option<i64>,
    start: Duration,
    arguments: &Value,
    ending: Option<(Duration, Option<Value>)>,
) -> String {
    format!("{} > {directive:?} {arguments} {start} {ending:?}", parent.unwrap_or_default())
}

fn verdict(results: &Results) -> Verdict {
    fn line(span: Span<'_>) -> String {
        let ending = span.end().map(|end| (end, span.attributes().map(Value::of)));
        span_line(
            span.parent().map(line),
            span.directive(),
            span.start(),
            &Value::of(span.arguments()),
            ending,
        )
    }
    if let Some(fault) = results.fault() {
        return Verdict::Failed(fault.time);
    }
    let profiles = results.profiles().map(|profile| {
        profile.segments().map(|each| (each.start, Value::of(each.dynamics))).collect()
    });
    let mut spans: Vec<_> = results.spans().map(line).collect();
    let mut events: Vec<_> = results.events().map(|event| format!("{event:?}")).collect();
    spans.sort();
    events.sort();
    Verdict::Finished { profiles: profiles.collect(), spans, events }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_engine_agrees_with_a_naive_driver(plan in random_plan()) {
        let results = Simulation::new::<Probe>(&plan).unwrap().run_partial().unwrap();
        prop_assert_eq!(verdict(&results), driver::simulate::<Probe>(&plan));
    }

    #[test]
    fn they_agree_on_interruptions_and_pools(plan in any_plan()) {
        let results = Simulation::new::<Stage>(&plan).unwrap().run().unwrap();
        prop_assert_eq!(verdict(&results), driver::simulate::<Stage>(&plan));
    }
}
