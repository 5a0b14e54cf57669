//! Value types and checks that several parts of a scene file use.

use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::model::{Error, Result, suggest};

/// A count or an index. Scripts often write one as `4.0` or `1e3`.
#[derive(Clone, Copy, Serialize)]
pub(super) struct LenientU64(pub u64);

impl<'de> Deserialize<'de> for LenientU64 {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        Self::try_from(f64::deserialize(reader)?).map_err(D::Error::custom)
    }
}

impl TryFrom<f64> for LenientU64 {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if number.fract() == 0.0 && (0.0..=9e15).contains(&number) {
            return Ok(Self(number as u64));
        }
        Err(format!("must be a whole number that is not negative, not {number:?}"))
    }
}

impl LenientU64 {
    pub fn narrow(self, place: &str) -> Result<u32> {
        self.0.try_into().map_err(|_| Error::invalid(place, format!("{} is too large", self.0)))
    }
}

/// A list of exactly `N` numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Numbers<T, const N: usize>(pub [T; N]);

impl<'de, T: Deserialize<'de>, const N: usize> Deserialize<'de> for Numbers<T, N> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let wrong_length = |list: Vec<T>| D::Error::custom(format!("must have {N} numbers, not {}", list.len()));
        Vec::deserialize(reader)?.try_into().map(Self).map_err(wrong_length)
    }
}

impl<T: Serialize, const N: usize> Serialize for Numbers<T, N> {
    fn serialize<S: serde::Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        self.0[..].serialize(writer)
    }
}

/// Finds a type name, in any letter case.
pub(super) fn look_up<T: Copy>(place: &str, name: &str, known: &[(&str, T)]) -> Result<T> {
    let found = known.iter().find(|(candidate, _)| candidate.eq_ignore_ascii_case(name));
    let names: Vec<&str> = known.iter().map(|(name, _)| *name).collect();
    found
        .map(|(_, value)| *value)
        .ok_or_else(|| Error::invalid(place, format!("`{name}` is not known; {}", suggest(name, &names))))
}

pub(super) fn name_of<T: PartialEq>(value: T, known: &[(&str, T)]) -> Option<String> {
    known.iter().find(|(_, candidate)| *candidate == value).map(|(name, _)| (*name).into())
}

/// An object whose keys are the user's names, in the file's order.
pub(super) struct Named<T>(pub Vec<(String, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        reader.deserialize_map(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Named<T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object with a key for each name")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = std::collections::HashSet::new();
        while let Some(name) = map.next_key::<String>()? {
            if !seen.insert(name.clone()) {
                return Err(A::Error::custom(format!("duplicate key `{name}`")));
            }
            self.0.push((name, map.next_value()?));
        }
        Ok(self)
    }
}

/// Each of an entry's keys, and whether the file gives it.
macro_rules! presence {
    ($entry:ident: $($key:ident),*) => { [$((stringify!($key), $entry.$key.is_some())),*] };
}
pub(super) use presence;

/// Checks that an entry has the keys that its `type` needs, and none but those and the optional ones.
pub(super) fn check_keys(keys: &[(&str, bool)], needed: &[&str], optional: &[&str], owner: &str) -> Result<()> {
    if let Some((key, _)) = keys.iter().find(|(key, is_given)| !is_given && needed.contains(key)) {
        return Err(Error::invalid(*key, format!("is needed by {owner}")));
    }
    let stray = keys.iter().find(|(key, is_given)| *is_given && !needed.contains(key) && !optional.contains(key));
    stray.map_or(Ok(()), |(key, _)| Err(Error::invalid(*key, format!("has no meaning for {owner}"))))
}

/// A key is left out where it has its default.
pub(super) fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
    (value != default).then_some(value)
}

/// JSON has no infinity, so a limit that is infinite is left out.
pub(super) fn finite(value: f32) -> Option<f32> {
    value.is_finite().then_some(value)
}
