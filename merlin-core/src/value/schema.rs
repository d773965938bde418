use super::{Encoder, Value};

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

impl Schema {
    /// A struct of these fields.
    pub fn of_fields<'a>(fields: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let owned = fields.into_iter().map(|(name, schema)| (name.to_owned(), schema));
        Shape::Struct(owned.collect()).into()
    }

    /// The schema in Aerie's form.
    pub fn to_value(&self) -> Value {
        Value::written_by(false, &|out| self.encode(out))
    }

    /// Writes the schema in Aerie's form.
    pub fn encode(&self, out: &mut dyn Encoder) {
        out.begin_struct();
        text_field(out, "type", self.shape.name());
        match &self.shape {
            Shape::Series(items) => {
                out.field("items");
                items.encode(out);
            }
            Shape::Struct(fields) => struct_field(out, "items", |out| {
                for (name, schema) in fields {
                    out.field(name);
                    schema.encode(out);
                }
            }),
            Shape::Variant(keys) => {
                out.field("variants");
                out.begin_list();
                for key in keys {
                    out.begin_struct();
                    text_field(out, "key", key);
                    text_field(out, "label", key);
                    out.end_struct();
                }
                out.end_list();
            }
            _ => {}
        }
        if self.unit.is_some() || self.description.is_some() {
            struct_field(out, "metadata", |out| {
                for (name, text) in [("unit", &self.unit), ("description", &self.description)] {
                    if let Some(text) = text {
                        struct_field(out, name, |out| text_field(out, "value", text));
                    }
                }
            });
        }
        out.end_struct();
    }
}

impl Shape {
    /// What Aerie calls this kind of value, such as `real` or `series`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Real => "real",
            Self::Int => "int",
            Self::Boolean => "boolean",
            Self::String => "string",
            Self::Duration => "duration",
            Self::Path => "path",
            Self::Series(_) => "series",
            Self::Struct(_) => "struct",
            Self::Variant(_) => "variant",
        }
    }
}

fn text_field(out: &mut dyn Encoder, name: &str, text: &str) {
    out.field(name);
    out.string(text);
}

fn struct_field(out: &mut dyn Encoder, name: &str, fill: impl FnOnce(&mut dyn Encoder)) {
    out.field(name);
    out.begin_struct();
    fill(out);
    out.end_struct();
}
