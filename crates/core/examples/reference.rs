//! Prints the command reference page.

fn main() {
    print!("{}", agent_desktop_core::command_reference());
}
