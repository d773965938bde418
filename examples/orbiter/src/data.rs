//! The recorder: a bin for each kind of data, sent down in order of priority.

use merlin_core::prelude::*;

use crate::instruments::Instruments;
use crate::telecom::Telecom;

/// The kinds of data, most urgent first.
#[auto_value_mapper(rename_all = "snake_case")]
pub enum Channel {
    /// The spacecraft's health.
    Engineering,
    /// Images.
    Camera,
    /// Soundings.
    Radar,
}

/// The recorder's partitions.
#[configuration(rename_all = "camelCase")]
pub struct DataConfig {
    /// The telemetry that is always recorded.
    #[parameter(default = 0.004, unit = "Mbit/s", range = 0.0..)]
    pub engineering_rate: f64,
    /// The room for telemetry.
    #[parameter(default = 2_000.0, unit = "Mbit", range = 0.0..)]
    pub engineering_capacity: f64,
    /// The room for images.
    #[parameter(default = 20_000.0, unit = "Mbit", range = 0.0..)]
    pub camera_capacity: f64,
    /// The room for soundings.
    #[parameter(default = 40_000.0, unit = "Mbit", range = 0.0..)]
    pub radar_capacity: f64,
}

/// The data on board, and where the rest went. All are in Mbit.
#[derive(Debug)]
pub struct Data {
    /// What waits to be sent.
    pub bins: Family<Channel, Bin>,
    /// All that waits.
    pub stored: Real,
    /// All that has reached the Earth.
    pub sent: Integral,
    /// All for which a bin had no room.
    pub lost: Real,
}

impl Data {
    pub(crate) fn new(
        model: &mut Builder,
        config: &DataConfig,
        instruments: &Instruments,
        telecom: &Telecom,
    ) -> Self {
        let mut downlink = Outlet::new(telecom.data_rate);
        let bins = model.family("bins", variants(), |model, channel| {
            let (inflow, capacity) = match channel {
                Channel::Engineering => {
                    (config.engineering_rate.into_real(), config.engineering_capacity)
                }
                // Images arrive a strip at a time.
                Channel::Camera => (Real::constant(0.0), config.camera_capacity),
                Channel::Radar => (instruments.radar_data_rate.into_real(), config.radar_capacity),
            };
            let bin = model.bin("", inflow, capacity, &mut downlink);
            bin.volume.unit("Mbit");
            bin
        });
        let stored = Real::sum(bins.iter().map(|bin| bin.volume));
        let lost = Real::sum(bins.iter().map(|bin| bin.volume.spilled()));
        Self {
            stored: model.record("stored", stored).unit("Mbit"),
            sent: model.integral("sent", 0.0, telecom.data_rate - downlink.unused()).unit("Mbit"),
            lost: model.record("lost", lost).unit("Mbit"),
            bins,
        }
    }
}
