//! Changes the cells of a CSV plan only where the plan has changed.

use merlin_core::parameters::Parameter;
use merlin_core::sheet::{Sheet, same_name};
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::{Shape, Value, ValueMapper};

use super::cells::{read_text, write_duration, write_tags, write_text, write_value};
use super::columns::{Column, Columns, Own, find_parameter, names_of};
use super::directives::is_date;
use super::places::Places;
use super::records::{self, Record};
use super::settings::Setting;
use super::write::{argument_heading, own_cell, schema_of};
use crate::plan::revision::{Revision, duration_like, fields, is_same};
use crate::plan::{Anchor, Directive, Waiver};

type Written<T = ()> = serde_json::Result<T>;

pub(in crate::plan) fn rewrite(
    bytes: &[u8],
    places: &Places,
    revision: &Revision<'_>,
) -> Result<Vec<u8>, String> {
    let sheet = super::open(bytes).map_err(|error| error.to_string())?;
    let (text, separator) = (sheet.text(), sheet.separator());
    let mut rewriter = Rewriter {
        revision,
        separator,
        records: records::split(text, separator),
        header: sheet.header().number() - 1,
        columns: Columns::new(&sheet).map_err(|problem| problem.to_string())?,
        settings: settings_of(&sheet),
        new_settings: Vec::new(),
        has_decimal_comma: sheet.value("1,234", &f64::schema()) == Ok(Value::Real(1.234)),
    };
    let written = rewriter.directives(&places.directives).and_then(|()| rewriter.settings());
    written.map_err(|error| error.to_string())?;
    let text = records::join(&rewriter.records, separator, text.ends_with(['\r', '\n']));
    Ok(encoded_like(bytes, &text))
}

/// With the byte order mark, and so the encoding, of the file as it was.
pub(super) fn encoded_like(old: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match old {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into(),
        _ => text.into(),
    }
}

/// Where a setting stands above the header.
struct SettingRow {
    setting: Setting,
    record: usize,
    /// The column after its first cell, and what that holds.
    column: usize,
    cell: String,
}

fn settings_of(sheet: &Sheet<'_>) -> Vec<SettingRow> {
    let (mut rows, mut found) = (sheet.rows_above(), Vec::new());
    while let Some(Ok(row)) = rows.next_row() {
        let first = row.cells().position(|cell| !cell.is_empty()).unwrap_or_default();
        let setting = Setting::ALL.into_iter().find(|it| same_name(it.name(), row.cell(first)));
        let (record, column, cell) = (row.number() - 1, first + 1, row.cell(first + 1).into());
        found.extend(setting.map(|setting| SettingRow { setting, record, column, cell }));
    }
    found
}

struct Rewriter<'a> {
    revision: &'a Revision<'a>,
    separator: char,
    records: Vec<Record<'a>>,
    header: usize,
    columns: Columns,
    settings: Vec<SettingRow>,
    new_settings: Vec<Record<'a>>,
    has_decimal_comma: bool,
}

impl Rewriter<'_> {
    fn set(&mut self, record: usize, column: usize, text: &str) {
        self.records[record].set(column, text, self.separator);
    }

    /// `rows` are the numbers of the old directives' rows.
    fn directives(&mut self, rows: &[usize]) -> Written {
        let Revision { old, kept, added, .. } = self.revision;
        let own = |this: &Self, row: usize, own| {
            this.columns.own(own).map_or(String::new(), |it| this.records[row - 1].cell(it).into())
        };
        let has_id: Vec<_> = rows.iter().map(|row| !own(self, *row, Own::Id).is_empty()).collect();
        let stated = self.revision.stated_ids(&has_id);
        let unanchored =
            rows.iter().zip(&old.directives).rfind(|it| it.1.anchor == Anchor::PlanStart);
        let usual_start = unanchored.map(|(row, _)| own(self, *row, Own::Start));
        let usual_start = usual_start.unwrap_or_else(|| old.start.to_string());

        for (place, row) in rows.iter().enumerate() {
            let Some(new) = kept[place] else {
                self.records[row - 1].clear();
                continue;
            };
            if !has_id[place] && stated.contains(&new.id) {
                self.set_own(row - 1, Own::Id, &own_cell(Own::Id, new)?);
            }
            self.directive(row - 1, Some(&old.directives[place]), new, &usual_start)?;
        }
        // New rows follow the last directive, and so stay above any remarks at the foot.
        let foot = self.records.split_off(rows.last().copied().unwrap_or(self.header + 1));
        for new in added {
            let record = self.records.len();
            self.records.push(Record::blank(self.records[self.header].width()));
            if stated.contains(&new.id) {
                self.set_own(record, Own::Id, &own_cell(Own::Id, new)?);
            }
            self.directive(record, None, new, &usual_start)?;
        }
        self.records.extend(foot);
        Ok(())
    }

    fn directive(
        &mut self,
        record: usize,
        old: Option<&Directive>,
        new: &Directive,
        usual_start: &str,
    ) -> Written {
        self.set_start(record, old, new, usual_start);
        if old == Some(new) {
            return Ok(());
        }
        let blank = Directive::new(new.id, "", Duration::ZERO);
        let old = old.unwrap_or(&blank);
        for own in Own::all().filter(|own| ![Own::Id, Own::Start].contains(own)) {
            let cell = own_cell(own, new)?;
            let is_renamed = own == Own::Name && old.name != new.name;
            if own_cell(own, old)? != cell || is_renamed {
                self.set_own(record, own, &cell);
            }
        }
        let kind = self.revision.model.directive_type(&new.activity_type);
        let parameters = kind.map(|(_, kind)| kind.input().parameters()).unwrap_or_default();
        for (name, _) in
            fields(&old.arguments).iter().filter(|it| new.arguments.get(&it.0).is_none())
        {
            let column = self.argument_column(name, &parameters);
            self.set(record, column, "");
        }
        for (name, value) in fields(&new.arguments) {
            if old.arguments.get(name).is_none_or(|old| !is_same(old, value)) {
                let column = self.argument_column(name, &parameters);
                self.set(record, column, &self.value(value, &parameters, name)?);
            }
        }
        // The reader refuses a cell that could be meant for a parameter that has no column.
        for Parameter { name, .. } in &parameters {
            let own = Own::named(name).and_then(|own| self.columns.own(own));
            if own.is_some_and(|column| !self.records[record].cell(column).is_empty()) {
                self.argument_column(name, &parameters);
            }
        }
        Ok(())
    }

    fn set_start(&mut self, record: usize, old: Option<&Directive>, new: &Directive, usual: &str) {
        let column = self.columns.own(Own::Start).expect("a plan has this column");
        let present = self.records[record].cell(column);
        let is_datable = new.anchor == Anchor::PlanStart;
        let old = old.filter(|old| (old.anchor == Anchor::PlanStart) == is_datable);
        let model = if old.is_some() { present } else { usual };
        let text = if is_datable && is_date(model) {
            let is_moved = old.is_none_or(|old| self.revision.redates(old, new));
            is_moved.then(|| self.revision.date_like(model, self.revision.date_of(new)))
        } else {
            old.is_none_or(|old| old.offset != new.offset).then(|| write_duration(new.offset))
        };
        if let Some(text) = text {
            self.set(record, column, &text);
        }
    }

    fn value(&self, value: &Value, parameters: &[Parameter], name: &str) -> Written<String> {
        let schema = schema_of(parameters, name);
        let cell = write_value(value, schema)?;
        let is_number = schema.is_some_and(|it| it.shape == Shape::Real) && !cell.contains('"');
        Ok(if is_number && self.has_decimal_comma { cell.replace('.', ",") } else { cell })
    }

    fn set_own(&mut self, record: usize, own: Own, text: &str) {
        let column = match self.columns.own(own) {
            Some(column) => column,
            None if text.is_empty() => return,
            None => self.add_column(Column::Own(own, own.name().into()), own.name()),
        };
        self.set(record, column, text);
    }

    fn argument_column(&mut self, name: &str, parameters: &[Parameter]) -> usize {
        let known = find_parameter(parameters, name).into_iter().flat_map(names_of);
        let is_its_note =
            |column: &Column| matches!(column, Column::Note(it) if same_name(it, name));
        ([name].into_iter().chain(known).find_map(|name| self.columns.argument(name)))
            .or_else(|| self.columns.0.iter().position(is_its_note))
            .unwrap_or_else(|| {
                self.add_column(Column::Argument(name.into()), &argument_heading(name))
            })
    }

    fn add_column(&mut self, column: Column, heading: &str) -> usize {
        let place = self.columns.0.len();
        self.columns.0.push(column);
        self.set(self.header, place, heading);
        place
    }

    fn settings(&mut self) -> Written {
        let Revision { old, new, .. } = self.revision;
        if old.name != new.name {
            self.set_setting(Setting::Name, &write_text(&new.name));
        }
        if old.tags != new.tags {
            self.set_setting(Setting::Tags, &write_tags(&new.tags));
        }
        if old.needs_state != new.needs_state {
            self.set_setting(Setting::NeedsState, if new.needs_state { "yes" } else { "" });
        }
        if old.start != new.start {
            self.set_setting(Setting::Start, &self.date(Setting::Start, new.start));
        }
        let has_end = self.setting(Setting::End).is_some();
        if has_end && self.revision.moves_end() {
            self.set_setting(Setting::End, &self.date(Setting::End, self.revision.end()));
        }
        let length = self.setting(Setting::Duration).map(|row| row.cell.clone());
        if old.duration != new.duration && (length.is_some() || !has_end) {
            let text = duration_like(length.as_deref().unwrap_or("1d"), new.duration);
            self.set_setting(Setting::Duration, &text);
        }
        self.configuration()?;
        self.waivers();
        let place = self.settings.last().map_or(self.header, |last| last.record + 1);
        self.records.splice(place..place, self.new_settings.drain(..));
        Ok(())
    }

    fn configuration(&mut self) -> Written {
        let (old, new) = (&self.revision.old.configuration, &self.revision.new.configuration);
        let parameters = self.revision.model.configuration().parameters();
        let present =
            |name: &str| find_parameter(&parameters, name).map_or(name, |it| &it.name).to_owned();
        let gone = fields(old).iter().filter(|(name, _)| new.get(name).is_none());
        for (name, value) in gone.chain(fields(new)).map(|(name, _)| (name, new.get(name))) {
            if old.get(name).zip(value).is_some_and(|(old, new)| is_same(old, new)) {
                continue;
            }
            let is_its_row = |row: &&SettingRow| {
                row.setting == Setting::Configuration
                    && present(&read_text(&row.cell)) == present(name)
            };
            let row = self.settings.iter().find(is_its_row).map(|row| (row.record, row.column));
            match (row, value.map(|value| self.value(value, &parameters, name)).transpose()?) {
                (Some((record, column)), Some(cell)) => self.set(record, column + 1, &cell),
                (Some((record, _)), None) => self.records[record].clear(),
                (None, Some(cell)) => {
                    self.add_setting(Setting::Configuration, &[&write_text(name), &cell])
                }
                (None, None) => {}
            }
        }
        Ok(())
    }

    fn waivers(&mut self) {
        let (is_kept, added) = self.revision.waivers();
        let rows = self.settings.iter().filter(|row| row.setting == Setting::Waiver);
        for (row, _) in rows.zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            self.records[row.record].clear();
        }
        for Waiver { rule, start, end, reason } in added {
            let [start, end] = [start, end].map(|date| self.date(Setting::Start, *date));
            self.add_setting(
                Setting::Waiver,
                &[&write_text(rule), &start, &end, &write_text(reason)],
            );
        }
    }

    fn setting(&self, setting: Setting) -> Option<&SettingRow> {
        self.settings.iter().find(|row| row.setting == setting)
    }

    /// A date in the manner of the one that a setting has.
    fn date(&self, like: Setting, date: Timestamp) -> String {
        self.revision.date_like(self.setting(like).map_or("", |row| &row.cell), date)
    }

    /// With no text, the row goes.
    fn set_setting(&mut self, setting: Setting, text: &str) {
        match self.setting(setting) {
            Some(&SettingRow { record, .. }) if text.is_empty() => self.records[record].clear(),
            Some(&SettingRow { record, column, .. }) => self.set(record, column, text),
            None => self.add_setting(setting, &[text]),
        }
    }

    fn add_setting(&mut self, setting: Setting, cells: &[&str]) {
        let mut record = Record::default();
        for (column, cell) in [setting.name()].iter().chain(cells).enumerate() {
            record.set(column, cell, self.separator);
        }
        self.new_settings.push(record);
    }
}
