//! Running goals in the editor.

use serde_json::json;

use super::{Editor, PLAN, RIG};

const GOALS: &str = r#"{"version": 1, "goals": [
    {"name": "airing", "place": {"type": "Vent", "arguments": {"hold": "30m"}}, "every": "8h"}
]}"#;

fn editor() -> Editor {
    let folder = Editor::folder(&[("plan.json", PLAN), ("goals.json", GOALS)]);
    Editor::start(RIG, folder, "plan.json --goals goals.json")
}

#[test]
fn a_proposal_changes_nothing_until_it_is_accepted_as_one_edit() {
    let editor = editor();
    assert_eq!(editor.ask("describe")["goals"], true);
    let proposal = editor.ask("schedule");
    let added = proposal["added"].as_array().unwrap();
    assert!(added.len() > 1 && proposal["account"]["satisfied"] == true, "{proposal}");
    assert_eq!(editor.call("picture", json!({"of": "proposal"})).result()["worse"], false);
    assert_eq!(editor.ask("reject")["unsaved"], false);
    editor.call("accept", json!({})).fails("request", "nothing has been proposed");

    editor.ask("schedule");
    assert_eq!(editor.ask("accept")["unsaved"], true);
    assert!(added.iter().all(|it| editor.directive(it["id"].as_i64().unwrap()) == *it));
    assert_eq!(editor.ask("undo")["unsaved"], false);

    editor.ask("redo");
    editor.ask("save");
    let again = editor.ask("schedule");
    assert_eq!(json!([again["added"], again["removed"]]), json!([[], []]));
}

#[test]
fn a_proposal_lapses_when_the_plan_changes_and_the_goals_are_read_afresh() {
    let editor = editor();
    editor.ask("schedule");
    editor.edit(json!({"op": "shift", "ids": [1], "by": "1h"})).result();
    editor.call("accept", json!({})).fails("conflict", "run them again");

    std::fs::write(editor.path("goals.json"), GOALS.replace("Vent", "Vnet")).unwrap();
    editor.call("schedule", json!({})).fails("plan", "did you mean `Vent`");
    Editor::new(PLAN).call("schedule", json!({"goals": GOALS})).fails("request", "--goals");
}

#[test]
fn notes_do_not_pass_to_a_proposed_directive_with_the_same_id() {
    let plan = r#"{"start_time": "2031-03-04", "duration": "1d", "activities": [
        {"id": 1, "type": "Label", "start_offset": "1h", "arguments": {"text": "a"}, "note": "mine"}
    ]}"#;
    for saves_first in [false, true] {
        let folder = Editor::folder(&[("plan.json", plan), ("goals.json", GOALS)]);
        let editor = Editor::start(RIG, folder, "plan.json --goals goals.json");
        editor.edit(json!({"op": "remove", "ids": [1]})).result();
        if saves_first {
            editor.ask("save");
        }
        editor.ask("schedule");
        editor.ask("accept");
        editor.ask("save");
        assert_eq!(editor.directive(1)["type"], "Vent");
        assert!(!editor.on_disk().contains("mine"));
        editor.ask("undo");
        editor.ask("undo");
        editor.ask("save");
        assert_eq!(editor.on_disk(), plan);
    }
}
