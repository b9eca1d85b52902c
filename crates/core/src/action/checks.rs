//! Whether an element is ready for an action.

use serde::Serialize;

use super::Action;
use crate::model::{Abilities, Element, Reading, Role, States, Window};
use crate::tree::available_actions;
use crate::{Code, Error, Evidence, Result};

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub actionable: bool,
    checks: Vec<Check>,
}

#[derive(Debug, Clone, Serialize)]
struct Check {
    check: &'static str,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Pass,
    Fail,
    Unknown,
}

impl Check {
    fn new(check: &'static str, holds: Evidence<bool>, reason: &'static str) -> Self {
        let (status, reason) = match holds {
            Evidence::Known(true) => (Status::Pass, None),
            Evidence::Known(false) => (Status::Fail, Some(reason)),
            Evidence::Absent | Evidence::Unknown => (Status::Unknown, None),
        };
        Self { check, status, reason }
    }
}

impl Report {
    /// Being scrolled out of view does not fail `visible`: the action scrolls to its target.
    pub fn of(action: &Action, element: &Element) -> Self {
        let shown = element.states.map(|_| !element.is(States::HIDDEN) || element.is(States::IN_CLOSED_MENU));
        let mut checks = vec![Check::new("visible", shown, "hidden")];
        if !action.scrolls() {
            checks.push(Check::new("enabled", element.enabled(), "disabled"));
            // Toolkits withdraw the actions of a disabled control, and give them back with it.
            let undecided = element.is(States::DISABLED) && !action.is_offered_by(element);
            let offered = if undecided { Evidence::Unknown } else { Evidence::Known(action.is_offered_by(element)) };
            if action.edits() {
                let editable = if undecided { offered } else { element.states.map(|_| !element.is(States::READONLY)) };
                checks.push(Check::new("editable", editable, "read-only"));
            }
            checks.push(Check::new("supported_action", offered, "no semantic route"));
        }
        Self { actionable: checks.iter().all(|check| check.status == Status::Pass), checks }
    }

    /// Marks the element as out of reach after all.
    pub fn out_of_view(mut self) -> Self {
        self.actionable = false;
        self.checks[0] = Check::new("visible", Evidence::Known(false), "cannot be scrolled into view");
        self
    }

    fn failed(&self, name: &str) -> bool {
        self.checks.iter().any(|check| check.check == name && check.status == Status::Fail)
    }

    /// The error for a failure that waiting would not cure.
    pub fn refuse_if_hopeless(&self, action: &Action, element: &Element) -> Result<()> {
        if !self.failed("supported_action") {
            return Ok(());
        }
        let error = if self.failed("editable") {
            Error::new(Code::ActionNotSupported, format!("The {} is read-only", element.label()))
        } else {
            let message = format!("The {} offers no semantic route for {}", element.label(), action.name());
            Error::new(Code::ActionNotSupported, message).suggest(alternative(action, element))
        };
        Err(error.detail("actionable", false).detail("checks", &self.checks))
    }

    pub fn timeout(&self, timeout_ms: u64) -> Error {
        let reason = self.checks.iter().find_map(|check| check.reason).unwrap_or("of unknown state");
        Error::new(Code::Timeout, format!("The element did not become actionable: it is {reason}"))
            .suggest("Do what shows or enables it first, or allow more time with --timeout-ms.")
            .kind("actionability_timeout")
            .detail("timeout_ms", timeout_ms)
            .detail("last_report", self)
    }
}

fn alternative(action: &Action, element: &Element) -> String {
    let offered = available_actions(element);
    if element.role == Role::RadioButton && element.can(Abilities::ACTIVATE) && !action.edits() {
        "Check another button of its group.".to_owned()
    } else if offered.is_empty() {
        "The toolkit lets only a keyboard or a pointer do this. Look for a menu item or a button with the same effect."
            .to_owned()
    } else {
        format!("It offers: {}.", offered.join(", "))
    }
}

/// A semantic call would slip past a modal dialog, as no person's click could.
pub fn refuse_if_blocked(target: &Reading, windows: &[Window]) -> Result<()> {
    if target.root.element.is(States::BLOCKED) {
        return Err(Error::new(Code::ActionFailed, "A modal dialog blocks this page")
            .suggest("Deal with it first: snapshot --surface sheet")
            .detail("cause", "blocked_by_modal_dialog"));
    }
    let own_window = target.ancestors.first().unwrap_or(&target.root.element);
    let own = windows.iter().position(|window| window.address.as_ref() == Some(&own_window.address));
    // A popup belongs to whichever window is in front.
    let Some(own) = own.filter(|&own| windows[own].role != Role::Menu) else { return Ok(()) };
    let blocks =
        |(index, window): &(usize, &Window)| window.modal && window.visible && (*index > own || !windows[own].modal);
    let Some((_, dialog)) = windows.iter().enumerate().rfind(blocks) else { return Ok(()) };
    Err(Error::new(Code::ActionFailed, format!("The modal dialog {:?} blocks this window", dialog.title))
        .suggest(format!("Deal with it first: snapshot --window-id {}", dialog.id))
        .detail("cause", "blocked_by_modal_dialog")
        .detail("window_id", &dialog.id))
}
