//! Copies pixel buffers into the pixmap that is a window's background, from which the server repaints it by itself.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use glam::{UVec2, Vec2};
use walld_base::rect::Rect;
use x11rb::connection::Connection;
use x11rb::protocol::render::{ConnectionExt as _, CreatePictureAux, PictOp, Pictformat, Picture, Repeat, Transform};
use x11rb::protocol::shm::{ConnectionExt as _, Seg};
use x11rb::protocol::xproto::{ConnectionExt, CreateGCAux, Gcontext, ImageFormat, Pixmap};

use super::server::{BUFFER_DEPTH, Server};
use crate::buffer::{BusyFlag, PixelBuffer};
use crate::surface::Crop;

/// Render's fixed-point numbers count in these steps.
const FIXED_POINT_STEPS: f32 = 65536.0;

/// This back end's handle in a [`PixelBuffer`].
pub struct Segment {
    id: Seg,
    pub busy: BusyFlag,
    server: Arc<Server>,
}

impl Drop for Segment {
    fn drop(&mut self) {
        self.server.connection.shm_detach(self.id).ok();
        // The server holds the memory until it hears of this, and no other request may follow for days.
        self.server.connection.flush().ok();
    }
}

pub fn create_buffer(server: &Arc<Server>, size: UVec2) -> io::Result<PixelBuffer> {
    PixelBuffer::new(size, |memfd, _, busy| {
        let id = server.connection.generate_id().map_err(io::Error::other)?;
        server.connection.shm_attach_fd(id, memfd.try_clone_to_owned()?, true).map_err(io::Error::other)?;
        Ok(Box::new(Segment { id, busy, server: server.clone() }))
    })
}

/// A pixmap, with what it takes to draw on it and from it.
struct ServerImage {
    pixmap: Pixmap,
    context: Gcontext,
    picture: Picture,
    size: UVec2,
    server: Arc<Server>,
}

impl ServerImage {
    fn new(server: &Arc<Server>, size: UVec2, depth: u8, format: Pictformat) -> Result<Self> {
        let connection = &server.connection;
        let (pixmap, context, picture) =
            (connection.generate_id()?, connection.generate_id()?, connection.generate_id()?);
        connection.create_pixmap(depth, pixmap, server.root, size.x.try_into()?, size.y.try_into()?)?;
        connection.create_gc(context, pixmap, &CreateGCAux::new().graphics_exposures(0))?;
        connection.render_create_picture(picture, pixmap, format, &CreatePictureAux::new().repeat(Repeat::PAD))?;
        connection.render_set_picture_filter(picture, b"bilinear", &[])?;
        Ok(Self { pixmap, context, picture, size, server: server.clone() })
    }

    /// Copies an area of a buffer that has this image's size.
    fn put(&self, segment: &Segment, area: Rect) -> Result<()> {
        let (total, corner, size) = (self.size.as_u16vec2(), area.min.as_u16vec2(), area.size().as_u16vec2());
        self.server.connection.shm_put_image(
            self.pixmap,
            self.context,
            total.x,
            total.y,
            corner.x,
            corner.y,
            size.x,
            size.y,
            corner.x as i16,
            corner.y as i16,
            BUFFER_DEPTH,
            ImageFormat::Z_PIXMAP.into(),
            false,
            segment.id,
            0,
        )?;
        Ok(())
    }
}

impl Drop for ServerImage {
    fn drop(&mut self) {
        let connection = &self.server.connection;
        connection.render_free_picture(self.picture).ok();
        connection.free_gc(self.context).ok();
        connection.free_pixmap(self.pixmap).ok();
    }
}

pub struct Canvas {
    background: ServerImage,
    /// Holds a buffer that must be scaled or converted, with the part of it that was last shown.
    source: Option<(ServerImage, Crop)>,
    is_blank: bool,
}

impl Canvas {
    pub fn new(server: &Arc<Server>, size: UVec2) -> Result<Self> {
        let background = ServerImage::new(server, size, server.screen().root_depth, server.screen_format)?;
        Ok(Self { background, source: None, is_blank: true })
    }

    pub fn pixmap(&self) -> Pixmap {
        self.background.pixmap
    }

    /// Stretches the part `crop` of a buffer over the canvas, and returns the area of the canvas that has changed.
    pub fn draw(&mut self, segment: &Segment, size: UVec2, crop: Option<Crop>, damage: Rect) -> Result<Rect> {
        let Self { background, source, is_blank } = self;
        let server = &background.server;
        let whole = Crop { corner: Vec2::ZERO, size: size.as_vec2() };
        let crop = crop.unwrap_or(whole);
        let was_blank = std::mem::take(is_blank);
        if size == background.size && crop == whole && server.screen_format == server.buffer_format {
            let area = if source.take().is_some() || was_blank { Rect::from_size(size) } else { damage };
            background.put(segment, area)?;
            return Ok(area);
        }

        source.take_if(|(image, last_crop)| image.size != size || *last_crop != crop);
        let ((image, _), damage) = match source {
            Some(source) => (source, damage),
            None => {
                let image = ServerImage::new(server, size, BUFFER_DEPTH, server.buffer_format)?;
                server.connection.render_set_picture_transform(image.picture, transform(crop, background.size))?;
                (source.insert((image, crop)), Rect::from_size(size))
            }
        };
        image.put(segment, damage)?;
        let area = scaled_damage(damage, crop, background.size);
        let (corner, size) = (area.min.as_i16vec2(), area.size().as_u16vec2());
        let (from, to) = (image.picture, background.picture);
        server.connection.render_composite(
            PictOp::SRC,
            from,
            x11rb::NONE,
            to,
            corner.x,
            corner.y,
            0,
            0,
            corner.x,
            corner.y,
            size.x,
            size.y,
        )?;
        Ok(area)
    }
}

/// Returns the transform from the pixels of the canvas to those of the buffer.
fn transform(crop: Crop, canvas_size: UVec2) -> Transform {
    let to_fixed = |value: Vec2| (value * FIXED_POINT_STEPS).round().as_ivec2();
    let (scale, offset) = (to_fixed(crop.size / canvas_size.as_vec2()), to_fixed(crop.corner));
    Transform {
        matrix11: scale.x,
        matrix13: offset.x,
        matrix22: scale.y,
        matrix23: offset.y,
        matrix33: FIXED_POINT_STEPS as i32,
        ..Transform::default()
    }
}

/// The filter spreads each pixel of the buffer over its neighbours, so the area grows by one of those.
fn scaled_damage(damage: Rect, crop: Crop, canvas_size: UVec2) -> Rect {
    let to_canvas = |corner: Vec2| (corner - crop.corner) / crop.size * canvas_size.as_vec2();
    let min = to_canvas(damage.min.as_vec2() - 1.0).floor().as_uvec2().min(canvas_size);
    let max = to_canvas(damage.max.as_vec2() + 1.0).ceil().as_uvec2().min(canvas_size);
    Rect { min, max }
}
