//! Three works beside Aerie's own engine, which `aerie/Driver.java` runs and times.

use std::process::Command;

use crate::{Targets, Work, ours, race};

fn aerie(java: &[String], name: &str, scale: u32) -> (f64, Work) {
    let output =
        Command::new(&java[0]).args(&java[1..]).args([name, &scale.to_string()]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let [seconds, count, sum] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("the driver said {text}")
    };
    (seconds.parse().unwrap(), (count.parse().unwrap(), sum.parse().unwrap()))
}

pub fn run(java: &[String], targets: &mut Targets) {
    type Ours = fn(u32) -> (f64, Work);
    // The target of `ticks` is in floors, in its own group.
    for (name, scale, ours, target) in [
        ("ticks", 10_000, ours::ticks as Ours, None),
        ("burst", 5_000, ours::burst, Some(45.0)),
        ("plan", 50_000, ours::jobs, Some(60.0)),
    ] {
        let best_of_ours =
            || (0..5).map(|_| ours(scale)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        let [theirs, ours] = race(1, [&|| aerie(java, name, scale), &best_of_ours]);
        println!("{name}: Aerie's engine {:.0} ms, Merlin {:.1} ms", theirs * 1e3, ours * 1e3);
        match target {
            Some(least) => {
                targets.at_least("  times faster than Aerie's engine", theirs / ours, least)
            }
            None => println!("  {:.0} times faster", theirs / ours),
        }
    }
}
