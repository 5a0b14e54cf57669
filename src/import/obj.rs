//! Wavefront OBJ. Only the vertices and the faces count, of all objects and groups.

use super::{Soup, check_size, decode, point, shortened};

pub(super) fn read(bytes: Vec<u8>) -> Result<Soup, String> {
    let text = decode(bytes)?;
    check_counts(&text)?;
    let (mut soup, mut faces, mut statement) = (Soup::default(), Vec::new(), String::new());
    for (number, line) in (1..).zip(text.split('\n').chain([""])) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.extend([" ", line.trim_end_matches('\\')]);
        let mut words = statement.split_whitespace();
        let in_line = |problem: String| format!("line {number}: {problem}");
        match words.next() {
            Some("v" | "f") if line.ends_with('\\') => continue,
            Some("v") => soup.vertices.push(point(&mut words).map_err(in_line)?),
            Some("f") => {
                let corners: Result<Vec<u32>, String> = words.map(|word| corner(word, soup.vertices.len())).collect();
                faces.push((number, corners.map_err(in_line)?));
            }
            _ => {}
        }
        statement.clear();
    }
    // A face may come before its vertices.
    for (number, corners) in faces {
        let count = soup.vertices.len();
        if let Some(corner) = corners.iter().find(|&&corner| corner as usize >= count) {
            return Err(format!("line {number}: index {} is out of range: there are {count} vertices", corner + 1));
        }
        if corners.len() < 3 {
            return Err(format!("line {number}: a face needs three corners at least"));
        }
        soup.add_face(&corners);
    }
    check_size(soup.vertices.len(), soup.triangles.len()).map(|()| soup)
}

/// Checks the size before anything is stored. The count misses the corners on a face's continuation lines.
fn check_counts(text: &str) -> Result<(), String> {
    let (mut vertices, mut triangles) = (0, 0);
    text.split('\n').try_for_each(|line| {
        let mut words = line.split_ascii_whitespace().take_while(|word| !word.starts_with(['#', '\\']));
        match words.next() {
            Some("v") => vertices += 1,
            Some("f") => triangles += words.count().saturating_sub(2).max(1),
            _ => {}
        }
        check_size(vertices, triangles)
    })
}

/// Indices count from 1, or back from the last vertex so far if they are negative.
fn corner(word: &str, so_far: usize) -> Result<u32, String> {
    let digits = word.split('/').next().unwrap_or_default();
    let index: i32 = digits.parse().map_err(|_| format!("`{}` is not the index of a vertex", shortened(word)))?;
    let from_zero = if index < 0 { so_far as i64 + i64::from(index) } else { i64::from(index) - 1 };
    u32::try_from(from_zero)
        .map_err(|_| format!("index {index} is out of range: there are {so_far} vertices so far, counted from 1"))
}
