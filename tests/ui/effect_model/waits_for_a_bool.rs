use merlin_core::prelude::*;

async fn charged(charge: Integral) {
    wait_until(charge.get() > 5.0).await;
}

fn main() {}
