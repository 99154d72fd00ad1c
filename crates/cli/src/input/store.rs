//! Where bytes lie, and reading them. Nothing is mapped: a file that shrinks would then kill the process.

use anyhow::{Context, Result, ensure};
use flate2::{CrcReader, read::DeflateDecoder};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;
use tempfile::SpooledTempFile;

/// A copy of more bytes than this goes to a temporary file.
const MOST_SPOOLED_IN_MEMORY: usize = 1 << 20;

trait Medium: Read + Seek + Send {}
impl<T: Read + Seek + Send> Medium for T {}

type Handle = Arc<Mutex<dyn Medium>>;

/// A file's length and the time of its last change.
type Stamp = (u64, Option<SystemTime>);

fn stamp(metadata: &fs::Metadata) -> Stamp {
    (metadata.len(), metadata.modified().ok())
}

#[derive(Clone)]
enum Source {
    /// Opened for each reading, since a folder may have more files than a process can hold open.
    File(Stamp),
    Spool(Handle),
}

/// What a zip archive says of a member.
#[derive(Clone, Copy)]
pub struct Member {
    pub is_deflated: bool,
    pub len: u64,
    pub crc: u32,
}

/// A file, or a member of an archive.
#[derive(Clone)]
pub struct Store {
    pub path: Arc<Path>,
    source: Source,
    range: Range<u64>,
    member: Option<Member>,
}

impl Store {
    pub fn open(path: PathBuf) -> Result<Self> {
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            // A pipe can be read only once.
            return Self::spool(path.as_path().into(), |out| {
                Ok(io::copy(&mut File::open(&path)?, out).map(drop)?)
            });
        }
        let source = Source::File(stamp(&metadata));
        Ok(Self {
            path: path.into(),
            source,
            range: 0..metadata.len(),
            member: None,
        })
    }

    /// A store of what `fill` writes, which came from `path`.
    pub fn spool(path: Arc<Path>, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let mut out = io::BufWriter::new(Spool(SpooledTempFile::new(MOST_SPOOLED_IN_MEMORY)));
        fill(&mut out)?;
        let Spool(mut file) = out.into_inner().map_err(io::IntoInnerError::into_error)?;
        let range = 0..file.stream_position()?;
        Ok(Self {
            path,
            source: Source::Spool(Arc::new(Mutex::new(file))),
            range,
            member: None,
        })
    }

    pub fn member(&self, range: Range<u64>, member: Member) -> Self {
        Self {
            range,
            member: Some(member),
            ..self.clone()
        }
    }

    pub fn len(&self) -> u64 {
        self.member.map_or(self.range.end, |member| member.len)
    }

    /// A member of an archive is read from start to end, for its checksum.
    pub fn is_seekable(&self) -> bool {
        self.member.is_none()
    }

    /// These bytes, in a store whose readers can go back.
    pub fn seekable(&self) -> Result<Self> {
        if self.is_seekable() {
            return Ok(self.clone());
        }
        Self::spool(self.path.clone(), |out| {
            let mut reader = self.reader()?;
            io::copy(&mut reader, out)?;
            reader.finish()
        })
    }

    /// The bytes as they lie in the file.
    pub fn window(&self) -> Result<Window> {
        let handle: Handle = match &self.source {
            Source::File(_) => Arc::new(Mutex::new(File::open(&self.path)?)),
            Source::Spool(handle) => handle.clone(),
        };
        Ok(Window {
            handle,
            rest: self.range.clone(),
        })
    }

    pub fn reader(&self) -> Result<Reader> {
        let window = self.window()?;
        let checked = |member: Member, bytes: Box<dyn Read>| {
            Bytes::Member(CrcReader::new(bytes).take(member.len))
        };
        let bytes = match self.member {
            None => Bytes::Plain(window),
            Some(member) if member.is_deflated => {
                checked(member, Box::new(DeflateDecoder::new(window)))
            }
            Some(member) => checked(member, Box::new(window)),
        };
        Ok(Reader {
            store: self.clone(),
            bytes,
        })
    }
}

/// A temporary file whose errors say that it is one.
struct Spool(SpooledTempFile);

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let explain = |error| {
            io::Error::other(format!(
                "cannot write a temporary file (TMPDIR sets its folder): {error}"
            ))
        };
        self.0.write(bytes).map_err(explain)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A range of a medium that others may be reading too.
pub struct Window {
    handle: Handle,
    rest: Range<u64>,
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut medium = self.handle.lock().unwrap_or_else(PoisonError::into_inner);
        medium.seek(SeekFrom::Start(self.rest.start))?;
        let count = (&mut *medium)
            .take(self.rest.end.saturating_sub(self.rest.start))
            .read(buffer)?;
        self.rest.start += count as u64;
        Ok(count)
    }
}

impl Seek for Window {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let place = match to {
            SeekFrom::Start(place) => Some(place),
            SeekFrom::End(by) => self.rest.end.checked_add_signed(by),
            SeekFrom::Current(by) => self.rest.start.checked_add_signed(by),
        };
        self.rest.start = place.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.rest.start)
    }
}

enum Bytes {
    Plain(Window),
    Member(io::Take<CrcReader<Box<dyn Read>>>),
}

/// What it has read cannot be trusted before [`finish`](Self::finish).
pub struct Reader {
    store: Store,
    bytes: Bytes,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.bytes {
            Bytes::Plain(window) => window.read(buffer),
            Bytes::Member(member) => member.read(buffer),
        }
    }
}

impl Reader {
    /// A member of an archive can only go forward.
    pub fn read_at(&mut self, place: u64, buffer: &mut [u8]) -> Result<()> {
        match &mut self.bytes {
            Bytes::Plain(window) => window.rest.start = place,
            Bytes::Member(member) => {
                let skipped = place
                    .checked_sub(self.store.len() - member.limit())
                    .context("an archive was read out of order")?;
                io::copy(&mut member.take(skipped), &mut io::sink())?;
            }
        }
        let path = self.store.path.clone();
        self.read_exact(buffer).with_context(|| {
            format!("{path:?} is damaged, or was cut short while it was read; save it again")
        })
    }

    /// Verifies any checksum, and that the file is still the one that was opened.
    pub fn finish(self) -> Result<()> {
        let (path, member) = (&self.store.path, self.store.member);
        if let (Bytes::Member(mut rest), Some(member)) = (self.bytes, member) {
            let is_whole = io::copy(&mut rest, &mut io::sink()).is_ok() && rest.limit() == 0;
            let mut bytes = rest.into_inner();
            let is_right = is_whole
                && bytes.read(&mut [0]).is_ok_and(|more| more == 0)
                && bytes.crc().sum() == member.crc;
            ensure!(
                is_right,
                "{path:?} is corrupt: the data fails its CRC checksum; copy or save it again"
            );
        }
        if let Source::File(opened) = &self.store.source {
            let is_same = fs::metadata(path).is_ok_and(|now| stamp(&now) == *opened);
            ensure!(
                is_same,
                "{path:?} changed while it was read; wait until it is written"
            );
        }
        Ok(())
    }
}
