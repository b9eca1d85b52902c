//! `get` and `is`: one live fact about one element.

use serde::Serialize;
use serde_json::json;

use super::{Command, milliseconds};
use crate::envelope::Reply;
use crate::model::Element;
use crate::platform::{Geometry, ReadPlan};
use crate::refs::{Purpose, RefId, Target};
use crate::request::Stdin;
use crate::waiting::WaitFlags;
use crate::{Context, Result};

#[derive(Debug, clap::Args)]
struct Subject {
    /// The element
    #[arg(value_name = "REF")]
    ref_id: String,
    /// How long the app may take to answer
    #[arg(long, value_name = "MS", default_value_t = 5000, value_parser = milliseconds())]
    timeout_ms: u64,
}

/// Read a property of an element as it is now
#[derive(Debug, clap::Args)]
pub struct Get {
    #[command(flatten)]
    subject: Subject,
    /// `text` is the value of a field and the name of anything else; `title` is the name
    #[arg(long, value_enum, default_value_t = Property::Text)]
    property: Property,
}

/// Ask whether an element is in a state now
#[derive(Debug, clap::Args)]
pub struct Is {
    #[command(flatten)]
    subject: Subject,
    /// The state to ask about
    #[arg(long, value_enum, default_value_t = State::Visible)]
    property: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Property {
    Text,
    Value,
    Title,
    Bounds,
    Role,
    States,
}

#[derive(Debug, Clone, Copy, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum State {
    Visible,
    Enabled,
    Checked,
    Focused,
    Expanded,
    Selected,
}

impl Subject {
    fn read(&self, context: &Context<'_>, geometry: Geometry) -> Result<Element> {
        let (plan, deadline) = (ReadPlan::element().with(geometry), context.budget(self.timeout_ms).calls);
        Ok(Target::load(context, &self.ref_id)?.resolve(context, &plan, Purpose::Read, deadline)?.root.element)
    }
}

impl Command for Get {
    fn validate(&mut self, _: &mut Stdin<'_>) -> Result<()> {
        self.subject.ref_id.parse::<RefId>().map(drop)
    }

    fn run(&self, context: &Context<'_>, _: Option<&WaitFlags>) -> Result<Reply> {
        let geometry = if self.property == Property::Bounds { Geometry::Screen } else { Geometry::Sparse };
        let element = self.subject.read(context, geometry)?;
        let is_filled = |text: &&str| !text.trim().is_empty();
        let (name, value) = (Some(element.name.as_str()).filter(is_filled), element.value_text().filter(is_filled));
        let answer = match self.property {
            Property::Text if element.role.holds_input() => json!(value.or(name)),
            Property::Text => json!(name.or(value)),
            Property::Value => json!(element.value_text()),
            Property::Title => json!(name),
            Property::Bounds => json!(element.bounds.known()),
            Property::Role => json!(element.role),
            Property::States => json!(element.states.known().map(|states| states.names())),
        };
        let mut data = json!({"ref": self.subject.ref_id, "property": self.property, "value": answer, "live": true});
        if element.value_truncated && matches!(self.property, Property::Text | Property::Value) {
            data["value_truncated"] = json!(true);
        }
        Reply::of(&data)
    }
}

impl Command for Is {
    fn validate(&mut self, _: &mut Stdin<'_>) -> Result<()> {
        self.subject.ref_id.parse::<RefId>().map(drop)
    }

    fn run(&self, context: &Context<'_>, _: Option<&WaitFlags>) -> Result<Reply> {
        let element = self.subject.read(context, Geometry::Relative)?;
        let answer = match self.property {
            State::Visible => element.visible(),
            State::Enabled => element.enabled(),
            State::Checked => element.checked(),
            State::Focused => element.focused(),
            State::Expanded => element.expanded(),
            State::Selected => element.selected(),
        };
        Reply::of(&json!({
            "ref": self.subject.ref_id,
            "property": self.property,
            "result": answer.known().unwrap_or(false),
            "applicable": answer.known().is_some(),
        }))
    }
}
