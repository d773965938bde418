//! Each kind of edit, and undoing it.

use serde_json::{Value, json};

use super::{Editor, HOUR, PLAN};

const MINUTE: i64 = HOUR / 60;

fn timing(editor: &Editor, id: i64) -> Value {
    let directive = editor.directive(id);
    json!([directive["anchor"]["edge"], directive["anchor"]["id"], directive["offset"]])
}

#[test]
fn every_edit_can_be_undone_redone_and_saved() {
    let editor = Editor::new(PLAN);
    let waiver = json!({"rule": "short_vents", "start": "2031-03-04", "end": "2031-03-05", "reason": "Agreed"});
    let edits = [
        json!({"op": "add", "type": "Vent", "start": "2031-03-04T15:00:00Z", "name": "Late"}),
        json!({"op": "set", "id": 3, "enabled": false, "tags": [{"name": "draft"}], "metadata": {"by": "Ada"}}),
        json!({"op": "argument", "id": 1, "path": "hold", "value": HOUR}),
        json!({"op": "argument", "id": 1, "path": "hold"}),
        json!({"op": "argument", "path": "tank.leak", "value": 0.25}),
        json!({"op": "argument", "path": "tank.leak"}),
        json!({"op": "shift", "ids": [1, 3], "by": "-30m"}),
        json!({"op": "copy", "ids": [1, 2], "by": "6h"}),
        json!({"op": "remove", "ids": [1]}),
        json!({"op": "plan", "name": "Two days", "start": "-12h", "end": "36h", "waivers": [waiver]}),
    ];
    let plan = || {
        let mut plan = editor.plan()["plan"].clone();
        plan["directives"].as_array_mut().unwrap().sort_by_key(|it| it["id"].as_i64());
        plan
    };
    let mut plans = vec![plan()];
    for edit in edits {
        assert_eq!(editor.edit(edit).result()["unsaved"], true);
        assert_ne!(plans.last(), Some(&plan()));
        plans.push(plan());
    }
    for expected in plans.iter().rev().skip(1) {
        editor.ask("undo");
        assert_eq!(plan(), *expected);
    }
    let status = editor.ask("undo");
    assert_eq!(
        json!([status["undo"], status["redo"], status["unsaved"]]),
        json!([null, "Add 1 directive", false])
    );
    for expected in &plans[1..] {
        editor.ask("redo");
        assert_eq!(plan(), *expected);
    }
    assert_eq!(editor.ask("save")["unsaved"], false);
    let saved = plan();
    assert_eq!(saved, plans[plans.len() - 1]);
    assert_eq!(editor.restarted(|_| {}).plan()["plan"], saved);
}

#[test]
fn what_is_anchored_stays_in_place() {
    let editor = Editor::new(PLAN);
    editor.edit(json!({"op": "set", "id": 3, "anchor": {"id": 2, "edge": "end"}})).result();
    assert_eq!(timing(&editor, 3), json!(["end", 2, 7 * HOUR + 50 * MINUTE]));
    editor.edit(json!({"op": "set", "id": 2, "start": "4h"})).result();
    assert_eq!(timing(&editor, 2), json!(["end", 1, HOUR]));

    editor.edit(json!({"op": "remove", "ids": [2]})).result();
    assert_eq!(timing(&editor, 3), json!(["end", 1, 9 * HOUR + 50 * MINUTE]));
    editor.ask("undo");
    editor.edit(json!({"op": "remove", "ids": [1, 2]})).result();
    assert_eq!(timing(&editor, 3), json!(["start", null, 12 * HOUR + 50 * MINUTE]));

    editor.edit(json!({"op": "set", "id": 3, "anchor": {"id": null, "edge": "end"}})).result();
    assert_eq!(editor.plan()["starts"], json!([[3, 12 * HOUR + 50 * MINUTE]]));
}

#[test]
fn a_group_moves_and_is_copied_as_one() {
    let editor = Editor::new(PLAN);
    editor.edit(json!({"op": "shift", "ids": [2, 1], "by": HOUR})).result();
    let copies = editor.edit(json!({"op": "copy", "ids": [1, 2], "by": "8h"})).result();
    assert_eq!(copies["added"], json!([4, 5]));
    let expected = [
        json!(["start", null, 2 * HOUR]),
        json!(["end", 1, 10 * MINUTE]),
        json!(["start", null, 10 * HOUR]),
        json!(["end", 4, 10 * MINUTE]),
    ];
    assert_eq!([1, 2, 4, 5].map(|id| timing(&editor, id)), expected);
}

#[test]
fn a_drag_is_one_step_and_tells_only_what_changed() {
    let editor = Editor::new(PLAN);
    let since = editor.plan()["revision"].clone();
    for hour in [13, 14, 15] {
        let edits = [json!({"op": "set", "id": 3, "start": hour * HOUR})];
        editor.call("edit", json!({"edits": edits, "gesture": "a"})).result();
    }
    editor.edit(json!({"op": "remove", "ids": [2]})).result();
    let news = editor.call("plan", json!({"since": since})).result();
    assert_eq!(
        json!([news["partial"], news["removed"], news["starts"]]),
        json!([true, [2], [[3, 15 * HOUR]]])
    );
    assert_eq!(news["plan"]["directives"].as_array().unwrap().len(), 1);
    assert_eq!(editor.ask("undo")["undo"], "Move 1 directive");
    assert_eq!(editor.ask("undo")["unsaved"], false);
}

#[test]
fn a_refused_edit_names_its_cause_and_changes_nothing() {
    let editor = Editor::new(PLAN);
    editor.edit(json!({"op": "set", "id": 1, "enabled": false})).result();
    let before = editor.plan();
    let refused = [
        (
            json!({"op": "argument", "id": 2, "path": "hodl", "value": 1}),
            "plan",
            "did you mean `hold`",
        ),
        (json!({"op": "add", "type": "Vnet", "start": 0}), "plan", "did you mean `Vent`"),
        (json!({"op": "add", "type": "Label", "start": 0}), "plan", "arguments.text"),
        (json!({"op": "shift", "ids": [1], "by": "-2h"}), "plan", "before the plan"),
        (json!({"op": "shift", "ids": [1], "by": i64::MIN}), "plan", "before the plan"),
        (
            json!({"op": "set", "id": 1, "anchor": {"id": 2, "edge": "start"}, "offset": 0}),
            "plan",
            "cycle",
        ),
        (json!({"op": "set", "id": 3, "start": "teatime"}), "plan", "teatime"),
        (json!({"op": "remove", "ids": [1]}), "plan", "which does not end"),
        (json!({"op": "remove", "ids": [8]}), "plan", "no such directive"),
        (json!({"op": "plan", "start": i64::MAX}), "plan", "start_time"),
        (json!({"op": "plan", "end": "-1h"}), "plan", "before the start"),
        (json!({"op": "set", "id": 3, "ofset": 0}), "request", "ofset"),
        (json!({"op": "explode"}), "request", "explode"),
    ];
    for (edit, kind, words) in refused {
        let sound = json!({"op": "set", "id": 3, "name": "Lost"});
        editor.call("edit", json!({"edits": [sound, edit]})).fails(kind, words);
        assert_eq!(editor.plan(), before);
    }
}

#[test]
fn a_failed_validation_is_listed_and_does_not_refuse() {
    let editor = Editor::new(PLAN);
    editor.edit(json!({"op": "argument", "id": 2, "path": "hold", "value": "2d"})).result();
    let problem = &editor.plan()["problems"][0];
    assert_eq!(json!([problem["directive"], problem["path"]]), json!([2, "arguments.hold"]));
    let described = editor.ask("describe");
    let hold = &described["activity_types"][3]["parameters"][0];
    assert_eq!(
        json!([hold["name"], hold["default"], hold["range"].is_string()]),
        json!(["hold", HOUR, true])
    );
}

#[test]
fn a_second_tab_hears_of_each_edit() {
    let editor = Editor::new(PLAN);
    let waiting = editor.begin("wait", json!({"revision": editor.plan()["revision"]}));
    let status = editor.edit(json!({"op": "remove", "ids": [3]})).result();
    assert_eq!(waiting().result()["revision"], status["revision"]);
}

#[test]
fn flags_override_the_plan_and_stay_out_of_its_file() {
    let folder = Editor::folder(&[("plan.json", PLAN)]);
    let editor = Editor::start(super::RIG, folder, "plan.json --set label=flag --until 6h");
    editor
        .edit(json!({"op": "argument", "path": "label", "value": "page"}))
        .fails("plan", "overrides");
    editor.edit(json!({"op": "argument", "path": "warm_up", "value": "1m"})).result();
    editor.ask("save");
    assert_eq!(
        editor.on_disk(),
        PLAN.replace("  ]\n", "  ],\n  \"simulation_arguments\": {\"warm_up\": \"1m\"}\n")
    );
}
