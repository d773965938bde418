//! What the next plan inherits, and what is said of it.

use merlin_core::prelude::*;
use merlin_runtime::plan::{Anchor, Directive, Plan};
use merlin_runtime::sweep::Sweep;
use merlin_runtime::table::TableFormat;
use merlin_runtime::{Outputs, Results, RunOptions, Simulator};

struct Pit {
    dug: Counter<i64>,
}

#[mission_model]
impl Pit {
    fn new(model: &mut Builder) -> Self {
        Self { dug: model.counter("dug", 0) }
    }
}

#[activity_type]
struct Dig {
    #[parameter]
    amount: i64,
}

#[effect_model]
impl Dig {
    async fn run(&self, pit: &Pit) {
        delay(1.hours()).await;
        pit.dug.add(self.amount);
    }
}

fn simulator() -> Simulator {
    Simulator::new::<Pit>().unwrap()
}

fn dig(id: i64, amount: i64, hour: i64) -> Directive {
    Directive::of(id, &Dig { amount }, hour.hours())
}

fn after(anchor: i64, mut directive: Directive) -> Directive {
    directive.anchor = Anchor::EndOf(anchor);
    directive
}

fn off(mut directive: Directive) -> Directive {
    directive.enabled = false;
    directive
}

fn day(number: u8, directives: impl Into<Vec<Directive>>) -> Plan {
    let mut plan = Plan::new(format!("2031-03-0{number}T00:00:00Z").parse().unwrap(), 1.days());
    plan.directives = directives.into();
    plan
}

/// Options that resume the end of a plan, and the sentences on what it has not run.
fn save(plan: Plan, options: &RunOptions, until: Duration) -> (RunOptions, Vec<String>) {
    let mut outputs = Outputs::default();
    outputs.state = true;
    let simulation = simulator().simulation(plan, options).unwrap();
    let streamed = simulation.until(until).stream(outputs).unwrap();
    let mut options = RunOptions::default();
    options.resume = streamed.state;
    (options, streamed.conclusion.skipped.iter().map(ToString::to_string).collect())
}

fn first_day(directives: impl Into<Vec<Directive>>) -> (RunOptions, Vec<String>) {
    save(day(1, directives), &RunOptions::default(), 1.days())
}

fn run(plan: Plan, options: &RunOptions) -> Results {
    simulator().simulation(plan, options).unwrap().run().unwrap()
}

fn dug(results: &Results) -> i64 {
    results.value("dug", *results.window().end()).unwrap()
}

#[test]
fn a_repeated_directive_stands_for_the_inherited_one_whatever_its_id() {
    let (options, _) = first_day([dig(1, 1, 24), after(1, dig(2, 10, 2))]);
    for (directives, expected) in [
        (vec![], 11),
        (vec![dig(1, 1, 0)], 11),
        (vec![dig(7, 1, 0)], 11),
        (vec![dig(2, 1, 0), after(2, dig(1, 10, 2))], 11),
        (vec![off(dig(7, 1, 0))], 0),
        (vec![off(dig(1, 1, 0))], 0),
        (vec![dig(7, 1, 0), off(after(7, dig(8, 10, 2)))], 1),
        (vec![dig(1, 1, 1)], 12),
        (vec![dig(1, 100, 0)], 111),
        (vec![dig(1, 1, 0), dig(2, 1, 0)], 12),
    ] {
        let plan = day(2, directives);
        assert_eq!(dug(&run(plan.clone(), &options)), expected, "{:?}", plan.directives);
    }
}

#[test]
fn edits_make_and_unmake_a_stand_in() {
    let (options, _) = first_day([dig(1, 1, 24)]);
    let mut session = simulator().resimulation(day(2, []), &options).unwrap();
    assert_eq!(dug(session.results().unwrap()), 1);
    session.add(dig(7, 1, 0)).unwrap();
    assert_eq!(dug(session.results().unwrap()), 1);
    session.replace(day(2, [off(dig(7, 1, 0))])).unwrap();
    assert_eq!(dug(session.results().unwrap()), 0);
    session.remove(7).unwrap();
    assert_eq!(dug(session.results().unwrap()), 1);
}

#[test]
fn what_follows_a_stand_in_outlives_a_save_before_it() {
    let (options, _) =
        first_day([dig(1, 1, 0), after(1, dig(2, 10, 30)), after(2, dig(3, 100, 0))]);
    let plan = day(2, [dig(9, 10, 7)]);
    let (early, _) = save(plan.clone(), &options, 2.hours());
    assert_eq!(dug(&run(plan, &early)), 111);
}

#[test]
fn both_runs_and_the_state_say_what_is_handed_on() {
    let (options, skipped) = first_day([dig(1, 1, 0), after(1, dig(2, 10, 60)), dig(3, 100, 30)]);
    assert!(skipped[0].starts_with("directive 2 is handed on in the saved state"), "{skipped:?}");
    assert!(skipped[1].starts_with("directive 3 does not run"), "{skipped:?}");
    let listing = simulator().state_contents(options.resume.as_ref().unwrap()).unwrap().to_string();
    assert!(
        listing.ends_with("  Dig  starts at 2031-03-03T13:00:00Z (directive 2)\n"),
        "{listing}"
    );

    let second = run(day(2, [dig(2, 1000, 1)]), &options);
    let note =
        "Dig at 2031-03-03T13:00:00Z is inherited from an earlier plan, where it was directive 2";
    assert_eq!((second.notes(), second.skipped()), (&[note.to_owned()][..], &[][..]));
    let (options, _) = save(day(2, []), &options, 1.days());
    assert_eq!(dug(&run(day(3, []), &options)), 11);
    assert_eq!(dug(&run(day(3, [dig(5, 10, 13)]), &options)), 11);
}

#[test]
fn a_check_and_a_sweep_give_the_notes_of_a_resume() {
    let ((options, _), gap) = (first_day([]), "no plan covers the time from the save");
    let results = run(day(3, []), &options);
    let (check, mut json, mut page) = (results.check(), Vec::new(), Vec::new());
    assert!(check.to_string().contains(&format!("1 note on the resume:\n  {gap}")), "{check}");
    check.write_json(&mut json).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    assert!(json["notes"][0].as_str().unwrap().starts_with(gap));
    check.write_report(results.plan(), &mut page).unwrap();
    assert!(String::from_utf8(page).unwrap().contains(gap));

    let spec =
        r#"{"version": 1, "metrics": [{"name": "most", "resource": "dug", "measure": "max"}]}"#;
    let sweep = Sweep::with_options(&simulator(), day(3, []), spec, &options).unwrap();
    let (folder, mut rows) = (tempfile::tempdir().unwrap(), Vec::new());
    sweep
        .run(folder.path().join("journal"))
        .unwrap()
        .write_runs(&mut rows, TableFormat::Csv)
        .unwrap();
    assert!(String::from_utf8(rows).unwrap().contains(gap));
}

#[test]
fn an_inherited_activity_is_not_credited_to_a_directive_of_this_plan() {
    let (options, _) = first_day([dig(1, 1, 24)]);
    let simulation = simulator().simulation(day(2, [dig(1, 10, 1)]), &options).unwrap();
    let explanation = simulation.explain("dug", 30.hours()).unwrap();
    let effects = &explanation.factors[0].effects;
    assert_eq!(effects.iter().map(|it| it.by.directive).collect::<Vec<_>>(), [None, Some(1)]);
    assert!(effects[0].by.to_string().starts_with("a directive of an earlier plan: Dig"));
}
