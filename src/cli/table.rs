//! The CSV table of probes.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use super::{Failure, cannot_write};
use crate::scene::Value;
use crate::sim::Sim;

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
        table.write_line("time", probes.iter().map(|probe| text_cell(probe)).collect())?;
        Ok(table)
    }

    /// A removed object's cells are empty.
    pub fn add_row(&mut self, sim: &Sim) -> Result<(), Failure> {
        let cell = |probe: &String| match sim.get(probe).unwrap_or_default() {
            Value::Absent => String::new(),
            Value::Text(text) => text_cell(&text),
            plain @ (Value::Number(_) | Value::Bool(_)) => plain.to_string(),
            other => text_cell(&other.to_string()),
        };
        self.write_line(&sim.time().to_string(), self.probes.iter().map(cell).collect())
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        self.file.flush().map_err(|error| cannot_write(self.path, &error))
    }

    fn write_line(&mut self, first: &str, cells: Vec<String>) -> Result<(), Failure> {
        writeln!(self.file, "{first},{}", cells.join(",")).map_err(|error| cannot_write(self.path, &error))
    }
}

/// Quoted as RFC 4180 asks, and with an apostrophe before anything that a spreadsheet would run as a formula.
fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = if is_formula { format!("'{text}") } else { text.to_owned() };
    if text.contains([',', ';', '"', '\n', '\r', '\t']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}
