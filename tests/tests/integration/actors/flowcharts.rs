use merlin_actors::clients::Gain;

use super::*;

fn drawn() -> Network {
    let mut network = network();
    let (input, output) = script::doubler(&mut network, 2);
    let odd: Actor<_> = network.add("a \"<b>\\&", Gain::new(1.0));
    network.link(output, odd);
    network.link(odd.output(X).bootstrap(), input);
    network
}

#[test]
fn mermaid() {
    let expected = r#"flowchart LR
  a2["a #34;#60;b#62;#92;#38;"]
  subgraph s0 ["doubler"]
    a0["gain"]
    subgraph s1 ["doubler"]
      a1["gain"]
    end
  end
  a0 -->|"X (1)"| a1
  a1 -->|"X (1)"| a2
  a2 -.->|"X (1)"| a0
"#;
    assert_eq!(drawn().to_mermaid(), expected);
}

#[test]
fn dot() {
    let expected = r#"digraph {
  rankdir=LR
  node [shape=box]
  a2 [label="a \"<b>\\&amp;"]
  subgraph cluster_0 { label="doubler"
    a0 [label="gain"]
    subgraph cluster_1 { label="doubler"
      a1 [label="gain"]
    }
  }
  a0 -> a1 [label="X (1)"]
  a1 -> a2 [label="X (1)"]
  a2 -> a0 [label="X (1)" style=dotted]
}
"#;
    assert_eq!(drawn().to_dot(), expected);
}
