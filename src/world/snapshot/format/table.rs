//! Bulk state, stored as named columns.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A struct of which a list is stored as a map, from each field's name to the list of its values.
pub(crate) trait Row: Sized {
    type Columns: Serialize + DeserializeOwned;

    fn to_columns(rows: &[&Self]) -> Self::Columns;

    fn from_columns(columns: Self::Columns) -> Result<Vec<Self>, String>;
}

/// Declares a [`Row`]. A field with `= default` has no column while every row has that value, so files that were
/// written before the field existed still open. The first field has no default: its column gives the number of rows.
macro_rules! table {
    (
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident {
            $($(#[doc = $field_doc:literal])* $field:ident: $type:ty $(=> $layout:literal)? $(= $default:expr)?,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $visibility struct $name {
            $($(#[doc = $field_doc])* $(#[serde(default)] #[doc = stringify!($default)])? pub $field: $type,)*
        }

        const _: () = {
            #[derive(Default, serde::Deserialize, serde::Serialize)]
            #[serde(default, deny_unknown_fields)]
            $visibility struct Columns {
                $(#[serde(skip_serializing_if = "Vec::is_empty" $(, with = $layout)?)] $field: Vec<$type>,)*
            }

            impl $crate::world::snapshot::format::table::Row for $name {
                type Columns = Columns;

                fn to_columns(rows: &[&Self]) -> Columns {
                    let mut columns = Columns::default();
                    $(if true $(&& rows.iter().any(|row| row.$field != $default))? {
                        columns.$field = rows.iter().map(|row| Clone::clone(&row.$field)).collect();
                    })*
                    columns
                }

                fn from_columns(columns: Columns) -> Result<Vec<Self>, String> {
                    let lengths = [$((stringify!($field), columns.$field.len())),*];
                    let count = lengths[0].1;
                    if let Some((name, length)) = lengths.into_iter().find(|(_, length)| ![0, count].contains(length)) {
                        return Err(format!("the column `{name}` has {length} values, not {count}"));
                    }
                    $(let mut $field = columns.$field.into_iter();)*
                    let row = |_| {
                        $(let $field = $field.next()$(.or(Some($default)))?;)*
                        let missing = |name: &str| format!("the column `{name}` is missing");
                        Ok(Self { $($field: $field.ok_or_else(|| missing(stringify!($field)))?,)* })
                    };
                    (0..count).map(row).collect()
                }
            }
        };
    };
}
pub(super) use table;

/// For a list of rows.
pub(super) mod rows {
    use super::{Deserialize, Deserializer, Error, Row, Serialize, Serializer};

    pub fn serialize<T: Row, S: Serializer>(rows: &[T], writer: S) -> Result<S::Ok, S::Error> {
        T::to_columns(&Vec::from_iter(rows)).serialize(writer)
    }

    pub fn deserialize<'de, T: Row, D: Deserializer<'de>>(reader: D) -> Result<Vec<T>, D::Error> {
        T::from_columns(Deserialize::deserialize(reader)?).map_err(D::Error::custom)
    }
}

/// The rows that the rows of another table hold, and how many belong to each of those.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Nested<Columns> {
    counts: Vec<u8>,
    columns: Columns,
}

/// For a column in which each value is a short list of rows, or an optional row.
pub(super) mod nested {
    use super::{Deserialize, Deserializer, Error, Nested, Row, Serialize, Serializer};

    /// `Vec` and `Option`.
    pub trait Few<T>: Sized {
        fn rows(&self) -> &[T];

        fn from_rows(rows: Vec<T>) -> Option<Self>;
    }

    impl<T> Few<T> for Vec<T> {
        fn rows(&self) -> &[T] {
            self
        }

        fn from_rows(rows: Vec<T>) -> Option<Self> {
            Some(rows)
        }
    }

    impl<T> Few<T> for Option<T> {
        fn rows(&self) -> &[T] {
            self.as_slice()
        }

        fn from_rows(mut rows: Vec<T>) -> Option<Self> {
            Some(rows.pop()).filter(|_| rows.is_empty())
        }
    }

    pub fn serialize<T: Row, F: Few<T>, S: Serializer>(column: &[F], writer: S) -> Result<S::Ok, S::Error> {
        let counts = column.iter().map(|few| few.rows().len() as u8).collect();
        Nested { counts, columns: T::to_columns(&Vec::from_iter(column.iter().flat_map(F::rows))) }.serialize(writer)
    }

    pub fn deserialize<'de, T: Row, F: Few<T>, D: Deserializer<'de>>(reader: D) -> Result<Vec<F>, D::Error> {
        let Nested { counts, columns } = Nested::deserialize(reader)?;
        let mut rows = T::from_columns(columns).map_err(D::Error::custom)?.into_iter();
        let adds_up = counts.iter().map(|&count| usize::from(count)).sum::<usize>() == rows.len();
        let column = counts.into_iter().map(|count| F::from_rows(rows.by_ref().take(count.into()).collect()));
        column
            .collect::<Option<_>>()
            .filter(|_| adds_up)
            .ok_or_else(|| D::Error::custom("`counts` do not fit their columns"))
    }
}
