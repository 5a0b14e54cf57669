//! A `.vtp` file: points, lines or triangles, with their arrays' bytes in base64. Raw bytes after the XML would take less
//! room, but older ParaViews fail on some such files, depending on the XML parser that they are linked with.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use bytemuck::Pod;
use glam::{DVec3, Quat, Vec3};

/// A value of an array.
pub(super) trait Tuple: Pod {
    /// VTK's name for a component's type, and how many there are.
    const FORM: (&str, usize);
}

macro_rules! tuples {
    ($($type:ty: $form:expr),*) => {$(
        impl Tuple for $type {
            const FORM: (&str, usize) = $form;
        }
    )*};
}
tuples!(u8: ("UInt8", 1), i32: ("Int32", 1), u32: ("UInt32", 1), u64: ("UInt64", 1), f32: ("Float32", 1));
tuples!(Vec3: ("Float32", 3), Quat: ("Float32", 4), DVec3: ("Float64", 3));

type ArrayWriter<'a> = Box<dyn FnOnce(&mut BufWriter<&mut dyn Write>) -> io::Result<()> + 'a>;

/// A VTK data array. Its values are generated as they are written, since a frame's triangles can take many times the
/// memory of the world.
pub(super) struct Array<'a> {
    name: &'static str,
    form: (&'static str, usize),
    tuple_bytes: usize,
    fill: ArrayWriter<'a>,
}

impl<'a> Array<'a> {
    pub fn new<T: Tuple>(name: &'static str, mut values: impl Iterator<Item = T> + 'a) -> Self {
        let fill: ArrayWriter =
            Box::new(move |file| values.try_for_each(|value| file.write_all(bytemuck::bytes_of(&value))));
        Self { name, form: T::FORM, tuple_bytes: size_of::<T>(), fill }
    }

    fn write(self, file: &mut impl Write, count: usize) -> io::Result<()> {
        let Self { name, form: (kind, components), tuple_bytes, fill } = self;
        write!(file, r#"<DataArray type="{kind}" Name="{name}" NumberOfComponents="{components}" format="binary">"#)?;
        let mut encoder = EncoderWriter::new(file, &BASE64_STANDARD);
        let mut bytes = BufWriter::new(&mut encoder as &mut dyn Write);
        bytes.write_all(&((tuple_bytes * count) as u64).to_ne_bytes())?;
        fill(&mut bytes)?;
        bytes.into_inner()?;
        writeln!(encoder.finish()?, "</DataArray>")
    }
}

pub(super) struct PolyData<'a> {
    pub point_count: usize,
    pub points: Array<'a>,
    pub point_data: Vec<Array<'a>>,
    pub cell_count: usize,
    /// 1 for lone points, 2 for lines, or 3 for triangles.
    pub corners: usize,
    pub connectivity: Array<'a>,
    pub cell_data: Vec<Array<'a>>,
}

impl PolyData<'_> {
    pub fn write(self, path: &Path) -> io::Result<()> {
        let Self { point_count: points, cell_count: cells, corners, .. } = self;
        if i32::try_from(points.max(corners * cells)).is_err() {
            return Err(io::Error::other(format!("{cells} triangles are more than one file can number")));
        }
        let cell_tag = ["Verts", "Lines", "Polys"][corners - 1];
        let ends = Array::new("offsets", (1..=cells).map(move |cell| (corners * cell) as i32));
        let counted = |arrays: Vec<_>, count: usize| Vec::from_iter(arrays.into_iter().map(|array| (array, count)));
        let sections = [
            ("PointData", counted(self.point_data, points)),
            ("CellData", counted(self.cell_data, cells)),
            ("Points", vec![(self.points, points)]),
            (cell_tag, vec![(self.connectivity, corners * cells), (ends, cells)]),
        ];

        let file = &mut BufWriter::with_capacity(1 << 16, File::create(path)?);
        let order = if cfg!(target_endian = "little") { "LittleEndian" } else { "BigEndian" };
        writeln!(file, r#"<?xml version="1.0"?>"#)?;
        writeln!(file, r#"<VTKFile type="PolyData" version="1.0" byte_order="{order}" header_type="UInt64">"#)?;
        writeln!(file, r#"<PolyData><Piece NumberOfPoints="{points}" NumberOf{cell_tag}="{cells}">"#)?;
        for (tag, arrays) in sections {
            writeln!(file, "<{tag}>")?;
            arrays.into_iter().try_for_each(|(array, count)| array.write(file, count))?;
            writeln!(file, "</{tag}>")?;
        }
        writeln!(file, "</Piece></PolyData>\n</VTKFile>")?;
        file.flush()
    }
}
