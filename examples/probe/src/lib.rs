//! The probe: a model that interprets small programs given in its configuration.
//!
//! Its plans exercise each rule of the engine, so that results can be compared with Aerie's. It
//! also shows how to write cells and conditions of your own.

mod arguments;
mod cells;
mod conditions;
mod program;

use merlin_core::node::CellRef;
use merlin_core::prelude::*;
use merlin_core::protocol::Querier;

use cells::{Fuse, Journal, SharedRegister};
use conditions::Test;
use program::Step;

/// The size of the model, and what its tasks do.
// Doc comments on fields would become descriptions, which Aerie's probe does not have.
#[configuration]
pub struct Config {
    // How many counters there are.
    #[parameter(default = 2)]
    counters: u32,
    // How many registers.
    #[parameter(default = 1)]
    registers: u32,
    // How many tanks.
    #[parameter(default = 2)]
    tanks: u32,
    // How many fuses.
    #[parameter(default = 1)]
    fuses: u32,
    // Whether to record the sums of the counters and of the tanks.
    #[parameter(default = true)]
    totals: bool,
    // What tasks can run.
    #[parameter(default)]
    programs: Vec<Vec<Step>>,
    // What they can wait for.
    #[parameter(default)]
    conditions: Vec<Test>,
    // The programs that start as daemons.
    #[parameter(default)]
    daemons: Vec<u32>,
}

/// The model.
#[expect(missing_debug_implementations, reason = "conditions are opaque")]
pub struct Probe {
    cells: Cells,
    programs: Vec<Vec<Step>>,
    conditions: Vec<conditions::Compiled>,
}

struct Cells {
    counters: Vec<Counter<i64>>,
    registers: Vec<(CellRef<SharedRegister>, Discrete<i64>)>,
    tanks: Vec<Accumulator>,
    all_tanks: Real,
    fuses: Vec<(CellRef<Fuse>, Discrete<i64>)>,
    journal: Journal,
}

#[mission_model]
impl Probe {
    fn new(model: &mut Builder, config: &Config) -> Result<Self, String> {
        let counters: Vec<_> =
            (0..config.counters).map(|n| model.counter(format!("/counter/{n}"), 0)).collect();
        let tanks: Vec<_> =
            (0..config.tanks).map(|n| model.accumulator(format!("/tank/{n}"), 0.0)).collect();
        let all_tanks = Real::sum(&tanks);
        if config.totals {
            model.record("/total/counters", Discrete::sum(&counters));
            model.record("/total/tanks", all_tanks);
        }

        let registers = (0..config.registers).map(|n| {
            let name = format!("/register/{n}");
            let cell = model.cell(&name, SharedRegister, (0, false));
            let state = Discrete::from(*cell);
            model.record(format!("{name}/conflicted"), state.map(|(_, conflicted)| conflicted));
            (cell, model.record(name, state.map(|(value, _)| value)))
        });
        let registers = registers.collect();
        let fuses = (0..config.fuses).map(|n| {
            let name = format!("/fuse/{n}");
            let cell = model.cell(&name, Fuse, Duration::ZERO);
            let seconds =
                model.node(move |query: &mut dyn Querier| Fuse::seconds(*cell.query(query)));
            (cell, model.record(name, Discrete::from(seconds)))
        });
        let fuses = fuses.collect();

        for (n, &program) in config.daemons.iter().enumerate() {
            model.daemon(n.to_string(), async move |probe: &Probe| {
                probe.run_unobserved(program as usize).await
            });
        }
        let cells =
            Cells { counters, registers, tanks, all_tanks, fuses, journal: Journal::new(model) };
        let conditions = conditions::compile(&config.conditions, &cells)?;
        Ok(Self { cells, programs: config.programs.clone(), conditions })
    }
}
