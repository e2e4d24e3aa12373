//! Each key of the format is declared once, with `record!`. Files, paths and the inspector all follow it.

/// Declares a table: `key: Type = default, in bounds;`, where the default and the bounds are optional.
macro_rules! record {
    ($(#[$meta:meta])* pub struct $name:ident {
        $($(#[doc = $doc:literal])* $field:ident: $type:ty $(= $default:expr)? $(, in $bounds:expr)?;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: record!(@either $({ $default })? { Default::default() }),)* }
            }
        }

        impl $crate::scene::reflect::Field for $name {
            fn value(&self) -> $crate::scene::Value {
                $crate::scene::Value::Table(vec![
                    $((record!(@key $field).to_owned(), $crate::scene::reflect::Field::value(&self.$field)),)*
                ])
            }

            fn form(&self) -> $crate::scene::Form {
                $crate::scene::Form::Table(vec![$($crate::scene::Entry {
                    key: record!(@key $field),
                    doc: concat!($($doc),*),
                    bounds: record!(@either $({ $bounds })? { $crate::scene::reflect::ANY }),
                    form: $crate::scene::reflect::Field::form(&self.$field),
                },)*])
            }

            fn assign(&mut self, value: &$crate::scene::Value, _: &$crate::scene::reflect::Bounds, faults: &mut $crate::scene::error::Faults) {
                $crate::scene::reflect::assign_table(self, value, faults);
            }

            fn part(&mut self, key: &str) -> Result<(&mut dyn $crate::scene::reflect::Field, Option<$crate::scene::reflect::Bounds>), String> {
                $(if key == record!(@key $field) {
                    return Ok((&mut self.$field, Some(record!(@either $({ $bounds })? { $crate::scene::reflect::ANY }))));
                })*
                Err($crate::scene::error::unknown("key", key, [$(record!(@key $field),)*]))
            }

            fn find_child(&self, key: &str) -> Option<(usize, Option<$crate::scene::reflect::Bounds>)> {
                let all = [$((record!(@key $field), record!(@either $({ $bounds })? { $crate::scene::reflect::ANY })),)*];
                let (index, (_, bounds)) = all.into_iter().enumerate().find(|(_, (known, _))| *known == key)?;
                Some((index, Some(bounds)))
            }

            fn child(&self, index: usize) -> Option<&dyn $crate::scene::reflect::Field> {
                [$(&self.$field as &dyn $crate::scene::reflect::Field,)*].into_iter().nth(index)
            }

            fn child_mut(&mut self, index: usize) -> Option<&mut dyn $crate::scene::reflect::Field> {
                [$(&mut self.$field as &mut dyn $crate::scene::reflect::Field,)*].into_iter().nth(index)
            }
        }
    };
    (@either $first:block $($second:block)?) => { $first };
    (@key r#type) => { "type" };
    (@key r#override) => { "override" };
    (@key $field:ident) => { stringify!($field) };
}

/// Declares a fixed list of words, which are read in any letter case. The first is the default.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$variant_meta])* $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn word(self) -> &'static str {
                [$($word,)*][self as usize]
            }

            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.word().eq_ignore_ascii_case(word))
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl $crate::scene::reflect::Field for $name {
            fn value(&self) -> $crate::scene::Value {
                $crate::scene::Value::Text(self.word().to_owned())
            }

            fn form(&self) -> $crate::scene::Form {
                $crate::scene::Form::Word(&[$($word,)*])
            }

            fn assign(&mut self, value: &$crate::scene::Value, _: &$crate::scene::reflect::Bounds, faults: &mut $crate::scene::error::Faults) {
                let $crate::scene::Value::Text(word) = value else { return faults.expected("a word in quotes", value) };
                match Self::from_word(word) {
                    Some(known) => *self = known,
                    None => faults.report($crate::scene::error::unknown("word", word, [$($word,)*])),
                }
            }
        }
    };
}
