//! Fifty instruments, with 700 resources and 150 constraints among them.

use std::array::from_fn;

use merlin_core::prelude::*;

#[auto_value_mapper]
enum Mode {
    Off,
    Warming,
    Observing,
}

pub struct Instrument {
    mode: Register<Mode>,
    loads: [Counter<f64>; 8],
    buffers: [Integral; 5],
}

#[mission_model]
impl Instrument {
    fn new(model: &mut Builder) -> Self {
        let mode = model.register("mode", Mode::Off);
        let loads = from_fn(|index| model.counter(format!("load{index}"), 0.0).unit("W"));
        let buffers = from_fn(|index| {
            let rate = loads[index] - 0.9;
            model.clamped_integral(format!("buffer{index}"), 0.0, rate, 0.0..=1e6).unit("Mbit")
        });
        Self { mode, loads, buffers }
    }
}

/// Warms a channel up, and reads it out.
#[activity_type]
struct Observe {
    #[parameter]
    channel: usize,
    #[parameter(unit = "W")]
    power: f64,
    #[parameter]
    exposure: Duration,
}

#[effect_model]
impl Observe {
    async fn run(&self, instrument: &Instrument) {
        instrument.mode.set(Mode::Warming);
        delay(1.minutes()).await;
        instrument.mode.set(Mode::Observing);
        let readout = Readout { power: self.power / 2.0, channel: (self.channel + 3) % 8 };
        instrument.loads[self.channel].using(self.power, delay(self.exposure)).await;
        call(readout).await;
        instrument.mode.set(Mode::Off);
    }
}

#[activity_type]
struct Readout {
    #[parameter]
    channel: usize,
    #[parameter(unit = "W")]
    power: f64,
}

#[effect_model]
impl Readout {
    async fn run(&self, instrument: &Instrument) -> f64 {
        instrument.loads[self.channel].using(self.power, delay(2.minutes())).await;
        self.power * 120.0
    }
}

/// The buffers together fit the recorder.
#[constraint]
fn storage(instrument: &Instrument, run: &Run) -> Windows {
    let buffers = instrument.buffers.into_iter().map(|buffer| run.real(buffer));
    buffers.reduce(|sum, buffer| sum + buffer).expect("there are buffers").at_most(60_000.0)
}

/// Power is drawn only while observing, and within each channel's limit.
#[constraint]
fn power(instrument: &Instrument, run: &Run) -> impl Verdict {
    let observing = run.discrete(instrument.mode).is(Mode::Observing);
    instrument.loads.map(|load| {
        let load = run.real(load);
        load.at_most(19.99) & load.above(0.0).implies(observing.clone())
    })
}

/// Each observation keeps to its power, reads out once, and leaves time to cool.
#[constraint]
fn observations(instrument: &Instrument, run: &Run) -> impl Verdict {
    let (all, loads) = (run.activities::<Observe>(), instrument.loads.map(|load| run.real(load)));
    let cooling = all.windows().rolling(6.hours()).at_most(4.hours());
    [
        all.each(|one| {
            loads[one.arguments.channel].during(one.interval).at_most(one.arguments.power)
        }),
        all.each_contains(&run.activities::<Readout>(), 1..=1),
        all.never_overlap(&all),
        cooling.violations(run.scope()),
    ]
}

macro_rules! holder {
    ($name:ident of $part:ident: $($field:ident $prefix:literal)*) => {
        pub struct $name {
            $($field: $part),*
        }

        #[mission_model(subsystems($($field: $part as $prefix),*))]
        impl $name {
            fn new(model: &mut Builder) -> Self {
                Self { $($field: model.subsystem(stringify!($field), &())),* }
            }
        }
    };
}

holder!(Deck of Instrument: radar "Radar" camera "Camera" lidar "Lidar" sounder "Sounder" plasma "Plasma");
holder!(Platform of Deck: a "A" b "B" c "C" d "D" e "E" f "F" g "G" h "H" i "I" j "J");
