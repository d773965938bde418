//! Results that follow edits to a plan.

mod any_edits;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use merlin_core::prelude::*;
use merlin_runtime::plan::{Anchor, Directive, Plan, Tag};
use merlin_runtime::{Error, Resimulation, RunOptions, Simulation, Simulator};
use probe::Probe;

use crate::support::probe_plans::{listing, plan, run};
use crate::support::station::{Job, Station, plan_of, work};

#[test]
fn an_edit_that_breaks_the_plan_is_refused() {
    let mut plan = plan(1.minutes(), &[vec![]], &[], &[]);
    plan.directives = vec![run(1, 1.seconds(), 0), run(2, 1.seconds(), 0)];
    plan.directives[1].anchor = Anchor::EndOf(1);
    let mut session = Resimulation::new::<Probe>(plan.clone()).unwrap();
    assert!(session.remove(1).is_err());
    assert!(session.remove(3).is_err());
    assert!(session.add(run(2, Duration::ZERO, 0)).is_err());
    assert!(session.change(1, |first| first.anchor = Anchor::StartOf(2)).is_err());
    assert!(session.change(1, |first| first.id = 7).is_err());
    let unknown = session.change(1, |first| first.activity_type = "Runn".into()).unwrap_err();
    assert!(unknown.to_string().contains("did you mean `Run`"));
    assert_eq!(*session.plan(), plan);
}

thread_local! {
    static BODIES_RUN: Cell<usize> = const { Cell::new(0) };
}

struct Tally {
    total: Counter<i64>,
}

#[mission_model]
impl Tally {
    fn new(model: &mut Builder) -> Self {
        Self { total: model.counter("total", 0) }
    }
}

#[activity_type]
struct Count;

#[effect_model]
impl Count {
    fn run(&self, tally: &Tally) {
        BODIES_RUN.set(BODIES_RUN.get() + 1);
        tally.total.add(1);
    }
}

/// A directive in each of 10,000 seconds. Every tenth follows the end of the one before.
fn long_plan() -> Plan {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 1.days());
    for id in 1..=10_000 {
        match id % 10 {
            0 => plan.add(1.seconds(), Count).anchored(Anchor::EndOf(id - 1)),
            _ => plan.add(id.seconds(), Count),
        };
    }
    plan
}

fn finished_session() -> Resimulation {
    let mut session = Resimulation::new::<Tally>(long_plan()).unwrap();
    session.results().unwrap();
    BODIES_RUN.set(0);
    session
}

#[test]
fn a_late_edit_runs_only_the_end_of_the_plan_again() {
    let mut session = finished_session();
    session.remove(9_901).unwrap();
    assert_eq!(session.outdated_from(), Some(9_901.seconds()));
    assert_eq!(session.results().unwrap().spans().len(), 9_999);
    assert!((99..400).contains(&BODIES_RUN.get()), "{} ran", BODIES_RUN.get());
}

#[test]
fn a_change_of_labels_runs_nothing() {
    let mut session = finished_session();
    let relabel = |directive: &mut Directive| {
        directive.name = "First".into();
        directive.tags.push(Tag { name: "science".into(), color: None });
    };
    session.change(1, relabel).unwrap();
    let mut renamed = session.plan().clone();
    renamed.name = "Week 2".into();
    renamed.directives[9].name = "Tenth".into();
    session.replace(renamed.clone()).unwrap();
    assert_eq!(session.outdated_from(), None);
    assert_eq!(*session.results().unwrap().plan(), renamed);
    assert_eq!(BODIES_RUN.get(), 0);
}

#[test]
fn a_trial_that_is_taken_back_leaves_the_later_checkpoints() {
    let mut session = finished_session();
    for time in [5000, 20, 9000].map(TimeUnits::seconds) {
        let mut trial = session.trial();
        trial.add(Directive::of(0, &Count, time)).unwrap();
        let results = trial.results_during(time..=time + 10.seconds()).unwrap();
        assert_eq!(results.value("total", time), Ok(time.as_secs_f64() as i64 + 1));
    }
    assert_eq!(session.outdated_from(), None);
    assert_eq!(session.results().unwrap().spans().len(), 10_000);
    assert!(BODIES_RUN.get() < 900, "{} ran", BODIES_RUN.get());
}

#[test]
fn trials_in_order_of_time_go_on_from_the_last() {
    for keeps in [false, true] {
        let mut session = finished_session();
        for step in 0..1000 {
            let time = (3000 + step).seconds();
            let mut trial = session.trial();
            trial.add(Directive::of(-step, &Count, time)).unwrap();
            trial.results_during(time..=time).unwrap();
            if keeps {
                trial.keep();
            }
        }
        assert!(BODIES_RUN.get() < 4600, "{} ran", BODIES_RUN.get());
        assert_eq!(session.results().unwrap().spans().len(), if keeps { 11_000 } else { 10_000 });
    }
}

#[test]
fn a_canceled_run_goes_on_where_it_stopped() {
    let mut options = RunOptions::default();
    let cancel = options.cancel.clone();
    options.progress = Some(Arc::new(move |_| cancel.store(true, Ordering::Relaxed)));
    let mut session =
        Simulator::new::<Tally>().unwrap().resimulation(long_plan(), &options).unwrap();
    let mut cancellations = 0;
    while let Err(error) = session.results() {
        assert!(matches!(error, Error::Canceled), "{error}");
        options.cancel.store(false, Ordering::Relaxed);
        cancellations += 1;
        assert!(cancellations < 1000, "it gets no further");
    }
    assert!(cancellations > 10);
    let fresh = Simulation::new::<Tally>(&long_plan()).unwrap().run().unwrap();
    assert_eq!(listing(session.results().unwrap()), listing(&fresh));
}

#[test]
fn a_model_with_actors_recovers_from_a_fault() {
    let slews = [work(1, 1, Job::Slew, 2), work(2, 50, Job::Slew, 3)];
    let plan = plan_of(slews.into_iter().chain([work(3, 40, Job::Divide, 0)]));
    let mut session = Resimulation::new::<Station>(plan).unwrap();
    assert!(session.results().unwrap_err().to_string().contains("divide by zero"));
    session.change(3, |divide| *divide = work(3, 40, Job::Divide, 2)).unwrap();
    let fresh = Simulation::new::<Station>(session.plan()).unwrap().run().unwrap();
    assert_eq!(listing(session.results().unwrap()), listing(&fresh));
}

#[test]
fn a_trial_says_what_it_has_changed() {
    let mut follower = work(2, 1, Job::Store, 1);
    follower.anchor = Anchor::EndOf(1);
    let plan = plan_of([work(1, 10, Job::Burn, 2), follower, work(3, 20, Job::Talk, 1)]);
    let mut session = Resimulation::new::<Station>(plan.clone()).unwrap();
    let mut trial = session.trial();
    trial.change(1, |burn| *burn = work(1, 10, Job::Burn, 4)).unwrap();
    let edited = trial.plan().clone();

    let changes = trial.changes_during(Duration::ZERO..=1.minutes()).unwrap();
    assert_eq!(changes.directives, [1, 2]);
    let resources: Vec<_> =
        changes.resources.iter().map(|it| (&*it.name, it.first.time.as_secs_f64())).collect();
    assert_eq!(resources, [("thrust", 12.0), ("speed", 12.0), ("range", 12.0), ("files", 13.0)]);
    assert_eq!(trial.changes_during(Duration::ZERO..=9.seconds()).unwrap(), Default::default());
    assert_eq!(*trial.plan(), edited);
    drop(trial);
    assert_eq!(*session.plan(), plan);
}

#[test]
fn an_id_of_the_last_plan_costs_an_edit_of_the_next_nothing() {
    use merlin_runtime::{Outputs, RunOptions, Simulator};
    use merlin_tests::imager::{Imager, Observe};

    let simulator = Simulator::new::<Imager>().unwrap();
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 6.hours());
    plan.add(1.hours(), Observe::default());
    plan.add(4.hours(), Observe::default());
    let (mut outputs, mut options) = (Outputs::default(), RunOptions::default());
    outputs.state = true;
    options.resume =
        simulator.simulation(plan.clone(), &options).unwrap().stream(outputs).unwrap().state;
    plan.start += plan.duration;

    let mut session = simulator.resimulation(plan, &options).unwrap();
    session.results().unwrap();
    session.change(2, |directive| directive.offset = 5.hours()).unwrap();
    assert_eq!(session.outdated_from(), Some(10.hours()));
}
