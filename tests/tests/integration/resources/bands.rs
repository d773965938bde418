//! Bands that a value moves right through between two microseconds, and waits that time out.

use merlin_core::protocol::Condition;
use merlin_runtime::Resimulation;
use merlin_runtime::plan::Directive;
use proptest::prelude::*;

use super::*;

/// The first microsecond after a value that rises from 0 at 3 per second has passed 10.
const PASSED: Duration = Duration::from_micros(3_333_334);

/// When a wait from the start ends, if it does within a minute.
fn wakes<C: Condition>(declare: impl FnOnce(&mut Builder) -> C + 'static) -> Option<Duration> {
    let woke = Rc::new(Cell::new(None));
    let note = woke.clone();
    run(1.minutes(), move |model| {
        let condition = Rc::new(declare(model));
        model.background("waiter", async move || {
            wait_until(condition.clone()).await;
            note.set(Some(now()));
        });
        async || {}
    });
    woke.get()
}

fn at(model: &mut Builder, time: Duration, action: impl Fn() + 'static) {
    model.background("action", async move || {
        delay(time).await;
        action();
    });
}

fn ten(value: Real) -> impl Condition + Copy {
    value.between(10.0, 10.0)
}

#[test]
fn a_value_that_moves_through_a_band_wakes_a_wait() {
    assert_eq!(wakes(|_| ten(line(0.0, 3.0))), Some(PASSED));
    assert_eq!(wakes(|_| ten(line(20.0, -3.0))), Some(PASSED));
    assert_eq!(wakes(|_| ten(line(0.0, 1.0) * line(0.0, 1.0))), Some(3_162_278.microseconds()));
    assert_eq!(wakes(|_| ten(line(0.0, 2.0))), Some(5.seconds()));
}

#[test]
fn a_band_that_moves_past_a_value_wakes_a_wait() {
    let edge = || line(0.0, 3.0);
    assert_eq!(wakes(move |_| Real::constant(10.0).between(edge(), edge())), Some(PASSED));
    assert_eq!(wakes(move |model| model.counter("x", 10.0).between(edge(), edge())), Some(PASSED));
}

#[test]
fn a_passage_counts_on_either_side_of_and() {
    for (set_at, expected) in
        [(1.seconds(), Some(PASSED)), (PASSED, Some(PASSED)), (PASSED + 1.microseconds(), None)]
    {
        let flag = move |model: &mut Builder| {
            let flag = model.register("flag", false);
            at(model, set_at, move || flag.set(true));
            flag
        };
        assert_eq!(wakes(move |model| flag(model) & ten(line(0.0, 3.0))), expected);
        assert_eq!(wakes(move |model| ten(line(0.0, 3.0)).and(flag(model))), expected);
    }
}

#[test]
fn a_passage_counts_where_the_value_changes_course() {
    assert_eq!(wakes(|_| ten(line(0.0, 3.0).min(10.000_001))), Some(PASSED));
    // The second line overtakes the first, and both pass 10 only after that, within the microsecond.
    assert_eq!(wakes(|_| ten(line(9.0, 0.0).max(line(-33_333_325.0, 1e7)))), Some(PASSED));
}

#[test]
fn jumps_inverted_bands_and_bounds_are_no_passage() {
    // The jump lands where a value would be that had moved through the band.
    let jumping = |model: &mut Builder| {
        let offset = model.counter("offset", -1000.0);
        at(model, PASSED, move || offset.add(1000.0));
        line(0.0, 3.0) + offset
    };
    assert_eq!(wakes(move |model| ten(jumping(model))), None);
    assert_eq!(wakes(move |model| Discrete::when(ten(jumping(model)))), None);
    assert_eq!(wakes(|_| ten(line(0.0, 3.0) + Discrete::table(-1e3, [(PASSED, 0.0)]))), None);
    assert_eq!(wakes(|_| line(0.0, 3.0).between(10.000_001, 10.0)), None);
    assert_eq!(wakes(|_| line(0.0, 3.0).between(20.0, 10.0)), None);
    let full = |model: &mut Builder| model.clamped_integral("tank", 0.0, 3.0, 0.0..=10.0);
    assert_eq!(wakes(move |model| full(model).between(10.000_001, 10.000_001)), None);
}

fn declare_watchers(model: &mut Builder) {
    let band = ten(*model.integral("tank", 0.0, 3.0));
    let passes = model.counter("passes", 0);
    model.whenever("count", band, async move || passes.add(1));
    model.record("inside", Discrete::when(band));
    model.record("outside", Discrete::when(band.not()));
    model.record("chosen", Real::choose(band, 1.0, 0.0));
}

#[test]
fn resources_and_reactions_see_a_passage_once() {
    let results = run(1.minutes(), |model| {
        declare_watchers(model);
        let band = ten(line(0.0, 3.0));
        let unwatched = Discrete::when(band);
        async move || {
            delay(PASSED).await;
            assert!(unwatched.get());
            assert!(!wait_at_most(1.seconds(), band).await);
        }
    });
    assert_eq!(steps::<i32>(&results, "passes"), [(0.0, 0), (3.333_334, 1)]);
    assert_eq!(steps(&results, "inside"), [(0.0, false), (3.333_334, true), (3.333_335, false)]);
    assert_eq!(steps(&results, "outside"), [(0.0, true)]);
    assert_eq!(recorded(&results, "chosen", PASSED), 1.0);
}

#[test]
fn a_passage_is_seen_across_a_save() {
    let simulation = || {
        DECLARATION.set(Some(Box::new(declare_watchers)));
        Simulation::new::<Bench>(&Plan::new(Timestamp::UNIX_EPOCH, 5.seconds())).unwrap()
    };
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    for offset in -1..=2_i64 {
        let saved = PASSED + offset.microseconds();
        simulation().until(saved).save(&state).run().unwrap();
        let rest = simulation().resume(&state).run().unwrap();
        assert!(rest.notes().is_empty());
        assert_eq!(rest.value("passes", 5.seconds()), Ok(1));
        for time in [saved, saved + 1.microseconds()] {
            assert_eq!(rest.value("inside", time), Ok(time == PASSED));
        }
    }
}

struct Watchers;

#[mission_model]
impl Watchers {
    fn new(model: &mut Builder) -> Self {
        declare_watchers(model);
        Self
    }
}

/// Takes so many steps that a checkpoint follows its instant.
#[activity_type]
struct Fidget;

#[effect_model]
impl Fidget {
    async fn run(&self, _: &Watchers) {
        for _ in 0..20_000 {
            next_round().await;
        }
    }
}

#[test]
fn a_passage_is_seen_once_from_a_checkpoint_beside_it() {
    for offset in -1..=1_i64 {
        let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 5.seconds());
        plan.directives.push(Directive::new(1, "Fidget", PASSED + offset.microseconds()));
        let mut session = Resimulation::new::<Watchers>(plan).unwrap();
        session.results().unwrap();
        session.add(Directive::new(2, "Fidget", 4.seconds())).unwrap();
        let results = session.results().unwrap();
        assert_eq!(steps::<i32>(results, "passes"), [(0.0, 0), (3.333_334, 1)]);
        assert_eq!(steps(results, "inside"), [(0.0, false), (3.333_334, true), (3.333_335, false)]);
    }
}

#[test]
fn a_wait_that_times_out_agrees_with_the_next_read() {
    for (initial, rounds) in [false, true].into_iter().flat_map(|on| (0..4).map(move |n| (on, n))) {
        run(1.minutes(), move |model| {
            let flag = model.register("flag", initial);
            model.background("other", async move || {
                delay(10.seconds()).await;
                for _ in 0..rounds {
                    next_round().await;
                }
                flag.toggle();
            });
            let is_time = line(0.0, 1.0).at_least(10.0);
            async move || {
                let answer = wait_at_most(10.seconds(), flag & is_time).await;
                assert_eq!((answer, now()), (flag.get(), 10.seconds()));
                assert_eq!(answer, initial != (rounds == 0));
            }
        });
    }
}

#[test]
fn a_passage_at_the_deadline_is_in_time() {
    run(1.minutes(), |_| {
        let band = ten(line(0.0, 3.0));
        async move || assert!(wait_at_most(PASSED, band).await)
    });
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_band_is_entered_when_its_near_edge_is_reached(
        rate in 0.1..1e7_f64,
        seconds in 0.001..50.0_f64,
        width in prop::sample::select(vec![0.0, 1e-9, 1.0]),
        sign in prop::sample::select(vec![1.0, -1.0]),
    ) {
        let near = rate * seconds;
        let (one, other) = (sign * near, sign * (near + width));
        let band = move || line(0.0, sign * rate).between(one.min(other), one.max(other));
        let reached = wakes(move |_| line(0.0, rate).at_least(near));
        prop_assert!(reached.is_some());
        prop_assert_eq!(wakes(move |_| band()), reached);
        prop_assert_eq!(wakes(move |_| Discrete::when(band())), reached);
    }
}
