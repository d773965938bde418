//! Any sequence of edits, trials and questions agrees with fresh runs of a plan kept on the side.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Anchor, Directive, Plan};
use merlin_runtime::{Outputs, Resimulation, Results, RunOptions, SavedState, Simulator};
use probe::Probe;
use proptest::prelude::*;

use crate::support::probe_plans::{listing, random_directive, random_plan, seeded, value};
use crate::support::scripts::{self, Stage};
use crate::support::station::{Station, any_directive, any_plan};

#[derive(Clone, Debug)]
enum Action {
    Put(Directive),
    Remove(i64),
    /// A whole plan with this directive first, and without the one of this id.
    Replace(Directive, i64),
    AskAll,
    /// The window's start and length, in seconds.
    AskDuring(i64, i64),
    Trial {
        actions: Vec<Action>,
        keeps: bool,
    },
}

fn actions(
    directive: BoxedStrategy<Directive>,
    seconds: i64,
) -> impl Strategy<Value = Vec<Action>> {
    let simple = prop_oneof![
        8 => directive.clone().prop_map(Action::Put),
        3 => (1..11_i64).prop_map(Action::Remove),
        1 => (directive, 1..11_i64).prop_map(|(new, gone)| Action::Replace(new, gone)),
        2 => Just(Action::AskAll),
        6 => (0..=seconds, 0..seconds / 2).prop_map(|(start, length)| Action::AskDuring(start, length)),
    ];
    let action = simple.prop_recursive(2, 12, 4, |inner| {
        (prop::collection::vec(inner, 1..5), any::<bool>())
            .prop_map(|(actions, keeps)| Action::Trial { actions, keeps })
    });
    prop::collection::vec(action, 1..8)
}

/// Knows the right answers, by simulating afresh.
struct Judge {
    simulator: Simulator,
    options: RunOptions,
}

impl Judge {
    fn fresh(&self, plan: &Plan) -> Option<Results> {
        self.simulator.simulation(plan.clone(), &self.options).and_then(|it| it.run_partial()).ok()
    }

    fn follow(&self, plan: Plan, budget: usize, actions: &[Action]) {
        let mut plan = self.simulator.configured(plan, &self.options).unwrap();
        let session = self.simulator.resimulation(plan.clone(), &self.options);
        assert_eq!(session.is_ok(), self.fresh(&plan).is_some());
        let Ok(session) = session else { return };
        let mut session = session.memory_budget(budget);
        for action in actions.iter().chain([&Action::AskAll]) {
            self.act(&mut session, &mut plan, action);
        }
    }

    fn act(&self, session: &mut Resimulation, plan: &mut Plan, action: &Action) {
        let mut wanted = plan.clone();
        let is_accepted = match action.clone() {
            Action::Put(new) => match wanted.directive_mut(new.id) {
                Some(old) => {
                    old.clone_from(&new);
                    Some(session.change(new.id, |old| *old = new).is_ok())
                }
                None => {
                    wanted.directives.push(new.clone());
                    Some(session.add(new).is_ok())
                }
            },
            Action::Remove(id) => plan.directives.iter().position(|it| it.id == id).map(|index| {
                wanted.directives.swap_remove(index);
                session.remove(id).is_ok()
            }),
            Action::Replace(new, gone) => {
                wanted.directives.retain(|old| old.id != gone && old.id != new.id);
                wanted.directives.insert(0, new);
                Some(session.replace(wanted.clone()).is_ok())
            }
            Action::AskAll => {
                let (results, fresh) =
                    (session.partial_results().unwrap(), self.fresh(plan).unwrap());
                if fresh.is_complete() {
                    assert_eq!(listing(results), listing(&fresh));
                } else {
                    assert_eq!(results.window(), fresh.window());
                    assert_is_part_of(results, &fresh, Duration::ZERO);
                }
                assert_eq!(
                    (results.skipped(), results.warnings()),
                    (fresh.skipped(), fresh.warnings())
                );
                None
            }
            Action::AskDuring(start, length) => {
                let fresh = self.fresh(plan).unwrap();
                let window = start.seconds()..=(start + length).seconds();
                assert_is_part_of(
                    session.results_during(window.clone()).unwrap(),
                    &fresh,
                    *window.start(),
                );
                None
            }
            Action::Trial { actions, keeps } => {
                let mut trial = session.trial();
                actions.iter().for_each(|action| self.act(&mut trial, &mut wanted, action));
                if keeps {
                    trial.keep();
                    plan.clone_from(&wanted);
                }
                None
            }
        };
        if let Some(is_accepted) = is_accepted {
            assert_eq!(is_accepted, self.fresh(&wanted).is_some(), "{action:?}");
            if is_accepted {
                *plan = wanted;
            }
        }
        assert_eq!(session.plan(), plan);
    }
}

fn assert_is_part_of(part: &Results, whole: &Results, wanted_start: Duration) {
    let (start, end) = part.window().into_inner();
    assert!(start <= wanted_start.max(*whole.window().start()));
    assert_eq!(part.fault(), whole.fault().filter(|fault| fault.time <= end));

    // A fault cuts the sampling of its own instant short.
    let last = if part.fault().is_some() { end - Duration::MICROSECOND } else { end };
    let times =
        (0..).map(|step| start + 250.milliseconds() * step).take_while(|time| *time <= last);
    for time in times {
        for (own, true_one) in part.profiles().zip(whole.profiles()) {
            let (own, right) = (own.at(time).unwrap(), true_one.at(time).unwrap());
            let is_near = |(own, right): (f64, f64)| (own - right).abs() < 1e-9;
            let is_close = matches!(own, Value::Real(_))
                && own.as_f64().zip(right.as_f64()).is_some_and(is_near);
            assert!(own == right || is_close, "{own} is not {right} at {time} in {true_one:?}");
        }
    }

    let spans = |results: &Results| -> Vec<_> {
        let running =
            results.spans().filter(|it| it.start() <= end && it.end().is_none_or(|it| it >= start));
        let described = running.map(|span| {
            let end = span.end().filter(|time| *time <= end);
            let attributes = end.and(span.attributes()).map(Value::of);
            let parent = span.parent().map(|parent| (parent.start(), parent.directive()));
            let end = end.map(|time| (time, span.is_interrupted()));
            (span.directive(), parent, span.start(), end, Value::of(span.arguments()), attributes)
        });
        described.collect()
    };
    assert_eq!(spans(part), spans(whole));
    let events = |results: &Results| -> Vec<_> {
        let within = results.events().filter(|event| (start..=end).contains(&event.time()));
        within.map(|event| format!("{event:?}")).collect()
    };
    assert_eq!(events(part), events(whole));
}

fn station_actions() -> impl Strategy<Value = Vec<Action>> {
    actions((1..11_i64).prop_flat_map(|id| any_directive(id, 1..11)).boxed(), 60)
}

/// Some scripts start late or wait for the end of another, which an interruption may bring forward.
fn script_actions() -> impl Strategy<Value = Vec<Action>> {
    let script = (1..9_i64).prop_flat_map(scripts::any_directive);
    let directive = (script, 0..8_i64, 1..12_i64).prop_map(|(mut directive, wait, anchor)| {
        if anchor < directive.id {
            directive.anchor = Anchor::EndOf(anchor);
        } else {
            directive.offset += wait.seconds();
        }
        directive
    });
    actions(directive.boxed(), 12)
}

fn budget() -> impl Strategy<Value = usize> {
    prop::sample::select(vec![0, 1 << 30, 1 << 30])
}

fn station() -> Judge {
    Judge { simulator: Simulator::new::<Station>().unwrap(), options: RunOptions::default() }
}

/// A run that faults leaves none.
fn state_at(simulator: &Simulator, plan: &Plan, time: Duration) -> Option<SavedState> {
    let simulation = simulator.simulation(plan.clone(), &RunOptions::default()).unwrap();
    let mut outputs = Outputs::default();
    outputs.state = true;
    simulation.until(time).stream(outputs).unwrap().state
}

/// Adds a daemon that only takes steps, so that checkpoints fall all through the plan.
fn with_checkpoints(mut plan: Plan) -> Plan {
    let mut configuration = serde_json::to_value(&plan.configuration).unwrap();
    let programs = configuration["programs"].as_array_mut().unwrap();
    let tick = programs.len();
    programs.push(serde_json::json!([{ "op": "DELAY", "target": 0, "value": 1.0 / 512.0 }]));
    programs.push(serde_json::json!([{ "op": "REPEAT", "target": tick, "value": 5000 }]));
    configuration["daemons"].as_array_mut().unwrap().push((tick + 1).into());
    plan.configuration = value(configuration);
    plan
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn of_random_programs(
        plan in random_plan(),
        budget in budget(),
        actions in actions((1..9_i64).prop_flat_map(random_directive).boxed(), 12),
    ) {
        let judge = Judge { simulator: Simulator::new::<Probe>().unwrap(), options: RunOptions::default() };
        judge.follow(with_checkpoints(plan), budget, &actions);
    }

    #[test]
    fn of_scripts_that_interrupt_each_other(
        plan in scripts::any_plan(),
        save in prop::option::of(1..6_i64),
        actions in script_actions(),
    ) {
        let mut judge = Judge { simulator: Simulator::new::<Stage>().unwrap(), options: RunOptions::default() };
        judge.options.resume = save.and_then(|time| state_at(&judge.simulator, &plan, time.seconds()));
        // Each question leaves a checkpoint in the midst of the scripts.
        let questions = (1..4).map(|step| Action::AskDuring(2 * step, 0));
        judge.follow(plan, 1 << 30, &Vec::from_iter(questions.chain(actions)));
    }

    #[test]
    fn of_a_whole_plan(plan in any_plan(), budget in budget(), actions in station_actions()) {
        station().follow(plan, budget, &actions);
    }

    #[test]
    fn in_a_later_window(plan in any_plan(), start in 1..25_i64, actions in station_actions()) {
        let mut judge = station();
        judge.options.simulation.start = Some(plan.start + std::time::Duration::from_secs(start as u64));
        judge.follow(plan, 1 << 30, &actions);
    }

    #[test]
    fn after_a_save(plan in any_plan(), time in 1..25_i64, actions in station_actions()) {
        let mut judge = station();
        judge.options.resume = state_at(&judge.simulator, &plan, time.seconds());
        judge.follow(plan, 1 << 30, &actions);
    }

    #[test]
    fn in_the_next_plan(last in any_plan(), mut plan in any_plan(), kept in 0..4_usize, actions in station_actions()) {
        let mut judge = station();
        plan.start = last.start + last.duration;
        // With few directives, an edit may be the first to reuse an id, or take away the last.
        plan.directives.retain(|it| it.anchor.directive().is_none());
        plan.directives.truncate(kept);
        judge.options.resume = state_at(&judge.simulator, &last, last.duration);
        judge.follow(plan, 1 << 30, &actions);
    }
}
