#[derive(merlin_actors::Signal)]
struct Angle(f64);

fn main() {}
