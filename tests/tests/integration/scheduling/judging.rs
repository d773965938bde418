//! Which activities meet a need, and which do not.

use merlin_core::prelude::*;
use merlin_runtime::plan::Plan;
use merlin_runtime::{RunOptions, Simulator};
use merlin_tests::imager::{Calibrate, Dump, Observe, Pass};
use serde_json::{Value, json};

use super::problems::Dice;
use super::{empty, goals, imager, schedule};
use crate::support::final_state;

/// The minutes from which and to which each unmet need reaches.
fn unmet(
    simulator: &Simulator,
    mut goal: Value,
    plan: &Plan,
    options: &RunOptions,
) -> Vec<[i64; 2]> {
    goal["name"] = "a".into();
    let judged = goals(json!([]), json!([goal])).judge(simulator, plan.clone(), options).unwrap();
    let unmet = &judged.goals()[0].unmet;
    assert_eq!(judged.is_satisfied(), unmet.is_empty());
    assert!(!judged.is_canceled());
    let minutes = |time: &Duration| time.as_micros() / 60_000_000;
    unmet.iter().map(|it| [it.time.start(), it.time.end()].map(minutes)).collect()
}

#[test]
fn sources_requests_and_amounts_are_met_as_their_definitions_say() {
    for mut dice in Dice::cases(60) {
        let mut times = |count| {
            let mut all = Vec::from_iter((0..count).map(|_| {
                let start = 10 * dice.below(12);
                [start, start + 10 + 10 * dice.below(3)]
            }));
            all.sort_unstable();
            all
        };
        let (passes, shots, [from, to]) = (times(3), times(4), times(1)[0]);
        let mut plan = empty(4);
        for [start, end] in &passes {
            plan.add(start.minutes(), Pass { duration: (end - start).minutes(), station: 1 });
        }
        for [start, end] in &shots {
            plan.add(start.minutes(), Observe { duration: (end - start).minutes(), size: 1 });
        }
        let unmet = |goal: Value| unmet(&imager(), goal, &plan, &RunOptions::default());

        for (has_starts, has_ends) in [(true, false), (false, true), (true, true)] {
            let mut goal = json!({"place": "Observe", "for_each": {"activity": "Pass"}});
            if has_starts {
                goal["starts"] = json!(["start - 10m", "end"]);
            }
            if has_ends {
                goal["ends"] = json!(["end", "end + 10m"]);
            }
            let serves = |pass: &[i64; 2], shot: &[i64; 2]| {
                (!has_starts || (pass[0] - 10..=pass[1]).contains(&shot[0]))
                    && (!has_ends || (pass[1]..=pass[1] + 10).contains(&shot[1]))
            };
            let lacking = passes.iter().filter(|pass| !shots.iter().any(|shot| serves(pass, shot)));
            assert_eq!(unmet(goal), Vec::from_iter(lacking.copied()), "{passes:?} {shots:?}");
        }

        let within = json!([format!("{from}m"), format!("{to}m")]);
        let request = json!({"place": "Observe", "within": within, "value": 1});
        let fitting = shots.iter().filter(|shot| from <= shot[0] && shot[1] <= to).count();
        assert_eq!(unmet(json!({"requests": [request, request]})).len(), 2 - fitting.min(2));

        let anytime = |place| json!({"place": place, "within": ["0h", "4h"], "value": 1});
        let during = json!({"requests": [anytime("Observe")], "during": {"between": within}});
        assert_eq!(unmet(during).is_empty(), fitting > 0);
        assert_eq!(unmet(json!({"requests": (["Pass", "Dump", "Observe"].map(anytime))})).len(), 1);

        let total: i64 = shots.iter().map(|[start, end]| end - start).sum();
        for more in [0, 1] {
            let total = format!("{}m", total + more);
            assert_eq!(unmet(json!({"place": "Observe", "total": total})).len() as i64, more);
            assert_eq!(unmet(json!({"place": "Observe", "count": 4 + more})).len() as i64, more);
        }
    }
}

#[test]
fn a_recurrence_counts_from_its_last_start_and_an_exact_one_keeps_its_phase() {
    let mut first = empty(2);
    first.add(20.minutes(), Calibrate);
    let mut options = RunOptions::default();
    options.resume = Some(final_state(imager().simulation(first.clone(), &options).unwrap()));
    let next = Plan::new(first.start + 2.hours(), 1.hours());
    for (every, minutes) in [
        (json!("45m"), vec![155]),
        (json!("50m"), vec![120, 170]),
        (json!("2h"), vec![140]),
        (json!(["30m", "45m"]), vec![120, 165]),
        (json!(["30m", "2h"]), vec![140]),
        (json!(["30m", "3h"]), vec![]),
    ] {
        let goals = goals(json!([]), json!([{"name": "a", "place": "Calibrate", "every": every}]));
        let schedule = goals.schedule(&imager(), next.clone(), &options).unwrap();
        let starts = schedule.results().spans().map(|span| span.start());
        assert!(
            starts.eq(minutes.iter().map(|it: &i64| it.minutes())),
            "{every}: {:?}",
            schedule.plan()
        );
    }

    // The first is due when `first` says, and otherwise within one gap.
    let goal = |first| json!({"place": "Calibrate", "every": ["1h", "100m"], "first": first});
    assert_eq!(unmet(&imager(), goal("20m"), &first, &RunOptions::default()), [[0; 2]; 0]);
    assert_eq!(unmet(&imager(), goal("19m"), &first, &RunOptions::default()), [[0, 20]]);
}

#[test]
fn a_request_that_was_due_before_a_save_is_no_need_of_the_next_run() {
    let (plan, mut options) = (empty(4), RunOptions::default());
    let first = imager().simulation(plan.clone(), &options).unwrap().until(2.hours());
    options.resume = Some(final_state(first));
    let requests = [["0m", "119m"], ["1h", "3h"], ["3h", "4h"]]
        .map(|within| json!({"place": "Calibrate", "within": within, "value": 1}));
    let found = unmet(&imager(), json!({"requests": requests}), &plan, &options);
    assert_eq!(found, [[60, 180], [180, 240]]);
}

struct Camera;

#[mission_model]
impl Camera {
    fn new(_: &mut Builder) -> Self {
        Self
    }
}

#[auto_value_mapper]
struct Aim {
    angle: f32,
    filters: Vec<i64>,
}

#[activity_type]
struct Snap {
    #[parameter]
    aim: Aim,
    #[parameter]
    exposure: Duration,
}

#[effect_model]
impl Snap {
    fn run(&self, _: &Camera) {}
}

#[test]
fn an_activity_counts_only_if_it_has_the_arguments_that_are_named() {
    let mut plan = empty(1);
    let aim = Aim { angle: 0.1, filters: vec![1, 2] };
    plan.add(1.minutes(), Snap { aim, exposure: 2.seconds() });
    let aim = |angle: f64, filters: &[i64]| json!({"aim": {"angle": angle, "filters": filters}});
    let simulator = Simulator::new::<Camera>().unwrap();
    for (arguments, counts) in [
        (aim(0.1, &[1, 2]), true),
        (aim(0.100_001, &[1, 2]), false),
        (aim(0.1, &[1]), false),
        (aim(0.1, &[1, 3]), false),
        (json!({"exposure": "2s"}), true),
        (json!({"exposure": "3s"}), false),
    ] {
        let place = json!({"type": "Snap", "arguments": {"aim": {"angle": 9, "filters": []}, "exposure": 0}});
        let goal = json!({"place": place, "count": 1, "existing": {"type": "Snap", "arguments": arguments}});
        let found = unmet(&simulator, goal, &plan, &RunOptions::default());
        assert_eq!(found.is_empty(), counts, "{arguments}");
    }
}

#[test]
fn each_window_of_a_goal_stands_alone() {
    let mut plan = empty(4);
    plan.add(50.minutes(), Calibrate);
    let during = json!({"between": [["0h", "1h"], ["70m", "130m"], ["4h", "5h"]]});
    let unmet = |goal| unmet(&imager(), goal, &plan, &RunOptions::default());
    // The last window opens as the plan ends, and so is the next plan's.
    assert_eq!(unmet(json!({"place": "Calibrate", "count": 1, "during": during})), [[70, 130]]);
    let every = json!({"place": "Calibrate", "every": ["1h", "2h"], "during": during});
    assert_eq!(unmet(every), [[70, 130]]);
}

#[test]
fn a_source_must_have_the_arguments_that_are_named() {
    let mut plan = empty(4);
    for (hour, station) in [(1, 1), (2, 2), (2, 2)] {
        plan.add(hour.hours(), Pass { station, ..Pass::default() });
    }
    let source = json!({"activity": {"type": "Pass", "arguments": {"station": 2}}});
    let goal = json!({"place": "Calibrate", "for_each": source, "starts": "end"});
    assert_eq!(unmet(&imager(), goal, &plan, &RunOptions::default()), [[120, 150]; 2]);
}

#[test]
fn a_reading_must_be_right_if_a_goal_has_placed_it_but_not_if_the_planner_has() {
    let place = json!({"type": "Dump", "arguments_from": {"amount": {"resource": "stored"}}});
    let during = json!({"between": ["2h", "3h"]});
    let goal = json!({"name": "a", "place": place, "count": 1, "during": during});
    let mut plan = schedule(&goals(json!([]), json!([goal])), empty(4)).plan().clone();
    plan.add(1.hours(), Observe::default());
    assert_eq!(unmet(&imager(), goal.clone(), &plan, &RunOptions::default()), [[120, 180]]);
    plan.add(150.minutes(), Dump { amount: 3 });
    assert_eq!(unmet(&imager(), goal, &plan, &RunOptions::default()), [[0; 2]; 0]);
}

#[test]
fn a_resource_is_read_at_the_edge_of_the_source_that_is_named() {
    let mut plan = empty(4);
    for minute in [0, 60, 100] {
        plan.add(minute.minutes(), Observe::default());
    }
    plan.add(1.hours(), Pass::default());
    for (edge, amount) in [("start", 10), ("end", 20)] {
        let from = json!({"amount": {"resource": "stored", "at": edge}});
        let place = json!({"type": "Dump", "arguments_from": from});
        let goal = json!({"name": "a", "place": place, "for_each": {"activity": "Pass"}, "starts": "end + 1h"});
        let schedule = schedule(&goals(json!([]), json!([goal])), plan.clone());
        assert!(schedule.results().activities::<Dump>().map(|it| it.arguments.amount).eq([amount]));
    }
}
