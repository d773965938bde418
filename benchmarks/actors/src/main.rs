//! Times three networks in `merlin-actors` and in `gmt_dos-actors`, with the same clients.
//!
//! A time covers building, checking, running and waiting. Each side keeps its best of several
//! alternating runs, and the peer its better of one and two threads.

mod clients;
mod merlin;
mod peer;

use std::process::ExitCode;
use std::time::Instant;

use clients::Tally;
use tokio::runtime::{Builder, Runtime};

struct Work {
    name: &'static str,
    steps: u64,
    rounds: u32,
    target: f64,
    merlin: fn(u64) -> Tally,
    peer: fn(&Runtime, u64) -> Tally,
}

const WORKS: [Work; 3] = [
    Work {
        name: "chain",
        steps: 200_000,
        rounds: 3,
        target: 100.0,
        merlin: merlin::chain,
        peer: peer::chain,
    },
    Work {
        name: "loop",
        steps: 200_000,
        rounds: 3,
        target: 100.0,
        merlin: merlin::control_loop,
        peer: peer::control_loop,
    },
    Work {
        name: "heavy",
        steps: 5_000,
        rounds: 7,
        target: 1.15,
        merlin: merlin::heavy,
        peer: peer::heavy,
    },
];

fn main() -> std::io::Result<ExitCode> {
    let runtimes = [
        Builder::new_current_thread().build()?,
        Builder::new_multi_thread().worker_threads(2).build()?,
    ];
    let mut status = ExitCode::SUCCESS;
    println!("work   merlin-actors   gmt_dos-actors   times faster   target");
    for work in WORKS {
        let mut tallies = Vec::new();
        let mut time = |best: &mut f64, run: &dyn Fn() -> Tally| {
            let start = Instant::now();
            tallies.push(run());
            *best = best.min(start.elapsed().as_secs_f64() * 1e9 / work.steps as f64);
        };
        let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
        for runtime in (0..work.rounds).flat_map(|_| &runtimes) {
            time(&mut ours, &|| (work.merlin)(work.steps));
            time(&mut theirs, &|| (work.peer)(runtime, work.steps));
        }

        let ratio = theirs / ours;
        let same = tallies.iter().all(|tally| *tally == tallies[0] && tally.count == work.steps);
        let verdict = match (same, ratio >= work.target) {
            (false, _) => format!("RESULTS DIFFER: {tallies:?}"),
            (true, false) => "MISSED".into(),
            (true, true) => "met".into(),
        };
        let Work { name, target, .. } = work;
        println!("{name:<5} {ours:>11.1} ns {theirs:>13.1} ns {ratio:>14.2} {target:>8} {verdict}");
        if verdict != "met" {
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
