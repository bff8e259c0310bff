//! Records the monitor of the default output, while any program plays to an output.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use pulse::callbacks::ListResult;
use pulse::context::subscribe::InterestMaskSet;
use pulse::context::{self, Context};
use pulse::def::BufferAttr;
use pulse::mainloop::standard::Mainloop;
use pulse::operation::{self, Operation};
use pulse::sample::{Format, Spec};
use pulse::stream::{self, PeekResult, Stream};
use walld_av::wire::{Answer, Heard, Link};
use walld_base::anim::spectrum::{Bands, SILENCE, is_silent};

use super::analysis::{Analyser, BLOCK, RATE};
use crate::Told;

const RETRY: Duration = Duration::from_secs(3);
const BLOCK_BYTES: usize = BLOCK * size_of::<[f32; 2]>();

pub fn serve(mut link: Link) {
    let Ok(replies) = link.try_clone() else { return };
    std::thread::spawn(move || {
        link.receive::<()>().ok();
        std::process::exit(0)
    });
    let mut last: Answer<Bands> = Ok(SILENCE);
    let mut tell = |news: Answer<Bands>| {
        let news = news.map(|bands| if is_silent(&bands) { SILENCE } else { bands });
        if news != last {
            replies.send::<Heard>(&news.clone().map(|bands| bands.as_flattened().into())).ok();
            last = news;
        }
    };
    loop {
        let Err(error) = Server::connect().and_then(|mut server| server.listen(&mut tell));
        tell(Err(format!("cannot reach PipeWire or PulseAudio: {error}")));
        std::thread::sleep(RETRY);
    }
}

struct Server {
    /// With the name of its source.
    recording: Option<(String, Stream)>,
    context: Context,
    mainloop: Mainloop,
}

impl Server {
    fn connect() -> Answer<Self> {
        let mainloop = Mainloop::new().ok_or("libpulse does not start")?;
        let mut context = Context::new(&mainloop, "walld").ok_or("libpulse does not start")?;
        context.connect(None, context::FlagSet::NOAUTOSPAWN, None).told()?;
        let mut server = Self { recording: None, context, mainloop };
        while server.context.get_state() != context::State::Ready {
            server.wait()?;
        }
        Ok(server)
    }

    fn listen(&mut self, tell: &mut impl FnMut(Answer<Bands>)) -> Answer<std::convert::Infallible> {
        let (is_stale, analyser, mut bytes) = (Rc::new(Cell::new(true)), Analyser::default(), Vec::new());
        let changed = is_stale.clone();
        self.context.set_subscribe_callback(Some(Box::new(move |_, _, _| changed.set(true))));
        self.context.subscribe(InterestMaskSet::SERVER | InterestMaskSet::SINK | InterestMaskSet::SINK_INPUT, |_| {});
        loop {
            while is_stale.take() {
                let wanted = self.wanted_source()?;
                self.record(wanted)?;
            }
            match &mut self.recording {
                Some((_, stream)) if stream.get_state() == stream::State::Ready => read(stream, &mut bytes)?,
                _ => tell(Ok(SILENCE)),
            }
            // Of blocks that have piled up, only the latest matters.
            if let Some(block) = bytes.chunks_exact(BLOCK_BYTES).next_back() {
                tell(Ok(analyser.bands(&bytemuck::pod_collect_to_vec(block))));
                bytes.drain(..bytes.len() - bytes.len() % BLOCK_BYTES);
            }
            self.wait()?;
        }
    }

    /// `None` while nothing plays: an open monitor would keep the sound card awake.
    fn wanted_source(&mut self) -> Answer<Option<String>> {
        let (is_playing, monitor) = (Rc::new(Cell::new(false)), Rc::new(Cell::new(None)));
        let (found, introspector) = (is_playing.clone(), self.context.introspect());
        self.finish(introspector.get_sink_input_info_list(move |item| {
            found.set(found.get() || matches!(item, ListResult::Item(input) if !input.corked));
        }))?;
        let found = monitor.clone();
        self.finish(introspector.get_sink_info_by_name("@DEFAULT_SINK@", move |item| {
            if let ListResult::Item(sink) = item {
                found.set(sink.monitor_source_name.as_deref().map(String::from));
            }
        }))?;
        Ok(monitor.take().filter(|_| is_playing.get()))
    }

    fn record(&mut self, source: Option<String>) -> Answer<()> {
        let is_outdated =
            |(name, stream): &mut (String, Stream)| Some(&*name) != source.as_ref() || !stream.get_state().is_good();
        // libpulse-binding disconnects a stream when it is dropped.
        self.recording.take_if(is_outdated);
        if let (None, Some(source)) = (&self.recording, source) {
            let spec = Spec { format: Format::FLOAT32NE, channels: 2, rate: RATE };
            let mut stream = Stream::new(&mut self.context, "Spectrum", &spec, None).ok_or("it refuses a stream")?;
            let (fragsize, any) = (BLOCK_BYTES as u32, u32::MAX);
            let buffer = BufferAttr { maxlength: any, tlength: any, prebuf: any, minreq: any, fragsize };
            // When an output goes, the server would move the stream to the default source, which is a microphone.
            let flags = stream::FlagSet::DONT_MOVE | stream::FlagSet::ADJUST_LATENCY;
            stream.connect_record(Some(&source), Some(&buffer), flags).told()?;
            self.recording = Some((source, stream));
        }
        Ok(())
    }

    fn finish<T: ?Sized>(&mut self, operation: Operation<T>) -> Answer<()> {
        while operation.get_state() == operation::State::Running {
            self.wait()?;
        }
        Ok(())
    }

    fn wait(&mut self) -> Answer<()> {
        let is_good = |context: &Context| context.get_state().is_good();
        let is_well = is_good(&self.context) && self.mainloop.iterate(true).is_success() && is_good(&self.context);
        if is_well { Ok(()) } else { Err(self.context.errno()).told() }
    }
}

fn read(stream: &mut Stream, bytes: &mut Vec<u8>) -> Answer<()> {
    loop {
        match stream.peek().told()? {
            PeekResult::Empty => return Ok(()),
            PeekResult::Hole(_) => {}
            PeekResult::Data(data) => bytes.extend_from_slice(data),
        }
        stream.discard().told()?;
    }
}
