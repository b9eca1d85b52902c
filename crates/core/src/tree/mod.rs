//! A snapshot is a pipeline: read, interpret, shrink, give out refs, render.

mod interpret;
mod offers;
mod outline;
mod render;
mod shrink;

pub use offers::{available_actions, earns_ref};
pub use outline::Outline;
pub use render::Rendered;
pub use shrink::{Shape, shrink};

use crate::model::{Address, App, Reading};
use crate::platform::{Platform, ReadPlan};
use crate::{Deadline, Result};

/// Reads a subtree and works out what follows from its structure. Every command reads through here,
/// so an element has the same name and states in a snapshot as when its ref is used.
pub fn read(
    platform: &dyn Platform,
    app: &App,
    root: &Address,
    plan: &ReadPlan,
    deadline: Deadline,
) -> Result<Option<Reading>> {
    let mut reading = platform.read(app, root, plan, deadline)?;
    if let Some(reading) = &mut reading {
        interpret::interpret(reading);
    }
    Ok(reading)
}
