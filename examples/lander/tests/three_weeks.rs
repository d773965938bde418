//! Three weeks in a chain, against one unbroken run.

use std::path::{Path, PathBuf};
use std::process::Command;

use lander::Lander;
use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Anchor, Plan};
use merlin_runtime::{Results, RunOptions, SavedState, Simulator};

fn plans() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("plans")
}

fn week(number: usize) -> Plan {
    let path = plans().join(format!("week-{number}.csv"));
    Simulator::new::<Lander>().unwrap().read_plan(path, &RunOptions::default()).unwrap()
}

/// Each week goes on from the file that the last has saved.
fn chain(is_corrected: bool) -> Vec<Results> {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    let run = |number| {
        let mut options = RunOptions::default();
        options.resume = (number > 1).then(|| SavedState::read(&state).unwrap());
        if is_corrected && number == 2 {
            options.corrections.read(plans().join("telemetry.csv")).unwrap();
        }
        let simulation = Simulator::new::<Lander>().unwrap().simulation(week(number), &options);
        simulation.unwrap().save(&state).run().unwrap()
    };
    (1..=3).map(run).collect()
}

/// One plan with all the directives, and one file with the passes that each week had.
fn unbroken() -> Results {
    let mut plan = week(1);
    for mut next in [week(2), week(3)] {
        for directive in next.directives.iter_mut().filter(|it| it.anchor == Anchor::PlanStart) {
            directive.offset += plan.duration;
        }
        plan.directives.append(&mut next.directives);
        plan.waivers.append(&mut next.waivers);
        plan.duration += next.duration;
    }
    let read = |name| std::fs::read_to_string(plans().join(name)).unwrap();
    let (old, new) = (read("passes.csv"), read("passes-update.csv"));
    let passes = [&old[..old.find("Sol 15").unwrap()], &new[new.find("\nSol 15").unwrap() + 1..]];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, passes.concat()).unwrap();

    let mut options = RunOptions::default();
    options.settings.push(format!("passes={}", file.path().display()).parse().unwrap());
    Simulator::new::<Lander>().unwrap().simulation(plan, &options).unwrap().run().unwrap()
}

/// Each resource and time, every ten minutes, at which a week differs from the whole.
fn differences<'a>(week: &'a Results, whole: &Results) -> Vec<(&'a str, Duration)> {
    let (start, end) = week.window().into_inner();
    let times = (0..).map(|step| start + 10.minutes() * step).take_while(|time| *time < end);
    let mut found = Vec::new();
    for time in times {
        for (own, right) in week.profiles().zip(whole.profiles()) {
            let is_same = match (own.at(time).unwrap(), right.at(time).unwrap()) {
                (Value::Real(own), Value::Real(right)) => (own - right).abs() < 1e-9,
                (own, right) => own == right,
            };
            found.extend((!is_same).then_some((own.resource().name.as_str(), time)));
        }
    }
    found
}

/// The rule and the interval of each violation, waived or not.
fn violations(results: &Results) -> Vec<String> {
    let mut found = Vec::new();
    for finding in results.check().findings() {
        assert_eq!(finding.error, None, "{}", finding.name);
        let all = finding.violations.iter().chain(finding.waived.iter().map(|(it, _)| it));
        found.extend(all.map(|it| format!("{} {:?} {:?}", finding.name, it.window, it.worst)));
    }
    found
}

#[test]
fn a_chain_of_weeks_equals_the_unbroken_run() {
    let (weeks, whole) = (chain(false), unbroken());
    for week in &weeks {
        assert_eq!(differences(week, &whole), []);
    }
    assert_eq!(weeks.iter().flat_map(violations).collect::<Vec<_>>(), violations(&whole));
    // The digging of the first week counts against the second.
    assert!(matches!(&violations(&weeks[1])[..], [only] if only.starts_with("arm/duty")));
}

#[test]
fn a_correction_changes_only_the_battery_and_only_until_that_is_full_again() {
    let (weeks, whole) = (chain(true), unbroken());
    let save = *weeks[1].window().start();
    assert_eq!(weeks[1].value("power/charge", save), Ok(1020.0));
    let full = weeks[1].real("power/charge").unwrap().max().unwrap();
    assert_eq!(full.value, 1400.0);

    let found: Vec<_> = weeks.iter().flat_map(|week| differences(week, &whole)).collect();
    assert_eq!(found[0], ("power/charge", save));
    assert!(found.iter().all(|&(name, time)| name == "power/charge" && time < full.time));
}

#[test]
fn the_commands_in_the_readme_succeed() {
    let folder = tempfile::tempdir().unwrap();
    for file in plans().read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let commands = include_str!("../README.md").lines().filter_map(|it| it.strip_prefix("lander "));
    assert_eq!(commands.clone().count(), 6);
    for command in commands {
        let mut lander = Command::new(env!("CARGO_BIN_EXE_lander"));
        let output = lander.args(command.split(' ')).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{command}: {output:?}");
    }
}
