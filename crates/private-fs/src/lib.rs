//! Folders and files that only their owner can read, written so that a crash leaves no half of one.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Why an existing path cannot serve as a private folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    Symlink,
    NotAFolder,
    ForeignOwner,
    OpenToOthers,
}

/// What is wrong with `path` as a private folder. A path that does not exist yet has no flaw.
pub fn flaw(path: &Path) -> io::Result<Option<Flaw>> {
    // Collecting drops a trailing slash, which would make the OS follow a link.
    let metadata = match fs::symlink_metadata(path.components().collect::<std::path::PathBuf>()) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if metadata.is_symlink() {
        return Ok(Some(Flaw::Symlink));
    }
    if !metadata.is_dir() {
        return Ok(Some(Flaw::NotAFolder));
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        if metadata.uid() != rustix::process::geteuid().as_raw() {
            return Ok(Some(Flaw::ForeignOwner));
        }
        if metadata.mode() & 0o077 != 0 {
            return Ok(Some(Flaw::OpenToOthers));
        }
    }
    Ok(None)
}

/// Creates `path` and its missing parents.
pub fn ensure_folder(path: &Path) -> io::Result<()> {
    folder_builder().recursive(true).create(path)
}

/// Creates `path`, and fails if it exists: a way to claim a name.
pub fn claim_folder(path: &Path) -> io::Result<()> {
    folder_builder().create(path)
}

/// Opens `path` for locking or writing, creating it if need be and keeping what it holds.
pub fn open_in_place(path: &Path) -> io::Result<File> {
    file_options().create(true).truncate(false).open(path)
}

/// Replaces `path` in one step, so that a reader sees the old content or the new.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = path.with_extension(format!("{:016x}.tmp", fastrand::u64(..)));
    let written = file_options()
        .create_new(true)
        .open(&draft)
        .and_then(|mut file| file.write_all(content))
        .and_then(|()| fs::rename(&draft, path));
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    written
}

fn folder_builder() -> DirBuilder {
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

fn file_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}
