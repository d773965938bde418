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
