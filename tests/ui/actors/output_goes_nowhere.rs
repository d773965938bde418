fn main() {
    merlin_actors::actorscript! { network;
        1: sensor[Angle] -> filter[Angle];
    }
}
