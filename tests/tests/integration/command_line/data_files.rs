//! Data files as inputs of the commands, with the mission of `src/bin/relay.rs`.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Desk, expect};

fn sun(power: u32) -> String {
    format!("time,power\n2031-03-04,{power}\n2031-03-05,{power}\n")
}

/// `plan.json` lasts until ten o'clock, and `next.json` ten hours from then.
fn desk(activities: Value) -> Desk {
    let desk = Desk::new(activities);
    desk.write("sun.csv", sun(1));
    desk.write(
        "next.json",
        json!({"start_time": "2031-03-04T10:00:00", "duration": "10h", "activities": []}),
    );
    desk
}

fn command(desk: &Desk, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_relay"));
    command.args(line.split(' ')).current_dir(&desk.0).env_remove("RUST_BACKTRACE");
    command
}

/// Gives standard error.
#[track_caller]
fn relay(desk: &Desk, line: &str, status: i32) -> String {
    expect(command(desk, line).output().unwrap(), status).1
}

/// The last value of a resource in `out.json`.
fn last(desk: &Desk, resource: &str) -> f64 {
    let profiles = &desk.read_json("out.json")["profiles"];
    let mut all = ["realProfiles", "discreteProfiles"]
        .iter()
        .flat_map(|kind| profiles[kind].as_array().unwrap());
    let profile = all.find(|profile| profile["name"] == resource).unwrap();
    let dynamics = &profile["segments"].as_array().unwrap().last().unwrap()["dynamics"];
    dynamics.get("initial").unwrap_or(dynamics).as_f64().unwrap()
}

#[test]
fn a_relative_path_counts_from_the_file_that_names_it() {
    let desk = desk(json!([]));
    for (folder, power) in [("plans", 2), ("cases", 3)] {
        std::fs::create_dir(desk.0.path().join(folder)).unwrap();
        desk.write(&format!("{folder}/sun.csv"), sun(power));
    }
    desk.write("plans/plan.json", desk.read("plan.json"));
    desk.write("cases/case.json", json!({"sun": "sun.csv"}));
    for (flags, power) in [("", 2.0), (" -s cases/case.json", 3.0), (" --set sun=sun.csv", 1.0)] {
        relay(&desk, &format!("simulate plans/plan.json -o out.json{flags}"), 0);
        assert_eq!(last(&desk, "sun"), power, "{flags}");
    }
}

#[test]
fn results_list_each_file_with_its_fingerprint() {
    let desk =
        desk(json!([{"type": "Upload", "start_offset": "9h 30m", "arguments": {"file": "gone"}}]));
    relay(&desk, "simulate plan.json -o out.json --report page.html", 0);
    // The checksum is that which zlib gives.
    let expected = json!([
        {"name": "sun.csv", "fingerprint": "crc32:76a02f1a:37"},
        {"name": "gone", "fingerprint": null},
    ]);
    assert_eq!(desk.read_json("out.json")["dataFiles"], expected);
    assert!(desk.read("page.html").contains("crc32:76a02f1a:37"));
    relay(&desk, "simulate plan.json -o out.json --format plandev", 0);
    assert_eq!(desk.read_json("out.json")["model"]["metadata"]["data_files"], expected);

    relay(&desk, "simulate plan.json -o out.parquet", 0);
    let table = std::fs::read(desk.0.path().join("out.parquet")).unwrap();
    let fingerprint = expected[0]["fingerprint"].as_str().unwrap();
    assert!(String::from_utf8_lossy(&table).contains(fingerprint));
    desk.write("spec.json", json!({"version": 1, "bands": ["sun"]}));
    relay(&desk, "sweep plan.json spec.json -o runs.csv --report bands.html", 0);
    assert!(desk.read("bands.html").contains(fingerprint));
}

#[test]
fn no_output_replaces_a_data_file() {
    let desk =
        desk(json!([{"type": "Upload", "start_offset": "1h", "arguments": {"file": "a.csv"}}]));
    desk.write("a.csv", "kept");
    desk.write("b.csv", sun(2));
    desk.write(
        "spec.json",
        json!({"version": 1, "inputs": [{"name": "table", "set": "configuration.sun", "values": ["b.csv"]}]}),
    );
    for line in [
        "simulate plan.json -o ./sun.csv",
        "simulate plan.json -o a.csv",
        "simulate plan.json -o out.json --save sun.csv",
        "check plan.json -o sun.csv",
        "validate plan.json -o sun.csv",
        "describe plan.json -o sun.csv",
        "sweep plan.json spec.json -o b.csv",
    ] {
        let output = command(&desk, line).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && errors.contains("is an input"), "{line}: {errors}");
        assert_eq!(
            ["sun.csv", "a.csv", "b.csv"].map(|it| desk.read(it)),
            [sun(1), "kept".into(), sun(2)]
        );
    }
}

#[test]
fn a_changed_file_is_refused_in_the_same_plan_and_applies_in_the_next() {
    let desk = desk(json!([]));
    relay(&desk, "simulate plan.json -o out.json --until 5h --save half.state", 0);
    relay(&desk, "simulate plan.json -o out.json --resume half.state --save whole.state", 0);
    desk.write("sun.csv", "time,power\n2031-03-04 10:00,2\n2031-03-05,2\n");
    let note = relay(&desk, "simulate next.json -o out.json --resume whole.state", 0);
    assert!(note.contains("`sun.csv` has changed since the save, and applies"), "{note}");
    assert_eq!((last(&desk, "sun"), last(&desk, "charge")), (2.0, 36_000.0));

    desk.write("sun.csv", sun(2));
    let refusal = relay(&desk, "simulate plan.json -o out.json --resume half.state", 1);
    assert!(refusal.contains("`sun.csv` has changed since the save; put it back"), "{refusal}");
}

#[test]
fn the_user_says_which_daemons_start_afresh_on_data_that_the_model_reads_itself() {
    let desk = desk(json!([]));
    desk.write("one.txt", "2031-03-04T01:00\n2031-03-04T09:45\n2031-03-04T12:00\n");
    desk.write("same.txt", desk.read("one.txt"));
    desk.write("two.txt", "2031-03-04T13:00\n2031-03-04T14:00\n2031-03-04T15:00\n");
    relay(&desk, "simulate plan.json -o out.json --set pings=one.txt --save a.state", 0);
    let next = "simulate next.json -o out.json --resume a.state --set pings=";

    relay(&desk, &format!("{next}same.txt"), 0);
    assert_eq!(last(&desk, "sent"), 3.0);
    let refusal = relay(&desk, &format!("{next}two.txt"), 1);
    assert!(
        refusal.contains("`two.txt`") && refusal.contains("--restart, from `pinger`"),
        "{refusal}"
    );
    let misspelt = relay(&desk, &format!("{next}two.txt --restart pingr"), 2);
    assert!(misspelt.contains("pinger"), "{misspelt}");

    // The ping that was under way at the save ends, and the three new ones follow.
    let note = relay(&desk, &format!("{next}two.txt --restart pinger"), 0);
    assert!(note.contains("will not undo what it has done to `starts`"), "{note}");
    assert_eq!(last(&desk, "starts"), 2.0);
    assert_eq!(last(&desk, "sent"), 5.0);
    // A state may also be saved while that ping outlives the daemon's first task.
    relay(&desk, &format!("{next}two.txt --restart pinger --until 5m --save b.state"), 0);
    relay(&desk, "simulate next.json -o out.json --resume b.state --set pings=two.txt", 0);
    assert_eq!(last(&desk, "sent"), 5.0);
}

#[test]
fn a_running_directive_cannot_have_its_file_changed() {
    let desk = desk(json!([
        {"type": "Upload", "start_offset": "1h", "arguments": {"file": "done"}},
        {"type": "Upload", "start_offset": "9h 30m", "arguments": {"file": "running"}},
    ]));
    desk.write("done", "1");
    desk.write("running", "22");
    relay(&desk, "simulate plan.json -o out.json --save a.state", 0);
    desk.write("done", "other");
    relay(&desk, "simulate next.json -o out.json --resume a.state", 0);
    desk.write("running", "other");
    let refusal = relay(&desk, "simulate next.json -o out.json --resume a.state", 1);
    assert!(refusal.contains("`running` has changed"), "{refusal}");
}

#[test]
fn shards_made_from_other_data_do_not_merge() {
    let desk = desk(json!([]));
    desk.write("b.csv", sun(2));
    desk.write(
        "spec.json",
        json!({"version": 1, "inputs": [{"name": "table", "set": "configuration.sun", "values": ["b.csv", "b.csv"]}]}),
    );
    let sweep =
        |flags: &str, status| relay(&desk, &format!("sweep plan.json spec.json {flags}"), status);
    sweep("--shard 1/2 --journal one", 0);
    desk.write("b.csv", sun(3));
    sweep("--shard 2/2 --journal two", 0);
    for flags in ["-o runs.csv --merge one two", "--shard 1/2 --journal one"] {
        let refusal = sweep(flags, 1);
        assert!(
            refusal.contains("one: its runs were made with other data in `b.csv`"),
            "{refusal}"
        );
    }
    sweep("--shard 1/2 --journal again", 0);
    sweep("-o runs.csv --merge again two", 0);
}

#[test]
fn a_watched_report_follows_a_data_file_that_comes_breaks_and_changes() {
    let desk = desk(json!([]));
    let line = "simulate plan.json --report page.html --watch --set sun=late.csv";
    let mut watcher = command(&desk, line).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut refresh =
        || lines.by_ref().take_while(|line| !line.starts_with("Watching")).collect::<String>();
    let absent = refresh();
    let mut save = |text: String| {
        desk.write("saving", text);
        std::fs::rename(desk.0.path().join("saving"), desk.0.path().join("late.csv")).unwrap();
        (refresh(), desk.read("page.html"))
    };
    let (first, broken, second) = (save(sun(1)), save(sun(1) + "x,y"), save(sun(2)));
    watcher.kill().unwrap();
    watcher.wait().unwrap();

    assert!(absent.contains("error") && absent.contains("late.csv"), "{absent}");
    assert!(broken.0.contains("late.csv:4:") && broken.1 == first.1, "{}", broken.0);
    assert!(second.0.contains("The report is in") && second.1 != first.1, "{}", second.0);
}

#[test]
fn a_diff_notices_that_one_name_means_two_files() {
    let desk = desk(json!([]));
    std::fs::create_dir(desk.0.path().join("new")).unwrap();
    desk.write("new/sun.csv", sun(2));
    desk.write("new/plan.json", desk.read("plan.json"));
    relay(&desk, "diff plan.json new/plan.json -o diff.json", 0);
    let answer = desk.read_json("diff.json");
    assert_eq!(answer["settings"][0]["field"], "data.sun.csv");
    assert_eq!(answer["resources"][0]["largest"]["after"], 2.0);
}

#[test]
fn a_plan_that_is_written_elsewhere_reads_the_data_that_it_was_checked_with() {
    let desk = desk(json!([]));
    for (folder, power) in [("plans", 2), ("out", 3)] {
        std::fs::create_dir(desk.0.path().join(folder)).unwrap();
        desk.write(&format!("{folder}/sun.csv"), sun(power));
    }
    desk.write("plans/plan.json", desk.read("plan.json"));
    desk.write(
        "goals.json",
        json!({"version": 1, "goals": [{"name": "a", "place": "Ping", "count": 1}]}),
    );
    desk.write("spec.json", json!({"version": 1}));
    // The mission has no rules, so the check that `sweep --run` makes fails.
    let commands = [
        ("schedule plans/plan.json -g goals.json -o", 0),
        ("convert plans/plan.json -o", 0),
        ("sweep plans/plan.json spec.json --run 0 --write-plan", 1),
    ];
    for (command, status) in commands {
        for (path, flags, power, is_rewritten) in [
            ("plans/new.json", "", 2.0, false),
            ("out/new.json", "", 2.0, true),
            ("out/new.csv", "", 2.0, true),
            ("plans/new.json", " --set sun=sun.csv", 1.0, true),
        ] {
            let line = format!("{command} {path}{flags}");
            let notes = relay(&desk, &line, status);
            assert_eq!(
                notes.contains("`sun.csv` is written as `../"),
                is_rewritten,
                "{line}: {notes}"
            );
            relay(&desk, &format!("simulate {path} -o out.json"), 0);
            assert_eq!(last(&desk, "sun"), power, "{line}");
        }
    }
}

#[test]
fn describe_lists_the_configuration_though_a_default_file_is_missing() {
    let (listing, notes) = expect(command(&Desk::new(json!([])), "describe").output().unwrap(), 0);
    assert!(listing.contains("pings") && listing.contains("Upload"), "{listing}");
    assert!(notes.contains("give a plan or `--set`") && notes.contains("sun.csv"), "{notes}");
}

#[test]
fn a_plan_resumes_with_the_same_data_under_other_paths() {
    let desk = desk(json!([]));
    std::fs::create_dir(desk.0.path().join("out")).unwrap();
    desk.write("one.txt", "2031-03-04T01:00\n2031-03-04T09:00\n");
    desk.write("same.txt", desk.read("one.txt"));
    desk.write("two.txt", "2031-03-04T01:00\n");
    desk.write("bright.csv", sun(2));
    relay(&desk, "simulate plan.json -o out.json --set pings=one.txt --until 5h --save half", 0);
    relay(&desk, "convert plan.json -o out/plan.json", 0);

    let resume = "simulate out/plan.json -o out.json --resume half --set pings=";
    let notes = relay(&desk, &format!("{resume}same.txt"), 0);
    assert!(!notes.contains("configuration"), "{notes}");
    // The last segment of the charge starts at the save, after five hours at one watt.
    assert_eq!((last(&desk, "sent"), last(&desk, "charge")), (2.0, 18_000.0));

    for (flags, field) in [("two.txt", "`pings"), ("one.txt --set sun=bright.csv", "`sun`")] {
        let refusal = relay(&desk, &format!("{resume}{flags}"), 1);
        assert!(refusal.contains(&format!("the configuration's {field}")), "{refusal}");
    }
}
