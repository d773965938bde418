//! Fields that are not parameters, which a saved state keeps and a plan cannot set.

use std::collections::BTreeMap;

use merlin_core::prelude::*;
use merlin_core::protocol::MerlinPlugin;
use merlin_core::value::{DecodeError, Encoder, Schema, Value, ValueMapper};
use serde_json::json;

#[configuration]
struct Radio {
    #[parameter(default = 1)]
    channel: u8,
    attempt: u32,
}

/// Its mapper is written by hand, and knows nothing of plans or snapshots.
#[derive(Clone, Debug, Default, PartialEq)]
struct Wrapped(Radio);

impl ValueMapper for Wrapped {
    fn schema() -> Schema {
        Radio::schema()
    }

    fn encode(&self, out: &mut dyn Encoder) {
        self.0.encode(out);
    }

    fn decode(value: &Value) -> Result<Self, DecodeError> {
        Radio::decode(value).map(Self)
    }
}

#[auto_value_mapper]
enum Link {
    Direct(Radio),
}

#[configuration]
struct Config {
    #[parameter(default)]
    wrapped: Wrapped,
    #[parameter(default)]
    named: BTreeMap<String, (u8, Option<Box<Radio>>)>,
    #[parameter(default)]
    links: Vec<Link>,
    boots: u32,
}

struct Relay;

#[mission_model]
impl Relay {
    fn new(_: &mut Builder, _: &Config) -> Self {
        Self
    }
}

#[test]
fn a_plan_cannot_set_them_at_any_depth_and_a_snapshot_can() {
    let radio = json!({"#attempt": 5});
    let models = Relay::model_types().unwrap();
    let input = models[0].configuration();
    for (arguments, path) in [
        (json!({"#boots": 5}), "#boots"),
        (json!({"wrapped": radio}), "wrapped.#attempt"),
        (json!({"named": [{"key": "a", "value": [1, radio]}]}), "named[0].value.1.#attempt"),
        (json!({"links": [{"kind": "Direct", "Direct": radio}]}), "links[0].Direct.#attempt"),
    ] {
        let arguments: Value = serde_json::from_value(arguments).unwrap();
        let refusal = input.instantiate(&arguments).err().expect(path).to_string();
        assert!(refusal.starts_with(&format!("`{path}`: plans cannot set this")), "{refusal}");

        let snapshot = Value::snapshot(&*input.restore(&arguments).unwrap());
        let field = path.rsplit('.').next().unwrap();
        assert!(snapshot.to_string().contains(&format!("\"{field}\":5")), "{snapshot}");
    }
}
