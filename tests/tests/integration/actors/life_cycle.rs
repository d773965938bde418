//! Running, stopping and failing.

use std::collections::HashSet;
use std::sync::{Arc, Barrier, Mutex, mpsc};

use merlin_actors::clients::{Generator, Tick, Timer, Wave};
use merlin_actors::{ClientFailure, RunError, actorscript};

use super::*;

fn seconds() -> Generator<X> {
    Generator::new([Wave::ramp(0.0, 1.0)])
}

fn failure(network: Network, executor: Executor) -> ClientFailure {
    match network.check().unwrap().executor(executor).run().wait() {
        Err(RunError::Client(failure)) => *failure,
        other => panic!("expected a client's failure, found {other:?}"),
    }
}

#[test]
fn a_client_is_told_the_time_and_its_step() {
    let mut network = network();
    let (seen, steps) = mpsc::channel();
    let source = count_to(2);
    let stage = Stage::new(move |x, step: Step| {
        seen.send((step.index(), step.time(), step.length()))?;
        Ok(x)
    });
    actorscript! { network;
        5: source[X] -> stage[X] -> _;
    }
    finish(network, Executor::Automatic);
    let expected = [0, 1].map(|index| (index, 5.milliseconds() * index as i64, 5.milliseconds()));
    assert!(steps.try_iter().eq(expected));
}

#[test]
fn the_earliest_error_is_reported_with_its_actor_and_step() {
    let failing_at = |index| {
        Stage::new(
            move |x, step: Step| if step.index() < index { Ok(x) } else { Err("jammed".into()) },
        )
    };
    for executor in EXECUTORS {
        let mut network = network();
        let (source, later, sooner) = (count_to(5000), failing_at(702), failing_at(700));
        actorscript! { network;
            2: source[X]$fed -> later[X] -> sooner[X]$passed;
        }
        let failure = failure(network, executor);
        assert_eq!(
            failure.to_string(),
            "actor `sooner` failed at step 1400 (00:00:01.400000): jammed"
        );
        let outcome = failure.into_outcome();
        assert_eq!((outcome[fed].samples().len(), outcome[passed].samples().len()), (701, 700));
        assert_eq!(outcome[sooner].sample, 701.0);
    }
}

#[test]
fn a_panic_is_reported_with_its_actor_and_step() {
    for executor in EXECUTORS {
        let mut network = network();
        let source = count_to(100);
        let stage = Stage::new(|x, _| if x < 42.0 { Ok(x) } else { panic!("{x} is too much") });
        actorscript! { network;
            1: source[X] -> stage[X] -> _;
        }
        let ClientFailure { actor, step, cause, .. } = failure(network, executor);
        assert_eq!((&*actor, step, &*cause.to_string()), ("stage", 41, "panicked: 42 is too much"));
    }
}

#[test]
fn ending_without_notice_is_an_error() {
    struct Sudden(bool);
    impl Update for Sudden {
        type Inputs = ();
        type Outputs = ();

        fn update(&mut self, _: Step) -> Result<(), ClientError> {
            self.0 = true;
            Ok(())
        }

        fn remaining(&self) -> Option<u64> {
            Some(if self.0 { 0 } else { 100 })
        }
    }
    let mut network = network();
    let _: Actor<_> = network.add("sudden", Sudden(false));
    assert!(
        failure(network, Executor::Automatic).to_string().contains("`remaining` promised more")
    );
}

#[test]
fn a_timer_or_a_time_bounds_endless_sources_exactly() {
    for executor in EXECUTORS {
        for (ticks, time, expected) in
            [(1000, 1.hours(), 1000), (1000, 0.0105.seconds(), 11), (0, 1.hours(), 0)]
        {
            let mut network = network();
            let (timer, clock) = (Timer::new(ticks), seconds());
            actorscript! { network;
                1: timer[Tick] -> _;
                1: clock[X]$log;
            }
            let outcome = network.check().unwrap().executor(executor).run_for(time).wait().unwrap();
            assert_eq!(
                (outcome.steps(), outcome[log].samples().len() as u64),
                (expected, expected)
            );
        }
    }
}

#[test]
fn waiting_for_an_endless_run_is_an_error() {
    let mut network = network();
    let clock: Actor<_> = network.add("clock", seconds());
    network.ignore(clock.output(X));
    assert!(matches!(network.check().unwrap().run().wait(), Err(RunError::Endless)));
}

#[test]
fn a_run_goes_on_in_the_background_and_stops_with_all_actors_level() {
    for executor in EXECUTORS {
        let mut network = network();
        let (reached, progress) = mpsc::channel();
        let clock = seconds();
        let stage = Stage::new(move |x, step: Step| {
            if step.index() == 1000 {
                reached.send(())?;
            }
            Ok(x)
        });
        actorscript! { network;
            1: clock[X]$before -> stage[X]$after;
        }
        let running = network.check().unwrap().executor(executor).run();
        progress.recv().unwrap();
        let outcome = running.stop().unwrap();
        assert!(outcome.steps() > 1000);
        assert_eq!(outcome[after].samples().len() as u64, outcome.steps());
        assert_eq!(outcome[before].samples(), outcome[after].samples());
    }
}

#[test]
fn dropping_the_handle_stops_the_run() {
    let mut network = network();
    let (alive, dropped) = mpsc::channel::<()>();
    let clock = seconds();
    let stage = Stage::new(move |x, _| {
        let _held = &alive;
        Ok(x)
    });
    actorscript! { network;
        1: clock[X] -> stage[X] -> _;
    }
    drop(network.check().unwrap().run());
    assert_eq!(dropped.recv(), Err(mpsc::RecvError));
}

#[test]
fn a_run_can_be_awaited() {
    let mut network = network();
    let source: Actor<_> = network.add("source", count_to(3));
    let log = network.log(source.output(X));
    let last = async { network.check().unwrap().run().await.unwrap()[log].samples()[2] };
    assert_eq!(pollster::block_on(last), 3.0);
}

#[test]
fn threads_overlap_the_stages_of_a_chain() {
    // The first stage's second update and the second's first can only pass the barrier together.
    let barrier = Arc::new(Barrier::new(2));
    let meeting_at = |index| {
        let barrier = Arc::clone(&barrier);
        Stage::new(move |x, step: Step| {
            if step.index() == index {
                barrier.wait();
            }
            Ok(x)
        })
    };
    let mut network = network();
    let (source, first, second) = (count_to(3), meeting_at(1), meeting_at(0));
    actorscript! { network;
        1: source[X] -> first[X] -> second[X]$log;
    }
    assert_eq!(finish(network, EXECUTORS[2])[log].samples(), [1.0, 2.0, 3.0]);
}

#[test]
fn the_default_moves_heavy_actors_to_threads() {
    let threads = Arc::new(Mutex::new(HashSet::new()));
    let heavy = || {
        let threads = Arc::clone(&threads);
        Stage::new(move |x, _| {
            threads.lock().unwrap().insert(std::thread::current().id());
            std::thread::sleep(std::time::Duration::from_millis(1));
            Ok(x)
        })
    };
    let mut network = network();
    let (source, first, second) = (count_to(50), heavy(), heavy());
    actorscript! { network;
        1: source[X] -> first[X] -> second[X] -> _;
    }
    finish(network, Executor::Automatic);
    let cores = std::thread::available_parallelism().unwrap().get();
    assert_eq!(threads.lock().unwrap().len() > 1, cores > 1);
}
