//! A mission that reads files in each way, for tests of the command line.

use std::path::PathBuf;
use std::process::ExitCode;

use merlin_core::activity::Failure;
use merlin_core::prelude::*;
use merlin_core::time::parse_timestamp;

struct Relay {
    sent: Counter<f64>,
}

#[configuration]
struct Config {
    #[parameter(default = "sun.csv".into())]
    sun: PathBuf,
    /// Dates at which to ping, one to a line. The model reads it by itself.
    #[parameter(default = None)]
    pings: Option<PathBuf>,
}

#[mission_model]
impl Relay {
    fn new(model: &mut Builder, config: &Config) -> Result<Self, Failure> {
        let sun = model.csv_series::<f64>(&config.sun)?.lines("sun", |power| *power);
        model.integral("charge", 0.0, sun);
        let sent = model.counter("sent", 0.0);
        if let Some(path) = &config.pings {
            let text = std::fs::read_to_string(path)?;
            let pings = text.lines().map(parse_timestamp).collect::<Result<Vec<_>, _>>()?;
            let starts = model.counter("starts", 0);
            model.background("pinger", async move || {
                let start = date();
                starts.add(1);
                for ping in pings.iter().filter(|ping| **ping >= start) {
                    delay_until(*ping).await;
                    call(Ping).await;
                }
            });
        }
        Ok(Self { sent })
    }
}

#[activity_type]
struct Ping;

#[effect_model]
impl Ping {
    async fn run(&self, relay: &Relay) {
        delay(30.minutes()).await;
        relay.sent.add(1.0);
    }
}

#[activity_type]
struct Upload {
    #[parameter]
    file: PathBuf,
}

#[effect_model]
impl Upload {
    async fn run(&self, relay: &Relay) -> Result<(), Failure> {
        delay(1.hours()).await;
        relay.sent.add(std::fs::read(&self.file)?.len() as f64);
        Ok(())
    }
}

fn main() -> ExitCode {
    merlin_runtime::main::<Relay>()
}
