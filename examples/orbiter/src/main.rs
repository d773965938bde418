//! The orbiter's command line.

fn main() -> std::process::ExitCode {
    merlin_runtime::main::<orbiter::Orbiter>()
}
