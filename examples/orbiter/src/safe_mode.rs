//! Fault protection: when the battery runs low, the spacecraft sheds its loads until it recovers.

use merlin_core::prelude::*;
use power::Power;

use crate::Orbiter;

/// When safe mode begins and ends.
#[configuration(rename_all = "camelCase")]
pub struct SafeModeConfig {
    /// It begins when the state of charge falls below this.
    #[parameter(default = 35.0, unit = "%", range = 0.0..=100.0)]
    pub trigger: f64,
    /// What happens then.
    #[parameter(default)]
    pub response: SafeMode,
}

pub(crate) fn monitor(
    model: &mut Builder,
    config: &SafeModeConfig,
    power: &Power,
    safe_mode: Discrete<bool>,
) -> Result<(), String> {
    let SafeModeConfig { trigger, response } = config.clone();
    if response.recovery < trigger {
        return Err(format!(
            "safe mode would end at {}%, below the {trigger}% at which it begins",
            response.recovery
        ));
    }
    let is_low = power.state_of_charge.below(trigger) & !safe_mode;
    model.whenever("fault protection", is_low, async move || call(response.clone()).await);
    Ok(())
}

/// Turns off the instruments and the transmitter until the ground has looked and the battery has recovered.
#[activity_type(subsystem = "spacecraft")]
pub struct SafeMode {
    /// The least time that the ground takes to answer.
    #[parameter(default = 6.hours())]
    pub hold: Duration,
    /// The state of charge at which work can go on.
    #[parameter(default = 90.0, unit = "%", range = 0.0..=100.0)]
    pub recovery: f64,
}

#[effect_model]
impl SafeMode {
    async fn run(&self, orbiter: &Orbiter) {
        let charge = orbiter.power.state_of_charge;
        orbiter
            .log
            .error(format_args!("entering safe mode with the battery at {:.1}%", charge.get()));
        orbiter.safe_mode.set(true);
        delay(self.hold).await;
        wait_until(charge.at_least(self.recovery)).await;
        orbiter.safe_mode.set(false);
        orbiter.log.info("leaving safe mode");
    }
}
