use std::fmt::{self, Display, Write};

use super::printable::steers_display;
use super::{AnyValue, DecodeError, Encoder, Schema, ValueMapper};

/// An untyped value, as it stands in a JSON file.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// An absent value.
    #[default]
    Null,
    /// A truth value.
    Bool(bool),
    /// A whole number, kept exactly.
    Int(i128),
    /// A floating-point number.
    Real(f64),
    /// Text.
    String(String),
    /// Values in order.
    List(Vec<Value>),
    /// Named values, in the order written.
    Struct(Vec<(String, Value)>),
}

impl Value {
    /// What `value` looks like in plans and results.
    pub fn of(value: &dyn AnyValue) -> Self {
        Self::written_by(false, &|out| value.encode_any(out))
    }

    /// All that is needed to decode `value` again: [`Value::of`], together with those fields of
    /// activities and configurations that are not parameters. A plan cannot hold those fields.
    pub fn snapshot(value: &dyn AnyValue) -> Self {
        Self::written_by(true, &|out| value.encode_any(out))
    }

    /// The one value that `write` writes.
    pub fn build(write: impl Fn(&mut dyn Encoder)) -> Self {
        Self::written_by(false, &write)
    }

    pub(crate) fn written_by(snapshot: bool, write: &dyn Fn(&mut dyn Encoder)) -> Self {
        let mut tree = TreeEncoder { open: Vec::new(), root: Self::Null, snapshot };
        write(&mut tree);
        tree.root
    }

    /// The field called `name`, if this is a struct that has one.
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Struct(fields) = self else { return None };
        fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The nearest floating-point number, if this is a number of either kind.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            _ => None,
        }
    }
}

/// Anything at all. Aerie has no schema for that, so it is declared as a struct of no fields.
impl ValueMapper for Value {
    const RESEMBLES_OPTION: bool = true;

    fn schema() -> Schema {
        <()>::schema()
    }

    fn encode(&self, out: &mut dyn Encoder) {
        match self {
            Self::Null => out.null(),
            Self::Bool(truth) => out.bool(*truth),
            Self::Int(number) => out.int(*number),
            Self::Real(number) => out.real(*number),
            Self::String(text) => out.string(text),
            Self::List(items) => items.encode(out),
            Self::Struct(fields) => {
                out.begin_struct();
                for (name, value) in fields {
                    out.field(name);
                    value.encode(out);
                }
                out.end_struct();
            }
        }
    }

    fn decode(value: &Value) -> Result<Self, DecodeError> {
        Ok(value.clone())
    }
}

/// Compact JSON on one line, which is [safe to print](super::printable()). A number that JSON cannot
/// hold is shown as `NaN`, `inf` or `-inf`.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Real(number) => write!(f, "{number:?}"),
            Self::String(text) => Quoted(text).fmt(f),
            Self::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_str("]")
            }
            Self::Struct(fields) => {
                f.write_str("{")?;
                for (index, (name, value)) in fields.iter().enumerate() {
                    write!(f, "{}{}:{value}", comma(index), Quoted(name))?;
                }
                f.write_str("}")
            }
        }
    }
}

/// A JSON string. JSON itself asks for only the controls below a space to be escaped.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = serde_json::to_string(self.0).map_err(|_| fmt::Error)?;
        if !json.contains(steers_display) {
            return f.write_str(&json);
        }
        for letter in json.chars() {
            if steers_display(letter) {
                write!(f, "\\u{:04x}", u32::from(letter))?;
            } else {
                f.write_char(letter)?;
            }
        }
        Ok(())
    }
}

struct TreeEncoder {
    /// The lists and structs not yet closed, outermost first.
    open: Vec<Value>,
    root: Value,
    snapshot: bool,
}

impl TreeEncoder {
    fn put(&mut self, value: Value) {
        match self.open.last_mut() {
            Some(Value::List(items)) => items.push(value),
            Some(Value::Struct(fields)) => {
                fields.last_mut().expect("a mapper must name a field before writing it").1 = value;
            }
            _ => self.root = value,
        }
    }

    fn close(&mut self) {
        let value = self.open.pop().expect("a mapper must close only what it has opened");
        self.put(value);
    }
}

impl Encoder for TreeEncoder {
    fn null(&mut self) {
        self.put(Value::Null);
    }

    fn bool(&mut self, value: bool) {
        self.put(Value::Bool(value));
    }

    fn int(&mut self, value: i128) {
        self.put(Value::Int(value));
    }

    fn real(&mut self, value: f64) {
        self.put(Value::Real(value));
    }

    fn string(&mut self, value: &str) {
        self.put(Value::String(value.to_owned()));
    }

    fn begin_list(&mut self) {
        self.open.push(Value::List(Vec::new()));
    }

    fn end_list(&mut self) {
        self.close();
    }

    fn begin_struct(&mut self) {
        self.open.push(Value::Struct(Vec::new()));
    }

    fn field(&mut self, name: &str) {
        let Some(Value::Struct(fields)) = self.open.last_mut() else {
            panic!("a mapper must open a struct before naming a field");
        };
        fields.push((name.to_owned(), Value::Null));
    }

    fn end_struct(&mut self) {
        self.close();
    }

    fn is_snapshot(&self) -> bool {
        self.snapshot
    }
}
