fn main() {
    merlin_actors::actorscript! { network;
        2: sensor[Angle] -> filter;
        3: filter[Angle] -> motor;
    }
}
