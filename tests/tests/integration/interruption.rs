//! Stopping work in mid-course, racing and joining.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::testing::Harness;
use merlin_runtime::{FaultKind, Format, Resimulation, Results, ResultsFile, Simulation};
use proptest::prelude::*;

use crate::support::probe_plans::{listing, seeded};
use crate::support::scripts::{Stage, any_directive, any_plan};

struct Rover {
    load: Counter<f64>,
    tank: Accumulator,
    alarm: Register<bool>,
    antenna: Pool,
    arm: Pool,
    files: Queue<u8>,
}

#[mission_model]
impl Rover {
    fn new(model: &mut Builder) -> Self {
        Self {
            load: model.counter("load", 0.0),
            tank: model.accumulator("tank", 0.0),
            alarm: model.register("alarm", false),
            antenna: model.pool("antenna", 1),
            arm: model.pool("arm", 1),
            files: model.queue("files"),
        }
    }
}

/// Holds the antenna and a load for ten seconds.
#[activity_type(duration = 10.seconds())]
struct Talk;

#[effect_model]
impl Talk {
    async fn run(&self, rover: &Rover) -> u8 {
        rover.antenna.using(1, rover.load.using(40.0, delay(10.seconds()))).await;
        7
    }
}

/// Talks, unless the time is up first.
#[activity_type(duration = 10.seconds())]
struct Session {
    #[parameter]
    limit: Duration,
}

#[effect_model]
impl Session {
    async fn run(&self, _: &Rover) -> Option<u8> {
        let said = timeout(self.limit, call(Talk)).await;
        delay(2.seconds() * i64::from(said.is_none())).await;
        said
    }
}

/// Each way is a deadlock, but the last.
#[activity_type]
struct Tangle {
    #[parameter]
    way: u8,
}

#[effect_model]
impl Tangle {
    async fn run(&self, &Rover { antenna, arm, .. }: &Rover) {
        let both = async |first: Pool, second: Pool| {
            let then = async {
                delay(1.seconds()).await;
                second.using(1, delay(1.seconds())).await;
            };
            first.using(1, then).await;
        };
        let long = delay(1.days());
        match self.way {
            0 => _ = antenna.using(1, join(call(Talk), long)).await,
            1 => _ = join(antenna.using(1, call(Talk)), long).await,
            2 => _ = arm.using(1, join(long, arm.using(1, async {}))).await,
            3 => _ = join(both(arm, antenna), both(antenna, arm)).await,
            _ => _ = join(both(arm, antenna), join(both(arm, antenna), call(Talk))).await,
        }
    }
}

fn plan_of(directive: Directive) -> Plan {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 1.minutes());
    plan.directives.push(directive);
    plan
}

fn session(limit: i64) -> Plan {
    plan_of(Directive::of(1, &Session { limit: limit.seconds() }, Duration::ZERO))
}

#[test]
fn what_is_interrupted_gives_back_what_it_held_and_keeps_what_has_flowed() {
    Harness::<Rover>::new().run(async |rover| {
        defer_task(4.seconds(), async |rover: &Rover| rover.alarm.set(true));
        let filling = rover.tank.flowing(1.0, rover.tank.add_over(100.0, 10.seconds()));
        let work = async {
            spawn(Talk);
            defer(6.seconds(), Talk);
            rover.arm.using(1, rover.load.using(5.0, filling)).await;
        };
        assert_eq!(until(rover.alarm, work).await, None);
        assert_eq!((now(), rover.load.get()), (4.seconds(), 0.0));
        assert_eq!((rover.antenna.get(), rover.arm.get()), (1, 1));
        delay(4.seconds()).await;
        assert_eq!((rover.tank.get(), rover.load.get()), (44.0, 0.0));
    });
}

#[test]
fn work_does_not_begin_if_it_is_already_to_be_interrupted() {
    Harness::<Rover>::new().run(async |rover| {
        rover.alarm.set(true);
        assert_eq!(until(rover.alarm, async { rover.load.add(1.0) }).await, None);
        assert_eq!(rover.load.get(), 0.0);
    });
}

#[test]
fn work_that_ends_just_in_time_has_ended_and_its_children_go_on() {
    Harness::<Rover>::new().run(async |rover| {
        let work = async {
            spawn(Talk);
            delay(5.seconds()).await;
        };
        assert_eq!(timeout(5.seconds(), work).await, Some(()));
        assert_eq!(timeout(1.seconds(), delay(2.seconds())).await, None);
        assert_eq!((now(), rover.load.get()), (6.seconds(), 40.0));
    });
}

#[test]
fn of_two_that_wait_five_seconds_one_is_served_and_the_other_gives_up() {
    Harness::<Rover>::new().run(async |rover| {
        spawn_task(async |rover: &Rover| rover.antenna.using(1, delay(2.seconds())).await);
        delay(Duration::ZERO).await;
        let patient = async |rover: &Rover| {
            let talk = async { (now(), delay(9.seconds()).await).0 };
            (rover.antenna.using_within(5.seconds(), 1, talk).await, now())
        };
        let (one, other) = join(call_task(patient), call_task(patient)).await;
        let mut outcomes = [one, other];
        outcomes.sort();
        assert_eq!(outcomes, [(None, 5.seconds()), (Some(2.seconds()), 11.seconds())]);
        assert_eq!(rover.antenna.get(), 1);
    });
}

#[test]
fn a_take_that_times_out_loses_no_item_and_leaves_the_line() {
    Harness::<Rover>::new().run(async |rover| {
        defer_task(3.seconds(), async |rover: &Rover| rover.files.push(9));
        let (brief, long) = (timeout(1.seconds(), rover.files.take()), rover.files.take());
        assert_eq!((join(brief, long).await, now()), ((None, 9), 3.seconds()));
    });
}

#[test]
fn the_loser_of_a_race_ends_with_its_children_and_the_first_wins_a_tie() {
    Harness::<Rover>::new().run(async |rover| {
        let after = async |seconds: i64, answer| (delay(seconds.seconds()).await, answer).1;
        assert_eq!(race(call(Talk), after(3, 1)).await, 1);
        assert_eq!((now(), rover.load.get(), rover.antenna.get()), (3.seconds(), 0.0, 1));
        assert_eq!(race(after(2, 1), after(2, 2)).await, 1);
        assert_eq!(race(after(11, 1), call(Talk)).await, 7);
    });
}

#[test]
fn a_span_says_that_it_was_interrupted_and_no_declared_duration_is_falsified() {
    let results = Simulation::new::<Rover>(&session(4)).unwrap().run().unwrap();
    let endings =
        results.spans().map(|it| (it.end(), it.is_interrupted(), it.attributes().is_some()));
    assert!(endings.eq([(Some(6.seconds()), false, true), (Some(4.seconds()), true, false)]));

    let folder = tempfile::tempdir().unwrap();
    let (path, state) = (folder.path().join("run.json"), folder.path().join("state"));
    results.write(ResultsFile::create(&path, Format::Aerie, results.plan()).unwrap()).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let spans = &file["spans"]["simulatedActivities"];
    assert_eq!(
        (spans[0]["interrupted"].as_bool(), spans[1].get("interrupted")),
        (Some(true), None)
    );

    Simulation::new::<Rover>(&session(4)).unwrap().until(5.seconds()).save(&state).run().unwrap();
    let rest = Simulation::new::<Rover>(&session(4)).unwrap().resume(&state).run().unwrap();
    assert_eq!(rest.spans().next().unwrap().end(), Some(6.seconds()));
}

#[test]
fn a_wait_that_a_timeout_will_end_is_no_deadlock_but_one_in_a_join_is() {
    Harness::<Rover>::new().run(async |rover| {
        assert_eq!(rover.antenna.using(1, timeout(3.seconds(), call(Talk))).await, None);
        assert_eq!(timeout(1.seconds(), rover.arm.using(2, async {})).await, None);
    });
    let faults = (0..5).map(|way| {
        let plan = plan_of(Directive::of(1, &Tangle { way }, Duration::ZERO));
        let results = Simulation::new::<Rover>(&plan).unwrap().run_partial().unwrap();
        results.fault().map(|fault| fault.kind)
    });
    assert!(faults.eq([Some(FaultKind::Deadlock); 4].into_iter().chain([None])));
}

/// Each resource every half second, and each span that has not ended by `from`.
fn course(results: &Results, from: Duration) -> Vec<String> {
    let times = (0..=24).map(|step| 500.milliseconds() * step).filter(|time| *time >= from);
    let values =
        times.flat_map(|time| results.profiles().map(move |it| format!("{:?}", it.at(time))));
    let spans = results.spans().filter(|span| span.end().is_none_or(|end| end >= from));
    let spans = spans
        .map(|it| format!("{it:?} {} {:?}", it.is_interrupted(), it.attributes().map(Value::of)));
    values.chain(spans).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_script_survives_two_saves(plan in any_plan(), first in 1..8_i64, gap in 1..8_i64) {
        let simulation = || Simulation::new::<Stage>(&plan).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let (state, save) = (folder.path().join("state"), 500.milliseconds() * (first + gap));
        simulation().until(500.milliseconds() * first).save(&state).run().unwrap();
        simulation().resume(&state).until(save).save(&state).run().unwrap();
        let rest = simulation().resume(&state).run().unwrap();
        prop_assert_eq!(course(&rest, save), course(&simulation().run().unwrap(), save));
    }

    #[test]
    fn any_script_survives_a_resimulation(plan in any_plan(), mut added in any_directive(9), start in 1..7_i64) {
        let mut session = Resimulation::new::<Stage>(plan).unwrap();
        // This leaves a checkpoint in the midst of the scripts.
        session.results_during(start.seconds()..=start.seconds()).unwrap();
        added.offset += start.seconds();
        session.add(added).unwrap();
        let fresh = Simulation::new::<Stage>(session.plan()).unwrap().run().unwrap();
        let part = session.results_during(start.seconds()..=12.seconds()).unwrap();
        prop_assert_eq!(course(part, start.seconds()), course(&fresh, start.seconds()));
        prop_assert_eq!(listing(session.results().unwrap()), listing(&fresh));
    }
}
