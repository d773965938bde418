fn main() {
    merlin_actors::actorscript! {
        1: sensor[Angle] -> filter;
    }
}
