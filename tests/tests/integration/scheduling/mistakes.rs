//! What is said of a goals file that is wrong.

use merlin_runtime::scheduler::Goals;
use merlin_runtime::{Error, RunOptions};
use serde_json::json;

use super::{empty, goals, imager, schedule};

fn problems(goals: &Goals) -> Vec<String> {
    match goals.schedule(&imager(), empty(6), &RunOptions::default()) {
        Err(Error::Plan(error)) => error.problems.iter().map(ToString::to_string).collect(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn all_mistakes_are_listed_with_their_places() {
    let conditions = json!([
        {"activities": "Observe", "only_when": {"resource": "enrgy", "above": 1}},
        {"activities": "Observe", "only_when": {"not": {"running": "Observe"}}},
        {"activities": "Observe", "only_when": {"resource": "energy", "is": 1}},
    ]);
    let all = json!([
        {"name": "a", "place": {"type": "Observe", "arguments": {"sise": 1}}, "every": 3600, "durin": {}},
        {"name": "a", "place": "Pass", "for_each": {"activity": "Pass"}, "starts": "finish"},
        {"name": "b", "place": {"type": "Dump", "arguments_from": {"amount": {"source": "size"}}}, "count": 1},
        {"name": "c", "requests": [{"place": "Observe", "within": ["2h", "1h"], "value": 0}]},
        {"name": "d", "function": "observe_or_dump", "arguments": {"count": 5000}},
        {"name": "e", "evry": "1h"},
        {"name": "f", "place": "Observe", "every": "1us"},
        {"name": "g", "place": "Observe", "for_each": {"event": "passes"}, "starts": "start"},
    ]);
    let expected = [
        "conditions[0].only_when.resource: unknown resource `enrgy`; did you mean `energy`?",
        "conditions[1].only_when: `Observe` would rule itself out",
        "conditions[2].only_when.is: `energy` moves smoothly",
        "goals[0].durin: unknown key `durin`; did you mean `during`?",
        "goals[0].every: expected a duration",
        "goals[0].place.arguments.sise: ",
        "goals[1].name: another goal is named `a`",
        "goals[1].starts: expected a time such as",
        "goals[2].place.arguments_from.amount: only a goal with `for_each` has a source",
        "goals[3].requests[0].within: it ends before it starts",
        "goals[3].requests[0].value: it must be above 0",
        "goals[4].arguments.count: ",
        "goals[5]: it needs one of `every`",
        "goals[6].every: it asks for more than 1,000,000 activities",
        "goals[7].for_each.event: unknown set of events `passes`",
    ];
    let found = problems(&goals(conditions, all));
    assert!(
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(it, start)| it.starts_with(start)),
        "{found:#?}"
    );
}

#[test]
fn the_version_is_checked_first() {
    let later = Goals::from_json(r#"{"version": 2, "aims": []}"#).unwrap();
    assert_eq!(problems(&later), ["version: this program reads version 1 of a goals file, not 2"]);
    assert!(Goals::from_json("{\"version\": 1,\n]").unwrap_err().to_string().contains("line 2"));
}

#[test]
fn a_file_with_a_byte_order_mark_and_other_line_ends_is_the_same() {
    let text =
        "{\"version\": 1,\n\"goals\": [{\"name\": \"a\", \"place\": \"Observe\", \"count\": 2.0}]}";
    let [clean, saved] = [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
        .map(|text| schedule(&Goals::from_json(&text).unwrap(), empty(1)));
    assert_eq!((clean.plan(), clean.plan().directives.len()), (saved.plan(), 2));
}

#[test]
fn a_length_may_be_centuries_but_not_millennia() {
    let every = |days: i64| {
        goals(json!([]), json!([{"name": "a", "place": "Observe", "every": format!("{days}d")}]))
    };
    assert!(schedule(&every(1000 * 365), empty(6)).is_satisfied());
    assert_eq!(
        problems(&every(2000 * 365)),
        ["goals[0].every: it is longer than the limit of a thousand years"]
    );
}

#[test]
fn a_search_needs_some_effort() {
    let request = json!({"place": "Observe", "within": ["1h", "2h"], "value": 1});
    let idle = goals(json!([]), json!([{"name": "a", "requests": [request], "effort": 0}]));
    assert!(problems(&idle)[0].starts_with("goals[0].effort: it must be above 0"));
}
