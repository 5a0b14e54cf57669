//! Terrain from a grid of heights.

use super::check::{MAX_DISTANCE, MAX_TRIANGLES, SIZES, check_within};
use super::{Error, Result, Shape};

impl Shape {
    /// Terrain: a [mesh](Self::mesh) through a grid of heights, centred on the origin in x and z. Each row runs along
    /// x, and the rows follow each other along z. `spacing` is the size of a cell along x and along z.
    ///
    /// Each cell is two triangles, which meet on the diagonal from its corner at +x −z to that at −x +z.
    #[doc(alias = "terrain", alias = "heightfield")]
    pub fn height_field(rows: &[impl AsRef<[f32]>], spacing: [f32; 2]) -> Result<Self> {
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        if rows.len().min(columns) < 2 {
            return Err(Error::invalid("heights", "needs at least 2 rows of 2"));
        }
        check_within("heights (its triangles)", 2 * (rows.len() - 1) * (columns - 1), 0..=MAX_TRIANGLES)?;
        spacing.into_iter().try_for_each(|size| check_within("spacing", size, SIZES))?;
        let most = MAX_DISTANCE as f32;
        for (index, row) in rows.iter().map(AsRef::as_ref).enumerate() {
            let place = format!("heights[{index}]");
            if row.len() != columns {
                return Err(Error::invalid(
                    place,
                    format!("has {} heights, and the first row has {columns}", row.len()),
                ));
            }
            row.iter().try_for_each(|&height| check_within(&place, height, -most..=most))?;
        }

        let along = |index: usize, count: usize, size: f32| (index as f32 - 0.5 * (count - 1) as f32) * size;
        let vertex = |index: usize| {
            let (row, column) = (index / columns, index % columns);
            [along(column, columns, spacing[0]), rows[row].as_ref()[column], along(row, rows.len(), spacing[1])]
        };
        let (next_row, cells) = (columns as u32, 0..(columns * (rows.len() - 1)) as u32);
        let halves =
            |first: u32| [[first, first + next_row, first + 1], [first + 1, first + next_row, first + next_row + 1]];
        let triangles = cells.filter(|first| (first + 1) % next_row != 0).flat_map(halves);
        Ok(Self::mesh((0..rows.len() * columns).map(vertex), triangles))
    }
}
