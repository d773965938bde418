//! What rules see of the events before a save.

use merlin_core::prelude::*;
use merlin_runtime::Simulation;

use super::{Folder, Pass, Site, at, declare, declare_csv_passes, declare_passes, plan, values};

/// Writes the passes, each with its start, length and rate, as complete from an hour on.
fn declare_passes_from(folder: &Folder, covered: i64, passes: &[(i64, i64, i64)]) {
    let rows = passes
        .iter()
        .map(|(start, hours, rate)| format!("{},{hours}h,Madrid,{rate}\n", at(*start)));
    let head = format!("covers,{},{}\nstart,duration,station,rate\n", at(covered), at(24));
    let path = folder.write("passes.csv", head + &rows.collect::<String>());
    declare_passes(move |model| Ok(model.csv_events("passes", &path)?));
}

#[test]
fn rules_see_the_events_before_a_save_as_they_were() {
    let folder = Folder::new();
    let state = folder.0.path().join("state");
    declare_passes_from(&folder, 0, &[(1, 1, 1), (3, 2, 1), (9, 1, 1)]);
    Simulation::new::<Site>(&plan(0, 4)).unwrap().save(&state).run().unwrap();
    let mut options = merlin_runtime::RunOptions::default();
    options.resume = Some(merlin_runtime::SavedState::read(&state).unwrap());
    let simulator = merlin_runtime::Simulator::new::<Site>().unwrap();

    let whole = vec![(1, 2), (3, 6), (7, 8)];
    for (covered, passes, expected) in [
        (4, vec![(3, 3, 1), (7, 1, 1)], whole.clone()),
        (4, vec![(4, 2, 1), (7, 1, 1)], whole.clone()),
        (0, vec![(0, 1, 1), (2, 1, 1), (3, 3, 1), (7, 1, 1)], whole),
        (0, vec![], vec![(1, 2), (3, 4)]),
        (0, vec![(3, 3, 2), (7, 1, 1)], vec![(1, 2), (3, 4), (4, 6), (7, 8)]),
    ] {
        declare_passes_from(&folder, covered, &passes);
        let mut session = simulator.resimulation(plan(4, 12), &options).unwrap();
        let verdict = |check: merlin_runtime::check::Check<'_>| {
            let finding = check.findings().iter().find(|it| it.name.starts_with("sees")).unwrap();
            (finding.error.clone(), finding.violations.is_empty())
        };
        let right = (None, expected.len() == 3);
        assert_eq!(
            verdict(session.check_during(8.hours()..=9.hours(), &["sees*"]).unwrap()),
            right
        );
        let results = session.results().unwrap();
        assert_eq!(verdict(results.check()), right, "{passes:?}");
        let seen = results.query(|site: &Site, run| {
            let events = run.events(site.passes.as_ref().unwrap(), 0.hours()..12.hours());
            events.iter().map(|(taken, _)| (taken.start(), taken.end())).collect::<Vec<_>>()
        });
        let expected =
            expected.iter().map(|(start, end): &(i64, i64)| (start.hours(), end.hours()));
        assert_eq!(seen.unwrap(), expected.collect::<Vec<_>>());
    }

    // The past is handed down a chain.
    declare_passes_from(&folder, 4, &[(3, 2, 1)]);
    Simulation::new::<Site>(&plan(4, 6)).unwrap().resume(&state).save(&state).run().unwrap();
    declare_passes_from(&folder, 6, &[(7, 1, 1)]);
    let third = Simulation::new::<Site>(&plan(6, 12)).unwrap().resume(&state).run().unwrap();
    let check = third.check();
    assert!(check.findings()[1].error.is_none() && !check.findings()[1].fails(), "{check}");
}

#[test]
fn a_state_of_version_2_gives_its_events() {
    let folder = Folder::new();
    let state = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/state-v2-events.json");
    // The state knows of a pass from hour 1 to 2, and is serving one that began at 3.
    declare_passes_from(&folder, 4, &[(3, 2, 1), (7, 1, 1)]);
    let results = Simulation::new::<Site>(&plan(4, 12)).unwrap().resume(state).run().unwrap();
    assert_eq!(values::<f64, _>(&results, "load", [4, 5]), [1.0, 0.0]);
    assert!(results.check_rules(&["sees_three*"]).unwrap().passed());
}

#[test]
fn events_before_a_save_that_kept_none_are_unknown() {
    let folder = Folder::new();
    let (state, path) = (folder.0.path().join("state"), folder.0.path().join("passes.csv"));
    declare_csv_passes(&folder, &[(1, 1), (3, 2), (9, 1)]);
    // The rules find no events to read in this model.
    declare(move |model| Ok(model.csv_events::<Pass>("passes", &path).map(drop)?));
    Simulation::new::<Site>(&plan(0, 4)).unwrap().save(&state).run().unwrap();
    declare_csv_passes(&folder, &[(1, 1), (3, 2), (9, 1)]);
    let results = Simulation::new::<Site>(&plan(4, 12)).unwrap().resume(&state).run().unwrap();
    let check = results.check();
    assert!(check.findings()[1].error.is_some(), "{check}");
}
