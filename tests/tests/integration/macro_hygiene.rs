//! Unusual but valid code that the macros must take.
#![deny(warnings, clippy::pedantic)]

use std::collections::BTreeMap;
use std::fmt;

use merlin_core::activity::ActivityType;
use merlin_core::parameters::Parameters;
use merlin_core::prelude::*;
use merlin_core::protocol::MerlinPlugin;
use merlin_core::value::{Value, ValueMapper};

use crate::values::read;

#[expect(dead_code, non_camel_case_types, unused_macros, reason = "names are only taken away")]
#[no_implicit_prelude]
mod shadowed {
    struct Option;
    struct Result;
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    struct Vec;
    struct Box;
    struct String;
    struct Default;
    struct Clone;
    struct Value;
    struct Future;
    struct bool;
    struct str;
    mod core {}
    mod std {}
    macro_rules! vec {
        () => {};
    }

    pub(super) struct Mission;

    #[::merlin_core::mission_model]
    impl Mission {
        fn new(_: &mut ::merlin_core::Builder) -> Self {
            Self
        }
    }

    #[::merlin_core::auto_value_mapper]
    enum Plain {
        Some,
        None,
    }

    #[::merlin_core::auto_value_mapper]
    enum Data {
        Ok(Plain),
        Err { value: u8, out: u8 },
    }

    #[::merlin_core::activity_type(max_duration = ::merlin_core::time::Duration::ZERO)]
    struct Act {
        #[parameter(default = 1, range = 0..2)]
        fields: u8,
        #[parameter]
        data: Data,
        notices: u8,
    }

    #[::merlin_core::validations]
    #[::merlin_core::effect_model]
    impl Act {
        fn run(&self, _: &Mission) {}

        #[::merlin_core::validation("odd", subjects(fields))]
        fn even(&self) -> ::core::primitive::bool {
            self.fields.is_multiple_of(2)
        }
    }
}

#[test]
fn prelude_names_may_be_shadowed() {
    assert_eq!(shadowed::Mission::model_types().unwrap()[0].directive_types()[0].name(), "Act");
}

#[auto_value_mapper]
struct Table<K, V = f64, const N: usize = 2>
where
    K: Ord,
{
    rows: BTreeMap<K, [V; N]>,
}

#[auto_value_mapper]
enum Nest<T> {
    Leaf(T),
    Branch(Vec<Self>),
}

#[test]
fn values_may_be_generic() {
    let table: Table<u8> = read(r#"[{"key":1,"value":[2,3]}]"#).map(|rows| Table { rows }).unwrap();
    assert_eq!(Table::decode(&Value::of(&table)), Ok(table));
    let nest = Nest::Branch(vec![Nest::Leaf('a')]);
    assert_eq!(Nest::decode(&Value::of(&nest)), Ok(nest));
}

struct Tank<const LITRES: u32>;

#[mission_model("Big")]
impl<const LITRES: u32> Tank<LITRES> {
    fn new(_: &mut Builder) -> Self {
        Self
    }
}

macro_rules! activity {
    ($name:ident, $model:ty, $type:ty, $default:expr) => {
        #[activity_type]
        struct $name {
            #[parameter(default = $default)]
            label: $type,
        }

        #[effect_model]
        impl $name {
            async fn run(&self, _: $model) -> $type {
                self.label.clone()
            }
        }
    };
}

activity!(Fill, &Tank<9>, String, "full");

#[test]
fn models_may_be_generic_and_activities_written_by_macros() {
    let model = Tank::<9>::model_types().unwrap().remove(0);
    assert_eq!((model.name(), model.directive_types()[0].name()), ("Big", Fill::NAME));
    assert!(Tank::<1>::model_types().unwrap()[0].directive_types().is_empty());
    assert_eq!(Fill::default().label, "full");
}

#[configuration]
#[cfg_attr(test, derive(Debug))]
struct Gated {
    #[cfg(any())]
    #[parameter]
    absent: NoSuchType,
    #[cfg_attr(test, parameter(default = 2))]
    present: u8,
}

#[validations]
impl Gated {
    #[cfg(any())]
    #[validation("never compiled", subjects(absent))]
    fn absent(&self) -> bool {
        self.absent
    }
}

#[test]
fn cfg_applies_before_the_macros_do() {
    assert_eq!(Value::of(&Gated::default()).to_string(), r#"{"present":2}"#);
    assert!(Gated::default().validate().is_empty());
}

#[auto_value_mapper(skip_derive(Debug))]
#[derive(Eq, Hash, serde::Deserialize)]
struct Secret(u8);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("hidden")
    }
}

#[test]
fn traits_may_be_derived_or_written_by_hand() {
    assert_eq!(serde_json::from_str::<Secret>("1").unwrap(), read("1").unwrap());
    assert_eq!(format!("{:?}", Secret(1)), "hidden");
}

#[auto_value_mapper]
struct Folder(Vec<Entry>);

#[auto_value_mapper]
enum Entry {
    File(Opaque),
    Folder(Folder),
}

#[auto_value_mapper(skip_derive(Debug, PartialEq))]
struct Opaque(u8);

#[test]
fn types_may_contain_each_other_and_fields_that_lack_traits() {
    let folder = |byte| Folder(vec![Entry::Folder(Folder(vec![Entry::File(Opaque(byte))]))]);
    assert_eq!(folder(1), folder(1));
    assert_ne!(folder(1), folder(2));
    assert_eq!(format!("{:?}", folder(1)), "Folder([Folder(Folder([File(Int(1))]))])");
}
