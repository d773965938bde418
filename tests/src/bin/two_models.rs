//! A program of two models, for tests of the command line.

use std::process::ExitCode;

use merlin_core::prelude::*;
use merlin_runtime::Simulator;
use merlin_runtime::cli::{Command, CommandResult, PlanArgs, Program, clap};
use merlin_test_thermal::{Heater, HeaterConfig};

struct Lander {
    heater: Heater,
}

#[configuration]
struct LanderConfig {
    /// Where it stands.
    #[parameter]
    site: String,
    #[parameter(default)]
    heater: HeaterConfig,
}

#[mission_model(subsystems(heater: Heater))]
impl Lander {
    fn new(model: &mut Builder, config: &LanderConfig) -> Result<Self, &'static str> {
        if config.site == "sea" {
            return Err("a lander cannot float");
        }
        model
            .accumulator(format!("{}/dust", config.site), 0.0)
            .unit("g")
            .description("On the deck.");
        Ok(Self { heater: model.subsystem("heater", &config.heater) })
    }
}

#[activity_type(subsystem = "science")]
struct Dig {
    #[parameter(default = 1)]
    scoops: u8,
    #[parameter(default = 90.minutes())]
    budget: Duration,
}

#[validations]
#[effect_model]
impl Dig {
    fn run(&self, _: &Lander) {}

    #[validation("each scoop needs a minute", subjects(scoops, budget))]
    fn has_time(&self) -> bool {
        assert!(self.scoops > 0, "no scoops");
        self.budget >= i64::from(self.scoops).minutes()
    }
}

/// Count the activities that a plan starts
#[derive(clap::Args)]
struct Count {
    #[command(flatten)]
    input: PlanArgs,
}

impl Command for Count {
    fn run(self, simulator: &Simulator) -> CommandResult {
        let (plan, options) = self.input.load(simulator)?;
        println!("{}", simulator.simulation(plan, &options)?.run()?.spans().len());
        Ok(ExitCode::SUCCESS)
    }
}

fn main() -> ExitCode {
    Program::new::<(Lander, Heater)>().command::<Count>("count").run()
}
