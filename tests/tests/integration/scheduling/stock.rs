//! What each stock goal places.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use merlin_core::prelude::*;
use merlin_core::value::Value as Argument;
use merlin_runtime::RunOptions;
use merlin_runtime::scheduler::ObstacleKind;
use merlin_tests::imager::{Dump, Observe, Pass, SetMode, Slew};
use serde_json::{Value, json};

use super::{empty, goals, imager, limits, obstacle, schedule, starts};

fn exclusive() -> Value {
    json!([{"activities": "Observe", "apart_from": ["Observe", "Pass"]}])
}

#[test]
fn a_group_is_timed_by_one_member_and_turns_back() {
    let group = json!([
        {"type": "Slew", "arguments": {"target": 40}},
        {"type": "Observe", "timed": true, "pause": "10s"},
        {"type": "Slew", "arguments_from": {"target": {"resource": "pointing"}}},
    ]);
    let visible = json!({"window": {"resource": "visible", "is": true}});
    let goals = goals(
        exclusive(),
        json!([{"name": "a", "place": group, "for_each": visible, "starts": "start"}]),
    );
    let mut plan = empty(6);
    plan.add(7000.seconds(), Slew { target: 10 });
    plan.add(16_200.seconds(), Pass::default());
    let schedule = schedule(&goals, plan);
    // The third window is blocked, and so gets no slew either.
    assert_eq!(starts(&schedule, "Observe"), [4000, 10_000]);
    assert_eq!(starts(&schedule, "Slew"), [3590, 4600, 7000, 9690, 10_600]);
    assert_eq!(schedule.results().value("pointing", 6.hours()), Ok(10));
    assert_eq!(schedule.goals()[0].unmet.len(), 1);
}

#[test]
fn a_recurrence_starts_early_to_get_past_an_obstacle() {
    let goals =
        goals(exclusive(), json!([{"name": "a", "place": "Observe", "every": ["30m", "1h"]}]));
    let mut plan = empty(3);
    plan.add(5100.seconds(), Pass { duration: 2900.seconds(), station: 1 });
    let schedule = schedule(&goals, plan);
    assert_eq!(starts(&schedule, "Observe"), [0, 2700, 4500, 8100]);
    assert!(schedule.is_satisfied());
}

#[test]
fn a_recurrence_that_cannot_keep_its_gap_goes_on_as_soon_as_it_can() {
    let goals =
        goals(exclusive(), json!([{"name": "a", "place": "Observe", "every": ["30m", "1h"]}]));
    let mut plan = empty(3);
    plan.add(1000.seconds(), Pass { duration: 7000.seconds(), station: 1 });
    let schedule = schedule(&goals, plan);
    assert_eq!(starts(&schedule, "Observe"), [0, 8000]);
    assert_eq!(schedule.goals()[0].unmet[0].time, 0.seconds()..=8000.seconds());
}

#[test]
fn a_total_is_spread_over_the_room_that_there_is() {
    let stretching = json!({"type": "Pass", "arguments_from": {"duration": {"length": "needed"}}});
    let conditions = json!([
        {"activities": "Pass", "only_when": {"resource": "visible", "is": true}},
        {"activities": "Pass", "apart_from": "Pass"},
    ]);
    let schedule = schedule(
        &goals(conditions, json!([{"name": "a", "place": stretching, "total": "4500s"}])),
        empty(6),
    );
    let passes =
        schedule.results().activities::<Pass>().map(|it| (it.span.start(), it.arguments.duration));
    let expected = [(4000, 2000), (10_000, 2000), (16_000, 500)]
        .map(|(at, length)| (at.seconds(), length.seconds()));
    assert_eq!(Vec::from_iter(passes), expected);
}

#[test]
fn a_rule_moves_a_placement_to_where_it_first_holds() {
    let long = json!({"type": "Observe", "arguments": {"duration": "2000s"}});
    let goals = goals(json!([]), json!([{"name": "a", "place": long, "count": 1}]));
    let schedule = goals.schedule(&imager(), empty(6), &limits(&["least_energy=0"])).unwrap();
    assert!(
        (2000..2010).contains(&starts(&schedule, "Observe")[0]),
        "{:?}",
        starts(&schedule, "Observe")
    );
}

#[test]
fn a_placement_that_starves_the_planners_last_activity_is_taken_back() {
    let goals = goals(json!([]), json!([{"name": "a", "place": "Observe", "every": "1h"}]));
    let mut plan = empty(100);
    plan.add(99.hours() + 20.minutes(), Observe { size: 500, ..Observe::default() });
    let schedule = goals.schedule(&imager(), plan, &limits(&["most_stored=1000"])).unwrap();
    assert_eq!(schedule.goals()[0].placed.len(), 50);
    assert!(schedule.results().check().passed());
    let why = schedule.goals()[0].unmet[0].attempts[0].obstacle.to_string();
    assert!(why.starts_with("rule `storage`: broken at 2031-03-08T03:30:00Z"), "{why}");
}

#[test]
fn a_rule_that_is_already_broken_may_not_be_broken_by_more() {
    let goals = goals(exclusive(), json!([{"name": "a", "place": "Observe", "count": 3}]));
    let mut plan = empty(6);
    plan.add(0.hours(), Observe { size: 50, ..Observe::default() });
    plan.add(2.hours(), Dump { amount: 50 });
    let schedule = goals.schedule(&imager(), plan, &limits(&["most_stored=20"])).unwrap();
    let later = starts(&schedule, "Observe");
    assert!(later.len() == 3 && (6700..6710).contains(&later[1]), "{later:?}");
}

#[test]
fn a_placement_whose_new_need_cannot_be_met_goes_elsewhere() {
    let calibrate = json!({"name": "first", "place": "Calibrate", "for_each": {"activity": "Observe"}, "starts": "end"});
    let goals = goals(
        exclusive(),
        json!([calibrate, {"name": "second", "place": "Observe", "every": "1h"}]),
    );
    let mut plan = empty(4);
    plan.add(1.hours(), SetMode { mode: "SAFE".into() });
    plan.add(2.hours(), SetMode::default());
    let schedule = schedule(&goals, plan);
    assert_eq!(starts(&schedule, "Observe"), [0, 7200, 10_800]);
    assert_eq!(starts(&schedule, "Calibrate"), [600, 7800, 11_400]);
    let why = obstacle(&schedule, 1);
    assert!(
        why.starts_with("goal `first`") && why.contains("cannot calibrate in safe mode"),
        "{why}"
    );
}

#[test]
fn a_later_goal_does_not_make_an_argument_stale() {
    let dump = json!({"type": "Dump", "arguments_from": {"amount": {"resource": "stored"}}});
    let first = json!({"name": "first", "place": dump, "for_each": {"activity": "Pass"}, "starts": "start"});
    let small = json!({"type": "Observe", "arguments": {"size": 1}});
    let goals = goals(json!([]), json!([first, {"name": "second", "place": small, "count": 1}]));
    let mut plan = empty(4);
    plan.add(0.hours(), Observe::default());
    plan.add(1.hours(), Pass::default());
    let schedule = schedule(&goals, plan);
    assert!(schedule.is_satisfied());
    assert!(starts(&schedule, "Observe")[1] >= 3000);
}

#[test]
fn conditions_reach_the_children_of_what_is_placed() {
    let goals = goals(exclusive(), json!([{"name": "a", "place": "Survey", "count": 1}]));
    let mut plan = empty(4);
    plan.add(1300.seconds(), Pass::default());
    let schedule = schedule(&goals, plan);
    let observations = schedule.results().spans_of_type("Observe");
    assert!(schedule.is_satisfied());
    assert!(
        observations
            .into_iter()
            .all(|it| it.end() <= Some(1300.seconds()) || it.start() >= 3100.seconds())
    );
}

#[test]
fn windows_can_be_daily_shifted_and_long() {
    let daily = json!([{"daily": ["18:00:00", "22:00:00"]}, {"daily": ["06:00:00", "07:00:00"]}]);
    let night = json!({"any": daily, "longer_than": "3h", "shift": ["10m", "0s"]});
    let goals =
        goals(json!([]), json!([{"name": "a", "place": "Calibrate", "count": 1, "during": night}]));
    assert_eq!(starts(&schedule(&goals, empty(24)), "Calibrate"), [18 * 3600 + 600]);
}

#[test]
fn goals_that_feed_each_other_come_to_an_end() {
    let feed = |name: &str, source: &str| {
        let place = json!({"type": "SetMode", "arguments": {"mode": name}});
        let source = json!({"activity": {"type": "SetMode", "arguments": {"mode": source}}});
        json!({"name": name, "place": place, "for_each": source, "starts": "end + 1s"})
    };
    let mut plan = empty(1000);
    plan.add(0.hours(), SetMode { mode: "a".into() });
    let schedule = schedule(&goals(json!([]), json!([feed("a", "b"), feed("b", "a")])), plan);
    assert!(!schedule.is_satisfied());
    assert!(schedule.to_string().contains("still making needs for each other after 100 rounds"));
}

#[test]
fn requests_are_chosen_for_their_total_and_met_once() {
    let request = |size: i64, within: Value, value: i64| json!({"place": {"type": "Observe", "arguments": {"size": size}}, "within": within, "value": value});
    let requests = json!([
        request(30, json!(["0h", "1h"]), 10),
        request(15, json!([["0h", "1h"], ["2h", "3h"]]), 7),
        request(15, json!(["0h", "10m"]), 6),
        request(5, json!(["3h", "4h"]), 1),
        request(5, json!(["3h", "4h"]), 2),
    ]);
    let goals = goals(exclusive(), json!([{"name": "a", "requests": requests}]));
    let mut plan = empty(4);
    plan.add(3.hours(), Observe { size: 5, ..Observe::default() });
    let schedule = goals.schedule(&imager(), plan, &limits(&["most_stored=35"])).unwrap();
    assert_eq!(schedule.goals()[0].value, Some(15.0));
    assert_eq!(schedule.goals()[0].unmet.len(), 2);
    assert!(obstacle(&schedule, 0).starts_with("rule `storage`"));
}

#[test]
fn a_canceled_run_keeps_what_it_has_checked() {
    let goals = goals(exclusive(), json!([{"name": "a", "place": "Observe", "count": 100}]));
    let mut options = RunOptions::default();
    let (cancel, calls) = (options.cancel.clone(), std::sync::atomic::AtomicUsize::new(0));
    options.progress = Some(Arc::new(move |_| {
        cancel.store(calls.fetch_add(1, Ordering::Relaxed) >= 10, Ordering::Relaxed)
    }));
    let schedule = goals.schedule(&imager(), empty(100), &options).unwrap();
    assert!(schedule.is_canceled());
    assert_eq!(starts(&schedule, "Observe").len(), 10);
    assert_eq!(
        schedule.goals()[0].unmet[0].attempts.last().unwrap().obstacle.kind,
        ObstacleKind::Effort
    );
    assert_eq!(
        schedule.plan().directives[0].metadata.get("goal"),
        Some(&Argument::String("a".into()))
    );
}

#[test]
fn the_edges_of_the_plan_do_not_pass_for_those_of_a_source() {
    let night = json!({"window": {"daily": ["22:00:00", "02:00:00"]}});
    let goals = goals(
        json!([]),
        json!([
            {"name": "a", "place": "Calibrate", "for_each": night, "starts": "start"},
            {"name": "b", "place": "Dump", "for_each": night, "ends": "end"},
            {"name": "c", "place": "SetMode", "for_each": {"activity": "Pass"}, "starts": "end - 1m"},
        ]),
    );
    let mut plan = empty(24);
    plan.add(23.hours() + 50.minutes(), Pass::default());
    let schedule = schedule(&goals, plan);
    assert_eq!(
        (starts(&schedule, "Calibrate"), starts(&schedule, "Dump")),
        (vec![22 * 3600], vec![7180])
    );
    assert_eq!(Vec::from_iter(schedule.goals().iter().map(|goal| goal.unmet.len())), [0, 1, 1]);
    assert_eq!(obstacle(&schedule, 1), "timing: it would not lie wholly within the plan");
}

#[test]
fn the_pieces_of_a_total_are_cut_to_keep_a_rule_and_do_not_pile_up() {
    let stretching =
        json!({"type": "Observe", "arguments_from": {"duration": {"length": "needed"}}});
    let goals = goals(json!([]), json!([{"name": "a", "place": stretching, "total": "1h"}]));
    let schedule = goals.schedule(&imager(), empty(6), &limits(&["least_energy=0"])).unwrap();
    let pieces = Vec::from_iter(
        schedule.results().spans_of_type("Observe").map(|it| (it.start(), it.end().unwrap())),
    );
    assert!(schedule.is_satisfied() && pieces.len() <= 20, "{pieces:?}");
    assert_eq!(pieces[0], (0.seconds(), 1333.seconds()));
    assert!(pieces.array_windows().all(|[one, next]| one.1 <= next.0));
}

#[test]
fn a_whole_argument_keeps_to_its_cap() {
    let capped = json!({"type": "Dump", "arguments_from": {"amount": {"resource": "energy", "at_most": 7.6}}});
    let schedule =
        schedule(&goals(json!([]), json!([{"name": "a", "place": capped, "count": 1}])), empty(1));
    assert_eq!(schedule.results().activities::<Dump>().next().unwrap().arguments.amount, 7);
}

#[test]
fn a_later_goal_does_not_spoil_what_a_recurrence_has_read() {
    let slew = json!({"type": "Slew", "arguments_from": {"target": {"resource": "stored"}}});
    let goals = goals(
        json!([]),
        json!([
            {"name": "first", "place": slew, "every": "2h", "first": "1h"},
            {"name": "second", "place": "Observe", "count": 1},
        ]),
    );
    let schedule = schedule(&goals, empty(4));
    assert_eq!(starts(&schedule, "Slew"), [3600, 10_800]);
    assert!(starts(&schedule, "Observe")[0] >= 10_200 && schedule.is_satisfied());
}

#[test]
fn a_source_beyond_the_plan_can_need_something_within_it() {
    let early = json!({"window": {"daily": ["00:10:00", "01:00:00"]}});
    let goals = goals(
        json!([]),
        json!([
            {"name": "a", "place": "Calibrate", "for_each": early, "starts": "start - 1h"},
            {"name": "b", "place": "Dump", "for_each": {"activity": "Pass"}, "starts": ["start", "end + 1h"]},
        ]),
    );
    let mut plan = empty(24);
    plan.add(23.hours() + 50.minutes(), Pass::default());
    let schedule = schedule(&goals, plan);
    assert_eq!(
        (starts(&schedule, "Calibrate"), starts(&schedule, "Dump")),
        (vec![83_400], vec![85_800])
    );
    assert_eq!(schedule.goals()[0].unmet.len(), 1);
}

#[test]
fn groups_do_not_share_members() {
    let goals = goals(json!([]), json!([{"name": "a", "place": ["Observe", "Dump"], "count": 2}]));
    let mut plan = empty(2);
    plan.add(1.hours(), Observe::default());
    plan.add(1.hours(), Observe::default());
    plan.add(70.minutes(), Dump::default());
    assert_eq!(schedule(&goals, plan).goals()[0].placed.len(), 2);
}

#[test]
fn a_count_and_a_cap_divide_a_total() {
    let lengths = |count: i64, most: &str| {
        let pass = json!({"type": "Pass", "arguments_from": {"duration": {"length": "needed", "at_most": most}}});
        let schedule = schedule(
            &goals(json!([]), json!([{"name": "a", "place": pass, "total": "1h", "count": count}])),
            empty(2),
        );
        Vec::from_iter(schedule.results().activities::<Pass>().map(|it| it.arguments.duration))
    };
    assert_eq!(lengths(3, "1h"), [20.minutes(); 3]);
    assert_eq!(lengths(0, "2m"), [2.minutes(); 30]);
}

#[test]
fn the_account_says_which_directive_meets_each_request() {
    let request = |name, value| json!({"name": name, "place": "Observe", "within": ["1h", "70m"], "value": value});
    let requests = [request("dunes", 1), request("crater", 5)];
    let schedule =
        schedule(&goals(exclusive(), json!([{"name": "a", "requests": requests}])), empty(3));
    let account = serde_json::to_value(schedule.to_value()).unwrap();
    let expected = json!([
        {"name": "dunes", "value": 1.0, "met": false, "directives": []},
        {"name": "crater", "value": 5.0, "met": true, "directives": [1]},
    ]);
    assert_eq!(account["goals"][0]["requests"], expected);
}

/// There is room for one observation, and only once the later goal has made it.
#[test]
fn what_is_placed_for_one_request_may_meet_a_more_valuable_one() {
    let requests = [(10, 1), (11, 3), (10, 5)].map(|(size, value)| {
        let place = json!({"type": "Observe", "arguments": {"size": size}});
        json!({"place": place, "within": ["1h", "2h"], "value": value})
    });
    let list =
        json!([{"name": "a", "requests": requests}, {"name": "room", "place": "Dump", "count": 1}]);
    let schedule =
        goals(json!([]), list).schedule(&imager(), empty(3), &limits(&["most_stored=5"]));
    assert_eq!(schedule.unwrap().goals()[0].value, Some(5.0));
}
