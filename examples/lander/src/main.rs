//! The lander's command line.

fn main() -> std::process::ExitCode {
    merlin_runtime::main::<lander::Lander>()
}
