//! What works on this desktop, and the fix for what does not.

use agent_desktop_core::model::App;
use agent_desktop_core::platform::{Diagnostics, Finding, Wanted};
use agent_desktop_core::{Deadline, Result};

use crate::session::{self, SessionBus};
use crate::{Linux, atspi};

impl Diagnostics for Linux {
    fn accessibility(&self, request: bool, deadline: Deadline) -> Result<()> {
        if request {
            SessionBus::connect()?.enable(deadline)?;
        }
        atspi::registered_apps(&*self.atspi.bus(deadline)?, deadline).map(drop)
    }

    fn examine(&self, deadline: Deadline) -> Vec<Finding> {
        let (address, source) = session::bus_address();
        let session = SessionBus::connect();
        let mut findings = vec![match &session {
            Ok(_) => Finding::pass("session_bus", format!("The session bus is at {address}, found through {source}")),
            Err(error) => Finding {
                message: format!("{error} at {address}, looked for through {source}"),
                ..Finding::fail("session_bus", error)
            },
        }];
        match self.find_apps(Wanted::All, deadline) {
            Ok(apps) => {
                findings.push(Finding::pass("accessibility_bus", "The accessibility bus and its registry answer"));
                findings.extend(session.ok().and_then(|session| session.is_enabled(deadline)).map(switch_finding));
                findings.extend(app_findings(&apps));
            }
            Err(error) => findings.push(Finding::fail("accessibility_bus", &error)),
        }
        findings.push(match self.with_x11(deadline, |server| Ok(server.description.clone())) {
            Some(description) => Finding::pass("x11", format!("The X server is {description}")),
            None => Finding::warn(
                "x11",
                "No X server answers, so window positions may be missing and a focus that a dialog takes is not given back",
                "On an X11 desktop, set DISPLAY and XAUTHORITY to those of the session.",
            ),
        });
        findings
    }
}

fn switch_finding(enabled: bool) -> Finding {
    if enabled {
        return Finding::pass("accessibility_switch", "Apps are told to publish their trees");
    }
    Finding::warn(
        "accessibility_switch",
        "Accessibility is switched off, so Qt apps and browsers may publish no tree",
        "Run agent-desktop permissions --request, then restart those apps.",
    )
}

fn app_findings(apps: &[App]) -> Vec<Finding> {
    let names = |holds: fn(&App) -> bool| {
        apps.iter().filter(|app| holds(app)).map(|app| app.name.as_str()).collect::<Vec<_>>().join(", ")
    };
    let readable = apps.iter().filter(|app| app.handle.is_some() && !app.silent).count();
    let mut findings = vec![Finding::pass("apps", format!("Apps that publish a tree: {readable}"))];
    let (silent, treeless) = (names(|app| app.silent), names(|app| app.handle.is_none()));
    if !silent.is_empty() {
        findings.push(Finding::warn(
            "unresponsive_apps",
            format!("These apps do not answer: {silent}"),
            "Wait for them, or restart them.",
        ));
    }
    if !treeless.is_empty() {
        findings.push(Finding::warn(
            "apps_without_tree",
            format!("These apps have a window but publish no tree: {treeless}"),
            "Restart them now that the accessibility bus runs: Chromium and Electron with \
             --force-renderer-accessibility and ACCESSIBILITY_ENABLED=1, Firefox with GNOME_ACCESSIBILITY=1, Qt with \
             QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1, and none with NO_AT_BRIDGE or GTK_A11Y=none.",
        ));
    }
    findings
}
