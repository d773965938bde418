//! Plans, states and specs that were written before a model renamed things.

use std::fs;

use merlin_core::parameters::Parameters;
use merlin_core::prelude::*;
use merlin_core::value::{Value, ValueMapper};
use merlin_runtime::diff::Diff;
use merlin_runtime::plan::{Plan, SimulationConfig};
use merlin_runtime::sweep::Sweep;
use merlin_runtime::{Format, Results, ResultsFile, RunOptions, Simulation, Simulator};
use serde_json::json;

/// One model in two releases, which differ only in names.
macro_rules! release {
    ($module:ident, $warm:tt, $pulse:tt, $hold:tt, $watts:tt, $supply:tt, $level:tt, $hot:tt) => {
        mod $module {
            use merlin_core::prelude::*;

            #[auto_value_mapper]
            pub(super) enum Mode {
                Off,
                #[value $hot]
                Hot,
            }

            #[auto_value_mapper]
            pub(super) struct Supply {
                #[value $level]
                level: f64,
                spare: f64,
            }

            #[configuration]
            pub(super) struct Config {
                #[parameter $supply]
                supply: Supply,
            }

            pub(super) struct Oven {
                energy: Accumulator,
                mode: Register<Mode>,
            }

            #[mission_model]
            impl Oven {
                fn new(model: &mut Builder, config: &Config) -> Self {
                    let energy = model.accumulator("energy", config.supply.level + config.supply.spare);
                    Self { energy, mode: model.register("mode", Mode::Off) }
                }
            }

            #[activity_type $warm]
            pub(super) struct Warm {
                #[parameter $hold]
                hold: Duration,
                #[parameter(default = vec![Mode::Hot])]
                modes: Vec<Mode>,
            }

            #[effect_model]
            impl Warm {
                async fn run(&self, oven: &Oven) {
                    oven.mode.set(self.modes[0]);
                    spawn(Pulse { watts: 1.0, hold: self.hold });
                    call(Pulse { watts: 2.0, hold: self.hold }).await;
                    oven.mode.set(Mode::Off);
                }
            }

            #[activity_type $pulse]
            struct Pulse {
                #[parameter $watts]
                watts: f64,
                #[parameter $hold]
                hold: Duration,
            }

            #[effect_model]
            impl Pulse {
                async fn run(&self, oven: &Oven) {
                    oven.energy.flowing(self.watts, delay(self.hold)).await;
                }
            }
        }
    };
}

release!(
    old,
    ("Heat"),
    ("Blip"),
    (rename = "length", default = 1.seconds()),
    (),
    (rename = "tank", default = Supply { level: 0.0, spare: 0.0 }),
    (rename = "fill"),
    (rename = "On")
);
release!(
    new,
    (earlier_names("Heat", "Bake")),
    (earlier_names("Blip")),
    (earlier_names("length", "notes"), default = 1.seconds()),
    (earlier_names("power")),
    (earlier_names("tank"), default = Supply { level: 0.0, spare: 0.0 }),
    (earlier_names("fill")),
    (earlier_names("On"))
);

fn plan_of(configuration: &serde_json::Value, kind: &str, arguments: &serde_json::Value) -> Plan {
    let plan = json!({
        "start_time": "2031-01-01", "duration": "1h", "simulation_arguments": configuration,
        "activities": [{"id": 1, "type": kind, "start_offset": "0s", "arguments": arguments}],
    });
    Plan::from_json(&plan.to_string()).unwrap()
}

fn old_plan() -> Plan {
    plan_of(
        &json!({"tank": {"fill": 5, "spare": 1}}),
        "Heat",
        &json!({"length": "100s", "modes": ["On"]}),
    )
}

fn new_plan() -> Plan {
    plan_of(
        &json!({"supply": {"level": 5, "spare": 1}}),
        "Warm",
        &json!({"hold": "100s", "modes": ["Hot"]}),
    )
}

fn simulator() -> Simulator {
    Simulator::new::<new::Oven>().unwrap()
}

fn run(plan: &Plan) -> Results {
    Simulation::new::<new::Oven>(plan).unwrap().run().unwrap()
}

fn energy(results: &Results) -> f64 {
    results.value("energy", 1.hours()).unwrap()
}

#[test]
fn an_old_plan_runs_and_can_be_rewritten() {
    let (mut plan, results) = (old_plan(), run(&old_plan()));
    assert_eq!(
        (energy(&results), results.spans().next().unwrap().activity_type()),
        (306.0, "Warm")
    );
    assert!(plan.directives[0].activity::<new::Warm>().is_ok());
    assert!(simulator().update_names(&mut plan));
    assert_eq!(plan, new_plan());
    assert!(!simulator().update_names(&mut plan));
}

#[test]
fn a_file_for_plandev_has_only_present_names() {
    let folder = tempfile::tempdir().unwrap();
    let [before, after] = [old_plan(), new_plan()].map(|plan| {
        let path = folder.path().join("results.json");
        run(&plan).write(ResultsFile::create(&path, Format::Plandev, &plan).unwrap()).unwrap();
        fs::read_to_string(path).unwrap()
    });
    assert_eq!(before, after);
}

#[test]
fn rewriting_a_plan_changes_no_directive() {
    let [before, after] = [old_plan(), new_plan()].map(|plan| run(&plan));
    let (before, after) = (before.check(), after.check());
    assert!(Diff::new(&before, &after).directives.is_empty());
}

#[test]
fn an_argument_under_two_names_is_refused() {
    let mut plan = plan_of(&json!({}), "Warm", &json!({"hold": 1, "length": 2}));
    assert!(!simulator().update_names(&mut plan));
    let error = Simulation::new::<new::Oven>(&plan).err().unwrap().to_string();
    assert!(
        error.contains("arguments.length: given more than once, since `hold` means the same"),
        "{error}"
    );
    assert!(!error.contains("unknown"), "{error}");
}

#[test]
fn options_meet_a_plan_under_either_name() {
    for plan in [old_plan(), new_plan()] {
        for (outer, inner) in [("tank", "fill"), ("supply", "fill"), ("supply", "level")] {
            let (mut set, mut configured) = (RunOptions::default(), RunOptions::default());
            set.settings.push(format!("{outer}.{inner}=50").parse().unwrap());
            configured.simulation =
                SimulationConfig::from_json(&json!({outer: {inner: 50}}).to_string()).unwrap();
            for options in [set, configured] {
                assert_eq!(
                    energy(&run(&simulator().configured(plan.clone(), &options).unwrap())),
                    351.0
                );
            }
        }
    }
}

#[test]
fn an_old_sheet_keeps_its_types_and_its_places() {
    let folder = tempfile::tempdir().unwrap();
    let read = |column: &str, cell: &str| {
        let path = folder.path().join("plan.csv");
        let settings = "plan start,2031-01-01\nplan duration,1h\nconfiguration,tank,\"{\"\"fill\"\":5,\"\"spare\"\":1}\"";
        fs::write(&path, format!("{settings}\ntype,start,{column}\nheat,0s,{cell}\n")).unwrap();
        simulator().read_plan(path, &RunOptions::default())
    };
    // A column `notes` would otherwise be a remark.
    for column in ["length", "Length", "notes"] {
        assert_eq!(energy(&run(&read(column, "100s").unwrap())), 306.0, "{column}");
    }
    let error = read("length", "soon").unwrap_err().to_string();
    assert!(error.contains("C5"), "{error}");
}

#[test]
fn a_sweep_takes_either_name() {
    for plan in [old_plan(), new_plan()] {
        for (kind, hold, level) in
            [("Heat", "length", "tank.fill"), ("Warm", "hold", "supply.level")]
        {
            let spec = json!({"version": 1, "inputs": [
                {"name": "a", "scale": format!("arguments.{hold}"), "directives": [kind], "values": [2]},
                {"name": "b", "shift": format!("configuration.{level}"), "values": [10]},
            ], "metrics": [{"name": "n", "activity": kind, "measure": "count"}]});
            let sweep = Sweep::new::<new::Oven>(&plan, &spec.to_string()).unwrap();
            assert_eq!(energy(&run(&sweep.variant(0).unwrap().0)), 616.0);
        }
    }
    let input = |name| json!({"name": name, "set": format!("arguments.{name}"), "directives": [1], "values": ["1s"]});
    let twice = json!({"version": 1, "inputs": [input("hold"), input("length")]});
    assert!(Sweep::new::<new::Oven>(&new_plan(), &twice.to_string()).is_err());
}

#[test]
fn an_old_state_resumes_in_mid_activity() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    Simulation::new::<old::Oven>(&old_plan())
        .unwrap()
        .until(50.seconds())
        .save(&state)
        .run()
        .unwrap();
    let resume = |plan: &Plan| Simulation::new::<new::Oven>(plan).unwrap().resume(&state).run();
    for plan in [old_plan(), new_plan()] {
        let results = resume(&plan).unwrap();
        assert_eq!((energy(&results), results.spans_of_type("Pulse").len()), (306.0, 2));
    }
    let mut changed = new_plan();
    changed.configuration =
        serde_json::from_str(r#"{"supply": {"level": 6, "spare": 1}}"#).unwrap();
    let error = resume(&changed).err().unwrap().to_string();
    assert!(error.contains("`supply.level` was 5"), "{error}");
}

#[test]
fn a_variant_with_data_is_read_under_its_earlier_name() {
    #[auto_value_mapper]
    enum Command {
        #[value(earlier_names("Turn"))]
        Slew {
            rate: f64,
        },
        Dwell(u32),
    }
    let read = |text| Command::decode(&serde_json::from_str(text).unwrap()).unwrap();
    assert_eq!(
        read(r#"{"kind": "Turn", "Turn": {"rate": 2}, "Dwell": null}"#),
        Command::Slew { rate: 2.0 }
    );
    assert_eq!(read(r#"{"kind": "Dwell", "Turn": null, "Dwell": 3}"#), Command::Dwell(3));
}

#[test]
fn a_leading_underscore_is_kept_and_may_be_left_out() {
    #[configuration(rename_all = "camelCase")]
    struct Config {
        #[parameter]
        _peak_rate: u8,
        #[parameter(default)]
        _gain: u8,
        #[parameter(default)]
        gain: u8,
    }
    for text in [r#"{"_peakRate": 1, "gain": 2}"#, r#"{"peakRate": 1, "gain": 2}"#] {
        let config = Config::from_arguments(&serde_json::from_str(text).unwrap()).unwrap();
        assert_eq!(Value::of(&config).to_string(), r#"{"_peakRate":1,"_gain":0,"gain":2}"#);
    }
}

#[test]
fn an_earlier_name_cannot_be_another_activitys() {
    struct Clash;
    #[mission_model]
    impl Clash {
        fn new(_: &mut Builder) -> Self {
            Self
        }
    }
    #[activity_type(no_effects_on = Clash)]
    struct Mark;
    #[activity_type(no_effects_on = Clash, earlier_names("Mark"))]
    struct Note;
    let error = Simulator::new::<Clash>().unwrap_err().to_string();
    assert!(error.contains("named `Mark`") && error.contains("as an earlier name"), "{error}");
}

#[test]
fn settings_of_one_argument_under_two_names_are_refused() {
    let configured = |settings: [&str; 2]| {
        let mut options = RunOptions::default();
        options.settings = settings.map(|it| it.parse().unwrap()).into();
        simulator().configured(new_plan(), &options)
    };
    assert_eq!(
        configured(["tank.fill=10", "supply.level=50"]).unwrap_err().to_string(),
        "cannot set both tank.fill and supply.level: they are two names of one argument"
    );
    // Under one name the last counts, so that a script can override its own defaults.
    assert_eq!(energy(&run(&configured(["tank.fill=10", "tank.fill=50"]).unwrap())), 351.0);
}
