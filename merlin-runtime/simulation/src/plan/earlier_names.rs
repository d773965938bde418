//! Brings the names in a plan up to date with a model that has renamed things.

use merlin_core::protocol::{InputType, ModelType};
use merlin_core::value::Value;
use merlin_engine::panics;

use super::Plan;
use super::arguments::MAX_PARTS;

impl Plan {
    /// Says whether it held any earlier name.
    pub(crate) fn update_names(&mut self, model: &dyn ModelType) -> bool {
        let mut has_changed = update_arguments(model.configuration(), &mut self.configuration);
        for directive in &mut self.directives {
            let Some((_, kind)) = model.directive_type(&directive.activity_type) else { continue };
            has_changed |= update_arguments(kind.input(), &mut directive.arguments);
            if directive.activity_type != kind.name() {
                if directive.name == directive.activity_type {
                    directive.name = kind.name().into();
                }
                directive.activity_type = kind.name().into();
                has_changed = true;
            }
        }
        has_changed
    }
}

/// Arguments on which the model panics stay as they are, for the plan's validation to report.
pub(crate) fn update_arguments(input: &dyn InputType, arguments: &mut Value) -> bool {
    panics::catch(|| input.update_names(arguments)).unwrap_or_default()
}

/// A path such as `battery.capacity`, with the present name for each of its parts.
pub(crate) fn present_path(input: &dyn InputType, path: &str) -> String {
    // A parameter's own name may hold a dot.
    let is_whole =
        (input.parameters().iter()).any(|it| it.name == path || it.earlier_names.contains(&path));
    let parts: Vec<_> = path.split(|letter| letter == '.' && !is_whole).collect();
    if parts.len() > MAX_PARTS {
        return path.into();
    }
    let nest = |inner, name: &&str| Value::Struct(vec![((*name).into(), inner)]);
    let mut arguments = parts.iter().rev().fold(Value::Null, nest);
    update_arguments(input, &mut arguments);
    let (mut names, mut rest) = (Vec::new(), &arguments);
    while let Value::Struct(fields) = rest {
        names.push(fields[0].0.as_str());
        rest = &fields[0].1;
    }
    names.join(".")
}
