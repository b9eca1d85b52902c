//! Which elements a search means.

use crate::model::{Element, Reading, Role, States};
use crate::platform::Gap;
use crate::tree::Outline;
use crate::{Code, Error, Result};

/// All given filters must hold. Texts are in [`folded`] form.
#[derive(Debug, Clone, Default)]
pub struct Query {
    pub role: Option<Role>,
    pub name: Option<String>,
    pub value: Option<String>,
    pub description: Option<String>,
    pub native_id: Option<String>,
    /// In the name, value or description of the element or of anything inside it.
    pub text: Option<String>,
    pub exact: bool,
    pub states: Vec<(States, bool)>,
}

/// Lower case, with each run of white space as one space.
pub fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

pub fn parse_role(word: &str) -> Result<Role> {
    Role::from_query(word).ok_or_else(|| {
        let roles: Vec<_> = Role::ALL.iter().map(|role| role.name()).collect();
        Error::invalid(format!("There is no role {word:?}")).suggest(format!("Use one of: {}.", roles.join(" ")))
    })
}

/// Parses `TOKEN` or `TOKEN=BOOL`.
pub fn parse_state(filter: &str) -> Result<(States, bool)> {
    let filter = filter.to_lowercase();
    let (token, wanted) = filter.split_once('=').unwrap_or((&filter, "true"));
    let state = States::PUBLIC.iter().find(|(name, _)| *name == token.trim()).map(|(_, state)| *state);
    state.zip(wanted.trim().parse().ok()).ok_or_else(|| {
        Error::invalid(format!("{filter:?} is not a state filter"))
            .suggest(format!("Use STATE, STATE=true or STATE=false with: {}.", States::all().names().join(" ")))
    })
}

/// A search must not pass part of a tree off as all of it.
pub fn require_whole(reading: Reading) -> Result<Reading> {
    let incomplete = |message: &str, cause: &str| {
        Error::new(Code::Timeout, message).kind("locator_incomplete").detail("cause", cause)
    };
    match reading.gap {
        None => Ok(reading),
        Some(Gap::Deadline) => Err(incomplete("Time ran out before the tree was read", "deadline")
            .suggest("Allow more time, or read a smaller region with --root.")),
        Some(Gap::Limit) => Err(incomplete("The tree is larger or deeper than one read may be", "traversal_limit")
            .suggest("Take a skeleton snapshot and read a smaller region with --root.")
            .detail("retryable", false)),
        Some(Gap::Withheld(fix)) => {
            Err(incomplete("The app does not publish all of its content", "unreadable_elements").suggest(fix))
        }
    }
}

impl Query {
    /// The indices of the matching rows, in document order.
    pub fn run(&self, outline: &Outline<'_>) -> Vec<usize> {
        let rows = &outline.rows;
        let speakers: Vec<usize> = (0..rows.len()).filter(|&i| self.says_text(&rows[i].node.element)).collect();
        let holds_text = |index: usize| {
            let next = speakers.get(speakers.partition_point(|&speaker| speaker < index));
            next.is_some_and(|&speaker| speaker < rows[index].end)
        };
        (0..rows.len()).filter(|&i| holds_text(i) && self.fits(&rows[i].node.element)).collect()
    }

    /// Like [`Self::run`], but without the elements that only contain the text or are hidden.
    pub fn run_on_shown(&self, outline: &Outline<'_>) -> Vec<usize> {
        let mut found: Vec<usize> = Vec::new();
        for (index, row) in outline.rows.iter().enumerate() {
            let element = &row.node.element;
            // A cell and its label show the text once between them.
            let echoes = found.last().is_some_and(|&last| {
                let outer = &outline.rows[last];
                index < outer.end && outer.node.element.name.trim() == element.name.trim() && !element.name.is_empty()
            });
            if !echoes && !element.is(States::HIDDEN) && self.fits(element) && self.says_text(element) {
                found.push(index);
            }
        }
        found
    }

    fn says_text(&self, element: &Element) -> bool {
        let texts = [element.name.as_str(), element.value_text().unwrap_or_default(), &element.description];
        texts.iter().any(|text| self.compares(&self.text, text))
    }

    fn fits(&self, element: &Element) -> bool {
        let native_id = element.native_id.as_ref().map_or("", |id| id.value.as_str());
        self.role.is_none_or(|role| role == element.role)
            && self.compares(&self.name, &element.name)
            && self.compares(&self.value, element.value_text().unwrap_or_default())
            && self.compares(&self.description, &element.description)
            && self.compares(&self.native_id, native_id)
            && self
                .states
                .iter()
                .all(|(state, on)| element.states.known().is_some_and(|own| own.contains(*state) == *on))
    }

    fn compares(&self, wanted: &Option<String>, text: &str) -> bool {
        wanted
            .as_ref()
            .is_none_or(|wanted| if self.exact { folded(text) == *wanted } else { folded(text).contains(wanted) })
    }
}
