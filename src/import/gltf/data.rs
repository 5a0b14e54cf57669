//! A glTF file's buffers, and the lists of numbers in them.

use std::path::{Path, PathBuf};

use base64::Engine;
use gltf::accessor::{DataType, Item, Iter};
use gltf::{Accessor, Document};
use serde_json::Value;

use super::malformed;
use crate::files::check_length;
use crate::import::read_bytes;
use crate::model::MAX_VERTICES;

pub(super) struct Data {
    document: Document,
    buffers: Vec<Vec<u8>>,
}

impl Data {
    /// Parses the accessors and the buffer views. The buffers have yet to be read.
    pub fn new(mut root: Value) -> Result<Self, String> {
        let is_kept = |key: &str| ["asset", "accessors", "bufferViews", "buffers"].contains(&key);
        root.as_object_mut().into_iter().for_each(|root| root.retain(|key, _| is_kept(key)));
        let document = Document::from_json(serde_json::from_value(root).map_err(malformed)?).map_err(malformed)?;
        Ok(Self { document, buffers: Vec::new() })
    }

    /// Reads the buffers, and returns the files that they were in. `blob` is a GLB file's binary chunk.
    pub fn read_buffers(&mut self, mut blob: Option<Vec<u8>>, folder: &Path) -> Result<Vec<PathBuf>, String> {
        let (mut files, mut total) = (Vec::new(), 0);
        for buffer in self.document.buffers() {
            let bytes = match buffer.source() {
                gltf::buffer::Source::Bin => blob.take().ok_or_else(|| malformed("a buffer has no `uri`"))?,
                gltf::buffer::Source::Uri(uri) => fetch(uri, folder, &mut files)?,
            };
            total += self.buffers.push_mut(bytes).len() as u64;
            check_length(total).map_err(|error| format!("with its buffers, {error}"))?;
        }
        Ok(files)
    }

    fn accessor(&self, index: usize) -> Result<Accessor<'_>, String> {
        self.document.accessors().nth(index).ok_or_else(|| malformed(format_args!("there is no accessor {index}")))
    }

    pub fn count(&self, accessor: usize) -> Result<usize, String> {
        self.accessor(accessor).map(|accessor| accessor.count())
    }

    /// Reads an accessor with `N` components to an element. A normalised integer is divided by its type's maximum.
    pub fn numbers<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>, String> {
        let accessor = self.accessor(index)?;
        check(&accessor, N)?;
        let read = match accessor.data_type() {
            DataType::I8 => self.read::<i8, N>(accessor, i8::MAX.into()),
            DataType::U8 => self.read::<u8, N>(accessor, u8::MAX.into()),
            DataType::I16 => self.read::<i16, N>(accessor, i16::MAX.into()),
            DataType::U16 => self.read::<u16, N>(accessor, u16::MAX.into()),
            DataType::U32 => self.read::<u32, N>(accessor, u32::MAX.into()),
            DataType::F32 => self.read::<f32, N>(accessor, 1.0),
        };
        read.ok_or_else(|| "its buffer is cut short".into())
    }

    fn read<T: Item + Into<f64>, const N: usize>(&self, accessor: Accessor, largest: f64) -> Option<Vec<[f64; N]>> {
        let unit = if accessor.normalized() { largest } else { 1.0 };
        let tuples = Iter::<Tuple<T, N>>::new(accessor, |buffer| self.buffers.get(buffer.index()).map(Vec::as_slice))?;
        Some(tuples.map(|tuple| tuple.0.map(|component| component.into() / unit)).collect())
    }
}

/// An array of any length, since the gltf crate reads only some lengths.
struct Tuple<T, const N: usize>([T; N]);

impl<T: Item, const N: usize> Item for Tuple<T, N> {
    fn from_slice(bytes: &[u8]) -> Self {
        Self(std::array::from_fn(|place| T::from_slice(&bytes[place * size_of::<T>()..])))
    }

    fn zero() -> Self {
        Self(std::array::from_fn(|_| T::zero()))
    }
}

fn fetch(uri: &str, folder: &Path, files: &mut Vec<PathBuf>) -> Result<Vec<u8>, String> {
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once("base64,")) {
        return base64::prelude::BASE64_STANDARD_NO_PAD.decode(data.trim_end_matches('=')).map_err(malformed);
    }
    let path = files.push_mut(folder.join(&*percent_encoding::percent_decode_str(uri).decode_utf8_lossy()));
    read_bytes(path).map_err(|problem| format!("its buffer {} {problem}", path.display()))
}

/// Checks an accessor's type, counts, strides and offsets. The gltf crate trusts them, and panics if they are wrong.
fn check(accessor: &Accessor, components: usize) -> Result<(), String> {
    let sparse = accessor.sparse();
    let counts = [Some(accessor.count()), sparse.as_ref().map(|sparse| sparse.count())];
    let own = accessor.view().map(|view| (view, accessor.offset(), accessor.size()));
    let patches = sparse.iter().flat_map(|sparse| {
        let (indices, values) = (sparse.indices(), sparse.values());
        [
            (indices.view(), indices.offset(), indices.index_type().size()),
            (values.view(), values.offset(), accessor.size()),
        ]
    });
    let is_sound = |(view, offset, size): (gltf::buffer::View, usize, usize)| {
        view.stride().is_none_or(|stride| stride >= size)
            && view.offset().max(view.length()).max(offset) < 1 << (usize::BITS - 2).min(40)
    };
    let fits = accessor.dimensions().multiplicity() == components;
    let is_counted = counts.into_iter().flatten().all(|count| (1..=MAX_VERTICES).contains(&count));
    let wrong = || format!("accessor {} has the wrong type, count or stride", accessor.index());
    (fits && is_counted && own.into_iter().chain(patches).all(is_sound)).then_some(()).ok_or_else(wrong)
}
