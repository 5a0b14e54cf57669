//! Reading a whole file within a limit, from the disk or from memory, and writing one so that a failure spoils nothing.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

/// Of a scene, a table or a mesh.
const MAX_INPUT_BYTES: u64 = 1_000_000_000;

pub(crate) fn check_length(bytes: u64) -> io::Result<()> {
    if bytes > MAX_INPUT_BYTES {
        return Err(io::Error::other(format!("it is past the limit of {} MB", MAX_INPUT_BYTES / 1_000_000)));
    }
    Ok(())
}

/// Each file's path and its bytes.
type Files = Vec<(PathBuf, Vec<u8>)>;

thread_local! {
    /// The files that stand in for the disk while a scene loads from memory.
    static IN_MEMORY: RefCell<Option<Files>> = const { RefCell::new(None) };
}

/// Does the work with these files in place of the disk's.
pub(crate) fn in_memory<T>(files: Files, work: impl FnOnce() -> T) -> T {
    IN_MEMORY.set(Some(files));
    let outcome = work();
    IN_MEMORY.set(None);
    outcome
}

/// Returns `None` if files come from the disk. A browser drops a file's folders, so the file whose path ends most like
/// this one is taken.
fn with_file_in_memory<T>(path: &Path, take: impl FnOnce(&[u8]) -> T) -> Option<io::Result<T>> {
    let shared_end =
        |own: &Path| own.iter().rev().zip(path.iter().rev()).take_while(|(one, other)| one == other).count();
    IN_MEMORY.with_borrow(|files| {
        let ranked = files.as_ref()?.iter().map(|(own, bytes)| (shared_end(own) + usize::from(own == path), bytes));
        let best = ranked.clone().map(|(rank, _)| rank).fold(1, usize::max);
        Some(match Vec::from_iter(ranked.filter(|(rank, _)| *rank == best))[..] {
            [(_, bytes)] => Ok(take(bytes)),
            [] => Err(io::Error::other("it is not among the files that were given")),
            _ => Err(io::Error::other("several of the files that were given have its name")),
        })
    })
}

pub(crate) fn exists(path: &Path) -> bool {
    is_file(path) || is_special(path)
}

pub(crate) fn is_file(path: &Path) -> bool {
    with_file_in_memory(path, |_| ()).map_or_else(|| path.is_file(), |found| found.is_ok())
}

/// Whether something is there that is not a plain file, such as a folder or a pipe.
pub(crate) fn is_special(path: &Path) -> bool {
    IN_MEMORY.with_borrow(Option::is_none) && path.exists() && !path.is_file()
}

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    if let Some(bytes) = with_file_in_memory(path, <[u8]>::to_vec) {
        return bytes;
    }
    let file = File::open(path)?;
    let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
    check_length(length)?;
    bytes.try_reserve_exact(length as usize)?;
    // A pipe or a device has no length, and may have no end.
    file.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    check_length(bytes.len() as u64).map(|()| bytes)
}

/// The file is either the old one or the new one, whenever the disk fills or the machine stops.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn replace(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    // A link stays a link, and a pipe or a device cannot be replaced.
    let dangling = || Some(path.with_file_name(path.read_link().ok().filter(|_| !path.exists())?));
    let path = path.canonicalize().ok().or_else(dangling).unwrap_or_else(|| path.into());
    if path.exists() && !path.is_file() {
        return fill(&mut File::create(path)?);
    }
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    fill(file.as_file_mut())?;
    file.commit()
}

#[cfg(target_family = "wasm")]
pub(crate) fn replace(_: &Path, _: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "a browser has no files"))
}

pub(crate) fn replace_buffered(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    replace(path, |file| {
        let mut file = BufWriter::with_capacity(1 << 16, &*file);
        fill(&mut file).and_then(|()| file.flush())
    })
}
