//! The imager's command line.

fn main() -> std::process::ExitCode {
    merlin_runtime::main::<merlin_tests::imager::Imager>()
}
