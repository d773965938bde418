fn main() {
    merlin_actors::actorscript! { network;
        1: sensor[Angle] -> filter
        2: filter[Angle] -> motor;
    }
}
