//! The first round of questions about a node.

use super::{Question, Reader};
use crate::atspi::mapping::Basics;
use crate::atspi::object::Object;
use crate::atspi::protocol::{Interfaces, State, accessible, role};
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

    const OF_A_CELL: [Self; 2] = [Self::State, Self::Name];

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

    pub(super) fn take_basic(&mut self, index: usize, basic: Basic, reply: Option<&Reply>) {
        let is_cell_like = self.cell_interfaces(index).is_some();
        let slot = &mut self.slots[index];
        slot.dropped = !basic.take(reply, &mut slot.basics);
        if is_cell_like && matches!(basic, Basic::State) {
            // What can be selected in a table is a cell; the rest may be a header.
            if slot.basics.is(State::SELECTABLE) && slot.around.parent_role == Some(role::TABLE) {
                slot.basics.role = role::TABLE_CELL;
            } else {
                self.ask(index, Question::Basic(Basic::Role));
            }
        }
        if self.slots[index].pending == 0 && !self.slots[index].dropped {
            self.identify(index);
            self.explore(index);
        }
    }

    fn cell_interfaces(&self, index: usize) -> Option<Interfaces> {
        let around = &self.slots[index].around;
        self.quirks(index)
            .cell_interfaces
            .filter(|_| around.parent_interfaces.contains(Interfaces::TABLE) && !around.in_page)
    }

    /// Cells are many, so those of a toolkit whose cells are all alike are asked only what differs.
    pub(super) fn ask_basics(&mut self, index: usize) {
        let basics = match self.cell_interfaces(index) {
            _ if self.take_from_outline(index) => &[Basic::Role, Basic::State][..],
            Some(interfaces) => {
                self.slots[index].basics.interfaces = interfaces;
                &Basic::OF_A_CELL[..]
            }
            None => &Basic::ALL,
        };
        for basic in basics {
            self.ask(index, Question::Basic(*basic));
        }
    }
}
