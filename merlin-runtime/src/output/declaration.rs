//! The `model` object of a version 3 plan file.

use merlin_core::parameters::Parameter;
use merlin_core::protocol::{DirectiveType, ModelType, ResourceType};
use merlin_core::value::{Schema, Value};

pub(crate) fn model_object(model: &dyn ModelType, resources: &[ResourceType]) -> Value {
    let activities = model.directive_types().iter().map(|activity| activity_type(&**activity));
    let resources = resources.iter().map(|resource| declared(&resource.name, &resource.schema));
    object([
        ("activity_types", Value::List(activities.collect())),
        ("resource_types", Value::List(resources.collect())),
        ("parameters", parameters(&model.configuration().parameters())),
        ("metadata", object([("mission", text(model.name()))])),
    ])
}

fn activity_type(activity: &dyn DirectiveType) -> Value {
    let inputs = activity.input().parameters();
    let required = inputs.iter().filter(|input| input.default.is_none());
    let fields = [
        ("name", text(activity.name())),
        ("parameters", parameters(&inputs)),
        ("required_parameters", Value::List(required.map(|input| text(&input.name)).collect())),
        ("computed_attributes_schema", activity.output().schema().to_value()),
    ];
    let labels = [("description", activity.description()), ("subsystem", activity.subsystem())];
    object(
        fields
            .into_iter()
            .chain(labels.into_iter().filter_map(|(key, label)| Some((key, text(label?))))),
    )
}

fn parameters(parameters: &[Parameter]) -> Value {
    Value::List(parameters.iter().map(|each| declared(&each.name, &each.schema)).collect())
}

fn declared(name: &str, schema: &Schema) -> Value {
    object([("name", text(name)), ("schema", schema.to_value())])
}

fn object(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    Value::Struct(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

fn text(text: &str) -> Value {
    Value::String(text.into())
}
