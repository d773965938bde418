//! The public handle on a mission, its options, and plans in the model's own types.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{
    Anchor, Directive, FieldPath, PathStep, Plan, Severity, SimulationConfig, Tag,
};
use merlin_runtime::{Error, Format, Progress, ResultsFile, RunOptions, Simulation, Simulator};
use proptest::prelude::*;
use serde_json::json;

use crate::support::probe_plans::{seeded, value};
use crate::support::station::{Job, Station, Work, any_plan, plan_of, work};

#[auto_value_mapper]
struct Panel {
    area: f64,
    dust: f64,
}

#[configuration]
struct Power {
    #[parameter(default = 100.0)]
    capacity: f64,
    #[parameter(default = f64::INFINITY)]
    limit: f64,
    #[parameter(default = Panel { area: 2.0, dust: 0.0 })]
    panel: Panel,
}

#[configuration]
struct Config {
    #[parameter(default)]
    power: Power,
    #[parameter(default, range = 0..10)]
    channels: Vec<i32>,
}

struct Bus;

#[mission_model]
impl Bus {
    fn new(model: &mut Builder, config: &Config) -> Self {
        let Power { capacity, panel: Panel { area, dust }, .. } = config.power;
        model.register("power", (capacity, area, dust));
        Self
    }
}

#[activity_type]
struct Measure;

#[effect_model]
impl Measure {
    fn run(&self, _: &Bus) -> Panel {
        Panel { area: 2.0, dust: f64::NAN }
    }
}

#[test]
fn a_configuration_file_and_a_setting_change_only_the_fields_that_they_give() {
    let mut plan = Plan::default();
    let (mut from_file, mut from_flag) = (RunOptions::default(), RunOptions::default());
    from_file.simulation =
        SimulationConfig::from_json(r#"{"power": {"panel": {"dust": 0.5}}}"#).unwrap();
    from_flag.settings.push("power.panel.dust=0.5".parse().unwrap());
    for (given, capacity) in [(json!({}), 100.0), (json!({"power": {"capacity": 40}}), 40.0)] {
        plan.configuration = value(given);
        for options in [&from_file, &from_flag] {
            let simulation =
                Simulator::new::<Bus>().unwrap().simulation(plan.clone(), options).unwrap();
            let results = simulation.run().unwrap();
            assert_eq!(results.value("power", Duration::ZERO), Ok((capacity, 2.0, 0.5)));
            // The infinite default must not have been copied into the plan.
            results.plan().write_json(Vec::new()).unwrap();
        }
    }
}

#[test]
fn a_problem_has_a_severity_and_a_structured_path() {
    let mut plan = Plan::default();
    plan.configuration = value(json!({"channels": [1, 20]}));
    plan.directives.push(Directive::new(4, "Nap", 1.hours()));
    let simulator = Simulator::new::<Bus>().unwrap();
    let problems = simulator.validate(plan, &RunOptions::default()).unwrap().problems;
    let found: Vec<_> =
        problems.iter().map(|it| (it.severity, it.directive, &it.fields[..])).collect();
    let field = |name: &str| PathStep::Field(name.into());
    let channel = FieldPath(vec![field("simulation_arguments"), field("channels")]);
    assert_eq!(
        found,
        [(Severity::Error, Some(4), &["type".into()][..]), (Severity::Warning, None, &[channel])]
    );

    let problems =
        simulator.effective_arguments(None, &value(json!({"channels": [1, "x"]}))).unwrap_err();
    assert_eq!(problems[0].fields[0].0[1..], [field("channels"), PathStep::Item(1)]);
}

#[test]
fn results_can_be_checked_on_another_thread() {
    let plan = plan_of([work(1, 1, Job::Heat, 4)]);
    let results = Simulation::new::<Station>(&plan).unwrap().run().unwrap();
    let here = results.check().to_string();
    assert!(here.contains("reserve: 1 violation"), "{here}");
    assert_eq!(*results.plan(), plan);
    assert_eq!(std::thread::spawn(move || results.check().to_string()).join().unwrap(), here);
}

#[test]
fn a_file_or_a_report_for_another_plan_is_refused() {
    let (plan, other) = (plan_of([work(1, 1, Job::Burn, 1)]), plan_of([work(1, 1, Job::Burn, 2)]));
    let simulation = || Simulation::new::<Station>(&plan).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file =
        ResultsFile::create(folder.path().join("run.json"), Format::Plandev, &other).unwrap();
    assert!(
        simulation()
            .write(file)
            .unwrap_err()
            .to_string()
            .contains("not the plan that was simulated")
    );
    assert!(simulation().run().unwrap().check().write_report(&other, Vec::new()).is_err());
}

#[test]
fn a_run_tells_of_its_progress_and_can_be_canceled() {
    let (mut options, shares) = (RunOptions::default(), Arc::new(Mutex::new(Vec::new())));
    let (cancel, told) = (options.cancel.clone(), shares.clone());
    options.simulation.duration = Some(1.hours());
    options.progress = Some(Arc::new(move |progress| {
        let Progress::Time { share, .. } = progress else { panic!("{progress:?} is not a time") };
        told.lock().unwrap().push(share);
        cancel.store(share > 0.1, Ordering::Relaxed);
    }));
    let simulation =
        || Simulator::new::<Station>().unwrap().simulation(plan_of([]), &options).unwrap();
    let results = simulation().run_partial().unwrap();
    assert!(!results.is_complete() && results.fault().is_none() && !results.check().passed());
    assert!((6.minutes()..7.minutes()).contains(results.window().end()));
    assert!(shares.lock().unwrap().is_sorted());
    assert!(matches!(simulation().run(), Err(Error::Canceled)));
}

#[test]
fn a_plan_is_edited_in_the_models_types() {
    let mut plan = plan_of([work(7, 1, Job::Burn, 1)]);
    let burn = Work { job: Job::Burn, level: 2 };
    assert_eq!(plan.add(2.seconds(), burn.clone()).anchored(Anchor::EndOf(7)).id(), 8);
    plan.directives.insert(0, work(20, 1, Job::Heat, 1));
    assert_eq!(plan.add(3.seconds(), burn).id(), 21);

    plan.directive_mut(8).unwrap().edit(|work: &mut Work| work.level = 4).unwrap();
    assert_eq!(plan.directive(8).unwrap().activity(), Ok(Work { job: Job::Burn, level: 4 }));
    assert_eq!(plan.directive(8).unwrap().arguments.get("level"), Some(&Value::Int(4)));
    assert!(Directive::new(1, "Nap", Duration::ZERO).activity::<Work>().is_err());
    assert_eq!(plan.remove(20).map(|removed| removed.id), Some(20));
    assert_eq!(plan.directives.iter().map(|each| each.id).collect::<Vec<_>>(), [7, 8, 21]);
}

#[test]
fn a_fault_names_the_field_that_is_not_finite() {
    let mut plan = Plan::default();
    plan.add(Duration::ZERO, Measure);
    let error = Simulation::new::<Bus>(&plan).unwrap().run().unwrap_err().to_string();
    assert!(error.contains("in `dust` of the computed attributes, NaN is not"), "{error}");
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn results_in_memory_write_the_files_that_a_run_does(mut plan in any_plan(), label in "[a-zé ]{1,5}") {
        plan.directives[0].metadata = value(json!({ &label: [-7, 0.1, null, true, u64::MAX] }));
        plan.directives[0].tags.push(Tag { name: label, color: Some("#2a9d8f".into()) });
        plan.directives.iter_mut().for_each(|directive| directive.enabled = true);
        let simulation = || Simulation::new::<Station>(&plan).unwrap();
        let results = simulation().run_partial().unwrap();
        prop_assert_eq!(results.plan(), &plan);
        for name in ["run.json", "run.plandev.json", "run.dataset.json", "run.csv"] {
            let [streamed, kept] = [(); 2].map(|()| tempfile::tempdir().unwrap());
            let file = |folder: &Path| ResultsFile::create(folder.join(name), Format::of(name), &plan).unwrap();
            prop_assert_eq!(simulation().write(file(streamed.path())).is_ok(), results.is_complete());
            results.write(file(kept.path())).unwrap();
            prop_assert_eq!(lines_by_file(streamed.path()), lines_by_file(kept.path()));
        }
    }
}

/// The lines are sorted, since a table may interleave its resources in any way.
fn lines_by_file(folder: &Path) -> BTreeMap<OsString, Vec<String>> {
    let files = std::fs::read_dir(folder).unwrap().map(|file| {
        let file = file.unwrap();
        let mut lines: Vec<_> =
            std::fs::read_to_string(file.path()).unwrap().lines().map(String::from).collect();
        lines.sort();
        (file.file_name(), lines)
    });
    files.collect()
}
