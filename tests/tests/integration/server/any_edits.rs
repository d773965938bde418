//! After any edits, the editor shows what the commands make of the file that it saves.

use std::process::{Command, Output};

use merlin_core::time::Duration;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Editor, PLAN, RIG};
use crate::support::probe_plans::seeded;

#[derive(Clone, Debug)]
enum Action {
    Edit(Value),
    /// A method without parameters.
    Ask(&'static str),
    /// The hour at which the window starts.
    Picture(i64),
}

/// Many of these are refused, as when they name a directive that has gone.
fn any_edit() -> impl Strategy<Value = Value> {
    let kinds = (0..16_usize, 1..6_i64, 1..6_i64, 0..20 * 60_i64, any::<bool>());
    (kinds, select(&["plain", "a, \"b\"\nc", "12", "Hey!", " é "][..])).prop_map(
        |((kind, id, other, minutes, flag), text)| {
            let (time, by) = (format!("{minutes}m"), format!("{}m", minutes / 4 - 120));
            let (hold, edge) = (25_000_000 * minutes, if flag { "start" } else { "end" });
            let waiver = json!({"rule": "short_vents", "start": "2031-03-04", "end": "2031-03-04T14:00:00Z", "reason": text});
            let edits = [
                json!({"op": "add", "type": "Vent", "start": time, "arguments": {"hold": hold}}),
                json!({"op": "add", "type": "Label", "offset": by, "anchor": {"id": id, "edge": edge}, "arguments": {"text": text}}),
                json!({"op": "set", "id": id, "start": time}),
                json!({"op": "set", "id": id, "enabled": flag, "name": text}),
                json!({"op": "set", "id": id, "anchor": {"id": other, "edge": edge}}),
                json!({"op": "set", "id": id, "anchor": {"id": null, "edge": edge}}),
                json!({"op": "set", "id": id, "type": "Vent", "arguments": {}, "tags": [{"name": "draft"}]}),
                json!({"op": "argument", "id": id, "path": "hold", "value": hold}),
                json!({"op": "argument", "id": id, "path": "hold"}),
                json!({"op": "argument", "path": "tank.leak", "value": minutes as f64 / 7.0}),
                json!({"op": "argument", "path": "label", "value": text}),
                json!({"op": "shift", "ids": [id, other], "by": by}),
                json!({"op": "copy", "ids": [id, other], "by": by}),
                json!({"op": "remove", "ids": [id]}),
                json!({"op": "plan", "start": by, "end": format!("{}m", 600 + minutes)}),
                json!({"op": "plan", "waivers": Vec::from_iter(flag.then_some(waiver))}),
            ];
            edits[kind].clone()
        },
    )
}

fn any_action() -> impl Strategy<Value = Action> {
    prop_oneof![
        10 => any_edit().prop_map(Action::Edit),
        4 => select(&["undo", "undo", "redo", "save", "save", "revert"][..]).prop_map(Action::Ask),
        2 => (0..9_i64).prop_map(Action::Picture),
    ]
}

fn rig(editor: &Editor, line: &str) -> Output {
    Command::new(RIG).args(line.split(' ')).current_dir(&*editor.folder).output().unwrap()
}

/// The plan, whatever the order of its directives and the spelling of their durations.
fn plan_of(editor: &Editor) -> Value {
    let mut plan = editor.plan()["plan"].take();
    let directives = plan["directives"].as_array_mut().unwrap();
    directives.sort_by_key(|it| it["id"].as_i64());
    for hold in directives.iter_mut().filter_map(|it| it["arguments"].get_mut("hold")) {
        if let Some(text) = hold.as_str() {
            *hold = text.parse::<Duration>().unwrap().as_micros().into();
        }
    }
    plan
}

fn assert_agrees_with_the_commands(editor: &Editor, file: &str) {
    let (shown, plan) = (editor.ask("picture"), plan_of(editor));
    let exported = editor.call("export", json!({"format": "aerie"}));
    std::fs::copy(editor.path(file), editor.path(&format!("old-{file}"))).unwrap();
    assert_eq!(editor.ask("save")["unsaved"], false);
    assert_eq!(plan_of(editor), plan);
    println!("{}", std::fs::read_to_string(editor.path(file)).unwrap());

    let simulated = rig(editor, &format!("simulate {file}"));
    assert_eq!(shown["fault"].is_null(), simulated.status.success(), "{simulated:?}");
    if simulated.status.success() {
        let text = |bytes| str::from_utf8(bytes).unwrap();
        assert_eq!(text(&exported.1[0]), text(&simulated.stdout));
    }
    let checked = rig(editor, &format!("check {file}"));
    assert_eq!(shown["passed"], checked.status.success(), "{checked:?}");
    if let Some(is_worse) = shown["worse"].as_bool() {
        let compared = rig(editor, &format!("diff old-{file} {file}"));
        assert_eq!(is_worse, !compared.status.success(), "{compared:?}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn in_a_file_of_either_format(
        file in select(&["plan.json", "plan.csv"][..]),
        actions in prop::collection::vec(any_action(), 1..20),
    ) {
        let folder = Editor::folder(&[("plan.json", PLAN)]);
        let convert = ["convert", "plan.json", "--output", "plan.csv"];
        assert!(Command::new(RIG).args(convert).current_dir(&*folder).output().unwrap().status.success());
        let editor = Editor::start(RIG, folder.clone(), file);
        for action in actions {
            let before = plan_of(&editor);
            match action {
                Action::Edit(edit) => {
                    let answer = editor.edit(edit).0;
                    if !answer["error"].is_null() {
                        prop_assert_eq!(&answer["error"]["kind"], "plan");
                        prop_assert_eq!(plan_of(&editor), before);
                    } else if plan_of(&editor) != before {
                        editor.ask("undo");
                        prop_assert_eq!(plan_of(&editor), before);
                        editor.ask("redo");
                    }
                }
                Action::Ask("save") => assert_agrees_with_the_commands(&editor, file),
                Action::Ask(method) => _ = editor.ask(method),
                Action::Picture(hour) => {
                    let window = [hour, hour + 1].map(|hour| format!("{hour}h"));
                    editor.call("picture", json!({"window": window})).result();
                }
            }
        }
        assert_agrees_with_the_commands(&editor, file);
        let saved = plan_of(&editor);
        drop(editor);
        prop_assert_eq!(plan_of(&Editor::start(RIG, folder, file)), saved);
    }
}
