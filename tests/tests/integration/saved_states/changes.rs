//! What may and may not change between a save and its resumption.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Error, Results, Simulation};
use tempfile::TempDir;

/// Stands for a new build of the model.
#[derive(Clone, Copy, PartialEq)]
enum Build {
    Original,
    DrawsMore,
    WaitsLonger,
    GainsResource,
    LosesResource,
}

thread_local! {
    static BUILD: Cell<Build> = const { Cell::new(Build::Original) };
}

#[configuration]
struct Settings {
    #[parameter(default = 10.0)]
    supply: f64,
}

struct Station {
    load: Counter<f64>,
    charge: Integral,
    antenna: Pool,
}

#[mission_model]
impl Station {
    fn new(model: &mut Builder, settings: &Settings) -> Self {
        let load = model.counter("load", 0.0);
        let charge = model.clamped_integral("charge", 0.0, settings.supply - load, 0.0..=1e5);
        let noise = model.register("noise", 0.0);
        model.every("jitter", 1.minutes(), async move || noise.set(random::uniform(0.0..1.0)));
        model.register("limit", f64::INFINITY).unrecorded();
        if BUILD.get() != Build::LosesResource {
            model.register("spare", settings.supply);
        }
        if BUILD.get() == Build::GainsResource {
            model.integral("uptime", 100.0, Real::constant(1.0));
        }
        Self { load, charge, antenna: model.pool("antenna", 1) }
    }
}

#[activity_type]
struct Transmit {
    #[parameter(default = 1.hours())]
    length: Duration,
}

#[effect_model]
impl Transmit {
    async fn run(&self, station: &Station) -> f64 {
        let (before, length) = (station.charge.get(), self.length);
        let watts = if BUILD.get() == Build::DrawsMore { 5.0 } else { 4.0 };
        let extra = if BUILD.get() == Build::WaitsLonger { 1.seconds() } else { Duration::ZERO };
        let send = async move |station: &Station| {
            station.antenna.using(1, station.load.using(watts, delay(length + extra))).await
        };
        call_task(send).await;
        station.charge.get() - before
    }
}

#[constraint]
fn never_flat(station: &Station, run: &Run) -> Windows {
    run.real(station.charge).at_least(0.0)
}

#[constraint]
fn rests(_: &Station, run: &Run) -> Windows {
    run.activities::<Transmit>().windows().rolling(3.hours()).at_most(170.minutes())
}

fn plan() -> Plan {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 4.hours());
    plan.directives = [(1, 10), (2, 20), (3, 150)]
        .map(|(id, minute): (i64, i64)| Directive::new(id, "Transmit", minute.minutes()))
        .into();
    plan
}

fn save(plan: &Plan, until: Duration) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.json");
    Simulation::new::<Station>(plan).unwrap().seed(7).until(until).save(&path).run().unwrap();
    (folder, path)
}

fn resume(plan: &Plan, state: &Path) -> Result<Results, Error> {
    Simulation::new::<Station>(plan).unwrap().resume(state).run()
}

fn refusal(build: Build, edit: impl FnOnce(&mut Plan)) -> String {
    let (_folder, state) = save(&plan(), 30.minutes());
    let mut plan = plan();
    edit(&mut plan);
    BUILD.set(build);
    let error = resume(&plan, &state).unwrap_err();
    BUILD.set(Build::Original);
    assert!(matches!(error, Error::State(_)), "{error}");
    error.to_string()
}

fn assert_finishes_as_unbroken(state: &Path) {
    let legs = [
        Simulation::new::<Station>(&plan()).unwrap().seed(7).until(30.minutes()).run().unwrap(),
        resume(&plan(), state).unwrap(),
    ];
    super::assert_same(
        Simulation::new::<Station>(&plan()).unwrap().seed(7).run().unwrap(),
        &legs,
        super::ROUNDING,
    );
    let first = legs[1].spans().next().unwrap();
    assert_eq!(
        (first.directive(), first.start(), first.end()),
        (Some(1), 10.minutes(), Some(70.minutes()))
    );
    assert_eq!(first.attributes().map(Value::of), Some(Value::Real(6.0 * 3600.0)));
}

#[test]
fn locks_integrals_closures_and_random_streams_go_on() {
    let (_folder, state) = save(&plan(), 30.minutes());
    assert_finishes_as_unbroken(&state);
}

#[test]
fn a_state_of_version_1_opens() {
    let fixture = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/state-v1.json"));
    assert_finishes_as_unbroken(fixture);
}

#[test]
fn a_state_does_not_grow_with_the_time_simulated() {
    let mut plan = plan();
    plan.duration = 10.days();
    let size = |until| {
        let (_folder, path) = save(&plan, until);
        fs::metadata(path).unwrap().len()
    };
    assert!(size(10.days()) < size(5.hours()) + 50);
}

#[test]
fn a_new_resource_starts_at_its_initial_value_and_is_reported() {
    let (_folder, state) = save(&plan(), 30.minutes());
    BUILD.set(Build::GainsResource);
    let results = resume(&plan(), &state).unwrap();
    BUILD.set(Build::Original);
    assert!(
        results.notes().iter().any(|note| note.starts_with("`uptime` is not in the saved state"))
    );
    assert_eq!(results.profile("uptime").unwrap().at(31.minutes()), Some(Value::Real(160.0)));
}

#[test]
fn changed_code_is_named() {
    let effect = refusal(Build::DrawsMore, |_| ());
    assert!(effect.contains("directive 1: Transmit no longer does what it did: it still has an effect on `load`, but with other values"), "{effect}");
    let delay = refusal(Build::WaitsLonger, |_| ());
    assert!(
        delay.contains(
            "now delays for 01:00:01.000000 where the saved run's delays for 01:00:00.000000"
        ),
        "{delay}"
    );
}

#[test]
fn state_with_no_owner_is_named() {
    assert!(refusal(Build::LosesResource, |_| ()).contains("no longer has `spare`"));
}

#[test]
fn an_edit_before_the_save_is_named() {
    let refused = |edit: fn(&mut Plan)| refusal(Build::Original, edit);
    assert!(refused(|plan| plan.directives[0].offset = 11.minutes()).contains("directive 1 "));
    assert!(refused(|plan| plan.directives[0].offset = 40.minutes()).contains("directive 1 "));
    assert!(refused(|plan| plan.directives[2].offset = 29.minutes()).contains("directive 3 "));
    assert!(refused(|plan| drop(plan.directives.remove(1))).contains("directive 2 "));
    assert!(
        refused(|plan| plan.directives[1].arguments = Value::of(&Transmit { length: 1.seconds() }))
            .contains("directive 2 ")
    );
    assert!(
        refused(|plan| plan.configuration = Value::of(&Settings { supply: 9.0 }))
            .contains("`supply`")
    );
    assert!(refused(|plan| plan.duration = 20.minutes()).contains("would end"));
}

#[test]
fn an_edit_from_the_save_on_is_followed() {
    let (_folder, state) = save(&plan(), 30.minutes());
    let mut edited = plan();
    edited.directives[2].offset = 30.minutes();
    let ends: Vec<_> =
        resume(&edited, &state).unwrap().spans().map(|span| span.end().unwrap()).collect();
    assert_eq!(ends, [70, 130, 190].map(TimeUnits::minutes as fn(i64) -> _));
}

#[test]
fn a_damaged_file_is_refused() {
    let (_folder, state) = save(&plan(), 30.minutes());
    let text = fs::read_to_string(&state).unwrap();
    for (damaged, cause) in [
        (text[..text.len() / 2].to_owned(), "damaged"),
        (text.replace("4.0", "5.0"), "checksum"),
        (text.replace(r#""version":2"#, r#""version":3"#), "version 3"),
        ("{}".into(), "not a saved state"),
    ] {
        fs::write(&state, damaged).unwrap();
        let error = resume(&plan(), &state).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("state.json"), "{error}");
    }
}

fn next_plan(start: &str) -> Plan {
    Plan::new(start.parse().unwrap(), 1.hours())
}

#[test]
fn the_next_plan_cannot_skip_what_the_last_had_left() {
    let (_folder, state) = save(&plan(), 30.minutes());
    let skipping = resume(&next_plan("2031-03-04T04:00:00Z"), &state).unwrap_err().to_string();
    assert!(skipping.contains("would skip directive 3"), "{skipping}");
    let late = resume(&next_plan("2031-03-04T02:30:00Z"), &state).unwrap();
    assert!(
        matches!(late.notes(), [gap] if gap.starts_with("no plan covers")),
        "{:?}",
        late.notes()
    );
}

#[test]
fn a_plan_cannot_be_resumed_from_its_own_end() {
    let (_folder, state) = save(&plan(), 4.hours());
    let error = resume(&plan(), &state).unwrap_err().to_string();
    assert!(error.contains("nothing is left to simulate"), "{error}");
}

#[test]
fn a_reused_id_is_another_directive() {
    let plans = (0..3).map(|hour: i64| {
        let mut plan = next_plan(&format!("2031-03-04T0{hour}:00:00Z"));
        let mut transmit = Directive::new(1, "Transmit", 30.minutes());
        transmit.arguments = Value::of(&Transmit { length: 150.minutes() });
        plan.directives.push(transmit);
        plan.duration = if hour == 2 { 9.hours() } else { 1.hours() };
        plan
    });
    // Each plan is also cut before its directive starts.
    let legs: Vec<_> =
        plans.flat_map(|plan| [(plan.clone(), Some(10.minutes())), (plan, None)]).collect();
    let results = super::chain::<Station>(&legs).pop().unwrap();
    let ends: Vec<_> = results.spans().map(|span| span.end()).collect();
    assert_eq!(ends, [180, 330, 480].map(|minute: i64| Some(minute.minutes())));
}

#[test]
fn a_configuration_that_cannot_take_effect_is_reported() {
    let (_folder, state) = save(&plan(), 4.hours());
    let mut next = next_plan("2031-03-04T04:00:00Z");
    assert!(resume(&next, &state).unwrap().notes().is_empty());
    next.configuration = Value::of(&Settings { supply: 9.0 });
    let results = resume(&next, &state).unwrap();
    assert!(
        matches!(results.notes(), [changed, note] if changed.contains("`supply` was 10.0") && note.starts_with("`spare` now has another initial state"))
    );
}
