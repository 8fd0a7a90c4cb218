//! `CUFKIT_TRACE`: what the device did and when, in the JSON form of trace events that Perfetto opens.

use std::collections::BTreeMap;
use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

use cuf_abi::cpu::Kernel;

use crate::queue::Lane;
use crate::{ending, image, ranks};

#[derive(Clone, Copy)]
pub enum Activity {
    Kernel(&'static Kernel),
    /// With its name and its bytes.
    Copy(&'static str, usize),
    Library(&'static str),
    Unseen,
}

impl Activity {
    pub fn name(self) -> &'static str {
        match self {
            // SAFETY: the label is an image's.
            Self::Kernel(kernel) => unsafe { image::label(kernel.label) },
            Self::Copy(name, _) | Self::Library(name) => name,
            Self::Unseen => "the runtime",
        }
    }
}

/// A row of the picture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Track {
    Host(libc::pthread_t),
    Stream(Lane),
}

struct Trace {
    file: BufWriter<File>,
    /// The first failure to write.
    outcome: io::Result<()>,
    process: u32,
    origin: Instant,
    tracks: BTreeMap<Track, usize>,
    /// The calls and the time of each activity.
    totals: BTreeMap<&'static str, (u64, Duration)>,
}

/// It holds nothing once it is closed.
static TRACE: LazyLock<Option<Mutex<Option<Trace>>>> = LazyLock::new(|| {
    let mut path = std::env::var_os("CUFKIT_TRACE").filter(|path| !path.is_empty())?;
    path.push(ranks::own_number().map(|rank| format!(".{rank}")).unwrap_or_default());
    let trace = File::create(&path).map(Trace::new).unwrap_or_else(|error| {
        ending::give_up(format_args!("cannot write CUFKIT_TRACE to '{}': {error}", path.display()))
    });
    // SAFETY: the handler lasts as long as the process.
    unsafe { libc::atexit(close) };
    Some(Mutex::new(Some(trace)))
});

/// Between `cudaProfilerStop` and `cudaProfilerStart`.
pub static IS_PAUSED: AtomicBool = AtomicBool::new(false);

pub fn is_wanted() -> bool {
    TRACE.is_some()
}

pub fn is_on() -> bool {
    is_wanted() && !IS_PAUSED.load(Relaxed)
}

fn with_trace(action: impl FnOnce(&mut Option<Trace>)) {
    if let Some(trace) = &*TRACE {
        action(&mut trace.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

pub fn record(activity: Activity, lane: Lane, run: impl FnOnce()) {
    let start = is_on().then(Instant::now);
    run();
    let Some((start, spent)) = start.map(|start| (start, start.elapsed())) else { return };
    let (name, (category, details)) = (
        activity.name(),
        match activity {
            Activity::Kernel(_) => ("kernel", String::new()),
            Activity::Copy(_, bytes) => ("copy", format!(r#","args":{{"bytes":{bytes}}}"#)),
            Activity::Library(_) => ("library", String::new()),
            Activity::Unseen => return,
        },
    );
    with_trace(|trace| {
        let Some(trace) = trace else { return };
        let rest = format_args!(
            r#""cat":"{category}","ph":"X","dur":{:.3}{details}"#,
            microseconds(spent)
        );
        trace.event(name, Track::Stream(lane), start, rest);
        let total = trace.totals.entry(name).or_default();
        *total = (total.0 + 1, total.1 + spent);
    });
}

/// An event of this thread of the host's, such as the start of a range.
pub fn note(name: &str, phase: Arguments<'_>) {
    let track = Track::Host(crate::sync::this_thread());
    with_trace(|trace| {
        let rest = format_args!(r#""cat":"range",{phase}"#);
        trace.iter_mut().for_each(|trace| trace.event(name, track, Instant::now(), rest));
    });
}

fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

impl Trace {
    fn new(file: File) -> Self {
        let (process, mut file) = (std::process::id(), BufWriter::new(file));
        let outcome = write!(
            file,
            r#"[{{"name":"process_name","ph":"M","pid":{process},"args":{{"name":"cufkit"}}}}"#
        );
        Self {
            file,
            outcome,
            process,
            origin: Instant::now(),
            tracks: BTreeMap::new(),
            totals: BTreeMap::new(),
        }
    }

    fn write(&mut self, text: Arguments<'_>) {
        if self.outcome.is_ok() {
            self.outcome = self.file.write_fmt(text);
        }
    }

    fn event(&mut self, name: &str, track: Track, time: Instant, rest: Arguments<'_>) {
        let (process, row) = (self.process, self.row(track));
        let (name, time) = (serde_json::Value::from(name), microseconds(time - self.origin));
        self.write(format_args!(
            ",\n{{\"name\":{name},\"pid\":{process},\"tid\":{row},\"ts\":{time:.3},{rest}}}"
        ));
    }

    fn row(&mut self, track: Track) -> usize {
        if let Some(&row) = self.tracks.get(&track) {
            return row;
        }
        let (process, row) = (self.process, self.tracks.len() + 1);
        let name = match track {
            Track::Host(_) => "host".into(),
            Track::Stream(lane) => lane.to_string(),
        };
        self.tracks.insert(track, row);
        let named = format_args!(r#""pid":{process},"tid":{row},"args":{{"name":"{name}"}}"#);
        self.write(format_args!(",\n{{\"name\":\"thread_name\",\"ph\":\"M\",{named}}}"));
        row
    }

    fn table(&self) -> String {
        let mut rows = Vec::from_iter(&self.totals);
        rows.sort_by_key(|(_, (_, time))| std::cmp::Reverse(*time));
        let all: Duration = rows.iter().map(|(_, (_, time))| *time).sum();
        let row = |(name, (calls, time)): (&&str, &(u64, Duration))| {
            let (share, seconds) = (100.0 * time.div_duration_f64(all), time.as_secs_f64());
            format!("\n{share:7.1}% {seconds:11.6} {calls:9}  {name}")
        };
        format!(
            "time on the device\n   share     seconds     calls  name{}",
            String::from_iter(rows.into_iter().map(row))
        )
    }
}

extern "C" fn close() {
    with_trace(|trace| {
        // A child of `fork` has a copy of what its parent has yet to write.
        let Some(mut trace) = trace.take_if(|it| it.process == std::process::id()) else { return };
        trace.write(format_args!("]\n"));
        ending::complain(trace.table());
        if let Err(error) = trace.outcome.and_then(|()| trace.file.flush()) {
            ending::complain(format_args!("cannot write CUFKIT_TRACE: {error}"));
        }
    });
}
