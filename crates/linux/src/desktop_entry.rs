//! From an app's name in the desktop's menu to the names that its process goes by.

use std::fs;
use std::path::{Path, PathBuf};

use crate::session::variable;

/// The program names and window classes of the entries whose id or `Name` is `wanted`, in lower case.
pub fn aliases(wanted: &str) -> Vec<String> {
    let own = variable("XDG_DATA_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".local/share")));
    let shared = variable("XDG_DATA_DIRS").unwrap_or_else(|| "/usr/local/share:/usr/share".to_owned());
    let folders = own.into_iter().chain(shared.split(':').map(PathBuf::from));
    let files = folders.filter_map(|folder| fs::read_dir(folder.join("applications")).ok()).flatten().flatten();
    files
        .filter_map(|file| {
            let id = file.file_name().to_str()?.strip_suffix(".desktop")?.to_owned();
            Some(aliases_in(&id, &fs::read_to_string(file.path()).ok()?, wanted))
        })
        .flatten()
        .collect()
}

fn aliases_in(id: &str, entry: &str, wanted: &str) -> Vec<String> {
    let main_group = entry.lines().skip_while(|line| line.trim() != "[Desktop Entry]").skip(1);
    let pairs: Vec<_> =
        main_group.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('=')).collect();
    let value = |key: &str| pairs.iter().find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim());
    let wanted = wanted.strip_suffix(".desktop").unwrap_or(wanted).to_lowercase();
    if ![Some(id), value("Name")].into_iter().flatten().any(|name| name.to_lowercase() == wanted) {
        return Vec::new();
    }
    // With arguments of its own, the program may be only a launcher or an interpreter.
    let mut words = value("Exec").unwrap_or_default().split_whitespace();
    let program = words.next().filter(|_| words.all(|word| word.starts_with(['%', '-'])));
    let program = program.and_then(|program| Path::new(program.trim_matches('"')).file_name()?.to_str());
    [Some(id), value("StartupWMClass"), program].into_iter().flatten().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: &str =
        "[Desktop Entry]\r\nName=Text Editor\r\nExec=/usr/bin/edit %U\r\n[Desktop Action new]\r\nName=New\r\n";

    #[test]
    fn an_entry_is_found_by_its_name_or_id() {
        for wanted in ["text editor", "org.example.Edit", "org.example.edit.desktop"] {
            assert_eq!(aliases_in("org.example.Edit", ENTRY, wanted), ["org.example.edit", "edit"]);
        }
        assert!(aliases_in("org.example.Edit", ENTRY, "New").is_empty());
    }

    #[test]
    fn an_interpreter_is_no_alias() {
        assert_eq!(aliases_in("ledger", "[Desktop Entry]\nExec=python3 ledger.py\n", "ledger"), ["ledger"]);
    }
}
