//! Saving a plan into the file that it came from.

use merlin_core::prelude::*;
use merlin_core::value::{Value, ValueMapper};
use merlin_runtime::plan::{Anchor, Directive, Plan, Tag, Waiver, argument_mut};
use merlin_runtime::{PlanDocument, RunOptions, Simulator};
use proptest::prelude::*;

use crate::support::outpost::Outpost;

/// The file after an edit. Reading it again must give the directives their ids, times and anchors.
#[track_caller]
fn saved(name: &str, bytes: &[u8], edit: impl FnOnce(&mut Plan)) -> Vec<u8> {
    saved_with(RunOptions::default(), name, bytes, edit)
}

#[track_caller]
fn saved_with(
    options: RunOptions,
    name: &str,
    bytes: &[u8],
    edit: impl FnOnce(&mut Plan),
) -> Vec<u8> {
    let simulator = Simulator::new::<Outpost>().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let document = PlanDocument::read(&path).unwrap();
    let mut plan = document.plan(&simulator, &options).unwrap();
    edit(&mut plan);
    let document = document.with_plan(&plan, &simulator, &options).unwrap();

    std::fs::write(&path, document.bytes()).unwrap();
    let outline = |plan: &Plan| {
        let each = plan.directives.iter().map(|it| {
            let arguments = simulator.effective_arguments(Some(&it.activity_type), &it.arguments);
            (it.id, it.offset, it.anchor, it.enabled, it.name.clone(), arguments)
        });
        let mut directives = Vec::from_iter(each);
        directives.sort_by_key(|directive| directive.0);
        (plan.start, plan.duration, plan.waivers.clone(), directives)
    };
    assert_eq!(outline(&simulator.read_plan(&path, &options).unwrap()), outline(&plan));
    document.bytes().into()
}

/// Checks that an edit makes just these replacements in the text.
#[track_caller]
fn changes(text: &str, edit: impl FnOnce(&mut Plan), replacements: &[(&str, &str)]) {
    let name = if text.contains('{') { "plan.json" } else { "plan.csv" };
    let mut expected = text.to_owned();
    for (old, new) in replacements {
        assert_eq!(expected.matches(old).count(), 1, "{old}");
        expected = expected.replace(old, new);
    }
    assert_eq!(String::from_utf8(saved(name, text.as_bytes(), edit)).unwrap(), expected);
}

fn set(plan: &mut Plan, id: i64, name: &str, value: impl ValueMapper) {
    let arguments = &mut plan.directive_mut(id).unwrap().arguments;
    *argument_mut(arguments, &[], name).unwrap().0 = Value::of(&value);
}

fn shift(plan: &mut Plan, id: i64, by: Duration) {
    plan.directive_mut(id).unwrap().offset += by;
}

#[test]
fn a_plan_that_has_grown_to_hold_early_directives_is_saved_in_the_terms_of_its_file() {
    let json = r#"{"start_time": "2031-03-05T00:00:00Z", "duration": "3d", "activities": [
        {"id": 1, "type": "Log", "start_offset": "-6h"},
        {"id": 2, "type": "Log", "start_offset": "5h"}]}"#;
    let sheet = "plan start,2031-03-05\nplan duration,3d\nid,type,start\n1,Log,-6h\n2,Log,5h\n";
    let mut options = RunOptions::default();
    options.simulation.start = Some("2031-03-05T01:00:00Z".parse().unwrap());
    for (name, text) in [("plan.json", json), ("plan.csv", sheet)] {
        let after = |edit: fn(&mut Plan)| {
            String::from_utf8(saved_with(options.clone(), name, text.as_bytes(), edit)).unwrap()
        };
        assert_eq!(after(|plan| shift(plan, 2, 2.hours())), text.replace("5h", "7h"));
        assert_eq!(after(|plan| plan.duration += 1.days()), text.replace("3d", "4d"));
        // With nothing left at the earlier start, the file has to state it.
        assert!(after(|plan| shift(plan, 1, 1.hours())).contains("2031-03-04"));
        assert!(after(|plan| drop(plan.remove(1))).contains("2031-03-04"));
    }
}

const TYPED: &str = r#"{
  "_by": "Ada",
  "start_time": "2031-03-05T00:00:00+00:00",
  "duration": "3 days",
  "activities": [
    { "id": 7, "type": "Drill", "start_offset": "1h 30m", "arguments": { "power": 4.0e1, "duration": "2h" } },

    { "id": 3, "type": "Drill", "start_time": "2031-065T06:00:00", "note": "keep" },
    { "id": 5, "type": "Log", "start_time": "Sol 2 12:00" },
    { "id": 9, "type": "Log", "start_offset": "00:10:00", "anchor_id": 7, "anchored_to_start": false }
  ]
}
"#;

const SHEET: &str = "\u{feff}Week one\r\nplan start;2031-03-05\r\nplan duration;3d\r\n\r\n\
    id;type;start;anchor;power;note\r\n\
    7;drill;2031-03-05 09:00;;41,5;\"a; b\r\nc\"\r\n\
    # Tuesday\r\n\
    3;Drill;Sol 2 12:00;;;\r\n\
    9;Log;10m;end of 7;;\r\n\
    # The end";

const UNNUMBERED: &str = r#"{"start_time":"2031-03-05","end_time":"2031-03-08","activities":[
{"type":"Log","start_offset":"1h"},
{"type":"Log","start_offset":"2h"},
{"type":"Log","start_offset":"3h"}]}"#;

const INDENTED: &str = "{\r\n\t\"start_time\": \"2031-03-05\",\r\n\t\"duration\": \"72:00:00\",\r\n\t\"activities\": [\r\n\t\t{\r\n\t\t\t\"id\": 1,\r\n\t\t\t\"type\": \"Drill\",\r\n\t\t\t\"start_offset\": \"01:00:00\",\r\n\t\t\t\"anchor_id\": null,\r\n\t\t\t\"anchored_to_start\": true,\r\n\t\t\t\"owner\": \"Ada\",\r\n\t\t\t\"arguments\": {\r\n\t\t\t\t\"power\": 5\r\n\t\t\t}\r\n\t\t}\r\n\t]\r\n}";

const EMPTY: &str = "{\n  \"start_time\": \"2031-03-05\",\n  \"duration\": \"3d\"\n}\n";

const BARE: &str =
    "plan start, 2031-03-05\nplan end, 2031-03-08\ntype, start\nLog,  1h\nLog,  2h\n";

#[test]
fn no_edit_changes_no_byte() {
    for text in [TYPED, SHEET, UNNUMBERED, INDENTED, EMPTY, BARE] {
        changes(text, |plan| plan.directives.reverse(), &[]);
    }
}

#[test]
fn a_time_keeps_its_spelling() {
    changes(TYPED, |plan| shift(plan, 7, 5.minutes()), &[("1h 30m", "1h 35m")]);
    changes(TYPED, |plan| shift(plan, 3, 1.hours()), &[("065T06:00", "065T07:00")]);
    changes(TYPED, |plan| shift(plan, 9, 1.hours()), &[("00:10:00", "01:10:00")]);
    changes(BARE, |plan| shift(plan, 2, 1.hours()), &[("Log,  2h", "Log,  3h")]);
}

#[test]
fn only_the_argument_that_changes_is_written() {
    changes(TYPED, |plan| set(plan, 7, "duration", 3.hours()), &[("\"2h\"", "\"3h\"")]);
    changes(TYPED, |plan| set(plan, 7, "power", 40), &[]);
    let with_speed = [("\"2h\" }", "\"2h\", \"speed\": \"FlatOut\" }")];
    changes(TYPED, |plan| set(plan, 7, "speed", "FlatOut".to_owned()), &with_speed);
    changes(SHEET, |plan| set(plan, 7, "power", 42.5), &[("41,5", "42,5")]);
    let with_column =
        [("power;note", "power;note;text"), ("end of 7;;", "end of 7;;;\"\"\"=1+1\"\"\"")];
    changes(SHEET, |plan| set(plan, 9, "text", "=1+1".to_owned()), &with_column);
}

#[test]
fn a_new_directive_looks_like_its_neighbour() {
    let add = |plan: &mut Plan| plan.directives.push(Directive::new(20, "Log", 2.hours()));
    let lines = "\t\t},\r\n\t\t{\r\n\t\t\t\"id\": 20,\r\n\t\t\t\"type\": \"Log\",\r\n\t\t\t\"start_offset\": \"02:00:00\",\r\n\t\t\t\"anchor_id\": null,\r\n\t\t\t\"anchored_to_start\": true,\r\n\t\t\t\"arguments\": {}\r\n\t\t}\r\n\t]";
    changes(INDENTED, add, &[("\t\t}\r\n\t]", lines)]);
    let list = "\"3d\",\n  \"activities\": [\n    {\"id\": 20, \"type\": \"Log\", \"start_offset\": \"02:00:00\", \"arguments\": {}}\n  ]";
    changes(EMPTY, add, &[("\"3d\"", list)]);
    changes(SHEET, add, &[("# The end", "20;Log;Sol 0 22:49:19.564144;;;\r\n# The end")]);
}

#[test]
fn directives_keep_the_ids_that_their_order_gave_them() {
    let second = "\n{\"type\":\"Log\",\"start_offset\":\"2h\"},\n{";
    changes(UNNUMBERED, |plan| drop(plan.remove(2)), &[(second, "\n{\"id\":3,")]);
    changes(
        BARE,
        |plan| drop(plan.remove(1)),
        &[("type, start\nLog,  1h\nLog,  2h", "type, start,id\nLog,  2h,2")],
    );
    changes(BARE, |plan| drop(plan.remove(2)), &[("Log,  2h\n", "")]);
}

#[test]
fn a_new_clock_leaves_directives_where_they_were() {
    let land_later = |plan: &mut Plan| {
        plan.configuration =
            Value::Struct(vec![("landing".into(), Value::String("2031-03-01T12:00:00Z".into()))]);
    };
    for (name, text) in [("plan.json", TYPED), ("plan.csv", SHEET)] {
        let text = String::from_utf8(saved(name, text.as_bytes(), land_later)).unwrap();
        assert!(!text.contains("Sol 2 12:00") && text.contains("Sol "), "{text}");
    }
}

#[test]
fn a_sheet_keeps_its_encoding() {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let bytes = saved("plan.csv", &wide(SHEET), |plan| shift(plan, 9, 5.minutes()));
    assert_eq!(bytes, wide(&SHEET.replace("10m", "15m")));
}

/// One of every kind of edit, on the directive that `pick` chooses.
fn edit(plan: &mut Plan, kind: u8, pick: usize, text: String) {
    let amount = (pick as i64 % 90).minutes();
    let id = plan.directives.get(pick % plan.directives.len().max(1)).map(|it| it.id);
    let is_leaf = plan.directives.iter().all(|it| it.anchor.directive() != id);
    match (kind, id) {
        (0, Some(id)) => shift(plan, id, amount),
        (1, Some(id)) if is_leaf => drop(plan.remove(id)),
        (2, Some(id)) => plan.directive_mut(id).unwrap().enabled ^= true,
        (3, Some(id)) => plan.directive_mut(id).unwrap().name = format!("{text}."),
        (4, Some(id)) if plan.directive(id).unwrap().activity_type == "Log" => {
            set(plan, id, ["text", "name"][pick % 2], text);
        }
        (5, Some(id)) if is_leaf && id != plan.directives[0].id => {
            plan.directive_mut(id).unwrap().anchor = Anchor::EndOf(plan.directives[0].id);
        }
        (6, Some(id)) => plan.directive_mut(id).unwrap().arguments = Value::Struct(Vec::new()),
        (7, Some(id)) => {
            plan.directive_mut(id).unwrap().tags.push(Tag { name: format!("{text}."), color: None })
        }
        (8, _) => plan.start -= std::time::Duration::from_secs(pick as u64),
        (9, _) => plan.duration += amount,
        (10, _) => plan
            .waivers
            .insert(0, Waiver::new("quiet_nights", plan.start..=plan.start, format!("{text}."))),
        (11, _) => {
            *argument_mut(&mut plan.configuration, &[], "longitude").unwrap().0 =
                Value::Real(pick as f64 / 8.0)
        }
        (12, _) => plan.name = format!("{text}."),
        _ => {
            plan.directives.push(Directive::new(plan.next_id(), ["Log", "Drill"][pick % 2], amount))
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: proptest::test_runner::RngSeed::Fixed(19),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edits_are_read_back(
        text in prop::sample::select(vec![TYPED, SHEET, UNNUMBERED, INDENTED, EMPTY, BARE]),
        rounds in prop::collection::vec(prop::collection::vec((0..16_u8, 0..1000_usize, "[a-c1 ,;\"\n#=é]{0,5}"), 1..6), 1..3),
    ) {
        let name = if text.contains('{') { "plan.json" } else { "plan.csv" };
        let mut bytes = text.as_bytes().to_vec();
        for edits in rounds {
            bytes = saved(name, &bytes, |plan| edits.into_iter().for_each(|(kind, pick, text)| edit(plan, kind, pick, text)));
        }
    }
}
