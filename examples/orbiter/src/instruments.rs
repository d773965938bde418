//! A sounding radar, which works best by night, and a camera, which works by day.

use merlin_core::prelude::*;

use crate::Orbiter;
use crate::data::Channel;
use crate::geometry::Shadow;

const CAMERA_WATTS: f64 = 120.0;
const CAMERA_WARM_UP: Duration = Duration::from_micros(300_000_000);

/// What the radar is doing.
#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RadarMode {
    /// Nothing.
    Off,
    /// A coarse survey.
    LowRes,
    /// Mapping.
    MedRes,
    /// Sounding in full detail.
    HiRes,
}

impl RadarMode {
    /// What it draws in W, and what it produces in Mbit/s.
    fn power_and_data_rate(self) -> (f64, f64) {
        match self {
            Self::Off => (0.0, 0.0),
            Self::LowRes => (60.0, 0.05),
            Self::MedRes => (110.0, 0.2),
            Self::HiRes => (200.0, 0.6),
        }
    }
}

/// The science payload.
#[derive(Clone, Copy, Debug)]
pub struct Instruments {
    /// What the radar is doing: what it was told, except in safe mode.
    pub radar_mode: Discrete<RadarMode>,
    /// What the radar produces, in Mbit/s.
    pub radar_data_rate: Discrete<f64>,
    /// Whether the camera has power.
    pub camera_on: Discrete<bool>,
    /// How many images have been taken.
    pub images: Counter<u32>,
    /// The images in the camera's own memory, in Mbit.
    pub buffer: Counter<f64>,
    /// What both draw, in W.
    pub power: Discrete<f64>,
    radar_command: Register<RadarMode>,
    camera: Pool,
}

impl Instruments {
    pub(crate) fn new(model: &mut Builder, safe_mode: Discrete<bool>) -> Self {
        let radar_command = model.register("radar/command", RadarMode::Off).unrecorded();
        let radar_mode =
            model.record("radar/mode", Discrete::choose(safe_mode, RadarMode::Off, radar_command));
        let radar_data_rate = radar_mode.map(|mode| mode.power_and_data_rate().1);
        let radar_data_rate = model.record("radar/data_rate", radar_data_rate).unit("Mbit/s");

        let camera = model.pool("camera/free", 1).unrecorded();
        let camera_on = model.record("camera/on", Discrete::when(camera.is(0) & !safe_mode));
        let images = model.counter("camera/images", 0);
        let buffer = model.counter("camera/buffer", 0.0).unit("Mbit");

        let power = (radar_mode, camera_on).map(|(radar, camera_on)| {
            radar.power_and_data_rate().0 + if camera_on { CAMERA_WATTS } else { 0.0 }
        });
        Self {
            radar_mode,
            radar_data_rate,
            camera_on,
            images,
            buffer,
            power,
            radar_command,
            camera,
        }
    }
}

/// Puts the radar in a mode, and leaves it there.
#[activity_type(subsystem = "instruments")]
pub struct ChangeRadarDataMode {
    /// The new mode.
    #[parameter(default = RadarMode::LowRes)]
    pub mode: RadarMode,
}

#[effect_model]
impl ChangeRadarDataMode {
    fn run(&self, orbiter: &Orbiter) {
        orbiter.instruments.radar_command.set(self.mode);
    }
}

/// Runs the radar for a while, or until safe mode begins, and turns it off.
#[activity_type(subsystem = "instruments", duration = self.duration)]
pub struct RadarSounding {
    /// The mode to sound in.
    #[parameter(default = RadarMode::HiRes)]
    pub mode: RadarMode,
    /// How long to sound.
    #[parameter(default = 20.minutes())]
    pub duration: Duration,
}

#[effect_model]
impl RadarSounding {
    async fn run(&self, orbiter: &Orbiter) {
        orbiter.instruments.radar_command.set(self.mode);
        until(orbiter.safe_mode, delay(self.duration)).await;
        orbiter.instruments.radar_command.set(RadarMode::Off);
    }
}

/// Takes one image, if the camera is on.
#[activity_type(subsystem = "instruments", duration = self.exposure)]
pub struct TakeImage {
    /// The size of the image once it is compressed.
    #[parameter(default = 80.0, unit = "Mbit", range = 0.0..)]
    pub size: f64,
    /// How long the camera scans.
    #[parameter(default = 20.seconds())]
    pub exposure: Duration,
}

#[effect_model]
impl TakeImage {
    /// Says whether the image was taken.
    async fn run(&self, orbiter: &Orbiter) -> bool {
        delay(self.exposure).await;
        let is_taken = orbiter.instruments.camera_on.get();
        if is_taken {
            orbiter.instruments.images.add(1);
            orbiter.instruments.buffer.add(self.size);
        } else {
            orbiter.log.warning("an image was lost, because the camera was off");
        }
        is_taken
    }
}

/// Waits for the camera, warms it up, takes images along the ground track, and moves them to the recorder.
#[activity_type(subsystem = "instruments")]
pub struct ImageStrip {
    /// How many images to take.
    #[parameter(default = 10, range = 1..=50)]
    pub images: u32,
    /// The pause before each.
    #[parameter(default = 100.seconds())]
    pub pause: Duration,
}

/// What an [`ImageStrip`] achieved.
#[auto_value_mapper]
pub struct StripReport {
    /// How many images were taken.
    pub taken: u32,
}

#[effect_model]
impl ImageStrip {
    async fn run(&self, orbiter: &Orbiter) -> StripReport {
        let strip = async {
            delay(CAMERA_WARM_UP).await;
            let mut taken = 0;
            for _ in 0..self.images {
                delay(self.pause).await;
                taken += u32::from(call(TakeImage::default()).await);
            }
            let buffered = orbiter.instruments.buffer.get();
            orbiter.instruments.buffer.subtract(buffered);
            orbiter.data.bins[Channel::Camera].volume.add(buffered);
            StripReport { taken }
        };
        orbiter.instruments.camera.using(1, strip).await
    }
}

/// Follows the orbit: sounds in each eclipse, and images the day side that comes after it.
#[activity_type(subsystem = "instruments")]
pub struct Survey {
    /// For how many orbits.
    #[parameter(default = 12, range = 1..=100)]
    pub orbits: u32,
    /// The radar's part in each orbit.
    #[parameter(default)]
    pub sounding: RadarSounding,
    /// The camera's part in each orbit.
    #[parameter(default)]
    pub strip: ImageStrip,
}

#[effect_model]
impl Survey {
    async fn run(&self, orbiter: &Orbiter) {
        let shadow = orbiter.geometry.shadow;
        for _ in 0..self.orbits {
            wait_until(shadow.is(Shadow::Full)).await;
            call(self.sounding.clone()).await;
            wait_until(shadow.is(Shadow::None)).await;
            // The ground below is still dark when the spacecraft sees the Sun.
            delay(20.minutes()).await;
            call(self.strip.clone()).await;
        }
    }
}
