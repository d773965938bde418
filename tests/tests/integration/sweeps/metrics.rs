//! Metrics read values through the types of their resources, and on true curves.

use std::collections::HashMap;

use merlin_core::prelude::*;
use merlin_runtime::plan::Plan;
use merlin_runtime::sweep::Sweep;
use merlin_runtime::table::TableFormat;
use serde_json::{Value as Json, json};

#[auto_value_mapper]
struct Point {
    x: f64,
    y: f64,
}

struct Assorted;

#[mission_model]
impl Assorted {
    fn new(model: &mut Builder) -> Self {
        model.register("point", Point { x: 1.0, y: 2.0 });
        model.register("gain", 0.1_f32);
        model.register("label", String::from("5"));
        let (wait, lag) = (model.register("wait", None), model.register("lag", 1.seconds()));
        model.background("later", async move || {
            delay(1.days()).await;
            wait.set(Some(90.seconds()));
            lag.set(31.seconds());
        });
        let speed: Integral = model.integral("speed", -1.0, 0.001);
        let _: Integral = model.integral("range", 600.0, speed);
        Self
    }
}

fn sweep(metrics: &[(&str, Json)]) -> Result<Sweep, String> {
    let metrics = metrics.iter().enumerate().map(|(index, (resource, measure))| {
        json!({ "name": format!("m{index}"), "resource": resource, "measure": measure })
    });
    let spec = json!({ "version": 1, "samples": 1, "metrics": Vec::from_iter(metrics) });
    let plan = Plan::new(Timestamp::UNIX_EPOCH, 30.days());
    Sweep::new::<Assorted>(&plan, &spec.to_string()).map_err(|error| error.to_string())
}

/// The cell of one metric.
fn measured(resource: &str, measure: Json) -> f64 {
    let (sweep, folder) = (sweep(&[(resource, measure)]).unwrap(), tempfile::tempdir().unwrap());
    let mut table = Vec::new();
    let outcomes = sweep.run(folder.path().join("journal")).unwrap();
    outcomes.write_runs(&mut table, TableFormat::Csv).unwrap();
    let table = String::from_utf8(table).unwrap().replace('"', "").replace("m0_us", "m0");
    let (names, cells) = table.split_once('\n').unwrap();
    let row: HashMap<_, _> = names.split(',').zip(cells.split(',')).collect();
    row["m0"].parse().unwrap()
}

const DAY: f64 = 86_400e6;

#[test]
fn a_value_is_decoded_through_the_type_of_its_resource() {
    for (resource, value, days) in [
        ("point", json!({ "x": 1, "y": 2 }), 30.0),
        ("point", json!({ "y": 2.0, "x": 1.0 }), 30.0),
        ("point", json!({ "x": 2, "y": 1 }), 0.0),
        ("gain", json!(0.1), 30.0),
        ("label", json!("5"), 30.0),
        ("wait", json!(null), 1.0),
        ("wait", json!("90s"), 29.0),
    ] {
        assert_eq!(measured(resource, json!({ "time_equal": value })), days * DAY, "{value}");
    }
}

#[test]
fn what_the_type_cannot_hold_is_refused() {
    for (resource, value) in
        [("label", json!(5)), ("point", json!({ "x": 1 })), ("gain", json!(null))]
    {
        let refusal = sweep(&[(resource, json!({ "time_equal": value }))]).unwrap_err();
        assert!(refusal.contains("metrics[0]"), "{refusal}");
    }
}

#[test]
fn a_missing_number_is_never_zero() {
    for measure in ["mean", "integral"] {
        assert!(sweep(&[("wait", json!(measure))]).unwrap_err().contains("may hold no number"));
    }
    assert_eq!(measured("wait", json!("min")), 90e6);
    assert_eq!(measured("wait", json!({ "time_below": "2m" })), 29.0 * DAY);
    assert_eq!(measured("lag", json!("mean")), 30e6);
}

#[test]
fn metrics_follow_the_true_curve() {
    assert!((measured("range", json!("min")) - 100.0).abs() < 1e-9);
    assert_eq!(measured("range", json!({ "at": "1000s" })), 100.0);
    assert_eq!(measured("range", json!({ "time_below": 200 })), 894_427_191.0);
}
