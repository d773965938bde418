//! Rules that lack data for some of the plan.

use std::ops::Bound::{Excluded, Included};

use merlin_core::constraints::{DiscreteProfile, Interval, RealProfile};
use merlin_core::prelude::*;
use merlin_runtime::Results;
use merlin_runtime::testing::PlanBuilder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

struct Camera {
    heat: Counter<f64>,
}

#[mission_model]
impl Camera {
    fn new(model: &mut Builder) -> Self {
        Self { heat: model.counter("heat", 0.0) }
    }
}

#[activity_type]
struct Expose {
    #[parameter]
    heat: f64,
}

#[effect_model]
impl Expose {
    async fn run(&self, camera: &Camera) {
        camera.heat.using(self.heat, delay(1.hours())).await;
    }
}

fn hours(start: i64, end: i64) -> Interval {
    (start.hours()..end.hours()).into()
}

fn to_the_end(start: i64) -> Interval {
    (start.hours()..=24.hours()).into()
}

/// It is lit from 2 h on, as far as the data goes.
fn lit() -> Windows {
    DiscreteProfile::new("lit", hours(0, 12), [(0.hours(), false), (2.hours(), true)]).is(true)
}

fn cool(camera: &Camera, run: &Run) -> Windows {
    run.real(camera.heat).at_most(50.0)
}

#[constraint]
fn both(camera: &Camera, run: &Run) -> Windows {
    cool(camera, run) & run.activities::<Expose>().windows().implies(lit())
}

#[constraint]
fn each(_: &Camera, run: &Run) -> impl Verdict {
    run.activities::<Expose>().each(|_| lit())
}

#[constraint]
fn short(_: &Camera, _: &Run) -> Windows {
    Windows::new(hours(0, 12), [hours(0, 12)])
}

#[constraint]
fn either(camera: &Camera, run: &Run) -> Windows {
    cool(camera, run) | lit()
}

#[constraint]
fn narrowed(camera: &Camera, run: &Run) -> Windows {
    cool(camera, run) & lit().during(hours(2, 12))
}

#[constraint]
fn narrowed_and_negated(camera: &Camera, run: &Run) -> Windows {
    !(cool(camera, run) & !lit().during(hours(2, 12)))
}

#[constraint]
fn narrowed_and_shifted(camera: &Camera, run: &Run) -> Windows {
    (cool(camera, run) & lit().during(hours(2, 12))).shift(Duration::ZERO, 30.minutes())
}

#[constraint]
fn narrowed_too_little(_: &Camera, _: &Run) -> Windows {
    lit().during(hours(2, 14))
}

#[constraint]
fn difference(camera: &Camera, run: &Run) -> Windows {
    let limit = RealProfile::new("limit", hours(0, 12), [(0.hours(), 50.0, 0.0)]);
    (limit - run.real(camera.heat)).at_least(0.0)
}

#[constraint]
fn delayed(_: &Camera, _: &Run) -> Windows {
    let late = RealProfile::new("late", to_the_end(6), [(6.hours(), 1.0, 0.0)]);
    late.delayed(2.hours()).at_least(0.0)
}

#[constraint]
fn long_days(_: &Camera, _: &Run) -> Windows {
    !lit().longer_than(11.hours())
}

#[constraint]
fn tally(_: &Camera, _: &Run) -> Windows {
    lit().accumulated().at_most(15.hours())
}

#[constraint]
fn total(_: &Camera, _: &Run) -> bool {
    lit().total() <= 15.hours()
}

fn results() -> Results {
    let mut plan = PlanBuilder::<Camera>::new(Timestamp::UNIX_EPOCH, 24.hours());
    for (hour, heat) in [(3_i64, 10.0), (15, 10.0), (18, 90.0)] {
        plan.add(hour.hours(), Expose { heat });
    }
    plan.simulate().unwrap()
}

/// Where a rule is broken, and where it is not checked.
fn verdict(name: &str) -> (Vec<Interval>, Vec<Interval>) {
    let results = results();
    let check = results.check();
    let finding = check.findings().iter().find(|finding| finding.name == name).unwrap();
    assert_eq!(finding.error.is_some(), !finding.unchecked.is_empty(), "{finding:?}");
    (finding.violations.iter().map(|each| each.window).collect(), finding.unchecked.clone())
}

#[test]
fn false_and_unknown_is_false_and_true_or_unknown_is_true() {
    assert_eq!(verdict("both"), (vec![hours(18, 19)], vec![hours(15, 16)]));
    assert_eq!(verdict("either"), (vec![], vec![hours(18, 19)]));
}

#[test]
fn time_that_lacks_data_is_not_checked() {
    let after = |hour: i64| Interval::new(Excluded(hour.hours()), Included(24.hours()));
    for (name, unchecked) in [
        ("each", vec![hours(15, 16), hours(18, 19)]),
        ("short", vec![to_the_end(12)]),
        ("difference", vec![to_the_end(12)]),
        ("delayed", vec![hours(0, 8)]),
        ("long_days", vec![to_the_end(2)]),
        ("tally", vec![after(17)]),
        ("total", vec![to_the_end(12)]),
        ("narrowed_too_little", vec![hours(12, 14)]),
    ] {
        assert_eq!(verdict(name), (vec![], unchecked), "{name}");
    }
}

#[test]
fn during_excuses_only_its_own_side() {
    assert_eq!(verdict("narrowed"), (vec![hours(18, 19)], vec![]));
    assert_eq!(verdict("narrowed_and_negated"), (vec![], vec![]));
    let late = (1110.minutes()..19.hours()).into();
    assert_eq!(verdict("narrowed_and_shifted"), (vec![late], vec![]));
}

#[test]
fn a_check_gives_both_the_violations_and_the_time_that_was_not_checked() {
    let results = results();
    let check = results.check();
    let text = check.to_string();
    assert!(
        text.contains("it lacks data for [1970-01-01T15:00:00Z, 1970-01-01T16:00:00Z)\n"),
        "{text}"
    );
    assert!(text.contains("both: 1 violation") && !check.passed(), "{text}");

    let mut bytes = Vec::new();
    check.write_json(&mut bytes).unwrap();
    let written: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    let unchecked = json!([{
        "start": "1970-01-01T15:00:00Z", "end": "1970-01-01T16:00:00Z",
        "includes_start": true, "includes_end": false, "duration_us": 3_600_000_000_i64,
    }]);
    assert_eq!(written["constraints"][0]["unchecked"], unchecked);
}

const END: i64 = 16;

/// True in each microsecond whose bit is set, and known in `known`.
fn of_bits(bits: u16, known: Interval) -> Windows {
    let set = (0..END).filter(|bit| bits >> bit & 1 == 1);
    Windows::new(known, set.map(|bit| bit.microseconds()..(bit + 1).microseconds()))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 128, ..ProptestConfig::default() })]

    /// Whatever the missing data turns out to be, no answer that was given may change.
    #[test]
    fn what_is_decided_holds_for_any_missing_data(
        (a, b, c) in any::<(u16, u16, u16)>(),
        (from, length) in (0..END, 0..END),
        (x, y) in (0..5_i64, -4..5_i64),
    ) {
        let whole = Interval::from(Duration::ZERO..END.microseconds());
        let known = whole.intersection((from.microseconds()..(from + length).microseconds()).into());
        let (x, y) = (x.microseconds(), y.microseconds());
        let rules = |data: Windows| {
            let mixed = data & of_bits(b, whole) | !of_bits(b | c, whole);
            let recent = mixed.rolling(x + Duration::MICROSECOND);
            [
                mixed.shift(x, y),
                mixed.longer_than(x),
                mixed.shorter_than(x),
                mixed.starts(),
                mixed.ends(),
                mixed.accumulated().at_most(x),
                recent.at_most(y),
                recent.at_least(y),
                mixed,
            ]
        };
        let partial = rules(of_bits(a, known));
        for (index, (partial, full)) in partial.into_iter().zip(rules(of_bits(a, whole))).enumerate() {
            prop_assert_eq!(full.unknown().next(), None);
            prop_assert_eq!((partial.clone() & !full.clone()).iter().next(), None, "rule {}", index);
            prop_assert_eq!((!partial & full).iter().next(), None, "rule {}", index);
        }
    }
}
