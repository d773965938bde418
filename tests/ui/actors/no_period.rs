fn main() {
    merlin_actors::actorscript! { network;
        sensor[Angle] -> filter;
    }
}
