//! Text kernels, as NAIF's "Kernel Required Reading" defines them.

use rustc_hash::FxHashMap;

use super::Flaw;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Number(f64),
    Text(String),
    /// What follows an `@`. Only the dates of leap seconds are ever read.
    Date(String),
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) values: Vec<Value>,
    /// Whether the values add to those of earlier kernels, rather than replace them.
    pub(crate) appends: bool,
    pub(crate) line: usize,
}

pub(crate) type Variables = FxHashMap<String, Variable>;

pub(super) fn parse(text: &str) -> Result<Variables, Flaw> {
    let mut parser = Parser::default();
    let (mut has_data, mut is_data) = (false, false);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        match line.trim() {
            "\\begindata" => (has_data, is_data) = (true, true),
            "\\begintext" => is_data = false,
            "" => {}
            line if is_data => {
                parser.read(line, number).map_err(|cause| Flaw(Some(number), cause))?;
            }
            _ => {}
        }
    }
    if let Some((name, variable)) = parser.open {
        let cause = format!("the values of {name} never end; the file may be cut short");
        return Err(Flaw(Some(variable.line), cause));
    }
    if !has_data {
        let cause =
            "it is neither a binary kernel nor a text kernel, which has a line `\\begindata`";
        return Err(Flaw(None, cause.into()));
    }
    Ok(parser.variables)
}

#[derive(Default)]
struct Parser {
    variables: Variables,
    /// The assignment that is being read.
    open: Option<(String, Variable)>,
    is_in_list: bool,
}

impl Parser {
    fn read(&mut self, mut line: &str, number: usize) -> Result<(), String> {
        let (name, mut variable) = match self.open.take() {
            Some(open) => open,
            None => begin(&mut line, number)?,
        };
        loop {
            line = line.trim_start_matches(is_separator);
            if line.is_empty() {
                break;
            } else if let Some(rest) = line.strip_prefix('(')
                && !self.is_in_list
                && variable.values.is_empty()
            {
                (line, self.is_in_list) = (rest, true);
            } else if let Some(rest) = line.strip_prefix(')')
                && self.is_in_list
            {
                if variable.values.is_empty() {
                    return Err(format!("{name} has no values"));
                }
                if rest.contains('=') {
                    return Err(format!("another assignment follows that of {name} on its line"));
                }
                // SPICE ignores the rest of the line, and some of NAIF's kernels rely on that.
                self.is_in_list = false;
                break;
            } else {
                let value = value(&mut line).map_err(|cause| format!("in {name}, {cause}"))?;
                variable.values.push(value);
            }
        }
        if self.is_in_list || variable.values.is_empty() {
            self.open = Some((name, variable));
        } else if let Some(earlier) = self.variables.get_mut(&name).filter(|_| variable.appends) {
            earlier.values.append(&mut variable.values);
        } else {
            self.variables.insert(name, variable);
        }
        Ok(())
    }
}

fn is_separator(character: char) -> bool {
    character == ',' || character.is_whitespace()
}

/// Takes `NAME =` or `NAME +=` from the front of a line.
fn begin(line: &mut &str, number: usize) -> Result<(String, Variable), String> {
    let expected = || "expected `NAME = VALUE`; comments belong after `\\begintext`".to_owned();
    let (head, rest) = line.split_once('=').ok_or_else(expected)?;
    let name = head.strip_suffix('+').unwrap_or(head).trim_end();
    if name.is_empty() || name.contains(is_separator) {
        return Err(expected());
    }
    *line = rest;
    Ok((name.into(), Variable { values: Vec::new(), appends: head.ends_with('+'), line: number }))
}

/// Takes one value from the front of a line.
fn value(line: &mut &str) -> Result<Value, String> {
    if line.starts_with('\'') {
        let mut parts = Vec::new();
        // A doubled quote stands for one, and reads like two strings side by side.
        while let Some(rest) = line.strip_prefix('\'') {
            let (part, rest) = rest.split_once('\'').ok_or("a quote is not closed")?;
            parts.push(part);
            *line = rest;
        }
        return Ok(Value::Text(parts.join("'")));
    }
    let end = line.find(|next| is_separator(next) || next == ')').unwrap_or(line.len());
    let (word, rest) = line.split_at(end.max(line.ceil_char_boundary(1)));
    *line = rest;
    if let Some(date) = word.strip_prefix('@') {
        return Ok(Value::Date(date.into()));
    }
    // Fortran writes an exponent with a D.
    match word.parse().or_else(|_| word.replace(['D', 'd'], "e").parse::<f64>()) {
        Ok(number) if number.is_finite() => Ok(Value::Number(number)),
        _ => Err(format!("`{word:.40}` is neither a number nor text in single quotes")),
    }
}
