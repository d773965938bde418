//! `in-process GROUP` times the library, set-up included, and fails if a target is missed.
//!
//! Each time is the best of several rounds, in which the contenders take turns.

mod aerie;
mod edit;
mod ours;
mod peers;
mod tries;

use std::process::ExitCode;
use std::time::Instant;

/// What a run did, which all contenders must agree on: how many changes it kept, and a checksum of
/// their times.
type Work = (usize, u64);

fn work(times: impl Iterator<Item = u64>) -> Work {
    times.fold((0, 0), |(count, sum), time| (count + 1, sum.wrapping_add(time)))
}

/// The seconds that `run` takes, and what it gives.
fn timed<T>(run: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let output = run();
    (start.elapsed().as_secs_f64(), output)
}

/// The best time of each contender.
fn race<const N: usize>(rounds: usize, contenders: [&dyn Fn() -> (f64, Work); N]) -> [f64; N] {
    let (mut best, mut agreed) = ([f64::MAX; N], None);
    for (index, contender) in (0..rounds).flat_map(|_| contenders.iter().enumerate()) {
        let (seconds, work) = contender();
        assert_eq!(work, *agreed.get_or_insert(work), "contender {index} did other work");
        best[index] = best[index].min(seconds);
    }
    best
}

#[derive(Default)]
struct Targets {
    missed: bool,
}

impl Targets {
    fn check(&mut self, what: &str, figure: f64, target: &str, met: bool) {
        println!("{what:<52} {figure:>9.2}   {target:<14} {}", if met { "met" } else { "MISSED" });
        self.missed |= !met;
    }

    fn at_most(&mut self, what: &str, figure: f64, most: f64) {
        self.check(what, figure, &format!("at most {most}"), figure <= most);
    }

    fn at_least(&mut self, what: &str, figure: f64, least: f64) {
        self.check(what, figure, &format!("at least {least}"), figure >= least);
    }
}

fn ticks(targets: &mut Targets) {
    let [floor, merlin] = race(9, [&peers::floor, &|| ours::ticks(peers::STEPS)]);
    let [again, simu, one, two] = race(
        3,
        [&|| ours::ticks(peers::STEPS), &peers::simu, &|| peers::nexosim(1), &|| peers::nexosim(2)],
    );
    let nexosim = one.min(two);
    for (name, seconds) in [
        ("bare loop (one floor)", floor),
        ("Merlin", merlin),
        ("simu-des", simu),
        ("NeXosim", nexosim),
    ] {
        println!(
            "{name:<22} {:>7.1} ns a step",
            seconds * 1e9 / (peers::TASKS * u64::from(peers::STEPS)) as f64
        );
    }
    targets.at_most("ticks, in floors", merlin / floor, 1.1);
    targets.at_least("times faster than simu-des", simu / again, 2.5);
    targets.at_least("times faster than NeXosim", nexosim / again, 6.0);
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let mut targets = Targets::default();
    match arguments.split_first() {
        Some((group, [])) if group == "ticks" => ticks(&mut targets),
        Some((group, [])) if group == "edit" => {
            edit::run(&mut targets);
            tries::run(&mut targets);
        }
        Some((group, java)) if group == "aerie" && !java.is_empty() => {
            aerie::run(java, &mut targets)
        }
        _ => {
            eprintln!("usage: in-process ticks | edit | aerie JAVA_COMMAND...");
            return 2.into();
        }
    }
    u8::from(targets.missed).into()
}
