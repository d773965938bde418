/// Aerie's description of a type of value.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    /// What the values look like.
    pub shape: Shape,
    /// A label for the unit of measure, such as `W`.
    pub unit: Option<String>,
    /// Help for planners.
    pub description: Option<String>,
}

/// The kinds of value that Aerie knows.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Any number.
    Real,
    /// A whole number.
    Int,
    /// True or false.
    Boolean,
    /// Text.
    String,
    /// Whole microseconds.
    Duration,
    /// A file's path, as text.
    Path,
    /// A list of like values.
    Series(Box<Schema>),
    /// Named fields.
    Struct(Vec<(String, Schema)>),
    /// One of these names.
    Variant(Vec<String>),
}

impl From<Shape> for Schema {
    fn from(shape: Shape) -> Self {
        Self { shape, unit: None, description: None }
    }
}
