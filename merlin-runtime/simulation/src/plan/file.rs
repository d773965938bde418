//! A plan file, which is JSON or CSV.

use std::path::Path;

use merlin_core::protocol::ModelType;
use merlin_core::value::Value;

use super::sheet::{self, Places};
use super::source::{read_bytes, text_of};
use super::{Dates, Plan, PlanError, Problem, Revision, SimulationConfig, dates, read, rewrite};

#[derive(Clone, PartialEq)]
pub(crate) enum PlanFile {
    Json(String),
    Sheet(Vec<u8>),
}

impl PlanFile {
    /// The extension tells the kind. Where it does not, as on standard input, the content does.
    pub(crate) fn read(path: &Path) -> Result<Self, PlanError> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if ["xlsx", "xls", "ods"].contains(&&*extension) {
            let problem = Problem::new(None, "", "a workbook cannot be read; save it as CSV");
            return Err(PlanError::from(problem).in_file(path));
        }
        let bytes = read_bytes(path)?;
        let content = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let is_sheet = match &*extension {
            "csv" | "tsv" => true,
            "json" => false,
            _ => !content.trim_ascii_start().starts_with(b"{") && sheet::open(&bytes).is_ok(),
        };
        Ok(if is_sheet { Self::Sheet(bytes) } else { Self::Json(text_of(path, bytes)?) })
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::Json(json) => json.as_bytes(),
            Self::Sheet(bytes) => bytes,
        }
    }

    /// The same file, changed only where the two plans differ.
    pub(crate) fn revised(
        &self,
        revision: &Revision<'_>,
        places: Option<&Places>,
    ) -> Result<Self, String> {
        match (self, places) {
            (Self::Json(json), _) => rewrite::json(json, revision).map(Self::Json),
            (Self::Sheet(bytes), Some(places)) => {
                sheet::rewrite(bytes, places, revision).map(Self::Sheet)
            }
            (Self::Sheet(_), None) => Err("its table cannot be read".into()),
        }
    }

    /// The same file with the notes and unknown fields that another has for some directives. Each
    /// pair is a directive's place here and its place there.
    pub(crate) fn with_notes_of(
        &self,
        source: &Self,
        places: Option<(&Places, &Places)>,
        pairs: &[(usize, usize)],
    ) -> Option<Self> {
        match (self, source) {
            (Self::Json(own), Self::Json(source)) => {
                rewrite::with_entries_of(own, source, pairs).ok().map(Self::Json)
            }
            (Self::Sheet(own), Self::Sheet(source)) => {
                let (places, source_places) = places?;
                sheet::with_notes_of((own, places), (source, source_places), pairs)
                    .ok()
                    .map(Self::Sheet)
            }
            _ => None,
        }
    }

    /// The configuration alone, on which the clock depends.
    pub(crate) fn configuration(&self, model: Option<&dyn ModelType>) -> Result<Value, String> {
        match self {
            Self::Json(json) => dates::configuration_in(json),
            Self::Sheet(bytes) => sheet::configuration_in(bytes, model),
        }
    }

    /// As much of the plan as could be read, what is wrong with the rest, and a sheet's cells.
    pub(crate) fn draft(
        &self,
        config: &SimulationConfig,
        dates: &Dates<'_>,
        model: Option<&dyn ModelType>,
    ) -> (Plan, Vec<Problem>, Option<Places>) {
        match self {
            Self::Json(json) => {
                let (plan, problems) = read::draft(json, config, dates);
                (plan, problems, None)
            }
            Self::Sheet(bytes) => sheet::draft(bytes, config, dates, model),
        }
    }
}
