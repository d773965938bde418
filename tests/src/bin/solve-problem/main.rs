//! `solve-problem PROBLEM.json`: schedules a problem that was also put to Aerie, and prints what
//! was placed.

mod translation;

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::{env, fs};

use merlin_runtime::plan::{Anchor, Directive, Plan};
use merlin_runtime::scheduler::Goals;
use merlin_runtime::{RunOptions, Simulator};
use merlin_tests::imager::Imager;
use recorder::Recorder;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Problem<'a> {
    model: &'a str,
    #[serde(borrow)]
    plan: &'a RawValue,
    #[serde(default)]
    conditions: Vec<Value>,
    #[serde(default)]
    rules: Vec<Value>,
    goals: Vec<Value>,
}

#[derive(Serialize)]
struct Placed<'a> {
    r#type: &'a str,
    arguments: merlin_core::value::Value,
    start_us: i64,
    duration_us: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    anchor: Option<Value>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let text =
        fs::read_to_string(env::args_os().nth(1).ok_or("usage: solve-problem PROBLEM.json")?)?;
    let problem: Problem<'_> = serde_json::from_str(&text)?;
    let simulator = match problem.model {
        "recorder" => Simulator::new::<Recorder>()?,
        _ => Simulator::new::<Imager>()?,
    };
    let mut options = RunOptions::default();
    options.events = false;
    for rule in &problem.rules {
        options.settings.push(translation::limit(rule)?.parse()?);
    }
    let goals =
        Goals::from_json(&translation::file(&problem.conditions, &problem.goals).to_string())?;
    let schedule = goals.schedule(&simulator, Plan::from_json(problem.plan.get())?, &options)?;

    let placed = |directive: &Directive| {
        directive.metadata.get("goal")?;
        let span = schedule.results().span_of_directive(directive.id)?;
        let anchor = |to| json!({ "to": to, "offset_us": directive.offset.as_micros() });
        Some(Placed {
            r#type: span.activity_type(),
            arguments: merlin_core::value::Value::of(span.arguments()),
            start_us: span.start().as_micros(),
            duration_us: span.end().map(|end| (end - span.start()).as_micros()),
            anchor: match directive.anchor {
                Anchor::StartOf(_) => Some(anchor("start")),
                Anchor::EndOf(_) => Some(anchor("end")),
                _ => None,
            },
        })
    };
    let verdicts = schedule.goals().iter().map(|goal| json!({ "satisfied": goal.is_satisfied }));
    let mut out = BufWriter::new(io::stdout().lock());
    write!(out, r#"{{"goals":{},"placed":"#, Value::from_iter(verdicts))?;
    serde_json::to_writer(
        &mut out,
        &Vec::from_iter(schedule.plan().directives.iter().filter_map(placed)),
    )?;
    writeln!(out, "}}")?;
    Ok(out.flush()?)
}
