//! Results hold true curves, and only files hold chords.

use std::cell::RefCell;

use merlin_core::prelude::*;
use merlin_core::protocol::Linear;
use merlin_core::resources::Polynomial;
use merlin_runtime::plan::Plan;
use merlin_runtime::testing::PlanBuilder;
use merlin_runtime::{Results, Simulation};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The range falls from 600 m to 100 m at 1,000 s, and then rises for ever.
struct Approach {
    range: Integral,
}

#[mission_model]
impl Approach {
    fn new(model: &mut Builder) -> Self {
        let speed: Integral = model.integral("speed", -1.0, 0.001);
        Self { range: model.integral("range", 600.0, speed) }
    }
}

#[constraint]
fn keep_out(approach: &Approach, run: &Run) -> Windows {
    run.real(approach.range).at_least(200.0)
}

#[constraint]
fn slow_approach(approach: &Approach, run: &Run) -> Windows {
    run.real(approach.range).rate().at_least(-0.75)
}

fn approach(length: Duration) -> Results {
    PlanBuilder::<Approach>::new(Timestamp::UNIX_EPOCH, length).simulate().unwrap()
}

#[test]
fn a_rule_judges_the_curve_however_long_the_plan_is() {
    for length in [1.hours(), 1.days(), 30.days(), 3650.days()] {
        let results = approach(length);
        let check = results.check();
        let [near, fast] = [0, 1].map(|rule| &check.findings()[rule].violations[..]);
        let ([near], [fast]) = (near, fast) else { panic!("{check}") };
        // The roots are 1,000 s less and more the square root of 200,000.
        let crossings = [552_786_405, 1_447_213_596].map(Duration::from_micros);
        assert_eq!([near.window.start(), near.window.end()], crossings);
        let worst = near.worst.as_ref().unwrap();
        assert!((worst.value.as_f64().unwrap() - 100.0).abs() < 1e-9, "{worst:?}");
        assert!((worst.time.as_secs_f64() - 1000.0).abs() < 1e-5, "{worst:?}");
        assert_eq!(fast.window, (Duration::ZERO..250.seconds()).into());

        assert_eq!(results.value::<f64>("range", 1000.seconds()), Ok(100.0));
        let area = results.real("range").unwrap().during(Duration::ZERO..3000.seconds()).integral();
        assert!((area.unwrap() - 1.8e6).abs() < 1e-6);
    }
}

#[test]
fn the_chords_of_the_first_hour_do_not_depend_on_the_end() {
    let chords = |length| {
        let results = approach(length);
        let mut chords = results.profile("range").unwrap().typed::<Linear>().unwrap().to_vec();
        chords.retain(|(start, _)| *start < 1.hours());
        chords
    };
    let (short, long) = (chords(1.hours()), chords(30.days()));
    assert_eq!(long, chords(1.days()));
    assert_eq!(short[..short.len() - 1], long[..long.len() - 1]);
    assert!(long.iter().any(|(start, line)| (*start, line.initial) == (1000.seconds(), 100.0)));
}

thread_local! {
    static COURSES: RefCell<Vec<(Duration, Polynomial)>> = RefCell::default();
}

/// Follows each of the running test's courses from its start.
struct Follower;

#[mission_model]
impl Follower {
    fn new(model: &mut Builder) -> Self {
        let courses = COURSES.take();
        let course = model.register("course", courses[0].1.clone()).unrecorded();
        model.record("x", Real::<f64>::following(course));
        model.background("switch", async move || {
            for (start, next) in &courses {
                delay_until(*start).await;
                course.set(next.clone());
            }
        });
        Self
    }
}

/// Up to three courses of up to the fourth degree, which turn within a few `tick`s of each epoch.
fn courses(tick: Duration) -> impl Strategy<Value = Vec<(Duration, Polynomial)>> {
    let course = (0..300_i64, prop::collection::vec(-3.0..3.0, 1..=5));
    prop::collection::vec(course, 1..=3).prop_map(move |courses| {
        let scale = 1.0 / (100.0 * tick.as_secs_f64());
        let course = |(index, (epoch, terms)): (i64, (i64, Vec<f64>))| {
            let terms = terms.into_iter().zip(0..).map(|(term, power)| term * scale.powi(power));
            (tick * (100 * index), Polynomial::new(tick * epoch, terms))
        };
        (0..).zip(courses).map(course).collect()
    })
}

fn follow(courses: &[(Duration, Polynomial)], length: Duration) -> Results {
    COURSES.set(courses.to_vec());
    PlanBuilder::<Follower>::new(Timestamp::UNIX_EPOCH, length).simulate().unwrap()
}

fn course_at(courses: &[(Duration, Polynomial)], time: Duration) -> &Polynomial {
    &courses.iter().rfind(|(start, _)| *start <= time).unwrap().1
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn queries_agree_with_a_read_at_every_microsecond(
        courses in courses(Duration::MICROSECOND),
        limit in -2.0..2.0,
        from in 0..300_i64,
    ) {
        let window = from.microseconds()..=300.microseconds();
        let whole = follow(&courses, *window.end()).real("x").unwrap();
        let x = whole.during(window);
        let (above, below, rate) = (x.above(limit), x.below(limit), x.rate());
        let mixed = x.clone() * 2.0 - whole.delayed(7.microseconds());
        let read = |time| course_at(&courses, time).at(time);
        let times = || (from..=300).map(Duration::from_micros);
        for time in times() {
            prop_assert_eq!(x.at(time), Some(read(time)));
            prop_assert_eq!(rate.at(time), Some(course_at(&courses, time).derivative().at(time)));
            prop_assert_eq!(above.contains(time), read(time) > limit);
            prop_assert_eq!(below.contains(time), read(time) < limit);
            let earlier = read((time - 7.microseconds()).max(Duration::ZERO));
            prop_assert!((mixed.at(time).unwrap() - (2.0 * read(time) - earlier)).abs() < 1e-9);
        }
        let (min, max) = (x.min().unwrap(), x.max().unwrap());
        prop_assert_eq!(Some(min.value), times().map(read).reduce(f64::min));
        prop_assert_eq!(Some(max.value), times().map(read).reduce(f64::max));
        prop_assert_eq!([read(min.time), read(max.time)], [min.value, max.value]);
    }

    #[test]
    fn chords_keep_a_local_tolerance_and_reach_the_extremes(courses in courses(1.seconds())) {
        let results = follow(&courses, 300.seconds());
        let chords = results.profile("x").unwrap().typed::<Linear>().unwrap();
        let ends = chords[1..].iter().map(|chord| chord.0 - Duration::MICROSECOND);
        let mut highest = f64::MIN;
        for (&(start, line), end) in chords.iter().zip(ends.chain([300.seconds()])) {
            let (course, middle) = (course_at(&courses, start), start + (end - start) / 2);
            let size = course.at(start).abs().max(course.at(end).abs());
            let error = (line.after(middle - start) - course.at(middle)).abs();
            prop_assert!(error <= 1.01e-4 * size + 1e-12, "{error} of {size} at {middle}");
            highest = highest.max(line.initial).max(line.after(end - start));
        }
        let max = results.real("x").unwrap().max().unwrap().value;
        prop_assert!((highest - max).abs() < 1e-9, "{highest} for {max}");
    }
}

#[test]
fn a_curve_that_no_file_can_hold_is_a_fault_with_readable_results() {
    struct Fussy;

    #[mission_model]
    impl Fussy {
        fn new(model: &mut Builder) -> Self {
            let square = Real::<f64>::following(Polynomial::new(Duration::ZERO, [1.0, 0.0, 1.0]));
            model.record("x", square).tolerance(1e-12);
            Self
        }
    }

    let plan = Plan::new(Timestamp::UNIX_EPOCH, 30.days());
    let fussy = Simulation::new::<Fussy>(&plan).unwrap().run_partial().unwrap();
    COURSES.set(vec![(Duration::ZERO, Polynomial::new(Duration::ZERO, [0.0, 0.0, 1e300]))]);
    let vast = Simulation::new::<Follower>(&plan).unwrap().run_partial().unwrap();
    for (results, complaint) in [(fussy, "a wider `tolerance`"), (vast, "not a finite number")] {
        assert!(results.fault().unwrap().to_string().contains(complaint), "{results:?}");
        let chords = results.profile("x").unwrap().typed::<Linear>().unwrap();
        assert!(chords.len() < 10_000 && chords.iter().all(|(_, line)| line.rate.is_finite()));
    }
}
