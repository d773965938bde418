//! The recorder's command line.

fn main() -> std::process::ExitCode {
    merlin_runtime::main::<recorder::Recorder>()
}
