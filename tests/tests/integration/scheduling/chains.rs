//! Plans that are scheduled in a chain, each from the state of the last, hold up as one unbroken plan.

use std::path::{Path, PathBuf};

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::diff::Diff;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::scheduler::Goals;
use merlin_runtime::{Results, RunOptions};
use serde_json::json;

use super::problems::{Dice, assert_conditions, conditions};
use super::surveyor::{Config, surveyor};
use super::{empty, goals};
use crate::support::final_state;

const LINKS: i64 = 3;
const MINUTES_OF_A_LINK: i64 = 240;

fn length(links: i64) -> Duration {
    (MINUTES_OF_A_LINK * links).minutes()
}

/// The plans of a chain, one after another.
struct Chain {
    /// The directives of the links so far, in one plan.
    whole: Plan,
    /// What the next link resumes.
    options: RunOptions,
}

impl Chain {
    /// The plan so far and one more link, in one run. Only that link keeps the marks of its goals.
    fn unbroken(&self, link: &Plan) -> Option<Results> {
        let mut plan = self.with(link);
        let earlier = &mut plan.directives[..self.whole.directives.len()];
        earlier.iter_mut().for_each(|directive| directive.metadata = Value::Struct(Vec::new()));
        surveyor().simulation(plan, &RunOptions::default()).unwrap().run().ok()
    }

    fn with(&self, link: &Plan) -> Plan {
        let mut plan = self.whole.clone();
        for mut directive in link.directives.iter().cloned() {
            if directive.anchor.directive().is_none() {
                directive.offset += plan.duration;
            }
            plan.directives.push(directive);
        }
        plan.duration += link.duration;
        plan
    }

    /// Schedules one more link, checks it against unbroken runs, and says which goals are satisfied.
    /// It gives nothing if the planner's own directives lead to a fault.
    fn extend(&mut self, given: Plan, goals: &Goals) -> Option<Vec<bool>> {
        let (before, schedule) =
            (self.unbroken(&given), goals.schedule(&surveyor(), given, &self.options));
        assert_eq!(before.is_some(), schedule.is_ok());
        let (before, schedule) = (before?, schedule.unwrap());
        let (plan, resumed) = (schedule.plan(), schedule.results());
        println!("{schedule}{:#?}", Vec::from_iter(resumed.spans()));

        let after = self.unbroken(plan).expect("the whole plan runs");
        let checks = [before.check(), after.check()];
        let diff = Diff::new(&checks[0], &checks[1]);
        assert!(!diff.is_worse(), "{diff}");
        assert_conditions(&after);
        let checks = [after.check(), resumed.check()];
        assert_eq!(Diff::new(&checks[0], &checks[1]).resources, []);

        let again = goals.schedule(&surveyor(), plan.clone(), &self.options).unwrap();
        assert_eq!(again.plan(), plan);

        self.whole = self.with(plan);
        let simulation = surveyor().simulation(plan.clone(), &self.options).unwrap();
        self.options.resume = Some(final_state(simulation));
        Some(schedule.goals().iter().map(|goal| goal.is_satisfied).collect())
    }
}

/// Writes the contacts that reach into some links. Each has its start and its end, in minutes.
fn contacts_file(folder: &Path, contacts: &[[i64; 2]], [first, last]: [i64; 2]) -> PathBuf {
    let date = |minutes: i64| empty(0).start + minutes.minutes();
    let (from, to) = (MINUTES_OF_A_LINK * first, MINUTES_OF_A_LINK * (last + 1));
    let rows = contacts.iter().filter(|[start, end]| *end > from && *start <= to);
    let rows = rows.map(|[start, end]| format!("{},{},{}\n", date(*start), date(*end), start % 50));
    let path = folder.join(format!("{first}-{last}.csv"));
    let head = format!("covers,{},{}\nstart,end,rate\n", date(from), date(to));
    std::fs::write(&path, head + &String::from_iter(rows)).unwrap();
    path
}

/// The part of a plan that falls in one link. No two links share an id, so random numbers agree.
fn link_of(plan: &Plan, link: i64) -> Plan {
    let mut part = Plan::new(plan.start + length(link), length(1));
    part.directives.clone_from(&plan.directives);
    part.directives.retain(|it| (length(link)..length(link + 1)).contains(&it.offset));
    part.directives.push(Directive::new(0, "Burn", length(link)));
    for directive in &mut part.directives {
        directive.enabled = directive.id > 0;
        directive.id += 1000 * (link + 1);
        directive.offset -= length(link);
    }
    part
}

#[test]
fn each_link_keeps_the_promises_of_the_scheduler_in_an_unbroken_run() {
    let (cases, mut placed) = (Dice::cases(12), 0);
    let count = cases.len();
    for mut dice in cases {
        let folder = tempfile::tempdir().unwrap();
        let mut list = dice.goals();
        // Requests count their times from the start of a plan, and so do these windows.
        list.retain(|goal| ["requests", "between"].iter().all(|it| !goal.to_string().contains(it)));
        let send = json!({"type": "Transmit", "arguments_from": {"amount": {"source": "rate"}}});
        let starts = dice.pick(&[["start", "end"], ["end", "end + 20m"], ["start", "start"]]);
        list.push(
            json!({"name": "contacts", "for_each": {"event": "contacts"}, "starts": starts, "place": send}),
        );
        let (goals, plan) = (goals(conditions(), json!(list)), dice.plan());
        let contacts = Vec::from_iter((0..dice.below(5)).map(|_| {
            let start = 10 * dice.below(66);
            [start, start + 10 + 10 * dice.below(4)]
        }));
        println!("{starts:?} of {contacts:?}");
        let configure = |mut plan: Plan, links| {
            plan.configure(&Config {
                contacts: Some(contacts_file(folder.path(), &contacts, links)),
            });
            plan
        };

        let whole = configure(empty(0), [0, LINKS - 1]);
        let mut chain = Chain { whole, options: RunOptions::default() };
        let verdicts =
            Vec::from_iter((0..LINKS).map_while(|link| {
                chain.extend(configure(link_of(&plan, link), [link, link]), &goals)
            }));
        if verdicts.len() < LINKS as usize {
            continue;
        }
        placed += chain.whole.directives.len() - plan.directives.len() - LINKS as usize;

        // No need may fall between two links. But each link has its own amounts and alternatives, its
        // windows do not look back, and it takes the arguments of earlier directives as they are.
        let judged = goals.judge(&surveyor(), chain.whole, &RunOptions::default()).unwrap();
        for (place, (goal, report)) in list.iter().zip(judged.goals()).enumerate() {
            let spans_links = ["count", "any_of", "shift", "longer_than", "amount\":{\"resource"]
                .iter()
                .all(|it| !goal.to_string().contains(it));
            let needs = report.unmet.iter().filter(|it| !it.need.contains("its conditions"));
            if spans_links && verdicts.iter().all(|link| link[place]) {
                assert_eq!(needs.count(), 0, "{goal}\n{judged}");
            }
        }
    }
    assert!(placed > 3 * count, "{placed}");
}
