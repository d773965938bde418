//! What the page is given to draw, and to download.

use std::process::Command;

use serde_json::{Value, json};

use super::{Answer, Editor, HOUR, PLAN, RIG};

fn manifest(Answer(_, attachments): &Answer) -> Value {
    let (length, rest) = attachments[0].split_first_chunk().unwrap();
    serde_json::from_slice(&rest[..u32::from_le_bytes(*length) as usize]).unwrap()
}

/// Whether the plan passes, whether it is worse, and the rows of changes.
fn verdict(editor: &Editor, params: Value) -> Value {
    let picture = editor.call("picture", params);
    let marks = manifest(&picture)["marks"].as_array().unwrap().clone();
    let changes = ["gained", "lost"].map(|row| marks.iter().any(|mark| mark["name"] == row));
    json!([picture.result()["passed"], picture.result()["worse"], changes])
}

#[test]
fn violations_gained_and_lost_count_from_the_last_save() {
    let editor = Editor::new(PLAN);
    assert_eq!(verdict(&editor, json!({})), json!([true, null, [false, false]]));
    editor.edit(json!({"op": "argument", "id": 1, "path": "hold", "value": "6h"})).result();
    for params in [json!({}), json!({"window": ["2h", "3h"]})] {
        assert_eq!(verdict(&editor, params), json!([false, true, [true, false]]));
    }
    assert_eq!(
        verdict(&editor, json!({"window": ["20h", "21h"]})),
        json!([true, false, [false, false]])
    );
    assert_eq!(verdict(&editor, json!({"of": "saved"})), json!([true, null, [false, false]]));

    editor.ask("save");
    editor.ask("undo");
    for params in [json!({}), json!({"window": ["2h", "3h"]})] {
        assert_eq!(verdict(&editor, params), json!([true, false, [false, true]]));
    }
}

#[test]
fn a_fault_is_shown_and_editing_goes_on() {
    let editor = Editor::new(PLAN);
    editor.edit(json!({"op": "argument", "id": 3, "path": "text", "value": "Hey!"})).result();
    for params in [json!({}), json!({"window": ["11h", "13h"]}), json!({"window": ["20h", "21h"]})]
    {
        let picture = editor.call("picture", params).result();
        assert_eq!(json!([picture["fault"]["directives"], picture["worse"]]), json!([[3], true]));
    }
    editor.ask("undo");
    assert_eq!(editor.ask("picture")["passed"], true);
}

#[test]
fn an_endless_run_holds_up_neither_an_earlier_window_nor_an_edit() {
    let editor = Editor::new(PLAN);
    editor.edit(json!({"op": "add", "type": "Tick", "start": "22h"})).result();
    let whole = editor.begin("picture", json!({}));
    assert_eq!(verdict(&editor, json!({"window": [0, HOUR / 2]}))[1], false);
    let late = editor.begin("picture", json!({"window": ["23h", "24h"]}));
    // Requests on separate connections have no order, so edits go on until both have been met.
    std::thread::scope(|scope| {
        let pictures = scope.spawn(|| [whole(), late()]);
        while !pictures.is_finished() {
            editor.edit(json!({"op": "shift", "ids": [3], "by": 1})).result();
        }
        for picture in pictures.join().unwrap() {
            picture.fails("canceled", "");
        }
    });
    editor.edit(json!({"op": "remove", "ids": [4]})).result();
    assert_eq!(editor.ask("picture")["passed"], true);
}

#[test]
fn a_resumed_plan_is_edited_explained_and_exported_as_the_commands_would() {
    let next = r#"{"start_time": "2031-03-05", "duration": "10h"}"#;
    let folder = Editor::folder(&[("plan.json", PLAN), ("next.json", next)]);
    let rig = |line: &str| {
        Command::new(RIG).args(line.split(' ')).current_dir(&*folder).output().unwrap().stdout
    };
    rig("simulate plan.json --save state.json");
    let editor = Editor::start(RIG, folder.clone(), "next.json --resume state.json");
    editor
        .edit(json!({"op": "add", "type": "Vent", "start": "1h", "arguments": {"hold": "6h"}}))
        .result();
    assert_eq!(verdict(&editor, json!({"window": ["2h", "3h"]}))[1], true);
    editor
        .edit(
            json!({"op": "add", "type": "Vent", "start": "8h", "anchor": {"id": 1, "edge": "end"}}),
        )
        .result();
    assert_eq!(editor.directive(2)["offset"], HOUR);
    editor.ask("save");

    let explained = editor.call("explain", json!({"resource": "tank/open", "time": "2h"})).result();
    let text = rig("explain next.json --resume state.json --resource tank/open --at 2h");
    assert_eq!(explained["text"], String::from_utf8(text).unwrap());
    let exported = |format| editor.call("export", json!({"format": format}));
    assert_eq!(exported("aerie").1, [rig("simulate next.json --resume state.json")]);
    assert_eq!(
        exported("csv").result()["files"],
        json!(["next.results.csv", "next.results.spans.csv"])
    );
    assert_eq!(exported("csv").1[0], rig("simulate next.json --resume state.json --format csv"));
    rig("simulate next.json --resume state.json --save last.json --report last.html");
    assert!(exported("state").1 == [std::fs::read(editor.path("last.json")).unwrap()]);
    assert!(exported("report").1 == [std::fs::read(editor.path("last.html")).unwrap()]);
}
