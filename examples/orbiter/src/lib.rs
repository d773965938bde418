//! A science orbiter at Mars.
//!
//! ```text
//! geometry ── sunlight ──► power ── low battery ──► safe mode
//!    │                       ▲                          │ sheds loads
//!    │ Earth in view         │ loads                    ▼
//!    └────────────────► telecom ◄──── data ◄──── instruments
//! ```
//!
//! Activities only command. What a device really does, what it draws and what it records are
//! derived from its commands and from the state of the spacecraft, so safe mode undoes nothing.

pub mod data;
mod flight_rules;
pub mod geometry;
pub mod instruments;
pub mod propulsion;
pub mod safe_mode;
pub mod telecom;
pub mod thermal;

use merlin_core::activity::Failure;
use merlin_core::prelude::*;
use power::{Power, PowerConfig};

use data::{Data, DataConfig};
use geometry::{Geometry, OrbitConfig};
use instruments::Instruments;
use safe_mode::SafeModeConfig;
use telecom::Telecom;
use thermal::Thermal;

/// What a plan can set about the spacecraft.
#[configuration(rename_all = "camelCase")]
pub struct Config {
    /// The orbit.
    #[parameter(default)]
    pub orbit_config: OrbitConfig,
    /// The array and the battery.
    #[parameter(default)]
    pub power_config: PowerConfig,
    /// The recorder.
    #[parameter(default)]
    pub data_config: DataConfig,
    /// When the spacecraft protects itself.
    #[parameter(default)]
    pub safe_mode_config: SafeModeConfig,
    /// What the computers, wheels and survival heaters always draw.
    #[parameter(default = 450.0, unit = "W", range = 0.0..)]
    pub bus_power: f64,
    /// The propellant on board at the start.
    #[parameter(default = 150.0, unit = "kg", range = 0.0..)]
    pub propellant: f64,
}

/// The whole spacecraft.
#[derive(Debug)]
pub struct Orbiter {
    /// Where the Sun and the Earth are.
    pub geometry: Geometry,
    /// The array and the battery.
    pub power: Power,
    /// The radar and the camera.
    pub instruments: Instruments,
    /// The recorder.
    pub data: Data,
    /// The link to the Earth.
    pub telecom: Telecom,
    /// The control of the spectrometer's temperature.
    pub thermal: Thermal,
    /// What is left in the tank, in kg.
    pub propellant: Accumulator,
    /// Whether all loads but the bus are shed.
    pub safe_mode: Register<bool>,
    /// The flight software's messages.
    pub log: Log,
}

#[mission_model(subsystems(power: Power))]
impl Orbiter {
    fn new(model: &mut Builder, config: &Config) -> Result<Self, Failure> {
        let safe_mode = model.register("safe_mode", false);
        let geometry =
            model.scope("geometry", |model| Geometry::new(model, &config.orbit_config))?;
        let instruments = model.scope("instruments", |model| Instruments::new(model, *safe_mode));
        let telecom = model.scope("telecom", |model| Telecom::new(model, &geometry, *safe_mode));
        let data = model
            .scope("data", |model| Data::new(model, &config.data_config, &instruments, &telecom));
        let thermal =
            model.scope("thermal", |model| Thermal::new(model, geometry.irradiance, *safe_mode))?;

        let others = telecom.power + (thermal.heater_power + config.bus_power);
        let demand = instruments.power + others;
        let power = model.scope("power", |model| {
            Power::connected(model, &config.power_config, geometry.irradiance, demand)
        })?;
        safe_mode::monitor(model, &config.safe_mode_config, &power, *safe_mode)?;

        let propellant = model.accumulator("propulsion/propellant", config.propellant).unit("kg");
        Ok(Self {
            geometry,
            power,
            instruments,
            data,
            telecom,
            thermal,
            propellant,
            safe_mode,
            log: model.log("log"),
        })
    }
}
