//! The first release wrote these states in the middle of waits, holds and effects of every spelling.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Directive, Plan};
use merlin_runtime::{Results, Simulation};

struct Depot {
    bays: Pool,
    crane: Pool,
    parcels: Queue<String>,
    open: Register<bool>,
    number: Register<f64>,
    label: Register<(String, i64, Option<u64>)>,
}

#[mission_model]
impl Depot {
    fn new(model: &mut Builder) -> Self {
        Self {
            bays: model.pool("bays", 3),
            crane: model.pool("crane", 1),
            parcels: model.queue("parcels"),
            open: model.register("open", false),
            number: model.register("number", 1e21).unrecorded(),
            label: model.register("label", ("\u{e9}\"\n".into(), -1, None)),
        }
    }
}

#[auto_value_mapper]
enum Duty {
    Load,
    Nest,
    Supervise,
    Send,
    Receive,
    Watch,
    Open,
    Spell,
}

#[activity_type]
struct Shift {
    #[parameter]
    duty: Duty,
}

/// Each of these has a spelling of its own kind, or lies where the spelling changes.
const NUMBERS: [f64; 24] = [
    0.0,
    -0.0,
    1.0,
    -12.5,
    0.1,
    1200.0,
    1e15,
    9_999_999_999_999_998.0,
    1e16,
    1.5e16,
    -1.234e300,
    1e-4,
    1e-5,
    1.25e-5,
    1e-6,
    9.5e-7,
    1.0 / 33_554_432.0,
    5e-324,
    f64::MAX,
    f64::MIN_POSITIVE,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
    -f64::NAN,
];

#[effect_model]
impl Shift {
    async fn run(&self, depot: &Depot) -> String {
        let work = || delay(10.seconds());
        match self.duty {
            Duty::Load => depot.bays.using(1, depot.crane.using(1, work())).await,
            Duty::Nest => depot.bays.using(1, depot.bays.using(1, work())).await,
            Duty::Supervise => _ = depot.bays.using(1, call(Shift { duty: Duty::Receive })).await,
            Duty::Send => depot.parcels.push(format!("sent at {}", now())),
            Duty::Receive => return depot.parcels.take().await,
            Duty::Watch => {
                let early = wait_at_most(2.seconds(), depot.open).await;
                let late = wait_at_most(1.minutes(), depot.open).await;
                let draw = call_task(async |_: &Depot| random::bits()).await;
                return format!("{early} {late} {draw}");
            }
            Duty::Open => depot.open.set(true),
            Duty::Spell => {
                for number in NUMBERS {
                    depot.number.set(number);
                }
                let text = "\"\\/\u{0}\u{8}\t\n\u{b}\u{c}\r\u{1f}\u{7f}\u{e9}\u{2028}\u{1f680}";
                depot.label.set((text.into(), i64::MIN, Some(u64::MAX)));
                delay(1.minutes()).await;
            }
        }
        String::new()
    }
}

fn simulation() -> Simulation {
    use Duty::{Load, Nest, Open, Receive, Send, Spell, Supervise, Watch};
    let shifts = [
        (0, Nest),
        (0, Watch),
        (0, Spell),
        (1, Supervise),
        (2, Receive),
        (2, Load),
        (3, Load),
        (4, Load),
        (12, Send),
        (13, Send),
        (14, Send),
        (14, Send),
        (30, Open),
        (31, Receive),
    ];
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 2.minutes());
    for (id, (second, duty)) in (1..).zip(shifts) {
        let mut directive = Directive::new(id, "Shift", second.seconds());
        directive.arguments = Value::of(&Shift { duty });
        plan.directives.push(directive);
    }
    Simulation::new::<Depot>(&plan).unwrap()
}

/// The start, end and result of each activity that ends at `from` or later.
fn endings(results: &Results, from: Duration) -> Vec<(Duration, Duration, String)> {
    let mut endings = Vec::new();
    for span in results.spans() {
        let end = span.end().expect("every shift ends");
        if end >= from {
            endings.push((span.start(), end, Value::of(span.attributes().unwrap()).to_string()));
        }
    }
    endings.sort();
    endings
}

const SAVES: [i64; 2] = [5, 15];

fn fixture(second: i64) -> String {
    format!("{}/fixtures/state-v1-waits-{second}s.json", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn states_saved_in_the_middle_of_waits_and_holds_resume() {
    let whole = simulation().run().unwrap();
    for second in SAVES {
        let rest = simulation().resume(fixture(second)).run().unwrap();
        assert_eq!(endings(&rest, second.seconds()), endings(&whole, second.seconds()));
        assert!(rest.notes().is_empty(), "{:?}", rest.notes());
    }
}

#[test]
fn what_version_1_held_is_still_written_in_the_same_way() {
    // All but the answers, which a state may keep shorter, and what version 2 has added.
    let skeleton = |path: &std::path::Path| {
        let mut file: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        for link in file["state"]["history"].as_array_mut().unwrap() {
            link.as_array_mut().unwrap().pop();
        }
        for task in file["state"]["tasks"].as_array_mut().unwrap() {
            task["returned"].take();
        }
        for cell in file["state"]["cells"].as_object_mut().unwrap().values_mut() {
            if cell["since"].is_null() {
                cell["initial"].take();
            }
        }
        file["state"]["past"].take();
        file["state"]["values"].take();
        file["state"]["files"].take();
        file["version"].take();
        file["checksum"].take();
        file
    };
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state");
    for second in SAVES {
        simulation().until(second.seconds()).save(&state).run().unwrap();
        assert_eq!(skeleton(&state), skeleton(fixture(second).as_ref()));
    }
}

#[test]
fn a_huge_file_that_is_no_state_is_refused_unread() {
    // The file is sparse, and far too large to read into memory.
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 40).unwrap();
    let error = simulation().resume(file.path()).run().unwrap_err().to_string();
    assert!(error.ends_with("it is damaged, or not a saved state"), "{error}");
}
