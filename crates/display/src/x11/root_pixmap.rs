//! Keeps a copy of the wallpaper in the root window's pixmap, from which pseudo-transparent terminals paint themselves.
//!
//! By convention that pixmap outlives its maker, and the next program that sets a wallpaper frees it by killing the
//! client that made it. So each call has a connection of its own, which ends with the call.

use anyhow::{Context, Result};
use glam::IVec2;
use image::RgbaImage;
use parking_lot::Mutex;
use walld_base::color::swap_red_and_blue;
use x11rb::connection::Connection;
use x11rb::image::{BitsPerPixel, ColorComponent, Image, ImageOrder, PixelLayout, ScanlinePad};
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, CloseDown, ConnectionExt, CreateGCAux, Gcontext, Pixmap, PropMode, Rectangle,
    Screen,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::server::{Atoms, BUFFER_DEPTH};

/// The pixmap that walld made last. The lock also keeps the outputs from each making one at the same time.
static OWN_PIXMAP: Mutex<Option<Pixmap>> = Mutex::new(None);

/// Replaces the part of the pixmap that starts at `corner`.
pub fn paint(atoms: &Atoms, corner: IVec2, image: RgbaImage) -> Result<()> {
    let mut own = OWN_PIXMAP.lock();
    let (connection, screen_number) = RustConnection::connect(None)?;
    let screen = &connection.setup().roots[screen_number];
    let context = connection.generate_id()?;
    connection.create_gc(context, screen.root, &CreateGCAux::new().graphics_exposures(0))?;
    let read = |name| -> Result<Option<Pixmap>> {
        let reply = connection.get_property(false, screen.root, name, AtomEnum::PIXMAP, 0, 1)?.reply()?;
        Ok(reply.value32().and_then(|mut words| words.next()))
    };
    let shape_of = |pixmap| {
        let geometry = connection.get_geometry(pixmap).ok()?.reply().ok()?;
        Some((geometry.width, geometry.height, geometry.depth))
    };
    let old = read(atoms._XROOTPMAP_ID)?.filter(|&old| shape_of(old).is_some());
    let may_free_old = old == read(atoms.ESETROOT_PMAP_ID)?;

    let pixmap = match old.filter(|&old| Some(old) == *own && shape_of(old) == shape_of(screen.root)) {
        Some(pixmap) => pixmap,
        None => create_pixmap(&connection, screen, context, old)?,
    };
    *own = Some(pixmap);
    put_image(&connection, screen, (pixmap, context), corner, image)?;
    connection.free_gc(context)?;
    for name in [atoms._XROOTPMAP_ID, atoms.ESETROOT_PMAP_ID] {
        connection.change_property32(PropMode::REPLACE, screen.root, name, AtomEnum::PIXMAP, &[pixmap])?;
    }
    connection.change_window_attributes(screen.root, &ChangeWindowAttributesAux::new().background_pixmap(pixmap))?;
    connection.clear_area(false, screen.root, 0, 0, 0, 0)?;
    // To the server, killing client zero would mean every client that has left resources behind.
    if let Some(old) = old.filter(|&old| may_free_old && old != pixmap && old != x11rb::NONE) {
        connection.kill_client(old)?;
    }
    Ok(connection.sync()?)
}

/// Returns a pixmap that outlives the connection. It starts as a copy of the old one, which holds the other monitors.
fn create_pixmap(
    connection: &RustConnection,
    screen: &Screen,
    context: Gcontext,
    old: Option<Pixmap>,
) -> Result<Pixmap> {
    let pixmap = connection.generate_id()?;
    let (width, height) = (screen.width_in_pixels, screen.height_in_pixels);
    connection.create_pixmap(screen.root_depth, pixmap, screen.root, width, height)?.check()?;
    connection.poly_fill_rectangle(pixmap, context, &[Rectangle { x: 0, y: 0, width, height }])?;
    if let Some(old) = old {
        connection.copy_area(old, pixmap, context, 0, 0, 0, 0, width, height)?;
    }
    connection.set_close_down_mode(CloseDown::RETAIN_PERMANENT)?;
    Ok(pixmap)
}

fn put_image(
    connection: &RustConnection,
    screen: &Screen,
    (pixmap, context): (Pixmap, Gcontext),
    corner: IVec2,
    mut image: RgbaImage,
) -> Result<()> {
    swap_red_and_blue(&mut image);
    let (width, height) = (image.width().try_into()?, image.height().try_into()?);
    let data = image.into_raw().into();
    let image =
        Image::new(width, height, ScanlinePad::Pad32, BUFFER_DEPTH, BitsPerPixel::B32, ImageOrder::LsbFirst, data)?;
    let channel = |shift| ColorComponent::new(8, shift);
    let layout = PixelLayout::new(channel(16)?, channel(8)?, channel(0)?);
    let mut visuals = screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
    let visual = visuals.find(|visual| visual.visual_id == screen.root_visual).context("the screen has no visual")?;
    let image = image.reencode(layout, PixelLayout::from_visual_type(*visual)?, connection.setup())?;
    image.put(connection, pixmap, context, corner.x as i16, corner.y as i16)?;
    Ok(())
}
