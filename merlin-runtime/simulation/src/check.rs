//! Holding results to a mission's constraints. Start from [`Results::check`].

mod json;
mod text;

use merlin_core::__private::{Checker, SpanRecord};
use merlin_core::constraints::Violation;

use crate::results::Span;
use crate::{Results, SourceLocation};
use merlin_engine::panics;

/// What a mission's constraints make of one run. It displays as the text that `check` prints.
#[derive(Debug)]
pub struct Check<'a> {
    pub(crate) results: &'a Results,
    findings: Vec<Finding>,
    /// The directive from which each span descends.
    directives: Vec<Option<i64>>,
}

/// How one constraint fared.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The constraint's name, after the path of its subsystem.
    pub name: String,
    /// Its doc comment.
    pub description: Option<&'static str>,
    /// Where it is written.
    pub source: SourceLocation,
    /// Its violations, in the order of their starts. Their activities are for [`Results::span`].
    pub violations: Vec<Violation>,
    /// Why it could not be checked, if it could not.
    pub error: Option<String>,
}

impl Results {
    /// Checks the constraints of the mission and its subsystems over the time that was simulated.
    pub fn check(&self) -> Check<'_> {
        let built = self.blueprint.built().expect("the model was built from this before");
        let nodes = built.catalog.nodes.iter().zip(self.profiles());
        let profiles = nodes
            .filter_map(|(node, profile)| Some((*node, profile.resource(), profile.stored()?)));
        let spans = self.spans().map(|span| SpanRecord {
            id: span.index(),
            directive_type: span.directive_type(),
            activity_type: span.activity_type(),
            is_root: span.parent().is_none(),
            start: span.start(),
            end: span.end(),
            arguments: span.arguments(),
        });
        let checker = Checker::new(&built.model, self.window().into(), profiles, spans);
        let is_recorded = self.profiles().all(|profile| profile.segments().len() > 0);
        let findings = checker.constraints().into_iter().map(|constraint| {
            let outcome = if is_recorded {
                panics::catch(|| checker.check(&constraint)).map_err(|panic| panic.to_string())
            } else {
                Err("the run stopped before its resources were recorded".into())
            };
            let outcome = outcome.and_then(|violations| self.verify(violations));
            Finding {
                name: constraint.name,
                description: constraint.description,
                source: constraint.source.into(),
                error: outcome.as_ref().err().cloned(),
                violations: outcome.unwrap_or_default(),
            }
        });
        let mut directives = Vec::new();
        for span in self.spans() {
            directives
                .push(span.parent().map_or(span.directive(), |parent| directives[parent.index()]));
        }
        Check { results: self, findings: findings.collect(), directives }
    }

    /// A rule that makes its own violations might name any number as an activity.
    fn verify(&self, violations: Vec<Violation>) -> Result<Vec<Violation>, String> {
        let mut named = violations.iter().flat_map(|violation| &violation.activities);
        match named.find(|&&id| self.span(id).is_none()) {
            Some(id) => Err(format!("a violation names the activity {id}, and there is none")),
            None => Ok(violations),
        }
    }
}

impl Check<'_> {
    /// Whether the run was complete, and every constraint was checked and holds.
    pub fn passed(&self) -> bool {
        let holds = |finding: &Finding| finding.violations.is_empty() && finding.error.is_none();
        self.results.is_complete() && self.findings.iter().all(holds)
    }

    /// Each constraint, in the order of their names.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    fn spans(&self, indices: &[usize]) -> impl Iterator<Item = Span<'_>> {
        indices.iter().filter_map(|&index| self.results.span(index))
    }

    /// How many violations there are in all.
    pub fn violation_count(&self) -> usize {
        self.findings.iter().map(|finding| finding.violations.len()).sum()
    }
}
