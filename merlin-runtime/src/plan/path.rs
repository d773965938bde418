//! One argument, or one field within it, named by a path such as `battery.capacity`.

use merlin_core::parameters::Parameter;
use merlin_core::value::{Schema, Shape, Value};

const MAX_PARTS: usize = 32;

/// Finds the place, making it if need be, and its schema if the parameters have one for it.
pub(crate) fn locate<'v, 'p>(
    arguments: &'v mut Value,
    parameters: &'p [Parameter],
    path: &str,
) -> Result<(&'v mut Value, Option<&'p Schema>), String> {
    if path.split('.').count() > MAX_PARTS {
        return Err(format!("the name has more than {MAX_PARTS} parts"));
    }
    // A parameter's own name may hold a dot.
    let whole = parameters.iter().any(|parameter| parameter.name == path);
    let mut names = path.split(|letter| letter == '.' && !whole);
    let first = names.next().unwrap_or_default();
    let parameter = parameters.iter().find(|parameter| parameter.name == first);

    // A struct has no defaults of its own, so its other fields come from the parameter's.
    let mut place = field(arguments, first, parameter.and_then(|known| known.default.as_ref()))?;
    let mut schema = parameter.map(|parameter| &parameter.schema);
    for name in names {
        place = field(place, name, None)?;
        schema = schema.and_then(|schema| match &schema.shape {
            Shape::Struct(fields) => {
                fields.iter().find(|field| field.0 == name).map(|field| &field.1)
            }
            _ => None,
        });
    }
    Ok((place, schema))
}

fn field<'v>(
    value: &'v mut Value,
    name: &str,
    default: Option<&Value>,
) -> Result<&'v mut Value, String> {
    if *value == Value::Null {
        *value = Value::Struct(Vec::new());
    }
    let Value::Struct(fields) = value else {
        return Err(format!("{value} has no field `{name}`"));
    };
    let index = fields.iter().position(|field| field.0 == name).unwrap_or_else(|| {
        fields.push((name.into(), default.cloned().unwrap_or_default()));
        fields.len() - 1
    });
    Ok(&mut fields[index].1)
}
