//! Writes a plan as CSV.

use std::borrow::Cow;
use std::io::{self, Write};

use jiff::SignedDuration;
use merlin_core::clock::MissionClock;
use merlin_core::parameters::Parameter;
use merlin_core::protocol::ModelType;
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Schema;
use rustc_hash::FxHashMap;

use super::cells::{guarded_number, write_duration, write_tags, write_text, write_value};
use super::columns::{ARGUMENT_PREFIX, MOST_COLUMNS, Own, is_note};
use super::settings::{Setting, VERSION};
use crate::plan::revision::fields;
use crate::plan::{Anchor, Directive, Plan, Waiver};

/// Without it, Excel takes UTF-8 for another encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

struct Writer<'a, W: Write> {
    plan: &'a Plan,
    clock: Option<&'a MissionClock>,
    out: csv::Writer<W>,
}

/// The columns that a plan needs.
struct Layout<'a> {
    own: Vec<Own>,
    arguments: Vec<String>,
    /// The place of each in `arguments`.
    places: FxHashMap<String, usize>,
    parameters: FxHashMap<&'a str, Vec<Parameter>>,
}

impl Plan {
    pub(crate) fn write_sheet(
        &self,
        model: &dyn ModelType,
        clock: Option<&MissionClock>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let layout = Layout::new(self, model);
        if layout.own.len() + layout.arguments.len() > MOST_COLUMNS {
            return Err(io::Error::other(format!("it needs more than {MOST_COLUMNS} columns")));
        }
        out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        let out = csv::WriterBuilder::new().flexible(true).from_writer(out);
        let mut writer = Writer { plan: self, clock, out };
        writer.settings(&model.configuration().parameters())?;
        writer.header(&layout)?;
        self.directives.iter().try_for_each(|directive| writer.directive(directive, &layout))?;
        writer.out.flush()
    }
}

pub(super) fn schema_of<'a>(parameters: &'a [Parameter], name: &str) -> Option<&'a Schema> {
    parameters
        .iter()
        .find(|it| it.name == name || it.earlier_names.contains(&name))
        .map(|parameter| &parameter.schema)
}

impl<'a> Layout<'a> {
    /// Every parameter of a type in use gets a column, so that a planner can fill it in.
    fn new(plan: &'a Plan, model: &dyn ModelType) -> Self {
        let (mut arguments, mut places) = (Vec::new(), FxHashMap::default());
        let mut add = |name: &String| {
            if !places.contains_key(name) {
                places.insert(name.clone(), arguments.len());
                arguments.push(name.clone());
            }
        };
        let mut parameters = FxHashMap::default();
        for directive in &plan.directives {
            parameters.entry(&*directive.activity_type).or_insert_with(|| {
                let kind = model.directive_type(&directive.activity_type);
                let declared = kind.map(|(_, kind)| kind.input().parameters()).unwrap_or_default();
                declared.iter().for_each(|parameter| add(&parameter.name));
                declared
            });
            fields(&directive.arguments).iter().for_each(|(name, _)| add(name));
        }
        let is_needed = |own: &Own| match own {
            Own::Tags => plan.directives.iter().any(|it| !it.tags.is_empty()),
            Own::Metadata => plan.directives.iter().any(|it| !fields(&it.metadata).is_empty()),
            _ => true,
        };
        Self { own: Own::all().filter(is_needed).collect(), arguments, places, parameters }
    }
}

impl<W: Write> Writer<'_, W> {
    fn row(&mut self, cells: &[impl AsRef<str>]) -> io::Result<()> {
        // The csv crate's own conversion would hide a broken pipe.
        let written = self.out.write_record(cells.iter().map(|cell| cell.as_ref()));
        written.map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    fn setting(&mut self, setting: Setting, cell: &str) -> io::Result<()> {
        self.row(&[setting.name(), cell])
    }

    /// The date at an offset, unless the calendar does not reach that far. It is in mission time
    /// wherever that names the very same date.
    fn date(&self, start: Timestamp, offset: Duration) -> Option<String> {
        let date = start.checked_add(SignedDuration::from_micros(offset.as_micros())).ok()?;
        let on_clock = self.clock.and_then(|clock| {
            Some(clock.format(date)).filter(|text| clock.parse(text) == Ok(date))
        });
        on_clock.or_else(|| (date.as_second() >= 0).then(|| date.to_string()))
    }

    fn any_date(&self, date: Timestamp) -> String {
        self.date(date, Duration::ZERO).unwrap_or_else(|| date.to_string())
    }

    fn settings(&mut self, parameters: &[Parameter]) -> io::Result<()> {
        let plan = self.plan;
        self.setting(Setting::Format, VERSION)?;
        self.setting(Setting::Name, &write_text(&plan.name))?;
        self.setting(Setting::Start, &self.any_date(plan.start))?;
        match self.date(plan.start, plan.duration) {
            Some(end) => self.setting(Setting::End, &end)?,
            None => self.setting(Setting::Duration, &write_duration(plan.duration))?,
        }
        if let Some(window) = plan.simulation_window {
            let end = merlin_engine::stream::date(window.start, window.duration);
            self.setting(Setting::WindowStart, &self.any_date(window.start))?;
            self.setting(Setting::WindowEnd, &self.any_date(end))?;
        }
        if !plan.tags.is_empty() {
            self.setting(Setting::Tags, &write_tags(&plan.tags))?;
        }
        if plan.needs_state {
            self.setting(Setting::NeedsState, "yes")?;
        }
        for (name, value) in fields(&plan.configuration) {
            let cell = write_value(value, schema_of(parameters, name))?;
            self.row(&[Setting::Configuration.name(), &write_text(name), &cell])?;
        }
        for Waiver { rule, start, end, reason } in &plan.waivers {
            let (start, end) = (self.any_date(*start), self.any_date(*end));
            let (rule, reason) = (write_text(rule), write_text(reason));
            self.row(&[Setting::Waiver.name(), &rule, &start, &end, &reason])?;
        }
        self.row(&["", ""])
    }

    fn header(&mut self, layout: &Layout<'_>) -> io::Result<()> {
        let arguments = layout.arguments.iter().map(|name| argument_heading(name));
        let own = layout.own.iter().map(|own| own.name().to_owned());
        self.row(&own.chain(arguments).collect::<Vec<_>>())
    }

    fn directive(&mut self, directive: &Directive, layout: &Layout<'_>) -> io::Result<()> {
        let own = layout.own.iter().map(|own| self.own_cell(*own, directive));
        let mut cells = own.collect::<io::Result<Vec<_>>>()?;
        cells.resize(layout.own.len() + layout.arguments.len(), "".into());
        let parameters = &layout.parameters[&*directive.activity_type];
        for (name, value) in fields(&directive.arguments) {
            cells[layout.own.len() + layout.places[name]] =
                write_value(value, schema_of(parameters, name))?.into();
        }
        self.row(&cells)
    }

    fn own_cell<'d>(&self, column: Own, directive: &'d Directive) -> io::Result<Cow<'d, str>> {
        let is_dated = column == Own::Start && directive.anchor == Anchor::PlanStart;
        match is_dated.then(|| self.date(self.plan.start, directive.offset)).flatten() {
            Some(date) => Ok(date.into()),
            None => Ok(own_cell(column, directive)?),
        }
    }
}

/// What the column of an argument is called.
pub(super) fn argument_heading(name: &str) -> String {
    let is_plain = write_text(name) == name && !name.contains('.');
    if is_plain && Own::named(name).is_none() && !is_note(name) {
        name.into()
    } else {
        write_text(&format!("{ARGUMENT_PREFIX}{name}")).into()
    }
}

/// The start is given as an offset.
pub(super) fn own_cell(column: Own, directive: &Directive) -> serde_json::Result<Cow<'_, str>> {
    Ok(match column {
        Own::Id => guarded_number(directive.id.to_string()).into(),
        Own::Type => write_text(&directive.activity_type),
        Own::Start => write_duration(directive.offset).into(),
        Own::Anchor => match directive.anchor {
            Anchor::PlanStart => "".into(),
            Anchor::PlanEnd => "end of plan".into(),
            Anchor::StartOf(id) => format!("start of {id}").into(),
            Anchor::EndOf(id) => format!("end of {id}").into(),
        },
        Own::Enabled => if directive.enabled { "yes" } else { "no" }.into(),
        Own::Name if directive.name == directive.activity_type => "".into(),
        Own::Name => write_text(&directive.name),
        Own::Tags => write_tags(&directive.tags).into(),
        Own::Metadata if fields(&directive.metadata).is_empty() => "".into(),
        Own::Metadata => serde_json::to_string(&directive.metadata)?.into(),
    })
}
