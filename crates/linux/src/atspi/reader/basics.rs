//! The first round of questions about a node.

use super::{Question, Reader};
use crate::atspi::mapping::Basics;
use crate::atspi::object::Object;
use crate::atspi::protocol::{Interfaces, State, accessible};
use crate::dbus::{Call, Reply};

#[derive(Debug, Clone, Copy)]
pub enum Basic {
    Role,
    State,
    Name,
    Interfaces,
    ChildCount,
    Description,
}

impl Basic {
    pub const ALL: [Self; 6] =
        [Self::Role, Self::State, Self::Name, Self::Interfaces, Self::ChildCount, Self::Description];

    pub fn call(self, object: &Object) -> Call {
        match self {
            Self::Role => object.call(accessible::GET_ROLE, &()),
            Self::State => object.call(accessible::GET_STATE, &()),
            Self::Name => object.get(accessible::NAME),
            Self::Interfaces => object.call(accessible::GET_INTERFACES, &()),
            Self::ChildCount => object.get(accessible::CHILD_COUNT),
            Self::Description => object.get(accessible::DESCRIPTION),
        }
    }

    /// Notes the answer. False if it shows that there is no such object.
    pub fn take(self, reply: Option<&Reply>, basics: &mut Basics) -> bool {
        match self {
            Self::Role => return reply.and_then(Reply::parse).map(|role| basics.role = role).is_some(),
            Self::State => {
                basics.state = reply.and_then(Reply::parse::<Vec<u32>>).map(|words| State::from_words(&words))
            }
            Self::Name => basics.name = reply.and_then(Reply::property).unwrap_or_default(),
            Self::Interfaces => {
                basics.interfaces =
                    Interfaces::from_names(&reply.and_then(Reply::parse::<Vec<&str>>).unwrap_or_default())
            }
            Self::ChildCount => basics.child_count = reply.and_then(Reply::property).unwrap_or_default(),
            Self::Description => basics.description = reply.and_then(Reply::property).unwrap_or_default(),
        }
        true
    }
}

impl Reader<'_> {
    pub(super) fn is_plain_item(&self, index: usize) -> bool {
        let around = &self.slots[index].around;
        self.quirks(index).plain_items && around.parent_interfaces.contains(Interfaces::TABLE) && !around.in_page
    }

    pub(super) fn ask_basics(&mut self, index: usize) {
        let count = if self.is_plain_item(index) { 3 } else { Basic::ALL.len() };
        if self.is_plain_item(index) {
            self.slots[index].basics.interfaces = Interfaces::COMPONENT;
        }
        for basic in &Basic::ALL[..count] {
            self.ask(index, Question::Basic(*basic));
        }
    }
}
