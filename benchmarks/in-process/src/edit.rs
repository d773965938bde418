//! Re-simulation after an edit, and the cost of saving and resuming.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::Plan;
use merlin_runtime::{Resimulation, Results, Simulation};
use missions::{Mix, Ring, next_delay};

use crate::ours::plan_of;
use crate::{Targets, peers, race, timed};

const ACTIVITIES: i64 = 100_000;

/// The machine on which the targets and Peregrine's times were recorded had this floor.
const RECORDED_FLOOR_MS: f64 = 37.0;

/// Reads every profile from `from` on.
fn checksum(results: &Results, from: Duration) -> u64 {
    let profiles = results.profiles().map(|profile| profile.typed::<u64>().unwrap());
    let later = profiles
        .flat_map(|segments| &segments[segments.partition_point(|(start, _)| *start < from)..]);
    later.fold(0, |sum, (_, value)| sum.rotate_left(1) ^ value)
}

fn fresh(plan: &Plan) -> Results {
    Simulation::new::<Ring>(plan).unwrap().run().unwrap()
}

/// The best time of several edits near one directive, each to another one.
fn edit(session: &mut Resimulation, near: i64, edits: i64) -> f64 {
    let times = (0..edits).map(|turn| {
        let (id, from) = (near - turn % 5, (10 * (near - turn % 5 - 1)).seconds());
        let (seconds, sum) = timed(|| {
            session
                .change(id, |directive| {
                    directive.arguments = Value::of(&Mix { k: 7, x: turn as u64 })
                })
                .unwrap();
            checksum(session.results().unwrap(), from)
        });
        if turn == edits - 1 {
            assert_eq!(
                sum,
                checksum(&fresh(session.plan()), from),
                "the edit gave other results than a fresh run"
            );
        }
        seconds
    });
    times.fold(f64::MAX, f64::min)
}

/// An activity every ten seconds.
pub fn ring_plan(activities: i64) -> Plan {
    let mut state = 1;
    let mut mix = || Mix {
        k: next_delay(&mut state) as usize % 50,
        x: next_delay(&mut state) << 32 | next_delay(&mut state),
    };
    plan_of((0..activities).map(|n| ((10 * n).seconds(), mix())))
}

pub fn run(targets: &mut Targets) {
    let plan = ring_plan(ACTIVITIES);
    let [floor] = race(9, [&peers::floor]);

    let first_run = |plan: Plan| {
        timed(|| {
            let mut session = Resimulation::new::<Ring>(plan).unwrap();
            std::hint::black_box(checksum(session.results().unwrap(), Duration::ZERO));
            session
        })
    };
    let first = (0..5).map(|_| first_run(plan.clone()).0).fold(f64::MAX, f64::min);
    let mut session = first_run(plan.clone()).1;
    let (late, early) = (edit(&mut session, ACTIVITIES - 100, 25), edit(&mut session, 100, 5));

    println!(
        "one floor is {:.1} ms; times are scaled to a floor of {RECORDED_FLOOR_MS} ms",
        floor * 1e3
    );
    let works = [
        ("first run", first, 100.0, 434.0),
        ("edit 100 from the end", late, 0.35, 0.7),
        ("edit 100 from the start", early, 100.0, 249.0),
    ];
    for (name, seconds, most, peregrine) in works {
        let scaled = seconds / floor * RECORDED_FLOOR_MS;
        targets.at_most(&format!("{name}, ms"), scaled, most);
        targets.at_least("  times faster than Peregrine's recorded time", peregrine / scaled, 2.0);
    }

    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("state.json");
    let simulation = || Simulation::new::<Ring>(&plan).unwrap();
    let best =
        |run: &dyn Fn() -> Results| (0..3).map(|_| timed(run).0).fold(f64::MAX, f64::min) * 1e3;
    let half = (5 * ACTIVITIES).seconds();
    let (whole, first_half) =
        (best(&|| fresh(&plan)), best(&|| simulation().until(half).run().unwrap()));
    let saving = best(&|| simulation().until(half).save(&saved).run().unwrap());
    let resuming = best(&|| simulation().resume(&saved).run().unwrap());
    println!("an ordinary run takes {whole:.0} ms, and its first half {first_half:.0} ms");
    targets.at_most(
        &format!("saving that half, {saving:.0} ms, in halves"),
        saving / first_half,
        2.0,
    );
    targets.at_most(
        &format!("resuming for the other, {resuming:.0} ms, in halves"),
        resuming / first_half,
        2.0,
    );
    let resumed = simulation().resume(&saved).run().unwrap();
    let later = half + Duration::MICROSECOND;
    assert_eq!(
        checksum(&resumed, later),
        checksum(&fresh(&plan), later),
        "resuming gave other results"
    );
}
