//! Random plans and goals for the surveyor, and the conditions that go with them.

use merlin_core::prelude::*;
use merlin_core::random::generator::{Draws, Stream};
use merlin_runtime::Results;
use merlin_runtime::plan::Plan;
use merlin_runtime::results::Span;
use serde_json::{Value, json};

use super::empty;
use super::surveyor::{Burn, Shoot, Transmit};

const TYPES: [&str; 3] = ["Shoot", "Transmit", "Burn"];

pub(super) struct Dice(Stream);

impl Dice {
    /// One for each case. `PROPTEST_CASES` asks for another number of them.
    pub(super) fn cases(count: u64) -> impl ExactSizeIterator<Item = Self> {
        let count = std::env::var("PROPTEST_CASES").map_or(count, |count| count.parse().unwrap());
        (0..count as usize).map(|seed| {
            println!("seed {seed}");
            Self(Stream::new(seed as u64))
        })
    }

    pub(super) fn below(&mut self, bound: i64) -> i64 {
        (self.0.bits() % bound as u64) as i64
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i64) as usize].clone()
    }

    pub(super) fn plan(&mut self) -> Plan {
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

    pub(super) fn place(&mut self) -> Value {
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

    pub(super) fn goals(&mut self) -> Vec<Value> {
        let mut list = Vec::from_iter((0..=self.below(3)).map(|_| self.goal(0)));
        for (place, goal) in list.iter_mut().enumerate() {
            goal["name"] = place.to_string().into();
        }
        println!("{}", json!(list));
        list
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

pub(super) fn conditions() -> Value {
    json!([
        {"activities": "Transmit", "apart_from": "Shoot"},
        {"activities": "Shoot", "only_when": {"resource": "charge", "at_least": 350}},
    ])
}

/// Works those conditions out without the scheduler.
pub(super) fn assert_conditions(results: &Results) {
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
