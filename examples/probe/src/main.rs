//! The probe's command line.

fn main() -> std::process::ExitCode {
    merlin_runtime::main::<probe::Probe>()
}
