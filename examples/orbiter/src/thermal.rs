//! An infrared spectrometer, whose detector a control loop holds at its working temperature.
//!
//! ```text
//! setpoint ──► compare ──► controller ──► driver ──► detector ◄── sunlight
//!               ▲   └──► settling           │           │
//!               │                           └► battery  │
//!               └───────────────────────────────────────┘
//! ```
//!
//! The loop runs only during an observation. In between, the detector drifts with its radiator.

use merlin_actors::clients::{Deadband, Pid, Sum};
use merlin_actors::{
    Actor, CheckError, ClientError, Installed, Network, Output, Read, Signal, Step, Update, Write,
    actorscript,
};
use merlin_core::prelude::*;

use crate::Orbiter;
use crate::data::Channel;

const STEP: Duration = Duration::from_micros(1_000_000);
/// The detector's working temperature, in K.
const WORKING_TEMPERATURE: f64 = 200.0;
/// The radiator's temperature in the dark in K, and its rise for each W/m² of sunlight.
const RADIATOR: (f64, f64) = (150.0, 0.02);
/// From the detector to the radiator, in W/K.
const CONDUCTANCE: f64 = 0.5;
/// The detector's, in J/K.
const HEAT_CAPACITY: f64 = 400.0;

#[derive(Signal)]
struct Setpoint;
#[derive(Signal)]
struct Sunlight;
#[derive(Signal)]
struct Temperature;
#[derive(Signal)]
struct Miss;
#[derive(Signal)]
struct Heat;
#[derive(Signal)]
#[signal(data = bool)]
struct Settled;

/// A mass that is heated, and tied to a radiator.
#[auto_value_mapper]
struct Detector {
    temperature: f64,
    heat: f64,
    sunlight: f64,
    /// The time up to which the temperature has been worked out.
    until: Duration,
}

impl Detector {
    fn relax(&mut self, heat: f64, time: Duration) {
        let steady = RADIATOR.0 + RADIATOR.1 * self.sunlight + heat / CONDUCTANCE;
        let decay = (-time.as_secs_f64() * CONDUCTANCE / HEAT_CAPACITY).exp();
        self.temperature = steady + (self.temperature - steady) * decay;
    }
}

impl Update for Detector {
    type Inputs = (Heat, Sunlight);
    type Outputs = (Temperature,);

    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        // It cooled while the loop was stopped, taken to be under the present sunlight.
        if step.time() > self.until {
            self.relax(0.0, step.time() - self.until);
        }
        self.relax(self.heat, step.length());
        self.until = step.time() + step.length();
        Ok(())
    }
}

impl Read<Heat> for Detector {
    fn read(&mut self, heat: &f64) {
        self.heat = *heat;
    }
}

impl Read<Sunlight> for Detector {
    fn read(&mut self, sunlight: &f64) {
        self.sunlight = *sunlight;
    }
}

impl Write<Temperature> for Detector {
    fn write(&self) -> &f64 {
        &self.temperature
    }
}

/// Says whether the temperature has been within a tenth of a kelvin for a minute.
#[auto_value_mapper]
#[derive(Default)]
struct Settling {
    miss: f64,
    steady_for: Duration,
    is_settled: bool,
}

impl Update for Settling {
    type Inputs = (Miss,);
    type Outputs = (Settled,);

    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        let is_close = self.miss.abs() <= 0.1;
        self.steady_for = if is_close { self.steady_for + step.length() } else { Duration::ZERO };
        self.is_settled = self.steady_for >= 1.minutes();
        Ok(())
    }
}

impl Read<Miss> for Settling {
    fn read(&mut self, miss: &f64) {
        self.miss = *miss;
    }
}

impl Write<Settled> for Settling {
    fn write(&self) -> &bool {
        &self.is_settled
    }
}

/// The spectrometer's temperature control.
#[derive(Clone, Copy, Debug)]
pub struct Thermal {
    /// What the heater draws, in W.
    pub heater_power: Discrete<f64>,
    /// The detector's temperature when it was last measured, in K.
    pub temperature: Discrete<f64>,
    /// Whether the detector is fit to observe.
    pub settled: Discrete<bool>,
    control: Installed,
    controller: Actor<Pid<Miss, Heat>, 5>,
    settling: Actor<Settling>,
    spectrometer: Pool,
}

impl Thermal {
    pub(crate) fn new(
        model: &mut Builder,
        irradiance: Real,
        safe_mode: Discrete<bool>,
    ) -> Result<Self, CheckError> {
        let mut network = Network::persistent(STEP);
        let sunlight: Output<Sunlight> = network.sense("sunlight", move || irradiance.get());
        let setpoint: Output<Setpoint> = network
            .sense("setpoint", move || if safe_mode.get() { 0.0 } else { WORKING_TEMPERATURE });
        let compare = Sum::<(Setpoint, Temperature), _>::new([1.0, -1.0]);
        let controller = Pid::new(8.0, 0.04, 0.0).limits(0.0..=0.0);
        let (driver, telemetry) = (Deadband::new(0.25), Deadband::new(0.05));
        let settling = Settling::default();
        let detector =
            Detector { temperature: RADIATOR.0, heat: 0.0, sunlight: 0.0, until: Duration::ZERO };
        actorscript! { network;
            1: {setpoint} -> compare[Miss] -> settling;
            5: compare[Miss] -> controller[Heat] -> driver;
            1: driver[Heat] -> detector[Temperature]! -> compare;
            1: {sunlight} -> detector;
            10: detector[Temperature] -> telemetry;
        }
        let temperature =
            network.publish(model, "temperature", telemetry.output(Temperature), RADIATOR.0);
        let heat = network.publish(model, "driver", driver.output(Heat), 0.0).unrecorded();
        let steady = network.publish(model, "steady", settling.output(Settled), false).unrecorded();
        let control = network.install(model, "control")?;

        let is_on = Discrete::when(control.running() & !safe_mode);
        Ok(Self {
            heater_power: model
                .record("heater_power", Discrete::choose(is_on, heat, 0.0))
                .unit("W"),
            temperature: temperature.unit("K"),
            settled: model.record("settled", Discrete::choose(is_on, steady, false)),
            control,
            controller,
            settling,
            spectrometer: model.pool("spectrometer/free", 1).unrecorded(),
        })
    }
}

/// Warms the spectrometer's detector, waits until it has settled, and takes a spectrum.
#[activity_type(subsystem = "instruments")]
pub struct TakeSpectrum {
    /// The most that the heater may draw. It takes 25 W to hold the temperature in the dark.
    #[parameter(default = 60.0, unit = "W", range = 0.0..=100.0)]
    pub heater_limit: f64,
    /// How long to wait for the detector before giving up.
    #[parameter(default = 1.hours())]
    pub patience: Duration,
    /// How long to integrate.
    #[parameter(default = 10.minutes())]
    pub exposure: Duration,
    /// The size of the spectrum, which is stored with the images.
    #[parameter(default = 40.0, unit = "Mbit", range = 0.0..)]
    pub size: f64,
}

#[effect_model]
impl TakeSpectrum {
    /// Says whether the detector settled and stayed so, which a spectrum needs.
    async fn run(&self, orbiter: &Orbiter) -> bool {
        let Thermal { control, controller, settling, settled, spectrometer, .. } = orbiter.thermal;
        let observe = async {
            let limit = self.heater_limit;
            control.retune(controller, move |controller| controller.max = Some(limit));
            control.retune(settling, |settling| *settling = Settling::default());
            control.start();
            // Until the loop has stepped, its outputs are those of the last observation.
            delay(STEP).await;
            let is_taken = wait_at_most(self.patience, settled).await
                && !wait_at_most(self.exposure, !settled).await;
            control.stop();
            is_taken
        };
        let is_taken = spectrometer.using(1, observe).await;
        if is_taken {
            orbiter.data.bins[Channel::Camera].volume.add(self.size);
        } else {
            orbiter.log.warning("a spectrum was lost, because the detector was not steady");
        }
        is_taken
    }
}
