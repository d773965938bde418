//! On random problems, the scheduler's promises hold in a fresh simulation.

use merlin_core::prelude::*;
use merlin_runtime::diff::RuleChange;
use merlin_runtime::plan::Plan;
use merlin_runtime::{Results, RunOptions};
use serde_json::json;

use super::goals;
use super::problems::{Dice, assert_conditions, conditions};
use super::surveyor::{Shoot, surveyor};

fn run(plan: &Plan) -> Option<Results> {
    surveyor().simulation(plan.clone(), &RunOptions::default()).unwrap().run().ok()
}

#[test]
fn the_plan_is_no_worse_and_a_second_run_changes_nothing() {
    let (cases, mut placed) = (Dice::cases(20), 0);
    let count = cases.len();
    for mut dice in cases {
        let (goals, options) = (goals(conditions(), json!(dice.goals())), RunOptions::default());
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
    assert!(placed > 8 * count, "{placed}");
}
