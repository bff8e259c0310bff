//! The inside of `walld-picture`, the helper that decodes AVIF, HEIF, JPEG XL, SVG and the rare kinds of JPEG and TIFF.
//!
//! [`walld_format::image::helper`] has the protocol, and starts it. The process ends with its one file, so what a C
//! library allocates is left to that end.

mod avif;
mod heif;
mod jpeg;
mod jpeg_xl;
mod library;
mod svg;
mod tiff;

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use image::RgbaImage;
use rustix::process::{Resource, Rlimit, Signal, set_parent_process_death_signal, setrlimit};
use serde::Serialize;
use walld_base::limits::MIB;
use walld_format::file_type::PictureFormat;
use walld_format::image::helper::{Request, Task};
use walld_format::image::{DecodeOptions, ImageInfo, check_picture_size};
use walld_format::{Blob, ErrorKind};

/// The memory that a decoder may take before it has read the size, and on top of what that allows.
const BASE_MEMORY_BYTES: u64 = 1024 * MIB;
/// This is above what any of the decoders needs for an honest file.
const MEMORY_BYTES_PER_PIXEL: u64 = 96;

type Result<T> = std::result::Result<T, ErrorKind>;

/// An open file whose pixels have not been decoded yet.
trait Picture {
    fn info(&self) -> ImageInfo;

    /// Returns the next frame upright, in sRGB and with straight alpha.
    fn next_frame(&mut self, options: DecodeOptions) -> Result<RgbaImage>;
}

/// Answers a request, which is JSON, about the file on stdin. Fails only if that is no request.
pub fn serve(request: &str) -> io::Result<()> {
    let request: Request = serde_json::from_str(request)?;
    set_parent_process_death_signal(Some(Signal::KILL)).ok();
    if let Err(error) = answer(&request) {
        reply(Err::<(), _>(error.to_string()), &[]).ok();
    }
    Ok(())
}

fn answer(request: &Request) -> Result<()> {
    let file = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let blob = Blob::from_file("the picture", file)?.slice(request.start, request.len)?;
    let memory_before_size = BASE_MEMORY_BYTES + 2 * blob.len();
    limit_memory(memory_before_size);
    let mut picture = open(&blob, request.format)?;
    let info = picture.info();
    let [width, height] = info.size;
    check_picture_size(width, height)?;
    let (options, count) = match request.task {
        Task::Probe => return reply(Ok(info), &[]),
        Task::Decode(options) => (options, 1),
        Task::Animate => (DecodeOptions::default(), info.durations.len()),
    };
    let enlargement = options.shown_scale.min(options.max_scale).max(1.0).powi(2) as u64;
    limit_memory(memory_before_size + MEMORY_BYTES_PER_PIXEL * u64::from(width) * u64::from(height) * enlargement);
    for _ in 0..count {
        let frame = picture.next_frame(options)?;
        reply(Ok(frame.dimensions()), &frame)?;
    }
    Ok(())
}

fn open(blob: &Blob, format: PictureFormat) -> Result<Box<dyn Picture>> {
    Ok(match format {
        PictureFormat::Avif => Box::new(avif::Avif::open(blob.bytes()?.leak())?),
        PictureFormat::Heif => Box::new(heif::Heif::open(blob.bytes()?.leak())?),
        PictureFormat::Jpeg => Box::new(jpeg::Jpeg::open(blob)?),
        PictureFormat::JpegXl => Box::new(jpeg_xl::JpegXl::open(blob)?),
        PictureFormat::Svg => Box::new(svg::Svg::open(blob)?),
        PictureFormat::Tiff => Box::new(tiff::Tiff::open(blob)?),
        other => return Err(ErrorKind::invalid(format!("the helper has no decoder for {other:?}"))),
    })
}

fn limit_memory(bytes: u64) {
    let maximum = rustix::process::getrlimit(Resource::Data).maximum;
    setrlimit(Resource::Data, Rlimit { current: Some(bytes.min(maximum.unwrap_or(u64::MAX))), maximum }).ok();
}

fn reply(header: std::result::Result<impl Serialize, String>, pixels: &[u8]) -> Result<()> {
    // The standard library's stdout would search the pixels for the ends of lines.
    let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let line = serde_json::to_string(&header).map_err(io::Error::from)? + "\n";
    stdout.write_all(line.as_bytes())?;
    Ok(stdout.write_all(pixels)?)
}
