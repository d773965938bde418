//! Warnings, messages, chosen rules and waivers.

use merlin_core::prelude::*;
use merlin_runtime::plan::{Directive, Plan, Waiver};
use merlin_runtime::{Resimulation, Results, Simulation};
use serde_json::json;

struct Oven {
    heat: Counter<f64>,
}

#[mission_model]
impl Oven {
    fn new(model: &mut Builder) -> Self {
        Self { heat: model.counter("heat", 0.0) }
    }
}

#[activity_type]
struct Roast {
    #[parameter]
    heat: f64,
}

#[effect_model]
impl Roast {
    async fn run(&self, oven: &Oven) {
        oven.heat.using(self.heat, delay(1.hours())).await;
    }
}

#[constraint("heat/limit")]
fn limit(oven: &Oven, run: &Run) -> impl Verdict {
    run.real(oven.heat).at_most(200.0).with_message("the seals melt")
}

#[constraint("heat/advice", warning)]
fn advice(_: &Oven, run: &Run) -> impl Verdict {
    run.activities::<Roast>().each(|roast| {
        let heat = roast.arguments.heat;
        (heat <= 150.0).with_message(format!("{heat} is more than needed"))
    })
}

#[constraint(warning)]
fn broken_advice(_: &Oven, _: &Run) -> bool {
    panic!("it is not finished")
}

fn plan(heats: &[f64]) -> Plan {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 1.days());
    for (heat, id) in heats.iter().copied().zip(1..) {
        plan.directives.push(Directive::of(id, &Roast { heat }, (2 * id).hours()));
    }
    plan
}

fn waiver(start: &str, end: &str) -> Waiver {
    let date = |time| format!("2031-03-04T{time}Z").parse().unwrap();
    Waiver::new("heat/limit", date(start)..=date(end), "The seals are new.")
}

fn run(plan: &Plan) -> Results {
    Simulation::new::<Oven>(plan).unwrap().run().unwrap()
}

fn json_of(results: &Results) -> serde_json::Value {
    let mut text = Vec::new();
    results.check().write_json(&mut text).unwrap();
    serde_json::from_slice(&text).unwrap()
}

#[test]
fn a_warning_is_listed_with_its_message_and_does_not_fail_the_plan() {
    let results = run(&plan(&[180.0]));
    let check = results.check();
    assert_eq!(check.summary(), "passed: 3 constraints, no violations; 2 warnings");
    assert!(check.passed() && check.to_string().contains("    180 is more than needed\n"));
    let advice = &json_of(&results)["constraints"][1];
    assert_eq!(advice["warning"], true);
    assert_eq!(advice["violations"][0]["message"], "180 is more than needed");
}

#[test]
fn chosen_rules_say_what_was_left_out() {
    let results = run(&plan(&[250.0]));
    let check = results.check_rules(&["*advice"]).unwrap();
    assert_eq!(
        check.summary(),
        "passed: 2 constraints, no violations; 2 warnings; 1 constraint left out"
    );
    assert!(!results.check_rules(&["heat/*"]).unwrap().passed());
    let error = results.check_rules(&["heat/*", "heat/limti"]).unwrap_err().to_string();
    assert!(error.contains("did you mean `heat/limit`"), "{error}");
}

#[test]
fn a_waiver_covers_only_what_lies_inside_it_and_stays_visible() {
    let mut plan = plan(&[250.0, 250.0]);
    plan.waivers = vec![waiver("02:00:00", "03:00:00"), waiver("04:00:00", "04:59:59")];
    let results = run(&plan);
    let text = results.check().to_string();
    assert!(text.contains("heat/limit: 1 violation, 1 waived"), "{text}");
    assert!(text.contains("    waived: The seals are new.\n"), "{text}");
    assert!(
        text.contains("2031-03-04T04:59:59Z] covers 0 violations: The seals are new."),
        "{text}"
    );
    assert!(!results.check().passed());

    plan.waivers[1] = waiver("03:30:00", "09:00:00");
    let results = run(&plan);
    assert!(results.check().passed() && results.check().summary().ends_with("2 violations waived"));
    let answer = json_of(&results);
    assert_eq!(answer["constraints"][2]["waived"][1]["reason"], "The seals are new.");
    assert_eq!(answer["waivers"][1]["covers"], 1);
}

#[test]
fn cutting_a_violation_does_not_bring_it_inside_a_waiver() {
    let mut plan = plan(&[250.0]);
    plan.waivers = vec![waiver("02:10:00", "03:00:00")];
    let mut session = Resimulation::new::<Oven>(plan.clone()).unwrap();
    let window = 140.minutes()..=150.minutes();
    assert!(!session.check_during(window.clone(), &["heat/limit"]).unwrap().passed());

    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    Simulation::new::<Oven>(&plan).unwrap().until(150.minutes()).save(&state).run().unwrap();
    let resumed = Simulation::new::<Oven>(&plan).unwrap().resume(&state).run().unwrap();
    assert_eq!(resumed.check().violation_count(), 1);

    plan.waivers = vec![waiver("02:00:00", "03:00:00")];
    session.replace(plan).unwrap();
    assert!(session.check_during(window, &["heat/limit"]).unwrap().passed());
}

#[test]
fn waivers_survive_a_file_and_bad_ones_are_refused() {
    let mut plan = plan(&[]);
    plan.waivers.push(waiver("02:00:00", "03:00:00"));
    let mut text = Vec::new();
    plan.write_json(&mut text).unwrap();
    let mut file: serde_json::Value = serde_json::from_slice(&text).unwrap();
    assert_eq!(Plan::from_json(&file.to_string()).unwrap(), plan);

    file["waivers"]
        .as_array_mut()
        .unwrap()
        .push(json!({"rule": "heat/limit", "start_time": "soon"}));
    let error = Plan::from_json(&file.to_string()).unwrap_err();
    let paths: Vec<_> = error.problems.iter().map(|problem| problem.path.as_str()).collect();
    assert_eq!(paths, ["waivers[1].start_time", "waivers[1].end_time", "waivers[1].reason"]);

    plan.waivers = vec![waiver("03:00:00", "02:00:00")];
    (plan.waivers[0].rule, plan.waivers[0].reason) = ("heat/limti".into(), " ".into());
    let error = Simulation::new::<Oven>(&plan).unwrap_err().to_string();
    for part in ["did you mean `heat/limit`", "it lies before `start_time`", "say why"] {
        assert!(error.contains(part), "{error}");
    }
}
