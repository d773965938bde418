//! A mission with a clock, for the tests of mission time and of plans in spreadsheets.

mod mission;

fn main() -> std::process::ExitCode {
    merlin_runtime::main::<mission::Outpost>()
}
