fn main() {
    merlin_actors::actorscript! { network;
        2: sensor[Angle] -> filter;
        5: sensor[Angle] -> motor;
    }
}
