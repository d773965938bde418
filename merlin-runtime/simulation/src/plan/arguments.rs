//! Changing some of a set of arguments, and keeping the rest.

use merlin_core::parameters::Parameter;
use merlin_core::protocol::weigh;
use merlin_core::value::{Schema, Shape, Value};
use rustc_hash::FxHashMap;

pub(super) const MAX_PARTS: usize = 32;

type Fields = Vec<(String, Value)>;

/// What the model says of one value, as far as that is known.
#[derive(Clone, Copy, Default)]
struct Declared<'p> {
    schema: Option<&'p Schema>,
    default: Option<&'p Value>,
}

impl<'p> Declared<'p> {
    fn parameter(parameters: &'p [Parameter], name: &str) -> Self {
        let parameter = parameters.iter().find(|parameter| parameter.name == name);
        Self {
            schema: parameter.map(|it| &it.schema),
            default: parameter.and_then(|it| it.default.as_ref()),
        }
    }

    fn fields(self) -> &'p [(String, Schema)] {
        match self.schema.map(|schema| &schema.shape) {
            Some(Shape::Struct(fields)) => fields,
            _ => &[],
        }
    }

    fn field(self, name: &str) -> Self {
        let schema = self.fields().iter().find(|field| field.0 == name).map(|field| &field.1);
        Self { schema, default: self.default.and_then(|default| default.get(name)) }
    }

    /// What the value starts as when a part of it is given. A struct that is no configuration has no
    /// defaults of its own, so its other fields must come from the parameter's.
    fn initial(self) -> Value {
        self.default.and_then(finite_part).unwrap_or_default()
    }
}

/// Leaves out the fields that no plan file could hold, such as a bound that is infinite by default.
pub(crate) fn finite_part(value: &Value) -> Option<Value> {
    if weigh(value).is_ok() {
        return Some(value.clone());
    }
    let Value::Struct(fields) = value else { return None };
    let fields =
        fields.iter().filter_map(|(name, field)| Some((name.clone(), finite_part(field)?)));
    Some(Value::Struct(fields.collect()))
}

/// Finds one argument, or one field within it, by a path such as `battery.capacity`.
///
/// What the arguments lack on the way is made from the defaults of the `parameters`. The schema
/// comes with it, if the parameters have one for that path.
pub fn argument_mut<'v, 'p>(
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
    let mut declared = Declared::parameter(parameters, first);
    let mut place = field(arguments, first, declared)?;
    for name in names {
        declared = declared.field(name);
        place = field(place, name, declared)?;
    }
    Ok((place, declared.schema))
}

fn field<'v>(
    value: &'v mut Value,
    name: &str,
    declared: Declared<'_>,
) -> Result<&'v mut Value, String> {
    if *value == Value::Null {
        *value = Value::Struct(Vec::new());
    }
    let Value::Struct(fields) = value else {
        return Err(format!("{value} has no field `{name}`"));
    };
    let index = fields.iter().position(|field| field.0 == name).unwrap_or_else(|| {
        fields.push((name.into(), declared.initial()));
        fields.len() - 1
    });
    Ok(&mut fields[index].1)
}

/// Lays `changes` over the arguments. Where both have a struct, its fields are merged in turn.
pub(super) fn merge(arguments: &mut Value, changes: &Value, parameters: &[Parameter]) {
    if let (Value::Struct(fields), Value::Struct(changes)) = (arguments, changes) {
        merge_fields(fields, changes, &|name| Declared::parameter(parameters, name));
    }
}

fn merge_fields<'p>(
    fields: &mut Fields,
    changes: &Fields,
    declared: &dyn Fn(&str) -> Declared<'p>,
) {
    let places: FxHashMap<_, _> = fields.iter().map(|(name, _)| name.clone()).zip(0..).collect();
    for (name, change) in changes {
        let declared = declared(name);
        let place = places.get(name).copied().unwrap_or_else(|| {
            fields.push((name.clone(), declared.initial()));
            fields.len() - 1
        });
        // A parameter that takes any value at all has no fields of its own to keep.
        let has_fields = declared.schema.is_none() || !declared.fields().is_empty();
        match (&mut fields[place].1, change) {
            (Value::Struct(inner), Value::Struct(changes)) if has_fields && !is_option(change) => {
                merge_fields(inner, changes, &|name| declared.field(name));
            }
            (value, _) => value.clone_from(change),
        }
    }
}

/// Whether it spells out an `Option`, whose two fields are not those of its content.
fn is_option(value: &Value) -> bool {
    let Value::Struct(fields) = value else { return false };
    matches!(value.get("present"), Some(Value::Bool(_)))
        && value.get("value").is_some()
        && fields.len() == 2
}
