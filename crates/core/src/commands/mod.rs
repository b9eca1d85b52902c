//! The command table. A command's arguments, defaults and help are its struct's; the command line,
//! `batch` and the reference page are all derived from that.

mod actions;
mod batch;
mod find;
mod inspect;
mod lists;
pub mod snapshot;
mod system;
mod text_entry;
mod wait;

use clap::{ArgMatches, Args, FromArgMatches};

use crate::envelope::Reply;
use crate::waiting::{LONGEST_WAIT_MS, WaitFlags};
use crate::{Context, Result};

pub trait Command {
    /// Checks what the argument parser cannot, and takes in standard input. Touches no desktop.
    fn validate(&mut self, _stdin: &mut crate::request::Stdin<'_>) -> Result<()> {
        Ok(())
    }

    /// In a batch, runs before the entry that comes before this one.
    fn take_baseline(&mut self, _context: &Context<'_>) -> Result<()> {
        Ok(())
    }

    /// `wait` is given only to commands whose row admits the wait flags.
    fn run(&self, context: &Context<'_>, wait: Option<&WaitFlags>) -> Result<Reply>;
}

/// What a command may do to the desktop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    Act,
}

pub struct Spec {
    pub name: &'static str,
    pub effect: Effect,
    define: fn(clap::Command) -> clap::Command,
    pub parse: fn(&ArgMatches) -> Result<Box<dyn Command>, clap::Error>,
}

const fn row<C: Command + Args + FromArgMatches + 'static>(name: &'static str, effect: Effect) -> Spec {
    Spec { name, effect, define: C::augment_args, parse: |matches| Ok(Box::new(C::from_arg_matches(matches)?)) }
}

pub static TABLE: &[Spec] = &[
    row::<snapshot::Snapshot>("snapshot", Effect::Read),
    row::<find::Find>("find", Effect::Read),
    row::<inspect::Get>("get", Effect::Read),
    row::<inspect::Is>("is", Effect::Read),
    row::<lists::ListApps>("list-apps", Effect::Read),
    row::<lists::ListWindows>("list-windows", Effect::Read),
    row::<lists::ListSurfaces>("list-surfaces", Effect::Read),
    row::<actions::Click>("click", Effect::Act),
    row::<actions::RightClick>("right-click", Effect::Act),
    row::<text_entry::Type>("type", Effect::Act),
    row::<text_entry::SetValue>("set-value", Effect::Act),
    row::<actions::Clear>("clear", Effect::Act),
    row::<actions::Select>("select", Effect::Act),
    row::<actions::Toggle>("toggle", Effect::Act),
    row::<actions::Check>("check", Effect::Act),
    row::<actions::Uncheck>("uncheck", Effect::Act),
    row::<actions::Expand>("expand", Effect::Act),
    row::<actions::Collapse>("collapse", Effect::Act),
    row::<actions::Scroll>("scroll", Effect::Act),
    row::<actions::ScrollTo>("scroll-to", Effect::Act),
    row::<wait::Wait>("wait", Effect::Read),
    row::<batch::Batch>("batch", Effect::Act),
    row::<system::Status>("status", Effect::Read),
    row::<system::Permissions>("permissions", Effect::Read),
    row::<system::Version>("version", Effect::Read),
    row::<system::Doctor>("doctor", Effect::Read),
];

impl Spec {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLE.iter().find(|spec| spec.name == name)
    }

    pub fn definition(&self) -> clap::Command {
        (self.define)(clap::Command::new(self.name))
    }

    pub fn takes_wait_flags(&self) -> bool {
        self.name == "snapshot" || (self.effect == Effect::Act && self.name != "batch")
    }
}

/// The parser of every argument that is a time in milliseconds.
pub fn milliseconds() -> clap::builder::RangedU64ValueParser {
    clap::value_parser!(u64).range(..=LONGEST_WAIT_MS)
}
