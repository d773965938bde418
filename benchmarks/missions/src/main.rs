//! The command line of the benchmark models, and of the probe.

fn main() -> std::process::ExitCode {
    merlin_runtime::main::<(missions::Counters, missions::Shapes, missions::Sharing, probe::Probe)>(
    )
}
