use std::io::Read;

use crate::{Error, Result};

/// Standard input, where a front end has one to offer and it is not a terminal.
pub struct Stdin<'a>(pub Option<&'a mut dyn Read>);

impl Stdin<'_> {
    /// The input exactly as it is.
    pub fn read_text(&mut self, most_bytes: usize) -> Result<String> {
        String::from_utf8(self.read_bytes(most_bytes)?).map_err(|_| not_unicode())
    }

    /// A file that was piped in. Windows shells save those as UTF-16 with a byte order mark.
    pub fn read_document(&mut self, most_bytes: usize) -> Result<String> {
        let bytes = self.read_bytes(most_bytes)?;
        let unit: fn([u8; 2]) -> u16 = match bytes[..] {
            [0xff, 0xfe, ..] => u16::from_le_bytes,
            [0xfe, 0xff, ..] => u16::from_be_bytes,
            _ => return String::from_utf8(bytes).map_err(|_| not_unicode()),
        };
        String::from_utf16(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
            .map_err(|_| not_unicode())
    }

    fn read_bytes(&mut self, most_bytes: usize) -> Result<Vec<u8>> {
        let input = self.0.as_mut().ok_or_else(|| {
            Error::invalid("There is no piped standard input to read")
                .suggest("Pipe the text in, or pass it as an argument.")
        })?;
        let mut bytes = Vec::new();
        input
            .take(most_bytes as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| Error::invalid("Standard input cannot be read").platform_detail(error))?;
        if bytes.len() > most_bytes {
            return Err(Error::invalid(format!("Standard input holds more than the limit of {most_bytes} bytes"))
                .suggest("Send it in parts."));
        }
        Ok(bytes)
    }
}

fn not_unicode() -> Error {
    Error::invalid("Standard input is not UTF-8").suggest("Save it as UTF-8, or convert it with iconv.")
}
