//! A model's description, laid out for a terminal.

use std::fmt::{self, Display, Formatter};

use merlin_core::parameters::Parameter;
use merlin_core::protocol::{ConstraintType, DirectiveType, ModelType, ProfileKind, ResourceType};
use merlin_core::value::{Schema, Shape, Value, ValueMapper};

use super::Description;
use crate::check::origins;
use crate::wording::{self, Align, columns};

pub(crate) struct Listing<'a> {
    pub(crate) model: &'a dyn ModelType,
    /// `None` if the model could not be built.
    pub(crate) built: Option<&'a Description>,
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "Model {}", self.model.name())?;
        if let Some(Description { start: Some((time, date)), .. }) = self.built {
            writeln!(f, "Mission time: {time} is {date}")?;
        }

        writeln!(f, "\nConfiguration")?;
        table(f, 2, &parameter_rows(self.model.configuration().parameters()))?;

        let activities = self.model.directive_types();
        writeln!(f, "\nActivity types ({})", activities.len())?;
        activities.iter().try_for_each(|kind| activity(f, &**kind))?;

        if let Some(Description { resources, .. }) = self.built {
            writeln!(f, "\nResources ({})", resources.len())?;
            table(f, 2, &resources.iter().map(resource_row).collect::<Vec<_>>())?;
        }

        let constraints = self.model.constraints();
        writeln!(f, "\nConstraints ({})", constraints.len())?;
        let row = |rule: &ConstraintType| {
            let help = rule.description.unwrap_or_default().replace("\n\n", " ");
            let warning = if rule.is_warning { " (warning)" } else { "" };
            [format!("{}{warning}", rule.name), help, String::new(), String::new()]
        };
        table(f, 2, &constraints.iter().map(row).collect::<Vec<_>>())?;
        writeln!(f, "\n{}", origins(constraints))
    }
}

fn activity(f: &mut Formatter<'_>, kind: &dyn DirectiveType) -> fmt::Result {
    let subsystem = kind.subsystem().map(|name| format!(" ({name})")).unwrap_or_default();
    writeln!(f, "\n  {}{subsystem}", kind.name())?;
    for paragraph in kind.description().into_iter().flat_map(|text| text.split("\n\n")) {
        writeln!(f, "    {paragraph}")?;
    }
    if !kind.earlier_names().is_empty() {
        writeln!(f, "    earlier {}", kind.earlier_names().join(", "))?;
    }
    table(f, 4, &parameter_rows(kind.input().parameters()))?;
    let output = kind.output().schema();
    if output == <()>::schema() { Ok(()) } else { writeln!(f, "    returns {}", type_of(&output)) }
}

type Row = [String; 4];

pub(super) fn parameter_rows(parameters: Vec<Parameter>) -> Vec<Row> {
    let mut rows = Vec::new();
    for Parameter { name, schema, default, range, earlier_names, .. } in parameters {
        add_rows(&mut rows, name, &schema, default.as_ref(), range);
        if !earlier_names.is_empty() {
            let earlier = format!("earlier {}", earlier_names.join(", "));
            rows.push([String::new(), String::new(), String::new(), earlier]);
        }
    }
    rows
}

/// A struct takes a row for each field, named as a [`Setting`](crate::plan::Setting) names it.
fn add_rows(
    rows: &mut Vec<Row>,
    name: String,
    schema: &Schema,
    default: Option<&Value>,
    range: Option<String>,
) {
    if let (Shape::Struct(fields), Some(default @ Value::Struct(_))) = (&schema.shape, default)
        && !fields.is_empty()
    {
        if schema.description.is_some() {
            rows.push([name.clone(), String::new(), String::new(), help(schema)]);
        }
        for (field, schema) in fields {
            add_rows(rows, format!("{name}.{field}"), schema, default.get(field), None);
        }
        return;
    }
    let default = default.map_or("required".into(), |value| format!("= {}", shown(value, schema)));
    let range = range.map(|range| format!(" ({range})")).unwrap_or_default();
    rows.push([name, type_of(schema), default + &range, help(schema)]);
}

fn resource_row(ResourceType { name, schema, kind, .. }: &ResourceType) -> Row {
    let (kind, type_of) = match kind {
        ProfileKind::Discrete => ("discrete", type_of(schema)),
        ProfileKind::Real => ("linear", type_of(&Schema { shape: Shape::Real, ..schema.clone() })),
    };
    [name.clone(), type_of, kind.into(), help(schema)]
}

fn help(schema: &Schema) -> String {
    schema.description.as_deref().unwrap_or_default().replace("\n\n", " ")
}

fn shown(value: &Value, schema: &Schema) -> String {
    match schema.shape {
        // In quotes, so that empty text shows.
        Shape::String | Shape::Path => value.to_string(),
        _ => wording::value(value, Some(&schema.shape.clone().into())),
    }
}

fn type_of(schema: &Schema) -> String {
    let shape = match &schema.shape {
        Shape::Series(items) => format!("[{}]", type_of(items)),
        Shape::Variant(keys) => keys.join("|"),
        Shape::Struct(fields) => {
            let fields = fields.iter().map(|(name, schema)| format!("{name}: {}", type_of(schema)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        simple => simple.name().into(),
    };
    match &schema.unit {
        Some(unit) => format!("{shape} in {unit}"),
        None => shape,
    }
}

fn table(f: &mut Formatter<'_>, indent: usize, rows: &[Row]) -> fmt::Result {
    columns(rows, [Align::Left; 4]).try_for_each(|line| writeln!(f, "{:indent$}{line}", ""))
}
