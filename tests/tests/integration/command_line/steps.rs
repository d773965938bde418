//! `simulate --step`, and what spans say of their directives.

use serde_json::json;

use super::Desk;

fn desk() -> Desk {
    Desk::new(json!([
        {"id": 7, "type": "Vent", "start_offset": "4h", "name": "Purge", "tags": ["a", "b"]},
    ]))
}

#[test]
fn standard_output_gets_the_chosen_columns() {
    let table = desk().run("simulate plan.json --step 4h --resource tank/*", 0).0;
    let expected = "\"time\",\"time_us\",\"tank/level\",\"tank/open\"
2031-03-04T00:00:00.000000Z,0,8.0,false
2031-03-04T04:00:00.000000Z,14400000000,-7192.0,true
2031-03-04T08:00:00.000000Z,28800000000,-14392.0,false
";
    assert_eq!(table, expected);
}

#[test]
fn a_resumed_run_goes_on_with_the_rows_of_an_unbroken_one() {
    let desk = desk();
    let rows = |flags: &str| {
        let table = desk.run(&format!("simulate plan.json --step 50m{flags}"), 0).0;
        let rows = table.lines().skip(1).map(|row| Vec::from_iter(row.split(',')));
        Vec::from_iter(rows.map(|cells| format!("{} {:?}", cells[0], &cells[2..])))
    };
    let chained = [rows(" --until 270m --save state.json"), rows(" --resume state.json")];
    assert_eq!(chained.concat(), rows(""));
}

#[test]
fn the_instant_of_a_fault_has_no_row() {
    let desk = Desk::new(json!([{"type": "Blank", "start_offset": "2h"}]));
    desk.run("simulate plan.json --step 1h -o run.csv", 1);
    assert!(desk.read("run.partial.csv").lines().last().unwrap().starts_with("2031-03-04T01:00"));
}

#[test]
fn a_step_that_makes_no_sense_is_refused_and_writes_nothing() {
    let desk = desk();
    let refusals = [
        ("1us -o run.csv", 1, "would give 36,000,000,001 rows"),
        ("0s -o run.csv", 2, "longer than zero"),
        ("1m -o run.json", 2, "only CSV and Parquet"),
    ];
    for (flags, status, cause) in refusals {
        let errors = desk.run(&format!("simulate plan.json --step {flags}"), status).1;
        assert!(errors.contains(cause), "{errors}");
    }
    assert_eq!(desk.files(), ["plan.json"]);
}

#[test]
fn a_child_span_names_the_directive_that_it_descends_from() {
    let desk = desk();
    desk.run("simulate plan.json -o run.csv", 0);
    let spans = desk.read("run.spans.csv");
    let [_, child, own] = spans.lines().collect::<Vec<_>>()[..] else { panic!("{spans}") };
    assert!(child.starts_with("1,7,,\"Label\"") && own.starts_with("7,,7,\"Vent\""), "{spans}");
    assert!(
        [child, own].iter().all(|row| row.ends_with(r#",7,"Purge","[""a"",""b""]",0"#)),
        "{spans}"
    );
}
