//! Where a command writes its result.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

use super::failure::Failure;
use crate::output;
use crate::scene::{Scene, why_unwritable};

/// Nothing is buffered, so whatever has been written outlasts the process, however that ends.
pub enum Destination<'a> {
    StandardOutput,
    File(File, &'a Path),
}

impl<'a> Destination<'a> {
    pub fn means_standard_output(path: &Path) -> bool {
        path.as_os_str() == "-"
    }

    /// Fails if writing to `path` would replace a file that `scene` was read from.
    pub fn refuse_inputs(path: &Path, scene: &Scene) -> Result<(), Failure> {
        if Self::means_standard_output(path) {
            return Ok(());
        }
        output::refuse_inputs(path, scene).map_err(Failure::Refused)
    }

    pub fn create(path: &'a Path) -> Result<Self, Failure> {
        if Self::means_standard_output(path) {
            return Ok(Self::StandardOutput);
        }
        Ok(Self::File(File::create(path).map_err(|error| cannot_write(path, &error))?, path))
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        match self {
            Self::StandardOutput => Ok(io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())?),
            Self::File(file, path) => file.write_all(bytes).map_err(|error| cannot_write(path, &error)),
        }
    }

    /// Puts `bytes` before all that has been written. A pipe or a terminal cannot go back, and is left as it is.
    pub fn prepend(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        match self {
            Self::File(file, path) if path.is_file() => std::fs::read(&path)
                .and_then(|written| file.rewind().and_then(|()| file.write_all(&[bytes, &written].concat())))
                .map_err(|error| cannot_write(path, &error)),
            _ => Ok(()),
        }
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::Refused(format!("{}: cannot be written: {}", path.display(), why_unwritable(error)))
}
