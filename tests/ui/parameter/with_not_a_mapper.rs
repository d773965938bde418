use merlin_core::prelude::*;

struct Address;

#[configuration]
struct Config {
    #[parameter(with = Address)]
    address: std::net::Ipv4Addr,
}

fn main() {}
