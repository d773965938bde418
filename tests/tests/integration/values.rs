//! Rust values in Aerie's wire forms.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use merlin_core::prelude::*;
use merlin_core::value::{DecodeError, ForeignMapper, Value, ValueMapper};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub(crate) fn read<T: ValueMapper>(json: &str) -> Result<T, DecodeError> {
    T::decode(&serde_json::from_str(json).unwrap())
}

pub(crate) fn refusal<T: ValueMapper + Debug>(json: &str) -> String {
    read::<T>(json).unwrap_err().to_string()
}

#[track_caller]
fn assert_wire<T: ValueMapper + PartialEq + Debug>(value: T, json: &str) {
    assert_eq!(Value::of(&value).to_string(), json);
    assert_eq!(read::<T>(json).unwrap(), value);
}

fn schema<T: ValueMapper>() -> String {
    T::schema().to_value().to_string()
}

#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
enum Mode {
    Off,
    LowRate,
    #[value(rename = "MAX")]
    HighRate,
}

#[auto_value_mapper(rename_all = "camelCase")]
#[derive(Clone, Copy, serde::Serialize)]
struct Reading {
    /// What the gauge
    /// showed.
    #[value(unit = "K")]
    #[serde(rename = "t")]
    wall_temperature: f64,
    r#type: u8,
    #[cfg(any())]
    absent: NoSuchType,
}

#[auto_value_mapper]
struct Watts(#[value(unit = "W")] f64);

#[auto_value_mapper]
struct Pair<A, B>(A, B);

#[auto_value_mapper]
enum Command {
    Stop,
    Hold(Duration),
    Slew { rate: f64 },
    Point(i8, i8),
}

#[auto_value_mapper]
struct Tree {
    children: Vec<Tree>,
}

#[auto_value_mapper]
struct Lookalike {
    value: i32,
    present: bool,
}

#[test]
fn scalars_take_aeries_forms() {
    assert_wire(9_007_199_254_740_993_i64, "9007199254740993");
    assert_wire(u64::MAX, "18446744073709551615");
    assert_wire(u128::MAX, "\"340282366920938463463374607431768211455\"");
    assert_wire(0.5_f32, "0.5");
    assert_wire('é', "\"é\"");
    assert_wire("a\"\n".to_owned(), r#""a\"\n""#);
    assert_wire(PathBuf::from("/a/b"), "\"/a/b\"");
    assert_wire(90.seconds(), "90000000");
    assert_wire(Timestamp::new(1, 5).unwrap(), "\"1970-01-01T00:00:01.000000005Z\"");
    assert_wire((), "{}");
}

#[test]
fn numbers_are_read_by_value_and_never_rounded() {
    assert_eq!(read("1"), Ok(1.0));
    assert_eq!(read("2.0"), Ok(2_u8));
    assert_eq!(refusal::<u8>("300"), "expected a whole number from 0 to 255, found 300");
    for bad in ["1.5", "-1", "\"1\"", "null", "true"] {
        assert!(read::<u8>(bad).is_err(), "{bad}");
    }
    assert!(refusal::<i64>("9007199254740993.0").contains("in plain digits"));
    assert!(read::<f32>("1e300").is_err());
}

#[test]
fn durations_may_be_text() {
    assert_eq!(read("\"1h 30m\""), Ok(90.minutes()));
    assert_eq!(read("\"01:30:00\""), Ok(90.minutes()));
    assert!(read::<Duration>("0.5").is_err());
}

#[test]
fn both_spellings_of_an_optional_are_read() {
    assert_wire(Some(5), "5");
    assert_wire(None::<i32>, "null");
    assert_eq!(read(r#"{"present":true,"value":5}"#), Ok(Some(5)));
    assert_eq!(read(r#"{"present":false,"value":0}"#), Ok(None::<String>));
}

#[test]
fn an_option_is_never_confused_with_its_content() {
    assert_wire(Some(None::<i32>), r#"{"present":true,"value":null}"#);
    assert_wire(Some(Value::Null), r#"{"present":true,"value":null}"#);
    assert_wire(
        Some(Lookalike { value: 1, present: false }),
        r#"{"present":true,"value":{"value":1,"present":false}}"#,
    );
}

#[test]
fn collections_are_series_in_a_fixed_order() {
    assert_wire(VecDeque::from([2, 1]), "[2,1]");
    assert_wire(BTreeSet::from([Mode::LowRate, Mode::Off]), r#"["OFF","LOW_RATE"]"#);
    assert_wire((0..9).collect::<HashSet<_>>(), "[0,1,2,3,4,5,6,7,8]");
    assert_wire(
        HashMap::from([('b', 2), ('a', 1)]),
        r#"[{"key":"a","value":1},{"key":"b","value":2}]"#,
    );
    assert_eq!(refusal::<[f64; 3]>("[1,2]"), "expected 3 items, found 2");
}

#[test]
fn structs_carry_names_units_and_descriptions() {
    let reading = Reading { wall_temperature: 4.0, r#type: 1 };
    assert_wire(reading, r#"{"wallTemperature":4.0,"type":1}"#);
    assert_eq!(serde_json::to_string(&reading).unwrap(), r#"{"t":4.0,"type":1}"#);
    assert_eq!(format!("{reading:?}"), "Reading { wall_temperature: 4.0, type: 1 }");
    assert_eq!(
        schema::<Reading>(),
        r#"{"type":"struct","items":{"wallTemperature":{"type":"real","metadata":{"unit":{"value":"K"},"description":{"value":"What the gauge showed."}}},"type":{"type":"int"}}}"#
    );
}

#[test]
fn newtypes_are_their_content_and_tuples_are_structs() {
    assert_wire(Watts(3.0), "3.0");
    assert_eq!(Watts::schema().unit.as_deref(), Some("W"));
    assert_wire(Pair(1, true), r#"{"0":1,"1":true}"#);
    assert_eq!(read("[1,true]"), Ok(Pair(1, true)));
    assert_eq!(read("[1,true]"), Ok((1, true)));
    assert_eq!(refusal::<(i8, i8)>("[1]"), "expected a list of 2 items, found [1]");
}

#[test]
fn a_plain_enum_is_a_variant() {
    assert_wire(Mode::HighRate, "\"MAX\"");
    assert_eq!(
        refusal::<Mode>("\"lowrate\""),
        "expected one of OFF, LOW_RATE, MAX, found \"lowrate\"; did you mean `LOW_RATE`?"
    );
}

#[test]
fn an_enum_with_data_is_a_tagged_struct() {
    let slew = Command::Slew { rate: 2.0 };
    assert_wire(slew.clone(), r#"{"kind":"Slew","Hold":null,"Slew":{"rate":2.0},"Point":null}"#);
    assert_eq!(read(r#"{"kind":"Slew","Slew":{"rate":2}}"#), Ok(slew));
    assert_eq!(read("\"Stop\""), Ok(Command::Stop));
    assert_eq!(refusal::<Command>("\"Hold\""), "`Hold` is missing");
    assert_ne!(Command::Point(1, 2), Command::Point(1, 3));
}

#[test]
fn a_recursive_type_has_a_finite_schema() {
    assert_wire(
        Tree { children: vec![Tree { children: vec![] }] },
        r#"{"children":[{"children":[]}]}"#,
    );
    assert_eq!(
        schema::<Tree>(),
        r#"{"type":"struct","items":{"children":{"type":"series","items":{"type":"struct","items":{}}}}}"#
    );
}

#[test]
fn every_problem_is_reported_with_its_path() {
    assert_eq!(
        refusal::<Vec<Reading>>(
            r#"[{"wall_temperature":1,"type":1},{"wallTemperature":[],"type":1}]"#
        ),
        "`[0].wallTemperature` is missing\n\
         `[0].wall_temperature` is unknown; did you mean `wallTemperature`?\n\
         `[1].wallTemperature`: expected a number, found []"
    );
}

#[test]
fn a_field_given_twice_is_refused() {
    let twice = Value::Struct(vec![("children".to_owned(), Value::List(vec![])); 2]);
    assert_eq!(Tree::decode(&twice).unwrap_err().to_string(), "`children`: given more than once");
}

struct Address;

impl ForeignMapper for Address {
    type Foreign = Ipv4Addr;
    type Mapped = [u8; 4];

    fn to_mapped(address: &Ipv4Addr) -> [u8; 4] {
        address.octets()
    }

    fn from_mapped(octets: [u8; 4]) -> Result<Ipv4Addr, DecodeError> {
        Ok(octets.into())
    }
}

#[test]
fn foreign_types_are_mapped_within_lists_and_options() {
    #[auto_value_mapper]
    struct Route(#[value(with = Vec<Option<Address>>)] Vec<Option<Ipv4Addr>>);

    assert_wire(Route(vec![Some(Ipv4Addr::new(192, 0, 2, 1)), None]), "[[192,0,2,1],null]");
}

type Awkward = (i128, u128, f32, Option<Option<Option<u8>>>, BTreeMap<String, Vec<Option<f64>>>);

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn values_survive_a_trip_through_json(value: Awkward) {
        prop_assert_eq!(read::<Awkward>(&Value::snapshot(&value).to_string()), Ok(value));
    }
}

/// One of each sort of character that could forge a line or steer a terminal.
pub(crate) const STEERING: &str =
    "\n\r\0\u{1b}\u{7f}\u{85}\u{9b}\u{2028}\u{2029}\u{202e}\u{2066}\u{200f}";

#[track_caller]
pub(crate) fn assert_one_safe_line(shown: &str) {
    assert!(!shown.contains(|letter| STEERING.contains(letter)), "{shown:?}");
}

#[test]
fn no_text_in_a_value_can_steer_a_terminal() {
    for letter in STEERING.chars() {
        let text = format!("é{letter}passed.x");
        let value = Value::Struct(vec![(text.clone(), Value::String(text.clone()))]);
        assert_one_safe_line(&value.to_string());
        assert_eq!(read::<Value>(&value.to_string()).unwrap(), value);
        for error in [
            <()>::decode(&value).unwrap_err(),
            f64::decode(&value).unwrap_err(),
            Duration::decode(&Value::String(text.clone())).unwrap_err(),
            DecodeError::new(&text).in_field(&text),
        ] {
            assert_one_safe_line(&error.to_string());
            assert_one_safe_line(&error.problems()[0].kind.to_string());
        }
    }
}

#[test]
fn numbers_are_read_alike_whatever_features_serde_json_has() {
    for (json, shown) in [
        ("[50.5, 1e3, 2.0, -0, -7]", "[50.5,1000.0,2.0,-0.0,-7]"),
        (
            "[18446744073709551615, 18446744073709551616]",
            "[18446744073709551615,1.8446744073709552e19]",
        ),
        (r#"{"z": 0.1, "a": {"b": 2.5}}"#, r#"{"z":0.1,"a":{"b":2.5}}"#),
    ] {
        assert_eq!(read::<Value>(json).unwrap().to_string(), shown);
    }
    assert!(serde_json::from_str::<Value>("1e999").is_err());
    let deepest = format!("{}0.5{}", "[".repeat(100), "]".repeat(100));
    assert_eq!(read::<Value>(&deepest).unwrap().to_string(), deepest);
}

#[test]
fn a_variants_earlier_name_is_read_in_any_letter_case() {
    #[auto_value_mapper]
    enum Warmth {
        #[value(earlier_names("Hot"))]
        Toasty,
        Cold,
    }
    assert_eq!(read(r#""hot""#), Ok(Warmth::Toasty));
}
