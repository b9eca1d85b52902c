//! The vocabulary that adapters and commands share.

mod desktop;
mod element;
mod flags;
mod rect;
mod role;

pub use desktop::{App, Window};
pub use element::{Address, Element, NativeId, Node, Number, Reading, TableSize};
pub use flags::{Abilities, States};
pub use rect::{Axis, Direction, Rect};
pub use role::Role;
