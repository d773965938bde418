//! Checks and reports a six-week plan of 250,000 spans and over a million segments.
//!
//! Its argument is where to write the report. Each time is the best of five.

mod mission;

use std::error::Error;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use merlin_core::constraints::RealProfile;
use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::Simulation;
use merlin_runtime::plan::{Directive, Plan};

const OBSERVATIONS_EACH: i64 = 2500;
const MOST_SECONDS_TO_CHECK: f64 = 1.0;

fn plan() -> Result<Plan, Box<dyn Error>> {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse()?, 42.days());
    plan.name = "Six weeks, fifty instruments".into();
    let slot = plan.duration / OBSERVATIONS_EACH;
    let mut state = 1_u64;
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    for deck in 'A'..='J' {
        for instrument in ["Radar", "Camera", "Lidar", "Sounder", "Plasma"] {
            for turn in 0..OBSERVATIONS_EACH {
                let start = slot * turn + (300.0 * random()).seconds();
                let id = plan.directives.len() as i64;
                let mut directive = Directive::new(id, format!("{deck}{instrument}Observe"), start);
                directive.arguments = Value::Struct(vec![
                    ("channel".into(), Value::Int((8.0 * random()) as i128)),
                    ("power".into(), Value::Real(20.0 * random())),
                    ("exposure".into(), Value::of(&(60.0 + 840.0 * random()).round().seconds())),
                ]);
                plan.directives.push(directive);
            }
        }
    }
    Ok(plan)
}

fn best<T>(mut work: impl FnMut() -> T) -> f64 {
    let seconds = (0..5).map(|_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    });
    seconds.fold(f64::INFINITY, f64::min)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("give a path for the report")?;
    let plan = plan()?;
    let results = Simulation::new::<mission::Platform>(&plan)?.run()?;
    let check = results.check();
    if let Some(error) = check.findings().iter().find_map(|finding| finding.error.clone()) {
        return Err(error.into());
    }
    let segments: usize = results.profiles().map(|profile| profile.segments().len()).sum();
    let (spans, resources) = (results.spans().len(), results.profiles().len());
    let (constraints, violations) = (check.findings().len(), check.violation_count());
    println!("{spans} spans, {resources} resources, {segments} segments");
    assert!(segments >= 1_000_000 && spans >= 250_000 && constraints == 150);

    let checking = best(|| results.check());
    println!(
        "check {constraints} constraints, finding {violations} violations: {checking:.3} s \
         (target: under {MOST_SECONDS_TO_CHECK} s)"
    );

    let sawtooth = (0..1_000_000).map(|step: i64| (step.seconds(), (step % 1000) as f64, 1.0));
    let profile = RealProfile::new("sawtooth", Duration::ZERO..=1e6.seconds(), sawtooth);
    let comparing = best(|| profile.at_most(999.5));
    println!("compare one profile of a million segments: {:.1} ms", comparing * 1e3);

    let mut page = Vec::new();
    let reporting = best(|| {
        page.clear();
        check.write_report(&plan, &mut page).expect("memory takes a page");
    });
    println!("make the report: {reporting:.3} s, {:.1} MB", page.len() as f64 / 1e6);
    std::fs::write(path, page)?;
    Ok(if checking < MOST_SECONDS_TO_CHECK { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
