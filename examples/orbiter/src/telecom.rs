//! The link to the Earth.

use merlin_core::prelude::*;

use crate::Orbiter;
use crate::geometry::Geometry;

const TRANSMITTER_WATTS: f64 = 180.0;

/// The transmitter, and what gets through.
#[derive(Clone, Copy, Debug)]
pub struct Telecom {
    /// Whether the transmitter has power.
    pub transmitting: Discrete<bool>,
    /// The most that the link can carry at the present distance, in Mbit/s.
    pub supported_rate: Discrete<f64>,
    /// What the link carries, in Mbit/s. The recorder pauses while Mars is in the way.
    pub data_rate: Discrete<f64>,
    /// What the transmitter draws, in W.
    pub power: Discrete<f64>,
    commanded_rate: Counter<f64>,
    antenna: Pool,
}

impl Telecom {
    pub(crate) fn new(model: &mut Builder, geometry: &Geometry, safe_mode: Discrete<bool>) -> Self {
        let antenna = model.pool("antenna/free", 1).unrecorded();
        let commanded_rate = model.counter("commanded_rate", 0.0).unrecorded();
        let transmitting = model.record("transmitting", Discrete::when(antenna.is(0) & !safe_mode));
        // The signal weakens with the square of the distance.
        let supported_rate = geometry.earth_distance.classify(4.0, [(1.35, 2.0), (1.9, 1.0)]);
        let supported_rate = model.record("supported_rate", supported_rate).unit("Mbit/s");
        let data_rate = Discrete::choose(
            transmitting & geometry.earth_in_view,
            commanded_rate.min(supported_rate),
            0.0,
        );
        let data_rate = model.record("data_rate", data_rate).unit("Mbit/s");
        let power = Discrete::choose(transmitting, TRANSMITTER_WATTS, 0.0);
        Self { transmitting, supported_rate, data_rate, power, commanded_rate, antenna }
    }
}

/// Waits for the antenna, and plays the recorder back to a ground station.
#[activity_type(subsystem = "telecom", rename_all = "camelCase")]
pub struct Downlink {
    /// The rate to send at, if the distance allows it.
    #[parameter(default = 1000.0, unit = "kbit/s", range = 0.0..=4000.0)]
    pub bit_rate: f64,
    /// The length of the pass.
    #[parameter(default = 4.hours())]
    pub duration: Duration,
}

/// What a [`Downlink`] achieved.
#[auto_value_mapper]
pub struct PassReport {
    /// The data that reached the Earth.
    #[value(unit = "Mbit")]
    pub sent: f64,
}

#[effect_model]
impl Downlink {
    async fn run(&self, orbiter: &Orbiter) -> Result<PassReport, String> {
        if self.bit_rate < 0.0 {
            return Err(format!("cannot send at {} kbit/s", self.bit_rate));
        }
        let (telecom, sent) = (orbiter.telecom, orbiter.data.sent);
        let pass = async {
            let before = sent.get();
            let sending = telecom.commanded_rate.using(self.bit_rate / 1e3, delay(self.duration));
            // The ground must acquire the signal afresh after safe mode, so the pass is over.
            until(orbiter.safe_mode, sending).await;
            PassReport { sent: sent.get() - before }
        };
        Ok(telecom.antenna.using(1, pass).await)
    }
}
