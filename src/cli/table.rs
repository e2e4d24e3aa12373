//! The CSV table of probes, written a whole row at a time.

use std::path::Path;

use super::destination::Destination;
use super::failure::Failure;
use crate::output::csv;
use crate::sim::Sim;

pub struct Table<'a> {
    probes: &'a [String],
    destination: Destination<'a>,
    /// Whether all that has been written is ASCII, so that the table has no byte order mark yet.
    is_ascii: bool,
}

impl<'a> Table<'a> {
    /// Checks the probes before it touches the file.
    pub fn create(path: &'a Path, probes: &'a [String], sim: &Sim) -> Result<Self, Failure> {
        for probe in probes {
            sim.get(probe).map_err(|error| Failure::Usage(format!("--probe {probe}: {error}")))?;
        }
        let (mut destination, header) = (Destination::create(path)?, csv::table([csv::header(probes)].into_iter()));
        destination.write(header.as_bytes())?;
        Ok(Self { probes, destination, is_ascii: header.is_ascii() })
    }

    /// A removed object's cells are empty.
    pub fn add_row(&mut self, sim: &Sim) -> Result<(), Failure> {
        let row = csv::row(sim.time(), self.probes.iter().map(|probe| sim.get(probe).unwrap_or_default()));
        if self.is_ascii && !row.is_ascii() {
            self.is_ascii = false;
            self.destination.prepend(csv::BYTE_ORDER_MARK.as_bytes())?;
        }
        self.destination.write(row.as_bytes())
    }
}
