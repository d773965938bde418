//! Tracing a value back to effects.

mod large_models;

use merlin_core::prelude::*;
use merlin_core::protocol::{CellType, EffectKind, EffectTrait};
use merlin_runtime::explain::{ExplainError, Explanation};
use serde_json::json;

use crate::support::rover::{DRAW_LINE, simulation};

fn explain(resource: &str, seconds: i64, entries: serde_json::Value) -> Explanation {
    simulation(entries).explain(resource, seconds.seconds()).unwrap()
}

/// The text without its source locations.
fn text(shown: &str) -> String {
    shown.lines().map(|line| format!("{}\n", line.split(", at ").next().unwrap())).collect()
}

#[test]
fn a_derived_value_leads_to_the_effects_that_still_count() {
    let entries =
        json!([["Draw", 0, { "power": 5.0 }], ["Drive", 20], ["Draw", 25, { "power": 0.5 }]]);
    let explanation = explain("charge", 30, entries);
    assert_eq!(
        text(&explanation.to_string()),
        "At 2031-03-04T00:00:30Z:
charge = 57.5 J, falling 1.5 J/s, built up over time
  net = -1.5 W
    load = 2.5 W
      * add 2 W at 2031-03-04T00:00:20Z by directive 2: Drive > Draw
      * add 0.5 W at 2031-03-04T00:00:25Z by directive 3: Draw
      * past: add 5 W at 2031-03-04T00:00:00Z by directive 1: Draw
      * past: add -5 W at 2031-03-04T00:00:10Z by directive 1: Draw
"
    );
    let source = explanation.factors[2].effects[0].by.source.clone().unwrap();
    assert!(source.file.ends_with("rover.rs") && source.line == DRAW_LINE, "{source}");
}

#[test]
fn an_activity_undoes_its_own_addition_and_not_an_equal_one() {
    let long = json!({ "power": 1.0, "time": 100_000_000 });
    let entries = json!([["Draw", 0, long], ["Draw", 5, { "power": 1.0 }], ["Draw", 6, long]]);
    let load = explain("load", 50, entries).factors.remove(0);
    let directives: Vec<_> =
        load.effects.iter().map(|effect| effect.by.directive.unwrap()).collect();
    assert_eq!(directives, [1, 3]);
    assert_eq!(load.past_effects, []);
}

#[test]
fn only_the_last_setting_counts_and_only_the_inputs_in_use() {
    let entries = json!([["Drill", 0], ["RightSpin", 35], ["Drive", 40], ["Drive", 40]]);
    assert_eq!(
        text(&explain("gauge", 40, entries).to_string()),
        "At 2031-03-04T00:00:40Z:
gauge = 0
  mode = Driving
    * set Driving at 2031-03-04T00:00:40Z by directive 3: Drive
    * set Driving at 2031-03-04T00:00:40Z by directive 4: Drive
  left/current = 0 A
"
    );
}

#[test]
fn a_pool_shows_who_holds_it_and_who_waits() {
    assert_eq!(
        text(&explain("arm", 15, json!([["Grab", 0], ["Grab", 1], ["Grab", 2]])).to_string()),
        "At 2031-03-04T00:00:15Z:
arm = 0
  * ask 1 at 2031-03-04T00:00:01Z by directive 2: Grab
  * ask 1 at 2031-03-04T00:00:02Z by directive 3: Grab
"
    );
}

#[test]
fn a_daemon_is_named_and_long_lists_are_cut() {
    let explanation = explain("beats", 1000, json!([]));
    let shown = text(&format!("{explanation:.1}"));
    let latest = "* add 1 at 2031-03-04T00:13:20Z by daemon `heart`\n";
    assert!(shown.contains(latest) && shown.contains(" other effect"), "{shown}");

    let mut bytes = Vec::new();
    explanation.write_json(&mut bytes).unwrap();
    let beats = serde_json::from_slice::<serde_json::Value>(&bytes).unwrap()["factors"][0].take();
    assert_eq!(beats["value"], beats["effects"].as_array().unwrap().len());
    assert_eq!(beats["effects"][0]["change"], json!({ "add": 1 }));
}

#[test]
fn a_bad_question_or_an_earlier_fault_is_an_error() {
    let ask = |resource, seconds: i64| {
        simulation(json!([["Crash", 500]])).explain(resource, seconds.seconds())
    };
    let error = |resource, seconds| ask(resource, seconds).unwrap_err();
    assert_eq!(error("chrage", 0).to_string(), "unknown resource `chrage`; did you mean `charge`?");
    assert!(matches!(error("load", 1001), ExplainError::OutsideWindow { .. }));
    assert!(matches!(error("load", -1), ExplainError::OutsideWindow { .. }));
    assert!(error("load", 500).to_string().contains("into a rock"));
    assert!(ask("load", 499).is_ok());
}

#[test]
fn cells_whose_names_hold_a_hash_stay_apart() {
    struct Tanks;

    #[mission_model]
    impl Tanks {
        fn new(model: &mut Builder) -> Self {
            let cells = [("tank", 1.0), ("tank#1", 2.0), ("tank#2", 3.0), ("tank#added", 4.0)];
            let [a, b, c, d] = cells.map(|(name, level)| model.register(name, level).unrecorded());
            let rate = a + b + c + d;
            let _: Integral = model.integral("used#1", 0.0, rate);
            Self
        }
    }

    let plan = merlin_runtime::plan::Plan::new(Timestamp::UNIX_EPOCH, 1.hours());
    let simulation = merlin_runtime::Simulation::new::<Tanks>(&plan).unwrap();
    let factors = simulation.explain("used#1", 1.seconds()).unwrap().factors;
    let found: Vec<_> = factors.iter().map(|it| (&*it.name, it.value.as_f64().unwrap())).collect();
    let cells = [("tank", 1.0), ("tank#1", 2.0), ("tank#2", 3.0), ("tank#added", 4.0)];
    assert_eq!((found[0], &found[1..]), (("used#1", 10.0), &cells[..]));
}

#[test]
fn a_cell_of_ones_own_says_which_effects_cancel() {
    #[derive(Clone)]
    struct Pour(i64);

    impl EffectTrait for Pour {
        fn empty() -> Self {
            Self(0)
        }

        fn sequentially(self, later: Self) -> Self {
            Self(self.0 + later.0)
        }

        fn concurrently(self, other: Self) -> Self {
            self.sequentially(other)
        }

        fn kind(&self) -> EffectKind {
            EffectKind::AddWhole(self.0.into())
        }
    }

    struct Jug;

    impl CellType for Jug {
        type State = i64;
        type Effect = Pour;

        fn apply(
            &self,
            level: &mut i64,
            pour: Pour,
            _: Duration,
        ) -> Result<(), merlin_core::activity::Failure> {
            *level += pour.0;
            Ok(())
        }
    }

    struct Kitchen;

    #[mission_model]
    impl Kitchen {
        fn new(model: &mut Builder) -> Self {
            let jug = model.cell("jug", Jug, 0);
            model.record("jug", Discrete::from(*jug));
            model.daemon("cook", async move |_: &Self| {
                for amount in [3, 5, -3] {
                    jug.emit(Pour(amount));
                }
            });
            Self
        }
    }

    let plan = merlin_runtime::plan::Plan::new(Timestamp::UNIX_EPOCH, 1.hours());
    let simulation = merlin_runtime::Simulation::new::<Kitchen>(&plan).unwrap();
    let factors = simulation.explain("jug", 1.seconds()).unwrap().factors;
    let kinds: Vec<_> = factors[0].effects.iter().map(|effect| effect.kind).collect();
    assert_eq!(kinds, [EffectKind::AddWhole(5)]);
}
