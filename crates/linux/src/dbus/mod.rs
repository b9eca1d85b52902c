//! Pipelined D-Bus calls with deadlines.
//!
//! zbus encodes and decodes every message. The socket is driven here, on the caller's thread, so
//! that hundreds of calls share a system call and no runtime has to start.

mod batch;
mod link;
mod message;

pub use batch::Batch;
pub use link::Link;
pub use message::{Call, Fault, Reply, daemon};
