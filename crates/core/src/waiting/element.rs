//! `wait --element`: a predicate on one ref.

use serde_json::{Value, json};

use super::{Attempt, Pending, retry};
use crate::action::{Action, Report};
use crate::context::Budget;
use crate::model::Element;
use crate::platform::ReadPlan;
use crate::refs::{Purpose, Target};
use crate::{Code, Context, Evidence, Result};

#[derive(Debug, Clone)]
pub enum Predicate {
    Exists,
    Enabled,
    Visible,
    Actionable(Action),
    Value(String),
}

impl Predicate {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Exists => "exists",
            Self::Enabled => "enabled",
            Self::Visible => "visible",
            Self::Actionable(_) => "actionable",
            Self::Value(_) => "value",
        }
    }

    /// Whether it holds, and the contract's `observed`, which never repeats a value.
    fn observe(&self, element: &Element) -> (bool, Value) {
        let state = |state: Evidence<bool>| {
            let holds = state == Evidence::Known(true);
            (holds, json!({self.name(): holds, "applicable": state.known().is_some()}))
        };
        match self {
            Self::Exists => (true, json!({"exists": true})),
            Self::Enabled => state(element.enabled()),
            Self::Visible => state(element.visible()),
            Self::Actionable(action) => {
                let report = Report::of(action, element);
                (report.actionable, json!(report))
            }
            Self::Value(expected) => {
                let value = element.value_text();
                let matched = value == Some(expected) && !element.value_truncated;
                let observed = json!({
                    "matched": matched,
                    "value_present": value.is_some(),
                    "value_chars": value.map_or(0, |value| value.chars().count()),
                    "expected_chars": expected.chars().count(),
                });
                (matched, observed)
            }
        }
    }
}

pub fn wait(context: &Context<'_>, ref_id: &str, predicate: &Predicate, budget: Budget) -> Result<Value> {
    let target = Target::load(context, ref_id)?;
    let outcome = retry(context.platform, Some(&target.app), budget, |deadline| {
        match target.resolve(context, &ReadPlan::element(), Purpose::Read, deadline) {
            // Toolkits take an element out of the tree while it is hidden, and put it back later.
            Err(error) if error.code() == Code::StaleRef && !error.process_exited() => {
                Ok(Attempt::NotYet(Pending { last_observed: Some(json!({"exists": false})), last_error: Some(error) }))
            }
            reading => Ok(match predicate.observe(&reading?.root.element) {
                (true, observed) => Attempt::Done(observed),
                (false, observed) => Pending::saw(observed),
            }),
        }
    })?;
    let observed = outcome
        .map_err(|pending| pending.timeout("predicate", predicate.name(), budget.timeout_ms).detail("ref", ref_id))?;
    Ok(json!({"ref": ref_id, "predicate": predicate.name(), "observed": observed}))
}
