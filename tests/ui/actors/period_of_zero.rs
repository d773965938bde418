fn main() {
    merlin_actors::actorscript! { network;
        0: sensor[Angle] -> filter;
    }
}
