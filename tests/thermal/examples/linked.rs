//! Prints the activities that reach a mission from another crate, for a check under LTO.

extern crate modeling as merlin_core;

use merlin_test_thermal::{Heater, HeaterConfig};
use modeling::prelude::*;
use modeling::protocol::{MerlinPlugin, ModelError};

struct Mission {
    heater: Heater,
}

#[mission_model(subsystems(heater: Heater))]
impl Mission {
    fn new(model: &mut Builder, config: &HeaterConfig) -> Self {
        Self { heater: model.subsystem("heater", config) }
    }
}

fn main() -> Result<(), ModelError> {
    for activity in Mission::model_types()?[0].directive_types() {
        println!("{}", activity.name());
    }
    Ok(())
}
