//! What each column of a plan's table holds.

use std::iter;

use merlin_core::parameters::Parameter;
use merlin_core::sheet::{Sheet, same_name};
use rustc_hash::FxHashSet;

use super::cells::read_text;
use super::places::cell_name;
use crate::plan::Problem;

/// A column's name may start with this, to say that it holds an argument whatever follows.
pub(super) const ARGUMENT_PREFIX: &str = "arguments.";

/// As many as Excel and LibreOffice hold.
pub(super) const MOST_COLUMNS: usize = 16_384;

/// A column that is not an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Own {
    Id,
    Type,
    Start,
    Anchor,
    Enabled,
    Name,
    Tags,
    Metadata,
}

impl Own {
    /// Each column's name, and the field of a JSON plan that problems with it are reported under.
    const NAMES: [(Self, &str, &str); 8] = [
        (Self::Id, "id", "id"),
        (Self::Type, "type", "type"),
        (Self::Start, "start", "start_offset"),
        (Self::Anchor, "anchor", "anchor_id"),
        (Self::Enabled, "enabled", "enabled"),
        (Self::Name, "name", "name"),
        (Self::Tags, "tags", "tags"),
        (Self::Metadata, "metadata", "metadata"),
    ];

    pub(super) fn all() -> impl Iterator<Item = Self> {
        Self::NAMES.into_iter().map(|(own, ..)| own)
    }

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub(super) fn field(self) -> &'static str {
        Self::NAMES[self as usize].2
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        let is_start = same_name(name, "start_time") || same_name(name, "start_offset");
        Self::all().find(|own| same_name(own.name(), name)).or(is_start.then_some(Self::Start))
    }
}

/// Whether a column or a row with this name is for people alone.
pub(super) fn is_note(name: &str) -> bool {
    let words = ["comment", "comments", "description", "note", "notes", "remark", "remarks"];
    name.starts_with(['_', '#']) || words.iter().any(|word| word.eq_ignore_ascii_case(name))
}

pub(super) enum Column {
    /// With its name as it is written.
    Own(Own, String),
    Argument(String),
    /// It is an argument only for an activity that has such a parameter.
    Note(String),
    Unnamed,
}

pub(super) struct Columns(pub(super) Vec<Column>);

impl Columns {
    pub(super) fn new(sheet: &Sheet<'_>) -> Result<Self, Problem> {
        let header = sheet.header();
        let refusal = |index: usize, message: String| {
            Problem::new(None, "", message).in_cell(cell_name(index, header.number()))
        };
        let (mut columns, mut seen) = (Vec::new(), FxHashSet::default());
        for (index, name) in header.cells().map(read_text).enumerate() {
            let prefix = name.get(..ARGUMENT_PREFIX.len());
            let column = match Own::named(&name) {
                _ if name.is_empty() => Column::Unnamed,
                _ if prefix.is_some_and(|it| it.eq_ignore_ascii_case(ARGUMENT_PREFIX)) => {
                    Column::Argument(name[ARGUMENT_PREFIX.len()..].into())
                }
                _ if is_note(&name) => Column::Note(name.to_string()),
                Some(own) => Column::Own(own, name.to_string()),
                None => Column::Argument(name.to_string()),
            };
            let is_new = match &column {
                Column::Own(own, _) => seen.insert((true, own.name().to_owned())),
                Column::Argument(name) => seen.insert((false, name.clone())),
                Column::Note(_) | Column::Unnamed => true,
            };
            if !is_new {
                return Err(refusal(index, format!("`{name}` repeats an earlier column")));
            } else if index == MOST_COLUMNS {
                return Err(refusal(
                    index,
                    format!("the limit of {MOST_COLUMNS} columns is passed"),
                ));
            }
            columns.push(column);
        }
        let columns = Self(columns);
        match columns.own(Own::Start) {
            Some(_) => Ok(columns),
            None => Err(refusal(0, "the header needs a column `start`".into())),
        }
    }

    pub(super) fn own(&self, wanted: Own) -> Option<usize> {
        self.0.iter().position(|column| matches!(column, Column::Own(own, _) if *own == wanted))
    }

    pub(super) fn argument(&self, wanted: &str) -> Option<usize> {
        let find = |is_it: &dyn Fn(&str) -> bool| {
            self.0.iter().position(|column| match column {
                Column::Argument(name) => is_it(name),
                _ => false,
            })
        };
        find(&|name| name == wanted).or_else(|| find(&|name| same_name(name, wanted)))
    }
}

/// The item with this name, or else the only one whose name differs in no more than letter case.
fn find_named<'a, T>(items: &'a [T], name_of: impl Fn(&T) -> &str, wanted: &str) -> Option<&'a T> {
    items.iter().find(|item| name_of(item) == wanted).or_else(|| {
        let mut alike = items.iter().filter(|item| same_name(name_of(item), wanted));
        alike.next().filter(|_| alike.next().is_none())
    })
}

/// The item that `wanted` means, and which of its names that is. Each item's present name is its first.
pub(super) fn find_renamed<'a, T, Names: Iterator<Item = &'a str>>(
    items: &'a [T],
    names_of: impl Fn(&'a T) -> Names,
    wanted: &str,
) -> Option<(&'a T, &'a str)> {
    let among = |count| -> Vec<_> {
        items
            .iter()
            .flat_map(|item| names_of(item).take(count).map(move |name| (item, name)))
            .collect()
    };
    let (all, present) = (among(usize::MAX), among(1));
    (all.iter().find(|(_, name)| *name == wanted))
        .or_else(|| find_named(&present, |(_, name)| name, wanted))
        .or_else(|| find_named(&all, |(_, name)| name, wanted))
        .copied()
}

pub(super) fn names_of(parameter: &Parameter) -> impl Iterator<Item = &str> {
    iter::once(parameter.name.as_str()).chain(parameter.earlier_names.iter().copied())
}

pub(super) fn find_parameter<'a>(all: &'a [Parameter], name: &str) -> Option<&'a Parameter> {
    find_renamed(all, names_of, name).map(|(parameter, _)| parameter)
}
