//! Defaults, nesting and validation of activities and configurations.

mod internal_fields;
mod non_finite;

use merlin_core::activity::{ActivityType, DeclaredDuration};
use merlin_core::parameters::Parameters;
use merlin_core::prelude::*;
use merlin_core::value::{Value, ValueMapper};
use merlin_runtime::plan::Plan;

use crate::values::{read, refusal};

struct Bench;

#[mission_model]
impl Bench {
    fn new(_: &mut Builder, _: &Rig) -> Result<Self, String> {
        Ok(Self)
    }
}

/// Warms the bus.
///
/// Needs power.
#[activity_type("Warm", subsystem = "thermal", rename_all = "camelCase", duration = self.hold_time)]
struct WarmUp {
    #[parameter(rename = "type")]
    kind: String,
    #[parameter(default = 30.minutes(), range = 1.seconds()..)]
    hold_time: Duration,
    #[parameter(default = 40.0, unit = "W", range = 0.0..=100.0)]
    power: f64,
    #[parameter(default, range = 1..4)]
    zones: Vec<u8>,
    attempt: u32,
}

#[validations]
#[effect_model]
impl WarmUp {
    async fn run(&self, _: &Bench) {
        delay(self.hold_time).await;
    }

    #[validation("too much energy", subjects(hold_time, power))]
    fn gentle(&self) -> bool {
        self.power * self.hold_time.as_secs_f64() < 1e5
    }

    #[validation(subjects(kind))]
    fn known(&self) -> Result<(), String> {
        assert!(!self.kind.is_empty(), "no kind");
        if self.kind == "bus" { Ok(()) } else { Err(format!("there is no {}", self.kind)) }
    }
}

#[activity_type(max_duration = 5.seconds())]
struct Blink;

#[effect_model]
impl Blink {
    fn run(&self, _: &Bench) {}
}

#[configuration]
struct Heater {
    #[parameter(default = 10, range = ..=50)]
    watts: u32,
    #[parameter(default = "spare")]
    label: String,
}

#[configuration]
struct Rig {
    #[parameter(default)]
    left: Heater,
    #[parameter(default = Heater { watts: 20, label: "right".into() })]
    right: Heater,
    #[parameter(default)]
    more: Vec<Heater>,
}

#[configuration(default)]
struct Template {
    #[parameter]
    first: i32,
    #[parameter]
    second: i32,
}

impl Default for Template {
    fn default() -> Self {
        Self { first: 1, second: 2 }
    }
}

fn notices(arguments: &impl Parameters) -> Vec<String> {
    arguments.validate().iter().map(ToString::to_string).collect()
}

fn warm() -> WarmUp {
    WarmUp::with_defaults("bus".into())
}

#[test]
fn defaults_fill_what_is_left_out() {
    assert_eq!(read(r#"{"type":"bus","power":1}"#), Ok(WarmUp { power: 1.0, ..warm() }));
    assert_eq!(read(r#"{"second":5}"#), Ok(Template { first: 1, second: 5 }));
    assert_eq!(read("{}"), Ok(Blink));
}

#[test]
fn null_does_not_select_the_default() {
    assert_eq!(
        refusal::<WarmUp>(r#"{"power":null,"attempt":1}"#),
        "`type` is missing\n`power`: expected a number, found null\n`attempt`: plans cannot set this field, since the model does not mark it `#[parameter]`"
    );
}

#[test]
fn a_nested_configuration_keeps_the_rest_of_its_fields_default() {
    let rig: Rig = read(r#"{"left":{"watts":1},"right":{"watts":2},"more":[{}]}"#).unwrap();
    assert_eq!(rig.left, Heater { watts: 1, label: "spare".into() });
    assert_eq!(rig.right, Heater { watts: 2, label: "right".into() });
    assert_eq!(rig.more, [Heater::default()]);
}

#[test]
fn parameters_are_described_in_order() {
    let parameters = WarmUp::parameters();
    let names: Vec<_> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    assert_eq!(names, ["type", "holdTime", "power", "zones"]);
    assert_eq!(parameters[0].default, None);
    assert_eq!(parameters[2].default, Some(Value::Real(40.0)));
    assert_eq!(parameters[2].schema.unit.as_deref(), Some("W"));
    assert_eq!(parameters[2].range.as_deref(), Some("from 0 to 100"));
    assert_eq!(Template::parameters()[1].default, Some(Value::Int(2)));
}

#[test]
fn activities_are_named_and_declare_their_duration() {
    assert_eq!((WarmUp::NAME, Blink::NAME), ("Warm", "Blink"));
    assert_eq!(WarmUp::DESCRIPTION, Some("Warms the bus.\n\nNeeds power."));
    assert_eq!(WarmUp::SUBSYSTEM, Some("thermal"));
    assert_eq!(warm().declared_duration(), DeclaredDuration::Exactly(30.minutes()));
    assert_eq!(Blink.declared_duration(), DeclaredDuration::AtMost(5.seconds()));
}

#[test]
fn other_fields_stay_out_of_results_but_survive_a_snapshot() {
    let retry = WarmUp { attempt: 3, ..warm() };
    assert_eq!(Value::of(&retry), Value::of(&warm()));
    assert_eq!(WarmUp::decode(&Value::snapshot(&retry)), Ok(retry));
}

#[test]
fn ranges_come_first_and_then_methods_in_order() {
    assert!(warm().validate().is_empty());
    assert_eq!(
        notices(&WarmUp { kind: "boom".into(), power: 140.0, zones: vec![1, 4], ..warm() }),
        [
            "`power`: must be from 0 to 100, but is 140",
            "`zones`: must be at least 1 and below 4, but is 4",
            "`holdTime`, `power`: too much energy",
            "`type`: there is no boom",
        ]
    );
}

#[test]
fn a_panicking_validation_becomes_a_notice() {
    assert_eq!(
        notices(&WarmUp::with_defaults(String::new())),
        ["`type`: the validation `known` panicked: no kind"]
    );
}

#[test]
fn nested_validations_name_the_whole_path() {
    let rig: Rig = read(r#"{"left":{"watts":51},"more":[{},{"watts":60}]}"#).unwrap();
    assert_eq!(
        notices(&rig),
        [
            "`left.watts`: must be at most 50, but is 51",
            "`more[1].watts`: must be at most 50, but is 60"
        ]
    );
}

#[activity_type(no_effects_on = Bench, duration = self.length)]
struct Rest {
    #[parameter]
    length: Duration,
}

#[test]
fn a_negative_declared_duration_fails_validation() {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 1.hours());
    plan.add(Duration::ZERO, Rest { length: Duration::ZERO });
    plan.add(Duration::ZERO, Rest { length: -10.minutes() });
    let problems = merlin_runtime::validate::<Bench>(&plan).unwrap();
    let about_directives = problems.iter().filter(|problem| problem.directive.is_some());
    assert_eq!(
        Vec::from_iter(about_directives.map(ToString::to_string)),
        ["directive 2: arguments: they give the activity a negative duration, -00:10:00.000000"]
    );
}
