//! On random problems, the scheduler's promises hold in a fresh simulation.

use merlin_core::prelude::*;
use merlin_core::random::generator::{Draws, Stream};
use merlin_runtime::diff::RuleChange;
use merlin_runtime::plan::Plan;
use merlin_runtime::results::Span;
use merlin_runtime::{Results, RunOptions};
use serde_json::{Value, json};

use super::surveyor::{Burn, Shoot, Transmit, surveyor};
use super::{empty, goals};

const TYPES: [&str; 3] = ["Shoot", "Transmit", "Burn"];

struct Dice(Stream);

impl Dice {
    fn below(&mut self, bound: i64) -> i64 {
        (self.0.bits() % bound as u64) as i64
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i64) as usize].clone()
    }

    fn plan(&mut self) -> Plan {
        let mut plan = empty(12);
        for _ in 0..self.below(6) {
            let start = self.below(700).minutes();
            match self.below(3) {
                0 => plan.add(
                    start,
                    Shoot { length: (1 + self.below(20)).minutes(), size: self.below(300) as f64 },
                ),
                1 => plan.add(start, Transmit::default()),
                _ => plan.add(start, Burn),
            };
        }
        plan
    }

    fn place(&mut self) -> Value {
        let shot = json!({"type": "Shoot", "arguments": {"length": format!("{}m", 2 + self.below(12)), "size": self.below(90)}});
        let all = json!({"type": "Transmit", "arguments_from": {"amount": {"resource": "data"}}});
        self.pick(&[
            shot.clone(),
            shot.clone(),
            json!("Transmit"),
            json!("Burn"),
            all,
            json!([shot, "Transmit"]),
        ])
    }

    fn window(&mut self) -> Value {
        let (from, running) = (self.below(8), self.pick(&TYPES));
        self.pick(&[
            json!({"resource": "charge", "at_least": 700}),
            json!({"resource": "data", "above": 40, "shift": ["5m", "0m"]}),
            json!({"not": {"running": running}, "longer_than": "1h"}),
            json!({"between": [format!("{from}h"), format!("{}h", from + 3)]}),
        ])
    }

    fn goal(&mut self, depth: usize) -> Value {
        let mut goal = match self.below(if depth == 0 { 8 } else { 6 }) {
            0 => {
                json!({"every": [format!("{}m", self.pick(&[30, 90])), "90m"], "place": self.place()})
            }
            1 => json!({"count": self.below(6), "place": self.place()}),
            2 => {
                json!({"for_each": {"activity": self.pick(&TYPES)}, "starts": ["end", "end + 40m"], "anchor": "end", "place": self.place()})
            }
            3 => {
                json!({"for_each": {"activity": self.pick(&TYPES)}, "ends": ["start - 30m", "start"], "place": self.place()})
            }
            4 => {
                json!({"for_each": {"window": self.window()}, "starts": ["start", "end"], "place": self.place()})
            }
            5 => {
                let requests = (0..6).map(|_| {
                    let from = self.below(600);
                    json!({"place": self.place(), "within": [format!("{from}m"), format!("{}m", from + 60)], "value": 1 + self.below(9)})
                });
                json!({"requests": Vec::from_iter(requests), "effort": 0.1})
            }
            6 => json!({"all_of": [self.goal(1), self.goal(1)]}),
            _ => json!({"any_of": [self.goal(1), self.goal(1)]}),
        };
        goal["all_or_nothing"] = (self.below(5) == 0).into();
        if self.below(5) == 0 {
            goal["during"] = self.window();
        }
        goal
    }
}

fn run(plan: &Plan) -> Option<Results> {
    surveyor().simulation(plan.clone(), &RunOptions::default()).unwrap().run().ok()
}

/// The conditions of every problem, worked out without the scheduler.
fn assert_conditions(results: &Results) {
    let is_placed = |span: &Span<'_>| {
        results.plan().directive(span.directive().unwrap()).unwrap().metadata.get("goal").is_some()
    };
    let end = |span: Span<'_>| span.end().unwrap_or(Duration::MAX);
    for sending in results.spans_of_type("Transmit") {
        for shot in
            results.spans_of_type("Shoot").filter(|shot| is_placed(shot) || is_placed(&sending))
        {
            assert!(
                end(shot) <= sending.start() || end(sending) <= shot.start(),
                "{shot:?} {sending:?}"
            );
        }
    }
    for shot in results.spans_of_type("Shoot").filter(is_placed) {
        assert!(
            results.real("charge").unwrap().during(shot.start()..end(shot)).min().unwrap().value
                >= 349.999,
            "{shot:?}"
        );
    }
}

#[test]
fn the_plan_is_no_worse_and_a_second_run_changes_nothing() {
    let conditions = json!([
        {"activities": "Transmit", "apart_from": "Shoot"},
        {"activities": "Shoot", "only_when": {"resource": "charge", "at_least": 350}},
    ]);
    let cases = std::env::var("PROPTEST_CASES").map_or(20, |cases| cases.parse().unwrap());
    let mut placed = 0;
    for seed in 0..cases {
        let mut dice = Dice(Stream::new(seed));
        let mut list = Vec::from_iter((0..=dice.below(3)).map(|_| dice.goal(0)));
        list.iter_mut()
            .enumerate()
            .for_each(|(place, goal)| goal["name"] = place.to_string().into());
        println!("seed {seed}: {}", json!(list));
        let (goals, options) = (goals(conditions.clone(), json!(list)), RunOptions::default());
        let mut given = dice.plan();
        // The second pass starts from the first's output, with an edit.
        for _ in 0..2 {
            let Some(before) = run(&given) else { break };
            let schedule = goals.schedule(&surveyor(), given.clone(), &options).unwrap();
            let after = run(schedule.plan()).expect("the plan runs");
            for (before, after) in before.check().findings().iter().zip(after.check().findings()) {
                assert!(!RuleChange::new(before, after).is_worse(), "{after:?}");
            }
            if !schedule.to_string().contains("has been kept") {
                assert_conditions(&after);
            }
            let own = given.directives.iter().filter(|it| it.metadata.get("goal").is_none());
            assert!(own.into_iter().all(|it| schedule.plan().directives.contains(it)));
            let judged = goals.judge(&surveyor(), schedule.plan().clone(), &options).unwrap();
            assert!(
                judged
                    .goals()
                    .iter()
                    .map(|it| it.is_satisfied)
                    .eq(schedule.goals().iter().map(|it| it.is_satisfied))
            );
            assert!(
                schedule.goals().iter().all(|it| it.is_satisfied == it.unmet.is_empty()),
                "{schedule}"
            );
            let again = goals.schedule(&surveyor(), schedule.plan().clone(), &options).unwrap();
            assert_eq!(again.plan().directives, schedule.plan().directives);
            placed += schedule.plan().directives.len();
            given = schedule.plan().clone();
            given.add(dice.below(700).minutes(), Shoot::default());
        }
    }
    assert!(placed as u64 > 8 * cases, "{placed}");
}
