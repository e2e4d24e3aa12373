//! A CSV table, written a whole row at a time.

use std::path::Path;

use super::destination::Destination;
use super::failure::Failure;
use crate::output::csv;
use crate::scene::Value;

pub struct Table<'a> {
    destination: Destination<'a>,
    /// Whether all that has been written is ASCII, so that the table has no byte order mark yet.
    is_ascii: bool,
}

impl<'a> Table<'a> {
    pub fn create(path: &'a Path, columns: impl IntoIterator<Item = String>) -> Result<Self, Failure> {
        let header = csv::table([csv::line(columns.into_iter().map(Value::Text))].into_iter());
        let mut destination = Destination::create(path)?;
        destination.write(header.as_bytes())?;
        Ok(Self { destination, is_ascii: header.is_ascii() })
    }

    pub fn add_line(&mut self, line: &str) -> Result<(), Failure> {
        if self.is_ascii && !line.is_ascii() {
            self.is_ascii = false;
            self.destination.prepend(csv::BYTE_ORDER_MARK.as_bytes())?;
        }
        self.destination.write(line.as_bytes())
    }
}
