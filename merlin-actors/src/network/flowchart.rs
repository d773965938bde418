//! Drawing a network, with a box around each sub-system.

use super::Draft;

/// A diagram language. Its functions are given labels that are already escaped.
pub(super) struct Language {
    start: &'static str,
    end: &'static str,
    escape: fn(char) -> String,
    open_group: fn(usize, &str) -> String,
    close_group: &'static str,
    actor: fn(usize, &str) -> String,
    link: fn(usize, usize, &str, bool) -> String,
}

pub(super) const MERMAID: Language = Language {
    start: "flowchart LR",
    end: "",
    escape: |c| match c {
        ' ' | '/' | '_' | '(' | ')' => c.into(),
        _ if c.is_alphanumeric() => c.into(),
        _ => format!("#{};", u32::from(c)),
    },
    open_group: |id, label| format!("subgraph s{id} [\"{label}\"]"),
    close_group: "end",
    actor: |id, label| format!("a{id}[\"{label}\"]"),
    link: |from, to, label, dotted| {
        format!("a{from} {}|\"{label}\"| a{to}", if dotted { "-.->" } else { "-->" })
    },
};

pub(super) const DOT: Language = Language {
    start: "digraph {\n  rankdir=LR\n  node [shape=box]",
    end: "}\n",
    escape: |c| match c {
        '"' | '\\' => format!("\\{c}"),
        '&' => "&amp;".into(),
        _ => c.into(),
    },
    open_group: |id, label| format!("subgraph cluster_{id} {{ label=\"{label}\""),
    close_group: "}",
    actor: |id, label| format!("a{id} [label=\"{label}\"]"),
    link: |from, to, label, dotted| {
        format!("a{from} -> a{to} [label=\"{label}\"{}]", if dotted { " style=dotted" } else { "" })
    },
};

pub(super) fn draw(network: &Draft, language: &Language) -> String {
    let escape = |label: &str| label.chars().map(language.escape).collect::<String>();
    let mut text = format!("{}\n", language.start);
    let mut line = |depth: usize, line: &str| text.extend([&"  ".repeat(depth + 1), line, "\n"]);

    let mut actors: Vec<_> = network.actors.iter().enumerate().collect();
    actors.sort_by_key(|(_, actor)| &actor.scope);
    let mut open: Vec<&str> = Vec::new();
    let mut groups = 0;
    for (id, actor) in actors {
        let path: Vec<_> = actor.scope.split_terminator('/').collect();
        while !path.starts_with(&open) {
            open.pop();
            line(open.len(), language.close_group);
        }
        for name in &path[open.len()..] {
            line(open.len(), &(language.open_group)(groups, &escape(name)));
            open.push(name);
            groups += 1;
        }
        let name = actor.name.strip_prefix(&actor.scope).unwrap_or(&actor.name);
        line(open.len(), &(language.actor)(id, &escape(name)));
    }
    while open.pop().is_some() {
        line(open.len(), language.close_group);
    }

    for link in &network.links {
        let producer = &network.actors[link.from.actor];
        let label = format!("{} ({})", producer.outputs[link.from.index], producer.periods.output);
        let dotted = link.is_bootstrapped();
        line(0, &(language.link)(link.from.actor, link.to.actor, &escape(&label), dotted));
    }
    text + language.end
}
