//! Each operation of the query layer gives what its definition does, worked out the slow way.

use std::ops::Range;

use merlin_core::constraints::{DiscreteProfile, Interval, RealProfile};
use merlin_core::prelude::*;
use merlin_runtime::Simulation;
use proptest::prelude::*;

use crate::support::probe_plans::seeded;
use crate::support::rulebook::{Air, Bake, Lab, air, bake, plan_of};

const SECONDS: i64 = 24;

fn scope() -> Range<Duration> {
    Duration::ZERO..SECONDS.seconds()
}

/// The longest stretches of whole seconds that pass a test.
fn stretches(test: impl Fn(i64) -> bool) -> Vec<Range<i64>> {
    let seconds = Vec::from_iter((0..SECONDS).filter(|second| test(*second)));
    seconds.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

fn interval(seconds: &Range<i64>) -> Interval {
    (seconds.start.seconds()..seconds.end.seconds()).into()
}

#[track_caller]
fn assert_windows(found: Windows, right: impl IntoIterator<Item = Range<i64>>) {
    assert_eq!(
        Vec::from_iter(found.iter()),
        Vec::from_iter(right.into_iter().map(|it| interval(&it)))
    );
}

#[track_caller]
fn assert_instants(found: Windows, right: impl IntoIterator<Item = i64>) {
    let right = right.into_iter().map(|second| Interval::from(second.seconds()..=second.seconds()));
    assert_eq!(Vec::from_iter(found.iter()), Vec::from_iter(right));
}

#[track_caller]
fn assert_violations<'a>(found: Vec<Violation>, right: impl Iterator<Item = &'a Range<i64>>) {
    let mut lists: [Vec<_>; 2] =
        [found.iter().map(|it| it.window).collect(), right.map(interval).collect()];
    lists.iter_mut().for_each(|list| list.sort_by_key(|it| (it.start(), it.end())));
    assert_eq!(lists[0], lists[1]);
}

fn any_times() -> impl Strategy<Value = Vec<Range<i64>>> {
    prop::collection::vec(
        (3..14_i64, 1..8_i64).prop_map(|(start, length)| start..start + length),
        0..5,
    )
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn of_windows(bits in any::<[bool; SECONDS as usize]>(), length in 1..4_i64) {
        let is_on = |second: i64| usize::try_from(second).is_ok_and(|it| bits.get(it) == Some(&true));
        let all = stretches(is_on);
        let windows = Windows::new(scope(), all.iter().map(interval));
        let lasting = |test: fn(&i64, &i64) -> bool| all.iter().filter(move |it| test(&(it.end - it.start), &length)).cloned();
        assert_windows(windows.longer_than(length.seconds()), lasting(i64::gt));
        assert_windows(windows.shorter_than(length.seconds()), lasting(i64::lt));
        assert_instants(windows.starts(), all.iter().map(|it| it.start));
        assert_instants(windows.ends(), all.iter().map(|it| it.end).filter(|end| *end < SECONDS));
        let lately = stretches(|second| (second - length..=second).any(is_on));
        assert_windows(windows.shift(Duration::ZERO, length.seconds()), lately);

        let time_on = |seconds: Range<i64>| Some((seconds.filter(|it| is_on(*it)).count() as i64).seconds());
        for second in 0..SECONDS {
            prop_assert_eq!(windows.accumulated().at(second.seconds()), time_on(0..second));
            prop_assert_eq!(windows.rolling(length.seconds()).at(second.seconds()), time_on(second - length..second));
        }
    }

    #[test]
    fn of_discrete_profiles(values in prop::array::uniform24(0..3_i64)) {
        let value = |second: i64| values[second as usize];
        let profile = DiscreteProfile::new("mode", scope(), (0..SECONDS).map(|it| (it.seconds(), value(it))));
        prop_assert_eq!(profile.at(7.seconds()), Some(&value(7)));
        assert_windows(profile.is(1), stretches(|second| value(second) == 1));
        assert_instants(profile.changes(), (1..SECONDS).filter(|it| value(it - 1) != value(*it)));
        assert_instants(profile.transition(0, 2), (1..SECONDS).filter(|it| [value(it - 1), value(*it)] == [0, 2]));
    }

    /// The wear is a curve, and the charge consists of lines.
    #[test]
    fn of_real_profiles(bakes in any_times(), delay in 1..9_i64) {
        let plan = plan_of(SECONDS, bakes.iter().zip(1..).map(|(it, id)| bake(id, it.start, it.end - it.start)));
        let results = Simulation::new::<Lab>(&plan).unwrap().run().unwrap();
        let [charge, wear] = ["charge", "wear"].map(|name| results.real(name).unwrap());
        let at = |profile: &RealProfile, half: i64| profile.at(500.milliseconds() * half.max(0)).unwrap();
        for (one, other) in [(&charge, &wear), (&wear, &charge), (&charge, &charge)] {
            let made = one.clone() * 3.0 - other.delayed(delay.seconds());
            let sum = one.clone() + other.clone();
            for half in 0..2 * SECONDS {
                let right = 3.0 * at(one, half) - at(other, half - 2 * delay);
                prop_assert!((at(&made, half) - right).abs() < 1e-9, "at {half}");
                prop_assert!((at(&sum, half) - at(one, half) - at(other, half)).abs() < 1e-9, "at {half}");
            }
        }
        let used = 10.0 * SECONDS as f64 - charge.integral().unwrap();
        prop_assert!((used - at(&wear, 2 * SECONDS)).abs() < 1e-9);
    }

    #[test]
    fn of_activities(bakes in any_times(), airs in any_times(), (early, late) in (-2..3_i64, -2..3_i64)) {
        let mut plan = plan_of(SECONDS, bakes.iter().zip(1..).map(|(it, id)| bake(id, it.start, it.end - it.start)));
        // A door cannot open and close at once.
        let airs = Vec::from_iter(airs.iter().filter(|it| airs.iter().all(|other| other.end != it.start)).cloned());
        plan.directives.extend(airs.iter().zip(10..).map(|(it, id)| air(id, it.start, it.end - it.start)));
        let running = |all: &[Range<i64>], second: i64| all.iter().filter(|it| it.contains(&second)).count();
        let encloses = |outer: &Range<i64>, inner: &Range<i64>| outer.start <= inner.start && inner.end <= outer.end;

        let results = Simulation::new::<Lab>(&plan).unwrap().run().unwrap();
        results.query(|_: &Lab, run| {
            assert_eq!(run.start(), plan.start);
            let (baking, airing) = (|| run.activities::<Bake>(), run.activities::<Air>());
            assert_windows(baking().count().at_least(2.0), stretches(|it| running(&bakes, it) >= 2));
            let long = Vec::from_iter(bakes.iter().filter(|it| it.end - it.start > 3).cloned());
            let filtered = baking().filter(|it| it.arguments.length > 3.seconds());
            assert_windows(filtered.windows(), stretches(|it| running(&long, it) > 0));
            let moved = Vec::from_iter(bakes.iter().map(|it| it.start + early..it.end + late));
            let shifted = baking().shift(early.seconds(), late.seconds());
            assert_windows(shifted.windows(), stretches(|it| running(&moved, it) > 0));

            let strays = bakes.iter().filter(|bake| !airs.iter().any(|air| encloses(air, bake)));
            assert_violations(baking().each_within(&airing), strays);
            let odd = airs.iter().filter(|air| bakes.iter().filter(|bake| encloses(air, bake)).count() != 1);
            assert_violations(airing.each_contains(&baking(), 1..=1), odd);
            // No activity lies within itself.
            let is_alone = |bake: &&Range<i64>| bakes.iter().filter(|it| encloses(it, bake)).count() == 1;
            assert_violations(baking().each_within(&baking()), bakes.iter().filter(is_alone));
            let holds_one = |bake: &&Range<i64>| bakes.iter().filter(|it| encloses(bake, it)).count() > 1;
            assert_violations(baking().each_contains(&baking(), ..1), bakes.iter().filter(holds_one));
        }).unwrap();
    }
}
