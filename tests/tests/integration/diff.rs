//! Comparing two plans and their runs.

mod several_limits;
mod unchecked;

use merlin_core::constraints::Interval;
use merlin_core::prelude::*;
use merlin_runtime::diff::{Diff, RuleChange, ViolationChange};
use merlin_runtime::plan::{Anchor, Directive, Plan, Waiver};
use merlin_runtime::{Resimulation, Results, Simulation};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::rover::{Rover, plan};

fn run(plan: &Plan) -> Results {
    Simulation::new::<Rover>(plan).unwrap().run_partial().unwrap()
}

fn with_diff<T>(before: &Plan, after: &Plan, look: impl FnOnce(&Diff<'_>) -> T) -> T {
    look(&Diff::new(&run(before).check(), &run(after).check()))
}

/// The lines of one section of the text, with the date of the plans left out.
fn section(before: &Plan, after: &Plan, heading: &str) -> Vec<String> {
    let text = with_diff(before, after, |diff| diff.to_string()).replace("2031-03-04T", "");
    let lines = text.lines().skip_while(|line| *line != heading).skip(1);
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    lines.take_while(|line| !line.is_empty()).map(words).collect()
}

/// The charge falls by `power - 1` each second for ten seconds, from 100 J towards its limit of 30 J.
fn draw(start: i64, power: f64) -> serde_json::Value {
    json!(["Draw", start, {"power": power}])
}

fn reserve(before: &Plan, after: &Plan) -> RuleChange {
    with_diff(before, after, |diff| {
        diff.rules.iter().find(|it| it.name == "PWR-1").unwrap().clone()
    })
}

#[test]
fn a_default_written_out_is_no_difference() {
    let written = plan(json!([["Drive", 5, {"seconds": 60, "label": ""}]]));
    let text = with_diff(&plan(json!([["Drive", 5]])), &written, |diff| diff.to_string());
    assert_eq!(text, "no differences\n");
}

#[test]
fn directives_are_added_removed_moved_and_changed() {
    let mut before =
        plan(json!([["Drive", 0, {"seconds": 9}], ["Photo", 1], ["Grab", 300], ["Drill", 400]]));
    before.directives[1].anchor = Anchor::EndOf(1);
    let mut after = before.clone();
    after.directives[0] = plan(json!([["Drive", 0, {"seconds": 12}]])).directives.remove(0);
    after.directives[2] = Directive::new(9, "Grab", 350.seconds());
    after.directives[3].enabled = false;
    let expected = [
        "changed 1 Drive at 00:00:00Z",
        "arguments.seconds: 9 s -> 12 s",
        "moved 2 Photo to 00:00:13Z, 00:00:03 later",
        "removed 3 Grab at 00:05:00Z",
        "added 9 Grab at 00:05:50Z",
        "changed 4 Drill at 00:06:40Z",
        "enabled: true -> false",
    ];
    assert_eq!(section(&before, &after, "Directives"), expected);
}

#[test]
fn a_new_line_that_renumbers_the_rest_is_one_addition() {
    let before = plan(json!([["Grab", 100], ["Grab", 200], ["Drive", 300], ["Photo", 310]]));
    let after =
        plan(json!([["Grab", 50], ["Grab", 100], ["Grab", 200], ["Drive", 290], ["Photo", 310]]));
    let expected =
        ["added 1 Grab at 00:00:50Z", "moved 4 Drive (was 3) to 00:04:50Z, 00:00:10 earlier"];
    assert_eq!(section(&before, &after, "Directives"), expected);
}

#[test]
fn the_largest_difference_lies_on_the_true_curve() {
    #[configuration]
    struct Launch {
        #[parameter]
        speed: f64,
        #[parameter]
        pull: f64,
    }

    struct Ball;

    #[mission_model]
    impl Ball {
        fn new(model: &mut Builder, launch: &Launch) -> Self {
            let speed: Integral = model.integral("speed", launch.speed, launch.pull);
            let _: Integral = model.integral("height", 0.0, speed);
            Self
        }
    }

    // The second starts 10 s later. The gap is (t - 10) - (20 t - t^2 / 2), which is widest at 19 s.
    let [before, after] = [(0, 20.0, -1.0), (10, 1.0, 0.0)].map(|(start, speed, pull)| {
        let mut plan = Plan::new(Timestamp::from_second(start).unwrap(), 25.seconds());
        plan.configuration = merlin_core::value::Value::of(&Launch { speed, pull });
        Simulation::new::<Ball>(&plan).unwrap().run().unwrap()
    });
    for (old, new, sign) in [(&before, &after, -1.0), (&after, &before, 1.0)] {
        let checks = [old.check(), new.check()];
        let diff = Diff::new(&checks[0], &checks[1]);
        let fields = Vec::from_iter(diff.settings.iter().map(|change| change.field.as_str()));
        assert_eq!(fields, ["start", "end", "configuration.speed", "configuration.pull"]);
        let height = diff.resources.iter().find(|change| change.name == "height").unwrap();
        let largest = height.largest.as_ref().unwrap();
        assert_eq!(new.date(height.first.time).as_second(), 10);
        assert!((new.date(largest.time).as_microsecond() - 19_000_000).abs() < 5, "{largest:?}");
        assert!((largest.amount().unwrap() - sign * 190.5).abs() < 1e-9, "{largest:?}");
    }
}

#[test]
fn rounding_is_no_difference() {
    // The second plan cuts the same draw in two, so its charge is worked out from another instant.
    let piece = |start: f64, micros: i64| json!(["Draw", start, {"power": 1.7, "time": micros}]);
    let before = plan(json!([piece(0.0, 90_000_000)]));
    let after = plan(json!([piece(0.0, 90_000_000), ["Draw", 33.3, {"power": 1e-15}]]));
    let names = with_diff(&before, &after, |diff| {
        Vec::from_iter(diff.resources.iter().map(|it| it.name.clone()))
    });
    assert!(names.contains(&"load".into()) && !names.contains(&"charge".into()), "{names:?}");
}

#[test]
fn a_deeper_violation_is_worse_though_it_is_no_longer() {
    let before = plan(json!([draw(0, 10.0)]));
    let after = plan(
        json!([["Draw", 8, {"power": 1000, "time": 1_000_000}], ["Draw", 9.5, {"power": -1000, "time": 1_000_000}]]),
    );
    let change = reserve(&before, &after);
    assert!(change.gained.is_empty() && change.is_worse(), "{change:?}");
    let values =
        [&change.worsened[0].before, &change.worsened[0].after].map(|it| it.value.as_f64());
    assert_eq!(values, [Some(10.0), Some(0.0)]);
    assert_eq!(reserve(&after, &before).eased.len(), 1);
}

#[test]
fn a_violation_within_an_old_one_is_gained() {
    let drive = |start: i64, seconds: f64| json!(["Drive", start, {"seconds": seconds}]);
    let before = plan(json!([["Drill", 0], drive(0, 9.0)]));
    let after = plan(json!([["Drill", 0], drive(0, 9.0), drive(3, 2.0)]));
    let rules = with_diff(&before, &after, |diff| diff.rules.clone());
    let rule = rules.iter().find(|rule| rule.name == "still_while_drilling").unwrap();
    assert_eq!(rule.gained[0].times, [(3.seconds()..5.seconds()).into()]);
}

#[test]
fn a_directive_that_no_longer_runs_or_ends_has_changed() {
    let mut before = plan(json!([["Drive", 5, {"seconds": 9.0}], ["Drive", 1]]));
    before.directives[1].anchor = Anchor::EndOf(1);
    let mut after = before.clone();
    after.directives[0].offset = 995.seconds();
    let lines = section(&before, &after, "Directives");
    let outcomes = Vec::from_iter(lines.iter().filter(|line| line.starts_with("outcome")));
    assert_eq!(outcomes, ["outcome: ends -> does not end", "outcome: ends -> does not run"]);
}

#[test]
fn a_tally_can_get_worse() {
    let drills = |last: i64| plan(json!([["Drill", 0], ["Drill", 30], ["Drill", last]]));
    let rules = with_diff(&drills(90), &drills(60), |diff| diff.rules.clone());
    assert_eq!((&*rules[0].name, rules[0].worsened.len()), ("drill_duty", 1));
}

#[test]
fn a_violation_is_not_lost_where_the_second_run_does_not_reach() {
    let before = plan(json!([draw(500, 10.0)]));
    let mut shorter = before.clone();
    shorter.duration = 505.seconds();
    assert!(with_diff(&before, &shorter, |diff| diff.rules.is_empty() && diff.is_worse()));
    assert!(reserve(&shorter, &before).is_worse());

    let crashed = plan(json!([draw(500, 10.0), ["Crash", 100]]));
    with_diff(&before, &crashed, |diff| {
        assert!(diff.rules.iter().all(|rule| rule.lost.is_empty()) && diff.resources.is_empty());
        assert_eq!(diff.summary(), "worse: the second run stopped short, 1 directive differs");
    });
}

#[test]
fn a_waiver_loses_a_violation_and_says_so() {
    let before = plan(json!([draw(0, 10.0)]));
    let mut waived = before.clone();
    waived.waivers.push(Waiver::new(
        "PWR-1",
        before.start..=Timestamp::MAX,
        "a test of the battery",
    ));
    let change = reserve(&before, &waived);
    assert!(change.lost[0].is_waived && change.waived == [0, 1] && !change.is_worse());
    assert!(reserve(&waived, &before).is_worse());
    assert!(section(&before, &waived, "Settings")[0].ends_with("a test of the battery"));
}

#[test]
fn a_warning_is_gained_but_is_no_worse() {
    struct Lamp;

    #[configuration]
    struct Switch {
        #[parameter(default = false)]
        on: bool,
    }

    #[mission_model]
    impl Lamp {
        fn new(model: &mut Builder, switch: &Switch) -> Self {
            if switch.on {
                model.register("glow", 1.0);
            }
            Self
        }
    }

    #[constraint(warning)]
    fn brief(_: &Lamp, run: &Run) -> bool {
        run.scope().duration() < 2.hours()
    }

    let [before, after] = [(1, false), (3, true)].map(|(hours, on)| {
        let mut plan = Plan::new(Timestamp::UNIX_EPOCH, hours.hours());
        plan.configuration = merlin_core::value::Value::of(&Switch { on });
        Simulation::new::<Lamp>(&plan).unwrap().run().unwrap()
    });
    let text = Diff::new(&before.check(), &after.check()).to_string();
    assert!(
        text.contains("no worse: 1 warning gained") && text.contains("only the second run has it"),
        "{text}"
    );
}

#[test]
fn a_trial_is_judged_by_the_same_test() {
    let (before, after) =
        (plan(json!([draw(0, 10.0)])), plan(json!([draw(0, 10.0), draw(5, 1.0)])));
    let mut session = Resimulation::new::<Rover>(before.clone()).unwrap();
    let window = Duration::ZERO..=100.seconds();
    let old = session.check_during(window.clone(), &["PWR-1"]).unwrap().findings()[0].clone();
    let mut trial = session.trial();
    trial.add(after.directives[1].clone()).unwrap();
    let change =
        RuleChange::new(&old, &trial.check_during(window, &["PWR-1"]).unwrap().findings()[0]);
    assert!(change.is_worse());
    assert_eq!(change, reserve(&before, &after));
}

fn any_plan() -> impl Strategy<Value = Plan> {
    let entry = (0..3, 0..200_i64, 0..12_u8).prop_map(|(kind, start, power)| match kind {
        0 => json!(["LeftSpin", start]),
        _ => draw(start, power.into()),
    });
    (prop::collection::vec(entry, 0..10), 0..3_i64).prop_map(|(entries, late)| {
        let mut plan = plan(entries.into());
        plan.start = Timestamp::from_second(plan.start.as_second() + 7 * late).unwrap();
        plan.duration = 250.seconds();
        plan
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(15), ..Default::default() })]

    #[test]
    fn a_diff_agrees_with_both_runs_at_every_date(before in any_plan(), after in any_plan()) {
        let (old, new) = (run(&before), run(&after));
        let (old_check, new_check) = (old.check(), new.check());
        let diff = Diff::new(&old_check, &new_check);
        let offset = (after.start.as_second() - before.start.as_second()).seconds();
        let times = (0..=500).map(|half_seconds| (500 * half_seconds).milliseconds());

        for (was, is) in old_check.findings().iter().zip(new_check.findings()) {
            let change = diff.rules.iter().find(|rule| rule.name == is.name);
            let parts = |list: &[ViolationChange]| Vec::<Interval>::from_iter(list.iter().flat_map(|it| it.times.clone()));
            let (gained, lost) = change.map(|it| (parts(&it.gained), parts(&it.lost))).unwrap_or_default();
            for time in times.clone() {
                let was_broken = was.violations.iter().any(|it| it.window.contains(time + offset));
                let is_broken = is.violations.iter().any(|it| it.window.contains(time));
                prop_assert_eq!(gained.iter().any(|it| it.contains(time)), is_broken && !was_broken);
                prop_assert_eq!(lost.iter().any(|it| it.contains(time)), was_broken && !is_broken);
            }
        }
        for name in ["charge", "load", "left/current"] {
            let change = diff.resources.iter().find(|change| change.name == name);
            let largest = change.map_or(0.0, |it| it.largest.as_ref().unwrap().amount().unwrap().abs());
            let (was, is) = (old.real(name).unwrap(), new.real(name).unwrap());
            let gap = |time| Some((is.at(time)? - was.at(time + offset)?).abs());
            prop_assert!(change.is_none_or(|it| gap(it.largest.as_ref().unwrap().time) == Some(largest) && largest > 0.0));
            for (time, gap) in times.clone().filter_map(|time| Some((time, gap(time)?))) {
                prop_assert!(gap <= largest + 1e-9, "{name} at {time}");
                prop_assert!(gap < 1e-9 || change.unwrap().first.time <= time, "{name} at {time}");
            }
        }
    }
}
