//! The data recorder of Aerie's modeling tutorial, which integrates one rate in four ways.

use merlin_core::prelude::*;

#[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
enum MagMode {
    Off,
    LowRate,
    HighRate,
}

fn mag_rate(mode: MagMode) -> f64 {
    [0.0, 500.0, 5000.0][mode as usize] // kbit/s
}

/// What a plan can set.
#[configuration(rename_all = "camelCase")]
pub struct Config {
    #[parameter(default = 250.0, rename = "ssrMaxCapacity")]
    capacity: f64, // Gbit
    #[parameter(default = 60)]
    integration_sample_interval: i64, // seconds
    #[parameter(default = MagMode::Off)]
    starting_mag_mode: MagMode,
}

/// The recorder, and the magnetometer that feeds it.
#[derive(Debug)]
pub struct Recorder {
    mode: Register<MagMode>,
    rate: Counter<f64>,   // Mbit/s
    volume: Counter<f64>, // Gbit
}

#[mission_model]
impl Recorder {
    fn new(model: &mut Builder, config: &Config) -> Self {
        let mode = model.register("MagDataMode", config.starting_mag_mode);
        model.record("MagDataRate", mode.map(mag_rate));
        let rate = model.counter("RecordingRate", mag_rate(mode.get()) / 1e3);
        model.clamped_integral("SSR_Volume_Polynomial", 0.0, rate / 1e3, 0.0..=config.capacity);

        let sampled = model.counter("SSR_Volume_Sampled", 0.0);
        let interval = config.integration_sample_interval.seconds();
        model.every("sample", interval, async move || sampled.add(gigabits(rate.get(), interval)));

        let upon_change = model.counter("SSR_Volume_UponRateChange", 0.0);
        let last = model.register("last rate", (rate.get(), Duration::ZERO)).unrecorded();
        model.on_effect("rate change", rate, async move || {
            upon_change.add(gigabits(last.get().0, now() - last.get().1));
            last.set((rate.get(), now()));
        });
        Self { mode, rate, volume: model.counter("SSR_Volume_Simple", 0.0) }
    }
}

fn gigabits(rate: f64, duration: Duration) -> f64 {
    rate * duration.as_secs_f64() / 1e3
}

#[activity_type]
struct CollectData {
    #[parameter(default = 10.0, range = ..=100.0)]
    rate: f64, // Mbit/s
    #[parameter(default = 1.hours())]
    duration: Duration,
}

#[effect_model]
impl CollectData {
    async fn run(&self, recorder: &Recorder) {
        recorder.rate.using(self.rate, delay(self.duration)).await;
        recorder.volume.add(gigabits(self.rate, self.duration));
    }
}

#[activity_type]
struct ChangeMagMode {
    #[parameter(default = MagMode::LowRate)]
    mode: MagMode,
}

#[effect_model]
impl ChangeMagMode {
    fn run(&self, recorder: &Recorder) {
        recorder.rate.add((mag_rate(self.mode) - mag_rate(recorder.mode.get())) / 1e3);
        recorder.mode.set(self.mode);
    }
}
