//! Clocks, and their times in plans, flags and results.

use jiff::SignedDuration;
use merlin_core::clock::{Clock, ClockTime, ElapsedClock, MarsClock, MissionClock};
use merlin_core::prelude::*;
use merlin_runtime::plan::Plan;
use merlin_runtime::{RunOptions, Simulator};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::command_line::Desk;
use crate::support::outpost::Outpost;

fn date(text: &str) -> Timestamp {
    text.parse().unwrap()
}

fn mars(landing: &str, east_longitude: f64) -> MissionClock {
    MissionClock::new(MarsClock::new(date(landing), east_longitude))
}

/// The clock of the outpost, with its default configuration.
fn outpost_clock() -> MissionClock {
    mars("2031-03-04T12:00:00Z", 135.6)
}

/// The examples are those of <https://www.giss.nasa.gov/tools/mars24/help/algorithm.html>, which
/// gives hours to five decimals.
#[test]
fn mars_agrees_with_the_worked_examples_of_mars24() {
    for (when, east_longitude, hours) in [
        ("2000-01-06T00:00:00Z", 0.0, 23.99425),
        ("2004-01-03T13:46:31Z", 0.0, 13.16537),
        ("2004-01-03T13:46:31Z", -184.702, 0.85190),
        ("2004-01-03T13:46:31Z", 175.298, 0.85190),
    ] {
        let time = mars(when, east_longitude).time_at(date(when));
        assert_eq!(time.day, 0);
        assert!((time.time_of_day / 1.hours() - hours).abs() < 6e-6, "{when}: {time:?}");
    }
    // Their Mars sol dates are 44795 and 46215.
    assert_eq!(mars("2000-01-06T00:00:00Z", 0.0).time_at(date("2004-01-03T13:46:31Z")).day, 1420);
}

#[test]
fn sols_are_numbered_as_missions_number_them() {
    let curiosity = mars("2012-08-06T05:17:57Z", 137.42);
    assert_eq!(curiosity.time_at(date("2015-05-31T00:00:00Z")).day, 1000);
    let landing = date("2004-01-04T04:35:00Z");
    assert_eq!(MarsClock::new(landing, 175.47).counting_from(1).time_at(landing).day, 1);
}

#[test]
fn elapsed_time_counts_leap_seconds() {
    let clock = MissionClock::new(ElapsedClock::new(date("2016-12-31T23:00:00Z")));
    assert_eq!(clock.format(date("2016-12-31T23:59:59.5Z")), "MET 0 00:59:59.5");
    assert_eq!(clock.format(date("2017-01-01T00:00:00Z")), "MET 0 01:00:01");
    assert_eq!(clock.parse("MET 0 01:00:00.5"), Ok(date("2017-01-01T00:00:00Z")));
    assert_eq!(clock.format(date("2016-12-31T22:00:00Z")), "MET -1 23:00:00");
}

#[test]
fn the_usual_spellings_are_read_and_doubtful_ones_refused() {
    let clock = outpost_clock();
    let expected = clock.date_of(ClockTime::new(12, 14.5.hours())).unwrap();
    for text in ["Sol 12 14:30:00", " sol 12  14:30", "SOL12T14:30", "Sol-00012M14:30:00.000"] {
        assert_eq!(clock.parse(text), Ok(expected), "{text}");
    }
    assert_eq!(clock.format(clock.parse("Sol -3").unwrap()), "Sol -3 00:00:00");
    for text in [
        "Sol-12 14:30",
        "MET 12 14:30",
        "Sol 12 24:00",
        "Sol 12 14",
        "Sol 12 2h",
        "Sol 12 -1:00",
        "Sol 12.5",
        "Sol 14:30",
        "Sol 2000000000",
        "Sol 1 0:00:00.00000é",
        "Sol",
    ] {
        assert!(clock.parse(text).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_time_that_is_shown_names_the_same_date(
        micros in 0..4_000_000_000_000_000_i64,
        longitude in -360.0..360.0,
    ) {
        let date = Timestamp::from_microsecond(micros).unwrap();
        let elapsed = MissionClock::new(ElapsedClock::new(Timestamp::UNIX_EPOCH));
        for clock in [mars("2012-08-06T05:17:57Z", longitude), elapsed] {
            prop_assert_eq!(clock.parse(&clock.format(date)), Ok(date));
            let time = clock.time_at(date);
            prop_assert_eq!(clock.time_at(clock.date_of(time).unwrap()), time);
        }
    }
}

#[test]
fn a_model_waits_for_local_midnight() {
    let clock = outpost_clock();
    let plan = Plan::new(clock.parse("Sol 3 12:00").unwrap(), 3.days());
    let simulator = Simulator::new::<Outpost>().unwrap();
    let results = simulator.simulation(plan, &RunOptions::default()).unwrap().run().unwrap();
    let midnight =
        merlin_core::actions::Moment::since(clock.parse("Sol 5").unwrap(), results.date(0.days()));
    assert_eq!(results.value("sol", midnight - 1.microseconds()), Ok(4));
    assert_eq!(results.value("sol", midnight), Ok(5));
    assert_eq!(results.when(midnight), "Sol 5 00:00:00");
}

/// Days of 90 and of 100 minutes take turns.
struct Orbits;

impl Clock for Orbits {
    fn label(&self) -> &str {
        "Orbit"
    }

    fn time_at(&self, date: Timestamp) -> ClockTime {
        let since = (date.as_microsecond() - Plan::default().start.as_microsecond()).microseconds();
        let (pairs, rest) = ((since / 190.minutes()).floor() as i64, since % 190.minutes());
        match rest < 90.minutes() {
            true => ClockTime::new(2 * pairs, rest),
            false => ClockTime::new(2 * pairs + 1, rest - 90.minutes()),
        }
    }

    fn date_of(&self, time: ClockTime) -> Option<Timestamp> {
        let minutes = 190 * time.day.div_euclid(2) + 90 * time.day.rem_euclid(2);
        let since = minutes.minutes() + time.time_of_day;
        Plan::default().start.checked_add(SignedDuration::from_micros(since.as_micros())).ok()
    }
}

struct Satellite;

#[mission_model(clock = |()| Orbits)]
impl Satellite {
    fn new(model: &mut Builder) -> Self {
        let woke = model.register("woke", String::new());
        model.background("alarm", async move || {
            delay_until(clock().next(95.minutes())).await;
            woke.set(clock().format(merlin_core::actions::date()));
        });
        Self
    }
}

#[constraint]
fn never_late_in_an_orbit(_: &Satellite, run: &Run) -> Windows {
    !run.daily(85.minutes(), 95.minutes())
}

#[test]
fn a_clock_of_ones_own_may_have_uneven_days() {
    let plan = Plan::new(Plan::default().start, 4.hours());
    let simulator = Simulator::new::<Satellite>().unwrap();
    let results = simulator.simulation(plan, &RunOptions::default()).unwrap().run().unwrap();
    assert_eq!(results.value("woke", 4.hours()), Ok("Orbit 1 01:35:00".to_owned()));
    let text = results.check().to_string();
    assert!(text.contains("[Orbit 0 01:25:00, Orbit 1 00:00:00)"), "{text}");
    assert!(text.contains("[Orbit 1 01:25:00, Orbit 1 01:35:00)"), "{text}");
}

/// The configuration comes last, after the times that depend on it.
fn desk(activities: Value) -> Desk {
    let desk = Desk::on_mars();
    let rest = r#""simulation_arguments": {"longitude": 45}"#;
    let window = r#""start_time": "Sol 10", "end_time": "Sol 13""#;
    desk.write("plan.json", format!(r#"{{{window}, "activities": {activities}, {rest}}}"#));
    desk
}

fn late_drilling() -> Desk {
    desk(json!([{"type": "Drill", "start_time": "Sol 11 19:30"}]))
}

#[test]
fn violations_and_summaries_are_in_mission_time() {
    let desk = late_drilling();
    let text = desk.run("check plan.json", 1).0;
    assert!(text.contains("[Sol 11 20:00:00, Sol 11 20:28:23.67"), "{text}");
    let answer: Value = serde_json::from_str(&desk.run("check plan.json --json", 1).0).unwrap();
    let violation = &answer["constraints"][0]["violations"][0];
    let expected = mars("2031-03-04T12:00:00Z", 45.0).parse("Sol 11 20:00").unwrap();
    assert_eq!(violation["start"], expected.to_string());
    assert_eq!(violation["mission_start"], "Sol 11 20:00:00");
    let summary = desk.run("simulate plan.json -v -o run.csv", 0).1;
    assert!(summary.contains("Simulated Sol 10 00:00:00 to Sol 13 00:00:00 (2031-"), "{summary}");
    assert!(desk.read("run.csv").contains("Sol 11 19:30:00"));
    assert!(desk.read("run.spans.csv").contains("Sol 11 19:30:00"));
}

#[test]
fn flags_take_mission_time_on_the_clock_that_they_configure() {
    let desk = late_drilling();
    desk.run("check plan.json --until Sol~11~19:59", 0);
    let text = desk.run("check plan.json --start Sol~11~19:00 --set longitude=-80", 1).0;
    assert!(text.contains("[Sol 11 20:00:00, "), "{text}");
    desk.write("window.json", json!({"simulation_start_time": "Sol 11 19:31"}));
    desk.run("check plan.json --sim-config window.json", 0);
    let text = desk.run("explain plan.json --resource load --at Sol~11~19:45", 0).0;
    assert!(
        text.contains("At Sol 11 19:45:00 (") && text.contains("at Sol 11 19:30:00 by"),
        "{text}"
    );
    assert!(desk.run("check plan.json --until Sol~11~25:00", 2).1.contains("never shows that"));
    assert!(desk.run("check plan.json --set longitude=400", 1).1.contains("not a longitude"));
    let errors = desk.run("explain plan.json --resource load --at Sol~20", 2).1;
    assert!(errors.contains("from Sol 10 00:00:00 to Sol 13 00:00:00"), "{errors}");
    let notes = desk.run("validate plan.json --until Sol~11", 0).1;
    assert!(notes.contains("it starts at Sol 11 19:30:00, after"), "{notes}");
    assert!(desk.run("describe --start Sol~900", 0).0.contains("Sol 900 00:00:00"));
}

#[test]
fn a_resumed_run_keeps_the_clock() {
    let desk = late_drilling();
    desk.run("simulate plan.json --until Sol~11~19:45 --save state -o first.json", 0);
    let text = desk.run("check plan.json --resume state", 1).0;
    assert!(text.contains("[Sol 11 20:00:00, "), "{text}");
}

#[test]
fn a_fault_names_its_mission_time_and_aeries_files_do_not() {
    let log = json!({"type": "Log", "start_time": "Sol 12 8:00", "arguments": {"text": "panic"}});
    let desk = desk(json!([log]));
    let errors = desk.run("simulate plan.json -o run.json", 1).1;
    assert!(errors.contains("halted at Sol 12 08:00:00 (2031-"), "{errors}");
    assert!(!desk.read("run.partial.json").contains("Sol "));
    assert!(!desk.run("convert plan.json", 0).0.contains("Sol "));
}

#[test]
fn a_model_without_a_clock_says_so() {
    let desk = Desk::new(json!([{"type": "Vent", "start_time": "Sol 3"}]));
    assert!(desk.run("simulate plan.json", 1).1.contains("needs a model with a clock"));
}

#[test]
fn directives_before_the_plan_are_outside_a_window_that_is_given() {
    let desk = Desk::on_mars();
    let activities = json!([
        {"id": 1, "type": "Drill", "start_time": "Sol 9 10:00"},
        {"id": 2, "type": "Drill", "start_offset": "1d", "anchor_id": 1, "anchored_to_start": false},
    ]);
    desk.write(
        "plan.json",
        json!({"start_time": "Sol 10", "duration": "2d", "activities": activities}),
    );
    assert!(desk.run("check plan.json", 1).1.contains("before the plan does"));
    desk.write("list.json", json!({"activities": activities}));
    for file in ["plan.json", "list.json"] {
        let line = format!("simulate {file} --start Sol~10 --until 1d -o run.csv");
        let notes = desk.run(&line, 0).1;
        assert!(notes.contains("directive 1 does not run: it starts before"), "{notes}");
        let line = format!("explain {file} --start Sol~10 --until 1d --resource load --at 11h");
        let text = desk.run(&line, 0).0;
        assert!(text.contains("at Sol 10 10:19:51"), "{text}");
    }
}

#[test]
fn tables_and_diffs_show_mission_time() {
    let desk = desk(json!([{"type": "Drill", "start_time": "Sol 12 8:00"}]));
    desk.run("simulate plan.json -o run.csv", 0);
    assert!(desk.read("run.csv").lines().any(|row| row.ends_with(r#","Sol 12 08:00:00""#)));
    assert!(desk.read("run.spans.csv").contains(r#","Sol 12 08:00:00","Sol 12 08:58:"#));
    let steps = desk.run("simulate plan.json --step 1d --start Sol~12", 0).0;
    assert!(steps.contains(r#""mission_time""#) && steps.contains(r#",0,"Sol 12 00:00:00","#));

    desk.write("late.json", desk.read("plan.json").replace("8:00", "21:00"));
    let text = desk.run("diff plan.json late.json", 1).0;
    assert!(text.contains("1 Drill to Sol 12 21:00:00"), "{text}");
    assert!(text.contains("gained  [Sol 12 21:00:00, "), "{text}");
}
