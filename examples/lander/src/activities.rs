//! What a plan can ask of the lander.

use merlin_core::prelude::*;

use crate::Lander;

const CAMERA_WATTS: f64 = 12.0;
const MEGABITS_PER_FRAME: f64 = 12.0;
const ARM_WATTS: f64 = 70.0;
const SEISMOMETER_WATTS: f64 = 6.0;

/// Takes pictures with the camera on the arm.
#[activity_type]
struct Image {
    /// What it looks at.
    #[parameter]
    target: String,
    #[parameter(default = 4, range = 1..=100)]
    frames: u32,
}

#[effect_model]
impl Image {
    async fn run(&self, lander: &Lander) {
        let exposures = async {
            for _ in 0..self.frames {
                delay(1.minutes()).await;
                lander.stored.add(MEGABITS_PER_FRAME);
            }
        };
        lander.arm.using(1, lander.load.using(CAMERA_WATTS, exposures)).await;
    }
}

/// Digs a trench with the arm.
#[activity_type]
pub(crate) struct Dig {
    #[parameter(default = 2.hours())]
    duration: Duration,
}

#[effect_model]
impl Dig {
    async fn run(&self, lander: &Lander) {
        lander.arm.using(1, lander.load.using(ARM_WATTS, delay(self.duration))).await;
    }
}

/// Records the shaking of the ground.
#[activity_type]
pub(crate) struct Listen {
    #[parameter]
    duration: Duration,
    #[parameter(default = 0.01, unit = "Mbit/s", range = 0.0..=0.1)]
    rate: f64,
}

#[effect_model]
impl Listen {
    async fn run(&self, lander: &Lander) {
        let recording = lander.data_rate.using(self.rate, delay(self.duration));
        lander.load.using(SEISMOMETER_WATTS, recording).await;
    }
}
