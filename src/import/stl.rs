//! STL, binary or text. The normals are ignored.

use glam::DVec3;

use super::{Soup, check_size, decode, point};

/// 80 bytes of anything, and the number of triangles.
const HEADER: usize = 84;
/// A normal, three vertices, and two spare bytes.
const RECORD: usize = 50;

/// Many binary files start with `solid` too, so the format is told from the length and the content.
pub(super) fn read(bytes: Vec<u8>) -> Result<Soup, String> {
    let count = bytes.get(HEADER - 4..HEADER).map(|count| u32::from_le(bytemuck::pod_read_unaligned(count)) as usize);
    let found = bytes.len().saturating_sub(HEADER) / RECORD;
    let soup = match count {
        // Any four characters of text make a count of many millions.
        Some(count @ 1..) if count <= found => binary(&bytes[HEADER..][..count * RECORD])?,
        // A writer that streams cannot go back to fill the count in.
        Some(0) if (bytes.len() - HEADER).is_multiple_of(RECORD) => binary(&bytes[HEADER..])?,
        _ => {
            let mut lower_case = decode(bytes).unwrap_or_default();
            lower_case.make_ascii_lowercase();
            match count {
                _ if lower_case.contains("vertex") || lower_case.contains("endsolid") => text(&lower_case)?,
                Some(count) => {
                    return Err(format!("it is cut short, or not STL: it has {found} of its {count} triangles"));
                }
                None => return Err("it is too short to be STL".into()),
            }
        }
    };
    check_size(soup.vertices.len(), soup.triangles.len()).map(|()| soup)
}

fn binary(records: &[u8]) -> Result<Soup, String> {
    check_size(0, records.len() / RECORD)?;
    let mut soup = Soup::default();
    for (index, record) in (0..).zip(records.chunks(RECORD)) {
        let corners: [[u32; 3]; 3] = bytemuck::pod_read_unaligned(&record[12..48]);
        let corners = corners.map(|corner| DVec3::from(corner.map(|bits| f32::from_bits(u32::from_le(bits)).into())));
        if !corners.iter().all(|corner| corner.is_finite()) {
            return Err(format!("triangle {} has a vertex that is not finite", index + 1));
        }
        soup.vertices.extend(corners);
        soup.triangles.push([0, 1, 2].map(|corner| 3 * index + corner));
    }
    Ok(soup)
}

/// Reads a text file, which may hold several solids.
fn text(text: &str) -> Result<Soup, String> {
    check_size(text.matches("vertex").count(), 0)?;
    let (mut soup, mut corners, mut is_open) = (Soup::default(), Vec::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            match word {
                // A name follows, which may be any word.
                "solid" | "endsolid" if !line.contains("endloop") => break,
                "facet" => is_open = true,
                "vertex" => {
                    corners.push(soup.vertices.len() as u32);
                    soup.vertices.push(point(&mut words).map_err(|problem| format!("line {number}: {problem}"))?);
                }
                "endloop" | "endfacet" if is_open || !corners.is_empty() => {
                    if corners.len() < 3 {
                        return Err(format!("line {number}: a facet needs three vertices, not {}", corners.len()));
                    }
                    soup.add_face(&std::mem::take(&mut corners));
                    is_open = false;
                }
                _ => {}
            }
        }
    }
    if is_open || !corners.is_empty() { Err("it is cut short in the middle of a facet".into()) } else { Ok(soup) }
}
