//! The interval algebra against brute force.
//!
//! A short plan is cut into slots: slot `2t` is the instant `t`, and slot `2t + 1` is the open
//! stretch between `t` and the next microsecond.

use std::ops::Bound::{Excluded, Included};

use merlin_core::constraints::{DiscreteProfile, Interval, RealProfile, Verdict, Windows};
use merlin_core::time::{Duration, TimeUnits};
use merlin_core::value::Value;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const END: i64 = 24;
const SLOTS: usize = 2 * END as usize + 1;

fn micros(count: i64) -> Duration {
    count.microseconds()
}

fn scope() -> Interval {
    (micros(0)..=micros(END)).into()
}

fn slot(index: usize) -> Interval {
    let time = index as i64 / 2;
    match index % 2 {
        0 => (micros(time)..=micros(time)).into(),
        _ => Interval::new(Excluded(micros(time)), Excluded(micros(time + 1))),
    }
}

fn windows(truth: &[bool]) -> Windows {
    Windows::new(scope(), (0..SLOTS).rev().filter(|&index| truth[index]).map(slot))
}

fn slots(windows: &Windows) -> Vec<bool> {
    let list: Vec<Interval> = windows.iter().collect();
    for pair in list.windows(2) {
        let touch = pair[0].end() == pair[1].start();
        let apart = !pair[0].includes_end() && !pair[1].includes_start();
        assert!(pair[0].end() < pair[1].start() || touch && apart, "not merged: {list:?}");
    }
    table(|index| list.iter().any(|window| !window.intersection(slot(index)).is_empty()))
}

fn table(truth: impl Fn(usize) -> bool) -> Vec<bool> {
    (0..SLOTS).map(truth).collect()
}

/// The first slot of each run of truth, and the slot after its last.
fn runs(truth: &[bool]) -> Vec<(i64, i64)> {
    let at = |index: i64| index >= 0 && truth.get(index as usize) == Some(&true);
    let edges: Vec<i64> = (0..=SLOTS as i64).filter(|&index| at(index) != at(index - 1)).collect();
    edges.chunks(2).map(|pair| (pair[0], pair[1])).collect()
}

fn covering(runs: impl Iterator<Item = (i64, i64)> + Clone) -> Vec<bool> {
    table(|index| runs.clone().any(|(from, to)| (from..to).contains(&(index as i64))))
}

fn true_time(truth: &[bool], from: i64, to: i64) -> Duration {
    micros((from.max(0)..to).filter(|time| truth[2 * *time as usize + 1]).count() as i64)
}

fn truth() -> impl Strategy<Value = Vec<bool>> {
    prop::collection::vec(prop::bool::weighted(0.25), SLOTS).prop_map(|flips| {
        let flip = |state: &mut bool, flip: bool| {
            *state ^= flip;
            Some(*state)
        };
        flips.into_iter().scan(false, flip).collect()
    })
}

type Segment = (Duration, f64, f64);

/// Segments whose rates cross whole limits both on and between microseconds.
fn segments() -> impl Strategy<Value = Vec<Segment>> {
    let rate = prop::sample::select(&[0.0, 1e6, -1e6, 5e5, -3e5, 7e5, -2.5e6, 1e-300][..]);
    prop::collection::vec((0..=END, -4..=4_i32, rate), 1..6).prop_map(|mut segments| {
        segments.sort_by_key(|segment| segment.0);
        segments[0].0 = 0;
        segments
            .into_iter()
            .map(|(start, value, rate)| (micros(start), f64::from(value), rate))
            .collect()
    })
}

fn read(segments: &[Segment], time: Duration) -> f64 {
    let (start, value, rate) = segments.iter().rfind(|segment| segment.0 <= time).unwrap();
    value + rate * (time - *start).as_secs_f64()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..ProptestConfig::default() })]

    #[test]
    fn logic_is_slot_by_slot(a in truth(), b in truth()) {
        prop_assert_eq!(slots(&windows(&a)), a.clone());
        prop_assert_eq!(slots(&!windows(&a)), table(|i| !a[i]));
        prop_assert_eq!(slots(&(windows(&a) & windows(&b))), table(|i| a[i] && b[i]));
        prop_assert_eq!(slots(&(windows(&a) | windows(&b))), table(|i| a[i] || b[i]));
        prop_assert_eq!(slots(&windows(&a).implies(windows(&b))), table(|i| !a[i] || b[i]));
    }

    #[test]
    fn a_narrow_scope_confines_its_own_side(a in truth(), b in truth(), from in 0..END, to in 0..END) {
        let narrow = !windows(&a).during(micros(from)..micros(to)) | windows(&b);
        let inside = |index| (2 * from..2 * to).contains(&(index as i64));
        prop_assert_eq!(slots(&narrow), table(|i| inside(i) && !a[i] || b[i]));
        prop_assert_eq!(slots(&!narrow), table(|i| inside(i) && a[i] && !b[i]));
    }

    #[test]
    fn shifting_moves_both_ends(a in truth(), start in -6..6_i64, end in -6..6_i64) {
        let runs = runs(&a);
        let moved = runs.iter().map(|(from, to)| (from + 2 * start, to + 2 * end));
        prop_assert_eq!(slots(&windows(&a).shift(micros(start), micros(end))), covering(moved));
    }

    #[test]
    fn filters_and_ends_see_whole_windows(a in truth(), limit in 0..5_i64) {
        let runs = runs(&a);
        let runs = runs.iter().copied();
        let length = |(from, to): &(i64, i64)| to / 2 - from / 2;
        let instant = |edge: i64| (edge / 2 * 2, edge / 2 * 2 + 1);
        let a = windows(&a);
        let longer = runs.clone().filter(|run| length(run) > limit);
        prop_assert_eq!(slots(&a.longer_than(micros(limit))), covering(longer));
        let shorter = runs.clone().filter(|run| length(run) < limit);
        prop_assert_eq!(slots(&a.shorter_than(micros(limit))), covering(shorter));
        prop_assert_eq!(slots(&a.starts()), covering(runs.clone().map(|run| instant(run.0))));
        let ended = runs.filter(|run| run.1 < SLOTS as i64);
        prop_assert_eq!(slots(&a.ends()), covering(ended.map(|run| instant(run.1))));
    }

    #[test]
    fn tallies_count_true_time(a in truth(), width in 1..30_i64, limit in 0..8_i64) {
        let (accumulated, rolling) = (windows(&a).accumulated(), windows(&a).rolling(micros(width)));
        let limit = micros(limit);
        let (at_most, at_least) = (rolling.at_most(limit), rolling.at_least(limit));
        prop_assert_eq!(windows(&a).total(), true_time(&a, 0, END));
        for time in 0..=END {
            let recent = true_time(&a, time - width, time);
            prop_assert_eq!(accumulated.at(micros(time)), Some(true_time(&a, 0, time)));
            prop_assert_eq!(rolling.at(micros(time)), Some(recent));
            prop_assert_eq!(at_most.contains(micros(time)), recent <= limit);
            prop_assert_eq!(at_least.contains(micros(time)), recent >= limit || time < width);
        }
    }

    #[test]
    fn comparisons_agree_with_reads(segments in segments(), limit in -4..=4) {
        let (profile, limit) = (RealProfile::new("x", scope(), segments.clone()), f64::from(limit));
        let (above, below) = (slots(&profile.above(limit)), slots(&profile.below(limit)));
        prop_assert_eq!(slots(&profile.at_most(limit)), table(|i| !above[i]));
        prop_assert_eq!(slots(&profile.at_least(limit)), table(|i| !below[i]));
        for index in 0..SLOTS {
            let time = slot(index).start();
            let mut value = read(&segments, time);
            // Between microseconds the earlier read stands, unless it is just leaving the limit.
            let next = time + micros(1);
            if index % 2 == 1 && value == limit && segments.iter().all(|segment| segment.0 != next) {
                value = read(&segments, next);
            }
            prop_assert_eq!((above[index], below[index]), (value > limit, value < limit), "{}", index);
        }
    }

    #[test]
    fn arithmetic_is_instant_by_instant(a in segments(), b in segments(), delay in 0..30_i64) {
        let profile = |segments: &[Segment]| RealProfile::new("x", scope(), segments.to_vec());
        let mixed = profile(&a) * 3.0 - profile(&b).delayed(micros(delay)) + profile(&b);
        for time in (0..=END).map(micros) {
            let earlier = (time - micros(delay)).max(Duration::ZERO);
            let expected = read(&a, time) * 3.0 - read(&b, earlier) + read(&b, time);
            prop_assert!((mixed.at(time).unwrap() - expected).abs() < 1e-9);
        }
    }

    #[test]
    fn a_violation_has_the_worst_value(segments in segments()) {
        let rule = RealProfile::new("x", scope(), segments.clone()).between(-1.5, 1.5);
        for violation in rule.violations(scope()) {
            let times = (0..=END).map(micros).filter(|&time| violation.window.contains(time));
            let values: Vec<f64> = times.map(|time| read(&segments, time)).collect();
            let Some(lowest) = values.iter().copied().reduce(f64::min) else { continue };
            let worst = if lowest < -1.5 { lowest } else { values.into_iter().fold(lowest, f64::max) };
            let reading = violation.worst.unwrap();
            prop_assert_eq!((reading.value, read(&segments, reading.time)), (Value::Real(worst), worst));
        }
    }

    #[test]
    fn steps_change_at_their_starts(values in prop::collection::vec(0..3_i64, END as usize + 1)) {
        let mode = DiscreteProfile::new("mode", scope(), (0..).map(micros).zip(values.clone()));
        let step = |i: usize| (i > 0 && i.is_multiple_of(2)).then(|| (values[i / 2 - 1], values[i / 2]));
        prop_assert_eq!(slots(&mode.is(1)), table(|i| values[i / 2] == 1));
        prop_assert_eq!(slots(&mode.transition(0, 2)), table(|i| step(i) == Some((0, 2))));
        prop_assert_eq!(slots(&mode.changes()), table(|i| step(i).is_some_and(|(a, b)| a != b)));
    }
}

#[test]
fn crossings_fall_on_the_microsecond() {
    let year = Duration::ZERO..=365.days();
    let first = |windows: Windows| windows.iter().next();
    let from = |start| Some(Interval::new(start, Included(365.days())));
    let line = |value, rate| RealProfile::new("x", year.clone(), [(Duration::ZERO, value, rate)]);

    assert_eq!(first(line(0.0, 3.0).at_least(1.0)), from(Included(micros(333_334))));
    assert_eq!(first(line(0.0, 1.0).at_least(10.0)), from(Included(10.seconds())));
    assert_eq!(first(line(0.0, 1.0).above(10.0)), from(Excluded(10.seconds())));
    assert_eq!(first(line(0.0, 1e-300).above(1.0)), None);

    // Rounding keeps this one at the limit for two minutes, far from where division points.
    let slow = line(1e12, 1e-6);
    let start = first(slow.above(1e12 + 1.0)).unwrap().start();
    assert_eq!(slow.at(start), Some(1e12 + 1.0));
    assert!(slow.at(start + micros(1)) > Some(1e12 + 1.0));
}

#[test]
#[should_panic(expected = "`x` is compared with NaN")]
fn a_limit_of_nan_does_not_pass() {
    _ = RealProfile::new("x", scope(), [(Duration::ZERO, 0.0, 0.0)]).at_most(f64::NAN);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn a_narrowed_profile_looks_back_beyond_its_scope(a in segments(), from in 0..END, delay in 0..8_i64) {
        let narrow = RealProfile::new("x", scope(), a.clone()).during(micros(from)..=micros(END));
        let delayed = narrow.delayed(micros(delay));
        for time in 0..=END {
            let expected = (time >= from).then(|| read(&a, micros((time - delay).max(0))));
            prop_assert_eq!(delayed.at(micros(time)), expected);
        }
    }
}

#[test]
fn an_interval_contains_only_its_closed_ends() {
    let inside = |start, end| {
        let interval = Interval::new(start, end);
        (0..6).filter(|&time| interval.contains(micros(time))).collect::<Vec<_>>()
    };
    assert_eq!(inside(Included(micros(1)), Included(micros(4))), [1, 2, 3, 4]);
    assert_eq!(inside(Included(micros(1)), Excluded(micros(4))), [1, 2, 3]);
    assert_eq!(inside(Excluded(micros(1)), Included(micros(4))), [2, 3, 4]);
    assert_eq!(inside(Excluded(micros(1)), Excluded(micros(2))), [0; 0]);
}

#[test]
fn a_value_that_begins_at_the_open_end_of_a_scope_is_not_looked_at() {
    let wheels = DiscreteProfile::new("wheels", scope(), [(micros(0), 4), (micros(10), 0)]);
    let share = wheels.during(micros(0)..micros(10)).to_real(|wheels| 1.0 / f64::from(*wheels));
    assert_eq!([9, 10].map(|time| share.at(micros(time))), [Some(0.25), None]);
}

#[test]
fn a_worst_value_that_recurs_is_given_at_its_first_time() {
    let steps = [(0, 0.0), (3, 2.0), (5, 7.0), (9, 3.0), (12, 7.0), (15, 0.0)];
    let level = RealProfile::new("x", scope(), steps.map(|(at, value)| (micros(at), value, 0.0)));
    let worst = level.at_most(1.0).violations(scope()).remove(0).worst.unwrap();
    assert_eq!((worst.time, worst.value), (micros(5), Value::Real(7.0)));
}

#[test]
fn a_value_on_the_limit_breaks_only_a_strict_rule() {
    let level = |name, value| RealProfile::new(name, scope(), [(Duration::ZERO, value, 0.0)]);
    let blamed = |rule: Windows| rule.violations(scope()).remove(0).worst.unwrap().quantity;
    let other = || level("other", 9.0).at_most(5.0);
    assert_eq!(blamed(level("touching", 5.0).at_most(5.0) & other()), "other");
    assert_eq!(blamed(level("touching", 5.0).below(5.0) & other()), "touching");
}

#[test]
fn a_narrowed_profile_converts_only_the_values_in_its_scope() {
    let steps = [(Duration::ZERO, 0), (10.seconds(), 4)];
    let wheels = DiscreteProfile::new("wheels", Duration::ZERO..=30.seconds(), steps);
    let share =
        wheels.during(10.seconds()..20.seconds()).to_real(|wheels| 1.0 / f64::from(*wheels));
    assert_eq!(share.at(10.seconds()), Some(0.25));
}
