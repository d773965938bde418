//! Nothing is lost: not to another program that saves the plan, and not to a kill.

use std::fs;
use std::process::Command;

use serde_json::json;

use super::{Editor, HOUR, PLAN, RIG};

fn relabel(editor: &Editor, text: &str) {
    editor.edit(json!({"op": "argument", "id": 3, "path": "text", "value": text})).result();
}

#[test]
fn a_change_on_disk_is_followed_and_merged_with_unsaved_edits() {
    let editor = Editor::new(PLAN);
    let followed = editor.overwrite("plan.json", &PLAN.replace("\"1h\"", "\"2h\""));
    assert_eq!(
        json!([followed["unsaved"], editor.directive(1)["offset"]]),
        json!([false, 2 * HOUR])
    );

    relabel(&editor, "mine");
    let theirs = PLAN.replace("\"1h\"", "\"3h\"");
    assert_eq!(editor.overwrite("plan.json", &theirs)["conflicts"], json!([]));
    editor.ask("save");
    assert_eq!(editor.on_disk(), theirs.replace("noon", "mine"));
}

#[test]
fn directives_that_both_sides_add_are_all_kept() {
    let editor = Editor::new(PLAN);
    editor.edit(json!({"op": "add", "type": "Vent", "start": "20h"})).result();
    let theirs =
        PLAN.replace("\n  ]", ",\n{\"id\": 4, \"type\": \"Vent\", \"start_offset\": \"16h\"}]");
    assert_eq!(editor.overwrite("plan.json", &theirs)["conflicts"], json!([]));
    assert_eq!([4, 5].map(|id| editor.directive(id)["offset"].clone()), [16 * HOUR, 20 * HOUR]);
}

#[test]
fn an_edit_stays_with_its_directive_when_a_file_without_ids_is_renumbered() {
    let head = "plan start,2031-03-04\nplan duration,1d\ntype,start,text\n";
    let rows = "Label,1h,one\nLabel,2h,two\nLabel,3h,three\n";
    let editor =
        Editor::start(RIG, Editor::folder(&[("plan.csv", &format!("{head}{rows}"))]), "plan.csv");
    relabel(&editor, "mine");
    editor.edit(json!({"op": "remove", "ids": [2]})).result();
    editor.edit(json!({"op": "add", "type": "Vent", "start": "9h"})).result();
    let status = editor.overwrite("plan.csv", &format!("{head}Label,0s,zero\n{rows}"));
    assert_eq!(status["conflicts"], json!([]));
    let directives = status["plan"]["directives"].as_array().unwrap().iter();
    let texts = Vec::from_iter(directives.map(|it| &it["arguments"]["text"]));
    assert_eq!(json!(texts), json!(["zero", "one", "mine", null]));
}

#[test]
fn a_clash_must_be_settled_before_saving_even_after_a_kill() {
    for (side, text) in [("mine", "mine"), ("disk", "theirs")] {
        let editor = Editor::new(PLAN);
        relabel(&editor, "mine");
        // The save comes before the editor has had time to look.
        fs::write(editor.path("plan.json"), PLAN.replace("noon", "theirs")).unwrap();
        editor.call("save", json!({})).fails("conflict", "directive 3");

        let editor = editor.restarted(|_| {});
        assert_eq!(editor.plan()["conflicts"], json!(["directive 3"]));
        editor.call("resolve", json!({"keep": side})).result();
        editor.ask("save");
        assert_eq!(editor.on_disk(), PLAN.replace("noon", text));
    }
}

#[test]
fn edits_that_cannot_be_merged_are_kept_whole() {
    let editor = Editor::new(PLAN);
    editor
        .edit(json!({"op": "set", "id": 2, "anchor": {"id": 3, "edge": "start"}, "offset": 0}))
        .result();
    let status = editor
        .overwrite("plan.json", &PLAN.replace("\"id\": 3", "\"id\": 30").replace("noon", "other"));
    assert_eq!(status["conflicts"], json!(["directive 2", "directive 3", "directive 30"]));
    assert_eq!(editor.directive(2)["anchor"]["id"], 3);
    assert_eq!(editor.call("resolve", json!({"keep": "disk"})).result()["unsaved"], false);
}

#[test]
fn a_broken_file_is_reported_and_overwritten_only_on_request() {
    let editor = Editor::new(PLAN);
    relabel(&editor, "mine");
    for broken in [&PLAN[..90], &PLAN.replace("Label", "Lable")] {
        assert!(editor.overwrite("plan.json", broken)["unreadable"].is_string());
        editor.call("save", json!({})).fails("conflict", "cannot be followed");
        assert_eq!(editor.on_disk(), broken);
    }
    assert!(editor.overwrite("plan.json", PLAN)["unreadable"].is_null());

    fs::remove_file(editor.path("plan.json")).unwrap();
    editor.call("save", json!({})).fails("conflict", "cannot read it");
    editor.call("resolve", json!({"keep": "mine"})).result();
    editor.ask("save");
    assert_eq!(editor.on_disk(), PLAN.replace("noon", "mine"));
}

#[test]
fn unsaved_edits_survive_a_kill_and_a_change_meanwhile() {
    let editor = Editor::new(PLAN);
    relabel(&editor, "first");
    relabel(&editor, "second");
    relabel(&editor, "cut short");
    let editor = editor.restarted(|plan| {
        let draft = plan.with_file_name(".plan.json.unsaved");
        let bytes = fs::read(&draft).unwrap();
        fs::write(draft, &bytes[..bytes.len() - 20]).unwrap();
        fs::write(plan, PLAN.replace("10m", "20m")).unwrap();
    });
    assert_eq!(editor.plan()["notice"], "Unsaved edits have been recovered.");
    editor.edit(json!({"op": "shift", "ids": [1], "by": "1h"})).result();

    let editor = editor.restarted(|_| {});
    editor.ask("save");
    assert_eq!(
        editor.on_disk(),
        PLAN.replace("10m", "20m").replace("noon", "second").replace("\"1h", "\"2h")
    );
    assert!(editor.restarted(|_| {}).plan()["notice"].is_null());
}

#[test]
fn edits_that_cannot_be_recovered_are_set_aside() {
    let editor = Editor::new(PLAN);
    relabel(&editor, "precious");
    let editor = editor.restarted(|plan| {
        let draft = plan.with_file_name(".plan.json.unsaved");
        fs::write(&draft, fs::read_to_string(&draft).unwrap().replace("Label", "Gone")).unwrap();
    });
    let notice = editor.plan()["notice"].as_str().unwrap().to_owned();
    let (path, _) = notice.split_once("are in ").unwrap().1.split_once(": ").unwrap();
    assert!(fs::read_to_string(path).unwrap().contains("precious"));
}

#[test]
fn a_plan_has_one_editor_at_a_time() {
    let editor = Editor::new(PLAN);
    let second = Editor::command(RIG, editor.folder.path(), "plan.json").output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("open in another editor"));
    relabel(&editor, "mine");
    assert_eq!(editor.restarted(|_| {}).directive(3)["arguments"]["text"], "mine");
}

#[test]
fn a_sheet_is_saved_as_a_sheet_and_takes_mission_time() {
    let sheet =
        "plan start,Sol 1\nplan end,Sol 4\ntype,start,duration,note\nDrill,Sol 1 10:00,2h,deep\n";
    let editor = Editor::start(
        env!("CARGO_BIN_EXE_outpost"),
        Editor::folder(&[("week.csv", sheet)]),
        "week.csv",
    );
    editor
        .edit(
            json!({"op": "set", "id": 1, "start": "Sol 2 11:30", "arguments": {"duration": "3h"}}),
        )
        .result();
    assert_eq!(editor.ask("save")["unsaved"], false);
    let expected = sheet.replace("Sol 1 10:00,2h", "Sol 2 11:30:00,3h");
    assert_eq!(fs::read_to_string(editor.path("week.csv")).unwrap(), expected);
}

#[cfg(unix)]
#[test]
fn a_request_to_end_leaves_a_draft_only_if_something_is_unsaved() {
    for is_edited in [false, true] {
        let mut editor = Editor::new(PLAN);
        if is_edited {
            editor.edit(json!({"op": "add", "type": "Tick", "start": 0})).result();
            // The editor is still busy with this endless run when it is asked to end.
            drop(editor.begin("picture", json!({"window": [0, HOUR]})));
        }
        let script = format!("kill {}", editor.child.id());
        std::process::Command::new("sh").args(["-c", &script]).status().unwrap();
        assert!(editor.child.wait().unwrap().success());
        assert_eq!(editor.path(".plan.json.unsaved").exists(), is_edited);
    }
}

#[test]
fn a_directive_that_comes_back_has_its_own_notes_whatever_the_file_held_meanwhile() {
    let entry = |id: u32, start: &str, note: &str| {
        format!(r#"{{"id": {id}, "type": "Vent", "start_offset": "{start}", "note": "{note}"}}"#)
    };
    let json = |rows: &[(u32, &str, &str)]| {
        let entries = Vec::from_iter(rows.iter().map(|it| entry(it.0, it.1, it.2))).join(", ");
        format!(r#"{{"start_time": "2031-03-04", "duration": "1d", "activities": [{entries}]}}"#)
    };
    let csv = |rows: &[(u32, &str, &str)]| {
        let rows = rows.iter().map(|(id, start, note)| format!("{id},Vent,{start},\"{note}\"\n"));
        format!(
            "plan start,2031-03-04\nplan duration,1d\nid,type,start,note\n{}",
            String::from_iter(rows)
        )
    };
    for name in ["plan.json", "plan.csv"] {
        let text = |rows: &[_]| if name == "plan.csv" { csv(rows) } else { json(rows) };
        for their_id in [2, 3] {
            let first = text(&[(1, "1h", "first"), (2, "9h", "mine, to keep")]);
            let editor = Editor::start(RIG, Editor::folder(&[(name, &first)]), name);
            let notes = || {
                editor.ask("save");
                let saved = fs::read_to_string(editor.path(name)).unwrap();
                ["reworded", "mine, to keep", "theirs"].map(|note| saved.contains(note))
            };
            editor.edit(json!({"op": "remove", "ids": [2]})).result();
            editor.ask("save");
            editor.overwrite(name, &text(&[(1, "1h", "reworded"), (their_id, "15h", "theirs")]));
            editor.ask("undo");
            editor.ask("undo");
            assert_eq!(notes(), [true, true, false], "{name}, {their_id}");
            editor.ask("redo");
            editor.ask("redo");
            assert_eq!(notes(), [true, false, true], "{name}, {their_id}");
        }
    }
}

#[test]
fn a_plan_that_is_edited_from_a_state_is_saved_as_needing_one() {
    let earlier = r#"{"start_time": "2031-03-03", "duration": "24h"}"#;
    let folder = Editor::folder(&[("plan.json", PLAN), ("earlier.json", earlier)]);
    let mut simulate = Command::new(RIG);
    simulate.args(["simulate", "earlier.json", "--save", "state"]).current_dir(&*folder);
    assert!(simulate.output().unwrap().status.success());

    let editor = Editor::start(RIG, folder, "plan.json --resume state");
    assert_eq!(editor.plan()["unsaved"], false);
    let exported = editor.call("export", json!({"format": "plan-csv"})).1.concat();
    assert!(String::from_utf8(exported).unwrap().contains("needs state,yes"));
    editor.edit(json!({"op": "argument", "path": "tank.leak", "value": 0.0001})).result();
    editor.ask("undo");
    relabel(&editor, "mine");
    assert_eq!(editor.ask("save")["unsaved"], false);
    let marked = PLAN.replacen("{\n", "{\n  \"needs_state\": true,\n", 1);
    assert_eq!(editor.on_disk(), marked.replace("noon", "mine"));
    editor.ask("undo");
    editor.ask("save");
    assert_eq!(editor.on_disk(), marked);
}

#[test]
fn an_editor_with_no_state_does_not_follow_a_file_that_comes_to_need_one() {
    let editor = Editor::new(PLAN);
    let status = editor.overwrite("plan.json", &PLAN.replacen('{', r#"{"needs_state": true,"#, 1));
    assert!(status["unreadable"].as_str().unwrap().contains("continues from a saved state"));
    editor.call("save", json!({})).fails("conflict", "continues from a saved state");
}
