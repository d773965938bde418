//! What fits PlanDev's schema for a plan file, and yet fails its import half way.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use merlin_core::value::Value;

use crate::plan::{FieldPath, Plan, PlanError, Problem, Tag};

/// The importer gives directives new ids, but first reads the file's as JavaScript numbers.
const EXACT_IDS: RangeInclusive<i64> = 1 - (1 << 53)..=(1 << 53) - 1;

/// A span keeps its id, which is its directive's, in a Postgres `integer`.
const SPAN_IDS: RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;

impl Plan {
    /// Names all that would keep PlanDev from importing what [`write_json`](Self::write_json) writes.
    ///
    /// It allows waivers, [`needs_state`](Self::needs_state) and directives that are switched off,
    /// for which PlanDev refuses the file at once.
    pub fn check_for_plandev(&self) -> Result<(), PlanError> {
        let problems = self.problems(EXACT_IDS);
        if problems.is_empty() { Ok(()) } else { Err(PlanError::new(problems)) }
    }

    /// The plan as it can stand beside its results. PlanDev cannot switch a directive off, so those
    /// that are off are left out. So are the fields that PlanDev does not have.
    pub(crate) fn for_plandev_results(&self) -> Result<Cow<'_, Self>, PlanError> {
        let disabled = self.directives.iter().filter(|directive| !directive.enabled);
        let disabled: HashSet<i64> = disabled.map(|directive| directive.id).collect();
        let mut plan = Cow::Borrowed(self);
        if !disabled.is_empty() {
            plan.to_mut().directives.retain(|directive| directive.enabled);
        }
        if self.needs_state || !self.waivers.is_empty() {
            let plan = plan.to_mut();
            (plan.needs_state, plan.waivers) = (false, Vec::new());
        }
        let mut problems = plan.problems(SPAN_IDS);
        for directive in &plan.directives {
            if let Some(anchor) = directive.anchor.directive().filter(|id| disabled.contains(id)) {
                let message = format!(
                    "PlanDev cannot take its anchor, directive {anchor}, which is switched off"
                );
                problems.push(Problem::new(Some(directive.id), "anchor_id", message));
            }
        }
        if problems.is_empty() { Ok(plan) } else { Err(PlanError::new(problems)) }
    }

    fn problems(&self, ids: RangeInclusive<i64>) -> Vec<Problem> {
        let mut found = Findings { directive: None, problems: Vec::new() };
        if self.name.is_empty() {
            found.add("name", "PlanDev needs a name that is not empty");
        }
        found.text("name", &self.name);
        found.value("simulation_arguments", &self.configuration);
        found.tags(&self.tags);
        for directive in &self.directives {
            found.directive = Some(directive.id);
            if !ids.contains(&directive.id) {
                let (least, most) = (ids.start(), ids.end());
                found.add("id", &format!("PlanDev takes only ids from {least} to {most}"));
            }
            if directive.activity_type.is_empty() {
                found.add("type", "PlanDev needs a type that is not empty");
            }
            found.text("type", &directive.activity_type);
            found.text("name", &directive.name);
            found.value("arguments", &directive.arguments);
            found.value("metadata", &directive.metadata);
            found.tags(&directive.tags);
        }
        found.problems
    }
}

struct Findings {
    /// The directive that is being looked at.
    directive: Option<i64>,
    problems: Vec<Problem>,
}

impl Findings {
    fn add(&mut self, path: &str, message: &str) {
        self.problems.push(Problem::new(self.directive, FieldPath::default().join(path), message));
    }

    fn text(&mut self, path: &str, text: &str) {
        if text.contains('\0') {
            self.add(path, "PlanDev cannot store the character U+0000");
        }
    }

    fn value(&mut self, path: &str, value: &Value) {
        if !holds_nul(value) {
            return;
        }
        match value {
            Value::String(text) => self.text(path, text),
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.value(&format!("{path}[{index}]"), item);
                }
            }
            Value::Struct(fields) => {
                for (name, field) in fields {
                    let path = format!("{path}.{name}");
                    self.text(&path, name);
                    self.value(&path, field);
                }
            }
            _ => {}
        }
    }

    fn tags(&mut self, tags: &[Tag]) {
        let mut names = HashSet::new();
        for (index, Tag { name, color }) in tags.iter().enumerate() {
            let path = format!("tags[{index}]");
            self.text(&path, name);
            if name.is_empty() {
                self.add(&path, "PlanDev needs a name that is not empty");
            }
            if !names.insert(name) {
                self.add(&path, &format!("PlanDev takes the tag {name:?} only once"));
            }
            if let Some(color) = color.as_deref().filter(|color| !is_hex_color(color)) {
                let message =
                    format!("PlanDev takes only a colour like \"#2a9d8f\", not {color:?}");
                self.add(&format!("{path}.color"), &message);
            }
        }
    }
}

/// Postgres has no place for it in `text` or in `jsonb`.
fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::List(items) => items.iter().any(holds_nul),
        Value::Struct(fields) => {
            fields.iter().any(|(name, field)| name.contains('\0') || holds_nul(field))
        }
        _ => false,
    }
}

/// PlanDev's constraint `color_is_hex_format` ignores case.
fn is_hex_color(color: &str) -> bool {
    let Some(digits) = color.strip_prefix('#') else { return false };
    digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}
