//! Records the monitor source of the default sink, for as long as any program is playing.

use std::cell::Cell;
use std::convert::Infallible;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use pulse::callbacks::ListResult;
use pulse::context::introspect::SinkInputInfo;
use pulse::context::subscribe::InterestMaskSet;
use pulse::context::{self, Context};
use pulse::def::BufferAttr;
use pulse::mainloop::standard::Mainloop;
use pulse::operation::{self, Operation};
use pulse::proplist::Proplist;
use pulse::sample::{Format, Spec};
use pulse::stream::{self, PeekResult, Stream};
use pulse::time::MicroSeconds;
use walld_av::HelperSocket;
use walld_av::protocol::MediaResult;
use walld_base::anim::spectrum::SILENCE;

use super::analysis::{Analyser, BLOCK_FRAMES, SAMPLE_RATE};
use super::reporter::Reporter;
use crate::error::StringError;

const RECONNECT_DELAY: Duration = Duration::from_secs(3);
const BLOCK_BYTES: usize = BLOCK_FRAMES * size_of::<[f32; 2]>();

/// Sends the spectrum until the socket closes.
pub fn serve(socket: HelperSocket) {
    let socket = Arc::new(socket);
    let reader = socket.clone();
    std::thread::spawn(move || {
        // walld sends nothing after the task, so this returns when the socket closes.
        reader.receive::<()>().ok();
        std::process::exit(0)
    });
    let mut reporter = Reporter::new(move |message| drop(socket.send(&message, &[])));
    loop {
        let Err(error) = Connection::open().and_then(|mut connection| connection.capture(&mut reporter));
        reporter.report(Err(format!("cannot reach PipeWire or PulseAudio: {error}")), Instant::now());
        std::thread::sleep(RECONNECT_DELAY);
    }
}

/// A connection to the audio server. Each field must be dropped before the next, which it uses.
struct Connection {
    recording: Option<Recording>,
    context: Context,
    mainloop: Mainloop,
}

/// libpulse-binding disconnects the stream when this is dropped.
struct Recording {
    source_name: String,
    stream: Stream,
}

impl Connection {
    fn open() -> MediaResult<Self> {
        let mainloop = Mainloop::new().ok_or("libpulse does not start")?;
        let mut context = Context::new(&mainloop, "walld").ok_or("libpulse does not start")?;
        context.connect(None, context::FlagSet::NOAUTOSPAWN, None).string_err()?;
        let mut connection = Self { recording: None, context, mainloop };
        while connection.context.get_state() != context::State::Ready {
            connection.dispatch(None)?;
        }
        Ok(connection)
    }

    /// Reports the spectrum of each block until the connection fails.
    fn capture(&mut self, reporter: &mut Reporter) -> MediaResult<Infallible> {
        let has_server_changed = Rc::new(Cell::new(true));
        let flag = has_server_changed.clone();
        self.context.set_subscribe_callback(Some(Box::new(move |_, _, _| flag.set(true))));
        self.context.subscribe(InterestMaskSet::SERVER | InterestMaskSet::SINK | InterestMaskSet::SINK_INPUT, |_| {});

        let analyser = Analyser::default();
        let mut bytes = Vec::new();
        loop {
            while has_server_changed.take() {
                let source_name = self.wanted_source()?;
                self.record_from(source_name)?;
            }
            match &mut self.recording {
                Some(Recording { stream, .. }) if stream.get_state() == stream::State::Ready => {
                    read_available(stream, &mut bytes)?;
                }
                _ => reporter.report(Ok(SILENCE), Instant::now()),
            }
            // If several blocks have piled up, only the latest matters.
            if let Some(block) = bytes.chunks_exact(BLOCK_BYTES).next_back() {
                reporter.report(Ok(analyser.bands(&bytemuck::pod_collect_to_vec(block))), Instant::now());
                bytes.drain(..bytes.len() - bytes.len() % BLOCK_BYTES);
            }
            reporter.repeat_if_due(Instant::now());
            self.dispatch(reporter.time_to_repeat(Instant::now()))?;
        }
    }

    /// Returns the name of the default sink's monitor. Returns `None` while nothing plays, since an open monitor would
    /// keep the sound card awake.
    fn wanted_source(&mut self) -> MediaResult<Option<String>> {
        let introspector = self.context.introspect();

        let is_playing = Rc::new(Cell::new(false));
        let result = is_playing.clone();
        self.wait_for(introspector.get_sink_input_info_list(move |item| {
            if matches!(item, ListResult::Item(input) if !input.corked && !is_relay(input)) {
                result.set(true);
            }
        }))?;

        let monitor_name = Rc::new(Cell::new(None));
        let result = monitor_name.clone();
        self.wait_for(introspector.get_sink_info_by_name("@DEFAULT_SINK@", move |item| {
            if let ListResult::Item(sink) = item {
                result.set(sink.monitor_source_name.as_deref().map(String::from));
            }
        }))?;

        Ok(if is_playing.get() { monitor_name.take() } else { None })
    }

    /// Starts, moves or stops the recording. One that has failed is started again.
    fn record_from(&mut self, source_name: Option<String>) -> MediaResult<()> {
        self.recording.take_if(|recording| {
            Some(&recording.source_name) != source_name.as_ref() || !recording.stream.get_state().is_good()
        });
        if self.recording.is_none()
            && let Some(source_name) = source_name
        {
            let spec = Spec { format: Format::FLOAT32NE, channels: 2, rate: SAMPLE_RATE };
            let mut properties = Proplist::new().ok_or("libpulse does not start")?;
            // By these, PipeWire and the bars that ask it tell a level meter from a program that records.
            for key in ["stream.monitor", "node.passive"] {
                properties.set_str(key, "true").ok();
            }
            let stream = Stream::new_with_proplist(&mut self.context, "Spectrum", &spec, None, &mut properties);
            let mut stream = stream.ok_or("it refuses a stream")?;
            let fragsize = BLOCK_BYTES as u32;
            // The maximum leaves a value to the server.
            let buffer =
                BufferAttr { maxlength: u32::MAX, tlength: u32::MAX, prebuf: u32::MAX, minreq: u32::MAX, fragsize };
            // When a sink goes, the server would move the stream to the default source, which is a microphone.
            let flags = stream::FlagSet::DONT_MOVE | stream::FlagSet::ADJUST_LATENCY;
            stream.connect_record(Some(&source_name), Some(&buffer), flags).string_err()?;
            self.recording = Some(Recording { source_name, stream });
        }
        Ok(())
    }

    fn wait_for<T: ?Sized>(&mut self, operation: Operation<T>) -> MediaResult<()> {
        while operation.get_state() == operation::State::Running {
            self.dispatch(None)?;
        }
        Ok(())
    }

    /// Blocks for one iteration of the main loop. Fails if the connection is lost before or during it.
    fn dispatch(&mut self, timeout: Option<Duration>) -> MediaResult<()> {
        self.check_state()?;
        self.mainloop.prepare(timeout.map(|timeout| MicroSeconds(timeout.as_micros() as u64))).string_err()?;
        self.mainloop.poll().string_err()?;
        self.mainloop.dispatch().string_err()?;
        self.check_state()
    }

    fn check_state(&self) -> MediaResult<()> {
        if self.context.get_state().is_good() { Ok(()) } else { Err(self.context.errno()).string_err() }
    }
}

/// Returns whether a stream only passes sound on, as that of an equaliser or a loopback does. It is never corked.
fn is_relay(input: &SinkInputInfo) -> bool {
    input.client.is_none() || input.proplist.get_str("node.virtual").is_some_and(|value| value == "true")
}

fn read_available(stream: &mut Stream, bytes: &mut Vec<u8>) -> MediaResult<()> {
    loop {
        match stream.peek().string_err()? {
            PeekResult::Empty => return Ok(()),
            PeekResult::Hole(_) => {}
            PeekResult::Data(data) => bytes.extend_from_slice(data),
        }
        stream.discard().string_err()?;
    }
}
