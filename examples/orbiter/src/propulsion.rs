//! The thrusters.

use merlin_core::prelude::*;

use crate::Orbiter;

const VALVE_WATTS: f64 = 40.0;

/// Fires thrusters to slow the reaction wheels. What that takes varies by about a tenth.
#[activity_type(subsystem = "propulsion", duration = self.duration)]
pub struct Desaturate {
    /// The propellant that it usually takes.
    #[parameter(default = 0.03, unit = "kg", range = 0.0..=1.0)]
    pub propellant: f64,
    /// How long it takes.
    #[parameter(default = 10.minutes())]
    pub duration: Duration,
}

#[effect_model]
impl Desaturate {
    async fn run(&self, orbiter: &Orbiter) -> Result<(), String> {
        let (needed, left) =
            (self.propellant * random::normal(0.0, 0.1).exp(), orbiter.propellant.get());
        if needed > left {
            return Err(format!(
                "it takes {needed:.3} kg of propellant, but only {left:.3} kg is left"
            ));
        }
        let burn = orbiter.propellant.subtract_over(needed, self.duration);
        orbiter.power.draw.using(VALVE_WATTS, burn).await;
        Ok(())
    }
}
