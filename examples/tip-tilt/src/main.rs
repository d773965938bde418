//! A fast steering mirror holds a star still against wind shake.
//!
//! ```text
//! wind -> optics -> camera -> controller -> mirror      The mirror moves at 1 kHz.
//!           ^                                 |         The camera and controller run at 100 Hz.
//!           +---------------------------------+
//! ```
//!
//! It prints the image motion with and without the loop. Give it a `.csv` path to export the logs.

use std::error::Error;
use std::f64::consts::TAU;

use merlin_actors::clients::{Average, Generator, Integrator, Sum, Wave};
use merlin_actors::{
    ClientError, Network, Outcome, Read, Signal, Step, Update, Write, actorscript,
};
use merlin_core::time::TimeUnits;

/// Tip and tilt on the sky, in milliarcseconds.
type Angles = [f64; 2];

#[derive(Signal)]
#[signal(data = Angles)]
struct Shake;

#[derive(Signal)]
#[signal(data = Angles)]
struct Residual;

#[derive(Signal)]
#[signal(data = Angles)]
struct Centroid;

#[derive(Signal)]
#[signal(data = Angles)]
struct Command;

#[derive(Signal)]
#[signal(data = Angles)]
struct Tilt;

/// A damped spring on each axis, which pulls the mirror towards its command.
#[derive(Default)]
struct Mirror {
    command: Angles,
    tilt: Angles,
    rate: Angles,
}

impl Mirror {
    /// In radians per second.
    const RESONANCE: f64 = TAU * 60.0;
    const DAMPING: f64 = 0.7;
    const STROKE: f64 = 2000.0;
}

impl Update for Mirror {
    type Inputs = (Command,);
    type Outputs = (Tilt,);

    fn update(&mut self, step: Step) -> Result<(), ClientError> {
        let seconds = step.length().as_secs_f64();
        for ((tilt, rate), command) in self.tilt.iter_mut().zip(&mut self.rate).zip(self.command) {
            let pull = Self::RESONANCE * (command - *tilt) - 2.0 * Self::DAMPING * *rate;
            *rate += Self::RESONANCE * pull * seconds;
            *tilt += *rate * seconds;
            if tilt.abs() > Self::STROKE {
                return Err("the mirror hit its end stop".into());
            }
        }
        Ok(())
    }
}

impl Read<Command> for Mirror {
    fn read(&mut self, command: &Angles) {
        self.command = *command;
    }
}

impl Write<Tilt> for Mirror {
    fn write(&self) -> &Angles {
        &self.tilt
    }
}

/// Observes for ten seconds with this loop gain.
fn observe(gain: f64) -> Result<(Outcome, [f64; 2]), Box<dyn Error>> {
    let wind = Generator::new([
        Wave::sine(300.0, 0.4, 0.0) + Wave::sine(40.0, 2.0, 0.3) + Wave::noise(2.0, 1),
        Wave::sine(200.0, 0.7, 0.5) + Wave::ramp(0.0, 20.0) + Wave::noise(2.0, 1),
    ]);
    let optics = Sum::<(Shake, Tilt), _>::new([1.0, -1.0]);
    let (camera, controller, mirror) = (Average::new(), Integrator::new(gain), Mirror::default());

    let mut network = Network::new(1.milliseconds());
    actorscript! { network;
        1: wind[Shake]$shake -> optics[Residual]$residual -> camera;
        // A frame is ready only once its exposure is over, which is the delay that the loop needs.
        10: camera[Centroid]! -> controller[Command]$;
        1: controller[Command] -> mirror[Tilt] -> optics;
    }
    let outcome = network.check()?.run_for(10.seconds()).wait()?;
    let motion = [rms(outcome[shake].samples()), rms(outcome[residual].samples())];
    Ok((outcome, motion))
}

fn rms(samples: &[Angles]) -> f64 {
    (samples.as_flattened().iter().map(|angle| angle * angle).sum::<f64>() / samples.len() as f64)
        .sqrt()
}

fn main() -> Result<(), Box<dyn Error>> {
    let (outcome, [open, closed]) = observe(0.5)?;
    println!("image motion: {open:.1} mas without the loop, {closed:.1} mas with it");
    if let Some(path) = std::env::args_os().nth(1) {
        outcome.export(path)?;
    }
    Ok(())
}

#[test]
fn the_loop_removes_nine_tenths_of_the_shake() {
    let (_, [open, closed]) = observe(0.5).unwrap();
    assert!(closed < open / 10.0, "{closed} of {open}");
}

#[test]
fn too_much_gain_drives_the_mirror_to_its_stop() {
    let error = observe(5.0).unwrap_err().to_string();
    assert!(error.starts_with("actor `mirror` failed") && error.ends_with("end stop"), "{error}");
}
