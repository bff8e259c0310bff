use glam::DVec2;
use smithay_client_toolkit::seat::pointer::{self, BTN_LEFT, CursorIcon, PointerEventKind, PointerHandler, ThemeSpec};
use smithay_client_toolkit::seat::{Capability, SeatHandler, SeatState};
use wayland_client::protocol::wl_pointer::WlPointer;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Proxy, QueueHandle};

use super::{Event, Shell, SurfaceEvent};

#[derive(Debug, Clone, Copy)]
pub enum PointerEvent {
    /// To this logical position.
    Moved(glam::Vec2),
    /// Of the left button.
    Pressed,
    Released,
    Left,
}

impl SeatHandler for Shell {
    fn seat_state(&mut self) -> &mut SeatState {
        &mut self.seats
    }

    fn new_capability(&mut self, _: &Connection, queue: &QueueHandle<Self>, seat: WlSeat, capability: Capability) {
        if capability == Capability::Pointer {
            let cursor = self.compositor.create_surface(queue);
            let pointer =
                self.seats.get_pointer_with_theme::<_, ()>(queue, &seat, self.shm.wl_shm(), cursor, ThemeSpec::System);
            self.pointers.extend(pointer.ok().map(|pointer| (seat, pointer)));
        }
    }

    fn remove_capability(
        &mut self,
        connection: &Connection,
        queue: &QueueHandle<Self>,
        seat: WlSeat,
        capability: Capability,
    ) {
        if capability == Capability::Pointer {
            self.remove_seat(connection, queue, seat);
        }
    }

    fn remove_seat(&mut self, _: &Connection, _: &QueueHandle<Self>, seat: WlSeat) {
        self.pointers.retain(|(owner, _)| *owner != seat);
    }

    fn new_seat(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlSeat) {}
}

impl PointerHandler for Shell {
    fn pointer_frame(
        &mut self,
        connection: &Connection,
        _: &QueueHandle<Self>,
        source: &WlPointer,
        events: &[pointer::PointerEvent],
    ) {
        for event in events {
            let moved = PointerEvent::Moved(DVec2::from(event.position).as_vec2());
            let translated = match event.kind {
                PointerEventKind::Enter { .. } => {
                    // Otherwise the cursor keeps whatever shape the last window gave it.
                    let themed = self.pointers.iter().find(|(_, themed)| themed.pointer() == source);
                    themed.map(|(_, themed)| themed.set_cursor(connection, CursorIcon::Default));
                    moved
                }
                PointerEventKind::Motion { .. } => moved,
                PointerEventKind::Leave { .. } => PointerEvent::Left,
                PointerEventKind::Press { button: BTN_LEFT, .. } => PointerEvent::Pressed,
                PointerEventKind::Release { button: BTN_LEFT, .. } => PointerEvent::Released,
                _ => continue,
            };
            self.events.push(Event::Surface(event.surface.id(), SurfaceEvent::Pointer(translated)));
        }
    }
}
