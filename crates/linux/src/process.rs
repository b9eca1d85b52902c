//! What `/proc` says about a process.

use std::fs;
use std::path::Path;

struct Stat {
    state: char,
    start_ticks: String,
}

fn stat(pid: u32) -> Option<Stat> {
    let text = String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/stat")).ok()?).into_owned();
    // The name comes before these fields, and may hold anything.
    let mut fields = text.rsplit_once(')')?.1.split_whitespace();
    Some(Stat { state: fields.next()?.chars().next()?, start_ticks: fields.nth(18)?.to_owned() })
}

/// Tells this process from any other that had or will have its pid. `None` if it is not running.
pub fn instance(pid: u32) -> Option<String> {
    static BOOT: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().chars().take(8).collect()
    });
    stat(pid).filter(|stat| !matches!(stat.state, 'Z' | 'X')).map(|stat| format!("{}-{}", *BOOT, stat.start_ticks))
}

/// Stopped by a signal or a debugger, so that waiting for it is pointless.
pub fn is_stopped(pid: u32) -> bool {
    stat(pid).is_some_and(|stat| matches!(stat.state, 'T' | 't'))
}

/// What the process may be called, best first: its script if it runs one, and its program.
pub fn names(pid: u32) -> Vec<String> {
    let command_line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let command_line = String::from_utf8_lossy(&command_line);
    // Browsers rewrite their command line as one string.
    let mut words = command_line.split(['\0', ' ']);
    let stem = |word: &str| Path::new(word).file_stem().map(|stem| stem.to_string_lossy().into_owned());
    let program = words.next().and_then(stem);
    let interprets = program
        .as_ref()
        .is_some_and(|name| ["python", "perl", "ruby", "gjs", "node", "wish"].iter().any(|p| name.starts_with(p)));
    let script = words.find(|word| !word.starts_with('-')).filter(|_| interprets).and_then(stem);
    let thread = fs::read_to_string(format!("/proc/{pid}/comm")).ok().map(|name| name.trim_end().to_owned());
    [script, program, thread].into_iter().flatten().collect()
}

/// A variable of the process's environment, if it is ours to read and not empty.
pub fn variable(pid: u32, name: &str) -> Option<String> {
    let environment = fs::read(format!("/proc/{pid}/environ")).ok()?;
    let value =
        environment.split(|byte| *byte == 0).find_map(|pair| pair.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
    String::from_utf8(value.to_vec()).ok().filter(|value| !value.is_empty())
}
