//! The CSV table of probes.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use super::{Failure, cannot_write};
use crate::sim::{Sim, csv_header, csv_row};

pub struct Table<'a> {
    path: &'a Path,
    probes: &'a [String],
    file: BufWriter<File>,
}

impl<'a> Table<'a> {
    /// Checks the probes before it touches the file.
    pub fn create(path: &'a Path, probes: &'a [String], sim: &Sim) -> Result<Self, Failure> {
        for probe in probes {
            sim.get(probe).map_err(|error| Failure::Usage(format!("--probe {probe}: {error}")))?;
        }
        let file = BufWriter::new(File::create(path).map_err(|error| cannot_write(path, &error))?);
        let mut table = Self { path, probes, file };
        table.write_line(&csv_header(probes))?;
        Ok(table)
    }

    /// A removed object's cells are empty.
    pub fn add_row(&mut self, sim: &Sim) -> Result<(), Failure> {
        self.write_line(&csv_row(sim.time(), self.probes.iter().map(|probe| sim.get(probe).unwrap_or_default())))
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        self.file.flush().map_err(|error| cannot_write(self.path, &error))
    }

    fn write_line(&mut self, line: &str) -> Result<(), Failure> {
        writeln!(self.file, "{line}").map_err(|error| cannot_write(self.path, &error))
    }
}
