//! Reads a typed number, which may be a sum and may have a unit, as in `1.2*2` or `30 cm`.

use std::time::{Duration, Instant};

/// A sum such as 9^9^9 would otherwise stop the window.
const PATIENCE: Duration = Duration::from_millis(200);

struct Deadline(Instant);

impl fend_core::Interrupt for Deadline {
    fn should_interrupt(&self) -> bool {
        Instant::now() > self.0
    }
}

/// The number in `unit`. Text with no unit of its own is taken to be in that one.
pub fn parse_quantity(text: &str, unit: &str) -> Option<f64> {
    let text = text.replace(',', ".").replace('−', "-");
    let unit = unit.replace('·', " ").replace('²', "^2").replace('³', "^3");
    let evaluate = |sum: String| {
        let (context, deadline) = (&mut fend_core::Context::new(), Deadline(Instant::now() + PATIENCE));
        let result = fend_core::evaluate_with_interrupt(&format!("({sum}) to 15 sf"), context, &deadline).ok()?;
        Some(result.get_main_result().trim_start_matches("approx. ").to_owned())
    };
    let converted = || evaluate(format!("({text}) to {unit}"))?.split([' ', '°']).next()?.parse().ok();
    let plain = text.parse().ok().or_else(|| evaluate(text.clone())?.parse().ok());
    plain.or_else(converted).filter(|number: &f64| !number.is_nan())
}

#[cfg(test)]
mod tests {
    use super::parse_quantity;

    #[test]
    fn sums_and_units_come_out_in_the_fields_unit() {
        for (text, unit, wanted) in [
            ("1.2*2", "m", 2.4),
            ("30 cm", "m", 0.3),
            ("1 m + 2,5 mm", "m", 1.0025),
            ("−1/8", "", -0.125),
            ("3000 rpm", "°/s", 18_000.0),
            ("2*15", "°", 30.0),
            ("pi rad", "°", 180.0),
            ("2 t", "kg", 2000.0),
            ("3 kN m", "N·m", 3000.0),
            ("7.85 g/cm^3", "kg/m³", 7850.0),
        ] {
            assert_eq!(parse_quantity(text, unit), Some(wanted), "{text}");
        }
        for text in ["4 kg", "abc", "1/0", "nan", "9^9^9"] {
            assert_eq!(parse_quantity(text, "m"), None, "{text}");
        }
    }
}
