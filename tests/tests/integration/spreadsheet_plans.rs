//! Plans as CSV.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Anchor, Directive, Plan, SimulationWindow, Tag, Waiver};
use merlin_runtime::{Error, RunOptions, Simulator};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::command_line::Desk;
use crate::support::outpost::Outpost;

const WINDOW: &str = "plan start,Sol 10\nplan end,Sol 13\n";

const CLEAN: &str = "plan start,Sol 10\nplan end,Sol 13\nconfiguration,longitude,45.5\n\
    id,type,start,anchor,enabled,power,speed,duration,text,urgent\n\
    1,Drill,Sol 11 09:00,,,41.5,FlatOut,1.5h,,\n\
    2,Log,10m,end of 1,no,,,,Größe,yes\n";

fn simulator() -> Simulator {
    Simulator::new::<Outpost>().unwrap()
}

fn read_with(
    bytes: impl AsRef<[u8]>,
    read: impl Fn(&std::path::Path) -> Result<Plan, Error>,
) -> Result<Plan, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.csv");
    std::fs::write(&path, bytes).unwrap();
    read(&path).map_err(|error| error.to_string())
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Plan, String> {
    read_with(bytes, |path| simulator().read_plan(path, &RunOptions::default()))
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn a_sheet_is_the_same_plan_as_its_json() {
    let desk = Desk::on_mars();
    desk.write("plan.csv", CLEAN);
    desk.write(
        "plan.json",
        r#"{"start_time": "Sol 10", "end_time": "Sol 13", "simulation_arguments": {"longitude": 45.5},
            "activities": [
              {"id": 1, "type": "Drill", "start_time": "Sol 11 09:00",
               "arguments": {"power": 41.5, "speed": "FlatOut", "duration": 5400000000}},
              {"id": 2, "type": "Log", "start_offset": "10m", "anchor_id": 1, "anchored_to_start": false,
               "enabled": false, "arguments": {"text": "Größe", "urgent": true}}]}"#,
    );
    for command in ["convert", "simulate", "check", "explain --resource load --at 35h", "describe"]
    {
        let [sheet, plain] = ["csv", "json"].map(|it| desk.run(&format!("{command} plan.{it}"), 0));
        assert_eq!(sheet, plain);
    }
    desk.run("convert plan.json -o again.csv", 0);
    assert!(desk.read("again.csv").contains("1,Drill,Sol 11 09:00:00,,yes,,41.5,1h 30m,FlatOut"));
    desk.run("convert again.csv -o again.xlsx", 2);
}

#[test]
fn spreadsheets_habits_change_nothing() {
    let expected = read(CLEAN).unwrap();
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let utf_16 = format!("\u{feff}{}", CLEAN.replace(',', "\t"));
    for variant in [
        format!("\u{feff}{}", european.replace('\n', "\r\n")).into_bytes(),
        utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("Week 2,,,\n# by,Ada\n,,,\n{}", CLEAN.replace('\n', ",,\n,,,\n")).into_bytes(),
        CLEAN.to_uppercase().replace("GRÖSSE", "Größe").into_bytes(),
        CLEAN.replace("\n2,", "\n# Afterwards\n2,").replace("1.5h", "01:30:00").into_bytes(),
        CLEAN.lines().map(|line| format!(",{line}\n")).collect::<String>().into_bytes(),
    ] {
        assert_eq!(read(&variant).as_ref(), Ok(&expected), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn each_problem_names_its_cell() {
    for (table, expected) in [
        ("type,start,power\nDrill,1h,lots", "cell C4: directive 1: arguments.power"),
        ("type,start,power\nDrill,1h,\"1,234\"", "cell C4"),
        ("type,start,powr\nDrill,1h,5", "cell C4"),
        ("type,start,speed\n\nDrill,1h,Fast", "cell C5"),
        ("type,start,text\nLog,1h,\"two\nlines\"\nDril,1h", "cell A5: directive 2: type"),
        ("type,start\nDrill,03/04/2031 10:00", "which number is the month"),
        ("type,start\nDrill,47912.5", "cell B4"),
        ("type,start\nDrill,", "cell B4: directive 1: start_offset: missing"),
        ("type,start\n,1h", "cell A4"),
        ("type,start\nDrill,Sol 9", "cell B4: directive 1: start_offset: it starts before"),
        ("type,start,anchor\nDrill,1h,7", "cell C4"),
        ("type,start,anchor\nDrill,1h,end of 7", "cell C4"),
        ("type,start,anchor\nDrill,Sol 11,end of plan", "cannot be anchored"),
        ("type,start,enabled\nDrill,1h,maybe", "cell C4"),
        ("type,start,disabled\nDrill,1h,yes", "cell C4"),
        ("type,start,duration\nDrill,1h,90", "cell C4"),
        ("type,start,\nDrill,1h,5", "cell C4"),
        ("type,start,name\nLog,1h,Ada", "give it a column `arguments.name`"),
        ("type,start,start_time", "cell C3: `start_time` repeats"),
        ("type,start,power,Power\nDrill,1h,1,2", "given more than once"),
        ("type,when", "needs a column `start`"),
        ("configuraton,longitude,5\ntype,start", "did you mean `configuration`"),
        ("configuration,longitud,5\ntype,start", "cell C3"),
        ("configuration,longitude,5,5\ntype,start", "cell D3"),
        ("plan end,Sol 14\ntype,start", "cell A3: end_time: an earlier row"),
        ("type,start,text\nLog,1h,#NAME?", "cell C4"),
        ("type,start\n#REF!,#REF!", "formula has failed"),
        ("waiver,quiet_night,Sol 10,Sol 11,Why not\ntype,start", "cell B3: waivers[0].rule"),
        ("waiver,quiet_nights,Sol 10,soon,Why not\ntype,start", "cell D3"),
        ("waiver,quiet_nights,Sol 10,Sol 11\ntype,start", "cell E3: waivers: missing"),
        ("plan format,2\ntype,start", "only format 1"),
    ] {
        let message = read(format!("{WINDOW}{table}")).expect_err(table);
        assert!(message.contains(expected), "{table}: {message}");
    }
    assert!(read("type,start\nDrill,1h").unwrap_err().contains("put a row `plan start`"));
}

#[test]
fn a_waiver_takes_mission_time() {
    let desk = Desk::on_mars();
    for (end, status) in [("20:20", 1), ("20:30", 0)] {
        let waiver = format!("waiver,quiet_nights,Sol 11 20:00,Sol 11 {end},The core is half out");
        desk.write("plan.csv", format!("{WINDOW}{waiver}\ntype,start\nDrill,Sol 11 19:30"));
        assert!(desk.run("check plan.csv", status).0.contains("[Sol 11 20:00:00, Sol 11 20:"));
    }
}

#[test]
fn a_plan_may_have_any_number_of_settings() {
    let mut plan = Plan::default();
    plan.configuration =
        Value::Struct((0..300).map(|index| (format!("p{index}"), json(r#""type""#))).collect());
    assert_eq!(round_trip(&plan).1, plan);
}

fn round_trip(plan: &Plan) -> (String, Plan) {
    let mut bytes = Vec::new();
    simulator().write_plan_csv(plan, &mut bytes).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    let again = read_with(&text, |path| simulator().read_any_plan(path, &RunOptions::default()));
    let again = again.unwrap_or_else(|error| panic!("{error}\n{text}"));
    (text, again)
}

fn any_text() -> impl Strategy<Value = String> {
    let awkward = [
        "",
        " ",
        "=1+1",
        "+x",
        "-x",
        "@x",
        "\t=x",
        "'=x",
        "007",
        "1,5",
        "TRUE",
        "null",
        "yes",
        "# x",
        "\"x\"",
        "[1]",
        "{",
        "a,b;c",
        "a\r\nb",
        "type",
        "name",
        "note",
        "plan end",
        "Start Time",
        "arguments.x",
        "MARCH1",
        "2031-03-04T00:00:00Z",
        "-000001-01-01T00:00:00Z",
    ];
    prop_oneof![prop::sample::select(awkward.to_vec()).prop_map(String::from), ".{0,6}"]
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(|whole| Value::Int(whole.into())),
        prop::num::f64::NORMAL.prop_map(Value::Real),
        any_text().prop_map(Value::String),
    ];
    leaf.prop_recursive(2, 4, 2, |inner| prop::collection::vec(inner, 0..3).prop_map(Value::List))
}

fn any_struct() -> impl Strategy<Value = Value> {
    let fields = prop::collection::btree_map(any_text(), any_value(), 0..3);
    fields.prop_map(|fields| Value::Struct(fields.into_iter().collect()))
}

fn any_tags() -> impl Strategy<Value = Vec<Tag>> {
    let name = any_text().prop_filter("a tag has a name", |name| !name.is_empty());
    let tag =
        (name, prop::option::of("#[0-9a-f]{6}")).prop_map(|(name, color)| Tag { name, color });
    prop::collection::vec(tag, 0..3)
}

fn any_activity() -> impl Strategy<Value = (&'static str, Value)> {
    let named = |fields: Vec<(&str, Value)>| {
        Value::Struct(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    };
    let drill = (prop::num::f64::NORMAL, any::<i64>()).prop_map(move |(power, micros)| {
        (
            "Drill",
            named(vec![("power", Value::Real(power)), ("duration", Value::Int(micros.into()))]),
        )
    });
    let log =
        (any_text(), any_text(), any::<Option<i64>>()).prop_map(move |(text, name, copies)| {
            let (text, name) = (Value::String(text), Value::String(name));
            ("Log", named(vec![("text", text), ("name", name), ("copies", Value::of(&copies))]))
        });
    prop_oneof![drill, log, any_struct().prop_map(|arguments| ("Foreign", arguments))]
}

fn any_directive() -> impl Strategy<Value = Directive> {
    let anchor = prop_oneof![
        Just(Anchor::PlanStart),
        Just(Anchor::PlanEnd),
        any::<i64>().prop_map(Anchor::StartOf),
        any::<i64>().prop_map(Anchor::EndOf),
    ];
    let offset = prop_oneof![0..1_000_000_000_000_i64, any::<i64>()];
    let labels = (any_text(), any_tags(), any_struct());
    (any::<i64>(), any_activity(), offset, anchor, any::<bool>(), labels).prop_map(
        |(id, (kind, arguments), offset, anchor, enabled, labels)| {
            let mut directive = Directive::new(id, kind, offset.microseconds());
            (directive.arguments, directive.anchor, directive.enabled) =
                (arguments, anchor, enabled);
            (directive.name, directive.tags, directive.metadata) = labels;
            directive
        },
    )
}

/// A table has one order of columns for all its rows.
fn with_sorted_arguments(mut plan: Plan) -> Plan {
    for directive in &mut plan.directives {
        if let Value::Struct(fields) = &mut directive.arguments {
            fields.sort_by(|one, other| one.0.cmp(&other.0));
        }
    }
    plan
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn writing_loses_nothing_and_makes_no_formula(
        directives in prop::collection::vec(any_directive(), 0..5),
        (name, tags) in (any_text(), any_tags()),
        configuration in prop_oneof![any_struct(), Just(json(r#"{"longitude": -12.125}"#))],
        has_window: bool,
    ) {
        let mut plan = Plan::new(Plan::default().start, 3.days());
        let window = SimulationWindow { start: plan.start, duration: 1.days() };
        plan.simulation_window = has_window.then_some(window);
        (plan.directives, plan.name, plan.tags, plan.configuration) = (directives, name, tags, configuration);
        plan.waivers.push(Waiver::new(&plan.name, plan.start..=plan.start, &plan.name));
        let (text, again) = round_trip(&plan);
        prop_assert_eq!(with_sorted_arguments(again), with_sorted_arguments(plan), "{}", text);

        let sheet = merlin_core::sheet::Sheet::open(text.as_bytes(), &["anchor"]).unwrap();
        for mut rows in [sheet.rows_above(), sheet.rows()] {
            while let Some(row) = rows.next_row() {
                for cell in row.unwrap().cells().chain(sheet.header().cells()) {
                    let is_number = cell.parse::<f64>().is_ok();
                    prop_assert!(is_number || !cell.starts_with(['=', '+', '-', '@']), "{}", cell);
                }
            }
        }
    }
}
