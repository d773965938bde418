fn main() {
    merlin_actors::actorscript! { network;
        1: sensor -> filter;
    }
}
