//! The windows of a goals file are those that their definitions give, also after a resume.

use std::ops::RangeInclusive;

use merlin_core::prelude::*;
use merlin_runtime::RunOptions;
use merlin_runtime::plan::Plan;
use merlin_tests::imager::{Calibrate, Observe};
use serde_json::{Value, json};

use super::problems::Dice;
use super::{empty, goals, imager, schedule};
use crate::support::final_state;

const HOURS: i64 = 24;

/// Whether something holds in each hour.
type Hours = Vec<bool>;

/// Each observation has the hours at which it starts and ends, and what it then stores.
struct Day(Vec<[i64; 3]>);

impl Day {
    fn new(dice: &mut Dice) -> Self {
        let observation = |_| {
            let start = dice.below(20);
            [start, start + 1 + dice.below(3), dice.pick(&[-1, 1])]
        };
        Self((0..6).map(observation).collect())
    }

    fn plan(&self) -> Plan {
        let mut plan = empty(HOURS);
        for &[start, end, size] in &self.0 {
            plan.add(start.hours(), Observe { duration: (end - start).hours(), size });
        }
        plan
    }

    /// A random window, and when it holds.
    fn window(&self, dice: &mut Dice, depth: usize) -> (Value, Hours) {
        let hours = |test: &dyn Fn(i64) -> bool| Hours::from_iter((0..HOURS).map(test));
        let stored = |hour| self.0.iter().filter(|it| it[1] <= hour).map(|it| it[2]).sum::<i64>();
        match dice.below(if depth < 2 { 7 } else { 4 }) {
            0 | 1 => {
                let tests = [i64::eq, i64::lt, i64::le, i64::ge, i64::gt];
                let (place, limit) = (dice.below(5) as usize, dice.below(3) - 1);
                let key = ["is", "below", "at_most", "at_least", "above"][place];
                let holds = hours(&|hour| tests[place](&stored(hour), &limit));
                (json!({"resource": "stored", key: limit}), holds)
            }
            2 => {
                let is_running = |hour| self.0.iter().any(|it| (it[0]..it[1]).contains(&hour));
                (json!({"running": "Observe"}), hours(&is_running))
            }
            3 => {
                let (from, length) = (dice.below(14), 1 + dice.below(9));
                let between = [from, from + length].map(|hour| format!("{hour}h"));
                (json!({"between": between}), hours(&|it| (from..from + length).contains(&it)))
            }
            4 => {
                let (window, holds) = self.window(dice, depth + 1);
                (json!({"not": window}), hours(&|hour| !holds[hour as usize]))
            }
            kind => {
                let [one, other] = [(); 2].map(|()| self.window(dice, depth + 1));
                let (key, least) = if kind == 5 { ("all", 2) } else { ("any", 1) };
                let count = |hour: usize| u8::from(one.1[hour]) + u8::from(other.1[hour]);
                (json!({key: [one.0, other.0]}), hours(&|hour| count(hour as usize) >= least))
            }
        }
    }
}

fn stretches(holds: &Hours) -> Vec<RangeInclusive<Duration>> {
    let hours = Vec::from_iter((0..HOURS).filter(|hour| holds[*hour as usize]));
    let runs = hours.chunk_by(|a, b| a + 1 == *b);
    runs.map(|run| run[0].hours()..=(run[run.len() - 1] + 1).hours()).collect()
}

/// Nothing has been placed, so each window shows as a need.
fn needs(window: &Value, plan: Plan, options: &RunOptions) -> Vec<RangeInclusive<Duration>> {
    let goal =
        json!({"name": "a", "place": "Vent", "for_each": {"window": window}, "starts": "start"});
    let judged = goals(json!([]), json!([goal])).judge(&imager(), plan, options).unwrap();
    judged.goals()[0].unmet.iter().map(|unmet| unmet.time.clone()).collect()
}

#[test]
fn each_makes_one_need_and_none_again_in_the_run_that_resumes() {
    for mut dice in Dice::cases(80) {
        let day = Day::new(&mut dice);
        let (window, holds) = day.window(&mut dice, 0);
        let (mut right, mut options) = (stretches(&holds), RunOptions::default());
        assert_eq!(needs(&window, day.plan(), &options), right, "{window}");

        // A window that opens at the very save is the hardest to tell from one that goes on.
        let mut saves = vec![(30 * (1 + dice.below(2 * HOURS - 1))).minutes()];
        saves.extend(right.last().map(|it| *it.start()).filter(|start| *start > Duration::ZERO));
        let save = dice.pick(&saves);
        let first = imager().simulation(day.plan(), &options).unwrap().until(save);
        options.resume = Some(final_state(first));
        right.retain(|window| *window.start() >= save);
        assert_eq!(needs(&window, day.plan(), &options), right, "{window} from {save}");
    }
}

#[test]
fn a_placed_directive_keeps_a_condition_only_if_it_lies_within_one() {
    let count = json!([{"name": "a", "place": "Calibrate", "count": 1}]);
    let placed =
        schedule(&goals(json!([]), count.clone()), empty(HOURS)).plan().directives[0].clone();
    for mut dice in Dice::cases(80) {
        let day = Day::new(&mut dice);
        let (window, holds) = day.window(&mut dice, 0);
        // It starts on the hour, or ends on the hour, or runs across it.
        let start = (1 + dice.below(HOURS - 1)).hours() - dice.pick(&[0, 5, 2]).minutes();
        let mut plan = day.plan();
        let id = plan.add(start, Calibrate).id();
        plan.directive_mut(id).unwrap().metadata.clone_from(&placed.metadata);

        let goals = goals(json!([{"activities": "Calibrate", "only_when": window}]), count.clone());
        let judged = goals.judge(&imager(), plan, &RunOptions::default()).unwrap();
        let fits =
            |it: &RangeInclusive<_>| it.contains(&start) && it.contains(&(start + 5.minutes()));
        assert_eq!(
            judged.is_satisfied(),
            stretches(&holds).iter().any(fits),
            "{window} at {start}"
        );
    }
}
