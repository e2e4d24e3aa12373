use std::fmt;

/// Anything that a path can name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An optional key that is not set.
    #[default]
    Absent,
    /// `true` or `false`.
    Bool(bool),
    /// In the units of scene files: SI, with angles in degrees.
    Number(f64),
    /// A name, a word from a fixed list, or free text.
    Text(String),
    /// Vectors and rotations are lists of numbers.
    List(Vec<Value>),
    /// Keys with their values, in order.
    Table(Vec<(String, Value)>),
}

impl Value {
    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The numbers, if it is a list of exactly `N` of them.
    pub fn numbers<const N: usize>(&self) -> Option<[f64; N]> {
        let Self::List(items) = self else { return None };
        items.iter().map(Self::number).collect::<Option<Vec<f64>>>()?.try_into().ok()
    }

    pub(crate) fn of_numbers(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::List(numbers.into_iter().map(Self::Number).collect())
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<[f64; 3]> for Value {
    fn from(vector: [f64; 3]) -> Self {
        Self::of_numbers(vector)
    }
}

/// Much as it would stand in a scene file.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => write!(formatter, "nothing"),
            Self::Bool(flag) => write!(formatter, "{flag}"),
            Self::Number(number) if *number == 0.0 || (1e-4..1e6).contains(&number.abs()) => {
                write!(formatter, "{number}")
            }
            Self::Number(number) => write!(formatter, "{number:e}"),
            Self::Text(text) => write!(formatter, "{text:?}"),
            Self::List(items) => {
                write!(formatter, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Table(entries) => {
                let entries: Vec<String> = entries.iter().map(|(key, value)| format!("{key} = {value}")).collect();
                write!(formatter, "{{ {} }}", entries.join(", "))
            }
        }
    }
}
