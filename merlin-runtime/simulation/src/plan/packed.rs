//! A copy of a plan's directives that is quick to make.
//!
//! Results keep their plan. Cloning one that is only lent would allocate several times for each
//! directive, which adds a third to a run of simple activities.

use merlin_core::time::Duration;
use merlin_core::value::Value;

use super::{Anchor, Directive, Plan, Tag};
use crate::packing::{Packer, Unpacker};

#[derive(PartialEq)]
pub(super) struct PackedDirectives(Packer);

impl Plan {
    /// A copy with no directives.
    pub(crate) fn frame(&self) -> Self {
        let (name, configuration, tags) =
            (self.name.clone(), self.configuration.clone(), self.tags.clone());
        let (waivers, folders) = (self.waivers.clone(), self.folders.clone());
        Self { name, configuration, tags, waivers, folders, directives: Vec::new(), ..*self }
    }
}

impl PackedDirectives {
    pub(super) fn new(directives: &[Directive]) -> Self {
        let mut out = Packer(Vec::with_capacity(32 * directives.len()));
        directives.iter().for_each(|directive| pack(directive, &mut out));
        Self(out)
    }

    pub(super) fn unpack(&self) -> Vec<Directive> {
        let mut input = self.0.read();
        std::iter::from_fn(|| (!input.is_empty()).then(|| unpack(&mut input))).collect()
    }
}

fn pack(directive: &Directive, out: &mut Packer) {
    let Directive { id, activity_type, arguments, offset, anchor, enabled, name, metadata, tags } =
        directive;
    out.number(id.cast_unsigned());
    out.text(activity_type);
    out.number(offset.as_micros().cast_unsigned());
    pack_value(arguments, out);
    out.number(match anchor {
        Anchor::PlanStart => 0,
        Anchor::PlanEnd => 1,
        Anchor::StartOf(_) => 2,
        Anchor::EndOf(_) => 3,
    });
    if let Some(id) = anchor.directive() {
        out.number(id.cast_unsigned());
    }
    out.number(u64::from(*enabled));
    out.text(name);
    pack_value(metadata, out);
    out.number(tags.len() as u64);
    for Tag { name, color } in tags {
        out.text(name);
        pack_value(&color.clone().map_or(Value::Null, Value::String), out);
    }
}

fn unpack(input: &mut Unpacker<'_>) -> Directive {
    let tag = |input: &mut Unpacker<'_>| Tag {
        name: input.text(),
        color: unpack_value(input).as_str().map(Into::into),
    };
    Directive {
        id: input.number().cast_signed(),
        activity_type: input.text(),
        offset: Duration::from_micros(input.number().cast_signed()),
        arguments: unpack_value(input),
        anchor: match input.number() {
            0 => Anchor::PlanStart,
            1 => Anchor::PlanEnd,
            2 => Anchor::StartOf(input.number().cast_signed()),
            _ => Anchor::EndOf(input.number().cast_signed()),
        },
        enabled: input.number() == 1,
        name: input.text(),
        metadata: unpack_value(input),
        tags: (0..input.number()).map(|_| tag(input)).collect(),
    }
}

/// Each value starts with a number that says of what kind it is.
fn pack_value(value: &Value, out: &mut Packer) {
    match value {
        Value::Null => out.number(0),
        Value::Bool(truth) => out.number(1 + u64::from(*truth)),
        Value::Int(whole) => {
            out.number(3);
            out.number((whole >> 64) as u64);
            out.number(*whole as u64);
        }
        Value::Real(real) => {
            out.number(4);
            // Round numbers end in zeros, which take no room once they come first.
            out.number(real.to_bits().swap_bytes());
        }
        Value::String(text) => {
            out.number(5);
            out.text(text);
        }
        Value::List(items) => {
            out.number(6);
            out.number(items.len() as u64);
            items.iter().for_each(|item| pack_value(item, out));
        }
        Value::Struct(fields) => {
            out.number(7);
            out.number(fields.len() as u64);
            for (name, field) in fields {
                out.text(name);
                pack_value(field, out);
            }
        }
    }
}

fn unpack_value(input: &mut Unpacker<'_>) -> Value {
    match input.number() {
        0 => Value::Null,
        kind @ (1 | 2) => Value::Bool(kind == 2),
        3 => Value::Int(i128::from(input.number()) << 64 | i128::from(input.number())),
        4 => Value::Real(f64::from_bits(input.number().swap_bytes())),
        5 => Value::String(input.text()),
        6 => Value::List((0..input.number()).map(|_| unpack_value(input)).collect()),
        _ => Value::Struct(
            (0..input.number()).map(|_| (input.text(), unpack_value(input))).collect(),
        ),
    }
}
