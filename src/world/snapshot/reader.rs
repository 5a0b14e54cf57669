//! Reads a snapshot's MessagePack.
//!
//! `rmp_serde` writes it, and could read it too. But it compiles every kind of value for every stored type, which made
//! up a fifth of the library's code. Here each type gets only the kind that it asks for.

use rmp::Marker;
use rmp::decode::{read_array_len, read_bool, read_f32, read_f64, read_int, read_map_len, read_str_from_slice};
use serde::de::value::{Error, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::TRAILING_BYTES;

/// The limit on nested maps and lists. It is ample for compounds within compounds, and far from overflowing the stack.
const MAX_NESTING: usize = 100;

type Result<T> = std::result::Result<T, Error>;

pub(super) fn read<T: DeserializeOwned>(bytes: &[u8]) -> std::result::Result<T, String> {
    let mut reader = Reader { rest: bytes, depth: 0 };
    let value = T::deserialize(&mut reader).map_err(|error| error.to_string())?;
    if reader.rest.is_empty() { Ok(value) } else { Err(TRAILING_BYTES.into()) }
}

struct Reader<'de> {
    rest: &'de [u8],
    depth: usize,
}

impl<'de> Reader<'de> {
    fn peek(&self) -> Result<Marker> {
        self.rest.first().map(|&byte| Marker::from_u8(byte)).ok_or_else(|| Error::custom("its contents end too soon"))
    }

    fn is_at_text(&self) -> Result<bool> {
        Ok(matches!(self.peek()?, Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32))
    }

    fn text(&mut self) -> Result<&'de str> {
        let (text, rest) = read_str_from_slice(self.rest).map_err(|_| Error::custom("expected text"))?;
        self.rest = rest;
        Ok(text)
    }

    /// Enters a list or a map.
    fn open(&mut self, is_map: bool) -> Result<Items<'_, 'de>> {
        let length = if is_map { read_map_len(&mut self.rest) } else { read_array_len(&mut self.rest) };
        let left = length.map_err(|_| Error::custom(if is_map { "expected a map" } else { "expected a list" }))?;
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(Error::custom("its contents are nested too deeply"));
        }
        Ok(Items { reader: self, left, names: None })
    }

    /// Enters a struct. A list gives its fields in order, which the migration from version 1 relies on.
    fn open_struct(&mut self, fields: &'static [&'static str]) -> Result<Items<'_, 'de>> {
        let is_list = matches!(self.peek()?, Marker::FixArray(_) | Marker::Array16 | Marker::Array32);
        Ok(Items { names: is_list.then(|| fields.iter()), ..self.open(!is_list)? })
    }
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct ignored_any
    }

    /// Reads a flag or a number.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (marker, rest) = (self.peek()?, &mut self.rest);
        let wrong = || Error::custom("expected a flag or a number");
        match marker {
            Marker::True | Marker::False => visitor.visit_bool(read_bool(rest).map_err(|_| wrong())?),
            Marker::F32 => visitor.visit_f32(read_f32(rest).map_err(|_| wrong())?),
            Marker::F64 => visitor.visit_f64(read_f64(rest).map_err(|_| wrong())?),
            Marker::U64 => visitor.visit_u64(read_int(rest).map_err(|_| wrong())?),
            _ => visitor.visit_i64(read_int(rest).map_err(|_| wrong())?),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(self.text()?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.peek()? != Marker::Null {
            return visitor.visit_some(self);
        }
        self.rest = &self.rest[1..];
        visitor.visit_none()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.open(false)?.visit(|items| visitor.visit_seq(items))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.open(true)?.visit(|items| visitor.visit_map(items))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        self.open_struct(fields)?.visit(|items| visitor.visit_map(items))
    }

    /// A variant is its name, or a map from its name to its contents.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        let is_named = self.is_at_text()?;
        // `visit` leaves one level, which a bare name has not opened.
        self.depth += usize::from(is_named);
        let items = if is_named { Items { reader: self, left: 1, names: None } } else { self.open(true)? };
        items.visit(|items| visitor.visit_enum(Variant { items, has_contents: !is_named }))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The rest of a list or a map.
struct Items<'a, 'de> {
    reader: &'a mut Reader<'de>,
    left: u32,
    /// The keys, if they are not stored.
    names: Option<std::slice::Iter<'static, &'static str>>,
}

impl Items<'_, '_> {
    fn visit<T>(mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = visit(&mut self)?;
        self.reader.depth -= 1;
        if self.left == 0 { Ok(value) } else { Err(Error::custom("a list has too many items")) }
    }

    /// Counts off the next item, and returns whether there is one.
    fn advance(&mut self) -> bool {
        self.left.checked_sub(1).map(|left| self.left = left).is_some()
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.advance() { seed.deserialize(&mut *self.reader).map(Some) } else { Ok(None) }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left as usize)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(names) = &mut self.names else { return de::SeqAccess::next_element_seed(self, seed) };
        let name = names.next().filter(|_| self.advance());
        name.map(|name| seed.deserialize(StrDeserializer::new(name))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.reader)
    }
}

struct Variant<'a, 'b, 'de> {
    items: &'a mut Items<'b, 'de>,
    has_contents: bool,
}

impl<'a, 'de> Variant<'a, '_, 'de> {
    fn contents(self) -> Result<&'a mut Reader<'de>> {
        if self.has_contents { Ok(self.items.reader) } else { Err(Error::custom("a variant lacks its contents")) }
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_, '_, 'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let name = de::SeqAccess::next_element_seed(self.items, seed)?;
        Ok((name.ok_or_else(|| Error::custom("a variant has no name"))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_, '_, 'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        if self.has_contents { Err(Error::custom("a variant has contents that it cannot take")) } else { Ok(()) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.contents()?)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.contents()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&'static str], visitor: V) -> Result<V::Value> {
        self.contents()?.deserialize_struct("", fields, visitor)
    }
}
