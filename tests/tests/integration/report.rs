//! The report as a file. `.ci/checks/report` drives it in a browser.

use merlin_runtime::Simulation;
use serde_json::{Value, json};

use crate::support::rover::{Rover, plan};

fn page(name: &str, entries: Value) -> String {
    let mut plan = plan(entries);
    plan.name = name.into();
    let results = Simulation::new::<Rover>(&plan).unwrap().run_partial().unwrap();
    let mut page = Vec::new();
    results.check().write_report(&plan, &mut page).unwrap();
    String::from_utf8(page).unwrap()
}

fn manifest(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="manifest">"#).unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

#[test]
fn text_from_a_plan_adds_no_markup() {
    let hostile = "</script><!-- <script>alert(1)</script>";
    let tags = |page: &str| page.matches('<').count();
    let shown = page(hostile, json!([["Drive", 0, { "label": hostile }]]));
    assert_eq!(tags(&shown), tags(&page("plain", json!([]))));
    assert_eq!(manifest(&shown)["title"], hostile);
}

#[test]
fn a_failed_run_shows_its_fault_and_the_violations_before_it() {
    let manifest = manifest(&page("p", json!([["Drive", 0, { "seconds": 90.0 }], ["Crash", 200]])));
    assert!(manifest["fault"].as_str().unwrap().contains("into a rock"));
    assert_eq!([&manifest["reached"], &manifest["duration"]], [200_000_000, 1_000_000_000]);
    assert_eq!(manifest["rules"][0]["count"], 1);
    let plots = manifest["plots"].as_array().unwrap();
    let charge = plots.iter().find(|plot| plot["name"] == "charge").unwrap();
    assert_eq!((&charge["unit"], &charge["limits"]), (&json!("J"), &json!([30.0])));
}

#[test]
fn the_same_run_gives_the_same_bytes() {
    let entries = json!([["Drive", 0, { "seconds": 90.0 }], ["Drill", 5], ["LeftSpin", 7]]);
    assert!(page("p", entries.clone()) == page("p", entries));
}
